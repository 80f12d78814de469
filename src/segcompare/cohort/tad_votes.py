"""Which boundaries the samples of a cohort share."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segcompare.cohort.groups import Labelling
from segcompare.core.arrays import Ints, Mask
from segcompare.core.chromosomes import Chromosomes, chromosome_of
from segcompare.core.intervals import Intervals, concatenated
from segcompare.core.scores import TIE


class BoundaryVotes:
    """The edges of all samples, gathered into boundaries. On a chromosome that a sample lacks, it abstains."""

    def __init__(
        self,
        boundaries: Sequence[Intervals],
        has_chromosome: Mask,
        chroms: Chromosomes,
        tolerance: int,
        min_support: float,
    ) -> None:
        self._min_support = min_support - TIE
        self._chroms = chroms
        self._positions = _centres(concatenated(*boundaries), tolerance)
        self._votes = has_chromosome[:, chromosome_of(self._positions)]
        self._present = np.array([_within_tolerance(own, self._positions, tolerance) > 0 for own in boundaries])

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


def _within_tolerance(boundaries: Intervals, positions: Ints, tolerance: int) -> Ints:
    """How many of the boundaries match each position."""
    started = np.sort(boundaries.start).searchsorted(positions + tolerance, "right")
    return started - np.sort(boundaries.end).searchsorted(positions - tolerance)


def _centres(boundaries: Intervals, tolerance: int) -> Ints:
    """The middle that matches most boundaries stands for all of them; then the next of those that remain, and so on.

    Joining every chain of near boundaries instead would make one of a whole chromosome in a large cohort.
    """
    spans = boundaries.sorted_distinct()
    spans = spans[np.argsort(spans.middle, kind="stable")]
    middle = spans.middle
    near = _within_tolerance(boundaries, middle, tolerance)
    exactly = _within_tolerance(boundaries, middle, 0)
    low = middle.searchsorted(middle - 2 * tolerance).tolist()  # A span reaches at most one tolerance from its middle.
    high = middle.searchsorted(middle + 2 * tolerance, "right").tolist()
    taken = np.zeros(len(spans), dtype=bool)
    centres = []
    for row in np.lexsort((-exactly, -near)).tolist():
        if not taken[row]:
            centres.append(middle[row])
            around = slice(low[row], high[row])
            taken[around] |= (spans.start[around] <= middle[row] + tolerance) & (
                spans.end[around] >= middle[row] - tolerance
            )
    return np.sort(np.array(centres, dtype=np.int64))
