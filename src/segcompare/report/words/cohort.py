"""A cohort."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.cohort.compare import CohortComparison
from segcompare.cohort.differences import Differences, DifferenceTotal
from segcompare.cohort.tads import TADS
from segcompare.core.options import StateCohortOptions, TadCohortOptions
from segcompare.report.summary import Summary, TextTable
from segcompare.report.words.glossary import glossary
from segcompare.report.words.shared import (
    gene_methods,
    gene_sentences,
    gene_tables,
    input_methods,
    place,
    significance,
    with_gene_names,
)
from segcompare.units import count_of, first_few, format_bp, number
from segcompare.version import __version__

_MOST_PAIRS = 5
_MOST_CONTRASTS = 3


def summary(result: CohortComparison, gene_results: GeneResults) -> Summary:
    score = result.leading_score
    ranked = result.pairs.drop_nulls(score.name).sort(score.name, descending=not score.distance, maintain_order=True)
    ranked = ranked.select("a", "b", score.name)
    values = ranked[score.name].to_numpy()
    answer = [
        *_difference_sentences(result),
        *_gene_sentences(result, gene_results),
        f"Over {count_of(len(values), 'pair')}, {score.name} runs from {number(values.min(), 2)} to "
        f"{number(values.max(), 2)}, with a median of {number(float(np.median(values)), 2)}.",
        *(_group_sentences(result) or [f"The most alike are {ranked['a'][0]} and {ranked['b'][0]}."]),
    ]
    tables = [*_difference_tables(result, gene_results), *gene_tables(gene_results), *_group_tables(result)]
    if result.options.rank_by:
        tables.append(_ranking_table(result, result.options.rank_by))
    else:
        tables.append(_pair_table("The most alike pairs", ranked))
        if ranked.height >= 2 * _MOST_PAIRS:
            tables.append(_pair_table("The least alike pairs", ranked.reverse()))
    remarks = []
    if result.differences:
        remarks.append(
            "effect: how far apart the groups are, from 0 to 1. q: the share of false findings among those at least as "
            "strong. No test can tell a batch from a condition. The noise floor is the total with the groups "
            "mixed evenly."
        )
    title = f"Cohort: {len(result.names):,} {result.kind.samples_are}"
    return Summary(
        title=title,
        answer=answer,
        tables=tables,
        remarks=remarks,
        methods=" ".join([_methods(result), *gene_methods(gene_results, of_boundaries=result.kind == TADS)]),
        glossary=glossary(
            (score.name for score in result.matrices), ["effect", "q", "noise floor"] if result.differences else []
        ),
    )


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


def _group_sentences(result: CohortComparison) -> list[str]:
    if not result.groups or (test := result.groups[result.leading_score]).p is None:
        return []
    sentences = [
        f"It averages {number(test.within, 2)} within groups and {number(test.between, 2)} between them "
        f"(p = {test.p:.2g}; the least possible is {test.p_min:.2g})."
    ]
    if apart := result.samples.filter("apart")["name"].to_list():
        return [*sentences, f"Clusters with another group: {first_few(apart)}."]
    return [*sentences, "Every sample clusters with its own group."]


def _pair_table(caption: str, ranked: pl.DataFrame) -> TextTable:
    rows = [(a, b, number(value)) for a, b, value in ranked.head(_MOST_PAIRS).rows()]
    return TextTable(caption, ranked.columns, rows)


def _group_tables(result: CohortComparison) -> list[TextTable]:
    if not result.groups:
        return []
    rows = [
        (score.name, number(test.within), number(test.between), significance(test.p))
        for score, test in result.groups.items()
    ]
    return [TextTable("Within against between groups", ("score", "within", "between", "p"), rows, screen_rows=0)]


def _gene_sentences(result: CohortComparison, gene_results: GeneResults) -> list[str]:
    if gene_results.genes is not None and not (result.differences and result.differences.is_listed):
        return ["Genes were not tested, as no differences between groups are listed; the warnings say why."]
    return gene_sentences(gene_results, result.options.fdr)


def _difference_sentences(result: CohortComparison) -> list[str]:
    differences = result.differences
    if differences is None:
        return []
    totals = differences.totals
    sentences = [_contrast_sentence(total, differences) for total in totals[:_MOST_CONTRASTS]]
    if len(totals) > _MOST_CONTRASTS:
        sentences.append(f"The table has {len(totals) - _MOST_CONTRASTS} more pairs of groups.")
    strongest = differences.strongest(1)
    if strongest.height:
        chrom, start, end, before, after = strongest.row(0)[:5]
        one, other = strongest.select("group_from", "group_to").row(0)
        change = f"{before} to {after}" if len(totals) == 1 else f"{before} in {one} to {after} in {other}"
        sentences.append(f"Among the strongest is {place(chrom, start, end)} ({change}).")
    if result.particular:
        own = [
            f"{_counted(total.passing, total.unit)} in {total.group_to}"
            for total in result.particular.totals
            if total.passing is not None
        ]
        if own:
            sentences.append(f"Group-specific: {first_few(own, 6)}.")
    return sentences


def _contrast_sentence(total: DifferenceTotal, differences: Differences) -> str:
    opening = f"From {total.group_from} to {total.group_to}"
    if not total.candidates:
        return f"{opening}, no place differs in enough of the samples."
    if total.passing is None:
        return f"{opening}, {_counted(total.candidates, total.unit)} differ; a q needs two samples a side."
    if not total.passing:
        return f"{opening}, none of {_counted(total.candidates, total.unit)} passes q {differences.fdr:g}."
    sentence = f"{opening}, {_counted(total.passing, total.unit)} differ at q {differences.fdr:g}"
    kinds = differences.by_kind
    if not differences.is_listed:
        return f"{sentence}."
    kinds = kinds.filter(pl.col("passing") > 0, group_from=total.group_from, group_to=total.group_to)
    if total.unit != "bp":
        lost = int(kinds.filter(to="none")["passing"].sum())
        return f"{sentence}: {lost:,} lost and {total.passing - lost:,} gained."
    largest = kinds.select("from", "to", "passing_total").head(2).rows()
    mainly = " and ".join(f"{before} to {after} ({format_bp(bases)})" for before, after, bases in largest)
    return f"{sentence}, {format_bp(total.passing_total or 0)} in all; most of all {mainly}."


def _counted(count: int, unit: str) -> str:
    return count_of(count, "region") if unit == "bp" else count_of(count, "boundary", "boundaries")


def _difference_tables(result: CohortComparison, gene_results: GeneResults) -> list[TextTable]:
    differences = result.differences
    if differences is None:
        return []
    totals = differences.totals + (result.particular.totals if result.particular else [])
    rows: list[Sequence[str]] = [
        (
            one.group_from,
            one.group_to,
            "-" if one.passing is None else f"{one.passing:,} of {one.candidates:,}",
            _amount(one.total, one.unit),
            _amount(one.noise_floor, one.unit),
        )
        for one in totals
    ]
    header = ("from", "to", f"pass q {differences.fdr:g}", "all together", "noise floor")
    tables = [TextTable("Where groups differ", header, rows, "summary.json")]

    strongest, kinds = differences.strongest(_MOST_PAIRS), differences.by_kind
    if strongest.height:
        strongest = gene_results.with_genes(strongest, reach=result.kind.gene_reach)
        shown = strongest.select("chrom", "start", "end", "from", "group_from", "to", "group_to", "effect", "q").rows()
        rows = [
            (place(chrom, start, end), f"{before} in {one}", f"{after} in {other}", number(effect, 2), significance(q))
            for chrom, start, end, before, one, after, other, effect, q in shown
        ]
        table = TextTable("The strongest differences", ("place", "from", "to", "effect", "q"), rows, "differences.bed")
        tables.append(with_gene_names(table, strongest))
    if result.kind != TADS and kinds.height:
        rows = [
            (f"{before} in {one}", f"{after} in {other}", format_bp(passing_bp), f"{passing:,} of {regions:,}")
            for one, other, before, after, _, regions, passing_bp, passing in kinds.head(8).rows()
        ]
        titles = ("from", "to", "bases that pass", "stretches")
        tables.append(TextTable("What changes most", titles, rows, "differences.tsv", rows_in_file=kinds.height))
    return tables


def _amount(amount: float | None, unit: str) -> str:
    if amount is None:
        return "-"
    return format_bp(amount) if unit == "bp" else f"{amount:,.0f} {unit}"


def _methods(result: CohortComparison) -> str:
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
        sentences += _difference_methods(result, result.differences)
    options = result.options
    if isinstance(options, StateCohortOptions):
        for direction, states in (("from", options.from_state), ("to", options.to_state)):
            if states:
                sentences.append(f"Only the bases that change {direction} {states.replace(',', ' or ')} were kept.")
        return " ".join(sentences + input_methods(result, result.scope, options.gap_label))
    if isinstance(options, TadCohortOptions):
        within = _tolerance(result, options)
        sentences.append(f"Boundaries matched within {within}, a gap of up to twice that counting as one boundary.")
        if options.flatten:
            sentences.append(f"Nested sets were flattened to their {options.flatten} domains.")
    return " ".join(sentences + input_methods(result, result.scope))


def _difference_methods(result: CohortComparison, differences: Differences) -> list[str]:
    options = result.options
    effect = "runs of bases at which the total variation distance between two groups' shares of the states"
    if result.kind == TADS:
        effect = "boundaries at which the difference between the shares of two groups that have them"
    sentences = [
        f"Candidate differences were {effect} was at least {options.min_support:g}, among the samples with data there."
    ]
    if any(total.passing is not None for total in differences.totals):
        sentences.append(
            "Where two samples of each group had data, their false discovery rate (q) was estimated from the summed "
            "effects of the candidates under all other labellings of the samples, or 100 random ones "
            f"(seed {options.seed}), and those with a q of at most {options.fdr:g} were counted."
        )
    return sentences


def _tolerance(result: CohortComparison, options: TadCohortOptions) -> str:
    if options.tolerance is not None:
        return f"{options.tolerance:,} bp"
    bin_sizes = {facts.bases.bin_size for facts in result.inputs}
    if len(bin_sizes) == 1:
        return f"one bin ({max(bin_sizes):,} bp)"
    return f"the larger bin size of a pair, and within {max(bin_sizes):,} bp across the cohort"
