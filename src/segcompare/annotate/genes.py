"""Genes, and which of them lie in changed stretches or beside changed boundaries."""

import numpy as np
import polars as pl

from segcompare.core.arrays import Ints, sum_by
from segcompare.core.chromosomes import Chromosomes, base_of, chromosome_of, position
from segcompare.core.inputs import Transcripts
from segcompare.core.intervals import Intervals, overlaps

PROMOTER_BP = 2_000


class _Parts:
    """The promoters or the bodies of all genes: each gene's are merged, and all are sorted by start."""

    def __init__(self, spans: Intervals, gene: Ints, genes: int) -> None:
        rows = pl.DataFrame({"gene": gene, "start": spans.start, "end": spans.end}).sort("gene", "start")
        reach = pl.col("end").cum_max().shift().over("gene")
        parts = rows.group_by((pl.col("start") > reach).fill_null(True).cum_sum().alias("part"), maintain_order=True)
        merged = parts.agg(pl.first("gene", "start"), pl.max("end")).sort("start", "gene")
        self.spans = Intervals(merged["start"].to_numpy(), merged["end"].to_numpy())
        self.gene: Ints = merged["gene"].to_numpy()
        self.size_of_gene = sum_by(self.gene, self.spans.size, genes)


class Genes:
    """A gene is all transcripts of one name on one chromosome. Its promoter is 2 kb on either side of each start.

    `table` has gene, chrom, start and end, for those on the compared chromosomes, in their order.
    """

    def __init__(self, transcripts: Transcripts, chroms: Chromosomes) -> None:
        spans, rows = chroms.adopt(transcripts.spans, transcripts.chroms)
        chrom = chromosome_of(spans.start)
        minus = transcripts.on_minus_strand[rows]
        table = chroms.frame(spans).with_columns(gene=transcripts.gene[rows]).with_row_index()
        by_gene = table.group_by("chrom", "gene", maintain_order=True)
        genes = by_gene.agg(pl.min("start"), pl.max("end"))
        first_row = table.select(pl.col("index").min().over("chrom", "gene")).to_series().to_numpy()
        gene = np.unique(first_row, return_inverse=True)[1]

        self.chroms = chroms
        self.table = genes.select("gene", "chrom", "start", "end")
        self.bodies = _Parts(spans, gene, genes.height)
        tss = base_of(np.where(minus, spans.end, spans.start))
        around = Intervals(position(chrom, np.maximum(tss - PROMOTER_BP, 0)), position(chrom, tss + PROMOTER_BP))
        self.promoters = _Parts(around, gene, genes.height)

    def names_in(self, regions: pl.DataFrame) -> list[list[str]]:
        """For each region, the genes whose promoter or body it touches, those with the most bases first."""
        spans = self.chroms.spans_of(regions)
        order = np.argsort(spans.start)
        touching = self._touching(spans[order]).group_by("row", "index").agg(bp=pl.col("bp").sum())
        ranked = touching.sort("bp", "index", descending=[True, False])
        names: list[list[str]] = [[] for _ in order]
        rows = order[ranked["row"].to_numpy()].tolist()
        for row, name in zip(rows, self.table["gene"][ranked["index"]].to_list(), strict=True):
            names[row].append(name)
        return names

    def _touching(self, spans: Intervals) -> pl.DataFrame:
        """A row for each overlap: the `row` of the span, the gene's `index`, the bases, and if they are promoter."""
        frames = []
        for parts in (self.promoters, self.bodies):
            row, part, size = overlaps(spans, parts.spans, limited=False)
            frame = pl.DataFrame({"row": row, "index": parts.gene[part], "bp": size})
            frames.append(frame.with_columns(promoter=parts is self.promoters))
        return pl.concat(frames)

    def in_changes(self, changes: pl.DataFrame) -> pl.DataFrame:
        """From sorted stretches with from, to, q and `passes`: how much of each gene changed, and from what to what.

        A gene with stretches that pass is judged by those alone, and comes first.
        """
        touching = self._touching(self.chroms.spans_of(changes))
        touching = touching.hstack(changes.select("from", "to", "q", "passes")[touching["row"]])
        touching = touching.filter(pl.col("passes") == pl.col("passes").max().over("index"))
        bp, in_promoter = pl.col("bp"), pl.col("promoter")
        totals = touching.group_by("index").agg(
            pl.min("q"), pl.first("passes"), promoter_bp=(bp * in_promoter).sum(), body_bp=(bp * ~in_promoter).sum()
        )
        kinds = touching.group_by("index", "promoter", "from", "to").agg(bp.sum())
        kinds = kinds.sort(-bp, "from", "to")
        for part, rows in (("promoter", kinds.filter(in_promoter)), ("body", kinds.filter(~in_promoter))):
            main = rows.unique("index", keep="first").select("index", pl.col("from", "to").name.prefix(f"{part}_"))
            totals = totals.join(main, on="index", how="left")

        index = totals["index"].to_numpy()
        promoter_size, body_size = self.promoters.size_of_gene[index], self.bodies.size_of_gene[index]
        totals = totals.with_columns(
            promoter_share=pl.col("promoter_bp") / promoter_size, body_share=pl.col("body_bp") / body_size
        )
        # A tiny gene changes wholly with any stretch around it, so a body counts as at least a promoter's size.
        amount = pl.col("promoter_share") + pl.col("body_bp") / np.maximum(body_size, 2 * PROMOTER_BP)
        ranked = totals.sort("passes", amount, "body_bp", -pl.col("index"), descending=True)
        details = [f"{part}_{what}" for part in ("promoter", "body") for what in ("share", "bp", "from", "to")]
        return self.table[ranked["index"]].hstack(ranked.select(*details, "q"))

    def beside_boundaries(self, boundaries: pl.DataFrame, flanks: Intervals) -> pl.DataFrame:
        """From boundaries with `position` on the axis, change, strength, q and `passes`, and the domains beside each.

        Each gene there gets its nearest boundary, one that passes if it has any. The nearest genes come first, and
        among the many that span a boundary, those of the strongest.
        """
        order = np.argsort(flanks.start, kind="stable")
        row, part, _ = overlaps(flanks[order], self.bodies.spans, limited=False)
        near = boundaries[order[row]]
        at = near["position"].to_numpy()
        body = self.bodies.spans[part]
        distance = np.maximum(np.maximum(body.start - at, at - body.end), 0)
        near = near.with_columns(index=self.bodies.gene[part], boundary=base_of(at), distance=distance)
        near = near.with_columns(pl.col("q").min().over("index"))
        ranked = near.sort(~pl.col("passes"), "distance", "q", -pl.col("strength"), "index", "boundary")
        ranked = ranked.unique("index", keep="first", maintain_order=True)
        return self.table[ranked["index"]].hstack(ranked.select("change", "boundary", "distance", "q"))
