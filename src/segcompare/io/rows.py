"""From an input to typed rows in bases, each of which knows its line."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import polars as pl

from segcompare.core.inputs import GenomeInput
from segcompare.core.options import ReadOptions, Source
from segcompare.errors import FOR_ONE_SIDE, InputError, flag
from segcompare.io import checks
from segcompare.io.boundary_lists import are_boundaries
from segcompare.io.columns import without_row_names
from segcompare.io.gene_formats import GENE_FORMATS
from segcompare.io.layout import Format, Layout, bed_layout, choose_format
from segcompare.io.reading import Reading, open_tables
from segcompare.io.source import Content
from segcompare.io.state_formats import STATE_FORMATS
from segcompare.io.table import Table
from segcompare.io.tad_formats import INSULATION_FORMATS, TAD_FORMATS
from segcompare.limits import MAX_COORDINATE
from segcompare.units import count_of, first_few, format_bp

_FORMATS = {
    "states": STATE_FORMATS,
    "tads": TAD_FORMATS,
    "genes": GENE_FORMATS,
    "insulation": INSULATION_FORMATS,
    "regions": (Format("bed", "", lambda _: True, bed_layout),),
}
DESIGN_COLUMNS = ("group", "time", "donor", "batch")
_SIDE_FILES = ("regions", "genes", "insulation")
_TEXT_COLUMNS = ("chrom", "label", "color", "strand", "region", "gene_id")
_TELLING_ROWS = 20
_CHROMOSOME_IN_NAME = re.compile(r"chr(?:\d+[LR]?|[XYZW])(?![a-z0-9])", re.I)


class Counting(NamedTuple):
    """A position in bases is (the file's number + shift) x unit. Bins have no unit of their own."""

    unit: int | None
    start_shift: int = 0
    end_shift: int = 0


# After the kinds of --coordinates come those that only formats use.
COUNTINGS = {
    "bed": Counting(1),
    "1-based": Counting(1, start_shift=-1),
    "kb": Counting(10**3),
    "Mb": Counting(10**6),
    "bins": Counting(None),
    "bins-inclusive": Counting(None, end_shift=1),
    "bins-from-1": Counting(None, start_shift=-1),
    "inclusive": Counting(1, end_shift=1),
    "end-starts-last-bin": Counting(1),
    "gff": Counting(1),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Input:
    """Side A, side B or a sample of a cohort, with its cells under the DESIGN_COLUMNS."""

    source: Source | GenomeInput
    options: ReadOptions = field(default_factory=ReadOptions)
    name: str | None = None
    design: Mapping[str, str] = field(default_factory=dict)


def read_rows(source: Source | Content, kind: checks.InputKind, options: ReadOptions) -> tuple[Reading, pl.DataFrame]:
    """The columns part (the index of the file), line, chrom, start and end in bases, and any label and color."""
    reading, tables = open_tables(source, None if kind in _SIDE_FILES else options)
    named_format = options.format or ("bed" if options.columns else None)
    frames = []
    for part, whole_table in enumerate(tables):
        table = whole_table if options.columns else without_row_names(whole_table)
        if kind in ("states", "insulation"):
            table = table.past_masked_bins()
        too_short_to_tell = part > 0 and len(table.sample) < _TELLING_ROWS
        format_ = choose_format(_FORMATS[kind], table, reading.format if too_short_to_tell else named_format)
        if reading.format not in ("", format_.name):
            raise table.error(f"read as {format_.name}, but {reading.parts[0]} as {reading.format}; keep one kind")
        reading.format = format_.name
        if format_.note:
            reading.notes.append(format_.note)
        layout, part_rows = _rows_of(table, format_, kind, options, reading)
        frames.append(part_rows.with_columns(part=pl.lit(part, pl.UInt32)))

    rows = pl.concat(frames, how="diagonal")
    if reading.is_eigenvector:
        reading.format = "eigenvector"
    if rows.is_empty():
        problem = f"no row is of the sample {options.sample}" if options.sample else layout.if_empty
        raise InputError(f"{reading.file}: read as {reading.format}, {problem}")
    if len(frames) > 1:
        _check_one_sample(reading.file, rows, reading.parts)
    if kind == "tads" and not reading.boundaries:
        points = (rows["start"] == rows["end"]).sum() > 0.9 * rows.height
        guessed = layout.columns if options.format is None else None
        if points or (guessed and are_boundaries(reading.file, rows, table, guessed)):
            reading.boundaries = True
            reading.format = "boundaries"
            reading.notes.append(f"read as a list of boundaries (if the rows are domains, give {flag('--format bed')})")
    return reading, rows


def _check_one_sample(folder: str, rows: pl.DataFrame, files: Sequence[str]) -> None:
    """The files of one sample cover different places."""
    extents = rows.group_by("chrom", "part").agg(pl.col("start").min(), pl.col("end").max())
    ordered = sorted(extents.select(pl.col("chrom").cast(pl.String), "start", "end", "part").rows())
    for (chrom, _, end, one), (next_chrom, start, _, other) in pairwise(ordered):
        if chrom == next_chrom and start < end - 1:
            raise InputError(
                f"{folder}: {files[one]} and {files[other]} both cover {chrom}, so the folder holds several samples; "
                f"compare them with `cohort`, or give one file (or, for state by line, {flag('--sample')})"
            )


def _rows_of(
    table: Table, format_: Format[Layout], kind: checks.InputKind, options: ReadOptions, reading: Reading
) -> tuple[Layout, pl.DataFrame]:
    layout = format_.layout(table, options)
    if options.sample and not layout.sample:
        held = f" (its columns are {first_few(table.header, 12)})" if table.header else ""
        raise table.error(f"{flag('--sample')} names {options.sample}, which the file lacks{held}; {FOR_ONE_SIDE}")
    reading.sample = layout.sample or reading.sample
    reading.boundaries = layout.boundaries
    reading.window = layout.window
    if layout.warning:
        reading.warnings.append(layout.warning)
    if layout.is_eigenvector:
        reading.is_eigenvector = True
        reading.notes.append("read as an eigenvector: A where it is positive, and B where it is negative")
    if options.coordinates:
        reading.may_be_corrected = False
    trusted = options.format == "bed" or kind in _SIDE_FILES
    if layout.columns and not options.columns and not trusted:
        checks.check_columns(table, layout.columns, kind, options)

    coordinates = options.coordinates or layout.coordinates or "bed"
    if layout.columns and kind in _SIDE_FILES:  # No option could say it for them.
        coordinates = checks.stated_unit(table, layout.columns) or coordinates
    counting = COUNTINGS[coordinates]
    rows = _parsed(table, format_, layout, kind, options, counting)
    if kind == "states":
        rows = _without_empty_labels(rows, table, reading)
    if counting.unit == 1 and not trusted:
        checks.check_units(table, rows, kind, layout.columns, options)

    chrom = None if "chrom" in rows else _chromosome_of_file(table, reading) or options.chrom
    has_chrom = "chrom" in rows or chrom is not None
    if not has_chrom and kind in _SIDE_FILES:
        raise table.error("names no chromosome; give chromosome, start and end, as in BED")
    if problems := checks.missing_options(options, has_chrom=has_chrom, in_bins=counting.unit is None):
        raise checks.ask(table, problems)
    if chrom is not None:
        rows = rows.with_columns(chrom=pl.lit(chrom, pl.Categorical))
    if coordinates == "end-starts-last-bin":
        reading.bin_size = options.bin_size or math.gcd(*rows["start"], *rows["end"])
        reading.notes.append(f"each end is the start of the last bin, and is moved on by {format_bp(reading.bin_size)}")
    return layout, _in_bases(rows, coordinates, options.bin_size or reading.bin_size)


def _parsed(
    table: Table,
    format_: Format[Layout],
    layout: Layout,
    kind: checks.InputKind,
    options: ReadOptions,
    counting: Counting,
) -> pl.DataFrame:
    """Plain integers are tried first. Any other position sends the file through the slower parser."""
    positions = pl.col("start", "end")
    texts = [name for name in _TEXT_COLUMNS if name in layout.rows.collect_schema()]
    as_categories = pl.col(texts).cast(pl.String).cast(pl.Categorical)
    fixed_unit = counting.unit or 1
    if fixed_unit == 1:
        rows = table.collect(layout.rows.with_columns(positions.cast(pl.Int64, strict=False), as_categories))
    if fixed_unit > 1 or rows["start"].has_nulls() or rows["end"].has_nulls():
        layout = format_.layout(table.as_text_only(), options)
        rows = table.collect(layout.rows.with_columns(_whole_number(positions, fixed_unit), as_categories))
    largest = MAX_COORDINATE if counting.unit else MAX_COORDINATE // (options.bin_size or 1)
    _check(table, layout, rows, kind, options, range(-counting.start_shift, largest + 1))
    return rows.select("line", "start", "end", *texts, "^(value|is_call)$")


def _without_empty_labels(rows: pl.DataFrame, table: Table, reading: Reading) -> pl.DataFrame:
    blank = [label for label in rows["label"].unique().drop_nulls() if not label.strip(' "')]
    if not blank and not rows["label"].has_nulls():
        return rows
    is_empty = rows["label"].is_null() | rows["label"].cast(pl.String).is_in(blank)
    if is_empty.all():
        raise table.error(f"no state label in any row; name the column of the states with {flag('--columns')}")
    lines = rows["line"].filter(is_empty)
    reading.warnings.append(
        f"{count_of(len(lines), 'row')} without a label left as a gap, the first at {table.unit} {lines[0]}"
    )
    return rows.filter(~is_empty)


def _in_bases(rows: pl.DataFrame, coordinates: str, bin_size: int | None) -> pl.DataFrame:
    """`_parsed` has multiplied kb and Mb already, as they may have decimals."""
    if coordinates == "bed":
        return rows
    unit, start_shift, end_shift = COUNTINGS[coordinates]
    if coordinates == "end-starts-last-bin":
        end_shift = bin_size or 0
    elif coordinates == "gff":  # GFF counts from 1, but HiCExplorer and others write BED's numbers into it.
        start_shift = 0 if (rows["start"] % 10 == 0).all() or rows["start"].min() == 0 else -1
    scale = 1 if unit else bin_size or 1
    return rows.with_columns((pl.col("start") + start_shift) * scale, (pl.col("end") + end_shift) * scale)


def _chromosome_of_file(table: Table, reading: Reading) -> str | None:
    """For a file in a folder, from its name."""
    if table.file == reading.file:
        return None
    if named := _CHROMOSOME_IN_NAME.findall(Path(table.file).name):
        reading.notes.append("chromosomes taken from the names of the files")
        return str(named[-1])
    if len(reading.parts) > 1:
        raise table.error("names no chromosome; in a folder, put it in each file's name, as in tads_chr1.txt")
    return None


def _whole_number(cells: pl.Expr, unit: int) -> pl.Expr:
    """Also 5e+05, 200.0 and 1,200,000. In bases not 200.000, which may be either 200 or 200000.

    1,125 is a decimal number in Mb, and also in kb if another position has a comma that cannot mark thousands.
    """
    typed = cells.cast(pl.String).str.strip_chars(' "\u00a0')
    grouped = typed.str.contains(r"^[1-9]\d{0,2}(?:[,'\u2019 \u00a0\u202f]\d{3})+$|^\d{1,3}(?:\.\d{3}){2,}$")
    if unit > 1:
        has_decimal_commas = pl.any_horizontal(typed.str.contains(",") & ~grouped).any() | (unit == 10**6)
        grouped &= ~(has_decimal_commas & typed.str.contains(","))
    plain = pl.when(grouped).then(typed.str.replace_all(r"\D", "")).otherwise(typed.str.replace(",", ".", literal=True))
    value = plain.cast(pl.Float64, strict=False)
    if unit > 1:
        return (value * unit).round().cast(pl.Int64, strict=False)
    whole = (value == value.floor()) & ~typed.str.contains(r"^[1-9]\d{0,2}\.\d{3}$")
    return pl.when(whole).then(value).cast(pl.Int64, strict=False)


def _check(
    table: Table, layout: Layout, rows: pl.DataFrame, kind: checks.InputKind, options: ReadOptions, allowed: range
) -> None:
    """Refuse the first row that cannot be parsed. Where most rows fail alike, the columns are to blame."""
    needed = ["chrom", "start", "end", "label"] if kind == "genes" else ["chrom", "start", "end"]
    is_complete = not any(column.has_nulls() for column in rows if column.name in needed)
    is_in_range = all(rows[column].is_between(allowed[0], allowed[-1]).all() for column in ("start", "end"))
    if is_complete and is_in_range and "invalid" not in rows:
        return
    problems = {}
    for column in ("start", "end"):
        value = pl.col(column)
        problems[f"the {column} is {{{column}}}, not a plain whole number"] = value.is_null()
        problems[f"the {column} is {{{column}}}; a position cannot be negative"] = value < 0
        problems[f"the {column} is {{{column}}}, over the limit of {allowed[-1]:,}"] = value > allowed[-1]
        problems[f"the {column} is {{{column}}}, but {flag('--coordinates')} counts from 1"] = value < allowed[0]
    if "chrom" in rows:
        problems["the chromosome is missing"] = pl.col("chrom").is_null()
    if kind == "genes":
        problems["the gene's name is missing"] = pl.col("label").is_null()
    if "invalid" in rows:
        problems[layout.problem] = pl.col("invalid")
    bad = rows.with_row_index().filter(pl.any_horizontal(problems.values())).head(1)
    if not bad.height:
        return

    problem = next(message for message, test in problems.items() if bad.select(test).item())
    line = bad["line"][0]
    if problem == layout.problem:
        raise table.error(problem, line)
    cells = table.collect(layout.rows.select("start", "end").slice(bad["index"][0], 1)).row(0, named=True)
    finding = problem.format(
        **{name: "empty" if cell is None else repr(str(cell)[:40]) for name, cell in cells.items()}
    )
    alike = rows.select(problems[problem].sum()).item()
    if alike == 1:
        raise table.error(f"{finding}; correct or remove the row", line)
    if 2 * alike <= rows.height:
        raise table.error(f"{finding}, as in {alike:,} of {rows.height:,} rows; correct or remove these rows", line)
    finding = f"{alike:,} of {rows.height:,} rows fail alike (in {table.unit} {line}, {finding})"
    if kind in _SIDE_FILES or layout.columns is None:
        raise table.error(f"{finding}; check that its columns are chromosome, start and end, in bases")
    raise checks.ask_for_columns(table, finding, layout.columns, kind, options)
