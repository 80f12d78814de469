import math

import pandas as pd
import pytest
import twins
from hypothesis import assume, given
from hypothesis import strategies as st
from samples import EMISSIONS, STATES, emissions, frame, painted, segmentations, spans

import segcompare as sc
from segcompare.states import enrichment


def compare(a, b, **options):
    return sc.compare_states(frame(painted(a)), frame(painted(b)), **options)


def assert_like_twin(result, a, b, margins, keep=lambda _: True):
    table, folds = twins.state_pairs(a, b, margins, keep)
    assert result.compared_bp == table.total()
    for row in result.pairs.to_dicts():
        pair = row["state_a"], row["state_b"]
        assert row["overlap_bp"] == table[pair]
        for margin in margins:
            assert row[f"fold_enrichment_{margin}"] == pytest.approx(folds[(*pair, margin)], abs=1e-9)
    for row in result.chromosomes.to_dicts():
        alone, _ = twins.state_pairs(a, b, (), lambda base, row=row: base[0] == row["chrom"] and keep(base))
        expected = twins.label_scores(alone)
        assert row["compared_bp"] == alone.total()
        assert [row["vi"], row["nmi"], row["ari"]] == pytest.approx(
            [expected[name] for name in ("vi", "nmi", "ari")], abs=1e-9
        )
    expected = twins.label_scores(table)
    shown = expected if result.parameters["same_model"] else ("vi", "nmi", "ari")
    assert {name: result.scores[name] for name in shown} == pytest.approx(
        {name: expected[name] for name in shown}, abs=1e-9
    )


@given(st.data(), st.sampled_from([0, 2**32 - 22, 2**39]), st.sampled_from([2, 1000]))
def test_every_number_equals_the_count_base_by_base(data, offset, window):
    a, b = data.draw(segmentations(offset=offset)), data.draw(segmentations(offset=offset))
    margins = data.draw(st.lists(st.sampled_from([0, 1, 3, 7, 20, 10**12]), min_size=1, max_size=3, unique=True))
    assume(twins.bases(a) & twins.bases(b))
    same_model = bool({row[3] for row in a} & {row[3] for row in b})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(enrichment, "_WINDOW_RUNS", window)
        result = sc.compare_states(frame(a), frame(b), margins=margins, same_model=same_model)
    assert_like_twin(result, a, b, margins)


@given(segmentations(), segmentations(), spans(step=1), spans(2, step=1))
def test_regions_and_exclusions_narrow_the_territory(a, b, regions, exclude):
    kept = twins.bases(regions) - twins.bases(exclude)
    assume(twins.bases(a) & twins.bases(b) & kept)
    result = sc.compare_states(frame(a), frame(b), margins=(0, 4), regions=frame(regions), exclude=frame(exclude))
    assert_like_twin(result, a, b, (0, 4), kept.__contains__)
    for entry in result.inputs:
        left_out = sum(amount for reason, amount in entry["left_out"].items() if reason.endswith("_bp"))
        assert entry["covered_bp"] == result.compared_bp + left_out


@given(segmentations(), segmentations())
def test_swapping_the_inputs_keeps_the_scores(a, b):
    assume(twins.bases(a) & twins.bases(b))
    assert sc.compare_states(frame(a), frame(b)).scores == sc.compare_states(frame(b), frame(a)).scores


def test_the_combined_score_follows_its_formula():
    ours = emissions({"1": (0.9, 0.1), "2": (0.0, 0.1)})
    theirs = emissions({"1": (0.5, 0.0, 0.3), "2": (0.1, 0.9, 0.3)}, marks=("H3k27ac", "H3K04me3", "CTCF"))
    result = compare(
        "E1 E2 E2 E2", "E2 E1 E1 E1", emissions_a=ours, emissions_b=theirs, margins=(200, 0), weights=(2, 3, 5)
    )
    distances = [math.hypot(0.9, 0.4), 0, 0.4, 0.9]
    at_200, at_0 = [1, 2, 1, 1], [0, 4, 4 / 3, 0]
    scores = [2 * 4 * (1 - e / distances[0]) + 3 * x + 5 * y for e, x, y in zip(distances, at_200, at_0, strict=True)]
    assert result.pairs["emission_distance"].to_list() == pytest.approx(distances)
    assert result.pairs["score"].to_list() == pytest.approx(scores)
    assert result.parameters["marks"] == {"used": ["H3K4me3", "H3K27ac"], "left_out_a": [], "left_out_b": ["CTCF"]}


def test_a_state_without_bases_keeps_its_row():
    result = compare("E1 E2", "1 2", emissions=emissions({"1": (0.9, 0.1), "2": (0.0, 0.1), "3": (0.5, 0.5)}))
    unused = result.pairs.to_dicts()[-1]
    assert (unused["state_a"], unused["state_b"], unused["fold_enrichment_0"], unused["jaccard"]) == (
        "E3",
        "3",
        None,
        None,
    )
    assert unused["score"] == pytest.approx(0.65 * 2)
    assert result.scores["agreement"] == 1


def test_agreement_needs_labels_that_mean_the_same():
    assert compare("E1 E2", "E1 E1").scores["agreement"] is None
    assert compare("E1 E2", "E1 E1", same_model=True).scores["agreement"] == 0.5
    assert compare("1_TssA 2_Enh", "TssA TssA").scores["agreement"] == 0.5
    with pytest.raises(sc.InputError, match="no label is common"):
        compare("x y", "p q", same_model=True)


def test_undefined_scores_are_null_with_a_reason():
    result = compare("Quies", "Quies")
    assert result.scores == {"vi": 0, "nmi": None, "ari": None, "agreement": 1, "kappa": None}
    assert any("nmi, ari, kappa" in warning for warning in result.warnings)


def test_the_gap_label_fills_up_to_the_later_end():
    sparse = compare("x . . . y", "x . . . . . . y")
    assert sparse.compared_bp == 200
    assert any("--gap-label" in warning for warning in sparse.warnings)
    filled = compare("x . . . y", "x . . . . . . y", gap_label="NS")
    assert (filled.compared_bp, filled.scores["agreement"]) == (1600, 0.75)
    assert compare("x . y", "x . y", gap_label="NS", chrom_sizes={"chr1": 5000}).compared_bp == 5000


def test_a_gap_label_needs_no_emissions():
    result = compare("1 . 2", "1 . 2", gap_label="NS", emissions=emissions({"1": (0.9, 0.1), "2": (0.0, 0.1)}))
    assert result.matches["match"].to_list() == ["1", "2", "NS"] * 2


@pytest.mark.parametrize(("base", "vi"), [(2, 1), ("e", math.log(2)), (10, math.log10(2))])
def test_the_log_base(base, vi):
    assert compare("x y", "p p", log_base=base).scores["vi"] == pytest.approx(vi)


def test_frames_and_objects_give_the_result_of_files():
    read = [sc.read_states(path) for path in STATES]
    pandas = pd.DataFrame(read[1].to_frame().to_dict(as_series=False))
    ranges = pandas.set_axis(["Chromosome", "Start", "End", "Name"], axis=1).astype(
        {"Chromosome": "category", "Start": "int32"}
    )
    by_mark = pd.read_csv(EMISSIONS["emissions_a"], sep="\t", index_col=0, dtype=str).astype(float)  # Exact digits.
    expected = sc.compare_states(*STATES, **EMISSIONS).pairs
    for a, b in (read, (read[0].to_frame(), pandas), (read[0].to_frame().lazy(), ranges.iloc[:, ::-1])):
        assert sc.compare_states(a, b, emissions_a=by_mark, emissions_b=EMISSIONS["emissions_b"]).pairs.equals(expected)


def test_sizes_apply_to_objects_that_were_already_read():
    read = sc.read_states(frame(painted("x y x")))
    assert sc.compare_states(read, read, chrom_sizes=pd.Series({"1": 500})).compared_bp == 500
    with pytest.raises(sc.InputError, match="past the end"):
        sc.compare_states(read, read, chrom_sizes={"1": 300})


def test_a_misspelt_option_is_not_ignored():
    with pytest.raises(TypeError, match="regoins"):
        compare("x", "x", regoins="a.bed")


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (painted("x y"), painted("x y", chrom="NC_01"), "has chr1, and frame b has NC_01"),
        (painted("x ."), painted(". y"), "nothing to compare"),
        (painted("x y " * 100), painted("x y " * 60), "two genome builds"),
        ([("chr1", 200, 249_250_600, "x")], [("chr1", 200, 400, "x"), ("chr3", 200, 198_295_400, "x")], "hg19"),
        (painted(" ".join(f"s{at}" for at in range(1001))), painted("x . y"), "limit of 1,000"),
    ],
)
def test_what_cannot_be_compared_is_an_error(a, b, message):
    with pytest.raises(sc.InputError, match=message):
        sc.compare_states(frame(a), frame(b))


def test_the_build_check_can_be_lifted():
    assert compare("x y " * 100, "x y " * 60, build_check=False).compared_bp == 24_000


def test_emissions_that_do_not_fit_are_refused(write):
    table = emissions({"1": (0.9, 0.1), "2": (0.0, 0.1)})
    other_marks = emissions({"1": (0.9, 0.1), "2": (0.0, 0.1)}, marks=("K4me3", "CTCF"))
    with pytest.raises(sc.InputError, match="no row of its own for the label E3"):
        compare("E1 E3", "E1 E2", emissions=table)
    with pytest.raises(sc.InputError, match="User order"):
        compare("E1 E2", "E1 E2", emissions=write("State (User order)\tCTCF\n1\t0.5\n2\t0.1\n"))
    with pytest.raises(sc.InputError, match="signal means"):
        compare("1 2", "1 2", emissions_a=table, emissions_b=write("label\ttrackname\tmean\n1\tCTCF\t4\n2\tCTCF\t2\n"))
    with pytest.raises(sc.InputError, match="no mark in common"):
        compare("1 2", "1 2", emissions_a=table, emissions_b=other_marks)
    renamed = compare("1 2", "1 2", emissions_a=table, emissions_b=other_marks, marks={"K4me3": "H3K4me3"})
    assert renamed.parameters["marks"]["used"] == ["H3K4me3"]
