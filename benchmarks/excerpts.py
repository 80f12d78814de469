"""Are excerpts of real lists told apart as domains and boundaries? Each is three columns, without the names."""

import random
import tempfile
from collections import Counter
from pathlib import Path

import polars as pl
from timing import DATA

import segcompare as sc

TADS = DATA / "tads"
DRAWS = 2
DOMAIN_FILES = "browser_*/* callers/*.gz replicates/*.bed fly/* arrowhead/* hitad/* lifted/* one_based/*"
DOMAIN_FILES += " hicexplorer/*_dekker_* hicexplorer/*None_domains* topdom/* supertad/* r_exports/*.csv"
NEED_OPTIONS = {
    "armatus/Enc*": {},
    "armatus/Rao*": {"bin_size": 10_000},
    "ontad/*": {"bin_size": 100_000},
    "r_exports/GMAP*": {},
}
BOUNDARY_FILES = "boundaries/*.bed boundaries/*.txt hicexplorer/*boundaries.bed"


def files(patterns):
    return [path for pattern in patterns.split() for path in sorted(TADS.glob(pattern))]


def lists():
    for path in files(DOMAIN_FILES):
        yield "domains", path, sc.read_tads(path).to_frame().rows()
    for pattern, options in NEED_OPTIONS.items():
        (path,) = files(pattern)
        yield "domains", path, sc.read_tads(path, chrom="chr1", **options).to_frame().rows()
    for path in files(BOUNDARY_FILES):
        cells = (line.split() for line in path.read_text().splitlines())
        yield "boundaries", path, [row[:3] for row in cells if row[1].isdecimal()]
    for path in files("cooltools/* washout/*.gz"):
        table = pl.read_csv(path, separator="," if path.suffix == ".csv" else "\t", infer_schema=False)
        called = table.filter(
            pl.nth(*(at for at, name in enumerate(table.columns) if name.startswith("is_boundary"))) == "True"
        )
        yield "boundaries", path, called.select("chrom", "start", "end").rows()


def read_as(rows, file):
    file.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    try:
        return "boundaries" if sc.read_tads(file).origin.format == "boundaries" else "domains"
    except sc.InputError:
        return "asked"


rng = random.Random(0)
outcomes = Counter()
with tempfile.TemporaryDirectory() as folder:
    for kind, path, rows in lists():
        excerpts = [("whole", rows)]
        for size in (size for size in (10, 30, 100) if size < len(rows)):
            for _ in range(DRAWS if "callers" in path.parts or "browser" in str(path) else 10 * DRAWS):
                first = rng.randrange(len(rows) - size)
                excerpts += [("contiguous", rows[first : first + size]), ("random", rng.sample(rows, size))]
        for how, excerpt in excerpts:
            found = read_as(excerpt, Path(folder, "excerpt.bed"))
            outcomes[kind, how, found] += 1
            if found != kind and (found != "asked" or how == "whole"):
                print(f"{path.name}: {how}, {len(excerpt)} rows: {found}")
for (kind, how, found), count in sorted(outcomes.items()):
    print(f"{kind:11}{how:11}{found:11}{count:6,}")
