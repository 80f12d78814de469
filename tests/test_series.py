"""Choosing among models: the size, the seed, and states that are merged."""

import numpy as np
import pytest
from samples import emissions, frame, painted

import segcompare as sc

NONE, A, B, RARE = (0, 0, 0), (0.9, 0, 0), (0, 0.9, 0), (0, 0, 0.9)


@pytest.fixture
def model(write):
    def written(name, states, likelihood):
        """From the emissions and the share of each state. Every state leads to each other by those shares."""
        shares = np.array([share for _, share in states]) / sum(share for _, share in states)
        rows = [(len(states), 3, "E", likelihood, 200), *(("probinit", at, 0.1) for at, _ in enumerate(states, 1))]
        for before in range(len(states)):
            rows += [("transitionprobs", before + 1, after + 1, share) for after, share in enumerate(shares)]
        for state, (values, _) in enumerate(states, 1):
            rows += [("emissionprobs", state, at, f"mark{at}", 1, value) for at, value in enumerate(values)]
        return write(rows, f"{name}.txt")

    return written


def series(model, rare_share, likelihoods=(-90, -70, -50, -30)):
    states = [(NONE, 0.6), (A, 0.2), (B, 0.2), (RARE, rare_share), *[(NONE, 0.01)] * 4]
    return sc.compare_models(*(model(f"m{size}", states[:size], one) for size, one in enumerate(likelihoods, 2)))


def test_coverage_is_as_by_hand(model):
    result = sc.compare_models(model("two", [(NONE, 1), (A, 1)], -9), model("three", [(NONE, 2), (A, 1), (B, 1)], -5))
    points, weights = np.array([NONE, A, NONE, A, B]), np.array([0.5, 0.5, 0.5, 0.25, 0.25])
    to_mean = weights @ ((points - weights @ points / 2) ** 2).sum(axis=1)
    assert result.models.rows() == [
        ("two", 2, pytest.approx(1 - 0.25 * 0.81 / to_mean, abs=1e-6), -9),
        ("three", 3, 1, -5),
    ]
    assert "Train larger models" in " ".join(str(result).split())


@pytest.mark.parametrize(("rare_share", "states"), [(0.02, 3), (0.05, 4)])
def test_the_smallest_model_with_enough_coverage_is_recommended(model, rare_share, states):
    result = series(model, rare_share)
    assert result.summary["recommended"] == {"model": f"m{states}", "states": states}
    assert ("keep finding: mark2 (from 4 states on)" in str(result)) == (states == 3)
    assert result.figure_names[0] == "coverage"


@pytest.mark.parametrize(
    ("likelihoods", "states"),
    [((-900, -200, -100, -99, -98, -97), 4), ((-900, -200, -100, -99, -98), 3), ((-900, -200, -100, -96, -93, -90), 3)],
)
def test_a_likelihood_that_clearly_stops_later_raises_the_size(model, likelihoods, states):
    assert series(model, 0.01, likelihoods).recommended["states"] == states


def test_of_seeds_the_most_likely_is_kept_and_the_states_of_all_are_named(model):
    seeds = [(B, -7), (B, -5), (RARE, -6)]
    files = [
        model(f"s{at}", [(NONE, 8), (A, 1), (third, 1)], likelihood) for at, (third, likelihood) in enumerate(seeds)
    ]
    result = sc.compare_models(*files)
    assert result.recommended == {"model": "s1", "states": 3}
    assert "Every model finds 2 of the reference's 3 states, neither split nor merged: 1, 2." in str(result)


def test_emissions_alone_get_no_recommendation():
    tables = [emissions({str(state): (state / 9, 0.1) for state in range(size)}) for size in (2, 3, 4)]
    result = sc.compare_models(*tables)
    assert result.recommended is None
    assert "model files" in str(result)


@pytest.mark.parametrize(("bins", "verdict"), [(3, "partial"), (2, "none")])
def test_a_state_that_is_a_fair_part_of_its_match_is_merged_whatever_one_mark_says(bins, verdict):
    a = frame(painted(" ".join(["1"] * (12 - bins) + ["2"] * bins + ["3"] * 30)))
    b = frame(painted(" ".join(["1"] * 12 + ["2"] * 30)))
    of_a = emissions({"1": (0.9, 0.1), "2": (0.9, 0.95), "3": (0, 0)})
    of_b = emissions({"1": (0.9, 0.1 + 0.85 * bins / 12), "2": (0, 0)})
    assert sc.compare_states(a, b, emissions_a=of_a, emissions_b=of_b).matches["verdict"][1] == verdict
    assert sc.compare_models(of_a, of_b).fates["fate"][1] == {"partial": "merges", "none": "vanishes"}[verdict]


@pytest.mark.parametrize(("in_b", "verdict"), [(0.25, "partial"), (0.15, "none")])
def test_a_state_whose_marks_are_gone_is_not_merged(in_b, verdict):
    a, b = frame(painted("1 1 2 2 3 3")), frame(painted("1 1 1 1 2 2"))
    of_a = emissions({"1": (0, 0), "2": (0, 0.8), "3": (0.9, 0)})
    of_b = emissions({"1": (0, in_b), "2": (0.9, 0)})
    assert sc.compare_states(a, b, emissions_a=of_a, emissions_b=of_b).matches["verdict"][1] == verdict


@pytest.mark.parametrize(("emission", "is_doubted"), [(0.54, False), (0.56, True)])
def test_models_whose_marks_differ_in_frequency_are_of_different_data(model, emission, is_doubted):
    one = model("one", [((0.5, 0.1, 0.1), 1), ((0.5, 0.9, 0.1), 1)], -9)
    other = model("other", [((emission, 0.1, 0.1), 1), ((emission, 0.9, 0.1), 1)], -5)
    answer = " ".join(str(sc.compare_models(one, other)).split())
    assert ("the share of bins with mark0 is 50.00% for one, and 56.00% for other" in answer) == is_doubted
    assert ("different data" in answer) == is_doubted
