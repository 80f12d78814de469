"""The strength of boundaries: how deep the insulation dips there."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segcompare.core.arrays import Floats, Ints
from segcompare.core.intervals import Intervals
from segcompare.core.signal import Signal
from segcompare.units import format_bp

LEAST_DIFFERENCE = 0.2
LEAST_FACTOR = 1.5
METHOD = (
    "The strength of a boundary was the mean of the highest insulation within {window:,} bp on either side, less the "
    "lowest within one bin."
)
_WINDOW_BINS = 10  # This is taken where no file and no option gives the window.
_MOST_STEPS = 50
_CELLS_AT_A_TIME = 5_000_000


def window_of(signals: Sequence[Signal]) -> int:
    return max(signal.window or 0 for signal in signals) or _WINDOW_BINS * max(signal.bin_size for signal in signals)


def strengths(signals: Sequence[Signal], kept: Intervals, positions: Ints) -> Floats:
    """By sample: the mean of the highest values within a window on either side, less the lowest within a bin.

    A sample has none where its own bin, or most of a side, is masked. A bin that another sample lacks is left out of
    all.
    """
    window, bin_sizes = window_of(signals), [signal.bin_size for signal in signals]
    step = max(min(bin_sizes), window // _MOST_STEPS)
    steps = max(window // step, 1)
    offsets = step * np.arange(-steps, steps + 1)
    signals = [signal.clipped(kept) for signal in signals]
    found = []
    for part in np.array_split(positions, len(positions) * len(offsets) * len(signals) // _CELLS_AT_A_TIME + 1):
        values = np.array([signal.at(part[:, None] + offsets) for signal in signals])
        is_masked = np.isnan(values)
        most_masked = np.maximum(is_masked[:, :, :steps].mean(axis=2), is_masked[:, :, -steps:].mean(axis=2))
        has_data = ~is_masked[:, :, steps] & (most_masked <= 0.5)
        values[:, (is_masked & has_data[:, :, None]).any(axis=0)] = np.nan
        left, right = np.fmax.reduce(values[:, :, :steps], axis=2), np.fmax.reduce(values[:, :, -steps:], axis=2)
        lowest = np.fmin.reduce(values[:, :, np.abs(offsets) <= max(bin_sizes)], axis=2)
        found.append(np.where(has_data, np.maximum((left + right) / 2 - lowest, 0), np.nan))
    return np.hstack(found)


def change_of(before: Floats, after: Floats) -> pl.Series:
    """stronger, weaker or same; null without data."""
    is_by_a_factor = np.maximum(before, after) >= LEAST_FACTOR * np.minimum(before, after)
    differs = is_by_a_factor & (np.abs(after - before) >= LEAST_DIFFERENCE)
    words = np.select([differs & (after > before), differs], ["stronger", "weaker"], "same")
    return pl.Series("change", words, dtype=pl.String).scatter(np.flatnonzero(np.isnan(after - before)), None)


def median_strengths(names: Sequence[str], values: Floats) -> dict[str, float] | None:
    """Of each input or group, over the boundaries at which all have data."""
    values = values[:, ~np.isnan(values).any(axis=0)]
    return dict(zip(names, np.median(values, axis=1).tolist(), strict=True)) if values.size else None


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
