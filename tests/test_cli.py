import json
import os
import pty
import subprocess
import sys

import pytest
from samples import COMMAND, EMISSION_FLAGS, STATES, TADS, files_under, painted, read_tsv

import segcompare as sc


def modules_loaded_by(*arguments):
    log = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, text=True, check=True
    )
    return {line.rpartition("|")[2].strip() for line in log.stderr.splitlines()}


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["states", "-h"], ["cohort", "tads", "-h"]])
def test_help_loads_neither_numpy_nor_polars(arguments):
    assert modules_loaded_by(*arguments) & {"click", "numpy", "polars"} == {"click"}


def test_no_report_loads_no_plotting_library(tmp_path):
    heavy = {"numpy", "altair", "vl_convert", "jinja2", "scipy", "pandas"}
    assert modules_loaded_by("demo", "--no-report", "-o", tmp_path) & heavy == {"numpy"}


def test_without_a_folder_only_a_summary_is_printed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = cli("demo")
    assert (outcome.code, "ENCODE" in outcome.out, "simulated" in outcome.out, "mutual" in outcome.out) == (
        0,
        True,
        True,
        True,
    )
    assert not list(tmp_path.iterdir())


def test_the_files_of_states(cli, tmp_path):
    summary = cli(
        "states", *STATES, *EMISSION_FLAGS, "--changes", "--margins", "0,1kb", "--json", "--no-report", "-o", tmp_path
    ).json
    written = json.loads((tmp_path / "summary.json").read_text())
    assert written.pop("outputs") == [
        "changes.bed",
        "changes.tsv",
        "chromosomes.tsv",
        "matches.tsv",
        "pairs.tsv",
        "segcompare_mqc.json",
        "tracks/changes.bed",
    ]
    assert written == summary
    assert summary["inputs"][0]["checksum"].startswith("sha256:")
    assert str(STATES[0].parent) not in json.dumps(summary)
    pairs = read_tsv(tmp_path / "pairs.tsv")
    assert list(pairs[0]) == [
        "state_a",
        "state_b",
        "overlap_bp",
        "jaccard",
        "fold_enrichment_0",
        "fold_enrichment_1000",
        "emission_distance",
        "score",
    ]
    assert [row["state_b"] for row in pairs[:10]] == [f"E{number}" for number in range(1, 11)]
    multiqc = json.loads((tmp_path / "segcompare_mqc.json").read_text())
    assert [row["nmi"] for row in multiqc["data"].values()] == [summary["scores"]["nmi"]]


def test_the_files_of_tads(cli, tmp_path):
    assert cli("tads", *TADS, "--no-report", "--quiet", "--names", 'x"y,z', "-o", tmp_path) == (0, "", "")
    assert list(read_tsv(tmp_path / "domains.tsv")[0])[:8] == [
        "side",
        "chrom",
        "start",
        "end",
        "match_start",
        "match_end",
        "jaccard",
        "change",
    ]
    track, first, *_ = (tmp_path / "changes.bed").read_text().splitlines()
    assert (track, len(first.split("\t"))) == ('track name="changes: x_y to z" itemRgb="On"', 9)


@pytest.mark.parametrize(
    "arguments",
    [
        ["states", *STATES, "--changes"],
        ["tads", *TADS, "--permutations", "9"],
        ["cohort", "states", *STATES * 2, "--same-model"],
    ],
    ids=["states", "tads", "cohort"],
)
def test_the_same_bytes_at_any_thread_count(arguments, tmp_path):
    for threads in "13":
        subprocess.run(
            [*COMMAND, *arguments, "--quiet", "--no-report", "--threads", threads, "-o", tmp_path / threads], check=True
        )
    assert files_under(tmp_path / "1") == files_under(tmp_path / "3")


def test_stdin_and_pipes():
    script = '"${@:3}" tads - <(gzip -c "$2") --json --permutations 0 < "$1"'
    out = subprocess.run(["bash", "-c", script, "-", *TADS, *COMMAND], capture_output=True, check=True).stdout
    assert json.loads(out)["scores"] == sc.compare_tads(*TADS, permutations=0).scores


def test_equal_names_are_told_apart(write):
    one, other = write(painted("x y"), "rep1/run.1.bed.gz"), write(painted("x y"), "rep2/run.1.bed")
    assert sc.compare_states(one, other).names == ["run.1_rep1", "run.1_rep2"]
    assert sc.compare_states(one, one).names == ["run.1_1", "run.1_2"]


def test_each_side_has_its_own_reading_options(write, cli):
    path = write("#ID CHR POSst POSed ERY MEP PosClass\nR1 chr1 0 200 0 1 0\nR2 chr1 200 400 1 1 0\n")
    outcome = cli("states", path, path, "--sample", "ERY", "--sample-b", "MEP", "--same-model", "--json")
    assert ([entry["name"] for entry in outcome.json["inputs"]], outcome.json["scores"]["agreement"]) == (
        ["ERY", "MEP"],
        0.5,
    )
    assert all(outcome.err.count(message) == 1 for message in outcome.json["notes"] + outcome.json["warnings"])


def test_convert_fills_gaps_on_request(write, cli):
    assert (
        cli("convert", "states", write(painted(". x")), "--gap-label", "NS").out
        == "chr1\t0\t200\tNS\nchr1\t200\t400\tx\n"
    )


def test_labels_stay_text_in_a_spreadsheet_and_on_a_terminal(write, cli, tmp_path):
    path = write(painted("=1+1 -1 \x1b[2J"))
    outcome = cli("states", path, path, "--no-report", "-o", tmp_path / "out")
    assert {row["state"] for row in read_tsv(tmp_path / "out/matches.tsv")} == {"'=1+1", "-1", "\x1b[2J"}
    assert "\x1b" not in outcome.out


@pytest.mark.parametrize(
    "arguments",
    [
        ["states", STATES[0]],
        ["states", *STATES, "--margins", "0,x"],
        ["states", *STATES, "--margins", "0,0"],
        ["states", *STATES, "--weights", "1,2"],
        ["states", *STATES, "--weights", "1,nan,1"],
        ["states", *STATES, *EMISSION_FLAGS[:2]],
        ["states", *STATES, "--names", "one"],
        ["states", *STATES, "--figures", "png"],
        ["states", "-", "-"],
        ["states", *STATES, "-o", ""],
        ["cohort", "tads", *TADS, "--rank-by", "nobody"],
        ["tads", *TADS, "--permutations", "-1"],
        ["tads", *TADS, "--format", "nothing"],
        ["tads", *TADS, "--bin-size", "0"],
        ["cohort", "tads", TADS[0]],
        ["cohort", "tads", *TADS, "--min-support", "0.1"],
    ],
    ids=lambda arguments: " ".join(word for word in arguments if isinstance(word, str)),
)
def test_bad_usage_exits_with_2(arguments, cli):
    outcome = cli(*arguments)
    assert (outcome.code, outcome.out, "error" in outcome.err.lower()) == (2, "", True)


def test_bad_data_is_one_line_and_exit_1(tmp_path):
    done = subprocess.run(
        [*COMMAND, "states", STATES[0], "gone.bed", "-o", tmp_path / "out"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (
        1,
        "",
        "error: gone.bed: cannot be read: No such file or directory\n",
    )
    assert not (tmp_path / "out").exists()


def test_the_progress_bar_shows_only_on_a_terminal():
    command = [*COMMAND, "cohort", "tads", *TADS]
    ours, theirs = pty.openpty()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    shown = os.read(ours, 10_000)
    os.close(ours), os.close(theirs)
    assert b"1/1" in shown
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""


WATCHING_THE_ENVIRONMENT = """
import os, sys, threading
from segcompare.__main__ import main

def watch(event, arguments):
    is_new = event == "os.putenv" and arguments[0] not in os.environb
    if (is_new or event == "os.unsetenv") and threads_have_started:
        print("changed", arguments[0])

def start(thread, start=threading.Thread.start):
    threads_have_started.append(thread)
    start(thread)

threads_have_started, threading.Thread.start = [], start
sys.addaudithook(watch)
main()
"""


@pytest.mark.parametrize("command", [["states"], ["cohort", "states"]])
def test_no_variable_joins_or_leaves_the_environment_while_threads_run(command, tmp_path):
    """The C library may then crash in a thread that reads it."""
    arguments = [*command, *STATES, "--threads", "2", "--quiet", "-o", tmp_path]
    run = subprocess.run([sys.executable, "-c", WATCHING_THE_ENVIRONMENT, *arguments], capture_output=True, env={})
    assert (run.returncode, run.stdout) == (0, b"")
