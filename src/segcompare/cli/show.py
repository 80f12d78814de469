"""Messages on stderr, and results on stdout or in a folder."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from segcompare.core.option import Option, path
from segcompare.core.options import Switch, Text, WriteOptions
from segcompare.errors import UsageError, with_flags
from segcompare.io.publish import SUMMARY, check_folder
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


class Output(WriteOptions):
    output: Text = Option(path, "DIR", "Write the tables and the report into this folder.")
    json: Switch = Option(bool, None, "Print the summary as JSON, for scripts.", default=False)
    quiet: Switch = Option(bool, None, "Print no summary, notes or warnings.", default=False)

    def checked(self) -> "Output":
        """Fail before any work is done, if the folder cannot take a result."""
        if self.output:
            check_folder(Path(self.output), [SUMMARY, "report.html"] if self.report else [SUMMARY])
        elif self.figures:
            raise UsageError("--figures needs a folder to write to; give -o DIR")
        return self

    def deliver(self, result: "AnyResult") -> None:
        if self.output:
            result.write(self.output, report=self.report, figures=self.figures)
        if not self.quiet:
            say_all(result.notes, result.warnings)
        if self.json:
            print_json(result.summary)
        elif not self.quiet:
            print_text(str(result))
        if self.output and not self.quiet:
            advice = f"; open {Path(self.output, 'report.html')}" if self.report else ""
            say(f"\nWrote {Path(self.output)}{advice}")
