"""The prepare stage, for a pair and a cohort alike: the part of the genome to compare, and the states put on it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from segcompare.core.arrays import Ints, Mask
from segcompare.core.builds import build_mismatches
from segcompare.core.chromosomes import Chromosomes, chromosome_keys, shared_chromosomes
from segcompare.core.comparison import BaseAccount
from segcompare.core.inputs import InputExtent, Regions, Segmentation
from segcompare.core.intervals import Intervals, intersect
from segcompare.core.labels import SharedLabels, join_labels, natural_order, shared_labels
from segcompare.core.origin import Origin, Record
from segcompare.core.runs import Runs
from segcompare.core.signal import Signal
from segcompare.errors import InputError, NothingToCompareError, flag
from segcompare.limits import MAX_STATES
from segcompare.units import count_of, first_few, format_bp

LABELS_MAY_DIFFER = (
    f"the labels may not mean the same in each input; if one model made them, give {flag('--same-model')}"
)
WHY_UNRELATED = "the cause may be noisy data, a very large change, or two genome builds"
_NO_CALL = ("na", "nan", "n/a", ".", "?")


@dataclass(frozen=True, eq=False, kw_only=True)
class Genome:
    """What the user has said about the genome. `sizes` and `aliases` go by chromosome key, and `files` by option."""

    regions: Regions | None = None
    exclude: Regions | None = None
    sizes: Mapping[str, int] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, Origin] = field(default_factory=dict)

    def parameters(self) -> Record:
        return {option: origin.record() for option, origin in self.files.items()}


@dataclass(frozen=True, eq=False, kw_only=True)
class Scope:
    """The compared chromosomes, each as long as its size or else its last row, and their stretches that are `kept`."""

    genome: Genome
    chroms: Chromosomes
    lengths: Ints
    size_known: Mask
    kept: Intervals

    @property
    def whole(self) -> Intervals:
        return self.chroms.up_to(self.lengths)

    def present_in(self, extent: InputExtent) -> Mask:
        """Which of these chromosomes the input has."""
        return extent.chroms.find(self.chroms.keys) >= 0

    def where_known(self, extents: Sequence[InputExtent]) -> "Scope":
        """Less the places at which a lift-over has left one of these inputs without data."""
        kept = self.kept
        for extent in extents:
            if extent.no_data is not None:
                no_data, _ = self.chroms.move_here(extent.no_data, extent.chroms)
                kept = intersect(kept, no_data.complement())
        if not len(kept):
            raise nothing_shared(extents[0], extents[-1])
        return replace(self, kept=kept)

    def signals(self, extents: Sequence[InputExtent]) -> list[Signal] | None:
        """Each input's signal on these chromosomes, if all have one. It is not yet clipped to what is kept."""
        signals = [extent.signal.moved(extent.chroms, self.chroms) for extent in extents if extent.signal is not None]
        return signals if len(signals) == len(extents) else None

    def unshared(self, extent: InputExtent) -> tuple[list[str], int]:
        """The input's chromosomes that are not among these, and its bases on them."""
        rows = np.flatnonzero(self.chroms.find(extent.chroms.keys) < 0)
        return [extent.chroms.names[row] for row in rows], int(extent.covered_bp[rows].sum())

    def account(self, extent: InputExtent, *, selected_bp: int, compared_bp: int) -> BaseAccount:
        """`selected_bp` are the input's bases in the kept stretches."""
        covered_bp = int(extent.covered_bp.sum())
        unshared, unshared_bp = self.unshared(extent)
        return BaseAccount(
            bin_size=extent.bin_size,
            covered_bp=covered_bp,
            compared_bp=compared_bp,
            unshared_chromosomes=unshared,
            unshared_chromosomes_bp=unshared_bp,
            outside_regions_bp=covered_bp - unshared_bp - selected_bp,
            uncovered_by_other_bp=selected_bp - compared_bp,
        )


def mismatches(extents: Sequence[InputExtent], *, build_check: bool) -> list[str]:
    """A message for each input that cannot be compared with the others."""
    if len(extents) < 2:
        return []
    shared = shared_chromosomes([extent.chroms for extent in extents])
    problems = []
    for index, extent in enumerate(extents):
        if (shared.find(extent.chroms.keys) < 0).all():
            problems.append(no_common_chromosome(extent, extents[index - 1]))
    if build_check:
        for index, clash in build_mismatches(extents).items():
            option = (
                (flag("--chain-a"), flag("--chain-b"))[index]
                if len(extents) == 2
                else "the column chain of a sample sheet"
            )
            problems.append(
                f"{extents[index].origin.file}: {clash.reason}; positions cannot be compared across builds: "
                f"lift it over with {option} and {clash.chain} (or the other input with the opposite chain), "
                f"or give {flag('--no-build-check')} if you are sure"
            )
    return problems


def no_common_chromosome(extent: InputExtent, other: InputExtent) -> str:
    return (
        f"{extent.origin.file}: no chromosome in common with another input: it has "
        f"{first_few(extent.chroms.names)}, and {other.origin.file} has {first_few(other.chroms.names)}; "
        f"if these are the same under other names, give {flag('--chrom-aliases')}"
    )


def scope_of(extents: Sequence[InputExtent], genome: Genome) -> Scope:
    """The chromosomes of at least two inputs, or all of a single one, within --regions and not in --exclude."""
    chroms = shared_chromosomes([extent.chroms for extent in extents])
    sizes = np.zeros(len(chroms), dtype=np.int64)
    if genome.sizes:
        sizes[:] = [genome.sizes.get(key, 0) for key in chroms.keys]
    lengths = sizes.copy()
    for extent in extents:
        index = extent.chroms.find(chroms.keys)
        np.maximum(lengths, np.where(index >= 0, extent.ends[index], 0), out=lengths)

    kept = chroms.up_to(lengths)
    if genome.regions:
        kept = intersect(kept, chroms.move_here(genome.regions.spans, genome.regions.chroms)[0])
    if genome.exclude:
        excluded, _ = chroms.move_here(genome.exclude.spans, genome.exclude.chroms)
        kept = intersect(kept, excluded.complement())
    if not len(kept):
        raise NothingToCompareError(
            f"nothing to compare: {flag('--regions')} and {flag('--exclude')} leave no base of "
            f"{first_few(chroms.names)}; check their chromosome names and positions"
        )
    return Scope(genome=genome, chroms=chroms, lengths=lengths, size_known=sizes > 0, kept=kept)


def scope_warnings(scope: Scope, extents: Sequence[InputExtent]) -> list[str]:
    """What was assumed about the inputs, and which of their chromosomes are not compared."""
    warnings = [
        f"{extent.origin.name}: rows lie on no grid, so bins of {format_bp(extent.bin_size)} are assumed "
        f"(see {flag('--bin-size')})"
        for extent in extents
        if extent.bin_size_assumed
    ]
    exclude = scope.genome.exclude
    if exclude and (scope.chroms.find(exclude.chroms.keys) < 0).all():
        warnings.append(f"{exclude.origin.name}: {flag('--exclude')} names none of the compared chromosomes")
    if 0 < len(lacking := [extent.origin.name for extent in extents if extent.signal is None]) < len(extents):
        warnings.append(f"insulation or PC1 values are not compared, as {first_few(lacking)} has none")
    warnings += _numbered_x_warnings(extents)
    if len(extents) == 2:
        return warnings + _left_out_of_a_pair(scope, extents)
    return warnings + _left_out_of_a_cohort(scope, extents)


def _numbered_x_warnings(extents: Sequence[InputExtent]) -> list[str]:
    """Some tools give X the number after the last autosome's: 23 in humans, and 20 in mice."""
    for number in ("23", "20"):
        keys = chromosome_keys([number, "X"])
        held = {extent.origin.name: (extent.chroms.find(keys) >= 0).tolist() for extent in extents}
        numbered = [name for name, has in held.items() if has == [True, False]]
        if numbered and [False, True] in held.values():
            return [
                f"{first_few(numbered)}: has a chromosome {number} where another input has X; if they are one, "
                f"give {flag('--chrom-aliases')} a file with the line: chrX {number}"
            ]
    return []


def _left_out_of_a_pair(scope: Scope, extents: Sequence[InputExtent]) -> list[str]:
    unshared = [scope.unshared(extent) for extent in extents]
    on_both_sides = all(names for names, _ in unshared)
    advice = f"; if some are one under two names, give {flag('--chrom-aliases')}" if on_both_sides else ""
    return [
        f"{extent.origin.name}: not compared on {count_of(len(names), 'chromosome')} that the other input lacks "
        f"({first_few(names)}; {format_bp(bases)}){advice}"
        for extent, (names, bases) in zip(extents, unshared, strict=True)
        if names
    ]


def _left_out_of_a_cohort(scope: Scope, extents: Sequence[InputExtent]) -> list[str]:
    warnings = []
    lacking = {extent.origin.name: int((~scope.present_in(extent)).sum()) for extent in extents}
    worst_first = sorted(lacking, key=lambda name: -lacking[name])
    if short := [f"{name} ({lacking[name]})" for name in worst_first if lacking[name]]:
        warnings.append(
            f"each pair is compared on the chromosomes that both have; some are missing in {first_few(short)}"
        )
    if alone := [name for extent in extents for name in scope.unshared(extent)[0]]:
        warnings.append(f"chromosomes that only one sample has left out: {first_few(alone)}")
    return warnings


def nothing_shared(a: InputExtent, b: InputExtent) -> NothingToCompareError:
    return NothingToCompareError(
        f"nothing to compare: {a.origin.file} and {b.origin.file} cover no base in common "
        f"(within {flag('--regions')} and outside {flag('--exclude')}, if given)"
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class PlacedStates:
    """A segmentation on the scope's axis. `selected_bp` counts the file's own bases there, and no filled gap."""

    labels: tuple[str, ...]
    runs: Runs
    selected_bp: int


def place_states(
    segments: Segmentation, scope: Scope, gap_label: str | None, unused_labels: Iterable[str] = ()
) -> PlacedStates:
    """Clip the states to the scope, and fill the gaps on their chromosomes with `gap_label`, if one is given."""
    runs = segments.runs.moved(segments.chroms, scope.chroms).clipped(scope.kept)
    selected_bp = runs.spans.total

    to_fill = intersect(scope.whole[scope.present_in(segments.extent)], scope.kept)
    if gap_label and segments.extent.no_data is not None:  # What a lift-over could not reach is no gap of the file's.
        no_data, _ = scope.chroms.move_here(segments.extent.no_data, segments.chroms)
        to_fill = intersect(to_fill, no_data.complement())
    filler = gap_label if selected_bp < to_fill.total else None
    labels = natural_order({*segments.labels, *unused_labels, *([filler] if filler else [])})
    if labels != segments.labels:
        new_index = np.array([labels.index(label) for label in segments.labels], dtype=np.uint16)
        runs = Runs(runs.spans, new_index[runs.state])
    if filler:
        runs = runs.filled(to_fill, labels.index(filler))
    return PlacedStates(labels=labels, runs=runs, selected_bp=selected_bp)


def label_warnings(name: str, labels: Sequence[str]) -> list[str]:
    """About labels that would be compared as states, and probably should not."""
    warnings = []
    if no_calls := [label for label in labels if label.lower() in _NO_CALL]:
        warnings.append(
            f"{name}: {no_calls[0]} is compared as a state; if it means no call, drop it with {flag('--label-map')}"
        )
    if sum(label.count(".") > 3 for label in labels) > 16:
        warnings.append(
            f"{name}: {len(labels):,} labels such as {labels[0]} are levels of a hierarchy, and hardly ever agree; "
            f"cut them short with {flag('--label-map')}, as in the line: A.1.1.* A.1.1"
        )
    return warnings


def check_state_count(segments: Segmentation) -> Segmentation:
    if len(segments.labels) > MAX_STATES:
        raise InputError(
            f"{segments.origin.file}: {len(segments.labels):,} states, over the limit of {MAX_STATES:,} in a "
            "comparison; check that the fourth column holds states, or merge them into fewer with "
            f"{flag('--label-map')}"
        )
    return segments


def equate_labels(inputs: Sequence[tuple[str, ...]], *, same_model: bool, gap_label: str | None) -> SharedLabels | None:
    """`shared_labels`, which also refuses inputs that cannot be of the one model that is claimed for them."""
    fullest = max(inputs, key=len)
    for labels in dict.fromkeys(inputs):
        if same_model and not join_labels(labels, fullest):
            raise InputError(
                f"{flag('--same-model')} is given, but no label is common to both inputs ({first_few(fullest)} against "
                f"{first_few(labels)}); leave it out, or relabel one input first"
            )
    return shared_labels(inputs, same_model=same_model, gap_label=gap_label)
