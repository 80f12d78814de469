"""Genes as loci of a cohort: each is tested by its own promoter and body."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from segcompare.annotate.genes import GeneParts, Genes
from segcompare.cohort.compare import CohortComparison
from segcompare.cohort.differences import ranked, run_tests
from segcompare.cohort.loci import LocusKind, Values
from segcompare.cohort.state_loci import REGIONS, SharedStates, StateValues
from segcompare.core.arrays import Array, Floats, Ints, distinct, mean_of
from segcompare.core.inputs import label_column
from segcompare.core.intervals import between
from segcompare.errors import InputError
from segcompare.limits import MAX_DIFFERENCES


@dataclass(frozen=True, eq=False)
class GeneStates:
    """The states of the samples in the promoters and bodies of some genes, and the size of each."""

    parts: dict[str, StateValues]
    sizes: dict[str, Ints]
    activity: Floats | None

    @classmethod
    def of(cls, states: SharedStates, genes: Genes, activity: Floats | None, rows: Ints) -> "GeneStates":
        parts = {"promoter": genes.promoters, "body": genes.bodies}
        values = {name: StateValues(states, _bases(states, own, rows)) for name, own in parts.items()}
        return cls(values, {name: own.size_of_gene[rows] for name, own in parts.items()}, activity)

    def tested(self, samples: Sequence[int], /) -> Array:
        both = np.concatenate([part.tested(samples) for part in self.parts.values()], axis=1) / np.float32(np.sqrt(2))
        return np.where(np.isnan(both).any(axis=1, keepdims=True), np.nan, both)

    def change(self, first: Sequence[int], second: Sequence[int], rows: Ints) -> pl.DataFrame:
        """A part's changed share is that of its states which the second group has less of."""
        columns: dict[str, Array | pl.Series] = {}
        activity_change = np.zeros(len(rows))
        for name, part in self.parts.items():
            before, after = part.shares(first, rows), part.shares(second, rows)
            gain = np.where(
                before.any(axis=1, keepdims=True) & after.any(axis=1, keepdims=True), after - before, np.nan
            )
            share = gain.clip(min=0).sum(axis=1).round(5)  # The sixth digit holds the rounding of the shares.
            columns[f"{name}_share"] = share
            columns[f"{name}_bp"] = pl.Series(share * self.sizes[name][rows], nan_to_null=True).round().cast(pl.Int64)
            columns[f"{name}_from"] = label_column(part.states.labels, np.where(share > 0, gain.argmin(axis=1), -1))
            columns[f"{name}_to"] = label_column(part.states.labels, np.where(share > 0, gain.argmax(axis=1), -1))
            activity_change += np.nan if self.activity is None else gain @ self.activity / len(self.parts)
        return pl.DataFrame(columns | {"activity_change": activity_change.round(6) + 0.0}, nan_to_null=True)


@dataclass(frozen=True, eq=False)
class GenePc1:
    """Genes by `values[sample, gene]` of PC1. Their `states` say what changed between A and B."""

    states: GeneStates
    values: Floats

    def tested(self, _samples: Sequence[int], /) -> Array:
        return self.values[:, None]

    def change(self, first: Sequence[int], second: Sequence[int], rows: Ints) -> pl.DataFrame:
        change = (mean_of(self.values[second]) - mean_of(self.values[first]))[rows].round(6) + 0.0
        return self.states.change(first, second, rows).with_columns(activity_change=pl.Series(change, nan_to_null=True))


def _bases(states: SharedStates, parts: GeneParts, genes: Ints) -> Array:
    """[sample, gene, code] for consecutive genes. They may overlap, so the bases are summed between all their edges."""
    own = parts.rows_of(genes)
    spans = parts.spans[own]
    edges = distinct(spans.start, spans.end)
    bases = states.bases(between(edges))
    before = np.zeros((bases.shape[0], len(edges), bases.shape[2]))
    np.cumsum(bases, axis=1, dtype=float, out=before[:, 1:])
    of_parts = before[:, edges.searchsorted(spans.end)] - before[:, edges.searchsorted(spans.start)]
    return np.add.reduceat(of_parts, parts.gene[own].searchsorted(genes), axis=1).astype(np.float32)


def tested_genes(
    found: CohortComparison, genes: Genes, kind: LocusKind, values_at: Callable[[Ints], Values], cells: int
) -> list[pl.DataFrame]:
    """A table of all genes for each contrast, the most changed first."""
    contrasts = found.design.contrasts()
    if len(contrasts) * genes.table.height > MAX_DIFFERENCES:
        raise InputError(
            f"{genes.table.height:,} genes in {len(contrasts):,} pairs of groups are over the limit of "
            f"{MAX_DIFFERENCES:,} rows; give fewer groups or genes"
        )
    weight = np.where(genes.is_nested, 0.5, 1)  # A gene inside another shares its states, so it counts half.
    if kind == REGIONS:
        weight *= (1 + genes.body_weight) / 2
    tables = []
    for test in run_tests(
        contrasts, values_at, sizes=weight**2, cells=cells, kind=kind, options=found.options, keeps_all=True
    ):
        rows = ranked(test.found())
        columns = rows.select("^(promoter|body)_.*$", "q", "group_from", "group_to", "effect", "activity_change")
        tables.append(genes.with_columns_of(rows["locus"], columns))
    return tables
