"""How enriched states and boundaries are for peaks or other features."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from segcompare.core.arrays import sum_by
from segcompare.core.intervals import Intervals, covered_by
from segcompare.core.runs import Runs

_WIDTH_STEPS = 20

Features = Mapping[str, Intervals]  # Each is merged, and lies on the compared chromosomes.


class Enrichment(NamedTuple):
    feature: str
    sample: str
    subset: str
    observed: float | None
    expected: float | None


def enrichment_table(rows: Iterable[Enrichment]) -> pl.DataFrame:
    schema = dict.fromkeys(Enrichment._fields[:3], pl.String) | dict.fromkeys(Enrichment._fields[3:], pl.Float64)
    table = pl.DataFrame(list(rows), schema=schema, orient="row")
    return table.with_columns(fold_enrichment=(pl.col("observed") / pl.col("expected")).fill_nan(None))


def of_states(features: Features, sample: str, labels: Sequence[str], runs: Runs) -> Iterator[Enrichment]:
    """The share of each state's bases inside the feature, beside that share of all the bases."""
    bases = runs.bases_per_state(len(labels)).tolist()
    for name, spans in features.items():
        inside = sum_by(runs.state, covered_by(runs.spans, spans), len(labels)).tolist()
        expected = _share(sum(inside), sum(bases))
        for label, own_inside, own_bases in zip(labels, inside, bases, strict=True):
            yield Enrichment(name, sample, label, _share(own_inside, own_bases), expected)


def of_boundaries(
    features: Features, sample: str, subsets: dict[str, Intervals], domains: Intervals, tolerance: int
) -> Iterator[Enrichment]:
    """The share of boundaries with a feature within the tolerance, beside that share by chance."""
    cover = domains.merged()
    for name, spans in features.items():
        near = spans.widened(tolerance).merged()
        for subset, boundaries in subsets.items():
            touching = covered_by(boundaries.widened(1), near) > 0
            observed = _share(int(np.sum(touching)), len(boundaries))
            yield Enrichment(name, sample, subset, observed, _by_chance(boundaries, near, cover, tolerance))


def _by_chance(boundaries: Intervals, near: Intervals, cover: Intervals, tolerance: int) -> float | None:
    """A boundary that is a gap reaches further than an edge, by half its width. Widths are rounded, to have few."""
    if not len(cover):
        return None
    step = max(1, tolerance // _WIDTH_STEPS)
    half_widths = np.rint(boundaries.size / 2 / step).astype(np.int64) * step
    reaches, counts = np.unique(half_widths if len(boundaries) else [0], return_counts=True)
    shares = [covered_by(cover, near.widened(reach)).sum() / cover.total for reach in reaches.tolist()]
    return float(np.dot(shares, counts / counts.sum()))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
