"""The figures that several kinds of result have."""

from collections.abc import Sequence

import polars as pl

from segcompare.core.palette import BLUE, CATEGORIES, NEUTRAL
from segcompare.core.scores import Score
from segcompare.report.figures.figure import (
    MOST_HEIGHT,
    MOST_STATES,
    Figure,
    category,
    cell_size,
    label_axis,
    quantity,
    tooltips,
)

_MOST_CHROMOSOMES = 60
_MOST_FEATURES = 4
_MOST_POINTS = 20_000


def per_chromosome(table: pl.DataFrame, scores: Sequence[Score]) -> Figure:
    frame = table.filter(pl.col("compared_bp").rank("ordinal", descending=True) <= _MOST_CHROMOSOMES)
    chroms = frame["chrom"].to_list()
    drawn = [score.name for score in scores if frame[score.name].count()]
    note = f" Only the {_MOST_CHROMOSOMES} largest are drawn." if frame.height < table.height else ""
    spec = {
        "transform": [{"fold": drawn, "as": ["score", "value"]}],
        "facet": {"column": {"field": "score", "sort": drawn, "title": None}},
        "resolve": {"scale": {"x": "independent"}},
        "spec": {
            "width": 140,
            "height": min(15, MOST_HEIGHT // len(chroms)) * len(chroms),
            "mark": {"type": "circle", "size": 55, "color": BLUE, "opacity": 1},
            "encoding": {
                "y": category("chrom", None, chroms, axis={"grid": True}),
                "x": quantity("value", axis={"tickCount": 5}),
                "tooltip": tooltips(frame),
            },
        },
    }
    guide = f"A chromosome that stands out may be rearranged, inverted or cut short. Each score has its own axis.{note}"
    return Figure(
        name="chromosomes",
        data_name="chromosomes_drawn",
        title="Scores per chromosome",
        guide=guide,
        data=frame,
        spec=spec,
    )


def features_figure(table: pl.DataFrame) -> Figure:
    """A row per state, or per sample where the samples are the more."""
    samples, subsets = (table[column].unique(maintain_order=True).to_list() for column in ("sample", "subset"))
    by_sample = len(samples) > len(subsets) and len(subsets) <= 3
    row, series = ("sample", "subset") if by_sample else ("subset", "sample")
    rows = (samples if by_sample else subsets)[:MOST_STATES]
    members = subsets if by_sample else samples
    features = table["feature"].unique(maintain_order=True).head(_MOST_FEATURES).to_list()
    frame = table.filter(pl.col("feature").is_in(features), pl.col(row).is_in(rows)).head(_MOST_POINTS)

    step = min(18, cell_size(len(rows), side=MOST_HEIGHT))
    x = quantity("fold_enrichment", "fold enrichment (1 is chance)", scale={"type": "sqrt"}, axis={"tickCount": 6})
    points = {
        "y": category(row, None, rows, axis=label_axis(rows, step, across=False) | {"grid": True}),
        "x": x,
        "tooltip": tooltips(frame),
    }
    if len(members) <= len(CATEGORIES):
        legend = {"orient": "bottom", "direction": "vertical"}
        points["color"] = category(series, None, members, scale={"range": list(CATEGORIES)}, legend=legend)
    layers = [
        {"mark": {"type": "rule", "color": NEUTRAL, "strokeDash": [4, 4]}, "encoding": {"x": {"datum": 1}}},
        {"mark": {"type": "circle", "size": min(70, 4 * step), "opacity": 0.8, "color": BLUE}, "encoding": points},
    ]
    spec = {
        "facet": {"column": {"field": "feature", "sort": features, "title": None}},
        "resolve": {"scale": {"x": "independent"}},
        "spec": {"width": min(420, 560 // len(features)), "height": step * len(rows), "layer": layers},
    }
    guide = "How much more each overlaps the feature than by chance, which is the dashed line, on a square-root scale."
    if frame.height < table.height:
        guide += f" Only the first {_MOST_FEATURES} features and {MOST_STATES} rows are drawn."
    return Figure(
        name="features", title="Enrichment for features", guide=guide, data=frame, spec=spec, data_name="features_drawn"
    )
