"""The ways a call can be wrong.

A message is written once, with the command's flags, and a value that it advises joined by "=": "give --format=bed".
The command shows that as `--format bed`, and Python as `format="bed"`.
"""

import re

_FLAG = re.compile(r"(?<![\w/.-])--(?P<name>[a-z]+(?:-[a-z]+)*)(?:=(?P<value>[\w,.-]*\w))?(?![\w/])")
_IRREGULAR_KEYWORDS = {
    "best-partner": "one_to_one=False",
    "changes": "changes=True",
    "from": "from_state",
    "no-build-check": "build_check=False",
    "no-report": "report=False",
    "one-to-one": "one_to_one=True",
    "same-model": "same_model=True",
    "scheduler": "executor",
    "to": "to_state",
}


def with_flags(message: str) -> str:
    """The message as the command shows it.

    >>> with_flags("give --format=bed and --bin-size")
    'give --format bed and --bin-size'
    """
    return _FLAG.sub(lambda flag: flag[0].replace("=", " "), message)


def with_keywords(message: str) -> str:
    """The message as Python shows it.

    >>> with_keywords("give --format=bed and --bin-size")
    'give `format="bed"` and `bin_size`'
    """

    def keyword(flag: re.Match[str]) -> str:
        name = _IRREGULAR_KEYWORDS.get(flag["name"], flag["name"].replace("-", "_"))
        return f'`{name}="{flag["value"]}"`' if flag["value"] else f"`{name}`"

    return _FLAG.sub(keyword, message).replace("-a or -b", "_a or _b")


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
