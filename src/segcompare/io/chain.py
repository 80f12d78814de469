"""Reading UCSC's chain format.

A chain has a header: "chain", a score, and for the source and then the target a chromosome, its size, a strand, a start
and an end. Each further line has an aligned block's size and, but for the last, the gap after it in source and target.
"""

from collections.abc import Mapping
from typing import NoReturn

import numpy as np
import polars as pl

from segcompare.core.arrays import Ints, Mask
from segcompare.core.chromosomes import Chromosomes, chromosome_keys, position
from segcompare.core.intervals import Intervals
from segcompare.core.lift import Build, Chain
from segcompare.core.origin import Origin
from segcompare.errors import InputError
from segcompare.io.source import load
from segcompare.io.text import as_text
from segcompare.limits import MAX_COORDINATE

_SOURCE_FIELDS = 2
_TARGET_FIELDS = 7


def read_chain(path: str, aliases: Mapping[str, str]) -> Chain:
    content = load(path)
    lines = pl.DataFrame({"text": as_text(content).decode().split("\n")}).with_row_index("line", offset=1)
    cells = pl.col("text").str.strip_chars().str.replace_all(r"\s+", " ").str.split(" ")
    lines = lines.filter(pl.col("text").str.contains(r"^\s*[^#\s]")).select("line", cells=cells)
    is_header = (lines["cells"].list.first() == "chain").to_numpy()
    headers, rows = lines.filter(is_header), lines.filter(~is_header)

    def refuse_if(bad: Mask, of_lines: pl.DataFrame, problem: str) -> None:
        if bad.any():
            _damaged(f"{content.file} line {of_lines['line'][int(bad.argmax())]}", problem)

    def numbers(of_lines: pl.DataFrame, field: int) -> Ints:
        typed = of_lines["cells"].list.get(field, null_on_oob=True).fill_null("0")
        values: Ints = typed.cast(pl.Int64, strict=False).fill_null(-1).to_numpy()
        refuse_if((values < 0) | (values > MAX_COORDINATE), of_lines, "a size or position is no whole number")
        return values

    if not is_header[:1].any():
        raise InputError(
            f'{content.file}: not a chain file, which starts with "chain"; give one of UCSC\'s .over.chain files'
        )
    refuse_if(headers["cells"].list.len().to_numpy() < 12, headers, "a chain's header has too few fields")
    chain = np.cumsum(is_header)[~is_header] - 1
    is_last = np.append(is_header[1:], True)
    refuse_if(is_header & is_last, lines, "a chain has no block")
    refuse_if(rows["cells"].list.len().to_numpy() != np.where(is_last[~is_header], 1, 3), rows, "a chain breaks off")
    size = numbers(rows, 0)
    first_row = chain.searchsorted(np.arange(headers.height))

    def side(field: int, gap: Ints) -> tuple[Build, Ints, Mask]:
        """The build, the lowest position of each block on its axis, and whether the block is on the minus strand."""
        length, start, end = (numbers(headers, field + offset) for offset in (1, 3, 4))
        strand = headers["cells"].list.get(field + 2)
        refuse_if(~strand.is_in(["+", "-"]).to_numpy(), headers, "a strand is neither + nor -")
        fits = (start + np.add.reduceat(size + gap, first_row) == end) & (end <= length)
        refuse_if(~fits, headers, "a chain's blocks do not add up to its header")
        before = np.cumsum(size + gap) - size - gap
        offset = start[chain] + before - before[first_row][chain]
        minus = (strand == "-").to_numpy()[chain]
        build, chrom = _build(headers["cells"].list.get(field).to_list(), length, aliases)
        return build, position(chrom[chain], np.where(minus, length[chain] - offset - size, offset)), minus

    source, start, source_minus = side(_SOURCE_FIELDS, numbers(rows, 1))
    target, target_start, target_minus = side(_TARGET_FIELDS, numbers(rows, 2))
    order = np.argsort(start, kind="stable")
    order = order[size[order] > 0]
    if not len(order):
        _damaged(content.file, "no block has a base")
    name = content.path.name.partition(".")[0]
    return Chain(
        origin=Origin(name=name, file=content.file, checksum=content.checksum, format="chain", paths=(content.path,)),
        source=source,
        target=target,
        blocks=Intervals(start, start + size)[order],
        target_start=target_start[order],
        is_reversed=(source_minus != target_minus)[order],
        chain=chain[order],
    )


def _build(names: list[str], lengths: Ints, aliases: Mapping[str, str]) -> tuple[Build, Ints]:
    """The chromosomes that the headers name, and each header's index among them."""
    keys = [aliases.get(key, key) for key in chromosome_keys(names)]
    header_of = {key: header for header, key in enumerate(keys)}
    ordered = tuple(sorted(header_of))
    headers = [header_of[key] for key in ordered]
    chroms = Chromosomes(ordered, tuple(names[header] for header in headers))
    return Build(chroms=chroms, lengths=lengths[headers]), chroms.find(keys)


def _damaged(where: str, problem: str) -> NoReturn:
    raise InputError(f"{where}: {problem}, so the chain file is cut short or damaged; download it again")
