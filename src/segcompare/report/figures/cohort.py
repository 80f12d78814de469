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
from segcompare.report.figures.figure import BLUES, LEAST_ROW, Figure, Spec, Widget, category, quantity, tooltips
from segcompare.report.figures.points import diagonal, in_pixels, names_layer, placed_names

_MOST_CELLS = 140
_SIDE = 400
_MOST_NAMED_POINTS = 20
_NEIGHBOURS = 10
_PICKED = {"name": "picked", "value": ""}  # The page sets it to the sample that the reader has found.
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
    return {
        channel: category("group", "group", groups, scale={"range": list(values)}, legend=legend)
        for channel, values in channels.items()
    }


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
        scale = {"reverse": True, "nice": False}
        return {
            "data": {"name": "tree"},
            "width": 60,
            "height": self.side,
            "mark": {"type": "rule", "color": "#444", "strokeWidth": 1 if self.block == 1 else 0.5},
            "encoding": {
                "x": quantity("height", "distance", scale=scale, axis={"grid": False, "tickCount": 2}),
                "x2": {"field": "height_to"},
                "y": self._along("leaf", down=True),
                "y2": {"field": "leaf_to"},
            },
        }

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
        squares = {
            "transform": [
                {"calculate": f"min(datum.{start} + {self.block}, {self.samples.height})", "as": f"{start}_to"}
                for start in ("row", "column")
            ],
            "mark": "rect",
            "encoding": {
                "y": self._along("row", down=True, axis=self._names({"orient": "right"})),
                "y2": {"field": "row_to"},
                "x": self._along("column", down=False, axis=self._names(turned)),
                "x2": {"field": "column_to"},
                "fill": quantity(score.name, score.name, scale=scale, legend=legend),
                "tooltip": tooltips(cells, "a", "b", score.name),
            },
        }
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
        rows = {"y": self._along("row", down=True), "y2": {"field": "next"}, "tooltip": tooltips(self.samples)}
        return {
            "data": {"name": "leaves"},
            "width": width,
            "height": self.side,
            "transform": [{"calculate": "datum.row + 1", "as": "next"}],
            "mark": mark,
            "encoding": rows | encoding,
        }


def _cross_on_the_picked() -> Spec:
    row = {"field": "row", "type": "quantitative"}
    line = {"type": "rule", "color": RED, "strokeWidth": 1.5}
    name = {"type": "text", "color": RED, "fontWeight": 600, "y": -8}
    return {
        "data": {"name": "leaves"},
        "transform": [{"filter": "datum.name === picked"}, {"calculate": "datum.row + 0.5", "as": "row"}],
        "layer": [
            {"mark": line, "encoding": {"y": row}},
            {"mark": line, "encoding": {"x": row}},
            {"mark": name, "encoding": {"x": row, "text": {"field": "name"}}},
        ],
    }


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
    return Figure(
        name="heatmap",
        title="All pairs, clustered",
        widget=partial(_sample_finder, result),
        guide=guide,
        data=cells,
        spec=spec,
        extra={"leaves": leaves, "tree": tree},
    )


def _scatter(samples: pl.DataFrame, all_samples: pl.DataFrame, x: Spec, y: Spec) -> Spec:
    points = {"type": "point", "filled": True, "size": 90 if samples.height < 100 else 35, "opacity": 0.85}
    label = {"type": "text", "dy": -18, "color": RED, "fontSize": 12}
    at = {"x": x | {"axis": {"tickCount": 6}}, "y": y | {"axis": {"tickCount": 6}}, "tooltip": tooltips(samples)}
    picked = [{"filter": "datum.name === picked"}]
    layers = [
        {"mark": points, "encoding": at | _by_group(all_samples, shapes=True)},
        names_layer(),
        {"transform": picked, "mark": {"type": "point", "size": 350, "color": RED, "opacity": 1}, "encoding": at},
        {
            "transform": picked,
            "mark": label,
            "encoding": at | {"text": {"field": "name"}},
        },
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
    return {
        "domain": [float(np.nanmin(values) - margin), float(np.nanmax(values) + margin)],
        "nice": False,
        "zero": False,
    }


def _map(result: CohortComparison, samples: pl.DataFrame) -> Figure:
    points, shares = mapped(distances(result.matrices[result.leading_score], result.leading_score))
    frame = samples.select("name", "group").with_columns(axis_1=points[:, 0], axis_2=points[:, 1])
    x, y = (
        quantity(
            f"axis_{axis + 1}",
            f"axis {axis + 1} ({shares[axis]:.0%} of the variance)",
            scale=_same_scale(frame, "axis_1", "axis_2"),
        )
        for axis in (0, 1)
    )
    spec = _scatter(frame, samples, x, y)
    named = frame if frame.height <= _MOST_NAMED_POINTS else frame.filter(samples["outlier"])
    guide = f"Samples that are alike by {result.leading_score.name} lie close together, as far as two axes can show."
    return Figure(
        name="map", title="A map of the samples", guide=guide, data=frame, spec=spec, extra=_names(named, x, y)
    )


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
    frame = pl.concat(
        pl.DataFrame(
            {"kind": kind, "low": edges[:-1], "high": edges[1:], "pairs": np.histogram(scores[chosen], edges)[0]}
        )
        for kind, chosen in kinds.items()
    )
    spec = {
        "facet": {"row": {"field": "kind", "sort": list(kinds), "title": None}},
        "resolve": {"scale": {"y": "independent"}},
        "spec": {
            "width": 560,
            "height": 120,
            "mark": {"type": "rect", "stroke": "white", "strokeWidth": 0.5},
            "encoding": {
                "x": quantity("low", result.leading_score.name, scale={"zero": False}, axis={"tickCount": 8}),
                "x2": {"field": "high"},
                "y": quantity("pairs", "pairs", axis={"tickMinStep": 1}),
                "y2": {"datum": 0},
                "color": category("kind", None, list(kinds), scale={"range": [BLUE, ORANGE]}, legend=None),
                "tooltip": tooltips(frame),
            },
        },
    }
    title, guide = "The distribution of scores", "How many pairs reach each score."
    if result.groups:
        title = "Within against between groups"
        guide = "Groups are distinct where the two kinds of pair do not overlap. Each panel has its own count axis."
    return Figure(name="spread", title=title, guide=guide, data=frame, spec=spec)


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
    return Figure(
        name="apart",
        title="Samples that cluster with another group",
        guide=guide,
        data=frame,
        spec=spec,
        extra=_names(frame.filter("apart"), x, y),
    )
