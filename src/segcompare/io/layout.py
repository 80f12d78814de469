"""What a format declares, and the helpers with which it picks its rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from segcompare.core.options import ReadOptions
from segcompare.errors import UsageError, flag
from segcompare.io.columns import Columns, interval_columns
from segcompare.io.dialect import LOCUS
from segcompare.io.table import Table, cell, text
from segcompare.units import count_of, first_few

_ESCAPED = {f"%{code:02X}": chr(code) for code in range(32, 127)}  # GFF3 writes a semicolon as %3B.


@dataclass(frozen=True, eq=False, kw_only=True)
class Layout:
    """A table's intervals.

    `rows` has line, start and end, and where the file has them chrom, label, color and the `value` of a signal. A true
    `invalid` refuses the row, for the reason in `problem`. `coordinates` is a key of `rows.COUNTINGS`, where the format
    tells it. `columns` is set where they were found by their names or their order, and so may be wrong.
    """

    rows: pl.LazyFrame
    coordinates: str | None = None
    columns: Columns | None = None
    boundaries: bool = False
    is_eigenvector: bool = False
    window: int | None = None
    problem: str = ""
    warning: str = ""
    sample: str | None = None
    if_empty: str = "no row holds an interval"


@dataclass(frozen=True)
class Format[Parsed]:
    """`note` tells the user how the file was taken."""

    name: str
    note: str
    recognise: Callable[[Table], bool]
    layout: Callable[[Table, ReadOptions], Parsed]


def choose_format[Parsed](formats: Sequence[Format[Parsed]], table: Table, name: str | None) -> Format[Parsed]:
    """The named format, or else the first that recognises the table."""
    if name is None:
        return next(format_ for format_ in formats if format_.recognise(table))
    named = {format_.name: format_ for format_ in formats}
    if name.lower() not in named:
        raise UsageError(f"{flag('--format')} takes one of {', '.join(named)}, not {name!r}")
    return named[name.lower()]


def pick(table: Table, keep: pl.Expr | None = None, **columns: int | pl.Expr | None) -> pl.LazyFrame:
    """The named columns, each given by its index or as an expression, of the rows to `keep`."""
    indices = {name: at for name, at in columns.items() if isinstance(at, int)}
    needed = max(indices.values(), default=0) + 1
    if needed > table.width:
        raise table.error(f"{count_of(table.width, 'column')}, where {needed} are needed for {', '.join(indices)}")
    chosen = {name: cell(at) if isinstance(at, int) else at for name, at in columns.items() if at is not None}
    rows = table.scan([at for name, at in indices.items() if name.startswith(("start", "end"))])
    return (rows if keep is None else rows.filter(keep)).select("line", **chosen)


def pick_intervals(
    table: Table, columns: Columns, keep: pl.Expr | None = None, **more: int | pl.Expr | None
) -> pl.LazyFrame:
    """`pick`, with chrom, start and end."""
    if not columns.in_one_cell:
        return pick(table, keep, chrom=columns.chrom, start=columns.start, end=columns.end, **more)
    typed = text(columns.start)
    chrom, start, end = (typed.str.extract(LOCUS, group) for group in (1, 2, 3))
    return pick(table, keep, chrom=chrom, start=start.fill_null(typed), end=end.fill_null(start), **more)


def bed_layout(table: Table, options: ReadOptions) -> Layout:
    columns = interval_columns(table, options)
    return Layout(rows=pick_intervals(table, columns), columns=columns)


def signal_value(column: int) -> dict[str, pl.Expr]:
    """The columns value, which is null in a masked bin, and invalid."""
    typed = text(column).str.to_lowercase().fill_null("")
    value = typed.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    is_masked = typed.is_in(("", '""', "na", "."))
    return {"value": pl.when(value.is_finite()).then(value), "invalid": value.is_null() & ~is_masked}


def is_gff(table: Table) -> bool:
    positions = all(value.isdecimal() for at in (3, 4) for value in table.column(at)[:20])
    return table.width >= 8 and positions and set(table.column(6)) <= set("+-.?") and not table.column(2)[0].isdecimal()


def gff_attribute(*keys: str) -> pl.Expr:
    """The value of the first of these keys that a row has, in GFF3 (key=value) or in GTF (key "value")."""
    values = (cell(8).cast(pl.String).str.extract(rf'(?:^|;)\s*(?i:{key})[ =]("[^"]+"|[^";]+)') for key in keys)
    return pl.coalesce(values).str.strip_chars('" ').str.replace_many(_ESCAPED, ascii_case_insensitive=True)


def one_of(table: Table, choices: Sequence[str], chosen: str | None, option: str, what: str) -> str:
    """The user's choice among what the file holds, which may go unsaid if there is only one."""
    if not choices:
        raise table.error(f"holds no {what}, so it is not of this format; check {flag('--format')}")
    if chosen is None and len(choices) == 1:
        return choices[0]
    if chosen is None or chosen not in choices:
        lacking = "" if chosen is None else f", but not {chosen}"
        raise table.error(f"holds the {what} {first_few(choices, 8)}{lacking}; choose one with {option}")
    return chosen
