"""The tracks of the locus view: their rows in a stretch, their layout, and their form in the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from segcompare.core.arrays import Array, Floats, Ints
from segcompare.core.chromosomes import Chromosomes, base_of
from segcompare.core.intervals import Intervals
from segcompare.core.signal import Signal
from segcompare.report.packing import PackedFrame

PAGE_BYTES = 18_000_000  # The tables and the libraries take the rest of about 25 MB.
GAP = 5
INSULATION = "insulation"
_MOST_LANES = 6
_GENE_LANES = 4
_NOWHERE = Intervals(np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int64))


@dataclass(frozen=True, eq=False, kw_only=True)
class Track:
    """`kind` gives each of the sorted spans its colour. `label` and `value` go into its tooltip.

    Overlapping bars get lanes, and a signal's bars are as high as its values. A track without spans is not at hand.
    """

    name: str
    spans: Intervals = _NOWHERE
    kind: pl.Series | str = ""
    label: pl.Series | None = None
    value: Floats | None = None
    style: Literal["bars", "signal", "genes"] = "bars"
    is_sample: bool = False
    is_shown: bool = True

    @classmethod
    def of_signal(cls, name: str, signal: Signal, kinds: tuple[str, str], *, is_shown: bool = True) -> "Track":
        """`kinds` are of the negative values and of the others."""
        kind = pl.Series(kinds).gather((signal.values > 0).astype(np.uint8))
        value = (signal.values * 128).round() / 128  # Short binary fractions pack well.
        return cls(
            name=name, spans=signal.bins, kind=kind, value=value, style="signal", is_sample=True, is_shown=is_shown
        )

    @cached_property
    def lanes(self) -> Array:
        """A domain takes the first lane that is free, the longest of those with one start first."""
        spans = self.spans
        if self.style == "genes":
            return np.arange(len(spans)) % _GENE_LANES
        lanes = np.zeros(len(spans), dtype=np.uint8)
        if spans.disjoint:
            return lanes
        ends = [0] * _MOST_LANES
        starts_and_ends = np.stack([spans.start, spans.end], axis=1).tolist()
        for row in np.lexsort((-spans.end, spans.start)).tolist():
            start, end = starts_and_ends[row]
            lane = next((lane for lane, taken_until in enumerate(ends) if taken_until <= start), _MOST_LANES - 1)
            ends[lane] = max(ends[lane], end)
            lanes[row] = lane
        return lanes

    def details(self, rows: Ints | slice) -> pl.DataFrame:
        """The lane and kind of these rows, and the label and value if the track has them."""
        details = pl.DataFrame({"lane": self.lanes[rows]})
        kind = pl.lit(self.kind) if isinstance(self.kind, str) else self.kind[rows]
        optional = {
            "label": self.label,
            "value": None if self.value is None else pl.Series(self.value, nan_to_null=True),
        }
        return details.with_columns(kind=kind, **{name: own[rows] for name, own in optional.items() if own is not None})


def states_as_kinds(labels: Sequence[str], codes: Array) -> pl.Series:
    return pl.Series(labels, dtype=pl.Enum(labels)).gather(codes)


def layout(tracks: Sequence[Track]) -> pl.DataFrame:
    """For each track in pixels: its `height`, the `step` from lane to lane, a `bar`, and a signal's `gain` per unit."""
    signals = [track.value for track in tracks if track.style == "signal" and track.value is not None]
    highest = max((np.quantile(np.abs(values), 0.995) for values in signals[:4] if len(values)), default=1) or 1
    full = 22 if sum(track.is_shown for track in tracks) <= 8 else 14
    rows = []
    for number, track in enumerate(tracks):
        lanes = int(track.lanes.max(initial=0)) + 1
        step = full / lanes**0.6
        sizes = {
            "bars": (lanes * step, step, step - 0.5, 0),
            "genes": (_GENE_LANES * 19, 19, 5, 0),
            "signal": (2 * full, 0, 0, full / highest),
        }
        rows.append((number, track.name, *(round(float(size), 1) for size in sizes[track.style])))
    return pl.DataFrame(rows, schema=["number", "track", "height", "step", "bar", "gain"], orient="row")


def rows_in(tracks: Sequence[Track], window: Intervals, chroms: Chromosomes) -> pl.DataFrame:
    """Of the tracks that are shown."""
    frames = [pl.DataFrame(schema={"label": pl.String, "value": pl.Float64})]
    for number, track in enumerate(tracks):
        if track.is_shown:
            rows = np.flatnonzero((track.spans.start < window.end[0]) & (track.spans.end > window.start[0]))
            frame = chroms.frame(track.spans[rows]).with_columns(track=pl.lit(track.name), number=number)
            frames.append(frame.hstack(track.details(rows).cast({"kind": pl.String, "lane": pl.Int64})))
    joined = pl.concat(frames, how="diagonal_relaxed")
    return joined.select("chrom", "start", "end", "track", "kind", "label", "value", "number", "lane")


def packed_tracks(tracks: Sequence[Track], chroms: Chromosomes) -> list[dict[str, object] | None]:
    """As many as fit into the page, and None for the others. Samples come last, and those that are shown first."""
    found: list[dict[str, object] | None] = [None] * len(tracks)
    room = PAGE_BYTES
    for number in _by_need(tracks):
        rows, fields = _packed(tracks[number], chroms)
        room -= len(rows.text)
        if room < 0:
            break
        found[number] = {"rows": rows, **fields}
    return found


def _by_need(tracks: Sequence[Track]) -> list[int]:
    at_hand = (number for number, track in enumerate(tracks) if track.spans is not _NOWHERE)
    return sorted(at_hand, key=lambda at: (tracks[at].style != "genes", tracks[at].is_sample, not tracks[at].is_shown))


def _packed(track: Track, chroms: Chromosomes) -> tuple[PackedFrame, dict[str, object]]:
    """A row is the gap after the row before it, and its size in whole bins and a rest. Most gaps and rests are 0."""
    spans = track.spans
    first_rows = np.append(spans.start.searchsorted(chroms.origins), len(spans))
    occupied = np.flatnonzero(np.diff(first_rows))
    gap = spans.start - np.append(0, spans.end[:-1])[: len(spans)]
    gap[first_rows[occupied]] = base_of(spans.start[first_rows[occupied]])
    size = spans.size
    bin_size = max(1, int(np.median(np.gcd(size[:2_000], np.roll(size[:2_000], 1))))) if len(size) else 1
    bins = size // bin_size
    rows = track.details(slice(None)).with_columns(gap=gap, bins=bins, rest=size - bins * bin_size)
    ranges = [[chroms.names[chrom], *first_rows[chrom : chrom + 2].tolist()] for chrom in occupied.tolist()]
    return PackedFrame.of(rows), {"bin_size": bin_size, "ranges": ranges, "style": track.style}
