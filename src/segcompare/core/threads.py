"""Work in threads. NumPy and Polars release the interpreter while they compute."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Progress = Callable[[int, int], None]  # It is called with the items that are done, and the items in all.


class Background(Generic[Outcome]):
    """Work that starts `now`, in a thread, or else when it is taken. Its outcome is handed over once, and not kept."""

    def __init__(self, work: Callable[[], Outcome], *, now: bool) -> None:
        if now:
            pool = ThreadPoolExecutor(1)
            work = pool.submit(work).result
            pool.shutdown(wait=False)
        self._pending = [work]

    def take(self) -> Outcome:
        return self._pending.pop()()


def map_threads(work: Callable[[Item], Outcome], items: Iterable[Item], threads: int) -> list[Outcome]:
    """The outcomes in order. After an error or an interrupt, no further item is started."""
    if threads == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))
