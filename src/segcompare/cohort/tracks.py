"""Segmentations in the compact form that a cohort keeps: where the state changes, and to what."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from segcompare.core.arrays import Array, Ints, distinct
from segcompare.core.inputs import Annotation, Segmentation
from segcompare.core.intervals import between
from segcompare.core.runs import Runs
from segcompare.core.threads import map_threads

WINDOW = 1 << 18  # grid points at a time
_SEARCH = 1 << 11  # edges at a time, so that each search is short and stays in cache


@dataclass(frozen=True, eq=False)
class Track:
    """From `edges[i]` on, the code is `codes[i + 1]`: 0 for no state, else the state's index plus one.

    The edges are positions or, once a cohort has its grid of all edges, indices into that grid.
    """

    edges: Array
    codes: Array

    @classmethod
    def of(cls, runs: Runs) -> "Track":
        start, end = runs.spans.start, runs.spans.end
        before_gap = np.flatnonzero(np.append(start[1:], -1)[: len(end)] != end)
        codes = np.insert(runs.state + 1, np.append(0, before_gap + 1), 0)
        return cls(np.insert(start, before_gap + 1, end[before_gap]), codes.astype(np.min_scalar_type(codes.max())))

    def runs(self) -> Runs:
        labelled = np.flatnonzero(self.codes[1:-1])
        return Runs(between(self.edges)[labelled], self.codes[1:][labelled].astype(np.uint16) - 1)

    def recoded(self, indices: list[int]) -> "Track":
        """With the state i under the index `indices[i]`."""
        if indices == list(range(len(indices))):
            return self
        new_code = np.array([-1, *indices]) + 1
        return Track(self.edges, new_code.astype(np.min_scalar_type(new_code.max()))[self.codes])

    def on_grid(self, grid: Ints) -> "Track":
        points = np.empty(len(self.edges), dtype=np.min_scalar_type(len(grid) + WINDOW))
        for at in range(0, len(points), _SEARCH):
            edges = self.edges[at : at + _SEARCH]
            low, high = grid.searchsorted(edges[[0, -1]])
            points[at : at + _SEARCH] = grid[low:high].searchsorted(edges) + low
        return Track(points, self.codes)

    def rows_within(self, low: int, high: int) -> tuple[int, int]:
        rows = np.asarray(self.edges.searchsorted(np.array([low, high], dtype=self.edges.dtype)))
        return int(rows[0]), int(rows[1])

    def dense(self, low: int, high: int) -> Array:
        """The code just before grid point `low`, then that from each point up to `high`."""
        first, stop = self.rows_within(low, high)
        cuts = np.concatenate([[low - 1], self.edges[first:stop], [high]], dtype=np.int64)
        return np.repeat(self.codes[first : stop + 1], np.diff(cuts))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StateSample(Annotation):
    labels: tuple[str, ...]
    track: Track

    @classmethod
    def of(cls, segments: Segmentation) -> "StateSample":
        return cls(extent=segments.extent, labels=segments.labels, track=Track.of(segments.runs))

    def segments(self) -> Segmentation:
        return Segmentation(extent=self.extent, runs=self.track.runs(), labels=self.labels, colors={})


def grid_of(tracks: Sequence[Track], threads: int) -> Ints:
    """Every position at which some track changes. Merged a few at a time, so that repeats drop out early."""

    def union(arrays: Sequence[Ints]) -> Ints:
        if len(arrays) <= 4:
            return distinct(*arrays)
        return distinct(union(arrays[::2]), union(arrays[1::2]))

    edges = [track.edges for track in tracks]
    parts = min(threads, len(tracks))
    return union(map_threads(union, [edges[part::parts] for part in range(parts)], threads))
