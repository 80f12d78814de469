"""The parts that Vega-Lite specifications are built from. Altair has them too, but is slow to import."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from segcompare.core.palette import NEUTRAL

Spec = dict[str, Any]

DASHED = {"type": "rule", "color": NEUTRAL, "strokeDash": [4, 4]}
LEGEND_BELOW = {"orient": "bottom", "direction": "vertical"}


def layer(mark: Spec, *transforms: Spec, data: str | list[Spec] | None = None, **channels: object) -> Spec:
    """`data` is a data set's name or its rows. A channel that is text names a field."""
    encoding = {name: {"field": own} if isinstance(own, str) else own for name, own in channels.items()}
    source = {"data": {"name" if isinstance(data, str) else "values": data}} if data else {}
    return source | {"transform": list(transforms), "mark": mark, "encoding": encoding}


def calculated(**expressions: str) -> list[Spec]:
    return [{"calculate": expression, "as": name} for name, expression in expressions.items()]


def where(name: str, *values: object) -> Spec:
    return {"filter": {"field": name, "oneOf": list(values)}}


def quantity(name: str, title: str | None = None, **settings: Any) -> Spec:
    return {"field": name, "type": "quantitative", "title": title, **settings}


def pixels(name: str) -> Spec:
    """A field that holds positions in the drawing."""
    return quantity(name, scale=None, axis=None)


def category(name: str, title: str | None, order: Sequence[Any], looks: Sequence[str] = (), **settings: Any) -> Spec:
    """A field whose values appear in the given order. `looks` are their colours or shapes."""
    scale = {"domain": list(order)} | ({"range": list(looks)} if looks else {})
    return {"field": name, "type": "nominal", "title": title, "scale": scale, **settings}


def tooltips(frame: pl.DataFrame, *columns: str) -> list[Spec]:
    """These columns, or else all, each in the format of its type."""
    tips = []
    for name in columns or frame.columns:
        tip = {"field": name, "type": "nominal", "title": name.replace("_", " ")}
        if frame.schema[name].is_numeric():
            tip |= {"type": "quantitative", "format": ",.4~r" if frame.schema[name].is_float() else ","}
        tips.append(tip)
    return tips


def panels_by(name: str, order: Sequence[str], panel: Spec, *, across: bool) -> Spec:
    """A panel for each value of a field. Each has its own scale in the direction in which they follow each other."""
    facet = {"column" if across else "row": {"field": name, "sort": list(order), "title": None}}
    return {"facet": facet, "resolve": {"scale": {"x" if across else "y": "independent"}}, "spec": panel}
