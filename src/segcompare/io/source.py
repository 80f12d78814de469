"""From a path to unpacked bytes."""

import hashlib
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from isal import igzip, isal_zlib

from segcompare.errors import InputError
from segcompare.limits import MAX_FILE_BYTES

_BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_UNCOUNTED_BYTES = 128 * 2**20  # A larger stream is measured before it is kept.
_THINNED_AT_A_TIME = 2**25
_MAX_WRAPPINGS = 3


@dataclass(frozen=True, kw_only=True)
class Content:
    """A file's unpacked bytes. `file` is its name in messages, and `checksum` is of the bytes as stored."""

    path: Path
    file: str
    data: bytes
    checksum: str


def contents(path: str) -> Iterator[Content]:
    """The file's content, or that of each file in the folder."""
    if path == "-" or not Path(path).is_dir():
        return map(load, [path])
    files = sorted(str(file) for file in Path(path).iterdir() if file.is_file() and not file.name.startswith("."))
    if not files:
        raise InputError(f"{path}: the folder holds no file")
    return map(load, files)


def shown(path: str) -> str:
    """The path as messages name it, in any locale."""
    return "stdin" if path == "-" else os.fsencode(path).decode(errors="replace")


def load(path: str, thinned: Callable[[bytes], bytes] | None = None) -> Content:
    """`thinned` is given the whole lines of a text or gzip file part by part; the limit holds for what it returns."""
    file = shown(path)
    checksum = hashlib.sha256()

    def summed_and_thinned(lines: bytes) -> bytes:
        checksum.update(lines)
        return thinned(lines) if thinned else lines

    try:
        if path != "-" and not thinned and Path(path).stat().st_size > MAX_FILE_BYTES:
            raise _too_large(file)
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as stream:
            if thinned and isinstance(stream, io.BufferedReader) and stream.peek().isascii():
                data = _read_thinned(stream, summed_and_thinned, file)
            else:
                data = _read_limited(stream, file)
                checksum.update(data)
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror}") from error
    for _ in range(_MAX_WRAPPINGS):
        if data.startswith(b"\x1f\x8b"):
            data = _gunzip(data, file, thinned)
        elif data.startswith(b"PK\x03\x04"):
            data = _unzip(data, file)
    location = Path("/dev/stdin" if path == "-" else path).absolute()
    return Content(path=location, file=file, data=data, checksum="sha256:" + checksum.hexdigest())


def _read_limited(stream: BinaryIO, file: str) -> bytes:
    chunks: list[bytes] = []
    while chunk := stream.read(_UNCOUNTED_BYTES):
        chunks.append(chunk)
        if sum(map(len, chunks)) > MAX_FILE_BYTES:
            raise _too_large(file)
    return b"".join(chunks)


def _gunzip(packed: bytes, file: str, thinned: Callable[[bytes], bytes] | None) -> bytes:
    damaged = f"{file}: the gzip data is cut short or damaged; copy or download the file again"
    if packed[12:14] == b"BC" and packed[3] & 4 and not packed.endswith(_BGZF_END):
        raise InputError(damaged)
    try:
        with igzip.IGzipFile(fileobj=io.BytesIO(packed)) as stream:
            if thinned:
                return _read_thinned(stream, thinned, file)
            data: bytes = stream.read(_UNCOUNTED_BYTES)
            size = len(data)
            while size <= MAX_FILE_BYTES and (chunk := stream.read(2**22)):
                size += len(chunk)
        if size > MAX_FILE_BYTES:
            raise _too_large(file)
        if size > len(data):
            with igzip.IGzipFile(fileobj=io.BytesIO(packed)) as stream:
                data = stream.read(size)
    except (OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        raise InputError(damaged) from error
    return data


def _read_thinned(stream: io.BufferedIOBase, thinned: Callable[[bytes], bytes], file: str) -> bytes:
    parts: list[bytes] = []
    while lines := stream.read(_THINNED_AT_A_TIME) + stream.readline(2**20):
        parts.append(thinned(lines))
        if sum(map(len, parts)) > MAX_FILE_BYTES or len(parts) * _THINNED_AT_A_TIME > 8 * MAX_FILE_BYTES:
            raise _too_large(file)
    return b"".join(parts)


def _unzip(packed: bytes, file: str) -> bytes:
    """The archive's one file. A workbook stays as it is."""
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            members = [item for item in archive.infolist() if not item.is_dir() and "/." not in "/" + item.filename]
            if sum(item.file_size for item in archive.infolist()) > MAX_FILE_BYTES:
                raise _too_large(file)
            if "xl/workbook.xml" in archive.namelist():
                return packed
            if len(members) != 1:
                raise InputError(f"{file}: the zip archive holds {len(members)} files; unpack it and give one of them")
            with archive.open(members[0]) as stream:
                return stream.read(members[0].file_size + 1)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError) as error:
        raise InputError(f"{file}: the zip archive is cut short, damaged or locked; copy or unpack it again") from error


def _too_large(file: str) -> InputError:
    limit = MAX_FILE_BYTES // 2**30
    return InputError(f"{file}: over the limit of {limit} GiB unpacked; split it into a folder of per-chromosome files")
