"""Where the bases of A's states go in B."""

import numpy as np
import polars as pl

from segcompare.core.arrays import Floats, Ints
from segcompare.core.inputs import label_column
from segcompare.core.palette import NEUTRAL, drawn_colors, known_colors
from segcompare.report.figures.figure import MOST_HEIGHT, Figure
from segcompare.report.figures.vega import Spec, calculated, layer, pixels, tooltips, where
from segcompare.states.compare import StateComparison
from segcompare.units import format_bp

_WIDTH = 400
_BAR = 14
_SMALLEST_SHARE = 0.03
_SCALE_NOTE = "Bar height follows the square root of a state's bases; a ribbon's end is its share of that state."


def sankey(result: StateComparison, rows: Ints, columns: Ints, note: str) -> Figure:
    """Of these states of A and of B. B's face their partners and, lacking colours of their own, take theirs."""
    evidence = result.evidence
    labels = evidence.labels_a, evidence.labels_b
    sizes = evidence.bases_a, evidence.bases_b
    row_of = {label: row for row, label in enumerate(evidence.labels_a)}
    partner_row = np.array([row_of.get(match.match or "", -1) for match in result.matches.b])
    rows = rows[evidence.bases_a[rows] > 0]
    columns = columns[evidence.bases_b[columns] > 0]
    columns = columns[np.argsort(partner_row[columns], kind="stable")]
    flows = evidence.overlap_bp[np.ix_(rows, columns)]
    height = max(min(MOST_HEIGHT, 24 * max(flows.shape)), 380, 14 * max(flows.shape))
    line = min(13, 0.6 * height / max(flows.shape))

    colors = [drawn_colors(labels[0], result.a.colors), drawn_colors(labels[1], result.b.colors)]
    if not known_colors(labels[1], result.b.colors):
        colors[1] = [
            colors[0][row_of[match.counterpart]] if match.counterpart else NEUTRAL for match in result.matches.b
        ]

    row, column = np.nonzero(flows)
    ribbons = {"overlap_bp": flows[row, column]}
    bars = []
    for side, (name, states, own) in enumerate((("a", rows, row), ("b", columns, column))):
        size = sizes[side][states]
        top, bar = _stacked(np.sqrt(size), height, line)
        share = ribbons["overlap_bp"] / size[own]
        bottom = top[own] + bar[own] * flows.cumsum(axis=1 - side)[row, column] / size[own]
        ribbons |= {f"share_of_{name}": share, f"top_{name}": bottom - bar[own] * share, f"bottom_{name}": bottom}
        named = {
            "side": name,
            "state": [labels[side][at] for at in states],
            "color": [colors[side][at] for at in states],
        }
        bars.append(
            pl.DataFrame(named | {"bases": size, "size": list(map(format_bp, size)), "top": top, "bottom": top + bar})
        )
    states_of = {"state_a": label_column(labels[0], rows[row]), "state_b": label_column(labels[1], columns[column])}
    frame = pl.DataFrame(states_of | ribbons | {"color": [colors[0][at] for at in rows[row]]})
    frame = frame.filter(pl.max_horizontal("share_of_a", "share_of_b") >= _SMALLEST_SHARE)

    guide = (
        f"Each ribbon carries bases from a state on the left to a state on the right. {_SCALE_NOTE} Ribbons under "
        f"{_SMALLEST_SHARE:.0%} of both their states are left out.{note}"
    )
    nodes = pl.concat(bars)
    spec = _spec(frame, nodes, height, line, result.names)
    return Figure("sankey", "How the states overlap", guide, frame, spec, subject=_SCALE_NOTE, extra={"bars": nodes})


def _stacked(weights: Floats, height: int, line: float) -> tuple[Floats, Floats]:
    """The top and height of each bar, with room for every label."""
    gap = 0.3 * line
    bar = weights / weights.sum() * (height - 0.5 * (line + gap) * len(weights))
    for _ in range(20):
        slot = np.maximum(bar, line) + gap
        bar = bar * height / slot.sum()
    return np.cumsum(slot) - (slot + bar) / 2, bar


def _spec(ribbons: pl.DataFrame, bars: pl.DataFrame, height: int, line: float, names: list[str]) -> Spec:
    color = {"field": "color", "type": "nominal", "scale": None}
    bends = [_BAR, _WIDTH * 0.35, _WIDTH * 0.65, _WIDTH - _BAR]
    ends = {y: f"datum.x < {_WIDTH / 2} ? datum.{y}_a : datum.{y}_b" for y in ("top", "bottom")}
    upright: Spec = {"y": pixels("top"), "y2": "bottom", "fill": color}
    flow = layer(
        {"type": "area", "interpolate": "basis", "opacity": 0.55, "strokeWidth": 0.4},
        *calculated(x=str(bends)),
        {"flatten": ["x"]},
        *calculated(**ends),
        **upright,
        x=pixels("x"),
        stroke=color | {"condition": {"test": "luminance(datum.color) > 0.8", "value": "#777"}},
        detail=[{"field": "state_a"}, {"field": "state_b"}],
        tooltip=tooltips(ribbons, "state_a", "state_b", "overlap_bp", "share_of_a", "share_of_b"),
    )
    headings = [
        {"name": names[0], "x": _WIDTH * 0.3, "align": "right"},
        {"name": names[1], "x": _WIDTH * 0.7, "align": "left"},
    ]
    heading = {"type": "text", "y": -10, "fontWeight": 600, "align": {"expr": "datum.align"}}
    layers = [flow, layer(heading, data=headings, x=pixels("x"), text="name")]
    labels = calculated(middle="(datum.top + datum.bottom) / 2", label="datum.state + '  (' + datum.size + ')'")
    for side, left, align, label_at in (("a", 0, "right", -6), ("b", _WIDTH - _BAR, "left", _WIDTH + 6)):
        bar = {"type": "rect", "x": left, "x2": left + _BAR, "stroke": "#333", "strokeWidth": 0.6}
        text = {"type": "text", "x": label_at, "align": align, "fontSize": min(11, 1.1 * line)}
        layers.append(layer(bar, where("side", side), data="bars", **upright, tooltip=tooltips(bars, "state", "bases")))
        layers.append(layer(text, where("side", side), *labels, data="bars", y=pixels("middle"), text="label"))
    return {"width": _WIDTH, "height": height, "layer": layers}
