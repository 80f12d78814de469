"""What samples of one model agree on, base by base."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segcompare.cohort.state_loci import SharedStates
from segcompare.cohort.streams import CODE_BITS, window_events
from segcompare.core.chromosomes import Chromosomes
from segcompare.core.inputs import label_column
from segcompare.core.threads import map_threads


def consensus_of(
    states: SharedStates, names: Sequence[str], groups: Sequence[Sequence[int]], chroms: Chromosomes, threads: int
) -> list[pl.DataFrame]:
    """Of all samples, and then of each group: the most frequent state, and the mean share of samples that have it."""
    from segcompare.cohort.kernels import majority_runs

    slot = np.argsort(np.argsort(names))  # The order of the names settles the last ties.
    recoded = (slot[:, None] << CODE_BITS) | states.codes
    sets_of = np.tile([0, -1], (len(names), 1))
    for number, members in enumerate(groups, start=1):
        sets_of[slot[members], 1] = number

    def in_window(window: tuple[int, int]) -> list[pl.DataFrame]:
        runs = majority_runs(window_events(states.blocks, window, recoded), sets_of, np.append(0, states.sizes))
        tables = []
        for number, members in enumerate([names, *groups]):
            _, start, end, code, votes = runs[runs[:, 0] == number].T
            rows = chroms.frame(states.axis.spans(window[0] + start, window[0] + end))
            state = label_column(states.labels, code.astype(np.int64) - 1)
            tables.append(rows.with_columns(state=state, support=(votes / (end - start) / len(members)).round(12)))
        return tables

    return [pl.concat(parts) for parts in zip(*map_threads(in_window, states.axis.windows(), threads), strict=True)]
