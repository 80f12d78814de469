"""One pair of genomes against the baselines. Run from an installed copy that also has pyranges1."""

import sys
import tempfile

from timing import BASELINE_PYTHON, EMISSIONS, SEGCOMPARE, SHARED, STATE_PAIR, TAD_PAIR, in_turn

with tempfile.TemporaryDirectory() as out:
    states = [SEGCOMPARE, "states", *STATE_PAIR, *EMISSIONS, "-o", out]
    costs = in_turn(
        {
            "pyranges1": [BASELINE_PYTHON, SHARED / "baselines/pyranges_states.py", "pair", *STATE_PAIR],
            "states": [*states, "--no-report"],
            "states --changes": [*states, "--no-report", "--changes"],
            "relabel": [
                SEGCOMPARE,
                "relabel",
                STATE_PAIR[0],
                "--like",
                STATE_PAIR[1],
                *EMISSIONS,
                "-o",
                f"{out}/a.bed",
            ],
            "states with report": states,
        },
        rounds=9,
    )
    for name, cost in costs.items():
        ahead, of_plain = costs["pyranges1"].seconds / cost.seconds, cost.seconds / costs["states"].seconds
        print(f"{name:24}{cost}  {ahead:5.2f}x faster than pyranges1, {of_plain:4.2f}x the time of states")

    tads = [SEGCOMPARE, "tads", *TAD_PAIR, "-o", out]
    costs = in_turn(
        {
            "set method": [sys.executable, SHARED / "baselines/set_method_tads.py", *TAD_PAIR, 40_000],
            "tads --permutations 0": [*tads, "--no-report", "--permutations", 0],
            "tads": [*tads, "--no-report"],
            "tads with report": tads,
        },
        rounds=3,
    )
    for name, cost in costs.items():
        print(f"{name:24}{cost}  {costs['set method'].seconds / cost.seconds:5.1f}x faster than the set method")
