"""Against bedtools and ChromHMM, and ChromCompare's configuration."""

import gzip
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest
from samples import EMISSIONS, EXAMPLES, STATES, TADS, read_tsv

import segcompare as sc


def run(tool, *arguments):
    if not shutil.which(tool):
        pytest.skip(f"no {tool}")
    return subprocess.run([tool, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def test_the_overlap_table_equals_bedtools():
    shared = Counter()
    for cells in map(str.split, run("bedtools", "intersect", "-wo", "-a", STATES[0], "-b", STATES[1]).splitlines()):
        shared[cells[3], cells[7]] += int(cells[8])
    pairs = sc.compare_states(*STATES).pairs.select("state_a", "state_b", "overlap_bp").rows()
    assert {(a, b): bases for a, b, bases in pairs if bases} == shared


def test_margin_0_equals_chromhmms_overlap_enrichment(write, tmp_path):
    for (state,), rows in sc.read_states(STATES[1]).to_frame().group_by("state"):
        write(rows.drop("state").rows(), f"regions/{state}")
    run("ChromHMM", "OverlapEnrichment", "-noimage", STATES[0], tmp_path / "regions", tmp_path / "folds")
    theirs = {next(iter(row.values())): row for row in read_tsv(tmp_path / "folds.txt")}
    for a, b, fold in sc.compare_states(*STATES).pairs.select("state_a", "state_b", "fold_enrichment_0").rows():
        assert fold == pytest.approx(float(theirs[a.removeprefix("E")][b]), abs=1e-5)


def test_best_pearson_equals_chromhmms_compare_models(write, tmp_path):
    write(EMISSIONS["emissions_a"].read_bytes(), "models/emissions_8.txt")
    run("ChromHMM", "CompareModels", "-noimage", EMISSIONS["emissions_b"], tmp_path / "models", tmp_path / "r")
    theirs = [float(list(row.values())[1]) for row in read_tsv(tmp_path / "r.txt")]
    result = sc.compare_models(EMISSIONS["emissions_b"], EMISSIONS["emissions_a"])
    assert result.fates["best_pearson"].to_list() == pytest.approx(theirs, abs=1e-5)


def test_chromhmm_accepts_the_files_of_relabel_and_the_model_stays_whole(write, tmp_path):
    table = sc.read_emissions(EMISSIONS["emissions_a"])
    states = range(1, 9)
    rows = [(8, len(table.marks), "E", -1.0, 1), *(("probinit", state, 1 / 8) for state in states)]
    rows += [("transitionprobs", one, other, 1 / 8) for one in states for other in states]
    for (row, column), p in np.ndenumerate(table.values):
        rows += [("emissionprobs", row + 1, column, table.marks[column], on, p if on else 1 - p) for on in (0, 1)]
    result = sc.relabel(*STATES, **EMISSIONS)
    result.write(tmp_path / "out.bed", chromhmm=tmp_path)
    order, labels, colors = (tmp_path / f"{name}.txt" for name in ("order", "labels", "colors"))

    run("ChromHMM", "Reorder", "-noimage", "-o", order, "-m", labels, write(rows, "old_model.txt"), tmp_path)
    new_number = dict(line.split() for line in order.read_text().splitlines())
    reordered = sc.read_emissions(tmp_path / "model_8.txt")
    assert reordered.values[[int(new_number[state]) - 1 for state in table.states]] == pytest.approx(table.values)
    named = {f"{new_number[old[1:]]}_{new}" for old, new in result.mapping.items()}
    assert set(sc.read_emissions(tmp_path / "emissions_8.txt").states) == named

    segments = [(*row[:3], f"U{new_number[row[3][1:]]}") for row in sc.read_states(STATES[0]).to_frame().rows()]
    run("ChromHMM", "MakeBrowserFiles", "-c", colors, "-m", labels, write(segments), "x", tmp_path / "x")
    dense, ours = sc.read_states(tmp_path / "x_dense.bed"), sc.read_states(tmp_path / "out.bed")
    assert set(dense.labels) == named
    assert {label.split("_", 1)[1]: color for label, color in dense.colors.items()} == ours.colors


@pytest.fixture
def config(write, tmp_path):
    write(gzip.decompress(STATES[0].read_bytes()), "my data/one.bed")
    return f"""## a comment with an apostrophe's "quote"
DEBUG_MODE=1
REPO_DIRECTORY="full/path/to/repo"
RSCRIPT_DIRECTORY="${{REPO_DIRECTORY}}/Rscripts"
BASE='{tmp_path}'
export OUTPUT_DIRECTORY="${{BASE}}/out#1"  # where it goes
PROCESSING_DIRECTORY=$BASE/work
BIN_SIZE=200
MARGINS=(400  # widest
  0)
WEIGHTS="0.5,0.1,0.4"
MODEL_ONE_EMISSIONS_FILE="{EMISSIONS["emissions_a"]}"
MODEL_ONE_STATE_ASSIGNMENTS_FILE=${{BASE}}/my\\ data/one.bed
MODEL_TWO_EMISSIONS_FILE="{EMISSIONS["emissions_b"]}"
MODEL_TWO_STATE_ASSIGNMENTS_FILE="{STATES[1]}"
CHROMOSOME_SIZES_FILE="{write([("chr11", 134_452_384)], "hg18.txt")}"
"""


def test_a_chromcompare_configuration_gives_that_tools_files(config, write, tmp_path, cli):
    assert cli("chromcompare", write(config, "config.txt")).code == 0
    pairs = sc.compare_states(*STATES, **EMISSIONS, margins=(400, 0), weights=(0.5, 0.1, 0.4)).pairs
    files = {
        "out#1/similarity_scores.txt": "score",
        "work/emission_similarity.txt": "emission_distance",
        "work/state_assignment_similarity_margin_400.txt": "fold_enrichment_400",
    }
    for name, column in files.items():
        matrix = np.loadtxt(tmp_path / name, delimiter=",")
        assert matrix[0].tolist() == list(range(1, 9))
        assert matrix[1:].T.ravel().tolist() == pairs[column].to_list()
    best = pairs["score"].to_numpy().reshape(8, 10).argmax(axis=1)
    expected = ["model_one_state,model_two_state", *(f"{at + 1},{other + 1}" for at, other in enumerate(best))]
    assert (tmp_path / "out#1/likely_state_pairs.txt").read_text().splitlines() == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('X="$(touch ran)"', "line 17: a command"),
        ("X=`touch`", "line 17: a command"),
        ("touch ran", "line 17: not a plain"),
        ("X=$NOT_SET_ANYWHERE", "NOT_SET_ANYWHERE is not set"),
        ("WEIGHTS=1,2", "WEIGHTS takes 3 values"),
        ("OUTPUT_DIRECTORY=", "OUTPUT_DIRECTORY must be set"),
    ],
)
def test_a_configuration_is_read_and_never_run(line, message, config, write, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    outcome = cli("chromcompare", write(config + line, "config.txt"))
    assert (outcome.code, message in outcome.err, (tmp_path / "ran").exists()) == (1, True, False)


def test_the_enrichment_for_a_feature_equals_chromhmms(write, tmp_path):
    peaks = write(sc.read_states(STATES[1]).to_frame().filter(state="E3").drop("state").rows(), "regions/peaks")
    run("ChromHMM", "OverlapEnrichment", "-noimage", STATES[0], peaks.parent, tmp_path / "folds")
    theirs = {f"E{next(iter(row.values()))}": float(row["peaks"]) for row in read_tsv(tmp_path / "folds.txt")[:8]}
    ours = sc.compare_states(*STATES, features=peaks, names="a,b").features.filter(sample="a")
    assert dict(ours.select("subset", "fold_enrichment").rows()) == pytest.approx(theirs, abs=1e-5)


def test_the_boundaries_near_a_feature_equal_bedtools(write):
    peaks = EXAMPLES / "simulated/ctcf.bed"
    result = sc.compare_tads(*TADS, features=peaks, permutations=0)
    spans = result.boundaries.filter(side="a").select("chrom", "start", "end").rows()
    around = write([(chrom, start - 1, end + 1) for chrom, start, end in spans])
    near = run("bedtools", "window", "-u", "-w", 40_000, "-a", around, "-b", peaks)
    assert result.features["observed"][0] == near.count("\n") / len(spans)
