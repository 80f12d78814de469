"""The formats of TAD files. The first that recognises a table reads it."""

import re
from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from segcompare.core.options import ReadOptions
from segcompare.errors import flag
from segcompare.io.columns import Columns, interval_columns, mostly, numbers, numeric
from segcompare.io.layout import Format, Layout, bed_layout, is_gff, one_of, pick, pick_intervals, signal_value
from segcompare.io.table import Table, text

_TOPDOM_TAGS = {"domain", "gap", "boundary"}
_ANCHORS = {
    "chrom": ("chr1", "chrom1"),
    "start": ("x1", "start1"),
    "end": ("x2", "end1"),
    "chrom_2": ("chr2", "chrom2"),
    "start_2": ("y1", "start2"),
    "end_2": ("y2", "end2"),
}
_BOUNDARY_NAME = re.compile(r"B\d{5,}|bin\d+\|.*|boundary(?:[._ ]?\d+.*)?", re.IGNORECASE)
_COOLTOOLS_SCORE = "log2_insulation_score"
NONE_CALLED = (
    "it has insulation scores, but no boundaries were called; give the caller's boundaries, with this file as "
    f"{flag('--insulation')}, or run `cooltools insulation` with a threshold (Li, say), which adds the is_boundary "
    "columns"
)


def is_insulation(table: Table) -> bool:
    """The table of cooltools, or Crane's with a row per bin."""
    of_cooltools = any(name.startswith(("is_boundary", _COOLTOOLS_SCORE)) for name in table.names)
    return of_cooltools or {"insulationscore", "delta"} <= {*table.names}


def _columns_by_window(table: Table, prefix: str) -> dict[str, int]:
    return {name.removeprefix(prefix).lstrip("_"): at for at, name in enumerate(table.names) if name.startswith(prefix)}


def _chosen_window(table: Table, windows: Iterable[str], options: ReadOptions) -> str:
    return one_of(table, list(windows), str(options.window) if options.window else None, flag("--window"), "windows")


def _is_true(column: int) -> pl.Expr:
    return text(column).str.to_lowercase().is_in(["true", "1", "1.0"]).fill_null(False)


def _scores(table: Table, options: ReadOptions, column: int | None, window: str = "", **more: pl.Expr) -> Layout:
    """The insulation in this column, if there is one."""
    signal = {} if column is None else signal_value(column)
    if signal and (is_bad := table.find("is_bad_bin")) is not None:
        signal["value"] = pl.when(~_is_true(is_bad)).then(signal["value"])
    rows = pick_intervals(table, interval_columns(table, options), **signal, **more)
    return Layout(rows=rows, window=int(window) if window.isdecimal() else None, problem="the insulation is no number")


def _cooltools(table: Table, options: ReadOptions) -> Layout:
    """A row per bin, of which those with `is_call` are the boundaries."""
    calls = _columns_by_window(table, "is_boundary")
    if not calls and is_insulation(table):
        raise table.error(NONE_CALLED)
    window = _chosen_window(table, calls, options)
    scores = _columns_by_window(table, _COOLTOOLS_SCORE).get(window)
    return replace(_scores(table, options, scores, window, is_call=_is_true(calls[window])), boundaries=True)


def _insulation(table: Table, options: ReadOptions) -> Layout:
    """By the header of cooltools or Crane; or else the first column of fractions, as in bedGraph and FAN-C's BED."""
    if by_window := _columns_by_window(table, _COOLTOOLS_SCORE):
        window = _chosen_window(table, by_window, options)
        return _scores(table, options, by_window[window], window)
    column = table.find("insulationscore")
    if column is None:
        later = range(interval_columns(table).end + 1, table.width)
        column = next((at for at in later if any(value % 1 > 0 for value in numbers(table, at))), None)
    if column is None:
        raise table.error("no column holds insulation scores; give a score for each bin, as bedGraph, WIG or bigWig")
    return _scores(table, options, column)


def _tag_column(table: Table) -> int | None:
    for at in range(3, min(table.width, 8)):
        tags = {tag.lower() for tag in table.column(at)[:20]}
        if tags <= _TOPDOM_TAGS and tags != {"boundary"}:
            return at
    return None


def _topdom(table: Table, options: ReadOptions) -> Layout:
    column = _tag_column(table)
    if column is None:
        raise table.error("no column holds TopDom's tags (domain, gap, boundary)")
    columns = Columns(0, 2, 4) if column == 5 and not table.has_own_header else interval_columns(table, options)
    tag = text(column).str.to_lowercase()
    known = tag.is_in(_TOPDOM_TAGS).fill_null(False)
    rows = pick_intervals(table, columns, ~known | (tag == "domain"), invalid=~known)
    return Layout(rows=rows, problem="the row lacks TopDom's tag (domain, gap or boundary)")


def _levels(table: Table) -> list[str]:
    return [name.removesuffix("start") for name in table.names if re.fullmatch(r"level_\d+\.start", name)]


def _spectraltad(table: Table, options: ReadOptions) -> Layout:
    levels = [[table.find(level + part) for part in ("chr", "start", "end")] for level in _levels(table)]
    if not levels:  # One level was saved on its own.
        return bed_layout(table, options)
    return Layout(rows=pl.concat(pick(table, chrom=chrom, start=start, end=end) for chrom, start, end in levels))


def _is_supertad(table: Table) -> bool:
    return table.width >= 8 and table.column(0) == table.column(4) and numeric(table, 1, 2, 3, 5, 6, 7)


def _anchor_columns(table: Table) -> dict[str, int]:
    named = {column: at for column, names in _ANCHORS.items() if (at := table.find(*names)) is not None}
    return named if len(named) == len(_ANCHORS) else {column: at for at, column in enumerate(_ANCHORS)}


def _is_bedpe(table: Table) -> bool:
    chrom, start, end, chrom_2, start_2, end_2 = _anchor_columns(table).values()
    return numeric(table, start, end, start_2, end_2) and not set(table.column(chrom_2)).isdisjoint(table.column(chrom))


def _arrowhead(table: Table, _: ReadOptions) -> Layout:
    rows = pick(table, None, **_anchor_columns(table))
    unequal = pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name}_2")) for name in ("chrom", "start", "end"))
    rows = rows.select("line", "chrom", "start", "end", invalid=unequal)
    from_supertad = table.dialect and any(line.startswith("#SuperTAD") for line in table.dialect.head[:5])
    return Layout(
        rows=rows,
        coordinates="end-starts-last-bin" if from_supertad else None,
        problem="the two anchors differ, so this is a loop, not a domain; give a list of domains",
    )


def _is_ontad(table: Table) -> bool:
    if table.width != 5 or table.has_own_header or not numeric(table, *range(5)):
        return False
    rows = zip(numbers(table, 0), numbers(table, 1), numbers(table, 2), strict=True)
    return all(first < last and level < last for first, last, level in rows)


def _ontad(table: Table, _: ReadOptions) -> Layout:
    return Layout(rows=pick(table, text(2) != "0", start=0, end=1), coordinates="bins")


def _armatus(table: Table, _: ReadOptions) -> Layout:
    """A row ends with its last base or its last bin; up to version 2.1, with the start of its last bin."""
    ends = numbers(table, 2)
    if mostly(end % 100 == 99 for end in ends):
        coordinates = "inclusive"
    elif mostly(end % 100 == 0 for end in ends):
        coordinates = "end-starts-last-bin"
    else:
        coordinates = "bins-inclusive"
    chrom = None if table.sample[0][0] == "N/A" else 0
    return Layout(rows=pick(table, chrom=chrom, start=1, end=2), coordinates=coordinates)


def _gff(table: Table, _: ReadOptions) -> Layout:
    boundaries = all("boundar" in kind.lower() for kind in table.column(2))
    columns = Columns(0, 3, 4)
    return Layout(rows=pick_intervals(table, columns), coordinates="gff", columns=columns, boundaries=boundaries)


def _names_boundaries(table: Table) -> bool:
    """As HiCExplorer and Crane's script do. Other lists of boundaries are told by their shape, once they are read."""
    return any(all(map(_BOUNDARY_NAME.fullmatch, table.column(at))) for at in (0, 3))


TAD_FORMATS = (
    Format("cooltools", "read as cooltools' insulation table", is_insulation, _cooltools),
    Format("topdom", "read as TopDom: only rows tagged domain count", lambda table: bool(_tag_column(table)), _topdom),
    Format("spectraltad", "read as SpectralTAD's table", lambda table: bool(_levels(table)), _spectraltad),
    Format(
        "supertad",
        "read as SuperTAD: a domain runs from column 3 to column 8",
        _is_supertad,
        lambda table, _: Layout(rows=pick(table, chrom=0, start=2, end=7)),
    ),
    Format("gff", "read as GFF", is_gff, _gff),
    Format("arrowhead", "read as BEDPE, like Arrowhead's: both anchors are the domain", _is_bedpe, _arrowhead),
    Format("ontad", "read as OnTAD: bin numbers times the bin size, without level 0", _is_ontad, _ontad),
    Format("armatus", "read as Armatus: ends are inclusive", lambda table: table.sample[0][0] == "N/A", _armatus),
    Format(
        "boundaries",
        f"read as a list of boundaries (if the rows are domains, give {flag('--format bed')})",
        _names_boundaries,
        lambda table, options: replace(bed_layout(table, options), boundaries=True),
    ),
    Format("bed", "", lambda _: True, bed_layout),
)
INSULATION_FORMATS = (Format("insulation", "", lambda _: True, _insulation),)
