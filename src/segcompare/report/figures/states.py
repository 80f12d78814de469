"""The figures of two state segmentations."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.core.arrays import Floats, Ints
from segcompare.core.compartments import labels_by_sign
from segcompare.core.palette import NEUTRAL, drawn_colors
from segcompare.core.scores import AGREEMENT, ARI, KAPPA, NMI
from segcompare.report.figures.figure import MOST_HEIGHT, MOST_STATES, SIDE, DataTable, Figure, Widget
from segcompare.report.figures.heatmaps import BLUES, cell_size, distance_color, heatmap, label_axis, with_matches
from segcompare.report.figures.locus import Locus, locus_figure
from segcompare.report.figures.sankey import sankey
from segcompare.report.figures.shared import per_chromosome
from segcompare.report.figures.tracks import Track, states_as_kinds
from segcompare.report.figures.vega import Spec, calculated, category, layer, quantity, tooltips, where
from segcompare.report.words.states import answer, match_tables, methods
from segcompare.states.compare import StateComparison
from segcompare.states.emissions import SharedMarks

_MOST_MARKS = 40
_TOP_CHANGES = 10_000
_SLIDER_STEPS = 20
_MOST_MARGINS = 4
_STATES_IN_A_SMALL_PANEL = 40


@dataclass(frozen=True, eq=False)
class _Shown:
    """The states that are drawn: all, or each side's largest."""

    axes: list[tuple[str, list[str]]]
    pairs: pl.DataFrame
    note: str


def figures(result: StateComparison, gene_results: GeneResults) -> list[Figure]:
    evidence = result.evidence
    rows, columns = _largest(evidence.bases_a), _largest(evidence.bases_b)
    axes = [
        (result.names[0], [evidence.labels_a[row] for row in rows]),
        (result.names[1], [evidence.labels_b[column] for column in columns]),
    ]
    cells = (rows[:, None] * len(evidence.labels_b) + columns).ravel()
    all_drawn = len(cells) == evidence.overlap_bp.size
    note = "" if all_drawn else f" Only each side's {MOST_STATES} largest states are drawn."
    shown = _Shown(axes, with_matches(evidence.pair_table()[cells], result.matches), note)

    score = _score(shown)
    by_emissions = []
    if evidence.emissions:
        by_emissions = [_emissions(result, shown, evidence.emissions), _distance(shown)]
        if all_drawn and result.rule.name != "namesake":
            score = replace(score, widget=partial(_weight_slider, result, gene_results))
    drawn = [score, sankey(result, rows, columns, note), *by_emissions, _enrichment(shown, evidence.margins)]
    if result.chromosomes.height > 1:
        drawn.append(per_chromosome(result.chromosomes, (NMI, ARI, AGREEMENT, KAPPA)))
    if result.changes or result.pc1:
        drawn.append(_locus(result, gene_results))
    return drawn


def _locus(result: StateComparison, gene_results: GeneResults) -> Figure:
    names_of_b = result.names_of_b()
    colors = _colors(result)
    labels = result.placed[0].labels, tuple(names_of_b.values())
    tracks = [
        Track(name=name, spans=placed.runs.spans, kind=states_as_kinds(own, placed.runs.state), is_sample=True)
        for name, placed, own in zip(result.names, result.placed, labels, strict=True)
    ]
    tables = []
    if result.pc1 and result.largest_pc1_changes is not None:
        if result.pc1.has_direction and (signal := result.a.extent.signal):
            kinds = labels_by_sign(result.a, signal)
            signals = zip(result.names, result.pc1.signals, strict=True)
            tracks += [Track.of_signal(f"{name}: PC1", own, kinds) for name, own in signals]
        rows = result.largest_pc1_changes
        tables.append(_table("The largest changes of PC1", rows.head(_TOP_CHANGES), "pc1.tsv", rows, gene_results))
    if result.changes:
        regions = result.changes.regions
        tracks.append(Track(name="changes", spans=result.scope.chroms.spans_of(regions), kind=regions["change"]))
        colors |= {"switch": "#222222", "shift": NEUTRAL}
        rows = result.changes.longest(_TOP_CHANGES).select(
            "chrom",
            "start",
            "end",
            size_bp=pl.col("end") - pl.col("start"),
            states=pl.format("{} to {}", "state_a", pl.col("state_b").replace(names_of_b)),
            change="change",
        )
        tables.append(_table("The longest changed regions", rows, "changes.bed", regions, gene_results))
    flank = max(20_000, 10 * result.a.bin_size)
    guide = "Each input's states, and under them the changes."
    locus = Locus(guide=guide, scope=result.scope, tracks=tracks, colors=colors, tables=tables, flank=flank)
    return locus_figure(locus, gene_results, names_of_b)


def _table(caption: str, top: pl.DataFrame, file: str, rows: pl.DataFrame, gene_results: GeneResults) -> DataTable:
    return DataTable(caption, gene_results.with_genes(top), file, rows.height)


def _colors(result: StateComparison) -> dict[str, str]:
    """A state of B has the colour of its match, so that what is alike looks alike."""
    labels_a, labels_b = (placed.labels for placed in result.placed)
    given = result.b.colors | result.a.colors if result.same_label else result.a.colors
    colors = dict(zip(labels_a, drawn_colors(labels_a, given), strict=True))
    own_colors = drawn_colors(labels_a + labels_b, given if result.same_label else {})[len(labels_a) :]
    for match, name, own in zip(result.matches.b, result.names_of_b().values(), own_colors, strict=True):
        colors.setdefault(name, colors[match.counterpart] if match.counterpart else own)
    return colors


def _weight_slider(result: StateComparison, gene_results: GeneResults) -> Widget:
    """The whole result at each step of the slider, so that the page repeats none of the matching."""
    own = result.evidence.weights.emission_share
    weights = sorted({*(step / _SLIDER_STEPS for step in range(_SLIDER_STEPS + 1)), round(own, 6)})
    own_step = weights.index(round(own, 6))
    steps = []
    for step, weight in enumerate(weights):
        reweighted = result if step == own_step else result.at_emission_weight(weight)
        both = zip(result.matches.a + result.matches.b, reweighted.matches.a + reweighted.matches.b, strict=True)
        steps.append(
            {
                "weight": weight,
                "factors": reweighted.evidence.weights.factors(),
                "links": [[*states, verdict] for states, verdict in reweighted.matches.links().items()],
                "differing": sum((old.match, old.verdict) != (new.match, new.verdict) for old, new in both),
                "answer": answer(reweighted, gene_results),
                "methods": methods(reweighted, gene_results),
                "tables": {table.caption: table.rows for table in match_tables(reweighted)},
            }
        )
    terms = np.array([result.evidence.by_emissions, result.evidence.by_position]).reshape(2, -1)
    return Widget("weights", {"own": own_step, "steps": steps, "terms": terms.round(5).T.tolist()})


def _largest(values: Ints | Floats, count: int = MOST_STATES) -> Ints:
    """Their indices, in order."""
    return np.sort(np.argsort(-values, kind="stable")[:count])


def _score(shown: _Shown) -> Figure:
    frame = shown.pairs.select("state_a", "state_b", "score", "match", "overlap_bp")
    color = quantity("score", "combined score", scale={**BLUES, "zero": True})
    guide = "Darker pairs are more alike. Orange dots are mutual matches, white dots parts of a split or merge."
    return Figure("score", "Which state is which", guide + shown.note, frame, heatmap(frame, shown.axes, color))


def _distance(shown: _Shown) -> Figure:
    frame = shown.pairs.select("state_a", "state_b", "emission_distance")
    spec = heatmap(frame, shown.axes, distance_color(frame))
    guide = "The Euclidean distance between two states' emissions over the shared marks. Dark means alike."
    return Figure("distance", "Emission distance", guide + shown.note, frame, spec)


def _enrichment(shown: _Shown, margins: tuple[int, ...]) -> Figure:
    most_states = max(len(labels) for _, labels in shown.axes)
    drawn = margins[: _MOST_MARGINS if most_states <= _STATES_IN_A_SMALL_PANEL else 1]
    frame = pl.concat(
        shown.pairs.select(
            "state_a", "state_b", margin_bp=pl.lit(margin, pl.Int64), fold_enrichment=f"fold_enrichment_{margin}"
        )
        for margin in drawn
    ).drop_nulls()
    top = 10 ** max(1, math.ceil(math.log10(frame["fold_enrichment"].to_numpy().max())))
    colors = {"range": ["#b35806", "#f7f7f7", "#08407e"], "interpolate": "lab"}
    scale = {"type": "log", "domain": [1 / top, 1, top], **colors}
    ticks = [10.0**power for power in range(-round(math.log10(top)), round(math.log10(top)) + 1)]
    color = quantity("drawn", "fold enrichment", scale=scale, legend={"values": ticks, "format": "~g"})
    panel = heatmap(frame, shown.axes, color, side=SIDE if len(drawn) == 1 else 250)
    header = {"labelExpr": "'margin ' + format(datum.value, ',') + ' bp'"}
    spec = {
        "transform": calculated(drawn=f"max(datum.fold_enrichment, {1 / top})"),
        "facet": {"field": "margin_bp", "type": "ordinal", "title": None, "header": header},
        "columns": 2,
        "resolve": {"axis": {"x": "independent"}},
        "spec": panel,
    }
    guide = (
        "How much more two states overlap than by chance, on a log scale: blue is more, white is chance (1), and "
        f"brown is less. Values under {1 / top:g}, 0 included, take the darkest brown.{shown.note}"
    )
    if len(drawn) < len(margins):
        guide += f" Only the first {len(drawn)} margins are drawn."
    return Figure("enrichment", "Fold enrichment per margin", guide, frame, spec)


def _emissions(result: StateComparison, shown: _Shown, emissions: SharedMarks) -> Figure:
    linked = shown.pairs.filter(pl.col("match") != "no").select("state_a", "state_b").rows()
    rows: list[tuple[str, ...]] = []
    for state in shown.axes[0][1]:
        rows += [link for link in linked if link[0] == state] or [(state, "")]
    rows += [("", b) for b in shown.axes[1][1] if all(link[1] != b for link in linked)]
    variance = np.nanvar(np.vstack([emissions.a, emissions.b]), axis=0)
    kept = _largest(variance, _MOST_MARKS)
    marks = [emissions.marks[at] for at in kept]
    values_of = {
        "a": dict(zip(result.evidence.labels_a, emissions.a[:, kept].tolist(), strict=True)),
        "b": dict(zip(result.evidence.labels_b, emissions.b[:, kept].tolist(), strict=True)),
    }
    cells = []
    for row, pair in enumerate(rows):
        for side, state in zip("ab", pair, strict=True):
            if state:
                cells += [(row, side, state, *cell) for cell in zip(marks, values_of[side][state], strict=True)]
    frame = pl.DataFrame(cells, schema=["row", "side", "state", "mark", "emission"], orient="row").drop_nans()
    step = min(24, cell_size(len(rows), side=MOST_HEIGHT))
    width = min(30, cell_size(len(marks), side=220))
    purples = {"range": ["#fcfbfd", "#9e9ac8", "#3f007d"], "interpolate": "lab"}
    color = quantity("emission", "mean signal", scale=purples)
    if emissions.are_probabilities:
        color = quantity("emission", "probability", scale=purples | {"domain": [0, 1]})
    x = category("mark", None, marks, axis=label_axis(marks, width, across=True))
    cell = {"type": "rect", "stroke": "white", "strokeWidth": 0.5}
    tips = tooltips(frame, "state", "mark", "emission")

    def panel(side: str, title: str, orient: str) -> Spec:
        axis = label_axis(marks, step, across=False) | {"labelExpr": f"states_{side}[datum.value]", "orient": orient}
        y = category("row", None, range(len(rows)), axis=axis)
        cells = layer(cell, where("side", side), y=y, x=x, color=color, tooltip=tips)
        return cells | {"title": title, "width": width * len(marks), "height": step * len(rows)}

    spec = {
        "params": [{"name": f"states_{side}", "value": [pair[at] for pair in rows]} for at, side in enumerate("ab")],
        "hconcat": [panel("a", result.names[0], "left"), panel("b", result.names[1], "right")],
    }
    guide = (
        "Each row is a match at this run's weights, so a state that is split appears more than once. A state beside "
        f"an empty row has no match.{shown.note}"
    )
    if len(marks) < len(emissions.marks):
        guide += f" Only the {_MOST_MARKS} marks that vary most are drawn."
    return Figure("emissions", "Emissions side by side", guide, frame, spec)
