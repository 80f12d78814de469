"""A cohort of TAD sets. Each pair is scored by the code of the two-file comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from segcompare.cohort.compare import Kind
from segcompare.cohort.tad_votes import BoundaryVotes
from segcompare.cohort.workers import PairScores, ScoredPair, Workers, pairs_of
from segcompare.core.arrays import Floats
from segcompare.core.inputs import DomainSet
from segcompare.core.options import DomainOptions, TadCohortOptions
from segcompare.core.origin import Record
from segcompare.core.prepare import Genome, Scope, scope_of
from segcompare.core.scores import BOUNDARY_CONTAINMENT, JACCARD, TAD_SCORES, Score
from segcompare.errors import NothingToCompareError
from segcompare.tads.axis import ComparedAxis
from segcompare.tads.compare import nesting_warnings, overlap_sets, tolerance_for
from segcompare.tads.scores import score_domains, useful_threads
from segcompare.units import first_few, format_bp

TADS = Kind(
    name="tads",
    samples_are="TAD sets",
    made_of="domains",
    unit="boundaries",
    scores=TAD_SCORES,
    leading=(BOUNDARY_CONTAINMENT, JACCARD),
    confounders=("domains", "bin_size"),
)
_BLOCK_SIZE = 16


class TadCohort:
    kind = TADS

    def __init__(self, sets: Sequence[DomainSet], scope: Scope, options: TadCohortOptions) -> None:
        self._sets = sets
        self._options = options
        self._axis = ComparedAxis(scope)
        self._placed = [self._axis.place(one, options.flatten) for one in sets]
        self._tolerance = tolerance_for(sets, options)
        self.scope = scope
        self.extents = [one.extent for one in sets]
        self.counts = [len(spans) for spans in self._placed]
        self.selected_bp = [spans.merged().total for spans in self._placed]
        self.resolved_parameters: Record = {"consensus_tolerance": self._tolerance}

    def score_pairs(self, workers: Workers) -> PairScores:
        domains_per_pair = 2 * sum(self.counts) / len(self.counts)
        workers = replace(workers, threads=useful_threads(domains_per_pair, workers.threads))
        given = self._options
        options = DomainOptions(tolerance=given.tolerance, flatten=given.flatten, log_base=given.log_base)
        return workers.score_all_pairs(score_tad_pairs, TadContext(self.scope.genome, options), self._sets, _BLOCK_SIZE)

    def votes(self) -> BoundaryVotes:
        edges = [self._axis.boundaries(spans, self._tolerance) for spans in self._placed]
        has_chromosome = np.array([self.scope.held_by(extent) for extent in self.extents])
        return BoundaryVotes(edges, has_chromosome, self.scope.chroms, self._tolerance, self._options.min_support)

    def warnings(self, scores: Mapping[Score, Floats], leading_score: Score, /) -> list[str]:
        nested = [one.name for one, spans in zip(self._sets, self._placed, strict=True) if not spans.disjoint]
        warnings = nesting_warnings(nested)
        bin_sizes = [format_bp(size) for size in sorted({one.bin_size for one in self._sets})]
        if len(bin_sizes) > 1:
            warnings.append(f"the bin sizes differ ({first_few(bin_sizes)}), and scores follow them")
        return warnings + _depth_warnings(scores[leading_score], self.counts)


@dataclass(frozen=True, eq=False)
class TadContext:
    genome: Genome
    options: DomainOptions


def score_tad_pairs(context: TadContext, first: dict[int, DomainSet], second: dict[int, DomainSet]) -> PairScores:
    return {(one, other): _scored(context, first[one], second[other]) for one, other in pairs_of(first, second)}


def _scored(context: TadContext, a: DomainSet, b: DomainSet) -> ScoredPair:
    options = context.options
    try:
        axis = ComparedAxis(scope_of((a.extent, b.extent), context.genome))
        sets = overlap_sets(axis, a, b, options.flatten)
    except NothingToCompareError:
        return ScoredPair.of(0, {})
    scores = score_domains(axis, sets, tolerance_for((a, b), options), options.log_base)
    return ScoredPair.of(int(scores.shared_bp.sum()), scores.genome())


def _depth_warnings(of_pairs: Floats, domains: Sequence[int]) -> list[str]:
    """Whether the scores follow how many domains were called, or by how much the counts of a pair differ."""
    log_count = np.log(np.maximum(domains, 1))
    scored = ~np.isnan(of_pairs)
    scores = of_pairs[scored]
    if len(scores) < 6 or np.ptp(log_count) <= np.log(1.2) or np.ptp(scores) < 1e-9:
        return []
    row, column = np.triu_indices(len(domains), 1)
    of_a, of_b = log_count[row[scored]], log_count[column[scored]]
    traits = {
        "the number of domains called": of_a + of_b,
        "the difference in the number of domains called": abs(of_a - of_b),
    }
    return [
        f"the scores track {trait} (r = {r:.2f}), so they may reflect depth or resolution; "
        "compare sets that were called at one bin size and a like depth"
        for trait, values in traits.items()
        if np.ptp(values) > 1e-9 and abs(r := np.corrcoef(values, scores)[0, 1]) >= 0.5
    ]
