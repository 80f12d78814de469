"""The list of commands, and the one place where errors become exit codes."""

import traceback
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor

import click

from segcompare.cli.cohort import cohort
from segcompare.cli.commands import chromcompare, convert, demo, models, relabel, states, tads
from segcompare.cli.flags import debug
from segcompare.cli.show import say
from segcompare.errors import SegcompareError, UsageError, with_flags
from segcompare.version import __version__

_BAD_DATA = 1
_BAD_USAGE = 2


@click.group(
    commands=[states, tads, models, relabel, cohort, convert, chromcompare, demo],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, message="segcompare %(version)s")
@debug
def segcompare() -> None:
    """Compare genome segmentations: chromatin states and TADs. Try `segcompare demo`."""


def run(arguments: Sequence[str]) -> int:
    try:
        segcompare.main(arguments, prog_name="segcompare", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        raise KeyboardInterrupt from None
    except Exception as error:
        if "--debug" in arguments:
            traceback.print_exc()
        say(f"error: {_message(error)}")
        return _BAD_USAGE if isinstance(error, UsageError) else _BAD_DATA
    return 0


def _message(error: Exception) -> str:
    if isinstance(error, SegcompareError):
        return with_flags(error.message)
    if isinstance(error, OSError):
        return f"cannot write {error.filename or 'the output'}: {error.strerror or error}"
    if isinstance(error, BrokenExecutor):
        return "a worker process was killed, most likely for lack of memory; give more memory, or fewer --threads"
    if isinstance(error, MemoryError):
        return "out of memory; compare fewer chromosomes with --regions, or use a larger machine"
    return f"a fault in segcompare ({type(error).__name__}: {error}); please report it, with what --debug prints"
