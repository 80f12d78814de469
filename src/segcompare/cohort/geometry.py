"""A cohort's scores as a tree and as a map."""

import numpy as np

from segcompare.core.arrays import Floats
from segcompare.core.scores import Score

Branch = tuple[float, float, float, float]


def distances(scores: Floats, score: Score) -> Floats:
    """0 for identical samples. A pair without a score is taken to be as far apart as any."""
    apart = scores if score.distance else 1 - scores
    return np.nan_to_num(apart, nan=np.nanmax(apart)).clip(min=0)


def clustered(apart: Floats) -> tuple[list[int], list[Branch]]:
    """The samples in the order of an average-linkage tree, and its lines from (leaf, height) to (leaf, height)."""
    from scipy.cluster import hierarchy

    joins = hierarchy.linkage(apart[np.triu_indices(len(apart), 1)], method="average")
    order: list[int] = hierarchy.leaves_list(joins).tolist()
    nodes = [(float(at) + 0.5, 0.0) for at in np.argsort(order)]
    lines = []
    for first, second, height, _ in np.asarray(joins, dtype=float).tolist():
        (one, one_height), (other, other_height) = nodes[int(first)], nodes[int(second)]
        lines += [(one, one_height, one, height), (other, other_height, other, height), (one, height, other, height)]
        nodes.append(((one + other) / 2, height))
    return order, lines


def mapped(apart: Floats) -> tuple[Floats, Floats]:
    """Two coordinates per sample by classical scaling, and each axis's share of the spread."""
    squares = apart**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    values, vectors = np.linalg.eigh(-0.5 * centred)
    values = values.clip(min=0)[::-1]
    points = vectors[:, ::-1][:, :2] * np.sqrt(values[:2])
    points *= np.where(points[0] > 0, -1, 1)  # An axis has no direction of its own.
    return points.round(6) + 0.0, values[:2] / (values.sum() or 1)
