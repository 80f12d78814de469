"""The figures of the differences between a cohort's groups."""

import numpy as np
import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.cohort.compare import CohortComparison
from segcompare.cohort.differences import Differences, passes
from segcompare.core.labels import natural_order
from segcompare.core.palette import CATEGORIES, INDIGO, NEUTRAL, RED, state_colors, visible
from segcompare.report.figures.figure import DataTable, Figure, category, quantity, tooltips
from segcompare.report.figures.locus import MOST_TABLE_ROWS, Locus, Track, locus_figure

_MOST_SAMPLES = 24
_MOST_CONTRASTS = 6
_FAILS = "does not pass"


def effect_figure(regions: pl.DataFrame, fdr: float) -> Figure:
    """Differences with about one effect and one q are one point."""
    contrast = pl.format("{} to {}", "group_from", "group_to")
    tested = regions.drop_nulls("q").select(
        groups=contrast, effect=pl.col("effect").round(2), q=pl.col("q").round_sig_figs(2), passes=pl.col("q") <= fdr
    )
    contrasts = tested["groups"].unique(maintain_order=True).head(_MOST_CONTRASTS).to_list()
    frame = tested.filter(pl.col("groups").is_in(contrasts)).group_by(pl.all(), maintain_order=True).len("differences")
    below = {"orient": "bottom", "direction": "vertical"}
    q = quantity("q", "q (log scale)", scale={"type": "log", "reverse": True}, axis={"format": "~g", "grid": False})
    points = {
        "x": quantity("effect", "effect", scale={"zero": False, "padding": 20}),
        "y": q,
        "size": quantity(
            "differences", "differences", scale={"range": [15, 500], "zero": False}, legend=below | {"tickMinStep": 1}
        ),
        "color": category("groups", "groups", contrasts, scale={"range": list(CATEGORIES)}, legend=below),
        "tooltip": tooltips(frame),
    }
    limit = {
        "data": {"values": [{"q": max(fdr, 1e-9)}]},
        "mark": {"type": "rule", "strokeDash": [4, 4]},
        "encoding": {"y": q},
    }
    spec = {
        "width": 460,
        "height": 300,
        "layer": [{"mark": {"type": "circle", "opacity": 0.5}, "encoding": points}, limit],
    }
    guide = "Each point holds the differences of one effect and q. A long region reaches a smaller q than a short one."
    return Figure(
        name="effect",
        title="Effect against q",
        subject=f"Those above the dashed line pass q {fdr:g}.",
        guide=guide,
        data=frame,
        spec=spec,
    )


def groups_locus(result: CohortComparison, differences: Differences, gene_results: GeneResults) -> Figure:
    members = result.design.members
    per_group = max(1, _MOST_SAMPLES // len(members))
    samples = [sample for group in members.values() for sample in group[:per_group]][:_MOST_SAMPLES]
    tracks = []
    given_colors: dict[str, str] = {}
    labels: set[str] = set()
    for sample in samples:
        facts, own = result.inputs[sample], result.track(sample)
        kind = str(facts.group) if own.states is None else own.states
        tracks.append(Track(name=f"{facts.name} ({facts.group})", spans=own.spans, kind=kind))
        labels |= {kind} if isinstance(kind, str) else set(kind.unique())
        given_colors |= own.colors
    is_of_states = differences.kind.unit == "bp"
    ordered = natural_order(labels) if is_of_states else [group for group in members if group in labels]
    colors = dict(zip(ordered, map(visible, state_colors(ordered, given_colors)), strict=True))
    colors |= {"difference": "#222222"} if is_of_states else {"lost": RED, "gained": INDIGO}
    tracks += _difference_tracks(result, differences, is_of_states=is_of_states)

    rows = differences.strongest.head(MOST_TABLE_ROWS)
    rows = rows.select("chrom", "start", "end", "group_from", "group_to", "from", "to", "effect", "q")
    rows = gene_results.with_genes(rows, reach=differences.kind.gene_reach)
    table = DataTable(
        caption="The strongest differences", rows=rows, file="differences.bed", rows_in_file=differences.rows.height
    )
    sizes = np.concatenate([track.spans.size for track in tracks[: len(samples)]])
    flank = 20_000 if is_of_states else int(2 * np.median(sizes))
    locus = Locus(scope=result.scope, tracks=tracks, colors=colors | {_FAILS: NEUTRAL}, tables=[table], flank=flank)
    guide = f"A track per sample. Under them are the differences, in grey where q is over {differences.fdr:g}."
    if len(samples) < sum(map(len, members.values())):
        guide += f" Only the first {per_group} samples of each group are drawn."
    return locus_figure("locus", guide, locus, gene_results)


def _difference_tracks(result: CohortComparison, differences: Differences, *, is_of_states: bool) -> list[Track]:
    direction = pl.when(is_gain=False).then(pl.lit("lost")).otherwise(pl.lit("gained"))
    kind = (
        pl.when(passes(differences.fdr))
        .then(pl.lit("difference") if is_of_states else direction)
        .otherwise(pl.lit(_FAILS))
    )
    q = pl.col("q").round_sig_figs(2).cast(pl.String).fill_null("-")
    tracks = []
    for total in differences.totals[:_MOST_CONTRASTS]:
        rows = differences.rows.filter(group_from=total.group_from, group_to=total.group_to)
        rows = rows.with_columns(kind=kind, label=pl.format("{} to {}, q {}", "from", "to", q))
        name = f"{total.group_from} to {total.group_to}"
        tracks.append(
            Track(name=name, spans=result.scope.chroms.spans_of(rows), kind=rows["kind"], label=rows["label"])
        )
    return tracks
