"""Loci are places that are chosen without looking at the groups. Each kind of input builds its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
import polars as pl

from segcompare.core.arrays import Array, Floats, Ints, mean_of
from segcompare.core.inputs import label_column
from segcompare.core.intervals import Intervals

_PART_CELLS = 2_000_000
_SMALLEST_PART = 64


@dataclass(frozen=True, kw_only=True)
class LocusKind:
    """How a kind of loci is tested and spoken of. A difference is named after the genes within `gene_reach`."""

    noun: str
    plural: str
    unit: str
    least_effect: float
    method: str
    gains: str = ""  # These are the words for a rise and a fall of the value, if it is one number.
    losses: str = ""
    gene_reach: int = 0
    is_measured: bool = False  # The values are strengths or PC1, and are shown beside the labels.
    has_direction: bool = True

    @property
    def is_signed(self) -> bool:
        """Whether each difference is known to be a gain or a loss."""
        return bool(self.gains) and self.has_direction


class Values(Protocol):
    """The samples at some loci."""

    def tested(self, samples: Sequence[int], /) -> Array:
        """[sample, dimension, locus] for a test among these samples; NaN where a sample has no value."""

    def change(self, first: Sequence[int], second: Sequence[int], rows: Ints) -> pl.DataFrame:
        """From some samples to others. For differences: from, to, support_from, support_to and is_gain."""


class LocusValues(Values, Protocol):
    def main(self, samples: Sequence[int]) -> pl.Series:
        """What these samples mostly have at each locus."""

    def column(self, sample: int) -> pl.Series:
        """The sample's column of loci.tsv."""


class Loci(Protocol):
    """`cells` is how many numbers the values of one locus take."""

    @property
    def kind(self) -> LocusKind: ...

    @property
    def spans(self) -> Intervals: ...

    @property
    def variability(self) -> Floats: ...

    @property
    def cells(self) -> int: ...

    def at(self, rows: Ints) -> LocusValues: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class NumberLoci:
    """One number per sample and locus. `has` is 1 where the sample has the second of the two `labels`, and else 0."""

    kind: LocusKind
    spans: Intervals
    values: Floats
    has: Floats
    labels: tuple[str, str]

    @property
    def variability(self) -> Floats:
        return mean_of((self.values - mean_of(self.values)) ** 2)

    @property
    def cells(self) -> int:
        return len(self.values)

    def at(self, rows: Ints) -> Self:
        return replace(self, spans=self.spans[rows], values=self.values[:, rows], has=self.has[:, rows])

    def tested(self, _samples: Sequence[int], /) -> Array:
        return self.values[:, None]

    def change(self, first: Sequence[int], second: Sequence[int], rows: Ints) -> pl.DataFrame:
        """What each group mostly has, and its mean value."""
        before, after = mean_of(self.values[first])[rows], mean_of(self.values[second])[rows]
        columns = {
            "from": self.main(first)[rows],
            "to": self.main(second)[rows],
            "support_from": before.round(6),
            "support_to": after.round(6),
        }
        return pl.DataFrame(columns | {"is_gain": after > before})

    def main(self, samples: Sequence[int]) -> pl.Series:
        share = mean_of(self.has[samples])
        return label_column(self.labels, np.where(np.isnan(share), -1, share >= 0.5))

    def column(self, sample: int) -> pl.Series:
        return pl.Series(self.values[sample].round(6), nan_to_null=True)


def in_parts(count: int, cells: int) -> list[Ints]:
    """The numbers up to `count`, in parts whose values stay in the processor's cache."""
    size = max(_PART_CELLS // cells, _SMALLEST_PART)
    return [np.arange(first, min(first + size, count)) for first in range(0, max(count, 1), size)]
