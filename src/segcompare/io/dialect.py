"""How a text table is laid out, judged from its first lines: separator, quotes, titles and header."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain, islice, repeat

_HEAD_LINES = 200
_HEAD_BYTES = 2**20
_CELL_CHARS = 40  # These are enough to tell a number.
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[,.'\u2019 \u00a0\u202f]\d+)*\.?|[.,]\d+)(?:[eE][-+]?\d+)?")
_COMMENT = re.compile(r'"?(?:#|(?:track|browser)[ \t]|sep=.$)')
CHROMOSOME = re.compile(r"chr(?:\d\w*|[XYZWM]|Un\w*)", re.IGNORECASE)
# A place in one cell: chr1:400000-800000, chr1-400000, chr1_400000_800000, or Crane's bin20|hg19|chr1:800001-840001.
LOCUS = r"^(?:.*\|)?(?P<chrom>[^\s:|]+?)[-:_](?P<start>\d[\d,]*)(?:(?:-|_|\.\.)(?P<end>\d[\d,]{2,}))?$"
_UNIT = re.compile(r"[(\[]?(?:(?P<scaled>[kM]bp?)|bp|nt|bases|%|-|prob\w*|)[)\]]?", re.IGNORECASE)
_RGB = re.compile(r"\b\d{1,3},\d{1,3},\d{1,3}\s*$")
_REMARK = re.compile(r"\s*\([^()]*\)")


@dataclass(frozen=True)
class Dialect:
    """`titles` counts the lines of text above the table.

    `head` is the first lines as they are, and `sample` the cells of the data rows among them. `header` keeps the empty
    cells at its end, and the rows of `sample` do not.
    """

    separator: str
    quoted: bool
    skip_lines: int
    titles: int
    header: list[str]
    head: list[str]
    sample: list[list[str]]


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell[:_CELL_CHARS]) is not None


def is_locus(cell: str) -> bool:
    """Scaffolds have names such as ctg_1200 too, so without a colon the chromosome must be a usual one."""
    locus = re.match(LOCUS, cell[:200])
    if locus is None or (locus["end"] is None and re.fullmatch(r"[1-9]\d?", locus["start"])):  # chr1_7 is an id.
        return False
    return ":" in cell or CHROMOSOME.fullmatch(locus["chrom"]) is not None


def sniff(data: bytes, *, numeric: bool) -> Dialect:
    """In a `numeric` table the data starts at the first line with a number; in any other, at the first line."""
    head = _head(data)
    lines = {at: line for at, line in enumerate(head) if line.strip(' \t,;"') and not _COMMENT.match(line.lstrip())}
    probes = [line[:500] for line in lines.values()]
    separator = _separator(probes, numeric)
    rows = {at: cells for at, line in lines.items() if (cells := split(line, separator))}
    width = max(map(len, rows.values()), default=0)
    first = next((at for at, cells in rows.items() if not numeric or _is_data(cells, width)), len(head))
    if width == 1:  # With a label per line, the data starts at the first one that recurs.
        counts = Counter(cells[0] for cells in rows.values())
        first = min(first, next((at for at, cells in rows.items() if counts[cells[0]] > 1), first))
    if above := [at for at in rows if at < first]:
        chroms = {cells[0] for cells in rows.values() if _is_data(cells, width) and not is_number(cells[0])}
        first = next((at for at in above if _is_broken_row(lines[at], chroms)), first)
    sample = [cells for at, cells in rows.items() if at >= first]
    opens_a_quote = re.compile(f'(?:^|[\t{separator}])"')
    quoted = separator in ",;" or any(map(opens_a_quote.search, (lines[at] for at in rows if at >= first)))
    header = _header(head[:first], separator, sample, _all_cells(lines[first], separator)) if sample else []
    titles = max(0, sum(at < first for at in rows) - bool(header))
    return Dialect(separator, quoted, first, titles, header, head, sample)


def _all_cells(line: str, separator: str) -> list[str]:
    line = " ".join(line.split()) if separator == " " else line
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if '"' in line else None
    except csv.Error:
        cells = None
    return [cell.strip() for cell in cells or line.split(separator)]


def split(line: str, separator: str) -> list[str]:
    return without_empty_end(_all_cells(line, separator))


def without_empty_end(cells: list[str]) -> list[str]:
    filled = len(cells)
    while filled and not cells[filled - 1]:
        filled -= 1
    return cells[:filled]


def _head(data: bytes) -> list[str]:
    """The first lines: past any length of comments, and fewer where they are long."""
    lines = []
    rows = size = 0
    for raw in islice(io.BytesIO(data), 500 * _HEAD_LINES):
        lines.append(raw.decode().rstrip("\r\n"))
        size += len(raw)
        if raw.strip(b'"\r\n') and not raw.startswith(b"#"):
            rows += 1
        if rows >= _HEAD_LINES or (rows > 5 and size > _HEAD_BYTES):
            break
    return lines


def _separator(lines: list[str], numeric: bool) -> str:
    """The one that fits best; on a tie, the first."""
    if numeric:
        lines = lines[-20:]  # These are past any title.
        candidates = "\t ;,"
    else:
        lines = [_RGB.sub("rgb", line) for line in lines]
        candidates = "\t;, "  # Names hold spaces more often than commas.
    if all(line.count("\t") > 3 for line in lines):
        candidates = "\t "  # Commas divide only the lists inside cells.
    return max(candidates, key=lambda candidate: _fit(lines, candidate, numeric))


def _fit(lines: list[str], separator: str, numeric: bool) -> tuple[int, ...]:
    """How well a separator explains the lines: most by the numbers that it frees in their leading cells."""
    rows = [split(line, separator) for line in lines] or [[]]
    if not numeric:
        divided = sum(len(cells) > 1 for cells in rows)
        return (divided if separator != " " or divided == len(rows) else 0,)  # File names hold spaces too.
    leading = sorted(3 if any(map(_is_range, cells[:3])) else sum(map(is_number, cells[:3])) for cells in rows)
    anywhere = any(is_number(cell) for cells in rows for cell in cells)
    return sum(count > 1 for count in leading), leading[len(leading) // 2], anywhere


def _is_range(cell: str) -> bool:
    return is_locus(cell) and re.search(r"\d(?:-|_|\.\.)[\d,]{3,}$", cell.partition(":")[2] or cell) is not None


def _is_data(cells: list[str], width: int) -> bool:
    if _numbers_the_columns([cell for cell in cells if cell]):
        return False
    if width == 1 and cells[0].lower() in ("nan", "na"):  # A value per line may begin with masked bins.
        return True
    numbers = [is_number(cell) for cell in cells]
    if any(map(is_locus, cells[:2])) and len(cells) >= width - 1:
        return True
    return any(numbers[1:3]) or (any(numbers) and len(cells) >= width - 1) or all(numbers)


def _numbers_the_columns(cells: list[str]) -> bool:
    """Whether this is pandas' default header."""
    return len(cells) > 2 and cells == [str(column) for column in range(len(cells))]


def _is_broken_row(line: str, chroms: set[str]) -> bool:
    """A line above the data that is meant as a row. It must be reported, not taken for a title."""
    words = re.findall(r'[^\s,;:"-]+', line[:200])
    if len(words) < 3 or _numbers_the_columns(words) or words[1].lower() == "x1":  # Arrowhead's header: chr1 x1 x2
        return False
    positions = re.match(r"[^\s,;]+[\s,;]+\d+[\s,;]+\d+\b", line.strip())
    return bool(words[0] in chroms or CHROMOSOME.fullmatch(words[0]) or positions)


def _header(preamble: list[str], separator: str, sample: list[list[str]], first_row: list[str]) -> list[str]:
    """The last line before the data that has about a cell per column, or that names a start and an end."""
    narrowest = min(map(len, sample))
    widest = max(len(first_row), *map(len, sample))
    units: list[str] = []
    for raw_line in reversed(preamble):
        line = raw_line.lstrip("# ")
        cells = split(line, separator)
        if separator == " " and len(cells) > widest:
            cells = split(_REMARK.sub("", line), separator)
        if not cells or _is_data(cells, len(sample[0])):  # The latter is a row that was commented out.
            continue
        if all(map(_UNIT.fullmatch, cells)):
            units = cells
            continue
        cells = [_with_unit(name, unit) for name, unit in zip(cells, chain(units, repeat("")), strict=False)]
        unnamed = [""] * (line.rstrip(" ").endswith(separator) * (len(_all_cells(line, separator)) - len(cells)))
        if len(cells) + 1 in (len(sample[0]), len(first_row)) and not unnamed and _has_row_names(sample):
            return ["", *cells]
        fits = max(2, narrowest - 1) <= len(cells) <= widest + 1
        names_positions = {"start", "end"} <= {name.lower() for name in cells}
        if (fits or names_positions) and cells[0] not in ("track", "browser"):
            return cells + unnamed
    return []


def _with_unit(name: str, unit: str) -> str:
    """A row of units under the header matters only where it scales the positions."""
    found = _UNIT.fullmatch(unit)
    return f"{name} ({found['scaled']})" if found and found["scaled"] else name


def _has_row_names(sample: list[list[str]]) -> bool:
    """R writes row names without a header cell."""
    names = [cells[0] for cells in sample]
    return len(set(names)) == len(names) and not CHROMOSOME.fullmatch(names[0])
