"""The check of what a reader has guessed: can these columns hold what was wanted?

Chromosomes are few, positions are bases, and states recur. A table that breaks one of these rules is refused, with
every option that reads it. Nothing that the user has said is doubted.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median
from typing import Literal

import polars as pl

from segcompare.core.options import ReadOptions
from segcompare.errors import FOR_ONE_SIDE, InputError, flag
from segcompare.io.columns import (
    LONGEST_IN_BINS,
    Columns,
    are_consecutive,
    likely_chromosome,
    likely_columns,
    mostly,
    names_chromosomes,
    numbers,
)
from segcompare.io.table import Table

InputKind = Literal["states", "tads", "genes", "regions", "insulation"]

_UNIT_IN_HEADER = re.compile(r"[\s_.(\[]([kM])bp?\b", re.IGNORECASE)
_FEW_ROWS = 5  # Fewer show no pattern.
_MANY_ROWS = 20  # A shorter list of domains may be a toy with small, round numbers.
_MANY_SEGMENTS = 200  # So may a shorter list of states, with any numbers.
_SHORTEST_SEGMENT = 20
_SHORTEST_DOMAIN = 3_000
_MOST_STATES = 30


@dataclass(frozen=True)
class FormatProblem:
    """What a table looks like, and the options that then read it."""

    finding: str
    options: tuple[str, ...]
    otherwise: str = ""


def ask(table: Table, problems: Sequence[FormatProblem]) -> InputError:
    findings = ", and ".join(problem.finding for problem in problems)
    options = " and ".join(dict.fromkeys(option for problem in problems for option in problem.options))
    otherwise = "".join(f"{problem.otherwise}; " for problem in problems if problem.otherwise)
    return table.error(f"{findings}; give {options} ({otherwise}{FOR_ONE_SIDE})")


def missing_options(options: ReadOptions, *, has_chrom: bool, in_bins: bool) -> list[FormatProblem]:
    problems = []
    if not has_chrom and options.chrom is None:
        problems.append(FormatProblem("it names no chromosome", (flag("--chrom"),)))
    if in_bins and options.bin_size is None:
        problems.append(FormatProblem("it counts in bins of unknown size", (flag("--bin-size"),)))
    return problems


def stated_unit(table: Table, columns: Columns) -> str | None:
    """kb or Mb, if the header of the starts says so."""
    unit = _UNIT_IN_HEADER.search("".join(table.header[columns.start : columns.start + 1]))
    return {"k": "kb", "m": "Mb"}[unit[1].lower()] if unit else None


def check_columns(table: Table, columns: Columns, kind: InputKind, options: ReadOptions) -> None:
    """Refuse a table whose first rows do not hold a chromosome, a start and an end in the columns that were taken."""
    if columns.in_one_cell:
        return
    if table.width > _FEW_ROWS and are_consecutive(numbers(table, at)[0] for at in range(_FEW_ROWS)):
        raise table.error("each row lists the bins of a domain; give a table of chromosome, start and end instead")
    if (unit := stated_unit(table, columns)) and not options.coordinates:
        in_unit = FormatProblem(f"the positions are in {unit}", (flag(f"--coordinates {unit}"),))
        raise ask(table, [in_unit, *missing_options(options, has_chrom=columns.chrom is not None, in_bins=False)])

    starts, ends = numbers(table, columns.start), numbers(table, columns.end)
    positions = f"columns {columns.start + 1} and {columns.end + 1}"
    are_ordered = mostly(start % 1 == 0 and start <= end for start, end in zip(starts, ends, strict=True))
    if len(starts) >= _FEW_ROWS and (not are_ordered or _start_alike(table, columns)) and _others_fit(table, columns):
        finding = f"{positions} are no start and end"
    elif columns.chrom is not None and _names_each_row(table, columns.chrom, starts):
        finding = f"column {columns.chrom + 1} names each row, not its chromosome"
    elif columns.chrom is None and options.chrom is None and likely_chromosome(table, *columns[1:3]) is not None:
        finding = "no column is called chrom"
    elif kind == "tads" and _unit_problems(kind, starts, ends, options) and _others_fit(table, columns):
        finding = f"{positions} are too small to be bases"
    else:
        return
    raise ask_for_columns(table, finding, columns, kind, options)


def ask_for_columns(table: Table, finding: str, taken: Columns, kind: InputKind, options: ReadOptions) -> InputError:
    likely = likely_columns(table)
    if likely is None or likely[:3] == taken[:3]:
        return table.error(
            f"{finding}; say which columns to read with {flag('--columns')} (and their unit with "
            f"{flag('--coordinates')})"
        )
    if kind == "states":
        later = [at for at in range(likely.end + 1, table.width) if at != likely.chrom]
        likely = likely._replace(label=later[0] if later else table.width - 1)
    problems = [FormatProblem(finding, (likely.as_option(table),), "check that these are the right columns")]
    problems += _unit_problems(kind, numbers(table, likely.start), numbers(table, likely.end), options)
    return ask(table, problems + missing_options(options, has_chrom=likely.chrom is not None, in_bins=False))


def _others_fit(table: Table, taken: Columns) -> bool:
    likely = likely_columns(table)
    return likely is not None and likely[:3] != taken[:3]


def _start_alike(table: Table, columns: Columns) -> bool:
    """Whether the column of the starts holds something else, such as the number of the chromosome."""
    chroms = table.column(columns.start if columns.chrom is None else columns.chrom)
    places = zip(chroms, table.column(columns.start), strict=True)
    return mostly(before == after for before, after in pairwise(places))


def _names_each_row(table: Table, column: int, starts: list[float]) -> bool:
    """On real chromosomes the positions start again, and the names recur. A header may say so for a few rows too."""
    names = table.column(column)
    is_called_a_name = re.search("name|id|tad|domain", "".join(table.names[column : column + 1]))
    could_be_ids = (
        is_called_a_name and not re.search("chr|seq", table.names[column]) and not names_chromosomes(table, column)
    )
    if len(names) < _FEW_ROWS and not could_be_ids:
        return False
    all_differ = mostly(before != after for before, after in pairwise(sorted(names)))
    return all_differ and mostly(before < after for before, after in pairwise(starts))


def check_units(
    table: Table, rows: pl.DataFrame, kind: InputKind, columns: Columns | None, options: ReadOptions
) -> None:
    """Refuse positions that cannot be bases. A frame was made by the caller, and may have small numbers."""
    if table.dialect is None and options.bin_size is None:
        return
    first = rows.head(10 * _MANY_SEGMENTS)
    if problems := _unit_problems(kind, first["start"].to_list(), first["end"].to_list(), options):
        if columns and (columns[:3] != (0, 1, 2) or table.dropped_columns):
            problems[0] = replace(problems[0], options=(columns.as_option(table), *problems[0].options))
        raise ask(table, problems + missing_options(options, has_chrom="chrom" in rows, in_bins=False))


def _unit_problems(
    kind: InputKind, starts: Sequence[float], ends: Sequence[float], options: ReadOptions
) -> list[FormatProblem]:
    sizes = [end - start for start, end in zip(starts, ends, strict=True)]
    if options.coordinates or not sizes or any(map(math.isnan, sizes)) or max(ends) >= LONGEST_IN_BINS:
        return []
    are_points = not any(sizes)
    if are_points:
        sizes = [abs(after - before) for before, after in pairwise(starts)] or [0]
    typical = median(sizes)
    grid = math.gcd(*map(int, sizes))
    if options.bin_size:
        too_small = 2 * typical < options.bin_size
    elif kind == "states":
        too_small = typical < _SHORTEST_SEGMENT and (are_points or len(sizes) >= _MANY_SEGMENTS)
    else:
        is_round = grid % (1_000 if len(sizes) >= _MANY_ROWS else 5) == 0
        too_small = typical < _SHORTEST_DOMAIN and len(sizes) > 2 and not is_round
    if not too_small:
        return []

    as_bases = f"{flag('--coordinates bed')} if they are bases"
    if grid % 5 == 0:
        return [FormatProblem("the positions look like kb", (flag("--coordinates kb"),), as_bases)]
    gaps = Counter(start - end for start, end in zip(starts[1:], ends, strict=False))
    if gaps[1] <= gaps[0]:
        counting = "bins"
    elif min(starts) == 0:
        counting = "bins-inclusive"
    else:
        counting = "bins-from-1"
        as_bases = f"{flag('--coordinates bins-inclusive')} if the first bin is 0; {as_bases}"
    size = () if options.bin_size else (flag("--bin-size"),)
    return [FormatProblem("the positions look like bin numbers", (flag(f"--coordinates {counting}"), *size), as_bases)]


def check_labels(file: str, labels: Sequence[str], rows: int) -> None:
    """Refuse labels that are measurements, or names of single rows."""
    is_fraction = [bool(re.fullmatch(r"[-+]?\d*[.,]\d*[1-9]\d*(?:e[-+]?\d+)?", label, re.I)) for label in labels]
    # A state's number, or a place in a hierarchy of compartments, may well occur once.
    may_be_rare = all(re.fullmatch(r"[ETUF]?1?\d?\d|[AB](?:\.\d)*|NA", label) for label in labels)
    hardly_recur = len(labels) >= _FEW_ROWS and rows < 2 * len(labels)
    if mostly(is_fraction) and (hardly_recur or len(labels) > _MOST_STATES):
        finding = f"the labels are measurements, such as {labels[is_fraction.index(True)]}"
    elif hardly_recur and len(labels) > _MOST_STATES and not may_be_rare:
        finding = f"{len(labels):,} labels in {rows:,} rows are names, not states that recur"
    else:
        return
    raise InputError(
        f"{file}: {finding}; name the column of the states with {flag('--columns')}, or give {flag('--format bed')} "
        "to keep them"
    )
