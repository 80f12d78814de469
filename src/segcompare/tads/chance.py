"""What two sets would score if their domains lay in random order."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from segcompare.core.arrays import Floats, Ints, defined, differs_from_previous, distinct
from segcompare.core.intervals import Intervals, intersect
from segcompare.core.options import TadOptions
from segcompare.core.scores import TIE, Score, Scores
from segcompare.core.threads import map_threads
from segcompare.tads.scores import useful_threads

# Gaps this large in both sets are centromeres and assembly gaps, which make any pair look alike.
DATA_GAP_BP = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """A score's mean over the permutations, and the observed one `adjusted` so that chance is 0 and identical 1."""

    expected: float | None
    adjusted: float | None
    p: float


def fixed_points(a: Intervals, b: Intervals, cuts: Ints) -> Ints:
    """Positions that no domain may be moved across: large shared data gaps, and those cuts that no domain spans.

    `cuts` are where the axis joins two chromosomes, or the two sides of an excluded region. A data gap's start is
    enough, as the data gap is then the first gap of a stretch, which stays in place.
    """
    data_gaps = intersect(a.complement(), b.complement())
    for spans in (a, b):
        blocks = spans.merged(touching=False)
        started = blocks.start.searchsorted(cuts)
        ended = blocks.end.searchsorted(cuts, side="right")
        cuts = cuts[started == ended]  # Every block that started before the cut has ended too.
    return distinct(data_gaps.start[data_gaps.size >= DATA_GAP_BP], cuts)


class Shuffler:
    """Permutes a set's domains, and the gaps between them, within each stretch between fixed points.

    Overlapping domains move as one block. Blocks and gaps keep alternating, a gap of no length counting as one, so
    every permutation has as many domains, gaps and boundaries as the set itself.
    """

    def __init__(self, spans: Intervals, fixed: Ints) -> None:
        blocks = spans.merged(touching=False)
        self._spans = spans
        self._blocks = blocks
        self._block_of_domain = blocks.start.searchsorted(spans.start, side="right") - 1
        self._stretch = fixed.searchsorted(blocks.start, side="right")
        self._gap_before = blocks.start - np.append(0, blocks.end[:-1])
        self._inner_gaps = np.flatnonzero(~differs_from_previous(self._stretch))  # A stretch's first gap stays.

    def shuffled(self, random: np.random.Generator) -> Intervals:
        block_order = _order_within(self._stretch, random)
        gap_order = _order_within(self._stretch[self._inner_gaps], random)
        gaps = self._gap_before.copy()
        gaps[self._inner_gaps] = gaps[self._inner_gaps[gap_order]]

        new_ends = np.cumsum(gaps + self._blocks.size[block_order])
        block_shift = np.empty_like(block_order)
        block_shift[block_order] = new_ends - self._blocks.end[block_order]
        shift = block_shift[self._block_of_domain]
        moved = Intervals(self._spans.start + shift, self._spans.end + shift)
        return moved[np.argsort(moved.start)]


def _order_within(stretch: Ints, random: np.random.Generator) -> Ints:
    """A random order of the rows that keeps each among those of its stretch. Halving leaves room for rounding."""
    return np.argsort(stretch + random.random(len(stretch)) / 2)


def chance_baseline(
    a: Intervals, b: Intervals, cuts: Ints, scores_of: Callable[[Intervals, Intervals], Scores], options: TadOptions
) -> dict[Score, Baseline]:
    """The baseline of each score that is defined. `scores_of` must be symmetric."""
    fixed = fixed_points(a, b, cuts)
    # The sets are put in an order of their own, so that swapping the inputs draws the same permutations.
    a, b = sorted((a, b), key=lambda spans: (spans.start.tobytes(), spans.end.tobytes()))
    first, second = Shuffler(a, fixed), Shuffler(b, fixed)

    def permuted_scores(number: int) -> Scores:
        random = np.random.default_rng([options.seed, number])
        return scores_of(first.shuffled(random), second.shuffled(random))

    threads = useful_threads(len(a) + len(b), options.thread_count)
    draws = map_threads(permuted_scores, range(options.permutations), threads)
    return {
        score: _baseline(score, observed, np.array([draw[score] for draw in draws if draw[score] is not None]))
        for score, observed in scores_of(a, b).items()
        if observed is not None
    }


def _baseline(score: Score, observed: float, draws: Floats) -> Baseline:
    expected = float(draws.mean()) if len(draws) else np.nan
    room = score.perfect - expected
    adjusted = (observed - expected) / room + 0.0 if abs(room) > TIE else None  # Adding 0.0 turns -0.0 into 0.0.
    at_least_as_alike = int(np.count_nonzero(score.sign * (draws - observed) >= -TIE))
    return Baseline(expected=defined(expected), adjusted=adjusted, p=(at_least_as_alike + 1) / (len(draws) + 1))
