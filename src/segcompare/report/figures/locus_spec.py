"""How the locus view is drawn. The parameter `shown` holds its place, and the data `tracks` its layout."""

from collections.abc import Mapping

from segcompare.core.palette import NEUTRAL, RED
from segcompare.report.figures.vega import Spec, calculated, category, layer, pixels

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
    heights = calculated(
        base="datum.top + (datum.gain ? datum.height / 2 : datum.lane * datum.step)",
        rise="clamp(-datum.value * datum.gain, -datum.height / 2, datum.height / 2)",
        edge="datum.base + (datum.gain ? datum.rise : datum.bar)",
    )
    placed = [{"lookup": "number", "from": layout}, *heights]
    layers = [{"transform": placed, "layer": [_bars(colors, int(outlined)), _gene_names()]}, *_captions(), _marker()]
    return {"params": [{"name": "shown", "value": dict(shown)}], "width": _WIDTH, "height": height, "layer": layers}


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
    widths = calculated(
        place="datum.chrom + ':' + datum.start + '-' + datum.end",
        # Nothing is drawn thinner than a pixel, and a boundary a little wider.
        least=f"(shown.end - shown.start) / {_WIDTH} * (datum.end - datum.start == 1 ? 4 : 1)",
        widening="max(0, datum.least - datum.end + datum.start) / 2",
        left="(datum.start - datum.widening) / 1e6",
        right="(datum.end + datum.widening) / 1e6",
    )
    at: Spec = {"x": _X, "x2": "right", "y": pixels("base"), "y2": "edge", "tooltip": tooltip}
    fill = category("kind", None, list(colors), list(colors.values()), legend=legend)
    stroke_width = {"condition": {"test": has_outline, "value": outline}, "value": 0}
    return layer({"type": "rect", "clip": True, "stroke": "white"}, *widths, **at, fill=fill, strokeWidth=stroke_width)


def _captions() -> list[Spec]:
    """The tracks' names, the place, and all that the figure leaves out."""
    of_tracks = {"data": {"name": "tracks"}, "transform": calculated(middle="datum.top + datum.height / 2")}
    names = layer({"type": "text", "x": -6, "align": "right", "fontSize": 11}, y=pixels("middle"), text="track")
    warning = {"type": "text", "x": _WIDTH / 2, "color": RED, "text": "not held in this page: it may have changes here"}
    not_held = layer(warning, {"filter": "!datum.is_held"}, y=pixels("middle"))
    heading = (
        "(shown.gene ? shown.gene + ', ' : '') + shown.chrom + ':' + format(shown.start, ',') + '-' + "
        "format(shown.end, ',') + (shown.drawn < shown.tracks ? '; ' + shown.drawn + ' of ' + shown.tracks + ' "
        "tracks' : '') + (shown.is_by_pixel ? '; each pixel shows what is most common there' : '')"
    )
    lines = [
        ({"x": 0, "y": -20, "align": "left", "fontWeight": 600}, heading),
        ({"x": _WIDTH / 2, "y": {"expr": "height + 30"}}, "shown.chrom + ' (Mb)'"),
    ]
    texts = [
        layer({"type": "text", "fontSize": 12, "text": {"expr": text}, **at}, data=[{"line": 1}]) for at, text in lines
    ]
    return [of_tracks | {"layer": [names, not_held]}, *texts]


def _marker() -> Spec:
    """It lies above the tracks, and so hides nothing."""
    arrow = {"type": "point", "shape": "triangle-down", "filled": True, "color": "#222", "opacity": 1, "size": 60}
    at_the_ends = [{"filter": "isValid(shown[datum.end])"}, *calculated(left="shown[datum.end] / 1e6")]
    return layer(arrow | {"y": -6}, *at_the_ends, data=[{"end": "from"}, {"end": "to"}], x=_X)


def _gene_names() -> Spec:
    """A name is left out if it would run into an earlier one of its lane, or into that of the gene that was sought."""
    steps: list[Spec] = [
        {"filter": f"datum.kind == '{GENE}' && isValid(datum.label)"},
        {"joinaggregate": [{"op": "count", "as": "genes"}]},
        {"filter": f"datum.genes <= {_MOST_GENE_NAMES} || datum.label == shown.gene"},
        *calculated(left="(max(datum.start, shown.start) + min(datum.end, shown.end)) / 2e6"),
        *calculated(pixel=f"(datum.left * 1e6 - shown.start) / (shown.end - shown.start) * {_WIDTH}"),
        *calculated(half=f"{_LETTER_WIDTH} * length(datum.label) / 2", name_end="datum.pixel + datum.half"),
        *calculated(sought="datum.label == shown.gene ? datum.pixel - datum.half : null"),
        {"window": [{"op": "lag", "field": "name_end", "as": "previous_end"}], **_in_lane([None, 0])},
        {"window": [{"op": "max", "field": "previous_end", "as": "taken"}], **_in_lane([None, 0])},
        {"window": [{"op": "min", "field": "sought", "as": "reserved"}], **_in_lane([0, None])},
        *calculated(fits_after="!isValid(datum.taken) || datum.taken < datum.pixel - datum.half"),
        *calculated(fits_before="!isValid(datum.reserved) || datum.name_end < datum.reserved"),
        {"filter": "datum.label == shown.gene || (datum.fits_after && datum.fits_before)"},
    ]
    name = {"type": "text", "baseline": "top", "dy": 1, "fontSize": 9, "fontStyle": "italic"}
    return layer(name, *steps, x=_X, y=pixels("edge"), text="label")


def _in_lane(rows: list[int | None]) -> Spec:
    return {"groupby": ["lane"], "sort": [{"field": "pixel"}], "frame": rows, "ignorePeers": True}
