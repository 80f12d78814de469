"""The overlap table, and fold enrichment with margins."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np

from segcompare.core.arrays import Floats, Ints, distinct, ratio, sum_by, sum_by_key
from segcompare.core.chromosomes import chromosome_of
from segcompare.core.intervals import Intervals, Overlaps, Ruler, between, intersect, overlap_batches, refine
from segcompare.core.runs import Runs, Widening
from segcompare.core.threads import map_threads

_WINDOW_RUNS = 1 << 16


@dataclass(eq=False)
class Counts:
    """Bases per pair of states, and per state of each side."""

    shared: Ints
    size_a: Ints
    size_b: Ints

    @classmethod
    def zero(cls, shape: tuple[int, int]) -> "Counts":
        return cls(np.zeros(shape, np.int64), np.zeros(shape[0], np.int64), np.zeros(shape[1], np.int64))

    def add(self, more: "Counts") -> None:
        self.shared += more.shared
        self.size_a += more.size_a
        self.size_b += more.size_b

    def fold_enrichment(self, compared_bp: int) -> Floats:
        """(shared / size_a) / (size_b / compared); NaN for a state with no base."""
        return ratio(ratio(self.shared, self.size_a[:, None]) * compared_bp, self.size_b[None, :])


def count_overlaps(
    a: Runs, b: Runs, *, shape: tuple[int, int], territory: Intervals, margins: Sequence[int], threads: int
) -> tuple[dict[int, Counts], tuple[Ints, Ints]]:
    """The counts at each margin, for runs that both cover exactly the territory; and those at 0 by chromosome.

    The latter are the bases of each cell that has any, the cells being numbered through: chromosome, row, column.

    The genome is counted window by window, so that the arrays stay small and the threads have work.
    """
    reach = max(margins)
    windows = _windows(a, b, territory, reach)
    totals = {margin: Counts.zero(shape) for margin in margins}
    adding = Lock()

    def count_window(index: int) -> tuple[Ints, Ints]:
        window = windows[index : index + 1]
        ruler = Ruler(intersect(window, territory))
        near_a, near_b = _widening(a, window, reach), _widening(b, window, reach)
        for margin in margins:
            wide_a, wide_b = near_a.by(margin), near_b.by(margin)
            clipped_a, clipped_b = _clipped(wide_a, ruler), _clipped(wide_b, ruler)
            if margin == 0:
                _, (row_a, row_b, size) = refine(_edges(clipped_a), _edges(clipped_b))
                first_cell = (chromosome_of(wide_a.spans.start) * shape[0] + wide_a.state) * shape[1]
                cell, bases = sum_by_key(np.add(first_cell[row_a], wide_b.state[row_b]), size)
                shared = sum_by(cell % math.prod(shape), bases, math.prod(shape)).reshape(shape)
                counts = Counts(shared, shared.sum(axis=1), shared.sum(axis=0))
            else:
                counts = _count(clipped_a, clipped_b, shape)
            with adding:
                totals[margin].add(counts)
        return cell, bases

    cells, bases = zip(*map_threads(count_window, range(len(windows)), threads), strict=True)
    return totals, sum_by_key(np.concatenate(cells), np.concatenate(bases))


def _windows(a: Runs, b: Runs, territory: Intervals, reach: int) -> Intervals:
    """Stretches whose runs fit the cache; longer ones where wide margins would have them share most of their runs."""
    step = _WINDOW_RUNS
    while True:
        windows = between(distinct(a.spans.start[::step], b.spans.start[::step], territory.end[-1:]))
        runs_taken = _within_reach(a, windows, reach).total + _within_reach(b, windows, reach).total
        if runs_taken <= 2 * (len(a) + len(b)):
            return windows
        step *= 4


def _within_reach(runs: Runs, windows: Intervals, reach: int) -> Intervals:
    """For each window, the range of rows that a margin can bring into it."""
    first = runs.spans.end.searchsorted(windows.start - reach, "right")
    stop = runs.spans.start.searchsorted(windows.end + reach)
    return Intervals(first, stop)


def _widening(runs: Runs, window: Intervals, reach: int) -> Widening:
    rows = _within_reach(runs, window, reach)
    return Widening(runs[rows.start[0] : rows.end[0]])


def _clipped(runs: Runs, ruler: Ruler) -> Runs:
    return Runs(ruler.compress(runs.spans), runs.state)


def _count(a: Runs, b: Runs, shape: tuple[int, int]) -> Counts:
    """For runs that both cover one unbroken range. Unless a margin makes them overlap, they partition it."""
    batches: Iterable[Overlaps]
    if a.spans.disjoint and b.spans.disjoint:
        _, pairs = refine(_edges(a), _edges(b))
        batches = [pairs]
    else:
        a, b = _without_empty(a), _without_empty(b)
        batches = overlap_batches(a.spans, b.spans)
    table = np.zeros(shape[0] * shape[1], dtype=np.int64)
    row_start = a.state.astype(np.int64) * shape[1]
    column = b.state.astype(np.int64)
    for row_a, row_b, size in batches:
        np.add.at(table, row_start[row_a] + column[row_b], size)
    return Counts(table.reshape(shape), a.bases_per_state(shape[0]), b.bases_per_state(shape[1]))


def _edges(partition: Runs) -> Ints:
    return np.append(partition.spans.start, partition.spans.end[-1:])


def _without_empty(runs: Runs) -> Runs:
    size = runs.spans.size
    return runs if size.all() else runs[size > 0]
