"""Reading the side files: regions, chromosome sizes and aliases, and sample sheets."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast
from unicodedata import normalize

import polars as pl

from segcompare.core.chromosomes import chromosome_keys, occupied
from segcompare.core.inputs import InputExtent, Regions
from segcompare.core.labels import LabelMap
from segcompare.core.option import text_of
from segcompare.core.options import CommonOptions, LabelMapSource, Lengths, ReadOptions, Source
from segcompare.core.origin import Origin
from segcompare.core.palette import parse_color
from segcompare.core.prepare import Genome
from segcompare.core.transform import with_unused_entries
from segcompare.errors import InputError, UsageError
from segcompare.io.coordinates import place
from segcompare.io.reading import open_table
from segcompare.io.rows import DESIGN_COLUMNS, Input, read_rows
from segcompare.io.table import Table, refuse_surplus_cells
from segcompare.limits import MAX_NAME_CHARS
from segcompare.units import first_few, one_line, parse_region, parse_size

_AUTHORITIES = re.compile(r"assembly|custom|ensembl|genbank|ncbi|refseq|ucsc", re.IGNORECASE)
_REGION = re.compile(r"[^/\\]+:[\d.,]+ ?\w*[-\u2013][\d.,]+ ?\w*")
_READ_OPTIONS = [option.name for option in ReadOptions.declared()]
_SHEET_COLUMNS = ("file", "name", *DESIGN_COLUMNS, *_READ_OPTIONS)
_OTHER_WORDS = dict.fromkeys(("pair", "subject", "patient"), "donor")


def read_genome(options: CommonOptions) -> Genome:
    genome = Genome()
    files = {}
    if options.chrom_aliases is not None:
        files["chrom_aliases"], aliases = read_aliases(options.chrom_aliases)
        genome = replace(genome, aliases=aliases)
    if options.regions is not None:
        inside = read_regions(options.regions, genome)
        genome = replace(genome, regions=inside)
        files["regions"] = inside.origin
    if options.exclude is not None:
        outside = read_regions(options.exclude, genome)
        genome = replace(genome, exclude=outside)
        files["exclude"] = outside.origin
    if options.chrom_sizes is not None:
        files["chrom_sizes"], sizes = read_sizes(options.chrom_sizes, genome.aliases)
        genome = replace(genome, sizes=sizes)
    return replace(genome, files=files)


def read_regions(source: Source, genome: Genome) -> Regions:
    """BED intervals, taken exactly as they stand; or one region as text."""
    typed = source if isinstance(source, str) and _REGION.fullmatch(source) and not Path(source).exists() else None
    if typed:
        if (region := parse_region(typed)) is None:
            raise InputError(
                f"{typed} is no file and no region; write a region as chr22:20000000-30000000 or chr22:20-30Mb"
            )
        source = pl.DataFrame([region], schema=["chrom", "start", "end"], orient="row")
    reading, rows = read_rows(source, "regions", ReadOptions())
    if typed:
        reading.file = reading.name = typed
    reading.may_be_corrected = False
    placed = place(reading, rows, genome)
    chroms, spans = occupied(placed.chroms, placed.spans.merged())
    return Regions(extent=InputExtent.of(reading.origin(), chroms, spans, 1, states=False), spans=spans)


def read_aliases(source: Source) -> tuple[Origin, dict[str, str]]:
    """Each alias's key, mapped to the key of its chromosome's plainest name, which the build check knows.

    UCSC's wide layouts have all names of a chromosome in a row. Its long one has an alias, its chromosome and a source.
    """
    reading, table = open_table(source, numeric=False)
    is_long = table.width == 3 and all(_AUTHORITIES.search(cell) for cell in table.column(2)[1:] or table.column(2))
    rows = []
    for line, cells in table.cells(2 if is_long else table.width + 4):
        names = cells[::-1] if is_long else sorted(cells, key=lambda name: (not name.startswith("chr"), len(name)))
        rows.append((line, [name for name in names if name]))
    keys = iter(chromosome_keys(name for _, names in rows for name in names))
    aliases: dict[str, str] = {}
    for line, names in rows:
        row_keys = [next(keys) for _ in names]
        for name, key in zip(names, row_keys, strict=True):
            if aliases.setdefault(key, row_keys[0]) != row_keys[0]:
                raise table.error(f"{name} names two chromosomes; keep it in one row", line)
    return reading.origin(), aliases


def _as_table(source: Source | Lengths) -> Source:
    """A mapping or a pandas Series as a frame of its keys and values."""
    if hasattr(source, "columns") or not hasattr(source, "items"):
        return cast(Source, source)
    pairs = [(str(key), text_of(value)) for key, value in source.items()]
    return pl.DataFrame(pairs, schema=["key", "value"], orient="row")


def _has_row_names(table: Table) -> bool:
    """Above them, pandas and R leave a cell of the header empty, or leave it out."""
    if table.width < 3 or table.dialect is None:
        return False
    header, *rows = table.sample
    is_from_r = table.dialect.quoted and all(len(row) == len(header) + 1 for row in rows)
    return header[0] == "" or (is_from_r and table.column(0)[1:2] == ["1"])


def read_sizes(source: Source | Lengths, aliases: Mapping[str, str]) -> tuple[Origin, dict[str, int]]:
    """Lengths by chromosome key, from two columns, a mapping or a pandas Series."""
    reading, table = open_table(_as_table(source))
    rows = table.cells(3)
    sizes: dict[str, int] = {}
    keys = chromosome_keys(cells[0] for _, cells in rows)
    for key, (line, (name, second, third)) in zip(keys, rows, strict=True):
        size = parse_size(third if second == "0" else second)
        if not size:
            raise table.error(f"the size of {name} is {second[:40]!r}, not a number of bases", line)
        if sizes.setdefault(aliases.get(key, key), size) != size:
            raise table.error(f"{name} has a second, different size; keep one", line)
    return reading.origin(), sizes


def read_label_map(source: LabelMapSource) -> tuple[Origin, LabelMap]:
    """A label and its new name per row, as in ChromHMM's label files. No name, or -, makes a gap."""
    reading, table = open_table(_as_table(source), numeric=False)
    if _has_row_names(table):
        table = table.without_first_column()
    separator = table.dialect.separator if table.dialect else "\t"
    if separator in ",;":
        refuse_surplus_cells(table, max(2, min(map(len, table.sample))))
    entries: dict[str, str | None] = {}
    for line, (label, *rest) in table.cells(max(2, table.width)):
        typed = one_line(" ".join(rest).strip() if separator == " " else rest[0])
        if len(typed) > MAX_NAME_CHARS:
            raise table.error(f"the name is over the limit of {MAX_NAME_CHARS} characters; shorten it", line)
        name = None if typed in ("", "-") else typed
        if entries.setdefault(label, name) != name:
            raise table.error(f"{label} has a second, different name; keep one", line)
    if table.dialect and table.width == 1 and len(entries) > 3:
        raise table.error("expected a label, a tab and its new name on each line")
    origin = reading.origin()
    if table.dialect is None:
        origin = replace(origin, name="label map", file="the label map")
    return origin, LabelMap(entries)


def read_state_map(source: LabelMapSource, labels: Sequence[str], *, colors: bool) -> tuple[Origin, dict[str, str]]:
    """A name, or a colour, for each of the reference's `labels` that the file covers."""
    origin, label_map = read_label_map(source)
    values = {}
    for label, typed in label_map.applied_to(labels).items():
        value = parse_color(typed or "") if colors else typed
        if value is None:
            raise InputError(f"{origin.file}: {label} needs a tab and {'a colour as r,g,b' if colors else 'a name'}")
        values[label] = value
    if not values:
        raise InputError(f"{origin.file}: its first column has none of the reference's states ({first_few(labels)})")
    return with_unused_entries(origin, label_map, origin, labels), values


def read_sample_sheet(source: Source) -> tuple[Origin, list[Input]]:
    """The column file, relative to the sheet, and optionally name, the design and any option of reading."""
    reading, table = open_table(source, numeric=False)
    rows = table.cells(table.width)
    if table.dialect is None:
        rows.insert(0, (0, table.header))
    header_at = next((at for at, (_, cells) in enumerate(rows) if "file" in map(str.lower, cells)), None)
    if header_at is None:
        raise table.error("a sample sheet needs a header with the column file, and optionally name and group")
    header = [name.lower().strip("-").replace("-", "_").replace(" ", "_") for name in rows[header_at][1]]
    header = [_OTHER_WORDS.get(name, name) for name in header]
    if repeated := [name for name in _SHEET_COLUMNS if header.count(name) > 1]:
        raise table.error(f"two columns give the {repeated[0]}; keep one")
    if table.dialect:
        refuse_surplus_cells(table, len(table.dialect.head[rows[header_at][0] - 1].split(table.dialect.separator)))
    folder = Path(source).parent if isinstance(source, str | os.PathLike) else Path()
    unused = [name for name in header if name and name not in _SHEET_COLUMNS]
    if unused and not {"group", "time"} & set(header):
        reading.warnings.append(f"no groups are compared, as no column is named group (not used: {first_few(unused)})")
    elif unused:
        hint = "" if {"donor", "batch"} & set(header) else "; if one pairs the samples, call it donor"
        reading.notes.append(f"columns not used: {first_few(unused, 12)}{hint}")
    samples: list[Input] = []
    spellings: dict[tuple[str, str], str] = {}
    for line, cells in rows[header_at + 1 :]:
        entry = {name: value for name, value in zip(header, cells, strict=True) if value}
        if "file" not in entry:
            raise table.error("the file is missing; fill it in or remove the row", line)
        design = {name: normalize("NFC", one_line(entry[name])) for name in DESIGN_COLUMNS if name in entry}
        design = {name: text for name, text in design.items() if name == "group" or text not in ("NA", "nan")}
        for name, text in design.items():
            if (earlier := spellings.setdefault((name, normalize("NFKC", text).lower()), text)) != text:
                raise table.error(
                    f"the {name}s {earlier} and {text} differ only in case or width; spell them alike", line
                )
        entry |= {
            name: str(_beside(folder, entry[name]))
            for name in ("file", "chain", "label_map", "insulation")
            if name in entry
        }
        try:
            options = ReadOptions(entry)
        except UsageError as error:
            raise table.error(error.message, line) from None
        samples.append(Input(source=entry["file"], options=options, name=entry.get("name"), design=design))
    return reading.origin(), samples


def _beside(folder: Path, typed: str) -> Path:
    return folder / (Path(typed).expanduser() if typed.startswith("~/") else Path(typed))
