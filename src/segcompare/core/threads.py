"""Work in threads. NumPy and Polars release the interpreter while they compute."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

Progress = Callable[[int, int], None]  # It is called with the items that are done, and the items in all.


def in_background(work: Callable[[], object]) -> None:
    """For work that only prepares a later step, such as an import. That step will meet any error again."""
    pool = ThreadPoolExecutor(1)
    pool.submit(work)
    pool.shutdown(wait=False)


def map_threads[Item, Outcome](work: Callable[[Item], Outcome], items: Iterable[Item], threads: int) -> list[Outcome]:
    """The outcomes in order. After an error or an interrupt, no further item is started."""
    if threads == 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))
