"""Putting finished files in place: all of them, or none."""

import contextlib
import errno
import json
import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from segcompare.core.threads import map_threads
from segcompare.errors import UsageError

if TYPE_CHECKING:
    from segcompare.io.writers import Writer

SUMMARY = "summary.json"
_LOCK = ".segcompare.lock"
_STAGING = ".segcompare-"
_RESULT_STAGING = ".segcompare-result-"


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Fail now, not after the work, where a folder cannot take a result with these files."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise NotADirectoryError(errno.ENOTDIR, "it is a file, and a folder is needed", str(existing))
    if not os.access(existing, os.W_OK | os.X_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(folder))
    if existing == folder:
        with _locked(folder):
            _refuse_to_replace(folder, names, _earlier_outputs(folder))


def publish_result(folder: Path, files: Mapping[str, "Writer"], inputs: Iterable[Path], threads: int = 1) -> None:
    """Write a result, and remove those files of the folder's earlier result that it does not replace."""
    with contextlib.ExitStack() as undo:
        _make_folder(folder, undo)
        with _locked(folder) as alone:
            earlier = _earlier_outputs(folder)
            _refuse_to_replace(folder, files, earlier)
            stale = sorted(earlier - {folder / name for name in files})
            _replace({folder / name: writer for name, writer in files.items()}, stale, inputs, folder, threads)
            for parent in {path.parent for path in stale} - {folder}:
                _remove_if_empty(parent)
            if alone:
                for abandoned in folder.glob(f"{_RESULT_STAGING}*"):
                    shutil.rmtree(abandoned, ignore_errors=True)
        undo.pop_all()


def foreign_file(path: Path) -> UsageError:
    return UsageError(
        f"{path} is not from segcompare, and this run would replace it; move it, or choose another folder"
    )


def _refuse_to_replace(folder: Path, names: Iterable[str], earlier: set[Path]) -> None:
    for path in (folder / name for name in names):
        if os.path.lexists(path) and path not in earlier:
            raise foreign_file(path)


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Wait until no other run writes into the folder. Yields False where its file system has no locks.

    The lock is on a file, as NFS shows other machines no lock on a folder. Its holder removes it at the end, so a run
    that has waited may hold a file that is gone, and then tries again.
    """
    lock = folder / _LOCK
    with contextlib.ExitStack() as stack:
        alone = False
        with contextlib.suppress(ImportError, OSError):
            import fcntl

            while not alone:
                stack.close()
                handle = os.open(lock, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
                stack.callback(os.close, handle)
                fcntl.flock(handle, fcntl.LOCK_EX)
                alone = _identity(handle) == _identity(lock)
        try:
            yield alone
        finally:
            with contextlib.suppress(OSError):
                lock.unlink()


def publish(files: Mapping[Path, "Writer"], inputs: Iterable[Path]) -> None:
    """Write files whose paths the user gave. These may be links, which are followed."""
    _replace({path.resolve() if path.is_file() else path: writer for path, writer in files.items()}, [], inputs, None)


def _replace(
    files: Mapping[Path, "Writer"], stale: list[Path], inputs: Iterable[Path], result: Path | None, threads: int = 1
) -> None:
    """Write every file aside, and rename them in order once all are whole. A failure undoes every step."""
    _protect([*files, *stale], inputs)
    staging: dict[Path, Path] = {}

    def aside(target: Path, name: str) -> Path:
        folder = result or target.parent
        if folder not in staging:
            _make_folder(folder, undo)
            staging[folder] = Path(tempfile.mkdtemp(prefix=_RESULT_STAGING if result else _STAGING, dir=folder))
            undo.callback(shutil.rmtree, staging[folder], ignore_errors=True)
        return staging[folder] / name

    def write(target: Path) -> None:
        with _blaming(target), paths[target].open("wb") as file:
            files[target](file)

    with contextlib.ExitStack() as undo:
        paths = {}
        for number, target in enumerate(files):
            with _blaming(target):
                can_be_renamed_over = target.is_file() or not target.exists()  # A pipe or a device cannot.
                paths[target] = aside(target, f"new-{number}") if can_be_renamed_over else target
        map_threads(write, files, threads)
        moves = [(path, target) for target, path in paths.items() if path != target]
        for number, old in enumerate([*(target for _, target in reversed(moves)), *stale]):
            if old.is_file() and len(moves) + len(stale) > 1:
                _move(old, aside(old, f"old-{number}"), undo)
        for staged, target in moves:
            _make_folder(target.parent, undo)
            _move(staged, target, undo)
        undo.pop_all()
    for folder in staging.values():
        shutil.rmtree(folder, ignore_errors=True)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def _move(source: Path, target: Path, undo: contextlib.ExitStack) -> None:
    undo.callback(lambda: source.exists() or target.replace(source))
    with _blaming(target):
        source.replace(target)


def _make_folder(folder: Path, undo: contextlib.ExitStack) -> None:
    for missing in [path for path in (*reversed(folder.parents), folder) if not path.exists()]:
        missing.mkdir(exist_ok=True)
        undo.callback(_remove_if_empty, missing)


@contextlib.contextmanager
def _blaming(target: Path) -> Iterator[None]:
    """Errors name the file that the user asked for, not its temporary twin."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(target)) from error


def _protect(targets: list[Path], inputs: Iterable[Path]) -> None:
    read = {identity for path in inputs if (identity := _identity(path))}
    for target in targets:
        if _identity(target) in read:
            raise UsageError(f"{target} is an input, and this run would replace it; choose another output path")


def _identity(file: Path | int) -> tuple[int, int] | None:
    try:
        status = os.fstat(file) if isinstance(file, int) else file.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _earlier_outputs(folder: Path) -> set[Path]:
    """The folder's files that are segcompare's, as far as they lie inside it.

    A run that was killed among its renames has left the old summary in its staging folder, and the new one too.
    """
    summaries = [folder / SUMMARY]
    for staging in folder.glob(f"{_RESULT_STAGING}*"):
        summaries.append(staging / "old-0")
        if not (staging / "new-0").exists():
            summaries += staging.glob("new-*")
    listed = {folder / name for summary in summaries for name in _listed_by(summary)}
    if _listed_by(folder / SUMMARY):
        listed.add(folder / SUMMARY)
    return {path for path in listed if path.is_relative_to(folder) and folder.resolve() in path.resolve().parents}


def _listed_by(summary: Path) -> list[str]:
    try:
        content = json.loads(summary.read_bytes()) if summary.is_file() else {}
        return [str(name) for name in content["outputs"]] if content["tool"] == "segcompare" else []
    except (OSError, ValueError, KeyError, TypeError):
        return []
