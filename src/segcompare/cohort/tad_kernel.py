"""The `Sums` of two TAD sets in one walk along each chromosome, for cohorts. Spans are arrays [start or end, row]."""

import numpy as np

from segcompare.cohort.compiled import compiled, part_of_a_loop
from segcompare.cohort.tad_pairs import WalkedSet
from segcompare.core import scores
from segcompare.core.arrays import Floats, Ints

# These are the rows of the sums, in the order of the fields of `Sums`.
_DOMAINS, _BEST_WHOLE, _LEFT, _BEST_TRIMMED, _SHARED, _BOUNDARIES_A, _BOUNDARIES_B, _MATCHED, _VI, _LENGTH = range(10)
_OF_PIECES = 10
_jaccard = part_of_a_loop(scores.jaccard)
_vi_term = part_of_a_loop(scores.vi_term)
_concordance_term = part_of_a_loop(scores.concordance_term)
_bp_distance_term = part_of_a_loop(scores.bp_distance_term)


@compiled
def add_sums(a: WalkedSet, b: WalkedSet, borders: Ints, tolerance: int, sums: Floats) -> None:
    """Fill `sums[field, chromosome]` on the chromosomes that both sets have."""
    is_shared = (a.ends >= 0) & (b.ends >= 0)
    is_flat = not (is_shared & (a.is_nested | b.is_nested)).any()
    for chrom in range(len(is_shared)):
        if not is_shared[chrom]:
            continue
        own = sums[:, chrom]
        spans_a, cover_a, boundaries_a, edges_a = _on(a, chrom)
        spans_b, cover_b, boundaries_b, edges_b = _on(b, chrom)
        trimmed_a, trimmed_b = _covered(spans_a, cover_b), _covered(spans_b, cover_a)
        own[_DOMAINS] = len(trimmed_a) + len(trimmed_b)
        own[_LEFT] = np.count_nonzero(trimmed_a) + np.count_nonzero(trimmed_b)
        own[_BEST_WHOLE], own[_BEST_TRIMMED], own[_VI] = _overlaps(spans_a, spans_b, trimmed_a, trimmed_b, is_flat)
        own[_SHARED] = _covered(cover_a, cover_b).sum()
        own[_BOUNDARIES_A], own[_BOUNDARIES_B] = boundaries_a.shape[1], boundaries_b.shape[1]
        own[_MATCHED] = _matched(boundaries_a, boundaries_b, tolerance)
        if is_flat:
            end = max(a.ends[chrom], b.ends[chrom])
            own[_LENGTH] = end - borders[chrom]
            own[_OF_PIECES:] = _pieces(edges_a, edges_b, end)
    if not is_flat:
        sums[_VI:] = np.nan


@part_of_a_loop
def _on(one: WalkedSet, chrom: int) -> tuple[Ints, Ints, Ints, Ints]:
    first, stop = one.first_rows[:, chrom], one.first_rows[:, chrom + 1]
    spans, cover = one.spans[:, first[0] : stop[0]], one.cover[:, first[1] : stop[1]]
    return spans, cover, one.boundaries[:, first[2] : stop[2]], one.edges[first[3] : stop[3] + 1]


@part_of_a_loop
def _covered(spans: Ints, cover: Ints) -> Ints:
    bases = np.zeros(spans.shape[1], dtype=np.int64)
    first = 0
    for row in range(spans.shape[1]):
        while first < cover.shape[1] and cover[1, first] <= spans[0, row]:
            first += 1
        block = first
        while block < cover.shape[1] and cover[0, block] < spans[1, row]:
            bases[row] += min(spans[1, row], cover[1, block]) - max(spans[0, row], cover[0, block])
            block += 1
    return bases


@part_of_a_loop
def _overlaps(a: Ints, b: Ints, trimmed_a: Ints, trimmed_b: Ints, is_flat: bool) -> tuple[float, float, float]:
    """The best Jaccard indices, whole and trimmed, and vi. The domain that starts next meets those that start in it."""
    best_a, best_b, vi = np.zeros((2, a.shape[1])), np.zeros((2, b.shape[1])), 0.0
    next_a = next_b = 0
    while next_a < a.shape[1] and next_b < b.shape[1]:
        is_of_a = int(a[0, next_a] <= b[0, next_b])
        i, j = next_a, next_b
        while i < a.shape[1] and j < b.shape[1]:
            shared = min(a[1, i], b[1, j]) - max(a[0, i], b[0, j])
            if shared <= 0:
                break
            whole = _jaccard(shared, a[1, i] - a[0, i], b[1, j] - b[0, j])
            trimmed = _jaccard(shared, trimmed_a[i], trimmed_b[j])
            best_a[0, i], best_b[0, j] = max(best_a[0, i], whole), max(best_b[0, j], whole)
            best_a[1, i], best_b[1, j] = max(best_a[1, i], trimmed), max(best_b[1, j], trimmed)
            if is_flat:
                vi += _vi_term(shared, trimmed_a[i], trimmed_b[j])
            i, j = i + 1 - is_of_a, j + is_of_a
        next_a, next_b = next_a + is_of_a, next_b + 1 - is_of_a
    return best_a[0].sum() + best_b[0].sum(), best_a[1].sum() + best_b[1].sum(), vi


@part_of_a_loop
def _matched(a: Ints, b: Ints, tolerance: int) -> int:
    """From left to right, each boundary takes the first free one within reach."""
    count = i = j = 0
    while i < a.shape[1] and j < b.shape[1]:
        is_b_behind, is_a_behind = b[1, j] < a[0, i] - tolerance, b[0, j] > a[1, i] + tolerance
        count += not (is_a_behind | is_b_behind)
        i, j = i + (not is_b_behind), j + (not is_a_behind)
    return count


@part_of_a_loop
def _pieces(a: Ints, b: Ints, end: int) -> tuple[float, ...]:
    """From the edges of both sets, up to the pair's own end of the chromosome: the last five sums."""
    concordance = bp_distance = vi = 0.0
    at, i, j = a[0], 0, 0
    while at < end:
        end_a, end_b = min(a[i + 1], end), min(b[j + 1], end)
        size_a, size_b, shared = float(end_a - a[i]), float(end_b - b[j]), float(min(end_a, end_b) - at)
        concordance += _concordance_term(shared, size_a, size_b)
        bp_distance += _bp_distance_term(shared, size_a, size_b)
        vi += _vi_term(shared, size_a, size_b)
        at = min(end_a, end_b)
        i, j = i + (end_a == at), j + (end_b == at)
    return float(i), float(j), concordance, bp_distance, vi
