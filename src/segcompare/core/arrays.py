"""Array types, and small operations that NumPy lacks."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Codes = NDArray[np.uint16]
Array = NDArray[Any]


def differs_from_previous(values: Array) -> Mask:
    """True at the first element of each run of equal values."""
    first = np.ones(len(values), dtype=bool)
    first[1:] = values[1:] != values[:-1]
    return first


def last_of_runs(first: Mask) -> Mask:
    """Given the first element of each run, the last."""
    last = np.ones(len(first), dtype=bool)
    last[:-1] = first[1:]
    return last


def distinct(*arrays: Array) -> Array:
    """The sorted values of all arrays, each once. Quick where each array is nearly sorted."""
    values = np.concatenate(arrays)
    values.sort(kind="stable")
    return values[np.flatnonzero(differs_from_previous(values))]


def merge_sorted(a: Ints, b: Ints) -> tuple[Ints, Mask]:
    """Two sorted arrays without negative values as one, and which elements came from `b`. On a tie `a` goes first.

    Each value is doubled, and b's get 1 more. The lowest bit then carries the side through an ordinary sort.
    """
    tagged = np.concatenate([a, b]).view(np.uint64)
    tagged <<= 1
    tagged[len(a) :] |= 1
    tagged.sort(kind="stable")
    of_b = (tagged.astype(np.uint8) & 1).view(bool)
    tagged >>= 1
    return tagged.view(np.int64), of_b


def sum_by(group: Array, values: Ints, groups: int) -> Ints:
    """Exact integer totals per group."""
    totals = np.zeros(groups, dtype=np.int64)
    np.add.at(totals, group, values)
    return totals


def sum_by_key(keys: Ints, values: Ints) -> tuple[Ints, Ints]:
    """The distinct keys in order, and the total of each, for values above 0."""
    lowest = int(keys.min())
    span = int(keys.max()) - lowest + 1
    if span > 4 * len(keys):
        distinct_keys, group = np.unique(keys, return_inverse=True)
        return distinct_keys, sum_by(group, values, len(distinct_keys))
    totals = sum_by(keys - lowest, values, span)
    return np.flatnonzero(totals) + lowest, totals[totals > 0]


def ratio(numerator: Array, denominator: Array) -> Floats:
    """The quotient, NaN where the denominator is 0."""
    if not denominator.all():
        denominator = np.where(denominator, denominator, np.nan)
    return np.asarray(numerator / denominator)


def mean_of(values: Array) -> Array:
    """Over the first axis, of the values that are not NaN."""
    count = np.count_nonzero(~np.isnan(values), axis=0)
    return np.asarray(np.nansum(values, axis=0) / np.where(count, count, np.nan))


def defined(value: float) -> float | None:
    """A plain float, or None for NaN."""
    return None if math.isnan(value) else float(value)


def inverse(partner: Ints, size: int) -> Ints:
    """A one-to-one pairing as seen from its other side, which has `size` members. -1 stands for no partner."""
    result = np.full(size, -1)
    result[partner[partner >= 0]] = np.flatnonzero(partner >= 0)
    return result


def best_assignment(score: Floats) -> Ints:
    """The one-to-one pairing with the largest total score: the column of each row, or -1 for a surplus row.

    This is the Hungarian method. SciPy has it too, but importing SciPy takes as long as comparing two genomes.

    Rows join one at a time. A new row may take a column from its owner, who then takes another, and so on until a free
    column is reached. Dijkstra's search finds the chain that loses least; the prices keep its steps above 0.

    >>> best_assignment(np.array([[3.0, 2.0], [3.0, 0.0]])).tolist()
    [1, 0]
    """
    rows, columns = score.shape
    if rows > columns:
        return inverse(best_assignment(score.T), rows)
    row_price = np.zeros(rows)
    column_price = np.zeros(columns)
    owner = np.full(columns, -1)
    for new_row in range(rows):
        loss = np.full(columns, np.inf)
        came_from = np.full(columns, -1)
        visited = np.zeros(columns, dtype=bool)
        row, column, loss_so_far = new_row, -1, 0.0
        while row >= 0:
            through_row = loss_so_far - score[row] - row_price[row] - column_price
            better = ~visited & (through_row < loss)
            loss[better] = through_row[better]
            came_from[better] = column
            column = int(np.where(visited, np.inf, loss).argmin())
            visited[column] = True
            loss_so_far = loss[column]
            row = int(owner[column])

        owned = visited & (owner >= 0)
        row_price[owner[owned]] += loss_so_far - loss[owned]
        column_price[owned] -= loss_so_far - loss[owned]
        row_price[new_row] += loss_so_far

        while column >= 0:  # Walk the chain back, and hand each column on.
            previous = int(came_from[column])
            owner[column] = owner[previous] if previous >= 0 else new_row
            column = previous
    return inverse(owner, rows)
