"""What groups, genes and features add to the time: `groups.py [GENOMES]` for a larger cohort in two groups."""

import sys
import tempfile
from pathlib import Path

from timing import DATA, SEGCOMPARE, STATE_PAIR, TAD_PAIR, in_turn, mixed_cohort

GENES = ["--genes", DATA / "features/refGene.hg19.bed.gz"]
FEATURES = ["--features", DATA / "features/GM12878_CTCF.narrowPeak.gz"]

count = int(sys.argv[1]) if len(sys.argv) > 1 else 12
with tempfile.TemporaryDirectory() as out:
    files = mixed_cohort(count, Path(out))
    sheet = Path(out, "sheet.csv")
    sheet.write_text("file,group\n" + "".join(f"{file},{number % 2}\n" for number, file in enumerate(files)))
    commands = {
        f"{count} genomes": ["cohort", "states", *files],
        "  in two groups": ["cohort", "states", "--samples", sheet],
        "  and with genes": ["cohort", "states", "--samples", sheet, *GENES, "--no-build-check"],
    }
    if count == 12:
        for name, command in (("states", ["states", *STATE_PAIR]), ("tads", ["tads", *TAD_PAIR])):
            commands |= {
                name: command,
                f"  {name} --genes": command + GENES,
                f"  {name} --features": command + FEATURES,
            }
    output = ["-o", f"{out}/result"]
    costs = in_turn(
        {name: [SEGCOMPARE, *words, *output] for name, words in commands.items()}, rounds=3 if count < 200 else 1
    )
for name, cost in costs.items():
    if not name.startswith(" "):
        plain = cost
    print(f"{name:24}{cost}  {cost.seconds / plain.seconds:.2f}x")
