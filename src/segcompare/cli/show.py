"""Messages on stderr, and results on stdout or in a folder."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from segcompare.cli.files import Foreseen
from segcompare.core.option import Option, Options, path
from segcompare.core.options import Switch, WriteOptions
from segcompare.errors import UsageError, with_flags
from segcompare.io.publish import check_folder
from segcompare.report.summary import printable

if TYPE_CHECKING:
    from segcompare.api.result import Result
    from segcompare.core.comparison import Comparison, InputFacts
    from segcompare.io.writers import Writer

    AnyResult = Result[Comparison[InputFacts]]


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def say_all(notes: Iterable[str], warnings: Iterable[str]) -> None:
    for kind, messages in (("note", notes), ("warning", warnings)):
        for message in messages:
            say(f"{kind}: {with_flags(message)}")


def to_stdout(writer: "Writer") -> None:
    """Through a buffer of its own: an unbuffered stdout would drop the rest of a short write without a word."""
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        writer(stream)


def print_text(text: str) -> None:
    to_stdout(lambda stream: stream.write(f"{text}\n".encode(sys.stdout.encoding, "backslashreplace")))


def print_json(value: Mapping[str, object]) -> None:
    from segcompare.io.writers import json_text

    print_text(json_text(value).rstrip())


class Quiet(Options):
    quiet: Switch = Option(bool, None, "Print no summary, notes or warnings.", default=False)


class Printing(Quiet):
    json: Switch = Option(bool, None, "Print the summary as JSON, for scripts.", default=False)

    def show(self, result: "AnyResult") -> None:
        if not self.quiet:
            say_all(result.notes, result.warnings)
        if self.json:
            print_json(result.summary)
        elif not self.quiet:
            print_text(str(result))


class Output(WriteOptions, Printing):
    output: Option[str | Path, str | None] = Option(path, "DIR", "Write the tables and the report into this folder.")

    def check(self, foreseen: Foreseen) -> None:
        """Fail before any work is done."""
        names = list(foreseen.files)
        if self.report:
            names.append("report.html")
        if self.figures:
            names += [f"figures/{figure}.{self.figures}" for figure in foreseen.figures]
        if self.output:
            check_folder(Path(self.output), names)
        elif self.figures:
            raise UsageError("--figures needs a folder to write to; give -o DIR")

    def deliver(self, result: "AnyResult") -> None:
        if self.output:
            result.write(self.output, report=self.report, figures=self.figures)
        self.show(result)
        if self.output and not self.quiet:
            advice = f"; open {Path(self.output, 'report.html')}" if self.report else ""
            say(f"\nWrote {Path(self.output)}{advice}")
