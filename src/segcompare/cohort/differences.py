"""Differences between groups, each beside its noise floor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Protocol

import polars as pl

from segcompare.cohort.groups import Labelling, mixed_labellings
from segcompare.limits import MAX_DIFFERENCES


class Votes(Protocol):
    """What the samples have at each place."""

    def consensus(self) -> pl.DataFrame:
        """What the samples agree on: chrom, start, end, a name and its support."""

    def differing(self, one: list[int], other: list[int]) -> pl.DataFrame:
        """Where two sets of samples differ: chrom, start, end, from, to, and the support of each."""

    def amounts(self, labellings: Sequence[Labelling]) -> list[int]:
        """How much differs under each labelling."""


@dataclass(frozen=True, kw_only=True)
class DifferenceTotal:
    """The amount that differs between two groups, and the mean amount with the groups mixed."""

    group_from: str
    group_to: str
    unit: str
    total: int
    noise_floor: float | None
    mixed_labellings: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Differences:
    regions: pl.DataFrame | None
    totals: list[DifferenceTotal]
    warnings: list[str]

    def by_kind(self) -> pl.DataFrame | None:
        """The bases or boundaries of each (from, to) between each two groups, largest first."""
        if self.regions is None:
            return None
        kinds = self.regions.group_by("group_from", "group_to", "from", "to", maintain_order=True)
        totals = kinds.agg(total=(pl.col("end") - pl.col("start")).sum(), regions=pl.len())
        return totals.sort("total", descending=True, maintain_order=True)


def group_differences(members: Mapping[str, list[int]], votes: Votes, unit: str, seed: int) -> Differences:
    tables, totals, rows = [], [], 0
    for one, other in combinations(members, 2):
        if rows <= MAX_DIFFERENCES:
            regions = votes.differing(members[one], members[other])
            tables.append(regions.with_columns(group_from=pl.lit(one), group_to=pl.lit(other)))
            rows += regions.height
        observed = members[one], members[other]
        total, *mixed = votes.amounts([observed, *mixed_labellings(*observed, seed)])
        floor = sum(mixed) / len(mixed) if mixed else None
        totals.append(
            DifferenceTotal(
                group_from=one, group_to=other, unit=unit, total=total, noise_floor=floor, mixed_labellings=len(mixed)
            )
        )
    if rows <= MAX_DIFFERENCES:
        return Differences(regions=pl.concat(tables), totals=totals, warnings=[])
    warning = (
        f"the differences are not listed, as they pass {MAX_DIFFERENCES:,} rows; "
        "give fewer groups, --from and --to, or a higher --min-support"
    )
    return Differences(regions=None, totals=totals, warnings=[warning])
