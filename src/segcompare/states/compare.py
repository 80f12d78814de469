"""Two state segmentations, compared."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from segcompare.core.arrays import Ints, Mask, sum_by
from segcompare.core.comparison import BaseAccount, Comparison, InputFacts
from segcompare.core.inputs import Emissions, Segmentation
from segcompare.core.intervals import intersect
from segcompare.core.options import MatchOptions
from segcompare.core.origin import Origin
from segcompare.core.prepare import (
    LABELS_MAY_DIFFER,
    WHY_UNRELATED,
    PlacedStates,
    Scope,
    equate_labels,
    label_warnings,
    nothing_shared,
    place_states,
    scope_warnings,
)
from segcompare.core.scores import ARI, KAPPA, NMI, UNRELATED_NMI, Cells, Scores, scores_of_tables, table_scores
from segcompare.core.threads import map_threads
from segcompare.errors import flag
from segcompare.states.changes import StateChanges, changed_regions
from segcompare.states.emissions import in_order, share_marks, under_labels
from segcompare.states.enrichment import count_overlaps
from segcompare.states.evidence import Evidence, Weights
from segcompare.states.matches import Match, Matches, match_states
from segcompare.states.partners import Rule
from segcompare.states.pc1 import Pc1
from segcompare.units import first_few, format_bp

NO_AGREEMENT = f"agreement and kappa are undefined, as {LABELS_MAY_DIFFER}"
_TABLES_AT_A_TIME = 4_000
_INVERTED_KAPPA = -0.3


@dataclass(frozen=True, kw_only=True)
class StateFacts(InputFacts):
    bases: BaseAccount
    states: int
    emissions: Origin | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StateComparison(Comparison[StateFacts]):
    options: MatchOptions
    scope: Scope
    a: Segmentation
    b: Segmentation
    placed: tuple[PlacedStates, PlacedStates]
    compared_bp: int
    scores: Scores
    chromosomes: pl.DataFrame
    evidence: Evidence
    rule: Rule
    same_label: dict[int, int] | None
    matches: Matches
    changes: StateChanges | None
    pc1: Pc1 | None
    is_reweighted: bool = False

    @property
    def inverted_chromosomes(self) -> list[str]:
        """Those on which the labels agree far less than by chance. A few bins may do so by accident."""
        if self.same_label is None:
            return []
        bin_size = max(self.a.bin_size, self.b.bin_size)
        inverted = self.chromosomes.filter(pl.col("kappa") < _INVERTED_KAPPA, pl.col("compared_bp") >= 10 * bin_size)
        return inverted["chrom"].to_list()

    @cached_property
    def pc1_changes(self) -> pl.DataFrame | None:
        """Each bin with the size of its change and, if their signs are known, both values."""
        if self.pc1 is None:
            return None
        before, after = self.pc1.values
        rows = self.scope.chroms.frame(self.pc1.bins).with_columns(
            pc1_a=before, pc1_b=after, effect=np.abs(after - before).round(9)
        )
        unknown = pl.lit(None, pl.Float64)
        return rows if self.pc1.has_direction else rows.with_columns(pc1_a=unknown, pc1_b=unknown)

    @cached_property
    def largest_pc1_changes(self) -> pl.DataFrame | None:
        """The same bins, with the largest change first."""
        if self.pc1_changes is None:
            return None
        return self.pc1_changes.sort("effect", descending=True, maintain_order=True)

    def names_of_b(self) -> dict[str, str]:
        """B's labels for use beside A's. Where the two do not mean the same, each says which state of A it is like."""
        if self.same_label is not None:
            return {match.state: match.state for match in self.matches.b}
        return {match.state: f"{match.state} ({_likeness(match)})" for match in self.matches.b}

    def at_emission_weight(self, weight: float) -> "StateComparison":
        """With the states matched anew. The changes stay those of this run's weights."""
        evidence = replace(self.evidence, weights=self.evidence.weights.with_emission_share(weight))
        matches = match_states(evidence, self.rule, self.same_label)
        return replace(self, evidence=evidence, matches=matches, is_reweighted=True)


def _likeness(match: Match) -> str:
    if match.counterpart is None:
        return "not judged" if match.verdict == "unknown" else "new"
    return f"maybe like {match.counterpart}" if match.close else f"like {match.counterpart}"


def compare_segmentations(a: Segmentation, b: Segmentation, scope: Scope, options: MatchOptions) -> StateComparison:
    threads = options.thread_count
    bin_size = min(a.bin_size, b.bin_size)
    margins = options.margins or (0, bin_size, 2 * bin_size)
    weights = Weights.resolve(options.weights, len(margins), emissions=a.emissions is not None)

    (placed_a, model_a), (placed_b, model_b) = map_threads(lambda one: _placed(one, scope, options), (a, b), threads)
    emissions = share_marks(model_a, model_b, options.marks) if model_a and model_b else None
    same_model = options.same_model or _of_one_model(a, b)
    shared = equate_labels((placed_a.labels, placed_b.labels), same_model=same_model, gap_label=options.gap_label)
    same_label = shared.same_label() if shared else None

    territory = intersect(placed_a.runs.spans.merged(), placed_b.runs.spans.merged())
    if not len(territory):
        raise nothing_shared(a.extent, b.extent)
    placed_a, placed_b = map_threads(
        lambda placed: replace(placed, runs=placed.runs.clipped(territory)), (placed_a, placed_b), threads
    )
    counts, by_chromosome = count_overlaps(
        placed_a.runs,
        placed_b.runs,
        shape=(len(placed_a.labels), len(placed_b.labels)),
        territory=territory,
        margins=sorted({0, *margins}),
        threads=threads,
    )
    evidence = Evidence(
        labels_a=placed_a.labels,
        labels_b=placed_b.labels,
        overlap_bp=counts[0].shared,
        margins=margins,
        enrichment=np.array([counts[margin].fold_enrichment(territory.total) for margin in margins]),
        emissions=emissions,
        weights=weights,
    )
    scores = table_scores(evidence.overlap_bp, same_label, options.log_base)
    rule = _rule(options.one_to_one, emissions=emissions is not None, same_labels=shared is not None)
    matches = match_states(evidence, rule, same_label)
    extents = a.extent, b.extent
    pc1 = Pc1.of(extents, scope)
    changes = None
    if options.changes:
        linked = _linked(evidence, same_label, matches)
        changes = changed_regions(
            placed_a,
            placed_b,
            linked=linked,
            longest_shift=max(margins),
            chroms=scope.chroms,
            has_direction=a.extent.has_direction,
        )

    resolved = {
        "margins": list(margins),
        "weights": weights.as_list(),
        "bin_size": bin_size,
        "matching": rule.name,
        "same_model": shared is not None,
        "marks": emissions.record() if emissions else None,
    }
    return StateComparison(
        inputs=(
            _facts(a, placed_a, scope, territory.total, options),
            _facts(b, placed_b, scope, territory.total, options),
        ),
        side_files=(*(one.emissions.origin for one in (a, b) if one.emissions), *scope.genome.files.values()),
        parameters=options.parameters() | scope.genome.parameters() | resolved,
        own_warnings=(
            *scope_warnings(scope, extents),
            *(emissions.warnings(a.name, b.name) if emissions else ()),
            *(pc1.warnings((a.name, b.name), scope.chroms) if pc1 else ()),
            *label_warnings(a.name, a.labels),
            *label_warnings(b.name, b.labels),
            *_territory_warnings(territory.total, scope.where_known(extents).kept.total),
            *_match_warnings(a.name, matches.a, emissions=emissions is not None and shared is None),
            *_match_warnings(b.name, matches.b, emissions=emissions is not None and shared is None),
            *_score_warnings(scores, same_labels=shared is not None),
        ),
        options=options,
        scope=scope,
        placed=(placed_a, placed_b),
        a=a,
        b=b,
        compared_bp=territory.total,
        scores=scores,
        chromosomes=_chromosome_table(scope, *by_chromosome, evidence.overlap_bp.shape, same_label, options.log_base),
        evidence=evidence,
        rule=rule,
        same_label=same_label,
        matches=matches,
        changes=changes,
        pc1=pc1,
    )


def _placed(one: Segmentation, scope: Scope, options: MatchOptions) -> tuple[PlacedStates, Emissions | None]:
    """The states on the scope's axis, and their emissions in the same order. A state that no segment has is kept."""
    if one.emissions is None:
        return place_states(one, scope, options.gap_label), None
    model = under_labels(one.emissions, one)
    placed = place_states(one, scope, options.gap_label, unused_labels=model.states)
    return placed, in_order(model, placed.labels)


def _of_one_model(a: Segmentation, b: Segmentation) -> bool:
    """Whether both have the same emissions, and were renamed alike."""
    maps_a, maps_b = ([applied.label_map for applied in one.label_maps] for one in (a, b))
    return bool(a.emissions and b.emissions and a.emissions.equals(b.emissions)) and maps_a == maps_b


def _chromosome_table(
    scope: Scope, cell: Ints, bases: Ints, shape: tuple[int, ...], same_label: dict[int, int] | None, log_base: str
) -> pl.DataFrame:
    """Scored a few thousand at a time, as an assembly may have a million scaffolds."""
    chrom, row, column = np.unravel_index(cell, (len(scope.chroms), *shape))
    compared, table = np.unique(chrom, return_inverse=True)
    parts = []
    for first in range(0, len(compared), _TABLES_AT_A_TIME):
        own = compared[first : first + _TABLES_AT_A_TIME]
        rows = slice(*table.searchsorted([first, first + len(own)]))
        cells = Cells((len(own), *shape), table[rows] - first, row[rows], column[rows], bases[rows])
        scores = {score.name: values for score, values in scores_of_tables(cells, same_label, log_base).items()}
        compared_bp = sum_by(cells.table, cells.bases, len(own))
        parts.append(pl.DataFrame({"compared_bp": compared_bp, **scores}, nan_to_null=True))
    return pl.concat(parts).insert_column(0, pl.Series("chrom", scope.chroms.names).gather(compared))


def _rule(one_to_one: bool | None, *, emissions: bool, same_labels: bool) -> Rule:
    if one_to_one is not None:
        return Rule("one-to-one") if one_to_one else Rule("best", like_chromcompare=True)
    if same_labels:
        return Rule("namesake")
    return Rule("best" if emissions else "assigned")


def _linked(evidence: Evidence, same_label: dict[int, int] | None, matches: Matches) -> Mask:
    """The pairs of states that are no change."""
    linked = np.zeros(evidence.overlap_bp.shape, dtype=bool)
    if same_label is not None:
        linked[list(same_label), list(same_label.values())] = True
        return linked
    for state_a, state_b in matches.links():
        linked[evidence.labels_a.index(state_a), evidence.labels_b.index(state_b)] = True
    if evidence.emissions:
        # A mark that only one model has is no change: there, the other model can show only a state that looks alike.
        unknown_a, unknown_b = (np.array([match.verdict == "unknown" for match in side]) for side in matches)
        linked |= (unknown_a[:, None] | unknown_b) & evidence.emissions.alike
    return linked


def _facts(
    one: Segmentation, placed: PlacedStates, scope: Scope, territory_bp: int, options: MatchOptions
) -> StateFacts:
    compared_bp = placed.selected_bp if options.gap_label else territory_bp
    return StateFacts(
        origin=one.origin,
        bases=scope.account(one.extent, selected_bp=placed.selected_bp, compared_bp=compared_bp),
        states=len(placed.labels),
        emissions=one.emissions.origin if one.emissions else None,
    )


def _territory_warnings(compared_bp: int, spanned_bp: int) -> list[str]:
    if 2 * compared_bp >= spanned_bp:
        return []
    return [
        f"only {format_bp(compared_bp)} of the {format_bp(spanned_bp)} in the compared regions have a label in both "
        "inputs, and all scores are of that part; if the gaps are a state (ModHMM's no signal, say), name it with "
        f"{flag('--gap-label')}"
    ]


def _match_warnings(name: str, matches: list[Match], *, emissions: bool) -> list[str]:
    warnings = []
    if absent := [match.state for match in matches if not match.state_bp]:
        warnings.append(f"{name}: no compared base is in {first_few(absent)}, whose enrichment is undefined")
    folds = [match.fold_enrichment for match in matches if match.fold_enrichment is not None]
    unenriched = sum(fold <= 1 for fold in folds)
    if emissions and unenriched and 4 * unenriched >= len(folds):
        warnings.append(
            f"{name}: {unenriched} of {len(folds)} states match a state that they overlap no more than by chance, so "
            "the emissions may not belong to these segments; check that each pair of files is of one run"
        )
    return warnings


def _score_warnings(scores: Scores, *, same_labels: bool) -> list[str]:
    warnings = [] if same_labels else [NO_AGREEMENT]
    expected = (NMI, ARI, KAPPA) if same_labels else (NMI, ARI)
    if undefined := [score.name for score in expected if scores[score] is None]:
        warnings.append(f"undefined, as each input has a single state here: {', '.join(undefined)}")
    nmi, kappa = scores[NMI], scores[KAPPA]
    if nmi is not None and nmi < UNRELATED_NMI:
        warnings.append(f"nmi is {nmi:.3f}, as between unrelated annotations; {WHY_UNRELATED}")
    if nmi is not None and kappa is not None and kappa < 0.1 <= nmi:
        warnings.append("kappa is near chance although nmi is not: equal labels may not mean the same state")
    return warnings
