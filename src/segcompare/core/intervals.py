"""Half-open intervals on one axis, and the sweep that lists their overlaps. Both methods stand on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from segcompare.core.arrays import Array, Floats, Ints, last_of_runs, merge_sorted
from segcompare.errors import InputError, flag
from segcompare.limits import MAX_OVERLAPS

_BATCH = 1 << 16  # This many overlaps are listed at a time, so that the arrays stay in the processor's cache.


@dataclass(frozen=True, eq=False)
class Intervals:
    """Intervals, which the functions of this package expect to be sorted by start."""

    start: Ints
    end: Ints

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: Array | slice) -> "Intervals":
        return Intervals(self.start[rows], self.end[rows])

    @property
    def size(self) -> Ints:
        return self.end - self.start

    @property
    def middle(self) -> Ints:
        return self.start + self.size // 2

    @property
    def total(self) -> int:
        return int(self.size.sum())

    @property
    def disjoint(self) -> bool:
        return bool((self.start[1:] >= self.end[:-1]).all())

    def widened(self, margin: int) -> "Intervals":
        """On both sides. Those that then overlap are not joined."""
        return Intervals(self.start - margin, self.end + margin)

    def without_empty(self) -> "Intervals":
        return self[self.end > self.start]

    def sorted_distinct(self) -> "Intervals":
        """Sorted by start, then end, with exact duplicates dropped."""
        rows = self[np.lexsort((self.end, self.start))]
        new = np.ones(len(rows), dtype=bool)
        new[1:] = (rows.start[1:] != rows.start[:-1]) | (rows.end[1:] != rows.end[:-1])
        return rows[new]

    def merged(self, *, touching: bool = True) -> "Intervals":
        """Join the intervals that overlap and, unless told otherwise, those that touch."""
        reach = self.end if self.disjoint else np.maximum.accumulate(self.end)
        first = np.ones(len(self), dtype=bool)
        first[1:] = self.start[1:] > reach[:-1] if touching else self.start[1:] >= reach[:-1]
        return Intervals(self.start[first], reach[last_of_runs(first)])

    def covered_twice(self) -> "Intervals":
        reach = np.maximum.accumulate(self.end)
        return Intervals(self.start[1:], np.minimum(self.end[1:], reach[:-1])).without_empty().merged()

    def complement(self) -> "Intervals":
        """Everything on the axis that no interval covers."""
        cover = self.merged()
        return Intervals(np.append(0, cover.end), np.append(cover.start, np.iinfo(np.int64).max)).without_empty()


def between(edges: Ints) -> Intervals:
    """The stretches between neighbouring edges."""
    return Intervals(edges[:-1], edges[1:])


def concatenated(*parts: Intervals) -> Intervals:
    """The rows of all parts, one part after another. They are not sorted anew."""
    return Intervals(np.concatenate([part.start for part in parts]), np.concatenate([part.end for part in parts]))


class Ruler:
    """Measures positions in bases of a territory, as if everything else were cut out of the axis.

    >>> ruler = Ruler(Intervals(np.array([10, 50]), np.array([20, 60])))
    >>> ruler.measure(np.array([0, 15, 30, 55, 99])).tolist()
    [0, 5, 10, 15, 20]
    """

    def __init__(self, territory: Intervals) -> None:
        self.territory = territory
        self.cuts: Ints = np.append(0, np.cumsum(territory.size))  # Here the territory's parts meet, once measured.
        self._removed_before = territory.start - self.cuts[:-1]

    def measure(self, positions: Ints) -> Ints:
        """The number of the territory's bases before each position."""
        part = self.territory.start[1:].searchsorted(positions, side="right")
        measured: Ints = positions - self._removed_before[part]
        np.minimum(measured, self.cuts[1:][part], out=measured)
        return np.maximum(measured, 0, out=measured)

    def compress(self, intervals: Intervals) -> Intervals:
        return Intervals(self.measure(intervals.start), self.measure(intervals.end))

    def expand(self, intervals: Intervals) -> Intervals:
        """Back on the full axis, from the first to the last base that `compress` kept."""
        return Intervals(self._locate(intervals.start, "right"), self._locate(intervals.end, "left"))

    def _locate(self, measured: Ints, side: Literal["left", "right"]) -> Ints:
        part = self.cuts[1:-1].searchsorted(measured, side=side)
        return measured + self._removed_before[part]


def covered_by(spans: Intervals, other: Intervals) -> Ints:
    """For each interval, how many of its bases the other intervals cover."""
    if not len(other):
        return np.zeros(len(spans), dtype=np.int64)
    return Ruler(other.merged()).compress(spans).size


def weighted_sums(spans: Intervals, other: Intervals, values: Floats) -> tuple[Floats, Ints]:
    """For each interval: the values of disjoint others, summed over the shared bases; and those bases."""
    if not len(other):
        return np.zeros(len(spans)), np.zeros(len(spans), dtype=np.int64)
    ruler = Ruler(other)
    inside = ruler.compress(spans)
    summed = np.append(0, np.cumsum(values * other.size))
    return np.interp(inside.end, ruler.cuts, summed) - np.interp(inside.start, ruler.cuts, summed), inside.size


class Overlaps(NamedTuple):
    """For each overlapping pair: its row on each side, and the bases it shares."""

    a: Ints
    b: Ints
    size: Ints


def overlap_batches(a: Intervals, b: Intervals, *, limited: bool = False) -> Iterator[Overlaps]:
    """Every overlapping pair, in no stated order. If `limited`, too many of them are refused before any is listed.

    Two intervals overlap exactly when one starts inside the other. The starts inside an interval are one range of the
    other side's sorted starts, so the cost follows the number of overlaps, however the intervals nest.
    """
    first_b = b.start.searchsorted(a.start)
    first_a = a.start.searchsorted(b.start + 1)  # Two equal starts count once, as b's inside a's.
    inside_a = b.start.searchsorted(a.end) - first_b
    inside_b = a.start.searchsorted(b.end) - first_a
    if limited and (total := int(inside_a.sum() + inside_b.sum())) > MAX_OVERLAPS:
        raise InputError(
            f"{total:,} pairs of intervals overlap or lie within the tolerance, over the limit of {MAX_OVERLAPS:,}; "
            f"use {flag('--flatten')}, a smaller {flag('--tolerance')}, or {flag('--regions')}"
        )
    yield from _starting_inside(a, b, first_b, inside_a)
    for row_b, row_a, size in _starting_inside(b, a, first_a, inside_b):
        yield Overlaps(row_a, row_b, size)


def _starting_inside(outer: Intervals, inner: Intervals, first: Ints, count: Ints) -> Iterator[Overlaps]:
    """The pairs of each outer row with the `count` inner rows from `first` on."""
    pairs_before = np.append(0, np.cumsum(count))
    shift = first - pairs_before[:-1]
    batch_starts = pairs_before.searchsorted(np.arange(_BATCH, pairs_before[-1], _BATCH)).tolist()
    for low, high in pairwise([0, *batch_starts, len(outer)]):
        row_outer = np.repeat(np.arange(low, high), count[low:high])
        row_inner = shift[row_outer] + np.arange(pairs_before[low], pairs_before[high])
        size = np.minimum(outer.end[row_outer], inner.end[row_inner]) - inner.start[row_inner]
        yield Overlaps(row_outer, row_inner, size)


def overlaps(a: Intervals, b: Intervals, *, limited: bool = True) -> Overlaps:
    """Every overlapping pair at once."""
    rows_a, rows_b, sizes = zip(*overlap_batches(a, b, limited=limited), strict=True)
    return Overlaps(np.concatenate(rows_a), np.concatenate(rows_b), np.concatenate(sizes))


def pieces(a: Intervals, b: Intervals) -> tuple[Intervals, Overlaps]:
    """The stretches that two sides share, and the pair behind each, sorted by start."""
    pairs = overlaps(a, b, limited=False)
    start = np.maximum(a.start[pairs.a], b.start[pairs.b])
    order = np.argsort(start, kind="stable")
    start = start[order]
    pairs = Overlaps(pairs.a[order], pairs.b[order], pairs.size[order])
    return Intervals(start, start + pairs.size), pairs


def intersect(a: Intervals, b: Intervals) -> Intervals:
    return pieces(a, b)[0]


def refine(a: Ints, b: Ints) -> tuple[Ints, Overlaps]:
    """`pieces` for two partitions of one range, given by their edges: there a single merge finds every pair."""
    edges, of_b = merge_sorted(a, b)
    size = np.diff(edges)
    piece = np.flatnonzero(size != 0)
    row_b = np.cumsum(of_b)[piece] - 1
    row_a = piece - row_b - 1  # Each edge up to here that is not b's is a's.
    return edges[piece], Overlaps(row_a, row_b, size[piece])
