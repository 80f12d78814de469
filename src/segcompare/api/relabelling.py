"""relabel and its result."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import polars as pl

from segcompare.api.keywords import documented
from segcompare.api.models import ModelsResult
from segcompare.api.reading import read_inputs, side, with_names
from segcompare.api.states import StatesResult, read_comparable, read_state_pair
from segcompare.core.compartments import with_signs_set
from segcompare.core.inputs import Emissions, Segmentation, label_column
from segcompare.core.option import Number, Whole
from segcompare.core.options import (
    CommonOptions,
    Given,
    LabelMapSource,
    Lengths,
    ModelOptions,
    ReadOptions,
    RelabelOptions,
    Source,
)
from segcompare.errors import UsageError, flag
from segcompare.io import writers
from segcompare.io.emissions import read_emission_table
from segcompare.io.lookups import read_state_map
from segcompare.io.publish import foreign_file, publish
from segcompare.io.rows import Input
from segcompare.report.summary import terminal_text
from segcompare.report.words.states import relabel_summary
from segcompare.states.compare import NO_AGREEMENT, StateComparison, compare_segmentations
from segcompare.states.emissions import under_labels
from segcompare.states.matches import Matches, match_emissions, match_states
from segcompare.states.models import ModelComparison, compare_emissions
from segcompare.states.relabel import renamings, reordering
from segcompare.units import Size


class Relabelled:
    """What `relabel` returns."""

    def __init__(
        self, found: StateComparison | ModelComparison, segments: Segmentation, options: RelabelOptions
    ) -> None:
        matches = found.matches if isinstance(found, StateComparison) else found.pairs[0].matches
        colors = found.b.colors if isinstance(found, StateComparison) else {}
        reference_labels = [match.state for match in matches.b]
        side_files = list(found.side_files)
        names: dict[str, str] = {}
        self._model = segments.emissions
        if options.labels is not None:
            origin, names = read_state_map(options.labels, reference_labels, colors=False)
            side_files.append(origin)
        if options.colors is not None:
            origin, colors = read_state_map(options.colors, reference_labels, colors=True)
            side_files.append(origin)
        if options.model is not None:
            self._model = read_emission_table(options.model)
            side_files.append(self._model.origin)

        no_colors = f"{found.names[1]} has no colours, so they are chosen for it; give its own with {flag('--colors')}"
        self._found = replace(
            found,
            side_files=tuple(side_files),
            own_notes=found.own_notes if colors else (*found.own_notes, no_colors),
            own_warnings=tuple(warning for warning in found.own_warnings if warning != NO_AGREEMENT),
        )
        self._segments = segments
        self._renamed = renamings(matches, names, colors)
        self._matches = matches
        if names:
            self._matches = _matches_under(found, tuple(names.get(label, label) for label in reference_labels))

    @cached_property
    def comparison(self) -> StatesResult | ModelsResult:
        """The evidence for the names. With a reference of emissions alone, it is that of `compare_models`."""
        return StatesResult(self._found) if isinstance(self._found, StateComparison) else ModelsResult(self._found)

    @property
    def warnings(self) -> list[str]:
        """Those of the comparison."""
        return self.comparison.warnings

    @property
    def mapping(self) -> dict[str, str]:
        """Each old label's new one."""
        return {old: new.name for old, new in self._renamed.items()}

    @cached_property
    def segments(self) -> pl.DataFrame:
        """The columns chrom, start, end and the new state."""
        segments = self._segments
        names = tuple(self._renamed[label].name for label in segments.labels)
        return segments.chroms.frame(segments.runs.spans).with_columns(state=label_column(names, segments.runs.state))

    def write(self, path: str | os.PathLike[str], *, chromhmm: str | os.PathLike[str] | None = None) -> None:
        """Write BED9 and, into the folder `chromhmm`, the files for ChromHMM's Reorder and MakeBrowserFiles."""
        files = {}
        if chromhmm:
            files = {Path(chromhmm) / name: writer for name, writer in self._chromhmm_files().items()}
            _check_chromhmm_folder(Path(chromhmm))
        publish(files | {Path(path): self.bed_writer()}, self.comparison.input_paths)

    def bed_writer(self) -> writers.Writer:
        """A function that writes the BED9 rows into an open binary file."""
        colors = {new.name: new.color for new in self._renamed.values()}
        state = pl.col("state")
        return writers.bed9(self.segments, " like ".join(self.comparison.names), state, writers.color_of(state, colors))

    def _chromhmm_files(self) -> dict[str, writers.Writer]:
        if self._model is None:
            raise UsageError(
                "the files for ChromHMM must list every state of A's model, used or not; give it with "
                f"{flag('--model')} (model_N.txt or emissions_N.txt), or give emissions"
            )
        order = labels = colors = ""
        for new, (old, renaming) in enumerate(reordering(self._renamed, self._model).items(), start=1):
            order += f"{old}\t{new}\n"
            labels += f"U{new}\t{renaming.name}\n"
            colors += f"{new}\t{writers.rgb(renaming.color)}\n"
        texts = {"order.txt": order, "labels.txt": labels, "colors.txt": colors}
        return {name: writers.of_text(text) for name, text in texts.items()}

    def __repr__(self) -> str:
        title = " in the states of ".join(self.comparison.names)
        has_emissions = self._segments.emissions is not None
        return terminal_text(relabel_summary(title, self._matches.a, self.mapping, emissions=has_emissions))


def _check_chromhmm_folder(folder: Path) -> None:
    """An earlier run's three files have a line per state of the model, in the new order. Any others are the user's."""
    patterns = {"order.txt": r"\d+\t(\d+)", "labels.txt": r"U(\d+)\t.*", "colors.txt": r"(\d+)\t[\d,]+"}
    present = [folder / name for name in patterns if (folder / name).exists()]
    for path in present:
        lines = path.read_text(errors="replace").splitlines()
        numbers = [int(row[1]) if (row := re.fullmatch(patterns[path.name], line)) else 0 for line in lines]
        if len(present) < len(patterns) or numbers != list(range(1, len(lines) + 1)):
            raise foreign_file(path)


@documented(RelabelOptions, ReadOptions)
def relabel(
    a: Source | Segmentation,
    like: Source | Segmentation | Emissions | None = None,
    *,
    labels: LabelMapSource | None = None,
    colors: Source | None = None,
    model: Source | Emissions | None = None,
    emissions: Source | Emissions | None = None,
    emissions_a: Source | Emissions | None = None,
    emissions_b: Source | Emissions | None = None,
    marks: Mapping[str, str] | None = None,
    margins: Size | Iterable[Size] | None = None,
    weights: Iterable[Number] | None = None,
    one_to_one: bool | None = None,
    same_model: bool = False,
    gap_label: object = None,
    changes: bool = False,
    names: Iterable[object] | None = None,
    regions: Source | None = None,
    exclude: Source | None = None,
    chrom_sizes: Source | Lengths | None = None,
    chrom_aliases: Source | None = None,
    log_base: Number = 10,
    build_check: bool = True,
    threads: Whole | None = None,
    format: str | None = None,
    format_a: str | None = None,
    format_b: str | None = None,
    chrom: str | None = None,
    chrom_a: str | None = None,
    chrom_b: str | None = None,
    sample: str | None = None,
    sample_a: str | None = None,
    sample_b: str | None = None,
    window: Size | None = None,
    window_a: Size | None = None,
    window_b: Size | None = None,
    bin_size: Size | None = None,
    bin_size_a: Size | None = None,
    bin_size_b: Size | None = None,
    columns: Iterable[object] | None = None,
    columns_a: Iterable[object] | None = None,
    columns_b: Iterable[object] | None = None,
    coordinates: str | None = None,
    coordinates_a: str | None = None,
    coordinates_b: str | None = None,
    sheet: str | None = None,
    sheet_a: str | None = None,
    sheet_b: str | None = None,
    label_map: LabelMapSource | None = None,
    label_map_a: LabelMapSource | None = None,
    label_map_b: LabelMapSource | None = None,
    chain: str | os.PathLike[str] | None = None,
    chain_a: str | os.PathLike[str] | None = None,
    chain_b: str | os.PathLike[str] | None = None,
) -> Relabelled:
    """Give all of `a`'s segments the names and colours of their matches in `like`, the reference.

    The reference is a segmentation or, where only `emissions_a` is given, a model's emissions. A state with no
    match keeps its name, with "_unmatched".
    """
    return run_relabel(locals())


def run_relabel(given: Given) -> Relabelled:
    options = RelabelOptions(given)
    if isinstance(given["like"], Emissions) or given["like"] is None or options.reference_is_a_model:
        return _by_emissions(given, options)
    a, like = side(given, "a"), Input(source=given["like"], options=ReadOptions.of_side(given, "b"))
    own, reference, scope = read_state_pair(a, like, options)
    reference, own = with_signs_set((reference, own), None, may_be_unknown=False)
    return Relabelled(compare_segmentations(own, reference, scope, options), own, options)


def _by_emissions(given: Given, options: RelabelOptions) -> Relabelled:
    """The reference's label map gives the names, as `labels` does."""
    reading = ReadOptions(given, "_b")
    for option in ReadOptions.declared():
        if option.name not in ("format", "sheet", "label_map") and getattr(reading, option.name) is not None:
            raise UsageError(
                f"{flag(option.flag + '-b')} is for a segmentation, but the reference is emissions; leave it out"
            )
    if reading.label_map is not None:
        if options.labels is not None:
            raise UsageError(
                f"{flag('--labels')} and {flag('--label-map-b')} both name the reference's states; give one of them"
            )
        options.labels = reading.label_map
    reference_source = options.emissions_b if given["like"] is None else given["like"]
    own_source = options.model if options.emissions_a is None else options.emissions_a
    if reference_source is None or own_source is None:
        raise UsageError(
            f"give a segmentation with {flag('--like')}; or the reference's emissions there, and A's with "
            f"{flag('--emissions-a')}"
        )
    (segments,), _ = read_inputs([side(given, "a")], read_comparable, CommonOptions({**given, "names": None}))
    own = read_emission_table(own_source)
    labelled = under_labels(own, segments).with_origin(replace(own.origin, name=segments.name))
    labelled, reference = with_names([labelled, read_emission_table(reference_source, reading)], options.names)
    found = compare_emissions(labelled, [reference], ModelOptions(given))
    return Relabelled(replace(found, side_files=(segments.origin,)), replace(segments, emissions=own), options)


def _matches_under(found: StateComparison | ModelComparison, names: tuple[str, ...]) -> Matches:
    """The same matches, with these names for the reference's states also in their reasons."""
    if isinstance(found, StateComparison):
        return match_states(replace(found.evidence, labels_b=names), found.rule, found.same_label)
    (pair,) = found.pairs
    return match_emissions(pair.emissions, [match.state for match in pair.matches.a], names, found.rule)
