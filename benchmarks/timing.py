"""What the benchmarks share: the data folder, and whole-process timing."""

import gzip
import os
import random
import statistics
import subprocess
import sys
import time
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

SHARED = Path(os.environ.get("SEGCOMPARE_SHARED", Path(__file__).resolve().parents[2] / "shared"))
DATA = SHARED / "data"
SEGCOMPARE = Path(sys.executable).with_name("segcompare")
BASELINE_PYTHON = os.environ.get("BASELINE_PYTHON", sys.executable)  # pyranges1 has no build past Python 3.13.
MODELS = DATA / "states/chromhmm_6v10"
STATE_PAIR = [MODELS / "SAMN00849926_10_segments.bed.gz", MODELS / "SAMN01737662_6_segments.bed.gz"]
EMISSIONS = ["--emissions-a", MODELS / "emissions_10.txt", "--emissions-b", MODELS / "emissions_6.txt"]
TAD_PAIR = [DATA / f"tads/browser_hg19/hg19_{cell}_Dixon2015-raw_TADs.txt" for cell in ("H1-ESC", "H1-MES")]


class Cost(NamedTuple):
    seconds: float
    mib: float

    def __str__(self):
        return f"{self.seconds:7.2f} s {self.mib:6.0f} MiB"


def cost_of(command):
    """Wall time and peak memory. A child's peak starts at its parent's, so callers keep this process small."""
    began = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        messages = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {command[:6]}\n{messages}")
    return Cost(time.perf_counter() - began, usage.ru_maxrss / 1024)


def in_turn(commands, rounds):
    """The median cost of each named command, run one after another so that all meet the same machine."""
    costs = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            costs[name].append(cost_of(command))
    return {name: Cost(*map(statistics.median, zip(*runs, strict=True))) for name, runs in costs.items()}


def mixed_cohort(count, folder):
    """Each sample takes each chromosome from a random one of the real IHEC genomes."""
    genomes = []
    for path in sorted((DATA / "states/ihec18").iterdir()):
        with gzip.open(path) as rows:
            by_chromosome = groupby(rows, lambda row: row.partition(b"\t")[0])
            genomes.append({chrom: gzip.compress(b"".join(part), 6) for chrom, part in by_chromosome})
    rng, files = random.Random(0), [folder / f"sample{number}.bed.gz" for number in range(count)]
    for file in files:
        file.write_bytes(b"".join(rng.choice(genomes)[chrom] for chrom in genomes[0]))
    return files
