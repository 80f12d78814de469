"""Make the files in src/segcompare/examples/simulated: two groups of three replicates, each with noise of its own."""

import gzip
import math
import random
from itertools import pairwise
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "src/segcompare/examples"
FOLDER = EXAMPLES / "simulated"
TAD_BIN = 40_000
STATE_BIN = 200
STATE_BINS = 50_000
GROUPS = ("control", "treated")


def write(name, rows):
    text = "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()
    (FOLDER / name).write_bytes(gzip.compress(text, mtime=0) if name.endswith(".gz") else text)


def write_cohort(kind, ending, replicate):
    sheet = [("file", "name", "group")]
    for group in GROUPS:
        for number in (1, 2, 3):
            file = f"{group}_{number}.{ending}"
            write(file, replicate(group))
            sheet.append((file, f"{group}_{number}", group))
    write(f"{kind}.tsv", sheet)


def edges_of(group):
    edges = {}
    for chrom, start, end in map(str.split, (EXAMPLES / f"simulated_{group}.bed").read_text().splitlines()):
        edges.setdefault(chrom, []).append((int(start), int(end)))
    return edges


def noisy_domains(rng, group):
    """A replicate misses one boundary in twenty, and moves one in five by a bin."""
    rows = []
    for chrom, domains in edges_of(group).items():
        moved = {edge: edge + TAD_BIN * rng.choice([-1, *[0] * 8, 1]) for domain in domains for edge in domain}
        for start, end in domains:
            if rows and rows[-1][::2] == (chrom, moved[start]) and rng.random() < 0.05:
                rows[-1] = (chrom, rows[-1][1], moved[end])
            elif rows and rows[-1][0] == chrom:
                rows.append((chrom, max(moved[start], rows[-1][2]), moved[end]))
            else:
                rows.append((chrom, moved[start], moved[end]))
    return rows


def noisy_states(rng, genes, active):
    """A promoter and a body per gene, with moved edges, and enhancers that come and go."""
    bins = ["Quies"] * STATE_BINS
    for _, start, end, name, _, strand in genes:
        first, last = (edge // STATE_BIN + rng.randint(-2, 2) for edge in (start, end))
        if last < STATE_BINS - 20:
            is_active = (name in active) != (rng.random() < 0.03)
            bins[first:last] = ["Tx" if is_active else "ReprPC"] * (last - first)
            tss = last if strand == "-" else first
            bins[tss - 8 : tss + 8] = ["TssA" if is_active else "TssBiv"] * 16
    for at in rng.sample(range(STATE_BINS - 6), 150):
        bins[at : at + 5] = ["Enh"] * 5
    cuts = [0, *(at for at in range(1, STATE_BINS) if bins[at] != bins[at - 1]), STATE_BINS]
    return [("chr1", start * STATE_BIN, end * STATE_BIN, bins[start]) for start, end in pairwise(cuts)]


def simulate_genes(rng):
    """Close together where there are states, and sparse beyond."""
    places = [("chr1", start) for start in range(20_000, STATE_BINS * STATE_BIN, 40_000)]
    places += [
        (chrom, start) for chrom, domains in edges_of("control").items() for start, _ in domains if start > 10**7
    ]
    genes = []
    for number, (chrom, start) in enumerate(places, start=1):
        first = start + rng.randint(0, 10_000 if start < 10**7 else 150_000)
        genes.append((chrom, first, first + rng.randint(5_000, 22_000), f"SIM{number}", 0, rng.choice("+-")))
    return genes


if __name__ == "__main__":
    rng = random.Random(1)
    genes = simulate_genes(rng)
    write("genes.bed", genes)
    at_edges = [
        (chrom, start) for chrom, domains in edges_of("control").items() for start, _ in domains if rng.random() < 0.8
    ]
    peaks = sorted((chrom, start + rng.randint(-30_000, 30_000)) for chrom, start in at_edges)
    write("ctcf.bed", [(chrom, start, start + 200) for chrom, start in peaks])
    write_cohort("tads", "tads.bed.gz", lambda group: noisy_domains(rng, group))

    with_states = [gene for gene in genes if gene[0] == "chr1"]
    active = {"control": {gene[3] for gene in with_states if rng.random() < 0.5}}
    active["treated"] = active["control"] ^ {gene[3] for gene in with_states if rng.random() < 0.25}
    write_cohort("states", "states.bed.gz", lambda group: noisy_states(rng, with_states, active[group]))

    for group, phase in zip(GROUPS, (0, 0.4), strict=True):
        values = [math.sin(at / 6 + phase) + rng.gauss(0, 0.2) for at in range(300)]
        write(
            f"{group}.pc1.bedgraph.gz",
            [("chr1", at * 10**5, (at + 1) * 10**5, f"{value:.3f}") for at, value in enumerate(values)],
        )

    # A newer build that has 1 Mb more in front of each chromosome.
    lengths = {chrom: domains[-1][1] + 10**6 for chrom, domains in edges_of("control").items()}
    chains = [
        f"chain 1000 {chrom} {size} + 0 {size} {chrom} {size + 10**6} + {10**6} {size + 10**6} {number}\n{size}\n\n"
        for number, (chrom, size) in enumerate(lengths.items(), start=1)
    ]
    (FOLDER / "old_to_new.chain").write_text("".join(chains))
    write(
        "treated_new_build.bed.gz",
        [
            (chrom, start + 10**6, end + 10**6)
            for chrom, domains in edges_of("treated").items()
            for start, end in domains
        ],
    )
