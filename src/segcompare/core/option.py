"""How an option is declared, and how its value is checked.

An option is one field of an option class. From that field follow its flag, its line in --help and in the docstrings,
the check of its value, and its entry in the parameters of summary.json.
"""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, SupportsFloat, SupportsIndex, cast

from segcompare.errors import UsageError, flag
from segcompare.limits import MAX_MARGINS, MAX_NAME_CHARS
from segcompare.units import NATS_PER_UNIT, Size, parse_size

Whole = SupportsIndex | str
Number = SupportsFloat | str


class ExpectedError(Exception):
    """Raised by a check, with the words that complete "the option takes ..."."""


@dataclass(eq=False)
class Option[Checked]:
    """A field that is set to what a user gives, and reads as the checked value. None stands for the default.

    An option without a `metavar` is a switch. `flag` is only needed where it does not follow from the name.
    """

    check: Callable[[Any], Checked]
    metavar: str | None
    help: str
    default: Checked | None = None
    flag: str = ""
    repeatable: bool = False
    in_parameters: bool = True
    name: str = field(init=False)

    def __set_name__(self, _owner: type, name: str) -> None:
        self.name = name
        self.flag = self.flag or "--" + name.replace("_", "-")

    def __get__(self, options: object, _owner: type) -> Checked:
        return cast(Checked, self.default if options is None else options.__dict__[self.name])

    def __set__(self, options: object, given: object) -> None:
        try:
            options.__dict__[self.name] = self.default if given is None else self.check(given)
        except ExpectedError as expected:
            raise UsageError(f"{flag(self.flag)} takes {expected}, not {str(given)[:60]!r}") from None


class Options:
    """The base of the option classes. Each takes its own options from the keywords of a call, and ignores the rest."""

    def __init__(self, given: Mapping[str, object] | None = None, ending: str = "") -> None:
        for option in self.declared():
            setattr(self, option.name, (given or {}).get(option.name + ending))

    @classmethod
    def declared(cls) -> list[Option[Any]]:
        """The options of this class, then those that it inherits."""
        return [item for base in cls.__mro__ for item in base.__dict__.values() if isinstance(item, Option)]

    def parameters(self) -> dict[str, object]:
        """The options as summary.json records them."""
        return {option.name: getattr(self, option.name) for option in self.declared() if option.in_parameters}


def as_given[Item](value: Item) -> Item:
    """For a file or a frame, which its reader checks."""
    return value


def listed(values: object) -> list[object]:
    """A list, from a list, an array, a single value or text with commas.

    >>> listed("0,200"), listed(200), listed((0, 200))
    (['0', '200'], [200], [0, 200])
    """
    if isinstance(values, str):
        return list(values.split(","))
    return list(values) if isinstance(values, Iterable) else [values]


def text_of(value: object) -> str:
    """None, NaN and pandas' NA are no text. The text "None" is one.

    >>> text_of(3), text_of(math.nan), text_of("None")
    ('3', '', 'None')
    """
    is_missing = not isinstance(value, str) and str(value) in ("None", "nan", "<NA>")
    return "" if is_missing else str(value)


def size_from(minimum: int) -> Callable[[Size], int]:
    def check(given: Size) -> int:
        bases = parse_size(given)
        if bases is None or bases < minimum:
            raise ExpectedError(f"a whole number of bases from {minimum}, such as 200 or 40kb")
        return bases

    return check


def whole_from(minimum: int, maximum: float = math.inf) -> Callable[[Whole], int]:
    def check(given: Whole) -> int:
        digits = str(given).strip().removesuffix(".0")
        if not (digits.isascii() and digits.isdecimal() and minimum <= int(digits) <= maximum):
            up_to = "" if maximum == math.inf else f" to {maximum:,}"
            raise ExpectedError(f"a whole number from {minimum}{up_to}")
        return int(digits)

    return check


def share_from(minimum: float) -> Callable[[Number], float]:
    def check(given: Number) -> float:
        share = _number(given)
        if not minimum <= share <= 1:
            raise ExpectedError(f"a share from {minimum:g} to 1")
        return share

    return check


def number_from(minimum: float) -> Callable[[Number], float]:
    def check(given: Number) -> float:
        if not minimum <= _number(given) < math.inf:
            raise ExpectedError(f"a number from {minimum:g}")
        return _number(given)

    return check


def one_of(*choices: str) -> Callable[[str], str]:
    def check(given: str) -> str:
        if given not in choices:
            raise ExpectedError(f"{', '.join(choices[:-1])} or {choices[-1]}")
        return str(given)

    return check


def label(given: object) -> str:
    text = str(given)
    if not (text.strip() and text.isprintable() and len(text) <= MAX_NAME_CHARS):
        raise ExpectedError(f"a name of up to {MAX_NAME_CHARS} characters, without tabs or line breaks")
    return text


def names(given: Iterable[object]) -> tuple[str, ...]:
    texts = tuple(str(name) for name in listed(given))
    if "" in texts or isinstance(given, Mapping):
        raise ExpectedError("a name for each input, separated by commas")
    return texts


def columns(given: Iterable[object]) -> tuple[str, ...]:
    texts = tuple(str(column).strip() for column in listed(given))
    if len(texts) not in (3, 4) or "" in texts or "-" in texts[1:]:
        raise ExpectedError("chrom,start,end and for states the label, each by its header or by its number from 1")
    return texts


def log_base(given: Number) -> str:
    name = "e" if given == math.e else str(given).removesuffix(".0")
    return one_of(*NATS_PER_UNIT)(name)


def margins(given: Size | Iterable[Size]) -> tuple[int, ...]:
    sizes = [parse_size(str(margin)) for margin in listed(given)]
    distinct = {size for size in sizes if size is not None}
    if len(distinct) < len(sizes) or not 0 < len(sizes) <= MAX_MARGINS:
        raise ExpectedError(f"1 to {MAX_MARGINS} different sizes in bases, such as 0,200,400")
    return cast(tuple[int, ...], tuple(sizes))


def weights(given: Iterable[Number]) -> tuple[float, ...]:
    values = tuple(_number(weight) for weight in listed(given))
    if not any(values) or not all(0 <= weight <= 1e12 for weight in values):
        raise ExpectedError("numbers from 0, at least one of them above 0, such as 0.65,0.2,0.1,0.05")
    return values


def renames(given: Mapping[str, str] | Iterable[str]) -> dict[str, str]:
    """From a mapping, or from texts such as "K27ac=H3K27ac,K4me3=H3K4me3"."""
    if isinstance(given, Mapping):
        return {str(old): str(new) for old, new in given.items()}
    renamed = {}
    for item in ",".join(map(str, listed(given))).split(","):
        old, _, new = item.strip().partition("=")
        if not (old and new):
            raise ExpectedError("OLD=NEW, such as K27ac=H3K27ac")
        renamed[old] = new
    return renamed


def sources[Item](given: Mapping[str, Item] | Iterable[Item] | Item) -> dict[str, Item] | list[Item]:
    """One file or frame, several, or several by name."""
    if isinstance(given, Mapping):
        return {str(name): source for name, source in given.items()}
    is_one = isinstance(given, str) or hasattr(given, "columns") or not isinstance(given, Iterable)
    return [cast(Item, given)] if is_one else list(cast(Iterable[Item], given))


def states(given: object) -> str:
    return ",".join(map(str, listed(given)))


def path(given: object) -> str:
    if not isinstance(given, str | os.PathLike) or not os.fspath(given):
        raise ExpectedError("a path")
    return str(os.fspath(given))


def _number(given: object) -> float:
    """NaN, which lies in no range, for what is no number."""
    try:
        return float(str(given))
    except ValueError:
        return math.nan
