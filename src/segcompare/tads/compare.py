"""Two TAD sets, compared."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from segcompare.core.arrays import Array
from segcompare.core.comparison import BaseAccount, Comparison, InputFacts
from segcompare.core.inputs import DomainSet
from segcompare.core.intervals import Intervals, between, covered_by, intersect
from segcompare.core.options import DomainOptions, TadOptions
from segcompare.core.prepare import WHY_UNRELATED, Scope, nothing_shared, scope_warnings
from segcompare.core.scores import BOUNDARY_CONTAINMENT, BOUNDARY_F1, JACCARD, TAD_SCORES, Score, Scores
from segcompare.core.signal import Signal
from segcompare.errors import flag
from segcompare.tads import tables
from segcompare.tads.axis import ComparedAxis
from segcompare.tads.boundaries import BoundaryCounts, distance_to_nearest
from segcompare.tads.chance import Baseline, chance_baseline
from segcompare.tads.changes import CHANGES, classify, near_data_gaps
from segcompare.tads.scores import DomainOverlaps, score_domains
from segcompare.tads.strength import FEW_DIPS_IN_COMMON, median_strengths, setting_warnings, strengths
from segcompare.units import NATS_PER_UNIT, count_of, first_few

_ONE_SIDED_BP = 5_000_000
_CURVE_BINS = 5
_UNRELATED_ADJUSTED = 0.3  # The sets of one cell line on hg19 and on hg38 reach 0.26.


@dataclass(frozen=True, kw_only=True)
class DomainFacts(InputFacts):
    bases: BaseAccount
    domains: int
    nested: bool
    median_domain_bp: float
    mean_domain_bp: float
    share_of_genome: float


class ChangedBoundaries(NamedTuple):
    """Those with one kind of `change`. The greater its `amount`, the higher a boundary ranks."""

    change: str
    spans: Intervals
    amount: Array


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TadComparison(Comparison[DomainFacts]):
    """`changes` counts the groups of each class, and `changed_regions` lists those that are not conserved."""

    options: TadOptions
    scope: Scope
    spans: tuple[Intervals, Intervals]
    compared_bp: int
    scores: Scores
    vi_upper_bound: float
    chance: dict[Score, Baseline] | None
    changes: dict[str, int]
    boundary_counts: BoundaryCounts
    boundary_curve: list[BoundaryCounts]
    domains: pl.DataFrame
    chromosomes: pl.DataFrame
    boundaries: pl.DataFrame
    changed_boundaries: list[ChangedBoundaries]  # Without strengths, they are found only if genes are given.
    signals: list[Signal] | None
    strengths: pl.DataFrame | None  # Each boundary of either set once, with strength_a, strength_b and change.
    median_strengths: dict[str, float] | None
    changed_regions: pl.DataFrame
    ranked_changes: pl.DataFrame
    difference: pl.DataFrame

    @property
    def most_changed(self) -> pl.DataFrame:
        top = self.ranked_changes.head(5)
        return top.filter(pl.col("near_a_gap") == pl.col("near_a_gap").first()).drop("near_a_gap")


def tolerance_for(sets: Sequence[DomainSet], options: DomainOptions) -> int:
    """As asked, or the largest bin size."""
    return max(one.bin_size for one in sets) if options.tolerance is None else options.tolerance


def overlap_sets(axis: ComparedAxis, a: DomainSet, b: DomainSet, flatten: str | None) -> DomainOverlaps:
    spans_a, spans_b = axis.place(a, flatten), axis.place(b, flatten)
    if len(spans_a) and len(spans_b):
        sets = DomainOverlaps(spans_a, spans_b)
        if sets.trimmed.size_a.any():
            return sets
    raise nothing_shared(a.extent, b.extent)


def compare_domain_sets(a: DomainSet, b: DomainSet, scope: Scope, options: TadOptions) -> TadComparison:
    scope = scope.where_known((a.extent, b.extent))
    axis = ComparedAxis(scope)
    tolerance = tolerance_for((a, b), options)
    sets = overlap_sets(axis, a, b, options.flatten)
    by_chromosome = score_domains(axis, sets, tolerance, options.log_base)
    scores = by_chromosome.genome()
    compared_bp = int(by_chromosome.sums.shared_bp.sum())
    compared_bins = max(1, compared_bp / min(a.bin_size, b.bin_size))

    on_genome_a, on_genome_b = axis.ruler.expand(sets.a), axis.ruler.expand(sets.b)
    is_stub = np.append(axis.stubs(on_genome_a, tolerance), axis.stubs(on_genome_b, tolerance))
    groups = classify(sets, on_genome_a, on_genome_b, tolerance, is_stub)
    whole_a, whole_b = (scope.chroms.move_here(one.spans, one.chroms)[0] for one in (a, b))
    changed_regions = tables.change_table(axis, sets, groups)
    boundaries_a, boundaries_b = axis.boundaries(sets.a, tolerance), axis.boundaries(sets.b, tolerance)
    boundaries = tables.boundary_table(axis, boundaries_a, boundaries_b, tolerance)
    signals = scope.signals((a.extent, b.extent))
    changed, by_strength, medians, of_signals = [], None, None, []
    if signals:
        measured = strengths(signals, scope.kept, tables.measured_at(boundaries, scope.chroms))
        of_signals = setting_warnings({a.name: signals[:1], b.name: signals[1:]})
        of_signals += [FEW_DIPS_IN_COMMON] if measured.are_mostly_noise else []
        boundaries, by_strength = tables.with_strengths(boundaries, *measured.own)
        changed = [_changed_in_strength(by_strength, change, scope) for change in ("weaker", "stronger")]
        medians = median_strengths((a.name, b.name), by_strength.select("strength_a", "strength_b").to_numpy().T)
    elif options.genes is not None:
        changed = [
            _changed_calls("lost", axis, boundaries_a, boundaries_b, (whole_a, whole_b), tolerance),
            _changed_calls("gained", axis, boundaries_b, boundaries_a, (whole_a, whole_b), tolerance),
        ]
    curve_tolerances = [bins * max(a.bin_size, b.bin_size) for bins in range(_CURVE_BINS + 1)]

    def rescore(one: Intervals, other: Intervals) -> Scores:
        return score_domains(axis, DomainOverlaps(one, other), tolerance, options.log_base).genome()

    chance = chance_baseline(sets.a, sets.b, axis.ruler.cuts, rescore, options) if options.permutations else None
    inputs = _facts(scope, a, sets.a, compared_bp), _facts(scope, b, sets.b, compared_bp)
    return TadComparison(
        inputs=inputs,
        side_files=tuple(scope.genome.files.values()),
        parameters=options.parameters() | scope.genome.parameters() | {"tolerance": tolerance},
        own_warnings=(
            *scope_warnings(scope, (a.extent, b.extent)),
            *_one_sided_warnings(axis, a.name, sets.a, sets.b),
            *_one_sided_warnings(axis, b.name, sets.b, sets.a),
            *nesting_warnings([facts.name for facts in inputs if facts.nested]),
            *of_signals,
            *_undefined_warnings(scores, chance or {}),
            *_unrelated_warnings(chance or {}),
        ),
        options=options,
        scope=scope,
        spans=(on_genome_a, on_genome_b),
        compared_bp=compared_bp,
        scores=scores,
        vi_upper_bound=math.log(compared_bins) / NATS_PER_UNIT[options.log_base],
        chance=chance,
        changes=dict(zip(CHANGES, np.bincount(groups.change, minlength=len(CHANGES)).tolist(), strict=True)),
        boundary_counts=BoundaryCounts.of(boundaries_a, boundaries_b, tolerance),
        boundary_curve=[
            BoundaryCounts.of(axis.boundaries(sets.a, within), axis.boundaries(sets.b, within), within)
            for within in curve_tolerances
        ],
        domains=tables.domain_table(axis, sets, groups),
        chromosomes=tables.chromosome_table(axis, sets, by_chromosome),
        boundaries=boundaries,
        changed_boundaries=changed,
        signals=signals,
        strengths=by_strength,
        median_strengths=medians,
        changed_regions=changed_regions,
        ranked_changes=tables.ranked_changes(changed_regions, near_data_gaps(groups.spans, whole_a, whole_b)),
        difference=tables.difference_table(axis, sets, options.log_base),
    )


def _changed_in_strength(boundaries: pl.DataFrame, change: str, scope: Scope) -> ChangedBoundaries:
    rows = boundaries.filter(change=change)
    return ChangedBoundaries(
        change, scope.chroms.spans_of(rows), (rows["strength_b"] - rows["strength_a"]).abs().to_numpy()
    )


def _changed_calls(
    change: str,
    axis: ComparedAxis,
    ours: Intervals,
    theirs: Intervals,
    whole: tuple[Intervals, Intervals],
    tolerance: int,
) -> ChangedBoundaries:
    """Not all that are unmatched have changed: two may compete for one partner, or a cut may hide it."""
    distance = distance_to_nearest(ours, theirs)
    has_changed = (distance > tolerance) & ~axis.near_cuts(ours, tolerance)
    amount = np.where(near_data_gaps(ours, *whole), 0, distance)
    return ChangedBoundaries(change, ours[has_changed], amount[has_changed])


def _facts(scope: Scope, domains: DomainSet, spans: Intervals, compared_bp: int) -> DomainFacts:
    selected_bp = spans.merged().total
    return DomainFacts(
        origin=domains.origin,
        bases=scope.account(domains.extent, selected_bp=selected_bp, compared_bp=compared_bp),
        domains=len(spans),
        nested=not spans.disjoint,
        median_domain_bp=float(np.median(spans.size)),
        mean_domain_bp=float(spans.size.mean()),
        share_of_genome=selected_bp / scope.kept.total,
    )


def nesting_warnings(nested: list[str]) -> list[str]:
    if not nested:
        return []
    undefined = ", ".join(score.name for score in TAD_SCORES if score.needs_partition)
    return [
        f"{undefined} are undefined, as the domains of {first_few(nested)} nest or overlap; "
        f"give {flag('--flatten outer')} (join what overlaps) or {flag('--flatten inner')} (cut at every edge)"
    ]


def _one_sided_warnings(axis: ComparedAxis, name: str, ours: Intervals, theirs: Intervals) -> list[str]:
    """About the gaps of the other set in which this one covers much."""
    gaps = intersect(theirs.complement(), between(axis.borders).without_empty())
    one_sided = axis.ruler.expand(gaps[covered_by(gaps, ours) > _ONE_SIDED_BP])
    if not len(one_sided):
        return []
    places = list(map(axis.scope.chroms.describe, one_sided.start.tolist(), one_sided.end.tolist()))
    return [
        f"only {name} covers {count_of(len(places), 'region')} of over 5 Mb ({first_few(places, 3)}); if the other "
        "file is cut short or masked there, the domains read as lost or gained: leave them out with "
        f"{flag('--exclude')}"
    ]


def _undefined_warnings(scores: Scores, chance: Mapping[Score, Baseline]) -> list[str]:
    warnings = []
    if scores[BOUNDARY_F1] is None:
        warnings.append("the boundary scores are undefined, as neither set has a boundary inside a chromosome")
    if fixed := [score.name for score, baseline in chance.items() if baseline.adjusted is None]:
        warnings.append(f"no adjusted value for {', '.join(fixed)}, as permuting these domains changes nothing")
    return warnings


def _unrelated_warnings(chance: Mapping[Score, Baseline]) -> list[str]:
    """Sets of two callers can differ in their domains, and still share their boundaries."""
    adjusted = [chance[score].adjusted for score in (JACCARD, BOUNDARY_CONTAINMENT) if score in chance]
    if not adjusted or any(value is None or value >= _UNRELATED_ADJUSTED for value in adjusted):
        return []
    return [f"these sets are hardly more alike than unrelated ones; {WHY_UNRELATED}"]
