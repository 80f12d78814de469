"""A result as a reader takes it in, and its form on a terminal."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

_WIDTH = 100
_LONGEST_CELL = 70


@dataclass(frozen=True)
class TextTable:
    """`file` holds the whole table. A screen shows only the first `screen_rows`, and the report all."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    file: str = ""
    rows_in_file: int = 0  # This is set where `rows` are only the first of them.
    screen_rows: int = 30

    @property
    def shown(self) -> Sequence[Sequence[str]]:
        return self.rows[: self.screen_rows]

    @property
    def rest(self) -> str:
        hidden = len(self.rows) - len(self.shown)
        return f"... and {hidden:,} more in {self.file}" if hidden and self.file else ""


@dataclass(frozen=True, kw_only=True)
class Summary:
    """`answer` has one finding a line, the most useful first."""

    title: str
    answer: Sequence[str]
    tables: Sequence[TextTable]
    remarks: Sequence[str]
    methods: str
    glossary: Mapping[str, str] = field(default_factory=dict)


def printable(text: str) -> str:
    """Control characters in a label or file name must not reach a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text)


def terminal_text(summary: Summary) -> str:
    findings = "\n".join(_wrapped(finding, "- ", "  ") for finding in summary.answer)
    tables = [_table_text(table) for table in summary.tables if table.shown]
    parts = [summary.title, findings, *tables, "\n".join(map(_wrapped, summary.remarks))]
    return printable("\n\n".join(part for part in parts if part))


def _wrapped(text: str, first: str = "", later: str = "") -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False, break_long_words=False
    )


def _table_text(table: TextTable) -> str:
    rows = [[_cut(cell) for cell in row] for row in (table.header, *table.shown)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)) for row in rows] + [table.rest]
    return "\n".join([table.caption, *(f"  {line}".rstrip() for line in lines if line)])


def _cut(cell: str) -> str:
    return cell if len(cell) <= _LONGEST_CELL else cell[: _LONGEST_CELL - 3] + "..."
