"""A real scheduler and two worker processes on loopback."""

import json
import re
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from samples import COMMAND, STATES, files_under, tiling

import segcompare as sc

pytestmark = pytest.mark.filterwarnings("default")


@pytest.fixture
def cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(role, *arguments):
            local = [
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
                "--scheduler-file",
                file,
            ]
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *local, *arguments]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "1", "--name", name) for name in "01"]
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        yield client, workers, scheduler


def test_a_scheduler_gives_the_bytes_of_threads_even_if_a_worker_dies(cluster, write, tmp_path):
    client, workers, _ = cluster
    command = [*COMMAND, "cohort", "states", *STATES * 3, "--same-model", "--no-report", "--quiet", "-o"]
    subprocess.run([*command, tmp_path / "threads"], check=True)
    subprocess.run([*command, tmp_path / "dask", "--scheduler", client.scheduler.address], check=True)
    assert files_under(tmp_path / "dask") == files_under(tmp_path / "threads")

    files, killed_at = [write(tiling(seed, 300), f"tads/{seed}.bed") for seed in range(50)], []

    def kill_a_worker(done, total):
        if done and not killed_at:
            workers[0].kill()
            killed_at.append(done / total)

    sc.compare_cohort("tads", files, executor=client, progress=kill_a_worker).write(tmp_path / "dask", report=False)
    sc.compare_cohort("tads", files).write(tmp_path / "threads", report=False)
    assert killed_at[0] < 0.5
    assert files_under(tmp_path / "dask") == files_under(tmp_path / "threads")


def test_without_dask_the_error_names_the_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = cli("cohort", "states", *STATES, "--scheduler", "tcp://127.0.0.1:1")
    assert (outcome.code, "segcompare[dask]" in outcome.err) == (2, True)


def test_waiting_for_a_worker_is_said_and_a_lost_scheduler_is_one_error(cluster, monkeypatch):
    client, workers, scheduler = cluster
    # Which of Dask's loggers notices the loss is a matter of timing. At this level some of them always speak.
    monkeypatch.setenv("DASK_LOGGING__DISTRIBUTED", "debug")
    for worker in workers:
        worker.kill()
    command = [*COMMAND, "cohort", "states", *STATES, "--scheduler", client.scheduler.address]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        assert "waiting for a worker" in run.stderr.readline()
        client.close()
        scheduler.kill()
        error = run.stderr.read()
    assert run.returncode == 1
    assert re.fullmatch("error: the Dask scheduler at .* was lost.*\n", error), error


def test_a_worker_that_lacks_the_package_is_one_error(cluster, cli):
    client, _, _ = cluster
    client.run(exec, "import importlib.metadata as m; m.distribution = lambda name: __import__('gone')", {})
    outcome = cli("cohort", "states", *STATES, "--scheduler", client.scheduler.address)
    assert outcome.code == 1
    assert "lacks segcompare" in outcome.err
