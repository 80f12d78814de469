"""The ways a call can be wrong, and how a message names an option.

A message marks each option with `flag`. The command shows it as `--format bed`, and Python as `format="bed"`.
"""

import re

_MARKED = re.compile("\0([^\0]*)\0")  # Neither a path nor a text file can hold this character.
_IRREGULAR_KEYWORDS = {
    "--best-partner": "one_to_one=False",
    "--changes": "changes=True",
    "--from": "from_state",
    "--no-build-check": "build_check=False",
    "--no-report": "report=False",
    "--one-to-one": "one_to_one=True",
    "--same-model": "same_model=True",
    "--scheduler": "executor",
    "--to": "to_state",
}


def flag(typed: str) -> str:
    """An option for use in a message, perhaps with the value that is advised."""
    return f"\0{typed}\0"


def with_flags(message: str) -> str:
    """The message as the command shows it."""
    return _MARKED.sub(r"\1", message)


def with_keywords(message: str) -> str:
    """The message as Python shows it.

    >>> with_keywords(f"my --old-run.bed: give {flag('--format bed')} and {flag('--bin-size')}")
    'my --old-run.bed: give `format="bed"` and `bin_size`'
    """

    def keyword(marked: re.Match[str]) -> str:
        option, _, value = marked[1].partition(" ")
        name = _IRREGULAR_KEYWORDS.get(option, option.removeprefix("--").replace("-", "_"))
        return f'`{name}="{value}"`' if value else f"`{name}`"

    return _MARKED.sub(keyword, message)


FOR_ONE_SIDE = f"add {flag('-a')} or {flag('-b')} for one side of a pair"


class SegcompareError(ValueError):
    """An error that the user can put right."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        return with_keywords(self.message)


class InputError(SegcompareError):
    """The data cannot be read or compared. The command exits with 1."""


class UsageError(SegcompareError):
    """An option is invalid, whatever the data. The command exits with 2."""


class NothingToCompareError(InputError):
    """Two inputs share no base."""
