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
from segcompare.limits import MAX_CHAINS_PER_BASE, MAX_COORDINATE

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

    def offsets(field: int, gap: Ints) -> tuple[Ints, Ints]:
        """Where each block starts along its strand, and the length of its chromosome."""
        length, start, end = (numbers(headers, field + offset) for offset in (1, 3, 4))
        fits = start + np.add.reduceat(size + gap, first_row) == end
        refuse_if(~fits, headers, "a chain's blocks do not add up to its header")
        before = np.cumsum(size + gap) - size - gap
        return start[chain] + before - before[first_row][chain], length[chain]

    source_offset, source_length = offsets(_SOURCE_FIELDS, numbers(rows, 1))
    target_offset, target_length = offsets(_TARGET_FIELDS, numbers(rows, 2))
    # Some of Ensembl's chains run a few bases past a chromosome.
    size = np.minimum(size, np.minimum(source_length - source_offset, target_length - target_offset))

    def side(field: int, offset: Ints, length: Ints) -> tuple[Build, Ints, Mask]:
        """The build, the lowest position of each block on its axis, and whether the block is on the minus strand."""
        strand = headers["cells"].list.get(field + 2)
        refuse_if(~strand.is_in(["+", "-"]).to_numpy(), headers, "a strand is neither + nor -")
        minus = (strand == "-").to_numpy()[chain]
        build, chrom = _build(headers["cells"].list.get(field).to_list(), length[first_row], aliases)
        return build, position(chrom[chain], np.where(minus, length - offset - size, offset)), minus

    source, start, source_minus = side(_SOURCE_FIELDS, source_offset, source_length)
    target, target_start, target_minus = side(_TARGET_FIELDS, target_offset, target_length)
    order = np.argsort(start, kind="stable")
    order = order[size[order] > 0]
    if not len(order):
        _damaged(content.file, "no block has a base")
    name = content.path.name.partition(".")[0]
    found = Chain(
        origin=Origin(name=name, file=content.file, checksum=content.checksum, format="chain", paths=(content.path,)),
        source=source,
        target=target,
        blocks=Intervals(start, start + size)[order],
        target_start=target_start[order],
        is_reversed=(source_minus != target_minus)[order],
        chain=chain[order],
    )
    if found.blocks.disjoint:
        return found
    _check_depth(found.blocks, content.file)
    score = headers["cells"].list.get(1).cast(pl.Float64, strict=False).fill_null(0).to_numpy()
    best_first = np.lexsort((-np.add.reduceat(size, first_row), -score))
    return found.with_best_chains(rank=np.argsort(best_first))


def _check_depth(blocks: Intervals, file: str) -> None:
    ended = np.sort(blocks.end).searchsorted(blocks.start, "right")
    depth = int((np.arange(1, len(blocks) + 1) - ended).max())
    if depth > MAX_CHAINS_PER_BASE:
        raise InputError(
            f"{file}: {depth:,} chains map one base, over the limit of {MAX_CHAINS_PER_BASE}; "
            "give a chain file that was made for lift-over (.over.chain), not all alignments"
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
