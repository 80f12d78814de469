"""Two state segmentations."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from segcompare.core.scores import AGREEMENT, KAPPA, NMI, Scores, by_rank
from segcompare.report.summary import Summary, TextTable
from segcompare.states.changes import StateChanges
from segcompare.states.compare import StateComparison
from segcompare.states.matches import MAX_MARK_DIFFERENCE, Match, Matches
from segcompare.units import count_of, first_few, format_bp, number, percent
from segcompare.version import __version__


def summary(result: StateComparison) -> Summary:
    emissions = result.evidence.emissions is not None
    scores = [
        (score.name, number(value), score.meaning.format(log_base=result.options.log_base))
        for score, value in by_rank(result.scores).items()
    ]
    tables = [
        TextTable("Whole annotation", ("score", "value", "meaning"), scores),
        _match_table("A's states in B", result.matches.a, emissions=emissions),
        _match_table("B's states in A", result.matches.b, emissions=emissions),
    ]
    if result.changes:
        tables.append(_change_table(result.changes, result.compared_bp))
    remarks = ["mutual: each is the other's partner; partial: one part of a split or merge; none: no counterpart."]
    if emissions:
        remarks.append("'Holds at' is the range of emission weight over which the match stays the best.")
    else:
        remarks.append("These matches are from position alone: finding new states needs emissions.")
    opening = f"Over {format_bp(result.compared_bp)}, the two annotations {_likeness(result.scores)}."
    return Summary(
        title=f"Chromatin states: {result.names[0]} (A) against {result.names[1]} (B)",
        answer=[opening, *match_sentences(result.matches)],
        tables=tables,
        remarks=remarks,
        methods=_methods(result),
    )


def relabel_summary(result: StateComparison, mapping: Mapping[str, str]) -> Summary:
    emissions = result.evidence.emissions is not None
    matches = _match_table("", result.matches.a, emissions=emissions)
    rows = [[state, mapping[state], *rest] for state, *rest in matches.rows]
    table = TextTable("New names", ["state", "becomes", *matches.header[1:]], rows)
    remarks = []
    if not emissions:
        remarks.append("From position alone, nearly every state gets a name, even one that the reference lacks.")
    named = [match for match in result.matches.a if match.counterpart]
    if doubted := [match.state for match in named if match.share_in_match is not None and match.share_in_match < 0.1]:
        remarks.append(f"Check {first_few(doubted, 10)}: under a tenth of each lies in its match.")
    return Summary(
        title=" in the states of ".join(result.names), answer=[], tables=[table], remarks=remarks, methods=""
    )


def _likeness(scores: Scores) -> str:
    if scores[AGREEMENT] is not None:
        return f"give {percent(scores[AGREEMENT])} of bases the same state (kappa {number(scores[KAPPA], 2)})"
    if scores[NMI] is None:
        return "have one state each"
    return f"share {percent(scores[NMI])} of their information (nmi {number(scores[NMI], 2)})"


def match_sentences(matches: Matches) -> list[str]:
    """How many states pair up, which are parts of one, and which have no counterpart."""
    mutual = count_of(sum(match.verdict == "mutual" for match in matches.a), "mutual pair")
    clauses = [f"A has {count_of(len(matches.a), 'state')} and B has {len(matches.b)}, with {mutual}"]
    parts = _parts(matches.a, "A", "B") + _parts(matches.b, "B", "A")
    clauses += parts[:3]
    if len(parts) > 3:
        clauses.append(f"and {len(parts) - 3} more such")
    sentences = ["; ".join(clauses) + "."]
    if alone := _on_each_side(matches, lambda match: match.verdict == "none"):
        sentences.append(f"No counterpart: {alone}.")
    return sentences


def _on_each_side(matches: Matches, chosen: Callable[[Match], bool]) -> str:
    """Such as "A's E1, E2; B's E7"."""
    lists = []
    for side, of_side in zip("AB", matches, strict=True):
        if states := [match.state for match in of_side if chosen(match)]:
            lists.append(f"{side}'s {first_few(states, 6)}")
    return "; ".join(lists)


def _parts(matches: Sequence[Match], ours: str, theirs: str) -> list[str]:
    chosen_by = defaultdict(list)
    for match in matches:
        if match.counterpart:
            chosen_by[match.counterpart].append(match.state)
    return [
        f"{ours}'s {_listed(states)} are {theirs}'s {whole}" for whole, states in chosen_by.items() if len(states) > 1
    ]


def _listed(states: Sequence[str]) -> str:
    return f"{', '.join(states[:-1])} and {states[-1]}" if len(states) <= 4 else first_few(states)


def _match_table(caption: str, matches: Sequence[Match], *, emissions: bool) -> TextTable:
    header = ["state", "size", "match", "verdict", "runner-up", "overlap", "enrichment"]
    if emissions:
        header += ["distance", "holds at", ""]
    rows = []
    for match in matches:
        fold = "-" if match.fold_enrichment is None else f"{match.fold_enrichment:.1f}x"
        row = [match.state, format_bp(match.state_bp or 0), match.match or "-", match.verdict, match.runner_up or "-"]
        row += [percent(match.share_in_match), fold]
        if emissions:
            row += [number(match.emission_distance, 2), _weight_range(match), mark_reason(match)]
        rows.append(row)
    return TextTable(caption, header, rows, "matches.tsv")


def _weight_range(match: Match) -> str:
    low, high = match.emission_weight_from, match.emission_weight_to
    if low is None:
        return "-"
    return "any" if (low, high) == (0, 1) else f"{low:.2f}-{high:.2f}"


def mark_reason(match: Match) -> str:
    if match.verdict != "none" or (match.mark_difference or 0) <= MAX_MARK_DIFFERENCE:
        return ""
    return f"{match.most_different_mark} differs by {match.mark_difference:.3f}"


def _change_table(changes: StateChanges, compared_bp: int) -> TextTable:
    switched = int(changes.totals["switch_bp"].sum())
    shifted = int(changes.totals["shift_bp"].sum())
    caption = (
        f"Changed: {format_bp(switched)} switch state ({percent(switched / compared_bp)}), and "
        f"{format_bp(shifted)} are shifted edges. The largest changes"
    )
    rows = [
        (state_a, state_b, format_bp(switch_bp), format_bp(shift_bp), f"{regions:,}")
        for state_a, state_b, _, switch_bp, shift_bp, regions in changes.totals.head(8).rows()
    ]
    return TextTable(caption, ("from", "to", "switched", "shifted", "regions"), rows)


def _methods(result: StateComparison) -> str:
    evidence = result.evidence
    margins = ", ".join(map(str, evidence.margins))
    weights = ", ".join(f"{weight:.4g}" for weight in evidence.weights.as_list())
    emissions = limit = ""
    if evidence.emissions:
        marks = count_of(len(evidence.emissions.marks), "shared mark")
        emissions = f"emission similarity (from the Euclidean distance over {marks}) and "
        if evidence.emissions.probabilities:
            limit = " or differed in a mark's probability by more than 0.5"
    how = "its highest-scoring partner" if result.rule == "best" else "a partner by optimal assignment"
    return (
        f"Chromatin states were compared with segcompare {__version__} over the {result.compared_bp:,} bases labelled "
        f"in both annotations. Pairs of states were scored by a weighted sum (weights {weights}) of {emissions}"
        f"fold enrichment of overlap at margins of {margins} bp. Each state was given {how}, and was held to have no "
        f"counterpart if the pair was enriched at no margin{limit}. Overall similarity was measured per base by "
        f"normalised mutual information, the adjusted Rand index and variation of information (log base "
        f"{result.options.log_base})."
    )
