"""A figure with its data, and the parts that figures share."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import polars as pl

from segcompare.states.matches import Matches

if TYPE_CHECKING:
    import altair

Spec = dict[str, Any]  # A part of a Vega-Lite specification, which is JSON.

MOST_STATES = 120
_FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
BLUES = {"range": ["#f7fbff", "#c6dbef", "#6baed6", "#2171b5", "#08306b"], "interpolate": "lab"}
# A figure fits an A4 page of 794 by 1,123 pixels, unless its labels would then be under 6 points: then it grows.
SIDE = 520
MOST_HEIGHT = 820
LEAST_FONT = 8
LEAST_ROW = 9
_CONFIG = {
    "font": _FONT,
    "view": {"stroke": None},
    "axis": {
        "labelFontSize": 11,
        "titleFontSize": 12,
        "titleFontWeight": 500,
        "gridColor": "#ececec",
        "labelLimit": 0,
        "maxExtent": 2000,
    },
    "legend": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": 500, "labelLimit": 0, "titleLimit": 0},
    "header": {"labelFontSize": 12, "labelFontWeight": 600, "labelLimit": 0},
    "title": {"fontSize": 12, "fontWeight": 600, "subtitleColor": "#555", "subtitleFontSize": 11},
    "mark": {"aria": False},
}


@dataclass(frozen=True, eq=False)
class DataTable:
    """The first rows of a `file` that has `rows_in_file`. Its columns chrom, start and end are shown as one place."""

    caption: str
    rows: pl.DataFrame
    file: str
    rows_in_file: int


@dataclass(frozen=True)
class Widget:
    """Controls above a figure. The page takes them from assets/<name>.html, and runs assets/<name>.js with `data`."""

    name: str
    data: Mapping[str, object]
    tables: Sequence[DataTable] = ()
    needs: Sequence[str] = ()  # These are further scripts.

    @property
    def scripts(self) -> list[str]:
        return [*self.needs, self.name]


@dataclass(frozen=True, eq=False, kw_only=True)
class Figure:
    """`guide` says how to read it. The `spec` draws `data` under the name "table", and each of `extra` by its key.

    `subject` names the inputs. `data_name` is for the file of its numbers, where a table of the result has its name.
    `widget` is a function, as only the page needs its work done. One that `leads` follows the locus on the page.
    """

    name: str
    title: str
    guide: str
    data: pl.DataFrame
    spec: Spec
    extra: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    subject: str = ""
    data_name: str = ""
    leads: bool = False
    widget: Callable[[], Widget] | None = None
    at: Callable[[str], "Figure"] | None = None  # A locus can be drawn at any gene or region.

    @property
    def files(self) -> dict[str, pl.DataFrame]:
        """Its numbers by the name of their file, the main ones first."""
        stem = self.data_name or self.name
        return {f"{stem}.tsv": self.data} | {f"{stem}_{name}.tsv": frame for name, frame in self.extra.items()}

    @property
    def datasets(self) -> dict[str, pl.DataFrame]:
        return {"table": self.data, **self.extra}

    def without_data(self) -> Spec:
        subtitle = textwrap.wrap(self.subject, 110, break_on_hyphens=False)
        title = {"text": self.title, "subtitle": subtitle, "anchor": "start", "fontSize": 14, "offset": 12}
        return {"data": {"name": "table"}, "config": _CONFIG, "description": self.title, **self.spec, "title": title}

    def _rows(self) -> Spec:
        return {name: frame.to_dicts() for name, frame in self.datasets.items()}

    def chart(self) -> "altair.TopLevelMixin":
        import altair

        drawn: altair.TopLevelMixin = altair.Chart.from_dict(self.without_data())
        return drawn.properties(datasets=self._rows())

    def image(self, image_format: str) -> bytes:
        import vl_convert

        spec = self.without_data() | {"datasets": self._rows()}
        if image_format == "png":
            return vl_convert.vegalite_to_png(spec, ppi=200)
        if image_format == "pdf":
            return vl_convert.vegalite_to_pdf(spec)
        return vl_convert.vegalite_to_svg(spec).encode()


def quantity(name: str, title: str | None = None, **settings: Any) -> Spec:
    return {"field": name, "type": "quantitative", "title": title, **settings}


def pixels(name: str) -> Spec:
    """A field that holds positions in the drawing."""
    return quantity(name, scale=None, axis=None)


def category(name: str, title: str | None, order: Sequence[Any], **settings: Any) -> Spec:
    """A field whose values appear in the given order."""
    scale = {"domain": list(order)} | settings.pop("scale", {})
    return {"field": name, "type": "nominal", "title": title, "scale": scale, **settings}


def tooltips(frame: pl.DataFrame, *columns: str) -> list[Spec]:
    """These columns, or else all, each in the format of its type."""
    tips = []
    for name in columns or frame.columns:
        tip = {"field": name, "type": "nominal", "title": name.replace("_", " ")}
        if frame.schema[name].is_numeric():
            tip |= {"type": "quantitative", "format": ",.4~r" if frame.schema[name].is_float() else ","}
        tips.append(tip)
    return tips


def cell_size(*counts: int, side: int = SIDE) -> float:
    return max(LEAST_ROW, min(38, side / max(counts)))


def label_axis(labels: Sequence[str], step: float, *, across: bool) -> Spec:
    font_size = max(LEAST_FONT, min(11, 0.95 * step))
    upright = not across or max(map(len, labels)) * 0.64 * font_size < step
    return {
        "labelAngle": 0 if upright else -90,
        "labelFontSize": font_size,
        "ticks": False,
        "domain": False,
        "labelPadding": 4,
    }


def heatmap(
    frame: pl.DataFrame,
    rows: tuple[str, Sequence[str]],
    columns: tuple[str, Sequence[str]],
    color: Spec,
    side: int = SIDE,
) -> Spec:
    """Column state_a down and state_b across, each given as (axis title, labels in order)."""
    step = cell_size(len(rows[1]), len(columns[1]), side=side)
    return {
        "width": step * len(columns[1]),
        "height": step * len(rows[1]),
        "encoding": {
            "y": category("state_a", *rows, axis=label_axis(rows[1], step, across=False)),
            "x": category("state_b", *columns, axis=label_axis(columns[1], step, across=True)),
            "tooltip": tooltips(frame),
        },
        "layer": [
            {"mark": {"type": "rect", "stroke": "white", "strokeWidth": step / 60}, "encoding": {"color": color}}
        ],
    }


def distance_color(frame: pl.DataFrame) -> Spec:
    """Dark is alike."""
    scale = {**BLUES, "reverse": True, "domain": [0, frame["emission_distance"].max() or 1]}
    return quantity("emission_distance", "distance", scale=scale)


def match_marks(step: float) -> Spec:
    """A dot on each mutual match, and a ring on each partial one."""
    return {
        "transform": [{"filter": "datum.match != 'no'"}],
        "mark": {
            "type": "point",
            "size": min(110, step * step / 2),
            "stroke": "#222",
            "strokeWidth": min(1, step / 10),
            "opacity": 1,
        },
        "encoding": {
            "fill": category(
                "match",
                "match",
                ["mutual", "partial"],
                scale={"range": ["#e69f00", "#ffffff"]},
                legend={"symbolSize": 100},
            )
        },
    }


def with_matches(pairs: pl.DataFrame, matches: Matches) -> pl.DataFrame:
    """The pairs with the column match: the verdict if either state is the other's counterpart, or else no."""
    rows = [(*states, verdict) for states, verdict in matches.links().items()]
    links = pl.DataFrame(rows, schema=dict.fromkeys(("state_a", "state_b", "match"), pl.String), orient="row")
    joined = pairs.join(links, on=["state_a", "state_b"], how="left", maintain_order="left")
    return joined.with_columns(pl.col("match").fill_null("no"))
