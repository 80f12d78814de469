"""A figure with its data, and the parts that figures share."""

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
_CONFIG = {
    "font": _FONT,
    "view": {"stroke": None},
    "axis": {
        "labelFontSize": 11,
        "titleFontSize": 12,
        "titleFontWeight": 500,
        "gridColor": "#ececec",
        "labelLimit": 240,
    },
    "legend": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": 500, "labelLimit": 240, "titleLimit": 240},
    "header": {"labelFontSize": 12, "labelFontWeight": 600, "labelLimit": 400},
    "title": {"fontSize": 12, "fontWeight": 600, "subtitleColor": "#555"},
    "mark": {"aria": False},
}


@dataclass(frozen=True)
class Widget:
    """Controls beside a figure. The page takes them from assets/<name>.html, and runs assets/<name>.js with `data`."""

    name: str
    data: Mapping[str, object]


@dataclass(frozen=True, eq=False, kw_only=True)
class Figure:
    """`guide` says how to read it. The `spec` draws `data` under the name "table", and each of `extra` by its key.

    `widget` is a function, as only the page needs its work done.
    """

    name: str
    title: str
    guide: str
    data: pl.DataFrame
    spec: Spec
    extra: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    draws_all_rows: bool = True
    widget: Callable[[], Widget] | None = None

    @property
    def datasets(self) -> dict[str, pl.DataFrame]:
        return {"table": self.data, **self.extra}

    def without_data(self) -> Spec:
        return {"data": {"name": "table"}, "config": _CONFIG, "description": self.title, **self.spec}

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


def cell_size(*counts: int) -> int:
    """Never under the height of a label."""
    return max(11, min(38, 520 // max(counts)))


def label_axis(labels: Sequence[str], step: int, *, across: bool) -> Spec:
    upright = not across or max(map(len, labels)) * 7 < step
    return {
        "labelAngle": 0 if upright else -90,
        "labelFontSize": min(11, step - 1),
        "ticks": False,
        "domain": False,
        "labelPadding": 4,
    }


def heatmap(
    frame: pl.DataFrame, rows: tuple[str, Sequence[str]], columns: tuple[str, Sequence[str]], color: Spec
) -> Spec:
    """Column state_a down and state_b across, each given as (axis title, labels in order)."""
    step = cell_size(len(rows[1]), len(columns[1]))
    return {
        "width": step * len(columns[1]),
        "height": step * len(rows[1]),
        "encoding": {
            "y": category("state_a", *rows, axis=label_axis(rows[1], step, across=False)),
            "x": category("state_b", *columns, axis=label_axis(columns[1], step, across=True)),
            "tooltip": tooltips(frame),
        },
        "layer": [{"mark": {"type": "rect", "stroke": "white", "strokeWidth": 0.5}, "encoding": {"color": color}}],
    }


def distance_color(frame: pl.DataFrame) -> Spec:
    """Dark is alike."""
    scale = {**BLUES, "reverse": True, "domain": [0, frame["emission_distance"].max() or 1]}
    return quantity("emission_distance", "distance", scale=scale)


def match_marks(step: int) -> Spec:
    """A dot on each mutual match, and a ring on each partial one."""
    return {
        "transform": [{"filter": "isValid(datum.match)"}],
        "mark": {"type": "point", "size": min(110, step * step // 2), "stroke": "#222", "strokeWidth": 1, "opacity": 1},
        "encoding": {
            "fill": category("match", "match", ["mutual", "partial"], scale={"range": ["#e69f00", "#ffffff"]})
        },
    }


def with_matches(pairs: pl.DataFrame, matches: Matches) -> pl.DataFrame:
    """The pairs with the column match: the verdict, where either state has the other as its counterpart."""
    rows = [(*states, verdict) for states, verdict in matches.links().items()]
    links = pl.DataFrame(rows, schema=dict.fromkeys(("state_a", "state_b", "match"), pl.String), orient="row")
    return pairs.join(links, on=["state_a", "state_b"], how="left", maintain_order="left")
