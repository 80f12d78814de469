"""Intervals that each carry a state."""

from dataclasses import dataclass

import numpy as np

from segcompare.core.arrays import Array, Ints, differs_from_previous, last_of_runs, sum_by
from segcompare.core.chromosomes import Chromosomes
from segcompare.core.intervals import Intervals, intersect, pieces


@dataclass(frozen=True, eq=False)
class Runs:
    spans: Intervals
    state: Array

    def __len__(self) -> int:
        return len(self.state)

    def __getitem__(self, rows: Array | slice) -> "Runs":
        return Runs(self.spans[rows], self.state[rows])

    def moved(self, source: Chromosomes, target: Chromosomes) -> "Runs":
        """From one axis to another, less the chromosomes that the other lacks."""
        spans, rows = target.move_here(self.spans, source)
        return Runs(spans, self.state[rows])

    def bases_per_state(self, states: int) -> Ints:
        return sum_by(self.state, self.spans.size, states)

    def joined(self) -> "Runs":
        """Touching runs of one state as one run."""
        first = differs_from_previous(self.state)
        first[1:] |= self.spans.start[1:] != self.spans.end[:-1]
        if first.all():
            return self
        return Runs(Intervals(self.spans.start[first], self.spans.end[last_of_runs(first)]), self.state[first])

    def clipped(self, territory: Intervals) -> "Runs":
        """The parts inside a territory of disjoint intervals."""
        if not len(intersect(self.spans.merged(), territory.complement())):
            return self
        spans, pairs = pieces(self.spans, territory)
        return Runs(spans, self.state[pairs.a])

    def conflicts(self) -> tuple["Runs", Intervals]:
        """For runs that may overlap: those of one state joined, and the stretches that still have two states."""
        merged = Widening(self).by(0)
        return merged, merged.spans.covered_twice()

    def filled(self, territory: Intervals, state: int) -> "Runs":
        """With `state` on every base of the territory that has none."""
        gaps = intersect(self.spans.complement(), territory)
        at = self.spans.start.searchsorted(gaps.start)
        spans = Intervals(np.insert(self.spans.start, at, gaps.start), np.insert(self.spans.end, at, gaps.end))
        return Runs(spans, np.insert(self.state, at, state)).joined()


class Widening:
    """Widens runs by any margin, and merges those of one state that then meet. The runs may overlap.

    Two neighbouring runs of a state meet if the gap between them is at most twice the margin. The gaps are measured
    once, with the runs grouped by state, and then serve every margin.
    """

    def __init__(self, runs: Runs) -> None:
        self._runs = runs
        self._by_state = np.argsort(runs.state, kind="stable")
        first_of_state = np.flatnonzero(differs_from_previous(runs.state[self._by_state]))
        self._reach = runs.spans.end[self._by_state]  # This is the furthest end of the state's runs so far.
        if not runs.spans.disjoint:
            for ends in np.split(self._reach, first_of_state[1:]):
                np.maximum.accumulate(ends, out=ends)
        self._gap_before = runs.spans.start[self._by_state]
        self._gap_before[1:] -= self._reach[:-1]
        self._gap_before[first_of_state] = np.iinfo(np.int64).max

    def by(self, margin: int) -> Runs:
        spans, state = self._runs.spans, self._runs.state
        first = self._gap_before > 2 * margin
        if first.all():
            return Runs(spans.widened(margin), state)
        # Each merged run keeps the row of its first part, so that the result is sorted without sorting.
        end = np.zeros(len(first), dtype=np.int64)
        end[self._by_state[np.flatnonzero(first)]] = self._reach[np.flatnonzero(last_of_runs(first))]
        rows = np.flatnonzero(end != 0)
        return Runs(Intervals(spans.start[rows] - margin, end[rows] + margin), state[rows])
