"""What a format declares, and the columns of BED-like tables, on which most formats build."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

import polars as pl

from segcompare.core.options import ReadOptions
from segcompare.errors import UsageError
from segcompare.io.dialect import is_number
from segcompare.io.table import Table, cell
from segcompare.units import count_of, first_few

Parsed = TypeVar("Parsed")

_LARGER_UNIT = re.compile(r"[\s_(\[]([kM]b)p?\b", re.IGNORECASE)
_CHROM = ("chrom", "chr", "chromosome", "seqnames", "seqname", "seqid", "contig", "scaffold")
_START = ("start", "chromstart", "chrom_start", "begin", "from", "from.coord", "posst")
_END = ("end", "chromend", "chrom_end", "stop", "to", "to.coord", "posed")


@dataclass(frozen=True, eq=False)
class Layout:
    """A table's intervals.

    `rows` has line, start and end, and where the file has them chrom, label and color. A true `invalid` refuses the
    row, for the reason in `problem`.
    """

    rows: pl.LazyFrame
    in_bins: bool = False
    inclusive_ends: bool = False
    boundaries: bool = False
    problem: str = ""
    sample: str | None = None


@dataclass(frozen=True)
class Format(Generic[Parsed]):
    """`note` tells the user how the file was taken."""

    name: str
    note: str
    recognise: Callable[[Table], bool]
    layout: Callable[[Table, ReadOptions], Parsed]


def choose_format(formats: Sequence[Format[Parsed]], table: Table, name: str | None) -> Format[Parsed]:
    """The named format, or else the first that recognises the table."""
    if name is None:
        return next(format_ for format_ in formats if format_.recognise(table))
    named = {format_.name: format_ for format_ in formats}
    if name.lower() not in named:
        raise UsageError(f"--format takes one of {', '.join(named)}, not {name!r}")
    return named[name.lower()]


def pick(table: Table, keep: pl.Expr | None = None, **columns: int | pl.Expr | None) -> pl.LazyFrame:
    """The named columns, each given by its index or as an expression, of the rows to `keep`."""
    needed = max((source for source in columns.values() if isinstance(source, int)), default=0) + 1
    if needed > table.width:
        raise table.error(f"{count_of(table.width, 'column')}, where {needed} are needed for {', '.join(columns)}")
    chosen = {name: cell(at) if isinstance(at, int) else at for name, at in columns.items() if at is not None}
    rows = table.scan([at for name, at in columns.items() if name.startswith(("start", "end")) and isinstance(at, int)])
    return (rows if keep is None else rows.filter(keep)).select("line", **chosen)


def bed_columns(table: Table) -> tuple[int | None, int, int]:
    """The columns of chromosome, start and end: by the header's names, or else by position."""
    chrom, start, end = table.find(*_CHROM), table.find(*_START), table.find(*_END)
    if start is not None and end is not None:
        chrom = 0 if chrom is None and min(start, end) > 0 else chrom
    elif table.width == 2 and numeric(table, 0, 1):
        chrom, start, end = None, 0, 1
    else:
        chrom = chrom or 0
        start, end = chrom + 1, chrom + 2
    if unit := _LARGER_UNIT.search("".join(table.header[start : start + 1])):
        raise table.error(f"the positions are in {unit[1]}; give them in bases")
    return chrom, start, end


def bed_layout(table: Table, _: ReadOptions) -> Layout:
    chrom, start, end = bed_columns(table)
    return Layout(pick(table, chrom=chrom, start=start, end=end))


def numeric(table: Table, *columns: int) -> bool:
    """Whether these columns hold numbers in most of the first rows."""
    return all(2 * sum(map(is_number, cells)) > len(cells) for cells in (table.column(at)[:20] for at in columns))


def numbers(table: Table, column: int) -> list[float]:
    """The column's sample as numbers; NaN for any other cell."""
    return pl.Series(table.column(column)).cast(pl.Float64, strict=False).fill_null(float("nan")).to_list()


def one_of(table: Table, choices: Sequence[str], chosen: str | None, option: str, what: str) -> str:
    """The user's choice among what the file holds, which may go unsaid if there is only one."""
    if not choices:
        raise table.error(f"holds no {what}, so it is not of this format; check --format")
    if chosen is None and len(choices) == 1:
        return choices[0]
    if chosen is None or chosen not in choices:
        lacking = "" if chosen is None else f", but not {chosen}"
        raise table.error(f"holds the {what} {first_few(choices, 8)}{lacking}; choose one with {option}")
    return chosen


def without_row_names(table: Table) -> Table:
    """R and pandas write a first column that is unnamed, or that only numbers the rows."""
    while table.width > 3 and not any(table.column(0)):  # a table that starts further right in its sheet
        table = table.without_first_column()
    unnamed = table.names[:1] in ([""], ["unnamed: 0"], ["...1"])
    return table.without_first_column() if table.width > 2 and (unnamed or _starts_with_index(table)) else table


def _starts_with_index(table: Table) -> bool:
    """Rising numbers, followed by a chromosome, a start and an end."""
    if table.find(*_CHROM) == 0 or not all(map(str.isdecimal, table.column(0))) or not numeric(table, 2, 3):
        return False
    if not all(before < after for before, after in pairwise(numbers(table, 0))):
        return False
    named = not numeric(table, 1)
    rows = zip(*(numbers(table, at) for at in (1, 2, 3)), strict=True)
    return all(start <= end and end % 1 == 0 and (named or 0 < chrom < 100) for chrom, start, end in rows)
