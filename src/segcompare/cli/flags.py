"""From the option classes to Click's flags, and from the flags back to an object of the class."""

import os
from collections.abc import Callable
from functools import wraps

import click

from segcompare.core.option import Options
from segcompare.core.options import ReadOptions, ThreadOptions

Command = Callable[..., None]

_SHORT_FLAGS = {"--output": ["-o"], "--quiet": ["-q"]}
_PER_SIDE = ", ".join(option.flag for option in ReadOptions.declared())
PER_SIDE_HELP = f"For one input only, add -a or -b to {_PER_SIDE}: --sample-a NAME."

debug = click.option(
    "--debug", is_flag=True, expose_value=False, help="With an error, show where in the code it arose."
)


def takes(parameter: str, kind: type[Options], side: str = "") -> Callable[[Command], Command]:
    """Give a command the flags of an option class, which reach it as one object in `parameter`.

    With a `side`, the flags end in that letter, and --help does not list them one by one.
    """
    ending = f"_{side}" if side else ""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_object(**parsed: object) -> None:
            typed = {option.name: parsed.pop(option.name + ending) for option in kind.declared()}
            options = kind(**{name: value for name, value in typed.items() if value != ()})
            if isinstance(options, ThreadOptions) and options.threads:
                os.environ["POLARS_MAX_THREADS"] = str(min(options.threads, os.cpu_count() or 1))
            command(**parsed, **{parameter: options})

        decorated: Command = with_object
        for option in reversed(kind.declared()):
            names = [*_SHORT_FLAGS.get(option.flag, ()), option.flag + ending.replace("_", "-"), option.name + ending]
            if "/" in option.flag:
                flag = click.option(*names, default=None, help=option.help)
            elif option.metavar is None:
                flag = click.option(*names, flag_value=not option.default, default=option.default, help=option.help)
            else:
                text = option.help if option.default is None else f"{option.help} Default: {option.default}."
                flag = click.option(
                    *names, metavar=option.metavar, multiple=option.repeatable, help=text, hidden=bool(side)
                )
            decorated = flag(decorated)
        return decorated

    return decorate


def takes_reading_by_side(command: Command) -> Command:
    """Give a command `reading`, `reading_a` and `reading_b`."""
    command = takes("reading_a", ReadOptions, "a")(command)
    command = takes("reading_b", ReadOptions, "b")(command)
    return takes("reading", ReadOptions)(command)
