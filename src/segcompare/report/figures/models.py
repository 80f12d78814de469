"""The figures of models compared by their emissions."""

import numpy as np
import polars as pl

from segcompare.core.palette import BLUE, NEUTRAL, RED
from segcompare.report.figures.figure import LEAST_FONT, MOST_HEIGHT, MOST_STATES, SIDE, Figure
from segcompare.report.figures.heatmaps import distance_color, heatmap, label_axis, with_matches
from segcompare.report.figures.vega import DASHED, Spec, category, layer, pixels, quantity, tooltips, where
from segcompare.states.models import ModelComparison
from segcompare.states.series import ENOUGH_COVERAGE, Series

_MOST_PANELS = 6
_MOST_MODELS = 30
_NEW_STATES = "(new states)"


def figures(result: ModelComparison) -> list[Figure]:
    if len(result.names) == 2:
        return [_distance(result)]
    return [*([_coverage(result.series)] if result.series.recommended else []), _series(result), _distance(result)]


def _coverage(series: Series) -> Figure:
    assert series.recommended
    frame = series.table.with_columns(recommended=pl.col("model") == series.recommended.name)
    x = quantity("states", "states", scale={"zero": False, "padding": 15}, axis={"tickMinStep": 1, "format": "d"})

    def panel(column: str, title: str, *more: Spec) -> Spec:
        y = quantity(column, title, scale={"zero": False, "padding": 15, "nice": False})
        at: Spec = {"x": x, "y": y, "tooltip": tooltips(frame)}
        best = layer({"type": "line", "color": NEUTRAL}, x=x, y=y | {"aggregate": "max"})
        points = layer({"type": "circle", "size": 60, "color": BLUE, "opacity": 1}, **at)
        marks: list[Spec] = [
            {"type": "point", "size": 220},
            {"type": "text", "text": "recommended", "dx": 44, "dy": 14},
        ]
        pick = [layer(mark | {"color": RED, "opacity": 1}, where("recommended", True), **at) for mark in marks]
        return {"width": 460, "height": 190, "layer": [*more, best, points, *pick]}

    enough = layer(DASHED, y={"datum": ENOUGH_COVERAGE})
    spec = {"vconcat": [panel("coverage", "coverage", enough), panel("log_likelihood", "log-likelihood")]}
    guide = (
        "Each point is a model. The recommended size is the first above the dashed line, unless the log-likelihood "
        "clearly levels off later. Log-likelihoods can be compared only between models of the same data."
    )
    return Figure("coverage", "How many states?", guide, frame, spec)


def _states(column: pl.Series) -> list[str]:
    return column.unique(maintain_order=True).head(MOST_STATES).to_list()


def _distance(result: ModelComparison) -> Figure:
    tables = [with_matches(pair.pair_table(), pair.matches) for pair in result.pairs]
    whole = pl.concat(tables)
    rows = _states(whole["state_a"])
    frames: list[pl.DataFrame] = []
    panels: list[Spec] = []
    is_large = max(len(rows), *(table["state_b"].n_unique() for table in tables)) > 40
    side = SIDE if is_large or len(tables) == 1 else 230
    for pair, table in zip(result.pairs, tables[: 1 if is_large else _MOST_PANELS], strict=False):
        columns = _states(table["state_b"])
        frame = table.filter(pl.col("state_a").is_in(rows), pl.col("state_b").is_in(columns))
        panel = heatmap(frame, [(result.names[0], rows), (pair.name, columns)], distance_color(whole), side)
        panels.append(panel | {"transform": [where("model", pair.name)]})
        frames.append(frame)
    frame = pl.concat(frames)
    guide = (
        "The Euclidean distance between two states' emissions: dark means alike. Orange dots are mutual matches, "
        "white dots parts of a split or merge."
    )
    if frame.height < whole.height:
        guide += f" Only the first {MOST_STATES} states of the first {len(frames)} models are drawn."
    spec = {"concat": panels, "columns": 2}
    return Figure("distance", "Emission distance", guide, frame, spec)


def _series(result: ModelComparison) -> Figure:
    """A cell has a line per partner, so each row is as high as its fullest cell. The last row has the new states."""
    pairs = result.pairs[:_MOST_MODELS]
    states = [fate.match.state for fate in pairs[0].fates[:MOST_STATES]]
    cells = []
    for pair in pairs:
        for row, fate in enumerate(pair.fates[:MOST_STATES]):
            outcome = [] if fate.outcome == "persists" else [f"{fate.outcome}:" if fate.partners else fate.outcome]
            lines = [*outcome, *fate.partners, *(["(uncertain)"] if fate.close else [])]
            cells.append((row, fate.match.state, pair.name, lines, fate.match.emission_distance))
        new_states = [match.state for match in pair.matches.b if match.verdict == "none"]
        cells.append((len(states), _NEW_STATES, pair.name, new_states or ["-"], None))
    table = pl.DataFrame(cells, schema=["row", "state", "model", "lines", "emission_distance"], orient="row")
    table = table.cast({"emission_distance": pl.Float64})

    lines_of_row = table.group_by("row").agg(pl.col("lines").list.len().max()).sort("row")["lines"].to_numpy() + 0.5
    longest = max(len(line) for *_, lines, _ in cells for line in lines)
    width = max(min(150, 560 / len(pairs)), 5 * longest)
    line_height = max(LEAST_FONT / 0.85, min(13, MOST_HEIGHT / lines_of_row.sum(), 2 * width / longest))
    bottoms = np.cumsum(lines_of_row) * line_height
    rows = table["row"].to_numpy()
    frame = table.select("state", "model", "emission_distance", fate=pl.col("lines").list.join("\n")).with_columns(
        top=(bottoms - lines_of_row * line_height)[rows], bottom=bottoms[rows]
    )

    models = [pair.name for pair in pairs]
    color = distance_color(frame)
    top = pixels("top")
    text = {
        "type": "text",
        "fontSize": 0.85 * line_height,
        "lineHeight": line_height,
        "baseline": "top",
        "dy": 0.3 * line_height,
    }
    x = category("model", None, models, axis=label_axis(models, width, across=True) | {"orient": "top"})
    is_dark = f"isValid(datum.emission_distance) && datum.emission_distance < {color['scale']['domain'][1] / 2}"
    ink = {"condition": {"test": is_dark, "value": "white"}, "value": "#222"}
    tips = tooltips(frame, "state", "model", "fate", "emission_distance")
    layers = [
        layer({"type": "rect", "stroke": "white"}, x=x, y=top, y2="bottom", fill=color, tooltip=tips),
        layer(text | {"lineBreak": "\n"}, x=x, y=top, text="fate", color=ink),
        layer(text | {"x": -6, "align": "right"}, where("model", models[0]), y=top, text="state"),
    ]
    guide = (
        "Each cell names the matches of a state of the reference in one model. Dark means that the nearest is alike."
    )
    if len(pairs) < len(result.pairs) or len(states) < len(pairs[0].fates):
        guide += f" Only the first {MOST_STATES} states and {_MOST_MODELS} models are drawn."
    spec = {"width": width * len(pairs), "height": float(bottoms[-1]), "layer": layers}
    subject = f"The rows are the states of {result.names[0]}."
    return Figure("series", "The reference's states in each model", guide, frame, spec, subject=subject)
