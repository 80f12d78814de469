"""Groups of samples: are they more alike within than between, and which samples cluster with another group?"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from segcompare.cohort.design import Replicates
from segcompare.core.arrays import Array, Floats, defined, mean_of, ratio
from segcompare.core.scores import TIE, Score

_LABELLINGS = 10_000
_LEAST_FOR_OUTLIERS = 5
_OUTLIER_DEVIATIONS = 3
_OUTLIER_SHARE = 0.1


@dataclass(frozen=True, kw_only=True)
class GroupTest:
    """A score's mean within and between groups, and the share of labellings that separate them at least as well."""

    within: float | None
    between: float | None
    p: float | None
    p_min: float


def within_against_between(
    matrices: Mapping[Score, Floats], replicates: Replicates, seed: int
) -> dict[Score, GroupTest]:
    samples = np.concatenate(replicates.samples)
    upper = np.triu(np.ones((len(samples), len(samples)), dtype=bool), 1)
    values = np.stack([matrix[np.ix_(samples, samples)][upper] for matrix in matrices.values()])
    # A row of values per score, then a row per score that counts the defined ones. A mean is the ratio of two sums.
    summands = np.vstack([np.nan_to_num(values), ~np.isnan(values)])

    def means(labellings: Array) -> tuple[Floats, Floats]:
        same_group = ((labels[:, None] == labels)[upper] for labels in labellings)
        inside = np.stack([np.einsum("p,sp->s", pairs.astype(float), summands) for pairs in same_group])
        outside = summands.sum(axis=1) - inside
        return ratio(*np.hsplit(inside, 2)), ratio(*np.hsplit(outside, 2))

    labellings = np.repeat(replicates.labellings(_LABELLINGS, seed), list(map(len, replicates.samples)), axis=1)
    relabelled_within, relabelled_between = means(labellings)
    within, between = relabelled_within[0], relabelled_between[0]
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


def similarity_to_groups(scores: Floats, members: Mapping[str, list[int]], sign: int) -> pl.DataFrame:
    """Per sample: its mean score with the rest of its group and with the nearest other. Apart means nearer to that."""
    others = np.where(np.eye(len(scores), dtype=bool), np.nan, scores)
    means = {name: mean_of(others[group]) for name, group in members.items()}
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


def outliers(scores: Floats, members: Mapping[str, list[int]], sign: int) -> pl.DataFrame:
    """Per sample: its mean score with the rest of its group or the cohort, and if that is far worse than theirs."""
    others = np.where(np.eye(len(scores), dtype=bool), np.nan, scores)
    to_others, is_outlier = np.full(len(scores), np.nan), np.zeros(len(scores), dtype=bool)
    for group in members.values() or [list(range(len(scores)))]:
        to_others[group] = mean_of(others[np.ix_(group, group)])
        own = to_others[group]
        if np.count_nonzero(~np.isnan(own)) >= _LEAST_FOR_OUTLIERS:
            median = np.nanmedian(own)
            deviation = 1.48 * np.nanmedian(np.abs(own - median))
            limit = max(_OUTLIER_DEVIATIONS * deviation, _OUTLIER_SHARE * abs(median), TIE)
            is_outlier[group] = sign * (median - own) > limit
    return pl.DataFrame({"to_others": to_others, "outlier": is_outlier}, nan_to_null=True)
