"""What runs a cohort's tasks: any executor, or a Dask cluster, which can fail in ways that must be looked for."""

import importlib.metadata
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, as_completed, wait
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Protocol, cast, runtime_checkable

from segcompare.errors import InputError
from segcompare.version import __version__

if TYPE_CHECKING:
    from distributed import Client


_POLL_SECONDS = 2


@runtime_checkable
class DaskClient(Protocol):
    def get_executor(self, *, pure: bool) -> Executor: ...


class Pool:
    def __init__(self, executor: Executor) -> None:
        self.executor = executor

    def send[Value](self, value: Value) -> Value:
        """The value as an argument of many tasks."""
        return value

    def results[Value](self, futures: Sequence[Future[Value]]) -> Iterator[Value]:
        return (future.result() for future in as_completed(futures))


class Cluster(Pool):
    """Dask waits in silence for workers, also for those that cannot load a task. So they are looked at meanwhile."""

    def __init__(self, client: "Client", executor: Executor, on_waiting: Callable[[str], None] | None) -> None:
        super().__init__(executor)
        self._client = client
        self._address = client.scheduler.address if client.scheduler else "its address"
        self._on_waiting = on_waiting
        self._checked: set[str] = set()
        self._is_waiting = False
        with self._scheduler_may_vanish():
            try:
                version = client.run_on_scheduler(importlib.metadata.version, "segcompare")
            except ImportError:
                version = None
            _check_version(f"the Dask scheduler at {self._address}", version)
            self._look_at_workers()

    def send[Value](self, value: Value) -> Value:
        """As a task that returns it. Unlike scattered data, that survives the death of a worker."""
        with self._scheduler_may_vanish():
            return cast(Value, self._client.submit(partial(_returned, value), pure=False))

    def results[Value](self, futures: Sequence[Future[Value]]) -> Iterator[Value]:
        pending = set(futures)
        while pending:
            done, pending = wait(pending, _POLL_SECONDS, FIRST_COMPLETED)
            with self._scheduler_may_vanish():
                if not done or any(future.cancelled() or future.exception() for future in done):
                    self._look_at_workers()
                outcomes = [future.result() for future in done]
            yield from outcomes

    def _look_at_workers(self) -> None:
        if self._client.status != "running":
            raise OSError("the connection is closed")
        workers = set(self._client.nthreads())
        if not workers and not self._is_waiting and self._on_waiting:
            self._on_waiting(f"waiting for a worker to join the Dask scheduler at {self._address}; Ctrl-C gives up")
        self._is_waiting = not workers
        if new := sorted(workers - self._checked):
            versions = self._client.run(importlib.metadata.version, "segcompare", workers=new, on_error="return")
            for worker, version in versions.items():
                if not isinstance(version, OSError):  # It has died meanwhile, and its tasks go to the others.
                    _check_version(f"the Dask worker at {worker}", version)
            self._checked.update(new)

    @contextmanager
    def _scheduler_may_vanish(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or self._client.status != "running":
                raise InputError(
                    f"the Dask scheduler at {self._address} was lost; see its log, start it again, and repeat the run"
                ) from error
            raise


def pool_of(executor: Executor | DaskClient, on_waiting: Callable[[str], None] | None) -> Pool:
    if isinstance(executor, DaskClient):
        executor = executor.get_executor(pure=False)
    client = getattr(executor, "_client", None)
    return Cluster(cast("Client", client), executor, on_waiting) if isinstance(client, DaskClient) else Pool(executor)


def _check_version(machine: str, version: object) -> None:
    if version != importlib.metadata.version("segcompare"):
        has = f"has segcompare {version}" if isinstance(version, str) else "lacks segcompare"
        raise InputError(f"{machine} {has}; install segcompare {__version__} there, and start it again")


def _returned[Value](value: Value) -> Value:
    return value
