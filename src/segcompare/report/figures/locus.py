"""The locus view: samples, changes, genes and features as tracks along a stretch of the genome.

As a file or a chart it shows one place, by default the top one. The page also gets the whole tracks.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from segcompare.annotate.genes import Genes
from segcompare.annotate.results import GeneResults
from segcompare.core.chromosomes import chromosome_keys, position
from segcompare.core.intervals import Intervals
from segcompare.core.prepare import Scope
from segcompare.errors import UsageError
from segcompare.report.figures.figure import DataTable, Figure, Widget
from segcompare.report.figures.locus_spec import GENE, locus_spec
from segcompare.report.figures.tracks import GAP, Track, layout, packed_tracks, rows_in
from segcompare.report.words.shared import with_names_after
from segcompare.units import parse_region

MOST_TABLE_ROWS = 250_000
_FEATURE = "feature"

Place = dict[str, str | int]  # The drawn chrom, start and end. A marked place has from and to, and perhaps a gene.


@dataclass(frozen=True, eq=False, kw_only=True)
class Locus:
    """`tables` have their top places first. A place is shown with `flank` bases, or its own size, on either side."""

    name: str = "locus"
    guide: str
    scope: Scope
    tracks: Sequence[Track]
    colors: Mapping[str, str]
    tables: Sequence[DataTable]
    flank: int
    is_of_domains: bool = False  # Neighbours may then have one colour, and need a line between them.
    genes: Genes | None = None

    def surroundings(self, chrom: str, start: int, end: int) -> Place:
        flank = max(end - start, self.flank)
        length = int(self.scope.lengths[self.scope.chroms.names.index(chrom)])
        last = min(end + flank, max(length, end))
        return {"chrom": chrom, "start": max(start - flank, 0), "end": last, "from": start, "to": end}

    def top_place(self) -> Place:
        """That of the first table; or else the middle of the first track."""
        spans = next(track.spans for track in self.tracks if len(track.spans))
        rows = next((table.rows for table in self.tables if table.rows.height), None)
        rows = self.scope.chroms.frame(spans[len(spans) // 2 :][:1]) if rows is None else rows
        return self.surroundings(*rows.select("chrom", "start", "end").row(0))

    def place_of(self, typed: str) -> Place:
        if region := parse_region(typed):
            chrom = int(self.scope.chroms.find(chromosome_keys([region[0]]))[0])
            if chrom < 0:
                raise UsageError(f"{region[0]} is not among the compared chromosomes")
            return {"chrom": self.scope.chroms.names[chrom], "start": region[1], "end": region[2]}
        is_meant = pl.col("gene").str.to_lowercase() == typed.strip().lower()
        if self.genes and (rows := self.genes.table.filter(is_meant | (pl.col("gene_id") == typed)).rows()):
            return self.surroundings(*rows[0][1:4]) | {"gene": rows[0][0]}
        if self.genes and (rows := self.genes.elsewhere.filter(is_meant).rows()):
            raise UsageError(f"{rows[0][0]} is on {rows[0][1]}, which was not compared")
        why = "no gene has that name" if self.genes else "the comparison was given no `genes`"
        raise UsageError(f"{typed!r} is no region such as chr2:176-178Mb, and {why}")


def locus_figure(locus: Locus, gene_results: GeneResults, names_after: Mapping[str, str] | None = None) -> Figure:
    locus = _with_genes_and_features(locus, gene_results, names_after)
    return _figure_at(locus, locus.top_place())


def _figure_at(locus: Locus, place: Place) -> Figure:
    chroms = locus.scope.chroms
    origin = position(np.array([chroms.names.index(str(place["chrom"]))]))
    window = Intervals(origin + int(place["start"]), origin + int(place["end"]))
    sizes = layout(locus.tracks)
    shown = sizes.filter(pl.Series([track.is_shown for track in locus.tracks]))
    shown = shown.with_columns(top=(pl.col("height") + GAP).cum_sum() - pl.col("height") - GAP, is_held=True)
    counts = {"drawn": shown.height, "tracks": sizes.height}
    return Figure(
        name=locus.name,
        title="Along the genome",
        guide=locus.guide,
        data=rows_in(locus.tracks, window, chroms),
        spec=locus_spec(
            place | counts, locus.colors, float((shown["height"] + GAP).sum()), outlined=locus.is_of_domains
        ),
        extra={"tracks": shown},
        data_name=f"{locus.name}_shown",
        widget=partial(_widget, locus, sizes, place),
        at=lambda typed: _figure_at(locus, locus.place_of(typed)),
    )


def _with_genes_and_features(locus: Locus, gene_results: GeneResults, names_after: Mapping[str, str] | None) -> Locus:
    tracks, tables, colors = list(locus.tracks), list(locus.tables), dict(locus.colors)
    for name, spans in gene_results.given.features.items():
        tracks.append(Track(name=name, spans=spans, kind=_FEATURE))
        colors[_FEATURE] = "#666666"
    if genes := gene_results.given.genes:
        spans = genes.chroms.spans_of(genes.table)
        tracks.append(Track(name="genes", spans=spans, kind=GENE, label=genes.table["gene"], style="genes"))
        colors[GENE] = "#222222"
    if gene_results.genes is not None and gene_results.genes.height:
        rows = with_names_after(gene_results.genes.head(MOST_TABLE_ROWS), names_after)
        rows = rows.drop("promoter_bp", "body_bp", strict=False)
        first = ("gene", "chrom", "start", "end", "^q$", "^activity_change$")
        rows = with_groups_joined(rows.select(*first, pl.exclude(*first)))
        tables.append(DataTable("The most changed genes", rows, "genes.tsv", gene_results.genes.height))
    return replace(locus, tracks=tracks, tables=tables, colors=colors, genes=genes)


def with_groups_joined(rows: pl.DataFrame) -> pl.DataFrame:
    """With the two groups in one column, as the page words them."""
    if "group_from" not in rows:
        return rows
    joined = rows.with_columns(group_from=pl.format("{} to {}", "group_from", "group_to"))
    return joined.drop("group_to").rename({"group_from": "groups"})


def _widget(locus: Locus, sizes: pl.DataFrame, first: Place) -> Widget:
    chroms = locus.scope.chroms
    data = {
        "sizes": sizes.with_columns(is_shown=pl.Series([track.is_shown for track in locus.tracks])),
        "packed": packed_tracks(locus.tracks, chroms),
        "gap": GAP,
        "lengths": list(zip(chroms.names, locus.scope.lengths.tolist(), strict=True)),
        "elsewhere": locus.genes.elsewhere if locus.genes else None,
        "flank": locus.flank,
        "first": first,
    }
    return Widget("locus", data, locus.tables, needs=["tracks", "places"])
