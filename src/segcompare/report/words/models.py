"""Models compared by their emissions."""

from collections import defaultdict
from collections.abc import Sequence

from segcompare.report.summary import Summary, TextTable
from segcompare.report.words.glossary import glossary
from segcompare.report.words.states import match_sentences, unknown_clause, verdict_text
from segcompare.states.matches import Match
from segcompare.states.models import OUTCOMES, Fate, ModelComparison, ModelPair
from segcompare.units import count_of, first_few, number
from segcompare.version import __version__

_VERBS = {"splits": "split", "merges": "merged", "vanishes": "vanished", "unknown": "not judged"}
_REMARK = (
    "persists: it has a mutual match. splits: several states of the other model match it. merges: it is part of its "
    "match. vanishes: it has no match. unknown: it is made of marks that the other model lacks."
)


def summary(result: ModelComparison) -> Summary:
    reference = result.names[0]
    if len(result.pairs) > 1:
        title = f"Models: {reference} against {count_of(len(result.pairs), 'other')}"
        answer = _series_answer(result.pairs)
        tables = _series_tables(result.pairs)
    else:
        (pair,) = result.pairs
        title = f"Models: {reference} (A) against {pair.name} (B)"
        marks = count_of(len(pair.emissions.marks), "shared mark")
        answer = [*match_sentences(pair.matches), f"The models were compared by {marks}."]
        tables = _pair_tables(pair)
    return Summary(
        title=title,
        answer=answer,
        tables=tables,
        remarks=[_REMARK],
        methods=_methods(result),
        glossary=glossary("mutual", "partial", "unknown", "uncertain"),
    )


def _pair_tables(pair: ModelPair) -> list[TextTable]:
    header = ["state", "match", "verdict", "second best", "distance", "r"]
    of_a = [[*_cells(fate.match), _fate(fate), fate.match.reason] for fate in pair.fates]
    of_b = [[*_cells(match), match.reason] for match in pair.matches.b]
    return [
        TextTable("A's states in B", [*header, "fate", ""], of_a, "matches.tsv"),
        TextTable("B's states in A", [*header, ""], of_b, "matches.tsv"),
    ]


def _cells(match: Match) -> list[str]:
    named = [match.state, match.match or "-", verdict_text(match), match.runner_up or "-"]
    return [*named, number(match.emission_distance, 2), number(match.pearson, 2)]


def _fate(fate: Fate) -> str:
    outcome = f"{fate.outcome} (uncertain)" if fate.close else fate.outcome
    return f"{outcome}: {', '.join(fate.partners)}" if fate.partners else outcome


def _series_answer(pairs: Sequence[ModelPair]) -> list[str]:
    outcomes = defaultdict(set)
    for pair in pairs:
        for fate in pair.fates:
            outcomes[fate.match.state].add(fate.outcome)
    steady = sum(own == {"persists"} for own in outcomes.values())
    answer = [f"Of the reference's {count_of(len(outcomes), 'state')}, {steady} persist in every model."]
    close = {(fate.match.state, fate.outcome) for pair in pairs for fate in pair.fates}
    close -= {(fate.match.state, fate.outcome) for pair in pairs for fate in pair.fates if not fate.close}
    for outcome, verb in _VERBS.items():
        if states := [state for state, own in outcomes.items() if outcome in own]:
            marked = [f"{state} (uncertain)" if (state, outcome) in close else state for state in states]
            answer.append(f"{verb.capitalize()} in at least one model: {first_few(marked, 8)}.")
    return answer


def _series_tables(pairs: Sequence[ModelPair]) -> list[TextTable]:
    counts = []
    for pair in pairs:
        new_states = first_few([match.state for match in pair.matches.b if match.verdict == "none"], 30)
        counts.append([pair.name, *(str(pair.count(outcome)) for outcome in OUTCOMES), new_states or "-"])
    shown = pairs[:5]
    by_state = zip(*(pair.fates for pair in shown), strict=True)
    rows = [[fates[0].match.state, *map(_fate, fates)] for fates in by_state]
    caption = "The reference's states in " + ("each model" if len(pairs) == len(shown) else "the first five models")
    return [
        TextTable("Per model", ["model", *OUTCOMES, "new states"], counts, "fates.tsv"),
        TextTable(caption, ["state", *(pair.name for pair in shown)], rows, "fates.tsv"),
    ]


def _methods(result: ModelComparison) -> str:
    how = "the nearest state" if result.rule.name == "best" else "a state by optimal assignment"
    if result.pairs[0].emissions.are_probabilities:
        how += ", and had no match if a mark's probability differed by more than 0.5"
    how += max((unknown_clause(pair.emissions) for pair in result.pairs), key=len)
    return (
        f"Models were compared with segcompare {__version__} by the Euclidean distance between their states' emissions "
        f"over shared marks, with Pearson's r beside it. Each state was matched to {how}."
    )
