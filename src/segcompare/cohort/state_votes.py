"""What samples of one model agree on, and where their groups differ, base by base."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from segcompare.cohort.differences import Candidates
from segcompare.cohort.streams import CODE_BITS, Block, StreamAxis, window_events
from segcompare.core.arrays import Floats, Ints, Mask
from segcompare.core.chromosomes import Chromosomes
from segcompare.core.inputs import label_column
from segcompare.core.labels import SharedLabels
from segcompare.core.scores import TIE
from segcompare.core.threads import map_threads


@dataclass(frozen=True, eq=False, kw_only=True)
class StateVotes:
    blocks: Sequence[Block]
    axis: StreamAxis
    chroms: Chromosomes
    shared: SharedLabels
    min_support: float
    wanted: pl.Expr | None
    threads: int

    def consensus(self) -> pl.DataFrame:
        """The most frequent state, the first in natural order on a tie, and the mean share of samples that have it."""
        from segcompare.cohort.kernels import majority_runs

        samples = len(self.shared.indices)
        recoded = self._recoded(range(samples))

        def in_window(window: tuple[int, int]) -> pl.DataFrame:
            events = window_events(self.blocks, window, recoded)
            start, end, code, votes = majority_runs(events, samples, len(self.shared.labels) + 1).T
            rows = self.chroms.frame(self.axis.spans(window[0] + start, window[0] + end))
            return rows.with_columns(state=self._named(code), support=(votes / (end - start) / samples).round(12))

        return pl.concat(map_threads(in_window, self.axis.windows(), self.threads))

    def candidates(self, samples: list[int], in_first: Mask) -> Candidates:
        """The effect at a base is the total variation distance between the two groups' shares of the states."""
        from segcompare.cohort.kernels import effect_runs

        recoded = self._recoded(samples)
        by_sample = np.ascontiguousarray(in_first.T, dtype=np.int32)

        def in_window(window: tuple[int, int]) -> tuple[Floats, Floats, Floats, Ints]:
            events = window_events(self.blocks, window, recoded)
            codes = len(self.shared.labels) + 1
            runs, parts, relabelled, amounts = effect_runs(events, by_sample, codes, self.min_support - TIE)
            runs[:, :2] += window[0]
            parts[:, :2] += window[0]
            return runs, parts, relabelled, amounts

        of_runs, of_parts, relabelled, amounts = zip(
            *map_threads(in_window, self.axis.windows(), self.threads), strict=True
        )
        runs, parts = np.concatenate(of_runs), np.concatenate(of_parts)
        start, _, statistic, is_testable, *_ = runs.T
        return Candidates(
            rows=self._described(runs),
            statistic=statistic,
            is_testable=is_testable > 0,
            parts=self._described(parts),
            row_of_part=start.searchsorted(parts[:, 0], "right") - 1,
            relabelled=np.concatenate(relabelled),
            amounts=np.sum(amounts, axis=0),
        )

    def _described(self, stretches: Floats) -> pl.DataFrame:
        start, end, effect, _, loser, share_before, gainer, share_after = stretches.T
        columns = {
            "from": self._named(loser),
            "to": self._named(gainer),
            "support_from": (share_before / (end - start)).round(9),
            "support_to": (share_after / (end - start)).round(9),
            "effect": (effect / (end - start)).round(9),
        }
        return self.chroms.frame(self.axis.spans(start, end)).with_columns(**columns)

    def _recoded(self, samples: Sequence[int]) -> Ints:
        """For `window_events`: these samples numbered from 0, with the codes of the shared labels."""
        indices = self.shared.indices
        recoded = np.full((len(indices), 1 + max(map(len, indices))), -1)
        for number, sample in enumerate(samples):
            codes = np.array([-1, *indices[sample]]) + 1
            recoded[sample, : len(codes)] = (number << CODE_BITS) | codes
        return recoded

    def _named(self, codes: Floats) -> pl.Series:
        return label_column(self.shared.labels, codes.astype(np.int64) - 1)
