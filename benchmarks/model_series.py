"""Whether `models` recommends the right size. Needs ChromHMM: `model_series.py [FOLDER]`, which keeps its runs."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import segcompare as sc

MARKS = 8
BINS = 40_000
SIZES = range(3, 15)


def simulate(states, folder):
    """A large state without marks, and others that each have a set of marks of their own."""
    rng = np.random.default_rng(states)
    patterns = [0, *rng.choice(np.arange(1, 2**MARKS), states - 1, replace=False)]
    has_mark = np.array([[pattern >> mark & 1 for mark in range(MARKS)] for pattern in patterns])
    emissions = np.where(has_mark, rng.uniform(0.6, 0.95, has_mark.shape), rng.uniform(0.005, 0.03, has_mark.shape))
    segments = rng.integers(states, size=BINS)
    path = np.repeat(segments, rng.geometric(np.where(segments == 0, 0.01, 0.12)))[:BINS]
    marks = rng.random((BINS, MARKS)) < emissions[path]
    header = "cell\tchr1\n" + "\t".join(f"mark{mark}" for mark in range(MARKS))
    folder.mkdir(parents=True)
    np.savetxt(folder / "cell_chr1_binary.txt", marks, fmt="%d", delimiter="\t", header=header, comments="")


def learn(marks, size, folder):
    quiet = ["-noautoopen", "-nobrowser", "-noenrich", "-nobed", "-noimage"]
    subprocess.run(
        ["ChromHMM", "LearnModel", *quiet, marks, folder, str(size), "hg19"], check=True, capture_output=True
    )


with tempfile.TemporaryDirectory() as scratch:
    for planted in range(5, 12):
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch) / str(planted)
        if not folder.exists():
            simulate(planted, folder / "marks")
            for size in SIZES:
                learn(folder / "marks", size, folder)
        result = sc.compare_models(*(folder / f"model_{size}.txt" for size in SIZES))
        likelihood = result.models["log_likelihood"].to_numpy()
        gained = (likelihood - likelihood.min()) / np.ptp(likelihood)
        levels_off = SIZES[np.argmax(gained >= 0.99)]
        print(
            f"{planted} planted: {result.recommended['states']} recommended; 99% of the likelihood's gain at "
            f"{levels_off}"
        )
