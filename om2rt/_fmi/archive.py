"""ZIP archives from others, such as FMUs and SSPs: checked as a whole before any is unpacked."""

from __future__ import annotations

import contextlib
import lzma
import posixpath
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from om2rt._errors import Error

LARGEST = 4 << 30  # bytes, unpacked
MOST_FILES = 100_000
# Code and data shrink by far less than this. Only an archive above the size is judged by it.
_MOST_GROWTH, _SIZE_FOR_GROWTH = 200, 256 << 20
_DEEPEST = 60
_MOST_LINKS = 8
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    OverflowError,
    RuntimeError,
)


class Archive:
    """An open archive. `files` has its members by their plain, relative names."""

    def __init__(self, path: Path, opened: zipfile.ZipFile) -> None:
        self.path = path
        self._zip = opened
        members = opened.infolist()
        if len(members) > MOST_FILES:
            raise self._refusal(f"has {len(members)} files, and the limit is {MOST_FILES}")
        named = [(self._inside(member.filename), member) for member in members]
        self.files = {n: m for n, m in named if not m.filename.endswith(("/", "\\")) and n != "."}
        for name, member in self.files.items():
            if member.flag_bits & 1:
                raise Error(f"{path} is protected by a password. Ask for a copy without one.")
            if posixpath.dirname(name) in self.files:
                raise self._refusal(f"has {posixpath.dirname(name)!r:.200} as a file and a folder")
        self._check_size()
        self.files = {name: self._behind_links(name) for name in self.files}
        self._check_size()

    def _refusal(self, fault: str) -> Error:
        return Error(f"{self.path} {fault}, so it is not unpacked. Ask its maker for a sound one.")

    def _inside(self, name: str) -> str:
        plain = posixpath.normpath(name.replace("\\", "/"))
        if re.match(r"/|[A-Za-z]:|\.\.(/|$)", plain):
            raise self._refusal(f"has the path {name!r:.200}, which leads outside the archive")
        if plain.count("/") > _DEEPEST:
            raise self._refusal(f"has folders that are nested more than {_DEEPEST} deep")
        return plain

    def _behind_links(self, name: str) -> zipfile.ZipInfo:
        """A symbolic link is unpacked as a copy of its target."""
        for _ in range(_MOST_LINKS):
            member = self.files[name]
            if not stat.S_ISLNK(member.external_attr >> 16):
                return member
            target = next(self._pieces(member), b"").decode(errors="replace")
            target = self._inside(posixpath.join(posixpath.dirname(name), target))
            if target not in self.files:
                break
            name = target
        raise self._refusal(f"has the link {name!r:.200}, which leads to none of its files")

    def _check_size(self) -> None:
        """Reading a member stops at the size that it declares, so these sizes can be trusted."""
        size = sum(member.file_size for member in self.files.values())
        growth = size // max(self.path.stat().st_size, 1)
        if size > LARGEST:
            raise self._refusal(
                f"unpacks to a size of {size / 2**30:.1f} GiB, over the limit of {LARGEST >> 30}"
            )
        if size > _SIZE_FOR_GROWTH and growth > _MOST_GROWTH:
            raise self._refusal(
                f"unpacks to a size of {size >> 20} MiB, which is {growth} times its own and over "
                f"the limit of {_MOST_GROWTH} times"
            )

    def _pieces(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        try:
            with self._zip.open(member) as source:
                while piece := source.read(1 << 20):
                    yield piece
        except _DAMAGE as error:
            raise _damaged(self.path, error) from None

    def require(self, name: str, kind: str) -> None:
        """Refuse an archive that lacks the file which makes it one of this kind."""
        if name in self.files:
            return
        inner = next((own for own in self.files if own.endswith(f"/{name}")), None)
        advice = f" It has {inner:.200}: pack what is in that folder." if inner else ""
        raise Error(f"{self.path} is not {kind}: it has no {name} at its top.{advice}")

    def unpack(self, folder: Path, wanted: Callable[[str], bool] = lambda name: True) -> None:
        """Write some of the files into a folder."""
        for name, member in self.files.items():
            if not wanted(name):
                continue
            target = folder / name
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.touch()
            except (NotADirectoryError, FileExistsError):
                raise self._refusal(
                    f"has a file in the place of a folder of {name!r:.200}"
                ) from None
            with target.open("wb") as file:
                file.writelines(self._pieces(member))
            if member.external_attr >> 16 & stat.S_IXUSR:
                target.chmod(0o755)


@contextlib.contextmanager
def opened(path: Path) -> Iterator[Archive]:
    """Give a checked archive."""
    if not path.is_file():
        raise Error(f"{path} is not an ordinary file. Name the archive itself.")
    try:
        file = zipfile.ZipFile(path)
    except PermissionError as error:
        raise Error(f"Cannot read {path}: {error.strerror}.") from None
    except _DAMAGE as error:
        raise _damaged(path, error) from None
    with file:
        yield Archive(path, file)


def _damaged(path: Path, cause: Exception) -> Error:
    with path.open("rb") as file:
        begins_well = file.read(2) == b"PK"
    if not begins_well:
        return Error(f"{path} is not a ZIP archive. Check the file, or fetch it again.")
    detail = "" if "not a zip file" in str(cause) else f" ({cause!s:.200})"
    return Error(f"{path} is a truncated or damaged ZIP archive{detail}. Fetch or copy it again.")
