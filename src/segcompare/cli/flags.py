"""From the option classes to Click's flags."""

import os
from collections.abc import Callable

import click

from segcompare.core.option import Options
from segcompare.core.options import ReadOptions
from segcompare.errors import with_flags

Command = Callable[..., None]

_SHORT_FLAGS = {"--output": ["-o"], "--quiet": ["-q"]}
_PER_SIDE = ", ".join(option.flag for option in ReadOptions.declared())
PER_SIDE_HELP = f"For one input only, add -a or -b to {_PER_SIDE}: --sample-a NAME."

debug = click.option(
    "--debug", is_flag=True, expose_value=False, help="With an error, show where in the code it arose."
)


def takes(kind: type[Options], *only: str, side: str = "") -> Callable[[Command], Command]:
    """Give a command the flags of an option class, or `only` those named. They reach it as the API's keywords.

    With a `side`, the flags end in that letter, and --help does not list them one by one.
    """
    ending = f"_{side}" if side else ""

    def decorate(command: Command) -> Command:
        for option in reversed([option for option in kind.declared() if option.name in only or not only]):
            names = [*_SHORT_FLAGS.get(option.flag, ()), option.flag + ending.replace("_", "-"), option.name + ending]
            text = with_flags(option.help)
            if "/" in option.flag:
                flag = click.option(*names, default=None, help=text)
            elif option.metavar is None:
                flag = click.option(*names, flag_value=not option.default, default=option.default, help=text)
            else:
                text += "" if option.default is None else f" Default: {option.default}."
                flag = click.option(
                    *names,
                    metavar=option.metavar,
                    multiple=option.repeatable,
                    help=text,
                    hidden=bool(side),
                    callback=_typed,
                )
            command = flag(command)
        return command

    return decorate


def _typed(_context: click.Context, parameter: click.Parameter, value: object) -> object:
    """None for a flag that was not given. Polars must learn of --threads before it is imported."""
    if parameter.name == "threads" and str(value).isdecimal():
        os.environ["POLARS_MAX_THREADS"] = str(min(int(str(value)) or 1, os.cpu_count() or 1))
    return None if value == () else value


def takes_reading_by_side(command: Command) -> Command:
    for side in ("a", "b", ""):
        command = takes(ReadOptions, side=side)(command)
    return command
