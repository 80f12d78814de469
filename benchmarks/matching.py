"""How often matching by position alone goes wrong between samples of one known model, with labels scrambled.

Each pair is tried as it is, and with two pairs of sibling states merged on each side. A partner is right if it shares
an original state.
"""

import random
import re
from collections import Counter
from itertools import combinations

import polars as pl
from timing import DATA

import segcompare as sc

RULES = {"default": None, "--one-to-one": True, "--best-partner": False}
SIBLINGS = [(1, 3), (2, 4), (5, 6), (7, 8), (9, 10), (12, 13), (14, 15), (16, 17)]


def scrambled(segments, merged_pairs, rng):
    """The sample under new labels, and the original states behind each."""
    number = {label: int(re.search(r"\d+", label)[0]) for label in segments.labels}
    kept = {second: first for first, second in rng.sample(SIBLINGS, merged_pairs)}
    order = rng.sample(range(1, 19), 18)
    new = {label: f"E{order[kept.get(state, state) - 1]}" for label, state in number.items()}
    truth = {name: {number[label] for label in new if new[label] == name} for name in new.values()}
    return sc.read_states(segments.to_frame().with_columns(pl.col("state").replace_strict(new))), truth


for folder in ("ihec18", "roadmap18_chr22"):
    samples = [sc.read_states(path) for path in sorted((DATA / "states" / folder).glob("*.bed.gz"))]
    for merged_pairs in (0, 2):
        rng = random.Random(0)
        wrong = Counter()
        states = 0
        for pair in combinations(samples, 2):
            (a, truth_a), (b, truth_b) = (scrambled(sample, merged_pairs, rng) for sample in pair)
            states += len(truth_a)
            for rule, one_to_one in RULES.items():
                matches = sc.compare_states(a, b, one_to_one=one_to_one).matches.filter(side="a")
                rows = matches.select("state", "match").rows()
                wrong[rule] += sum(truth_a[state].isdisjoint(truth_b.get(match, ())) for state, match in rows)
        shares = ", ".join(f"{rule} {wrong[rule] / states:.2%}" for rule in RULES)
        print(f"{folder}, {merged_pairs} pairs merged, {states} states: {shares}")
