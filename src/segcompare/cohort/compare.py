"""A cohort compared: all pairs, the groups, and what differs between them. The same for states and TADs."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl

from segcompare.cohort.design import Design
from segcompare.cohort.differences import Differences, find_differences, least_effect
from segcompare.cohort.groups import GroupTest, outliers, similarity_to_groups, within_against_between
from segcompare.cohort.loci import Loci
from segcompare.cohort.loci_tables import TimeCourse, most_loci
from segcompare.cohort.workers import PairScores, Workers
from segcompare.core.arrays import Array, Floats, Ints
from segcompare.core.comparison import BaseAccount, Comparison, InputFacts
from segcompare.core.inputs import InputExtent, label_column
from segcompare.core.intervals import Intervals
from segcompare.core.options import CohortOptions
from segcompare.core.origin import Record
from segcompare.core.prepare import Scope, scope_warnings
from segcompare.core.scores import Score
from segcompare.core.signal import Signal
from segcompare.errors import InputError, NothingToCompareError, UsageError, flag
from segcompare.limits import MAX_DIFFERENCES
from segcompare.units import count_of, first_few

_NO_GENES = f"no gene is listed, as {flag('--genes')} needs groups or times to compare"


@dataclass(frozen=True, kw_only=True)
class Kind:
    """How a kind of cohort is scored and spoken of. The first of `leading` that is defined ranks the samples."""

    name: str
    samples_are: str
    made_of: str
    per_sample_file: str
    scores: tuple[Score, ...]
    leading: tuple[Score, ...]
    second_score: Score | None = None  # Groups are judged by this too, as it sees what the leading one cannot.
    confounders: tuple[str, ...] = ()  # These columns of the table of samples move the scores too.


@dataclass(frozen=True, eq=False, kw_only=True)
class SampleTrack:
    """A sample's domains, or its segments with their `states`. `signs` are the labels of negative and positive PC1."""

    spans: Intervals
    states: Array | None = None
    labels: tuple[str, ...] = ()
    signal: Signal | None = None
    signs: tuple[str, str] | None = None


@dataclass(frozen=True, kw_only=True)
class GroupFacts:
    """For TADs: each group's mean number of boundaries, and with insulation their median strength."""

    boundaries: dict[str, float] | None = None
    median_strengths: dict[str, float] | None = None
    warnings: Sequence[str] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Consensus:
    """`rows` are the states or boundaries that all samples agree on. `of_groups` has each group's states or domains."""

    rows: pl.DataFrame
    of_groups: dict[str, pl.DataFrame]
    domains: pl.DataFrame | None = None

    @property
    def tracks(self) -> dict[str, pl.DataFrame]:
        """The states or domains of each group; without groups, those of all samples under an empty name."""
        return self.of_groups or {"": self.rows if self.domains is None else self.domains}


class Cohort(Protocol):
    """What a comparison needs of its samples, once they are prepared. `counts` are of their states or domains."""

    kind: Kind
    scope: Scope
    extents: list[InputExtent]
    selected_bp: list[int]
    counts: list[int]
    track_rows: int  # The segments, domains and bins of all samples.
    colors: dict[str, str]  # Those of the states, if the samples share them.
    resolved_parameters: Record
    wanted: pl.Expr | None  # This picks the differences that the user asked to see, if not all.

    def score_pairs(self, workers: Workers) -> PairScores: ...

    def consensus(self, groups: Mapping[str, list[int]]) -> Consensus | None: ...

    def loci(self) -> Loci | None:
        """None, like the consensus, where the samples cannot be compared place by place."""

    def facts_of_groups(self, members: Mapping[str, list[int]], /) -> GroupFacts: ...

    def track(self, sample: int) -> SampleTrack: ...

    def per_sample_table(self) -> pl.DataFrame:
        """Who has what: the table of the kind's `per_sample_file`."""

    def warnings(self, scores: Mapping[Score, Floats], leading_score: Score, /) -> list[str]:
        """`scores` holds a value per pair, in the order of a matrix's upper triangle."""


@dataclass(frozen=True, kw_only=True)
class SampleFacts(InputFacts):
    bases: BaseAccount
    group: str | None
    chromosomes: int
    count: int
    made_of: str

    def record(self) -> Record:
        own: Record = {"group": self.group, "chromosomes": self.chromosomes, self.made_of: self.count}
        return self.origin.record() | self.bases.record(self.origin.left_out) | own


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CohortComparison(Comparison[SampleFacts]):
    """`matrices` holds a symmetric matrix for each score that some pair has.

    `particular` sets each group against all others, where there are more than two.
    """

    kind: Kind
    options: CohortOptions
    scope: Scope
    design: Design
    track: Callable[[int], SampleTrack]
    track_rows: int
    leading_score: Score
    matrices: dict[Score, Floats]
    pairs: pl.DataFrame
    samples: pl.DataFrame
    groups: dict[Score, GroupTest] | None
    judging_scores: list[Score]
    group_facts: GroupFacts
    consensus: Consensus | None
    colors: dict[str, str]
    loci: Loci | None
    differences: Differences | None
    particular: Differences | None
    time_course: TimeCourse | None
    per_sample_table: pl.DataFrame

    def neighbours(self) -> pl.DataFrame:
        """Each sample's others by the leading score, the most alike first."""
        scores = self.matrices[self.leading_score]
        unlikeness = -self.leading_score.sign * scores
        np.fill_diagonal(unlikeness, -np.inf)
        order = np.argsort(unlikeness, axis=1, kind="stable")[:, 1:]
        sample, place = np.indices(order.shape).reshape(2, -1)
        other = order.ravel()
        names = tuple(self.names)
        ranked = {"sample": label_column(names, sample), "rank": place + 1, "other": label_column(names, other)}
        return pl.DataFrame(ranked | {self.leading_score.name: scores[sample, other]}).drop_nans()


def compare_samples(cohort: Cohort, design: Design, options: CohortOptions, workers: Workers) -> CohortComparison:
    kind, scope = cohort.kind, cohort.scope
    names = tuple(extent.origin.name for extent in cohort.extents)
    wanted = [score for score in kind.scores if score.name == options.score] if options.score else kind.leading
    if not wanted:
        raise UsageError(
            f"{flag('--score')} takes {', '.join(score.name for score in kind.scores)}, not {options.score!r}"
        )
    compared_bp, scores = _by_pair(cohort.score_pairs(workers), kind)
    row, column = np.triu_indices(len(names), 1)
    pairs = {"a": label_column(names, row), "b": label_column(names, column), "compared_bp": compared_bp}
    pair_table = pl.DataFrame(pairs | {score.name: values for score, values in scores.items()}, nan_to_null=True)
    matrices = {
        score: _matrix(score, values, len(names)) for score, values in scores.items() if not np.isnan(values).all()
    }
    leading_score = next((score for score in wanted if score in matrices), None)
    if leading_score is None:
        raise InputError(
            f"{flag('--score')} {options.score} is undefined for every pair of these samples; choose another"
        )

    inputs = _facts(cohort, design.groups)
    samples = _sample_table(inputs, kind)
    has_groups = len(design.members) > 1
    judging_scores = [leading_score]
    if kind.second_score in matrices and kind.second_score and not options.score:
        judging_scores.append(kind.second_score)
    group_facts = cohort.facts_of_groups(design.members) if has_groups else GroupFacts()
    tests = differences = particular = time_course = None
    if has_groups:
        tests = within_against_between(matrices, design.replicates(list(design.members.values())), options.seed)
        by_score = [similarity_to_groups(matrices[score], design.members, score.sign) for score in judging_scores]
        samples = samples.hstack(by_score[0].with_columns(apart=by_score[0]["apart"] & by_score[-1]["apart"]))
    samples = samples.hstack(
        outliers(matrices[leading_score], design.members if has_groups else {}, leading_score.sign)
    )
    loci = cohort.loci() if has_groups or options.loci else None
    if loci and has_groups:
        differences = find_differences(loci, design.contrasts(), scope.chroms, options, cohort.wanted)
        if contrasts := design.against_the_rest():
            particular = find_differences(loci, contrasts, scope.chroms, options, cohort.wanted)
        if design.is_time_course:
            time_course = TimeCourse.of(loci, design, differences, options.thread_count)

    resolved = cohort.resolved_parameters | {"score": leading_score.name}
    if loci:
        resolved["min_effect"] = least_effect(loci.kind, options)
    return CohortComparison(
        inputs=inputs,
        side_files=tuple(scope.genome.files.values()),
        parameters={"kind": kind.name} | options.parameters() | scope.genome.parameters() | resolved,
        own_warnings=(
            *scope_warnings(scope, cohort.extents),
            *_repeated_file_warnings(inputs),
            *cohort.warnings(scores, leading_score),
            *group_facts.warnings,
            *_difference_warnings(differences),
            *([_NO_GENES] if options.genes is not None and not differences else ()),
            *_empty_pair_warnings(pair_table),
            *_loci_warnings(loci, len(names)),
            *_group_warnings(design.groups, tests[leading_score] if tests else None),
        ),
        kind=kind,
        options=options,
        scope=scope,
        design=design,
        track=cohort.track,
        track_rows=cohort.track_rows,
        leading_score=leading_score,
        matrices=matrices,
        pairs=pair_table,
        samples=samples,
        groups=tests,
        consensus=cohort.consensus(design.members if has_groups else {}),
        colors=cohort.colors,
        judging_scores=judging_scores,
        group_facts=group_facts,
        loci=loci,
        time_course=time_course,
        differences=differences,
        particular=particular,
        per_sample_table=cohort.per_sample_table(),
    )


def _by_pair(scored: PairScores, kind: Kind) -> tuple[Ints, dict[Score, Floats]]:
    """The compared bases and each score, with the pairs in the order of a matrix's upper triangle."""
    pairs = [scored[pair] for pair in sorted(scored)]
    compared_bp = np.array([pair.compared_bp for pair in pairs], dtype=np.int64)
    if not compared_bp.any():
        raise NothingToCompareError("nothing to compare: no two samples cover a base in common")
    undefined = (np.nan,) * len(kind.scores)
    values = np.array([pair.values or undefined for pair in pairs])
    return compared_bp, dict(zip(kind.scores, values.T, strict=True))


def _matrix(score: Score, of_pairs: Floats, samples: int) -> Floats:
    matrix = np.full((samples, samples), float(score.perfect))
    row, column = np.triu_indices(samples, 1)
    matrix[row, column] = matrix[column, row] = of_pairs
    return matrix


def _facts(cohort: Cohort, groups: Sequence[str | None]) -> tuple[SampleFacts, ...]:
    return tuple(
        SampleFacts(
            origin=extent.origin,
            bases=cohort.scope.account(extent, selected_bp=selected_bp, compared_bp=selected_bp),
            group=group,
            chromosomes=len(extent.chroms),
            count=count,
            made_of=cohort.kind.made_of,
        )
        for extent, selected_bp, count, group in zip(
            cohort.extents, cohort.selected_bp, cohort.counts, groups, strict=True
        )
    )


def _sample_table(inputs: Sequence[SampleFacts], kind: Kind) -> pl.DataFrame:
    rows = [
        (one.name, one.group, one.bases.bin_size, one.bases.covered_bp, one.chromosomes, one.count) for one in inputs
    ]
    header = ["name", "group", "bin_size", "covered_bp", "chromosomes", kind.made_of]
    return pl.DataFrame(rows, schema=header, schema_overrides={"group": pl.String}, orient="row")


def _repeated_file_warnings(inputs: Sequence[SampleFacts]) -> list[str]:
    by_content = defaultdict(list)
    for one in inputs:
        if one.origin.checksum:
            insulation = one.origin.transformed_by.get("insulation", one.origin)
            by_content[one.origin.checksum, one.origin.sample, insulation.checksum].append(one.name)
    if repeated := [" = ".join(names[:3]) for names in by_content.values() if len(names) > 1]:
        return [f"the same file is given for several samples, so these are not replicates: {first_few(repeated, 2)}"]
    return []


def _difference_warnings(differences: Differences | None) -> list[str]:
    if differences is None:
        return []
    warnings = []
    if not differences.is_listed:
        warnings.append(
            f"the differences are not listed, as they are over {MAX_DIFFERENCES:,} rows; "
            f"give fewer groups, {flag('--from')} and {flag('--to')}, or a higher {flag('--min-effect')}"
        )
    problems = list(dict.fromkeys(total.problem for total in differences.totals if total.problem))
    warnings += [f"there is no q, as {problem}" for problem in problems[:5]]
    warnings += [
        f"{first_few(total.left_out)} left out of the test from {total.group_from} to {total.group_to}, for lack of a "
        f"sample on the other side with the same {' and '.join(total.within)}"
        for total in differences.totals
        if total.left_out
    ][:5]
    if untested := differences.rows.filter(~pl.col("is_tested"), pl.col("q").is_not_null()).height:
        warnings.append(f"q is 1 for {count_of(untested, 'difference')} where only one sample of a group has data")
    return warnings


def _loci_warnings(loci: Loci | None, samples: int) -> list[str]:
    if loci is None or len(loci.spans) <= most_loci(samples):
        return []
    return [f"loci.tsv holds the {most_loci(samples):,} most variable of {len(loci.spans):,} loci; all were tested"]


def _empty_pair_warnings(pairs: pl.DataFrame) -> list[str]:
    if empty := [f"{a} and {b}" for a, b in pairs.filter(compared_bp=0).select("a", "b").rows()]:
        return [f"no score for {count_of(len(empty), 'pair')} with no base in common: {first_few(empty, 2)}"]
    return []


def _group_warnings(groups: Sequence[str | None], test: GroupTest | None) -> list[str]:
    if test is None:
        return ["all samples with a group are in the same one, so no groups are compared"] if any(groups) else []
    warnings = []
    if loose := list(groups).count(None):
        warnings.append(f"{count_of(loose, 'sample')} without a group left out of the comparison of groups")
    if test.within is None:
        warnings.append("within and p are undefined, as no group has two samples")
    return warnings
