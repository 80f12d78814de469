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
from segcompare.report.packing import PackedFrame
from segcompare.report.summary import Summary
from segcompare.units import first_few
from segcompare.version import __version__

DATA_FOLDER = "report_data"
_MOST_MESSAGES = 200
_MOST_TEXT_ROWS = 1_000
_SVG_ROWS = 5_000  # Larger figures are drawn on a canvas.
_ASSETS = files(__package__) / "assets"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "assets"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


def report_page(result: Comparison[InputFacts], summary: Summary, figures: Sequence[Figure]) -> str:
    figures = sorted(figures, key=lambda figure: (not figure.at, not figure.leads))
    widgets = {figure.name: figure.widget() for figure in figures if figure.widget}
    data_tables = [table for widget in widgets.values() for table in widget.tables]
    drawn = {
        figure.name: {
            "spec": figure.without_data(),
            "datasets": figure.datasets,
            "renderer": "canvas" if figure.data.height > _SVG_ROWS and not figure.at else "svg",
            "widget": {"name": widgets[figure.name].name, "data": widgets[figure.name].data} if figure.widget else None,
        }
        for figure in figures
    }
    frames: list[str] = []

    def by_number(frame: pl.DataFrame | PackedFrame) -> dict[str, object]:
        packed = frame if isinstance(frame, PackedFrame) else PackedFrame.of(frame)
        frames.append(packed.text)
        return {"packed_frame": len(frames) - 1, **packed.header}

    payload = {"figures": drawn, "tables": [table.rows for table in data_tables]}
    text = json.dumps(payload, separators=(",", ":"), allow_nan=False, default=by_number)
    shown_in_full = {table.file for table in data_tables}
    scripts = ["frames", "report", "tables", *(script for widget in widgets.values() for script in widget.scripts)]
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
        payload=base64.b64encode(igzip.compress(text.encode(), 3, mtime=0)).decode(),
        frames=frames,
        vega=(_ASSETS / "vega.bundle.js").read_text("utf-8"),  # It is made when the package is built.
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


def _plain(value: object) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{key}: {_plain(item)}" for key, item in list(value.items())[:40] if item)
    if isinstance(value, list):
        return first_few([_plain(item) for item in value], 40)
    return str(value)


def compile_templates() -> None:
    """Jinja keeps them, so this can be done while a comparison runs."""
    for name in ("report.html", "parts.html", "weights.html"):
        _TEMPLATES.get_template(name)
