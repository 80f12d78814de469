"""Models compared by their emissions."""

from collections import defaultdict
from collections.abc import Sequence

from segcompare.report.summary import Summary, TextTable
from segcompare.report.words.glossary import glossary
from segcompare.report.words.states import match_sentences, unknown_clause, verdict_text
from segcompare.states.matches import Match
from segcompare.states.models import OUTCOMES, Fate, ModelComparison, ModelPair
from segcompare.states.series import ENOUGH_COVERAGE, Series
from segcompare.units import count_of, first_few, number
from segcompare.version import __version__

_VERBS = {"splits": "split", "merges": "merged", "vanishes": "vanished", "unknown": "not judged"}
_REMARK = (
    "persists: it has a mutual match. splits: several states of the other model match it. merges: it is part of its "
    "match. vanishes: it has no match. unknown: it is made of marks that the other model lacks."
)
_COVERAGE = (
    "Coverage is the share of the variance in emissions, over the states of all models at least as large, that a "
    "model's nearest states explain. Each state counts by its share of the genome."
)


def summary(result: ModelComparison) -> Summary:
    reference = result.names[0]
    is_of_sizes = result.series.recommended and len(result.pairs) > 1 and len(result.series.sizes) > 1
    if len(result.pairs) > 1:
        title = f"Models: {reference} against {count_of(len(result.pairs), 'other')}"
        answer = [*_advice(result.series), *_series_answer(result.pairs, result.series)]
        tables = [*_size_tables(result.series), *_series_tables(result.pairs, result.series)]
    else:
        (pair,) = result.pairs
        title = f"Models: {reference} (A) against {pair.name} (B)"
        marks = count_of(len(pair.emissions.marks), "shared mark")
        answer = [*match_sentences(pair.matches), f"The models were compared by {marks}."]
        answer += _advice(result.series) if result.series.recommended else []
        tables = _pair_tables(pair)
    return Summary(
        title=title,
        answer=answer,
        tables=tables,
        remarks=[_COVERAGE if is_of_sizes else _REMARK],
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


def _advice(series: Series) -> list[str]:
    if not series.other_data:
        return _recommendation(series)
    doubt = f"These models seem to be of different data: {series.other_data}. If so, the next line does not hold."
    return [doubt, *_recommendation(series)]


def _recommendation(series: Series) -> list[str]:
    pick, sizes = series.recommended, series.sizes
    if pick is None:
        return [f"No model is recommended: {series.problem}."]
    if len(sizes) == 1:
        return [f"If these are seeds on the same data, keep {pick.name}: it has the highest log-likelihood."]
    if len(pick.states) == sizes[-1]:
        return [
            f"Recommended: {pick.name}, with {sizes[-1]} states, as each smaller model misses some of them. Train "
            "larger models too, to see where new states end."
        ]
    coverage = series.table.filter(model=pick.name)["coverage"].item()
    why = (
        "The log-likelihood levels off there"
        if series.is_by_likelihood
        else "It is the smallest that covers the larger models"
    )
    advice = [f"Recommended: {pick.name}, with {len(pick.states)} states. {why} (coverage {number(coverage, 2)})."]
    if series.lacking:
        named = [f"{' + '.join(one.marks[:4])} (from {one.least_states} states on)" for one in series.lacking]
        advice.append(f"It lacks states that larger models keep finding: {first_few(named, 3)}.")
    return advice


def _size_tables(series: Series) -> list[TextTable]:
    if series.recommended is None or series.largest is None:
        return []
    rows = [
        (name, str(states), number(coverage), f"{likelihood:,.0f}", "recommended" * (name == series.recommended.name))
        for name, states, coverage, likelihood in series.table.sort("states", maintain_order=True).rows()
    ]
    lacking = [
        (one.state, first_few(one.marks, 6), f"{one.share:.2%}", str(one.models), f"{one.least_states} states")
        for one in series.lacking
    ]
    return [
        TextTable("The models", ("model", "states", "coverage", "log-likelihood", ""), rows, "models.tsv"),
        TextTable(
            f"States of {series.largest.name} that {series.recommended.name} lacks",
            ("state", "marks", "of the genome", "models with it", "first at"),
            lacking,
        ),
    ]


def _series_answer(pairs: Sequence[ModelPair], series: Series) -> list[str]:
    outcomes = defaultdict(set)
    for pair in pairs:
        for fate in pair.fates:
            outcomes[fate.match.state].add(fate.outcome)
    # Among sizes, a state is bound to split sooner or later. Among seeds, that is a difference.
    kept, how = {"persists", "splits"}, ", whole or split"
    if len(series.sizes) == 1:
        kept, how = {"persists"}, ", neither split nor merged"
    steady = [state for state, own in outcomes.items() if own <= kept]
    found = f"Every model finds {len(steady)} of the reference's {count_of(len(outcomes), 'state')}{how}"
    answer = [f"{found}: {first_few(steady, 25)}." if 0 < len(steady) < len(outcomes) else f"{found}."]
    close = {(fate.match.state, fate.outcome) for pair in pairs for fate in pair.fates}
    close -= {(fate.match.state, fate.outcome) for pair in pairs for fate in pair.fates if not fate.close}
    for outcome, verb in _VERBS.items():
        if states := [state for state, own in outcomes.items() if outcome in own - kept]:
            marked = [f"{state} (uncertain)" if (state, outcome) in close else state for state in states]
            answer.append(f"{verb.capitalize()} in at least one model: {first_few(marked, 8)}.")
    return answer


def _series_tables(pairs: Sequence[ModelPair], series: Series) -> list[TextTable]:
    screen_rows = 0 if series.recommended and len(series.sizes) > 1 else 30
    counts = []
    for pair in pairs:
        new_states = [match.state for match in pair.matches.b if match.verdict == "none"]
        new = f"{len(new_states)} (state {first_few(new_states, 30)})" if new_states else "0"
        counts.append([pair.name, *(str(pair.count(outcome)) for outcome in OUTCOMES), new])
    shown = pairs[:5]
    by_state = zip(*(pair.fates for pair in shown), strict=True)
    rows = [[fates[0].match.state, *map(_fate, fates)] for fates in by_state]
    caption = "The reference's states in " + ("each model" if len(pairs) == len(shown) else "the first five models")
    return [
        TextTable("Per model", ["model", *OUTCOMES, "new states"], counts, "fates.tsv", screen_rows=screen_rows),
        TextTable(caption, ["state", *(pair.name for pair in shown)], rows, "fates.tsv", screen_rows=screen_rows),
    ]


def _methods(result: ModelComparison) -> str:
    how = "the nearest state" if result.rule.name == "best" else "a state by optimal assignment"
    if result.pairs[0].emissions.are_probabilities:
        how += ", and had no match if a mark's probability differed by more than 0.5"
    how += max((unknown_clause(pair.emissions) for pair in result.pairs), key=len)
    if result.series.recommended:
        size = f"smallest size with a coverage of {ENOUGH_COVERAGE}"
        size = "size at which the log-likelihood levelled off" if result.series.is_by_likelihood else size
        how += f". {_COVERAGE} The most likely model of the {size} was chosen"
    return (
        f"Models were compared with segcompare {__version__} by the Euclidean distance between their states' emissions "
        f"over shared marks, with Pearson's r beside it. Each state was matched to {how}."
    )
