"""The figures that several kinds of result have."""

from collections.abc import Sequence

import polars as pl

from segcompare.core.palette import BLUE, CATEGORIES
from segcompare.core.scores import Score
from segcompare.report.figures.figure import MOST_HEIGHT, MOST_STATES, Figure
from segcompare.report.figures.heatmaps import cell_size, label_axis
from segcompare.report.figures.vega import DASHED, LEGEND_BELOW, category, layer, panels_by, quantity, tooltips

_MOST_CHROMOSOMES = 60
_MOST_FEATURES = 4
_MOST_POINTS = 20_000


def per_chromosome(table: pl.DataFrame, scores: Sequence[Score]) -> Figure:
    frame = table.filter(pl.col("compared_bp").rank("ordinal", descending=True) <= _MOST_CHROMOSOMES)
    chroms = frame["chrom"].to_list()
    drawn = [score.name for score in scores if frame[score.name].count()]
    note = f" Only the {_MOST_CHROMOSOMES} largest are drawn." if frame.height < table.height else ""
    y = category("chrom", None, chroms, axis={"grid": True})
    x = quantity("value", axis={"tickCount": 3})
    points = layer({"type": "circle", "size": 55, "color": BLUE, "opacity": 1}, y=y, x=x, tooltip=tooltips(frame))
    panel = points | {"width": 140, "height": min(15, MOST_HEIGHT // len(chroms)) * len(chroms)}
    spec = panels_by("score", drawn, panel, across=True) | {"transform": [{"fold": drawn, "as": ["score", "value"]}]}
    guide = f"A chromosome that stands out may be rearranged, inverted or cut short. Each score has its own axis.{note}"
    return Figure("chromosomes", "Scores per chromosome", guide, frame, spec, data_name="chromosomes_drawn")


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
    y = category(row, None, rows, axis=label_axis(rows, step, across=False) | {"grid": True})
    point = {"type": "circle", "size": min(70, 4 * step), "opacity": 0.8, "color": BLUE}
    points = layer(point, y=y, x=x, tooltip=tooltips(frame))
    if len(members) <= len(CATEGORIES):
        points["encoding"]["color"] = category(series, None, members, CATEGORIES, legend=LEGEND_BELOW)
    layers = [layer(DASHED, x={"datum": 1}), points]
    panel = {"width": min(420, 560 // len(features)), "height": step * len(rows), "layer": layers}
    spec = panels_by("feature", features, panel, across=True)
    guide = "How much more each overlaps the feature than by chance, which is the dashed line, on a square-root scale."
    if frame.height < table.height:
        guide += f" Only the first {_MOST_FEATURES} features and {MOST_STATES} rows are drawn."
    return Figure("features", "Enrichment for features", guide, frame, spec, data_name="features_drawn")
