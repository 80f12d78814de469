"""A cohort, with the user's genes and features."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segcompare.annotate.activity import NO_ACTIVITY, activity_of
from segcompare.annotate.features import Enrichment, of_boundaries, of_states
from segcompare.annotate.gene_tests import GenePc1, GeneStates, tested_genes
from segcompare.annotate.pairs import flanks_of
from segcompare.annotate.results import GeneResults, GenesAndFeatures
from segcompare.cohort.compare import CohortComparison
from segcompare.cohort.differences import passes
from segcompare.cohort.loci import Values
from segcompare.cohort.states import StateCohort
from segcompare.cohort.tads import TadCohort
from segcompare.core.arrays import Ints, distinct, mean_of
from segcompare.core.intervals import Intervals, concatenated

_LAST = ["promoter_distance", "gene_id"]
_GENE_CELLS = 8  # A gene has a promoter and a body, each cut by its neighbours, and summed in 64 bits.


def annotate_state_cohort(
    found: CohortComparison, cohort: StateCohort, given: GenesAndFeatures, active: str | None
) -> GeneResults:
    tables, notes = [], []
    if given.genes and cohort.states and found.differences:
        genes, states = given.genes, cohort.states
        activity = activity_of(states.labels, active)
        pc1 = np.array([genes.mean_of(one.bins, one.values) for one in cohort.pc1.signals]) if cohort.pc1 else None
        notes = [NO_ACTIVITY] if activity is None and pc1 is None else []

        def values_at(rows: Ints) -> Values:
            by_state = GeneStates.of(states, genes, activity, rows)
            return by_state if pc1 is None else GenePc1(by_state, pc1[:, rows])

        tables = tested_genes(found, genes, found.differences.kind, values_at, _GENE_CELLS * states.cells)
    enrichments: list[Enrichment] = []
    if given.features:
        for sample, name in enumerate(found.names):
            enrichments += of_states(given.features, name, cohort.labels_of(sample), cohort.runs_of(sample))
    return given.results(_interleaved(tables, found, given), enrichments, notes)


def annotate_tad_cohort(found: CohortComparison, cohort: TadCohort, given: GenesAndFeatures) -> GeneResults:
    if not (given.genes or given.features):
        return GeneResults()
    enrichments: list[Enrichment] = []
    for sample, name in enumerate(found.names):
        subsets = {"all": cohort.boundaries_of(sample)}
        enrichments += of_boundaries(given.features, name, subsets, cohort.domains_of(sample), cohort.tolerance)

    tables = []
    differences = found.differences
    for total in differences.totals if differences else []:
        assert differences
        groups = {"group_from": total.group_from, "group_to": total.group_to}
        rows = differences.rows.filter(**groups).with_columns(passes=passes(differences.fdr))
        changed, flanks = [], []
        for group, change, is_gain in zip(
            groups.values(), (differences.kind.losses, differences.kind.gains), (False, True), strict=True
        ):
            own = rows.filter(is_gain=is_gain)
            at = found.scope.chroms.spans_of(own).start
            samples = found.design.members[group]
            domains = concatenated(*map(cohort.domains_of, samples)).sorted_distinct()
            is_common = mean_of(cohort.boundaries.has[samples]) >= 0.5
            edges = distinct(cohort.boundaries.positions[is_common], domains.merged().start)
            changed.append(own.select("q", "passes", position=at, amount="statistic", change=pl.lit(change)))
            flanks.append(flanks_of(Intervals(at - cohort.tolerance, at + cohort.tolerance), edges, domains))
            passing = at[own["passes"].to_numpy()]
            subsets = {change: Intervals(passing, passing)}
            enrichments += of_boundaries(
                given.features, " to ".join(groups.values()), subsets, domains, cohort.tolerance
            )
        if given.genes:
            genes = given.genes.beside_boundaries(pl.concat(changed), concatenated(*flanks), cohort.tolerance)
            genes = genes.with_columns(group_from=pl.lit(total.group_from), group_to=pl.lit(total.group_to))
            tables.append(genes.select(pl.exclude(_LAST), *_LAST))
    return given.results(_interleaved(tables, found, given), enrichments)


def _interleaved(
    tables: Sequence[pl.DataFrame], found: CohortComparison, given: GenesAndFeatures
) -> pl.DataFrame | None:
    """The top gene of each pair of groups, then the second of each, and so on; those that do not pass come last."""
    if not tables:
        return given.genes.table.clear() if given.genes else None
    rows = pl.concat(table.with_row_index("rank") for table in tables)
    return rows.sort((pl.col("q") > found.options.fdr).fill_null(False), "rank", maintain_order=True).drop("rank")
