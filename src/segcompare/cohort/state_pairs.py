"""The overlap tables of all pairs between two blocks of samples.

The length of a stretch is its end less its start. So the bases with the states (x, p) are the sum of the positions
where that combination ends, less the sum of those where it starts. Each such position is an event of one of the two
samples. A half table holds what the events of one sample add, and the two halves add up to the table.

    position  0    10    30   40
    A         | x  |     y    |
    B         |    p     | q  |

At 10, A leaves x and enters y while B is in p: A's half gains 10 under (x, p), and loses 10 under (y, p). At 30, B
leaves p and enters q while A is in y: B's half gains 30 under (y, p), and loses 30 under (y, q). Together (y, p) has
30 - 10 = 20 bases. Events at one position may come in any order, as the stretches between them have no length.

Each sample's largest state is skipped, which saves work. Its row or column follows from the states' totals.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from segcompare.cohort.streams import LARGEST_BLOCK, Block, Member
from segcompare.cohort.workers import PairScores, ScoredPair, pairs_of
from segcompare.core.arrays import Ints
from segcompare.core.labels import shared_labels
from segcompare.core.scores import Cells, scores_of_tables

_BLOCK_CELLS = 4_000_000


@dataclass(frozen=True, eq=False, kw_only=True)
class StateContext:
    """What every block needs besides itself."""

    axis_length: int
    same_model: bool
    gap_label: str | None
    log_base: str


def block_size(states: int) -> int:
    """So few samples that the tables of two blocks stay small."""
    return max(1, min(LARGEST_BLOCK, math.isqrt(_BLOCK_CELLS) // (states + 1)))


def load_kernel() -> None:
    """Numba takes a second to start, and more to compile on the first run. That can be done while files are read."""
    nothing = np.zeros(0, dtype=np.int64)
    member = Member(labels=("",), bases=np.zeros(1, dtype=np.int64), tails=nothing, selected_bp=0)
    block = Block(first=0, members=[member], events=nothing)
    _overlap_tables(block, block, 1)


def score_state_pairs(context: StateContext, first: Block, second: Block) -> PairScores:
    tables = _overlap_tables(first, second, context.axis_length)
    by_labels = defaultdict(list)
    for one, other in pairs_of(first.samples, second.samples):
        row, column = one - first.first, other - second.first
        a, b = first.members[row], second.members[column]
        # The gap label fills each sample up to the cohort's last row, but a pair only up to its own.
        if context.gap_label and (overfilled := int(np.minimum(a.tails, b.tails).sum())):
            gap_a = 1 + a.labels.index(context.gap_label)
            gap_b = 1 + b.labels.index(context.gap_label)
            tables[row, column, gap_a, gap_b] -= overfilled
        by_labels[_same_label(a.labels, b.labels, context.same_model, context.gap_label)].append((row, column))

    scored = {}
    for same_label, pairs in by_labels.items():
        rows, columns = np.array(pairs).T
        of_states = tables[rows, columns, 1:, 1:]
        scores = scores_of_tables(
            Cells.of(of_states), None if same_label is None else dict(same_label), context.log_base
        )
        bases_by_pair = of_states.sum(axis=(1, 2)).tolist()
        scores_by_pair = np.transpose(list(scores.values())).tolist()
        for (row, column), compared_bp, values in zip(pairs, bases_by_pair, scores_by_pair, strict=True):
            scored[first.first + row, second.first + column] = ScoredPair(compared_bp, tuple(values))
    return scored


@lru_cache(maxsize=4096)
def _same_label(
    a: tuple[str, ...], b: tuple[str, ...], same_model: bool, gap_label: str | None
) -> tuple[tuple[int, int], ...] | None:
    shared = shared_labels((a, b), same_model=same_model, gap_label=gap_label)
    return tuple(sorted(shared.same_label().items())) if shared else None


def _overlap_tables(first: Block, second: Block, axis_length: int) -> Ints:
    """By sample of the first block, sample of the second, and the code in each."""
    from segcompare.cohort.kernels import half_tables

    blocks = [first] if first.first == second.first else [first, second]
    samples = max(len(block.members) for block in blocks)
    codes = 1 + max(len(member.labels) for block in blocks for member in block.members)
    totals = np.zeros((len(blocks), samples, codes), dtype=np.int64)
    for side, block in enumerate(blocks):
        for slot, member in enumerate(block.members):
            totals[side, slot, 1 : len(member.bases) + 1] = member.bases
    skipped = 1 + totals[:, :, 1:].argmax(axis=2)
    totals[:, :, 0] = axis_length - totals.sum(axis=2)

    # Sums may wrap around, as long as each cell's total fits. The smaller type is quicker.
    sums = np.uint32 if axis_length < 2**32 else np.int64
    halves = np.zeros((len(blocks), samples, samples * codes * codes), dtype=sums)
    half_tables(first.events, second.events if len(blocks) == 2 else first.events[:0], skipped, codes, halves)
    of_first, of_second = halves[[0, -1]].reshape(2, samples, samples, codes, codes)
    whole = of_first.swapaxes(2, 3) + of_second.swapaxes(0, 1)
    whole[:, :, 0, 0] += axis_length  # The last stretch without states ends with the axis.
    tables = np.ascontiguousarray(whole, dtype=np.int64)

    for slot in range(samples):  # These cells have only one of their two halves.
        tables[slot, :, skipped[0, slot], :] = 0
        tables[:, slot, :, skipped[-1, slot]] = 0
    for slot in range(samples):
        tables[slot, :, skipped[0, slot], :] = totals[-1] - tables[slot].sum(axis=1)
    for slot in range(samples):
        tables[:, slot, :, skipped[-1, slot]] += totals[0] - tables[:, slot].sum(axis=2)
    return tables
