"""Whether the summaries of TADs point at biology: nearest neighbours in a cohort, and the most changed regions."""

import random
from itertools import combinations

import numpy as np
import polars as pl
from timing import DATA

import segcompare as sc

DRAWS = 200
LIBRARIES = 6


def nearest_neighbours():
    """Six libraries per cell type, each called by a random caller: is a set's nearest of its own cell type?"""
    sheet = pl.read_csv(DATA / "tads/callers/samples.tsv", separator="\t").with_row_index()
    result = sc.compare_cohort("tads", samples=DATA / "tads/callers/samples.tsv")
    groups = sheet["group"].to_numpy()
    by_cell_type = [
        [own["index"].to_list() for own in cell.partition_by("library")] for cell in sheet.partition_by("group")
    ]
    rng = random.Random(0)
    draws = [
        [rng.choice(callers) for cell in by_cell_type for callers in rng.sample(cell, min(LIBRARIES, len(cell)))]
        for _ in range(DRAWS)
    ]
    for score in ("boundary_containment", "boundary_f1", "jaccard", "jaccard_untrimmed"):
        matrix = result.matrix(score).drop("sample").to_numpy(writable=True)
        np.fill_diagonal(matrix, -1)
        own = [groups[draw][matrix[np.ix_(draw, draw)].argmax(axis=1)] == groups[draw] for draw in draws]
        print(f"{score:22} nearest of its own cell type: {np.mean(own):.1%}")


def centromeres():
    sets = [sc.read_tads(path) for path in sorted(DATA.glob("tads/browser_hg19/*"))]
    bands = sc.read_tads(DATA / "genomes/hg19.centromeres.bed", format="bed").to_frame().rows()
    touching = [
        any(region["chrom"] == chrom and region["start"] < end and start < region["end"] for chrom, start, end in bands)
        for a, b in combinations(sets, 2)
        for region in sc.compare_tads(a, b, permutations=0).summary["most_changed"]
    ]
    print(f"of {len(touching)} most changed regions, {np.mean(touching):.1%} touch a centromere")


centromeres()
nearest_neighbours()
