"""From a file, folder or frame to typed rows, each of which knows its line. Needs Polars, but not NumPy."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from segcompare.core.options import ReadOptions, Source
from segcompare.core.origin import Origin
from segcompare.core.threads import Background
from segcompare.errors import InputError
from segcompare.io.layout import Format, Layout, choose_format, without_row_names
from segcompare.io.source import Content, contents, shown
from segcompare.io.table import Table, table_of_file, table_of_frame
from segcompare.limits import MAX_COORDINATE
from segcompare.units import count_of

if TYPE_CHECKING:
    from segcompare.core.inputs import Annotation

_TELLING_ROWS = 20
_EXTENSIONS = re.compile(
    r"(?:\.(?:gz|bgz|zip|bed\d*|bedpe|bb|bigbed|txt|tsv|csv|tab|xlsx|domains?|tads?|state|para))+$|\.[a-z]{1,4}$", re.I
)
_CHROMOSOME_IN_NAME = re.compile(r"chr(?:\d+[LR]?|[XYZW])(?![a-z0-9])", re.I)


@dataclass
class Reading:
    """The account that is kept while one input is read."""

    file: str
    name: str
    paths: tuple[Path, ...] = ()
    parts: list[str] = field(default_factory=list)
    checksums: list[str] = field(default_factory=list)
    format: str = ""
    sample: str | None = None
    boundaries: bool = False
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)

    def origin(self) -> Origin:
        checksum = self.checksums[0] if self.checksums else None
        if len(self.checksums) > 1:
            checksum = "sha256:" + hashlib.sha256("".join(self.checksums).encode()).hexdigest()
        return Origin(
            name=self.sample or self.name,
            file=self.file,
            checksum=checksum,
            format=self.format,
            paths=self.paths,
            notes=tuple(dict.fromkeys(self.notes)),
            warnings=tuple(self.warnings),
            left_out=self.left_out,
            sample=self.sample,
        )


def open_tables(source: Source | Content, *, numeric: bool = True) -> tuple[Reading, Iterator[Table]]:
    """A table per file of the source."""
    if not isinstance(source, str | os.PathLike | Content):
        return Reading("frame", "frame", parts=["frame"]), iter([table_of_frame(source, "frame")])
    file = source.file if isinstance(source, Content) else shown(os.fspath(source))
    files = iter([source]) if isinstance(source, Content) else contents(os.fspath(source))
    stem = Path(file).name or shown(Path(file).resolve().name)
    reading = Reading(file, _EXTENSIONS.sub("", stem) or stem)

    def tables() -> Iterator[Table]:
        for content in files:
            reading.parts.append(content.file)
            reading.checksums.append(content.checksum)
            reading.paths += (content.path,)
            table = table_of_file(content, numeric=numeric)
            if table.dialect and table.dialect.titles:
                reading.notes.append(f"{count_of(table.dialect.titles, 'line')} of text above the table skipped")
            yield table

    return reading, tables()


def open_table(source: Source, *, numeric: bool = True) -> tuple[Reading, Table]:
    reading, tables = open_tables(source, numeric=numeric)
    table = next(tables)
    if table.file != reading.file:
        raise InputError(f"{reading.file}: this is a folder; give one file")
    return reading, table


class Rows(NamedTuple):
    """The columns part (the index of the file), line, chrom, start and end in bases, and any label and color."""

    reading: Reading
    frame: pl.DataFrame


@dataclass(frozen=True, eq=False, kw_only=True)
class Input:
    """Side A, side B or a sample of a cohort. `parsed` is set where the command has begun to read it."""

    source: "Source | Annotation"
    options: ReadOptions = field(default_factory=ReadOptions)
    name: str | None = None
    group: str | None = None
    parsed: Background[Rows] | None = None


def read_rows(source: Source | Content, formats: Sequence[Format[Layout]], options: ReadOptions) -> Rows:
    reading, tables = open_tables(source)
    frames = []
    for part, table in enumerate(map(without_row_names, tables)):
        too_short_to_tell = part and len(table.sample) < _TELLING_ROWS
        format_ = choose_format(formats, table, reading.format if too_short_to_tell else options.format)
        if reading.format not in ("", format_.name):
            raise table.error(f"read as {format_.name}, but {reading.parts[0]} as {reading.format}; keep one kind")
        reading.format = format_.name
        reading.notes += [format_.note] if format_.note else []
        frames.append(_rows_of(table, format_, options, reading).with_columns(part=pl.lit(part, pl.UInt32)))
    rows = pl.concat(frames, how="diagonal")
    if rows.is_empty():
        advice = f"no row is of the sample {options.sample}" if options.sample else "no row holds an interval"
        raise InputError(f"{reading.file}: read as {reading.format}, {advice}")
    return Rows(reading, rows)


def _rows_of(table: Table, format_: Format[Layout], options: ReadOptions, reading: Reading) -> pl.DataFrame:
    """Plain integers are tried first. Any other coordinate sends the file through the slower parser."""
    coordinates = pl.col("start", "end")
    attempts = (table, coordinates.cast(pl.Int64, strict=False)), (table.as_text_only(), _whole_number(coordinates))
    for version, parsed in attempts:
        layout = _completed(table, format_.layout(version, options), options, reading)
        texts = [name for name in ("chrom", "label", "color") if name in layout.rows.collect_schema()]
        rows = table.collect(layout.rows.with_columns(parsed, pl.col(texts).cast(pl.String).cast(pl.Categorical)))
        if not (rows["start"].has_nulls() or rows["end"].has_nulls()):
            break
    reading.boundaries, reading.sample = layout.boundaries, layout.sample
    if options.sample and not layout.sample:
        reading.notes.append(f"--sample is not used, as no column is named {options.sample}")
    scale = (options.bin_size or 1) if layout.in_bins else 1
    _check(table, layout, rows, MAX_COORDINATE // scale)
    if layout.in_bins or layout.inclusive_ends:
        rows = rows.with_columns(pl.col("start") * scale, (pl.col("end") + int(layout.inclusive_ends)) * scale)
    return rows.select("line", "start", "end", *texts)


def _completed(table: Table, layout: Layout, options: ReadOptions, reading: Reading) -> Layout:
    """The layout with its chromosome, once no option is missing."""
    missing = {}
    if "chrom" not in layout.rows.collect_schema():
        chrom, in_folder = options.chrom, table.file != reading.file
        if in_folder and (named := _CHROMOSOME_IN_NAME.findall(Path(table.file).name)):
            chrom = named[-1]
            reading.notes.append("chromosomes taken from the names of the files")
        elif in_folder and len(reading.parts) > 1:
            raise table.error("names no chromosome; in a folder, put it in each file's name, as in tads_chr1.txt")
        if chrom is None:
            missing["--chrom"] = "names no chromosome"
        layout = replace(layout, rows=layout.rows.with_columns(chrom=pl.lit(chrom, pl.String)))
    if layout.in_bins and options.bin_size is None:
        missing["--bin-size"] = "counts in bins of unknown size"
    if missing:
        raise table.error(
            f"read as {reading.format}, it {' and '.join(missing.values())}; give {' and '.join(missing)} "
            "(with -a or -b for one side of a pair)"
        )
    return layout


def _whole_number(cells: pl.Expr) -> pl.Expr:
    """Also 5e+05, 200.0 and 1,200,000. Not 200.000, which may be either 200 or 200000."""
    typed = cells.cast(pl.String).str.strip_chars(' "\u00a0')
    grouped = typed.str.contains(r"^\d{1,3}(?:[,'\u2019 \u00a0\u202f]\d{3})+$|^\d{1,3}(?:\.\d{3}){2,}$")
    plain = pl.when(grouped).then(typed.str.replace_all(r"\D", "")).otherwise(typed.str.replace(",", ".", literal=True))
    value = plain.cast(pl.Float64, strict=False)
    whole = (value == value.floor()) & ~typed.str.contains(r"^[1-9]\d{0,2}\.\d{3}$")
    return pl.when(whole).then(value).cast(pl.Int64, strict=False)


def _check(table: Table, layout: Layout, rows: pl.DataFrame, largest: int) -> None:
    """Refuse the first row that cannot be parsed."""
    whole = not any(column.has_nulls() for column in rows if column.name != "color") and "invalid" not in rows
    if whole and all(rows[column].is_between(0, largest).all() for column in ("start", "end")):
        return
    problems = {}
    for column in ("start", "end"):
        value = pl.col(column)
        problems[f"the {column} is {{{column}}}, not a plain whole number"] = value.is_null()
        problems[f"the {column} is {{{column}}}; a position cannot be negative"] = value < 0
        problems[f"the {column} is {{{column}}}, over the limit of {largest:,}"] = value > largest
    problems["the chromosome is missing"] = pl.col("chrom").is_null()
    if "label" in rows:
        problems["the state label is missing"] = pl.col("label").is_null()
    if "invalid" in rows:
        problems[layout.problem] = pl.col("invalid")
    bad = rows.with_row_index().filter(pl.any_horizontal(problems.values())).head(1)
    if bad.height:
        problem = next(message for message, test in problems.items() if bad.select(test).item())
        cells = table.collect(layout.rows.select("start", "end").slice(bad["index"][0], 1)).row(0, named=True)
        shown = {name: "empty" if value is None else repr(str(value)[:40]) for name, value in cells.items()}
        advice = "" if problem == layout.problem else "; correct or remove the row"
        raise table.error(problem.format(**shown) + advice, bad["line"][0])
