"""Groups of samples: are they more alike within than between, and which samples stand apart?"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl

from segcompare.core.arrays import Floats, Ints, defined, ratio
from segcompare.core.scores import TIE, Score

_ENUMERATED = 20_000
_DRAWN = 9_999


def group_members(groups: Sequence[str | None]) -> dict[str, list[int]]:
    """Each group's samples, the groups in the order of the sheet."""
    names = dict.fromkeys(group for group in groups if group)
    return {name: [at for at, group in enumerate(groups) if group == name] for name in names}


@dataclass(frozen=True, kw_only=True)
class GroupTest:
    """A score's mean within and between groups, and the share of labellings that separate them at least as well."""

    within: float | None
    between: float | None
    p: float | None
    p_min: float


def within_against_between(
    matrices: Mapping[Score, Floats], members: Mapping[str, list[int]], seed: int
) -> dict[Score, GroupTest]:
    samples = np.concatenate(list(members.values()))
    sizes = [len(group) for group in members.values()]
    upper = np.triu(np.ones((len(samples), len(samples)), dtype=bool), 1)
    values = np.stack([matrix[np.ix_(samples, samples)][upper] for matrix in matrices.values()])
    # A row of values per score, then a row per score that counts the defined ones. A mean is the ratio of two sums.
    summands = np.vstack([np.nan_to_num(values), ~np.isnan(values)])

    def means(labellings: Ints) -> tuple[Floats, Floats]:
        same_group = ((labels[:, None] == labels)[upper] for labels in labellings.astype(np.int16))
        inside = np.stack([np.einsum("p,sp->s", pairs.astype(float), summands) for pairs in same_group])
        outside = summands.sum(axis=1) - inside
        return ratio(*np.hsplit(inside, 2)), ratio(*np.hsplit(outside, 2))

    observed = np.repeat(np.arange(len(sizes)), sizes)
    (within,), (between,) = means(observed[None])
    labellings = _labellings(observed, sizes, seed)
    relabelled_within, relabelled_between = means(labellings)
    excess = (relabelled_within - relabelled_between) - (within - between)
    as_separate = (excess * [score.sign for score in matrices] >= -TIE).sum(axis=0)
    return {
        score: GroupTest(
            within=defined(within[index]),
            between=defined(between[index]),
            p=None if np.isnan(within[index] - between[index]) else int(as_separate[index]) / len(labellings),
            p_min=1 / len(labellings),
        )
        for index, score in enumerate(matrices)
    }


def _labellings(observed: Ints, sizes: list[int], seed: int) -> Ints:
    """Every way to form groups of these sizes; or, where those are many, the observed one and a random draw."""
    # The order within a group does not matter, nor that of groups of one size.
    equivalent = math.prod(map(math.factorial, [*sizes, *Counter(sizes).values()]))
    orders = math.factorial(len(observed)) // equivalent
    if orders > _ENUMERATED:
        drawn = np.random.default_rng(seed).permuted(np.tile(observed, (_DRAWN, 1)), axis=1)
        return np.vstack([observed, drawn])
    labellings = np.full((orders, len(observed)), -1)
    for labelling, groups in zip(labellings, _partitions(tuple(range(len(observed))), Counter(sizes)), strict=True):
        labelling[:] = np.arange(len(observed))
        for group in groups:
            labelling[list(group)] = group[0]
    return labellings


def _partitions(samples: tuple[int, ...], sizes: Counter[int]) -> Iterator[list[tuple[int, ...]]]:
    """Each division into groups of these sizes, once. Groups of one are left unlisted."""
    larger = [size for size in +sizes if size > 1]
    if not larger:
        yield []
        return
    for skipped in range(sizes[1] + 1):  # The samples before the next group's first stand alone.
        for size in larger:
            for others in combinations(samples[skipped + 1 :], size - 1):
                rest = tuple(sample for sample in samples[skipped + 1 :] if sample not in others)
                for groups in _partitions(rest, sizes - Counter({1: skipped, size: 1})):
                    yield [(samples[skipped], *others), *groups]


def similarity_to_groups(scores: Floats, members: Mapping[str, list[int]], sign: int) -> pl.DataFrame:
    """Per sample: its mean score with the rest of its group and with the nearest other. Apart means nearer to that."""
    others = np.where(np.eye(len(scores), dtype=bool), np.nan, scores)
    means = {
        name: ratio(np.nansum(others[:, group], axis=1), (~np.isnan(others[:, group])).sum(axis=1))
        for name, group in members.items()
    }
    group_of = {sample: name for name, group in members.items() for sample in group}
    rows = []
    for sample in range(len(scores)):
        to = {name: float(mean[sample]) for name, mean in means.items() if not np.isnan(mean[sample])}
        own = to.pop(group_of.get(sample, ""), None)
        nearest, score = max(to.items(), key=lambda group: sign * group[1], default=(None, None))
        apart = own is not None and score is not None and sign * (score - own) > TIE
        rows.append((own, nearest, score, apart))
    schema = {
        "to_own_group": pl.Float64,
        "nearest_group": pl.String,
        "to_nearest_group": pl.Float64,
        "apart": pl.Boolean,
    }
    return pl.DataFrame(rows, schema=schema, orient="row")
