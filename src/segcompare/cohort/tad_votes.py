"""Which boundaries the samples of a cohort have, and where their groups differ."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segcompare.cohort.differences import Candidates
from segcompare.core.arrays import Floats, Ints, Mask, ratio
from segcompare.core.chromosomes import Chromosomes
from segcompare.core.inputs import label_column
from segcompare.core.intervals import Intervals, concatenated, covered_by
from segcompare.core.scores import TIE


class BoundaryVotes:
    """The boundaries of all samples, gathered at `positions`. `has` and `votes` hold a row per sample."""

    wanted = None

    def __init__(
        self,
        boundaries: Sequence[Intervals],
        with_data: Sequence[Intervals],
        *,
        chroms: Chromosomes,
        tolerance: int,
        min_support: float,
    ) -> None:
        self._min_support = min_support - TIE
        self._chroms = chroms
        self.positions = _centres(concatenated(*boundaries), tolerance)
        self.has = np.array([_within_tolerance(own, self.positions, tolerance) > 0 for own in boundaries])
        around = Intervals(self.positions - 1, self.positions + 1)
        self.votes = self.has | np.array([covered_by(around, own) > 0 for own in with_data])

    def consensus(self) -> pl.DataFrame:
        """The boundaries that enough of all samples have."""
        support = self.has.mean(axis=0)
        shared = support >= self._min_support
        return self._frame(shared).with_columns(name=pl.lit("boundary"), support=support[shared])

    def by_sample(self, names: Sequence[str]) -> pl.DataFrame:
        table = self._frame(np.ones(len(self.positions), dtype=bool))
        columns = []
        for name, has, votes in zip(names, self.has, self.votes, strict=True):
            title = name
            while title in table.columns or (title != name and title in names):
                title += "_"
            columns.append(pl.Series(title, has.astype(np.int8)).scatter(np.flatnonzero(~votes), None))
        return table.hstack(columns)

    def shares(self, samples: list[int], in_group: Mask) -> Floats:
        """For each row of `in_group`: the share of its voting samples that have each boundary, or NaN."""
        weights = in_group.astype(np.float32)
        having = weights @ self.has[samples].astype(np.float32)
        return ratio(having.astype(float), weights @ self.votes[samples].astype(np.float32))

    def candidates(self, samples: list[int], in_first: Mask) -> Candidates:
        """The effect is the difference in the share of each group that has the boundary."""
        first, second = self.shares(samples, in_first), self.shares(samples, ~in_first)
        effect = np.abs(first - second)
        differs = effect >= self._min_support
        before, after = first[0, differs[0]], second[0, differs[0]]
        columns = {
            "from": label_column(("none", "boundary"), (before > after).astype(np.int64)),
            "to": label_column(("none", "boundary"), (before < after).astype(np.int64)),
            "support_from": before,
            "support_to": after,
            "effect": effect[0, differs[0]].round(9),
        }
        votes = self.votes[samples]
        is_testable = np.minimum(votes[in_first[0]].sum(axis=0), votes[~in_first[0]].sum(axis=0)) > 1
        rows = self._frame(differs[0]).with_columns(**columns)
        return Candidates(
            rows=rows,
            statistic=effect[0, differs[0]],
            is_testable=is_testable[differs[0]],
            parts=rows,
            row_of_part=np.arange(rows.height),
            relabelled=effect[1:][differs[1:] & is_testable],
            amounts=differs.sum(axis=1),
        )

    def _frame(self, rows: Mask) -> pl.DataFrame:
        return self._chroms.frame(Intervals(self.positions[rows], self.positions[rows] + 1))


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
            starts_in_reach = spans.start[around] <= middle[row] + tolerance
            ends_in_reach = spans.end[around] >= middle[row] - tolerance
            taken[around] |= starts_in_reach & ends_in_reach
    return np.sort(np.array(centres, dtype=np.int64))
