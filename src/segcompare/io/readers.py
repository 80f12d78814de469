"""From typed rows to a segmentation or a TAD set."""

import os
from dataclasses import replace
from typing import TypeVar, cast

import numpy as np
import polars as pl

from segcompare.core.arrays import Codes
from segcompare.core.grid import bin_size_of_boundaries
from segcompare.core.inputs import Annotation, DomainSet, Features, InputExtent, Segmentation, Transcripts
from segcompare.core.intervals import Intervals
from segcompare.core.labels import natural_order
from segcompare.core.options import ReadOptions, Source
from segcompare.core.palette import parse_color
from segcompare.core.prepare import Genome
from segcompare.core.runs import Runs, Widening
from segcompare.errors import InputError
from segcompare.io.checks import Content, check_labels
from segcompare.io.coordinates import (
    TOLERATED_SHARE,
    Placed,
    between_midpoints,
    factorise,
    occupied,
    place,
)
from segcompare.io.gene_formats import without_exons
from segcompare.io.lookups import read_regions
from segcompare.io.reading import Reading
from segcompare.io.rows import Input, Rows, read_rows
from segcompare.io.source import load
from segcompare.limits import MAX_LABELS
from segcompare.units import count_of, format_bp

Read = TypeVar("Read", bound=Annotation)


def read_domain_set(one: Input, genome: Genome) -> DomainSet:
    if isinstance(one.source, DomainSet):
        earlier = one.source
        again = read_domain_set(_as_frame(earlier.to_frame()), genome) if genome.renames_or_clips else earlier
        return _with_history(again, earlier, one.options)
    reading, rows = _rows(one, "tads")
    placed = place(reading, rows, genome)
    spans = placed.spans.sorted_distinct()
    if duplicates := len(placed.spans) - len(spans):
        reading.left_out["duplicate_rows"] = duplicates
        reading.warnings.append(f"{count_of(duplicates, 'duplicate row')} left out")
    bin_size = one.options.bin_size or reading.bin_size
    if reading.boundaries:
        reading.notes.append(f"domains run between the midpoints of {len(spans):,} neighbouring boundaries")
        boundaries, spans = spans, between_midpoints(spans)
        if not len(spans):
            raise InputError(f"{reading.file}: no chromosome has two boundaries, so there is no domain")
        bin_size = bin_size or bin_size_of_boundaries(boundaries, spans)
    chroms, spans = occupied(placed.chroms, spans)
    extent = InputExtent.of(reading.origin(), chroms, spans, bin_size, states=False)
    return DomainSet(extent=extent, spans=spans)


def read_segmentation(one: Input, genome: Genome) -> Segmentation:
    if isinstance(one.source, Segmentation):
        earlier = one.source
        again = read_segmentation(_as_frame(earlier.to_frame()), genome) if genome.renames_or_clips else earlier
        return _with_history(replace(again, colors=earlier.colors), earlier, one.options)
    reading, rows = _rows(one, "states")
    placed = place(reading, rows, genome)
    labels, state = _labels(reading, rows["label"], placed)
    if reading.checksums and not (one.options.format or one.options.columns):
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
    extent = InputExtent.of(reading.origin(), chroms, spans, one.options.bin_size, states=True)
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
    return Transcripts(
        extent=InputExtent.of(reading.origin(), chroms, spans, 1, states=False),
        spans=spans,
        gene=rows["label"].cast(pl.String).str.strip_chars(),
        on_minus_strand=(rows["strand"] == "-").to_numpy(),
    )


def _rows(one: Input, content: Content) -> Rows:
    return one.parsed.take() if one.parsed else read_rows(cast(Source, one.source), content, one.options)


def _as_frame(rows: pl.DataFrame) -> Input:
    return Input(source=rows, options=ReadOptions(format="bed"))


def _with_history(again: Read, earlier: Read, options: ReadOptions) -> Read:
    """An object that is read once more keeps its origin and its bin size."""
    origin = earlier.origin
    if again.origin is not origin:
        warnings = origin.warnings + again.origin.warnings
        origin = replace(origin, warnings=warnings, left_out=origin.left_out | again.origin.left_out)
    assumed = earlier.extent.bin_size_assumed and not options.bin_size
    extent = replace(
        again.extent, origin=origin, bin_size=options.bin_size or earlier.bin_size, bin_size_assumed=assumed
    )
    return replace(again, extent=extent)


def _labels(reading: Reading, column: pl.Series, placed: Placed) -> tuple[tuple[str, ...], Codes]:
    texts, ids, row_ids = factorise(column, reading.file)
    if len(texts) > MAX_LABELS:
        raise InputError(
            f"{reading.file}: {len(texts):,} different labels, over the limit of {MAX_LABELS:,}; "
            "check that the fourth column holds states, not ids or scores"
        )
    if "" in texts:
        row = int(np.argmax(row_ids == ids[texts.index("")]))
        raise InputError(f"{reading.file} {placed.where(row)}: the state label is missing; correct or remove the row")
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
    merged = Widening(runs).by(0)
    spans = merged.spans
    reach = np.maximum.accumulate(spans.end)
    contested = Intervals(spans.start[1:], np.minimum(spans.end[1:], reach[:-1])).without_empty().merged()
    if not len(contested):
        return merged
    covering = np.flatnonzero((runs.spans.start <= contested.start[0]) & (runs.spans.end > contested.start[0]))
    covering = covering[np.argsort(placed.rows[covering])]
    one, other = covering[0], covering[runs.state[covering] != runs.state[covering[0]]][0]
    shown = [
        f"{placed.chroms.describe(runs.spans.start[i], runs.spans.end[i])} {labels[runs.state[i]]}"
        for i in (one, other)
    ]
    clash = f"{placed.where(placed.rows[other])}: {shown[1]} overlaps {shown[0]} ({placed.where(placed.rows[one])})"
    if contested.total > TOLERATED_SHARE * spans.merged().total:
        raise InputError(
            f"{reading.file} {clash}, and {format_bp(contested.total)} in all (over 1%) have two labels; "
            "a segmentation gives each base one state: compare nested domains with `tads`"
        )
    reading.left_out["conflicting_bp"] = contested.total
    reading.warnings.append(f"{contested.total:,} bp with two labels left out, the first at {clash}")
    return merged.clipped(contested.complement())
