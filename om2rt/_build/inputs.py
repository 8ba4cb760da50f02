"""Telling quickly whether the files that went into a build are still the same."""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from om2rt import _system
from om2rt._errors import Error
from om2rt._toolchain import settings
from om2rt._toolchain.tools import find_compiler

MOST_FILES = 200_000  # in one package; the standard library has under 3,000
_DEEPEST = 64
# A file can change again within one tick of a file system's clock, and keep its time.
_CLOCK_TICK_NS = 2_000_000_000
_PACKAGE_FILES = (".mo", "package.order", "package.encoding")


def digest(*parts: object) -> str:
    """Return a name for some JSON values and paths."""
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:24]


def stamp(path: str | Path) -> str:
    """Return text that changes whenever a file does, or "" if it is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ino} {status.st_ctime_ns}"


def _content(path: str) -> str:
    if not os.path.isfile(path):  # reading a pipe or a device might never end
        return ""
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:24]
    except OSError:
        return ""


def compiler_identity() -> list[object]:
    """Return all that decides what machine code some C becomes."""
    compiler = find_compiler()
    variables = ("CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH")
    return [
        compiler,
        stamp(compiler[0]).split()[:2],
        settings.words("cflags"),
        [os.environ.get(name) for name in variables],
        settings.switch("portable") or _system.cpu_identity(),
    ]


def files_under(root: str | Path, *, package: bool = False) -> list[str]:
    """List a folder's files, or with `package` those that omc reads for a Modelica package."""
    files: list[str] = []
    pending = [(os.fspath(root), 0)]
    while pending:
        folder, depth = pending.pop()
        if depth > _DEEPEST or len(files) > MOST_FILES:
            raise Error(
                f"{root} has over {MOST_FILES} files or over {_DEEPEST} levels of folders. "
                "Check it for a symbolic link that leads back into it."
            )
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        for entry in entries:
            if entry.is_dir():
                if os.path.exists(f"{entry.path}/package.mo") if package else _is_data(entry.name):
                    pending.append((entry.path, depth + 1))
            elif entry.is_file() and (not package or entry.name.endswith(_PACKAGE_FILES)):
                files.append(entry.path)
    return sorted(files)


def _is_data(folder_name: str) -> bool:
    return folder_name not in ("__pycache__", ".git")


@dataclass
class Inputs:
    """The state of some files and folders. Add each one before it is read, not after."""

    # By path: the stamp, if that can be trusted, and the digest of the content.
    files: dict[str, list[str]] = field(default_factory=dict)
    # By path: the digest of the list of files.
    packages: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    unreached: list[str] = field(default_factory=list)  # files that were read, but are not used

    def add_files(self, paths: Iterable[str | Path]) -> None:
        """Add files. One that is absent counts as changed when it appears."""
        for path in map(str, paths):
            if path not in self.files:
                self.files[path] = [_settled_stamp(path), _content(path)]

    def add_listing(self, root: Path, *, package: bool = False) -> list[str]:
        """Add which files a folder has, but not what is in them. Return them."""
        files = files_under(root, package=package)
        (self.packages if package else self.folders)[str(root)] = digest(files)
        return files

    def update(self, other: Inputs) -> None:
        self.files |= other.files
        self.packages |= other.packages
        self.folders |= other.folders

    def unchanged(self) -> bool:
        """Say whether all is as it was. A file that was only touched gets its new stamp."""
        for path, state in self.files.items():
            if stamp(path) != state[0]:
                new_stamp = _settled_stamp(path)
                if _content(path) != state[1]:
                    return False
                state[0] = new_stamp
        return all(
            digest(files_under(root, package=package)) == listing
            for package, listings in ((True, self.packages), (False, self.folders))
            for root, listing in listings.items()
        )

    def digest(self) -> str:
        return digest(sorted((path, state[1]) for path, state in self.files.items()))


def _settled_stamp(path: str) -> str:
    text = stamp(path)
    return "recent" if text and time.time_ns() - int(text.split()[-1]) < _CLOCK_TICK_NS else text
