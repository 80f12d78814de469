"""A result as HTML: the whole report, and the short form for notebooks."""

import base64
import json
from collections.abc import Mapping, Sequence
from importlib.resources import files

import jinja2
import polars as pl
from isal import igzip

from segcompare.core.comparison import Comparison, InputFacts
from segcompare.errors import with_flags
from segcompare.report.figures.figure import Figure
from segcompare.report.summary import Summary
from segcompare.units import first_few
from segcompare.version import __version__

DATA_FOLDER = "report_data"
_MOST_MESSAGES = 200
_MOST_TEXT_ROWS = 1_000
_MOST_LISTED = 100
_SVG_ROWS = 5_000  # Larger figures are drawn on a canvas.
_ASSETS = files(__package__) / "assets"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "assets"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


def report_page(result: Comparison[InputFacts], summary: Summary, figures: Sequence[Figure]) -> str:
    figures = sorted(figures, key=lambda figure: not figure.leads)
    widgets = {figure.name: figure.widget() for figure in figures if figure.widget}
    data_tables = [table for widget in widgets.values() for table in widget.tables]
    drawn = {
        figure.name: {
            "spec": figure.without_data(),
            "datasets": figure.datasets,
            "renderer": "canvas" if figure.data.height > _SVG_ROWS and not figure.leads else "svg",
            "widget": {"name": widgets[figure.name].name, "data": widgets[figure.name].data} if figure.widget else None,
        }
        for figure in figures
    }
    payload = {"figures": drawn, "tables": [table.rows for table in data_tables]}
    text = json.dumps(payload, separators=(",", ":"), allow_nan=False, default=_columns)
    packed = igzip.compress(text.encode(), 3, mtime=0)
    shown_in_full = {table.file for table in data_tables}
    scripts = ["report", "tables", *dict.fromkeys(widget.name for widget in widgets.values())]
    return _TEMPLATES.get_template("report.html").render(
        summary=summary,
        text_tables=[table for table in summary.tables if table.rows and table.file not in shown_in_full],
        most_text_rows=_MOST_TEXT_ROWS,
        data_tables=data_tables,
        figures=figures,
        widgets=widgets,
        files=[file for origin in result.origins for file in (origin, *origin.transformed_by.values())],
        parameters={name: _plain(value) for name, value in result.parameters.items() if value is not None},
        messages=_first_messages([with_flags(message) for message in result.warnings + result.notes]),
        warning_count=len(result.warnings),
        data_folder=DATA_FOLDER,
        version=__version__,
        payload=base64.b64encode(packed).decode(),
        vega=_vega(),
        licences=(_ASSETS / "vega.licences.txt").read_text("utf-8"),
        style=(_ASSETS / "report.css").read_text("utf-8"),
        script="".join((_ASSETS / f"{name}.js").read_text("utf-8") for name in scripts),
    )


def notebook_html(summary: Summary, warnings: Sequence[str]) -> str:
    return _TEMPLATES.get_template("notebook.html").render(summary=summary, messages=_first_messages(warnings))


def _first_messages(messages: Sequence[str]) -> list[str]:
    if len(messages) <= _MOST_MESSAGES:
        return list(messages)
    return [*messages[:_MOST_MESSAGES], f"... and {len(messages) - _MOST_MESSAGES:,} more in summary.json"]


def _columns(frame: pl.DataFrame) -> dict[str, object]:
    """A frame in the page's data: numbers to six digits, each text once, and a list as one text."""
    columns: list[dict[str, object]] = []
    for values in frame:
        if values.dtype == pl.List:
            values = values.list.head(_MOST_LISTED).list.join(", ")
        if values.dtype == pl.String:
            texts = values.drop_nulls().unique(maintain_order=True)
            codes = values.cast(pl.Enum(texts)).to_physical()
            columns.append({"name": values.name, "texts": texts.to_list(), "values": codes.to_list()})
        else:
            numbers = values.round_sig_figs(6).fill_nan(None) if values.dtype.is_float() else values
            columns.append({"name": values.name, "values": numbers.to_list()})
    return {"packed_columns": columns}


def _plain(value: object) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{key}: {_plain(item)}" for key, item in list(value.items())[:40] if item)
    if isinstance(value, list):
        return first_few([_plain(item) for item in value], 40)
    return str(value)


def _vega() -> str:
    """The plotting libraries. Bundling them takes over a second, so it is done when the package is built."""
    return (_ASSETS / "vega.bundle.js").read_text("utf-8")


def compile_templates() -> None:
    """Jinja keeps them, so this can be done while a comparison runs."""
    for name in ("report.html", "parts.html", "weights.html"):
        _TEMPLATES.get_template(name)
