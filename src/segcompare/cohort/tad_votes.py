"""Which boundaries the samples of a cohort share."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segcompare.cohort.groups import Labelling
from segcompare.core.arrays import Ints, Mask
from segcompare.core.chromosomes import Chromosomes, chromosome_of
from segcompare.core.intervals import Intervals
from segcompare.core.scores import TIE


class BoundaryVotes:
    """The edges of all samples, gathered into boundaries. On a chromosome that a sample lacks, it abstains."""

    def __init__(
        self, edges: Sequence[Ints], has_chromosome: Mask, chroms: Chromosomes, tolerance: int, min_support: float
    ) -> None:
        self._min_support = min_support - TIE
        positions, counts = np.unique(np.concatenate(edges), return_counts=True)
        centres, boundary = np.unique(_centre_of(positions, counts, tolerance), return_inverse=True)
        self._chroms, self._positions = chroms, positions[centres]
        self._votes = has_chromosome[:, chromosome_of(self._positions)]
        self._present = np.zeros_like(self._votes)
        for sample, own in enumerate(edges):
            self._present[sample, boundary[positions.searchsorted(own)]] = True

    def consensus(self) -> pl.DataFrame:
        """The boundaries that enough of all samples have."""
        support = self._present.mean(axis=0)
        shared = support >= self._min_support
        return self._frame(shared).with_columns(name=pl.lit("boundary"), support=support[shared])

    def differing(self, one: list[int], other: list[int]) -> pl.DataFrame:
        """The boundaries that one set agrees to have, and the other agrees to lack."""
        lost, gained = self._only_in(one, other), self._only_in(other, one)
        differ = lost | gained
        columns = {
            name: pl.Series(["none", "boundary"]).gather(has[differ].astype(int))
            for name, has in (("from", lost), ("to", gained))
        }
        ours, theirs = (self._present[group].mean(axis=0)[differ] for group in (one, other))
        return self._frame(differ).with_columns(**columns, support_from=ours, support_to=theirs)

    def amounts(self, labellings: Sequence[Labelling]) -> list[int]:
        return [int((self._only_in(one, other) | self._only_in(other, one)).sum()) for one, other in labellings]

    def _only_in(self, one: list[int], other: list[int]) -> Mask:
        has, also = self._present[one].mean(axis=0), self._present[other].mean(axis=0)
        lacks = self._votes[other].mean(axis=0) - also
        return np.asarray((has >= self._min_support) & (lacks >= self._min_support) & (has > also))

    def _frame(self, rows: Mask) -> pl.DataFrame:
        return self._chroms.frame(Intervals(self._positions[rows], self._positions[rows] + 1))


def _centre_of(positions: Ints, counts: Ints, tolerance: int) -> Ints:
    """The position with most edges within the tolerance gathers them, then the next, and so on.

    Joining every chain of near edges instead would make one boundary of a whole chromosome in a large cohort.
    """
    low, high = positions.searchsorted(positions - tolerance), positions.searchsorted(positions + tolerance, "right")
    before = np.append(0, np.cumsum(counts))
    centre = np.full(len(positions), -1)
    for at in np.lexsort((-counts, before[low] - before[high])).tolist():
        if centre[at] < 0:
            near = centre[low[at] : high[at]]
            near[near < 0] = at
    return centre
