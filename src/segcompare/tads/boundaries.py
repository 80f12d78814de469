"""Boundaries matched one to one, as many as possible, within a tolerance.

A boundary is a span, mostly of no length, and two may match if their spans are within the tolerance.
Both lists are sorted, so the boundaries of B that one of A may take are a range of B's indices: its window.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segcompare.core.arrays import Ints, Mask, count_below
from segcompare.core.intervals import Intervals
from segcompare.core.origin import Record
from segcompare.errors import InputError
from segcompare.limits import MAX_OVERLAPS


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
    first_free = np.append(0, _first_free_after(low, high))[:-1]
    return np.asarray(np.maximum(first_free, low) < high)


def _first_free_after(low: Ints, high: Ints) -> Ints:
    """The first free index of B after each boundary's turn, without a loop over the boundaries.

    A turn adds 1 to that index, and then holds it between low + 1 and high. Count the index less the number of turns,
    and a turn only holds a value between a floor and a ceiling. Two such turns in a row again hold it between a floor
    and a ceiling: [2, 5] and then [4, 9] is [4, 5]. So each round joins every stretch of turns with the stretch before
    it, which doubles its length. Once a floor has met its ceiling, earlier turns no longer matter: that is the value.
    """
    turns = np.arange(1, len(low) + 1)
    floor = np.minimum(low + 1, high) - turns
    ceiling = high - turns
    ceiling[:1] = floor[:1]  # Before the first turn, all of B is free.
    length = 1
    while (floor != ceiling).any():
        own_floor, own_ceiling = floor[length:], ceiling[length:]
        joined_floor = np.minimum(np.maximum(floor[:-length], own_floor), own_ceiling)
        joined_ceiling = np.minimum(np.maximum(ceiling[:-length], own_floor), own_ceiling)
        floor[length:] = joined_floor
        ceiling[length:] = joined_ceiling
        length *= 2
    return floor + turns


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
        raise InputError(f"too many boundaries lie within {tolerance:,} bp of each other; give a smaller --tolerance")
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
    return count_below(b.end + tolerance, a.start), count_below(b.start, a.end + tolerance + 1)
