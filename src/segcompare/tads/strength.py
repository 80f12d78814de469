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
LEAST_FOR_NOISE = 4  # With fewer samples, a dip that the others lack may as well be real.
NOISE_METHOD = (
    "From each sample's strengths, their mean excess over the depths at the bins chosen by the other samples was "
    "subtracted as noise. The median strengths were measured at those bins."
)
_WINDOW_BINS = 10  # This is taken where no file and no option gives the window.
_MOST_STEPS = 50
_CELLS_AT_A_TIME = 5_000_000


def window_of(signals: Sequence[Signal]) -> int:
    return max(signal.window or 0 for signal in signals) or _WINDOW_BINS * max(signal.bin_size for signal in signals)


class Strengths(NamedTuple):
    """Each is [sample, boundary]. Noise raises a sample's `own` highs and lowers its own low.

    It does neither at the bins where the other samples have theirs, which is where `by_others` is measured.
    """

    own: Floats
    by_others: Floats
    bottom: Ints  # For each boundary, the position near it at which the samples together are lowest.

    @property
    def noise(self) -> Floats:
        """For each sample, what noise adds to a strength on average."""
        return np.nan_to_num(mean_of((self.own - self.by_others).T))

    @property
    def are_mostly_noise(self) -> bool:
        """For either sample of a pair. A change of nearly all boundaries looks the same."""
        return bool((2 * self.noise > mean_of(self.own.T)).any())


def strengths(signals: Sequence[Signal], kept: Intervals, positions: Ints) -> Strengths:
    """By sample: the mean of the highest values within a window on either side, less the lowest within a bin.

    A sample has none where its own bin, or most of a side, is masked. A bin that another sample lacks is left out of
    all.
    """
    window, bin_sizes = window_of(signals), [signal.bin_size for signal in signals]
    step = max(min(bin_sizes), window // _MOST_STEPS)
    steps = max(window // step, 1)
    offsets = step * np.arange(-steps, steps + 1)
    is_near = np.abs(offsets) <= max(bin_sizes)
    signals = [signal.clipped(kept) for signal in signals]
    found, bottoms = [], []
    for part in np.array_split(positions, len(positions) * len(offsets) * len(signals) // _CELLS_AT_A_TIME + 1):
        values = np.array([signal.at(part[:, None] + offsets) for signal in signals])
        is_masked = np.isnan(values)
        most_masked = np.maximum(is_masked[:, :, :steps].mean(axis=2), is_masked[:, :, -steps:].mean(axis=2))
        has_data = ~is_masked[:, :, steps] & (most_masked <= 0.5)
        values[:, (is_masked & has_data[:, :, None]).any(axis=0)] = np.nan
        values[~has_data] = np.nan
        together = np.nansum(values, axis=0)
        is_known = is_near & ~np.isnan(values).all(axis=0)
        bottoms.append(part + offsets[np.where(is_known, together, np.inf).argmin(axis=1)] * is_known.any(axis=1))
        others = together - (1 - 1e-6) * values  # Where the others are flat, its own bins win.
        found.append([_depth(values, guide, offsets, is_near) for guide in (values, others)])
    own, by_others = np.concatenate(found, axis=2)
    return Strengths(np.maximum(own, 0), by_others, np.concatenate(bottoms))


def _depth(values: Floats, guide: Floats, offsets: Ints, is_near: Mask) -> Floats:
    """The depth of the dip in the values, at the bins where the guide has its two highs and its low."""

    def at_highest(heights: Floats, among: Mask) -> Floats:
        highest = np.nan_to_num(heights[:, :, among], nan=-np.inf).argmax(axis=2, keepdims=True)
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
