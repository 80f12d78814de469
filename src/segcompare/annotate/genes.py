"""Genes, and which of them lie in changed stretches or beside changed boundaries."""

import numpy as np
import polars as pl

from segcompare.core.arrays import Floats, Ints, Mask, ratio, sum_by
from segcompare.core.chromosomes import Chromosomes, base_of, chromosome_of, position
from segcompare.core.inputs import Transcripts
from segcompare.core.intervals import Intervals, overlaps, weighted_sums
from segcompare.errors import InputError
from segcompare.limits import MAX_GENE_BASES
from segcompare.units import format_bp

PROMOTER_BP = 2_000
_BASES_AT_A_TIME = 2 * 10**9


def _overlapping_groups(spans: Intervals, owner: Ints) -> Ints:
    """A number for each interval, which those of one owner share where they overlap or touch, in a chain."""
    rows = pl.DataFrame({"owner": owner, "start": spans.start, "end": spans.end}).with_row_index()
    rows = rows.sort("owner", "start")
    reach = pl.col("end").cum_max().shift().over("owner")
    rows = rows.with_columns(group=(pl.col("start") > reach).fill_null(True).cum_sum())
    return rows.sort("index")["group"].to_numpy().astype(np.int64)


class GeneParts:
    """The promoters or the bodies of all genes: each gene's are merged, and all are sorted by start."""

    def __init__(self, spans: Intervals, gene: Ints, genes: int) -> None:
        rows = pl.DataFrame(
            {"gene": gene, "start": spans.start, "end": spans.end, "part": _overlapping_groups(spans, gene)}
        )
        merged = rows.group_by("part").agg(pl.min("gene", "start"), pl.max("end")).sort("start", "gene")
        self.spans = Intervals(merged["start"].to_numpy(), merged["end"].to_numpy())
        self.gene: Ints = merged["gene"].to_numpy()
        self.size_of_gene = sum_by(self.gene, self.spans.size, genes)

    def rows_of(self, genes: Ints) -> Ints:
        """The parts of consecutive genes, by gene."""
        rows = np.flatnonzero((self.gene >= genes[0]) & (self.gene <= genes[-1]))
        return rows[np.argsort(self.gene[rows], kind="stable")]

    def mean_of(self, spans: Intervals, values: Floats) -> Floats:
        """For each gene, the mean of the values of disjoint spans over its bases; NaN where they cover none."""
        weighted, bases = weighted_sums(self.spans, spans, values)
        genes = len(self.size_of_gene)
        return ratio(np.bincount(self.gene, weighted, genes), np.bincount(self.gene, bases, genes))


class Genes:
    """A gene is the transcripts of one id on one chromosome; without ids, those of one name that overlap.

    Its promoter is 2 kb on either side of each start. `table` has gene, chrom, start, end and gene_id, for the genes
    on the compared chromosomes, in their order. `elsewhere` has gene and chrom for the others.
    """

    def __init__(self, transcripts: Transcripts, chroms: Chromosomes) -> None:
        spans, rows = chroms.move_here(transcripts.spans, transcripts.chroms)
        chrom = chromosome_of(spans.start)
        table = chroms.frame(spans).with_columns(gene=transcripts.gene[rows], gene_id=transcripts.gene_id[rows])
        copy = pl.Series(_overlapping_groups(spans, table["gene"].rank("dense").to_numpy()))
        has_id = (pl.col("gene_id") != pl.col("gene")).fill_null(False)  # UCSC's GTF files repeat the name as the id.
        table = table.with_columns(copy=pl.when(~has_id).then(copy)).with_row_index()
        first_row = table.select(pl.col("index").min().over("chrom", "gene_id", "copy")).to_series().to_numpy()
        gene = np.unique(first_row, return_inverse=True)[1]
        by_gene = table.group_by(pl.Series("number", gene), maintain_order=True)
        genes = by_gene.agg(pl.first("gene", "chrom", "start"), pl.max("end"), pl.first("gene_id"))

        is_elsewhere = (chroms.find(transcripts.chroms.keys) < 0)[chromosome_of(transcripts.spans.start)]
        elsewhere = transcripts.chroms.frame(transcripts.spans[is_elsewhere])
        self.elsewhere = elsewhere.select(transcripts.gene.filter(is_elsewhere).alias("gene"), "chrom").unique(
            maintain_order=True
        )
        self.chroms = chroms
        self.table = genes.drop("number")
        self.bodies = GeneParts(spans, gene, genes.height)
        if self.bodies.spans.total > MAX_GENE_BASES:
            raise InputError(
                f"{transcripts.origin.file}: its genes add up to {format_bp(self.bodies.spans.total)}, over the limit "
                f"of {format_bp(MAX_GENE_BASES)}; check that the rows are genes, and leave out the very long ones"
            )
        tss = base_of(np.where(transcripts.on_minus_strand[rows], spans.end, spans.start))
        around = Intervals(position(chrom, np.maximum(tss - PROMOTER_BP, 0)), position(chrom, tss + PROMOTER_BP))
        self.promoters = GeneParts(around, gene, genes.height)

    @property
    def is_nested(self) -> Mask:
        """The genes that lie inside a longer one, and so share its states."""
        spans = self.chroms.spans_of(self.table)
        return np.append(False, np.maximum.accumulate(spans.end)[:-1] > spans.end[1:])[: len(spans)]

    @property
    def body_weight(self) -> Floats:
        """A tiny gene changes wholly with any stretch around it. So a body counts fully from a promoter's size on."""
        return np.minimum(self.bodies.size_of_gene / (2 * PROMOTER_BP), 1)

    def mean_of(self, spans: Intervals, values: Floats) -> Floats:
        """For each gene, the mean of the values in its promoter and in its body."""
        return (self.promoters.mean_of(spans, values) + self.bodies.mean_of(spans, values)) / 2

    def with_columns_of(self, index: pl.Series, columns: pl.DataFrame) -> pl.DataFrame:
        """The rows of genes.tsv for the genes with these numbers."""
        return self.table[index].hstack(columns).select(pl.exclude("gene_id"), "gene_id")

    def names_in(self, regions: pl.DataFrame) -> pl.Series:
        """For each region, the genes whose promoter or body it touches, those with the most bases first."""
        spans = self.chroms.spans_of(regions)
        order = np.argsort(spans.start)
        touching = (
            self._touching(spans[order], np.ones(self.table.height, dtype=bool))
            .group_by("row", "index")
            .agg(bp=pl.col("bp").sum())
        )
        ranked = touching.sort("bp", "index", descending=[True, False])
        named = pl.DataFrame({"region": order[ranked["row"].to_numpy()], "genes": self.table["gene"][ranked["index"]]})
        lists = named.group_by("region").agg("genes")
        each = pl.DataFrame({"region": np.arange(len(order))}).join(lists, "region", how="left", maintain_order="left")
        return each["genes"].fill_null([])

    def batches(self) -> list[Mask]:
        """The genes in sets of limited length, so that the overlaps of each fit in memory."""
        batch = np.cumsum(self.bodies.size_of_gene + self.promoters.size_of_gene) // _BASES_AT_A_TIME
        return [batch == number for number in range(int(batch.max(initial=0)) + 1)]

    def _touching(self, spans: Intervals, chosen: Mask) -> pl.DataFrame:
        """A row for each overlap: the `row` of the span, the gene's `index`, the bases, and if they are promoter."""
        frames = []
        for parts in (self.promoters, self.bodies):
            own = chosen[parts.gene]
            row, part, size = overlaps(spans, parts.spans[own], limited=False)
            frame = pl.DataFrame({"row": row, "index": parts.gene[own][part], "bp": size})
            frames.append(frame.with_columns(promoter=parts is self.promoters))
        return pl.concat(frames)

    def in_changes(self, changes: pl.DataFrame, activity_change: Floats, *, by_activity: bool) -> pl.DataFrame:
        """From sorted stretches with from and to: how much of each gene changed, and from what to what.

        The genes that touch a change are listed; or, `by_activity`, all that have one, ranked by its size.
        """
        spans = self.chroms.spans_of(changes)
        totals = pl.concat(self._changed(changes, self._touching(spans, batch)) for batch in self.batches())
        if by_activity:
            with_value = pl.DataFrame({"index": np.flatnonzero(~np.isnan(activity_change))})
            totals = with_value.join(totals, "index", how="left").with_columns(
                pl.col("promoter_bp", "body_bp").fill_null(0)
            )
        index = totals["index"].to_numpy()
        promoter_size, body_size = self.promoters.size_of_gene[index], self.bodies.size_of_gene[index]
        totals = totals.with_columns(
            promoter_share=pl.col("promoter_bp") / promoter_size,
            body_share=pl.col("body_bp") / body_size,
            activity_change=pl.Series(activity_change[index], nan_to_null=True),
        )
        amount = (pl.col("promoter_share") + pl.col("body_share") * self.body_weight[index]).round(9)
        activity = pl.col("activity_change").abs()
        keys = [activity] if by_activity else [amount, activity.fill_null(0)]
        ranked = totals.sort(*keys, pl.lit(pl.Series(body_size)), -pl.col("index"), descending=True)
        details = [f"{part}_{what}" for part in ("promoter", "body") for what in ("share", "bp", "from", "to")]
        return self.with_columns_of(ranked["index"], ranked.select(*details, "activity_change"))

    def _changed(self, changes: pl.DataFrame, touching: pl.DataFrame) -> pl.DataFrame:
        touching = touching.hstack(changes.select("from", "to")[touching["row"]])
        bp, in_promoter = pl.col("bp"), pl.col("promoter")
        totals = touching.group_by("index").agg(promoter_bp=(bp * in_promoter).sum(), body_bp=(bp * ~in_promoter).sum())
        kinds = touching.group_by("index", "promoter", "from", "to").agg(bp.sum())
        kinds = kinds.sort(-bp, "from", "to")
        for part, rows in (("promoter", kinds.filter(in_promoter)), ("body", kinds.filter(~in_promoter))):
            main = rows.unique("index", keep="first").select("index", pl.col("from", "to").name.prefix(f"{part}_"))
            totals = totals.join(main, on="index", how="left")
        return totals

    def beside_boundaries(self, boundaries: pl.DataFrame, flanks: Intervals, tolerance: int) -> pl.DataFrame:
        """From boundaries with `position` on the axis, change, amount, q and `passes`, and the domains beside each.

        Each gene there gets its nearest boundary, one that passes if it has any. Genes are ranked by the distance of
        their promoter, as long bodies reach a boundary by chance. Within the tolerance, the strongest change is first.
        """
        order = np.argsort(flanks.start, kind="stable")
        row, part, _ = overlaps(flanks[order], self.bodies.spans, limited=False)
        near = boundaries[order[row]]
        body = self.bodies.spans[part]
        near = near.with_columns(index=self.bodies.gene[part], start=body.start, end=body.end)
        at = pl.col("position")
        to_part = pl.max_horizontal(pl.col("start") - at, at - pl.col("end"), 0)
        near = near.with_columns(distance=to_part).drop("start", "end")
        near = near.sort(~pl.col("passes"), "distance", -pl.col("amount"), "position")
        near = near.unique("index", keep="first", maintain_order=True)

        spans = self.promoters.spans
        promoters = pl.DataFrame({"index": self.promoters.gene, "start": spans.start, "end": spans.end})
        near = near.join(promoters, "index").with_columns(promoter_distance=to_part)
        beyond_tolerance = pl.col("promoter_distance").clip(tolerance)
        ranked = near.sort(~pl.col("passes"), beyond_tolerance, -pl.col("amount"), "promoter_distance", "index")
        ranked = ranked.unique("index", keep="first", maintain_order=True)
        ranked = ranked.with_columns(boundary=base_of(ranked["position"].to_numpy()))
        columns = ranked.select("change", "boundary", "distance", "q", "promoter_distance")
        return self.with_columns_of(ranked["index"], columns)
