"""The formats of state files. The first that recognises a table reads it."""

import re

import polars as pl

from segcompare.core.options import ReadOptions
from segcompare.io.layout import Format, Layout, bed_columns, numeric, one_of, pick
from segcompare.io.table import Table, cell, text

_LABEL = ("state", "states", "label", "name", "chromatin_state", "chromatin state", "mnemonic", "annotation")
_NO_LABEL = ("width", "strand", "length", "size")
_COLOR = re.compile(r"\d{1,3},\d{1,3},\d{1,3}|#[0-9a-fA-F]{6}")


def _bed(table: Table, options: ReadOptions) -> Layout:
    if "order)" in "".join(table.header[:1]):
        raise table.error(
            "these are emissions, not segments; give them with --emissions, or compare them with `models`"
        )
    sample = options.sample if options.sample in table.header else None
    chrom, start, end = bed_columns(table)
    label = table.header.index(sample) if sample else table.find(*_LABEL)
    if label is None or label == chrom:
        skipped = {chrom, *map(table.find, _NO_LABEL)}
        label = next((at for at in range(end + 1, table.width) if at not in skipped), None)
    if label is None or not set(table.column(label)) - {".", ""}:
        raise table.error("no state label: states need chrom, start, end and a label; compare domains with `tads`")
    invalid = None
    if table.dialect and table.dialect.separator == " " and table.width <= label + 3 and not table.header:
        invalid = cell(label + 1).is_not_null() & (pl.lit(table.width == label + 1) | _is_no_score(label + 1))
    rows = pick(table, chrom=chrom, start=start, end=end, label=label, color=_color_column(table), invalid=invalid)
    return Layout(
        rows,
        problem="a label holds a space, and spaces also separate the columns; separate them by tabs",
        sample=sample,
    )


def _is_no_score(column: int) -> pl.Expr:
    return ~text(column).str.contains(r"^(?:\.|[-+.\de]+)$")


def _color_column(table: Table) -> int | None:
    return next((at for at, value in enumerate(table.sample[0]) if at > 3 and _COLOR.fullmatch(value)), None)


def _is_bed12(table: Table) -> bool:
    listed = all(re.fullmatch(r"[\d,]+", value[:100]) for at in (9, 10, 11) for value in table.column(at)[:3])
    return table.width >= 12 and listed and numeric(table, 1, 2)


def _bed12(table: Table, _: ReadOptions) -> Layout:
    """ChromHMM and Segway stretch each row over its chromosome with a block of at most one base at either end."""
    size, offset, start = pl.col("size"), pl.col("offset"), pl.col("start").cast(pl.Int64, strict=False)
    rows = pick(table, chrom=0, start=1, end=2, label=3, color=_color_column(table), size=10, offset=11)
    listed = pl.col("size", "offset").cast(pl.String).str.strip_chars(", ").str.split(",")
    rows = rows.with_columns(listed.cast(pl.List(pl.Int64), strict=False))
    rows = rows.with_columns(invalid=size.list.len().ne_missing(offset.list.len()), padded=size.list.len() > 1)
    rows = rows.with_columns(offset=pl.when("invalid").then(size).otherwise(offset)).explode("size", "offset")
    at_edge = (offset == 0) | (start + offset + 1 == pl.col("end").cast(pl.Int64, strict=False))
    rows = rows.filter(~(pl.col("padded") & (size <= 1) & at_edge).fill_null(False) | pl.col("invalid"))
    rows = rows.with_columns(start=start + offset, end=start + offset + size).drop("size", "offset", "padded")
    return Layout(rows, problem="the lists of block sizes and block starts differ in length")


def _is_statebyline(table: Table) -> bool:
    return table.dialect is not None and any(line.startswith("MaxState") for line in table.dialect.head[1:2])


def _statebyline(table: Table, options: ReadOptions) -> Layout:
    sample, _, chrom = re.sub(r"\s+(?=\S+$)", "\n", table.dialect.head[0].strip() if table.dialect else "").partition(
        "\n"
    )
    keep = (pl.col("line") > 2) & (options.sample in (None, sample))
    bin_number = pl.col("line").cast(pl.Int64) - 3
    rows = pick(table, keep, chrom=pl.lit(chrom), start=bin_number, end=bin_number, label=0)
    return Layout(rows, in_bins=True, inclusive_ends=True, sample=options.sample)


def _ideas(table: Table, options: ReadOptions) -> Layout:
    chrom, start, end = bed_columns(table)
    samples = [name for name in table.header[end + 1 :] if name != "PosClass"]
    sample = one_of(table, samples, options.sample, "--sample", "samples")
    return Layout(pick(table, chrom=chrom, start=start, end=end, label=table.header.index(sample, end)), sample=sample)


STATE_FORMATS = (
    Format("statebyline", "read as ChromHMM's state by line: a state per bin", _is_statebyline, _statebyline),
    Format("ideas", "read as IDEAS's state table", lambda table: {"posst", "posed"} <= {*table.names}, _ideas),
    Format("bed12", "read as BED12: each block is a segment, less the padding at a row's ends", _is_bed12, _bed12),
    Format("bed", "", lambda _: True, _bed),
)
