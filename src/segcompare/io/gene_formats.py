"""The formats of gene files. Each gives a row per transcript, with its gene as the label, and its strand."""

import re

import polars as pl

from segcompare.core.options import ReadOptions
from segcompare.io.columns import interval_columns
from segcompare.io.layout import Format, Layout, gff_attribute, is_gff, pick, pick_intervals
from segcompare.io.table import Table, text

_PARTS = r"exon|CDS|\w*UTR|\w*utr|\w+_codon|Selenocysteine"
_PART_LINE = re.compile(rf"\n[^\t\n]*\t[^\t\n]*\t(?:{_PARTS})\t[^\n]*".encode())
_NAME = ("gene_name", "genename", "symbol", "gene_symbol", "gene name", "name2", "gene", "name", "gene_id")


def without_exons(lines: bytes) -> bytes:
    """Nine tenths of a GTF file are the parts of transcripts. Their lines are left empty, so that the numbers stay."""
    has_transcripts = b"\ttranscript\t" in lines or b"\tmRNA\t" in lines
    return _PART_LINE.sub(b"\n", lines) if has_transcripts else lines


def _gff(table: Table, _: ReadOptions) -> Layout:
    """A transcript names its gene itself, as in GTF, or through its parent, as in GFF3."""
    kind = text(2)
    columns = {"chrom": 0, "start": 3, "end": 4, "strand": 6}
    own_name = gff_attribute("gene_name", "gene")
    if not any(re.search("gene|transcript|RNA", value) for value in table.column(2)) and "exon" in table.column(2):
        label = pl.coalesce(own_name, gff_attribute("gene_id"))
        exons = pick(table, kind == "exon", **columns, label=label, transcript=gff_attribute("transcript_id"))
        positions = pl.col("start", "end").cast(pl.Int64, strict=False)
        exons = exons.with_columns(positions)
        transcripts = exons.group_by("chrom", "strand", "label", "transcript", maintain_order=True)
        return Layout(rows=transcripts.agg(pl.min("line", "start"), pl.max("end")), coordinates="1-based")

    is_gene = kind.str.ends_with("gene")
    gene_name = pl.coalesce(own_name, pl.when(is_gene).then(gff_attribute("name")), gff_attribute("gene_id"))
    keep = is_gene | kind.str.contains("transcript$|RNA$")
    rows = pick(
        table, keep, **columns, is_gene=is_gene, name=gene_name, id=gff_attribute("id"), parent=gff_attribute("parent")
    )
    genes = rows.filter("is_gene").select(parent="id", of_parent=pl.coalesce("name", "id"))
    named = rows.join(genes.unique("parent", keep="first"), on="parent", how="left", maintain_order="left")
    named = named.with_columns(label=pl.coalesce("of_parent", "name", "id"))
    return Layout(rows=named, coordinates="1-based", if_empty="no row is a gene or a transcript")


def _bed(table: Table, _: ReadOptions) -> Layout:
    columns = interval_columns(table)
    name = table.find(*_NAME)
    if name is None:
        name = columns.end + 1
    if name >= table.width or not set(table.column(name)) - {".", ""}:
        raise table.error("the genes have no names; give BED with a name in its fourth column, GTF or GFF3")
    strands = (at for at in range(table.width) if set(table.column(at)) <= {*"+-."} and {*"+-"} & {*table.column(at)})
    strand = next(strands, None)
    return Layout(rows=pick_intervals(table, columns, label=name, strand=pl.lit("+") if strand is None else strand))


GENE_FORMATS = (Format("gff", "", is_gff, _gff), Format("bed", "", lambda _: True, _bed))
