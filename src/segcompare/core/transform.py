"""Changing a segmentation's labels by a label map."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segcompare.core.chromosomes import occupied
from segcompare.core.inputs import AppliedLabelMap, InputExtent, Segmentation
from segcompare.core.labels import LabelMap, natural_order
from segcompare.core.origin import Origin
from segcompare.core.runs import Runs
from segcompare.errors import InputError
from segcompare.units import count_of, first_few, format_bp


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
    extent = segments.extent.with_measures_of(InputExtent.of(origin, chroms, spans, segments.bin_size, states=True))
    return Segmentation(
        extent=extent if len(labels) == 2 else replace(extent, sign_regions=None, signal=None),  # A and B may be gone.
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
