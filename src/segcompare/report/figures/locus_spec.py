"""How the locus view is drawn. The parameter `shown` holds its place, and the data `tracks` its layout."""

from collections.abc import Mapping

from segcompare.core.palette import NEUTRAL, RED
from segcompare.report.figures.figure import Spec, category, pixels

GENE = "gene"
_WIDTH = 600
_MOST_LEGEND_ENTRIES = 60
_MOST_GENE_NAMES = 100
_LETTER_WIDTH = 6.5
_SCALE = {"domain": {"expr": "[shown.start / 1e6, shown.end / 1e6]"}, "nice": False, "zero": False}
_AXIS = {"grid": False, "tickCount": 6, "format": ",~f", "title": None}
_X = {"field": "left", "type": "quantitative", "scale": _SCALE, "axis": _AXIS}


def locus_spec(shown: Mapping[str, object], colors: Mapping[str, str], height: float, *, outlined: bool) -> Spec:
    layout = {"data": {"name": "tracks"}, "key": "number", "fields": ["top", "height", "step", "bar", "gain"]}
    placed = [
        {"lookup": "number", "from": layout},
        {"calculate": "datum.top + (datum.gain ? datum.height / 2 : datum.lane * datum.step)", "as": "base"},
        {"calculate": "clamp(-datum.value * datum.gain, -datum.height / 2, datum.height / 2)", "as": "rise"},
        {"calculate": "datum.base + (datum.gain ? datum.rise : datum.bar)", "as": "edge"},
    ]
    return {
        "params": [{"name": "shown", "value": dict(shown)}],
        "width": _WIDTH,
        "height": height,
        "layer": [
            {"transform": placed, "layer": [_bars(colors, outline=int(outlined)), _gene_names()]},
            *_captions(),
            _marker(),
        ],
    }


def _bars(colors: Mapping[str, str], outline: int) -> Spec:
    legend = {
        "orient": "bottom",
        "offset": 36,
        "columns": max(1, min(7, _WIDTH // (30 + 7 * max(map(len, colors))))),
        "symbolLimit": _MOST_LEGEND_ENTRIES,
        "symbolStrokeColor": NEUTRAL,
        "symbolStrokeWidth": 0.5,
    }
    tooltip = [{"field": name, "type": "nominal"} for name in ("track", "place", "kind", "label", "value")]
    has_outline = "!datum.gain && datum.end - datum.start > 6 * datum.least"
    return {
        "transform": [
            {"calculate": "datum.chrom + ':' + datum.start + '-' + datum.end", "as": "place"},
            # Nothing is drawn thinner than a pixel, and a boundary a little wider.
            {
                "calculate": f"(shown.end - shown.start) / {_WIDTH} * (datum.end - datum.start == 1 ? 4 : 1)",
                "as": "least",
            },
            {"calculate": "max(0, datum.least - datum.end + datum.start) / 2", "as": "widening"},
            {"calculate": "(datum.start - datum.widening) / 1e6", "as": "left"},
            {"calculate": "(datum.end + datum.widening) / 1e6", "as": "right"},
        ],
        "mark": {"type": "rect", "clip": True, "stroke": "white"},
        "encoding": {
            "x": _X,
            "x2": {"field": "right"},
            "y": pixels("base"),
            "y2": {"field": "edge"},
            "fill": category("kind", None, list(colors), scale={"range": list(colors.values())}, legend=legend),
            "strokeWidth": {"condition": {"test": has_outline, "value": outline}, "value": 0},
            "tooltip": tooltip,
        },
    }


def _captions() -> list[Spec]:
    """The tracks' names, the place, and all that the figure leaves out."""
    of_tracks = {
        "data": {"name": "tracks"},
        "transform": [{"calculate": "datum.top + datum.height / 2", "as": "middle"}],
    }
    at_middle = {"y": pixels("middle")}
    names = {
        "mark": {"type": "text", "x": -6, "align": "right", "fontSize": 11},
        "encoding": at_middle | {"text": {"field": "track"}},
    }
    not_held = {
        "transform": [{"filter": "!datum.is_held"}],
        "mark": {
            "type": "text",
            "x": _WIDTH / 2,
            "color": RED,
            "text": "not held in this page: it may have changes here",
        },
        "encoding": at_middle,
    }
    heading = (
        "(shown.gene ? shown.gene + ', ' : '') + shown.chrom + ':' + format(shown.start, ',') + '-' + "
        "format(shown.end, ',') + (shown.drawn < shown.tracks ? '; ' + shown.drawn + ' of ' + shown.tracks + ' "
        "tracks' : '') + (shown.is_by_pixel ? '; each pixel shows what is most common there' : '')"
    )
    lines = [
        ({"x": 0, "y": -20, "align": "left", "fontWeight": 600}, heading),
        ({"x": _WIDTH / 2, "y": {"expr": "height + 30"}}, "shown.chrom + ' (Mb)'"),
    ]
    one_line = {"data": {"values": [{"line": 1}]}}
    texts = [one_line | {"mark": {"type": "text", "fontSize": 12, "text": {"expr": text}, **at}} for at, text in lines]
    return [of_tracks | {"layer": [names, not_held]}, *texts]


def _marker() -> Spec:
    """It lies above the tracks, and so hides nothing."""
    return {
        "data": {"values": [{"end": "from"}, {"end": "to"}]},
        "transform": [{"filter": "isValid(shown[datum.end])"}, {"calculate": "shown[datum.end] / 1e6", "as": "left"}],
        "mark": {
            "type": "point",
            "shape": "triangle-down",
            "filled": True,
            "color": "#222",
            "opacity": 1,
            "size": 60,
            "y": -6,
        },
        "encoding": {"x": _X},
    }


def _gene_names() -> Spec:
    return {
        "transform": [
            {"filter": f"datum.kind == '{GENE}' && isValid(datum.label)"},
            {"joinaggregate": [{"op": "count", "as": "genes"}]},
            {"filter": f"datum.genes <= {_MOST_GENE_NAMES} || datum.label == shown.gene"},
            {"calculate": "(max(datum.start, shown.start) + min(datum.end, shown.end)) / 2e6", "as": "left"},
            *_without_colliding_names(),
        ],
        "mark": {"type": "text", "baseline": "top", "dy": 1, "fontSize": 9, "fontStyle": "italic"},
        "encoding": {"x": _X, "y": pixels("edge"), "text": {"field": "label"}},
    }


def _without_colliding_names() -> list[Spec]:
    """A name is left out if it would run into an earlier one of its lane, or into that of the gene that was sought."""
    return [
        {"calculate": f"(datum.left * 1e6 - shown.start) / (shown.end - shown.start) * {_WIDTH}", "as": "pixel"},
        {"calculate": f"{_LETTER_WIDTH} * length(datum.label) / 2", "as": "half"},
        {"calculate": "datum.pixel + datum.half", "as": "name_end"},
        {"calculate": "datum.label == shown.gene ? datum.pixel - datum.half : null", "as": "sought"},
        {"window": [{"op": "lag", "field": "name_end", "as": "previous_end"}], **_in_lane([None, 0])},
        {"window": [{"op": "max", "field": "previous_end", "as": "taken"}], **_in_lane([None, 0])},
        {"window": [{"op": "min", "field": "sought", "as": "reserved"}], **_in_lane([0, None])},
        {"calculate": "!isValid(datum.taken) || datum.taken < datum.pixel - datum.half", "as": "fits_after"},
        {"calculate": "!isValid(datum.reserved) || datum.name_end < datum.reserved", "as": "fits_before"},
        {"filter": "datum.label == shown.gene || (datum.fits_after && datum.fits_before)"},
    ]


def _in_lane(rows: list[int | None]) -> Spec:
    return {"groupby": ["lane"], "sort": [{"field": "pixel"}], "frame": rows, "ignorePeers": True}
