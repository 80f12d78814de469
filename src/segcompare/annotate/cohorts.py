"""A cohort, with the user's genes and features."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segcompare.annotate.features import Enrichment, of_boundaries, of_states
from segcompare.annotate.pairs import flanks_of
from segcompare.annotate.results import GeneResults, GenesAndFeatures
from segcompare.cohort.compare import CohortComparison
from segcompare.cohort.groups import group_members
from segcompare.cohort.states import StateCohort
from segcompare.cohort.tads import TadCohort
from segcompare.core.arrays import distinct
from segcompare.core.intervals import Intervals, concatenated


def annotate_state_cohort(found: CohortComparison, cohort: StateCohort, given: GenesAndFeatures) -> GeneResults:
    genes = None
    if given.genes:
        tables = [_of_groups(given.genes.in_changes(rows), *groups) for groups, rows in _by_groups(found).items()]
        genes = _interleaved(tables, found.options.fdr)
    enrichments: list[Enrichment] = []
    if given.features:
        for sample, name in enumerate(found.names):
            enrichments += of_states(given.features, name, cohort.labels_of(sample), cohort.runs_of(sample))
    return GeneResults.of(given, genes, enrichments)


def annotate_tad_cohort(found: CohortComparison, cohort: TadCohort, given: GenesAndFeatures) -> GeneResults:
    if not (given.genes or given.features):
        return GeneResults()
    enrichments: list[Enrichment] = []
    for sample, name in enumerate(found.names):
        subsets = {"all": cohort.boundaries_of(sample)}
        enrichments += of_boundaries(given.features, name, subsets, cohort.domains_of(sample), cohort.tolerance)

    members = group_members([facts.group for facts in found.inputs])
    tables = []
    for groups, rows in _by_groups(found).items():
        changed, flanks = [], []
        for group, change, column in zip(groups, ("lost", "gained"), ("from", "to"), strict=True):
            own = rows.filter(pl.col(column) == "boundary")
            at = found.scope.chroms.spans_of(own).start
            samples = members.get(group, [0])
            domains = concatenated(*map(cohort.domains_of, samples)).sorted_distinct()
            (share,) = cohort.votes.shares(samples, np.ones((1, len(samples)), dtype=bool))
            edges = distinct(cohort.votes.positions[share >= 0.5], domains.merged().start)
            changed.append(own.select("q", "passes", position=at, strength="effect", change=pl.lit(change)))
            flanks.append(flanks_of(Intervals(at - cohort.tolerance, at + cohort.tolerance), edges, domains))
            if all(groups):
                passing = at[own["passes"].to_numpy()]
                subsets = {change: Intervals(passing, passing)}
                contrast = " to ".join(groups)
                enrichments += of_boundaries(given.features, contrast, subsets, domains, cohort.tolerance)
        if given.genes:
            genes = given.genes.beside_boundaries(pl.concat(changed), concatenated(*flanks))
            tables.append(_of_groups(genes, *groups))
    return GeneResults.of(given, _interleaved(tables, found.options.fdr) if tables else None, enrichments)


def _by_groups(found: CohortComparison) -> dict[tuple[str, str], pl.DataFrame]:
    """The parts of the differences between each two groups. Without any, one empty table gives genes.tsv its header."""
    if found.differences and found.differences.parts.height:
        rows = found.differences.parts.with_columns(passes=found.differences.passes)
        tables = rows.partition_by("group_from", "group_to", as_dict=True)
        return {(str(one), str(other)): table for (one, other), table in tables.items()}
    texts = dict.fromkeys(("chrom", "from", "to"), pl.String)
    empty = pl.DataFrame(
        schema=texts | {"start": pl.Int64, "end": pl.Int64, "effect": pl.Float64, "q": pl.Float64, "passes": pl.Boolean}
    )
    return {("", ""): empty}


def _of_groups(genes: pl.DataFrame, one: str, other: str) -> pl.DataFrame:
    return genes.with_columns(group_from=pl.lit(one), group_to=pl.lit(other)).with_row_index("rank")


def _interleaved(tables: Sequence[pl.DataFrame], fdr: float) -> pl.DataFrame:
    """The top gene of each pair of groups, then the second of each, and so on; those that do not pass come last."""
    return (
        pl.concat(tables)
        .sort((pl.col("q") > fdr).fill_null(False), "rank", maintain_order=True)
        .drop("rank")
        .select(pl.exclude("gene_id"), "gene_id")
    )
