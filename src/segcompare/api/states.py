"""compare_states and its result."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

import polars as pl

from segcompare.annotate.pairs import annotate_states
from segcompare.annotate.results import GeneResults
from segcompare.api import browser_tracks
from segcompare.api.gene_files import read_genes_and_features
from segcompare.api.keywords import documented
from segcompare.api.reading import read_pair, side
from segcompare.api.result import Result
from segcompare.core.compartments import with_signs_set
from segcompare.core.inputs import Emissions, Segmentation
from segcompare.core.option import Number, Whole
from segcompare.core.options import (
    Given,
    LabelMapSource,
    Lengths,
    MatchOptions,
    ReadOptions,
    Source,
    Sources,
    StateOptions,
)
from segcompare.core.origin import Record
from segcompare.core.prepare import Genome, Scope, check_state_count
from segcompare.core.scores import by_name
from segcompare.io import writers
from segcompare.io.emissions import read_emission_table
from segcompare.io.readers import read_segmentation
from segcompare.io.rows import Input
from segcompare.report.figures.figure import Figure
from segcompare.report.figures.states import figures
from segcompare.report.summary import Summary
from segcompare.report.words.states import summary
from segcompare.states.changes import StateChanges
from segcompare.states.compare import StateComparison, compare_segmentations
from segcompare.units import Size


class StatesResult(Result[StateComparison]):
    """What `compare_states` returns."""

    def __init__(self, found: StateComparison, gene_results: GeneResults | None = None) -> None:
        super().__init__(found, "states", gene_results, found.options.thread_count)

    @property
    def scores(self) -> dict[str, float | None]:
        """The scores of the whole annotations; None where one is undefined."""
        return by_name(self._found.scores)

    @property
    def compared_bp(self) -> int:
        """The bases that both inputs label."""
        return self._found.compared_bp

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """The evidence for every pair of states."""
        return self._found.evidence.pair_table()

    @cached_property
    def matches(self) -> pl.DataFrame:
        """Each state of each side, with its match and verdict."""
        return self._found.matches.table(without=("pearson", "best_pearson"))

    @property
    def chromosomes(self) -> pl.DataFrame:
        """The scores of each chromosome."""
        return self._found.chromosomes

    @property
    def changes(self) -> StateChanges | None:
        """With `changes=True`: the changed `regions`, and their `totals`."""
        return self._found.changes

    @property
    def pc1(self) -> pl.DataFrame | None:
        """For two eigenvectors: each bin's scaled PC1 in A and in B, and the size of its change."""
        return self._found.pc1_changes

    def _records(self) -> Record:
        matches = self.matches.select("side", "state", "match", "verdict", "runner_up", "close").to_dicts()
        records: Record = {"compared_bp": self.compared_bp, "scores": self.scores, "matches": matches}
        if self.changes:
            records["changes"] = self.changes.totals.drop("state_a", "state_b").sum().row(0, named=True)
        return records

    def _files(self) -> dict[str, writers.Writer]:
        files = {"pairs.tsv": writers.tsv(self.pairs), "matches.tsv": writers.tsv(self.matches)}
        files["chromosomes.tsv"] = writers.tsv(self.chromosomes)
        if self.pc1 is not None:
            files["pc1.tsv"] = writers.tsv(self.pc1)
        if self.changes:
            files["changes.bed"] = writers.bed(self.changes.regions)
            files["changes.tsv"] = writers.tsv(self.changes.totals)
        return files | browser_tracks.of_states(self._found)

    def _in_words(self) -> Summary:
        return summary(self._found, self._gene_results)

    def _own_figures(self) -> list[Figure]:
        return figures(self._found, self._gene_results)

    def _multiqc_rows(self) -> Mapping[str, Mapping[str, float | None]]:
        return {"_vs_".join(self.names): self.scores | {"compared_bp": self.compared_bp}}


@documented(StateOptions, ReadOptions)
def compare_states(
    a: Source | Segmentation,
    b: Source | Segmentation,
    *,
    emissions: Source | Emissions | None = None,
    emissions_a: Source | Emissions | None = None,
    emissions_b: Source | Emissions | None = None,
    marks: Mapping[str, str] | None = None,
    margins: Size | Iterable[Size] | None = None,
    weights: Iterable[Number] | None = None,
    one_to_one: bool | None = None,
    same_model: bool = False,
    gap_label: object = None,
    changes: bool = False,
    names: Iterable[object] | None = None,
    regions: Source | None = None,
    exclude: Source | None = None,
    genes: Source | None = None,
    active: object = None,
    features: Sources | None = None,
    chrom_sizes: Source | Lengths | None = None,
    chrom_aliases: Source | None = None,
    log_base: Number = 10,
    build_check: bool = True,
    threads: Whole | None = None,
    format: str | None = None,
    format_a: str | None = None,
    format_b: str | None = None,
    chrom: str | None = None,
    chrom_a: str | None = None,
    chrom_b: str | None = None,
    sample: str | None = None,
    sample_a: str | None = None,
    sample_b: str | None = None,
    window: Size | None = None,
    window_a: Size | None = None,
    window_b: Size | None = None,
    bin_size: Size | None = None,
    bin_size_a: Size | None = None,
    bin_size_b: Size | None = None,
    columns: Iterable[object] | None = None,
    columns_a: Iterable[object] | None = None,
    columns_b: Iterable[object] | None = None,
    coordinates: str | None = None,
    coordinates_a: str | None = None,
    coordinates_b: str | None = None,
    sheet: str | None = None,
    sheet_a: str | None = None,
    sheet_b: str | None = None,
    label_map: LabelMapSource | None = None,
    label_map_a: LabelMapSource | None = None,
    label_map_b: LabelMapSource | None = None,
    chain: str | os.PathLike[str] | None = None,
    chain_a: str | os.PathLike[str] | None = None,
    chain_b: str | os.PathLike[str] | None = None,
) -> StatesResult:
    """Find which state of `a` is which state of `b`, and how alike the two annotations are.

    Each input is a path, a frame or the result of `read_states`.

    >>> import polars as pl
    >>> a = pl.DataFrame({"chrom": "chr1", "start": [0, 600], "end": [600, 1000], "state": ["E1", "E2"]})
    >>> b = pl.DataFrame({"chrom": "chr1", "start": [0, 400], "end": [400, 1000], "state": ["Quies", "Enh"]})
    >>> compare_states(a, b).matches.select("state", "match").rows()[:2]
    [('E1', 'Quies'), ('E2', 'Enh')]
    """
    return run_states(locals())


def run_states(given: Given) -> StatesResult:
    options = StateOptions(given)
    options.changes = options.changes or options.genes is not None
    a, b, scope = read_state_pair(side(given, "a"), side(given, "b"), options)
    files = read_genes_and_features(options, scope, (a, b))
    a, b = with_signs_set((a, b), files.gene_positions)
    found = files.recorded_in(compare_segmentations(a, b, scope, options))
    return StatesResult(found, annotate_states(found, files, options.active))


def read_state_pair(a: Input, b: Input, options: MatchOptions) -> tuple[Segmentation, Segmentation, Scope]:
    options.check_emissions()
    emissions_a = emissions_b = None
    if options.emissions is not None:
        emissions_a = emissions_b = read_emission_table(options.emissions)
    elif options.emissions_a is not None and options.emissions_b is not None:
        emissions_a = read_emission_table(options.emissions_a)
        emissions_b = read_emission_table(options.emissions_b)
    first, second, scope = read_pair(a, b, read_comparable, options)
    return replace(first, emissions=emissions_a), replace(second, emissions=emissions_b), scope


def read_comparable(one: Input, genome: Genome) -> Segmentation:
    return check_state_count(read_segmentation(one, genome))
