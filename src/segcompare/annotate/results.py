"""The user's genes and features, and what a comparison says of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from segcompare.annotate.features import Enrichment, Features, enrichment_table
from segcompare.annotate.genes import Genes
from segcompare.core.comparison import Comparison, InputFacts
from segcompare.core.compartments import GenePositions
from segcompare.core.origin import Origin


@dataclass(frozen=True, eq=False)
class GenesAndFeatures:
    """The genes and features that the user gave, on the compared chromosomes. The genes' file is the first `origin`."""

    genes: Genes | None = None
    features: Features = field(default_factory=dict)
    origins: Sequence[Origin] = ()

    @property
    def gene_positions(self) -> GenePositions | None:
        genes = self.genes
        return (genes.chroms, np.sort(genes.chroms.spans_of(genes.table).middle)) if genes else None

    def recorded_in[Found: Comparison[InputFacts]](self, found: Found) -> Found:
        records = [origin.record() for origin in self.origins]
        of_genes = records.pop(0) if self.genes else None
        parameters = found.parameters | {"genes": of_genes, "features": records or None}
        return replace(found, side_files=(*found.side_files, *self.origins), parameters=parameters)

    def results(self, genes: pl.DataFrame | None, rows: list[Enrichment], notes: Sequence[str] = ()) -> "GeneResults":
        return GeneResults(self, genes, enrichment_table(rows) if self.features else None, notes)


@dataclass(frozen=True, eq=False)
class GeneResults:
    """The tables genes.tsv and features.tsv, where they were asked for."""

    given: GenesAndFeatures = GenesAndFeatures()
    genes: pl.DataFrame | None = None
    features: pl.DataFrame | None = None
    notes: Sequence[str] = ()

    def with_genes(self, regions: pl.DataFrame, reach: int = 0) -> pl.DataFrame:
        """If genes were given, the regions with the list of those within `reach` of each."""
        if self.given.genes is None:
            return regions
        widened = regions.with_columns((pl.col("start") - reach).clip(0), pl.col("end") + reach)
        return regions.with_columns(genes=self.given.genes.names_in(widened))
