"""A cohort."""

import numpy as np
import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.cohort.compare import CohortComparison
from segcompare.cohort.pc1_loci import BinLoci
from segcompare.core.options import StateCohortOptions, TadCohortOptions
from segcompare.report.summary import Summary, TextTable
from segcompare.report.words import differences as of_differences
from segcompare.report.words.glossary import glossary
from segcompare.report.words.outliers import outlier_sentences
from segcompare.report.words.shared import (
    gene_methods,
    gene_sentences,
    gene_tables,
    input_methods,
    significance,
    strength_sentences,
)
from segcompare.units import first_few, format_bp, number
from segcompare.version import __version__

_MOST_PAIRS = 5


def summary(result: CohortComparison, gene_results: GeneResults) -> Summary:
    score, differences = result.leading_score, result.differences
    ranked = result.pairs.drop_nulls(score.name).sort(score.name, descending=not score.distance, maintain_order=True)
    ranked = ranked.select("a", "b", score.name)
    groups = list(map(result.design.where, result.design.members))
    medians = result.group_facts.median_strengths or {}
    answer = [
        *strength_sentences({result.design.where(group): median for group, median in medians.items()}),
        *(of_differences.sentences(result, differences) if differences else []),
        *gene_sentences(gene_results, result.options.fdr, second=groups[1] if len(groups) == 2 else ""),
        *outlier_sentences(result),
        *_count_sentences(result),
        *(_group_sentences(result) or _pair_sentences(ranked)),
    ]
    tables = of_differences.tables(result, differences, gene_results) if differences else []
    tables += [*gene_tables(gene_results), *_group_tables(result)]
    if result.options.rank_by:
        tables.append(_ranking_table(result, result.options.rank_by))
    elif ranked.height > 1:
        screen_rows = 0 if result.groups else _MOST_PAIRS
        tables.append(_pair_table("The most alike pairs", ranked, screen_rows))
        if ranked.height >= 2 * _MOST_PAIRS:
            tables.append(_pair_table("The least alike pairs", ranked.reverse(), screen_rows))
    is_of_pc1 = isinstance(result.loci, BinLoci)
    return Summary(
        title=f"Cohort: {len(result.names):,} {result.kind.samples_are}",
        answer=answer,
        tables=tables,
        remarks=[of_differences.REMARK] if differences else [],
        methods=" ".join([*_methods(result), *gene_methods(gene_results, by_pc1=is_of_pc1)]),
        glossary=glossary((score.name for score in result.matrices), ["effect", "q"] if differences else []),
    )


def _pair_sentences(ranked: pl.DataFrame) -> list[str]:
    name, values = ranked.columns[-1], ranked.to_series(-1).to_numpy()
    if len(values) == 1:
        return [f"The two have a {name} of {number(values[0], 2)}."]
    return [
        f"The most alike by {name} are {ranked['a'][0]} and {ranked['b'][0]}.",
        f"Over {len(values):,} pairs, {name} runs from {number(values.min(), 2)} to {number(values.max(), 2)}, with a "
        f"median of {number(float(np.median(values)), 2)}.",
    ]


def _ranking_table(result: CohortComparison, name: str) -> TextTable:
    """With what else moves a score: the extent of each sample, and how finely it is cut."""
    facts = {one.name: one for one in result.inputs}
    rows = []
    for _, rank, other, score in result.neighbours().filter(sample=name).rows():
        bases = facts[other].bases
        extent = f"{facts[other].count:,}", format_bp(bases.bin_size), format_bp(bases.covered_bp)
        rows.append((str(rank), other, number(score), *extent))
    own = facts[name]
    caption = f"Most like {name} ({own.count:,} {own.made_of}, bins of {format_bp(own.bases.bin_size)})"
    return TextTable(
        caption, ("rank", "sample", result.leading_score.name, own.made_of, "bins", "covers"), rows, "neighbours.tsv"
    )


def _count_sentences(result: CohortComparison) -> list[str]:
    counts = result.group_facts.boundaries or {}
    by_group = [f"{count:,.0f} {result.design.where(name)}" for name, count in counts.items()]
    return [f"Boundaries called per sample: {first_few(by_group, 10)}."] if counts else []


def _group_sentences(result: CohortComparison) -> list[str]:
    if not result.groups or result.groups[result.leading_score].p is None:
        return []
    sentences = []
    for score in reversed(result.judging_scores):
        test = result.groups[score]
        least = ", the least that so few samples allow" if test.p == test.p_min else ""
        sentences.append(
            f"{score.name} is {number(test.within, 2)} within groups and {number(test.between, 2)} between them (p = "
            f"{significance(test.p)}{least})."
        )
    if apart := result.samples.filter("apart")["name"].to_list():
        return [*sentences, f"Samples that cluster with another group: {first_few(apart)}."]
    return [*sentences, "Every sample clusters with its own group."]


def _pair_table(caption: str, ranked: pl.DataFrame, screen_rows: int) -> TextTable:
    rows = [(a, b, number(value)) for a, b, value in ranked.head(_MOST_PAIRS).rows()]
    return TextTable(caption, ranked.columns, rows, screen_rows=screen_rows)


def _group_tables(result: CohortComparison) -> list[TextTable]:
    if not result.groups:
        return []
    rows = [
        (score.name, number(test.within), number(test.between), significance(test.p))
        for score, test in result.groups.items()
    ]
    screen_rows = 0 if result.differences and result.differences.rows.height else 3
    return [
        TextTable("Within against between groups", ("score", "within", "between", "p"), rows, screen_rows=screen_rows)
    ]


def _methods(result: CohortComparison) -> list[str]:
    scores = ", ".join(score.name for score in result.matrices)
    sentences = [
        f"All pairs of {len(result.names):,} {result.kind.samples_are} were compared with segcompare {__version__}, "
        f"each on the chromosomes that both have, by {scores} (log base {result.options.log_base}). Samples were "
        f"clustered by average linkage on {result.leading_score.name}, and mapped by classical multidimensional "
        "scaling."
    ]
    if result.groups and result.groups[result.leading_score].p is not None:
        sentences.append("Mean scores within and between groups were compared by permuting the samples' group labels.")
    if result.differences:
        sentences += of_differences.methods(result, result.differences)
    options = result.options
    if isinstance(options, StateCohortOptions):
        for direction, states in (("from", options.from_state), ("to", options.to_state)):
            if states:
                sentences.append(f"Only the regions that change {direction} {states.replace(',', ' or ')} were kept.")
        return sentences + input_methods(result, result.scope, options.gap_label)
    if isinstance(options, TadCohortOptions):
        within = _tolerance(result, options)
        sentences.append(f"Boundaries matched within {within}, a gap of up to twice that counting as one boundary.")
        if options.flatten:
            sentences.append(f"Nested sets were flattened to their {options.flatten} domains.")
    return sentences + input_methods(result, result.scope)


def _tolerance(result: CohortComparison, options: TadCohortOptions) -> str:
    if options.tolerance is not None:
        return f"{options.tolerance:,} bp"
    bin_sizes = {facts.bases.bin_size for facts in result.inputs}
    if len(bin_sizes) == 1:
        return f"one bin ({max(bin_sizes):,} bp)"
    return f"the larger bin size of a pair, and within {max(bin_sizes):,} bp across the cohort"
