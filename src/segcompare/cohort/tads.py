"""A cohort of TAD sets. Each pair is scored by the code of the two-file comparison."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from segcompare.cohort.compare import Consensus, GroupFacts, Kind, SampleTrack
from segcompare.cohort.loci import NumberLoci
from segcompare.cohort.pools import processes
from segcompare.cohort.statistic import mean_of
from segcompare.cohort.tad_consensus import consensus_domains
from segcompare.cohort.tad_loci import CohortBoundaries
from segcompare.cohort.workers import PairScores, ScoredPair, Workers, pairs_of
from segcompare.core.arrays import Floats
from segcompare.core.chromosomes import chromosome_of
from segcompare.core.inputs import DomainSet
from segcompare.core.intervals import Intervals, intersect
from segcompare.core.options import DomainOptions, TadCohortOptions
from segcompare.core.origin import Record
from segcompare.core.prepare import Genome, Scope, scope_of
from segcompare.core.scores import BOUNDARY_CONTAINMENT, BOUNDARY_F1, JACCARD, TAD_SCORES, Score
from segcompare.errors import NothingToCompareError
from segcompare.tads.axis import ComparedAxis
from segcompare.tads.compare import nesting_warnings, overlap_sets, tolerance_for
from segcompare.tads.scores import score_domains, useful_threads
from segcompare.tads.strength import median_strengths, setting_warnings
from segcompare.units import first_few, format_bp

TADS = Kind(
    name="tads",
    samples_are="TAD sets",
    made_of="domains",
    scores=TAD_SCORES,
    per_sample_file="boundaries.tsv",
    leading=(BOUNDARY_CONTAINMENT, JACCARD),
    second_score=BOUNDARY_F1,
    confounders=("domains", "bin_size"),
)
_BLOCK_SIZE = 16
_SETS_FOR_PROCESSES = 64  # The pairs of fewer are done before new processes would pay.
_NO_DATA_BP = 5_000_000


class TadCohort:
    kind = TADS
    wanted: pl.Expr | None = None

    def __init__(self, sets: Sequence[DomainSet], scope: Scope, options: TadCohortOptions) -> None:
        self._sets = sets
        self._options = options
        self._axis = ComparedAxis(scope)
        self._placed = [self._axis.place(one, options.flatten) for one in sets]
        self.tolerance = tolerance_for(sets, options)
        self.scope = scope
        self.extents = [one.extent for one in sets]
        self._signals = scope.signals(self.extents)
        self._boundaries = [self._axis.boundaries(spans, self.tolerance) for spans in self._placed]
        self.counts = [len(spans) for spans in self._placed]
        self.track_rows = sum(self.counts) + sum(len(signal.bins) for signal in self._signals or ())
        self.selected_bp = [spans.merged().total for spans in self._placed]
        self.colors: dict[str, str] = {}
        self.resolved_parameters: Record = {"consensus_tolerance": self.tolerance}

    def score_pairs(self, workers: Workers) -> PairScores:
        domains_per_pair = 2 * sum(self.counts) / len(self.counts)
        threads = useful_threads(domains_per_pair, workers.threads)
        given = self._options
        options = DomainOptions({"tolerance": given.tolerance, "flatten": given.flatten, "log_base": given.log_base})
        blocks = [
            {index: _without_signal(self._sets[index]) for index in block}
            for block in workers.blocks(len(self._sets), _BLOCK_SIZE)
        ]
        context = TadContext(self.scope.genome, options)
        is_worth_processes = threads < workers.threads and len(self._sets) >= _SETS_FOR_PROCESSES
        with ExitStack() as stack:
            executor = workers.executor
            if executor is None and workers.may_start_processes and is_worth_processes:
                executor = stack.enter_context(processes(min(workers.threads, len(blocks))))
            workers = replace(workers, threads=threads, executor=executor)
            return workers.score_all_pairs(score_tad_pairs, context, blocks, len(self._sets))

    def domains_of(self, sample: int) -> Intervals:
        return self._axis.ruler.expand(self._placed[sample])

    def boundaries_of(self, sample: int) -> Intervals:
        return self._boundaries[sample]

    @cached_property
    def boundaries(self) -> CohortBoundaries:
        with_data = [
            intersect(_with_data(self.domains_of(sample)), self.scope.where_known([self.extents[sample]]).kept)
            for sample in range(len(self._sets))
        ]
        return CohortBoundaries(self._boundaries, with_data, self.tolerance)

    def consensus(self, groups: Mapping[str, list[int]]) -> Consensus:
        rows, domains = self._agreed(range(len(self._sets)))
        return Consensus(
            rows=rows, domains=domains, of_groups={name: self._agreed(own)[1] for name, own in groups.items()}
        )

    def _agreed(self, samples: Sequence[int]) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The boundaries and the domains of these samples."""
        chroms = self.scope.chroms
        rows = self.boundaries.consensus(samples, chroms, self._options.min_support)
        sets = list(map(self.domains_of, samples))
        return rows, consensus_domains(sets, chroms.spans_of(rows).start, self.tolerance, chroms)

    @cached_property
    def _loci(self) -> NumberLoci:
        return self.boundaries.loci(self._signals, self.scope.kept)

    def loci(self) -> NumberLoci:
        return self._loci

    def facts_of_groups(self, members: Mapping[str, list[int]], /) -> GroupFacts:
        counts = {name: float(np.mean([len(self._boundaries[at]) for at in own])) for name, own in members.items()}
        if self._signals is None:
            return GroupFacts(boundaries=counts)
        means = np.array([mean_of(self._loci.values[own]) for own in members.values()])
        warnings = setting_warnings({name: [self._signals[at] for at in own] for name, own in members.items()})
        return GroupFacts(boundaries=counts, median_strengths=median_strengths(list(members), means), warnings=warnings)

    def track(self, sample: int) -> SampleTrack:
        signal = self._signals[sample].clipped(self.scope.kept) if self._signals else None
        return SampleTrack(spans=self.domains_of(sample), signal=signal)

    def per_sample_table(self) -> pl.DataFrame:
        return self.boundaries.by_sample([one.name for one in self._sets], self.scope.chroms)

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


def _without_signal(domains: DomainSet) -> DomainSet:
    return replace(domains, extent=replace(domains.extent, signal=None))


def score_tad_pairs(context: TadContext, first: dict[int, DomainSet], second: dict[int, DomainSet]) -> PairScores:
    return {(one, other): _scored(context, first[one], second[other]) for one, other in pairs_of(first, second)}


def _scored(context: TadContext, a: DomainSet, b: DomainSet) -> ScoredPair:
    options = context.options
    try:
        extents = a.extent, b.extent
        axis = ComparedAxis(scope_of(extents, context.genome).where_known(extents))
        sets = overlap_sets(axis, a, b, options.flatten)
    except NothingToCompareError:
        return ScoredPair.of(0, {})
    scores = score_domains(axis, sets, tolerance_for((a, b), options), options.log_base)
    return ScoredPair.of(int(scores.shared_bp.sum()), scores.genome())


def _with_data(domains: Intervals) -> Intervals:
    """From a set's first domain to its last on each chromosome, less the gaps that are far too long for this set."""
    cover = domains.merged()
    same_chromosome = chromosome_of(cover.start[1:]) == chromosome_of(cover.start[:-1])
    gaps = cover.start[1:] - cover.end[:-1]
    spanned = cover.total + int(gaps[same_chromosome].sum())
    longest_gap = max(_NO_DATA_BP, 10 * spanned / max(1, len(domains)))
    bridged = np.flatnonzero(same_chromosome & (gaps <= longest_gap))
    ends = cover.end.copy()
    ends[bridged] = cover.start[bridged + 1]
    return Intervals(cover.start, ends).merged()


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
