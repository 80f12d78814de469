"""The figures of a cohort."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.cohort.compare import CohortComparison
from segcompare.cohort.geometry import clustered, distances, mapped
from segcompare.core.arrays import Floats, ratio
from segcompare.core.palette import BLUE, CATEGORIES, NEUTRAL, ORANGE, RED
from segcompare.core.scores import Score
from segcompare.report.figures.cohort_locus import cohort_locus
from segcompare.report.figures.differences import difference_figures
from segcompare.report.figures.figure import LEAST_ROW, Figure, Widget
from segcompare.report.figures.heatmaps import BLUES
from segcompare.report.figures.points import diagonal, in_pixels, names_layer, placed_names
from segcompare.report.figures.vega import Spec, calculated, category, layer, panels_by, quantity, tooltips

_MOST_CELLS = 140
_SIDE = 400
_MOST_NAMED_POINTS = 20
_NEIGHBOURS = 10
_PICKED = {"name": "picked", "value": ""}  # The page sets it to the sample that the reader has found.
_IS_PICKED = {"filter": "datum.name === picked"}
_NO_GROUP = "(no group)"
_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-left")


def figures(result: CohortComparison, gene_results: GeneResults) -> list[Figure]:
    samples = result.samples.with_columns(pl.col("group").fill_null(_NO_GROUP))
    drawn = [_heatmap(result, samples), _map(result, samples), _spread(result)]
    if result.groups and samples["to_own_group"].count():
        drawn.append(_apart(result, samples))
    if result.differences:
        drawn += difference_figures(result, result.differences, gene_results)
    drawn.append(cohort_locus(result, gene_results))
    return drawn


def _sample_finder(result: CohortComparison) -> Widget:
    nearest = result.neighbours().filter(pl.col("rank") <= _NEIGHBOURS)
    groups = [facts.group for facts in result.inputs]
    data = {"names": result.names, "groups": groups, "score": result.leading_score.name, "nearest": nearest}
    return Widget("finder", data)


def _by_group(samples: pl.DataFrame, *, shapes: bool) -> Spec:
    groups = samples["group"].unique(maintain_order=True).to_list()
    legend = None if groups == [_NO_GROUP] else {"symbolLimit": 60, "orient": "bottom", "columns": 4}
    channels = {"color": CATEGORIES, **({"shape": _SHAPES} if shapes else {})}
    return {channel: category("group", "group", groups, looks, legend=legend) for channel, looks in channels.items()}


def _cells(result: CohortComparison, order: list[int], block: int) -> pl.DataFrame:
    """The mean score of each block of neighbours in the tree, without the diagonal."""
    scores = result.matrices[result.leading_score][np.ix_(order, order)]
    np.fill_diagonal(scores, np.nan)
    starts = np.arange(0, len(order), block)

    def summed(values: Floats) -> Floats:
        return np.add.reduceat(np.add.reduceat(values, starts, axis=0), starts, axis=1)

    means = ratio(summed(np.nan_to_num(scores)), summed(np.isfinite(scores).astype(float)))
    names = [result.names[sample] for sample in order]
    labels = pl.Series([_first_to_last(names[start : start + block]) for start in starts])
    row, column = np.indices(means.shape).reshape(2, -1)
    cells = {"a": labels.gather(row), "b": labels.gather(column), result.leading_score.name: means.ravel()}
    return pl.DataFrame(cells | {"row": starts[row], "column": starts[column]}).drop_nans()


def _first_to_last(names: list[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} ... {names[-1]}"


@dataclass(frozen=True, eq=False, kw_only=True)
class _Panels:
    """The heatmap's panels, which stand side by side with a row per sample. A cell holds `block` samples each way."""

    samples: pl.DataFrame
    block: int
    side: int

    def tree(self) -> Spec:
        x = quantity("height", "distance", scale={"reverse": True, "nice": False}, axis={"grid": False, "tickCount": 2})
        line = {"type": "rule", "color": "#444", "strokeWidth": 1 if self.block == 1 else 0.5}
        lines = layer(line, data="tree", x=x, x2="height_to", y=self._along("leaf", down=True), y2="leaf_to")
        return lines | {"width": 60, "height": self.side}

    def groups(self) -> Spec:
        return self._strip({"type": "rect"}, _by_group(self.samples, shapes=False), width=12)

    def bars(self, column: str) -> Spec:
        axis = {"format": ",d", "values": [self.samples[column].max()], "labelFlush": True}
        length = quantity(column, column.replace("_", " "), axis=axis)
        bar = {"type": "rect", "color": NEUTRAL, "stroke": "white", "strokeWidth": 1 if self.block == 1 else 0}
        return self._strip(bar, {"x": length, "x2": {"datum": 0}}, width=44)

    def matrix(self, cells: pl.DataFrame, score: Score) -> Spec:
        lowest, highest = np.nanquantile(cells[score.name].to_numpy(), [0, 1]).tolist()
        if highest - lowest < 0.01:  # One value alone would give the legend no range.
            lowest, highest = lowest - 0.01, highest + 0.01
        scale = {**BLUES, "reverse": score.distance, "domain": [lowest, highest], "nice": False}
        legend = {"orient": "bottom", "format": ".3f", "values": [lowest, (lowest + highest) / 2, highest]}
        turned = {"labelAngle": -90, "labelAlign": "right", "labelBaseline": "middle", "labelFlush": False}
        y = self._along("row", down=True, axis=self._names({"orient": "right"}))
        x = self._along("column", down=False, axis=self._names(turned))
        ends = {f"{at}_to": f"min(datum.{at} + {self.block}, {self.samples.height})" for at in ("row", "column")}
        fill = quantity(score.name, score.name, scale=scale, legend=legend)
        tips = tooltips(cells, "a", "b", score.name)
        squares = layer(
            {"type": "rect"}, *calculated(**ends), y=y, y2="row_to", x=x, x2="column_to", fill=fill, tooltip=tips
        )
        return {"width": self.side, "height": self.side, "layer": [squares, _cross_on_the_picked()]}

    def _names(self, placing: Spec) -> Spec | None:
        """An axis that names each sample, if each has a cell of its own."""
        if self.block > 1:
            return None
        count = self.samples.height
        return placing | {
            "values": [row + 0.5 for row in range(count)],
            "labelExpr": "names[floor(datum.value)]",
            "labelFontSize": min(10, 0.95 * self.side / count),
            "labelOverlap": False,
            "tickCount": count,
            "grid": False,
            "ticks": False,
            "domain": False,
        }

    def _along(self, name: str, *, down: bool, axis: Spec | None = None) -> Spec:
        return quantity(name, scale={"domain": [0, self.samples.height], "nice": False, "reverse": down}, axis=axis)

    def _strip(self, mark: Spec, encoding: Spec, *, width: int) -> Spec:
        rows = {"y": self._along("row", down=True), "y2": "next", "tooltip": tooltips(self.samples)}
        strip = layer(mark, *calculated(next="datum.row + 1"), data="leaves", **rows, **encoding)
        return strip | {"width": width, "height": self.side}


def _cross_on_the_picked() -> Spec:
    row = {"field": "row", "type": "quantitative"}
    line = {"type": "rule", "color": RED, "strokeWidth": 1.5}
    name = {"type": "text", "color": RED, "fontWeight": 600, "y": -8}
    layers = [layer(line, y=row), layer(line, x=row), layer(name, x=row, text="name")]
    return {"data": {"name": "leaves"}, "transform": [_IS_PICKED, *calculated(row="datum.row + 0.5")], "layer": layers}


def _heatmap(result: CohortComparison, samples: pl.DataFrame) -> Figure:
    score = result.leading_score
    order, branches = clustered(distances(result.matrices[score], score))
    block = math.ceil(len(order) / _MOST_CELLS)
    cells = _cells(result, order, block)
    leaves = samples[order].with_row_index("row")
    tree = pl.DataFrame(branches, schema=["leaf", "height", "leaf_to", "height_to"], orient="row")

    side = min(34 * len(order), 440 if result.kind.confounders else 520)
    panel = _Panels(samples=samples, block=block, side=max(side, LEAST_ROW * len(order)) if block == 1 else side)
    panels = [panel.tree(), panel.groups()] if result.groups else [panel.tree()]
    panels += [panel.matrix(cells, score), *map(panel.bars, result.kind.confounders)]
    spec = {"params": [{"name": "names", "value": leaves["name"].to_list()}, _PICKED], "hconcat": panels, "spacing": 8}
    guide = (
        f"Darker pairs are more alike by {score.name}; the colours span this cohort's range, and the "
        "diagonal is blank. The tree joins the most alike first. Hover for names."
    )
    if block > 1:
        guide += f" Each cell is the mean of {block} by {block} neighbouring samples."
    extra = {"leaves": leaves, "tree": tree}
    finder = partial(_sample_finder, result)
    return Figure("heatmap", "All pairs, clustered", guide, cells, spec, extra=extra, widget=finder)


def _scatter(samples: pl.DataFrame, all_samples: pl.DataFrame, x: Spec, y: Spec) -> Spec:
    points = {"type": "point", "filled": True, "size": 90 if samples.height < 100 else 35, "opacity": 0.85}
    label = {"type": "text", "dy": -18, "color": RED, "fontSize": 12}
    at: Spec = {"x": x | {"axis": {"tickCount": 6}}, "y": y | {"axis": {"tickCount": 6}}, "tooltip": tooltips(samples)}
    layers = [
        layer(points, **at, **_by_group(all_samples, shapes=True)),
        names_layer(),
        layer({"type": "point", "size": 350, "color": RED, "opacity": 1}, _IS_PICKED, **at),
        layer(label, _IS_PICKED, **at, text="name"),
    ]
    return {"params": [_PICKED], "width": _SIDE, "height": _SIDE, "layer": layers}


def _names(named: pl.DataFrame, x: Spec, y: Spec) -> dict[str, pl.DataFrame]:
    """The names of these points, if they are few."""
    named = named if named.height <= _MOST_NAMED_POINTS else named.clear()
    across, up = (in_pixels(named[axis["field"]].to_numpy(), axis["scale"]["domain"], _SIDE) for axis in (x, y))
    return {"names": placed_names(named["name"].to_list(), across, _SIDE - up, _SIDE, _SIDE)}


def _same_scale(frame: pl.DataFrame, *columns: str) -> Spec:
    values = frame.select(columns).to_numpy()
    margin = 0.08 * (np.nanmax(values) - np.nanmin(values)) or 0.01
    domain = [float(np.nanmin(values) - margin), float(np.nanmax(values) + margin)]
    return {"domain": domain, "nice": False, "zero": False}


def _map(result: CohortComparison, samples: pl.DataFrame) -> Figure:
    points, shares = mapped(distances(result.matrices[result.leading_score], result.leading_score))
    frame = samples.select("name", "group").with_columns(axis_1=points[:, 0], axis_2=points[:, 1])
    scale = _same_scale(frame, "axis_1", "axis_2")
    x, y = (quantity(f"axis_{n}", f"axis {n} ({shares[n - 1]:.0%} of the variance)", scale=scale) for n in (1, 2))
    spec = _scatter(frame, samples, x, y)
    named = frame if frame.height <= _MOST_NAMED_POINTS else frame.filter(samples["outlier"])
    guide = f"Samples that are alike by {result.leading_score.name} lie close together, as far as two axes can show."
    return Figure("map", "A map of the samples", guide, frame, spec, extra=_names(named, x, y))


def _spread(result: CohortComparison) -> Figure:
    group = np.array(result.samples["group"].fill_null("").to_list())
    row, column = np.triu_indices(len(group), 1)
    scores = result.matrices[result.leading_score][row, column]
    kinds = {"all pairs": ~np.isnan(scores)}
    if result.groups:
        same = group[row] == group[column]
        scored = (group[row] != "") & (group[column] != "") & ~np.isnan(scores)
        kinds = {"within groups": scored & same, "between groups": scored & ~same}
    edges = np.histogram_bin_edges(scores[~np.isnan(scores)], 40)
    bins = {"low": edges[:-1], "high": edges[1:]}
    counts = {kind: np.histogram(scores[chosen], edges)[0] for kind, chosen in kinds.items()}
    frame = pl.concat(pl.DataFrame({"kind": kind, **bins, "pairs": pairs}) for kind, pairs in counts.items())
    x = quantity("low", result.leading_score.name, scale={"zero": False}, axis={"tickCount": 8})
    y = quantity("pairs", "pairs", axis={"tickMinStep": 1})
    color = category("kind", None, list(kinds), [BLUE, ORANGE], legend=None)
    bar = {"type": "rect", "stroke": "white", "strokeWidth": 0.5}
    bars = layer(bar, x=x, x2="high", y=y, y2={"datum": 0}, color=color, tooltip=tooltips(frame))
    spec = panels_by("kind", list(kinds), bars | {"width": 560, "height": 120}, across=False)
    title, guide = "The distribution of scores", "How many pairs reach each score."
    if result.groups:
        title = "Within against between groups"
        guide = "Groups are distinct where the two kinds of pair do not overlap. Each panel has its own count axis."
    return Figure("spread", title, guide, frame, spec)


def _apart(result: CohortComparison, samples: pl.DataFrame) -> Figure:
    frame = samples.select("name", "group", "to_own_group", "nearest_group", "to_nearest_group", "apart")
    frame = frame.drop_nulls("to_own_group")
    scale = _same_scale(frame, "to_own_group", "to_nearest_group")
    x = quantity("to_own_group", f"mean {result.leading_score.name} with its own group", scale=scale)
    y = quantity("to_nearest_group", f"mean {result.leading_score.name} with the nearest other group", scale=scale)
    spec = _scatter(frame, samples, x, y)
    spec["layer"].append(diagonal(*scale["domain"]))
    guide = (
        f"A sample {'below' if result.leading_score.distance else 'above'} the dashed line is nearer to another "
        "group than to its own: check it for a swap or poor quality."
    )
    names = _names(frame.filter("apart"), x, y)
    return Figure("apart", "Samples that cluster with another group", guide, frame, spec, extra=names)
