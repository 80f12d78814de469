"""The one path from a file or a data frame to rows of cells."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeGuard

import polars as pl

from segcompare.core.options import Frame, ReadOptions
from segcompare.errors import InputError, UsageError
from segcompare.io.dialect import Dialect, is_number, sniff, without_empty_end
from segcompare.io.source import Content
from segcompare.io.text import as_text
from segcompare.limits import MAX_COLUMNS

if TYPE_CHECKING:
    import pandas as pd

_SAMPLE_ROWS = 200
_MIN_COLUMNS = 6  # A ChromHMM model's longest rows come after its first lines.
MASKED = ("", '""', "nan", "na", "0.0")
_GLUED_TRACK_LINE = re.compile(rb'track [^\n]*?itemRgb="On"(?=[^\s"]+\t\d)')


@dataclass(frozen=True, eq=False)
class Table:
    """`scan` gives the column `line`, and a column per cell for `cell()` to pick. `sample` is the first rows.

    Cells are text, except in the columns that `scan` is asked to parse as integers, which is quicker. There a cell
    that is not a plain integer, or one as R writes it (5e+05), is null.
    """

    file: str
    header: list[str]
    sample: list[list[str]]
    scan: Callable[[Collection[int]], pl.LazyFrame]
    dialect: Dialect | None = None
    dropped_columns: int = 0

    def as_text_only(self) -> "Table":
        return replace(self, scan=lambda _: self.scan(()))

    def without_first_column(self) -> "Table":
        """If that column numbers the rows, `scan` keeps it as `row_number`, from 0."""

        def scan(integers: Collection[int]) -> pl.LazyFrame:
            number = text(0).cast(pl.Int64, strict=False)
            rows = self.scan([at + 1 for at in integers]).with_columns(row_number=number - number.first()).drop("c0")
            return rows.rename({name: f"c{int(name[1:]) - 1}" for name in rows.collect_schema() if name[0] == "c"})

        sample = [cells[1:] for cells in self.sample]
        return replace(self, header=self.header[1:], sample=sample, scan=scan, dropped_columns=self.dropped_columns + 1)

    def past_masked_bins(self) -> "Table":
        """A table of bins may begin with hundreds of masked ones. The sample then gains the first that are not."""
        columns = max(self.width, len(self.header), 4 if self.dialect else 0)
        after_positions = range(3, columns) if self.width > 1 else [0]
        masked = [at for at in after_positions if all(value.lower() in MASKED for value in self.column(at))]
        if not masked or len(self.sample) < _SAMPLE_ROWS // 2:
            return self
        has_value = pl.any_horizontal(~text(at).str.to_lowercase().is_in(MASKED) for at in masked)
        later = [without_empty_end(cells) for _, cells in self.cells(columns, has_value, _SAMPLE_ROWS)]
        return replace(self, sample=self.sample + later)

    @cached_property
    def width(self) -> int:
        return max(map(len, self.sample))

    @cached_property
    def names(self) -> list[str]:
        """The header in lower case, without units, and without the database and table that UCSC puts first."""
        return [re.sub(r"^#?(?:\w+\.\w+\.(?=\w))?|\s*[(\[].*", "", name).strip().lower() for name in self.header]

    @cached_property
    def has_own_header(self) -> bool:
        """Not one that R, pandas or Polars made up."""
        return not all(re.fullmatch(r"(?:[vx]|column_?)?\d*", name) for name in self.names)

    def find(self, *names: str) -> int | None:
        """The column under the first of these names that the header has."""
        return next((self.names.index(name) for name in names if name in self.names), None)

    def column(self, index: int) -> list[str]:
        """The column's cells in the sample."""
        return [cells[index] if index < len(cells) else "" for cells in self.sample]

    @property
    def unit(self) -> str:
        return "line" if self.dialect else "row"

    def error(self, problem: str, line: int | None = None) -> InputError:
        return InputError(f"{self.file}: {problem}" if line is None else f"{self.file} {self.unit} {line}: {problem}")

    def collect(self, query: pl.LazyFrame) -> pl.DataFrame:
        try:
            return query.collect()
        except pl.exceptions.PolarsError as error:
            raise self.error(f"not a table that can be read ({str(error).splitlines()[0][:100]})") from error

    def cells(self, columns: int, keep: pl.Expr | bool = True, most: int = 2**31) -> list[tuple[int, list[str]]]:
        """Each row's line and first cells, for the small tables that are read in plain Python."""
        rows = self.scan(())
        present = min(columns, max(self.width, len(self.header), _MIN_COLUMNS if self.dialect else 0))
        query = rows.filter(keep).head(most).select("line", *(text(at).fill_null("") for at in range(present)))
        return [(line, cells + [""] * (columns - present)) for line, *cells in self.collect(query).rows()]


def cell(index: int) -> pl.Expr:
    return pl.col(f"c{index}")


def text(index: int) -> pl.Expr:
    return cell(index).cast(pl.String).str.strip_chars()


def table_of_file(content: Content, options: ReadOptions | None, *, numeric: bool) -> Table:
    data = as_text(content, options)
    if glued := _GLUED_TRACK_LINE.match(data):
        data = data[glued.end() :]
    if data.startswith(b"##gff"):
        data = data.partition(b"\n##FASTA")[0]
    dialect = sniff(data, numeric=numeric)
    if not dialect.sample:
        problem = "has no data rows" if data.strip() else "is empty"
        raise InputError(f"{content.file}: the file {problem}; check that it is the right one, and whole")
    width = max(_MIN_COLUMNS, len(dialect.header), *map(len, dialect.sample))
    if width > MAX_COLUMNS:
        raise InputError(f"{content.file}: {width:,} columns, over the limit of {MAX_COLUMNS:,}")
    if dialect.quoted:
        _check_quotes(data, dialect.skip_lines, content.file)
    scan = partial(_scan, _single_spaced(data) if dialect.separator == " " else data, dialect, width + 1)
    table = Table(content.file, without_empty_end(dialect.header), dialect.sample, scan, dialect)
    if dialect.header:
        refuse_surplus_cells(table, len(dialect.header))
    return table


def refuse_surplus_cells(table: Table, columns: int) -> None:
    """A separator inside a cell would cut it short. Between tabs, rows that all have more cells have more columns."""
    if table.dialect is None:
        return
    if table.dialect.separator in "\t " and min(map(len, table.sample)) > columns:
        return
    surplus = table.collect(table.scan(()).filter(text(columns) != "").select("line").head(1))
    if surplus.height:
        raise table.error(
            f"the row has more than {columns} cells, so one of them may hold the separator; put that cell in quotes, "
            "or name every column in the header",
            surplus.item(),
        )


def _scan(data: bytes, dialect: Dialect, width: int, integers: Collection[int]) -> pl.LazyFrame:
    integers = () if 0 in integers else integers  # The first cell must stay text, to tell comments by.
    from_r = any("e+" in cell for cells in dialect.sample for at, cell in enumerate(cells[:8]) if at in integers)
    number = pl.Float64 if from_r else pl.Int64
    schema = {f"c{at}": number if at in integers else pl.String for at in range(width)}
    rows = pl.scan_csv(
        data,
        has_header=False,
        separator=dialect.separator,
        quote_char='"' if dialect.quoted else None,
        skip_lines=dialect.skip_lines,
        schema=schema,
        ignore_errors=bool(integers),
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )
    if from_r:
        rows = rows.with_columns(pl.when(cell(at) == cell(at).floor()).then(cell(at)) for at in integers)
    return rows.with_row_index("line", offset=dialect.skip_lines + 1).filter(_holds_data(dialect))


def table_of_frame(frame: Frame, name: str) -> Table:
    """From Polars, pandas or PyRanges. Rows count from 1."""
    if not is_pandas(frame):
        frame = getattr(frame, "df", frame)  # Before its version 1, PyRanges wraps a pandas frame.
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        header, columns = frame.columns, frame.get_columns()
    elif is_pandas(frame):
        header = [str(title) for title in frame.columns]
        columns = [_from_pandas(values) for _, values in frame.items()]
    else:
        raise UsageError(f"expected a path, or a pandas, Polars or PyRanges frame, not {type(frame).__name__}")
    cells = pl.DataFrame({f"c{index}": _as_cells(values) for index, values in enumerate(columns)})
    if cells.is_empty():
        raise InputError(f"{name}: the frame has no rows")
    if len(header) > 2 and header[1:3] != ["1", "2"] and all(name.isdecimal() for name in header[1:3]):
        raise InputError(
            f"{name}: its column names ({', '.join(header[:3])}) are a row of data; read it without a header"
        )
    sample = [[value or "" for value in row] for row in cells.head(_SAMPLE_ROWS).cast(pl.String).rows()]
    return Table(name, header, sample, lambda _: cells.lazy().with_row_index("line", offset=1))


def _as_cells(values: pl.Series) -> pl.Series:
    if values.dtype.is_nested() or values.dtype == pl.Object:
        return pl.Series([None], dtype=pl.String).new_from_index(0, len(values))
    return values if values.dtype.is_integer() else values.cast(pl.String)


def is_pandas(source: object) -> TypeGuard["pd.DataFrame"]:
    """Without importing pandas, which need not be installed."""
    return hasattr(source, "iloc") and hasattr(source, "columns")


def _from_pandas(values: "pd.Series") -> pl.Series:
    """Without pyarrow, which Polars would need for text."""
    if values.dtype.kind in "iuf" and not values.hasnans:
        return pl.Series(values.to_numpy())
    codes, distinct = values.factorize()
    return pl.Series([*map(str, distinct), None], dtype=pl.String).gather(codes)


def _holds_data(dialect: Dialect) -> pl.Expr:
    """Joined files repeat their comments, track lines and header among the rows."""
    first = cell(0)
    skipped = first.str.starts_with("#") | first.str.starts_with("track ") | first.str.starts_with("browser ")
    skipped |= (first == "track") | (first == "browser")
    if len(dialect.header) > 1 and not is_number(dialect.header[1]):
        skipped |= (first.fill_null("") == dialect.header[0]) & (cell(1).cast(pl.String) == dialect.header[1])
    blank = pl.all_horizontal(cell(at).is_null() for at in (1, 2, 3)) & (first < "!").fill_null(True)
    return ~(skipped.fill_null(False) | blank)


def _single_spaced(data: bytes) -> bytes:
    data = data.replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").removeprefix(b" ")


def _check_quotes(data: bytes, skip_lines: int, file: str) -> None:
    """An open quote would swallow the rows after it."""
    if b'"' in data:
        lines = pl.Series([data]).cast(pl.String).str.split("\n")[0].slice(skip_lines)
        unclosed = (lines.str.count_matches('"', literal=True) % 2 == 1).arg_true()
        if len(unclosed):
            raise InputError(f"{file} line {skip_lines + unclosed[0] + 1}: a quote is not closed; close or remove it")
