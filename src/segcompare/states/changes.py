"""The regions whose state differs between two segmentations."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from segcompare.core.arrays import Mask
from segcompare.core.chromosomes import Chromosomes
from segcompare.core.inputs import label_column
from segcompare.core.intervals import Overlaps, pieces
from segcompare.core.prepare import PlacedStates


@dataclass(frozen=True, eq=False)
class StateChanges:
    """`regions` lists each changed region, and `totals` their bases by (from, to), largest first."""

    regions: pl.DataFrame
    totals: pl.DataFrame

    def longest(self, count: int) -> pl.DataFrame:
        """The longest regions; of those of one length, the first."""
        size = (self.regions["end"] - self.regions["start"]).to_numpy()
        least = np.partition(size, -count)[-count] if len(size) > count else 0
        rows = np.flatnonzero(size >= least)
        return self.regions[rows[np.argsort(-size[rows], kind="stable")[:count]]]


def changed_regions(
    a: PlacedStates, b: PlacedStates, *, linked: Mask, longest_shift: int, chroms: Chromosomes, has_direction: bool
) -> StateChanges:
    """The stretches whose two states are not `linked`. Both sides cover the same territory."""
    spans, pairs = pieces(a.runs.spans, b.runs.spans)
    state_a, state_b = a.runs.state[pairs.a], b.runs.state[pairs.b]
    unchanged = linked[state_a, state_b]
    is_shift = _moved_edges(pairs, unchanged) & (pairs.size <= longest_shift)

    if not has_direction:  # Every switch then reads alike.
        state_a, state_b = np.zeros_like(state_a), np.ones_like(state_b)
    rows = np.flatnonzero(~unchanged)
    regions = chroms.frame(spans[rows]).with_columns(
        state_a=label_column(a.labels, state_a[rows]),
        state_b=label_column(b.labels, state_b[rows]),
        change=label_column(("switch", "shift"), is_shift[rows].astype(np.uint16)),
    )
    coded = pl.DataFrame({"a": state_a[rows], "b": state_b[rows], "bp": pairs.size[rows], "shift": is_shift[rows]})
    return StateChanges(regions, _totals(coded, a.labels, b.labels))


def _moved_edges(pairs: Overlaps, unchanged: Mask) -> Mask:
    """The pieces between two unchanged ones, of which one continues A's run and the other B's.

    With A = xxyy and B = xyyy, the second piece continues A's run of x on its left, and B's run of y on its right.
    """
    same_run_a = np.diff(pairs.a) == 0
    same_run_b = np.diff(pairs.b) == 0
    a_then_b = same_run_a[:-1] & same_run_b[1:]
    b_then_a = same_run_b[:-1] & same_run_a[1:]
    moved = np.zeros(len(unchanged), dtype=bool)
    moved[1:-1] = unchanged[:-2] & unchanged[2:] & (a_then_b | b_then_a)
    return moved


def _totals(coded: pl.DataFrame, labels_a: tuple[str, ...], labels_b: tuple[str, ...]) -> pl.DataFrame:
    bp, shift = pl.col("bp"), pl.col("shift")
    totals = coded.group_by("a", "b").agg(
        changed_bp=bp.sum(), switch_bp=(bp * ~shift).sum(), shift_bp=(bp * shift).sum(), regions=pl.len()
    )
    totals = totals.sort(-pl.col("changed_bp"), "a", "b")
    return totals.select(
        label_column(labels_a, totals["a"].to_numpy()).alias("state_a"),
        label_column(labels_b, totals["b"].to_numpy()).alias("state_b"),
        pl.exclude("a", "b"),
    )
