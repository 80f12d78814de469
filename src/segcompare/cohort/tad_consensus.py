"""The domains that the samples of a cohort agree on."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segcompare.core.arrays import Floats, Ints, distinct
from segcompare.core.chromosomes import Chromosomes
from segcompare.core.intervals import Intervals, between, concatenated, covered_by, intersect, overlap_batches
from segcompare.tads.scores import BestOverlaps

_BRIDGED_BP = 3_000_000
_BRIDGED_DOMAINS = 5


def _without_edge(domains: Intervals, least_bp: float) -> Intervals:
    stretches = between(distinct(domains.start, domains.end))
    return stretches[stretches.size >= least_bp]


def bridged_gaps(domains: Intervals) -> Intervals:
    """Long stretches without an edge. Where a domain covers one, its caller has bridged a gap in the data."""
    if not len(domains):
        return domains
    return _without_edge(domains, max(_BRIDGED_BP, _BRIDGED_DOMAINS * np.median(domains.size)))


def mostly_left_out(sets: Sequence[Intervals]) -> Intervals:
    """Long stretches without an edge that half of the sets do not cover. The others have bridged them."""
    long = _without_edge(concatenated(*sets), _BRIDGED_BP)
    return long[2 * np.sum([covered_by(long, own) == 0 for own in sets], axis=0) >= len(sets)]


def consensus_domains(sets: Sequence[Intervals], boundaries: Ints, tolerance: int, chroms: Chromosomes) -> pl.DataFrame:
    """What most samples cover, cut at the consensus boundaries. Support is their mean best Jaccard index."""
    # Short gaps are boundaries, so they count as covered.
    covers = concatenated(*(own.widened(tolerance).merged().widened(-tolerance) for own in sets))
    stretches = between(distinct(covers.start, covers.end))
    started = np.sort(covers.start).searchsorted(stretches.start, "right")
    depth = started - np.sort(covers.end).searchsorted(stretches.start, "right")
    cover = stretches[2 * depth > len(sets)].merged()

    cover = intersect(cover, bridged_gaps(concatenated(*sets)).complement())
    domains = intersect(between(distinct(boundaries, cover.start, cover.end)), cover)
    domains = domains[domains.size > tolerance]
    support = np.mean([_best_jaccard(domains, own) for own in sets], axis=0)
    return chroms.frame(domains).with_columns(support=support.round(6))


def _best_jaccard(domains: Intervals, others: Intervals) -> Floats:
    best = BestOverlaps(domains.size, others.size)
    for pairs in overlap_batches(domains, others, limited=True):
        best.update(pairs)
    return best.best_a
