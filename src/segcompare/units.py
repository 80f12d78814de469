"""Numbers and lists as people type and read them."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import SupportsFloat, SupportsIndex

from segcompare.limits import MAX_COORDINATE

Size = SupportsIndex | str

NATS_PER_UNIT = {"2": math.log(2), "e": 1.0, "10": math.log(10)}
_SIZE = re.compile(r"(\d+\.?\d*(?:e\+?\d{1,2})?|\.\d+) ?([kmg]?)(?:bp?)?")
_DECIMAL_COMMA = re.compile(r",(?!\d{3})")
_BASES_PER_UNIT = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}


def parse_size(size: Size) -> int | None:
    """A length in whole bases, or None for what is no such length.

    >>> parse_size("2.5kb"), parse_size("2,5kb")
    (2500, None)
    """
    typed = str(size).strip().lower()
    parts = _SIZE.fullmatch(typed.replace(",", "").replace("_", ""))
    if parts is None or _DECIMAL_COMMA.search(typed):
        return None
    bases = Decimal(parts[1]) * _BASES_PER_UNIT[parts[2]]
    if bases > MAX_COORDINATE or bases % 1:
        return None
    return int(bases)


def format_bp(bases: SupportsFloat) -> str:
    """A length to three digits.

    >>> format_bp(2_558_743_846), format_bp(40_000), format_bp(200)
    ('2.56 Gb', '40 kb', '200 bp')
    """
    rounded = float(f"{float(bases):.3g}")
    for unit, size in (("Gb", 1e9), ("Mb", 1e6), ("kb", 1e3)):
        if rounded >= size:
            return f"{rounded / size:g} {unit}"
    return f"{rounded:g} bp"


def number(value: float | None, digits: int = 3) -> str:
    """A rounded value, or a dash for an undefined one."""
    if value is None:
        return "-"
    rounded = round(value, digits) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
    return f"{rounded:.{digits}f}"


def percent(share: float | None) -> str:
    """Never 0% or 100% for what is merely close.

    >>> percent(0.274), percent(0.999), percent(1)
    ('27%', '>99%', '100%')
    """
    if share is None:
        return "-"
    if 0 < share < 0.01:
        return "<1%"
    if 0.99 < share < 1:
        return ">99%"
    return f"{share:.0%}"


def count_of(count: int, noun: str, plural: str = "") -> str:
    """A number with its noun.

    >>> count_of(1, "row"), count_of(1200, "row"), count_of(2, "boundary", "boundaries")
    ('1 row', '1,200 rows', '2 boundaries')
    """
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"


def first_few(names: Sequence[str], most: int = 4) -> str:
    """A list cut short for a message.

    >>> first_few(["chr1", "chr2", "chr3"], 2)
    'chr1, chr2 and 1 more'
    """
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def one_line(name: str) -> str:
    """A name that fits one cell of a BED row.

    >>> one_line("Weak\\tEnh")
    'Weak Enh'
    """
    return re.sub(r"[\t\r\n]+", " ", name)


def parse_region(typed: str) -> tuple[str, int, int] | None:
    """A region as results print it: from 0, without its end. Numbers under 1,000 need a unit, as they may mean Mb.

    >>> parse_region("chr22:20,000,000-30000000"), parse_region("chr2:176-178 Mb"), parse_region("chr2:176-178")
    (('chr22', 20000000, 30000000), ('chr2', 176000000, 178000000), None)
    """
    parts = re.fullmatch(r"(\S+):([\d.,]+) ?([a-z]*)[-\u2013]([\d.,]+) ?([a-z]*)", typed.strip(), re.IGNORECASE)
    if parts is None:
        return None
    chrom, first, first_unit, last, unit = parts.groups()
    start, end = parse_size(first + (first_unit or unit)), parse_size(last + unit)
    if start is None or end is None or end <= start or (end < 1_000 and not unit):
        return None
    return chrom, start, end
