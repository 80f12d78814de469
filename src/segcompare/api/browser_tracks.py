"""The folder tracks/ of a result: files that a genome browser loads as they are."""

from collections.abc import Mapping

import polars as pl

from segcompare.cohort.compare import CohortComparison
from segcompare.cohort.differences import Differences, passes
from segcompare.core.palette import BLUE, CHANGE_COLORS, GAIN, LOSS, NEUTRAL, state_colors
from segcompare.io import writers
from segcompare.io.writers import Writer
from segcompare.states.compare import StateComparison
from segcompare.tads.compare import TadComparison

_PLACE = ("chrom", "start", "end")
_FROM_TO = pl.format("{}>{}", "from", "to")


def of_states(found: StateComparison) -> dict[str, Writer]:
    pair = " to ".join(found.names)
    tracks = {}
    if found.changes:
        labels = found.placed[1].labels
        colors = dict(zip(labels, state_colors(labels, found.b.colors), strict=True))
        rows = found.changes.regions.rename({"state_a": "from", "state_b": "to"})
        tracks["tracks/changes.bed"] = _bed(rows, f"changes: {pair}", _FROM_TO, _color_of_change(colors))
    if found.pc1_changes is not None:
        change = pl.coalesce(pl.col("pc1_b") - pl.col("pc1_a"), "effect")
        tracks["tracks/pc1_change.bedgraph"] = _bedgraph(found.pc1_changes, f"change of PC1: {pair}", change)
    return tracks


def of_tads(found: TadComparison) -> dict[str, Writer]:
    pair = " to ".join(found.names)
    change = pl.col("change")
    tracks = {
        "tracks/changes.bed": _bed(
            found.changed_regions, f"changes: {pair}", change, writers.color_of(change, CHANGE_COLORS)
        ),
        "tracks/difference.bedgraph": _bedgraph(found.difference, f"difference: {pair}", pl.nth(3)),
    }
    if found.strengths is not None:
        rows = found.strengths.filter(change != "same").with_columns(end=pl.max_horizontal("end", pl.col("start") + 1))
        color = writers.color_of(change, {"stronger": GAIN, "weaker": LOSS})
        tracks["tracks/strength.bed"] = _bed(rows, f"strength: {pair}", change, color)
    return tracks


def of_cohort(found: CohortComparison) -> dict[str, Writer]:
    tracks = {}
    if consensus := found.consensus:
        name, color = pl.col("state"), writers.color_of(pl.col("state"), found.colors)
        if consensus.domains is not None:
            name, color = pl.lit("domain"), pl.lit(writers.rgb(BLUE))
        of_each = {f"consensus {group}".strip(): rows for group, rows in consensus.tracks.items()}
        for stem, title in writers.by_file_name({title: title for title in of_each}).items():
            tracks[f"tracks/{stem}.bed"] = _bed(of_each[title], title, name, color, pl.col("support"))
    if found.differences and found.differences.is_listed:
        tracks |= _of_differences(found.differences, found.colors)
    if found.loci:
        rows = found.scope.chroms.frame(found.loci.spans).with_columns(variability=found.loci.variability).drop_nans()
        tracks["tracks/variability.bedgraph"] = _bedgraph(rows, "variability", pl.col("variability"))
    return tracks


def _of_differences(differences: Differences, colors: Mapping[str, str]) -> dict[str, Writer]:
    """A track for the first pair of groups, and for each other one in which something passes."""
    color = _color_of_change(colors)
    if differences.kind.is_signed:
        color = pl.when("is_gain").then(pl.lit(writers.rgb(GAIN))).otherwise(pl.lit(writers.rgb(LOSS)))
    passing = differences.rows.filter(passes(differences.fdr))
    first = differences.totals[0]
    by_groups = {(first.group_from, first.group_to): passing.clear()}
    by_groups |= passing.partition_by("group_from", "group_to", as_dict=True)
    by_title = {f"differences {one} to {other}": rows for (one, other), rows in by_groups.items()}
    titles = writers.by_file_name({title: title for title in by_title})
    return {f"tracks/{stem}.bed": _bed(by_title[title], title, _FROM_TO, color) for stem, title in titles.items()}


def _color_of_change(colors: Mapping[str, str]) -> pl.Expr:
    """That of the new state. A white one would not show."""
    return writers.color_of(pl.col("to"), {state: color.replace("#ffffff", NEUTRAL) for state, color in colors.items()})


def _bed(rows: pl.DataFrame, title: str, name: pl.Expr, color: pl.Expr, support: pl.Expr | None = None) -> Writer:
    """UCSC splits a line at any space, so a name has none."""
    score = 0 if support is None else (1000 * support).round().cast(pl.Int16)
    return writers.bed9(_in_order(rows), title, name.str.replace_all(" ", "_", literal=True), color, score)


def _bedgraph(rows: pl.DataFrame, title: str, value: pl.Expr) -> Writer:
    first_line = writers.track_line(title, "type=bedGraph")
    return lambda file: writers.bed(_in_order(rows).select(*_PLACE, value=value.round(4)), first_line)(file)


def _in_order(rows: pl.DataFrame) -> pl.DataFrame:
    """Rows that are sorted within each chromosome, in the order of `sort -k1,1 -k2,2n`."""
    runs = rows["chrom"].rle().struct.unnest().with_columns(first=pl.col("len").cum_sum() - pl.col("len"))
    return pl.concat([rows.clear(), *(rows.slice(first, count) for count, _, first in runs.sort("value").rows())])
