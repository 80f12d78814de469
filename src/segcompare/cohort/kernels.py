"""The loops over a cohort's events, compiled by Numba. Its import is slow, so only cohorts of states load it."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import TypeVar, cast

import numba
import numba.extending
import numpy as np

from segcompare.cohort.streams import BLOCK_SHIFT, CODE_BITS, CODE_MASK, WINDOW_SHIFT
from segcompare.core.arrays import Array, Floats, Ints

Function = TypeVar("Function", bound=Callable[..., object])

_LAST_EVENT = 2**63 - 1
_SLOT_MASK = 2 ** (BLOCK_SHIFT - CODE_BITS) - 1
_SAMPLE_MASK = 2 ** (WINDOW_SHIFT - CODE_BITS) - 1
_POSITION_MASK = 2 ** (64 - WINDOW_SHIFT) - 1


def _compiled(function: Function) -> Function:
    """Numba keeps the compiled code on disk. If it cannot be read or written there, it is compiled for this run."""
    uncached = numba.njit(nogil=True)(function)
    try:
        cached = numba.njit(nogil=True, cache=True)(function)
    except RuntimeError:  # No folder can keep it.
        return cast(Function, uncached)

    @wraps(function)
    def call(*arguments: object) -> object:
        try:
            return cached(*arguments)
        except MemoryError:
            raise
        except Exception:  # A damaged file can raise almost anything, and does so before the loop runs.
            with suppress(Exception):
                cached.recompile()  # This empties the cache, so that the next run can fill it again.
            return uncached(*arguments)

    return cast(Function, call)


@_compiled
def half_tables(first: Ints, second: Ints, skipped: Ints, codes: int, halves: Array) -> None:
    """Walk two blocks' streams together, and fill the half tables that state_pairs.py explains.

    `halves[side, sample]` holds its cells by other sample, that one's code, and its own code. The two cells that an
    event changes for another sample thus lie close in memory. For one block with itself, `second` is empty and `halves`
    has one side. The cells of another sample's `skipped` code get no sums.
    """
    sides, samples = skipped.shape
    current = np.zeros((sides, samples), dtype=np.int64)
    # Each side lists, in any order, where the cells begin for each sample that is not in its skipped state.
    offsets = np.zeros((sides, samples), dtype=np.uint32)
    listed = np.full(sides, samples)
    place_of = np.zeros((sides, samples), dtype=np.int64)
    sample_at = np.zeros((sides, samples), dtype=np.int64)
    for sample in range(samples):
        offsets[:, sample] = sample * codes * codes
        place_of[:, sample] = sample_at[:, sample] = sample

    next_first = next_second = 0
    while next_first < len(first) or next_second < len(second):
        of_first = first[next_first] if next_first < len(first) else _LAST_EVENT
        of_second = second[next_second] if next_second < len(second) else _LAST_EVENT
        event = min(of_first, of_second)
        side = np.int64(of_second < of_first)
        next_first += 1 - int(side)
        next_second += int(side)
        position = halves.dtype.type(event >> BLOCK_SHIFT)
        sample = (event >> CODE_BITS) & _SLOT_MASK
        before, after = current[side, sample], event & CODE_MASK
        current[side, sample] = after

        # Unsigned indices spare Numba its check for negative ones.
        other = sides - 1 - side
        cells, left, entered = halves[side, sample], np.uint64(before), np.uint64(after)
        for place in range(np.uint64(listed[other])):
            offset = np.uint64(offsets[other, place])
            cells[offset + left] += position
            cells[offset + entered] -= position

        if before == skipped[side, sample]:
            place_of[side, sample] = listed[side]
            sample_at[side, listed[side]] = sample
            listed[side] += 1
        own_place = place_of[side, sample]
        offsets[side, own_place] = (sample * codes + after) * codes
        if after == skipped[side, sample]:  # The last of the list takes its place.
            listed[side] -= 1
            last = sample_at[side, listed[side]]
            offsets[side, own_place] = offsets[side, listed[side]]
            sample_at[side, own_place] = last
            place_of[side, last] = own_place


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


@numba.extending.register_jitable
def _changing_codes(shares: Floats) -> tuple[int, int]:
    """From each group's shares of the codes: the one that loses most, and the one that gains most."""
    loser = gainer = 1
    lowest = highest = 0.0
    for code in range(1, shares.shape[1]):
        gain = np.rint((shares[1, code] - shares[0, code]) * 1e6)  # States that gain alike must not differ by rounding.
        if gain < lowest:
            loser, lowest = code, gain
        if gain > highest:
            gainer, highest = code, gain
    if loser == gainer:  # Opposite changes lie side by side, and cancel. Name each group's largest state.
        loser = int(np.rint(shares[0] * 1e6).argmax())
        of_second = np.rint(shares[1] * 1e6)
        of_second[0] = of_second[loser] = -1
        gainer = int(of_second.argmax())
    return loser, gainer


@numba.extending.register_jitable
def _row(start: int, end: int, effect: float, shares: Floats, is_testable: bool) -> list[float]:
    loser, gainer = _changing_codes(shares)
    return [start, end, effect, int(is_testable), loser, shares[0, loser], gainer, shares[1, gainer]]


@_compiled
def effect_runs(events: Ints, in_first: Array, codes: int, least_effect: float) -> tuple[Floats, Floats, Floats, Ints]:
    """The runs of bases at which two groups' shares of the states are at least `least_effect` apart.

    `in_first[sample, labelling]` is 1 for the first group and 0 for the second; labelling 0 is the true one. With n
    samples that have a state, n1 of them in the first group, and c and c1 of those in one state, the effect is the sum
    of |c1 n - c n1| over the states, divided by 2 n1 (n - n1). Unless an event changes n, it changes two terms only.

    A base is testable if two samples of each true group have a state there. A run ends where that changes, and its
    parts also end where another state loses or gains most. Returns:

    - the true labelling's runs, and then their parts. A row has start, end, the summed effect, whether it is testable,
      and for the codes that lose and gain most: each code, and its summed share;
    - the summed effects of the other labellings' testable runs;
    - each labelling's bases in runs.
    """
    samples, labellings = in_first.shape
    current = np.zeros(samples, dtype=np.int64)
    count = np.zeros(codes, dtype=np.int32)
    count_first = np.zeros((codes, labellings), dtype=np.int32)
    voters = 0
    voters_first = np.zeros(labellings, dtype=np.int32)
    distance = np.zeros(labellings, dtype=np.int32)
    scale = np.zeros(labellings)
    voters_changed = is_testable = False

    shares = np.zeros((2, codes))
    run_shares, part_shares = np.zeros((2, codes)), np.zeros((2, codes))
    run_effect = part_effect = 0.0
    run_start = part_start = 0
    part_codes = (0, 0)
    runs, parts, others = [0.0] * 0, [0.0] * 0, [0.0] * 0
    statistic = np.zeros(labellings)
    bases = np.zeros(labellings, dtype=np.int64)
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

        was_testable = is_testable
        if voters_changed:
            voters_changed = False
            is_testable = min(voters_first[0], voters - voters_first[0]) > 1
            distance[:] = 0
            for code in range(1, codes):
                for labelling in range(labellings if count[code] else 0):
                    term = count_first[code, labelling] * voters - count[code] * voters_first[labelling]
                    distance[labelling] += abs(term)
            for labelling in range(labellings):
                pairs = voters_first[labelling] * (voters - voters_first[labelling])
                scale[labelling] = 0.5 / pairs if pairs else 0.0

        size = following - position
        effect = distance[0] * scale[0]
        differs = effect >= least_effect
        own_codes = (0, 0)
        if differs:
            for code in range(1, codes):
                shares[0, code] = count_first[code, 0] / voters_first[0]
                shares[1, code] = (count[code] - count_first[code, 0]) / (voters - voters_first[0])
            own_codes = _changing_codes(shares)
        run_ends = not differs or is_testable != was_testable
        if part_effect and (run_ends or own_codes != part_codes):
            parts.extend(_row(part_start, position, part_effect, part_shares, was_testable))
            part_shares[:] = part_effect = 0.0
        if run_effect and run_ends:
            runs.extend(_row(run_start, position, run_effect, run_shares, was_testable))
            run_shares[:] = run_effect = 0.0
        if differs:
            if not run_effect:
                run_start = position
            if not part_effect:
                part_start, part_codes = position, own_codes
            run_effect += effect * size
            part_effect += effect * size
            for group in range(2):
                for code in range(1, codes):
                    run_shares[group, code] += shares[group, code] * size
                    part_shares[group, code] += shares[group, code] * size

        for labelling in range(labellings):
            effect = distance[labelling] * scale[labelling]
            differs = effect >= least_effect
            if differs:
                bases[labelling] += size
            if differs and is_testable and labelling > 0:
                statistic[labelling] += effect * size
            elif statistic[labelling]:
                others.append(statistic[labelling])
                statistic[labelling] = 0
    return np.array(runs).reshape(-1, 8), np.array(parts).reshape(-1, 8), np.array(others), bases
