"""The read stage, for one input, a pair and a cohort alike."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import cast

from segcompare.api.keywords import documented
from segcompare.core.inputs import DomainSet, Emissions, GenomeInput, Segmentation
from segcompare.core.options import CommonOptions, Given, LabelMapSource, Lengths, ModelOptions, ReadOptions, Source
from segcompare.core.prepare import Genome, Scope, mismatches, scope_of
from segcompare.core.threads import Progress, map_threads
from segcompare.errors import InputError, UsageError, flag
from segcompare.io.emissions import read_emission_table
from segcompare.io.lookups import read_genome
from segcompare.io.readers import read_domain_set, read_segmentation
from segcompare.io.rows import Input
from segcompare.units import Size, one_line

type Reader[Read] = Callable[[Input, Genome], Read]


@documented(ReadOptions, CommonOptions)
def read_states(
    source: Source | Segmentation,
    *,
    format: str | None = None,
    chrom: str | None = None,
    sample: str | None = None,
    window: Size | None = None,
    bin_size: Size | None = None,
    columns: Iterable[object] | None = None,
    coordinates: str | None = None,
    sheet: str | None = None,
    label_map: LabelMapSource | None = None,
    chain: str | os.PathLike[str] | None = None,
    chrom_sizes: Source | Lengths | None = None,
    chrom_aliases: Source | None = None,
) -> Segmentation:
    """Read a chromatin-state segmentation from a file, a folder, "-" for stdin, or a frame."""
    given = locals()
    return read_segmentation(Input(source=source, options=ReadOptions(given)), read_genome(CommonOptions(given)))


@documented(ReadOptions, CommonOptions)
def read_tads(
    source: Source | DomainSet,
    *,
    format: str | None = None,
    chrom: str | None = None,
    sample: str | None = None,
    window: Size | None = None,
    bin_size: Size | None = None,
    columns: Iterable[object] | None = None,
    coordinates: str | None = None,
    sheet: str | None = None,
    insulation: Source | None = None,
    chain: str | os.PathLike[str] | None = None,
    chrom_sizes: Source | Lengths | None = None,
    chrom_aliases: Source | None = None,
) -> DomainSet:
    """Read a TAD set from a file, a folder, "-" for stdin, or a frame."""
    given = locals()
    return read_domain_set(Input(source=source, options=ReadOptions(given)), read_genome(CommonOptions(given)))


@documented(ReadOptions, ModelOptions)
def read_emissions(source: Source | Emissions, *, format: str | None = None, sheet: str | None = None) -> Emissions:
    """Read ChromHMM's emissions or model file, Segway's signal table, IDEAS's .para, or a frame of state by mark."""
    return read_emission_table(source, ReadOptions(locals()))


def side(given: Given, letter: str) -> Input:
    """Input a or b of a pair."""
    return Input(source=given[letter], options=ReadOptions.of_side(given, letter))


def read_inputs[Read: GenomeInput](
    inputs: Sequence[Input], read: Reader[Read], options: CommonOptions, progress: Progress | None = None
) -> tuple[list[Read], Scope]:
    """Read all at once, check that they fit each other, name them, and find the part of the genome to compare.

    For more than two inputs, one error lists every bad one.
    """
    names = options.names or [one.name for one in inputs]
    _check_names(names, len(inputs))
    paths = [os.fspath(one.source) for one in inputs if isinstance(one.source, str | os.PathLike)]
    if paths.count("-") > 1:
        raise UsageError("only one input can be - (stdin); give the other as a file, or as <(command)")
    # A pipe may never end, and only the main thread can be interrupted.
    has_pipe = any(path == "-" or Path(path).is_fifo() for path in paths)
    insulation = [one.options.insulation for one in inputs]
    if len(inputs) > 1 and insulation[0] is not None and all(track is insulation[0] for track in insulation):
        raise UsageError(
            f"{flag('--insulation')} would give every input the same strengths; give {flag('--insulation-a')} and "
            f"{flag('--insulation-b')}, or a sample sheet with the column insulation"
        )
    genome = read_genome(options)

    done = count(1)
    if progress:
        progress(0, len(inputs))

    def attempt(one: Input) -> Read | InputError:
        try:
            return read(one, genome)
        except InputError as error:
            if len(inputs) == 2:
                raise
            return error.with_traceback(None)
        finally:
            if progress:
                progress(next(done), len(inputs))

    outcomes = map_threads(attempt, inputs, 1 if has_pipe else options.thread_count)
    good = [outcome for outcome in outcomes if not isinstance(outcome, InputError)]
    problems = [outcome.message for outcome in outcomes if isinstance(outcome, InputError)]
    problems += mismatches([one.extent for one in good], build_check=options.build_check)
    if len(problems) > 1 and len(inputs) > 2:
        raise InputError("\n  ".join([f"{len(problems)} problems with the {len(inputs)} samples:", *problems]))
    if problems:
        raise InputError(problems[0])
    named = with_names(good, names)
    return named, scope_of([one.extent for one in named], genome)


def read_pair[Read: GenomeInput](
    a: Input, b: Input, read: Reader[Read], options: CommonOptions
) -> tuple[Read, Read, Scope]:
    """`read_inputs`, with a frame called after its side."""

    def read_side(one: Input, genome: Genome) -> Read:
        annotation = read(one, genome)
        if annotation.origin.checksum:
            return annotation
        letter = "a" if one is a else "b"
        return annotation.with_origin(replace(annotation.origin, name=letter, file=f"frame {letter}"))

    (first, second), scope = read_inputs((a, b), read_side, options)
    return first, second, scope


def with_names[Named: GenomeInput | Emissions](
    inputs: Sequence[Named], names: Sequence[str | None] | None
) -> list[Named]:
    """Under the user's names, or else their own. Equal ones gain their folder's name or, failing that, a number."""
    given = names or [None] * len(inputs)
    _check_names(given, len(inputs))
    chosen = [name or one.name for name, one in zip(given, inputs, strict=True)]
    folders = [Path(one.origin.file).parent.name for one in inputs]
    numbers = [str(number) for number in range(1, len(inputs) + 1)]
    for suffixes in (folders, numbers):
        longer = [f"{name}_{suffix}" if suffix else name for name, suffix in zip(chosen, suffixes, strict=True)]
        counts, counts_of_longer = Counter(chosen), Counter(longer)
        for index, name in enumerate(longer):
            clashes = counts[chosen[index]] > 1 and not given[index]
            if clashes and counts_of_longer[name] == 1 and name not in counts:
                chosen[index] = name
    return [
        cast(Named, one.with_origin(replace(one.origin, name=one_line(name))))
        for one, name in zip(inputs, chosen, strict=True)
    ]


def _check_names(names: Sequence[str | None], inputs: int) -> None:
    if len(names) != inputs:
        raise UsageError(f"{flag('--names')} takes {inputs} names, one per input, not {len(names)}")
    if repeated := [name for name, counts in Counter(names).items() if name and counts > 1]:
        raise UsageError(f"the name {repeated[0]} is given to several inputs; give each its own")
