"""Choosing each state's partner. A partner is an index into the other side's states, or -1 for none."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from segcompare.core.arrays import Floats, Ints, Mask, best_assignment, inverse

_KEPT_SHARE = 0.7


@dataclass(frozen=True)
class Rule:
    """How partners are chosen.

    best        each state takes its highest-scoring partner, so several may take the same one
    one-to-one  the assignment with the largest total score; the surplus states of the larger side go without
    assigned    that assignment, but a surplus state, or one in a poor pair, takes the state with the highest npmi
    namesake    each state takes the one with its own label

    Unless `like_chromcompare`, states that cannot be judged take no part.
    """

    name: Literal["best", "one-to-one", "assigned", "namesake"]
    like_chromcompare: bool = False


def best_of(score: Floats) -> Ints:
    """Each row's highest column, or -1 where it has no finite one."""
    return np.where(score.max(axis=1) > -np.inf, score.argmax(axis=1), -1)


def one_to_one(score: Floats) -> tuple[Ints, Ints]:
    """Each row's column and each column's row. States that score -inf throughout take no part."""
    rows, columns = np.flatnonzero(best_of(score) >= 0), np.flatnonzero(best_of(score.T) >= 0)
    of_a = np.full(len(score), -1)
    if len(rows):
        assigned = best_assignment(score[np.ix_(rows, columns)])
        of_a[rows] = np.where(assigned >= 0, columns[assigned], -1)
    return of_a, inverse(of_a, score.shape[1])


def checked_assignment(score: Floats, npmi: Floats) -> tuple[Ints, Ints]:
    """An assignment is right between samples of one model. Where a state is split, it pairs up the left-overs.

    So a pair stays only if it shares nearly as much information as one of its two states could at best.
    """
    npmi = np.where(score > -np.inf, npmi, -np.inf)
    of_a, _ = one_to_one(score)
    rows = np.flatnonzero(of_a >= 0)
    columns = of_a[rows]
    attainable = np.minimum(npmi.max(axis=1)[rows], npmi.max(axis=0)[columns])
    of_a[rows[npmi[rows, columns] < _KEPT_SHARE * attainable]] = -1
    of_b = inverse(of_a, score.shape[1])
    return np.where(of_a >= 0, of_a, best_of(npmi)), np.where(of_b >= 0, of_b, best_of(npmi.T))


def by_label(same_label: Mapping[int, int], shape: tuple[int, ...]) -> tuple[Ints, Ints]:
    of_a = np.full(shape[0], -1)
    of_a[list(same_label)] = list(same_label.values())
    return of_a, inverse(of_a, shape[1])


def beaten_by_a_similar_state(similar_states: Mask, overlap_bp: Ints) -> Mask:
    """For each row: the columns with a lookalike in which more of the row's state lies."""
    beaten = np.zeros(overlap_bp.shape, dtype=bool)
    for column in np.flatnonzero(similar_states.any(axis=1)):
        beaten[:, column] = overlap_bp[:, similar_states[column]].max(axis=1) > overlap_bp[:, column]
    return beaten
