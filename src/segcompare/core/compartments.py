"""Which sign of an eigenvector is A. That is arbitrary on each chromosome or arm, until genes or labels settle it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segcompare.core.arrays import Ints, distinct, ratio, sum_by
from segcompare.core.chromosomes import Chromosomes, chromosome_of
from segcompare.core.inputs import Segmentation
from segcompare.core.intervals import Intervals, between, covered_by, pieces
from segcompare.core.runs import Runs
from segcompare.core.signal import Signal
from segcompare.errors import flag
from segcompare.units import first_few

UNKNOWN_SIGNS = (
    "the signs of the eigenvectors disagree, so it is not known which compartment is A, and no change has a "
    f"direction; give {flag('--genes')} to settle that"
)
_MAY_BE_UNSETTLED = 0.04  # Y and the scaffolds may have no genes or labels. They are less of a genome.

GenePositions = tuple[Chromosomes, Ints]


def with_signs_set(
    inputs: Sequence[Segmentation], genes: GenePositions | None, *, may_be_unknown: bool = True
) -> list[Segmentation]:
    """Each region of an eigenvector follows the genes, or else an input with labels, or else the first that has it.

    Signs that agree everywhere were set by their producer. If they do not, and nothing settles them, A and B lose their
    names.
    """
    labelled = [one for one in inputs if not one.extent.is_eigenvector]
    aligned: list[Segmentation] = []
    is_settled, any_turned = True, False
    for one in inputs:
        if one.extent.is_eigenvector and len(one.labels) == 2:
            given, undecided = one, one.runs.spans.merged()
            if genes:
                one, undecided = _turned_by_genes(one, genes)
            for reference in (other for other in labelled if _has_compartments(other, one.labels)):
                one, undecided = _turned_like(reference, one, undecided)
            is_settled &= undecided.total <= _MAY_BE_UNSETTLED * one.runs.spans.total
            for reference in (other for other in aligned if other.extent.is_eigenvector):
                one, undecided = _turned_like(reference, one, undecided)
            any_turned |= one is not given
        aligned.append(one)
    if is_settled or not any_turned or not may_be_unknown:
        return aligned
    return [_without_direction(one) if one.extent.is_eigenvector else one for one in aligned]


def _without_direction(segments: Segmentation) -> Segmentation:
    labels = ("/".join(segments.labels), "/".join(reversed(segments.labels)))
    return replace(
        segments, labels=labels[: len(segments.labels)], extent=replace(segments.extent, has_direction=False)
    )


def labels_by_sign(segments: Segmentation, signal: Signal) -> tuple[str, str]:
    """Of the negative values, and of the positive ones."""
    first = int(segments.runs.state[segments.runs.spans.end.searchsorted(signal.bins.start[0], "right")])
    own, other = segments.labels[first], segments.labels[first - 1]
    return (other, own) if signal.values[0] > 0 else (own, other)


def _has_compartments(segments: Segmentation, compartments: Sequence[str]) -> bool:
    """A and B, or what a label map calls them; whole or as subcompartments."""
    return all(any(label.startswith(compartment) for label in segments.labels) for compartment in compartments)


def _turned_by_genes(segments: Segmentation, genes: GenePositions) -> tuple[Segmentation, Intervals]:
    """Turn the regions whose values are lower at the genes than elsewhere. Also returns those without genes."""
    signal, regions = segments.extent.signal, _regions_on(segments, segments)
    assert signal is not None
    chroms, positions = genes
    positions = segments.chroms.move_here(Intervals(positions, positions + 1), chroms)[0].start
    gene_count = positions.searchsorted(signal.bins.end) - positions.searchsorted(signal.bins.start)
    region = _region_at(signal.bins.start, regions)
    at_genes, everywhere = (
        ratio(np.bincount(region, weight * signal.values), np.bincount(region, weight))
        for weight in (gene_count, signal.bins.size)
    )
    excess = (at_genes - everywhere)[region]
    turned = _turned(segments, signal.bins[excess < 0].merged(), "rise with the density of genes")
    return turned, signal.bins[np.isnan(excess)].merged()


def _turned_like(
    reference: Segmentation, segments: Segmentation, undecided: Intervals
) -> tuple[Segmentation, Intervals]:
    """Turn the undecided regions that run against the reference. Also returns those that it lacks."""
    if not len(undecided):
        return segments, undecided
    own_regions, their_regions = (_regions_on(segments, one) for one in (segments, reference))
    undecided_runs = segments.runs.clipped(undecided)
    cuts = distinct(own_regions.spans.start, their_regions.spans.start, undecided.start, undecided.end)
    parts, of_part = pieces(undecided_runs.spans, between(cuts))
    state = undecided_runs.state[of_part.a]
    both_regions = np.stack([_region_at(parts.start, regions) for regions in (own_regions, their_regions)])
    region = np.unique(both_regions, axis=1, return_inverse=True)[1].ravel()

    # table[region, own state, the reference's state]
    sizes = []
    for label in segments.labels:
        shared_bp = covered_by(parts, _places_of(label, reference, segments))
        sizes.append(sum_by(2 * region + state, shared_bp, 2 * (int(region.max()) + 1)))
    table = np.stack(sizes, axis=1).reshape(-1, 2, 2).astype(float)
    runs_against = table[:, 0, 0] * table[:, 1, 1] < table[:, 0, 1] * table[:, 1, 0]
    lacking = parts[(table.sum(axis=(1, 2)) == 0)[region]]
    return _turned(segments, parts[runs_against[region]].merged(), f"follow {reference.name}"), lacking.merged()


def _turned(segments: Segmentation, where: Intervals, purpose: str) -> Segmentation:
    signal = segments.extent.signal
    if not len(where) or signal is None:
        return segments
    inside, outside = segments.runs.clipped(where), segments.runs.clipped(where.complement())
    start = np.append(inside.spans.start, outside.spans.start)
    runs = Runs(
        Intervals(start, np.append(inside.spans.end, outside.spans.end)), np.append(inside.state ^ 1, outside.state)
    )
    signal = replace(signal, values=np.where(covered_by(signal.bins, where) > 0, -signal.values, signal.values))
    places = [segments.chroms.names[chrom] for chrom in np.unique(chromosome_of(where.start))]
    note = f"the eigenvector's sign is turned to {purpose} on {first_few(places, 30)}"
    origin = replace(segments.origin, notes=(*segments.origin.notes, note))
    return replace(
        segments, runs=runs[np.argsort(start)].joined(), extent=replace(segments.extent, origin=origin, signal=signal)
    )


def _regions_on(segments: Segmentation, one: Segmentation) -> Runs:
    """The sign regions of one input, on the axis of another."""
    regions = one.extent.sign_regions or one.runs[:0]
    return regions.moved(one.chroms, segments.chroms)


def _region_at(positions: Ints, regions: Runs) -> Ints:
    """The number of the last region that starts at or before each position; 0 before the first."""
    return np.append(0, regions.state)[regions.spans.start.searchsorted(positions, "right")]


def _places_of(label: str, reference: Segmentation, segments: Segmentation) -> Intervals:
    """Where the reference has this compartment or one of its subcompartments, on the other input's axis."""
    is_part = np.array([own.startswith(label) for own in reference.labels])
    return segments.chroms.move_here(reference.runs.spans[is_part[reference.runs.state]], reference.chroms)[0]
