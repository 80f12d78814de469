"""The figures of two TAD sets."""

from dataclasses import asdict

import numpy as np
import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.core.palette import BLUE, CHANGE_COLORS, GAIN, GREEN, LOSS, NEUTRAL, OLIVE, ORANGE, WINE
from segcompare.core.scores import BOUNDARY_F1, DOMAIN_VI, JACCARD_UNTRIMMED, MOC
from segcompare.report.figures.figure import DataTable, Figure
from segcompare.report.figures.locus import MOST_TABLE_ROWS, Locus, locus_figure
from segcompare.report.figures.points import diagonal
from segcompare.report.figures.shared import per_chromosome
from segcompare.report.figures.tracks import INSULATION, Track
from segcompare.report.figures.vega import LEGEND_BELOW, Spec, calculated, category, layer, quantity, tooltips, where
from segcompare.tads.boundaries import BOUNDARY_GENE_REACH
from segcompare.tads.compare import TadComparison

_CURVE_SIZE = {"width": 460, "height": 220}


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


def _chance(result: TadComparison) -> Figure:
    blank = dict.fromkeys(("expected", "adjusted", "p"))
    scores = [score for score, value in result.scores.items() if value is not None]
    baselines = {score: asdict(baseline) for score, baseline in (result.chance or {}).items()}
    rows = [{"score": score.name, "observed": result.scores[score], **baselines.get(score, blank)} for score in scores]
    frame = pl.DataFrame(rows, schema_overrides=dict.fromkeys(blank, pl.Float64))
    shown = ["observed", "expected"] if result.chance else ["observed"]

    def panel(names: list[str], title: str, scale: Spec) -> Spec:
        x = quantity("value", title, scale=scale)
        label = calculated(label="isValid(datum.adjusted) ? 'adjusted ' + format(datum.adjusted, '.2f') : ''")
        color = category("kind", None, shown, [BLUE, NEUTRAL], legend={"orient": "bottom"})
        return {
            "width": 460,
            "height": 26 * len(names),
            "transform": [where("score", *names), {"fold": shown, "as": ["kind", "value"]}],
            "encoding": {"y": category("score", None, names, axis={"minExtent": 125}), "tooltip": tooltips(frame)},
            "layer": [
                layer({"type": "line", "color": "#ccc", "strokeWidth": 3}, x=x, detail="score"),
                layer({"type": "circle", "size": 130, "opacity": 1}, x=x, color=color),
                layer({"type": "text", "x": 474, "align": "left"}, where("kind", "observed"), *label, text="label"),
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
    return Figure("chance", "Observed against chance", guide, frame, {"vconcat": panels})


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
        colors |= {INSULATION: BLUE, "stronger": OLIVE, "weaker": WINE}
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
    x = quantity("strength_a", f"strength in {names[0]}", scale=scale)
    y = quantity("strength_b", f"strength in {names[1]}", scale=scale)
    color = category("change", None, ["stronger", "same", "weaker"], [GAIN, NEUTRAL, LOSS])
    points = layer({"type": "circle", "size": 30, "opacity": 0.7}, x=x, y=y, color=color, tooltip=tooltips(frame))
    guide = f"Each point is a boundary that either set calls. Those above the dashed line are stronger in {names[1]}."
    spec = {"width": 400, "height": 400, "layer": [diagonal(0, highest), points]}
    return Figure("strength", "Boundary strength", guide, frame, spec, data_name="strength_drawn")


def _changes(result: TadComparison) -> Figure:
    frame = pl.DataFrame({"change": list(result.changes), "groups": list(result.changes.values())})
    x = quantity("groups", "groups of linked domains", axis={"tickMinStep": 1, "tickCount": 6})
    at: Spec = {"y": category("change", None, list(result.changes)), "tooltip": tooltips(frame), "x": x}
    color = category("change", "change", list(CHANGE_COLORS), list(CHANGE_COLORS.values()), legend=None)
    counts = layer({"type": "text", "align": "left", "dx": 4}, **at, text=quantity("groups", format=","))
    spec = {"width": 460, "height": 170, "layer": [layer({"type": "bar"}, **at, color=color), counts]}
    guide = "Read from the first set to the second: a split is one domain that becomes several, and counts once."
    subject = "Read from the first set to the second."
    return Figure("changes", "Changes of domains", guide, frame, spec, subject=subject, data_name="change_counts")


def _curve(result: TadComparison) -> Figure:
    frame = pl.DataFrame([point.record() for point in result.boundary_curve])
    lines = ["boundary_f1", "share_a", "share_b"]
    meanings = ["of both (boundary_f1)", *(f"of {name}" for name in result.names)]
    x = quantity("kb", "tolerance (kb)", axis={"values": (frame["tolerance"] / 1000).to_list(), "format": ",~f"})
    y = quantity("share", "share of boundaries matched", scale={"domain": [0, 1]})
    legend = LEGEND_BELOW | {"labelExpr": "lines[datum.value]"}
    color = category("line", None, lines, [GREEN, BLUE, ORANGE], legend=legend)
    steps = [{"fold": lines, "as": ["line", "share"]}, *calculated(kb="datum.tolerance / 1000")]
    spec = layer({"type": "line", "point": True}, *steps, x=x, y=y, color=color, tooltip=tooltips(frame)) | _CURVE_SIZE
    spec["params"] = [{"name": "lines", "value": dict(zip(lines, meanings, strict=True))}]
    guide = "Boundaries matched one to one at 0 to 5 bins. A steep first step means that many differ by a single bin."
    return Figure("boundaries", "Boundary matching by tolerance", guide, frame, spec, data_name="boundary_curve")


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
    ticks = [step * 10**power for power in range(12) for step in (1, 2, 5)]
    axis = {"format": "~s", "values": ticks if points[-1] >= 5 * points[0] else np.unique(points[[0, -1]]).tolist()}
    x = quantity("size_bp", "domain size (bp, log scale)", scale={"type": "log", "nice": False}, axis=axis)
    y = quantity("share_up_to", "share of domains up to this size", scale={"domain": [0, 1]})
    color = category("side", None, result.names, [BLUE, ORANGE], legend=LEGEND_BELOW)
    line = {"type": "line", "interpolate": "step-after", "point": {"size": 10}}
    spec = layer(line, x=x, y=y, color=color, tooltip=tooltips(frame)) | _CURVE_SIZE
    guide = "The curve further left has the smaller domains. Sets that differ here score lower for that alone."
    return Figure("sizes", "Domain sizes", guide, frame, spec)
