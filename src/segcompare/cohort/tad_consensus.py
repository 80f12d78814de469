"""The domains that the samples of a cohort agree on."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segcompare.core.arrays import Ints, distinct
from segcompare.core.chromosomes import Chromosomes
from segcompare.core.intervals import Intervals, between, concatenated, intersect
from segcompare.tads.scores import DomainOverlaps

# A stretch this long in which no sample has an edge is a gap in the data, which a caller has bridged.
_BRIDGED_BP = 3_000_000
_BRIDGED_DOMAINS = 5


def consensus_domains(sets: Sequence[Intervals], boundaries: Ints, tolerance: int, chroms: Chromosomes) -> pl.DataFrame:
    """What most samples cover, cut at the consensus boundaries. Support is their mean best Jaccard index."""
    # Short gaps are boundaries, so they count as covered.
    covers = concatenated(*(own.widened(tolerance).merged().widened(-tolerance) for own in sets))
    stretches = between(distinct(covers.start, covers.end))
    started = np.sort(covers.start).searchsorted(stretches.start, "right")
    depth = started - np.sort(covers.end).searchsorted(stretches.start, "right")
    cover = stretches[2 * depth > len(sets)].merged()

    everything = concatenated(*sets)
    if len(cover):
        without_edge = between(distinct(everything.start, everything.end))
        is_bridged = without_edge.size >= max(_BRIDGED_BP, _BRIDGED_DOMAINS * np.median(everything.size))
        cover = intersect(cover, without_edge[is_bridged].complement())
    domains = intersect(between(distinct(boundaries, cover.start, cover.end)), cover)
    domains = domains[domains.size > tolerance]
    support = np.mean([DomainOverlaps(domains, own).whole.best_a for own in sets], axis=0)
    return chroms.frame(domains).with_columns(support=support.round(6))
