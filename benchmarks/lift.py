"""Lift-over of a whole genome, against CrossMap, which must be installed beside segcompare."""

import gzip
import tempfile
from pathlib import Path

from timing import DATA, SEGCOMPARE, in_turn

CHAIN = DATA / "genomes/hg19ToHg38.over.chain.gz"
GENOME = max(DATA.glob("states/roadmap25/*"))
ON_HG38 = min(DATA.glob("states/ihec18/*"))

with tempfile.TemporaryDirectory() as out:
    plain = Path(out, "states.bed")
    plain.write_bytes(gzip.decompress(GENOME.read_bytes()))
    tables = ["--no-report", "-o", f"{out}/result"]
    costs = in_turn(
        {
            "CrossMap": [SEGCOMPARE.with_name("CrossMap"), "bed", CHAIN, plain, f"{out}/theirs.bed"],
            "convert --chain": [SEGCOMPARE, "convert", "states", plain, "--chain", CHAIN, "-o", f"{out}/ours.bed"],
            "plain pair": [SEGCOMPARE, "states", GENOME, ON_HG38, "--no-build-check", *tables],
            "lifted pair": [SEGCOMPARE, "states", GENOME, ON_HG38, "--chain-a", CHAIN, *tables],
        },
        rounds=5,
    )
for name, cost in costs.items():
    print(f"{name:18}{cost}")
print(f"{costs['CrossMap'].seconds / costs['convert --chain'].seconds:.1f}x faster than CrossMap")
print(f"a lifted pair takes {costs['lifted pair'].seconds / costs['plain pair'].seconds:.2f}x a plain one")
