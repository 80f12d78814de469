"""The formats of gene files. Each gives a row per transcript, with its gene as the label, and its strand."""

import re

import polars as pl

from segcompare.core.options import ReadOptions
from segcompare.io.columns import Columns, interval_columns, numeric
from segcompare.io.layout import Format, Layout, gff_attribute, is_gff, pick, pick_intervals
from segcompare.io.table import Table, cell, text

_PARTS = r"exon|CDS|\w*UTR|\w*utr|\w+_codon|Selenocysteine"
_PART_LINE = re.compile(rf"\n[^\t\n]*\t[^\t\n]*\t(?:{_PARTS})\t[^\n]*".encode())
_SYMBOL = ("symbol", "gene_symbol", "genesymbol", "external_gene_name", "name2")
_ID = ("gene_id", "geneid", "gene stable id", "ensembl gene id", "ensembl_gene_id")
_NAME = ("gene_name", "genename", "gene name", "associated gene name", *_SYMBOL)
_ANY_NAME = ("gene", "name", *_ID)
_BIOMART = (
    ("chromosome/scaffold name", "chromosome name", "chromosome_name"),
    ("transcript start", "transcript_start", "gene start", "start_position"),
    ("transcript end", "transcript_end", "gene end", "end_position"),
)


def without_exons(lines: bytes) -> bytes:
    """Nine tenths of a GTF file are the parts of transcripts. Their lines are left empty, so that the numbers stay."""
    has_transcripts = b"\ttranscript\t" in lines or b"\tmRNA\t" in lines
    return _PART_LINE.sub(b"\n", lines) if has_transcripts else lines


def _gff(table: Table, _: ReadOptions) -> Layout:
    """A transcript names its gene itself, as in GTF, or through its parent, as in GFF3."""
    kind = text(2)
    columns = {"chrom": 0, "start": 3, "end": 4, "strand": 6}
    own_name = gff_attribute("gene_name", "gene_symbol", "gene")
    own_id = gff_attribute("gene_id")
    if not any(re.search("gene|transcript|RNA", value) for value in table.column(2)) and "exon" in table.column(2):
        named = {"label": own_name, "gene_id": own_id, "transcript": gff_attribute("transcript_id")}
        exons = pick(table, kind == "exon", **columns, **named)
        exons = exons.with_columns(pl.col("start", "end").cast(pl.Int64, strict=False), pl.coalesce("label", "gene_id"))
        transcripts = exons.group_by("chrom", "strand", *named, maintain_order=True)
        return Layout(rows=transcripts.agg(pl.min("line", "start"), pl.max("end")), coordinates="1-based")

    is_gene = kind.str.ends_with("gene")
    keep = is_gene | kind.str.contains("transcript$|RNA$")
    keep &= gff_attribute("derives_from").is_null()  # A mature miRNA is cut from a transcript that has its own row.
    name = pl.coalesce(own_name, pl.when(is_gene).then(gff_attribute("name")))
    links = {"id": gff_attribute("id"), "parent": gff_attribute("parent")}
    rows = table.collect(pick(table, keep, **columns, is_gene=is_gene, name=name, gene_id=own_id, **links)).lazy()
    rows = rows.with_columns(pl.coalesce("gene_id", pl.when("is_gene").then("id")))
    genes = rows.filter("is_gene").select(parent="id", parent_name="name", parent_id="gene_id")
    rows = rows.join(genes.unique("parent", keep="first"), on="parent", how="left", maintain_order="left")
    rows = rows.with_columns(gene_id=pl.coalesce("parent_id", "gene_id"))
    rows = rows.with_columns(label=pl.coalesce("parent_name", "name", "gene_id", "id"))
    return Layout(rows=rows, coordinates="1-based", if_empty="no row is a gene or a transcript")


def _is_gff(table: Table) -> bool:
    """PyRanges keeps GFF's columns, but gives each attribute one of its own."""
    return is_gff(table) and table.find(*_NAME, *_ANY_NAME) is None


def _strand_column(table: Table) -> int | None:
    """Under that header; or else the first of + and -; or else, without a header, the first of Ensembl's 1 and -1."""
    if (named := table.find("strand")) is not None:
        return named
    values = {at: set(table.column(at)) - {"."} for at in range(1, table.width)}
    of_signs = [at for at, own in values.items() if own and own <= {"+", "-"}]
    of_numbers = [at for at, own in values.items() if own - {"1", "+1"} == {"-1"} and not table.has_own_header]
    return next(iter(of_signs + of_numbers), None)


def _is_genepred(table: Table) -> bool:
    """UCSC's dumps have the strand between the chromosome and the transcript's ends, then those of its coding part."""
    strand = _strand_column(table)
    if table.has_own_header or strand not in (2, 3) or numeric(table, 1, 2):
        return False
    return numeric(table, *range(strand + 1, strand + 6))


def _genepred(table: Table, _: ReadOptions) -> Layout:
    """The extended form has the gene's name in its twelfth field, and refFlat before the transcript's."""
    strand = _strand_column(table) or 0
    name = 1 if numeric(table, 0) else 0  # UCSC's index of bins may come first.
    if set(table.column(strand + 10)) <= {"cmpl", "incmpl", "none", "unk"}:
        name = strand + 9
    return Layout(rows=pick(table, chrom=strand - 1, start=strand + 1, end=strand + 2, label=name, strand=strand))


def _biomart_columns(table: Table) -> Columns | None:
    chrom, start, end = (table.find(*names) for names in _BIOMART)
    return None if chrom is None or start is None or end is None else Columns(chrom, start, end)


def _name_columns(table: Table, columns: Columns, strand: int | None) -> list[int]:
    """By their headers, the best first; or else BED's fourth, or the first other one with text."""
    filled = {at for at in range(table.width) if set(table.column(at)) - {".", ""}}
    symbols = [title for title in table.names if title.endswith("symbol")]  # BioMart has hgnc_symbol and mgi_symbol.
    found = (table.find(title) for title in (*_NAME, *symbols, *_ANY_NAME))
    named = [at for at in found if at is not None and at < table.width]
    if filled.intersection(named):
        return named
    for at in (*range(columns.end + 1, table.width), *range(columns.end)):
        is_fourth_of_bed = at == columns.end + 1 and not table.has_own_header
        if at not in (*columns, strand) and at in filled and (is_fourth_of_bed or not numeric(table, at)):
            return [at]
    raise table.error("the genes have no names; give BED with a name in its fourth column, GTF or GFF3")


def _named_rows(table: Table, _: ReadOptions) -> Layout:
    of_biomart = _biomart_columns(table)
    columns = of_biomart or interval_columns(table)
    strand = _strand_column(table)
    # Ensembl has genes with only an id.
    name = pl.coalesce(cell(at).cast(pl.String) for at in _name_columns(table, columns, strand))
    keep = text(2).str.contains("gene$|^transcript$") if is_gff(table) else None
    strands = pl.lit(".") if strand is None else strand
    rows = pick_intervals(table, columns, keep, label=name, strand=strands, gene_id=table.find(*_ID))
    return Layout(rows=rows, columns=columns, coordinates="1-based" if of_biomart else None)


GENE_FORMATS = (
    Format("gff", "", _is_gff, _gff),
    Format("genepred", "read as UCSC's genePred", _is_genepred, _genepred),
    Format("bed", "", lambda _: True, _named_rows),
)
