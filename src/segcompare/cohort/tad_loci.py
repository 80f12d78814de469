"""The loci of a cohort of TAD sets: its boundaries, and which samples have them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segcompare.cohort.loci import LocusKind, NumberLoci
from segcompare.cohort.loci_tables import titles_beside
from segcompare.core.arrays import Ints
from segcompare.core.chromosomes import Chromosomes
from segcompare.core.intervals import Intervals, concatenated, covered_by
from segcompare.core.scores import TIE
from segcompare.tads.boundaries import distance_to_nearest

BOUNDARIES = LocusKind(
    noun="boundary",
    plural="boundaries",
    unit="boundaries",
    least_effect=0.2,
    gains="gained",
    losses="lost",
    method=(
        "The loci were the boundaries of all samples. A sample's value was the tolerance divided by the distance to "
        "its nearest boundary, and at most 1."
    ),
    gene_reach=100_000,
)


class CohortBoundaries:
    """The boundaries of all samples, gathered at `positions`. `has[sample]` is 1, 0, or NaN where it has no data."""

    def __init__(self, boundaries: Sequence[Intervals], with_data: Sequence[Intervals], tolerance: int) -> None:
        self.positions = _centres(concatenated(*boundaries), tolerance)
        self.spans = Intervals(self.positions, self.positions + 1)
        points = Intervals(self.positions, self.positions)
        distance = np.array([distance_to_nearest(points, own) for own in boundaries])
        has_data = (distance <= tolerance) | np.array([covered_by(points.widened(1), own) > 0 for own in with_data])
        self.has = np.where(has_data, distance <= tolerance, np.nan)
        closeness = np.where(distance <= tolerance, 1, tolerance / np.maximum(distance, 1))
        self._closeness = np.where(has_data, closeness, np.nan)

    def loci(self) -> NumberLoci:
        return NumberLoci(
            kind=BOUNDARIES, spans=self.spans, values=self._closeness, has=self.has, labels=("none", "boundary")
        )

    def consensus(self, samples: Sequence[int], chroms: Chromosomes, min_support: float) -> pl.DataFrame:
        """The boundaries that enough of these samples have."""
        support = np.nan_to_num(self.has[samples]).mean(axis=0)
        shared = support >= min_support - TIE
        return chroms.frame(self.spans[shared]).with_columns(name=pl.lit("boundary"), support=support[shared])

    def by_sample(self, names: Sequence[str], chroms: Chromosomes) -> pl.DataFrame:
        table = chroms.frame(self.spans)
        columns = zip(titles_beside(table.columns, names), self.has, strict=True)
        return table.hstack([pl.Series(title, has, nan_to_null=True).cast(pl.Int8) for title, has in columns])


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
