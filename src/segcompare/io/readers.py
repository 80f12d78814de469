"""From typed rows to a segmentation or a TAD set."""

import os
from dataclasses import replace
from typing import cast

import numpy as np
import polars as pl

from segcompare.core.arrays import Codes, differs_from_previous, last_of_runs
from segcompare.core.chromosomes import chromosome_of, occupied
from segcompare.core.grid import bin_size_of_boundaries, infer_bin_size
from segcompare.core.inputs import DomainSet, InputExtent, Segmentation, Transcripts
from segcompare.core.intervals import Intervals, covered_by
from segcompare.core.labels import natural_order
from segcompare.core.lift import lift_domains, lift_states
from segcompare.core.options import ReadOptions, Source
from segcompare.core.palette import parse_color
from segcompare.core.prepare import Genome
from segcompare.core.runs import Runs
from segcompare.core.signal import Signal
from segcompare.core.transform import renamed
from segcompare.errors import InputError, UsageError, flag
from segcompare.io.chain import read_chain
from segcompare.io.checks import check_labels
from segcompare.io.coordinates import TOLERATED_SHARE, Placed, between_midpoints, factorise, on_genome, place
from segcompare.io.gene_formats import without_exons
from segcompare.io.lookups import read_label_map
from segcompare.io.reading import Reading
from segcompare.io.rows import Input, read_rows
from segcompare.io.source import load
from segcompare.io.tad_formats import NONE_CALLED
from segcompare.limits import MAX_LABELS
from segcompare.units import count_of, first_few, format_bp


def read_domain_set(one: Input, genome: Genome) -> DomainSet:
    source, options = one.source, one.options
    if options.label_map is not None:
        raise UsageError(f"{flag('--label-map')} is for states")
    before_lift = genome if options.chain is None else Genome(aliases=genome.aliases)  # The sizes are of the new build.
    if isinstance(source, DomainSet):
        domains = on_genome(source, before_lift, options.bin_size)
    else:
        domains = _domain_set(cast(Source, source), options, before_lift)
    if options.insulation is not None:
        domains = _with_insulation(domains, options.insulation, options.window, Genome(aliases=genome.aliases))
    if options.chain is not None:
        domains = on_genome(lift_domains(domains, read_chain(options.chain, genome.aliases)), genome)
    return domains


def read_segmentation(one: Input, genome: Genome) -> Segmentation:
    source, options = one.source, one.options
    if options.insulation is not None:
        raise UsageError(f"{flag('--insulation')} is for TADs")
    before_lift = genome if options.chain is None else Genome(aliases=genome.aliases)
    if isinstance(source, Segmentation):
        segments = on_genome(source, before_lift, options.bin_size)
    else:
        segments = _segmentation(cast(Source, source), options, before_lift)
    if options.label_map is not None:
        origin, label_map = read_label_map(options.label_map)
        segments = renamed(segments, label_map, origin)
    if options.chain is not None:
        segments = on_genome(lift_states(segments, read_chain(options.chain, genome.aliases)), genome)
    return segments


def _domain_set(source: Source, options: ReadOptions, genome: Genome) -> DomainSet:
    reading, rows = read_rows(source, "tads", options)
    placed = place(reading, rows, genome)
    calls, signal = placed.spans, None
    if "is_call" in rows:
        calls = calls[rows["is_call"].to_numpy()[placed.rows]]
        if not len(calls):
            raise InputError(f"{reading.file}: {NONE_CALLED}")
        if "value" in rows and len(calls) < len(placed.spans):  # A table may have been cut down to its boundaries.
            signal = _signal(reading, rows, placed)
    spans = calls.sorted_distinct()
    if duplicates := len(calls) - len(spans):
        reading.left_out["duplicate_rows"] = duplicates
        reading.warnings.append(f"{count_of(duplicates, 'duplicate row')} left out")
    bin_size = options.bin_size or reading.bin_size
    if reading.boundaries:
        boundaries, spans = spans, between_midpoints(spans)
        reading.notes.append(f"{len(spans):,} domains run between the midpoints of neighbouring boundaries")
        if not len(spans):
            raise InputError(f"{reading.file}: no chromosome has two boundaries, so there is no domain")
        bin_size = bin_size or bin_size_of_boundaries(boundaries, spans)
    chroms, spans = occupied(placed.chroms, spans)
    extent = InputExtent.of(reading.origin(), chroms, spans, bin_size, states=False)
    return DomainSet(extent=replace(extent, signal=signal and signal.moved(placed.chroms, chroms)), spans=spans)


def _with_insulation(domains: DomainSet, source: Source, window: int | None, genome: Genome) -> DomainSet:
    reading, rows = read_rows(source, "insulation", ReadOptions({"window": window}))
    placed = place(reading, rows, genome)
    signal = _signal(reading, rows, placed)
    signal = replace(signal.moved(placed.chroms, domains.chroms), window=signal.window or window)
    if not covered_by(domains.spans, signal.bins).any():
        raise InputError(
            f"{reading.file}: has no score where {domains.origin.file} has domains (it has "
            f"{first_few(placed.chroms.names)}); give the insulation of the same sample"
        )
    if 2 * len(signal.bins.merged()) > len(signal.bins):
        raise InputError(f"{reading.file}: its rows lie apart, as boundaries do; give the insulation of every bin")
    origin = domains.origin.after("insulation", reading.origin(), f"insulation from {reading.origin().file_name}", {})
    return replace(domains, extent=replace(domains.extent, origin=origin, signal=signal))


def _signal(reading: Reading, rows: pl.DataFrame, placed: Placed) -> Signal:
    bins, values = placed.spans, rows["value"].to_numpy()[placed.rows]
    repeated = np.flatnonzero(bins.start[1:] == bins.start[:-1])
    if (values[repeated] != values[repeated + 1]).any():
        raise InputError(
            f"{reading.file} {placed.where(placed.rows[repeated[0] + 1])}: this bin has a second value; keep one"
        )
    # Windows that slide end where the next one starts.
    bins = Intervals(bins.start, np.minimum(bins.end, np.append(bins.start[1:], bins.end[-1])))
    has_value = np.isfinite(values) & (bins.size > 0)
    bin_size = int(np.quantile(bins.size[bins.size > 0], 0.5, method="higher"))
    return Signal(bins=bins[has_value], values=values[has_value], bin_size=bin_size, window=reading.window)


def _segmentation(source: Source, options: ReadOptions, genome: Genome) -> Segmentation:
    reading, rows = read_rows(source, "states", options)
    placed = place(reading, rows, genome)
    labels, state = _labels(reading, rows["label"])
    if reading.checksums and not (options.format or options.columns or options.label_map is not None):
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
    bin_size = options.bin_size or (infer_bin_size(placed.spans) if reading.is_eigenvector else None)
    extent = InputExtent.of(reading.origin(), chroms, spans, bin_size, states=True)
    if reading.is_eigenvector:
        if len(labels) < 2 and options.format is None:
            raise InputError(
                f"{reading.file}: the labels are measurements of one sign; name the column of the states with "
                f"{flag('--columns')}"
            )
        regions, signal = _sign_regions(rows, placed), _signal(reading, rows, placed)
        extent = replace(
            extent, sign_regions=regions.moved(placed.chroms, chroms), signal=signal.moved(placed.chroms, chroms)
        )
    return Segmentation(extent=extent, runs=Runs(spans, runs.state), labels=labels, colors=_colors(rows))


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
    merged, conflicts = runs.conflicts()
    if not len(conflicts):
        return merged
    covering = np.flatnonzero((runs.spans.start <= conflicts.start[0]) & (runs.spans.end > conflicts.start[0]))
    covering = covering[np.argsort(placed.rows[covering])]
    one = covering[0]
    other = covering[runs.state[covering] != runs.state[one]][0]
    shown = [
        f"{placed.chroms.describe(runs.spans.start[i], runs.spans.end[i])} {labels[runs.state[i]]}"
        for i in (one, other)
    ]
    clash = f"{placed.where(placed.rows[other])}: {shown[1]} overlaps {shown[0]} ({placed.where(placed.rows[one])})"
    if conflicts.total > TOLERATED_SHARE * merged.spans.merged().total:
        raise InputError(
            f"{reading.file} {clash}, and {format_bp(conflicts.total)} in all (over 1%) have two labels; "
            "a segmentation gives each base one state: compare nested domains with `tads`"
        )
    reading.left_out["conflicting_bp"] = conflicts.total
    reading.warnings.append(f"{conflicts.total:,} bp with two labels left out, the first at {clash}")
    return merged.clipped(conflicts.complement())
