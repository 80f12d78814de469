"""Reading ahead: a pair's files are unpacked while Polars is imported, and parsed while NumPy is."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from segcompare.core.options import ReadOptions
from segcompare.core.threads import Background
from segcompare.errors import UsageError
from segcompare.io.source import Content, load

if TYPE_CHECKING:
    from segcompare.io.checks import InputKind
    from segcompare.io.rows import Input, Rows


def read_ahead(kind: "InputKind", files: Sequence[tuple[str, ReadOptions]], threads: int) -> "list[Input]":
    """An input of states or tads for each path and its options."""
    if [path for path, _ in files].count("-") > 1:
        raise UsageError("only one input can be - (stdin); give the other as a file, or as <(command)")
    unpacked = [_unpacking(path, threads) for path, _ in files]

    from segcompare.io.rows import Input, read_rows

    def parse(content: Callable[[], Content | str], options: ReadOptions) -> "Rows":
        return read_rows(content(), kind, options)

    return [
        Input(source=path, options=options, parsed=Background(partial(parse, content, options), now=threads > 1))
        for (path, options), content in zip(files, unpacked, strict=True)
    ]


def prepare_page(threads: int) -> None:
    """Load the report's templates meanwhile, as the comparison leaves the interpreter mostly idle."""

    def load_templates() -> None:
        from segcompare.report.page import compile_templates

        compile_templates()

    Background(load_templates, now=threads > 1)


def _unpacking(path: str, threads: int) -> Callable[[], Content | str]:
    """A function that hands over the file's content, or the path of a folder."""
    if path != "-" and Path(path).is_dir():
        return lambda: path
    if path != "-" and Path(path).is_file():
        return Background(partial(load, path), now=threads > 1).take
    return [load(path)].pop  # A pipe may never end, and only this thread can be interrupted.
