"""Every score, declared once; and the scores of an overlap table, which has A's labels in rows and B's in columns.

The columns of the tables, the chance baseline, a cohort's matrices and the explanations all follow from the two lists.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from segcompare.core.arrays import Array, Floats, Ints, ratio
from segcompare.units import NATS_PER_UNIT

TIE = 1e-12  # Scores this close differ only by rounding.
UNRELATED_NMI = 0.02


@dataclass(frozen=True, kw_only=True)
class Score:
    """Equal inputs score 1, or 0 if this is a `distance`. Summaries list the scores by `rank`.

    `meaning` may name the run's {log_base}, {tolerance} and {vi_bound}.
    """

    name: str
    meaning: str
    rank: int
    distance: bool = False
    needs_partition: bool = False

    @property
    def perfect(self) -> int:
        return 0 if self.distance else 1

    @property
    def sign(self) -> int:
        """A score times its sign grows as the inputs get more alike."""
        return -1 if self.distance else 1


Scores = dict[Score, float | None]

NMI = Score(name="nmi", rank=1, meaning="shared information: 0 unrelated, 1 the same partition")
ARI = Score(name="ari", rank=2, meaning="adjusted Rand index: 0 chance, 1 the same partition")
VI = Score(
    name="vi", rank=3, distance=True, meaning="variation of information, log base {log_base}: 0 the same partition"
)
AGREEMENT = Score(name="agreement", rank=4, meaning="share of bases with the same label")
KAPPA = Score(name="kappa", rank=5, meaning="agreement beyond chance: 0 chance, 1 complete")
STATE_SCORES = (VI, NMI, ARI, AGREEMENT, KAPPA)

BOUNDARY_CONTAINMENT = Score(
    name="boundary_containment", rank=1, meaning="share of the sparser set's boundaries that the other has"
)
BOUNDARY_F1 = Score(name="boundary_f1", rank=2, meaning="boundaries of both sets matched within {tolerance}")
BOUNDARY_JACCARD = Score(name="boundary_jaccard", rank=3, meaning="matched boundaries among all distinct ones")
JACCARD_UNTRIMMED = Score(name="jaccard_untrimmed", rank=4, meaning="mean best overlap of whole domains")
JACCARD = Score(name="jaccard", rank=5, meaning="the same, only where both sets have domains")
MOC = Score(name="moc", rank=6, needs_partition=True, meaning="measure of concordance: how well the pieces coincide")
DOMAIN_VI = Score(
    name="vi",
    rank=7,
    distance=True,
    needs_partition=True,
    meaning="variation of information (0 to {vi_bound}; log {log_base})",
)
VI_WITH_GAPS = Score(
    name="vi_with_gaps", rank=8, distance=True, needs_partition=True, meaning="the same, with gaps as pieces"
)
BP_DISTANCE = Score(name="bp_distance", rank=9, distance=True, needs_partition=True, meaning="BP distance (0 to 1)")
TAD_SCORES = (
    JACCARD,
    JACCARD_UNTRIMMED,
    DOMAIN_VI,
    VI_WITH_GAPS,
    MOC,
    BP_DISTANCE,
    BOUNDARY_F1,
    BOUNDARY_JACCARD,
    BOUNDARY_CONTAINMENT,
)


def by_name(scores: Scores) -> dict[str, float | None]:
    return {score.name: value for score, value in scores.items()}


def by_rank(scores: Scores) -> dict[Score, float]:
    """The scores that are defined, in the order of a summary."""
    ranked = sorted(scores.items(), key=lambda item: item[0].rank)
    return {score: value for score, value in ranked if value is not None}


def vi_terms(shared: Array, size_a: Array, size_b: Array) -> Floats:
    """Each overlap's part of the variation of information, in nats, times the number of compared bases."""
    return np.asarray(shared * np.log((size_a / shared) * (size_b / shared)))


def jaccard(shared: Ints, size_a: Ints, size_b: Ints) -> Floats:
    """Shared bases over the bases of either; NaN if neither has any."""
    return ratio(shared, size_a + size_b - shared)


def table_scores(table: Ints, namesakes: Mapping[int, int] | None, log_base: str) -> Scores:
    """The whole-annotation scores of a table that holds at least one base. All are symmetric.

    vi: Meila's variation of information; 0 for equal partitions.
    nmi: mutual information over the mean of the two entropies, 0 to 1; None if each side has one state.
    ari: the adjusted Rand index; 1 for equal partitions, about 0 by chance; None if no other table has these margins.
    agreement, kappa: the share of bases with the same label, and Cohen's correction of it for chance. They need
    `namesakes`, the column of each row's own label, and are None without it.

    >>> scores = table_scores(np.array([[600, 200], [0, 200]]), {0: 0, 1: 1}, "2")
    >>> scores[AGREEMENT], round(scores[KAPPA], 3), round(scores[VI], 3)
    (0.8, 0.545, 1.049)
    """
    rows, columns = np.nonzero(table)
    cells = table[rows, columns]
    size_a, size_b = table.sum(axis=1), table.sum(axis=0)
    counts_a, counts_b = size_a.tolist(), size_b.tolist()  # Python's integers hold products that overflow int64.
    total = sum(counts_a)
    vi = math.fsum(vi_terms(cells, size_a[rows], size_b[columns]).tolist()) / total
    entropies = math.fsum(count * math.log(total / count) for count in counts_a + counts_b if count) / total

    scores: Scores = dict.fromkeys(STATE_SCORES)
    scores[VI] = vi / NATS_PER_UNIT[log_base]
    scores[NMI] = max(0.0, 1 - vi / entropies) if entropies else None
    scores[ARI] = _adjusted_rand(cells.tolist(), counts_a, counts_b)
    if namesakes is not None:
        agreeing = sum(table.item(cell) for cell in namesakes.items())
        by_chance = sum(counts_a[row] * counts_b[column] for row, column in namesakes.items())
        scores[AGREEMENT] = agreeing / total
        scores[KAPPA] = _quotient(agreeing * total - by_chance, total * total - by_chance)
    return scores


def _adjusted_rand(cells: list[int], counts_a: list[int], counts_b: list[int]) -> float | None:
    """From the pairs of bases that share a state in both inputs, in A, in B, and from all pairs of bases."""
    in_both = _pairs_within(cells)
    in_a, in_b = _pairs_within(counts_a), _pairs_within(counts_b)
    overall = _pairs_within([sum(cells)])
    return _quotient(2 * (in_both * overall - in_a * in_b), (in_a + in_b) * overall - 2 * in_a * in_b)


def _pairs_within(counts: list[int]) -> int:
    return sum(count * (count - 1) for count in counts) // 2


def _quotient(numerator: int, denominator: int) -> float | None:
    return numerator / denominator if denominator else None
