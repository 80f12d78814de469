"""Each kind of comparison, annotated with the user's genes and features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from segcompare.annotate.features import Enrichment, Feature, enrichment_table, of_boundaries, of_states
from segcompare.annotate.genes import Genes
from segcompare.cohort.compare import CohortComparison
from segcompare.cohort.groups import group_members
from segcompare.cohort.states import StateCohort
from segcompare.cohort.tads import TadCohort
from segcompare.core.arrays import Ints, Mask, distinct
from segcompare.core.chromosomes import chromosome_of
from segcompare.core.intervals import Intervals, concatenated, covered_by
from segcompare.states.compare import StateComparison
from segcompare.tads.compare import TadComparison

_NO_Q = {"q": pl.lit(None, pl.Float64), "passes": pl.lit(True)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Landmarks:
    """The genes and features that the user gave, on the compared chromosomes."""

    genes: Genes | None = None
    features: Sequence[Feature] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Annotations:
    """The tables genes.tsv and features.tsv, where they were asked for."""

    landmarks: Landmarks = Landmarks()
    genes: pl.DataFrame | None = None
    features: pl.DataFrame | None = None

    def with_genes(self, regions: pl.DataFrame, reach: int = 0) -> pl.DataFrame:
        """If genes were given, the regions with the list of those within `reach` of each."""
        if self.landmarks.genes is None:
            return regions
        widened = regions.with_columns((pl.col("start") - reach).clip(0), pl.col("end") + reach)
        return regions.with_columns(genes=pl.Series(self.landmarks.genes.names_in(widened), dtype=pl.List(pl.String)))


def annotate_states(found: StateComparison, landmarks: Landmarks) -> Annotations:
    genes = None
    if landmarks.genes and found.changes:
        changes = found.changes.regions.rename({"state_a": "from", "state_b": "to"}).with_columns(**_NO_Q)
        genes = landmarks.genes.in_changes(changes).drop("q")
    enrichments: list[Enrichment] = []
    for name, placed in zip(found.names, found.placed, strict=True) if landmarks.features else ():
        enrichments += of_states(landmarks.features, name, placed.labels, placed.runs)
    return _annotations(landmarks, genes, enrichments)


def annotate_tads(found: TadComparison, landmarks: Landmarks) -> Annotations:
    enrichments: list[Enrichment] = []
    changed, flanks = [], []
    for side, change, name, domains in zip("ab", ("lost", "gained"), found.names, found.spans, strict=True):
        rows = found.boundaries.filter(side=side)
        boundaries = found.scope.chroms.spans_of(rows)
        is_matched = rows["partner"].is_not_null().to_numpy()
        unmatched = boundaries[~is_matched]
        subsets = {"all": boundaries, "matched": boundaries[is_matched], "unmatched": unmatched}
        enrichments += of_boundaries(landmarks.features, name, subsets, domains, found.boundary_counts.tolerance)
        changed.append(pl.DataFrame({"position": unmatched.middle}).with_columns(change=pl.lit(change), **_NO_Q))
        flanks.append(_flanks(unmatched, distinct(domains.start, domains.end), domains))
    genes = None
    if landmarks.genes:
        genes = landmarks.genes.beside_boundaries(pl.concat(changed), concatenated(*flanks)).drop("q")
    return _annotations(landmarks, genes, enrichments)


def annotate_state_cohort(found: CohortComparison, cohort: StateCohort, landmarks: Landmarks) -> Annotations:
    genes = None
    if landmarks.genes:
        tables = [_of_groups(landmarks.genes.in_changes(rows), *groups) for groups, rows in _by_groups(found).items()]
        genes = _interleaved(tables, found.options.fdr)
    enrichments: list[Enrichment] = []
    for sample, name in enumerate(found.names) if landmarks.features else ():
        enrichments += of_states(landmarks.features, name, cohort.labels_of(sample), cohort.runs_of(sample))
    return _annotations(landmarks, genes, enrichments)


def annotate_tad_cohort(found: CohortComparison, cohort: TadCohort, landmarks: Landmarks) -> Annotations:
    if not (landmarks.genes or landmarks.features):
        return Annotations()
    enrichments: list[Enrichment] = []
    for sample, name in enumerate(found.names):
        subsets = {"all": cohort.boundaries_of(sample)}
        enrichments += of_boundaries(landmarks.features, name, subsets, cohort.domains_of(sample), cohort.tolerance)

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
            changed.append(own.select("q", "passes", position=at, change=pl.lit(change)))
            flanks.append(_flanks(Intervals(at - cohort.tolerance, at + cohort.tolerance), edges, domains))
            if all(groups):
                passing = at[own["passes"].to_numpy()]
                subsets = {change: Intervals(passing, passing)}
                enrichments += of_boundaries(
                    landmarks.features, " to ".join(groups), subsets, domains, cohort.tolerance
                )
        if landmarks.genes:
            tables.append(
                _of_groups(landmarks.genes.beside_boundaries(pl.concat(changed), concatenated(*flanks)), *groups)
            )
    return _annotations(landmarks, _interleaved(tables, found.options.fdr) if tables else None, enrichments)


def _flanks(boundaries: Intervals, edges: Ints, domains: Intervals) -> Intervals:
    """From the edge before each boundary to the edge after it, on each side that is a domain and no gap."""
    edges = np.concatenate([[-1], edges, [-1]])
    before = edges[edges[1:-1].searchsorted(boundaries.start)]
    after = edges[edges[1:-1].searchsorted(boundaries.end, "right") + 1]

    def is_domain(start: Ints, end: Ints) -> Mask:
        on_one_chromosome = chromosome_of(start) == chromosome_of(end)
        return np.asarray(on_one_chromosome & (2 * covered_by(Intervals(start, end), domains) > end - start))

    middle = boundaries.middle
    return Intervals(
        np.where(is_domain(before, middle), before, boundaries.start),
        np.where(is_domain(middle, after), after, np.maximum(boundaries.end, middle + 1)),
    )


def _by_groups(found: CohortComparison) -> dict[tuple[str, str], pl.DataFrame]:
    """The differences between each two groups. Without any, one empty table gives genes.tsv its header."""
    if found.differences and found.differences.regions.height:
        rows = found.differences.regions.with_columns(passes=found.differences.passes)
        tables = rows.partition_by("group_from", "group_to", as_dict=True)
        return {(str(one), str(other)): table for (one, other), table in tables.items()}
    texts = dict.fromkeys(("chrom", "from", "to"), pl.String)
    return {
        ("", ""): pl.DataFrame(
            schema={**texts, "start": pl.Int64, "end": pl.Int64, "q": pl.Float64, "passes": pl.Boolean}
        )
    }


def _of_groups(genes: pl.DataFrame, one: str, other: str) -> pl.DataFrame:
    return genes.with_columns(group_from=pl.lit(one), group_to=pl.lit(other)).with_row_index("rank")


def _interleaved(tables: Sequence[pl.DataFrame], fdr: float) -> pl.DataFrame:
    """The top gene of each pair of groups, then the second of each, and so on; those that do not pass come last."""
    return pl.concat(tables).sort((pl.col("q") > fdr).fill_null(False), "rank", maintain_order=True).drop("rank")


def _annotations(landmarks: Landmarks, genes: pl.DataFrame | None, enrichments: list[Enrichment]) -> Annotations:
    features = enrichment_table(enrichments) if landmarks.features else None
    return Annotations(landmarks=landmarks, genes=genes, features=features)
