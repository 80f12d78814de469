"""The loci of a cohort of eigenvectors: its bins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from segcompare.cohort.loci import LocusKind, NumberLoci
from segcompare.core.arrays import Ints, mean_of
from segcompare.core.inputs import label_column
from segcompare.states.pc1 import METHOD, Pc1

BINS = LocusKind(
    noun="bin",
    plural="bins",
    unit="bp",
    least_effect=0.2,
    gains="towards A",
    losses="towards B",
    is_measured=True,
    method=f"The loci were the bins. {METHOD}",
)


@dataclass(frozen=True, eq=False, kw_only=True)
class BinLoci(NumberLoci):
    @classmethod
    def of(cls, pc1: Pc1, labels: tuple[str, str]) -> "BinLoci":
        has = np.where(np.isnan(pc1.values), np.nan, pc1.values > 0)
        kind = replace(BINS, has_direction=pc1.has_direction)
        return cls(kind=kind, spans=pc1.bins, values=pc1.values, has=has, labels=labels)

    def main(self, samples: Sequence[int]) -> pl.Series:
        mean = mean_of(self.values[samples])
        return label_column(self.labels, np.where(np.isnan(mean), -1, mean > 0))

    def change(self, first: Sequence[int], second: Sequence[int], rows: Ints) -> pl.DataFrame:
        """If it is not known which sign is A, all that remains is whether the sign switches."""
        found = super().change(first, second, rows)
        if self.kind.has_direction:
            return found
        one, other = (pl.lit(label) for label in sorted(self.labels))
        to = pl.when(pl.col("from") == pl.col("to")).then(one).otherwise(other)
        unknown = pl.lit(None, pl.Float64)
        return found.with_columns(one.alias("from"), to=to, support_from=unknown, support_to=unknown, is_gain=False)
