"""Many TAD sets in two groups, with the report: `tad_cohort.py [SETS]`. Each takes its chromosomes from random sets."""

import random
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from timing import DATA, SEGCOMPARE, cost_of

count = int(sys.argv[1]) if len(sys.argv) > 1 else 600
real = []
for path in sorted(DATA.glob("tads/browser_hg19/*Dixon*")):
    rows = path.read_text().splitlines()
    real.append({chrom: "\n".join(part) + "\n" for chrom, part in groupby(rows, lambda row: row.split()[0])})
rng = random.Random(0)
with tempfile.TemporaryDirectory() as out:
    for number in range(count):
        Path(out, f"{number}.bed").write_text("".join(rng.choice(real).get(chrom, "") for chrom in real[0]))
    sheet = Path(out, "sheet.csv")
    sheet.write_text("file,group\n" + "".join(f"{number}.bed,{number % 2}\n" for number in range(count)))
    cost = cost_of([SEGCOMPARE, "cohort", "tads", "--samples", sheet, "-o", f"{out}/result"])
    print(f"{count} TAD sets {cost}  report of {Path(out, 'result/report.html').stat().st_size / 1e6:.1f} MB")
