"""The overlap tables of many pairs at once.

The length of a stretch is its end less its start. So the bases with the states (x, p) are the sum of the positions
where that combination ends, less the sum of those where it starts. Each such position is an edge of one of the two
samples. A half table holds what the edges of one sample add, and the two halves add up to the table.

    position  0    10    30   40
    A         | x  |     y    |
    B         |    p     | q  |

At 10, A leaves x and enters y while B is in p: A's half gains 10 under (x, p), and loses 10 under (y, p). At 30, B
leaves p and enters q while A is in y: B's half gains 30 under (y, p), and loses 30 under (y, q). Together (y, p) has
30 - 10 = 20 bases. Where both have an edge, as at 0 and 40, the earlier sample of the cohort moves first.

A half needs only the other sample's state at each edge. One lookup table per sample thus serves a whole block,
which is a few samples by their index in the cohort. The tables go by the grid: all positions at which any sample has an
edge. Code 0 stands for bases without a state; a gap label is a state like any other.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from segcompare.cohort.tracks import WINDOW, Track
from segcompare.cohort.workers import PairScores, ScoredPair, pairs_of
from segcompare.core.arrays import Floats, Ints
from segcompare.core.chromosomes import chromosome_of
from segcompare.core.labels import shared_labels
from segcompare.core.scores import table_scores

_FEW_CODES = 32  # Beyond this, a table by (state left, state entered, other's state) is too large.
_BLOCK_CELLS = 8_000_000
_LARGEST_BLOCK = 32


@dataclass(frozen=True, eq=False, kw_only=True)
class StateContext:
    """What every block needs. `positions` are those of the grid's points, and `code_count` is the states and one."""

    positions: Floats
    code_count: int
    same_model: bool
    gap_label: str | None
    log_base: str

    @property
    def cells(self) -> int:
        return self.code_count**3 if self.code_count <= _FEW_CODES else self.code_count**2

    @property
    def window(self) -> int:
        """Grid points at a time: so few that a sum of their positions is exact as a float."""
        return max(1, min(WINDOW, 2**53 // int(self.positions.max(initial=1))))

    @property
    def block_size(self) -> int:
        return max(1, min(_LARGEST_BLOCK, math.isqrt(_BLOCK_CELLS // self.cells)))


@dataclass(frozen=True, eq=False, kw_only=True)
class StateMember:
    """`tails` is, per chromosome, the bases after the sample's last row that the gap label fills."""

    labels: tuple[str, ...]
    track: Track
    tails: Ints
    selected_bp: int


Block = dict[int, StateMember]


def end_to_end(grid: Ints) -> Floats:
    """The grid's positions without the space between chromosomes."""
    steps = np.diff(grid, prepend=grid[:1])
    steps[1:][np.diff(chromosome_of(grid)) > 0] = 0
    return steps.cumsum().astype(float)


def score_state_pairs(context: StateContext, first: Block, second: Block) -> PairScores:
    halves = _half_tables(context, first, second)
    if first.keys() != second.keys():
        halves |= _half_tables(context, second, first)
    scored = {}
    for one, other in pairs_of(first, second):
        a, b = first[one], second[other]
        with_gaps = halves[one, other] + halves[other, one].T
        table = with_gaps[1 : len(a.labels) + 1, 1 : len(b.labels) + 1]
        # The gap label fills each sample up to the cohort's last row, but a pair only up to its own.
        if context.gap_label and (overfilled := int(np.minimum(a.tails, b.tails).sum())):
            table[a.labels.index(context.gap_label), b.labels.index(context.gap_label)] -= overfilled
        namesakes = _namesakes(a.labels, b.labels, context.same_model, context.gap_label)
        scores = table_scores(table, namesakes, context.log_base) if table.any() else {}
        scored[one, other] = ScoredPair.of(int(table.sum()), scores)
    return scored


@lru_cache(maxsize=4096)
def _namesakes(
    a: tuple[str, ...], b: tuple[str, ...], same_model: bool, gap_label: str | None
) -> dict[int, int] | None:
    shared = shared_labels((a, b), same_model=same_model, gap_label=gap_label)
    return shared.namesakes() if shared else None


def _half_tables(context: StateContext, movers: Block, others: Block) -> dict[tuple[int, int], Ints]:
    """What the edges of each of `movers` add to its table with each of `others`."""
    codes, window = context.code_count, context.window
    by_transition = codes <= _FEW_CODES
    sums = np.zeros((len(movers), len(others), context.cells), dtype=np.int64)
    for low in range(0, len(context.positions), window):
        lookups = {other: member.track.dense(low, low + window) for other, member in others.items()}
        for (mover, member), mover_sums in zip(movers.items(), sums, strict=True):
            first, stop = member.track.rows_within(low, low + window)
            points = member.track.edges[first:stop].astype(np.intp)
            position = context.positions[points]
            points -= low
            first_cell = member.track.codes[first : stop + 1].astype(np.intp) * codes
            before, after = first_cell[:-1], first_cell[1:]  # A track has one more code than edges.
            # With few states, an edge is added once, under both of its states, and they are told apart at the end.
            additions = (
                [(before * codes + after, position)] if by_transition else [(before, position), (after, -position)]
            )
            for (other, lookup), table in zip(lookups.items(), mover_sums, strict=True):
                if other == mover:
                    continue
                other_has_moved = other < mover  # lookup[i] is its state before point i, and lookup[i + 1] after it.
                theirs = (lookup[1:] if other_has_moved else lookup).take(points)
                for cell, amount in additions:
                    table += np.bincount(cell + theirs, amount, len(table)).astype(np.int64)

    # The axes are mover, other, the mover's state before the edge, its state after it, and the other's state.
    tables = sums.reshape(len(movers), len(others), -1, codes, codes)
    tables = tables.sum(axis=3) - tables.sum(axis=2) if by_transition else tables[:, :, 0]
    return {
        (mover, other): tables[row, column] for row, mover in enumerate(movers) for column, other in enumerate(others)
    }
