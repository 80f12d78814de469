"""Which columns of a table hold its intervals."""

import math
import re
from collections.abc import Iterable
from itertools import combinations, pairwise
from statistics import median
from typing import NamedTuple

from segcompare.core.options import ReadOptions
from segcompare.errors import flag
from segcompare.io.dialect import CHROMOSOME, is_locus, is_number
from segcompare.io.table import Table
from segcompare.units import first_few

_CHROM = ("chrom", "chr", "chromosome", "seqnames", "seqname", "seqid", "contig", "scaffold")
_START = ("start", "chromstart", "chrom_start", "begin", "from", "from.coord", "posst", "txstart")
_END = ("end", "chromend", "chrom_end", "stop", "to", "to.coord", "posed", "txend")
_POINT = ("position", "pos", "boundary", "midpoint", "coordinate")
_PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_MOST_SEARCHED = 20
LONGEST_IN_BINS = 10**6  # No chromosome has as many bins, or kb.


class Columns(NamedTuple):
    """Indices into a table. Points have one column for start and end, and a locus one for all three."""

    chrom: int | None
    start: int
    end: int
    label: int | None = None

    @property
    def in_one_cell(self) -> bool:
        return self.chrom == self.start

    def as_option(self, table: Table) -> str:
        """As a user would give them: by their headers, if those are plain words."""
        listed = self[:3] if self.label is None else self
        titles = [table.header[at] for at in listed if at is not None and at < len(table.header)]
        are_plain = all(re.fullmatch(r"[A-Za-z]\w*", title) and table.header.count(title) == 1 for title in titles)
        if are_plain and len(titles) == len(listed):
            return flag("--columns " + ",".join(titles))
        return flag(
            "--columns " + ",".join("-" if at is None else str(at + table.dropped_columns + 1) for at in listed)
        )


def interval_columns(table: Table, options: ReadOptions | None = None) -> Columns:
    """As the user names them; or by the header; or a locus in one cell; or else in BED's order."""
    if options and options.columns:
        chrom_name, *names = options.columns
        chrom = None if chrom_name == "-" else _named(table, chrom_name)
        return Columns(chrom, *(_named(table, name) for name in names))

    chrom, start, end = table.find(*_CHROM), table.find(*_START), table.find(*_END)
    if chrom is None and names_chromosomes(table, 1) and not names_chromosomes(table, 0) and whole(table, 2, 3):
        chrom = 1  # HOMER and others put an id first.
    if chrom is None and (locus := _locus_column(table)) is not None:
        return Columns(locus, locus, locus)
    if start is None and end is None:
        start = end = table.find(*_POINT)
    if start is not None and end is not None:
        return Columns(0 if chrom is None and min(start, end) > 0 else chrom, start, end)
    if table.width == 1:
        return Columns(None, 0, 0)
    if table.width == 2:
        are_points = chrom == 0 or _recurs(table, 0) or not numeric(table, 0)
        return Columns(0, 1, 1) if are_points else Columns(None, 0, 1)
    chrom = chrom or 0
    return Columns(chrom, chrom + 1, chrom + 2)


def _named(table: Table, name: str) -> int:
    if name.isdecimal() and 0 < int(name) <= table.width:
        return int(name) - 1
    for header in (table.header, [title.lower() for title in table.header], table.names):
        if matching := [at for at, title in enumerate(header[: table.width]) if title in (name, name.lower())]:
            return matching[0]
    held = f"the columns {first_few(table.header, 12)}" if table.header else f"{table.width} columns and no header"
    raise table.error(f"{flag('--columns')} names {name}, but the table has {held}")


def _locus_column(table: Table) -> int | None:
    """One of the first two columns, unless the first is the chromosome of an ordinary BED row."""
    first_is_a_place = ":" in table.column(0)[0] and not _recurs(table, 0)
    if whole(table, 1, 2) and not first_is_a_place:
        return None
    return next((at for at in (0, 1) if mostly(map(is_locus, table.column(at)))), None)


def likely_columns(table: Table) -> Columns | None:
    """By content alone: the columns that could be a chromosome, a start and its end."""
    searched = range(min(table.width, _MOST_SEARCHED))
    values = {at: numbers(table, at) for at in searched}
    positions = [
        at
        for at in searched
        if all(value % 1 == 0 for value in values[at]) and len(set(values[at])) >= min(3, len(table.sample))
    ]
    spans = [
        (start, end)
        for start, end in combinations(positions, 2)
        if mostly(first < last for first, last in zip(values[start], values[end], strict=True))
        and median(values[end]) < 5 * median(values[start])
    ]
    named = [at for at in searched if names_chromosomes(table, at)]
    if spans:  # Bases go before bin numbers, and then a start that stands beside its end.
        start, end = max(spans, key=lambda span: (max(values[span[1]]) > LONGEST_IN_BINS, span[0] - span[1]))
    elif named and named[0] + 1 in positions:
        start = end = named[0] + 1
    elif positions[:1] == [0] and all(before < after for before, after in pairwise(values[0])):
        start = end = 0
    else:
        return None
    return Columns(named[0] if named else likely_chromosome(table, start, end), start, end)


def likely_chromosome(table: Table, start: int, end: int) -> int | None:
    """A column that changes just where the positions start again; or else the last one before them that recurs."""
    others = [at for at in range(min(table.width, _MOST_SEARCHED)) if at not in (start, end)]
    others = [at for at in others if not any("." in name for name in table.column(at))]
    others = [at for at in others if not re.search("level|order|depth|score", "".join(table.names[at : at + 1]))]
    starts_again = [after < before for before, after in pairwise(numbers(table, start))]
    for at in others:
        if any(starts_again) and starts_again == [before != after for before, after in pairwise(table.column(at))]:
            return at
    return next((at for at in reversed(others) if at < start and _recurs(table, at)), None)


def mostly(tests: Iterable[bool]) -> bool:
    """Four in five, or more."""
    outcomes = list(tests)
    return sum(outcomes) >= 0.8 * len(outcomes) > 0


def names_chromosomes(table: Table, column: int) -> bool:
    return mostly(CHROMOSOME.fullmatch(name) is not None and not is_locus(name) for name in table.column(column))


def whole(table: Table, *columns: int) -> bool:
    """Whether these columns hold numbers, and few of them fractions."""
    fractions = [[value % 1 > 0 for value in numbers(table, at)] for at in columns]
    return numeric(table, *columns) and all(5 * sum(column) <= len(column) for column in fractions)


def _recurs(table: Table, column: int) -> bool:
    return 2 * len(set(table.column(column))) < len(table.sample) - 1


def numeric(table: Table, *columns: int) -> bool:
    """Whether these columns hold numbers in most of the first rows."""
    return all(2 * sum(map(is_number, cells)) > len(cells) for cells in (table.column(at)[:20] for at in columns))


def numbers(table: Table, column: int) -> list[float]:
    """The column's sample as numbers; NaN for any other cell."""
    return [float(cell) if _PLAIN_NUMBER.fullmatch(cell) else math.nan for cell in table.column(column)]


def without_row_names(table: Table) -> Table:
    """R and pandas write a first column that is unnamed, or that only numbers the rows."""
    while table.width > 3 and not any(table.column(0)):  # The table starts further right in its sheet.
        table = table.without_first_column()
    if table.width == 2 and len(table.sample) > 2 and _counts_the_rows(numbers(table, 0)):
        return table.without_first_column()
    unnamed = table.names[:1] in ([""], ["unnamed: 0"], ["...1"]) and not is_locus(table.column(0)[0])
    return table.without_first_column() if table.width > 2 and (unnamed or _starts_with_index(table)) else table


def are_consecutive(values: Iterable[float]) -> bool:
    return all(after == before + 1 for before, after in pairwise(values))


def _counts_the_rows(values: list[float]) -> bool:
    return values[0] in (0, 1) and are_consecutive(values)


def _starts_with_index(table: Table) -> bool:
    """Rising numbers, followed by a chromosome, a start and an end."""
    if table.find(*_CHROM) == 0 or not all(map(str.isdecimal, table.column(0))) or not numeric(table, 2, 3):
        return False
    if not all(before < after for before, after in pairwise(numbers(table, 0))):
        return False
    named = not numeric(table, 1)
    rows = zip(*(numbers(table, at) for at in (1, 2, 3)), strict=True)
    return all(start <= end and end % 1 == 0 and (named or 0 < chrom < 100) for chrom, start, end in rows)
