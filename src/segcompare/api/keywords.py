"""Between a public function's keywords and the option classes."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Literal, TypeVar

from segcompare.core.option import Options
from segcompare.core.options import ReadOptions
from segcompare.errors import with_keywords

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., object])


class Side:
    """Chooses among a keyword for both inputs, that for A and that for B. A side `alone` takes only its own."""

    def __init__(self, letter: Literal["a", "b"], *, alone: bool = False) -> None:
        self._letter = letter
        self._alone = alone

    def __call__(self, both: Value, of_a: Value, of_b: Value) -> Value:
        own = of_a if self._letter == "a" else of_b
        return both if own is None and not self._alone else own


def documented(*classes: type[Options]) -> Callable[[Function], Function]:
    """Add to a function's docstring each of its keywords that these classes declare, in the words of --help."""
    meanings = {option.name: with_keywords(option.help) for kind in classes for option in kind.declared()}
    per_input = {option.name for option in ReadOptions.declared()}

    def decorate(function: Function) -> Function:
        keywords = inspect.signature(function).parameters
        lines = [inspect.cleandoc(function.__doc__ or ""), "", "Parameters", "----------"]
        for name in keywords:
            if name in meanings:
                by_side = name in per_input and f"{name}_a" in keywords
                lines.append(f"{name}, {name}_a, {name}_b" if by_side else name)
                lines.append(textwrap.fill(meanings[name], 100, initial_indent="    ", subsequent_indent="    "))
        function.__doc__ = "\n".join(lines)
        return function

    return decorate
