"""The axis on which TAD sets are scored: only the bases in scope, laid end to end.

A domain that an excluded stretch cuts in two thus stays one domain, and a cut is never taken for a boundary.
"""

import numpy as np

from segcompare.core.arrays import Array, Floats, Ints, Mask, distinct
from segcompare.core.chromosomes import chromosome_of
from segcompare.core.inputs import DomainSet
from segcompare.core.intervals import Intervals, Ruler, between, intersect
from segcompare.core.prepare import Scope


class ByChromosome:
    """Sorted rows, divided among the chromosomes. It takes the first row of each, and the end of the last."""

    def __init__(self, first_rows: Ints) -> None:
        self.count: Ints = first_rows[1:] - first_rows[:-1]
        self._occupied = self.count > 0
        self._first_rows = first_rows[:-1][self._occupied]

    def sum(self, values: Array) -> Floats:
        totals = np.zeros(len(self.count))
        totals[self._occupied] = np.add.reduceat(values, self._first_rows, dtype=float)
        return totals


class ComparedAxis:
    """`ruler` converts between this axis and the genome's own. `borders` are where the chromosomes meet on it."""

    def __init__(self, scope: Scope) -> None:
        kept = scope.kept
        self.scope = scope
        self.ruler = Ruler(kept)
        self.borders: Ints = np.append(self.ruler.measure(scope.chroms.origins), kept.total)
        self._nothing_cut = kept.total == int(scope.lengths.sum())

        # Where a chromosome's size is unknown it ends with its last domain, and that end is a boundary like any other.
        chrom = chromosome_of(kept.end)
        at_last_domain = (kept.end == scope.whole.end[chrom]) & ~scope.size_known[chrom]
        self._no_boundary = distinct(kept.start, kept.end[~at_last_domain])

    def place(self, domains: DomainSet, flatten: str | None) -> Intervals:
        spans, _ = self.scope.chroms.move_here(domains.spans, domains.chroms)
        spans = self.ruler.compress(_flattened(spans, flatten))
        return spans if self._nothing_cut else spans.without_empty().sorted_distinct()

    def by_chromosome(self, spans: Intervals) -> ByChromosome:
        return ByChromosome(spans.start.searchsorted(self.borders))

    def piece_edges(self, spans: Intervals) -> Ints:
        """The edges of the pieces: the domains, and the gaps between them."""
        return distinct(spans.start, spans.end, self.borders)

    def boundaries(self, spans: Intervals, tolerance: int) -> Intervals:
        """On the genome's own axis: each edge as a span of no length, but a short gap between domains as one span.

        Position 0, known chromosome ends and cuts are no boundaries.
        """
        on_genome = self.ruler.expand(spans)
        edges = distinct(on_genome.start, on_genome.end)
        nearest = edges.searchsorted(self._no_boundary)
        is_an_edge = np.append(edges, -1)[nearest] == self._no_boundary
        edges = np.delete(edges, nearest[is_an_edge])

        near_next = np.flatnonzero(np.diff(edges) <= 2 * tolerance)
        reach = on_genome.end if spans.disjoint else np.maximum.accumulate(on_genome.end)
        last_started = on_genome.start.searchsorted(edges[near_next], side="right") - 1
        opens_a_gap = near_next[reach[last_started] == edges[near_next]]
        following = on_genome.start[np.minimum(on_genome.start.searchsorted(edges[opens_a_gap]), len(spans) - 1)]
        opens_a_gap = opens_a_gap[following == edges[opens_a_gap + 1]]  # Its other end may be a cut, which is gone.
        return Intervals(np.delete(edges, opens_a_gap + 1), np.delete(edges, opens_a_gap))

    def near_cuts(self, spans: Intervals, within: int) -> Mask:
        """Which spans on the genome's own axis lie this near to a place where no set can have a boundary."""
        first = self._no_boundary.searchsorted(spans.start - within)
        return first < self._no_boundary.searchsorted(spans.end + within, side="right")

    def stubs(self, domains: Intervals, tolerance: int) -> Mask:
        """Which domains on the genome's own axis are the little that a cut has left of one."""
        if self._nothing_cut:
            return np.zeros(len(domains), dtype=bool)
        is_short = domains.size < min(tolerance, np.median(domains.size) / 10)
        return np.asarray(is_short & self.near_cuts(domains, 0))

    def boundaries_by_chromosome(self, boundaries: Intervals) -> ByChromosome:
        return ByChromosome(np.append(boundaries.start.searchsorted(self.scope.chroms.origins), len(boundaries)))


def _flattened(spans: Intervals, how: str | None) -> Intervals:
    """`outer` joins what overlaps; `inner` cuts at every edge."""
    if how is None or spans.disjoint:
        return spans
    blocks = spans.merged(touching=False)
    return blocks if how == "outer" else intersect(between(distinct(spans.start, spans.end)), blocks)
