"""The result of a cohort: its tables, and its files."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property

import numpy as np
import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.api import browser_tracks
from segcompare.api.result import Result
from segcompare.cohort.compare import CohortComparison
from segcompare.cohort.differences import COLUMNS
from segcompare.cohort.loci_tables import loci_table
from segcompare.cohort.states import STATES
from segcompare.cohort.tads import TADS
from segcompare.core.arrays import defined, mean_of
from segcompare.core.origin import Record
from segcompare.errors import UsageError
from segcompare.io import writers
from segcompare.report.figures.cohort import figures
from segcompare.report.figures.figure import Figure
from segcompare.report.summary import Summary
from segcompare.report.words.cohort import summary


class CohortResult(Result[CohortComparison]):
    """What `compare_cohort` returns. What needs groups is None without them."""

    def __init__(self, found: CohortComparison, gene_results: GeneResults | None = None) -> None:
        super().__init__(found, f"cohort {found.kind.name}", gene_results, found.options.thread_count)

    @property
    def pairs(self) -> pl.DataFrame:
        """The scores of every pair of samples."""
        return self._found.pairs

    @property
    def samples(self) -> pl.DataFrame:
        """Each sample's extent, and how near it is to its own group and to the others."""
        return self._found.samples

    @cached_property
    def neighbours(self) -> pl.DataFrame:
        """Each sample's others by the leading score, the most alike first."""
        return self._found.neighbours()

    @property
    def consensus(self) -> pl.DataFrame | None:
        """The states or boundaries that the samples agree on."""
        return self._found.consensus.rows if self._found.consensus else None

    @property
    def consensus_domains(self) -> pl.DataFrame | None:
        """For TADs: the domains that the samples agree on."""
        return self._found.consensus.domains if self._found.consensus else None

    @property
    def group_consensus(self) -> dict[str, pl.DataFrame]:
        """For each group: the states or domains that its samples agree on."""
        return self._found.consensus.of_groups if self._found.consensus else {}

    @property
    def groups(self) -> dict[str, dict[str, float | None]] | None:
        """Per score: its mean `within` and `between` groups, `p` and `p_min`."""
        return {score.name: asdict(test) for score, test in self._found.groups.items()} if self._found.groups else None

    @property
    def differences(self) -> pl.DataFrame | None:
        """The regions or boundaries in which two groups differ."""
        differences = self._found.differences
        return differences.rows.select(COLUMNS) if differences and differences.is_listed else None

    @cached_property
    def difference_kinds(self) -> pl.DataFrame | None:
        """The differences summed by what changes to what."""
        return self._found.differences.by_kind if self._found.differences else None

    @property
    def difference_totals(self) -> list[Record] | None:
        """How much differs between each two groups."""
        return [asdict(total) for total in self._found.differences.totals] if self._found.differences else None

    @property
    def particular(self) -> pl.DataFrame | None:
        """With more than two groups: where each differs from all the others."""
        return self._found.particular.rows.select(COLUMNS) if self._found.particular else None

    @cached_property
    def loci(self) -> pl.DataFrame | None:
        """With groups or `loci=True`: the tested places, and each sample's main state or value there."""
        return self._loci() if self._found.loci else None

    def _loci(self) -> pl.DataFrame:
        found = self._found
        assert found.loci
        return loci_table(found.loci, self.names, found.scope.chroms, found.time_course, found.options.thread_count)

    @property
    def trajectories(self) -> pl.DataFrame | None:
        """With times: the paths that the changing loci take through them."""
        return self._found.time_course.trajectories if self._found.time_course else None

    @property
    def boundaries(self) -> pl.DataFrame | None:
        """For TADs: each boundary, and for each sample 1 if it has it, 0 if not, or null where it has no data."""
        return self._found.per_sample_table if self._found.kind == TADS else None

    @property
    def state_coverage(self) -> pl.DataFrame | None:
        """For states: each sample's bases in each state."""
        return self._found.per_sample_table if self._found.kind == STATES else None

    def matrix(self, score: str) -> pl.DataFrame:
        """One `score` as a square table, whose first column names the rows."""
        scores = {known.name: known for known in self._found.kind.scores}
        if score not in scores:
            raise UsageError(f"this cohort has the scores {', '.join(scores)}, not {score!r}")
        names = self.names
        values = self._found.matrices.get(scores[score], np.full((len(names), len(names)), np.nan))
        corner = "sample"
        while corner in names:
            corner += "_"
        return pl.DataFrame({corner: names} | dict(zip(names, values, strict=True)), nan_to_null=True)

    def _records(self) -> Record:
        records: Record = {"pairs": self.pairs.height, "groups": self.groups, "differences": self.difference_totals}
        if self._found.particular:
            records["particular"] = [asdict(total) for total in self._found.particular.totals]
        facts = self._found.group_facts
        if facts.boundaries:
            records |= {"group_boundaries": facts.boundaries, "median_strength": facts.median_strengths}
        if course := self._found.time_course:
            records["patterns"] = course.counts
        if name := self._found.options.rank_by:
            records["ranking"] = self.neighbours.filter(sample=name).drop("sample").to_dicts()
        return records

    def _files(self) -> dict[str, writers.Writer]:
        tables = {
            "pairs.tsv": self.pairs,
            **{f"matrix_{score.name}.tsv": self.matrix(score.name) for score in self._found.kind.scores},
            "sample_summary.tsv": self.samples,
            "neighbours.tsv": self.neighbours,
            "differences.tsv": self.difference_kinds,
            "trajectories.tsv": self.trajectories,
            self._found.kind.per_sample_file: self._found.per_sample_table,
        }
        group_domains = writers.by_file_name(self.group_consensus if self._found.kind == TADS else {})
        beds = {
            "consensus.bed": self.consensus,
            "consensus_domains.bed": self.consensus_domains,
            **{f"consensus_domains_{name}.bed": rows for name, rows in group_domains.items()},
            "differences.bed": self.differences,
            "particular.bed": self.particular,
        }
        files = {name: writers.tsv(rows) for name, rows in tables.items() if rows is not None}
        files |= {name: writers.bed(rows) for name, rows in beds.items() if rows is not None}
        if self._found.loci:
            files["loci.tsv"] = lambda file: writers.tsv(self._loci())(file)
        return files | browser_tracks.of_cohort(self._found)

    def _in_words(self) -> Summary:
        return summary(self._found, self._gene_results)

    def _own_figures(self) -> list[Figure]:
        return figures(self._found, self._gene_results)

    def _multiqc_rows(self) -> Mapping[str, Mapping[str, float | None]]:
        """Each sample's mean score with the others."""
        columns = [f"mean_{score.name}" for score in self._found.kind.scores]
        rows: dict[str, dict[str, float | None]] = {name: dict.fromkeys(columns) for name in self.names}
        for score, matrix in self._found.matrices.items():
            means = mean_of(np.where(np.eye(len(matrix), dtype=bool), np.nan, matrix))
            for row, mean in zip(rows.values(), means, strict=True):
                row[f"mean_{score.name}"] = defined(mean)
        return rows
