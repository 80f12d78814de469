"""Boundaries matched one to one, as many as possible, within a tolerance.

A boundary is a span, mostly of no length, and two may match if their spans are within the tolerance.
Both lists are sorted, so the boundaries of B that one of A may take are a range of B's indices: its window.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segcompare.core.arrays import Ints, Mask, distinct
from segcompare.core.intervals import Intervals
from segcompare.core.origin import Record
from segcompare.errors import InputError, flag
from segcompare.limits import MAX_OVERLAPS

BOUNDARY_GENE_REACH = 100_000  # A boundary is named after the genes this near.


@dataclass(frozen=True, kw_only=True)
class BoundaryCounts:
    """How many boundaries each set has, and how many pairs of them match within the tolerance."""

    tolerance: int
    a: int
    b: int
    matched: int

    @classmethod
    def of(cls, a: Intervals, b: Intervals, tolerance: int) -> "BoundaryCounts":
        return cls(tolerance=tolerance, a=len(a), b=len(b), matched=int(matched(a, b, tolerance).sum()))

    @property
    def share_a(self) -> float | None:
        return self.matched / self.a if self.a else None

    @property
    def share_b(self) -> float | None:
        return self.matched / self.b if self.b else None

    def record(self) -> Record:
        return {
            "tolerance": self.tolerance,
            "matched": self.matched,
            "share_a": self.share_a,
            "share_b": self.share_b,
            "boundary_f1": 2 * self.matched / (self.a + self.b) if self.a + self.b else None,
        }


def matched(a: Intervals, b: Intervals, tolerance: int) -> Mask:
    """Which of `a` find a partner in a largest matching. Quick enough to run for every permutation.

    Going from left to right, let each boundary take the first free one in its window: no matching is larger. With
    the windows [0, 1), [0, 1) and [0, 3), the first takes index 0, the second finds none free, and the third takes 1.
    """
    low, high = _windows(a, b, tolerance)
    has_partner = high > low
    rows = _competing(low, high)
    found, free = [], 0
    for first, stop in zip(low[rows].tolist(), high[rows].tolist(), strict=True):
        free = first if first > free else free
        found.append(free < stop)
        free += free < stop
    has_partner[rows] = found
    return has_partner


def _competing(low: Ints, high: Ints) -> Ints:
    """The boundaries whose window overlaps another's. All others get a partner if their window has one."""
    rows = np.flatnonzero(high > low)
    before_overlap = np.flatnonzero(high[rows[:-1]] > low[rows[1:]])
    return rows.take(distinct(before_overlap, before_overlap + 1))


class _Matching(NamedTuple):
    """A matching as its last pair and the matching before that.

    A greater `merit` is better: more pairs, then less offset, then further left. The last two are counted negative.
    """

    merit: tuple[int, int, int]
    pair: tuple[int, int]
    earlier: "_Matching | None"


def nearest_partners(a: Intervals, b: Intervals, tolerance: int) -> Ints:
    """For each of `a` its partner's index in `b`, or -1: of the largest matchings, that with the least offset.

    Pairs need never cross, so this is an alignment of two sequences. `best[j]` is the best matching of the boundaries
    of A so far with the first j of B.
    """
    low, high = _windows(a, b, tolerance)
    if (high - low).sum() > MAX_OVERLAPS // 5:
        raise InputError(
            f"too many boundaries lie within {tolerance:,} bp of each other; give a smaller {flag('--tolerance')}"
        )
    theirs = b.middle.tolist()
    best = [_Matching((0, 0, 0), (-1, -1), None)]
    for i, (ours, first, stop) in enumerate(zip(a.middle.tolist(), low.tolist(), high.tolist(), strict=True)):
        best += [best[-1]] * (stop + 1 - len(best))
        without_ours = best[first : stop + 1]
        for j in range(first, stop):
            earlier = without_ours[j - first]
            pairs, offsets, positions = earlier.merit
            merit = (pairs + 1, offsets - abs(ours - theirs[j]), positions - ours - theirs[j])
            paired = _Matching(merit, (i, j), earlier)
            best[j + 1] = max(best[j + 1], best[j], paired, key=lambda matching: matching.merit)

    partner = np.full(len(a), -1)
    matching = best[-1]
    while matching.earlier is not None:
        i, j = matching.pair
        partner[i] = j
        matching = matching.earlier
    return partner


def distance_to_nearest(a: Intervals, b: Intervals) -> Ints:
    """From each of `a` to any of `b`, matched or not. It is vast where `b` has none on the chromosome."""
    if not len(b):
        return np.full(len(a), np.iinfo(np.int64).max)
    following = np.minimum(b.end.searchsorted(a.start), len(b) - 1)
    apart = [
        np.maximum(b.start[row] - a.end, a.start - b.end[row]) for row in (np.maximum(following - 1, 0), following)
    ]
    return np.asarray(np.minimum(*apart).clip(min=0))


def _windows(a: Intervals, b: Intervals, tolerance: int) -> tuple[Ints, Ints]:
    return b.end.searchsorted(a.start - tolerance), b.start.searchsorted(a.end + tolerance + 1)
