"""Two state segmentations."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from segcompare.annotate.results import Annotations
from segcompare.core.scores import AGREEMENT, KAPPA, NMI, Scores, by_name, by_rank
from segcompare.report.summary import Summary, TextTable
from segcompare.report.words.glossary import glossary
from segcompare.report.words.shared import (
    annotation_methods,
    annotation_tables,
    gene_sentences,
    input_methods,
    place,
    times,
    with_gene_names,
)
from segcompare.states.changes import StateChanges
from segcompare.states.compare import StateComparison
from segcompare.states.emissions import SharedMarks
from segcompare.states.matches import Match, Matches
from segcompare.units import count_of, first_few, format_bp, number, percent
from segcompare.version import __version__

_RULES = {
    "best": "its highest-scoring partner",
    "one-to-one": "a partner by optimal assignment",
    "assigned": (
        "a partner by optimal assignment or, where that pair had under 0.7 of the normalised pointwise mutual "
        "information that one of its states could reach, the state with the most"
    ),
    "namesake": "the state of the same label",
}


def summary(result: StateComparison, annotations: Annotations) -> Summary:
    emissions = result.evidence.emissions is not None
    scores = [
        (score.name, number(value), score.meaning.format(log_base=result.options.log_base))
        for score, value in by_rank(result.scores).items()
    ]
    tables = [TextTable("Whole annotation", ("score", "value", "meaning"), scores), *match_tables(result)]
    names_of_b = result.names_of_b()
    if result.changes:
        tables.append(_change_table(result.changes, result.compared_bp, names_of_b))
        tables.append(_region_table(result.changes, annotations, names_of_b))
    tables += annotation_tables(annotations, names_of_b)
    remarks = [
        "mutual: each is the other's partner; partial: one part of a split or merge; none: no counterpart; "
        "unknown: cannot be judged; close: could as well be otherwise."
    ]
    if emissions:
        remarks.append("'Holds at' is the range of emission weight over which the match stays the best.")
    elif result.rule.name != "namesake":
        remarks.append("These matches are from position alone: finding new states needs emissions.")
    return Summary(
        title=f"Chromatin states: {result.names[0]} (A) against {result.names[1]} (B)",
        answer=answer(result, annotations),
        tables=tables,
        remarks=remarks,
        methods=methods(result, annotations),
        glossary=glossary(
            by_name(result.scores),
            "mutual",
            "partial",
            "unknown",
            "close",
            "margin",
            "enrichment",
            ["holds at"] if emissions else [],
            ["shift", "switch"] if result.changes else [],
        ),
    )


def answer(result: StateComparison, annotations: Annotations) -> list[str]:
    by_label = result.rule.name == "namesake"
    opening = f"Over {format_bp(result.compared_bp)}, the two annotations {_likeness(result.scores)}."
    if inverted := result.inverted_chromosomes:
        opening += (
            f" On {first_few(inverted, 8)} they agree far less than by chance, as if one were inverted there: "
            "check that before you read it as change."
        )
    of_matches = _namesake_sentences(result.matches) if by_label else match_sentences(result.matches)
    of_changes = [*_change_sentences(result), *gene_sentences(annotations)]
    if result.is_reweighted and of_changes:
        of_changes.insert(0, "The changes do not follow the slider. At the weights of the run:")
    return [opening, *of_matches, *of_changes]


def match_tables(result: StateComparison) -> list[TextTable]:
    emissions = result.evidence.emissions is not None
    return [
        _match_table("A's states in B", result.matches.a, emissions=emissions),
        _match_table("B's states in A", result.matches.b, emissions=emissions),
    ]


def methods(result: StateComparison, annotations: Annotations) -> str:
    of_inputs = input_methods(result, result.scope, result.options.gap_label)
    return " ".join([_matching_methods(result), *of_inputs, *annotation_methods(annotations, of_boundaries=False)])


def relabel_summary(title: str, matches: Sequence[Match], mapping: Mapping[str, str], *, emissions: bool) -> Summary:
    evidence = _match_table("", matches, emissions=emissions)
    rows = [[state, mapping[state], *rest] for state, *rest in evidence.rows]
    table = TextTable("New names", ["state", "becomes", *evidence.header[1:]], rows)
    remarks = []
    if close := [match.state for match in matches if match.close]:
        remarks.append(f"Close calls, to check before you use their names: {first_few(close, 12)}.")
    if unknown := [match.state for match in matches if match.verdict == "unknown" and not match.counterpart]:
        remarks.append(f"Not named, as they cannot be judged: {first_few(unknown, 12)}.")
    if not emissions:
        remarks.append("From position alone, nearly every state gets a name, even one that the reference lacks.")
    elif matches[0].state_bp is None:
        remarks.append("These names are from emissions alone; a sample of the reference would add position.")
    return Summary(title=title, answer=[], tables=[table], remarks=remarks, methods="")


def _change_sentences(result: StateComparison) -> list[str]:
    if result.changes is None:
        return []
    if result.changes.totals.is_empty():
        return ["No base changed state."]
    changed_bp = int(result.changes.totals["changed_bp"].sum())
    state_a, state_b, bases = result.changes.totals.row(0)[:3]
    of_a, of_b = ("A's", "B's") if result.namesakes is None else ("state", "state")
    return [
        f"{format_bp(changed_bp)} changed ({percent(changed_bp / result.compared_bp)}), most of all from {of_a} "
        f"{state_a} to {of_b} {result.names_of_b()[state_b]}: {format_bp(bases)}."
    ]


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
    remarkable: dict[str, Callable[[Match], bool]] = {
        "No counterpart": lambda match: match.verdict == "none" and not match.close,
        "Narrowly without a counterpart": lambda match: match.verdict == "none" and match.close,
        "Close calls": lambda match: match.verdict != "none" and match.close,
        "Cannot be judged": lambda match: match.verdict == "unknown",
    }
    for opening, chosen in remarkable.items():
        lists = []
        for side, of_side in zip("AB", matches, strict=True):
            if states := [match.state for match in of_side if chosen(match)]:
                lists.append(f"{side}'s {first_few(states, 6)}")
        if lists:
            sentences.append(f"{opening}: {'; '.join(lists)}.")
    return sentences


def _namesake_sentences(matches: Matches) -> list[str]:
    sentences = ["The labels mean the same, so each state's match is its namesake."]
    moved, alone = [], []
    for ours, theirs, of_side in (("A", "B", matches.a), ("B", "A", matches.b)):
        for match in of_side:
            if match.match is None and match.state_bp:
                alone.append(f"{ours}'s {match.state}")
            elif match.mostly_in not in (None, match.match):
                moved.append(f"{ours}'s {match.state} in {theirs}'s {match.mostly_in}")
    if moved:
        sentences.append(f"Lying mostly elsewhere: {first_few(moved)}.")
    if alone:
        sentences.append(f"On one side only: {first_few(alone, 6)}.")
    return sentences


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
    """Without the columns whose evidence the comparison lacks."""
    position = matches[0].state_bp is not None
    columns: list[tuple[str, bool, Callable[[Match], str]]] = [
        ("state", True, lambda match: match.state),
        ("size", position, lambda match: format_bp(match.state_bp or 0)),
        ("match", True, lambda match: match.match or "-"),
        ("verdict", True, verdict_text),
        ("runner-up", True, lambda match: match.runner_up or "-"),
        ("overlap", position, lambda match: percent(match.share_in_match)),
        ("enrichment", position, lambda match: times(match.fold_enrichment, 1)),
        ("distance", emissions, lambda match: number(match.emission_distance, 2)),
        ("holds at", emissions and position, _weight_range),
        ("", True, lambda match: match.reason),
    ]
    rows = [[cell(match) for _, shown, cell in columns if shown] for match in matches]
    return TextTable(caption, [title for title, shown, _ in columns if shown], rows, "matches.tsv")


def verdict_text(match: Match) -> str:
    return f"{match.verdict} (close)" if match.close else match.verdict


def _weight_range(match: Match) -> str:
    low, high = match.emission_weight_from, match.emission_weight_to
    if low is None:
        return "-"
    return "any" if (low, high) == (0, 1) else f"{low:.2f}-{high:.2f}"


def _change_table(changes: StateChanges, compared_bp: int, names_of_b: Mapping[str, str]) -> TextTable:
    switched = int(changes.totals["switch_bp"].sum())
    shifted = int(changes.totals["shift_bp"].sum())
    caption = (
        f"Changed: {format_bp(switched)} switch state ({percent(switched / compared_bp)}), and "
        f"{format_bp(shifted)} are shifted edges. The largest changes"
    )
    rows = [
        (state_a, names_of_b[state_b], format_bp(switch_bp), format_bp(shift_bp), f"{regions:,}")
        for state_a, state_b, _, switch_bp, shift_bp, regions in changes.totals.head(8).rows()
    ]
    header = ("in A", "in B", "switched", "shifted", "regions")
    return TextTable(caption, header, rows, "changes.tsv", rows_in_file=changes.totals.height)


def _region_table(changes: StateChanges, annotations: Annotations, names_of_b: Mapping[str, str]) -> TextTable:
    longest = annotations.with_genes(changes.longest(5))
    regions = longest.select("chrom", "start", "end", "state_a", "state_b").rows()
    rows = [(place(chrom, start, end), format_bp(end - start), a, names_of_b[b]) for chrom, start, end, a, b in regions]
    table = TextTable("The longest changed regions", ("region", "size", "in A", "in B"), rows, "changes.bed")
    return with_gene_names(table, longest)


def unknown_clause(emissions: SharedMarks) -> str:
    if not emissions.only_a + emissions.only_b:
        return ""
    marks = first_few(emissions.only_a + emissions.only_b, 8)
    return f"; states that consist mainly of a mark that one model lacks ({marks}) were left unjudged"


def _matching_methods(result: StateComparison) -> str:
    evidence = result.evidence
    margins = ", ".join(map(str, evidence.margins))
    weights = ", ".join(f"{weight:.4g}" for weight in evidence.weights.as_list())
    emissions = limit = ""
    if evidence.emissions:
        marks = count_of(len(evidence.emissions.marks), "shared mark")
        emissions = f"emission similarity (from the Euclidean distance over {marks}) and "
        if evidence.emissions.are_probabilities:
            limit = " or differed in a mark's probability by more than 0.5"
    how = _RULES[result.rule.name]
    if result.rule.name != "namesake":
        how += f", and was held to have no counterpart if the pair was enriched at no margin{limit}"
        if evidence.emissions and not result.rule.as_published:
            how += unknown_clause(evidence.emissions)
    scores = "normalised mutual information, the adjusted Rand index"
    if result.namesakes is not None:
        scores += ", agreement, Cohen's kappa"
    changes = ""
    if result.changes:
        linked = (
            "had different labels" if result.namesakes is not None else "were not counterparts at the run's weights"
        )
        if result.namesakes is None and evidence.emissions and unknown_clause(evidence.emissions):
            linked += ", unless one was left unjudged and they looked alike in the shared marks"
        changes = f" A base was held to have changed if its two states {linked}."
    return (
        f"Chromatin states were compared with segcompare {__version__} over the {result.compared_bp:,} bases labelled "
        f"in both annotations. Pairs of states were scored by a weighted sum (weights {weights}) of {emissions}"
        f"fold enrichment of overlap at margins of {margins} bp. Each state was given {how}. "
        f"Overall similarity was measured per base by {scores} and variation of information (log base "
        f"{result.options.log_base}).{changes}"
    )
