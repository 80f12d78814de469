"""The Python API as its users meet it."""

import inspect
import json
import pydoc

import numpy as np
import pytest
from samples import STATES, TADS, frame, painted, tiling

import segcompare as sc
from segcompare.core import options

OPTIONS = {
    sc.compare_states: [options.StateOptions],
    sc.relabel: [options.RelabelOptions],
    sc.compare_tads: [options.TadOptions],
    sc.compare_cohort: [options.StateCohortOptions, options.TadCohortOptions, options.ReadOptions],
    sc.read_states: [options.ReadOptions],
}
FUNCTIONS = [function for name in sc.__all__ if inspect.isfunction(function := getattr(sc, name))]


def test_help_lists_every_public_name():
    text = pydoc.render_doc(sc, renderer=pydoc.plaintext)
    for name in set(sc.__all__) - {"__version__"}:
        assert f"{name}(" in text


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_every_keyword_is_in_the_signature_and_the_docstring(function):
    for parameter in inspect.signature(function).parameters.values():
        assert parameter.kind != parameter.VAR_KEYWORD
        assert parameter.kind != parameter.KEYWORD_ONLY or parameter.name in function.__doc__


@pytest.mark.parametrize("function", OPTIONS, ids=lambda function: function.__name__)
def test_every_option_is_a_keyword(function):
    keywords = inspect.signature(function).parameters
    assert {option.name for kind in OPTIONS[function] for option in kind.declared()} - {"insulation"} <= set(keywords)


def test_no_message_rewrites_the_name_of_a_file(write):
    with pytest.raises(sc.InputError, match=r"my --old-run\.bed: .*give `chrom`"):
        sc.read_tads(write("40000\t80000\n", "my --old-run.bed"))


def test_numpy_values_work_like_pythons(tmp_path):
    given = {"seed": np.int64(3), "permutations": np.int32(5), "tolerance": np.int64(40_000), "log_base": np.int8(2)}
    sc.compare_tads(*map(np.str_, TADS), names=np.array(["x", "y"]), **given).write(tmp_path, report=False)
    plain = sc.compare_tads(*TADS, seed=3, permutations=5, tolerance=40_000, log_base=2, names=("x", "y"))
    assert json.loads((tmp_path / "summary.json").read_text())["chance"] == plain.chance
    assert sc.compare_states(*STATES, margins=np.array([0, 400])).parameters["margins"] == [0, 400]


def test_samples_keyed_by_numbers_and_a_group_called_none(tmp_path):
    samples = {day: frame(tiling(day)) for day in range(5)}
    result = sc.compare_cohort("tads", samples, groups=["None", "None", 1, np.int64(1), None], rank_by=0)
    result.write(tmp_path, report=False)
    assert result.names == ["0", "1", "2", "3", "4"]
    assert result.samples["group"].to_list() == ["None", "None", "1", "1", None]


def test_errors_name_the_keyword_and_the_command_the_flag(cli):
    with pytest.raises(sc.UsageError, match="`bin_size` takes"):
        sc.compare_tads(*TADS, bin_size_a="wide")
    assert "--bin-size takes" in cli("tads", *TADS, "--bin-size", "wide").err


def test_debug_shows_the_traceback(cli):
    assert "Traceback" not in cli("tads", "gone.bed", "gone.bed").err
    assert "Traceback" in cli("tads", "gone.bed", "gone.bed", "--debug").err


def test_a_pair_and_a_cohort_agree_on_whether_labels_mean_the_same():
    a, b = frame(painted("TssA Enh 0 . Enh")), frame(painted("TssA 0 0 Enh Enh"))
    pair = sc.compare_states(a, b, gap_label=0)
    cohort = sc.compare_cohort("states", [a, b], gap_label=0)
    assert cohort.parameters["same_model"] is pair.parameters["same_model"] is True
    assert cohort.pairs["agreement"].item() == pair.scores["agreement"] == 0.6
    assert cohort.consensus is not None
