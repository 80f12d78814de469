"""Write docs/api.md from the docstrings, and docs/glossary.md from the report's glossary."""

import inspect
import re
from functools import cached_property
from pathlib import Path

import segcompare as sc
from segcompare.api.result import Result
from segcompare.report.words.glossary import TERMS

DOCS = Path(__file__).parents[1] / "docs"
MADE_BY = "<!-- Made by scripts/reference.py. -->"
INTERNAL = {"bed_writer", "equals", "input_paths"}
API_INTRODUCTION = """\
An input is a path, what a reader returned, or a Polars, pandas or PyRanges frame. A frame's columns are found as
[a file's are](formats.md#every-file), and its rows count from 1 in messages. Bad data raises `sc.InputError`, and a
bad keyword `sc.UsageError`; both are `ValueError`s. Nothing is printed: see `result.warnings`.

Keywords are [the command's options](commands.md#options) with underscores, and `help(sc.compare_states)` explains each.
Those marked * also take `_a` or `_b`, for one side. What is not listed here may change in any release.

Tables are Polars frames, with the columns of [the files](outputs.md). Their `to_pandas()` needs pyarrow, which
`pip install ".[pandas]"` adds.

Polars hangs in a process that was forked after its first use, and `multiprocessing.Pool()` forks on Linux before Python
3.14. Use `multiprocessing.get_context("spawn").Pool()`, threads, or `compare_cohort`.
"""


def first_paragraph(documented):
    return " ".join(inspect.getdoc(documented).split("\n\n")[0].split())


def function_entry(name, function):
    parameters = inspect.signature(function).parameters
    keywords = [keyword for keyword, parameter in parameters.items() if parameter.kind == parameter.KEYWORD_ONLY]
    positional = [str(parameter).split(":")[0] for keyword, parameter in parameters.items() if keyword not in keywords]
    listed = [
        f"`{keyword}`" + ("\\*" if f"{keyword}_a" in keywords else "")
        for keyword in keywords
        if keyword[-2:] not in ("_a", "_b") or keyword[:-2] not in keywords
    ]
    description = re.split(r"\n\n(?:>>>|Parameters\n)", inspect.getdoc(function))[0]
    return f"### `{name}({', '.join(positional)})`\n\n{description}\n\nKeywords: {', '.join(listed) or 'none'}.\n"


def class_entry(title, kind):
    rows = []
    for owner in [kind] if issubclass(kind, Result) else kind.__mro__:
        for name, member in vars(owner).items():
            is_method = inspect.isfunction(member)
            is_public = name[0] != "_" and name not in INTERNAL
            if is_public and (is_method or isinstance(member, property | cached_property)) and member.__doc__:
                arguments = f"({', '.join(list(inspect.signature(member).parameters)[1:])})" if is_method else ""
                rows.append(f"| `{name}{arguments}` | {first_paragraph(member)} |")
    return "\n".join([f"### {title}", "", "| attribute | meaning |", "|---|---|", *rows, ""])


def api_page():
    public = {name: getattr(sc, name) for name in sc.__all__}
    functions = [function_entry(name, member) for name, member in public.items() if inspect.isfunction(member)]
    classes = [
        class_entry(f"`{name}`", member)
        for name, member in public.items()
        if inspect.isclass(member) and not issubclass(member, Exception)
    ]
    results = ["## Results\n", class_entry("Every comparison", Result), *classes]
    return "\n".join([MADE_BY, "# Python API\n", API_INTRODUCTION, "## Functions\n", *functions, *results])


def glossary_page():
    introduction = "[Methods](methods.md) has the exact definitions.\n"
    rows = [f"| {term} | {meaning} |" for term, meaning in TERMS.items()]
    return "\n".join([MADE_BY, "# Glossary\n", introduction, "| word | meaning |", "|---|---|", *rows, ""])


def pages():
    return {"api.md": api_page(), "glossary.md": glossary_page()}


if __name__ == "__main__":
    for file, text in pages().items():
        (DOCS / file).write_text(text, encoding="utf-8")
