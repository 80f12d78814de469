"""Whether the q of a difference between groups can be trusted: calibration, truth and power."""

import random

import numpy as np
import polars as pl
from timing import DATA

import segcompare as sc

FDR = 0.05
SPLITS = 40
CALLERS = pl.read_csv(DATA / "tads/callers/samples.tsv", separator="\t")
ROADMAP = pl.read_csv(DATA / "states/roadmap18_chr22/samples.tsv", separator="\t")
ENHANCERS = ["E7", "E8", "E9", "E10", "E11"]
rng = random.Random(0)


def libraries(group, caller):
    return [sc.read_tads(DATA / "tads/callers" / file) for file in CALLERS.filter(group=group, caller=caller)["file"]]


def epigenomes(group):
    return [sc.read_states(DATA / "states/roadmap18_chr22" / file) for file in ROADMAP.filter(group=group)["file"]]


def compare(one, other):
    groups = ["one"] * len(one) + ["other"] * len(other)
    if isinstance(one[0], sc.DomainSet):
        return sc.compare_cohort("tads", one + other, groups=groups)
    return sc.compare_cohort("states", one + other, groups=groups, same_model=True)


def passing(one, other):
    return compare(one, other).differences.filter(pl.col("q") <= FDR)


def calibration():
    cohorts = {f"GM12878, {caller}": libraries("GM12878", caller) for caller in CALLERS["caller"].unique().sort()}
    for name, samples in (cohorts | {"brains": epigenomes("brain")}).items():
        shares = []
        for size in (2, 3, 4):
            draws = [rng.sample(samples, min(2 * size, len(samples))) for _ in range(SPLITS)]
            found = sum(passing(draw[:size], draw[size:]).height > 0 for draw in draws)
            shares.append(f"{found} of {SPLITS} at {size}")
        print(f"calibration, {name}: splits that find anything: {', '.join(shares)}")


def simulated_states(truth, random_numbers):
    """Each element of 10 bins takes a random state one time in seven."""
    noisy = np.where(random_numbers.random(len(truth)) < 1 / 7, random_numbers.integers(0, 5, len(truth)), truth)
    start = np.arange(len(truth)) * 2_000
    return sc.read_states(pl.DataFrame({"chrom": "chr1", "start": start, "end": start + 2_000, "state": noisy}))


def simulated_domains(truth, random_numbers):
    """Each possible boundary is called wrongly one time in twenty."""
    edges = 400_000 * np.flatnonzero(truth ^ (random_numbers.random(len(truth)) < 0.05))
    return sc.read_tads(pl.DataFrame({"chrom": "chr1", "start": edges[:-1], "end": edges[1:]}), bin_size="40kb")


def planted():
    for kind, simulate, unit in (("states", simulated_states, 2_000), ("tads", simulated_domains, 400_000)):
        for size in (2, 3, 4, 6):
            false = found = 0
            for seed in range(10):
                random_numbers = np.random.default_rng(seed)
                before = random_numbers.integers(0, 5 if kind == "states" else 2, 5_000)
                changed = np.repeat(random_numbers.random(1_250) < 0.08, 4)
                after = np.where(changed, (before + 1) % (5 if kind == "states" else 2), before)
                groups = ([simulate(truth, random_numbers) for _ in range(size)] for truth in (before, after))
                for start, end in passing(*groups).select("start", "end").rows():
                    found += 1
                    false += not changed[start // unit : -(-end // unit)].any()
            print(f"planted, {kind}, {size} a side: {found} found, {false / max(found, 1):.1%} false")


def other_libraries():
    for caller in ("TopDom", "DI", "InsulationScore"):
        blood, lung = libraries("GM12878", caller), libraries("IMR90", caller)
        found = passing(blood[:3], lung[:3])
        edges = [
            [one.to_frame().unpivot(["start", "end"], index="chrom") for one in rest[3:]] for rest in (blood, lung)
        ]
        agree = 0
        for chrom, position, was in found.select("chrom", "start", "from").rows():
            near = (pl.col("chrom") == chrom) & ((pl.col("value") - position).abs() <= 50_000)
            in_blood, in_lung = (np.mean([one.filter(near).height > 0 for one in group]) for group in edges)
            agree += in_blood > in_lung if was == "boundary" else in_lung > in_blood
        print(f"other libraries, {caller}: {agree} of {found.height} boundaries point the same way")


def power():
    stem, brain = epigenomes("ESC"), epigenomes("brain")
    found = passing(stem, brain)

    def painted(rows):
        bins = np.zeros(52_000_000 // 200, dtype=bool)
        for start, end in rows.select("start", "end").rows():
            bins[start // 200 : end // 200] = True
        return bins

    in_stem, in_brain = (
        [painted(one.to_frame().filter(pl.col("state").is_in(ENHANCERS))) for one in group] for group in (stem, brain)
    )
    wanted = np.all(in_brain, axis=0) & ~np.any(in_stem, axis=0)
    print(f"power: {found.height} regions, which cover {painted(found)[wanted].mean():.1%} of brain-only enhancers")


power()
other_libraries()
planted()
calibration()
