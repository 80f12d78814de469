"""The commands on a cohort, with their progress bar and their Dask client."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import click

from segcompare.cli.flags import debug, takes
from segcompare.cli.show import Output, say
from segcompare.core.options import ReadOptions, StateCohortOptions, TadCohortOptions
from segcompare.core.threads import Progress
from segcompare.errors import InputError, UsageError

if TYPE_CHECKING:
    from segcompare.cohort.pools import DaskClient

_CONNECT_SECONDS = 15


@click.group()
def cohort() -> None:
    """Compare all pairs of many samples, and their groups."""


def _add_command(name: str, kind: type[StateCohortOptions | TadCohortOptions], purpose: str) -> None:
    @cohort.command(name, help=purpose)
    @click.argument("files", nargs=-1)
    @takes(Output)
    @takes(kind)
    @takes(ReadOptions)
    @click.option(
        "--scheduler", metavar="ADDRESS", help="Compute the pairs on a cluster: its Dask scheduler's address."
    )
    @debug
    def command(files: tuple[str, ...], scheduler: str | None, **given: Any) -> None:
        options, reading, output = kind(given), ReadOptions(given), Output(given).checked()
        from segcompare.api.cohort import run_cohort
        from segcompare.cohort.workers import Workers
        from segcompare.io.rows import Input

        with ExitStack() as stack:
            client = stack.enter_context(_dask_client(scheduler)) if scheduler else None
            shows_progress = sys.stderr.isatty() and not output.quiet
            workers = Workers(
                threads=options.thread_count,
                executor=client,
                progress=_bar("pairs") if shows_progress else None,
                reading_progress=_bar("files") if shows_progress else None,
                on_waiting=say,
            )
            result = run_cohort([Input(source=file) for file in files], reading, options, workers)
        output.deliver(result)


_add_command("states", StateCohortOptions, "All pairs of chromatin-state segmentations, from FILES or --samples.")
_add_command("tads", TadCohortOptions, "All pairs of TAD sets, from FILES or --samples.")


def _bar(label: str) -> Progress:
    """A line that is written over, until all is done."""

    def advance(done: int, total: int) -> None:
        click.echo(f"\r{label} [{'#' * (30 * done // total):-<30}] {done}/{total}", err=True, nl=done == total)

    return advance


@contextmanager
def _dask_client(address: str) -> Iterator["DaskClient"]:
    # Dask, Tornado and asyncio each log tracebacks for what is one error here, some of them after the client closes.
    logging.disable()
    try:
        from distributed import Client
        from distributed.scheduler import KilledWorker
    except ImportError:
        raise UsageError('--scheduler needs Dask, which comes with the extra "segcompare[dask]"') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error}); check the address") from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # It holds the samples, each sent once.
        try:
            yield client
        except KilledWorker as error:
            raise InputError("the same block of pairs killed several Dask workers; give them more memory") from error
