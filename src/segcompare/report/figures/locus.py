"""The locus view: samples, changes, genes and features as tracks along a stretch of the genome.

As a file or a chart it shows the surroundings of the top region. The page also gets the rows to show other places.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from segcompare.annotate.results import GeneResults
from segcompare.core.arrays import Ints
from segcompare.core.chromosomes import chromosome_of, position
from segcompare.core.intervals import Intervals, concatenated, covered_by
from segcompare.core.palette import NEUTRAL
from segcompare.core.prepare import Scope
from segcompare.report.figures.figure import DataTable, Figure, Spec, Widget, category, pixels
from segcompare.report.words.shared import place, with_names_after

MOST_TABLE_ROWS = 10_000
_MOST_ROWS = 130_000
_MOST_GENES = 65_000
_TOP_PLACES = 500
_MOST_LEGEND_ENTRIES = 60
_MOST_GENE_NAMES = 100
_MOST_LANES = 6
_GENE_LANES = 4
_WIDTH = 600
_LETTER_WIDTH = 6.5
_GENE, _FEATURE = "gene", "feature"


@dataclass(frozen=True, eq=False, kw_only=True)
class Track:
    """`kind` gives each span its colour, and `label` more words for its tooltip. Overlapping spans get lanes."""

    name: str
    spans: Intervals
    kind: pl.Series | str
    label: pl.Series | None = None
    is_genes: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Locus:
    """`tables` have their top places first. A place is shown with `flank` bases, or its own size, on either side."""

    scope: Scope
    tracks: Sequence[Track]
    colors: Mapping[str, str]
    tables: Sequence[DataTable]
    flank: int

    def surroundings(self, rows: pl.DataFrame) -> Intervals:
        spans = self.scope.chroms.spans_of(rows)
        flank = np.maximum(spans.size, self.flank)
        return Intervals(np.maximum(spans.start - flank, position(chromosome_of(spans.start))), spans.end + flank)


def locus_figure(
    name: str, guide: str, locus: Locus, gene_results: GeneResults, names_after: Mapping[str, str] | None = None
) -> Figure:
    locus = _with_genes_and_features(locus, gene_results, names_after)
    top = locus.tables[0].rows.head(1)
    first_span = next(track.spans[:1] for track in locus.tracks if len(track.spans))
    window = locus.surroundings(top if top.height else locus.scope.chroms.frame(first_span))
    chrom, start, end = locus.scope.chroms.frame(window).row(0)
    layout = _Layout(locus.tracks)
    rows = layout.rows(locus, window)
    return Figure(
        name=name,
        title="Along the genome",
        guide=guide,
        data=rows,
        spec=_spec(locus, layout, chrom, start, end),
        extra={"tracks": layout.names()},
        data_name=f"{name}_shown",
        leads=True,
        widget=partial(_widget, locus, layout, place(chrom, start, end)),
    )


def _with_genes_and_features(locus: Locus, gene_results: GeneResults, names_after: Mapping[str, str] | None) -> Locus:
    tracks, tables, colors = list(locus.tracks), list(locus.tables), dict(locus.colors)
    for feature in gene_results.given.features:
        tracks.append(Track(name=feature.name, spans=feature.spans, kind=_FEATURE))
        colors[_FEATURE] = "#666666"
    if genes := gene_results.given.genes:
        names = genes.table["gene"][genes.bodies.gene]
        tracks.append(Track(name="genes", spans=genes.bodies.spans, kind=_GENE, label=names, is_genes=True))
        colors[_GENE] = "#222222"
    if gene_results.genes is not None:
        rows = with_names_after(gene_results.genes.head(MOST_TABLE_ROWS), names_after)
        rows = rows.drop("promoter_bp", "body_bp", strict=False)
        rows = rows.select("gene", "chrom", "start", "end", "^q$", pl.exclude("gene", "chrom", "start", "end", "q"))
        tables.append(
            DataTable(
                caption="The most changed genes", rows=rows, file="genes.tsv", rows_in_file=gene_results.genes.height
            )
        )
    return replace(locus, tracks=tracks, tables=tables, colors=colors)


class _Layout:
    """Where each track, and each lane in it, lies from the top, in pixels."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self._tracks = tracks
        self._lanes = [_lanes(track) for track in tracks]
        bar = 22 if len(tracks) <= 8 else 13
        self._lane_heights = []
        self._tops = [0.0]
        for track, lanes in zip(tracks, self._lanes, strict=True):
            count = _GENE_LANES if track.is_genes else int(lanes.max(initial=0)) + 1
            self._lane_heights.append(19.0 if track.is_genes else bar / count**0.6)
            self._tops.append(self._tops[-1] + count * self._lane_heights[-1] + 5)
        self.height = self._tops[-1]

    def names(self) -> pl.DataFrame:
        middles = (np.array(self._tops[:-1]) + self._tops[1:] - 5) / 2
        return pl.DataFrame({"track": [track.name for track in self._tracks], "middle": middles})

    def rows(self, locus: Locus, within: Intervals | None, *, all_genes: bool = False) -> pl.DataFrame:
        frames = []
        for track, lanes, top, lane_height in zip(
            self._tracks, self._lanes, self._tops, self._lane_heights, strict=False
        ):
            kept = np.arange(len(track.spans))
            if within is not None and not (all_genes and track.is_genes and len(kept) <= _MOST_GENES):
                kept = np.flatnonzero(covered_by(track.spans, within))
            upper = (top + lanes[kept] * lane_height).round(1)
            frame = locus.scope.chroms.frame(track.spans[kept]).with_columns(
                track=pl.lit(track.name),
                kind=pl.lit(track.kind) if isinstance(track.kind, str) else track.kind[kept],
                label=pl.lit("") if track.label is None else track.label[kept],
                top=upper,
                bottom=(upper + (5 if track.is_genes else lane_height - 0.5)).round(1),
            )
            frames.append(frame)
        return pl.concat(frames)


def _lanes(track: Track) -> Ints:
    """A domain takes the first lane that is free, the longest of those with one start first."""
    spans = track.spans
    if track.is_genes:
        return np.arange(len(spans)) % _GENE_LANES
    lanes = np.zeros(len(spans), dtype=np.int64)
    if spans.disjoint:
        return lanes
    ends = [0] * _MOST_LANES
    starts_and_ends = np.stack([spans.start, spans.end], axis=1).tolist()
    for row in np.lexsort((-spans.end, spans.start)).tolist():
        start, end = starts_and_ends[row]
        lane = next((lane for lane, taken_until in enumerate(ends) if taken_until <= start), _MOST_LANES - 1)
        ends[lane] = max(ends[lane], end)
        lanes[row] = lane
    return lanes


def _widget(locus: Locus, layout: _Layout, first_place: str) -> Widget:
    """With every row if they are few enough; or else with the surroundings of as many top places as fit."""
    tables, held = list(locus.tables), None
    count = _TOP_PLACES
    size = sum(len(track.spans) for track in locus.tracks)
    while size > _MOST_ROWS and count:
        tables = [replace(table, rows=table.rows.head(count)) for table in locus.tables]
        held = concatenated(*(locus.surroundings(table.rows) for table in tables)).sorted_distinct().merged()
        size = sum(int(np.count_nonzero(covered_by(track.spans, held))) for track in locus.tracks) + _MOST_GENES // 2
        count //= 2
    chroms = locus.scope.chroms
    shown = np.argsort(-locus.scope.lengths, kind="stable")[:1_000]
    data = {
        "rows": layout.rows(locus, held, all_genes=True).head(_MOST_ROWS + _MOST_GENES),
        "held": None if held is None else chroms.frame(held).rows(),
        "lengths": [[chroms.names[chrom], int(locus.scope.lengths[chrom])] for chrom in np.sort(shown)],
        "flank": locus.flank,
        "first": first_place,
    }
    return Widget("locus", data, tables)


def _spec(locus: Locus, layout: _Layout, chrom: str, start: int, end: int) -> Spec:
    scale = {"domain": {"expr": "[shown.start / 1e6, shown.end / 1e6]"}, "nice": False, "zero": False}
    axis = {"grid": False, "tickCount": 6, "format": ",~f", "title": None}
    x = {"field": "left", "type": "quantitative", "scale": scale, "axis": axis}
    legend = {
        "orient": "bottom",
        "offset": 30,
        "columns": max(1, min(7, _WIDTH // (30 + 7 * max(map(len, locus.colors))))),
        "symbolLimit": _MOST_LEGEND_ENTRIES,
        "symbolStrokeColor": NEUTRAL,
        "symbolStrokeWidth": 0.5,
    }
    tooltip = [{"field": name, "type": "nominal"} for name in ("track", "place", "kind", "label")]
    bars = {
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
            "x": x,
            "x2": {"field": "right"},
            "y": pixels("top"),
            "y2": {"field": "bottom"},
            "fill": category(
                "kind", None, list(locus.colors), scale={"range": list(locus.colors.values())}, legend=legend
            ),
            "strokeWidth": {"condition": {"test": "datum.end - datum.start > 6 * datum.least", "value": 1}, "value": 0},
            "tooltip": tooltip,
        },
    }
    gene_names = {
        "transform": [
            {"filter": f"datum.kind == '{_GENE}'"},
            {"joinaggregate": [{"op": "count", "as": "genes"}]},
            {"filter": f"datum.genes <= {_MOST_GENE_NAMES} || datum.label == shown.gene"},
            {"calculate": "(max(datum.start, shown.start) + min(datum.end, shown.end)) / 2e6", "as": "left"},
            *_without_colliding_names(),
        ],
        "mark": {"type": "text", "baseline": "top", "dy": 1, "fontSize": 9, "fontStyle": "italic"},
        "encoding": {"x": x, "y": pixels("bottom"), "text": {"field": "label"}},
    }
    track_names = {
        "data": {"name": "tracks"},
        "mark": {"type": "text", "x": -6, "align": "right", "fontSize": 11},
        "encoding": {"y": pixels("middle"), "text": {"field": "track"}},
    }
    chromosome = {
        "data": {"values": [{"line": 1}]},
        "transform": [{"calculate": "shown.chrom + ' (Mb)'", "as": "title"}],
        "mark": {"type": "text", "x": _WIDTH / 2, "y": layout.height + 30, "fontSize": 12},
        "encoding": {"text": {"field": "title"}},
    }
    target = {
        "data": {"values": [{"end": "from"}, {"end": "to"}]},
        "transform": [{"filter": "isValid(shown[datum.end])"}, {"calculate": "shown[datum.end] / 1e6", "as": "left"}],
        "mark": {"type": "rule", "clip": True, "strokeDash": [3, 3], "color": "#222", "y": 0, "y2": layout.height},
        "encoding": {"x": x},
    }
    return {
        "params": [{"name": "shown", "value": {"chrom": chrom, "start": start, "end": end}}],
        "width": _WIDTH,
        "height": layout.height,
        "layer": [bars, gene_names, track_names, chromosome, target],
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
    return {"groupby": ["top"], "sort": [{"field": "pixel"}], "frame": rows, "ignorePeers": True}
