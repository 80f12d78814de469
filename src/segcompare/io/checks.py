"""The check of what a reader has guessed: can these rows be what was wanted?

Chromosomes are few, positions are bases, domains are of many sizes, and states recur. Rows that plainly are something
else are read as that. Others are refused, with every option that reads them. Nothing that the user has said is doubted.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Literal

import polars as pl

from segcompare.core.options import ReadOptions
from segcompare.errors import InputError
from segcompare.io.columns import Columns, are_consecutive, likely_columns, mostly, numbers, whole
from segcompare.io.dialect import is_number
from segcompare.io.table import Table

InputKind = Literal["states", "tads", "genes", "regions"]

_UNIT_IN_HEADER = re.compile(r"[\s_.(\[]([kM])bp?\b", re.IGNORECASE)
_LONGEST_IN_BINS = 10**6  # No chromosome has as many bins, or kb.
_WIDEST_BOUNDARY = 500_000
_MANY_ROWS = 20
_AS_DOMAINS = "--format=bed if the rows are domains"


@dataclass(frozen=True)
class Doubt:
    """What a table looks like, and the options that then read it."""

    finding: str
    options: tuple[str, ...]
    otherwise: str = ""


def ask(table: Table, doubts: Sequence[Doubt]) -> InputError:
    findings = ", and ".join(doubt.finding for doubt in doubts)
    options = " and ".join(dict.fromkeys(option for doubt in doubts for option in doubt.options))
    otherwise = "".join(f"{doubt.otherwise}; " for doubt in doubts if doubt.otherwise)
    return table.error(f"{findings}; give {options} ({otherwise}add -a or -b for one side of a pair)")


def missing_options(options: ReadOptions, *, has_chrom: bool, in_bins: bool) -> list[Doubt]:
    doubts = []
    if not has_chrom and options.chrom is None:
        doubts.append(Doubt("it names no chromosome", ("--chrom",)))
    if in_bins and options.bin_size is None:
        doubts.append(Doubt("it counts in bins of unknown size", ("--bin-size",)))
    return doubts


def stated_unit(table: Table, columns: Columns) -> str | None:
    """kb or Mb, if the header of the starts says so."""
    unit = _UNIT_IN_HEADER.search("".join(table.header[columns.start : columns.start + 1]))
    return {"k": "kb", "m": "Mb"}[unit[1].lower()] if unit else None


def check_columns(table: Table, columns: Columns, kind: InputKind, options: ReadOptions) -> None:
    """Refuse a table whose first rows do not hold a chromosome, a start and an end in the columns that were taken."""
    if columns.in_one_cell:
        return
    first_cells = (numbers(table, at)[0] for at in range(4))
    if table.width > 6 and are_consecutive(first_cells):
        raise table.error("each row lists the bins of a domain; give a table of chromosome, start and end instead")
    starts, ends = numbers(table, columns.start), numbers(table, columns.end)
    backwards = len(starts) > 2 and mostly(end < start for start, end in zip(starts, ends, strict=True))
    if (unit := stated_unit(table, columns)) and not options.coordinates:
        unit_doubt = Doubt(f"the positions are in {unit}", (f"--coordinates={unit}",))
        raise ask(table, [unit_doubt, *missing_options(options, has_chrom=columns.chrom is not None, in_bins=False)])

    unreadable = not all(any(map(is_number, table.column(at))) for at in (columns.start, columns.end))
    no_positions = unreadable or backwards or (len(starts) > 5 and not whole(table, columns.start, columns.end))
    no_chromosomes = columns.chrom is not None and _names_each_row(table.column(columns.chrom), starts)
    if no_positions:
        finding = f"columns {columns.start + 1} and {columns.end + 1} are no start and end"
    elif columns.chrom is not None and no_chromosomes:
        finding = f"column {columns.chrom + 1} names each row, not its chromosome"
    elif kind == "tads" and _units_doubt(kind, starts, ends, options):
        finding = f"columns {columns.start + 1} and {columns.end + 1} are too small to be bases"
    else:
        return
    likely = likely_columns(table)
    if likely and likely[:3] != columns[:3]:
        if kind == "states":
            likely = likely._replace(label=min(max(likely.end, likely.chrom or 0) + 1, table.width - 1))
        doubts = [Doubt(finding, (likely.as_option(table),), "check that these are the right columns")]
        doubts += _units_doubt(kind, numbers(table, likely.start), numbers(table, likely.end), options)
        raise ask(table, doubts + missing_options(options, has_chrom=likely.chrom is not None, in_bins=False))
    if no_chromosomes and not no_positions:
        raise table.error(f"{finding}; say which columns to read with --columns")


def _names_each_row(names: list[str], starts: list[float]) -> bool:
    """On real chromosomes the positions start again, and with many rows the names recur."""
    if len(names) < 5 or len(set(names)) < 0.9 * len(names):
        return False
    return mostly(before < after for before, after in pairwise(starts))


def check_units(
    table: Table, rows: pl.DataFrame, kind: InputKind, columns: Columns | None, options: ReadOptions
) -> None:
    """Refuse positions that cannot be bases."""
    first = rows.head(2_000)
    starts, ends = first["start"].to_list(), first["end"].to_list()
    if doubts := _units_doubt(kind, starts, ends, options, frame=not table.dialect):
        if columns and (columns[:3] != (0, 1, 2) or table.dropped_columns):
            doubts[0] = Doubt(doubts[0].finding, (columns.as_option(table), *doubts[0].options), doubts[0].otherwise)
        raise ask(table, doubts + missing_options(options, has_chrom="chrom" in rows, in_bins=False))


def _units_doubt(
    kind: InputKind, starts: Sequence[float], ends: Sequence[float], options: ReadOptions, *, frame: bool = False
) -> list[Doubt]:
    """A short file may be a toy, and a frame was made by the caller: both may have small numbers."""
    sizes = [end - start for start, end in zip(starts, ends, strict=True)]
    if options.coordinates or not sizes or any(map(math.isnan, sizes)) or max(ends) >= _LONGEST_IN_BINS:
        return []
    if not any(sizes):
        sizes = [abs(after - before) for before, after in pairwise(starts)] or [0]
    typical = median(sizes)
    grid = math.gcd(*map(int, sizes))
    if options.bin_size and 2 * typical < options.bin_size:
        too_small = True
    elif frame:
        too_small = False
    elif kind == "states":
        too_small = len(sizes) >= 200 and typical < 20 and grid == 1
    elif grid < 5:
        too_small = len(sizes) > 2 and typical < 500
    else:
        too_small = len(sizes) >= _MANY_ROWS and 100 <= typical < 3_000 and grid <= 100 and max(ends) >= 10_000
    if not too_small:
        return []

    as_bases = "--coordinates=bed if they are bases"
    if grid >= 5 and typical >= 50:
        return [Doubt("the positions look like kb", ("--coordinates=kb",), as_bases)]
    gaps = Counter(start - end for start, end in zip(starts[1:], ends, strict=False))
    if gaps[1] <= gaps[0]:
        counting = "bins"
    elif min(starts) == 0:
        counting = "bins-inclusive"
    else:
        counting = "bins-from-1"
        as_bases = f"--coordinates=bins-inclusive if the first bin is 0; {as_bases}"
    size = () if options.bin_size else ("--bin-size",)
    return [Doubt("the positions look like bin numbers", (f"--coordinates={counting}", *size), as_bases)]


def are_boundaries(file: str, rows: pl.DataFrame, first_table: Table, columns: Columns | None) -> bool:
    """Whether rows that were read as domains are boundaries. What is neither is refused."""
    ordered = rows.sort(pl.col("chrom").to_physical(), "start")
    same_chrom = pl.col("chrom") == pl.col("chrom").shift()
    gaps = ordered.select((pl.col("start") - pl.col("end").shift()).filter(same_chrom)).to_series().to_list()
    widths = sorted((rows["end"] - rows["start"]).to_list())
    if len(gaps) < 2:
        return False
    width = max(1, median(widths))
    gap = median(gaps)
    common = Counter(widths).most_common(5)
    one_width = mostly(abs(own - width) <= 0.02 * width for own in widths)
    hardly_any_wide = widths[len(widths) * 9 // 10] <= 7 * width
    few_widths = sum(count for _, count in common) >= 0.9 * len(widths) and hardly_any_wide

    if mostly(0 <= own <= 1 for own in gaps):
        _check_tiling(file, len(gaps), width, one_width, first_table, columns)
        return False
    touching = sum(0 <= own <= 1 for own in gaps) > 0.15 * len(gaps)
    if width > _WIDEST_BOUNDARY or touching:
        return False
    if len(gaps) < _MANY_ROWS:  # A short list must be plainer.
        least_apart = 10 if rows["start"].min() == 0 else 3 if one_width else 5
        narrow = one_width or (len(gaps) > 2 and widths[-1] <= min(5 * widths[0], _WIDEST_BOUNDARY // 2))
        return narrow and gap >= least_apart * width
    are_scattered_windows = one_width and len(set(gaps)) > 5
    are_like_peaks = width < 20_000 and gap >= 10 * width
    are_few_bins_wide = width <= 3 * math.gcd(*widths) and min(gaps) > 1
    if (few_widths and gap >= 2 * width) or (are_scattered_windows and min(gaps) < 0):
        return True
    if ((few_widths or are_few_bins_wide) and gap >= width) or are_scattered_windows or are_like_peaks:
        raise InputError(
            f"{file}: the rows are narrow or of one width, and lie apart, as boundaries or peaks do; "
            f"give --format=boundaries if they are boundaries, or {_AS_DOMAINS}"
        )
    return False


def _check_tiling(file: str, rows: int, width: float, one_width: bool, table: Table, columns: Columns | None) -> None:
    """Bins and chromatin states lie side by side too."""
    if rows < 50:
        return
    after_end = columns.end + 1 if columns else table.width
    has_more = table.width > after_end and len(set(table.column(after_end))) > 1
    has_score = any(re.fullmatch(r"-?\d+\.\d+|nan|na", cell, re.I) for cell in table.sample[-1][after_end:])
    if one_width and (has_score or rows >= 1_000):
        raise InputError(
            f"{file}: a row per bin, not domains; give the caller's domains or boundaries, or {_AS_DOMAINS}"
        )
    if has_more and width < 10_000 and 3 * len(set(table.column(after_end))) < len(table.sample):
        raise InputError(
            f"{file}: short rows with repeating labels are chromatin states; compare them with `states`, "
            f"or give {_AS_DOMAINS}"
        )


def check_labels(file: str, labels: Sequence[str], rows: int) -> None:
    """Refuse labels that are measurements, or names of single rows."""
    fractions = [label for label in labels if re.fullmatch(r"[-+]?\d*[.,]\d*[1-9]\d*(?:e[-+]?\d+)?", label, re.I)]
    # A state's number, or a place in a hierarchy of compartments, may well occur once.
    may_be_rare = all(re.fullmatch(r"[ETUF]?1?\d?\d|[AB](?:\.\d)*|NA", label) for label in labels)
    hardly_recur = len(labels) > 4 and rows < 2 * len(labels)
    if 2 * len(fractions) > len(labels) and (len(labels) > 30 or hardly_recur):
        finding = f"the labels are measurements, such as {fractions[0]}"
    elif rows >= 50 and len(labels) > 0.8 * rows and not may_be_rare:
        finding = f"{len(labels):,} labels in {rows:,} rows are names, not states that recur"
    else:
        return
    raise InputError(
        f"{file}: {finding}; name the column of the states with --columns, or give --format=bed to keep them"
    )


def check_one_sample(folder: str, rows: pl.DataFrame, files: Sequence[str]) -> None:
    """The files of one sample cover different places."""
    extents = rows.group_by("chrom", "part").agg(pl.col("start").min(), pl.col("end").max())
    ordered = sorted(extents.select(pl.col("chrom").cast(pl.String), "start", "end", "part").rows())
    for (chrom, _, end, one), (next_chrom, start, _, other) in pairwise(ordered):
        if chrom == next_chrom and start < end - 1:
            raise InputError(
                f"{folder}: {files[one]} and {files[other]} both cover {chrom}, so the folder holds several samples; "
                "compare them with `cohort`, or give one file (or, for state by line, --sample)"
            )
