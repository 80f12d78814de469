"""The formats of TAD files. The first that recognises a table reads it."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import polars as pl

from segcompare.core.options import ReadOptions
from segcompare.io.layout import Format, Layout, bed_columns, bed_layout, numbers, numeric, one_of, pick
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
_WIDEST_BOUNDARY = 500_000
_MANY_ROWS = 20
_SCORE = re.compile(r"-?\d+\.\d+|nan|na", re.IGNORECASE)


def _windows(table: Table) -> list[str]:
    return [name.removeprefix("is_boundary_") for name in table.names if name.startswith("is_boundary_")]


def _cooltools(table: Table, options: ReadOptions) -> Layout:
    window = one_of(table, _windows(table), str(options.window or "") or None, "--window", "windows")
    flagged = text(table.names.index(f"is_boundary_{window}")).str.to_lowercase().is_in(["true", "1", "1.0"])
    chrom, start, end = bed_columns(table)
    return Layout(pick(table, flagged, chrom=chrom, start=start, end=end), boundaries=True)


def _tag_column(table: Table) -> int | None:
    columns = range(3, min(table.width, 8))
    return next((at for at in columns if {"boundary"} != {*table.column(at)[:20]} <= _TOPDOM_TAGS), None)


def _topdom(table: Table, _: ReadOptions) -> Layout:
    tag = _tag_column(table)
    if tag is None:
        raise table.error("no column holds TopDom's tags (domain, gap, boundary)")
    chrom, start, end = (0, 2, 4) if tag == 5 and not table.header else bed_columns(table)
    known = text(tag).is_in(_TOPDOM_TAGS).fill_null(False)
    rows = pick(table, ~known | (text(tag) == "domain"), chrom=chrom, start=start, end=end, invalid=~known)
    return Layout(rows, problem="the row lacks TopDom's tag (domain, gap or boundary)")


def _levels(table: Table) -> list[str]:
    return [name.removesuffix("start") for name in table.names if re.fullmatch(r"level_\d+\.start", name)]


def _spectraltad(table: Table, options: ReadOptions) -> Layout:
    levels = [[table.find(level + part) for part in ("chr", "start", "end")] for level in _levels(table)]
    if not levels:  # one level, saved on its own
        return bed_layout(table, options)
    return Layout(pl.concat(pick(table, chrom=chrom, start=start, end=end) for chrom, start, end in levels))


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
    return Layout(rows, problem="the two anchors differ, so this is a loop, not a domain; give a list of domains")


def _is_ontad(table: Table) -> bool:
    if table.width != 5 or not numeric(table, *range(5)):
        return False
    return all(
        level < last > first for first, last, level in zip(*(numbers(table, at) for at in range(3)), strict=True)
    )


def _ontad(table: Table, _: ReadOptions) -> Layout:
    return Layout(pick(table, text(2) != "0", start=0, end=1), in_bins=True)


def _armatus(table: Table, _: ReadOptions) -> Layout:
    ends = numbers(table, 2)
    in_bases = 2 * sum(end % 100 == 99 for end in ends) > len(ends)
    chrom = None if table.sample[0][0] == "N/A" else 0
    return Layout(pick(table, chrom=chrom, start=1, end=2), in_bins=not in_bases, inclusive_ends=True)


class _Spacing(NamedTuple):
    """Of the first rows: their widths, and the gaps between neighbours on a chromosome."""

    widths: list[float]
    gaps: list[float]
    from_zero: bool

    @classmethod
    def of(cls, table: Table) -> "_Spacing":
        chrom, start, end = bed_columns(table)
        chroms = table.column(table.width if chrom is None else chrom)
        rows = sorted(zip(chroms, numbers(table, start), numbers(table, end), strict=True))
        gaps = [row[1] - before[2] for before, row in pairwise(rows) if row[0] == before[0]]
        return cls([last - first for _, first, last in rows], gaps, any(first == 0 for _, first, _ in rows))

    @property
    def one_width(self) -> bool:
        """Allowing for a few rows that a chromosome's end has clipped."""
        return self.widths.count(max(self.widths)) >= 0.8 * len(self.widths)


def _is_boundary_list(table: Table) -> bool:
    """Rows of one width, far apart; or HiCExplorer's, whose bins may differ in width. A short list must be plainer."""
    if all(re.fullmatch(r"B\d{5,}", name) for name in table.column(3)):
        return True
    spacing = _Spacing.of(table)
    if len(spacing.gaps) < 2 or not spacing.one_width or not 0 < max(spacing.widths) <= _WIDEST_BOUNDARY:
        return False
    widths_apart = median(spacing.gaps) / max(spacing.widths)
    return widths_apart >= (2 if len(spacing.gaps) >= _MANY_ROWS else 10 if spacing.from_zero else 3)


def _bed(table: Table, options: ReadOptions) -> Layout:
    if options.format is None and (other := _other_content(table)):
        raise table.error(f"{other} (if the rows are domains after all, give --format=bed)")
    return bed_layout(table, options)


def _other_content(table: Table) -> str | None:
    """What parses as BED, and is no TAD set."""
    if table.width > 6 and numeric(table, *range(6)) and not table.header:
        return "the rows list numbers, probably of bins; give chromosome, start and end in bases"
    spacing, after_end = _Spacing.of(table), bed_columns(table)[2] + 1
    if len(spacing.gaps) < 50 or not 0 <= median(spacing.gaps) <= 1:
        return None
    if spacing.one_width and any(map(_SCORE.fullmatch, table.sample[-1][after_end:])):
        return "a row per bin with a score, not domains; give the caller's domains or boundaries"
    labels = Counter(table.column(after_end))
    if median(spacing.widths) < 10_000 and 1 < len(labels) < labels.total() / 3:
        return "short rows with repeating labels: these are chromatin states, to compare with `states`"
    return None


TAD_FORMATS = (
    Format("cooltools", "read as cooltools' insulation table", lambda table: bool(_windows(table)), _cooltools),
    Format("topdom", "read as TopDom: only rows tagged domain count", lambda table: bool(_tag_column(table)), _topdom),
    Format("spectraltad", "read as SpectralTAD's table", lambda table: bool(_levels(table)), _spectraltad),
    Format(
        "supertad",
        "read as SuperTAD: a domain runs from column 3 to column 8",
        _is_supertad,
        lambda table, _: Layout(pick(table, chrom=0, start=2, end=7)),
    ),
    Format("arrowhead", "read as Arrowhead's BEDPE: both anchors are the domain", _is_bedpe, _arrowhead),
    Format("ontad", "read as OnTAD: bin numbers times the bin size, without level 0", _is_ontad, _ontad),
    Format("armatus", "read as Armatus: ends are inclusive", lambda table: table.sample[0][0] == "N/A", _armatus),
    Format(
        "boundaries",
        "read as a list of boundaries (if the rows are domains, give --format bed)",
        _is_boundary_list,
        lambda table, options: replace(bed_layout(table, options), boundaries=True),
    ),
    Format("bed", "", lambda _: True, _bed),
)
