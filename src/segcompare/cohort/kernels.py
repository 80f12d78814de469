"""The loops over a cohort's events, compiled by Numba. Its import is slow, so only cohorts of states load it."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np

from segcompare.cohort.streams import BLOCK_SHIFT, CODE_BITS, CODE_MASK, WINDOW_SHIFT
from segcompare.core.arrays import Array, Floats, Ints

Function = TypeVar("Function", bound=Callable[..., object])

_SLOT_MASK = 2 ** (BLOCK_SHIFT - CODE_BITS) - 1
_SAMPLE_MASK = 2 ** (WINDOW_SHIFT - CODE_BITS) - 1
_POSITION_MASK = 2 ** (64 - WINDOW_SHIFT) - 1


def _compiled(function: Function) -> Function:
    try:
        return cast(Function, numba.njit(nogil=True, cache=True)(function))
    except RuntimeError:  # No folder can keep the compiled code.
        return cast(Function, numba.njit(nogil=True)(function))


@_compiled
def half_tables(first: Ints, second: Ints, skipped: Ints, codes: int, halves: Array) -> None:
    """Walk two blocks' streams together, and fill the half tables that state_pairs.py explains.

    A cell is `halves[side, sample * codes + code, other sample * codes + its code]`.
    For one block with itself, `second` is empty and `halves` has one side. A sample's `skipped` code gets no sums.
    """
    sides = len(halves)
    samples = skipped.shape[1]
    current = np.zeros((sides, samples), dtype=np.int64)
    # Each side lists the columns of its samples that are not in their skipped state, in any order.
    columns = np.zeros((sides, samples), dtype=np.uint64)
    listed = np.full(sides, samples)
    place_in_list = np.zeros((sides, samples), dtype=np.int64)
    for side in range(sides):
        for sample in range(samples):
            columns[side, sample] = sample * codes
            place_in_list[side, sample] = sample

    next_first = next_second = 0
    while next_first < len(first) or next_second < len(second):
        if next_second == len(second) or (next_first < len(first) and first[next_first] <= second[next_second]):
            side, event = 0, first[next_first]
            next_first += 1
        else:
            side, event = 1, second[next_second]
            next_second += 1
        position = event >> BLOCK_SHIFT
        sample = (event >> CODE_BITS) & _SLOT_MASK
        before, after = current[side, sample], event & CODE_MASK
        current[side, sample] = after

        other = sides - 1 - side
        if before != skipped[side, sample]:
            row = halves[side, sample * codes + before]
            for place in range(listed[other]):
                row[columns[other, place]] += position
        else:
            place_in_list[side, sample] = listed[side]
            listed[side] += 1
        columns[side, place_in_list[side, sample]] = sample * codes + after
        if after != skipped[side, sample]:
            row = halves[side, sample * codes + after]
            for place in range(listed[other]):
                row[columns[other, place]] -= position
        else:
            listed[side] -= 1
            last = columns[side, listed[side]]
            columns[side, place_in_list[side, sample]] = last
            place_in_list[side, np.int64(last) // codes] = place_in_list[side, sample]


@_compiled
def majority_runs(events: Ints, samples: int, codes: int) -> Floats:
    """A row for each run of one most frequent state: start, end, code, and its votes summed over the bases."""
    current = np.zeros(samples, dtype=np.int64)
    votes = np.zeros(codes, dtype=np.int64)
    rows = [0.0] * 0
    winner = start = 0
    summed = 0.0
    for index in range(len(events)):
        position = (events[index] >> WINDOW_SHIFT) & _POSITION_MASK
        sample = (events[index] >> CODE_BITS) & _SAMPLE_MASK
        votes[current[sample]] -= 1
        current[sample] = events[index] & CODE_MASK
        votes[current[sample]] += 1
        following = (events[min(index + 1, len(events) - 1)] >> WINDOW_SHIFT) & _POSITION_MASK
        if following == position and index + 1 < len(events):
            continue

        best = most = 0
        for code in range(1, codes):
            if votes[code] > most:
                best, most = code, votes[code]
        if best != winner:
            if winner:
                rows.extend([float(start), float(position), float(winner), summed])
            winner, start, summed = best, position, 0.0
        summed += most * float(following - position)
    return np.array(rows).reshape(-1, 4)


@_compiled
def effect_runs(events: Ints, in_first: Array, codes: int, least_effect: float) -> tuple[Floats, Floats, Ints]:
    """The runs of bases at which two groups' shares of the states are at least `least_effect` apart.

    `in_first[sample, labelling]` is 1 for the first group and 0 for the second; labelling 0 is the true one. With n
    samples that have a state, n1 of them in the first group, and c and c1 of those in one state, the effect is the sum
    of |c1 n - c n1| over the states, divided by 2 n1 (n - n1). Unless an event changes n, it changes two terms only.

    Returns a row per run of the true labelling (start, end, statistic, and for the codes that lose and gain most: each
    code, and its summed share), the statistics of all other runs, and each labelling's bases in runs.
    """
    samples, labellings = in_first.shape
    current = np.zeros(samples, dtype=np.int64)
    count = np.zeros(codes, dtype=np.int32)
    count_first = np.zeros((codes, labellings), dtype=np.int32)
    voters = 0
    voters_first = np.zeros(labellings, dtype=np.int32)
    distance = np.zeros(labellings, dtype=np.int32)
    scale = np.zeros(labellings)
    voters_changed = False

    statistic = np.zeros(labellings)
    bases = np.zeros(labellings, dtype=np.int64)
    shares = np.zeros((2, codes))
    start = 0
    rows = [0.0] * 0
    others = [0.0] * 0
    for index in range(len(events)):
        position = (events[index] >> WINDOW_SHIFT) & _POSITION_MASK
        sample = (events[index] >> CODE_BITS) & _SAMPLE_MASK
        before, after = current[sample], events[index] & CODE_MASK
        current[sample] = after
        member = in_first[sample]
        for code, step in ((before, -1), (after, 1)):
            if code == 0:
                voters -= step
                voters_first -= np.int32(step) * member
                voters_changed = True
                continue
            of_code, had = count_first[code], count[code]
            for labelling in range(labellings):
                old = of_code[labelling] * voters - had * voters_first[labelling]
                new = old + step * (member[labelling] * voters - voters_first[labelling])
                distance[labelling] += abs(new) - abs(old)
                of_code[labelling] += step * member[labelling]
            count[code] += step
        following = (events[min(index + 1, len(events) - 1)] >> WINDOW_SHIFT) & _POSITION_MASK
        if following == position and index + 1 < len(events):
            continue

        if voters_changed:
            voters_changed = False
            distance[:] = 0
            for code in range(1, codes):
                for labelling in range(labellings if count[code] else 0):
                    distance[labelling] += abs(
                        count_first[code, labelling] * voters - count[code] * voters_first[labelling]
                    )
            for labelling in range(labellings):
                pairs = voters_first[labelling] * (voters - voters_first[labelling])
                scale[labelling] = 0.5 / pairs if pairs else 0.0

        size = following - position
        if distance[0] * scale[0] >= least_effect:
            if statistic[0] == 0:
                start = position
                shares[:] = 0
            for code in range(1, codes):
                shares[0, code] += size * count_first[code, 0] / voters_first[0]
                shares[1, code] += size * (count[code] - count_first[code, 0]) / (voters - voters_first[0])
        elif statistic[0]:
            gain = np.rint((shares[1] - shares[0]) * 1e6)  # States that gain alike must not differ by rounding.
            loser, gainer = 1 + gain[1:].argmin(), 1 + gain[1:].argmax()
            if loser == gainer:  # Opposite changes lie side by side, and cancel. Name each group's largest state.
                loser = 1 + np.rint(shares[0, 1:] * 1e6).argmax()
                gain = np.rint(shares[1] * 1e6)
                gain[loser] = -1
                gainer = 1 + gain[1:].argmax()
            rows.extend([float(start), float(position), statistic[0]])
            rows.extend([float(loser), shares[0, loser], float(gainer), shares[1, gainer]])
            statistic[0] = 0
        for labelling in range(labellings):
            effect = distance[labelling] * scale[labelling]
            if effect >= least_effect:
                statistic[labelling] += effect * size
                bases[labelling] += size
            elif statistic[labelling]:
                others.append(statistic[labelling])
                statistic[labelling] = 0
    return np.array(rows).reshape(-1, 7), np.array(others), bases
