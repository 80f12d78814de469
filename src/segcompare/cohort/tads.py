"""A cohort of TAD sets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from segcompare.cohort.compare import Consensus, GroupFacts, Kind, SampleTrack
from segcompare.cohort.design import Design
from segcompare.cohort.loci import NumberLoci
from segcompare.cohort.tad_consensus import bridged_gaps, consensus_domains, mostly_left_out
from segcompare.cohort.tad_loci import CohortBoundaries
from segcompare.cohort.tad_pairs import TadContext, TadSample, score_tad_pairs
from segcompare.cohort.workers import PairScores, Workers
from segcompare.core.arrays import Floats, mean_of
from segcompare.core.chromosomes import chromosome_of
from segcompare.core.inputs import DomainSet
from segcompare.core.intervals import Intervals, concatenated, intersect
from segcompare.core.options import DomainOptions, TadCohortOptions
from segcompare.core.origin import Record
from segcompare.core.prepare import Scope
from segcompare.core.scores import BOUNDARY_CONTAINMENT, BOUNDARY_F1, JACCARD, TAD_SCORES, Score
from segcompare.tads import strength
from segcompare.tads.axis import ComparedAxis
from segcompare.tads.compare import nesting_warnings, tolerance_for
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
_BLOCK_SIZE = 32
_DOMAINS_FOR_COMPILED_LOOPS = 2_000_000  # Pairs with fewer in all are done before Numba would have started.
_NO_DATA_BP = 5_000_000


class TadCohort:
    kind = TADS
    wanted: pl.Expr | None = None

    def __init__(self, sets: Sequence[DomainSet], scope: Scope, options: TadCohortOptions, design: Design) -> None:
        self._groups = list(design.members.values())
        self._has_replicates = min(map(len, self._groups), default=0) > 1  # Only they tell noise from a real dip.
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
        given, count = self._options, len(self._sets)
        options = DomainOptions({"tolerance": given.tolerance, "flatten": given.flatten, "log_base": given.log_base})
        one_of_each_bin_size = {one.bin_size: one for one in self._sets}.values()
        is_large = (count - 1) * sum(self.counts) >= _DOMAINS_FOR_COMPILED_LOOPS

        def sample(index: int) -> TadSample:
            one = self._sets[index]
            tolerances = {tolerance_for((one, other), options) for other in one_of_each_bin_size if is_large}
            return TadSample.of(one, self._axis, self._placed[index], tolerances)

        blocks = [{index: sample(index) for index in block} for block in workers.blocks(count, _BLOCK_SIZE)]
        context = TadContext(self.scope.genome, options, self._axis.borders)
        workers = workers if is_large else replace(workers, threads=1)
        return workers.score_all_pairs(score_tad_pairs, context, blocks, count)

    def domains_of(self, sample: int) -> Intervals:
        return self._axis.ruler.expand(self._placed[sample])

    def boundaries_of(self, sample: int) -> Intervals:
        return self._boundaries[sample]

    @cached_property
    def boundaries(self) -> CohortBoundaries:
        """A set that has no edge beside a gap in the data, a cut or a chromosome's start lacks no boundary there."""
        sets = list(map(self.domains_of, range(len(self._sets))))
        gaps = bridged_gaps(concatenated(*sets))
        left_out = mostly_left_out(sets)
        with_data = []
        for domains, extent in zip(sets, self.extents, strict=True):
            bridged = concatenated(gaps, intersect(left_out, domains.merged())).sorted_distinct()
            known = intersect(self.scope.where_known([extent]).kept, bridged.complement())
            with_data.append(intersect(_with_data(domains), known).widened(-self.tolerance - 1).without_empty())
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
    def _strengths(self) -> strength.Strengths:
        return strength.strengths(self._signals or [], self.scope.kept, self.boundaries.positions, self._groups)

    def loci(self) -> NumberLoci:
        if self._signals is None:
            return self.boundaries.by_calls()
        values = self._strengths.own
        method = strength.METHOD.format(window=strength.window_of(self._signals))
        if self._has_replicates:
            values = np.maximum(values - self._strengths.noise[:, None], 0)
            method += f" {strength.NOISE_METHOD}"
        return self.boundaries.by_strength(values, self._strengths.bottom, method)

    def facts_of_groups(self, members: Mapping[str, list[int]], /) -> GroupFacts:
        counts = {name: float(np.mean([len(self._boundaries[at]) for at in own])) for name, own in members.items()}
        if self._signals is None:
            return GroupFacts(boundaries=counts)
        values = self._strengths.by_others if self._has_replicates else self._strengths.own
        means = np.array([mean_of(values[own]) for own in members.values()])
        warnings = strength.setting_warnings({name: [self._signals[at] for at in own] for name, own in members.items()})
        return GroupFacts(
            boundaries=counts, median_strengths=strength.median_strengths(list(members), means), warnings=warnings
        )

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


def _with_data(domains: Intervals) -> Intervals:
    """From a set's first domain to its last on each chromosome, less the gaps that are far too long for this set."""
    cover = domains.merged()
    same_chromosome = chromosome_of(cover.start[1:]) == chromosome_of(cover.start[:-1])
    gaps = cover.start[1:] - cover.end[:-1]
    spanned = cover.total + int(gaps[same_chromosome].sum())
    longest_gap = max(_NO_DATA_BP, 10 * spanned / max(1, len(domains)))
    short = np.flatnonzero(same_chromosome & (gaps <= longest_gap))
    ends = cover.end.copy()
    ends[short] = cover.start[short + 1]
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
