"""compare_models and its result."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import polars as pl

from segcompare.api.keywords import documented
from segcompare.api.reading import with_names
from segcompare.api.result import Result
from segcompare.core.inputs import Emissions
from segcompare.core.options import Given, ModelOptions, ReadOptions, Source
from segcompare.core.origin import Record
from segcompare.errors import UsageError
from segcompare.io import writers
from segcompare.io.emissions import read_emission_table
from segcompare.report.figures.figure import Figure
from segcompare.report.figures.models import figures
from segcompare.report.summary import Summary
from segcompare.report.words.models import summary
from segcompare.states.models import OUTCOMES, ModelComparison, compare_emissions


class ModelsResult(Result[ModelComparison]):
    """What `compare_models` returns. Side a is the reference, and each table's column `model` names side b."""

    def __init__(self, found: ModelComparison) -> None:
        super().__init__(found, "models")

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """The distance and correlation of every pair of states."""
        return pl.concat(pair.pair_table() for pair in self._found.pairs)

    @cached_property
    def matches(self) -> pl.DataFrame:
        """Each state of each side, with its match and verdict."""
        return pl.concat(pair.match_table() for pair in self._found.pairs)

    @cached_property
    def fates(self) -> pl.DataFrame:
        """What becomes of each state of the reference."""
        return pl.concat(pair.fate_table() for pair in self._found.pairs)

    @property
    def models(self) -> pl.DataFrame:
        """Each model's number of states; from model files also its coverage and log-likelihood."""
        return self._found.series.table

    @property
    def recommended(self) -> Record | None:
        """From model files of one data set: the `model` to keep, and its number of `states`."""
        pick = self._found.series.recommended
        return {"model": pick.name, "states": len(pick.states)} if pick else None

    def _records(self) -> Record:
        matches = self.matches.select("model", "side", "state", "match", "verdict", "runner_up", "close").to_dicts()
        return {"fates": self._fate_counts(), "matches": matches, "recommended": self.recommended}

    def _fate_counts(self) -> dict[str, dict[str, int]]:
        return {pair.name: {outcome: pair.count(outcome) for outcome in OUTCOMES} for pair in self._found.pairs}

    def _files(self) -> dict[str, writers.Writer]:
        tables = {
            "pairs.tsv": self.pairs,
            "matches.tsv": self.matches,
            "fates.tsv": self.fates,
            "models.tsv": self.models,
        }
        return {name: writers.tsv(table) for name, table in tables.items()}

    def _in_words(self) -> Summary:
        return summary(self._found)

    def _own_figures(self) -> list[Figure]:
        return figures(self._found)

    def _multiqc_rows(self) -> Mapping[str, Mapping[str, float | None]]:
        return {f"{self.names[0]}_vs_{model}": counts for model, counts in self._fate_counts().items()}


@documented(ModelOptions)
def compare_models(
    reference: Source | Emissions,
    *others: Source | Emissions | list[Source | Emissions],
    one_to_one: bool = False,
    marks: Mapping[str, str] | None = None,
    names: Iterable[object] | None = None,
    format: str | None = None,
    sheet: str | None = None,
) -> ModelsResult:
    """Find, from emissions alone, which states of `reference` persist, split, merge or vanish in each other model.

    From ChromHMM's model files of one data set, it also recommends a size and a seed. Each input is a path,
    a frame or the result of `read_emissions`. The `others` may also come as one list.
    """
    given = locals()
    sources = [reference]
    for other in others:
        sources += other if isinstance(other, list | tuple) else [other]
    return run_models(sources, given)


def run_models(sources: Sequence[Source | Emissions], given: Given) -> ModelsResult:
    if len(sources) < 2:
        raise UsageError("give at least one model to compare with the reference")
    options, reading = ModelOptions(given), ReadOptions(given)
    models = with_names([read_emission_table(source, reading) for source in sources], options.names)
    return ModelsResult(compare_emissions(models[0], models[1:], options))
