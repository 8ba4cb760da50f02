"""Output files that appear whole or not at all."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

from om2rt._errors import Error

StrPath = str | os.PathLike[str]


def check_output(path: StrPath, suffixes: Collection[str] = ()) -> None:
    """Refuse a path that cannot be written, so that no work is done for nothing."""
    try:
        if not is_stream(path):
            probe = _beside(_target(path, suffixes))
            probe.touch(exist_ok=False)
            probe.unlink()
    except (OSError, ValueError) as error:
        raise _failure(path, error) from None


def _target(path: StrPath, suffixes: Collection[str]) -> Path:
    try:
        target = Path(os.path.realpath(path))
    except ValueError as error:
        raise _failure(path, error) from None
    if target.is_dir() or os.fspath(path).endswith(os.sep):
        raise Error(f"Cannot write {path}: it is a folder. Give the name of a file.")
    if suffixes and Path(path).suffix.lower() not in suffixes:
        raise Error(f"Cannot write {path}: its name must end in {' or '.join(suffixes)}.")
    if not target.parent.is_dir():
        raise Error(f"Cannot write {path}: there is no folder {target.parent}. Make it first.")
    if target.exists() and not os.access(target, os.W_OK):
        raise Error(f"Cannot write {path}: it is read-only. Choose another name.")
    return target


def is_stream(path: StrPath) -> bool:
    """Tell whether a path is a pipe or a device, which is written in place."""
    if not isinstance(path, str | os.PathLike):
        raise Error(f"A file is given by its path, not by {path!r:.60}.")
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


@contextlib.contextmanager
def replacing(path: StrPath, suffixes: Collection[str] = ()) -> Iterator[BinaryIO]:
    """Give a file that takes the place of `path` when the block ends without an exception."""
    draft = None
    try:
        if is_stream(path):
            with open(path, "wb") as file:
                yield file
            return
        target = _target(path, suffixes)
        draft = _beside(target)
        with open(draft, "xb") as file:
            yield file
        if target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
        draft = None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _failure(path, error) from None
    finally:
        if draft:
            with contextlib.suppress(OSError):
                draft.unlink()


def write_text(path: StrPath, text: str) -> None:
    """Replace a file with text in UTF-8."""
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))


def _beside(target: Path) -> Path:
    return target.with_name(f".om2rt-{os.urandom(6).hex()}.tmp")


def _failure(path: StrPath, error: Exception) -> Error:
    cause = getattr(error, "strerror", None) or error
    return Error(f"Cannot write {path}: {cause}. Choose another place.")
