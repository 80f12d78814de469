"""What every result can do: show itself, plot itself and write its files."""

import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.api.keywords import documented
from segcompare.core.comparison import Comparison, InputFacts
from segcompare.core.options import WriteOptions
from segcompare.core.origin import Record
from segcompare.errors import UsageError, with_flags, with_keywords
from segcompare.io import writers
from segcompare.io.publish import SUMMARY, publish_result
from segcompare.io.writers import Writer
from segcompare.report.figures.figure import Figure
from segcompare.report.figures.shared import features_figure
from segcompare.report.summary import Summary, terminal_text
from segcompare.units import first_few
from segcompare.version import __version__

if TYPE_CHECKING:
    import altair

SCHEMA_VERSION = "1.2"


class Result[Found: Comparison[InputFacts]](ABC):
    """The public face of a comparison."""

    def __init__(self, found: Found, command: str, gene_results: GeneResults | None = None, threads: int = 1) -> None:
        self._threads = threads
        self._found = found
        self._gene_results = gene_results or GeneResults()
        self._command = command

    @abstractmethod
    def _records(self) -> Record:
        """This kind's own entries in summary.json."""

    @abstractmethod
    def _files(self) -> dict[str, Writer]:
        """This kind's own tables and tracks."""

    @abstractmethod
    def _in_words(self) -> Summary: ...

    @abstractmethod
    def _own_figures(self) -> list[Figure]: ...

    @abstractmethod
    def _multiqc_rows(self) -> Mapping[str, Mapping[str, float | None]]: ...

    @property
    def names(self) -> list[str]:
        """The name of each input."""
        return self._found.names

    @property
    def inputs(self) -> list[Record]:
        """Each input's file, format and extent, and what was left out of it."""
        return [facts.record() for facts in self._found.inputs]

    @property
    def parameters(self) -> Record:
        """The options, with their defaults resolved."""
        return self._found.parameters

    @property
    def notes(self) -> list[str]:
        """How the inputs were read."""
        return list(map(with_flags, [*self._found.notes, *self._gene_results.notes]))

    @property
    def warnings(self) -> list[str]:
        """What was corrected, left out or undefined, and what may mislead."""
        return list(map(with_flags, self._found.warnings))

    @property
    def genes(self) -> pl.DataFrame | None:
        """With `genes=`: what changed at each gene, the most affected first."""
        return self._gene_results.genes

    @property
    def features(self) -> pl.DataFrame | None:
        """With `features=`: how enriched the states or boundaries are for each."""
        return self._gene_results.features

    @property
    def input_paths(self) -> list[Path]:
        """Every file that was read. No output replaces one of them."""
        return [path for origin in self._found.origins for path in origin.paths]

    @property
    def summary(self) -> Record:
        """The content of summary.json, less its list of files."""
        return {
            "tool": "segcompare",
            "schema_version": SCHEMA_VERSION,
            "version": __version__,
            "command": self._command,
            "parameters": self.parameters,
            "inputs": self.inputs,
            **self._records(),
            **({} if self.genes is None else {"top_genes": self.genes.head(10).to_dicts()}),
            "notes": self.notes,
            "warnings": self.warnings,
        }

    @property
    def figure_names(self) -> list[str]:
        """What `plot` can draw."""
        return [figure.name for figure in self._figures()]

    def plot(self, name: str | None = None, at: str | None = None) -> "altair.TopLevelMixin":
        """One of `figure_names`, by default the first, as an Altair chart.

        "locus" can be drawn `at` a gene, or at a region such as "chr22:20-21Mb".
        """
        figures = self._figures()
        by_name = {name: figure for figure in figures for name in (figure.name, "locus" if figure.at else figure.name)}
        if name is not None and name not in by_name:
            more = "; a pair of states has it with `changes=True`" if name == "locus" else ""
            raise UsageError(f"this result has the figures {', '.join(self.figure_names)}, not {name!r}{more}")
        figure = figures[0] if name is None else by_name[name]
        if at is None:
            return figure.chart()
        if figure.at is None:
            raise UsageError('only the figure "locus" takes a gene or a region')
        return replace(figure.at(at), subject=figure.subject).chart()

    @documented(WriteOptions)
    def write(self, folder: str | os.PathLike[str], *, report: bool = True, figures: str | None = None) -> None:
        """Write every file into the folder, in place of an earlier result there."""
        options = WriteOptions(locals())
        files = self._files()
        for name, table in (("genes.tsv", self.genes), ("features.tsv", self.features)):
            if table is not None:
                files[name] = writers.tsv(table)
        files["segcompare_mqc.json"] = writers.multiqc(self._command, self._multiqc_rows(), self._fingerprint())
        drawn = self._figures() if options.report or options.figures else []
        if options.report:
            from segcompare.report.page import DATA_FOLDER, report_page

            def page(file: BinaryIO) -> None:
                file.write(report_page(self._found, self._in_words(), drawn).encode(errors="replace"))

            files = {"report.html": page} | files | _figure_data(drawn, DATA_FOLDER)
        if options.figures:
            for figure in drawn:
                files[f"figures/{figure.name}.{options.figures}"] = writers.of_bytes(figure.image(options.figures))
            files |= _figure_data(drawn, "figures")
        files[SUMMARY] = writers.of_text(writers.json_text(self.summary | {"outputs": sorted(files)}))
        publish_result(Path(folder), files, self.input_paths, self._threads)

    def _figures(self) -> list[Figure]:
        figures = self._own_figures()
        if self.features is not None:
            figures.append(features_figure(self.features))
        subject = " against ".join(self.names) if len(self.names) == 2 else first_few(self.names, 6)
        return [replace(figure, subject=f"{subject}. {figure.subject}".strip()) for figure in figures]

    def _fingerprint(self) -> str:
        """A few letters that tell this result from any other."""
        return hashlib.sha256(writers.json_text(self.summary).encode()).hexdigest()[:6]

    def __str__(self) -> str:
        return terminal_text(self._in_words())

    def __repr__(self) -> str:
        return "\n".join([str(self), *(f"warning: {with_keywords(warning)}" for warning in self._found.warnings)])

    def _repr_html_(self) -> str:
        from segcompare.report.page import notebook_html

        return notebook_html(self._in_words(), [with_keywords(warning) for warning in self._found.warnings])


def _figure_data(figures: list[Figure], folder: str) -> dict[str, Writer]:
    return {f"{folder}/{name}": writers.tsv(frame) for figure in figures for name, frame in figure.files.items()}
