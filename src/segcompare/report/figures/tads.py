"""The figures of two TAD sets."""

from dataclasses import asdict

import numpy as np
import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.core.palette import BLUE, CHANGE_COLORS, GAIN, GREEN, LOSS, NEUTRAL, ORANGE
from segcompare.core.scores import BOUNDARY_F1, DOMAIN_VI, JACCARD_UNTRIMMED, MOC
from segcompare.report.figures.figure import DataTable, Figure, Spec, category, quantity, tooltips
from segcompare.report.figures.locus import MOST_TABLE_ROWS, Locus, locus_figure
from segcompare.report.figures.points import diagonal
from segcompare.report.figures.shared import per_chromosome
from segcompare.report.figures.tracks import INSULATION, Track
from segcompare.tads.boundaries import BOUNDARY_GENE_REACH
from segcompare.tads.compare import TadComparison


def figures(result: TadComparison, gene_results: GeneResults) -> list[Figure]:
    return [
        _chance(result),
        _locus(result, gene_results),
        *([] if result.strengths is None else [_strengths(result.strengths, result.names)]),
        _changes(result),
        per_chromosome(result.chromosomes, (JACCARD_UNTRIMMED, BOUNDARY_F1, MOC, DOMAIN_VI)),
        _curve(result),
        _sizes(result),
    ]


def _change_color(**settings: object) -> Spec:
    return category("change", "change", list(CHANGE_COLORS), scale={"range": list(CHANGE_COLORS.values())}, **settings)


def _chance(result: TadComparison) -> Figure:
    blank = dict.fromkeys(("expected", "adjusted", "p"))
    scores = [score for score, value in result.scores.items() if value is not None]
    rows = [
        {
            "score": score.name,
            "observed": result.scores[score],
            **(asdict(result.chance[score]) if result.chance else blank),
        }
        for score in scores
    ]
    frame = pl.DataFrame(rows, schema_overrides=dict.fromkeys(blank, pl.Float64))
    shown = ["observed", "expected"] if result.chance else ["observed"]

    def panel(names: list[str], title: str, scale: Spec) -> Spec:
        x = quantity("value", title, scale=scale)
        label = "isValid(datum.adjusted) ? 'adjusted ' + format(datum.adjusted, '.2f') : ''"
        return {
            "width": 460,
            "height": 26 * len(names),
            "transform": [
                {"filter": {"field": "score", "oneOf": names}},
                {"fold": shown, "as": ["kind", "value"]},
                {"calculate": label, "as": "label"},
            ],
            "encoding": {"y": category("score", None, names, axis={"minExtent": 125}), "tooltip": tooltips(frame)},
            "layer": [
                {
                    "mark": {"type": "line", "color": "#ccc", "strokeWidth": 3},
                    "encoding": {"x": x, "detail": {"field": "score"}},
                },
                {
                    "mark": {"type": "circle", "size": 130, "opacity": 1},
                    "encoding": {
                        "x": x,
                        "color": category(
                            "kind", None, shown, scale={"range": [BLUE, NEUTRAL]}, legend={"orient": "bottom"}
                        ),
                    },
                },
                {
                    "transform": [{"filter": "datum.kind == 'observed'"}],
                    "mark": {"type": "text", "x": 474, "align": "left"},
                    "encoding": {"text": {"field": "label"}},
                },
            ],
        }

    similarities = [score.name for score in scores if not score.distance]
    distances = [score.name for score in scores if score.distance]
    panels = [panel(similarities, "similarity (1 is identical)", {"domain": [0, 1]})]
    if distances:
        panels.append(panel(distances, "distance (0 is identical)", {"zero": True}))
    guide = "Blue is what the two sets score. " + (
        "Grey is their score with the domains in random order; adjusted runs from chance (0) to identical (1)."
        if result.chance
        else "Chance was not estimated."
    )
    return Figure(name="chance", title="Observed against chance", guide=guide, data=frame, spec={"vconcat": panels})


def _locus(result: TadComparison, gene_results: GeneResults) -> Figure:
    tracks = []
    for side, name, spans in zip("ab", result.names, result.spans, strict=True):
        change = result.domains.filter(side=side)["change"]
        tracks.append(Track(name=name, spans=spans[change.is_not_null().to_numpy()], kind=change.drop_nulls()))
    rows = result.ranked_changes.select("chrom", "start", "end", "change", "unmatched_bp", "near_a_gap")
    rows = gene_results.with_genes(rows.head(MOST_TABLE_ROWS))
    tables = [DataTable("The most changed regions", rows, "changes.bed", result.changed_regions.height)]
    colors = dict(CHANGE_COLORS)
    if result.signals and result.strengths is not None:
        for name, signal in zip(result.names, result.signals, strict=True):
            tracks.append(
                Track.of_signal(f"{name}: insulation", signal.clipped(result.scope.kept), (INSULATION, INSULATION))
            )
        changed = result.strengths.filter(pl.col("change") != "same")
        changed = changed.select(
            "chrom", "start", end=pl.col("start") + 1, change="change", in_A="strength_a", in_B="strength_b"
        )
        tracks.append(Track(name="strength", spans=result.scope.chroms.spans_of(changed), kind=changed["change"]))
        colors |= {INSULATION: BLUE, "stronger": GAIN, "weaker": LOSS}
        rows = changed.sort(-(pl.col("in_B") - pl.col("in_A")).abs(), maintain_order=True)
        rows = gene_results.with_genes(rows.head(MOST_TABLE_ROWS), reach=BOUNDARY_GENE_REACH)
        tables.insert(0, DataTable("Boundaries that changed in strength", rows, "boundaries.tsv", changed.height))
    flank = int(2 * max(facts.median_domain_bp for facts in result.inputs))
    guide = "Each bar is a domain, coloured by its change. Nested domains lie under each other, and gaps are white."
    locus = Locus(
        name="domains",
        guide=guide,
        scope=result.scope,
        tracks=tracks,
        colors=colors,
        tables=tables,
        flank=flank,
        is_of_domains=True,
    )
    return locus_figure(locus, gene_results)


def _strengths(strengths: pl.DataFrame, names: list[str]) -> Figure:
    frame = strengths.select(pl.col("strength_a", "strength_b").round(2), "change").drop_nulls()
    frame = frame.group_by(pl.all(), maintain_order=True).len("boundaries")
    highest = 1.05 * float(frame.select("strength_a", "strength_b").to_numpy().max(initial=0.1))
    scale = {"domain": [0, highest], "nice": False}
    points = {
        "x": quantity("strength_a", f"strength in {names[0]}", scale=scale),
        "y": quantity("strength_b", f"strength in {names[1]}", scale=scale),
        "color": category("change", None, ["stronger", "same", "weaker"], scale={"range": [GAIN, NEUTRAL, LOSS]}),
        "tooltip": tooltips(frame),
    }
    layers = [diagonal(0, highest), {"mark": {"type": "circle", "size": 30, "opacity": 0.7}, "encoding": points}]
    guide = f"Each point is a boundary that either set calls. Those above the dashed line are stronger in {names[1]}."
    spec = {"width": 400, "height": 400, "layer": layers}
    return Figure(
        name="strength", title="Boundary strength", guide=guide, data=frame, spec=spec, data_name="strength_drawn"
    )


def _changes(result: TadComparison) -> Figure:
    frame = pl.DataFrame({"change": list(result.changes), "groups": list(result.changes.values())})
    spec = {
        "width": 460,
        "height": 170,
        "encoding": {
            "y": category("change", None, list(result.changes)),
            "x": quantity("groups", "groups of linked domains", axis={"tickMinStep": 1, "tickCount": 6}),
            "tooltip": tooltips(frame),
        },
        "layer": [
            {"mark": "bar", "encoding": {"color": _change_color(legend=None)}},
            {"mark": {"type": "text", "align": "left", "dx": 4}, "encoding": {"text": quantity("groups", format=",")}},
        ],
    }
    guide = "Read from the first set to the second: a split is one domain that becomes several, and counts once."
    return Figure(
        name="changes",
        data_name="change_counts",
        subject="Read from the first set to the second.",
        title="Changes of domains",
        guide=guide,
        data=frame,
        spec=spec,
    )


def _curve(result: TadComparison) -> Figure:
    frame = pl.DataFrame([point.record() for point in result.boundary_curve])
    lines = ["boundary_f1", "share_a", "share_b"]
    legend = {"labelExpr": "lines[datum.value]", "orient": "bottom", "direction": "vertical"}
    meanings = ["of both (boundary_f1)", *(f"of {name}" for name in result.names)]
    spec = {
        "params": [{"name": "lines", "value": dict(zip(lines, meanings, strict=True))}],
        "width": 460,
        "height": 220,
        "transform": [{"fold": lines, "as": ["line", "share"]}, {"calculate": "datum.tolerance / 1000", "as": "kb"}],
        "mark": {"type": "line", "point": True},
        "encoding": {
            "x": quantity(
                "kb", "tolerance (kb)", axis={"values": (frame["tolerance"] / 1000).to_list(), "format": ",~f"}
            ),
            "y": quantity("share", "share of boundaries matched", scale={"domain": [0, 1]}),
            "color": category("line", None, lines, scale={"range": [GREEN, BLUE, ORANGE]}, legend=legend),
            "tooltip": tooltips(frame),
        },
    }
    guide = "Boundaries matched one to one at 0 to 5 bins. A steep first step means that many differ by a single bin."
    return Figure(
        name="boundaries",
        data_name="boundary_curve",
        title="Boundary matching by tolerance",
        guide=guide,
        data=frame,
        spec=spec,
    )


def _sizes(result: TadComparison) -> Figure:
    size = (result.domains["end"] - result.domains["start"]).to_numpy()
    of_a = (result.domains["side"] == "a").to_numpy()
    points = np.unique(np.quantile(size, np.linspace(0, 1, 201), method="nearest"))
    frame = pl.concat(
        pl.DataFrame(
            {"side": side, "size_bp": points, "share_up_to": np.sort(own).searchsorted(points, "right") / len(own)}
        )
        for side, own in zip(result.names, (size[of_a], size[~of_a]), strict=True)
    )
    spec = {
        "width": 460,
        "height": 220,
        "mark": {"type": "line", "interpolate": "step-after", "point": {"size": 10}},
        "encoding": {
            "x": quantity(
                "size_bp", "domain size (bp, log scale)", scale={"type": "log", "nice": False}, axis={"format": "~s"}
            ),
            "y": quantity("share_up_to", "share of domains up to this size", scale={"domain": [0, 1]}),
            "color": category(
                "side",
                None,
                result.names,
                scale={"range": [BLUE, ORANGE]},
                legend={"orient": "bottom", "direction": "vertical"},
            ),
            "tooltip": tooltips(frame),
        },
    }
    guide = "The curve further left has the smaller domains. Sets that differ here score lower for that alone."
    return Figure(name="sizes", title="Domain sizes", guide=guide, data=frame, spec=spec)
