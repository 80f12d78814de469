"""A cohort."""

import numpy as np
import polars as pl

from segcompare.cohort.compare import CohortComparison
from segcompare.report.summary import Summary, TextTable
from segcompare.units import count_of, first_few, format_bp, number
from segcompare.version import __version__

_MOST_PAIRS = 5


def summary(result: CohortComparison) -> Summary:
    score = result.leading_score
    ranked = result.pairs.drop_nulls(score.name).sort(score.name, descending=not score.distance, maintain_order=True)
    ranked = ranked.select("a", "b", score.name)
    values = ranked[score.name].to_numpy()
    answer = [
        f"Over {count_of(len(values), 'pair')}, {score.name} runs from {number(values.min(), 2)} to "
        f"{number(values.max(), 2)}, with a median of {number(float(np.median(values)), 2)}.",
        *(_group_sentences(result) or [f"The most alike are {ranked['a'][0]} and {ranked['b'][0]}."]),
    ]
    tables = _group_tables(result)
    if result.options.rank_by:
        tables.append(_ranking_table(result, result.options.rank_by))
    else:
        tables.append(_pair_table("The most alike pairs", ranked))
        if ranked.height >= 2 * _MOST_PAIRS:
            tables.append(_pair_table("The least alike pairs", ranked.reverse()))
    remarks = []
    if result.differences:
        remarks.append("The noise floor is the same total with the groups mixed evenly; it is a lower bound.")
    title = f"Cohort: {len(result.names):,} {result.kind.samples_are}"
    return Summary(title=title, answer=answer, tables=tables, remarks=remarks, methods=_methods(result))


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
    return TextTable(caption, ("rank", "sample", result.leading_score.name, own.made_of, "bins", "covers"), rows)


def _group_sentences(result: CohortComparison) -> list[str]:
    if not result.groups or (test := result.groups[result.leading_score]).p is None:
        return []
    sentences = [
        f"It averages {number(test.within, 2)} within groups and {number(test.between, 2)} between them "
        f"(p = {test.p:.2g}; the least possible is {test.p_min:.2g})."
    ]
    if apart := result.samples.filter("apart")["name"].to_list():
        return [*sentences, f"Nearer to another group than to their own: {first_few(apart)}."]
    return [*sentences, "Every sample is nearest to its own group."]


def _pair_table(caption: str, ranked: pl.DataFrame) -> TextTable:
    rows = [(a, b, number(value)) for a, b, value in ranked.head(_MOST_PAIRS).rows()]
    return TextTable(caption, ranked.columns, rows)


def _group_tables(result: CohortComparison) -> list[TextTable]:
    tables = []
    if result.groups:
        rows = [
            (score.name, number(test.within), number(test.between), "-" if test.p is None else f"{test.p:.2g}")
            for score, test in result.groups.items()
        ]
        tables.append(TextTable("Within against between groups", ("score", "within", "between", "p"), rows))
    if result.differences:
        rows = [
            (one.group_from, one.group_to, _amount(one.total, one.unit), _amount(one.noise_floor, one.unit))
            for one in result.differences.totals
        ]
        tables.append(TextTable("Where groups differ", ("from", "to", "differ", "noise floor"), rows, "summary.json"))
        kinds = result.differences.by_kind()
        if result.kind.unit == "bp" and kinds is not None and kinds.height:
            rows = [
                (f"{state_from} in {one}", f"{state_to} in {other}", format_bp(total), f"{regions:,}")
                for one, other, state_from, state_to, total, regions in kinds.head(8).rows()
            ]
            tables.append(TextTable("The largest differences", ("from", "to", "bases", "regions"), rows))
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
    if result.groups:
        sentences.append("Mean scores within and between groups were compared by permuting the samples' group labels.")
    if result.differences:
        sentences.append(
            f"Two groups were held to differ where at least {result.options.min_support:.0%} of each group's "
            "samples agreed and the groups disagreed; the noise floor is the same total with the groups evenly mixed."
        )
    return " ".join(sentences)
