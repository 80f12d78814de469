"""Two state segmentations."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.core.scores import AGREEMENT, KAPPA, NMI, Scores, by_rank
from segcompare.report.summary import Summary, TextTable
from segcompare.report.words.glossary import glossary
from segcompare.report.words.shared import (
    gene_methods,
    gene_sentences,
    gene_tables,
    input_methods,
    place,
    times,
    with_gene_names,
)
from segcompare.states import pc1
from segcompare.states.changes import StateChanges
from segcompare.states.compare import StateComparison
from segcompare.states.emissions import SharedMarks
from segcompare.states.matches import Match, Matches
from segcompare.units import count_of, first_few, format_bp, number, percent
from segcompare.version import __version__

_RULES = {
    "best": "the state with the highest score",
    "one-to-one": "a state by optimal assignment",
    "assigned": (
        "a state by optimal assignment or, where that pair had under 0.7 of the normalised pointwise mutual "
        "information that one of its states could reach, to the state with the most"
    ),
    "namesake": "the state with the same label",
}
VERDICTS = (
    "mutual: each is the other's best match. partial: part of a split or merged state. none: no match. "
    "unknown: cannot be judged."
)


def summary(result: StateComparison, gene_results: GeneResults) -> Summary:
    scores = [(score.name, number(value), score.meaning) for score, value in by_rank(result.scores).items()]
    tables = [*match_tables(result), TextTable("Scores", ("score", "value", "meaning"), scores, screen_rows=3)]
    names_of_b = result.names_of_b()
    if result.changes and result.a.extent.has_direction:
        tables.append(_change_table(result.changes, names_of_b))
    if result.largest_pc1_changes is not None:
        tables.append(_pc1_table(result.largest_pc1_changes, gene_results))
    elif result.changes:
        tables.append(_region_table(result.changes, gene_results, names_of_b))
    terms = ["shift", "switch"] if result.changes else []
    remarks = []
    if result.rule.name != "namesake":
        terms += ["mutual", "partial", "unknown", "uncertain", "stable at"]
        remarks = [VERDICTS, "These matches are from position alone. Finding new states needs emissions."]
        if result.evidence.emissions:
            remarks[1] = "stable at: the emission weights at which the match stays the best."
    first, second = result.names
    title = f"Chromatin states: {first} (A) against {second} (B)"
    return Summary(
        title=f"Compartments: from {first} to {second}" if result.pc1 else title,
        answer=answer(result, gene_results),
        tables=tables + gene_tables(gene_results, names_of_b),
        remarks=remarks,
        methods=methods(result, gene_results),
        glossary=glossary((score.name for score in by_rank(result.scores)), "margin", "enrichment", terms),
    )


def answer(result: StateComparison, gene_results: GeneResults) -> list[str]:
    likeness = [_likeness(result.scores, format_bp(result.compared_bp))]
    if inverted := result.inverted_chromosomes:
        likeness.append(
            f"On {first_few(inverted, 8)} they agree far less than by chance. One input may be inverted there: "
            "check that before you read it as change."
        )
    if result.pc1 and (mirrored := result.pc1.mirror_images(1, result.scope.chroms)):
        first, second = result.names
        finding = f"In {second}, {first_few(mirrored)} is a mirror image of {first}."
        likeness.insert(0, f"{finding} That is most likely a turned sign, and no change.")
    changes = [
        *_change_sentences(result),
        *_pc1_sentences(result),
        *gene_sentences(gene_results, second=f"in {result.names[1]}", are_ranked_only=result.pc1 is not None),
    ]
    if result.is_reweighted:
        changes = [f"At the weights of the run: {sentence}" for sentence in changes]
    if result.rule.name == "namesake":
        return [*likeness, *changes, *([] if result.pc1 else _same_label_sentences(result.matches))]
    return [*match_sentences(result.matches), *changes, *likeness]


def match_tables(result: StateComparison) -> list[TextTable]:
    if result.rule.name == "namesake":
        return [_size_table(result.matches)] if len(result.matches.a) > 2 else []
    emissions = result.evidence.emissions is not None
    return [
        _match_table("A's states in B", result.matches.a, emissions=emissions),
        _match_table("B's states in A", result.matches.b, emissions=emissions),
    ]


def _size_table(matches: Matches) -> TextTable:
    """For states that are matched by name."""
    size_in_b = {match.state: format_bp(match.state_bp or 0) for match in matches.b}
    rows = [
        (
            match.state,
            format_bp(match.state_bp or 0),
            size_in_b.get(match.match or "", "-"),
            percent(match.share_in_match),
        )
        for match in matches.a
    ]
    rows += [(match.state, "-", size_in_b[match.state], "-") for match in matches.b if match.match is None]
    return TextTable("The states, matched by name", ("state", "in A", "in B", "of A, same in B"), rows, "matches.tsv")


def methods(result: StateComparison, gene_results: GeneResults) -> str:
    of_inputs = input_methods(result, result.scope, result.options.gap_label)
    if result.pc1:
        of_inputs.append(pc1.METHOD)
    return " ".join([_matching_methods(result), *of_inputs, *gene_methods(gene_results, by_pc1=result.pc1 is not None)])


def relabel_summary(title: str, matches: Sequence[Match], mapping: Mapping[str, str], *, emissions: bool) -> Summary:
    evidence = _match_table("", matches, emissions=emissions)
    rows = [[state, mapping[state], *rest] for state, *rest in evidence.rows]
    table = TextTable("New names", ["state", "becomes", *evidence.header[1:]], rows, screen_rows=len(rows))
    remarks = []
    if close := [match.state for match in matches if match.close]:
        remarks.append(f"Uncertain, so check them before you use their names: {first_few(close, 12)}.")
    if unknown := [match.state for match in matches if match.verdict == "unknown" and not match.counterpart]:
        remarks.append(f"Not named, as they cannot be judged: {first_few(unknown, 12)}.")
    if not emissions:
        remarks.append("From position alone, nearly every state gets a name, even one that the reference lacks.")
    elif matches[0].state_bp is None:
        remarks.append("These names are from emissions alone; a segmentation of the reference would add position.")
    return Summary(title=title, answer=[], tables=[table], remarks=remarks, methods="")


def _change_sentences(result: StateComparison) -> list[str]:
    if result.changes is None:
        return []
    if result.changes.totals.is_empty():
        return ["No base changed state."]
    changed_bp = int(result.changes.totals["changed_bp"].sum())
    state_a, state_b, bases = result.changes.totals.row(0)[:3]
    if not result.a.extent.has_direction:
        return [
            f"{format_bp(changed_bp)} changed compartment ({percent(changed_bp / result.compared_bp)}); in which "
            "direction is not known."
        ]
    return [
        f"{format_bp(changed_bp)} changed state ({percent(changed_bp / result.compared_bp)}). The largest change is "
        f"from {state_a} to {result.names_of_b()[state_b]} ({format_bp(bases)})."
    ]


def _pc1_sentences(result: StateComparison) -> list[str]:
    changes = result.largest_pc1_changes
    if result.pc1 is None or changes is None or changes.height < 2:
        return []
    correlation = pl.select(pl.corr(*map(pl.Series, result.pc1.values))).fill_nan(None).item()
    chrom, start, end, *_, effect = changes.row(0)
    if not effect:
        return ["PC1 is the same in both."]
    return [f"PC1 correlates with r = {number(correlation, 2)}, and changes most at {place(chrom, start, end)}."]


def _pc1_table(largest_first: pl.DataFrame, gene_results: GeneResults) -> TextTable:
    top = gene_results.with_genes(largest_first.filter(pl.col("effect") > 0).head(5))
    rows = [(place(*row[:3]), *(number(value, 2) for value in row[3:6])) for row in top.rows()]
    return with_gene_names(
        TextTable("The largest changes of PC1", ("bin", "from", "to", "effect"), rows, "pc1.tsv"), top
    )


def _likeness(scores: Scores, compared: str) -> str:
    if scores[AGREEMENT] is not None:
        return (
            f"{percent(scores[AGREEMENT])} of the compared {compared} have the same state in both (kappa "
            f"{number(scores[KAPPA], 2)})."
        )
    if scores[NMI] is None:
        return f"Each input has only one state in the compared {compared}."
    return f"The two share {percent(scores[NMI])} of their information (nmi), over {compared}."


def match_sentences(matches: Matches) -> list[str]:
    """How many states pair up, which are parts of one, and which have no match."""
    mutual = sum(match.verdict == "mutual" for match in matches.a)
    sentences = [f"{mutual} of A's {count_of(len(matches.a), 'state')} have a mutual match among B's {len(matches.b)}."]
    if parts := _parts(matches.a, "A", "B") + _parts(matches.b, "B", "A"):
        more = f"; and {len(parts) - 3} more" if len(parts) > 3 else ""
        sentences.append(f"Split or merged: {'; '.join(parts[:3])}{more}.")
    remarkable: dict[str, Callable[[Match], bool]] = {
        "No match": lambda match: match.verdict == "none" and not match.close,
        "No match (borderline)": lambda match: match.verdict == "none" and match.close,
        "Uncertain matches": lambda match: match.verdict != "none" and match.close,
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


def _same_label_sentences(matches: Matches) -> list[str]:
    moved, alone = [], []
    for ours, theirs, of_side in (("A", "B", matches.a), ("B", "A", matches.b)):
        for match in of_side:
            if match.match is None and match.state_bp:
                alone.append(f"{ours}'s {match.state}")
            elif match.mostly_in not in (None, match.match):
                moved.append(f"{ours}'s {match.state} is {match.mostly_in} in {theirs}")
    sentences = [f"Mostly another state in the other input: {first_few(moved, 3)}."] if moved else []
    return sentences + ([f"In one input only: {first_few(alone, 6)}."] if alone else [])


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
        ("second best", True, lambda match: match.runner_up or "-"),
        ("overlap", position, lambda match: percent(match.share_in_match)),
        ("enrichment", position, lambda match: times(match.fold_enrichment, 1)),
        ("distance", emissions, lambda match: number(match.emission_distance, 2)),
        ("stable at", emissions and position, _weight_range),
        ("", True, lambda match: match.reason),
    ]
    rows = [[cell(match) for _, shown, cell in columns if shown] for match in matches]
    return TextTable(caption, [title for title, shown, _ in columns if shown], rows, "matches.tsv")


def verdict_text(match: Match) -> str:
    return f"{match.verdict} (uncertain)" if match.close else match.verdict


def _weight_range(match: Match) -> str:
    low, high = match.emission_weight_from, match.emission_weight_to
    if low is None:
        return "-"
    return "any" if (low, high) == (0, 1) else f"{low:.2f}-{high:.2f}"


def _change_table(changes: StateChanges, names_of_b: Mapping[str, str]) -> TextTable:
    rows = [
        (state_a, names_of_b[state_b], format_bp(switch_bp), format_bp(shift_bp), f"{regions:,}")
        for state_a, state_b, _, switch_bp, shift_bp, regions in changes.totals.head(8).rows()
    ]
    header = ("from", "to", "switched", "edge shifted", "regions")
    return TextTable("The largest changes", header, rows, "changes.tsv", rows_in_file=changes.totals.height)


def _region_table(changes: StateChanges, gene_results: GeneResults, names_of_b: Mapping[str, str]) -> TextTable:
    longest = gene_results.with_genes(changes.longest(5))
    regions = longest.select("chrom", "start", "end", "state_a", "state_b").rows()
    rows = [(place(chrom, start, end), format_bp(end - start), a, names_of_b[b]) for chrom, start, end, a, b in regions]
    table = TextTable("The longest changed regions", ("region", "size", "from", "to"), rows, "changes.bed")
    return with_gene_names(table, longest)


def unknown_clause(emissions: SharedMarks) -> str:
    if not emissions.only_a + emissions.only_b:
        return ""
    marks = first_few(emissions.only_a + emissions.only_b, 8)
    return f"; states that consist mainly of a mark that one model lacks ({marks}) were not judged"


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
        how += f", and had no match if the pair was enriched at no margin{limit}"
        if evidence.emissions and not result.rule.like_chromcompare:
            how += unknown_clause(evidence.emissions)
    scores = "normalised mutual information, the adjusted Rand index"
    if result.same_label is not None:
        scores += ", agreement, Cohen's kappa"
    changes = ""
    if result.changes:
        linked = "had different labels" if result.same_label is not None else "were not matched at the run's weights"
        if result.same_label is None and evidence.emissions and unknown_clause(evidence.emissions):
            linked += ", unless one was not judged and they looked alike in the shared marks"
        changes = f" A base counted as changed if its two states {linked}."
    return (
        f"Chromatin states were compared with segcompare {__version__} over the {result.compared_bp:,} bases labelled "
        f"in both annotations. Pairs of states were scored by a weighted sum (weights {weights}) of {emissions}"
        f"fold enrichment of overlap at margins of {margins} bp. Each state was matched to {how}. "
        f"Overall similarity was measured per base by {scores} and variation of information (log base "
        f"{result.options.log_base}).{changes}"
    )
