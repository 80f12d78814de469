"""The figures of models compared by their emissions."""

import polars as pl

from segcompare.report.figures.figure import (
    MOST_STATES,
    Figure,
    Spec,
    category,
    cell_size,
    distance_color,
    heatmap,
    label_axis,
    match_marks,
    tooltips,
    with_matches,
)
from segcompare.states.models import ModelComparison

_MOST_CELLS = 40_000


def figures(result: ModelComparison) -> list[Figure]:
    return [_series(result), _distance(result)] if len(result.names) > 2 else [_distance(result)]


def _states(column: pl.Series) -> list[str]:
    return column.unique(maintain_order=True).head(MOST_STATES).to_list()


def _distance(result: ModelComparison) -> Figure:
    tables = [with_matches(pair.pair_table(), pair.matches) for pair in result.pairs]
    whole = pl.concat(tables)
    rows = _states(whole["state_a"])
    frames: list[pl.DataFrame] = []
    panels: list[Spec] = []
    for pair, table in zip(result.pairs, tables, strict=True):
        columns = _states(table["state_b"])
        frame = table.filter(pl.col("state_a").is_in(rows), pl.col("state_b").is_in(columns))
        if sum(drawn.height for drawn in frames) + frame.height > _MOST_CELLS:
            break
        panel = heatmap(frame, (result.names[0], rows), (pair.name, columns), distance_color(whole))
        panel["layer"].append(match_marks(cell_size(len(rows), len(columns))))
        panels.append(panel | {"transform": [{"filter": f"datum.model === models[{len(panels)}]"}]})
        frames.append(frame)
    frame = pl.concat(frames)
    guide = (
        "The Euclidean distance between two states' emissions: dark means alike. Orange dots are mutual matches, "
        "white dots parts of a split or merge."
    )
    if frame.height < whole.height:
        guide += f" Only the first {MOST_STATES} states of the first {len(frames)} models are drawn."
    spec = {"params": [{"name": "models", "value": result.names[1:]}], "vconcat": panels}
    return Figure(name="distance", title="Emission distance", guide=guide, data=frame, spec=spec)


def _series(result: ModelComparison) -> Figure:
    fates = pl.concat(pair.fate_table() for pair in result.pairs)
    rows = _states(fates["state"])
    models = result.names[1 : MOST_STATES + 1]
    frame = fates.filter(pl.col("state").is_in(rows), pl.col("model").is_in(models))
    step = min(26, cell_size(len(rows)) + 3)
    color = distance_color(frame)
    width = min(130, max(40, 900 // len(models)))
    words = (
        "datum.fate == 'vanishes' ? 'vanishes' : (datum.fate == 'persists' ? '' : datum.fate + ': ') + datum.partners"
    )
    on_dark = {"test": f"datum.emission_distance < {color['scale']['domain'][1] / 2}", "value": "white"}
    spec = {
        "width": width * len(models),
        "height": step * len(rows),
        "transform": [{"calculate": words, "as": "label"}],
        "encoding": {
            "y": category("state", result.names[0], rows, axis=label_axis(rows, step, across=False)),
            "x": category("model", None, models, axis=label_axis(models, width, across=True) | {"orient": "top"}),
            "tooltip": tooltips(frame),
        },
        "layer": [
            {"mark": {"type": "rect", "stroke": "white"}, "encoding": {"fill": color}},
            {
                "mark": {"type": "text", "fontSize": 11, "limit": width - 4},
                "encoding": {"text": {"field": "label"}, "color": {"condition": on_dark, "value": "#222"}},
            },
        ],
    }
    guide = (
        "Each cell names the partners of a state of the reference in one model. Dark means that the nearest is alike."
    )
    if frame.height < fates.height:
        guide += f" Only the first {MOST_STATES} states and models are drawn."
    return Figure(name="series", title="The reference's states in each model", guide=guide, data=frame, spec=spec)
