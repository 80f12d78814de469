"""Reading the genes and features of a comparison, and adding them to its result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from segcompare.annotate.features import Feature
from segcompare.annotate.genes import Genes
from segcompare.annotate.results import GenesAndFeatures
from segcompare.api.reading import with_names
from segcompare.core.builds import build_mismatches, chromosome_lengths
from segcompare.core.comparison import Comparison, InputFacts
from segcompare.core.compartments import GenePositions
from segcompare.core.inputs import Features, GenomeInput, InputExtent, Transcripts
from segcompare.core.options import GeneOptions
from segcompare.core.prepare import Genome, Scope, no_common_chromosome
from segcompare.errors import InputError, flag
from segcompare.io.readers import read_features, read_transcripts
from segcompare.units import first_few, format_bp

_MAY_LACK = 0.04  # Y, the mitochondrion and the scaffolds often have no genes or peaks. They are less of a genome.


@dataclass(frozen=True, eq=False)
class GeneAndFeatureFiles:
    transcripts: Transcripts | None
    features: list[Features]
    scope: Scope

    @classmethod
    def read(
        cls, options: GeneOptions, scope: Scope, inputs: Sequence[InputExtent], *, build_check: bool
    ) -> "GeneAndFeatureFiles":
        """They are refused like any input that is of another build, or names its chromosomes otherwise."""
        genome = Genome(aliases=scope.genome.aliases)
        transcripts = None if options.genes is None else read_transcripts(options.genes, genome)
        given = options.features or []
        sources = given.values() if isinstance(given, dict) else given
        names = list(given) if isinstance(given, dict) else None
        features = with_names([read_features(source, genome) for source in sources], names)
        return cls(
            transcripts and _checked(transcripts, scope, inputs, build_check),
            [_checked(one, scope, inputs, build_check) for one in features],
            scope,
        )

    def _all(self) -> list[GenomeInput]:
        return [*([self.transcripts] if self.transcripts else []), *self.features]

    @property
    def gene_positions(self) -> GenePositions | None:
        genes = self.placed.genes
        return (genes.chroms, np.sort(genes.chroms.spans_of(genes.table).middle)) if genes else None

    @cached_property
    def placed(self) -> GenesAndFeatures:
        chroms = self.scope.chroms
        features = [Feature(one.name, chroms.move_here(one.spans, one.chroms)[0]) for one in self.features]
        return GenesAndFeatures(genes=Genes(self.transcripts, chroms) if self.transcripts else None, features=features)

    def recorded_in[Found: Comparison[InputFacts]](self, found: Found) -> Found:
        records = {
            "genes": self.transcripts.origin.record() if self.transcripts else None,
            "features": [one.origin.record() for one in self.features] or None,
        }
        side_files = (*found.side_files, *(one.origin for one in self._all()))
        return replace(found, side_files=side_files, parameters=found.parameters | records)


def _checked[Read: GenomeInput](one: Read, scope: Scope, inputs: Sequence[InputExtent], build_check: bool) -> Read:
    """With a warning if it has nothing on much of what is compared."""
    row = one.chroms.find(scope.chroms.keys)
    if (row < 0).all():
        raise InputError(no_common_chromosome(one.extent, inputs[0]))
    if build_check and (problem := _build_problem(one, scope, inputs)):
        raise InputError(
            f"{problem}; give genes and features of the build that is compared, or {flag('--no-build-check')} if you "
            "are sure"
        )
    lacking = scope.chroms.subset(np.flatnonzero(row < 0))
    lacking_bp = lacking.move_here(scope.kept, scope.chroms)[0].total
    if lacking_bp <= _MAY_LACK * scope.kept.total:
        return one
    warning = (
        f"covers only {len(row) - len(lacking)} of the {len(row)} compared chromosomes, so nothing is said of "
        f"{first_few(lacking.names)} ({format_bp(lacking_bp)})"
    )
    return one.with_origin(replace(one.origin, warnings=(*one.origin.warnings, warning)))


def _build_problem(one: GenomeInput, scope: Scope, inputs: Sequence[InputExtent]) -> str | None:
    extents = [one.extent, *inputs]
    if clashes := build_mismatches(extents):
        index, clash = min(clashes.items())
        return f"{extents[index].origin.file}: {clash.reason}"
    lengths = np.where(scope.size_known, scope.lengths, chromosome_lengths(inputs, scope.chroms))
    row = one.chroms.find(scope.chroms.keys)
    ends = np.where((row >= 0) & (lengths > 0), one.extent.ends[row], 0)
    if (ends <= lengths).all():
        return None
    chrom = int((ends - lengths).argmax())
    return (
        f"{one.origin.file}: it runs to {format_bp(ends[chrom])} on {scope.chroms.names[chrom]}, past the end of that "
        f"chromosome in {inputs[0].origin.file} ({format_bp(scope.lengths[chrom])})"
    )
