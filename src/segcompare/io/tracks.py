"""Genome browser tracks as tab-separated lines: bigBed, bigWig and WIG."""

import io
import re
from itertools import groupby

import polars as pl

from segcompare.errors import InputError
from segcompare.limits import MAX_FILE_BYTES

BIG_FORMATS = (b"\xeb\xf2\x89\x87", b"\x87\x89\xf2\xeb", b"\x26\xfc\x8f\x88", b"\x88\x8f\xfc\x26")
WIG = re.compile(rb"(?:(?:track|browser|#)[^\n]*\n|\n){0,100}(?:fixed|variable)Step\s")


def big_as_text(data: bytes, file: str) -> bytes:
    try:
        import pybigtools
    except ImportError:
        raise InputError(
            f"{file}: bigBed and bigWig need the package pybigtools, which is built for Python 3.13 but no later "
            "one; use Python 3.13, or convert the file with UCSC's bigBedToBed or bigWigToBedGraph"
        ) from None

    text = bytearray()
    try:
        track = pybigtools.open(io.BytesIO(data))
        for chrom in track.chroms():
            for cells, records in groupby(track.records(chrom), len):
                template = chrom.replace("%", "%%") + "\t%s" * cells + "\n"
                text += "".join(map(template.__mod__, records)).encode()
            if len(text) > MAX_FILE_BYTES:
                raise OverflowError("too large once unpacked")
    except (KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # Its Rust core may also panic, which is no Exception.
        raise InputError(f"{file}: the track cannot be read ({error}); copy or download it again") from error
    return bytes(text)


def wig_as_text(data: bytes, file: str) -> bytes:
    """As bedGraph, line for line. WIG counts from 1. Without a span, a value reaches to the next step."""
    line = pl.col("text")
    is_header = line.str.contains(r"^(?:fixed|variable)Step")
    rows = pl.DataFrame({"text": data.decode().split("\n")}).with_columns(line.str.strip_chars())
    rows = rows.with_columns(
        section=is_header.cum_sum(), is_value=~is_header & ~line.str.contains("^(?:track|browser|#|$)")
    )
    rows = rows.with_columns(header=pl.when(is_header).then(line).forward_fill())

    def setting(name: str) -> pl.Expr:
        return pl.col("header").str.extract(rf"\b{name}=(\S+)")

    step, span, first = (setting(name).cast(pl.Int64, strict=False) for name in ("step", "span", "start"))
    fixed_start = first + step.fill_null(1) * (pl.col("is_value").cum_sum().over("section") - 1)
    own_start = line.str.extract(r"^(\d+)\s").cast(pl.Int64, strict=False)
    start = pl.when(pl.col("header").str.starts_with("fixed")).then(fixed_start).otherwise(own_start) - 1
    rows = rows.with_columns(chrom=setting("chrom"), start=start, value=line.str.extract(r"(\S+)$"))
    smallest_step = pl.col("start").diff().abs().min().over("section")
    rows = rows.with_columns(end=pl.col("start") + pl.coalesce(span, step, smallest_step, 1))
    rows = rows.with_columns(bedgraph=pl.concat_str("chrom", "start", "end", "value", separator="\t"))
    if len(bad := (rows["is_value"] & rows["bedgraph"].is_null()).arg_true()):
        raise InputError(
            f"{file} line {bad[0] + 1}: this WIG value has no chromosome or position; check its header line"
        )
    text: str = rows.select(pl.when("is_value").then("bedgraph").otherwise(pl.lit("")).str.join("\n")).item()
    return text.encode()
