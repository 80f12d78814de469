"""Slow, obvious versions of the methods. They share no code with the package."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise
from typing import NamedTuple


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


def _candidates(one, other, least_effect, testable):
    """Runs of bases. A run ends where the bases become `testable`, or cease to be."""
    runs = []
    for chrom, at in sorted(set().union(*one) & set().union(*other)):
        before, after = (
            Counter(sample[chrom, at] for sample in group if (chrom, at) in sample) for group in (one, other)
        )
        gain = {
            state: Fraction(after[state], after.total()) - Fraction(before[state], before.total()) for state in "xyz"
        }
        base = _Base((chrom, at), sum(map(abs, gain.values())) / 2, gain, (chrom, at) in testable)
        if base.effect >= least_effect:
            last = runs[-1][-1] if runs else None
            if not last or last.place != (chrom, at - 1) or last.is_testable != base.is_testable:
                runs.append([])
            runs[-1].append(base)
    return runs


def state_differences(paintings, first_size, least_effect):
    """Between the first samples and the rest: chrom, start, end, from, to, effect and q of each run.

    Also the from, to and q of each of their bases.
    """
    numbers = range(len(paintings))
    groups = paintings[:first_size], paintings[first_size:]
    testable = {
        base for base in set().union(*paintings) if all(sum(base in one for one in group) > 1 for group in groups)
    }
    divisions = [group for group in combinations(numbers, first_size) if 2 * first_size != len(paintings) or 0 in group]
    true, *others = (
        _candidates(
            [paintings[at] for at in group],
            [paintings[at] for at in numbers if at not in group],
            least_effect,
            testable,
        )
        for group in divisions
    )

    def statistic(run):
        return sum(base.effect for base in run)

    def reaching(runs, threshold):
        return sum(run[0].is_testable and statistic(run) >= threshold for run in runs)

    def rate(threshold):
        by_chance = sum(reaching(runs, threshold) for runs in others) / len(others)
        return min(1, (1 + by_chance) / reaching(true, threshold))

    def change(bases):
        gain = {state: sum(base.gain[state] for base in bases) for state in "xyz"}
        return min(gain, key=gain.get), max(gain, key=gain.get)

    rows, by_base = [], {}
    for run in true:
        q = 1
        if run[0].is_testable:
            q = min(rate(statistic(one)) for one in true if one[0].is_testable and statistic(one) <= statistic(run))
        chrom, start = run[0].place
        rows.append((chrom, start, start + len(run), *change(run), float(statistic(run) / len(run)), q))
        by_base |= {base.place: (*change([base]), round(q, 9)) for base in run}
    return rows, by_base
