"""Whether the differences between groups can be trusted: `differences.py [CHECK...]`."""

import random
import sys
import tempfile
from functools import cache

import numpy as np
import polars as pl
from timing import DATA

import segcompare as sc

PASSES = pl.col("q") <= 0.05
CALLERS = pl.read_csv(DATA / "tads/callers/samples.tsv", separator="\t")
ROADMAP = pl.read_csv(DATA / "states/roadmap18_chr22/samples.tsv", separator="\t")
BLOOD = DATA / "states/blood25"
GENES = DATA / "features/gencode_v10_genes.gtf.gz"
ENHANCERS = [7, 8, 9, 10, 11]
BIN = 200


@cache
def libraries(group, caller):
    return [sc.read_tads(DATA / "tads/callers" / file) for file in CALLERS.filter(group=group, caller=caller)["file"]]


@cache
def epigenomes(group):
    return [sc.read_states(DATA / "states/roadmap18_chr22" / file) for file in ROADMAP.filter(group=group)["file"]]


def painted(sample):
    """The number of each bin's state."""
    rows = sample.to_frame()
    return np.repeat(rows["state"].str.slice(1).cast(int), (rows["end"] - rows["start"]) // BIN)


def unpainted(bins):
    start = np.flatnonzero(np.diff(bins, prepend=0))
    rows = {"chrom": "chr22", "start": start * BIN, "end": np.append(start[1:], len(bins)) * BIN, "state": bins[start]}
    return pl.DataFrame(rows)


def compare(one, other, **options):
    groups = ["one"] * len(one) + ["other"] * len(other)
    if isinstance(one[0], sc.DomainSet):
        return sc.compare_cohort("tads", one + other, groups=groups, **options)
    return sc.compare_cohort("states", one + other, groups=groups, same_model=True, **options)


def with_design(samples, folder, **columns):
    files = [f"{folder}/{number}.bed" for number in range(len(samples))]
    for bins, file in zip(samples, files, strict=True):
        unpainted(bins).write_csv(file, separator="\t", include_header=False)
    return sc.compare_cohort("states", samples=pl.DataFrame({"file": files, **columns}), same_model=True)


def touching(starts, ends, regions):
    """Which stretches, given in bins, touch one of the sorted regions."""
    return np.searchsorted(regions["start"], ends * BIN) > np.searchsorted(regions["end"], starts * BIN, "right")


def enhancers():
    """Those of 600 bp or more that every brain and no stem cell line has."""
    rng, stem, brain = random.Random(0), epigenomes("ESC"), epigenomes("brain")
    in_stem, in_brain = ([np.isin(painted(one), ENHANCERS) for one in group] for group in (stem, brain))
    wanted = np.all(in_brain, axis=0) & ~np.any(in_stem, axis=0)
    starts, ends = np.flatnonzero(np.diff(wanted, prepend=False, append=False)).reshape(-1, 2).T
    starts, ends = starts[ends - starts >= 3], ends[ends - starts >= 3]
    for size in (2, 3, 4):
        draws = [compare(rng.sample(stem, size), rng.sample(brain, size)).differences.filter(PASSES) for _ in range(24)]
        found = np.mean([touching(starts, ends, regions).mean() for regions in draws])
        short = pl.concat(draws).select((pl.col("end") - pl.col("start") <= 2_000).mean()).item()
        print(
            f"enhancers, {size} a side: {found:.0%} of {len(starts)} found; {short:.0%} of the regions are 2 kb or less"
        )


def quiet_places(samples, count, rng):
    """Where 2 kb enhancers can be planted: every sample is quiescent there."""
    is_quiet = np.all([bins == 18 for bins in samples], axis=0)
    starts = [at for at in range(90_003, len(is_quiet) - 50, 47) if is_quiet[at : at + 10].all()]
    return np.sort(rng.choice(starts, count, replace=False))


def planted_in(bins, starts):
    bins = bins.copy()
    bins[(starts[:, None] + np.arange(10)).ravel()] = 9
    return bins


def with_noise(bins, strangers, rng, share=0.3):
    """This share of the stretches of 10 kb is a stranger's."""
    stranger = strangers[rng.integers(len(strangers))]
    return np.where(np.repeat(rng.random(len(bins) // 50 + 1) < share, 50)[: len(bins)], stranger, bins)


def pairs():
    brains = [painted(one) for one in epigenomes("brain")]
    found, false = [], []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        order = rng.permutation(len(brains))
        donors, strangers = [brains[at] for at in order[:3]], [brains[at] for at in order[3:]]
        starts = quiet_places(donors, 100, rng)
        normal = [with_noise(bins, strangers, rng) for bins in donors]
        tumour = [planted_in(with_noise(bins, strangers, rng), starts) for bins in donors]
        with tempfile.TemporaryDirectory() as folder:
            result = with_design(normal + tumour, folder, group=["normal"] * 3 + ["tumour"] * 3, donor=[*"abcabc"])
        regions = result.differences.filter(PASSES)
        found.append(touching(starts, starts + 10, regions).sum())
        planted = pl.DataFrame({"start": starts * BIN, "end": (starts + 10) * BIN})
        false += (~touching(regions["start"] // BIN, regions["end"] // BIN, planted)).tolist()
    print(f"3 noisy pairs: {np.mean(found):.0f} of 100 planted found (least {min(found)}); {np.mean(false):.1%} false")


def times():
    rng = np.random.default_rng(0)
    own, *strangers = (painted(one) for one in epigenomes("brain"))
    starts = rng.permutation(quiet_places([own], 150, rng)).reshape(3, -1)
    patterns = {"early": (1, 2, 3), "late": (3,), "transient": (1, 2)}
    samples = []
    for time in np.repeat(range(4), 3):
        planted = [places for places, when in zip(starts, patterns.values(), strict=True) if time in when]
        samples.append(planted_in(with_noise(own, strangers, rng, 0.1), np.array(planted, dtype=int).ravel()))
    with tempfile.TemporaryDirectory() as folder:
        loci = with_design(samples, folder, time=np.repeat(range(4), 3)).loci
    for pattern, places in zip(patterns, starts, strict=True):
        print(
            f"4 times, 3 samples each: {touching(places, places + 10, loci.filter(pattern=pattern)).sum()} of 50 "
            f"{pattern}"
        )


def splits():
    rng = random.Random(0)

    def report(name, samples, sizes, draws, table="differences", **options):
        for size in sizes:
            chosen = [rng.sample(samples, min(2 * size, len(samples))) for _ in range(draws)]
            results = (compare(draw[:size], draw[size:], **options) for draw in chosen)
            found = sum(getattr(result, table).filter(PASSES).height > 0 for result in results)
            print(f"random splits of {name}, {size} a side: {found} of {draws} find anything")

    report("brains", epigenomes("brain"), (2, 3), 30)
    report("stem cell lines", epigenomes("ESC"), (2,), 15)
    t_cells = [sc.read_states(BLOOD / f"E0{number}.bed.gz") for number in (37, 40, 41, 42, 45, 47)]
    report("T cells, for genes", t_cells, (2, 3), 15, "genes", genes=GENES)
    for caller in CALLERS["caller"].unique().sort():
        report(f"GM12878 by {caller}", libraries("GM12878", caller), (2, 3, 4), 20)


def genes():
    found = sc.compare_cohort("states", samples=BLOOD / "t_cells.tsv", genes=GENES).genes.with_row_index("rank")
    rna = pl.read_csv(BLOOD / "rpkm.tsv", separator="\t").with_columns((pl.exclude("gene_id") + 1).log(2))
    rna = rna.select("gene_id", change=(pl.col("E037") + pl.col("E047") - pl.col("E003") - pl.col("E050")) / 2)
    both = found.with_columns(pl.col("gene_id").str.split(".").list.first()).join(rna, "gene_id")
    r = both.select(pl.corr("activity_change", "change")).item()
    print(f"T cells: {found.filter(PASSES).height} of {found.height} genes pass; r with the RNA is {r:.2f}")
    known = found.filter(pl.col("gene").is_in(["CD3D", "CD3E", "CD2", "CD28", "PTPRC"]))
    print(*(f"  {gene} {(rank + 1) / found.height:.1%}" for gene, rank in known.select("gene", "rank").rows()))
    size = pl.col("end") - pl.col("start")
    shares = (found.filter(chosen).select(PASSES.mean()).item() for chosen in (size < 5_000, size > 100_000))
    print("  under 5 kb, {:.0%} pass; over 100 kb, {:.0%}".format(*shares))
    sizes = found.select(size).to_series()
    print(f"  median length of the first 50: {sizes.head(50).median():,.0f}; of all: {sizes.median():,.0f}")
    print("  the first:", *found["gene"].head(16))
    names = sc.compare_cohort("states", samples=BLOOD / "stimulated.tsv", genes=GENES).genes["gene"].to_list()
    print("stimulated:", *(f"{gene} {names.index(gene) + 1}" for gene in ("IL10", "CTLA4", "IL2", "IL21")))
    print("  the first:", *names[:16])


def boundaries():
    for caller in ("TopDom", "DI", "InsulationScore", "Arrowhead", "OnTAD"):
        blood, lung = libraries("GM12878", caller), libraries("IMR90", caller)
        found = compare(blood[:3], lung[:3]).differences.filter(PASSES)
        edges = [
            [one.to_frame().unpivot(["start", "end"], index="chrom") for one in rest[3:]] for rest in (blood, lung)
        ]
        agree = 0
        for chrom, position, was in found.select("chrom", "start", "from").rows():
            near = (pl.col("chrom") == chrom) & ((pl.col("value") - position).abs() <= 50_000)
            in_blood, in_lung = (np.mean([one.filter(near).height > 0 for one in group]) for group in edges)
            agree += in_blood > in_lung if was == "boundary" else in_lung > in_blood
        print(f"{caller}, 3 a side: {agree} of {found.height} boundaries point the same way in other libraries")


CHECKS = {check.__name__: check for check in (enhancers, pairs, times, genes, boundaries, splits)}
for name in sys.argv[1:] or CHECKS:
    CHECKS[name]()
