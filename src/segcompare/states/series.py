"""A series of models of one data set: how many states it takes, and which seed to keep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from segcompare.core.arrays import Floats
from segcompare.core.inputs import Emissions
from segcompare.states.emissions import share_marks
from segcompare.states.matches import MAX_MARK_DIFFERENCE

ENOUGH_COVERAGE = 0.95
_SMALL_GAIN = 0.01  # This is a share of the whole series' gain in log-likelihood.
_FLAT_SIZES = 3
_SAME_FREQUENCY = 1.1


@dataclass(frozen=True, kw_only=True)
class LackingState:
    """A state of the largest model that the recommended one lacks. `models` counts the larger ones that have it."""

    state: str
    marks: list[str]
    share: float
    models: int
    least_states: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Series:
    """`table` is models.tsv. If no model is `recommended`, `problem` says why.

    `other_data` is what shows that the models were not trained on the same data, if anything does.
    """

    table: pl.DataFrame
    recommended: Emissions | None = None
    is_by_likelihood: bool = False
    problem: str = ""
    other_data: str = ""
    largest: Emissions | None = None
    lacking: Sequence[LackingState] = ()

    @property
    def sizes(self) -> list[int]:
        return self.table["states"].unique().sort().to_list()


def series_of(models: Sequence[Emissions], renames: Mapping[str, str] | None) -> Series:
    """The smallest size with enough coverage, or a larger one at which the likelihood stops; its most likely seed."""
    rows = [(one.name, len(one.states), None, one.fit.log_likelihood if one.fit else None) for one in models]
    schema = {"model": pl.String, "states": pl.Int64, "coverage": pl.Float64, "log_likelihood": pl.Float64}
    table = pl.DataFrame(rows, schema=schema, orient="row")
    with_first = [share_marks(models[0], model, renames) for model in models]
    if any(marks.only_a or marks.only_b for marks in with_first):
        return Series(table=table, problem="their marks differ, so they are not models of one data set")
    shares = [np.array(list(model.fit.shares.values())) for model in models if model.fit]
    if len(shares) < len(models):
        problem = "that needs ChromHMM's model files (model_N.txt), which hold the share of each state"
        return Series(table=table, problem=problem)

    values = [marks.b for marks in with_first]
    table = table.with_columns(coverage=pl.Series([_coverage(own, values, shares) for own in values]).round(6))
    covering = table.filter((pl.col("coverage") >= ENOUGH_COVERAGE) | (pl.col("states") == pl.max("states")))

    def most_likely(states: object) -> Emissions:
        rows = table.with_row_index().filter(pl.col("states") == states)
        return models[int(rows.sort(-pl.col("log_likelihood"), "model")["index"][0])]

    covering_size, level_size = int(covering["states"].to_numpy().min()), _where_the_likelihood_stops(table)
    pick, largest = most_likely(max(covering_size, level_size)), most_likely(covering["states"].max())
    return Series(
        table=table,
        recommended=pick,
        is_by_likelihood=level_size > covering_size,
        other_data=_other_data(models, np.array(list(map(np.dot, shares, values)))),
        largest=largest,
        lacking=_lacking(pick, largest, models, renames),
    )


def _other_data(models: Sequence[Emissions], frequency: Floats) -> str:
    """Training keeps the share of the bins that have each mark, `frequency[model, mark]`, whatever the size or seed."""
    factor = frequency.max(axis=0) / np.maximum(frequency.min(axis=0), 1e-9)
    if factor.max() <= _SAME_FREQUENCY:
        return ""
    mark = int(factor.argmax())
    own = frequency[:, mark]
    low, high = (f"{own[model]:.2%} for {models[model].name}" for model in (int(own.argmin()), int(own.argmax())))
    return f"the share of bins with {models[0].marks[mark]} is {low}, and {high}"


def _where_the_likelihood_stops(table: pl.DataFrame) -> int:
    """The size that still gains, after which several more together do not; 0 if there is none, as in most real data."""
    best = table.group_by("states").agg(pl.max("log_likelihood")).sort("states")
    likelihood = np.maximum.accumulate(best["log_likelihood"].to_numpy())
    small_gain = _SMALL_GAIN * np.ptp(likelihood)
    last = int(np.argmax(likelihood >= likelihood[-1] - small_gain))
    stops = 0 < last < len(likelihood) - _FLAT_SIZES and likelihood[last] - likelihood[last - 1] > small_gain
    return int(best["states"][last]) if stops else 0


def _coverage(own: Floats, values: Sequence[Floats], shares: Sequence[Floats]) -> float:
    """How much of the variance among the states of all models at least as large the nearest own state explains."""
    states = np.vstack([one for one in values if len(one) >= len(own)])
    weights = np.concatenate([one for one in shares if len(one) >= len(own)])
    to_nearest = np.min([((states - state) ** 2).sum(axis=1) for state in own], axis=0)
    to_mean = ((states - np.average(states, axis=0, weights=weights)) ** 2).sum(axis=1)
    return 1 - float(weights @ to_nearest / (weights @ to_mean or 1))


def _lacking(
    pick: Emissions, largest: Emissions, models: Sequence[Emissions], renames: Mapping[str, str] | None
) -> list[LackingState]:
    """Those that at least two larger models find, the most often found first."""
    assert largest.fit
    larger = [model for model in models if len(model.states) > len(pick.states)]
    in_pick = share_marks(largest, pick, renames).largest_difference <= MAX_MARK_DIFFERENCE
    in_larger = [share_marks(largest, model, renames).alike for model in larger]
    lacking = []
    for row, state in enumerate(largest.states):
        sizes = [len(model.states) for model, has in zip(larger, in_larger, strict=True) if has[row].any()]
        if len(sizes) > 1 and not in_pick[row].any():
            values = largest.values[row]
            marks = [largest.marks[at] for at in np.argsort(-values, kind="stable") if 2 * values[at] >= values.max()]
            share = largest.fit.shares[state]
            lacking.append(
                LackingState(state=state, marks=marks, share=share, models=len(sizes), least_states=min(sizes))
            )
    return sorted(lacking, key=lambda one: (-one.models, -one.share))
