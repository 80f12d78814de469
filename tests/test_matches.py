import pickle

import numpy as np
import pytest
import twins
from hypothesis import assume, given
from samples import EMISSIONS, STATES, emissions, frame, painted, segmentations

import segcompare as sc

A, B = frame(painted("E1 E1 E2 E3 E3 E3 E3 E4")), frame(painted("Tss Tss Tss Quies Quies Quies Quies Quies"))
TABLES = {
    "emissions_a": emissions({"1": (0.9, 0.9), "2": (0.9, 0.6), "3": (0.0, 0.0), "4": (0.0, 0.7)}),
    "emissions_b": emissions({"Tss": (0.9, 0.85), "Quies": (0.0, 0.0)}),
}


def verdicts(result):
    return result.matches.filter(side="a").select("match", "verdict").rows()


def test_verdicts_with_emissions():
    result = sc.compare_states(A, B, **TABLES)
    assert verdicts(result) == [("Tss", "mutual"), ("Tss", "partial"), ("Quies", "mutual"), ("Quies", "none")]
    new = result.matches.row(3, named=True)
    assert (new["runner_up"], new["most_different_mark"], new["mark_difference"]) == ("Tss", "H3K27ac", 0.7)
    assert "A's E1 and E2 are B's Tss" in " ".join(str(result).split())


def test_surplus_states_take_their_best_partner_unless_one_to_one_is_asked_for():
    assert verdicts(sc.compare_states(A, B)) == [
        ("Tss", "mutual"),
        ("Tss", "partial"),
        ("Quies", "mutual"),
        ("Quies", "partial"),
    ]
    for tables in ({}, TABLES):
        strict = verdicts(sc.compare_states(A, B, one_to_one=True, **tables))
        assert strict == [("Tss", "mutual"), (None, "none"), ("Quies", "mutual"), (None, "none")]


def test_a_match_holds_exactly_over_its_range_of_weights():
    read = [sc.read_states(path) for path in STATES]
    matches = sc.compare_states(*read, **EMISSIONS).matches
    assert (matches["emission_weight_from"] > 0).any()
    for weight in np.linspace(0, 1, 21).tolist():
        weights = [weight, *(np.array([4, 2, 1]) / 7 * (1 - weight))]
        now = sc.compare_states(*read, weights=weights, **EMISSIONS).matches["match"]
        inside = (matches["emission_weight_from"] <= weight) & (weight <= matches["emission_weight_to"])
        assert (now == matches["match"]).to_list() == inside.to_list()
        if weight in (0, 1):
            assert now.to_list() == matches["best_by_emissions" if weight else "best_by_position"].to_list()


def test_emissions_of_another_run_are_doubted():
    segments = frame(painted("1 2", step=20_000))
    ours, swapped = emissions({"1": (0.9, 0.9), "2": (0.0, 0.0)}), emissions({"2": (0.9, 0.9), "1": (0.0, 0.0)})
    for theirs, doubted in ((ours, False), (swapped, True)):
        result = sc.compare_states(segments, segments, emissions_a=ours, emissions_b=theirs, margins=(0, 200, 400))
        assert any("belong" in warning for warning in result.warnings) == doubted


def changes(a, b, **options):
    result = sc.compare_states(frame(painted(a)), frame(painted(b)), changes=True, **options)
    return result.changes.regions.select("start", "end", "state_a", "state_b", "change").rows()


def test_a_moved_edge_is_a_shift_and_anything_else_a_switch():
    assert changes("x x y y", "x y y y") == [(200, 400, "x", "y", "shift")]
    assert changes("x y y y", "x x y y") == [(200, 400, "y", "x", "shift")]
    assert changes("x x x x y", "x y y y y") == [(200, 800, "x", "y", "switch")]
    assert changes("x x x y", "x y x y") == [(200, 400, "x", "y", "switch")]
    assert changes("x . x y", "x . y y") == [(400, 600, "x", "y", "switch")]


def test_changes_across_two_models_go_by_the_matches():
    assert changes("E1 E1 E1 E2 E2 E2 E2", "E2 E2 E1 E1 E1 E1 E1", margins=(0, 200)) == [
        (400, 600, "E1", "E1", "shift")
    ]


@given(segmentations(labels=("x", "y")), segmentations(labels=("x", "y")))
def test_changed_regions_are_the_bases_whose_labels_differ(a, b):
    left, right = twins.paint(a), twins.paint(b)
    assume(left.keys() & right.keys() and set(left.values()) & set(right.values()))
    found = sc.compare_states(frame(a), frame(b), changes=True).changes
    expected = {base: (left[base], right[base]) for base in left.keys() & right.keys() if left[base] != right[base]}
    assert twins.paint([(*row[:3], row[3:5]) for row in found.regions.rows()]) == expected
    assert found.totals["changed_bp"].sum() == len(expected)


def test_relabel_writes_the_other_names_and_colours(write, tmp_path):
    colors = {"Tss": "255,0,0", "Quies": "#FFFFFF"}
    like = write([(*row, 0, ".", *row[1:3], colors[row[3]]) for row in B.rows()])
    whole = A.vstack(frame([("chr2", 0, 200, "E2")]))
    sc.relabel(whole, like, **TABLES).write(tmp_path / "out.bed")
    track, *rows = (tmp_path / "out.bed").read_text().splitlines()
    assert track == 'track name="a like input" itemRgb="On"'
    assert rows[0] == "chr1\t0\t400\tTss\t0\t.\t0\t400\t255,0,0"
    assert [row.split("\t")[3::5] for row in rows[2:]] == [
        ["Quies", "255,255,255"],
        ["E4_unmatched", "153,153,153"],
        ["Tss", "255,0,0"],
    ]


def test_relabel_takes_the_references_label_and_colour_files(write):
    maps = {"labels": write("E1\tTssA\nE2\tQuies\n", "labels"), "colors": write("1\t255,0,0\n2\t9,9,9\n", "colors")}
    result = sc.relabel(frame(painted("x y y")), frame(painted("E1 E2 E2")), **maps)
    result.write(out := write("", "out.bed"))
    assert sc.read_states(out).colors == {"TssA": "#ff0000", "Quies": "#090909"}


def test_a_reference_without_colours_gives_each_state_its_own(tmp_path):
    rows = frame(painted(" ".join(f"E{state}" for state in range(100))))
    sc.relabel(rows, rows, margins=0).write(tmp_path / "out.bed")
    assert len(set(sc.read_states(tmp_path / "out.bed").colors.values())) == 100


def test_the_files_for_chromhmm_list_every_state_of_the_model(tmp_path):
    with pytest.raises(sc.UsageError, match="`model`"):
        sc.relabel(A, B).write(tmp_path / "out.bed", chromhmm=tmp_path)
    assert not list(tmp_path.iterdir())
    model = emissions({str(state): (0.1, 0.1) for state in range(1, 6)})
    sc.relabel(A, B, model=model).write(tmp_path / "out.bed", chromhmm=tmp_path)
    assert (tmp_path / "order.txt").read_text() == "3\t1\n4\t2\n1\t3\n2\t4\n5\t5\n"
    assert (tmp_path / "labels.txt").read_text() == "U1\tQuies\nU2\tQuies\nU3\tTss\nU4\tTss\nU5\t5_unmatched\n"


def test_models_tell_what_persists_splits_merges_and_vanishes():
    reference = emissions({"1": (0.9, 0.9), "2": (0.0, 0.0), "3": (0.1, 0.0), "4": (0.0, 0.9)})
    other = emissions({"1": (0.0, 0.01), "2": (0.95, 0.9), "3": (0.7, 0.8)})
    result = sc.compare_models(reference, other, reference, names=("ref", "other", "same"))
    assert result.fates.filter(model="other").select("fate", "partners").rows() == [
        ("splits", "2, 3"),
        ("persists", "1"),
        ("merges", "1"),
        ("vanishes", None),
    ]
    assert set(result.fates.filter(model="same")["fate"]) == {"persists"}


def test_models_give_distance_pearson_and_score():
    a, b = (sc.read_emissions(path) for path in EMISSIONS.values())
    theirs = b.values[:, [b.marks.index(mark) for mark in a.marks]]
    pairs = sc.compare_models(a, b).pairs
    distance = np.linalg.norm(a.values[:, None] - theirs, axis=2).ravel()
    assert pairs["emission_distance"].to_numpy() == pytest.approx(distance)
    assert pairs["score"].to_numpy() == pytest.approx(1 - distance / distance.max())
    assert pairs["pearson"].to_numpy() == pytest.approx(np.corrcoef(a.values, theirs)[:8, 8:].ravel())


def test_left_over_states_are_not_forced_into_a_pair():
    """A splits B's p, and B splits A's y. An assignment would pair x2 with q2, on one bin."""
    a = frame(painted("x1 " * 30 + "x2 " * 20 + "y " * 49))
    b = frame(painted("p " * 49 + "q2 " * 20 + "q1 " * 30))
    assert verdicts(sc.compare_states(a, b)) == [("p", "mutual"), ("p", "partial"), ("q1", "mutual")]
    assert sc.compare_states(a, b, one_to_one=True).matches["match"][1] == "q2"


def test_where_labels_mean_the_same_a_state_matches_by_name():
    result = sc.compare_states(
        frame(painted("On On Off Off Off Weak New")), frame(painted("On On Off Off Weak Off Off"))
    )
    assert verdicts(result) == [(None, "none"), ("Off", "mutual"), ("On", "mutual"), ("Weak", "mutual")]
    assert "A's Weak is Off in B" in " ".join(str(result).split())


@given(segmentations())
def test_a_file_against_itself_has_no_state_without_a_counterpart(rows):
    matches = sc.compare_states(frame(rows), frame(rows)).matches
    assert set(matches["verdict"]) == {"mutual"}
    assert matches["match"].equals(matches["state"])


THREE_MARKS = ("H3K4me3", "H3K4me1", "H3K27me3")
LACKING = emissions({"1": (0.9, 0.1), "2": (0.0, 0.7), "3": (0.002, 0.002)}, marks=THREE_MARKS[:2])
REFERENCE = emissions(
    {
        "Tss": (0.9, 0.1, 0),
        "Enh": (0, 0.65, 0),
        "EnhBiv": (0, 0.7, 0.7),
        "PC": (0.002, 0.002, 0.06),
        "Quies": (0, 0, 0.001),
    },
    marks=THREE_MARKS,
)


def test_a_state_of_unshared_marks_is_unknown_and_position_chooses_among_lookalikes():
    a = frame(painted("1 " * 5 + "2 " * 10 + "3 " * 40))
    b = frame(painted("Tss " * 5 + "Enh " * 9 + "EnhBiv " + "PC " * 10 + "Quies " * 30))
    result = sc.compare_states(a, b, emissions_a=LACKING, emissions_b=REFERENCE)
    assert [match for match, _ in verdicts(result)] == ["Tss", "Enh", "Quies"]
    assert result.matches.filter(state="PC").select("match", "verdict").row(0) == (None, "unknown")
    published = sc.compare_states(a, b, emissions_a=LACKING, emissions_b=REFERENCE, one_to_one=False)
    assert [match for match, _ in verdicts(published)] == ["Tss", "EnhBiv", "PC"]


def test_relabel_after_emissions_alone_marks_its_close_calls(write, cli, tmp_path):
    a = frame(painted("E1 E2 E3"))
    result = sc.relabel(a, REFERENCE, emissions_a=LACKING)
    assert result.mapping["E1"] == "Tss"
    assert result.mapping["E3"] == "Quies"
    assert "before you use their names: E2." in " ".join(str(result).split())
    ours, theirs = (write([table.columns, *table.rows()], name) for name, table in (("a", LACKING), ("b", REFERENCE)))
    for option in ("--like", "--emissions-b"):
        outcome = cli("relabel", write(a.rows()), option, theirs, "--emissions-a", ours, "--json", "-o", tmp_path / "x")
        assert outcome.json["mapping"] == result.mapping


def test_a_verdict_near_the_limit_is_close():
    fates = sc.compare_models(
        emissions({"1": (0.0, 0.0), "2": (0.9, 0.502)}), emissions({"1": (0.0, 0.0), "2": (0.9, 0.0)})
    ).fates
    assert fates.select("fate", "close").rows() == [("persists", False), ("vanishes", True)]


def test_equal_emissions_in_other_places_are_a_close_call():
    a, b = frame(painted("x x y y")), frame(painted("q q p p"))
    emissions_a, emissions_b = emissions({"x": (0.9, 0), "y": (0, 0.9)}), emissions({"p": (0.9, 0), "q": (0, 0.9)})
    named = sc.relabel(a, like=b, emissions_a=emissions_a, emissions_b=emissions_b)
    assert named.comparison.matches.select("verdict", "close").unique().rows() == [("none", True)]
    assert named.warnings == named.comparison.warnings != []


def test_relabel_after_emissions_takes_the_references_label_map_and_refuses_its_other_options():
    a = frame(painted("E1 E2 E3"))
    named = sc.relabel(a, REFERENCE, emissions_a=LACKING, label_map_b={"Tss": "Promoter", "Enh": "Enhancer"})
    assert named.mapping["E1"] == "Promoter"
    assert "Tss" not in str(named)
    with pytest.raises(sc.UsageError, match="`chain_b` is for a segmentation"):
        sc.relabel(a, REFERENCE, emissions_a=LACKING, chain_b="hg19ToHg38.over.chain.gz")


def test_roadmaps_names_bring_its_colours(tmp_path):
    rows = frame(painted("E1 E2 E2"))
    sc.relabel(rows, rows, labels={"1": "TssA", "2": "Quies"}).write(tmp_path / "out.bed")
    assert sc.read_states(tmp_path / "out.bed").colors == {"TssA": "#ff0000", "Quies": "#ffffff"}


def test_signal_means_are_rejected_for_their_overlap_alone(write):
    a, b = frame(painted("x x y y")), frame(painted("q q p p"))
    ours = write([("label", "trackname", "mean"), ("x", "H3K4me3", 9), ("y", "H3K4me3", 1)], "x")
    theirs = write([("label", "trackname", "mean"), ("p", "H3K4me3", 8), ("q", "H3K4me3", 0)], "p")
    text = str(sc.compare_states(a, b, emissions_a=ours, emissions_b=theirs))
    assert "they overlap no more than by chance" in text
    assert "differs by" not in text


def test_a_mark_that_one_model_lacks_is_no_change():
    a = frame(painted("1 " * 5 + "2 " * 10 + "3 " * 40))
    b = frame(painted("PC " + "Tss " * 4 + "Enh " * 10 + "PC " * 10 + "Quies " * 30))
    result = sc.compare_states(a, b, emissions_a=LACKING, emissions_b=REFERENCE, changes=True)
    assert result.changes.totals.select("state_a", "state_b", "changed_bp").rows() == [("1", "PC", 200)]
    assert "PC (not judged)" in " ".join(str(result).split())


def test_a_relabelling_can_be_sent_to_another_process():
    named = sc.relabel(frame(painted("x y y")), frame(painted("p q q")))
    assert str(pickle.loads(pickle.dumps(named))) == str(named)
