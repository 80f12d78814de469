"""Whether strengths, PC1 and consensus domains can be trusted: `hic.py [CHECK...]`."""

import random
import sys
import tempfile

import numpy as np
import polars as pl
from timing import DATA

import segcompare as sc

PASSES = pl.col("q") <= 0.05
WASHOUT = DATA / "tads/washout"
BLOOD = DATA / "states/blood_pc1"
GENES = DATA / "features/refGene.mm10.bed.gz"
CALLERS = pl.read_csv(DATA / "tads/callers/samples.tsv", separator="\t")
BEDGRAPH = {"separator": "\t", "has_header": False, "new_columns": ["chrom", "start", "end", "value"]}


def strength():
    found = sc.compare_cohort("tads", samples=WASHOUT / "first_and_last.tsv").difference_totals[0]
    print(f"first against last: {found['passing']} boundaries pass, {found['gains']} of them stronger")
    times = ("t020", "t040", "t060", "t180")
    sheet = [(str(WASHOUT / f"{time}_{half}.tsv.gz"), half, time) for time in times for half in "ab"]
    sheet = pl.DataFrame(sheet, schema=["file", "group", "batch"], orient="row")
    for name, rows in (("all times", sheet), ("first and last", sheet.filter(pl.col("batch").is_in(times[::3])))):
        passing = sc.compare_cohort("tads", samples=rows.drop("batch")).differences.filter(PASSES).height
        print(f"halves against halves, {name}: {passing} pass")
    for a, b in (("t020_a", "t020_b"), ("t180_a", "t180_b"), ("t020", "t180")):
        print(f"{a} against {b}:", sc.compare_tads(WASHOUT / f"{a}.tsv.gz", WASHOUT / f"{b}.tsv.gz").strength)
    course = sc.compare_cohort("tads", samples=WASHOUT / "time_course.tsv")
    print("over time:", {total["group_to"]: total["passing"] for total in course.difference_totals})


def pc1():
    found = sc.compare_cohort("states", samples=BLOOD / "samples.tsv", genes=GENES)
    theirs = pl.read_csv(BLOOD / "dchic_minus_log10_padj.bedgraph.gz", **BEDGRAPH)
    top = found.differences.sort("q", -pl.col("effect")).head(500).with_columns(pl.col("chrom").cast(pl.String))
    called = top.join(theirs, ["chrom", "start"]).filter(pl.col("value") > 1).height
    print(f"{found.differences.filter(PASSES).height} bins pass; dcHiC's p is under 0.1 in {called} of the top 500")
    print("Meis1:", found.genes.filter(gene="Meis1").select("q", "activity_change").row(0))

    sheet, rng = pl.read_csv(BLOOD / "samples.tsv", separator="\t"), random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        for file in sheet["file"]:
            rows = pl.read_csv(BLOOD / file, **BEDGRAPH)
            sign = {chrom: rng.choice([-1, 1]) for chrom in rows["chrom"].unique().sort()}
            rows = rows.with_columns(pl.col("value") * pl.col("chrom").replace_strict(sign))
            rows.write_csv(f"{folder}/{file}".removesuffix(".gz"), separator="\t", include_header=False)
        sheet = sheet.with_columns(file=f"{folder}/" + pl.col("file").str.strip_suffix(".gz"))
        turned = sc.compare_cohort("states", samples=sheet, genes=GENES)
    tables = ("differences", "genes", "pairs", "consensus", "loci")
    print(
        "the same with turned chromosomes:",
        {name: getattr(found, name).equals(getattr(turned, name)) for name in tables},
    )


def consensus():
    for caller in ("TopDom", "DI"):
        files = CALLERS.filter(group="GM12878", caller=caller)["file"][:6]
        sets = [sc.read_tads(DATA / "tads/callers" / file) for file in files]
        of_consensus, of_libraries = [], []
        for sixth in sets:
            five = [one for one in sets if one is not sixth]
            domains = sc.compare_cohort("tads", five).consensus_domains.select("chrom", "start", "end")
            of_consensus.append(sc.compare_tads(domains, sixth).scores["jaccard_untrimmed"])
            of_libraries += [sc.compare_tads(one, sixth).scores["jaccard_untrimmed"] for one in five]
        sizes = [rows["end"] - rows["start"] for rows in (domains, *(one.to_frame() for one in five))]
        print(
            f"{caller}: jaccard_untrimmed with a sixth library is {np.mean(of_consensus):.3f} for the consensus and "
            f"{np.mean(of_libraries):.3f} for the five. In Mb, they cover",
            [round(size.sum() / 1e6) for size in sizes],
            "and the longest domain has",
            [round(size.max() / 1e6, 1) for size in sizes],
        )


CHECKS = {check.__name__: check for check in (strength, pc1, consensus)}
for name in sys.argv[1:] or CHECKS:
    CHECKS[name]()
