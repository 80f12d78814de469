"""Running a ChromCompare configuration, and writing that tool's files."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from segcompare.api.keywords import documented
from segcompare.api.reading import side
from segcompare.api.states import StatesResult, read_state_pair
from segcompare.core.arrays import Floats
from segcompare.core.labels import parse_label
from segcompare.core.option import Whole
from segcompare.core.options import CommonOptions, MatchOptions
from segcompare.errors import InputError, UsageError, flag
from segcompare.io import writers
from segcompare.io.chromcompare import read_configuration
from segcompare.io.publish import publish
from segcompare.states.compare import compare_segmentations
from segcompare.states.evidence import Evidence


@documented(CommonOptions)
def run_chromcompare(
    config: str | os.PathLike[str], *, build_check: bool = True, threads: Whole | None = None
) -> StatesResult:
    """Compare the two models that the ChromCompare configuration `config` names, and write the files that it would.

    Relative paths count from the current folder, as in the shell.
    """
    common = CommonOptions(locals())
    settings = read_configuration(config)
    given = asdict(settings) | {"one_to_one": False, "build_check": common.build_check, "threads": common.threads}
    try:
        options = MatchOptions(given)
        found = compare_segmentations(*read_state_pair(side(given, "a"), side(given, "b"), options), options)
    except UsageError as error:
        message = error.message
        for variable in ("MARGINS", "WEIGHTS", "BIN_SIZE"):
            message = message.replace(flag("--" + variable.lower().replace("_", "-")), variable)
        raise InputError(f"{os.fspath(config)}: {message}") from error
    result = StatesResult(found)
    publish(_files(found.evidence, settings.output, settings.processing), [Path(config), *result.input_paths])
    return result


def _files(evidence: Evidence, output: Path, processing: Path | None) -> dict[Path, writers.Writer]:
    one = _numbers(evidence.labels_a)
    two = _numbers(evidence.labels_b)
    matrices = {output / "similarity_scores.txt": evidence.score}
    if processing and evidence.emissions:
        matrices[processing / "emission_similarity.txt"] = evidence.emissions.distance
        for margin, folds in zip(evidence.margins, evidence.enrichment, strict=True):
            matrices[processing / f"state_assignment_similarity_margin_{margin}.txt"] = folds
    pairs = [(state, two[best]) for state, best in zip(one, evidence.score.argmax(axis=1), strict=True)]
    files = {path: _csv([one, *_cells(matrix.T)]) for path, matrix in matrices.items()}
    return files | {output / "likely_state_pairs.txt": _csv([("model_one_state", "model_two_state"), *pairs])}


def _numbers(labels: Sequence[str]) -> list[str]:
    """Each state's number: from its label, or else its place."""
    numbers = [parse_label(label).number for label in labels]
    return [str(at + 1 if None in numbers else number) for at, number in enumerate(numbers)]


def _cells(matrix: Floats) -> list[list[str]]:
    return [["NA" if np.isnan(value) else repr(value) for value in row] for row in matrix.tolist()]


def _csv(rows: Sequence[Sequence[str]]) -> writers.Writer:
    return writers.of_text("".join(",".join(row) + "\n" for row in rows))
