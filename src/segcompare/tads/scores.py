"""The scores of two TAD sets, from sums over each chromosome."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from segcompare.core import scores
from segcompare.core.arrays import Array, Floats, Ints, defined, ratio, sum_by
from segcompare.core.intervals import Intervals, Overlaps, covered_by, overlap_batches, overlaps, refine
from segcompare.core.scores import TAD_SCORES, Scores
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
        return np.asarray(scores.jaccard(pairs.size, self.size_a[pairs.a], self.size_b[pairs.b]))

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
        row_a, row_b, shared = self.pairs
        return np.asarray(scores.vi_term(shared, self.trimmed.size_a[row_a], self.trimmed.size_b[row_b]))


class Sums(NamedTuple):
    """Each is an array [..., chromosome]. Those from `vi` on are NaN for nested sets.

    Pieces are the domains and the gaps between them. The variations of information are in nats, times the bases.
    """

    domains: Array
    best_whole: Array
    left_by_trimming: Array
    best_trimmed: Array
    shared_bp: Array
    boundaries_a: Array
    boundaries_b: Array
    matched: Array
    vi: Array
    length: Array
    pieces_a: Array
    pieces_b: Array
    concordance: Array
    bp_distance: Array
    vi_with_gaps: Array


class ChromosomeScores:
    """Each score is a numerator and a denominator per chromosome, so that the genome's value is a ratio of sums."""

    def __init__(self, sums: Sums, log_base: str) -> None:
        self.sums = sums
        unit, both = NATS_PER_UNIT[log_base], sums.boundaries_a + sums.boundaries_b
        mean_pieces = np.sqrt(sums.pieces_a * sums.pieces_b)
        moc = np.where(mean_pieces > 1, ratio(sums.concordance - 1, mean_pieces - 1), 1)
        self._fractions = {
            scores.JACCARD: (sums.best_trimmed, sums.left_by_trimming),
            scores.JACCARD_UNTRIMMED: (sums.best_whole, sums.domains),
            scores.BOUNDARY_F1: (2 * sums.matched, both),
            scores.BOUNDARY_JACCARD: (sums.matched, both - sums.matched),
            scores.BOUNDARY_CONTAINMENT: (sums.matched, np.minimum(sums.boundaries_a, sums.boundaries_b)),
            scores.DOMAIN_VI: (sums.vi / unit, sums.shared_bp),
            scores.MOC: (moc * sums.length, sums.length),
            scores.BP_DISTANCE: (sums.bp_distance, sums.length),
            scores.VI_WITH_GAPS: (sums.vi_with_gaps / unit, sums.length),
        }

    def of_genome(self) -> Floats:
        """[score, ...] in the order of TAD_SCORES; NaN where one is undefined."""
        numerators, denominators = (
            np.array([self._fractions[score] for score in TAD_SCORES]).sum(axis=-1).swapaxes(0, 1)
        )
        fewer = np.minimum(self.sums.boundaries_a.sum(axis=-1), self.sums.boundaries_b.sum(axis=-1))
        denominators[TAD_SCORES.index(scores.BOUNDARY_CONTAINMENT)] = fewer
        return ratio(numerators, denominators)

    def genome(self) -> Scores:
        return dict(zip(TAD_SCORES, map(defined, self.of_genome()), strict=True))

    def columns(self) -> dict[str, Floats]:
        """Each score per chromosome; NaN where it is undefined."""
        return {score.name: ratio(*self._fractions[score]) for score in TAD_SCORES}


def sums_of(axis: ComparedAxis, sets: DomainOverlaps, tolerance: int) -> Sums:
    a, b, whole, trimmed = sets.a, sets.b, sets.whole, sets.trimmed
    of_a, of_b = axis.by_chromosome(a), axis.by_chromosome(b)
    ours, theirs = axis.boundaries(a, tolerance), axis.boundaries(b, tolerance)
    of_ours = axis.boundaries_by_chromosome(ours)
    sums = {
        "domains": of_a.count + of_b.count,
        "best_whole": of_a.sum(whole.best_a) + of_b.sum(whole.best_b),
        "left_by_trimming": of_a.sum(trimmed.size_a > 0) + of_b.sum(trimmed.size_b > 0),
        "best_trimmed": of_a.sum(trimmed.best_a) + of_b.sum(trimmed.best_b),
        "boundaries_a": of_ours.count,
        "boundaries_b": axis.boundaries_by_chromosome(theirs).count,
        "matched": of_ours.sum(matched(ours, theirs, tolerance)),
    }
    if sets.flat:
        vi = of_a.sum(np.bincount(sets.pairs.a, sets.vi_terms(), len(a)))
        return Sums(**sums, shared_bp=of_a.sum(trimmed.size_a), vi=vi, **_sums_of_pieces(axis, a, b))
    blocks = a.merged(touching=False)
    sums["shared_bp"] = axis.by_chromosome(blocks).sum(covered_by(blocks, b))
    return Sums(**dict.fromkeys(Sums._fields, np.full(len(of_a.count), np.nan)) | sums)


def _sums_of_pieces(axis: ComparedAxis, a: Intervals, b: Intervals) -> dict[str, Array]:
    edges_a, edges_b = axis.piece_edges(a), axis.piece_edges(b)
    start, pairs = refine(edges_a, edges_b)
    shared = pairs.size.astype(float)
    size_a = np.diff(edges_a).astype(float)[pairs.a]
    size_b = np.diff(edges_b).astype(float)[pairs.b]
    of_pairs = ByChromosome(start.searchsorted(axis.borders))
    return {
        "length": np.diff(axis.borders),
        "pieces_a": np.diff(edges_a.searchsorted(axis.borders)),
        "pieces_b": np.diff(edges_b.searchsorted(axis.borders)),
        "concordance": of_pairs.sum(scores.concordance_term(shared, size_a, size_b)),
        "bp_distance": of_pairs.sum(scores.bp_distance_term(shared, size_a, size_b)),
        "vi_with_gaps": of_pairs.sum(scores.vi_term(shared, size_a, size_b)),
    }


def score_domains(axis: ComparedAxis, sets: DomainOverlaps, tolerance: int, log_base: str) -> ChromosomeScores:
    return ChromosomeScores(sums_of(axis, sets, tolerance), log_base)
