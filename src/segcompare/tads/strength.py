"""The strength of boundaries: how deep the insulation dips there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from segcompare.core.arrays import Floats, Ints, Mask, mean_of
from segcompare.core.intervals import Intervals
from segcompare.core.signal import Signal
from segcompare.units import format_bp

LEAST_DIFFERENCE = 0.2
LEAST_FACTOR = 1.5
METHOD = (
    "The strength of a boundary was the mean of the highest insulation within {window:,} bp on either side, less the "
    "lowest within one bin."
)
FEW_DIPS_IN_COMMON = (
    "the two insulation tracks have few dips in common, so the strengths are mostly noise, unless nearly all "
    "boundaries changed; use larger bins, or compare groups of replicates with `cohort tads`"
)
NOISE_METHOD = (
    "From each sample's strengths, their mean excess over the depths at the bins chosen by the other samples was "
    "subtracted as noise. The median strengths were measured at those bins."
)
_WINDOW_BINS = 10  # This is taken where no file and no option gives the window.
_MOST_STEPS = 50
_TIE_BREAK = 1e-6  # With this weight, a sample's own bins win only where the others are flat.
_CELLS_AT_A_TIME = 5_000_000


def window_of(signals: Sequence[Signal]) -> int:
    return max(signal.window or 0 for signal in signals) or _WINDOW_BINS * max(signal.bin_size for signal in signals)


class Strengths(NamedTuple):
    """Noise raises a sample's `own` highs and lowers its own low. It does neither at bins that others choose.

    `by_others` is measured at the bins of all other samples or, if those fit the sample better, of its replicates. Both
    are [sample, boundary]. `bottom` is the position near each boundary at which the samples together are lowest.
    """

    own: Floats
    by_others: Floats
    bottom: Ints

    @property
    def noise(self) -> Floats:
        """For each sample, what noise adds to a strength on average."""
        return np.nan_to_num(mean_of((self.own - self.by_others).T))

    @property
    def are_mostly_noise(self) -> bool:
        """For either sample of a pair. A change of nearly all boundaries looks the same."""
        return bool((2 * self.noise > mean_of(self.own.T)).any())


def strengths(
    signals: Sequence[Signal], kept: Intervals, positions: Ints, groups: Sequence[list[int]] = ()
) -> Strengths:
    """By sample: the mean of the highest values within a window on either side, less the lowest within a bin."""
    window, bin_sizes = window_of(signals), [signal.bin_size for signal in signals]
    step = max(min(bin_sizes), window // _MOST_STEPS)
    steps = max(window // step, 1)
    offsets = step * np.arange(-steps, steps + 1)
    is_near = np.abs(offsets) <= max(bin_sizes)
    signals = [signal.clipped(kept) for signal in signals]
    found, bottoms = [], []
    for part in np.array_split(positions, len(positions) * len(offsets) * len(signals) // _CELLS_AT_A_TIME + 1):
        values = _masked_alike(np.array([signal.at(part[:, None] + offsets) for signal in signals]))
        is_known = is_near & ~np.isnan(values).all(axis=0)
        lowest = np.where(is_known, np.nansum(values, axis=0), np.inf).argmin(axis=1)
        bottoms.append(part + offsets[lowest] * is_known.any(axis=1))
        found.append([_depth(values, guide, offsets, is_near) for guide in (values, *_of_others(values, groups))])
    own, by_all, by_replicates = np.concatenate(found, axis=2)
    replicates_fit_better = np.nansum(by_replicates - by_all, axis=1, keepdims=True) > 0
    by_others = np.where(replicates_fit_better, by_replicates, by_all)
    by_others[:, np.count_nonzero(~np.isnan(own), axis=0) < 2] = np.nan
    return Strengths(np.maximum(own, 0), by_others, np.concatenate(bottoms))


def _masked_alike(values: Floats) -> Floats:
    """Of `values[sample, boundary, offset]`. A sample has none where its own bin, or most of a side, is masked.

    A bin that another sample lacks is left out of all.
    """
    is_masked, middle = np.isnan(values), values.shape[2] // 2
    most_masked = np.maximum(is_masked[:, :, :middle].mean(axis=2), is_masked[:, :, -middle:].mean(axis=2))
    has_data = ~is_masked[:, :, middle] & (most_masked <= 0.5)
    values[:, (is_masked & has_data[:, :, None]).any(axis=0)] = np.nan
    values[~has_data] = np.nan
    return values


def _of_others(values: Floats, groups: Sequence[list[int]]) -> tuple[Floats, Floats]:
    """For each sample: the sum of all others; and that of its replicates, wherever one of them has data."""
    of_all = _sum_of_others(values)
    of_replicates = of_all.copy()
    for group in groups:
        own = values[group]
        has_replicate = np.count_nonzero(~np.isnan(own), axis=0) > 1
        of_replicates[group] = np.where(has_replicate, _sum_of_others(own), of_all[group])
    return of_all, of_replicates


def _sum_of_others(values: Floats) -> Floats:
    return np.asarray(np.nansum(values, axis=0) - (1 - _TIE_BREAK) * values)


def _depth(values: Floats, guide: Floats, offsets: Ints, is_near: Mask) -> Floats:
    """The depth of the dip in the values, at the bins where the guide has its two highs and its low."""

    def at_highest(heights: Floats, among: Mask) -> Floats:
        highest = np.where(np.isnan(values[:, :, among]), -np.inf, heights[:, :, among]).argmax(axis=2, keepdims=True)
        return np.take_along_axis(values[:, :, among], highest, axis=2)[:, :, 0]

    return (at_highest(guide, offsets < 0) + at_highest(guide, offsets > 0)) / 2 - at_highest(-guide, is_near)


def change_of(before: Floats, after: Floats) -> pl.Series:
    """stronger, weaker or same; null without data."""
    is_by_a_factor = np.maximum(before, after) >= LEAST_FACTOR * np.minimum(before, after)
    differs = is_by_a_factor & (np.abs(after - before) >= LEAST_DIFFERENCE)
    words = np.select([differs & (after > before), differs], ["stronger", "weaker"], "same")
    return pl.Series("change", words, dtype=pl.String).scatter(np.flatnonzero(np.isnan(after - before)), None)


def median_strengths(names: Sequence[str], values: Floats) -> dict[str, float] | None:
    """Of each input or group, over the boundaries at which all have data."""
    values = values[:, ~np.isnan(values).any(axis=0)]
    return dict(zip(names, np.median(values, axis=1).clip(min=0).tolist(), strict=True)) if values.size else None


def setting_warnings(signals_by_name: dict[str, Sequence[Signal]]) -> list[str]:
    """Inputs or groups that differ in their bin size or window differ in strength for that alone."""
    warnings = []
    for what, attribute in (("bin size", "bin_size"), ("window", "window")):
        settings = {
            name: {getattr(signal, attribute) for signal in own} - {None} for name, own in signals_by_name.items()
        }
        if len({frozenset(own) for own in settings.values() if own}) > 1:
            shown = "; ".join(
                f"{name}: {', '.join(map(format_bp, sorted(own)))}" for name, own in list(settings.items())[:4] if own
            )
            warnings.append(
                f"the {what} of the insulation differs ({shown}), which alone changes the strengths; use the same for "
                "all"
            )
    return warnings
