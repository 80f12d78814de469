"""What samples of one model agree on, base by base."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from segcompare.cohort.state_loci import SharedStates
from segcompare.cohort.streams import CODE_BITS, window_events
from segcompare.core.chromosomes import Chromosomes
from segcompare.core.inputs import label_column
from segcompare.core.threads import map_threads


def consensus_of(states: SharedStates, samples: Sequence[int], chroms: Chromosomes, threads: int) -> pl.DataFrame:
    """The most frequent state, the first in natural order on a tie, and the mean share of samples that have it."""
    from segcompare.cohort.kernels import majority_runs

    recoded = np.full(states.codes.shape, -1)
    recoded[samples] = (np.arange(len(samples))[:, None] << CODE_BITS) | states.codes[samples]

    def in_window(window: tuple[int, int]) -> pl.DataFrame:
        events = window_events(states.blocks, window, recoded)
        start, end, code, votes = majority_runs(events, len(samples), len(states.labels) + 1).T
        rows = chroms.frame(states.axis.spans(window[0] + start, window[0] + end))
        state = label_column(states.labels, code.astype(np.int64) - 1)
        return rows.with_columns(state=state, support=(votes / (end - start) / len(samples)).round(12))

    return pl.concat(map_threads(in_window, states.axis.windows(), threads))
