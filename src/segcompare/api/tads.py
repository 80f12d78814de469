"""compare_tads and its result."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict

import polars as pl

from segcompare.annotate.pairs import annotate_tads
from segcompare.annotate.results import GeneResults
from segcompare.api import browser_tracks
from segcompare.api.gene_files import read_genes_and_features
from segcompare.api.keywords import documented
from segcompare.api.reading import read_pair, side
from segcompare.api.result import Result
from segcompare.core.inputs import DomainSet
from segcompare.core.option import Number, Whole
from segcompare.core.options import PERMUTATIONS, Given, Lengths, ReadOptions, Source, Sources, TadOptions
from segcompare.core.origin import Record
from segcompare.core.palette import CHANGE_COLORS
from segcompare.core.scores import by_name
from segcompare.io import writers
from segcompare.io.readers import read_domain_set
from segcompare.report.figures.figure import Figure
from segcompare.report.figures.tads import figures
from segcompare.report.summary import Summary
from segcompare.report.words.tads import summary
from segcompare.tads.compare import TadComparison, compare_domain_sets
from segcompare.units import Size


class TadsResult(Result[TadComparison]):
    """What `compare_tads` returns."""

    def __init__(self, found: TadComparison, gene_results: GeneResults | None = None) -> None:
        super().__init__(found, "tads", gene_results)

    @property
    def scores(self) -> dict[str, float | None]:
        """The scores of the whole sets; None where one is undefined."""
        return by_name(self._found.scores) | {"vi_upper_bound": self._found.vi_upper_bound}

    @property
    def compared_bp(self) -> int:
        """The bases that lie in a domain of both sets."""
        return self._found.compared_bp

    @property
    def chance(self) -> dict[str, dict[str, float | None]] | None:
        """Per score: `expected` by chance, `adjusted` for chance, and `p`. None without permutations."""
        if self._found.chance is None:
            return None
        return {score.name: asdict(baseline) for score, baseline in self._found.chance.items()}

    @property
    def boundary_matching(self) -> Record:
        """How many boundaries each set has and how many match, also as a `curve` over tolerances."""
        counts = self._found.boundary_counts
        curve = [point.record() for point in self._found.boundary_curve]
        return {"a": counts.a, "b": counts.b, **counts.record(), "curve": curve}

    @property
    def strength(self) -> Record | None:
        """With insulation: each set's `median`, and how many boundaries are stronger, weaker or the same in B."""
        if self._found.strengths is None:
            return None
        counts = {
            change: self._found.strengths.filter(change=change).height for change in ("stronger", "weaker", "same")
        }
        return {"median": self._found.median_strengths, **counts}

    @property
    def changes(self) -> dict[str, int]:
        """How many groups of linked domains are conserved, shifted, split and so on."""
        return self._found.changes

    @property
    def domains(self) -> pl.DataFrame:
        """Each domain of each side, with its best match and its change."""
        return self._found.domains

    @property
    def chromosomes(self) -> pl.DataFrame:
        """The scores of each chromosome."""
        return self._found.chromosomes

    @property
    def boundaries(self) -> pl.DataFrame:
        """Each boundary of each side, with its partner."""
        return self._found.boundaries

    @property
    def changed_regions(self) -> pl.DataFrame:
        """Each group of linked domains that is not conserved."""
        return self._found.changed_regions

    @property
    def difference(self) -> pl.DataFrame:
        """How much the sets differ along the genome."""
        return self._found.difference

    def _records(self) -> Record:
        a, b = self._found.inputs
        return {
            "compared_bp": self.compared_bp,
            "scores": self.scores,
            "coverage": {"a": a.bases.coverage, "b": b.bases.coverage},
            "chance": self.chance,
            "changes": self.changes,
            "most_changed": self._gene_results.with_genes(self._found.most_changed).to_dicts(),
            "boundaries": self.boundary_matching,
            "strength": self.strength,
        }

    def _files(self) -> dict[str, writers.Writer]:
        pair = " to ".join(self.names)
        change = pl.col("change")
        color = writers.color_of(change, CHANGE_COLORS)
        graph_line = writers.track_line(f"difference: {pair}", "type=bedGraph")
        return {
            "domains.tsv": writers.tsv(self.domains),
            "chromosomes.tsv": writers.tsv(self.chromosomes),
            "boundaries.tsv": writers.tsv(self.boundaries),
            "changes.bed": writers.bed9(self.changed_regions, f"changes: {pair}", change, color),
            "difference.bedgraph": writers.bed(self.difference, graph_line),
            **browser_tracks.of_tads(self._found),
        }

    def _in_words(self) -> Summary:
        return summary(self._found, self._gene_results)

    def _own_figures(self) -> list[Figure]:
        return figures(self._found, self._gene_results)

    def _multiqc_rows(self) -> Mapping[str, Mapping[str, float | None]]:
        chance = self._found.chance or {}
        adjusted = {
            f"{score.name}_adjusted": chance[score].adjusted if score in chance else None
            for score in self._found.scores
        }
        return {"_vs_".join(self.names): self.scores | adjusted}


@documented(TadOptions, ReadOptions)
def compare_tads(
    a: Source | DomainSet,
    b: Source | DomainSet,
    *,
    tolerance: Size | None = None,
    flatten: str | None = None,
    permutations: Whole = PERMUTATIONS,
    seed: Whole = 0,
    names: Iterable[object] | None = None,
    regions: Source | None = None,
    exclude: Source | None = None,
    genes: Source | None = None,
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
    insulation: Source | None = None,
    insulation_a: Source | None = None,
    insulation_b: Source | None = None,
    chain: str | os.PathLike[str] | None = None,
    chain_a: str | os.PathLike[str] | None = None,
    chain_b: str | os.PathLike[str] | None = None,
) -> TadsResult:
    """Find how alike two TAD sets are, how far above chance that is, and where they differ.

    Each input is a path, a frame or the result of `read_tads`.

    >>> import polars as pl
    >>> a = pl.DataFrame({"chrom": "chr1", "start": [0, 800_000], "end": [800_000, 1_000_000]})
    >>> b = pl.DataFrame({"chrom": "chr1", "start": [0, 400_000, 800_000], "end": [400_000, 800_000, 1_000_000]})
    >>> compare_tads(a, b, tolerance="40kb").changed_regions.select("start", "end", "change").rows()
    [(0, 800000, 'split')]
    """
    return run_tads(locals())


def run_tads(given: Given) -> TadsResult:
    options = TadOptions(given)
    domains_a, domains_b, scope = read_pair(side(given, "a"), side(given, "b"), read_domain_set, options)
    gene_files = read_genes_and_features(options, scope, (domains_a, domains_b))
    found = gene_files.recorded_in(compare_domain_sets(domains_a, domains_b, scope, options))
    return TadsResult(found, annotate_tads(found, gene_files))
