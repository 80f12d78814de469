"""Each state's partner, the verdict on that pair, and the evidence for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from segcompare.core.arrays import Floats, Ints, Mask, defined
from segcompare.states import partners
from segcompare.states.emissions import SharedMarks
from segcompare.states.evidence import Evidence
from segcompare.states.partners import Rule, best_of

MAX_MARK_DIFFERENCE = 0.5
_SAME_EMISSIONS = 0.1
_NEAR_THE_LIMIT = 0.1
_ABOUT_AS_GOOD = 0.9
_LEAST_SHARE = 0.02
_FAIR_PART = 0.2

# mutual: each is the other's partner. partial: its partner has another. none: the pair is not plausible.
# unknown: the state has no base, or consists of marks that the other model lacks.
Verdict = Literal["mutual", "partial", "none", "unknown"]


@dataclass(kw_only=True)
class Match:
    """A row of matches.tsv, whose columns are these fields but the last three. Evidence that is lacking is None.

    `match` is the state's partner even where the verdict rejects it, and `counterpart` only where it does not. The
    `runner_up` is the best of the others; under an assignment it may score higher than the match.
    """

    side: Literal["a", "b"]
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
    close: bool = False
    counterpart: str | None = field(default=None, metadata={"column": False})
    reason: str = field(default="", metadata={"column": False})
    mostly_in: str | None = field(default=None, metadata={"column": False})


class Matches(NamedTuple):
    """A match for each state of each side, in the order of its labels."""

    a: list[Match]
    b: list[Match]

    def table(self, *, without: Sequence[str]) -> pl.DataFrame:
        kinds: dict[object, type[pl.DataType]] = {int | None: pl.Int64, float | None: pl.Float64, bool: pl.Boolean}
        columns = [column for column in fields(Match) if column.metadata.get("column", True)]
        schema = {column.name: kinds.get(column.type, pl.String) for column in columns if column.name not in without}
        values = {name: [getattr(match, name) for match in self.a + self.b] for name in schema}
        return pl.DataFrame(values, schema=schema)

    def links(self) -> dict[tuple[str, str], Verdict]:
        """The pairs (state of A, state of B) in which either has the other as its counterpart."""
        of_a = {(match.state, match.counterpart): match.verdict for match in self.a if match.counterpart}
        of_b = {(match.counterpart, match.state): match.verdict for match in self.b if match.counterpart}
        return of_a | of_b


@dataclass(frozen=True, eq=False, kw_only=True)
class _View:
    """A comparison as one side sees it: its `own` states are the rows, and side a of `emissions` and `position`."""

    side: Literal["a", "b"]
    own: Sequence[str]
    other: Sequence[str]
    emissions: SharedMarks | None
    position: Evidence | None
    rule: Rule

    def swapped(self) -> "_View":
        position = self.position.swapped() if self.position else None
        emissions = self.emissions.swapped if self.emissions else None
        return replace(self, side="b", own=self.other, other=self.own, emissions=emissions, position=position)

    @cached_property
    def score(self) -> Floats:
        if self.position:
            return self.position.score
        assert self.emissions
        return self.emissions.similarity

    @cached_property
    def unknown(self) -> list[str]:
        """For each own state, why it cannot be judged; empty where it can."""
        reasons = [""] * len(self.own)
        if self.emissions and not self.rule.like_chromcompare and self.rule.name != "namesake":
            for state, mark in enumerate(self.emissions.defining_marks_a):
                if mark:
                    reasons[state] = f"mainly {mark}, which the other lacks"
        if self.position:
            for state in np.flatnonzero(self.position.bases_a == 0).tolist():
                reasons[state] = "no compared base"
        return reasons

    @property
    def takes_part(self) -> Mask:
        if self.rule.like_chromcompare and self.emissions:
            return np.ones(len(self.own), dtype=bool)
        return np.array([not reason for reason in self.unknown])

    @cached_property
    def plausible(self) -> Mask:
        """The pairs that overlap more than by chance, and in which no mark's probability differs past the limit."""
        plausible = np.ones(self.score.shape, dtype=bool)
        if self.position:
            plausible &= (self.position.highest_enrichment > 1) | (self.position.npmi > 1 - 1e-9)
        if self.emissions and self.emissions.are_probabilities:
            plausible &= ~(self.emissions.largest_difference > MAX_MARK_DIFFERENCE)
        return plausible

    def is_merged_into(self, state: int, partner: int, ours: Ints) -> bool:
        """Whether the state lies mostly in its partner, and is a fair part of it.

        Without positions, the partner's emissions must be such a mix of the state's and those of another that chose it.
        """
        if self.emissions is None:
            return False
        if self.position is None:
            others = np.flatnonzero(ours == partner).tolist()
            return any(self.emissions.share_in_mix(state, other, partner) > _FAIR_PART for other in others)
        shared = self.position.overlap_bp[state, partner]
        if 2 * shared <= self.position.bases_a[state] or not self.position.highest_enrichment[state, partner] > 1:
            return False
        share = shared / self.position.bases_b[partner]
        return bool(share > _FAIR_PART) and self.emissions.leaves_a_trace(state, partner, share)

    @cached_property
    def similar_states(self) -> Mask | None:
        return self.emissions.similar_states_b if self.emissions and not self.rule.like_chromcompare else None

    def candidates(self, eligible: Mask) -> Mask:
        """The eligible pairs, less those that lose to a lookalike by position."""
        if self.rule.name != "best" or self.position is None or self.similar_states is None:
            return eligible
        overlap_bp = np.where(eligible & self.plausible, self.position.overlap_bp, 0)
        return eligible & ~partners.beaten_by_a_similar_state(self.similar_states, overlap_bp)


def match_states(evidence: Evidence, rule: Rule, same_label: Mapping[int, int] | None) -> Matches:
    """Match by the combined score."""
    labels_a, labels_b = evidence.labels_a, evidence.labels_b
    view = _View(side="a", own=labels_a, other=labels_b, emissions=evidence.emissions, position=evidence, rule=rule)
    return _matches(view, same_label or {})


def match_emissions(emissions: SharedMarks, labels_a: Sequence[str], labels_b: Sequence[str], rule: Rule) -> Matches:
    """Match by emissions alone."""
    return _matches(_View(side="a", own=labels_a, other=labels_b, emissions=emissions, position=None, rule=rule), {})


def _matches(a: _View, same_label: Mapping[int, int]) -> Matches:
    b = a.swapped()
    eligible = np.outer(a.takes_part, b.takes_part)
    candidates_a, candidates_b = a.candidates(eligible), b.candidates(eligible.T)
    score = np.where(candidates_a, a.score, -np.inf)
    if a.rule.name == "namesake":
        of_a, of_b = partners.by_label(same_label, score.shape)
    elif a.rule.name == "assigned" and a.position:
        of_a, of_b = partners.checked_assignment(score, a.position.npmi)
    elif a.rule.name == "one-to-one":
        of_a, of_b = partners.one_to_one(score)
    else:
        of_a, of_b = best_of(score), best_of(np.where(candidates_b, b.score, -np.inf))
    return Matches(_side(a, of_a, of_b, eligible, candidates_a), _side(b, of_b, of_a, eligible.T, candidates_b))


def _side(view: _View, ours: Ints, theirs: Ints, eligible: Mask, candidates: Mask) -> list[Match]:
    """`ours` are the partners of this side's states, and `theirs` those of the other side's."""
    is_partner = np.arange(len(view.other)) == ours[:, None]
    rivals = eligible & ~is_partner
    runners_up = best_of(np.where(rivals, view.score, -np.inf))
    by_label = view.rule.name == "namesake"
    matches = []
    for state, (partner, runner_up) in enumerate(zip(ours.tolist(), runners_up.tolist(), strict=True)):
        verdict: Verdict = "none"
        if view.unknown[state]:
            verdict = "unknown"
        elif partner >= 0 and (by_label or view.plausible[state, partner]):
            verdict = "mutual" if theirs[partner] == state else "partial"
        elif partner >= 0 and not view.rule.like_chromcompare and view.is_merged_into(state, partner, ours):
            verdict = "partial"
        partner_label = _label(view.other, partner)
        match = Match(
            side=view.side,
            state=view.own[state],
            match=partner_label,
            verdict=verdict,
            runner_up=_label(view.other, runner_up),
            score=_cell(view.score, state, partner),
            runner_up_score=_cell(view.score, state, runner_up),
            counterpart=partner_label if by_label or verdict in ("mutual", "partial") else None,
            reason=view.unknown[state],
        )
        if view.emissions:
            _add_emissions(match, view.emissions, state, partner)
        if view.position:
            _add_position(match, view.position, state, partner, candidates[state])
        if partner >= 0 and verdict != "unknown" and not by_label:
            uncertain = _why_uncertain(match, view, state, partner, rivals[state])
            match.close = bool(uncertain)
            match.reason = uncertain or _rejection(match, view)
        matches.append(match)
    return matches


def _add_emissions(match: Match, emissions: SharedMarks, state: int, partner: int) -> None:
    match.emission_distance = _cell(emissions.distance, state, partner)
    match.mark_difference = _cell(emissions.largest_difference, state, partner)
    if match.mark_difference:
        match.most_different_mark = emissions.marks[np.abs(emissions.a[state] - emissions.b[partner]).argmax()]
    match.pearson = _cell(emissions.pearson, state, partner)
    match.best_pearson = defined(np.fmax.reduce(emissions.pearson[state]))


def _add_position(match: Match, evidence: Evidence, state: int, partner: int, candidates: Mask) -> None:
    """Also what emissions and position would each choose alone among the candidates."""
    state_bp = int(evidence.bases_a[state])
    shared = evidence.overlap_bp[state]
    match.state_bp = state_bp
    match.fold_enrichment = _cell(evidence.highest_enrichment, state, partner)
    if state_bp and partner >= 0:
        match.share_in_match = int(shared[partner]) / state_bp
    if 2 * shared.max() > state_bp:
        match.mostly_in = evidence.labels_b[shared.argmax()]
    if not candidates.any():
        return

    columns = np.flatnonzero(candidates)
    by_position = evidence.by_position[state, columns]
    if state_bp:
        match.best_by_position = evidence.labels_b[columns[by_position.argmax()]]
    if evidence.emissions is None or evidence.by_emissions is None:
        return
    distance = evidence.emissions.distance[state, columns]
    if not np.isnan(distance).all():
        match.best_by_emissions = evidence.labels_b[columns[np.nanargmin(distance)]]
    if partner >= 0 and candidates[partner]:
        match.emission_weight_from, match.emission_weight_to = _weight_range(
            evidence.by_emissions[state, columns], by_position, int(columns.searchsorted(partner))
        )


def _differing_mark(match: Match) -> str:
    return f"{match.most_different_mark} differs by {match.mark_difference:.3f}"


def _rejection(match: Match, view: _View) -> str:
    """Why the match has the verdict none; empty if it has another."""
    if match.verdict != "none":
        return ""
    if view.emissions and view.emissions.are_probabilities and (match.mark_difference or 0) > MAX_MARK_DIFFERENCE:
        return _differing_mark(match)
    return "they overlap no more than by chance"


def _why_uncertain(match: Match, view: _View, state: int, partner: int, rivals: Mask) -> str:
    """Empty if the match is certain."""
    emissions, position = view.emissions, view.position
    if emissions and emissions.are_probabilities and match.mark_difference is not None:
        overlaps_enough = position is None or (match.fold_enrichment or 0) > 1
        is_merged = match.verdict == "partial" and match.mark_difference > MAX_MARK_DIFFERENCE
        if overlaps_enough and not is_merged and abs(match.mark_difference - MAX_MARK_DIFFERENCE) <= _NEAR_THE_LIMIT:
            return _differing_mark(match)
    if match.verdict == "none":
        difference = match.mark_difference if emissions and emissions.are_probabilities else None
        if difference is not None and difference <= _SAME_EMISSIONS:
            return "the emissions agree, but they overlap no more than by chance"
        return ""
    if match.best_by_emissions and match.best_by_position not in (None, match.best_by_emissions):
        return f"{match.best_by_emissions} by emissions, {match.best_by_position} by position"

    as_good = np.zeros(len(view.other), dtype=bool)
    if position:
        as_good = position.npmi[state] >= _ABOUT_AS_GOOD * position.npmi[state, partner]
    if emissions:
        distance = emissions.distance[state]
        as_near = _ABOUT_AS_GOOD**2 * distance <= distance[partner] + 0.02 * np.nanmax(emissions.b)
        if view.similar_states is not None:
            as_near |= view.similar_states[partner]
        as_good = as_good & as_near if position else as_near
    if position and emissions:
        as_good |= view.score[state] >= 0.99 * view.score[state, partner]
    as_good &= rivals & view.plausible[state]
    if as_good.any():
        return f"or {view.other[int(np.where(as_good, view.score[state], -np.inf).argmax())]}"
    barely_overlaps = match.share_in_match is not None and match.share_in_match < _LEAST_SHARE
    return "they hardly overlap" if barely_overlaps else ""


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
