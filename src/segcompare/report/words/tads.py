"""Two TAD sets."""

import polars as pl

from segcompare.annotate.results import Annotations
from segcompare.core.scores import BOUNDARY_F1, DOMAIN_VI, JACCARD_UNTRIMMED, by_rank
from segcompare.report.summary import Summary, TextTable
from segcompare.report.words.glossary import glossary
from segcompare.report.words.shared import (
    annotation_methods,
    annotation_tables,
    gene_sentences,
    input_methods,
    place,
    with_gene_names,
)
from segcompare.tads.compare import TadComparison
from segcompare.units import count_of, format_bp, number, percent
from segcompare.version import __version__


def summary(result: TadComparison, annotations: Annotations) -> Summary:
    tables = [_score_table(result), _set_table(result)]
    if result.changed_regions.height:
        tables.append(_region_table(annotations.with_genes(result.most_changed)))
    tables += annotation_tables(annotations)

    conserved = result.changes["conserved"]
    of_a, of_b = (percent(conserved / facts.domains) for facts in result.inputs)
    answer = [
        *_in_both_directions(result),
        _verdict(result),
        f"Conserved: {count_of(conserved, 'domain')} ({of_a} of A, {of_b} of B).",
    ]
    if others := [f"{count:,} {change}" for change, count in result.changes.items() if count and change != "conserved"]:
        answer.append(f"Changes from A to B: {', '.join(others)}.")

    answer += gene_sentences(annotations)

    remarks = []
    if result.chance:
        remarks.append("Adjusted: 0 is what chance gives, 1 is identical.")
    if result.scores[DOMAIN_VI] is not None:
        remarks.append("For vi, vi_with_gaps and bp_distance, lower is more alike.")
    remarks.append(
        "Even two replicates differ in about a quarter of their domains: to tell change from noise, compare groups of "
        "replicates with `segcompare cohort tads --samples`."
    )
    title = f"TADs: {result.names[0]} (A) against {result.names[1]} (B)"
    of_annotations = annotation_methods(annotations, of_boundaries=True)
    return Summary(
        title=title,
        answer=answer,
        tables=tables,
        remarks=remarks,
        methods=" ".join([_methods(result), *input_methods(result, result.scope), *of_annotations]),
        glossary=glossary((score.name for score in by_rank(result.scores)), result.changes, "boundary", "adjusted"),
    )


def _in_both_directions(result: TadComparison) -> list[str]:
    """A loss of domains shows in one direction only."""
    counts = result.boundary_counts
    a, b = result.inputs
    sentences = []
    if counts.a and counts.b:
        terms = f"within {format_bp(counts.tolerance)}"
        if result.chance and (f1 := result.chance[BOUNDARY_F1].expected) is not None:
            by_chance = f1 * (counts.a + counts.b) / 2
            terms += f"; by chance {percent(min(1, by_chance / counts.a))} and {percent(min(1, by_chance / counts.b))}"
        sentences.append(
            f"{percent(counts.share_a)} of A's {count_of(counts.a, 'boundary', 'boundaries')} are in B, and "
            f"{percent(counts.share_b)} of B's {counts.b:,} are in A ({terms})."
        )
    in_b, in_a = (percent(result.compared_bp / facts.bases.selected_bp) for facts in result.inputs)
    sentences.append(
        f"A has {count_of(a.domains, 'domain')} and B has {b.domains:,}; "
        f"B's cover {in_b} of A's bases, and A's {in_a} of B's."
    )
    return sentences


def _verdict(result: TadComparison) -> str:
    observed = f"Whole domains overlap with a Jaccard index of {number(result.scores[JACCARD_UNTRIMMED], 2)}"
    if not result.chance:
        return f"{observed}; no chance baseline was drawn, and unrelated sets often reach 0.45."
    chance = result.chance[JACCARD_UNTRIMMED]
    opening = f"{observed}, where {number(chance.expected, 2)} is expected by chance"
    least_p = 1 / (result.options.permutations + 1)
    is_chance = chance.p > 0.05 >= least_p
    if chance.adjusted is None or (is_chance and chance.adjusted > 0.5):
        return f"{opening}: there are too few domains to tell these apart."
    words = f"{percent(chance.adjusted)} of the way from chance to identical"
    if is_chance:
        words = "these sets cannot be told from unrelated ones, as would be so for two genome builds"
    return f"{opening}: {words} (adjusted {number(chance.adjusted, 2)}, p = {chance.p:.2g})."


def _score_table(result: TadComparison) -> TextTable:
    tolerance = format_bp(result.boundary_counts.tolerance)
    vi_bound = number(result.vi_upper_bound, 1)
    rows = []
    for score, value in by_rank(result.scores).items():
        row = [score.name, number(value)]
        if result.chance:
            chance = result.chance[score]
            row += [number(chance.expected), number(chance.adjusted), number(chance.p)]
        row.append(score.meaning.format(tolerance=tolerance, vi_bound=vi_bound, log_base=result.options.log_base))
        rows.append(row)
    of_chance = ["expected", "adjusted", "p"] if result.chance else []
    caption = f"Scores, over {format_bp(result.compared_bp)} in domains of both"
    return TextTable(caption, ["score", "observed", *of_chance, "meaning"], rows)


def _set_table(result: TadComparison) -> TextTable:
    counts = result.boundary_counts
    matched = f"{percent(counts.share_a)} of {counts.a:,}", f"{percent(counts.share_b)} of {counts.b:,}"
    rows = [
        [
            side,
            f"{facts.domains:,}, nested" if facts.nested else f"{facts.domains:,}",
            format_bp(facts.median_domain_bp),
            format_bp(facts.bases.bin_size),
            format_bp(facts.bases.selected_bp),
            percent(result.compared_bp / facts.bases.selected_bp),
            boundaries,
        ]
        for side, facts, boundaries in zip("AB", result.inputs, matched, strict=True)
    ]
    header = ("set", "domains", "median size", "bins", "covers", "coverage by the other", "boundaries matched")
    return TextTable("The sets", header, rows)


def _region_table(most_changed: pl.DataFrame) -> TextTable:
    regions = most_changed.select("chrom", "start", "end", "change").rows()
    rows = [(place(chrom, start, end), format_bp(end - start), change) for chrom, start, end, change in regions]
    table = TextTable("The most changed regions", ("region", "size", "change"), rows, "changes.bed")
    return with_gene_names(table, most_changed)


def _methods(result: TadComparison) -> str:
    options = result.options
    sentences = [f"TAD sets were compared with segcompare {__version__} on the chromosomes that both have."]
    if options.flatten:
        sentences.append(
            "Overlapping domains were joined." if options.flatten == "outer" else "Domains were cut at every edge."
        )
    partition = ""
    if result.scores[DOMAIN_VI] is not None:
        partition = (
            f", variation of information (log base {options.log_base}), the measure of concordance, the BP distance"
        )
    sentences.append(
        f"Similarity was measured by the mean best Jaccard index of domains, trimmed to the {result.compared_bp:,} "
        f"bases that both sets cover and untrimmed{partition} and the share of boundaries matched one to one within "
        f"{result.boundary_counts.tolerance:,} bp, a gap of up to twice that counting as one boundary."
    )
    if result.chance:
        sentences.append(
            f"Expected values and p-values are from {options.permutations} permutations (seed {options.seed}) of the "
            "order of domains and of gaps, between the holes of 1 Mb or more that both sets share; adjusted scores are "
            "(observed - expected) / (perfect - expected)."
        )
    sentences.append(
        "Domains were classed as conserved if both ends agreed within that tolerance, and otherwise as shifted, split, "
        "merged, complex, lost or gained."
    )
    return " ".join(sentences)
