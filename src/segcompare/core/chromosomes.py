"""Chromosomes laid along one axis, so that no kernel loops over them.

Base p of the i-th chromosome is position i * 2^42 + p. The spacing exceeds the largest coordinate plus two of the
largest margins, so nothing reaches from one chromosome into the next.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from segcompare.core.arrays import Ints
from segcompare.core.intervals import Intervals

_SHIFT = 42


def chromosome_keys(names: Iterable[str]) -> list[str]:
    """Keys that are equal for chr1, Chr1, 1 and chr01, and that sort in natural order."""
    lower = pl.Series(list(names), dtype=pl.String).str.to_lowercase()
    bare = lower.str.replace(r"^(?:chr)?0*(.)", "$1")
    # Each number is padded with zeros to twelve digits, so that 2 sorts before 10.
    padded = bare.str.replace_all(r"[0-9]+", "0" * 12 + "$0").str.replace_all(r"0*([0-9]{12,})", "$1")
    return (padded + " " + bare).to_list()


def position(chrom: Ints, base: Ints | int = 0) -> Ints:
    return (chrom << _SHIFT) + base


def chromosome_of(positions: Ints) -> Ints:
    return positions >> _SHIFT


def base_of(positions: Ints) -> Ints:
    return positions & ((1 << _SHIFT) - 1)


@dataclass(frozen=True)
class Chromosomes:
    """Chromosomes in natural order, by key and as the user's file spells them."""

    keys: tuple[str, ...]
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {key: index for index, key in enumerate(self.keys)}

    @property
    def origins(self) -> Ints:
        """The position of each chromosome's base 0."""
        return position(np.arange(len(self)))

    def up_to(self, lengths: Ints) -> Intervals:
        """Each chromosome from base 0 to its length."""
        return Intervals(self.origins, self.origins + lengths)

    def find(self, keys: Sequence[str]) -> Ints:
        """The index of each key, or -1."""
        if keys == self.keys:
            return np.arange(len(self))
        index = self._index
        return np.array([index.get(key, -1) for key in keys], dtype=np.int64)

    def subset(self, indices: Ints) -> "Chromosomes":
        if len(indices) == len(self):
            return self
        chosen = indices.tolist()
        return Chromosomes(tuple(self.keys[i] for i in chosen), tuple(self.names[i] for i in chosen))

    def move_here(self, spans: Intervals, source: "Chromosomes") -> tuple[Intervals, Ints | slice]:
        """Move intervals from another axis to this one. Also returns the rows whose chromosome is here."""
        if source.keys == self.keys:
            return spans, slice(None)
        old = chromosome_of(spans.start)
        new = self.find(source.keys)[old]
        rows = np.flatnonzero(new >= 0)
        if list(source.keys) != sorted(source.keys):  # Aliases have changed their order.
            rows = rows[np.argsort(new[rows], kind="stable")]
        shift = position((new - old)[rows])
        return Intervals(spans.start[rows] + shift, spans.end[rows] + shift), rows

    def frame(self, spans: Intervals) -> pl.DataFrame:
        """The columns chrom, start and end."""
        chrom = pl.Series(self.names, dtype=pl.String).gather(chromosome_of(spans.start))
        return pl.DataFrame({"chrom": chrom, "start": base_of(spans.start), "end": base_of(spans.end)})

    def spans_of(self, rows: pl.DataFrame) -> Intervals:
        """The reverse of `frame`."""
        chrom = rows["chrom"].cast(pl.Enum(self.names)).to_physical().to_numpy().astype(np.int64)
        return Intervals(position(chrom, rows["start"].to_numpy()), position(chrom, rows["end"].to_numpy()))

    def describe(self, start: int, end: int) -> str:
        first, last = base_of(np.array([start, end]))
        return f"{self.names[start >> _SHIFT]}:{first}-{last}"


def shared_chromosomes(all_chroms: Sequence[Chromosomes]) -> Chromosomes:
    """The chromosomes of at least two inputs, under the first spelling met."""
    if all(chroms.keys == all_chroms[0].keys for chroms in all_chroms):
        return all_chroms[0]
    names: dict[str, str] = {}
    for chroms in reversed(all_chroms):
        names.update(zip(chroms.keys, chroms.names, strict=True))
    holders = Counter(key for chroms in all_chroms for key in chroms.keys)
    keys = tuple(sorted(key for key in names if holders[key] > 1))
    return Chromosomes(keys, tuple(names[key] for key in keys))


def occupied(chroms: Chromosomes, spans: Intervals) -> tuple[Chromosomes, Intervals]:
    """Without the chromosomes whose rows were all left out."""
    first_row = spans.start.searchsorted(chroms.origins)
    used = chroms.subset(np.flatnonzero(np.diff(first_row, append=len(spans))))
    return used, used.move_here(spans, chroms)[0]
