"""All pairs in blocks, on threads or on any executor."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple, TypeVar

from segcompare.cohort.pools import DaskClient, pool_of
from segcompare.core.scores import Scores

Member = TypeVar("Member")
Context = TypeVar("Context")
Progress = Callable[[int, int], None]  # It is called with the pairs that are done, and the pairs in all.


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
    on_waiting: Callable[[str], None] | None = None

    def score_all_pairs(
        self,
        work: Callable[[Context, dict[int, Member], dict[int, Member]], PairScores],
        context: Context,
        members: Sequence[Member],
        block_size: int,
    ) -> PairScores:
        """Call `work` on each pair of blocks, a block with itself included. A block holds members by their index."""
        total = math.comb(len(members), 2)
        count = max(math.ceil(len(members) / block_size), min(self.threads, len(members) // 2))
        cuts = [len(members) * part // count for part in range(count + 1)]
        # A block with itself has half the pairs. Those tasks go last, so that all workers end together.
        tasks = sorted(combinations_with_replacement(range(count), 2), key=lambda task: task[0] == task[1])
        scores: PairScores = {}
        with ExitStack() as stack:
            executor = self.executor or stack.enter_context(ThreadPoolExecutor(self.threads))
            pool = pool_of(executor, self.on_waiting)
            shared = pool.send(context)
            blocks = [
                pool.send({index: members[index] for index in range(cuts[part], cuts[part + 1])})
                for part in range(count)
            ]
            futures: list[Future[PairScores]] = []
            stack.callback(lambda: [future.cancel() for future in futures])
            futures += (pool.executor.submit(work, shared, blocks[one], blocks[other]) for one, other in tasks)
            self._report(0, total)
            for of_blocks in pool.results(futures):
                scores |= of_blocks
                self._report(len(scores), total)
        return scores

    def _report(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(done, total)


def pairs_of(first: Mapping[int, object], second: Mapping[int, object]) -> Iterator[tuple[int, int]]:
    return ((one, other) for one in first for other in second if one < other)
