"""An input as it was understood, in the plainest format."""

from dataclasses import replace
from pathlib import Path

from segcompare.core.inputs import DomainSet, Emissions, InputExtent, Segmentation
from segcompare.core.options import Given, MatchOptions, ReadOptions
from segcompare.core.prepare import place_states, scope_of
from segcompare.errors import UsageError, flag
from segcompare.io.emissions import read_emission_table
from segcompare.io.lookups import read_genome
from segcompare.io.readers import read_domain_set, read_segmentation
from segcompare.io.rows import Input


def converted(kind: str, file: str, given: Given) -> tuple[Segmentation | DomainSet | Emissions, list[Path]]:
    """Also every file that was read."""
    options = MatchOptions(given)
    if options.gap_label is not None and kind != "states":
        raise UsageError(f"{flag('--gap-label')} is for states")
    one, genome = Input(source=file, options=ReadOptions(given)), read_genome(options)
    read: Segmentation | DomainSet | Emissions
    if kind == "emissions":
        read = read_emission_table(file, one.options)
    elif kind == "tads":
        read = read_domain_set(one, genome)
    else:
        read = read_segmentation(one, genome)
        if options.gap_label:
            placed = place_states(read, scope_of([read.extent], genome), options.gap_label)
            extent = InputExtent.of(read.origin, read.chroms, placed.runs.spans, read.bin_size, states=True)
            read = replace(read, extent=extent, runs=placed.runs, labels=placed.labels)
    return read, [path for origin in (read.origin, *genome.files.values()) for path in origin.paths]
