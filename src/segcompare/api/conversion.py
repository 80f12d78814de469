"""An input as it was understood, in the plainest format."""

from dataclasses import dataclass, replace
from pathlib import Path

from segcompare.core.inputs import DomainSet, InputExtent, Segmentation
from segcompare.core.options import ConvertOptions, ReadOptions
from segcompare.core.origin import Origin
from segcompare.core.prepare import Genome, place_states, scope_of
from segcompare.io import writers
from segcompare.io.emissions import read_emission_table
from segcompare.io.lookups import read_genome
from segcompare.io.readers import read_domain_set, read_segmentation
from segcompare.io.rows import Input


@dataclass(frozen=True, kw_only=True)
class CleanCopy:
    writer: writers.Writer
    description: str
    origin: Origin
    input_paths: list[Path]


def converted_annotation(kind: str, one: Input, options: ConvertOptions) -> CleanCopy:
    genome = read_genome(options)
    read: Segmentation | DomainSet
    if kind == "tads":
        read = read_domain_set(one, genome)
    else:
        read = read_segmentation(one, genome)
        if options.gap_label:
            read = _with_gaps_filled(read, genome, options.gap_label)
    paths = [path for origin in (read.origin, *genome.files.values()) for path in origin.paths]
    return CleanCopy(
        writer=writers.bed(read.to_frame()), description=read.describe(), origin=read.origin, input_paths=paths
    )


def converted_emissions(file: str, options: ReadOptions) -> CleanCopy:
    read = read_emission_table(file, options)
    paths = list(read.origin.paths)
    return CleanCopy(
        writer=writers.tsv(read.to_frame()), description=read.describe(), origin=read.origin, input_paths=paths
    )


def _with_gaps_filled(segments: Segmentation, genome: Genome, gap_label: str) -> Segmentation:
    placed = place_states(segments, scope_of([segments.extent], genome), gap_label)
    extent = InputExtent.of(segments.origin, segments.chroms, placed.runs.spans, segments.bin_size, states=True)
    return replace(segments, extent=extent, runs=placed.runs, labels=placed.labels)
