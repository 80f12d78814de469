"""A number per bin: the insulation beside a TAD set, or the PC1 beside its A and B."""

from dataclasses import dataclass, replace

import numpy as np

from segcompare.core.arrays import Array, Floats, Ints, ratio
from segcompare.core.chromosomes import Chromosomes, base_of, chromosome_of
from segcompare.core.intervals import Intervals, pieces, weighted_sums


@dataclass(frozen=True, eq=False, kw_only=True)
class Signal:
    """Sorted, disjoint bins with their values. Masked bins are not among them."""

    bins: Intervals
    values: Floats
    bin_size: int
    window: int | None = None

    def on(self, bins: Intervals, rows: Array | slice) -> "Signal":
        """The values of these rows, on new bins."""
        return replace(self, bins=bins, values=self.values[rows])

    def moved(self, source: Chromosomes, target: Chromosomes) -> "Signal":
        return self.on(*target.move_here(self.bins, source))

    def clipped(self, territory: Intervals) -> "Signal":
        bins, pairs = pieces(self.bins, territory)
        return self.on(bins, pairs.a)

    def at(self, positions: Ints) -> Floats:
        """NaN where there is no bin."""
        row = self.bins.end.searchsorted(positions, "right")
        is_inside = np.append(self.bins.start, np.iinfo(np.int64).max)[row] <= positions
        return np.where(is_inside, np.append(self.values, np.nan)[row], np.nan)

    def mean_in(self, spans: Intervals) -> Floats:
        """NaN where under half of the bases have a value."""
        summed, bases = weighted_sums(spans, self.bins, self.values)
        return ratio(summed, np.where(2 * bases >= spans.size, bases, 0))

    def scaled(self) -> "Signal":
        """Divided by its standard deviation on each chromosome, as the length of an eigenvector is arbitrary."""
        chrom, size = chromosome_of(self.bins.start), self.bins.size
        bases = np.bincount(chrom, size)
        mean = ratio(np.bincount(chrom, size * self.values), bases)
        deviation = np.sqrt(ratio(np.bincount(chrom, size * (self.values - mean[chrom]) ** 2), bases))
        return replace(
            self, values=self.values / np.where(deviation > 1e-9 * np.abs(mean), deviation, np.abs(mean))[chrom]
        )


def tiled(territory: Intervals, size: int) -> Intervals:
    """The territory, cut at each multiple of the size."""
    first = territory.start - base_of(territory.start) % size
    counts = -((first - territory.end) // size)
    ends = np.cumsum(counts)
    start = np.repeat(first - size * (ends - counts), counts) + np.arange(0, size * counts.sum(), size)
    tiles = Intervals(start, start + size)
    tiles.start[ends - counts], tiles.end[ends - 1] = territory.start, territory.end
    return tiles
