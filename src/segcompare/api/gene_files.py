"""Reading the genes and features of a comparison."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segcompare.annotate.genes import Genes
from segcompare.annotate.results import GenesAndFeatures
from segcompare.api.reading import with_names
from segcompare.core.builds import build_mismatches, chromosome_lengths
from segcompare.core.inputs import GenomeInput, InputExtent
from segcompare.core.options import GeneOptions
from segcompare.core.origin import Origin
from segcompare.core.prepare import Genome, Scope, no_common_chromosome
from segcompare.errors import InputError, flag
from segcompare.io.lookups import read_regions
from segcompare.io.readers import read_transcripts
from segcompare.units import first_few, format_bp

_MAY_LACK = 0.04  # Y, the mitochondrion and the scaffolds often have no genes or peaks. They are less of a genome.


def read_genes_and_features(options: GeneOptions, scope: Scope, compared: Sequence[GenomeInput]) -> GenesAndFeatures:
    """They are refused like any input that is of another build, or names its chromosomes otherwise."""
    genome = Genome(aliases=scope.genome.aliases)
    inputs = [one.extent for one in compared]
    genes = [] if options.genes is None else [read_transcripts(options.genes, genome)]
    given = options.features or []
    sources = given.values() if isinstance(given, dict) else given
    names = list(given) if isinstance(given, dict) else None
    features = with_names([read_regions(source, genome) for source in sources], names)
    origins = [_checked(one, scope, inputs, options.build_check) for one in (*genes, *features)]
    placed = {one.name: scope.chroms.move_here(one.spans, one.chroms)[0] for one in features}
    return GenesAndFeatures(Genes(genes[0], scope.chroms) if genes else None, placed, origins)


def _checked(one: GenomeInput, scope: Scope, inputs: Sequence[InputExtent], build_check: bool) -> Origin:
    """Its origin, with a warning if it has nothing on much of what is compared."""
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
        return one.origin
    warning = (
        f"covers only {len(row) - len(lacking)} of the {len(row)} compared chromosomes, so nothing is said of "
        f"{first_few(lacking.names)} ({format_bp(lacking_bp)})"
    )
    return replace(one.origin, warnings=(*one.origin.warnings, warning))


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
