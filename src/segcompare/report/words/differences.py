"""What differs between the groups or times of a cohort."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.cohort.compare import CohortComparison
from segcompare.cohort.design import Design
from segcompare.cohort.differences import Differences, DifferenceTotal, least_effect, passes
from segcompare.cohort.loci import LocusKind
from segcompare.cohort.tad_loci import BOUNDARIES
from segcompare.report.summary import TextTable
from segcompare.report.words.shared import least_q_over, place, significance, with_gene_names
from segcompare.units import count_of, first_few, format_bp, number

_MOST_CONTRASTS = 3
_TOP_ROWS = 5
REMARK = (
    "effect: the size of the difference. q: the expected share of false findings among those at least as strong. "
    "No test can tell a condition from a batch that is not in the sample sheet."
)


def sentences(result: CohortComparison, differences: Differences) -> list[str]:
    totals = differences.totals
    found = [_contrast_sentence(total, differences, result.design) for total in totals[:_MOST_CONTRASTS]]
    if len(totals) > _MOST_CONTRASTS:
        found.append(f"The table has {count_of(len(totals) - _MOST_CONTRASTS, 'more comparison')}.")
    if result.time_course and result.time_course.changing.height:
        counts = ", ".join(f"{count:,} {pattern}" for pattern, count in result.time_course.counts.items())
        untested = " Without replicates, these include noise." if any(total.problem for total in totals) else ""
        found.append(f"Over time, the changes are: {counts}.{untested}")
    if differences.strongest.height:
        found.append(_strongest_sentence(differences, result.design))
    if differences.kind == BOUNDARIES:
        tolerance = format_bp(cast(int, result.parameters["consensus_tolerance"]))
        found.append(f"A boundary that moved by over {tolerance} (the tolerance) can count as lost and as gained.")
    found += _design_sentences(totals, result.design)
    if any("time" in total.within for total in totals):
        found.append("A difference at only some times may be missed. To test one time, give a sheet of its samples.")
    if result.particular:
        tested = [total for total in result.particular.totals if total.passing is not None]
        specific = [f"{total.gains:,} in {total.group_to}" for total in tested]
        lacking = [f"{total.losses:,} in {total.group_to}" for total in tested]
        if any(total.passing for total in tested) and differences.kind.has_direction:
            found.append(f"Group-specific {differences.kind.plural}: {first_few(specific, 6)}.")
            found.append(f"Missing in one group only: {first_few(lacking, 6)}.")
    return found


def _strongest_sentence(differences: Differences, design: Design) -> str:
    row = differences.strongest.head(1).with_columns(passes=passes(differences.fdr)).row(0, named=True)
    change = f"effect {number(row['effect'], 2)}"
    if differences.kind.has_direction:
        change = ", ".join(_sides(row, differences.kind, design))
    opening = "The strongest is" if row["passes"] else "The best candidate is"
    q = "" if row["q"] is None else f"; q {significance(row['q'])}"
    return f"{opening} {place(row['chrom'], row['start'], row['end'])} ({change}{q})."


def _sides(row: Mapping[str, Any], kind: LocusKind, design: Design) -> list[str]:
    """What a difference is in each of its groups, as in "A (0.15) in liver"."""
    sides = []
    for side in ("from", "to"):
        value = f" ({number(row[f'support_{side}'], 2)})" if kind.is_measured and kind.has_direction else ""
        sides.append(f"{row[side]}{value} {design.where(row[f'group_{side}'])}")
    return sides


def _design_sentences(totals: Sequence[DifferenceTotal], design: Design) -> list[str]:
    """What became of the sheet's donors, batches and times."""
    within = [name for name in design.block_columns if any(name in total.within for total in totals)]
    averaged = [name for name in design.block_columns if any(name == total.averaged_by for total in totals)]
    found = [f"Samples were compared within each {' and '.join(within)}."] if within else []
    found += [f"The samples of one {name} were averaged, and counted as one." for name in averaged]
    unused = [name for name in design.block_columns if name not in within + averaged]
    return found + [f"The column {name} does not pair the samples, and was not used." for name in unused]


def _contrast_sentence(total: DifferenceTotal, differences: Differences, design: Design) -> str:
    kind, fdr = differences.kind, differences.fdr
    opening = f"From {design.spoken(total.group_from)} to {design.spoken(total.group_to)}"
    directions = f"{total.losses:,} {kind.losses} and {total.gains:,} {kind.gains}"
    if total.problem:
        counted = _counted(total.candidates, kind) + (f", {directions}" if kind.is_signed else "")
        return f"{opening}, nothing can be tested: {total.problem}. By the effect alone: {counted}."
    if not total.passing:
        least_q = "none has the least effect" if total.least_q is None else least_q_over(fdr, total.least_q)
        sentence = f"{opening}, these samples cannot tell which {kind.plural} differ: {least_q}."
        if total.beats_all_permutations:
            sentence += " The best candidate has the least p that so few samples allow."
        return sentence
    sentence = (
        f"{opening}, {_counted(total.passing, kind)} {'differs' if total.passing == 1 else 'differ'} at q {fdr:g}"
    )
    if not kind.has_direction:
        return f"{sentence}. Their direction is not known."
    if kind.is_signed:
        return f"{sentence}: {directions}."
    if not differences.is_listed:
        return f"{sentence}."
    before, after = differences.by_kind.filter(group_from=total.group_from, group_to=total.group_to).row(0)[2:4]
    return f"{sentence} ({format_bp(total.passing_total or 0)}), most of all from {before} to {after}."


def _counted(count: int, kind: LocusKind) -> str:
    return count_of(count, kind.noun, kind.plural)


def tables(result: CohortComparison, differences: Differences, gene_results: GeneResults) -> list[TextTable]:
    totals = differences.totals + (result.particular.totals if result.particular else [])
    rows: Sequence[Sequence[str]] = [
        (
            one.group_from,
            one.group_to,
            f"{one.candidates:,}",
            "-" if one.passing is None else f"{one.passing:,}",
            significance(one.least_q),
        )
        for one in totals
    ]
    header = ("from", "to", "candidates", f"pass q {differences.fdr:g}", "least q")
    screen_rows = 30 if len(totals) > _MOST_CONTRASTS else 0
    found = [
        TextTable("Where groups differ", header, rows, "summary.json" if screen_rows else "", screen_rows=screen_rows)
    ]

    top = differences.strongest.head(_TOP_ROWS * len(totals)).unique("locus", keep="first", maintain_order=True)
    top = gene_results.with_genes(top.head(_TOP_ROWS), reach=differences.kind.gene_reach)
    rows = [
        (
            place(row["chrom"], row["start"], row["end"]),
            *_sides(row, differences.kind, result.design),
            number(row["effect"], 2),
            significance(row["q"]),
        )
        for row in top.to_dicts()
    ]
    caption = "The strongest differences" if top.filter(passes(differences.fdr)).height else "The best candidates"
    found.append(
        with_gene_names(TextTable(caption, ("place", "from", "to", "effect", "q"), rows, "differences.bed"), top)
    )

    if result.time_course:
        paths = result.time_course.trajectories
        rows = [
            [*(state or "-" for state in path), f"{loci:,}", format_bp(bases)]
            for *path, loci, bases in paths.head(_TOP_ROWS).rows()
        ]
        titles = paths.columns if differences.kind.unit == "bp" else paths.columns[:-1]
        rows = [row[: len(titles)] for row in rows]
        screen_rows = 0 if result.group_facts.median_strengths else _TOP_ROWS  # The calls do not show the strengths.
        found.append(
            TextTable("The main paths through time", titles, rows, "trajectories.tsv", paths.height, screen_rows)
        )
    elif differences.kind.unit == "bp" and differences.kind.has_direction:
        kinds = differences.by_kind.filter(pl.col("passing") > 0)
        rows = [
            (f"{before} in {one}", f"{after} in {other}", format_bp(passing_bp), f"{passing:,}")
            for one, other, before, after, _, _, passing_bp, passing in kinds.head(_TOP_ROWS).rows()
        ]
        titles = ["from", "to", "bases that pass", differences.kind.plural]
        found.append(TextTable("What changes most", titles, rows, "differences.tsv", differences.by_kind.height))
    return found


def methods(result: CohortComparison, differences: Differences) -> list[str]:
    options, design = result.options, result.design
    compared = (
        "Each later time was compared with the first" if design.is_time_course else "Each two groups were compared"
    )
    found = [
        differences.kind.method,
        f"{compared}. The effect is the distance between their mean values, and had to be at least "
        f"{least_effect(differences.kind, options):g}.",
        *_design_sentences(differences.totals, design),
    ]
    if any(total.passing is not None for total in differences.totals):
        found.append(
            "The statistic was the sum of squares between the groups, times the cube of its share of the total, "
            "times the square root of the locus's length. P values pooled the statistics of all loci under permuted "
            f"labels (seed {options.seed}), and the false discovery rate (q) followed Benjamini and Hochberg. Loci "
            f"with a q of at most {options.fdr:g} were counted."
        )
    return found
