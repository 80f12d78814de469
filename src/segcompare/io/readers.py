"""From typed rows to a segmentation or a TAD set."""

import os
from dataclasses import replace
from typing import TypeVar, cast

import numpy as np
import polars as pl

from segcompare.core.arrays import Codes, differs_from_previous, last_of_runs
from segcompare.core.chromosomes import chromosome_of, occupied
from segcompare.core.grid import bin_size_of_boundaries, infer_bin_size
from segcompare.core.inputs import Annotation, DomainSet, Features, InputExtent, Segmentation, Transcripts
from segcompare.core.intervals import Intervals
from segcompare.core.labels import natural_order
from segcompare.core.lift import lift_domains, lift_states
from segcompare.core.options import ReadOptions, Source
from segcompare.core.palette import parse_color
from segcompare.core.prepare import Genome
from segcompare.core.runs import Runs
from segcompare.core.transform import renamed
from segcompare.errors import InputError, UsageError
from segcompare.io.chain import read_chain
from segcompare.io.checks import InputKind, check_labels
from segcompare.io.coordinates import TOLERATED_SHARE, Placed, between_midpoints, factorise, place
from segcompare.io.gene_formats import without_exons
from segcompare.io.lookups import read_label_map, read_regions
from segcompare.io.reading import Reading
from segcompare.io.rows import Input, Rows, read_rows
from segcompare.io.source import load
from segcompare.limits import MAX_LABELS
from segcompare.units import count_of, format_bp

Read = TypeVar("Read", bound=Annotation)


def read_domain_set(one: Input, genome: Genome) -> DomainSet:
    if one.options.label_map is not None:
        raise UsageError("--label-map is for states")
    if one.options.chain is None:
        return _domain_set(one, genome)
    domains = _domain_set(one, Genome(aliases=genome.aliases))  # The sizes are those of the new build.
    lifted = lift_domains(domains, read_chain(one.options.chain, genome.aliases))
    return _domain_set(Input(source=lifted), Genome(sizes=genome.sizes))


def read_segmentation(one: Input, genome: Genome) -> Segmentation:
    options = one.options
    segments = _segmentation(one, genome if options.chain is None else Genome(aliases=genome.aliases))
    if options.label_map is not None:
        origin, label_map = read_label_map(options.label_map)
        segments = renamed(segments, label_map, origin)
    if options.chain is not None:
        lifted = lift_states(segments, read_chain(options.chain, genome.aliases))
        segments = _segmentation(Input(source=lifted), Genome(sizes=genome.sizes))
    return segments


def _domain_set(one: Input, genome: Genome) -> DomainSet:
    if isinstance(one.source, DomainSet):
        earlier = one.source
        again = _domain_set(_as_frame(earlier.to_frame()), genome) if genome.renames_or_clips else earlier
        return _with_history(again, earlier, one.options)
    reading, rows = _rows(one, "tads")
    placed = place(reading, rows, genome)
    spans = placed.spans.sorted_distinct()
    if duplicates := len(placed.spans) - len(spans):
        reading.left_out["duplicate_rows"] = duplicates
        reading.warnings.append(f"{count_of(duplicates, 'duplicate row')} left out")
    bin_size = one.options.bin_size or reading.bin_size
    if reading.boundaries:
        boundaries, spans = spans, between_midpoints(spans)
        reading.notes.append(f"{len(spans):,} domains run between the midpoints of neighbouring boundaries")
        if not len(spans):
            raise InputError(f"{reading.file}: no chromosome has two boundaries, so there is no domain")
        bin_size = bin_size or bin_size_of_boundaries(boundaries, spans)
    chroms, spans = occupied(placed.chroms, spans)
    extent = InputExtent.of(reading.origin(), chroms, spans, bin_size, states=False)
    return DomainSet(extent=extent, spans=spans)


def _segmentation(one: Input, genome: Genome) -> Segmentation:
    if isinstance(one.source, Segmentation):
        earlier = one.source
        again = _segmentation(_as_frame(earlier.to_frame()), genome) if genome.renames_or_clips else earlier
        return _with_history(replace(again, colors=earlier.colors, label_maps=earlier.label_maps), earlier, one.options)
    reading, rows = _rows(one, "states")
    placed = place(reading, rows, genome)
    labels, state = _labels(reading, rows["label"])
    if reading.checksums and not (one.options.format or one.options.columns or one.options.label_map is not None):
        check_labels(reading.file, labels, len(rows))
    runs = Runs(placed.spans, state[placed.rows])
    if not runs.spans.disjoint:
        runs = _without_conflicts(reading, runs, placed, labels)
    runs = runs.joined()
    if len(runs) < len(rows):
        used = np.bincount(runs.state, minlength=len(labels)) > 0
        labels = tuple(label for label, kept in zip(labels, used, strict=True) if kept)
        runs = Runs(runs.spans, (np.cumsum(used) - 1).astype(np.uint16)[runs.state])
    chroms, spans = occupied(placed.chroms, runs.spans)
    bin_size = one.options.bin_size or (infer_bin_size(placed.spans) if reading.is_eigenvector else None)
    extent = InputExtent.of(reading.origin(), chroms, spans, bin_size, states=True)
    if reading.is_eigenvector:
        if len(labels) < 2 and one.options.format is None:
            raise InputError(
                f"{reading.file}: the labels are measurements of one sign; name the column of the states with --columns"
            )
        extent = replace(extent, sign_regions=_sign_regions(rows, placed).moved(placed.chroms, chroms))
    return Segmentation(extent=extent, runs=Runs(spans, runs.state), labels=labels, colors=_colors(rows))


def read_features(source: Source, genome: Genome) -> Features:
    regions = read_regions(source, genome)
    chroms, spans = occupied(regions.chroms, regions.spans)
    return Features(extent=InputExtent.of(regions.origin, chroms, spans, 1, states=False), spans=spans)


def read_transcripts(source: Source, genome: Genome) -> Transcripts:
    content = load(os.fspath(source), without_exons) if isinstance(source, str | os.PathLike) else source
    reading, rows = read_rows(content, "genes", ReadOptions())
    reading.may_be_corrected = False
    placed = place(reading, rows, genome)
    factorise(rows["label"], reading.file)  # It refuses names that are too long.
    rows = rows[placed.rows]
    chroms, spans = occupied(placed.chroms, placed.spans)
    strand = rows["strand"].cast(pl.String).str.strip_chars()
    if not strand.str.contains("[-+1]").any():
        reading.warnings.append(
            "the genes have no strand, so any promoter is put at the lower end; add a column of strands"
        )
    return Transcripts(
        extent=InputExtent.of(reading.origin(), chroms, spans, 1, states=False),
        spans=spans,
        gene=rows["label"].cast(pl.String).str.strip_chars(),
        gene_id=rows.get_column("gene_id", default=pl.repeat(None, rows.height, eager=True)).cast(pl.String),
        on_minus_strand=strand.str.starts_with("-").to_numpy(),
    )


def _rows(one: Input, kind: InputKind) -> Rows:
    return one.parsed.take() if one.parsed else read_rows(cast(Source, one.source), kind, one.options)


def _as_frame(rows: pl.DataFrame) -> Input:
    return Input(source=rows, options=ReadOptions(format="bed", coordinates="bed"))


def _with_history(again: Read, earlier: Read, options: ReadOptions) -> Read:
    """An object that is read once more keeps its origin and its bin size."""
    extent = earlier.extent
    if again.extent is not extent:
        warnings = extent.origin.warnings + again.origin.warnings
        origin = replace(extent.origin, warnings=warnings, left_out=extent.origin.left_out | again.origin.left_out)
        extent = extent.measured_as(replace(again.extent, origin=origin))
    if options.bin_size:
        extent = replace(extent, bin_size=options.bin_size, bin_size_assumed=False)
    return replace(again, extent=extent)


def _sign_regions(rows: pl.DataFrame, placed: Placed) -> Runs:
    """Each chromosome, or each of its arms where the table names regions."""
    first = differs_from_previous(chromosome_of(placed.spans.start))
    if "region" in rows:
        first |= differs_from_previous(rows["region"].to_physical().fill_null(0).to_numpy()[placed.rows])
    spans = Intervals(placed.spans.start[first], placed.spans.end[last_of_runs(first)])
    return Runs(spans, np.arange(len(spans)))


def _labels(reading: Reading, column: pl.Series) -> tuple[tuple[str, ...], Codes]:
    texts, ids, row_ids = factorise(column, reading.file)
    if len(texts) > MAX_LABELS:
        raise InputError(
            f"{reading.file}: {len(texts):,} different labels, over the limit of {MAX_LABELS:,}; "
            "check that the fourth column holds states, not ids or scores"
        )
    labels = natural_order(set(texts))
    code = {label: index for index, label in enumerate(labels)}
    code_of_id = np.zeros(int(ids.max()) + 1, dtype=np.uint16)
    code_of_id[ids] = [code[text] for text in texts]
    return labels, code_of_id[row_ids]


def _colors(rows: pl.DataFrame) -> dict[str, str]:
    """Each label's first colour, as #rrggbb."""
    if "color" not in rows:
        return {}
    first = rows.group_by("label").agg(pl.col("color").first()).drop_nulls().rows()
    return {label.strip(): color for label, typed in first if (color := parse_color(typed))}


def _without_conflicts(reading: Reading, runs: Runs, placed: Placed, labels: tuple[str, ...]) -> Runs:
    """Join overlapping rows of one label, and leave out the bases that have two labels."""
    merged, contested = runs.contested()
    if not len(contested):
        return merged
    covering = np.flatnonzero((runs.spans.start <= contested.start[0]) & (runs.spans.end > contested.start[0]))
    covering = covering[np.argsort(placed.rows[covering])]
    one = covering[0]
    other = covering[runs.state[covering] != runs.state[one]][0]
    shown = [
        f"{placed.chroms.describe(runs.spans.start[i], runs.spans.end[i])} {labels[runs.state[i]]}"
        for i in (one, other)
    ]
    clash = f"{placed.where(placed.rows[other])}: {shown[1]} overlaps {shown[0]} ({placed.where(placed.rows[one])})"
    if contested.total > TOLERATED_SHARE * merged.spans.merged().total:
        raise InputError(
            f"{reading.file} {clash}, and {format_bp(contested.total)} in all (over 1%) have two labels; "
            "a segmentation gives each base one state: compare nested domains with `tads`"
        )
    reading.left_out["conflicting_bp"] = contested.total
    reading.warnings.append(f"{contested.total:,} bp with two labels left out, the first at {clash}")
    return merged.clipped(contested.complement())
