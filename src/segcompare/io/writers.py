"""The text of output files. Each function returns a writer, which puts that text into an open file."""

import io
import json
import re
from collections.abc import Callable, Mapping
from typing import BinaryIO, Literal

import polars as pl

Writer = Callable[[BinaryIO], object]

_FORMULA = r"^([=@]|[-+].*[^\d.].*|[-+][^\d.])"
_ROWS_AT_A_TIME = 500_000


def json_text(value: Mapping[str, object]) -> str:
    return json.dumps(value, indent=2, allow_nan=False) + "\n"


def of_bytes(data: bytes) -> Writer:
    return lambda file: file.write(data)


def of_text(text: str) -> Writer:
    return of_bytes(text.encode(errors="replace"))


def tsv(frame: pl.DataFrame) -> Writer:
    """A table with a header. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def write(file: BinaryIO) -> None:
        distinct = frame.select(pl.col(pl.String).unique().str.contains(_FORMULA).any())
        risky = [column.name for column in distinct if column.item()]
        safe = frame.with_columns(frame[name].str.replace(_FORMULA, "'$1") for name in risky)
        _write_rows(file, safe.rename(lambda name: re.sub(_FORMULA, r"'\1", name)), header=True, quoted="necessary")

    return write


def bed(frame: pl.DataFrame, first_line: str = "") -> Writer:
    """Tab-separated rows exactly as they are, with no header."""

    def write(file: BinaryIO) -> None:
        file.write(f"{first_line}\n".encode() if first_line else b"")
        _write_rows(file, frame, header=False, quoted="never")

    return write


def bed9(frame: pl.DataFrame, track: str, name: pl.Expr, color: pl.Expr, score: pl.Expr | int = 0) -> Writer:
    """From a frame with chrom, start and end, for a genome browser."""
    more = {
        "name": name,
        "score": score,
        "strand": pl.lit("."),
        "thick_start": "start",
        "thick_end": "end",
        "rgb": color,
    }
    return lambda file: bed(frame.select("chrom", "start", "end", **more), track_line(track, 'itemRgb="On"'))(file)


def color_of(name: pl.Expr, colors: Mapping[str, str]) -> pl.Expr:
    """From colours as #rrggbb, to BED's spelling."""
    spelled = {label: rgb(color) for label, color in colors.items()}
    return name.replace_strict(spelled, default="0,0,0", return_dtype=pl.String)


def multiqc(command: str, rows: Mapping[str, Mapping[str, float | None]], run: str) -> Writer:
    """A table of MultiQC's custom content.

    MultiQC merges runs by the rows' names, which it cuts at what looks like a file's extension, and keeps only the
    last run's headers. So each name starts with `run` and a number, and has no dot; and each run lists every column.
    """
    section = f"segcompare_{command.replace(' ', '_')}"
    title = f"segcompare {command}"
    data = {
        f"{run}-{number} {name.replace('.', '_')}": {key: value for key, value in row.items() if value is not None}
        for number, (name, row) in enumerate(rows.items(), start=1)
    }
    headers = {key: {"title": key, "format": "{:,.4g}"} for row in rows.values() for key in row}
    content = {
        "id": section,
        "section_name": title,
        "plot_type": "table",
        "pconfig": {"id": f"{section}_table", "title": title},
        "headers": headers,
        "data": data,
    }
    return of_text(json_text(content))


def by_file_name[Item](by_name: Mapping[str, Item]) -> dict[str, Item]:
    """Under names that are safe in a path, and differ also where case is ignored.

    >>> by_file_name({"wild type": 1, "../Wild/type": 2, "Wild_type": 3})
    {'wild_type': 1, '_Wild_type': 2, 'Wild_type_': 3}
    """
    renamed: dict[str, Item] = {}
    for name, item in by_name.items():
        safe = re.sub(r"[^A-Za-z0-9.+-]+|^\.+/?", "_", name)[:80]
        while safe.lower() in map(str.lower, renamed):
            safe += "_"
        renamed[safe] = item
    return renamed


def track_line(name: str, settings: str) -> str:
    plain = re.sub(r'["\\\x00-\x1f]', "_", name)
    return f'track name="{plain}" {settings}'


def rgb(color: str) -> str:
    """A colour as BED spells it.

    >>> rgb("#ff4500")
    '255,69,0'
    """
    return ",".join(map(str, bytes.fromhex(color[1:])))


def _write_rows(file: BinaryIO, frame: pl.DataFrame, *, header: bool, quoted: Literal["necessary", "never"]) -> None:
    """Through Python's own file object, so that a full disk or a closed pipe raises the usual OSError."""
    for offset in range(0, max(frame.height, 1), _ROWS_AT_A_TIME):
        buffer = io.BytesIO()
        part = frame.slice(offset, _ROWS_AT_A_TIME)
        part.write_csv(buffer, include_header=header and offset == 0, separator="\t", quote_style=quoted)
        file.write(buffer.getbuffer())
