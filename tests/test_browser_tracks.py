"""What users take elsewhere: outliers, the consensus, and the tracks for genome browsers."""

import shutil
import subprocess

import numpy as np
import pytest
from samples import STATES, TADS, frame, painted, tiling

import segcompare as sc
from segcompare.cohort.groups import outliers

LABELS = "TssA TssA Quies Quies Quies Quies Tx Tx " * 20


def genome(labels):
    return frame([row for chrom in ("chr1", "chr2", "chr10") for row in painted(labels, 1_000, chrom)])


def groups():
    samples = [genome(LABELS)] * 3 + [genome(LABELS.replace("Tx Tx", "Quies Quies", 10))] * 3
    return sc.compare_cohort("states", samples, groups=["wild type"] * 3 + ["../k o"] * 3)


RESULTS = {
    "groups": groups,
    "pair": lambda: sc.compare_states(genome(LABELS), genome(LABELS.replace("Tx Tx", "Quies Tx")), changes=True),
    "tads": lambda: sc.compare_tads(*TADS, permutations=0),
    "tad groups": lambda: sc.compare_cohort("tads", [frame(tiling(seed)) for seed in (1, 1, 2, 2)], groups=[*"aabb"]),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_tracks_are_sorted_and_have_a_track_line_and_all_their_columns(kind, tmp_path):
    RESULTS[kind]().write(tmp_path, report=False)
    files = sorted((tmp_path / "tracks").iterdir())
    assert files
    for file in files:
        first, *lines = file.read_text().splitlines()
        rows = [line.split() for line in lines]
        assert first.startswith("track name=")
        assert {len(row) for row in rows} <= {9 if file.suffix == ".bed" else 4}
        assert rows == sorted(rows, key=lambda row: (row[0], int(row[1])))
        if shutil.which("bedtools"):
            subprocess.run(["bedtools", "merge", "-i", file], check=True, capture_output=True)


def test_tracks_name_a_change_and_colour_a_state(tmp_path):
    groups().write(tmp_path, report=False)
    first_rows = {file.name: file.read_text().splitlines()[1].split("\t") for file in (tmp_path / "tracks").iterdir()}
    assert first_rows["differences_wild_type_to_.._k_o.bed"][:4] == ["chr1", "6000", "8000", "Tx>Quies"]
    assert first_rows["consensus_wild_type.bed"] == ["chr1", "0", "2000", "TssA", "1000", ".", "0", "2000", "255,0,0"]
    assert "variability.bedgraph" in first_rows


def test_the_consensus_does_not_depend_on_the_spelling_or_the_order_of_the_samples():
    samples = {"s": "x y y z z x", "t": "y x z y x z"}

    def consensus(spelling, order):
        renamed = {name: frame(painted(samples[name].translate(str.maketrans("xyz", spelling)))) for name in order}
        states = sc.compare_cohort("states", renamed).consensus["state"]
        return [state.translate(str.maketrans(spelling, "xyz")) for state in states]

    assert consensus("xyz", "st") == consensus("zyx", "st") == consensus("yzx", "ts")


@pytest.mark.parametrize(
    ("likeness", "is_outlier"),
    [
        ([0.4, 0.5, 0.5, 0.5, 0.5], True),
        ([0.45, 0.5, 0.5, 0.5, 0.5], False),
        ([0.1, 0.5, 0.5, 0.5], False),
        ([0.3, 0.4, 0.5, 0.6, 0.7], False),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_an_outlier_is_far_worse_than_at_least_four_others(likeness, is_outlier, sign):
    scores = np.outer(likeness, likeness) * 2
    found = outliers(scores if sign > 0 else 1 - scores, {}, sign)["outlier"].to_list()
    assert found == [is_outlier] + [False] * (len(likeness) - 1)


def test_the_answer_says_what_makes_an_outlier_differ():
    odd = genome("TssA TssA Tx Tx Tx Tx Tx Tx Tx Tx Quies Quies Tx Tx Tx Tx " * 10)
    result = sc.compare_cohort("states", [odd, *[genome(LABELS)] * 5], names=[*"stuvwx"])
    assert "s is an outlier" in str(result)
    assert "It has 75% Tx, where they have 25%." in " ".join(str(result).split())


def test_a_region_may_be_typed(cli):
    of_file = sc.compare_states(*STATES, regions=frame([("chr11", 20_000_000, 30_000_000)])).scores
    for typed in ("chr11:20000000-30000000", "11:20,000,000-30,000,000", "chr11:20-30Mb"):
        assert sc.compare_states(*STATES, regions=typed).scores == of_file
    assert "10 Mb" in cli("states", *STATES, "--regions", "chr11:20-30Mb").out
    with pytest.raises(sc.InputError, match="write a region as"):
        sc.compare_states(*STATES, regions="chr11:20-30")
