"""Two TAD sets."""

import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.core.scores import DOMAIN_VI, JACCARD_UNTRIMMED, by_rank
from segcompare.report.summary import Summary, TextTable
from segcompare.report.words.glossary import glossary
from segcompare.report.words.shared import (
    gene_methods,
    gene_sentences,
    gene_tables,
    input_methods,
    place,
    strength_sentences,
    with_gene_names,
)
from segcompare.tads.boundaries import BOUNDARY_GENE_REACH
from segcompare.tads.compare import TadComparison
from segcompare.tads.strength import FEW_DIPS_IN_COMMON, LEAST_DIFFERENCE, LEAST_FACTOR, METHOD, window_of
from segcompare.units import count_of, format_bp, number, percent
from segcompare.version import __version__

_MAY_BE_NOISE = "That may be noise, and so may the changes below: the two tracks have few dips in common."


def summary(result: TadComparison, gene_results: GeneResults) -> Summary:
    tables = [_score_table(result), _set_table(result)]
    if result.strengths is None:
        tables.append(_region_table(gene_results.with_genes(result.most_changed)))
        answer = [
            _verdict(result),
            *_boundary_sentences(result),
            *_domain_sentences(result),
            *gene_sentences(gene_results),
        ]
    else:
        tables.append(_strength_table(result.strengths, gene_results))
        answer = [
            *strength_sentences({f"in {name}": median for name, median in (result.median_strengths or {}).items()}),
            *([_MAY_BE_NOISE] if FEW_DIPS_IN_COMMON in result.own_warnings else []),
            *_strength_sentences(result.strengths),
            *gene_sentences(gene_results),
            _verdict(result),
        ]
    remarks = ["adjusted: 0 is what chance gives, and 1 is identical."] if result.chance else []
    if result.signals:
        remarks.append("A map with fewer reads has more noise, and noise alone makes its boundaries look stronger.")
    remarks.append(
        "Even two replicates differ in about a quarter of their domains. To tell change from noise, compare groups of "
        "replicates with `segcompare cohort tads --samples`."
    )
    of_genes = gene_methods(gene_results)
    return Summary(
        title=f"TADs: {result.names[0]} (A) against {result.names[1]} (B)",
        answer=answer,
        tables=tables + gene_tables(gene_results),
        remarks=remarks,
        methods=" ".join([_methods(result), *input_methods(result, result.scope), *of_genes]),
        glossary=glossary((score.name for score in by_rank(result.scores)), result.changes, "boundary", "adjusted"),
    )


def _verdict(result: TadComparison) -> str:
    observed = f"The domains overlap with a Jaccard index of {number(result.scores[JACCARD_UNTRIMMED], 2)}"
    if not result.chance:
        return f"{observed}. Chance was not estimated; unrelated sets often reach 0.45."
    chance = result.chance[JACCARD_UNTRIMMED]
    sentence = f"{observed}; chance gives {number(chance.expected, 2)} (p = {chance.p:.2g})."
    is_chance = chance.p > 0.05 >= 1 / (result.options.permutations + 1)
    if chance.adjusted is None or (is_chance and chance.adjusted > 0.5):
        return f"{sentence} There are too few domains to tell the two apart."
    return f"{sentence} The sets look unrelated." if is_chance else sentence


def _boundary_sentences(result: TadComparison) -> list[str]:
    """A loss shows in one direction only."""
    counts = result.boundary_counts
    if not (counts.a and counts.b):
        return []
    return [
        f"{percent(counts.share_a)} of A's {count_of(counts.a, 'boundary', 'boundaries')} are in B, and "
        f"{percent(counts.share_b)} of B's {counts.b:,} are in A (within {format_bp(counts.tolerance)})."
    ]


def _domain_sentences(result: TadComparison) -> list[str]:
    a, b = result.inputs
    in_b, in_a = (percent(result.compared_bp / facts.bases.selected_bp) for facts in result.inputs)
    conserved = result.changes["conserved"]
    sentences = [f"{conserved:,} of A's {count_of(a.domains, 'domain')} are conserved among B's {b.domains:,}."]
    if others := [f"{count:,} {change}" for change, count in result.changes.items() if count and change != "conserved"]:
        sentences.append(f"Changes from A to B: {', '.join(others)}.")
    return [*sentences, f"B's domains cover {in_b} of A's, and A's cover {in_a} of B's."]


def _strength_sentences(boundaries: pl.DataFrame) -> list[str]:
    measured = boundaries.drop_nulls("change")
    stronger, weaker, same = (measured.filter(change=change).height for change in ("stronger", "weaker", "same"))
    called_once = measured.filter(pl.col("partner").is_null())
    sentences = [f"In B, {stronger:,} boundaries are stronger, {weaker:,} weaker and {same:,} the same."]
    if unchanged := called_once.filter(change="same").height:
        sentences.append(
            f"Of {called_once.height:,} boundaries that only one set calls, {unchanged:,} are about as strong in the "
            "other."
        )
    return sentences


def _strength_table(boundaries: pl.DataFrame, gene_results: GeneResults) -> TextTable:
    top = gene_results.with_genes(boundaries.filter(pl.col("change") != "same").head(5), reach=BOUNDARY_GENE_REACH)
    shown = top.select("chrom", "position", "strength_a", "strength_b", "change").rows()
    rows = [
        (f"{chrom}:{at}", number(before, 2), number(after, 2), change) for chrom, at, before, after, change in shown
    ]
    return with_gene_names(
        TextTable("The most changed boundaries", ("place", "in A", "in B", "change"), rows, "boundaries.tsv"), top
    )


def _score_table(result: TadComparison) -> TextTable:
    rows = []
    for score, value in by_rank(result.scores).items():
        row = [score.name, number(value)]
        if result.chance:
            chance = result.chance[score]
            row += [number(chance.expected), number(chance.adjusted), number(chance.p)]
        rows.append([*row, score.meaning])
    of_chance = ["by chance", "adjusted", "p"] if result.chance else []
    return TextTable("Scores", ["score", "observed", *of_chance, "meaning"], rows, screen_rows=3)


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
    header = ("set", "domains", "median size", "bins", "covers", "covered by the other", "boundaries matched")
    return TextTable("The sets", header, rows, screen_rows=0)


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
            "order of domains and of gaps, between the gaps of 1 Mb or more that both sets share; adjusted scores are "
            "(observed - expected) / (perfect - expected)."
        )
    sentences.append(
        "Domains were classed as conserved if both ends agreed within that tolerance, and otherwise as shifted, split, "
        "merged, complex, lost or gained."
    )
    if result.signals:
        sentences.append(METHOD.format(window=window_of(result.signals)))
        sentences.append(
            f"It counted as changed if it differed by at least {LEAST_DIFFERENCE} and by a factor of {LEAST_FACTOR}."
        )
    return " ".join(sentences)
