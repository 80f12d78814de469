"""The figures of two TAD sets."""

from dataclasses import asdict

import numpy as np
import polars as pl

from segcompare.core.palette import BLUE, CHANGE_COLORS, GREEN, NEUTRAL, ORANGE
from segcompare.core.scores import BOUNDARY_F1, DOMAIN_VI, JACCARD_UNTRIMMED, MOC, TAD_SCORES
from segcompare.report.figures.figure import Figure, Spec, category, quantity, tooltips
from segcompare.tads.compare import TadComparison

_MOST_CHROMOSOMES = 60
_MOST_DOMAINS = 80_000
_FIRST_WINDOW_MB = 20
_WIDE = 860


def figures(result: TadComparison) -> list[Figure]:
    chromosomes = result.chromosomes.filter(pl.col("compared_bp").rank("ordinal", descending=True) <= _MOST_CHROMOSOMES)
    note = ""
    if chromosomes.height < result.chromosomes.height:
        note = f" Only the {_MOST_CHROMOSOMES} largest chromosomes are drawn."
    return [
        _chance(result),
        _triangles(result, chromosomes["chrom"].to_list(), note),
        _changes(result),
        _per_chromosome(chromosomes, note),
        _curve(result),
        _sizes(result),
    ]


def _change_color(**settings: object) -> Spec:
    return category("change", "change", list(CHANGE_COLORS), scale={"range": list(CHANGE_COLORS.values())}, **settings)


def _chance(result: TadComparison) -> Figure:
    blank = dict.fromkeys(("expected", "adjusted", "p"))
    scores = [score for score, value in result.scores.items() if value is not None]
    rows = [
        {
            "score": score.name,
            "observed": result.scores[score],
            **(asdict(result.chance[score]) if result.chance else blank),
        }
        for score in scores
    ]
    frame = pl.DataFrame(rows, schema_overrides=dict.fromkeys(blank, pl.Float64))
    shown = ["observed", "expected"] if result.chance else ["observed"]

    def panel(names: list[str], title: str, scale: Spec) -> Spec:
        x = quantity("value", title, scale=scale)
        label = "isValid(datum.adjusted) ? 'adjusted ' + format(datum.adjusted, '.2f') : ''"
        return {
            "width": 520,
            "height": 26 * len(names),
            "transform": [
                {"filter": {"field": "score", "oneOf": names}},
                {"fold": shown, "as": ["kind", "value"]},
                {"calculate": label, "as": "label"},
            ],
            "encoding": {"y": category("score", None, names, axis={"minExtent": 110}), "tooltip": tooltips(frame)},
            "layer": [
                {
                    "mark": {"type": "line", "color": "#ccc", "strokeWidth": 3},
                    "encoding": {"x": x, "detail": {"field": "score"}},
                },
                {
                    "mark": {"type": "circle", "size": 130, "opacity": 1},
                    "encoding": {"x": x, "color": category("kind", None, shown, scale={"range": [BLUE, NEUTRAL]})},
                },
                {
                    "transform": [{"filter": "datum.kind == 'observed'"}],
                    "mark": {"type": "text", "x": 534, "align": "left"},
                    "encoding": {"text": {"field": "label"}},
                },
            ],
        }

    similarities = [score.name for score in scores if not score.distance]
    distances = [score.name for score in scores if score.distance]
    panels = [panel(similarities, "similarity (1 is identical)", {"domain": [0, 1]})]
    panels += [panel(distances, "distance (0 is identical)", {"zero": True})] if distances else []
    guide = "Blue is what the two sets score. " + (
        "Grey is their score with the domains in random order; adjusted is the share of the way on to identical."
        if result.chance
        else "No chance baseline was drawn."
    )
    return Figure(name="chance", title="Observed against chance", guide=guide, data=frame, spec={"vconcat": panels})


def _triangles(result: TadComparison, chroms: list[str], note: str) -> Figure:
    frame = result.domains.select("side", "chrom", "start", "end", "change", pl.col("jaccard_untrimmed"))
    frame = frame.filter(pl.col("chrom").is_in(chroms))
    if frame.height > _MOST_DOMAINS:
        most = _MOST_DOMAINS // len(chroms)
        frame = frame.filter(pl.col("start").rank("ordinal").over("chrom") <= most)
        note += f" Only the first {most:,} domains of each chromosome are drawn."
    first = frame.filter(pl.col("chrom") == frame["chrom"][0])
    low = first["start"].to_numpy().min() / 1e6
    window = [low, min(low + _FIRST_WINDOW_MB, first["end"].to_numpy().max() / 1e6)]
    in_view = "!isValid(window.left) || (datum.right > window.left[0] && datum.left < window.left[1])"
    sizes = {"labelExpr": "format(abs(datum.value), ',~f')", "tickCount": 8, "zindex": 1}
    sizes["gridColor"] = {"condition": {"test": "datum.value == 0", "value": "#333"}, "value": "transparent"}
    detail = {
        "width": _WIDE,
        "height": 300,
        "transform": [
            {"filter": in_view},
            {"calculate": "[datum.left, (datum.left + datum.right) / 2, datum.right]", "as": "x"},
            {"calculate": "[0, (datum.right - datum.left) * (datum.side == 'a' ? 1 : -1), 0]", "as": "y"},
            {"flatten": ["x", "y"]},
        ],
        "mark": {
            "type": "area",
            "clip": True,
            "fillOpacity": 0.3 if result.scores[DOMAIN_VI] is None else 0.75,
            "strokeWidth": 1,
        },
        "encoding": {
            "x": quantity(
                "x",
                "position (Mb)",
                scale={"domain": {"param": "window"}, "nice": False, "zero": False},
                axis={"grid": False},
            ),
            "y": quantity("y", "domain size (Mb): A above, B below", stack=None, axis=sizes),
            "fill": _change_color(legend={"orient": "top", "title": None}),
            "stroke": _change_color(legend={"orient": "top", "title": None}),
            "detail": [{"field": "side"}, {"field": "start"}, {"field": "end"}],
            "tooltip": tooltips(frame),
        },
    }
    brush = {
        "type": "interval",
        "encodings": ["x"],
        "mark": {"fill": "#000", "fillOpacity": 0.2, "stroke": "#000", "strokeWidth": 2},
    }
    overview = {
        "width": _WIDE,
        "height": 40,
        "params": [{"name": "window", "select": brush, "value": {"x": window}}],
        "mark": "rect",
        "encoding": {
            "x": quantity("left", "the whole chromosome (Mb)", scale={"nice": False}, axis={"grid": False}),
            "x2": {"field": "right"},
            "y": category("side", None, "ab", axis={"labelExpr": "upper(datum.value)"}),
            "fill": _change_color(legend={"orient": "top", "title": None}),
        },
    }
    picker = {"input": "select", "options": chroms, "name": "Show "}
    spec = {
        "title": {"text": {"expr": "'Chromosome ' + chromosome"}, "anchor": "start"},
        "params": [{"name": "chromosome", "value": first["chrom"][0], "bind": picker}],
        "transform": [
            {"filter": "datum.chrom === chromosome"},
            {"calculate": "datum.start / 1e6", "as": "left"},
            {"calculate": "datum.end / 1e6", "as": "right"},
        ],
        "vconcat": [detail, overview],
    }
    guide = (
        "A's domains point up and B's down, coloured by what became of them. Drag on the strip below to choose a "
        f"stretch, and scroll over it to zoom.{note}"
    )
    return Figure(
        name="domains",
        title="The two sets along a chromosome",
        draws_all_rows=False,
        guide=guide,
        data=frame,
        spec=spec,
    )


def _changes(result: TadComparison) -> Figure:
    frame = pl.DataFrame({"change": list(result.changes), "groups": list(result.changes.values())})
    spec = {
        "width": 520,
        "height": 170,
        "encoding": {
            "y": category("change", None, list(result.changes)),
            "x": quantity("groups", "groups of linked domains", axis={"tickMinStep": 1, "tickCount": 6}),
            "tooltip": tooltips(frame),
        },
        "layer": [
            {"mark": "bar", "encoding": {"color": _change_color(legend=None)}},
            {"mark": {"type": "text", "align": "left", "dx": 4}, "encoding": {"text": quantity("groups", format=",")}},
        ],
    }
    guide = "Read from A to B: a split is one domain of A that is several in B, and counts once."
    return Figure(name="changes", title="What became of the domains", guide=guide, data=frame, spec=spec)


def _per_chromosome(frame: pl.DataFrame, note: str) -> Figure:
    chroms = frame["chrom"].to_list()
    names = [score.name for score in TAD_SCORES if frame[score.name].count()]
    drawn = [score.name for score in (JACCARD_UNTRIMMED, BOUNDARY_F1, MOC, DOMAIN_VI) if score.name in names]
    spec = {
        "transform": [{"fold": drawn, "as": ["score", "value"]}],
        "facet": {"column": {"field": "score", "sort": drawn, "title": None}},
        "resolve": {"scale": {"x": "independent"}},
        "spec": {
            "width": 180,
            "height": 15 * len(chroms),
            "mark": {"type": "circle", "size": 55, "color": BLUE, "opacity": 1},
            "encoding": {
                "y": category("chrom", None, chroms, axis={"grid": True}),
                "x": quantity("value", axis={"tickCount": 5}),
                "tooltip": tooltips(frame, "chrom", *names),
            },
        },
    }
    guide = f"A chromosome that stands out may be rearranged, or cut short. Each score has its own axis.{note}"
    return Figure(name="chromosomes", title="Scores per chromosome", guide=guide, data=frame, spec=spec)


def _curve(result: TadComparison) -> Figure:
    frame = pl.DataFrame([point.record() for point in result.boundary_curve])
    lines = ["boundary_f1", "share_a", "share_b"]
    legend = {"labelExpr": "datum.value == 'share_a' ? 'of A' : datum.value == 'share_b' ? 'of B' : 'F1'"}
    spec = {
        "width": 520,
        "height": 220,
        "transform": [{"fold": lines, "as": ["line", "share"]}, {"calculate": "datum.tolerance / 1000", "as": "kb"}],
        "mark": {"type": "line", "point": True},
        "encoding": {
            "x": quantity(
                "kb", "tolerance (kb)", axis={"values": (frame["tolerance"] / 1000).to_list(), "format": ",~f"}
            ),
            "y": quantity("share", "share of boundaries matched", scale={"domain": [0, 1]}),
            "color": category("line", None, lines, scale={"range": [GREEN, BLUE, ORANGE]}, legend=legend),
            "tooltip": tooltips(frame),
        },
    }
    guide = "Boundaries matched one to one at 0 to 5 bins. A steep first step means that many differ by a single bin."
    return Figure(name="boundaries", title="Boundary matching by tolerance", guide=guide, data=frame, spec=spec)


def _sizes(result: TadComparison) -> Figure:
    size = (result.domains["end"] - result.domains["start"]).to_numpy()
    of_a = (result.domains["side"] == "a").to_numpy()
    points = np.unique(np.quantile(size, np.linspace(0, 1, 201), method="nearest"))
    frame = pl.concat(
        pl.DataFrame(
            {"side": side, "size_bp": points, "share_up_to": np.sort(own).searchsorted(points, "right") / len(own)}
        )
        for side, own in (("A", size[of_a]), ("B", size[~of_a]))
    )
    spec = {
        "width": 520,
        "height": 220,
        "mark": {"type": "line", "interpolate": "step-after", "point": {"size": 10}},
        "encoding": {
            "x": quantity(
                "size_bp", "domain size (bp, log scale)", scale={"type": "log", "nice": False}, axis={"format": "~s"}
            ),
            "y": quantity("share_up_to", "share of domains up to this size", scale={"domain": [0, 1]}),
            "color": category("side", None, "AB", scale={"range": [BLUE, ORANGE]}),
            "tooltip": tooltips(frame),
        },
    }
    guide = "The curve further left has the smaller domains. Sets that differ here score lower for that alone."
    return Figure(name="sizes", title="Domain sizes", guide=guide, data=frame, spec=spec)
