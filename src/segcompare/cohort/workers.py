"""All pairs in blocks, on threads or on any executor."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple

from segcompare.cohort.pools import DaskClient, pool_of
from segcompare.core.scores import Scores
from segcompare.core.threads import Progress


class ScoredPair(NamedTuple):
    """`values` are in the order of the kind's scores, with NaN for None. They are empty if no base was compared."""

    compared_bp: int
    values: tuple[float, ...]

    @classmethod
    def of(cls, compared_bp: int, scores: Scores) -> "ScoredPair":
        return cls(compared_bp, tuple(math.nan if value is None else value for value in scores.values()))


PairScores = dict[tuple[int, int], ScoredPair]


@dataclass(frozen=True, kw_only=True)
class Workers:
    """Without an `executor`, `threads` do the work."""

    threads: int
    executor: Executor | DaskClient | None = None
    progress: Progress | None = None
    reading_progress: Progress | None = None
    on_waiting: Callable[[str], None] | None = None

    def blocks(self, samples: int, largest: int) -> list[range]:
        """Consecutive samples in blocks of about one size, and enough of them to give each thread work."""
        count = max(math.ceil(samples / largest), min(self.threads, samples // 2))
        return [range(samples * part // count, samples * (part + 1) // count) for part in range(count)]

    def score_all_pairs[Context, Block](
        self,
        work: Callable[[Context, Block, Block], PairScores],
        context: Context,
        blocks: Sequence[Block],
        samples: int,
    ) -> PairScores:
        """Call `work` on each pair of blocks, a block with itself included."""
        total = math.comb(samples, 2)
        # A block with itself has half the pairs. Those tasks go last, so that all workers end together.
        tasks = sorted(combinations_with_replacement(range(len(blocks)), 2), key=lambda task: task[0] == task[1])
        scores: PairScores = {}
        with ExitStack() as stack:
            executor = self.executor or stack.enter_context(ThreadPoolExecutor(self.threads))
            pool = pool_of(executor, self.on_waiting)
            shared = pool.send(context)
            sent = [pool.send(block) for block in blocks]
            futures: list[Future[PairScores]] = []
            stack.callback(lambda: [future.cancel() for future in futures])
            futures += (pool.executor.submit(work, shared, sent[one], sent[other]) for one, other in tasks)
            self._report(0, total)
            for of_blocks in pool.results(futures):
                scores |= of_blocks
                self._report(len(scores), total)
        return scores

    def _report(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(done, total)


def pairs_of(first: Collection[int], second: Collection[int]) -> Iterator[tuple[int, int]]:
    return ((one, other) for one in first for other in second if one < other)
