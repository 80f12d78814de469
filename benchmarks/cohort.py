"""All pairs of a cohort, with its report, against the baseline: `cohort.py [SAMPLES]`."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import BASELINE_PYTHON, DATA, SEGCOMPARE, SHARED, TAD_PAIR, cost_of, in_turn, mixed_cohort

count = int(sys.argv[1]) if len(sys.argv) > 1 else 127
with tempfile.TemporaryDirectory() as scratch:
    files = mixed_cohort(count, Path(scratch))
    baseline = [BASELINE_PYTHON, SHARED / "baselines/pyranges_states.py", "cohort", *files[:8]]
    output = ["-o", f"{scratch}/out"]
    rounds = []
    for _ in range(3 if count < 200 else 1):
        per_file, per_pair = map(float, subprocess.run(baseline, capture_output=True, check=True).stdout.split())
        theirs = count * per_file + count * (count - 1) / 2 * per_pair
        ours = cost_of([SEGCOMPARE, "cohort", "states", *files, *output])
        rounds.append((theirs / ours.seconds, theirs, ours))
    ratio, theirs, ours = statistics.median_low(rounds)
    print(f"{count} genomes {ours}  {ratio:.0f}x faster than pyranges1 would be ({theirs:.0f} s)")

    sets = sorted(DATA.glob("tads/callers/*.bed.gz"))
    commands = {
        "pair": [SEGCOMPARE, "tads", *TAD_PAIR, "--permutations", 0, *output],
        "cohort": [SEGCOMPARE, "cohort", "tads", *sets, *output],
    }
    pair, cohort = in_turn(commands, rounds=5).values()
    print(f"{len(sets)} TAD sets {cohort}  {cohort.seconds / pair.seconds:.1f}x the time of one pair")
