"""Whatever goes wrong, inputs and earlier results stay whole."""

import fcntl
import json
import os
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import pytest
from samples import COMMAND, EMISSION_FLAGS, STATES, TADS, files_under, painted

import segcompare as sc

SIGNAL_WHILE_WRITING = """
import os, sys
from segcompare.io import writers
from segcompare.__main__ import main
number = int(sys.argv.pop(1))
writers.bed9 = lambda *_: lambda file: (file.write(b"half"), file.flush(), os.kill(os.getpid(), number))
main()
"""
KILLED_WHILE_RENAMING = """
import os, pathlib, sys
from segcompare.__main__ import main
allowed, rename = iter(range(int(sys.argv.pop(1)))), pathlib.Path.replace
pathlib.Path.replace = lambda *paths: os.kill(os.getpid(), 9) if next(allowed, None) is None else rename(*paths)
main()
"""


@pytest.fixture
def earlier(tmp_path):
    """A folder with a result and a file of the user's own."""
    sc.compare_states(*STATES, changes=True).write(tmp_path / "out", report=False)
    (tmp_path / "out/notes.txt").write_text("mine")
    return tmp_path / "out"


def tads_into(folder):
    return ["tads", *TADS, "--permutations", "0", "--no-report", "-o", folder]


def test_a_second_run_leaves_no_stale_file_and_spares_the_users(earlier, cli):
    sc.compare_states(*STATES).write(earlier, figures="svg")
    assert cli(*tads_into(earlier)).code == 0
    listed = json.loads((earlier / "summary.json").read_text())["outputs"]
    assert set(files_under(earlier)) == {*listed, "summary.json", "notes.txt"}


def test_a_link_in_the_folder_is_not_followed(earlier, write, cli):
    (earlier / "changes.bed").unlink()
    (earlier / "changes.bed").symlink_to(outside := write("keep", "keep.txt"))
    assert cli(*tads_into(earlier)).code == 2
    assert outside.read_text() == "keep"


@pytest.mark.parametrize("name", ["domains.tsv", "report.html", "summary.json", "figures/chance.svg"])
def test_a_file_of_the_users_is_never_replaced(name, write, tmp_path, cli):
    mine = write('{"tool": "another"}', f"out/{name}")
    outcome = cli("tads", *TADS, "--permutations", 0, "--figures", "svg", "-o", tmp_path / "out")
    assert outcome.code == 2
    assert str(mine) in outcome.err
    with pytest.raises(sc.UsageError, match=name):
        sc.compare_tads(*TADS, permutations=0).write(tmp_path / "out", figures="svg")
    assert files_under(tmp_path / "out") == {name: b'{"tool": "another"}'}


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (["demo", "-o"], "data/README.md"),
        (["relabel", STATES[0], "--like", STATES[1], *EMISSION_FLAGS, "-o", "x.bed", "--chromhmm"], "labels.txt"),
    ],
)
def test_other_outputs_spare_the_users_files_too(arguments, name, write, tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mine = write("E1\tmine\n", f"out/{name}")
    assert cli(*arguments, "out").code == 2
    assert mine.read_text() == "E1\tmine\n"


@pytest.mark.parametrize("renames", [0, 1, 3, 7, 9])
def test_what_a_run_killed_among_its_renames_left_is_recognised(renames, earlier, cli):
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_RENAMING, str(renames), *tads_into(earlier)])
    assert killed.returncode == -9
    assert cli(*tads_into(earlier)).code == 0
    listed = json.loads((earlier / "summary.json").read_text())["outputs"]
    assert set(files_under(earlier)) == {*listed, "summary.json", "notes.txt"}


def test_runs_into_one_folder_all_finish(tmp_path):
    results = [sc.compare_tads(*TADS, permutations=0), sc.compare_states(*STATES, changes=True)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda result: result.write(tmp_path, report=False), results * 6))
    listed = json.loads((tmp_path / "summary.json").read_text())["outputs"]
    assert set(files_under(tmp_path)) == {*listed, "summary.json"}


def test_multiqc_gets_every_column_and_a_row_of_its_own_from_each_run(tmp_path):
    tables = []
    for permutations in (0, 3):
        sc.compare_tads(*TADS, permutations=permutations).write(tmp_path, report=False)
        tables.append(json.loads((tmp_path / "segcompare_mqc.json").read_text()))
    assert tables[0]["headers"] == tables[1]["headers"]
    assert tables[0]["data"].keys().isdisjoint(tables[1]["data"])


def test_an_edited_summary_cannot_remove_files_elsewhere(earlier, write, cli):
    outside = write("keep", "keep.txt")
    write(json.dumps({"tool": "segcompare", "outputs": ["../keep.txt", str(outside)]}), "new/summary.json")
    assert (cli(*tads_into(earlier.with_name("new"))).code, outside.read_text()) == (0, "keep")


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_while_writing(number, code, earlier, cli):
    before = files_under(earlier)
    done = subprocess.run(
        [sys.executable, "-c", SIGNAL_WHILE_WRITING, str(int(number)), *tads_into(earlier)], capture_output=True
    )
    assert (done.returncode, b"Traceback" in done.stderr) == (code, False)
    after = files_under(earlier)
    if number == signal.SIGKILL:
        after = {name: data for name, data in after.items() if not name.startswith(".")}
    assert after == before
    assert cli(*tads_into(earlier)).code == 0
    assert not list(earlier.glob(".*"))


def test_a_failure_at_any_rename_is_undone(earlier, monkeypatch):
    before, result, rename = files_under(earlier), sc.compare_tads(*TADS, permutations=0), Path.replace
    for failing in range(13):
        calls = iter(range(100))

        def flaky(source, target, calls=calls, failing=failing):
            if next(calls) == failing:
                raise KeyboardInterrupt
            return rename(source, target)

        monkeypatch.setattr(Path, "replace", flaky)
        with pytest.raises(KeyboardInterrupt):
            result.write(earlier, report=False)
        assert files_under(earlier) == before


@pytest.mark.parametrize("folder", ["out", "new/deep"])
def test_a_disk_that_fills_up(folder, earlier, tmp_path):
    before = files_under(earlier)
    done = subprocess.run(
        [*COMMAND, *tads_into(tmp_path / folder)],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    assert (done.returncode, done.stderr) == (
        1,
        f"error: cannot write {tmp_path / folder}/domains.tsv: File too large\n",
    )
    assert (files_under(earlier), (tmp_path / "new").exists()) == (before, False)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
@pytest.mark.parametrize("arguments", [["convert", "states", STATES[0]], ["tads", *TADS, "--permutations", "0"]])
def test_a_full_stdout(arguments):
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*COMMAND, *arguments], stdout=full, stderr=subprocess.PIPE, text=True, env=buffered)
    assert (done.returncode, done.stderr) == (1, "error: cannot write the output: No space left on device\n")


def test_an_unwritable_folder(write, tmp_path, cli, monkeypatch):
    assert "a folder is needed" in cli(*tads_into(write("x", "file") / "out")).err
    (tmp_path / "out/domains.tsv").mkdir(parents=True)
    assert (cli(*tads_into(tmp_path / "out")).code, files_under(tmp_path / "out")) == (2, {})
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert cli(*tads_into(tmp_path)) == (1, "", f"error: cannot write {tmp_path}: Permission denied\n")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_ends_quietly(unbuffered):
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    with subprocess.Popen(
        [*COMMAND, "convert", "states", STATES[0]], stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_an_input_is_never_replaced_or_removed(earlier, write, cli):
    mine = write(painted("x y"))
    (link := mine.with_name("link.bed")).symlink_to(mine)
    before = files_under(mine.parent)
    for arguments in (
        ["relabel", mine, "--like", mine, "-o", link],
        ["convert", "states", mine, "-o", mine],
        ["states", *STATES, "--regions", earlier / "changes.bed", "--no-report", "-o", earlier],
    ):
        outcome = cli(*arguments)
        assert (outcome.code, "is an input" in outcome.err) == (2, True)
    assert files_under(mine.parent) == before


def test_the_c_locale_and_no_home(write, tmp_path):
    path = write(painted("Promoteur_é ß"), "é.bed")
    environment = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "HOME": "/dev/null"}
    subprocess.run(
        [*COMMAND, "states", path, path, "-o", tmp_path / "out"], env=environment, check=True, capture_output=True
    )
    assert "Promoteur_é" in (tmp_path / "out/pairs.tsv").read_text(encoding="utf-8")


def test_a_damaged_cache_of_compiled_code_stops_nothing(tmp_path):
    command = [*COMMAND, "cohort", "states", *STATES, "--json"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first = subprocess.run(command, env=environment, capture_output=True, check=True)
    kept = list(tmp_path.rglob("*.nb?"))
    assert kept
    for file in kept:
        file.write_bytes(b"")
    assert subprocess.run(command, env=environment, capture_output=True, check=True).stdout == first.stdout


def test_a_killed_worker_suggests_memory_or_threads(cli, monkeypatch):
    def killed(*_):
        raise BrokenProcessPool

    monkeypatch.setattr("segcompare.cohort.tads.score_tad_pairs", killed)
    assert "memory, or fewer --threads" in cli("cohort", "tads", *TADS).err


def test_a_run_waits_for_the_lock_on_a_file(tmp_path):
    """NFS shows other machines only the locks on files."""
    result = sc.compare_tads(*TADS, permutations=0)
    with ThreadPoolExecutor(1) as pool:
        with (tmp_path / ".segcompare.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            writing = pool.submit(result.write, tmp_path, report=False)
            assert not wait([writing], timeout=0.3).done
        writing.result()
    assert (tmp_path / "summary.json").exists()
    assert not list(tmp_path.glob(".*"))


def test_the_report_carries_the_licences_of_its_scripts(tmp_path):
    sc.compare_tads(*TADS, permutations=0).write(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "University of Washington Interactive Data Lab" in page
    assert "Mike Bostock" in page


@pytest.mark.parametrize(("schema", "version"), [("1.0", "0.1.0"), ("1.1", "0.2.0")])
def test_the_folder_of_an_earlier_release_is_recognised(schema, version, tmp_path, cli):
    summary = {
        "tool": "segcompare",
        "schema_version": schema,
        "version": version,
        "outputs": ["changes.bed", "old.tsv"],
    }
    for name in ("summary.json", *summary["outputs"]):
        (tmp_path / name).write_text(json.dumps(summary))
    assert cli(*tads_into(tmp_path)).code == 0
    assert not (tmp_path / "old.tsv").exists()
