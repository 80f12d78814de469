"""Strengths, time courses and model series, at their usual size and at ten times that: `designs.py [JOB...]`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from timing import SEGCOMPARE, cost_of, mixed_cohort

CHROMOSOMES = 23
CHROMOSOME_BP = 130_000_000
MARKS = 10


def insulation(folder, *, is_large):
    """Tables as cooltools writes them: 4 samples at 25 kb, or 20 at 5 kb."""
    samples, step = (20, 5_000) if is_large else (4, 25_000)
    rng, bins = np.random.default_rng(0), CHROMOSOME_BP // step
    start = np.tile(np.arange(bins) * step, CHROMOSOMES)
    rows = pl.DataFrame({"chrom": np.repeat([f"chr{at + 1}" for at in range(CHROMOSOMES)], bins), "start": start})
    is_boundary = rng.random(len(start)) < step / 500_000
    dips = np.convolve(is_boundary, np.hanning(200_000 // step), "same")
    for sample in range(samples):
        values = {
            "is_bad_bin": False,
            "log2_insulation_score_100000": rng.normal(0, 0.05, len(start)) - dips * (0.5 + 0.3 * (sample % 2)),
            "is_boundary_100000": is_boundary & (rng.random(len(start)) < 0.9),
        }
        rows.with_columns(end=pl.col("start") + step, **values).write_csv(folder / f"{sample}.tsv", separator="\t")
    return cohort("tads", folder, file=[f"{sample}.tsv" for sample in range(samples)], group=np.arange(samples) % 2)


def times(folder, *, is_large):
    """Genomes: 6 over 3 times, or 60 over 10."""
    samples, count = (60, 10) if is_large else (6, 3)
    return cohort("states", folder, file=list(map(str, mixed_cohort(samples, folder))), time=np.arange(samples) % count)


def cohort(kind, folder, **columns):
    pl.DataFrame(columns).write_csv(sheet := folder / "sheet.csv")
    return ["cohort", kind, "--samples", sheet], f"compare_cohort({kind!r}, samples={str(sheet)!r})"


def models(folder, *, is_large):
    """Model files: 5 or 50, from 5 states on."""
    rng, files = np.random.default_rng(0), []
    emissions = rng.random((60, MARKS)) ** 3
    for size in range(5, 55 if is_large else 10):
        states = range(1, size + 1)
        rows = [(size, MARKS, "E", -1e6 - 1e6 / size, 200), *(("probinit", state, 1 / size) for state in states)]
        rows += [("transitionprobs", before, after, 1 / size) for before in states for after in states]
        rows += [
            ("emissionprobs", state, at, f"mark{at}", 1, emissions[state, at])
            for state in states
            for at in range(MARKS)
        ]
        files.append(folder / f"model_{size}.txt")
        files[-1].write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return ["models", *files], f"compare_models(*{list(map(str, files))})"


JOBS = {job.__name__: job for job in (insulation, times, models)}
for name in sys.argv[1:] or JOBS:
    for is_large in (False, True):
        with tempfile.TemporaryDirectory() as scratch:
            words, in_python = JOBS[name](Path(scratch), is_large=is_large)
            cost = cost_of([SEGCOMPARE, *words, "-o", f"{scratch}/out"])
            page = Path(scratch, "out/report.html").stat().st_size / 1e6
            api = cost_of([sys.executable, "-c", f"import segcompare; segcompare.{in_python}"])
            print(f"{name:10} {'large' if is_large else 'usual'} {cost}  page {page:2.0f} MB  API {api}")
