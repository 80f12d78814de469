"""ChromCompare's configuration file: shell assignments, which are parsed and never run."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from segcompare.errors import InputError
from segcompare.io.source import load
from segcompare.io.text import as_text

_NAME = r"[A-Za-z_]\w*"
_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\."""
_BLANK = re.compile(r"(?:[\s;]|#[^\n]*)*")
_ASSIGNMENT = re.compile(
    rf"""(?:(?:export|readonly)[ \t]+)?({_NAME})=(\((?:#[^\n]*\n|[^()#])*\)|(?:{_QUOTED}|[^\s;'"\\()])*)(?=[\s;]|$)""",
    re.S,
)
_PART = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|((?:[^'"\\]|\\.)+)""", re.S)
_EXPANSION = re.compile(rf"\\(.)|\$\{{({_NAME})\}}|\$({_NAME})|(\$[({{]|`)", re.S)
_MAX_VALUE = 10_000


@dataclass(frozen=True, kw_only=True)
class Configuration:
    """By the keywords of `compare_states`. `processing` is the folder for more matrices, if DEBUG_MODE is 1."""

    a: str
    b: str
    emissions_a: str
    emissions_b: str
    chrom_sizes: str | None
    bin_size: str | None
    margins: list[str] | None
    weights: list[str] | None
    output: Path
    processing: Path | None


def read_configuration(path: str | os.PathLike[str]) -> Configuration:
    variables = _variables(path)

    def needed(name: str) -> str:
        if not variables.get(name):
            raise InputError(f"{os.fspath(path)}: {name} must be set")
        return variables[name]

    def items(name: str) -> list[str] | None:
        return re.findall(r"[^\s,]+", variables.get(name, "")) or None

    return Configuration(
        a=needed("MODEL_ONE_STATE_ASSIGNMENTS_FILE"),
        b=needed("MODEL_TWO_STATE_ASSIGNMENTS_FILE"),
        emissions_a=needed("MODEL_ONE_EMISSIONS_FILE"),
        emissions_b=needed("MODEL_TWO_EMISSIONS_FILE"),
        chrom_sizes=variables.get("CHROMOSOME_SIZES_FILE") or None,
        bin_size=variables.get("BIN_SIZE") or None,
        margins=items("MARGINS"),
        weights=items("WEIGHTS"),
        output=Path(needed("OUTPUT_DIRECTORY")),
        processing=Path(needed("PROCESSING_DIRECTORY")) if variables.get("DEBUG_MODE") == "1" else None,
    )


def _variables(path: str | os.PathLike[str]) -> dict[str, str]:
    """Each variable's value; an array's items are joined by spaces."""
    content = load(os.fspath(path))
    script = as_text(content).decode()
    settings: dict[str, str] = {}
    at = 0
    while (at := _skip_blank(script, at)) < len(script):
        line = script.count("\n", 0, at) + 1
        try:
            assignment = _ASSIGNMENT.match(script, at)
            if assignment is None:
                raise ValueError("not a plain NAME=value; the file is read, never run, so write the value out")
            settings[assignment[1]] = _value(assignment[2], os.environ | settings)
        except ValueError as problem:
            raise InputError(f"{content.file} line {line}: {problem}") from None
        at = assignment.end()
    return settings


def _skip_blank(script: str, at: int) -> int:
    blank = _BLANK.match(script, at)
    return blank.end() if blank else at


def _value(typed: str, variables: Mapping[str, str]) -> str:
    if typed.startswith("("):
        typed = " ".join(re.sub(r"#[^\n]*", "", typed[1:-1]).split())
    if typed.startswith("~/"):
        typed = "${HOME}" + typed[1:]

    def expand(found: re.Match[str]) -> str:
        escaped, name = found[1], found[2] or found[3]
        if found[4]:
            raise ValueError("a command or a sum; the file is read, never run, so write the value out")
        if name and name not in variables:
            raise ValueError(f"${name} is not set; set it above, or write the value out")
        return variables[name] if name else escaped.strip("\n")

    value = "".join(literal or _EXPANSION.sub(expand, quoted or bare) for literal, quoted, bare in _PART.findall(typed))
    if len(value) > _MAX_VALUE:
        raise ValueError(f"the value is over the limit of {_MAX_VALUE:,} characters")
    return value
