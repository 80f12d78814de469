"""From a file, folder or frame to its tables, and the account that is kept of them."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from segcompare.core.options import ReadOptions, Source
from segcompare.core.origin import Origin
from segcompare.errors import InputError
from segcompare.io.source import Content, contents, shown
from segcompare.io.table import Table, table_of_file, table_of_frame
from segcompare.units import count_of

_EXTENSIONS = re.compile(
    r"(?:\.(?:gz|bgz|zip|bed\d*|bedpe|bb|bigbed|bedgraph|bdg|wig|bw|bigwig|txt|tsv|csv|tab|xlsx|domains?|tads?|state"
    r"|para))+$|\.[a-z]{1,4}$",
    re.I,
)


@dataclass
class Reading:
    """The account that is kept while one input is read."""

    file: str
    name: str
    paths: tuple[Path, ...] = ()
    parts: list[str] = field(default_factory=list)
    checksums: list[str] = field(default_factory=list)
    format: str = ""
    sample: str | None = None
    boundaries: bool = False
    is_eigenvector: bool = False
    bin_size: int | None = None
    window: int | None = None
    may_be_corrected: bool = True
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)

    def origin(self) -> Origin:
        checksum = self.checksums[0] if self.checksums else None
        if len(self.checksums) > 1:
            checksum = "sha256:" + hashlib.sha256("".join(self.checksums).encode()).hexdigest()
        return Origin(
            name=self.sample or self.name,
            file=self.file,
            checksum=checksum,
            format=self.format,
            paths=self.paths,
            notes=tuple(dict.fromkeys(self.notes)),
            warnings=tuple(self.warnings),
            left_out=self.left_out,
            sample=self.sample,
        )


def open_tables(
    source: Source | Content, options: ReadOptions | None = None, *, numeric: bool = True
) -> tuple[Reading, Iterator[Table]]:
    """A table per file of the source. A side file has no `options`."""
    if not isinstance(source, str | os.PathLike | Content):
        return Reading("frame", "frame", parts=["frame"]), iter([table_of_frame(source, "frame")])
    file = source.file if isinstance(source, Content) else shown(os.fspath(source))
    files = iter([source]) if isinstance(source, Content) else contents(os.fspath(source))
    stem = Path(file).name or shown(Path(file).resolve().name)
    reading = Reading(file, _EXTENSIONS.sub("", stem) or stem)
    if options and options.sheet:
        reading.sample = options.sheet

    def tables() -> Iterator[Table]:
        for content in files:
            reading.parts.append(content.file)
            reading.checksums.append(content.checksum)
            reading.paths += (content.path,)
            table = table_of_file(content, options, numeric=numeric)
            if table.dialect and table.dialect.titles:
                reading.notes.append(f"{count_of(table.dialect.titles, 'line')} of text above the table skipped")
            yield table

    return reading, tables()


def open_table(source: Source, options: ReadOptions | None = None, *, numeric: bool = True) -> tuple[Reading, Table]:
    reading, tables = open_tables(source, options, numeric=numeric)
    table = next(tables)
    if table.file != reading.file:
        raise InputError(f"{reading.file}: this is a folder; give one file")
    return reading, table
