"""A result as HTML: the whole report, and the short form for notebooks."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache
from importlib.resources import files

import jinja2
import polars as pl

from segcompare.core.comparison import Comparison, InputFacts
from segcompare.errors import with_flags
from segcompare.report.figures.figure import Figure
from segcompare.report.summary import Summary
from segcompare.units import first_few
from segcompare.version import __version__

DATA_FOLDER = "report_data"
_MOST_MESSAGES = 200
_SVG_ROWS = 5_000  # larger figures are drawn on a canvas


def report_page(result: Comparison[InputFacts], summary: Summary, figures: Sequence[Figure]) -> str:
    widgets = {figure.name: figure.widget() for figure in figures if figure.widget}
    drawn = {
        figure.name: {
            "spec": figure.without_data(),
            "datasets": {name: _columns(frame) for name, frame in figure.datasets.items()},
            "renderer": "canvas" if figure.draws_all_rows and figure.data.height > _SVG_ROWS else "svg",
            "widget": asdict(widgets[figure.name]) if figure.name in widgets else None,
        }
        for figure in figures
    }
    payload = json.dumps(drawn, separators=(",", ":"), allow_nan=False)
    assets = files(__package__) / "assets"
    scripts = ["report", *dict.fromkeys(widget.name for widget in widgets.values())]
    return _template("report.html").render(
        summary=summary,
        figures=figures,
        widgets=widgets,
        files=result.origins,
        parameters={name: _plain(value) for name, value in result.parameters.items() if value is not None},
        messages=_first_messages([with_flags(message) for message in result.warnings + result.notes]),
        warning_count=len(result.warnings),
        data_folder=DATA_FOLDER,
        version=__version__,
        payload=payload.replace("<", "\\u003c"),
        vega=_vega(),
        style=(assets / "report.css").read_text("utf-8"),
        script="".join((assets / f"{name}.js").read_text("utf-8") for name in scripts),
    )


def notebook_html(summary: Summary, warnings: Sequence[str]) -> str:
    return _template("notebook.html").render(summary=summary, messages=_first_messages(warnings))


def _first_messages(messages: Sequence[str]) -> list[str]:
    if len(messages) <= _MOST_MESSAGES:
        return list(messages)
    return [*messages[:_MOST_MESSAGES], f"... and {len(messages) - _MOST_MESSAGES:,} more in summary.json"]


def _columns(frame: pl.DataFrame) -> dict[str, object]:
    """Compact data for the page: numbers to six digits, and each text once."""
    columns: dict[str, object] = {}
    for values in frame:
        if values.dtype == pl.String:
            texts = values.drop_nulls().unique(maintain_order=True)
            columns[values.name] = {
                "texts": texts.to_list(),
                "values": values.cast(pl.Enum(texts)).to_physical().to_list(),
            }
        else:
            columns[values.name] = {
                "values": (values.round_sig_figs(6) if values.dtype.is_float() else values).to_list()
            }
    return columns


def _plain(value: object) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{key}: {_plain(item)}" for key, item in list(value.items())[:40] if item)
    if isinstance(value, list):
        return first_few([str(item) for item in value], 40)
    return str(value)


@cache
def _vega() -> str:
    import vl_convert

    return vl_convert.javascript_bundle()  # type: ignore[call-arg]


def _template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader(__package__, "assets")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.get_template(name)
