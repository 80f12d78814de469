"""The validated inputs: what the readers return and the comparisons take."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import polars as pl

from segcompare.core.arrays import Codes, Floats, Ints, Mask, differs_from_previous
from segcompare.core.chromosomes import Chromosomes, base_of, chromosome_of
from segcompare.core.grid import infer_bin_size
from segcompare.core.intervals import Intervals
from segcompare.core.labels import LabelMap
from segcompare.core.origin import Origin
from segcompare.core.runs import Runs
from segcompare.core.signal import Signal
from segcompare.units import count_of, format_bp

_ASSUMED_STATE_BIN = 200
_ASSUMED_DOMAIN_BIN = 40_000


@dataclass(frozen=True, eq=False, kw_only=True)
class InputExtent:
    """What is known of an input without its rows. `ends` and `covered_bp` hold a value per chromosome.

    States that leave no gap `run to the ends` of their chromosomes, and so tell the lengths of those. `no_data` is
    where a lift-over has left nothing known. `sign_regions` numbers the chromosomes or arms of an eigenvector, in
    each of which its sign is arbitrary. `signal` is its PC1, or a TAD set's insulation.
    """

    origin: Origin
    chroms: Chromosomes
    ends: Ints
    covered_bp: Ints
    bin_size: int
    bin_size_assumed: bool
    runs_to_the_ends: bool
    no_data: Intervals | None = None
    sign_regions: Runs | None = None
    signal: Signal | None = None
    has_direction: bool = True  # This is False for an eigenvector of which it is not known which sign is A.

    @classmethod
    def of(cls, origin: Origin, chroms: Chromosomes, spans: Intervals, bin_size: int | None, *, states: bool) -> Self:
        """Measure sorted intervals that occupy every chromosome of `chroms`."""
        cover = spans.merged()
        first_rows = np.flatnonzero(differs_from_previous(chromosome_of(cover.start)))
        ends = base_of(np.maximum.reduceat(cover.end, first_rows))
        covered_bp = np.add.reduceat(cover.size, first_rows)
        bin_size = bin_size or infer_bin_size(spans)
        return cls(
            origin=origin,
            chroms=chroms,
            ends=ends,
            covered_bp=covered_bp,
            bin_size=bin_size or (_ASSUMED_STATE_BIN if states else _ASSUMED_DOMAIN_BIN),
            bin_size_assumed=bin_size is None,
            runs_to_the_ends=states and bool((covered_bp == ends).all()),
        )

    @property
    def is_eigenvector(self) -> bool:
        return self.sign_regions is not None

    def with_measures_of(self, new: "InputExtent") -> "InputExtent":
        """The extent of this input's new rows on the same build, with what rows alone do not tell."""
        return replace(
            new,
            bin_size=self.bin_size,
            bin_size_assumed=self.bin_size_assumed,
            no_data=None if self.no_data is None else new.chroms.move_here(self.no_data, self.chroms)[0],
            sign_regions=None if self.sign_regions is None else self.sign_regions.moved(self.chroms, new.chroms),
            signal=None if self.signal is None else self.signal.moved(self.chroms, new.chroms),
        )

    def describe(self) -> str:
        chromosomes = count_of(len(self.chroms), "chromosome")
        text = f"{format_bp(self.covered_bp.sum())} on {chromosomes}, bins of {format_bp(self.bin_size)}"
        return f"{text} (assumed)" if self.bin_size_assumed else text


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GenomeInput:
    """An input that lies along a genome."""

    extent: InputExtent

    @property
    def name(self) -> str:
        """The name that results show: by default the file's, without its extensions."""
        return self.origin.name

    @property
    def bin_size(self) -> int:
        """The resolution in bases, as given or inferred."""
        return self.extent.bin_size

    @property
    def origin(self) -> Origin:
        return self.extent.origin

    @property
    def chroms(self) -> Chromosomes:
        return self.extent.chroms

    def with_origin(self, origin: Origin) -> Self:
        return replace(self, extent=replace(self.extent, origin=origin))

    def describe(self) -> str:
        return self.extent.describe()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}: {self.describe()}>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DomainSet(GenomeInput):
    """TADs, sorted and distinct, as `read_tads` returns them. They may nest or overlap."""

    spans: Intervals

    def to_frame(self) -> pl.DataFrame:
        """The columns chrom, start and end."""
        return self.chroms.frame(self.spans)

    def describe(self) -> str:
        nested = "" if self.spans.disjoint else " (nested)"
        return f"{count_of(len(self.spans), 'domain')}{nested}, {self.extent.describe()}"


@dataclass(frozen=True, kw_only=True)
class AppliedLabelMap:
    """A label map that was applied, and the bases of each label before it. Emissions must follow it."""

    label_map: LabelMap
    bases: dict[str, int]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Segmentation(GenomeInput):
    """Chromatin states, at most one per base, as `read_states` returns them."""

    runs: Runs
    labels: tuple[str, ...]  # They are in natural order, and `runs.state` indexes them.
    colors: dict[str, str]
    label_maps: tuple[AppliedLabelMap, ...] = ()
    emissions: "Emissions | None" = None  # A comparison adds those of its model, if they are given.

    def to_frame(self) -> pl.DataFrame:
        """The columns chrom, start, end and state."""
        return self.chroms.frame(self.runs.spans).with_columns(state=label_column(self.labels, self.runs.state))

    def describe(self) -> str:
        states = count_of(len(self.labels), "state")
        return f"{states} in {count_of(len(self.runs), 'segment')}, {self.extent.describe()}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Regions(GenomeInput):
    """Peaks or other regions, merged."""

    spans: Intervals


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Transcripts(GenomeInput):
    """Sorted by start, each with the name of its gene, and its id if the file has one."""

    spans: Intervals
    gene: pl.Series
    gene_id: pl.Series
    on_minus_strand: Mask


@dataclass(frozen=True)
class Fit:
    """What a model file holds beside the emissions. Each state's share of the genome follows from the transitions."""

    log_likelihood: float
    shares: dict[str, float]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Emissions:
    """A model's value for each state (row) and mark (column), as `read_emissions` returns them."""

    origin: Origin
    states: tuple[str, ...]
    marks: tuple[str, ...]
    values: Floats
    kind: Literal["probability", "signal"]
    order: str | None = None  # This is ChromHMM's letter for the order of the states, if the file says it.
    fit: Fit | None = None

    @property
    def name(self) -> str:
        """The name that results show: by default the file's, without its extensions."""
        return self.origin.name

    def with_origin(self, origin: Origin) -> Self:
        return replace(self, origin=origin)

    def equals(self, other: "Emissions") -> bool:
        """Whether both are one model's table."""
        return self.states == other.states and self.marks == other.marks and np.array_equal(self.values, other.values)

    def to_frame(self) -> pl.DataFrame:
        """The column state, then a column per mark."""
        return pl.DataFrame({"state": self.states} | dict(zip(self.marks, self.values.T, strict=True)))

    def __repr__(self) -> str:
        return f"<Emissions {self.name}: {self.describe()}>"

    def describe(self) -> str:
        return f"{count_of(len(self.states), 'state')}, {count_of(len(self.marks), 'mark')} ({self.kind})"


def label_column(labels: tuple[str, ...], codes: Codes | Ints) -> pl.Series:
    """The label of each code; null for -1."""
    return pl.Series([*labels, None], dtype=pl.String).gather(codes)
