"""Differences between two groups, each with an effect and a q.

After bumphunter and dmrseq: find candidates, give each a statistic, and do the same with the samples relabelled.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Protocol

import numpy as np
import polars as pl

from segcompare.core.arrays import Floats, Ints, Mask
from segcompare.limits import MAX_DIFFERENCES

_LABELLINGS = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class Candidates:
    """`rows` has chrom, start, end, from, to, support_from, support_to and effect, and `statistic` a value for each.

    A row `is_testable` if two samples of each group have data there. `parts` are the rows cut wherever from or to
    changes. `relabelled` holds the testable statistics under all other labellings, and `amounts` how much differs under
    each labelling.
    """

    rows: pl.DataFrame
    statistic: Floats
    is_testable: Mask
    parts: pl.DataFrame
    row_of_part: Ints
    relabelled: Floats
    amounts: Ints


class Votes(Protocol):
    """What the samples have at each place. One with no data there abstains."""

    def consensus(self) -> pl.DataFrame:
        """What the samples agree on: chrom, start, end, a name and its support."""

    def candidates(self, samples: list[int], in_first: Mask) -> Candidates:
        """`in_first` has a row per labelling, the true one first, and a column for each of the samples."""

    @property
    def wanted(self) -> pl.Expr | None:
        """Which parts of the differences the user asked to see, if not all."""


@dataclass(frozen=True, kw_only=True)
class DifferenceTotal:
    """The amount that differs between two groups, the mean amount with the groups mixed, and what passes --fdr."""

    group_from: str
    group_to: str
    unit: str
    total: int
    noise_floor: float | None
    mixed_labellings: int
    candidates: int
    passing: int | None
    passing_total: int | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Differences:
    """`parts` are the `regions` cut wherever from or to changes. If they are too many, none `is_listed`.

    `untestable` counts those that have a q of 1 for lack of data.
    """

    regions: pl.DataFrame
    parts: pl.DataFrame
    untestable: int
    is_listed: bool
    totals: list[DifferenceTotal]
    fdr: float

    @property
    def passes(self) -> pl.Expr:
        """Without replicates there is no q, and every difference counts."""
        return (pl.col("q") <= self.fdr).fill_null(True)

    @cached_property
    def by_kind(self) -> pl.DataFrame:
        """The bases or boundaries of each (from, to) between each two groups, in all and at --fdr; largest first."""
        size = pl.col("end") - pl.col("start")
        passing = pl.col("q") <= self.fdr
        kinds = self.parts.group_by("group_from", "group_to", "from", "to", maintain_order=True)
        totals = kinds.agg(
            total=size.sum(), regions=pl.len(), passing_total=(size * passing).sum(), passing=passing.sum()
        )
        return totals.sort("passing_total", "total", descending=True, maintain_order=True)

    def strongest(self, count: int, *, passing_only: bool = True) -> pl.DataFrame:
        """Those that pass first, and then by their statistic."""
        statistic = pl.col("effect") * (pl.col("end") - pl.col("start"))
        passing = self.regions.filter(self.passes | (not passing_only)).with_row_index()
        ranks = [self.passes, statistic, -pl.col("q").fill_null(1), -pl.col("index").cast(pl.Int64)]
        return passing.top_k(count, by=ranks).sort(ranks, descending=True).drop("index")


Contrasts = Mapping[tuple[str, str], tuple[list[int], list[int]]]


def each_pair(members: Mapping[str, list[int]]) -> Contrasts:
    return {(one, other): (members[one], members[other]) for one, other in combinations(members, 2)}


def each_against_the_rest(members: Mapping[str, list[int]]) -> Contrasts:
    rest = "others"
    while rest in members:
        rest = f"all {rest}"
    return {
        (rest, name): ([sample for other in members if other != name for sample in members[other]], own)
        for name, own in members.items()
    }


def group_differences(contrasts: Contrasts, votes: Votes, *, unit: str, fdr: float, seed: int) -> Differences:
    all_regions, all_parts, totals = [], [], []
    listed = untestable = 0
    for (one, other), (first, second) in contrasts.items():
        in_first = labellings(len(first), len(second), seed)
        found = votes.candidates(first + second, in_first)
        has_q = min(len(first), len(second)) > 1
        q = np.full(len(found.statistic), 1.0 if has_q else np.nan)
        if has_q:
            q[found.is_testable] = q_values(found.statistic[found.is_testable], found.relabelled, len(in_first) - 1)
            untestable += int(np.count_nonzero(~found.is_testable))
        regions = _with_test(found.rows, one, other, q)
        parts = _with_test(found.parts, one, other, q[found.row_of_part])
        if votes.wanted is not None:
            regions = parts = parts.filter(votes.wanted)
        listed += parts.height
        if listed <= MAX_DIFFERENCES:
            all_regions.append(regions)
            all_parts.append(parts)

        size = regions["end"] - regions["start"]
        passing = size.filter(regions["q"] <= fdr)
        mixed = found.amounts[1:][_most_even(in_first)]
        totals.append(
            DifferenceTotal(
                group_from=one,
                group_to=other,
                unit=unit,
                total=int(size.sum()),
                noise_floor=float(mixed.mean()) if len(mixed) and votes.wanted is None else None,
                mixed_labellings=len(mixed),
                candidates=regions.height,
                passing=len(passing) if has_q else None,
                passing_total=int(passing.sum()) if has_q else None,
            )
        )
    is_listed = listed <= MAX_DIFFERENCES
    return Differences(
        regions=pl.concat(all_regions) if is_listed else regions.clear(),
        parts=pl.concat(all_parts) if is_listed else parts.clear(),
        untestable=untestable,
        is_listed=is_listed,
        totals=totals,
        fdr=fdr,
    )


def _with_test(rows: pl.DataFrame, one: str, other: str, q: Floats) -> pl.DataFrame:
    rows = rows.with_columns(group_from=pl.lit(one), group_to=pl.lit(other), q=pl.Series(q, nan_to_null=True))
    return rows.select(pl.exclude("effect", "q"), "effect", "q")


def labellings(first: int, second: int, seed: int) -> Mask:
    """The true division of the samples into groups of these sizes, then all others or a random 100 of them.

    With groups of one size, a division and its mirror image are one: the first sample stays in the first group.
    """
    samples = first + second
    mirrored = first == second
    chosen = {tuple(range(first)): None}
    if math.comb(samples, first) // (2 if mirrored else 1) <= _LABELLINGS + 1:
        chosen |= {group: None for group in combinations(range(samples), first) if group[0] == 0 or not mirrored}
    else:
        random = np.random.default_rng(seed)
        while len(chosen) <= _LABELLINGS:
            group = tuple(sorted(random.permutation(samples)[:first].tolist()))
            if group[0] == 0 or not mirrored:
                chosen[group] = None
    in_first = np.zeros((len(chosen), samples), dtype=bool)
    for row, group in zip(in_first, chosen, strict=True):
        row[list(group)] = True
    return in_first


def _most_even(in_first: Mask) -> Mask:
    """Which of the other labellings mix the true groups most evenly. Less even ones still hold some of the signal."""
    size, samples = in_first[0].sum(), in_first.shape[1]
    unevenness = np.abs((in_first[1:] & in_first[0]).sum(axis=1) * samples - size * size)
    return np.asarray(unevenness == unevenness.min(initial=samples**2))


def q_values(statistic: Floats, relabelled: Floats, others: int) -> Floats:
    """The least false discovery rate of any threshold that each statistic reaches.

    At a threshold it is (1 + the mean number that reach it under the `others` labellings) / the true number that do.

    >>> q_values(np.array([1.0, 5.0, 5.0, 5.0, 5.0]), np.array([1.0, 1.0]), 2).tolist()
    [0.4, 0.25, 0.25, 0.25, 0.25]
    """
    thresholds, threshold_of, count = np.unique(statistic.round(6), return_inverse=True, return_counts=True)
    relabelled = relabelled.round(6)
    relabelled.sort()
    by_chance = (len(relabelled) - relabelled.searchsorted(thresholds)) / others
    observed = np.cumsum(count[::-1])[::-1]
    return np.asarray(np.minimum.accumulate(np.minimum((1 + by_chance) / observed, 1))[threshold_of])
