"""The PC1 of several samples on the same bins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segcompare.core.arrays import Floats, differs_from_previous
from segcompare.core.chromosomes import Chromosomes, base_of, chromosome_of
from segcompare.core.compartments import UNKNOWN_SIGNS
from segcompare.core.inputs import InputExtent
from segcompare.core.intervals import Intervals, concatenated, intersect
from segcompare.core.prepare import Scope
from segcompare.core.signal import Signal, tiled
from segcompare.errors import flag
from segcompare.units import first_few

METHOD = "PC1 was divided by its standard deviation on each chromosome."
# No real switch of compartments is both this long and this exact.
_MIRROR_BP = 10_000_000
_MIRROR_BINS = 10
_MIRROR_COSINE = -0.7


@dataclass(frozen=True, eq=False, kw_only=True)
class Pc1:
    """Scaled `signals`, and their `values[sample, bin]` on the largest bins, NaN where masked."""

    signals: list[Signal]
    bins: Intervals
    values: Floats
    has_direction: bool

    @classmethod
    def of(cls, extents: Sequence[InputExtent], scope: Scope) -> "Pc1 | None":
        whole = scope.signals(extents)
        if whole is None:
            return None
        signals = [signal.scaled().clipped(scope.kept) for signal in whole]
        covered = concatenated(*(signal.bins.merged() for signal in signals)).sorted_distinct().merged()
        size = max(signal.bin_size for signal in signals)
        first = covered.start - base_of(covered.start) % size
        whole_bins = Intervals(first, covered.end + -base_of(covered.end) % size).merged()
        bins = tiled(intersect(whole_bins, scope.kept), size)
        values = np.array([signal.mean_in(bins) for signal in signals]).round(9)
        has_data = np.count_nonzero(~np.isnan(values), axis=0) > 1
        has_direction = all(extent.has_direction for extent in extents)
        return cls(signals=signals, bins=bins[has_data], values=values[:, has_data], has_direction=has_direction)

    def mirror_images(self, sample: int, chroms: Chromosomes) -> list[str]:
        """On each chromosome, the stretch in which the sample most runs against the others, if it is a mirror image."""
        own = np.nan_to_num(self.values[sample])
        others = (np.nansum(self.values, axis=0) - own) * (own != 0)
        own = own * (others != 0)
        found = []
        chrom = chromosome_of(self.bins.start)
        for rows in np.split(np.arange(len(own)), np.flatnonzero(differs_from_previous(chrom))[1:]):
            against = np.append(0, np.cumsum(-own[rows] * others[rows]))
            stop = int((against - np.minimum.accumulate(against)).argmax())
            rows = rows[int(against[: stop + 1].argmin()) : stop]
            stretch = self.bins[rows]
            if len(stretch) < _MIRROR_BINS or stretch.total < _MIRROR_BP:
                continue
            cosine = own[rows] @ others[rows] / np.linalg.norm(own[rows]) / np.linalg.norm(others[rows])
            has_both_signs = own[rows].min() < 0 < own[rows].max()
            if cosine <= _MIRROR_COSINE and has_both_signs:
                start, end = base_of(stretch.start)[0] / 1e6, base_of(stretch.end)[-1] / 1e6
                found.append(f"{chroms.names[chrom[rows[0]]]} from {start:g} to {end:g} Mb")
        return found

    def warnings(self, names: Sequence[str], chroms: Chromosomes) -> list[str]:
        warnings = [] if self.has_direction else [UNKNOWN_SIGNS]
        for sample in range(1 if len(names) == 2 else 0, len(names)):
            if places := self.mirror_images(sample, chroms):
                warnings.append(
                    f"{names[sample]}: {first_few(places)} is a mirror image of the other input; that is most likely "
                    f"a turned sign and no change, so leave it out with {flag('--exclude')}"
                )
        return warnings
