"""A public function's keywords, explained in its docstring."""

import inspect
import textwrap
from collections.abc import Callable

from segcompare.core.option import Options
from segcompare.core.options import ReadOptions
from segcompare.errors import with_keywords


def documented[Function: Callable[..., object]](*classes: type[Options]) -> Callable[[Function], Function]:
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
