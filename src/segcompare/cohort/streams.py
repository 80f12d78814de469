"""A cohort's segmentations as streams of events: at this position, this sample enters this state.

The chromosomes lie end to end, one base apart. A state's code is its index plus one, and 0 stands for no state.
An event is one integer that holds the position, then the sample, then the code, so sorting events merges samples.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from segcompare.core.arrays import Array, Ints, distinct
from segcompare.core.chromosomes import base_of, chromosome_of, position
from segcompare.core.inputs import GenomeInput, Segmentation
from segcompare.core.intervals import Intervals, between
from segcompare.core.runs import Runs
from segcompare.errors import InputError
from segcompare.limits import MAX_COHORT_BASES

CODE_BITS = 11
CODE_MASK = 2**CODE_BITS - 1
LARGEST_BLOCK = 32
BLOCK_SHIFT = CODE_BITS + 5  # In a block's stream, an event names one of up to 32 samples.
WINDOW_SHIFT = CODE_BITS + 13  # In a window it names any sample, and its position counts from the window's start.
AXES = 8  # This many coordinates describe a state.
_WINDOW_BP = 50_000_000


@dataclass(frozen=True, eq=False)
class PackedRuns:
    """One segmentation in a quarter of the memory of its runs. From the edge at `bases[i]` on, the code is `codes[i]`.

    The chromosomes follow each other, with `edges_per_chromosome`.
    """

    edges_per_chromosome: Ints
    bases: Array
    codes: Array

    @classmethod
    def of(cls, runs: Runs) -> "PackedRuns":
        start, end = runs.spans.start, runs.spans.end
        before_gap = np.flatnonzero(np.append(start[1:], -1)[: len(end)] != end)
        edges = np.insert(start, before_gap + 1, end[before_gap])
        codes = np.insert(runs.state + 1, before_gap + 1, 0)
        return cls(np.bincount(chromosome_of(edges)), _narrowed(base_of(edges)), _narrowed(codes))

    def edges(self, origins: Ints) -> Ints:
        """On an axis where the chromosomes start at these positions."""
        starts = np.repeat(origins[: len(self.edges_per_chromosome)], self.edges_per_chromosome)
        return starts + self.bases.astype(np.int64)

    def runs(self) -> Runs:
        return _runs(self.edges(position(np.arange(len(self.edges_per_chromosome)))), self.codes)


def _narrowed(values: Array) -> Array:
    return values.astype(np.min_scalar_type(values.max(initial=0)))


def _runs(edges: Ints, codes: Array) -> Runs:
    labelled = np.flatnonzero(codes)
    return Runs(between(edges)[labelled], codes[labelled].astype(np.uint16) - 1)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StateSample(GenomeInput):
    labels: tuple[str, ...]
    colors: dict[str, str]
    track: PackedRuns

    @classmethod
    def of(cls, segments: Segmentation) -> "StateSample":
        return cls(
            extent=segments.extent, labels=segments.labels, colors=segments.colors, track=PackedRuns.of(segments.runs)
        )

    def segments(self) -> Segmentation:
        return Segmentation(extent=self.extent, runs=self.track.runs(), labels=self.labels, colors=self.colors)


class StreamAxis:
    """Converts between the genome's own axis and that of the streams."""

    def __init__(self, lengths: Ints) -> None:
        self.length = sum(lengths.tolist()) + len(lengths)
        if self.length > MAX_COHORT_BASES:
            raise InputError(
                f"the chromosomes span {self.length:,} bases, over a cohort's limit of {MAX_COHORT_BASES:,}"
            )
        self._starts = np.append(0, np.cumsum(lengths + 1))

    def events(self, track: PackedRuns, slot: int) -> Ints:
        """Those of the block's sample number `slot`."""
        positions = track.edges(self._starts)
        return np.asarray((positions << BLOCK_SHIFT) | (slot << CODE_BITS) | track.codes.astype(np.int64))

    def along(self, positions: Ints) -> Ints:
        """Positions of the genome's own axis on this one. Those past a chromosome's end count as that end."""
        chrom = chromosome_of(positions)
        return np.asarray(np.minimum(self._starts[chrom] + base_of(positions), self._starts[chrom + 1] - 1))

    def on_genome(self, positions: Ints) -> Ints:
        chrom = self._starts.searchsorted(positions, side="right") - 1
        return position(chrom, positions - self._starts[chrom])

    def spans(self, start: Array, end: Array) -> Intervals:
        """Stretches of this axis, on the genome's own."""
        return Intervals(self.on_genome(start.astype(np.int64)), self.on_genome(end.astype(np.int64)))

    def windows(self) -> list[tuple[int, int]]:
        """Stretches of whole chromosomes. At either end of one, no sample has a state."""
        cuts = distinct(self._starts[np.unique(self._starts // _WINDOW_BP, return_index=True)[1]], self._starts[-1:])
        return list(pairwise(cuts.tolist()))


@dataclass(frozen=True, eq=False, kw_only=True)
class Member:
    """`bases` holds the sample's bases in each state, and `tails` per chromosome those after its last row."""

    labels: tuple[str, ...]
    bases: Ints
    tails: Ints
    selected_bp: int
    events: int = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Block:
    """Consecutive samples of the cohort from number `first` on, and their events in one sorted stream."""

    first: int
    members: list[Member]
    events: Ints

    @property
    def samples(self) -> range:
        return range(self.first, self.first + len(self.members))

    def runs_of(self, sample: int, axis: StreamAxis) -> Runs:
        from segcompare.cohort.kernels import events_of

        slot = sample - self.first
        own = events_of(self.events, slot, self.members[slot].events)
        return _runs(axis.on_genome(own >> BLOCK_SHIFT), own & CODE_MASK)


def _slots(events: Ints) -> Array:
    return events.astype(np.uint16) >> CODE_BITS


def window_events(blocks: Sequence[Block], window: tuple[int, int], recoded: Ints) -> Ints:
    """The sorted events of a window. `recoded[sample, code]` is the new end of such an event."""
    start, end = window
    parts = []
    for block in blocks:
        low, high = block.events.searchsorted([start << BLOCK_SHIFT, end << BLOCK_SHIFT])
        events = block.events[low:high]
        ending = recoded[block.first :][_slots(events), events & CODE_MASK]
        parts.append((((events >> BLOCK_SHIFT) - start) << WINDOW_SHIFT) | ending)
    merged = np.concatenate(parts).view(np.uint64)
    if len(parts) > 1:
        merged.sort(kind="stable")
    return merged.view(np.int64)
