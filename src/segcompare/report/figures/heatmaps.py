"""The parts of heatmaps, and of those that set the states of A against those of B."""

from collections.abc import Sequence

import polars as pl

from segcompare.core.palette import ORANGE
from segcompare.report.figures.figure import LEAST_FONT, LEAST_ROW, SIDE
from segcompare.report.figures.vega import Spec, category, layer, quantity, tooltips
from segcompare.states.matches import Matches

BLUES = {"range": ["#f7fbff", "#c6dbef", "#6baed6", "#2171b5", "#08306b"], "interpolate": "lab"}


def cell_size(*counts: int, side: int = SIDE) -> float:
    return max(LEAST_ROW, min(38, side / max(counts)))


def label_axis(labels: Sequence[str], step: float, *, across: bool) -> Spec:
    font_size = max(LEAST_FONT, min(11, 0.95 * step))
    upright = not across or max(map(len, labels)) * 0.64 * font_size < step
    angle = 0 if upright else -90
    return {"labelAngle": angle, "labelFontSize": font_size, "ticks": False, "domain": False, "labelPadding": 4}


def heatmap(frame: pl.DataFrame, axes: Sequence[tuple[str, Sequence[str]]], color: Spec, side: int = SIDE) -> Spec:
    """Column state_a down and state_b across. Each axis is a title and its labels in order.

    If the frame has the column match, mutual matches get an orange dot, and partial ones a white dot.
    """
    rows, columns = axes
    step = cell_size(len(rows[1]), len(columns[1]), side=side)
    layers = [layer({"type": "rect", "stroke": "white", "strokeWidth": step / 60}, color=color)]
    if "match" in frame:
        dot = {"type": "point", "size": min(110, step * step / 2), "stroke": "#222", "strokeWidth": min(1, step / 10)}
        fill = category("match", "match", ["mutual", "partial"], [ORANGE, "#ffffff"], legend={"symbolSize": 100})
        layers.append(layer(dot | {"opacity": 1}, {"filter": "datum.match != 'no'"}, fill=fill))
    y = category("state_a", *rows, axis=label_axis(rows[1], step, across=False))
    x = category("state_b", *columns, axis=label_axis(columns[1], step, across=True))
    encoding = {"y": y, "x": x, "tooltip": tooltips(frame)}
    return {"width": step * len(columns[1]), "height": step * len(rows[1]), "encoding": encoding, "layer": layers}


def distance_color(frame: pl.DataFrame) -> Spec:
    """Dark is alike."""
    scale = {**BLUES, "reverse": True, "domain": [0, frame["emission_distance"].max() or 1]}
    return quantity("emission_distance", "distance", scale=scale)


def with_matches(pairs: pl.DataFrame, matches: Matches) -> pl.DataFrame:
    """The pairs with the column match: the verdict if either state is the other's counterpart, or else no."""
    rows = [(*states, verdict) for states, verdict in matches.links().items()]
    links = pl.DataFrame(rows, schema=dict.fromkeys(("state_a", "state_b", "match"), pl.String), orient="row")
    joined = pairs.join(links, on=["state_a", "state_b"], how="left", maintain_order="left")
    return joined.with_columns(pl.col("match").fill_null("no"))
