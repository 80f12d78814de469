"""Slow, obvious versions of the methods. They share no code with the package."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, permutations
from typing import NamedTuple

import numpy as np


def paint(rows):
    return {(chrom, base): state for chrom, start, end, state in rows for base in range(start, end)}


def bases(rows, step=1):
    return {(row[0], at) for row in rows for at in range(row[1] // step, row[2] // step)}


def state_pairs(a, b, margins, keep=lambda _: True):
    """The overlap table and each margin's fold enrichment, base by base."""
    a, b = paint(a), paint(b)
    territory = {base for base in a.keys() & b.keys() if keep(base)}
    table = Counter((a[base], b[base]) for base in territory)

    def widened(painting, state, margin):
        own = [base for base in territory if painting[base] == state]
        return {(c, p) for c, p in territory if any(c == chrom and abs(p - at) <= margin for chrom, at in own)}

    folds = {}
    for margin in margins:
        wide_a, wide_b = ({state: widened(p, state, margin) for state in set(p.values())} for p in (a, b))
        for x, left in wide_a.items():
            for y, right in wide_b.items():
                defined = left and right
                folds[x, y, margin] = len(left & right) / len(left) / (len(right) / len(territory)) if defined else None
    return table, folds


def label_scores(table):
    total, rows, columns = table.total(), Counter(), Counter()
    for (x, y), count in table.items():
        rows[x] += count
        columns[y] += count

    def entropy(counts):
        return -sum(count / total * math.log10(count / total) for count in counts.values())

    def together(counts):
        return sum(math.comb(count, 2) for count in counts.values())

    marginal = entropy(rows) + entropy(columns)
    mutual = marginal - entropy(table)
    expected = together(rows) * together(columns) / (math.comb(total, 2) or 1)
    room = (together(rows) + together(columns)) / 2 - expected
    agreement = sum(count for (x, y), count in table.items() if x == y) / total
    chance = sum(rows[x] * columns[x] for x in rows) / total**2
    return {
        "vi": marginal - 2 * mutual,
        "nmi": 2 * mutual / marginal if marginal else None,
        "ari": (together(table) - expected) / room if room else None,
        "agreement": agreement,
        "kappa": (agreement - chance) / (1 - chance) if chance < 1 else None,
    }


def best_matching(a, b, tolerance):
    """The size and total offset of the best one-to-one matching of spans, by trying every one."""

    @cache
    def best(i, taken):
        if i == len(a):
            return 0, 0
        options = [best(i + 1, taken)]
        start, end = a[i]
        for j, (other_start, other_end) in enumerate(b):
            if j not in taken and max(other_start - end, start - other_end) <= tolerance:
                count, offset = best(i + 1, frozenset(k for k in taken | {j} if b[k][1] >= start - tolerance))
                options.append((count + 1, offset - abs((other_start + other_end) // 2 - (start + end) // 2)))
        return max(options)

    count, offset = best(0, frozenset())
    return count, -offset


def _vi(left, right):
    total = sum(len(x & y) for x in left for y in right)
    return -sum(
        len(x & y) / total * math.log10(len(x & y) ** 2 / len(x) / len(y)) for x in left for y in right if x & y
    )


def _mean_best_jaccard(left, right):
    best = [max(len(x & y) / len(x | y) for y in other) for side, other in ((left, right), (right, left)) for x in side]
    return sum(best) / len(best)


def tad_scores(a, b, step, tolerance, excluded=frozenset()):
    """Bin by bin; None if the sets share nothing. `excluded` holds (chrom, bin) pairs."""
    chroms = {row[0] for row in a} & {row[0] for row in b}
    a, b = ([row for row in side if row[0] in chroms] for side in (a, b))
    whole = [list({frozenset(bases([row], step) - excluded) for row in side} - {frozenset()}) for side in (a, b)]
    shared = set().union(*whole[0]) & set().union(*whole[1])
    if not shared:
        return None
    trimmed = [[domain & shared for domain in side if domain & shared] for side in whole]
    scores = {"jaccard": _mean_best_jaccard(*trimmed), "jaccard_untrimmed": _mean_best_jaccard(*whole)}
    scores |= dict.fromkeys(("vi", "moc", "bp_distance", "vi_with_gaps"))
    if not any(x & y for side in whole for x, y in combinations(side, 2)):
        scores["vi"] = _vi(*trimmed)
        if not excluded:
            scores |= _piece_scores(a, b, chroms, step)
    if excluded:
        return {name: scores[name] for name in ("jaccard", "jaccard_untrimmed", "vi")}
    edges = [[boundaries(side, chrom, tolerance) for side in (a, b)] for chrom in chroms]
    matched = sum(best_matching(p, q, tolerance)[0] for p, q in edges)
    either = sum(len(p) + len(q) for p, q in edges)
    sparser = min(sum(len(pair[side]) for pair in edges) for side in (0, 1))
    return scores | {
        "boundary_f1": 2 * matched / either,
        "boundary_jaccard": matched / (either - matched),
        "boundary_containment": matched / sparser,
    }


def boundaries(rows, chrom, tolerance):
    """As (start, end): each short gap, and every other edge."""
    edges = sorted(_edges(rows, chrom) - {0})
    gaps = [
        (left, right)
        for left, right in pairwise(edges)
        if right - left <= 2 * tolerance
        and not any(row[0] == chrom and row[1] < right and left < row[2] for row in rows)
    ]
    return sorted(gaps + [(edge, edge) for edge in edges if not any(edge in gap for gap in gaps)])


def _edges(rows, chrom):
    return {edge for row in rows if row[0] == chrom for edge in row[1:3]}


def _piece_scores(a, b, chroms, step):
    totals, genome = Counter(), 0
    for chrom in chroms:
        length = max(_edges(a + b, chrom)) // step
        cuts = [sorted({edge // step for edge in _edges(side, chrom)} | {0, length}) for side in (a, b)]
        left, right = ([set(range(*piece)) for piece in pairwise(side)] for side in cuts)
        concordance = sum(len(x & y) ** 2 / len(x) / len(y) for x in left for y in right)
        pieces = math.sqrt(len(left) * len(right))
        totals["moc"] += length * ((concordance - 1) / (pieces - 1) if pieces > 1 else 1)
        totals["bp_distance"] += length - sum(len(x & y) ** 2 / max(len(x), len(y)) for x in left for y in right)
        totals["vi_with_gaps"] += length * _vi(left, right)
        genome += length
    return {name: total / genome for name, total in totals.items()}


class _Base(NamedTuple):
    place: tuple
    effect: Fraction
    gain: dict
    is_testable: bool


def divisions(labels, blocks):
    """Every way to divide the samples that permuting the labels within the blocks gives."""
    found = set()
    for order in permutations(range(len(labels))):
        if [blocks[at] for at in order] == list(blocks):
            moved = [labels[at] for at in order]
            found.add(frozenset(frozenset(at for at, own in enumerate(moved) if own == label) for label in labels))
    return found


def statistic(values, labels, blocks, least_effect):
    """Of one locus, whose values are vectors or None; None if it cannot be tested."""
    present = [at for at, value in enumerate(values) if value is not None]
    x, centred, counts = [], [], Counter()
    for at in present:
        mates = [other for other in present if blocks[other] == blocks[at]]
        x.append(labels[at] - np.mean([labels[other] for other in mates]))
        centred.append(np.array(values[at]) - np.mean([values[other] for other in mates], axis=0))
        counts[labels[at]] += x[-1] != 0
    if min(counts[0], counts[1]) < 2:
        return None
    x, centred = np.array(x), np.array(centred)
    slope = x @ centred / (x @ x)
    between, total = slope @ slope * (x @ x), (centred**2).sum()
    return between * (between / total) ** 3 if math.sqrt(slope @ slope) >= least_effect - 1e-9 else 0


def q_values(observed, permuted):
    p = [(1 + sum(other >= value for other in permuted)) / (1 + len(permuted)) for value in observed]
    rates = [own * len(p) / sum(other >= value for other in observed) for own, value in zip(p, observed, strict=True)]
    return [
        min(1, *(rate for rate, other in zip(rates, observed, strict=True) if other <= value)) for value in observed
    ]


def variable_regions(paintings, points, window, bins):
    """From a state or None per sample and bin, and a point per state: the regions, in bins."""
    regions, before = [], None
    for start in range(0, bins, window):
        own = [[points[state] for state in one[start : start + window] if state] for one in paintings]
        means = [np.mean(one, axis=0) for one in own if one]
        centred = np.array([np.mean(one, axis=0) - np.mean(means, axis=0) if one else 0 * points["x"] for one in own])
        if not means or (centred**2).sum() / len(means) <= 0.01:
            before = None
            continue
        if before is not None and (centred * before).sum() > 0.6 * np.linalg.norm(centred) * np.linalg.norm(before):
            first = regions.pop()[0]
        else:
            first = start
        regions.append((first, min(start + window, bins)))
        before = centred
    return regions


def strength(values, at, window):
    """Of the boundary in bin `at`, from a value per bin with none masked."""
    left, right = values[at - window : at], values[at + 1 : at + window + 1]
    return max((max(left) + max(right)) / 2 - min(values[at - 1 : at + 2]), 0)
