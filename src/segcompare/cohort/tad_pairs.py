"""All pairs of TAD sets. In a large cohort each set is prepared once, and a compiled loop sums up each pair."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from segcompare.cohort.workers import PairScores, ScoredPair
from segcompare.core.arrays import Ints, Mask
from segcompare.core.inputs import DomainSet
from segcompare.core.intervals import Intervals
from segcompare.core.options import DomainOptions
from segcompare.core.prepare import Genome, scope_of
from segcompare.errors import NothingToCompareError
from segcompare.tads.axis import ComparedAxis
from segcompare.tads.compare import overlap_sets, tolerance_for
from segcompare.tads.scores import ChromosomeScores, Sums, score_domains

_DEEPEST = 50  # Sets that nest deeper take the code of a single pair, which limits their overlaps.


class WalkedSet(NamedTuple):
    """A set on the cohort's axis. `first_rows` has each chromosome's first row of the four arrays before it.

    `ends` has the set's own end of each chromosome, or -1 for one that it lacks.
    """

    spans: Ints
    cover: Ints
    boundaries: Ints
    edges: Ints
    first_rows: Ints
    ends: Ints
    is_nested: Mask


@dataclass(frozen=True, eq=False)
class TadSample:
    """`walked` has the set for each tolerance of its pairs. It is empty if those need axes of their own."""

    domains: DomainSet
    walked: dict[int, WalkedSet]

    @classmethod
    def of(cls, domains: DomainSet, axis: ComparedAxis, spans: Intervals, tolerances: Collection[int]) -> "TadSample":
        scope, extent = axis.scope, domains.extent
        domains = replace(domains, extent=replace(extent, signal=None))
        row = extent.chroms.find(scope.chroms.keys)
        ends = scope.chroms.origins + np.where(scope.size_known, scope.lengths, extent.ends[row])
        # Whether the last edge is a boundary then depends on how far the other set reaches.
        ends_at_a_cut = np.isin(ends[ends < scope.whole.end], scope.kept.end).any()
        cover = spans.merged(touching=False)
        if extent.no_data is not None or ends_at_a_cut or spans.total > _DEEPEST * cover.total:
            return cls(domains, {})

        edges = axis.piece_edges(spans)
        first_span, first_block, first_edge = (
            own.searchsorted(axis.borders) for own in (spans.start, cover.start, edges)
        )
        walked = {}
        for tolerance in tolerances:
            boundaries = axis.boundaries(spans, tolerance)
            first_boundary = np.append(0, axis.boundaries_by_chromosome(boundaries).count.cumsum())
            walked[tolerance] = WalkedSet(
                spans=np.stack([spans.start, spans.end]),
                cover=np.stack([cover.start, cover.end]),
                boundaries=np.stack([boundaries.start, boundaries.end]),
                edges=edges,
                first_rows=np.stack([first_span, first_block, first_boundary, first_edge]),
                ends=np.where(row >= 0, axis.ruler.measure(ends), -1),
                is_nested=np.diff(first_block) < np.diff(first_span),
            )
        return cls(domains, walked)


@dataclass(frozen=True, eq=False)
class TadContext:
    genome: Genome
    options: DomainOptions
    borders: Ints


def score_tad_pairs(context: TadContext, first: dict[int, TadSample], second: dict[int, TadSample]) -> PairScores:
    scores: PairScores = {}
    for one, a in first.items():
        others = {other: b for other, b in second.items() if one < other}
        walked = {other: b for other, b in others.items() if a.walked and b.walked}
        scores |= {
            (one, other): _alone(context, a.domains, b.domains) for other, b in others.items() if other not in walked
        }
        if walked:
            scores |= zip(((one, other) for other in walked), _together(context, a, walked.values()), strict=True)
    return scores


def _together(context: TadContext, a: TadSample, others: Collection[TadSample]) -> list[ScoredPair]:
    from segcompare.cohort.tad_kernel import add_sums

    sums = np.zeros((len(others), len(Sums._fields), len(context.borders) - 1))
    for own, b in zip(sums, others, strict=True):
        tolerance = tolerance_for((a.domains, b.domains), context.options)
        add_sums(a.walked[tolerance], b.walked[tolerance], context.borders, tolerance, own)
    scores = ChromosomeScores(Sums(*sums.swapaxes(0, 1)), context.options.log_base)
    pairs = zip(scores.sums.shared_bp.sum(axis=1).tolist(), scores.of_genome().T.tolist(), strict=True)
    return [ScoredPair(int(shared_bp), tuple(values) if shared_bp else ()) for shared_bp, values in pairs]


def _alone(context: TadContext, a: DomainSet, b: DomainSet) -> ScoredPair:
    options = context.options
    try:
        extents = a.extent, b.extent
        axis = ComparedAxis(scope_of(extents, context.genome).where_known(extents))
        sets = overlap_sets(axis, a, b, options.flatten)
    except NothingToCompareError:
        return ScoredPair.of(0, {})
    scores = score_domains(axis, sets, tolerance_for((a, b), options), options.log_base)
    return ScoredPair.of(int(scores.sums.shared_bp.sum()), scores.genome())
