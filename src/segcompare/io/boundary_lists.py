"""Telling a list of boundaries from a list of domains, by the shape of the rows.

Domains come in many sizes, and fill much of the stretch that they span. Boundaries have one width or a few, and fill
little of it. Rows that fit neither picture are refused, and --format must say what they are.
"""

import numpy as np
import polars as pl

from segcompare.errors import InputError, flag
from segcompare.io.columns import Columns, mostly
from segcompare.io.table import Table

_ENOUGH_ROWS = 10  # Fewer are taken for domains, unless they are very sparse.
_MANY_ROWS = 50  # This many domains never have few widths by chance.
_TOO_MANY_EQUAL = 1_000  # No toy has as many domains of one size.
_FEW_WIDTHS = 7  # Crane's boundaries are the widest, with seven bins.
_NEARLY_ALL = 0.95
_VERY_SPARSE = 0.1
_SPARSE = 0.25
_DENSE = 0.5
_LONGEST_SEGMENT = 10_000
_SMALL_DOMAIN = 100_000
_WIDEST_BOUNDARY = 500_000
_AS_DOMAINS = f"{flag('--format bed')} if the rows are domains"


def are_boundaries(file: str, rows: pl.DataFrame, table: Table, columns: Columns) -> bool:
    """Whether rows that were read as domains are boundaries."""
    if rows.height < 3:
        return False
    ordered = rows.sort(pl.col("chrom").to_physical(), "start")
    chrom = ordered["chrom"].to_physical().to_numpy()
    start, end = ordered["start"].to_numpy(), ordered["end"].to_numpy()
    widths = end - start
    typical = np.median(widths)
    has_next = chrom[1:] == chrom[:-1]
    steps = np.diff(start)[has_next]
    gaps = steps - widths[:-1][has_next]
    filled = 1 - gaps.clip(min=0).sum() / steps.sum() if steps.any() else float(len(steps) > 0)
    if rows.height < _ENOUGH_ROWS and (filled >= _VERY_SPARSE or len(steps) < 2):
        return False

    is_typical = np.abs(widths - typical) <= typical / 100  # A lift-over changes a width by a few bases.
    one_width = is_typical.mean() >= _NEARLY_ALL
    few_widths = len(np.unique(widths)) <= _FEW_WIDTHS
    evenly_spaced = len(steps) > 0 and mostly(steps == np.median(steps))
    if filled >= _DENSE and (evenly_spaced or not one_width):
        _refuse_bins_and_states(file, rows.height, typical, one_width and mostly(gaps <= 1), table, columns)
        return False
    if not one_width and typical > _WIDEST_BOUNDARY:
        return False

    is_sparse, is_long = filled < _SPARSE, rows.height >= _MANY_ROWS
    are_single_bins = one_width and mostly((start - start[0]) % max(1, typical) == 0)
    if is_sparse and (are_single_bins or (is_long and few_widths and (gaps > 1).all())):
        return True
    if is_long and one_width and (is_sparse or (gaps < 0).any()):
        return True
    if one_width or few_widths or typical < _SMALL_DOMAIN:
        raise InputError(
            f"{file}: the rows are narrow or have few widths, and lie apart, as boundaries or peaks do; "
            f"give {flag('--format boundaries')} if they are boundaries, or {_AS_DOMAINS}"
        )
    return False


def _refuse_bins_and_states(file: str, rows: int, width: float, are_bins: bool, table: Table, columns: Columns) -> None:
    """These lie side by side too."""
    if rows < _MANY_ROWS:
        return
    values = table.column(columns.end + 1)
    has_scores = mostly("." in value[1:] or value.lower() in ("nan", "na") for value in values if value)
    if are_bins and (has_scores or rows >= _TOO_MANY_EQUAL):
        raise InputError(
            f"{file}: a row per bin, not domains; give the caller's domains or boundaries, or {_AS_DOMAINS}"
        )
    if width < _LONGEST_SEGMENT and 1 < len(set(values)) < len(values) / 2:
        raise InputError(
            f"{file}: short rows with repeating labels are chromatin states; compare them with `states`, "
            f"or give {_AS_DOMAINS}"
        )
