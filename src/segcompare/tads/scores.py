"""The scores of two TAD sets. The observed pair, its permutations and a cohort's pairs all run this code."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from segcompare.core.arrays import Array, Floats, Ints, ratio, sum_by
from segcompare.core.intervals import Intervals, Overlaps, covered_by, overlap_batches, overlaps, refine
from segcompare.core.scores import (
    BOUNDARY_CONTAINMENT,
    BOUNDARY_F1,
    BOUNDARY_JACCARD,
    BP_DISTANCE,
    DOMAIN_VI,
    JACCARD,
    JACCARD_UNTRIMMED,
    MOC,
    TAD_SCORES,
    VI_WITH_GAPS,
    Score,
    Scores,
    jaccard,
    vi_terms,
)
from segcompare.tads.axis import ByChromosome, ComparedAxis
from segcompare.tads.boundaries import matched
from segcompare.units import NATS_PER_UNIT


def useful_threads(domains: float, threads: int) -> int:
    """For pairs of this many domains in all. On small ones, threads only wait for the interpreter."""
    return threads if domains > 20_000 else 1


class BestOverlaps:
    """Each domain's best Jaccard index with the other set, where the domains have these sizes."""

    def __init__(self, size_a: Ints, size_b: Ints) -> None:
        self.size_a = size_a
        self.size_b = size_b
        self.best_a = np.zeros(len(size_a))
        self.best_b = np.zeros(len(size_b))

    def jaccard(self, pairs: Overlaps) -> Floats:
        return jaccard(pairs.size, self.size_a[pairs.a], self.size_b[pairs.b])

    def update(self, pairs: Overlaps) -> None:
        values = self.jaccard(pairs)
        np.maximum.at(self.best_a, pairs.a, values)
        np.maximum.at(self.best_b, pairs.b, values)


class DomainOverlaps:
    """Two sets, and how their domains overlap: `whole`, and `trimmed` to what the other set covers."""

    def __init__(self, a: Intervals, b: Intervals) -> None:
        self.a = a
        self.b = b
        self.flat = a.disjoint and b.disjoint
        self.whole = BestOverlaps(a.size, b.size)
        if self.flat:
            row_a, row_b, shared = self.pairs
            self.trimmed = BestOverlaps(sum_by(row_a, shared, len(a)), sum_by(row_b, shared, len(b)))
        else:
            self.trimmed = BestOverlaps(covered_by(a, b), covered_by(b, a))
        for pairs in [self.pairs] if self.flat else overlap_batches(a, b, limited=True):
            self.whole.update(pairs)
            self.trimmed.update(pairs)

    @cached_property
    def pairs(self) -> Overlaps:
        """All at once. Nested sets can have very many, so their scores do without."""
        return overlaps(self.a, self.b)

    def vi_terms(self) -> Floats:
        return vi_terms(self.pairs.size, self.trimmed.size_a[self.pairs.a], self.trimmed.size_b[self.pairs.b])


class Fraction(NamedTuple):
    """A score as a numerator and a denominator per chromosome, so that the genome's value is a ratio of sums."""

    numerator: Array
    denominator: Array
    genome_denominator: int | None = None  # This is set where it is not the sum.


@dataclass(frozen=True, eq=False)
class ChromosomeScores:
    shared_bp: Floats
    fractions: dict[Score, Fraction]

    def genome(self) -> Scores:
        scores: Scores = dict.fromkeys(TAD_SCORES)
        for score, fraction in self.fractions.items():
            if total := fraction.genome_denominator or fraction.denominator.sum():
                scores[score] = float(fraction.numerator.sum() / total)
        return scores

    def columns(self) -> dict[str, Floats]:
        """Each score per chromosome; NaN where it is undefined."""
        columns = {score.name: np.full(len(self.shared_bp), np.nan) for score in TAD_SCORES}
        return columns | {
            score.name: ratio(fraction.numerator, fraction.denominator) for score, fraction in self.fractions.items()
        }


def score_domains(axis: ComparedAxis, sets: DomainOverlaps, tolerance: int, log_base: str) -> ChromosomeScores:
    a, b, whole, trimmed = sets.a, sets.b, sets.whole, sets.trimmed
    of_a, of_b = axis.by_chromosome(a), axis.by_chromosome(b)
    left_by_trimming = of_a.sum(trimmed.size_a > 0) + of_b.sum(trimmed.size_b > 0)
    fractions = {
        JACCARD: Fraction(of_a.sum(trimmed.best_a) + of_b.sum(trimmed.best_b), left_by_trimming),
        JACCARD_UNTRIMMED: Fraction(of_a.sum(whole.best_a) + of_b.sum(whole.best_b), of_a.count + of_b.count),
        **_boundary_fractions(axis, a, b, tolerance),
    }
    if not sets.flat:
        blocks = a.merged(touching=False)
        return ChromosomeScores(axis.by_chromosome(blocks).sum(covered_by(blocks, b)), fractions)

    shared_bp = of_a.sum(trimmed.size_a)
    unit = NATS_PER_UNIT[log_base]
    vi_by_domain = np.bincount(sets.pairs.a, sets.vi_terms(), len(a))
    fractions[DOMAIN_VI] = Fraction(of_a.sum(vi_by_domain) / unit, shared_bp)
    fractions |= _piece_fractions(axis, axis.piece_edges(a), axis.piece_edges(b), unit)
    return ChromosomeScores(shared_bp, fractions)


def _boundary_fractions(axis: ComparedAxis, a: Intervals, b: Intervals, tolerance: int) -> dict[Score, Fraction]:
    ours, theirs = axis.boundaries(a, tolerance), axis.boundaries(b, tolerance)
    of_a, of_b = axis.boundaries_by_chromosome(ours), axis.boundaries_by_chromosome(theirs)
    shared = of_a.sum(matched(ours, theirs, tolerance))
    both = of_a.count + of_b.count
    return {
        BOUNDARY_F1: Fraction(2 * shared, both),
        BOUNDARY_JACCARD: Fraction(shared, both - shared),
        BOUNDARY_CONTAINMENT: Fraction(shared, np.minimum(of_a.count, of_b.count), min(len(ours), len(theirs))),
    }


def _piece_fractions(axis: ComparedAxis, edges_a: Ints, edges_b: Ints, unit: float) -> dict[Score, Fraction]:
    """The scores that take gaps as pieces too, each chromosome weighted by its length."""
    start, pairs = refine(edges_a, edges_b)
    shared = pairs.size.astype(float)
    size_a = np.diff(edges_a).astype(float)[pairs.a]
    size_b = np.diff(edges_b).astype(float)[pairs.b]
    of_pairs = ByChromosome(start.searchsorted(axis.borders))
    length = np.diff(axis.borders)

    pieces_a = np.diff(edges_a.searchsorted(axis.borders))
    pieces_b = np.diff(edges_b.searchsorted(axis.borders))
    mean_pieces = np.sqrt(pieces_a * pieces_b)
    concordance = of_pairs.sum(shared * shared / (size_a * size_b))
    moc = np.where(mean_pieces > 1, ratio(concordance - 1, mean_pieces - 1), 1)
    return {
        MOC: Fraction(moc * length, length),
        BP_DISTANCE: Fraction(of_pairs.sum(shared * (1 - shared / np.maximum(size_a, size_b))), length),
        VI_WITH_GAPS: Fraction(of_pairs.sum(vi_terms(shared, size_a, size_b)) / unit, length),
    }
