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

Each sample's largest state is skipped, which halves the work. Its row or column follows from the states' totals.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from segcompare.cohort.streams import LARGEST_BLOCK, Block
from segcompare.cohort.workers import PairScores, ScoredPair, pairs_of
from segcompare.core.arrays import Ints
from segcompare.core.labels import shared_labels
from segcompare.core.scores import table_scores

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


def score_state_pairs(context: StateContext, first: Block, second: Block) -> PairScores:
    tables = _overlap_tables(first, second, context.axis_length)
    scored = {}
    for one, other in pairs_of(first.samples, second.samples):
        row, column = one - first.first, other - second.first
        a, b = first.members[row], second.members[column]
        table = tables[row, column, 1 : len(a.labels) + 1, 1 : len(b.labels) + 1]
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

    halves = np.zeros((len(blocks), samples * codes, samples * codes), dtype=np.int64)
    half_tables(first.events, second.events if len(blocks) == 2 else first.events[:0], skipped, codes, halves)
    whole = (halves[0] + halves[-1].T).reshape(samples, codes, samples, codes)
    tables = np.ascontiguousarray(whole.transpose(0, 2, 1, 3))
    tables[:, :, 0, 0] += axis_length  # The last stretch without states ends with the axis.

    for slot in range(samples):
        tables[slot, :, skipped[0, slot], :] = totals[-1] - tables[slot].sum(axis=1)
    for slot in range(samples):
        tables[:, slot, :, skipped[-1, slot]] += totals[0] - tables[:, slot].sum(axis=2)
    return tables
