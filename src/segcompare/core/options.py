"""Every option of every command. Free of NumPy and Polars, so that --help is quick."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from segcompare.core import option as check
from segcompare.core.option import Option, Options
from segcompare.errors import UsageError, flag
from segcompare.limits import MAX_PERMUTATIONS

if TYPE_CHECKING:
    from segcompare.core.inputs import Emissions

PERMUTATIONS = 199
MIN_SUPPORT = 0.75
FDR = 0.05
COORDINATES = ("bed", "1-based", "kb", "Mb", "bins", "bins-inclusive", "bins-from-1")
IMAGE_FORMATS = ("png", "svg", "pdf")


class Frame(Protocol):
    """A table of Polars, pandas or PyRanges."""

    @property
    def columns(self) -> Iterable[object]: ...


class Lengths(Protocol):
    """A dict or a pandas Series of lengths by chromosome."""

    def items(self) -> Iterable[tuple[object, object]]: ...


Source = str | os.PathLike[str] | Frame
LabelMapSource = Source | Mapping[str, str | None]
Sources = Source | Sequence[Source] | Mapping[str, Source]
Given = Mapping[str, Any]  # The keywords of a call, or the flags of a command.
Text = Option[str | None]
Switch = Option[bool]
Length = Option[int | None]
File = Option[Source | None]
type EmissionsFile = Option[Source | Emissions | None]

# These belong to several classes.
_THREADS: Length = Option(
    check.whole_from(1), "N", "How many processor cores to use. Default: all.", in_parameters=False
)
_NAMES: Option[tuple[str, ...] | None] = Option(
    check.names, "A,B", "A name for each input. Default: the names of their files.", in_parameters=False
)
_ACTIVE: Text = Option(
    check.states, "STATE,...", "The states that count as active for a gene; * is any text. Default: by their names."
)
_SEED: Option[int] = Option(
    check.whole_from(0), "N", "Starts the random shuffles. The same seed gives the same result.", default=0
)


class ReadOptions(Options):
    """What one input cannot say for itself. Each has a form per side of a pair, and a column in a sample sheet."""

    format: Text = Option(str, "NAME", "The file format, such as bed or topdom, where it is not recognised.")
    chrom: Text = Option(str, "NAME", "The chromosome, for a file that names none.")
    sample: Text = Option(str, "NAME", "The sample to take, from a file that holds several.")
    window: Length = Option(
        check.size_from(1), "SIZE", "The window of the insulation. Needed for a table that holds several."
    )
    bin_size: Length = Option(
        check.size_from(1), "SIZE", "The resolution, such as 40kb. Needed for a file that counts bins; else inferred."
    )
    columns: Option[tuple[str, ...] | None] = Option(
        check.columns,
        "CHROM,START,END[,LABEL]",
        "The columns to read, by header or by number from 1. CHROM is - where the file names no chromosome.",
    )
    coordinates: Text = Option(
        check.one_of(*COORDINATES),
        "KIND",
        "How positions are counted: bed, 1-based, kb, Mb, or with a bin size: bins (from 0, the end excluded), "
        "bins-inclusive, bins-from-1 (inclusive).",
    )
    sheet: Text = Option(str, "NAME", "The sheet to read, from an Excel workbook that holds several.")
    chain: Option[str | None] = Option(
        check.path, "FILE", "Lift the input over to another genome build, through this UCSC chain file."
    )
    insulation: File = Option(
        check.as_given, "FILE", "For TADs: an insulation score per bin, which gives each boundary a strength."
    )
    label_map: Option[LabelMapSource | None] = Option(
        check.as_given,
        "FILE",
        "For states: a label and its new name per line. Labels of one name merge, - drops one, and * is any text.",
    )

    def over(self, shared: "ReadOptions") -> "ReadOptions":
        """These options, with those that are not set taken from `shared`."""
        own = {name: value for name, value in self.parameters().items() if value is not None}
        return ReadOptions(shared.parameters() | own)

    @classmethod
    def of_side(cls, given: Given, side: str) -> "ReadOptions":
        return cls(given, f"_{side}").over(cls(given))


class CommonOptions(Options):
    """The options of every comparison along a genome."""

    regions: File = Option(check.as_given, "BED", "Compare only inside these regions, or one such as chr22:20-30Mb.")
    exclude: File = Option(check.as_given, "BED", "Leave these regions out, such as a blacklist.")
    log_base: Option[str] = Option(
        check.log_base, "2|e|10", "The logarithm's base in the variation of information (vi).", default="10"
    )
    names = _NAMES
    chrom_sizes: Option[Source | Lengths | None] = Option(
        check.as_given, "FILE", "The lengths of the chromosomes. Rows that run past them are clipped."
    )
    chrom_aliases: File = Option(
        check.as_given, "FILE", "Other names of the chromosomes, such as RefSeq's: UCSC's chromAlias.txt."
    )
    build_check: Switch = Option(
        bool,
        None,
        f"Inputs that seem to be of two genome builds are refused, unless {flag('--no-build-check')} is given.",
        default=True,
        flag="--no-build-check",
    )
    threads = _THREADS

    @property
    def thread_count(self) -> int:
        """As asked, or the cores that this process may use."""
        return self.threads or os.process_cpu_count() or 1


class GeneOptions(CommonOptions):
    genes: File = Option(check.as_given, "FILE", "Genes, as BED, GTF, GFF3 or a table: say which of them change.")
    features: Option[dict[str, Source] | list[Source] | None] = Option(
        check.sources,
        "FILE",
        "Peaks or other regions, as BED: say how enriched the states or boundaries are for them. May be repeated.",
        repeatable=True,
    )


class LabelOptions(Options):
    same_model: Switch = Option(
        bool, None, "One model made all inputs, so that E1 here is E1 there. Adds agreement and kappa.", default=False
    )
    gap_label: Text = Option(check.label, "NAME", "Take the bases that have no state as a state of this name.")


class MarkOptions(Options):
    one_to_one: Option[bool | None] = Option(
        bool,
        None,
        f"With {flag('--one-to-one')}, no two states get the same match. With {flag('--best-partner')}, each gets the "
        "one with the highest score.",
        flag="--one-to-one/--best-partner",
        in_parameters=False,
    )
    marks: Option[Mapping[str, str] | None] = Option(
        check.renames, "OLD=NEW,...", "Marks that the models spell differently, as in K27ac=H3K27ac.", repeatable=True
    )


class ModelOptions(MarkOptions):
    format: Text = Option(
        str, "NAME", "The file format (table, model, segway, ideas), where it is not recognised.", in_parameters=False
    )
    sheet: Text = Option(str, "NAME", "The sheet to read, from Excel workbooks that hold several.", in_parameters=False)
    names = _NAMES
    threads = _THREADS


class MatchOptions(MarkOptions, LabelOptions, CommonOptions):
    emissions: EmissionsFile = Option(
        check.as_given, "FILE", "The emissions of the one model that made both inputs.", in_parameters=False
    )
    emissions_a: EmissionsFile = Option(
        check.as_given, "FILE", "The emissions of A's model: emissions_N.txt or model_N.txt.", in_parameters=False
    )
    emissions_b: EmissionsFile = Option(check.as_given, "FILE", "The emissions of B's model.", in_parameters=False)
    margins: Option[tuple[int, ...] | None] = Option(
        check.margins,
        "0,200,400",
        "Also count states as overlapping when widened by these sizes. Default: 0, one bin and two bins.",
    )
    weights: Option[tuple[float, ...] | None] = Option(
        check.weights,
        "0.65,0.2,0.1,0.05",
        "How much counts in a match: a weight for emissions, if they are given, then one for each margin.",
    )
    changes: Switch = Option(bool, None, "List the regions whose state changed.", default=False, in_parameters=False)

    def check_emissions(self) -> None:
        only_one_side = (self.emissions_a is None) != (self.emissions_b is None)
        both_ways = self.emissions is not None and self.emissions_a is not None
        if only_one_side or both_ways:
            raise UsageError(
                f"give {flag('--emissions')} for one model, or both {flag('--emissions-a')} and "
                f"{flag('--emissions-b')} for two"
            )


class StateOptions(GeneOptions, MatchOptions):
    active = _ACTIVE


class RelabelOptions(MatchOptions):
    labels: Option[LabelMapSource | None] = Option(
        check.as_given, "FILE", "Names for the reference's states: a state and its name per line.", in_parameters=False
    )
    colors: File = Option(
        check.as_given, "FILE", "Colours for the reference's states: a state and r,g,b per line.", in_parameters=False
    )
    model: EmissionsFile = Option(
        check.as_given,
        "FILE",
        "A's ChromHMM model. The files for ChromHMM need it, if no emissions are given.",
        in_parameters=False,
    )

    @property
    def reference_is_a_model(self) -> bool:
        """With the emissions of A alone, the reference is emissions too."""
        return self.emissions_a is not None and self.emissions_b is None


class DomainOptions(CommonOptions):
    tolerance: Length = Option(
        check.size_from(0), "SIZE", "How far apart two boundaries may lie and be one. Default: the larger bin size."
    )
    flatten: Text = Option(
        check.one_of("outer", "inner"),
        "outer|inner",
        "Make nested TADs flat: outer joins those that overlap, and inner cuts at every edge.",
    )


class TadOptions(GeneOptions, DomainOptions):
    seed = _SEED
    permutations: Option[int] = Option(
        check.whole_from(0, MAX_PERMUTATIONS),
        "N",
        "How often to shuffle the domains, to find what chance alone scores. 0 for never.",
        default=PERMUTATIONS,
    )


class CohortOptions(GeneOptions):
    seed = _SEED
    samples: File = Option(
        check.as_given,
        "SHEET",
        "A table of the samples, with the column file, and optionally name, group, time, donor and batch.",
        in_parameters=False,
    )
    min_support: Option[float] = Option(
        check.share_from(0.5),
        "SHARE",
        "The share of the samples that must have a boundary for it to be in the consensus.",
        default=MIN_SUPPORT,
    )
    min_effect: Option[float | None] = Option(
        check.number_from(0), "SIZE", "The least effect of a difference. Default: 0.2, and 0.1 for boundary strength."
    )
    loci: Switch = Option(bool, None, "Write loci.tsv, with each sample's values, also without groups.", default=False)
    fdr: Option[float] = Option(
        check.share_from(0), "Q", "The false discovery rate (q) up to which a difference counts.", default=FDR
    )
    score: Text = Option(
        str, "NAME", "The score to rank and cluster by. Default: nmi for states, boundary_containment for TADs."
    )
    rank_by: Text = Option(str, "NAME", "List the samples by their similarity to this one.")


class StateCohortOptions(CohortOptions, LabelOptions):
    active = _ACTIVE
    from_state: Text = Option(
        check.states, "STATE,...", "Keep only the regions that change from one of these states.", flag="--from"
    )
    to_state: Text = Option(
        check.states, "STATE,...", "Keep only the regions that change to one of these states.", flag="--to"
    )


class TadCohortOptions(CohortOptions, DomainOptions):
    pass


class WriteOptions(Options):
    report: Switch = Option(
        bool, None, f"report.html is written, unless {flag('--no-report')} is given.", default=True, flag="--no-report"
    )
    figures: Text = Option(check.one_of(*IMAGE_FORMATS), "png|svg|pdf", "Also write each figure as an image file.")
