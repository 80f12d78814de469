"""The loci of a cohort of TAD sets: its boundaries, and which samples have them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from segcompare.cohort.loci import LocusKind, NumberLoci
from segcompare.cohort.loci_tables import titles_beside
from segcompare.core.arrays import Array, Floats, Ints, differs_from_previous, mean_of
from segcompare.core.chromosomes import Chromosomes
from segcompare.core.inputs import label_column
from segcompare.core.intervals import Intervals, concatenated, covered_by
from segcompare.core.scores import TIE
from segcompare.tads.boundaries import BOUNDARY_GENE_REACH, distance_to_nearest

_CALLS = "none", "boundary"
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
    gene_reach=BOUNDARY_GENE_REACH,
)


@dataclass(frozen=True, eq=False, kw_only=True)
class CallLoci(NumberLoci):
    """The value is how close the sample's nearest boundary is."""

    def tested(self, samples: Sequence[int], /) -> Array:
        """A boundary that only other samples have is not tested."""
        return np.where((self.has[samples] > 0).any(axis=0), self.values, np.nan)[:, None]

    def change(self, first: Sequence[int], second: Sequence[int], rows: Ints) -> pl.DataFrame:
        """With the share of each group that has the boundary."""
        found = _named_by_direction(super().change(first, second, rows), self.labels)
        return found.with_columns(
            support_from=mean_of(self.has[first])[rows], support_to=mean_of(self.has[second])[rows]
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class StrengthLoci(NumberLoci):
    def change(self, first: Sequence[int], second: Sequence[int], rows: Ints) -> pl.DataFrame:
        """From weak to strong or back, unless the calls change in the same direction."""
        found = super().change(first, second, rows)
        calls_agree = (pl.col("from") != pl.col("to")) & (pl.col("is_gain") == (pl.col("to") == "boundary"))
        by_strength = _named_by_direction(found, ("weak", "strong"))
        return found.with_columns(
            pl.when(calls_agree).then(name).otherwise(by_strength[name]) for name in ("from", "to")
        )


def _named_by_direction(changes: pl.DataFrame, labels: tuple[str, str]) -> pl.DataFrame:
    is_gain = changes["is_gain"].to_numpy().astype(np.int64)
    return changes.with_columns(label_column(labels, 1 - is_gain).alias("from"), to=label_column(labels, is_gain))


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

    def by_calls(self) -> NumberLoci:
        return CallLoci(kind=BOUNDARIES, spans=self.spans, values=self._closeness, has=self.has, labels=_CALLS)

    def by_strength(self, values: Floats, bottom: Ints, method: str) -> NumberLoci:
        """Boundaries beside one dip have the same `bottom`. Their locus has the most data, and then support."""
        is_first = differs_from_previous(bottom)
        calls = np.nan_to_num(self.has)
        best_first = np.lexsort((-calls.sum(axis=0), np.isnan(values).sum(axis=0), np.cumsum(is_first)))
        kept = best_first[is_first]
        calls = np.maximum.reduceat(calls, np.flatnonzero(is_first), axis=1)
        method = f"The loci were the boundaries of all samples. {method}"
        kind = replace(BOUNDARIES, least_effect=0.1, gains="stronger", losses="weaker", is_measured=True, method=method)
        has = np.where(np.isnan(values[:, kept]), np.nan, calls)
        return StrengthLoci(kind=kind, spans=self.spans[kept], values=values[:, kept], has=has, labels=_CALLS)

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
