"""Changing a segmentation's labels: by a label map, and by turning an eigenvector."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segcompare.core.arrays import Ints, distinct, sum_by
from segcompare.core.chromosomes import chromosome_of, occupied
from segcompare.core.inputs import AppliedLabelMap, InputExtent, Segmentation
from segcompare.core.intervals import Intervals, between, covered_by, pieces
from segcompare.core.labels import LabelMap, natural_order
from segcompare.core.origin import Origin
from segcompare.core.runs import Runs
from segcompare.errors import InputError, flag
from segcompare.units import count_of, first_few, format_bp

_WHICH_IS_ACTIVE = (
    "its signs decide which compartment is called A; before you read a direction of change, check that its positive "
    f"values are the gene-rich ones ({flag('--features')})"
)


def renamed(segments: Segmentation, label_map: LabelMap, map_origin: Origin) -> Segmentation:
    listed = label_map.applied_to(segments.labels)
    new_names = [listed.get(label, label) for label in segments.labels]
    labels = natural_order({name for name in new_names if name is not None})
    if not labels:
        raise InputError(f"{segments.origin.file}: {map_origin.file} drops every label; keep at least one")
    index = {label: number for number, label in enumerate(labels)}
    state = np.array([-1 if name is None else index[name] for name in new_names])[segments.runs.state]
    runs = Runs(segments.runs.spans[state >= 0], state[state >= 0].astype(np.uint16)).joined()

    bases = dict(zip(segments.labels, segments.runs.bases_per_state(len(segments.labels)).tolist(), strict=True))
    colors = {}
    for label in sorted(segments.colors, key=lambda label: bases.get(label, 0)):  # The largest gives its colour.
        if name := listed.get(label, label):
            colors[name] = segments.colors[label]
    dropped_bp = segments.runs.spans.total - runs.spans.total
    note = f"{map_origin.file_name} makes {count_of(len(labels), 'state')} of {count_of(len(bases), 'label')}"
    if dropped_bp:
        note += f", and drops {format_bp(dropped_bp)}"
    origin = segments.origin.after("label_map", map_origin, note, {"dropped_labels_bp": dropped_bp})
    origin = with_unused_entries(origin, label_map, map_origin, segments.labels)

    chroms, spans = occupied(segments.chroms, runs.spans)
    return Segmentation(
        extent=segments.extent.with_measures_of(InputExtent.of(origin, chroms, spans, segments.bin_size, states=True)),
        runs=Runs(spans, runs.state),
        labels=labels,
        colors=colors,
        label_maps=(*segments.label_maps, AppliedLabelMap(label_map=label_map, bases=bases)),
    )


def with_unused_entries(origin: Origin, label_map: LabelMap, map_origin: Origin, labels: Sequence[str]) -> Origin:
    """With a warning that names the entries which do nothing, as they may be mistyped."""
    if not (unused := label_map.unused(labels)):
        return origin
    warning = f"{map_origin.file_name} lists {first_few(unused, 8)}, but the labels are {first_few(labels, 25)}"
    return replace(origin, warnings=(*origin.warnings, warning))


def with_signs_aligned(inputs: Sequence[Segmentation]) -> list[Segmentation]:
    """Each region of an eigenvector follows the first input that has it. Those with labels go first, and never turn."""
    labelled = [one for one in inputs if not one.extent.is_eigenvector]
    aligned: list[Segmentation] = []
    for one in inputs:
        if one.extent.sign_regions is not None:
            undecided = one.runs.spans.merged()
            references = [other for other in labelled if _has_compartments(other, one.labels)]
            references += [other for other in aligned if other.extent.is_eigenvector]
            if not references:
                one = _with_note(one, _WHICH_IS_ACTIVE)
            for reference in references:
                if len(undecided) and len(one.labels) == 2:
                    one, undecided = _turned_like(reference, one, undecided)
        aligned.append(one)
    return aligned


def _has_compartments(segments: Segmentation, compartments: Sequence[str]) -> bool:
    """A and B, or what a label map calls them; whole or as subcompartments."""
    return all(any(label.startswith(compartment) for label in segments.labels) for compartment in compartments)


def _turned_like(
    reference: Segmentation, segments: Segmentation, undecided: Intervals
) -> tuple[Segmentation, Intervals]:
    """Swap the two states in those regions where they run against the reference's. Also returns those that it lacks."""
    own_regions, their_regions = (_regions_on(segments, one) for one in (segments, reference))
    whole = segments.chroms.up_to(segments.extent.ends)
    cuts = distinct(
        own_regions.spans.start, their_regions.spans.start, undecided.start, undecided.end, whole.end, whole.start
    )
    parts, of_part = pieces(segments.runs.spans, between(cuts))
    state = segments.runs.state[of_part.a]
    both_regions = np.stack([_region_at(parts.start, regions) for regions in (own_regions, their_regions)])
    region = np.unique(both_regions, axis=1, return_inverse=True)[1].ravel()

    # table[region, own state, the reference's state]
    sizes = []
    for label in segments.labels:
        shared_bp = covered_by(parts, _places_of(label, reference, segments))
        sizes.append(sum_by(2 * region + state, shared_bp, 2 * (int(region.max()) + 1)))
    table = np.stack(sizes, axis=1).reshape(-1, 2, 2).astype(float)
    may_turn = covered_by(parts, undecided) > 0
    lacking = parts[may_turn & (table.sum(axis=(1, 2)) == 0)[region]]
    runs_against = may_turn & (table[:, 0, 0] * table[:, 1, 1] < table[:, 0, 1] * table[:, 1, 0])[region]
    if not runs_against.any():
        return segments, lacking

    places = [segments.chroms.names[chrom] for chrom in np.unique(chromosome_of(parts.start[runs_against]))]
    note = f"the eigenvector's sign is turned to follow {reference.name} on {first_few(places, 30)}"
    runs = Runs(parts, state ^ runs_against.astype(np.uint16)).joined()
    return _with_note(replace(segments, runs=runs), note), lacking


def _regions_on(segments: Segmentation, one: Segmentation) -> Runs:
    """The sign regions of one input, on the axis of another."""
    regions = one.extent.sign_regions or one.runs[:0]
    return regions.moved(one.chroms, segments.chroms)


def _region_at(positions: Ints, regions: Runs) -> Ints:
    """The number of the last region that starts at or before each position; 0 before the first."""
    return np.append(0, regions.state)[regions.spans.start.searchsorted(positions, "right")]


def _with_note(segments: Segmentation, note: str) -> Segmentation:
    return segments.with_origin(replace(segments.origin, notes=(*segments.origin.notes, note)))


def _places_of(label: str, reference: Segmentation, segments: Segmentation) -> Intervals:
    """Where the reference has this compartment or one of its subcompartments, on the other input's axis."""
    is_part = np.array([own.startswith(label) for own in reference.labels])
    return segments.chroms.move_here(reference.runs.spans[is_part[reference.runs.state]], reference.chroms)[0]
