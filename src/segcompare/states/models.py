"""Models compared by their emissions alone: one against another, or a series against a reference."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import polars as pl

from segcompare.core.comparison import Comparison, InputFacts
from segcompare.core.inputs import Emissions, label_column
from segcompare.core.options import ModelOptions
from segcompare.states.emissions import SharedMarks, share_marks
from segcompare.states.matches import Match, Matches, match_emissions
from segcompare.states.partners import Rule
from segcompare.states.series import Series, series_of

Outcome = Literal["persists", "splits", "merges", "vanishes", "unknown"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


@dataclass(frozen=True)
class Fate:
    """What becomes of a state of the reference in another model, and in which of its states."""

    match: Match
    outcome: Outcome
    partners: list[str]
    close: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelPair:
    """The reference, as side a, against the model `name`."""

    name: str
    emissions: SharedMarks
    matches: Matches
    fates: list[Fate]

    def count(self, outcome: Outcome) -> int:
        return sum(fate.outcome == outcome for fate in self.fates)

    def pair_table(self) -> pl.DataFrame:
        row, column = np.indices(self.emissions.distance.shape).reshape(2, -1)
        columns = {
            "state_a": label_column(tuple(match.state for match in self.matches.a), row),
            "state_b": label_column(tuple(match.state for match in self.matches.b), column),
            "emission_distance": self.emissions.distance.ravel(),
            "pearson": self.emissions.pearson.ravel(),
            "score": self.emissions.similarity.ravel(),
        }
        return pl.DataFrame(columns, nan_to_null=True).with_columns(model=pl.lit(self.name))

    def match_table(self) -> pl.DataFrame:
        of_position = ("state_bp", "share_in_match", "fold_enrichment", "best_by_emissions", "best_by_position")
        table = self.matches.table(without=(*of_position, "emission_weight_from", "emission_weight_to"))
        return table.with_columns(model=pl.lit(self.name))

    def fate_table(self) -> pl.DataFrame:
        outcomes = pl.Series("fate", [fate.outcome for fate in self.fates])
        partners = pl.Series("partners", [", ".join(fate.partners) or None for fate in self.fates], dtype=pl.String)
        close = pl.Series("close", [fate.close for fate in self.fates])
        matches = self.match_table().filter(side="a")
        return matches.select("state", outcomes, partners, "match", "emission_distance", "best_pearson", "model", close)


@dataclass(frozen=True, kw_only=True)
class ModelFacts(InputFacts):
    states: int
    marks: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ModelComparison(Comparison[ModelFacts]):
    rule: Rule
    pairs: list[ModelPair]
    series: Series


def compare_emissions(reference: Emissions, others: Sequence[Emissions], options: ModelOptions) -> ModelComparison:
    rule = Rule("one-to-one" if options.one_to_one else "best")
    pairs = []
    for other in others:
        emissions = share_marks(reference, other, options.marks)
        matches = match_emissions(emissions, reference.states, other.states, rule)
        pairs.append(ModelPair(name=other.name, emissions=emissions, matches=matches, fates=_fates(matches)))
    marks = {pair.name: pair.emissions.record() for pair in pairs}
    return ModelComparison(
        inputs=tuple(
            ModelFacts(origin=model.origin, states=len(model.states), marks=len(model.marks))
            for model in (reference, *others)
        ),
        side_files=(),
        parameters=options.parameters() | {"matching": rule.name, "marks": marks},
        own_warnings=tuple(warning for pair in pairs for warning in _warnings(reference.name, pair)),
        rule=rule,
        pairs=pairs,
        series=series_of([reference, *others], options.marks),
    )


def _fates(matches: Matches) -> list[Fate]:
    chosen_by = defaultdict(list)
    for match in matches.b:
        chosen_by[match.counterpart].append(match)
    fates = []
    for match in matches.a:
        parts = chosen_by[match.state]
        if len(parts) > 1:
            certain_parts = sum(not part.close for part in parts)
            fates.append(Fate(match, "splits", [part.state for part in parts], close=certain_parts < 2))
        elif match.counterpart is None:
            fates.append(Fate(match, "unknown" if match.verdict == "unknown" else "vanishes", [], match.close))
        else:
            outcome: Outcome = "persists" if match.verdict == "mutual" else "merges"
            fates.append(Fate(match, outcome, [match.counterpart], match.close))
    return fates


def _warnings(reference: str, pair: ModelPair) -> list[str]:
    warnings = pair.emissions.warnings(reference, pair.name)
    if np.isnan(pair.emissions.pearson).any():
        warnings.append(f"{pair.name}: Pearson's r is undefined for states whose shared marks are all equal")
    if not pair.emissions.are_probabilities:
        warnings.append(f"{pair.name}: signal means have no fixed scale, so no state is called new or vanished")
    return warnings
