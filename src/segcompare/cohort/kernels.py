"""The loops over the events of a cohort of states."""

import numpy as np

from segcompare.cohort.compiled import compiled
from segcompare.cohort.streams import AXES, BLOCK_SHIFT, CODE_BITS, CODE_MASK, WINDOW_SHIFT
from segcompare.core.arrays import Array, Floats, Ints

_LAST_EVENT = 2**63 - 1
_SLOT_MASK = 2 ** (BLOCK_SHIFT - CODE_BITS) - 1
_SAMPLE_MASK = 2 ** (WINDOW_SHIFT - CODE_BITS) - 1
_POSITION_MASK = 2 ** (64 - WINDOW_SHIFT) - 1


@compiled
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


@compiled
def events_of(events: Ints, slot: int, count: int) -> Ints:
    """The `count` events of one sample of a block. Every event is copied, but only these move the place on."""
    own, found = np.empty(count + 1, dtype=np.int64), 0
    for event in events:
        own[found] = event
        found += (event >> CODE_BITS) & _SLOT_MASK == slot
    return own[:count]


@compiled
def majority_runs(events: Ints, sets_of: Ints, sizes: Ints) -> Floats:
    """The runs of the most frequent state in sets of samples. `sets_of[sample]` are its sets, or -1 for none.

    A row has the set, start, end, code, and the votes summed over the bases. A run also ends where its state gains or
    loses the majority. A tie goes to the state with the larger of the `sizes`, and then to that of the first sample.
    """
    samples, sets, codes = len(sets_of), sets_of.max() + 1, len(sizes)
    members = np.bincount(sets_of.ravel() + 1)[1:]
    current = np.zeros(samples, dtype=np.int64)
    votes = np.zeros((sets, codes), dtype=np.int64)
    winner, most, start, since = np.zeros((4, sets), dtype=np.int64)
    summed = np.zeros(sets)
    touched, is_touched, count = np.zeros(sets, dtype=np.int64), np.zeros(sets, dtype=np.bool_), 0
    rows = [0.0] * 0
    for index in range(len(events)):
        position = (events[index] >> WINDOW_SHIFT) & _POSITION_MASK
        sample, entered = (events[index] >> CODE_BITS) & _SAMPLE_MASK, events[index] & CODE_MASK
        for column in range(sets_of.shape[1]):
            own = sets_of[sample, column]
            if own >= 0:
                votes[own, current[sample]] -= 1
                votes[own, entered] += 1
                if not is_touched[own]:
                    is_touched[own], touched[count] = True, own
                    count += 1
        current[sample] = entered
        if index + 1 < len(events) and (events[index + 1] >> WINDOW_SHIFT) & _POSITION_MASK == position:
            continue

        while count:
            count -= 1
            own = touched[count]
            is_touched[own] = False
            best = top = ties = 0
            for code in range(1, codes):
                if votes[own, code] >= max(top, 1):
                    if votes[own, code] > top or sizes[code] > sizes[best]:
                        best, top, ties = code, votes[own, code], 0
                    elif sizes[code] == sizes[best]:
                        ties += 1
            for member in range(samples - 1 if ties else -1, -1, -1):
                code = current[member]
                if votes[own, code] == top and sizes[code] == sizes[best] and own in sets_of[member]:
                    best = code

            summed[own] += most[own] * float(position - since[own])
            if best != winner[own] or (2 * top > members[own]) != (2 * most[own] > members[own]):
                if winner[own]:
                    rows.extend([float(own), float(start[own]), float(position), float(winner[own]), summed[own]])
                winner[own], start[own], summed[own] = best, position, 0.0
            most[own], since[own] = top, position
    return np.array(rows).reshape(-1, 5)


@compiled
def bases_in(events: Ints, first_event: int, spans: Ints, shared_code: Ints, bases: Array) -> None:
    """Add each sample's bases in sorted, disjoint spans to `bases[sample, span, shared_code[sample, code]]`.

    Before `first_event`, no sample of the block has a state.
    """
    samples = len(shared_code)
    index = int(np.searchsorted(events, (spans[0, 0] + 1) << BLOCK_SHIFT))
    current = np.full(samples, -1)
    unknown = samples
    for earlier in range(index - 1, first_event - 1, -1):
        sample = (events[earlier] >> CODE_BITS) & _SLOT_MASK
        if current[sample] < 0:
            current[sample] = shared_code[sample, events[earlier] & CODE_MASK]
            unknown -= 1
            if not unknown:
                break
    current = np.maximum(current, 0)

    since = np.zeros(samples, dtype=np.int64)
    for span in range(spans.shape[1]):
        start, end = spans[0, span], spans[1, span]
        since[:] = start
        while index < len(events) and events[index] >> BLOCK_SHIFT < end:
            position = max(events[index] >> BLOCK_SHIFT, start)
            sample = (events[index] >> CODE_BITS) & _SLOT_MASK
            bases[sample, span, current[sample]] += position - since[sample]
            since[sample] = position
            current[sample] = shared_code[sample, events[index] & CODE_MASK]
            index += 1
        for sample in range(samples):
            bases[sample, span, current[sample]] += end - since[sample]


@compiled
def variation(bases: Array, coordinates: Floats) -> Floats:
    """For each window: the variance of the samples' mean coordinates, and their cosine with those of the one before.

    `bases[sample, window, code]` counts no state under code 0. The coordinates have a row per code.
    """
    samples, windows, codes = bases.shape
    found = np.zeros((2, windows))
    points = np.zeros((2, samples, AXES))  # This window's and the last one's take turns.
    has_value = np.zeros(samples)
    mean = np.zeros(AXES)
    squares_before = 0.0
    turn = 0
    for window in range(windows):
        is_as_before = window > 0
        for sample in range(samples):
            for code in range(codes if is_as_before else 0):
                is_as_before &= bases[sample, window, code] == bases[sample, window - 1, code]
        if is_as_before:
            found[0, window], found[1, window] = found[0, window - 1], 1
            continue

        turn = 1 - turn
        present = 0.0
        for axis in range(AXES):
            mean[axis] = 0
        for sample in range(samples):
            total = 0.0
            for axis in range(AXES):
                points[turn, sample, axis] = 0
            for code in range(1, codes):
                count = bases[sample, window, code]
                if count:
                    total += count
                    for axis in range(AXES):
                        points[turn, sample, axis] += count * coordinates[code, axis]
            has_value[sample] = total > 0
            present += total > 0
            scale = 1 / max(total, 1)
            for axis in range(AXES):
                points[turn, sample, axis] *= scale
                mean[axis] += points[turn, sample, axis]

        share = 1 / max(present, 1)
        squares = product = 0.0
        for sample in range(samples):
            for axis in range(AXES):
                centred = (points[turn, sample, axis] - mean[axis] * share) * has_value[sample]
                points[turn, sample, axis] = centred
                squares += centred * centred
                product += centred * points[1 - turn, sample, axis]
        found[0, window] = squares * share
        found[1, window] = product / np.sqrt(squares * squares_before) if squares * squares_before > 0 else 0.0
        squares_before = squares
    return found
