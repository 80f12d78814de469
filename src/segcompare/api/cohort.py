"""compare_cohort: from its keywords and inputs to a result."""

import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Literal, cast

from segcompare.annotate.cohorts import annotate_state_cohort, annotate_tad_cohort
from segcompare.annotate.results import GenesAndFeatures
from segcompare.api.cohort_result import CohortResult
from segcompare.api.gene_files import read_genes_and_features
from segcompare.api.keywords import documented
from segcompare.api.reading import read_inputs
from segcompare.api.states import read_comparable
from segcompare.cohort.compare import Cohort, CohortComparison, compare_samples
from segcompare.cohort.design import Design
from segcompare.cohort.pools import DaskClient
from segcompare.cohort.state_pairs import load_kernel
from segcompare.cohort.states import StateCohort
from segcompare.cohort.streams import StateSample
from segcompare.cohort.tads import TadCohort
from segcompare.cohort.workers import Workers
from segcompare.core.compartments import with_signs_set
from segcompare.core.inputs import GenomeInput, InputExtent
from segcompare.core.option import Number, Whole, listed, text_of
from segcompare.core.options import (
    FDR,
    MIN_SUPPORT,
    LabelMapSource,
    Lengths,
    ReadOptions,
    Source,
    Sources,
    StateCohortOptions,
    TadCohortOptions,
)
from segcompare.core.origin import Origin
from segcompare.core.prepare import Genome, Scope
from segcompare.core.threads import Progress, in_background
from segcompare.errors import InputError, UsageError, flag
from segcompare.io.lookups import read_sample_sheet
from segcompare.io.readers import read_domain_set
from segcompare.io.rows import DESIGN_COLUMNS, Input
from segcompare.limits import MAX_SAMPLES
from segcompare.units import Size, first_few, one_line


@documented(StateCohortOptions, TadCohortOptions, ReadOptions)
def compare_cohort(
    kind: Literal["states", "tads"],
    files: Iterable[Source | GenomeInput] | Mapping[str, Source | GenomeInput] = (),
    *,
    samples: Source | None = None,
    groups: Iterable[object] | None = None,
    rank_by: object = None,
    score: str | None = None,
    min_support: Number = MIN_SUPPORT,
    min_effect: Number | None = None,
    fdr: Number = FDR,
    loci: bool = False,
    seed: Whole = 0,
    same_model: bool = False,
    gap_label: object = None,
    from_state: object = None,
    to_state: object = None,
    tolerance: Size | None = None,
    flatten: str | None = None,
    executor: Executor | DaskClient | None = None,
    progress: Progress | None = None,
    names: Iterable[object] | None = None,
    regions: Source | None = None,
    exclude: Source | None = None,
    genes: Source | None = None,
    active: object = None,
    features: Sources | None = None,
    chrom_sizes: Source | Lengths | None = None,
    chrom_aliases: Source | None = None,
    log_base: Number = 10,
    build_check: bool = True,
    threads: Whole | None = None,
    format: str | None = None,
    chrom: str | None = None,
    sample: str | None = None,
    window: Size | None = None,
    bin_size: Size | None = None,
    columns: Iterable[object] | None = None,
    coordinates: str | None = None,
    sheet: str | None = None,
    label_map: LabelMapSource | None = None,
    insulation: Source | None = None,
    chain: str | os.PathLike[str] | None = None,
) -> CohortResult:
    """Compare all pairs of many segmentations (`kind` "states") or TAD sets ("tads"), and their groups.

    Give `files` or a sheet of `samples`. The files are paths, frames or what the readers return; in a mapping, its
    keys are their names. `groups` has an entry per file, None for one in no group; a mapping or a pandas Series may
    hold them by the samples' names. `executor` is a Dask client or a concurrent.futures.Executor. `progress` is called
    with the pairs that are done and the pairs in all.
    """
    given = locals()
    kinds: dict[str, type[StateCohortOptions | TadCohortOptions]] = {
        "states": StateCohortOptions,
        "tads": TadCohortOptions,
    }
    if kind not in kinds:
        raise UsageError(f'kind is "states" or "tads", not {kind!r}')
    options = kinds[kind](given)
    for option in (*StateCohortOptions.declared(), *TadCohortOptions.declared()):
        if option not in options.declared() and given[option.name] not in (None, option.default):
            raise UsageError(f"{flag(option.flag)} is not for a cohort of the kind {kind}")
    workers = Workers(threads=options.thread_count, executor=executor, progress=progress)
    return run_cohort(_inputs(files), ReadOptions(given), options, workers, groups)


def run_cohort(
    inputs: list[Input],
    reading: ReadOptions,
    options: StateCohortOptions | TadCohortOptions,
    workers: Workers,
    groups: Iterable[object] | None = None,
) -> CohortResult:
    """`reading` serves where a sample has no option of its own."""
    if bool(inputs) == (options.samples is not None):
        raise UsageError(f"give either a list of files or {flag('--samples')}")
    sheets: list[Origin] = []
    if options.samples is not None:
        sheet, inputs = read_sample_sheet(options.samples)
        sheets.append(sheet)
    inputs = [replace(one, options=one.options.over(reading)) for one in inputs]
    _check_sample_count(len(inputs))
    grouping = _Grouping([one.design.get("group") for one in inputs] if groups is None else groups, len(inputs))
    columns = {column: [one.design.get(column) for one in inputs] for column in DESIGN_COLUMNS}

    def gene_files(read: Sequence[GenomeInput], scope: Scope) -> GenesAndFeatures:
        _check_rank_by(options.rank_by, [one.name for one in read])
        return read_genes_and_features(options, scope, read)

    def design_of(extents: Sequence[InputExtent]) -> Design:
        names = [extent.origin.name for extent in extents]
        return Design(names, columns | {"group": grouping.of(names)})

    def compared(cohort: Cohort, design: Design, files: GenesAndFeatures) -> CohortComparison:
        found = compare_samples(cohort, design, options, workers)
        return files.recorded_in(replace(found, side_files=(*found.side_files, *sheets)))

    if isinstance(options, TadCohortOptions):
        sets, scope = read_inputs(inputs, read_domain_set, options, workers.reading_progress)
        files = gene_files(sets, scope)
        design = design_of([one.extent for one in sets])
        tads = TadCohort(sets, scope, options, design)
        found = compared(tads, design, files)
        return CohortResult(found, annotate_tad_cohort(found, tads, files))

    if (options.from_state or options.to_state) and grouping.count < 2 and not any(columns["time"]):
        raise UsageError(
            f"{flag('--from')} and {flag('--to')} filter the differences between groups; give {flag('--samples')} "
            "with a group column"
        )
    if workers.threads > 1 and workers.executor is None:
        in_background(load_kernel)
    compact, scope = read_inputs(inputs, _read_compact, options, workers.reading_progress)
    files = gene_files(compact, scope)
    if any(one.extent.is_eigenvector for one in compact):
        compact = list(map(StateSample.of, with_signs_set([one.segments() for one in compact], files.gene_positions)))
    states = StateCohort(compact, scope, options, workers)
    found = compared(states, design_of(states.extents), files)
    return CohortResult(found, annotate_state_cohort(found, states, files, options.active))


def _read_compact(one: Input, genome: Genome) -> StateSample:
    return StateSample.of(read_comparable(one, genome))


def _inputs(files: Iterable[Source | GenomeInput] | Mapping[str, Source | GenomeInput]) -> list[Input]:
    if isinstance(files, str | os.PathLike | GenomeInput) or hasattr(files, "columns"):
        raise UsageError(f"give either a list of files or {flag('--samples')}")
    if isinstance(files, Mapping) or _has_text_keys(files):
        by_name = cast(Mapping[object, Source | GenomeInput], files)
        return [Input(source=file, name=str(name)) for name, file in by_name.items()]
    return [Input(source=file) for file in files]


def _has_text_keys(given: object) -> bool:
    """As a pandas Series does whose index holds names, and not the numbers of its rows."""
    return hasattr(given, "keys") and any(isinstance(key, str) for key in list(given.keys()))


def _check_sample_count(count: int) -> None:
    if count < 2:
        raise UsageError(
            f"a cohort needs two samples or more; give a folder's files as DIR/*, and a sheet with {flag('--samples')}"
        )
    if count > MAX_SAMPLES:
        raise InputError(f"{count:,} samples, over the limit of {MAX_SAMPLES:,}")


class _Grouping:
    """The groups as they were given: in the order of the samples, or by their names."""

    def __init__(self, given: Iterable[object], samples: int) -> None:
        self._is_by_name = isinstance(given, Mapping) or _has_text_keys(given)
        self._keys: list[object] = list(given.keys()) if hasattr(given, "keys") else []
        self._groups = [_group_name(group) for group in listed(given.values() if isinstance(given, Mapping) else given)]
        if not self._keys:
            self._check_one_each(samples)
        self.count = len({*self._groups} - {None})

    def of(self, names: Sequence[str]) -> list[str | None]:
        """An index of numbers names the samples only if it has them all, as row numbers may equal a few by chance."""
        by_name = dict(zip(map(str, self._keys), self._groups, strict=False))
        if self._is_by_name or by_name.keys() >= set(names):
            if missing := [name for name in names if name not in by_name]:
                raise UsageError(
                    f"`groups` lacks the sample {first_few(missing)}; add it, or give a list in the samples' order"
                )
            return [by_name[name] for name in names]
        self._check_one_each(len(names))
        return self._groups

    def _check_one_each(self, samples: int) -> None:
        if len(self._groups) != samples:
            raise UsageError(f"`groups` takes {samples} values, one per sample, not {len(self._groups)}")


def _group_name(group: object) -> str | None:
    return one_line(text_of(group)) or None


def _check_rank_by(wanted: str | None, names: list[str]) -> None:
    if wanted is not None and wanted not in names:
        near = [name for name in names if wanted.lower() in name.lower()]
        raise UsageError(
            f"{flag('--rank-by')} takes a sample's name, such as {first_few(near or names)}; none is {wanted}"
        )
