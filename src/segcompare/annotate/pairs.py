"""A pair of segmentations or of TAD sets, with the user's genes and features."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from segcompare.annotate.activity import NO_ACTIVITY, activity_of
from segcompare.annotate.features import Enrichment, of_boundaries, of_states
from segcompare.annotate.results import GeneResults, GenesAndFeatures
from segcompare.core.arrays import Floats, Ints, Mask, distinct
from segcompare.core.chromosomes import chromosome_of
from segcompare.core.intervals import Intervals, concatenated, covered_by

if TYPE_CHECKING:
    from segcompare.states.compare import StateComparison
    from segcompare.tads.compare import TadComparison

_NO_Q = {"q": pl.lit(None, pl.Float64), "passes": pl.lit(True)}  # A pair has no test, so every change counts.


def annotate_states(found: "StateComparison", given: GenesAndFeatures, active: str | None) -> GeneResults:
    genes, notes = None, []
    if given.genes and found.changes:
        before = after = np.full(given.genes.table.height, np.nan)
        if found.pc1:
            before, after = (given.genes.mean_of(signal.bins, signal.values) for signal in found.pc1.signals)
        elif activities := _activities(found, active):
            sides = zip(found.placed, activities, strict=True)
            before, after = (given.genes.mean_of(own.runs.spans, activity[own.runs.state]) for own, activity in sides)
        else:
            notes.append(NO_ACTIVITY)
        changes = found.changes.regions.rename({"state_a": "from", "state_b": "to"})
        genes = given.genes.in_changes(changes, (after - before).round(6) + 0.0, by_activity=found.pc1 is not None)
    enrichments: list[Enrichment] = []
    if given.features:
        for name, placed in zip(found.names, found.placed, strict=True):
            enrichments += of_states(given.features, name, placed.labels, placed.runs)
    return given.results(genes, enrichments, notes)


def _activities(found: "StateComparison", active: str | None) -> tuple[Floats, Floats] | None:
    """Of A's states and of B's. `active` names A's. Where nothing else tells, a state is as active as its match."""
    labels_a, labels_b = (placed.labels for placed in found.placed)
    of_a = activity_of(labels_a, active)
    of_b = activity_of(labels_b, None) if active is None else None
    if of_a is not None and of_b is None:
        of_b = np.array([of_a[labels_a.index(match.match)] if match.match else 0 for match in found.matches.b])
    elif of_b is not None and of_a is None:
        of_a = np.array([of_b[labels_b.index(match.match)] if match.match else 0 for match in found.matches.a])
    return None if of_a is None or of_b is None else (of_a, of_b)


def annotate_tads(found: "TadComparison", given: GenesAndFeatures) -> GeneResults:
    enrichments: list[Enrichment] = []
    for side, name, domains in zip("ab", found.names, found.spans, strict=True):
        rows = found.boundaries.filter(side=side)
        boundaries = found.scope.chroms.spans_of(rows)
        is_matched = rows["partner"].is_not_null().to_numpy()
        subsets = {"all": boundaries, "matched": boundaries[is_matched], "unmatched": boundaries[~is_matched]}
        enrichments += of_boundaries(given.features, name, subsets, domains, found.boundary_counts.tolerance)
    genes = None
    if given.genes:
        changed, flanks = [], []
        for (change, spans, amount), domains in zip(found.changed_boundaries, found.spans, strict=True):
            rows = pl.DataFrame({"position": spans.middle, "amount": amount})
            changed.append(rows.with_columns(change=pl.lit(change), **_NO_Q))
            flanks.append(flanks_of(spans, distinct(domains.start, domains.end), domains))
        tolerance = found.boundary_counts.tolerance
        genes = given.genes.beside_boundaries(pl.concat(changed), concatenated(*flanks), tolerance).drop("q")
    return given.results(genes, enrichments)


def flanks_of(boundaries: Intervals, edges: Ints, domains: Intervals) -> Intervals:
    """From the edge before each boundary to the edge after it, on each side that is a domain and no gap."""
    edges = np.concatenate([[-1], edges, [-1]])
    before = edges[edges[1:-1].searchsorted(boundaries.start)]
    after = edges[edges[1:-1].searchsorted(boundaries.end, "right") + 1]

    def is_domain(start: Ints, end: Ints) -> Mask:
        on_one_chromosome = chromosome_of(start) == chromosome_of(end)
        return np.asarray(on_one_chromosome & (2 * covered_by(Intervals(start, end), domains) > end - start))

    middle = boundaries.middle
    return Intervals(
        np.where(is_domain(before, middle), before, boundaries.start),
        np.where(is_domain(middle, after), after, np.maximum(boundaries.end, middle + 1)),
    )
