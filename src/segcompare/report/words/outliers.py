"""The outliers of a cohort, and what makes each differ."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from segcompare.cohort.compare import CohortComparison
from segcompare.core.arrays import Array, Mask
from segcompare.units import first_few, format_bp, number, percent

_MOST_DESCRIBED = 3
_LEAST_GAP = 0.05  # This is a share of the genome for a state, and else of the others' value.


class _Trait(NamedTuple):
    """A value per sample. With `is_share`, its gaps count as they are, and else relative to the values."""

    words: str
    values: Array
    show: Callable[[float], str]
    is_share: bool = False


def outlier_sentences(result: CohortComparison) -> list[str]:
    samples = result.samples
    flagged = samples.with_row_index().filter("outlier").sort(result.leading_score.sign * pl.col("to_others"))
    sentences = []
    for sample, name, group, score in (
        flagged.select("index", "name", "group", "to_others").head(_MOST_DESCRIBED).rows()
    ):
        others = ~samples["outlier"]
        if result.groups:
            others &= samples["group"].eq_missing(group)
        typical = float(np.nanmedian(samples.filter(others)["to_others"].to_numpy()))
        sentences.append(
            f"{name} is an outlier{f' in {group}' if result.groups else ''}: its mean {result.leading_score.name} "
            f"with the others is {number(score, 2)}, and theirs "
            f"{number(typical, 2)}.{_reason(result, sample, others.to_numpy())}"
        )
    if flagged.height > _MOST_DESCRIBED:
        sentences.append(f"More outliers: {first_few(flagged['name'][_MOST_DESCRIBED:].to_list(), 6)}.")
    return sentences


def _reason(result: CohortComparison, sample: int, others: Mask) -> str:
    """The trait in which it lies furthest outside the range of the others."""
    widest, reason = _LEAST_GAP, ""
    for words, values, show, is_share in _traits(result):
        own, low, high = values[sample], values[others].min(), values[others].max()
        gap = max(low - own, own - high) / (1 if is_share else max(own, high, 1))
        if gap > widest:
            theirs = " to ".join(dict.fromkeys([show(low), show(high)]))
            widest, reason = gap, f" It has {show(own)} {words}, where they have {theirs}."
    return reason


def _traits(result: CohortComparison) -> Iterator[_Trait]:
    samples = result.samples
    yield _Trait("of covered genome", samples["covered_bp"].to_numpy(), format_bp)
    yield _Trait("bins", samples["bin_size"].to_numpy(), format_bp)
    if "share" not in result.per_sample_table:
        yield _Trait(result.kind.made_of, samples[result.kind.made_of].to_numpy(), "{:,}".format)
        return
    shares = result.per_sample_table.with_columns(pl.col("sample").cast(pl.Enum(result.names)).to_physical())
    if not result.parameters["same_model"]:
        shares = shares.group_by("sample").agg(pl.max("share"), state=pl.lit("in its largest state"))
    for (state,), rows in shares.drop_nulls().group_by("state", maintain_order=True):
        values = np.bincount(rows["sample"].to_numpy(), rows["share"].to_numpy(), samples.height)
        yield _Trait(str(state), values, percent, is_share=True)
