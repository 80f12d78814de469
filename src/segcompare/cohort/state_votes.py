"""What samples of one model agree on, base by base."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from segcompare.cohort.groups import Labelling
from segcompare.cohort.tracks import WINDOW, Track
from segcompare.core.arrays import Array, Floats, Ints, Mask, differs_from_previous
from segcompare.core.chromosomes import Chromosomes
from segcompare.core.inputs import label_column
from segcompare.core.intervals import Intervals
from segcompare.core.scores import TIE
from segcompare.core.threads import Outcome, map_threads

Winner = tuple[Array, Array]  # per stretch between grid points: the most frequent code, and its votes


@dataclass(frozen=True, eq=False, kw_only=True)
class StateVotes:
    """Tracks on one grid, whose codes all index `labels`. `wanted` narrows differences to these codes; 0 is any."""

    grid: Ints
    tracks: Sequence[Track]
    labels: tuple[str, ...]
    chroms: Chromosomes
    min_support: float
    wanted: tuple[int, int]
    threads: int

    def consensus(self) -> pl.DataFrame:
        """The most frequent state, the first in natural order on a tie, and the mean share of samples that have it."""
        code, votes = self._winner_of(range(len(self.tracks)))
        spans, first, (mean,) = self._stretches(code, votes)
        support = (mean / len(self.tracks)).round(12)
        return self.chroms.frame(spans).with_columns(state=self._named(code[first]), support=support)

    def differing(self, one: list[int], other: list[int]) -> pl.DataFrame:
        """Where each set agrees within itself on another state."""
        ours, theirs = self._winner_of(one), self._winner_of(other)
        differ = self._differ(ours, theirs, (one, other))
        change = (ours[0].astype(np.int32) * (len(self.labels) + 1) + theirs[0]) * differ
        spans, first, votes = self._stretches(change, ours[1], theirs[1])
        columns = {"from": self._named(ours[0][first]), "to": self._named(theirs[0][first])}
        supports = {"support_from": (votes[0] / len(one)).round(12), "support_to": (votes[1] / len(other)).round(12)}
        return self.chroms.frame(spans).with_columns(**columns, **supports)

    def amounts(self, labellings: Sequence[Labelling]) -> list[int]:
        """The bases that differ under each of these divisions of the same samples."""
        samples = sorted(sample for group in labellings[0] for sample in group)
        fewest = min(map(self._needed, labellings[0]))

        def in_window(codes: Array, size: Ints) -> list[int]:
            most = self._winner(codes)[1]
            contested = np.flatnonzero((most >= fewest) & (most <= len(samples) - fewest))
            codes, size, totals = codes.take(contested, axis=1), size[contested], []
            for labelling in labellings:
                ours, theirs = (self._winner(codes[np.searchsorted(samples, group)]) for group in labelling)
                totals.append(int(size[self._differ(ours, theirs, labelling)].sum()))
            return totals

        return [sum(totals) for totals in zip(*self._by_window(in_window, samples), strict=True)]

    def _needed(self, group: list[int]) -> int:
        return math.ceil((self.min_support - TIE) * len(group))

    def _differ(self, ours: Winner, theirs: Winner, groups: Labelling) -> Mask:
        differ: Mask = ours[0] != theirs[0]
        for (code, votes), group, only in zip((ours, theirs), groups, self.wanted, strict=True):
            differ &= votes >= self._needed(group)
            if only:
                differ &= code == only
        return differ

    def _named(self, codes: Array) -> pl.Series:
        return label_column(self.labels, codes.astype(np.int64) - 1)

    def _by_window(self, work: Callable[[Array, Ints], Outcome], samples: Sequence[int]) -> list[Outcome]:
        """Call `work` with the samples' codes, a row each, and the size of each stretch."""
        last = len(self.grid) - 1

        def in_window(low: int) -> Outcome:
            high = min(low + WINDOW, last)
            return work(
                np.stack([self.tracks[at].dense(low, high)[1:] for at in samples]), np.diff(self.grid[low : high + 1])
            )

        return map_threads(in_window, range(0, last, WINDOW), self.threads)

    def _winner_of(self, samples: Sequence[int]) -> Winner:
        code, votes = map(
            np.concatenate, zip(*self._by_window(lambda codes, _: self._winner(codes), samples), strict=True)
        )
        return code, votes

    def _winner(self, codes: Array) -> Winner:
        best = np.zeros(codes.shape[1], dtype=np.min_scalar_type(len(self.labels)))
        most = np.zeros(codes.shape[1], dtype=np.min_scalar_type(len(codes)))
        for code in range(1, len(self.labels) + 1):
            votes = (codes == code).view(np.uint8).sum(axis=0, dtype=most.dtype)
            np.maximum(best, (votes > most) * best.dtype.type(code), out=best)
            np.maximum(most, votes, out=most)
        return best, most

    def _stretches(self, key: Array, *values: Array) -> tuple[Intervals, Ints, list[Floats]]:
        """Runs of one key other than 0: their extent, first grid point, and the mean per base of each value."""
        points = np.flatnonzero(key != 0)
        starts = np.flatnonzero(differs_from_previous(key)[points])
        size = self.grid[points + 1] - self.grid[points]
        total, start = np.add.reduceat(size, starts), self.grid[points[starts]]
        means = [np.add.reduceat(value[points] * size, starts) / total for value in values]
        return Intervals(start, start + total), points[starts], means
