"""The loci of a cohort of states: regions that vary among the samples in one way.

Each state is a point, and states that samples often exchange lie close together. A sample's value is its mean point.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from segcompare.cohort.loci import LocusKind, in_parts
from segcompare.cohort.streams import AXES, BLOCK_SHIFT, Block, StreamAxis
from segcompare.core.arrays import Array, Floats, Ints, last_of_runs
from segcompare.core.chromosomes import base_of
from segcompare.core.inputs import label_column
from segcompare.core.intervals import Intervals
from segcompare.core.labels import SharedLabels
from segcompare.core.signal import tiled
from segcompare.core.threads import map_threads

REGIONS = LocusKind(
    noun="region",
    plural="regions",
    unit="bp",
    least_effect=0.2,
    method=(
        "Each state was given coordinates from its overlaps between the samples, and each sample the mean coordinates "
        "of its states. The loci were runs of windows of about 1 kb in which these varied alike among the samples."
    ),
)
_WINDOW_BP = 1_000
_MOST_WINDOWS = 20_000_000
_MOST_PROBES = 200_000
_LEAST_VARIANCE = 0.01
_LEAST_COSINE = 0.6


class SharedStates:
    """The samples under the labels that they share. `codes[sample]` turns its own codes into the shared ones."""

    def __init__(
        self, blocks: Sequence[Block], axis: StreamAxis, shared: SharedLabels, kept: Intervals, bin_size: int
    ) -> None:
        self.blocks = blocks
        self.axis = axis
        self.labels = shared.labels
        self.codes = np.zeros((len(shared.indices), 1 + max(map(len, shared.indices))), dtype=np.int64)
        self.sizes = np.zeros(len(self.labels), dtype=np.int64)
        members = (member for block in blocks for member in block.members)
        for own, indices, member in zip(self.codes, shared.indices, members, strict=True):
            own[1 : len(indices) + 1] = np.add(indices, 1)
            self.sizes[indices] += member.bases
        self.cells = len(self.codes) * (len(self.labels) + 1)
        self._kept = kept
        self._bin_size = bin_size

    def bases(self, spans: Intervals) -> Array:
        """[sample, span, code] for sorted, disjoint spans. Code 0 counts the bases without a state."""
        from segcompare.cohort.kernels import bases_in

        bases = np.zeros((len(self.codes), len(spans), len(self.labels) + 1), dtype=np.float32)
        if len(spans):
            along = np.stack([self.axis.along(spans.start), self.axis.along(spans.end)])
            chromosome_start = self.axis.along(spans.start[:1] - base_of(spans.start[:1]))[0]
            for block in self.blocks:
                own = slice(block.samples.start, block.samples.stop)
                first_event = int(block.events.searchsorted(chromosome_start << BLOCK_SHIFT))
                bases_in(block.events, first_event, along, self.codes[own], bases[own])
        return bases

    def windows(self, size: int, most: int) -> Intervals:
        """What is compared, in whole bins of about this size; or larger, if there would be more than `most`."""
        size = self._bin_size * max(1, round(size / self._bin_size), self._kept.total // (most * self._bin_size))
        return tiled(self._kept, size)

    @cached_property
    def coordinates(self) -> Floats:
        """A row per code. Two states are far apart, up to 1, if the samples have other states where they lie."""
        starts = self.windows(1, _MOST_PROBES).start
        table = np.zeros((len(self.labels), len(self.labels)))
        for rows in in_parts(len(starts), self.cells):
            counts = self.bases(Intervals(starts[rows], starts[rows] + 1)).sum(axis=0, dtype=float)[:, 1:]
            table += counts.T @ counts
        table += np.diag(table.sum(axis=1) == 0)
        points = np.sqrt(table / table.sum(axis=1, keepdims=True) / 2)
        left, lengths, _ = np.linalg.svd(points - points.mean(axis=0))
        coordinates = np.zeros((len(points) + 1, AXES))
        coordinates[1:, : min(AXES, len(points))] = (left * lengths)[:, :AXES]
        return coordinates


@dataclass(frozen=True, eq=False)
class StateValues:
    """`bases[sample, locus, code]`, where code 0 is no state."""

    states: SharedStates
    bases: Array

    @cached_property
    def _scale(self) -> Array:
        """[sample, locus]: one over the bases with a state, or NaN."""
        has_state = np.arange(self.bases.shape[2]) > 0
        total = self.bases @ has_state.astype(np.float32)
        return np.asarray(1 / np.where(total > 0, total, np.nan))

    @cached_property
    def _points(self) -> Array:
        return np.asarray(
            self.states.coordinates.T.astype(np.float32) @ self.bases.swapaxes(1, 2) * self._scale[:, None]
        )

    def tested(self, _samples: Sequence[int], /) -> Array:
        return self._points

    def shares(self, samples: Sequence[int], rows: Ints | slice = slice(None)) -> Floats:
        """[locus, state]: the mean over those of the samples that have a state there; 0 if none has."""
        scale = np.nan_to_num(self._scale[samples][:, rows])
        summed = np.einsum("slc,sl->lc", self.bases[samples][:, rows], scale)[:, 1:]
        return np.asarray((summed / np.maximum(np.count_nonzero(scale, axis=0), 1)[:, None]).round(6))

    def change(self, first: Sequence[int], second: Sequence[int], rows: Ints) -> pl.DataFrame:
        """From and to are the states that lose and gain the largest share."""
        before, after = self.shares(first, rows), self.shares(second, rows)
        loser, gainer = (after - before).argmin(axis=1), (after - before).argmax(axis=1)
        each = np.arange(len(rows))
        columns = {
            "from": label_column(self.states.labels, loser),
            "to": label_column(self.states.labels, gainer),
            "support_from": before[each, loser].round(6),
            "support_to": after[each, gainer].round(6),
            "is_gain": self.states.sizes[gainer] < self.states.sizes[loser],
        }
        return pl.DataFrame(columns)

    def main(self, samples: Sequence[int]) -> pl.Series:
        shares = self.shares(samples)
        return label_column(self.states.labels, np.where(shares.any(axis=1), shares.argmax(axis=1), -1))

    def column(self, sample: int) -> pl.Series:
        state = self.bases[sample, :, 1:].argmax(axis=1)
        return label_column(self.states.labels, np.where(np.isnan(self._scale[sample]), -1, state))


class StateLoci:
    """A region's `variability` is the mean variance of its windows."""

    kind = REGIONS

    def __init__(self, states: SharedStates, threads: int) -> None:
        from segcompare.cohort.kernels import variation

        self._states = states
        self.cells = states.cells
        windows, coordinates = states.windows(_WINDOW_BP, _MOST_WINDOWS), states.coordinates

        def in_part(rows: Ints) -> Floats:
            with_the_one_before = windows[max(rows[0] - 1, 0) : rows[-1] + 1]
            return variation(states.bases(with_the_one_before), coordinates)[:, -len(rows) :]

        variance, cosine = np.hstack(map_threads(in_part, in_parts(len(windows), self.cells), threads))
        varies = variance > _LEAST_VARIANCE
        windows, variance = windows[varies], variance[varies]
        is_first = cosine[varies] <= _LEAST_COSINE
        is_first[:1] = True
        is_first[1:] |= windows.start[1:] != windows.end[:-1]
        self.spans = Intervals(windows.start[is_first], windows.end[last_of_runs(is_first)])
        region = np.cumsum(is_first) - 1
        self.variability: Floats = np.bincount(region, variance) / np.bincount(region)

    def at(self, rows: Ints) -> StateValues:
        return StateValues(self._states, self._states.bases(self.spans[rows]))
