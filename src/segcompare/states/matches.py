"""From a score matrix to each state's partner and verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from segcompare.core.arrays import Floats, Ints, Mask, best_assignment, defined, inverse
from segcompare.states.emissions import SharedMarks
from segcompare.states.evidence import Evidence

MAX_MARK_DIFFERENCE = 0.5

# best: the highest score. assigned: one to one, a surplus state taking its best. one-to-one: surplus states go without.
Rule = Literal["best", "assigned", "one-to-one"]
Side = Literal["a", "b"]
Verdict = Literal["mutual", "partial", "none"]


@dataclass(frozen=True, kw_only=True)
class Match:
    """A row of matches.tsv, whose columns are these fields. Evidence that a comparison lacks is None."""

    side: Side
    state: str
    match: str | None
    verdict: Verdict
    runner_up: str | None
    score: float | None
    runner_up_score: float | None
    state_bp: int | None = None
    share_in_match: float | None = None
    fold_enrichment: float | None = None
    emission_distance: float | None = None
    most_different_mark: str | None = None
    mark_difference: float | None = None
    best_by_emissions: str | None = None
    best_by_position: str | None = None
    emission_weight_from: float | None = None
    emission_weight_to: float | None = None
    pearson: float | None = None
    best_pearson: float | None = None

    @property
    def counterpart(self) -> str | None:
        """The match, unless the verdict rejects it."""
        return self.match if self.verdict in ("mutual", "partial") else None


class Matches(NamedTuple):
    """A match for each state of each side, in the order of its labels."""

    a: list[Match]
    b: list[Match]

    def table(self, *, without: Sequence[str]) -> pl.DataFrame:
        kinds: dict[object, type[pl.DataType]] = {int | None: pl.Int64, float | None: pl.Float64}
        schema = {field.name: kinds.get(field.type, pl.String) for field in fields(Match) if field.name not in without}
        columns = {name: [getattr(match, name) for match in self.a + self.b] for name in schema}
        return pl.DataFrame(columns, schema=schema)

    def links(self) -> dict[tuple[str, str], Verdict]:
        """The pairs (state of A, state of B) in which either has the other as its counterpart."""
        of_a = {(match.state, match.counterpart): match.verdict for match in self.a if match.counterpart}
        of_b = {(match.counterpart, match.state): match.verdict for match in self.b if match.counterpart}
        return of_a | of_b


def match_states(evidence: Evidence, rule: Rule) -> Matches:
    """Match by the combined score."""
    score = np.where(np.outer(*eligible_states(evidence)), evidence.score, -np.inf)
    plausible = plausible_pairs(evidence)
    of_a, of_b = _partners(score, rule)
    a = _judged("a", (evidence.labels_a, evidence.labels_b), (of_a, of_b), score, plausible)
    b = _judged("b", (evidence.labels_b, evidence.labels_a), (of_b, of_a), score.T, plausible.T)
    return Matches(_with_position(a, of_a, evidence), _with_position(b, of_b, evidence.swapped()))


def match_emissions(emissions: SharedMarks, labels_a: Sequence[str], labels_b: Sequence[str], rule: Rule) -> Matches:
    """Match by emissions alone."""
    score, plausible = emissions.similarity, _similar_marks(emissions)
    of_a, of_b = _partners(score, rule)
    a = _judged("a", (labels_a, labels_b), (of_a, of_b), score, plausible)
    b = _judged("b", (labels_b, labels_a), (of_b, of_a), score.T, plausible.T)
    return Matches(_with_pearson(a, of_a, emissions), _with_pearson(b, of_b, emissions.swapped()))


def eligible_states(evidence: Evidence) -> tuple[Mask, Mask]:
    """A state with neither bases nor emissions has no evidence to be matched on."""
    has_emissions = evidence.emissions is not None
    return (evidence.bases_a > 0) | has_emissions, (evidence.bases_b > 0) | has_emissions


def plausible_pairs(evidence: Evidence) -> Mask:
    """Only these pairs count as counterparts."""
    enriched = evidence.highest_enrichment > 1
    return enriched & _similar_marks(evidence.emissions) if evidence.emissions else enriched


def _similar_marks(emissions: SharedMarks) -> Mask:
    """The pairs in which no mark's probability differs by more than the limit."""
    return ~((emissions.largest_difference > MAX_MARK_DIFFERENCE) & emissions.probabilities)


def _partners(score: Floats, rule: Rule) -> tuple[Ints, Ints]:
    """Each row's column and each column's row, or -1. States that score -inf throughout take no part."""
    best_of_a, best_of_b = _best_of(score), _best_of(score.T)
    if rule == "best":
        return best_of_a, best_of_b
    rows, columns = np.flatnonzero(best_of_a >= 0), np.flatnonzero(best_of_b >= 0)
    assigned = best_assignment(score[np.ix_(rows, columns)])
    of_a = np.full(len(score), -1)
    of_a[rows] = np.where(assigned >= 0, columns[assigned], -1)
    of_b = inverse(of_a, score.shape[1])
    if rule == "one-to-one":
        return of_a, of_b
    return np.where(of_a >= 0, of_a, best_of_a), np.where(of_b >= 0, of_b, best_of_b)


def _best_of(score: Floats) -> Ints:
    """Each row's highest column, or -1 where it has no finite one."""
    return np.where(score.max(axis=1) > -np.inf, score.argmax(axis=1), -1)


def _judged(
    side: Side, labels: tuple[Sequence[str], Sequence[str]], partners: tuple[Ints, Ints], score: Floats, plausible: Mask
) -> list[Match]:
    """One side's matches. `labels` and `partners` hold this side's, then the other's."""
    own_labels, other_labels = labels
    ours, theirs = partners
    is_partner = np.arange(score.shape[1]) == ours[:, None]
    runners_up = _best_of(np.where(is_partner, -np.inf, score))
    matches = []
    for state, (partner, runner_up) in enumerate(zip(ours.tolist(), runners_up.tolist(), strict=True)):
        verdict: Verdict = "none"
        if partner >= 0 and plausible[state, partner]:
            verdict = "mutual" if theirs[partner] == state else "partial"
        matches.append(
            Match(
                side=side,
                state=own_labels[state],
                match=_label(other_labels, partner),
                verdict=verdict,
                runner_up=_label(other_labels, runner_up),
                score=_cell(score, state, partner),
                runner_up_score=_cell(score, state, runner_up),
            )
        )
    return matches


def _with_position(matches: list[Match], partners: Ints, evidence: Evidence) -> list[Match]:
    if evidence.emissions:
        matches = _with_marks(matches, partners, evidence.emissions)
    detailed = []
    for state, (match, partner) in enumerate(zip(matches, partners.tolist(), strict=True)):
        state_bp = int(evidence.bases_a[state])
        match = replace(match, state_bp=state_bp, fold_enrichment=_cell(evidence.highest_enrichment, state, partner))
        if state_bp:
            match = replace(match, best_by_position=evidence.labels_b[evidence.by_position[state].argmax()])
        if state_bp and partner >= 0:
            match = replace(match, share_in_match=int(evidence.overlap_bp[state, partner]) / state_bp)
        if evidence.emissions and not np.isnan(evidence.emissions.distance[state]).all():
            match = replace(
                match, best_by_emissions=evidence.labels_b[np.nanargmin(evidence.emissions.distance[state])]
            )
        if evidence.by_emissions is not None and partner >= 0:
            low, high = _weight_range(evidence.by_emissions[state], evidence.by_position[state], partner)
            match = replace(match, emission_weight_from=low, emission_weight_to=high)
        detailed.append(match)
    return detailed


def _with_marks(matches: list[Match], partners: Ints, emissions: SharedMarks) -> list[Match]:
    """With how each state's emissions differ from its partner's."""
    detailed = []
    for state, (match, partner) in enumerate(zip(matches, partners.tolist(), strict=True)):
        difference = _cell(emissions.largest_difference, state, partner)
        mark = emissions.marks[np.abs(emissions.a[state] - emissions.b[partner]).argmax()] if difference else None
        distance = _cell(emissions.distance, state, partner)
        detailed.append(
            replace(match, emission_distance=distance, most_different_mark=mark, mark_difference=difference)
        )
    return detailed


def _with_pearson(matches: list[Match], partners: Ints, emissions: SharedMarks) -> list[Match]:
    best = np.fmax.reduce(emissions.pearson, axis=1)
    return [
        replace(match, pearson=_cell(emissions.pearson, state, partners[state]), best_pearson=defined(best[state]))
        for state, match in enumerate(_with_marks(matches, partners, emissions))
    ]


def _weight_range(by_emissions: Floats, by_position: Floats, partner: int) -> tuple[float | None, float | None]:
    """The emission weights, within 0 to 1, at which the partner has the highest score; None if there are none.

    The partner's lead over a rival changes in a straight line from weight 0 to weight 1. A rival that is ahead at one
    end thus cuts the range off where that line crosses 0.
    """
    lead_at_zero = by_position[partner] - by_position
    lead_at_one = by_emissions[partner] - by_emissions
    if ((lead_at_zero < 0) & (lead_at_one < 0)).any():
        return None, None
    crossing = lead_at_zero / np.where(lead_at_zero == lead_at_one, 1, lead_at_zero - lead_at_one)
    low = float(crossing[lead_at_zero < 0].max(initial=0))
    high = float(crossing[lead_at_one < 0].min(initial=1))
    return (low, high) if low <= high else (None, None)


def _label(labels: Sequence[str], index: int) -> str | None:
    return labels[index] if index >= 0 else None


def _cell(matrix: Floats, row: int, column: int) -> float | None:
    return defined(matrix[row, column]) if column >= 0 else None
