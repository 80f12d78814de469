"""The user's genes and features, and what a comparison says of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from segcompare.annotate.features import Enrichment, Feature, enrichment_table
from segcompare.annotate.genes import Genes


@dataclass(frozen=True, eq=False, kw_only=True)
class GenesAndFeatures:
    """The genes and features that the user gave, on the compared chromosomes."""

    genes: Genes | None = None
    features: Sequence[Feature] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class GeneResults:
    """The tables genes.tsv and features.tsv, where they were asked for."""

    given: GenesAndFeatures = GenesAndFeatures()
    genes: pl.DataFrame | None = None
    features: pl.DataFrame | None = None
    notes: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        given: GenesAndFeatures,
        genes: pl.DataFrame | None,
        enrichments: list[Enrichment],
        notes: Sequence[str] = (),
    ) -> "GeneResults":
        features = enrichment_table(enrichments) if given.features else None
        return cls(given=given, genes=genes, features=features, notes=notes)

    def with_genes(self, regions: pl.DataFrame, reach: int = 0) -> pl.DataFrame:
        """If genes were given, the regions with the list of those within `reach` of each."""
        if self.given.genes is None:
            return regions
        widened = regions.with_columns((pl.col("start") - reach).clip(0), pl.col("end") + reach)
        return regions.with_columns(genes=self.given.genes.names_in(widened))
