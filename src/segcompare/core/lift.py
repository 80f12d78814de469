"""Lift-over through a chain's aligned blocks: states base by base, and domains by their ends."""

from dataclasses import dataclass, replace

import numpy as np

from segcompare.core.arrays import Ints, Mask, distinct, sum_by
from segcompare.core.chromosomes import Chromosomes, occupied
from segcompare.core.inputs import DomainSet, InputExtent, Segmentation
from segcompare.core.intervals import Intervals, between, concatenated, covered_by, intersect, overlaps
from segcompare.core.origin import Origin
from segcompare.core.runs import Runs
from segcompare.errors import FOR_ONE_SIDE, InputError, flag
from segcompare.units import count_of, first_few, format_bp, percent

_OVERHANG_BP = 100_000
_LENGTH_RATIO = 1.25


@dataclass(frozen=True, eq=False, kw_only=True)
class Build:
    chroms: Chromosomes
    lengths: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class Chain:
    """Blocks on the source's axis, sorted and disjoint. Each has its lowest position on the target's, and its chain."""

    origin: Origin
    source: Build
    target: Build
    blocks: Intervals
    target_start: Ints
    is_reversed: Mask
    chain: Ints

    def map(self, spans: Intervals) -> tuple[Intervals, Ints]:
        """The parts of sorted intervals that map, sorted on the target; and the row that each came from."""
        row, block, size = overlaps(spans, self.blocks, limited=False)
        start = self._moved(np.maximum(spans.start[row], self.blocks.start[block]), size, block)
        order = np.argsort(start, kind="stable")
        return Intervals(start[order], (start + size)[order]), row[order]

    def _moved(self, start: Ints, size: Ints | int, block: Ints) -> Ints:
        forward = start - self.blocks.start[block]
        backward = self.blocks.end[block] - start - size
        return np.asarray(self.target_start[block] + np.where(self.is_reversed[block], backward, forward))

    def nearest(self, bases: Ints, within: int) -> tuple[Ints, Ints]:
        """Where each base, or else the nearest that does, maps to; and its chain, which is -1 if that is too far."""
        following = self.blocks.start.searchsorted(bases, "right")
        left = np.maximum(following - 1, 0)
        right = np.minimum(following, len(self.blocks) - 1)
        in_left = np.clip(bases, self.blocks.start[left], self.blocks.end[left] - 1)
        in_right = np.clip(bases, self.blocks.start[right], self.blocks.end[right] - 1)
        takes_left = np.abs(in_left - bases) <= np.abs(in_right - bases)
        block = np.where(takes_left, left, right)
        aligned = np.where(takes_left, in_left, in_right)
        chain = np.where(np.abs(aligned - bases) <= within, self.chain[block], -1)
        return self._moved(aligned, 1, block), chain

    def unreached_from(self, spans: Intervals) -> Intervals:
        """The target's bases that none of these source bases maps to."""
        return intersect(self.map(spans)[0].complement(), self.target.chroms.up_to(self.target.lengths))

    def with_best_chains(self, rank: Ints) -> "Chain":
        """For blocks that overlap: each base follows the chain of the lowest `rank`.

        A chain that thus loses most of its bases is a second copy, such as a patch contig, and loses the others too.
        """
        stretches = between(distinct(self.blocks.start, self.blocks.end))
        stretch, block, size = overlaps(stretches, self.blocks, limited=False)
        best = np.full(len(stretches), len(rank))
        np.minimum.at(best, stretch, rank[self.chain[block]])
        wins = rank[self.chain[block]] == best[stretch]
        won_bp = sum_by(self.chain[block[wins]], size[wins], len(rank))
        is_main = 2 * won_bp > sum_by(self.chain, self.blocks.size, len(rank))
        kept = np.flatnonzero(wins & is_main[self.chain[block]])
        kept = kept[np.argsort(stretch[kept])]
        parts, block = stretches[stretch[kept]], block[kept]
        target_start = self._moved(parts.start, parts.size, block)
        return replace(
            self, blocks=parts, target_start=target_start, is_reversed=self.is_reversed[block], chain=self.chain[block]
        )


def lift_states(segments: Segmentation, chain: Chain) -> Segmentation:
    """Bases that do not map, and target bases that would get two labels, are left out and counted."""
    _check_direction(segments.extent, chain)
    spans, rows = chain.source.chroms.move_here(segments.runs.spans, segments.chroms)
    mapped, row = chain.map(spans)
    runs = Runs(mapped, segments.runs.state[rows][row])
    conflicts = mapped[:0]
    if not mapped.disjoint:
        runs, conflicts = runs.conflicts()
        runs = runs.clipped(conflicts.complement())

    covered_bp = int(segments.extent.covered_bp.sum())
    unmapped_bp = covered_bp - int(covered_by(spans.merged(), chain.blocks).sum())
    note = (
        f"lifted over with {chain.origin.file_name}; left out: {format_bp(unmapped_bp)} that do not map "
        f"({percent(unmapped_bp / covered_bp)}), and {format_bp(conflicts.total)} that would get two labels"
    )
    left_out = {"unmapped_bp": unmapped_bp, "two_labels_bp": conflicts.total}
    origin = segments.origin.after("chain", chain.origin, note, left_out)
    runs = runs.joined()
    spanned, _ = chain.source.chroms.move_here(segments.chroms.up_to(segments.extent.ends), segments.chroms)
    no_data = concatenated(chain.unreached_from(spanned), conflicts)
    extent, spans = _lifted_extent(segments.extent, origin, chain, runs.spans, no_data)
    if segments.extent.sign_regions is not None:
        regions = segments.extent.sign_regions.moved(segments.chroms, chain.source.chroms)
        mapped, row = chain.map(regions.spans)
        extent = replace(
            extent, sign_regions=Runs(mapped, regions.state[row]).moved(chain.target.chroms, extent.chroms)
        )
    return replace(segments, extent=extent, runs=Runs(spans, runs.state))


def lift_domains(domains: DomainSet, chain: Chain) -> DomainSet:
    """A domain is lifted if both its ends lie in one chain, and its length stays about the same."""
    _check_direction(domains.extent, chain)
    spans, _ = chain.source.chroms.move_here(domains.spans, domains.chroms)
    first, first_chain = chain.nearest(spans.start, domains.bin_size)
    last, last_chain = chain.nearest(spans.end - 1, domains.bin_size)
    moved = Intervals(np.minimum(first, last), np.maximum(first, last) + 1)
    keeps_length = (moved.size <= _LENGTH_RATIO * spans.size) & (spans.size <= _LENGTH_RATIO * moved.size)
    is_lifted = (first_chain >= 0) & (first_chain == last_chain) & keeps_length
    rows = np.flatnonzero(is_lifted)
    rows = rows[np.lexsort((moved.end[rows], moved.start[rows]))]
    lifted = moved[rows]
    if domains.spans.disjoint:
        lifted, is_apart = _kept_flat(lifted, domains.bin_size)
        is_lifted[rows[~is_apart]] = False
    lifted = lifted.sorted_distinct()

    # Nothing is known where the other domains would lie, nor in sequence that the set's chromosomes lack.
    source = chain.source.chroms
    held = source.up_to(chain.source.lengths)[domains.chroms.find(source.keys) >= 0]
    unknown = concatenated(chain.map(spans[~is_lifted])[0], chain.unreached_from(held)).sorted_distinct().merged()
    unknown = intersect(unknown, lifted.complement())
    failed = len(domains.spans) - int(is_lifted.sum())
    note = (
        f"lifted over with {chain.origin.file_name}; {count_of(failed, 'domain')} "
        f"({percent(failed / len(domains.spans))}) could not be, and those places are not compared"
    )
    origin = domains.origin.after("chain", chain.origin, note, {"unlifted_domains": failed})
    extent, lifted = _lifted_extent(domains.extent, origin, chain, lifted, unknown[unknown.size >= domains.bin_size])
    return DomainSet(extent=extent, spans=lifted)


def _kept_flat(lifted: Intervals, bin_size: int) -> tuple[Intervals, Mask]:
    """Where the builds differ in order, domains that were apart may overlap. Also returns which of them are kept.

    If they overlap by up to a bin, the first one is cut back. If by more, neither is lifted.
    """
    end = lifted.end.copy()
    following = lifted.start[1:]
    is_sliver = (end[:-1] > following) & (end[:-1] - following <= bin_size) & (following > lifted.start[:-1])
    end[:-1][is_sliver] = following[is_sliver]
    is_apart = np.ones(len(lifted), dtype=bool)
    is_apart[:-1] &= end[:-1] <= following
    is_apart[1:] &= np.maximum.accumulate(end)[:-1] <= following
    return Intervals(lifted.start, end)[is_apart], is_apart


def _lifted_extent(
    before: InputExtent, origin: Origin, chain: Chain, spans: Intervals, no_data: Intervals
) -> tuple[InputExtent, Intervals]:
    """Also the intervals on the axis of the chromosomes that they occupy."""
    if not len(spans):
        raise InputError(f"{origin.file}: nothing in it maps through {chain.origin.file}; check that this is its chain")
    chroms, spans = occupied(chain.target.chroms, spans)
    no_data, _ = chroms.move_here(no_data.sorted_distinct().merged(), chain.target.chroms)
    extent = InputExtent.of(origin, chroms, spans, before.bin_size, states=False)
    signal = None
    if before.signal is not None:
        signal = before.signal.moved(before.chroms, chain.source.chroms)
        signal = signal.on(*chain.map(signal.bins))
        twice = signal.bins.covered_twice()
        signal = signal.clipped(twice.complement()).moved(chain.target.chroms, chroms)
    return replace(extent, bin_size_assumed=before.bin_size_assumed, no_data=no_data, signal=signal), spans


def _check_direction(extent: InputExtent, chain: Chain) -> None:
    file, chain_file = extent.origin.file, chain.origin.file
    in_source = chain.source.chroms.find(extent.chroms.keys)
    if (in_source < 0).all():
        raise InputError(
            f"{file}: {chain_file} has none of its chromosomes ({first_few(extent.chroms.names)}), but "
            f"{first_few(chain.source.chroms.names)}; if these are the same under other names, give "
            f"{flag('--chrom-aliases')}"
        )
    past_source = np.where(in_source >= 0, extent.ends - chain.source.lengths[in_source], 0)
    finding = None
    if past_source.max() > max(_OVERHANG_BP, extent.bin_size):
        worst = int(past_source.argmax())
        chrom = extent.chroms.names[worst]
        finding = f"its {chrom} runs {format_bp(past_source[worst])} past that of the chain's source"
    in_target = chain.target.chroms.find(extent.chroms.keys)
    ends_as_target = (in_target >= 0) & (np.abs(extent.ends - chain.target.lengths[in_target]) <= extent.bin_size)
    ends_as_target_only = ends_as_target & (np.abs(past_source) > extent.bin_size)
    if extent.runs_to_the_ends and ends_as_target_only.mean() > 0.5:
        finding = "its chromosomes end where those of the chain's target do"
    if finding:
        raise InputError(
            f"{file}: {finding}, so {chain_file} is for the other direction or another build; give the chain from this "
            f"file's build ({FOR_ONE_SIDE})"
        )
