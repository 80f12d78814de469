"""From typed rows to intervals on the genome's axis: names unified, coordinates corrected, bad rows left out."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from segcompare.core.arrays import Array, Ints, Mask, distinct
from segcompare.core.chromosomes import Chromosomes, base_of, chromosome_keys, chromosome_of, position
from segcompare.core.inputs import DomainSet, InputExtent, Segmentation
from segcompare.core.intervals import Intervals
from segcompare.core.prepare import Genome
from segcompare.core.runs import Runs
from segcompare.errors import InputError, flag
from segcompare.io.reading import Reading
from segcompare.limits import MAX_CHROMOSOMES, MAX_NAME_CHARS
from segcompare.units import count_of, first_few, format_bp

TOLERATED_SHARE = 0.01
_NO_CHROMOSOME = frozenset({"", "na", "n/a", "nan", "total", "totals", "grand total", "sum", "mean", "average"})
_MIN_EVIDENCE = 4  # This many decimal digits must fit a grid before coordinates are corrected.


@dataclass(frozen=True, eq=False)
class Placed:
    """Intervals sorted by start. `rows` gives the row behind each, and `where` that row's place in the input."""

    chroms: Chromosomes
    spans: Intervals
    rows: Ints
    where: Callable[[int], str]


def factorise(column: pl.Series, file: str) -> tuple[list[str], Array, Array]:
    """A categorical column's distinct texts, trimmed; each one's id; and the id in each row."""
    values = column.unique(maintain_order=True)
    texts = values.cast(pl.String).str.strip_chars().str.replace(r'^"(.*)"$', "$1")
    texts = texts.str.replace_all(r"[\t\r\n]+", " ")  # They would break a row of BED.
    if len(long := texts.filter(texts.str.len_chars() > MAX_NAME_CHARS)):
        what = "label" if column.name == "label" else "chromosome"
        raise InputError(
            f"{file}: the {what} {long[0][:30]!r}... is over the limit of {MAX_NAME_CHARS} characters; shorten it"
        )
    return texts.to_list(), values.to_physical().to_numpy(), column.to_physical().to_numpy()


def place(reading: Reading, rows: pl.DataFrame, genome: Genome) -> Placed:
    def where(row: int) -> str:
        part = reading.parts[rows["part"][int(row)]]
        unit = "line" if reading.checksums else "row"
        line = f"{unit} {rows['line'][int(row)]}"
        return line if part == reading.file else f"{part} {line}"

    chroms, origin = _chromosomes(reading, rows["chrom"], genome.aliases, where)
    start, end = rows["start"].to_numpy(), rows["end"].to_numpy()
    if reading.may_be_corrected:
        start, end = _half_open(reading, origin, start, end)
    if reading.boundaries:
        end = np.where(end == start, start + 1, end)  # A point is a boundary of one base.
    if genome.sizes:
        end = _clipped(reading, chroms, chromosome_of(origin), Intervals(start, end), genome.sizes, where)
    has_bases = end > start
    if not has_bases.all():
        _account_for_empty_rows(reading, has_bases, end < start, where)
    start = origin + start
    end = np.add(origin, end, out=origin)
    mostly_sorted = np.count_nonzero(start[1:] < start[:-1]) < len(start) // 20
    order = np.argsort(start, kind="stable" if mostly_sorted else "quicksort")
    if not has_bases.all():
        order = order[has_bases[order]]
    start = start[order]
    return Placed(chroms, Intervals(start, end[order]), order, where)


def on_genome[Read: Segmentation | DomainSet](read: Read, genome: Genome, bin_size: int | None = None) -> Read:
    """An input that was read before, with the chromosomes' aliases and sizes, and the bin size, of this run."""
    extent = replace(read.extent, bin_size=bin_size, bin_size_assumed=False) if bin_size else read.extent
    if not (genome.aliases or genome.sizes):
        return replace(read, extent=extent)
    aliased = Chromosomes(tuple(genome.aliases.get(key, key) for key in read.chroms.keys), read.chroms.names)
    if len(set(aliased.keys)) < len(aliased):
        raise InputError(
            f"{read.origin.file}: {flag('--chrom-aliases')} joins two of its chromosomes; give it when the file is read"
        )
    chroms = Chromosomes(*zip(*sorted(zip(aliased.keys, aliased.names, strict=True)), strict=True))
    runs = read.runs if isinstance(read, Segmentation) else Runs(read.spans, np.arange(len(read.spans)))
    runs = runs.moved(aliased, chroms)
    account = Reading(
        read.origin.file, read.name, warnings=list(read.origin.warnings), left_out=dict(read.origin.left_out)
    )
    spans = runs.spans
    if genome.sizes:
        bases = Intervals(base_of(spans.start), base_of(spans.end))
        end = _clipped(account, chroms, chromosome_of(spans.start), bases, genome.sizes, lambda row: f"row {row + 1}")
        spans = Intervals(spans.start, spans.start + end - bases.start)
    origin = replace(read.origin, warnings=tuple(account.warnings), left_out=account.left_out)
    measured = InputExtent.of(origin, chroms, spans, extent.bin_size, states=extent.runs_to_the_ends)
    extent = replace(extent, chroms=aliased).with_measures_of(measured)
    rows: dict[str, Any] = {"spans": spans.sorted_distinct()}
    if isinstance(read, Segmentation):
        rows = {"runs": Runs(spans, runs.state)}
    return replace(read, extent=extent, **rows)


def _chromosomes(
    reading: Reading, column: pl.Series, aliases: Mapping[str, str], where: Callable[[int], str]
) -> tuple[Chromosomes, Ints]:
    """The chromosomes, and the position of base 0 of each row's."""
    names, ids, row_ids = factorise(column, reading.file)
    if len(names) > MAX_CHROMOSOMES:
        raise InputError(f"{reading.file}: {len(names):,} chromosomes, over the limit of {MAX_CHROMOSOMES:,}")
    if odd := [name for name in names if name.lower() in _NO_CHROMOSOME]:
        row = int(np.argmax(row_ids == ids[names.index(odd[0])]))
        raise InputError(f"{reading.file} {where(row)}: {odd[0]!r} is no chromosome; correct or remove the row")
    keys = [aliases.get(key, key) for key in chromosome_keys(names)]
    spelling = dict(zip(reversed(keys), reversed(names), strict=True))
    if len(spelling) < len(set(names)):
        others = [f"{name} as {spelling[key]}" for key, name in zip(keys, names, strict=True) if spelling[key] != name]
        reading.warnings.append(f"one chromosome has several spellings: read {first_few(others)}")
    ordered = tuple(sorted(spelling))
    chroms = Chromosomes(ordered, tuple(spelling[key] for key in ordered))
    origin_of_id = np.zeros(int(ids.max()) + 1, dtype=np.int64)
    origin_of_id[ids] = position(chroms.find(keys))
    return chroms, origin_of_id[row_ids]


def _half_open(reading: Reading, origin: Ints, start: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Correct coordinates that all miss the grid by one base."""
    starts_past = 1 in start[:100] % 5
    ends_short = 4 in end[:100] % 5
    if not starts_past and not ends_short:
        return start, end
    chrom = chromosome_of(origin)
    last_end = np.zeros(int(chrom.max()) + 1, dtype=np.int64)
    np.maximum.at(last_end, chrom, end)
    starts = start[(start > 0) & (end >= start)]
    ends = end[end >= start]
    inner_ends = end[(end >= start) & (end < last_end[chrom])]  # The last may be clipped to the chromosome.
    if starts_past and len(starts) and _roundness(starts - 1):
        for shift, what in ((0, "starts lie"), (1, "starts and ends lie")):
            if any(_on_grid(starts - 1, some_ends - shift) for some_ends in (ends, inner_ends) if len(some_ends)):
                reading.warnings.append(f"all {what} one base past a bin edge: read as 1-based, and moved back by 1")
                return np.maximum(start - 1, 0), end - shift
    if ends_short and any(_on_grid(starts, some_ends + 1) for some_ends in (ends, inner_ends) if len(some_ends)):
        reading.warnings.append("all ends lie one base short of a bin edge: read as inclusive, and moved on by 1")
        return start, end + 1
    return start, end


def _roundness(values: Ints) -> float:
    """How many decimal digits a grid under these values accounts for; 0 unless it is a multiple of 10 or 25."""
    grid = math.gcd(int(np.gcd.reduce(values)), 10**6)
    return math.log10(grid) if grid % 10 == 0 or grid % 25 == 0 else 0


def _on_grid(starts: Ints, ends: Ints) -> bool:
    edges = np.concatenate([starts, ends])
    return _roundness(edges) * int(np.count_nonzero(edges)) >= _MIN_EVIDENCE


def _clipped(
    reading: Reading,
    chroms: Chromosomes,
    chrom: Ints,
    rows: Intervals,
    sizes: Mapping[str, int],
    where: Callable[[int], str],
) -> Ints:
    unknown = np.iinfo(np.int64).max
    lengths = np.array([sizes.get(key, unknown) for key in chroms.keys])
    if (lengths == unknown).all():
        raise InputError(
            f"{reading.file}: {flag('--chrom-sizes')} has none of its chromosomes ({first_few(chroms.names)})"
        )
    length = lengths[chrom]
    if (beyond := np.flatnonzero((rows.start >= length) & (rows.end > rows.start))).size:
        row = int(beyond[0])
        raise InputError(
            f"{reading.file} {where(row)}: starts at {rows.start[row]}, past the end of {chroms.names[chrom[row]]} "
            f"({length[row]}); check that {flag('--chrom-sizes')} is of this genome build"
        )
    end: Ints = np.minimum(rows.end, length)
    if clipped := int((rows.end - end).sum()):
        reading.left_out["past_chromosome_end_bp"] = clipped
        count = count_of(int(np.count_nonzero(rows.end > end)), "row")
        reading.warnings.append(f"{count} clipped to the chromosome's size ({format_bp(clipped)})")
    return end


def _account_for_empty_rows(reading: Reading, has_bases: Mask, backwards: Mask, where: Callable[[int], str]) -> None:
    """Callers write rows whose start equals their end, so only rows that run backwards count against the file."""
    bad = backwards if has_bases.any() else ~has_bases
    if bad.sum() > TOLERATED_SHARE * len(bad):
        raise InputError(
            f"{reading.file} {where(int(bad.argmax()))}: the end is not after the start, as in {bad.sum():,} of "
            f"{count_of(len(bad), 'row')} (over 1%); check the order of the columns (see {flag('--columns')})"
        )
    empty = int(np.count_nonzero(~has_bases))
    first = where(int(has_bases.argmin()))
    reading.left_out["empty_rows"] = empty
    reading.warnings.append(f"{count_of(empty, 'row')} with no bases left out, the first at {first}")


def between_midpoints(boundaries: Intervals) -> Intervals:
    """The domains between neighbouring boundaries of each chromosome. Single bins that touch are one boundary."""
    on_one_chromosome = np.diff(chromosome_of(boundaries.start)) == 0
    bin_size = np.gcd.reduce(np.diff(boundaries.start)[on_one_chromosome])
    if np.median(boundaries.size) <= bin_size:
        boundaries = boundaries.merged()
    middle = distinct(boundaries.middle)
    domains = Intervals(middle[:-1], middle[1:])
    return domains[chromosome_of(domains.start) == chromosome_of(domains.end)]
