"""How enriched states and boundaries are for peaks or other features."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from segcompare.core.arrays import sum_by
from segcompare.core.intervals import Intervals, covered_by
from segcompare.core.runs import Runs


class Feature(NamedTuple):
    """Merged regions on the compared chromosomes."""

    name: str
    spans: Intervals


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


def of_states(features: Sequence[Feature], sample: str, labels: Sequence[str], runs: Runs) -> Iterator[Enrichment]:
    """The share of each state's bases inside the feature, beside that share of all the bases."""
    bases = runs.bases_per_state(len(labels)).tolist()
    for feature in features:
        inside = sum_by(runs.state, covered_by(runs.spans, feature.spans), len(labels)).tolist()
        expected = _share(sum(inside), sum(bases))
        for label, own_inside, own_bases in zip(labels, inside, bases, strict=True):
            yield Enrichment(feature.name, sample, label, _share(own_inside, own_bases), expected)


def of_boundaries(
    features: Sequence[Feature], sample: str, subsets: dict[str, Intervals], domains: Intervals, tolerance: int
) -> Iterator[Enrichment]:
    """The share of boundaries with a feature within the tolerance, beside that share of all places in the domains."""
    cover = domains.merged()
    for feature in features:
        near = Intervals(feature.spans.start - tolerance, feature.spans.end + tolerance).merged()
        expected = _share(int(covered_by(cover, near).sum()), cover.total)
        for subset, boundaries in subsets.items():
            touching = covered_by(Intervals(boundaries.start - 1, boundaries.end + 1), near) > 0
            yield Enrichment(feature.name, sample, subset, _share(int(np.sum(touching)), len(boundaries)), expected)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
