"""The bin size of an input, inferred from its intervals."""

import math

import numpy as np

from segcompare.core.arrays import Ints, Mask, differs_from_previous, distinct, last_of_runs
from segcompare.core.chromosomes import base_of, chromosome_of
from segcompare.core.intervals import Intervals

_SAMPLE = 4_000
_SMALLEST_BIN = 10
_TELLING_LENGTHS = 12
_USUAL_BINS = (150, 10**6, *(step * 10**power for step in (10, 20, 25, 40, 50) for power in range(5)))


def infer_bin_size(spans: Intervals) -> int | None:
    """The largest size that divides nearly all lengths, or None.

    A few lengths share a larger divisor by chance, so there the grid that the edges lie on decides. Many lengths need
    no such grid, which Segway's segments and lifted ones lack.
    """
    inner = np.flatnonzero(~_is_last(spans))
    lengths = spans[inner[:: len(inner) // _SAMPLE + 1]].size if len(inner) else spans[:_SAMPLE].size
    if len(distinct(lengths)) >= _TELLING_LENGTHS and len(inner):
        return _common_divisor(lengths)
    return _grid_of_edges(spans) or _common_divisor(lengths)


def bin_size_of_boundaries(boundaries: Intervals, domains: Intervals) -> int | None:
    """Midpoints may lie half a bin off the grid, which the boundaries' edges or widths then show."""
    widths = distinct(boundaries.size)
    of_widths = _common_divisor(boundaries.size) if len(widths) > 2 else None
    size = max(_grid_of_edges(boundaries) or 0, infer_bin_size(domains) or 0, of_widths or 0)
    typical_width = int(np.quantile(boundaries.size, 0.5, method="lower"))
    return (min(size, typical_width) if _is_round(typical_width) else size) or None


def _grid_of_edges(spans: Intervals) -> int | None:
    """The largest round size that divides every edge. A chromosome's last end may be clipped, so it need not fit."""
    last = _is_last(spans)
    grid = int(np.gcd.reduce(base_of(np.append(spans.start, spans.end[~last]))))
    for end in base_of(spans.end[last][:_SAMPLE]).tolist():
        finer = math.gcd(grid, end)
        if finer % 1_000 == 0 or (_is_round(finer) and 10 * finer >= grid):
            grid = finer
    if not _is_round(grid):
        return None
    if len(spans) >= _TELLING_LENGTHS:
        return grid
    return max(size for size in _USUAL_BINS if grid % size == 0)  # A few edges on 80 kb are more likely on 40 kb.


def _is_last(spans: Intervals) -> Mask:
    return last_of_runs(differs_from_previous(chromosome_of(spans.start)))


def _is_round(size: int) -> bool:
    return size > 0 and (size % 10 == 0 or size % 25 == 0)


def _common_divisor(lengths: Ints) -> int | None:
    """Cut rows fit no size. The best size must fit most; of those that fit about as many, take the largest."""
    probes = set(lengths[:: len(lengths) // 12 + 1].tolist())
    sizes = {size for length in probes for size in _divisors(length) if size >= _SMALLEST_BIN}
    values, counts = np.unique(lengths, return_counts=True)
    share = {size: counts[values % size == 0].sum() / len(lengths) for size in sizes}
    best = max(share.values(), default=0)
    if best < 0.6 or best * len(lengths) < 2:
        return None
    return max(size for size in sizes if share[size] >= 0.9 * best)


def _divisors(number: int) -> list[int]:
    trials = np.arange(1, math.isqrt(number) + 1)
    small = trials[number % trials == 0]
    return [*small.tolist(), *(number // small).tolist()]
