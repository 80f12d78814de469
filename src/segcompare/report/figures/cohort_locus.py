"""The locus view of a cohort: its samples, their consensus, and the differences."""

from itertools import zip_longest

import numpy as np
import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.cohort.compare import CohortComparison, SampleTrack
from segcompare.cohort.differences import Differences, passes
from segcompare.core.labels import natural_order
from segcompare.core.palette import BLUE, GAIN, LOSS, NEUTRAL, drawn_colors
from segcompare.core.threads import map_threads
from segcompare.report.figures.figure import DataTable, Figure
from segcompare.report.figures.locus import MOST_TABLE_ROWS, Locus, locus_figure, with_groups_joined
from segcompare.report.figures.tracks import INSULATION, PAGE_BYTES, Track, states_as_kinds

_SHOWN_SAMPLES = 12
_SHOWN_CONTRASTS = 6
_MOST_CONTRASTS = 200
_TOP_CANDIDATES = 1_000
_FAILS, _DOMAIN, _DIFFERS = "does not pass", "domain", "difference"


def cohort_locus(result: CohortComparison, gene_results: GeneResults) -> Figure:
    """If the samples cannot all fit into the page, at a byte a row, only those that are shown at first are held."""
    groups = list(result.design.members.values()) if result.groups else []
    order = [sample for group in groups for sample in group]
    order += sorted(set(range(len(result.names))) - set(order))
    in_turn = [sample for turn in zip_longest(*groups) for sample in turn if sample is not None]
    shown = (in_turn or order)[:_SHOWN_SAMPLES]
    held = order if result.track_rows <= PAGE_BYTES else shown
    own_tracks = dict(zip(held, map_threads(result.track, held, result.options.thread_count), strict=True))

    tracks, signals = [], []
    for sample in order:
        facts, own = result.inputs[sample], own_tracks.get(sample)
        name = f"{facts.name} ({facts.group})" if result.groups and facts.group else facts.name
        if own is None:
            tracks.append(Track(name=name, is_shown=False))
            continue
        kind = (facts.group or _DOMAIN) if own.states is None else states_as_kinds(own.labels, own.states)
        tracks.append(Track(name=name, spans=own.spans, kind=kind, is_sample=True, is_shown=sample in shown))
        if own.signal:
            title, kinds = ("PC1", own.signs) if own.signs else (INSULATION, (INSULATION, INSULATION))
            signals.append(Track.of_signal(f"{facts.name}: {title}", own.signal, kinds, is_shown=sample in shown))
    colors = _colors(result, list(own_tracks.values()))
    tracks += signals + _consensus_tracks(result, are_shown=len(shown) < len(order))

    tables = []
    guide = "A track per sample. Choose others, or the consensus, under Tracks."
    if differences := result.differences:
        tracks += _difference_tracks(result, differences)
        kind_of = differences.kind
        colors |= {kind_of.losses: LOSS, kind_of.gains: GAIN} if kind_of.is_signed else {_DIFFERS: "#222222"}
        colors[_FAILS] = NEUTRAL
        tables.append(_difference_table(differences, gene_results))
        guide += f" Under them are the differences, in grey where q is over {differences.fdr:g}."
    first = own_tracks[shown[0]]
    flank = max(20_000, 10 * result.inputs[0].bases.bin_size)
    if first.states is None and len(first.spans):
        flank = int(2 * np.median(first.spans.size))
    locus = Locus(
        guide=guide,
        scope=result.scope,
        tracks=tracks,
        colors=colors,
        tables=tables,
        flank=flank,
        is_of_domains=first.states is None,
    )
    return locus_figure(locus, gene_results)


def _colors(result: CohortComparison, tracks: list[SampleTrack]) -> dict[str, str]:
    """Of the states; or, for domains, of the groups."""
    labels = tuple(result.colors) or natural_order({label for track in tracks for label in track.labels})
    if labels:
        return dict(zip(labels, drawn_colors(labels, result.colors), strict=True))
    kinds = list(dict.fromkeys([*result.design.members, *(facts.group or _DOMAIN for facts in result.inputs)]))
    colors = dict(zip(kinds, drawn_colors(kinds, {}), strict=True))
    return colors | ({INSULATION: BLUE} if tracks[0].signal else {})


def _consensus_tracks(result: CohortComparison, *, are_shown: bool) -> list[Track]:
    consensus = result.consensus
    if consensus is None:
        return []
    tracks = []
    for number, (group, rows) in enumerate(consensus.tracks.items()):
        track = Track(
            name=f"consensus {group}".strip(),
            spans=result.scope.chroms.spans_of(rows),
            kind=rows["state"] if "state" in rows else group or result.inputs[0].group or _DOMAIN,
            is_shown=are_shown and number < _SHOWN_SAMPLES,
        )
        tracks.append(track)
    return tracks


def _direction(differences: Differences) -> pl.Expr:
    kind = differences.kind
    if not kind.is_signed:
        return pl.lit(_DIFFERS)
    return pl.when("is_gain").then(pl.lit(kind.gains)).otherwise(pl.lit(kind.losses))


def _difference_tracks(result: CohortComparison, differences: Differences) -> list[Track]:
    kind = pl.when(passes(differences.fdr)).then(_direction(differences)).otherwise(pl.lit(_FAILS))
    rows = differences.rows.select("chrom", "start", "end", "group_from", "group_to", "q", kind=kind)
    by_groups = rows.partition_by("group_from", "group_to", as_dict=True)
    tracks = []
    for number, total in enumerate(differences.totals):
        name = f"{total.group_from} to {total.group_to}"
        own = by_groups.get((total.group_from, total.group_to), rows.clear())
        if number >= _MOST_CONTRASTS or not differences.is_listed:
            tracks.append(Track(name=name, is_shown=False))
            continue
        spans, is_shown = result.scope.chroms.spans_of(own), number < _SHOWN_CONTRASTS
        tracks.append(Track(name=name, spans=spans, kind=own["kind"], is_shown=is_shown))
    return tracks


def _difference_table(differences: Differences, gene_results: GeneResults) -> DataTable:
    """All that pass; or, if those are few, the best candidates too."""
    passing = differences.rows.filter(passes(differences.fdr)).height
    rows = differences.strongest.head(min(max(passing, _TOP_CANDIDATES), MOST_TABLE_ROWS))
    change = [_direction(differences).alias("change")] if differences.kind.is_signed else []
    rows = rows.select("chrom", "start", "end", "group_from", "group_to", *change, "from", "to", "effect", "q")
    rows = gene_results.with_genes(with_groups_joined(rows), reach=differences.kind.gene_reach)
    return DataTable("The strongest differences", rows, "differences.bed", differences.rows.height)
