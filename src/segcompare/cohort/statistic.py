"""The one test for what differs. It takes values and labellings, and knows no kind of input.

The statistic is B x (B / T)^3, where B is the part of a locus's sum of squares T that the two groups explain. Its p
comes from the statistics of all loci under the other labellings, pooled as in SAM and dmrseq.
"""

from typing import NamedTuple

import numpy as np

from segcompare.cohort.design import Replicates
from segcompare.core.arrays import Array, Floats, Ints, Mask, mean_of

# Statistics are counted in steps of 0.1%, which are the leading bits of a 32-bit float. Equal ones then stay equal
# whatever the rounding, and the count needs little memory.
_DROPPED_BITS = 13
_LOWEST, _HIGHEST = 2.0**-30, 2.0**30
_FIRST_STEP = int(np.float32(_LOWEST).view(np.int32)) >> _DROPPED_BITS
STEPS = (int(np.float32(_HIGHEST).view(np.int32)) >> _DROPPED_BITS) - _FIRST_STEP + 1
_ROUNDING = 1e-5


class Statistics(NamedTuple):
    """A row per labelling and a column per locus. Where a group has no value, the effect is NaN."""

    effect: Array
    statistic: Array
    is_tested: Mask


def statistics(values: Array, replicates: Replicates, labellings: Array, least_effect: float) -> Statistics:
    """`values[sample, dimension, locus]` is NaN where a sample has none. `labellings` holds 0 and 1, the true first.

    Another labelling shows no noise where it divides the samples with a value as the true one does, so it is not
    tested there.
    """
    values = _means(values, replicates.samples)
    has_value = ~np.isnan(values[:, 0])
    if has_value.all():
        has_value = has_value[:, :1]  # One column then stands for all loci.
    else:
        values = np.nan_to_num(values, copy=False)
    present = has_value.astype(np.float32)
    x = labellings.astype(np.float32)

    # `spread` is the product of x with itself, and `like_true` that with the true labels, both centred in each block.
    spread = like_true = first = second = np.zeros((len(x), present.shape[1]), dtype=np.float32)
    for block in np.unique(replicates.block):
        rows = np.flatnonzero(replicates.block == block)
        count = np.maximum(present[rows].sum(axis=0), 1)
        values[rows] = (values[rows] - values[rows].sum(axis=0) / count) * present[rows, None]
        ones = x[:, rows] @ present[rows]
        zeros = present[rows].sum(axis=0) - ones
        spread = spread + ones * zeros / count
        like_true = like_true + (x[:, rows] * x[0, rows]) @ present[rows] - ones * ones[0] / count
        first, second = first + zeros * (ones > 0), second + ones * (zeros > 0)

    along_x = (x @ values.reshape(len(values), -1)).reshape(len(x), *values.shape[1:])
    spread = np.where(spread > 0, spread, np.nan)
    between = np.einsum("ldc,ldc->lc", along_x, along_x) / spread
    total = np.maximum(np.einsum("sdc,sdc->c", values, values), _LOWEST)
    effect = np.sqrt(between / spread)
    share = between / total
    statistic = np.where(effect >= max(least_effect - _ROUNDING, _ROUNDING), between * share * share * share, 0)
    is_tested = np.minimum(first, second) >= 2
    is_tested[1:] &= ~(like_true[1:] ** 2 >= (1 - 10 * _ROUNDING) * spread[1:] * spread[0])
    return Statistics(effect, statistic, np.broadcast_to(is_tested, effect.shape))


def _means(values: Array, replicates: list[list[int]]) -> Array:
    means = values[[samples[0] for samples in replicates]].astype(np.float32, copy=False)
    for row, samples in enumerate(replicates):
        if len(samples) > 1:
            means[row] = mean_of(values[samples])
    return means


def steps_of(statistic: Array) -> Ints:
    rounded = np.clip(statistic.astype(np.float32) * np.float32(1 + _ROUNDING), _LOWEST, _HIGHEST)
    return np.asarray((rounded.view(np.int32) >> _DROPPED_BITS) - _FIRST_STEP, dtype=np.int64)


def q_values(statistic: Array, permuted_by_step: Ints, *, permuted: int, tested: int) -> Floats:
    """Benjamini and Hochberg's q for the statistics above 0, among `tested` loci in all.

    A p is (1 + the permuted statistics that reach this one) / (1 + all `permuted` ones).
    """
    step = steps_of(statistic)
    p = (1 + np.cumsum(permuted_by_step[::-1])[::-1]) / (1 + permuted)
    rank = np.cumsum(np.bincount(step, minlength=STEPS)[::-1])[::-1]
    return np.asarray(np.minimum.accumulate(np.minimum(p * tested / np.maximum(rank, 1), 1))[step])
