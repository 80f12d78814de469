"""What became of each domain: conserved, shifted, split, merged, complex, lost or gained.

The domains of both sets are numbered through, A's first. A link is a column of two such numbers.
"""

from dataclasses import dataclass

import numpy as np

from segcompare.core.arrays import Array, Ints, Mask, differs_from_previous, distinct, inverse
from segcompare.core.intervals import Intervals, between, concatenated, covered_by, intersect, overlaps
from segcompare.tads.chance import DATA_GAP_BP
from segcompare.tads.scores import DomainOverlaps

CHANGES = ("conserved", "shifted", "split", "merged", "complex", "lost", "gained")
_SHIFTED_JACCARD = 0.75
_DATA_GAP_DOMAINS = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class DomainGroups:
    """Linked domains, in genome order: each group's extent and its index in CHANGES, and each domain's group.

    A stub has the group -1.
    """

    spans: Intervals
    change: Ints
    of_a: Ints
    of_b: Ints


def classify(sets: DomainOverlaps, a: Intervals, b: Intervals, tolerance: int, is_stub: Mask) -> DomainGroups:
    """`a` and `b` are the same domains on the genome's own axis, where the tolerance is measured.

    The stubs that cuts have left take no part.
    """
    both = concatenated(a, b)
    free = ~is_stub
    near, offsets = _with_both_ends_near(a, b, tolerance)
    conserved = _pair_off(near, offsets, both, free)

    overlapping = np.stack([sets.pairs.a, sets.pairs.b + len(a)])
    jaccard = sets.whole.jaccard(sets.pairs)
    similar = (jaccard >= _SHIFTED_JACCARD) & free[overlapping].all(axis=0)
    shifted = _pair_off(overlapping[:, similar], -jaccard[similar], both, free)

    shorter = np.minimum(sets.a.size[sets.pairs.a], sets.b.size[sets.pairs.b])
    share_half = (2 * sets.pairs.size >= shorter) & free[overlapping].all(axis=0)
    links = np.hstack([conserved, shifted, overlapping[:, share_half]])

    # A domain that is still alone joins the domain that holds most of it, even if that one has paired off.
    alone = ~np.append(_is_inner(sets.a), _is_inner(sets.b))
    alone[links] = False
    size = np.append(sets.a.size, sets.b.size)
    absorbed = (alone[overlapping] & (2 * sets.pairs.size > size[overlapping])).any(axis=0)
    absorbed &= ~is_stub[overlapping].any(axis=0)
    group, spans = _connected(np.hstack([links, overlapping[:, absorbed]]), both)

    change = _shapes(group[: len(a)], group[len(a) :], a, b, len(spans))
    paired_off = group[conserved[0]]
    change[paired_off[np.bincount(group)[paired_off] == 2]] = CHANGES.index("conserved")
    order = np.lexsort((change, spans.end, spans.start))
    order = order[~np.isin(order, group[is_stub])]
    group = inverse(order, len(spans))[group]
    return DomainGroups(spans=spans[order], change=change[order], of_a=group[: len(a)], of_b=group[len(a) :])


def _is_inner(spans: Intervals) -> Mask:
    """Whether a domain's middle lies in an earlier one of its own set, or a longer one shares its start."""
    inner = np.zeros(len(spans), dtype=bool)
    inner[1:] = np.maximum.accumulate(spans.end)[:-1] > spans.middle[1:]
    inner[:-1] |= spans.start[:-1] == spans.start[1:]
    return inner


def near_data_gaps(regions: Intervals, a: Intervals, b: Intervals) -> Mask:
    """Which regions lie within a domain's length of a large gap in both sets, or of a long stretch with no edge.

    Those are centromeres and other places that cannot be mapped. One caller bridges them and another does not, and
    both are unreliable nearby. A real change has edges in at least one set. The sets are whole, as --regions makes
    no data gap.
    """
    typical = int(min(np.median(a.size), np.median(b.size)))
    gaps = intersect(a.complement(), b.complement())
    stretches = between(distinct(a.start, a.end, b.start, b.end))
    is_long = stretches.size > max(DATA_GAP_BP, _DATA_GAP_DOMAINS * typical)
    reach = regions.widened(typical)
    return covered_by(reach, gaps[gaps.size >= DATA_GAP_BP]) + covered_by(reach, stretches[is_long]) > 0


def _with_both_ends_near(a: Intervals, b: Intervals, tolerance: int) -> tuple[Ints, Ints]:
    """The links whose starts and whose ends agree within the tolerance, and by how much they are off in all."""
    row_a, row_b, _ = overlaps(Intervals(a.start, a.start + tolerance + 1), Intervals(b.start, b.start + tolerance + 1))
    start_offset = np.abs(a.start[row_a] - b.start[row_b])
    end_offset = np.abs(a.end[row_a] - b.end[row_b])
    near = end_offset <= tolerance
    return np.stack([row_a[near], row_b[near] + len(a)]), (start_offset + end_offset)[near]


def _pair_off(links: Ints, cost: Array, both: Intervals, free: Mask) -> Ints:
    """Take links of two free domains, cheapest first, and mark those as taken. Ties go by position, not by side."""
    starts = np.sort(both.start[links], axis=0)
    ends = np.sort(both.end[links], axis=0)
    is_free = free.tolist()
    taken = []
    for one, other in links[:, np.lexsort((*ends, *starts, cost))].T.tolist():
        if is_free[one] and is_free[other]:
            is_free[one] = is_free[other] = False
            taken.append((one, other))
    free[:] = is_free
    return np.array(taken, dtype=np.int64).reshape(-1, 2).T


def _connected(links: Ints, both: Intervals) -> tuple[Ints, Intervals]:
    """Each domain's connected group, and each group's extent.

    Every domain points to the lowest domain known to be in its group. Each round lowers that across the links.
    """
    lowest = np.arange(len(both))
    while (lowest[links[0]] != lowest[links[1]]).any():
        ends = lowest[links]
        np.minimum.at(lowest, ends.max(axis=0), ends.min(axis=0))
        while (lowest[lowest] != lowest).any():
            lowest = lowest[lowest]
    firsts, group = np.unique(lowest, return_inverse=True)
    extent = both[firsts]
    np.minimum.at(extent.start, group, both.start)
    np.maximum.at(extent.end, group, both.end)
    return group, extent


def _shapes(group_a: Ints, group_b: Ints, a: Intervals, b: Intervals, groups: int) -> Ints:
    """Each group's change, by how many domains of each set it holds."""
    in_a = np.bincount(group_a, minlength=groups)
    in_b = np.bincount(group_b, minlength=groups)
    shapes = {
        "lost": in_b == 0,
        "gained": in_a == 0,
        "shifted": (in_a == 1) & (in_b == 1),
        "split": (in_a == 1) & ~_overlap_within(group_b, b, groups),
        "merged": (in_b == 1) & ~_overlap_within(group_a, a, groups),
    }
    return np.select(list(shapes.values()), [CHANGES.index(name) for name in shapes], CHANGES.index("complex"))


def _overlap_within(group: Ints, spans: Intervals, groups: int) -> Mask:
    """Whether a group's domains of one side overlap each other."""
    order = np.argsort(group, kind="stable")
    group, spans = group[order], spans[order]
    overlaps_previous = ~differs_from_previous(group)[1:] & (spans.start[1:] < spans.end[:-1])
    return np.bincount(group[1:][overlaps_previous], minlength=groups) > 0
