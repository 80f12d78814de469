"""Every score, declared once; and the scores of an overlap table, which has A's labels in rows and B's in columns.

The columns of the tables, the chance baseline, a cohort's matrices and the explanations all follow from the two lists.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from segcompare.core.arrays import Floats, Ints, defined, ratio, sum_by
from segcompare.units import NATS_PER_UNIT

TIE = 1e-12  # Scores this close differ only by rounding.
UNRELATED_NMI = 0.02
_PRECISION = 2.0**58
_ROUNDING = 1e-14


@dataclass(frozen=True, kw_only=True)
class Score:
    """Equal inputs score 1, or 0 if this is a `distance`. Summaries list the scores by `rank`."""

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
Bases = Any  # An array or one number, as the compiled loop of a cohort uses the same terms.

AGREEMENT = Score(name="agreement", rank=1, meaning="share of bases with the same label")
KAPPA = Score(name="kappa", rank=2, meaning="agreement corrected for chance: 0 is chance, 1 is complete")
NMI = Score(name="nmi", rank=3, meaning="normalised mutual information: 0 is unrelated, 1 is identical")
ARI = Score(name="ari", rank=4, meaning="adjusted Rand index: 0 is chance, 1 is identical")
VI = Score(name="vi", rank=5, distance=True, meaning="variation of information: 0 is identical")
STATE_SCORES = (VI, NMI, ARI, AGREEMENT, KAPPA)

BOUNDARY_F1 = Score(name="boundary_f1", rank=1, meaning="share of all boundaries that have a match")
JACCARD_UNTRIMMED = Score(name="jaccard_untrimmed", rank=2, meaning="mean overlap of each domain with its best match")
DOMAIN_VI = replace(VI, rank=3, needs_partition=True)
JACCARD = Score(name="jaccard", rank=4, meaning="mean best overlap, only where both sets have domains")
BOUNDARY_CONTAINMENT = Score(
    name="boundary_containment", rank=5, meaning="share of the smaller set's boundaries that the other set has"
)
BOUNDARY_JACCARD = Score(name="boundary_jaccard", rank=6, meaning="shared boundaries among all different ones")
MOC = Score(name="moc", rank=7, needs_partition=True, meaning="measure of concordance of domains and gaps: 0 to 1")
VI_WITH_GAPS = replace(DOMAIN_VI, name="vi_with_gaps", rank=8, meaning="variation of information of domains and gaps")
BP_DISTANCE = replace(DOMAIN_VI, name="bp_distance", rank=9, meaning="share of the genome that is divided differently")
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


def vi_term(shared: Bases, size_a: Bases, size_b: Bases) -> Bases:
    """In nats, times the number of compared bases."""
    return shared * np.log((size_a / shared) * (size_b / shared))


def jaccard(shared: Bases, size_a: Bases, size_b: Bases) -> Bases:
    """Shared bases over the bases of either."""
    return shared / (size_a + size_b - shared)


def concordance_term(shared: Bases, size_a: Bases, size_b: Bases) -> Bases:
    return shared * shared / (size_a * size_b)


def bp_distance_term(shared: Bases, size_a: Bases, size_b: Bases) -> Bases:
    return shared * (1 - shared / np.maximum(size_a, size_b))


class Cells(NamedTuple):
    """The cells above 0 of several overlap tables of one `shape`, each cell once."""

    shape: tuple[int, ...]
    table: Ints
    row: Ints
    column: Ints
    bases: Ints

    @classmethod
    def of(cls, tables: Ints) -> "Cells":
        table, row, column = np.nonzero(tables)
        return cls(tables.shape, table, row, column, tables[table, row, column])


def table_scores(table: Ints, same_label: Mapping[int, int] | None, log_base: str) -> Scores:
    """`scores_of_tables` for one table.

    >>> scores = table_scores(np.array([[600, 200], [0, 200]]), {0: 0, 1: 1}, "2")
    >>> scores[AGREEMENT], round(scores[KAPPA], 3), round(scores[VI], 3)
    (0.8, 0.545, 1.049)
    """
    scores = scores_of_tables(Cells.of(table[None]), same_label, log_base)
    return {score: defined(values[0]) for score, values in scores.items()}


def scores_of_tables(cells: Cells, same_label: Mapping[int, int] | None, log_base: str) -> dict[Score, Floats]:
    """The whole-annotation scores of each table. All are symmetric, and NaN for a table without bases.

    vi: Meila's variation of information; 0 for equal partitions.
    nmi: mutual information over the mean of the two entropies, 0 to 1; NaN if each side has one state.
    ari: the adjusted Rand index; 1 for equal partitions, about 0 by chance; NaN if no other table has these margins.
    agreement, kappa: the share of bases with the same label, and Cohen's correction of it for chance. They need
    `same_label`, the column of each row's own label, and are NaN without it.
    """
    tables, rows, columns = cells.shape
    size_a = sum_by(cells.table * rows + cells.row, cells.bases, tables * rows).reshape(tables, rows)
    size_b = sum_by(cells.table * columns + cells.column, cells.bases, tables * columns).reshape(tables, columns)
    total = size_a.sum(axis=1)

    def summed(table: Ints, terms: Floats) -> Floats:
        """Terms are added as whole multiples of 2^-58, so that their order cannot change the last digit."""
        return sum_by(table, np.rint(terms * _PRECISION).astype(np.int64), tables) / _PRECISION

    def entropy_and_apart(table: Ints, bases: Ints) -> tuple[Floats, Floats]:
        """Of a partition: its entropy, and the share of all pairs of bases that it puts in different parts."""
        share = bases / total[table]
        others = (total[table] - bases) / np.maximum(total[table] - 1, 1)
        return summed(table, -share * np.log(share)), summed(table, share * others)

    entropy_a, apart_a = entropy_and_apart(np.nonzero(size_a)[0], size_a[size_a > 0])
    entropy_b, apart_b = entropy_and_apart(np.nonzero(size_b)[0], size_b[size_b > 0])
    _, apart_in_either = entropy_and_apart(cells.table, cells.bases)
    terms = vi_term(cells.bases, size_a[cells.table, cells.row], size_b[cells.table, cells.column])
    vi = np.where(total > 0, summed(cells.table, terms / total[cells.table]), np.nan)
    split_by_one = 2 * apart_in_either - (apart_a + apart_b)
    split_by_chance = (apart_a + apart_b) - 2 * (apart_a * apart_b)

    scores = {score: np.full(tables, np.nan) for score in STATE_SCORES}
    scores[VI] = vi / NATS_PER_UNIT[log_base]
    scores[NMI] = np.maximum(0, 1 - ratio(vi, entropy_a + entropy_b))
    scores[ARI] = 1 - ratio(split_by_one, np.where(split_by_chance > _ROUNDING, split_by_chance, 0))
    if same_label is not None:
        column_of = np.array([same_label.get(row, -1) for row in range(rows)])
        agrees = column_of[cells.row] == cells.column
        scores[AGREEMENT] = ratio(sum_by(cells.table[agrees], cells.bases[agrees], tables), total)
        table, row = np.nonzero(size_a * (column_of >= 0))
        share_a = size_a[table, row] / total[table]
        share_b = size_b[table, column_of[row]] / total[table]
        by_chance = summed(table, share_a * share_b)
        scores[KAPPA] = ratio(scores[AGREEMENT] - by_chance, 1 - by_chance)
    return scores
