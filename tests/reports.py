"""Results whose reports the browser tests open."""

from functools import cache

import numpy as np
import polars as pl
from samples import EMISSIONS, EXAMPLES, STATES, TADS, emissions, frame, painted, scaled, tiling

import segcompare as sc

ODD = ["</script><img/src=x/onerror=alert(1)>", "__proto__", "a\"b'c\\", "{{7*7}}", "<!--"]
GENES = pl.DataFrame(
    [("chr1", 3_000_000, 3_090_000, "HOXD13"), ("chr2", 5_000_000, 5_050_000, "SOX2"), ("chr2", 900, 9_000, ODD[0])],
    schema=["chrom", "start", "end", "gene"],
    orient="row",
)
PEAKS = {"CTCF": frame([("chr1", start, start + 300) for start in range(0, 9_000_000, 400_000)])}


def odd_labels():
    rows = frame(painted(" ".join(ODD)))
    table = emissions({label: (at / 5, 0.1) for at, label in enumerate(ODD)}, marks=ODD[:2])
    return sc.compare_states(rows, rows, emissions=table, names=ODD[:2])


def many_states(count):
    a, b = (
        " ".join(f"E{state}" for state in np.random.default_rng(seed).integers(1, count + 1, 5000)) for seed in (1, 2)
    )
    return sc.compare_states(frame(painted(a)), frame(painted(b)))


def many_samples(count):
    names = [f"library_{number:03}" for number in range(count)]
    sets = [frame(tiling(number // 2)) for number in range(count)]
    return sc.compare_cohort("tads", sets, names=names, groups=["wild type", "mutant"] * (count // 2))


def two_groups():
    sets = [frame(tiling(seed) + tiling(9, chrom="chr2")) for seed in (1, 1, 1, 2, 2, 2)]
    return sc.compare_cohort("tads", sets, groups=["control"] * 3 + ["treated"] * 3, genes=GENES, features=PEAKS)


def time_course():
    files = sorted((EXAMPLES / "simulated").glob("*.states.bed.gz"))
    return sc.compare_cohort(
        "states", samples=pl.DataFrame({"file": list(map(str, files[:6])), "time": [0, 0, 2, 2, 8, 8]})
    )


def wide_table():
    on, off = (
        frame(painted(f"TssA_with_a_long_name {state} " * 150, 10_000)) for state in ("Tx_long_name", "Quies_long_name")
    )
    genes = [("chr1", start, start + 30_000, f"GENE{start}") for start in range(10_000, 2_900_000, 20_000)]
    samples = [on, on, off, pl.concat([off[:-1], on[-1:]]), on[:-2], off]
    return sc.compare_cohort("states", samples, groups=[*"aabbab"], genes=frame(genes).rename({"state": "gene"}))


def strengths():
    def insulation(seed):
        values = np.random.default_rng(seed).normal(size=1_500)
        return frame(scaled([(at, at + 1) for at in range(len(values))])).with_columns(value=values)

    sets = (frame(tiling(seed)) for seed in (1, 2))
    return sc.compare_tads(*sets, insulation_a=insulation(1), insulation_b=insulation(2), permutations=0)


RESULTS = {
    "time course": time_course,
    "wide table": wide_table,
    "strengths": strengths,
    "states": lambda: sc.compare_states(*STATES, **EMISSIONS, changes=True),
    "one state": lambda: sc.compare_states(frame(painted("x")), frame(painted("x")), changes=True),
    "100 states": lambda: many_states(100),
    "odd labels": odd_labels,
    "series": lambda: sc.compare_models(*EMISSIONS.values(), EMISSIONS["emissions_a"], names=ODD[:3]),
    "tads": lambda: sc.compare_tads(*TADS, permutations=9, genes=GENES, features=PEAKS),
    "nested": lambda: sc.compare_tads(*[frame(scaled([(0, 9), (0, 5)], chrom=ODD[0]))] * 2, permutations=0),
    "cohort": lambda: sc.compare_cohort(
        "tads", [frame(tiling(seed)) for seed in (1, 1, 2, 2, 1)], groups=[*ODD[:2] * 2, None], names=ODD
    ),
    "cohort of two": lambda: sc.compare_cohort("states", STATES),
    "group of one": lambda: sc.compare_cohort("tads", [frame(tiling(seed)) for seed in range(5)], groups=[*"abbcc"]),
    "two groups": two_groups,
    "100 samples": lambda: many_samples(100),
    "300 samples": lambda: many_samples(300),
}


@cache
def result_of(kind):
    return RESULTS[kind]()
