"""Parts of scatter plots."""

from collections.abc import Sequence
from itertools import count

import polars as pl

from segcompare.core.arrays import Floats
from segcompare.report.figures.vega import DASHED, Spec, layer, pixels

_LINE = 12
_LETTER = 7.2


def diagonal(low: float, high: float) -> Spec:
    start = {"datum": low, "type": "quantitative"}
    return layer(DASHED, data=[{"line": 1}], x=start, y=start, x2={"datum": high}, y2={"datum": high})


def in_pixels(values: Floats, domain: Sequence[float], size: int) -> Floats:
    return (values - domain[0]) / (domain[1] - domain[0]) * size


def placed_names(names: Sequence[str], x: Floats, y: Floats, width: int, height: int, lift: int = 0) -> pl.DataFrame:
    """From points in pixels. Each name stands `lift` above its point, or as near to that as there is room."""
    boxes = [(left - 4, left + 4, middle) for left, middle in zip(x.tolist(), y.tolist(), strict=True)]
    rows = []
    for name, point_x, point_y in zip(names, x.tolist(), y.tolist(), strict=True):
        size = _LETTER * len(name)
        left = point_x + 10 if point_x + 10 + size < width or point_x < size + 10 else point_x - 10 - size
        heights = (point_y - lift + sign * lines * _LINE / 2 for lines in count() for sign in (-1, 1))
        middle = next(
            middle
            for middle in heights
            if (0 < middle < height or middle > point_y + height)
            and not any(low < left + size and left < high and abs(middle - taken) < _LINE for low, high, taken in boxes)
        )
        boxes.append((left, left + size, middle))
        is_right = left > point_x
        rows.append(
            (name, point_x, point_y, left if is_right else left + size, middle, "left" if is_right else "right")
        )
    schema = {"name": pl.String, **dict.fromkeys(("x", "y", "name_x", "name_y"), pl.Float64), "align": pl.String}
    return pl.DataFrame(rows, schema=schema, orient="row")


def names_layer() -> Spec:
    """It draws the data `names`, which `placed_names` gives."""
    line = {"type": "rule", "color": "#bbb", "strokeWidth": 0.6}
    text = {"type": "text", "fontSize": 10, "color": "#333", "align": {"expr": "datum.align"}}
    lines = layer(line, x=pixels("x"), y=pixels("y"), x2="name_x", y2="name_y")
    return {
        "data": {"name": "names"},
        "layer": [lines, layer(text, x=pixels("name_x"), y=pixels("name_y"), text="name")],
    }
