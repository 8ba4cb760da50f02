"""Finding Modelica libraries by name and version."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from om2rt import _system
from om2rt._build.mechanisms import defines_mechanism, modelica_of
from om2rt._build.syntax import Header, read_header
from om2rt._errors import Error
from om2rt._toolchain.omc import Omc

_ENTRY = re.compile(r"([A-Za-z_]\w*)(?: (.+))?")


@dataclass(frozen=True)
class Library:
    """A file that omc can load by itself: a top-level `package.mo`, or a lone `.mo` file."""

    file: Path
    header: Header

    @property
    def is_folder(self) -> bool:
        return self.file.name == "package.mo"

    @property
    def path(self) -> Path:
        return self.file.parent if self.is_folder else self.file

    @property
    def version(self) -> str:
        entry = _ENTRY.fullmatch(self.path.name.removesuffix(".mo"))
        return self.header.version or (entry and entry[2]) or ""


def user_folder() -> Path:
    """Return the folder into which omc's package manager installs."""
    return Path(os.path.expanduser("~/.openmodelica/libraries"))


def install_advice(name: str, version: str = "") -> str:
    """Say how to get a library."""
    command = shlex.join(["om2rt", "install", name, *filter(None, [version])])
    return f"Install it with `{command}`, or give its folder with -L."


def _main_file(path: Path) -> Path | None:
    file = path if path.suffix == ".mo" and os.path.isfile(path) else path / "package.mo"
    return file if os.path.isfile(file) else None


class SearchPath:
    """The places where libraries are looked for, in order."""

    def __init__(
        self, given: Iterable[str | os.PathLike[str]], beside: Path | None, omc: Omc | None
    ) -> None:
        """`given` are the user's -L options, and `beside` is the folder that holds the model."""
        places = [Path(os.path.realpath(os.path.expanduser(place))) for place in given]
        for place in places:
            if not os.path.isdir(place) and not _main_file(place):
                raise Error(f"There is no library or folder of libraries at {place}.")
        places += [beside] if beside else []
        self._own = list(places)  # only here is a script run for a class that a model names
        for variable in ("MODELICAPATH", "OPENMODELICALIBRARY"):
            entries = filter(None, os.environ.get(variable, "").split(os.pathsep))
            places += [Path(os.path.realpath(os.path.expanduser(entry))) for entry in entries]
        places += [_system.c_sources() / "modelica"]  # OM2RT, which goes with this om2rt
        places += [user_folder(), *([omc.home / "lib" / "omlibrary"] if omc else [])]
        places = [place.parent if place.name == "package.mo" else place for place in places]
        # A library that was named by itself may have those that it uses beside it.
        places += [place.parent for place in places if _main_file(place)]
        self.places = list(dict.fromkeys(places))
        self._entries: dict[str, list[Path]] | None = None

    def _list(self) -> dict[str, list[Path]]:
        if self._entries is None:
            self._entries = {}
            for place in self.places:
                for name, path in _entries_of(place):
                    self._entries.setdefault(name, []).append(path)
        return self._entries

    def candidates(self, name: str) -> list[Path]:
        """Return the main file of each copy of a library, or else the model of a mechanism."""
        files = list(dict.fromkeys(filter(None, map(_main_file, self._list().get(name, ())))))
        scripts = (place / f"{name}.py" for place in self._own if name.isidentifier() and not files)
        script = next(filter(defines_mechanism, scripts), None)
        return [modelica_of(script.resolve(), partial=True)] if script else files

    def agrees_with(self, lookups: Mapping[str, list[str]]) -> bool:
        """Say whether some libraries still have the copies that `candidates` once gave."""
        return all(list(map(str, self.candidates(n))) == files for n, files in lookups.items())

    def names(self) -> list[str]:
        """Return the names of all libraries."""
        return [name for name in self._list() if self.candidates(name)]

    def find(self, name: str, version: str = "") -> Library | None:
        """Return the copy of a library that best suits a version. See `suits`."""
        copies = []
        for file in self.candidates(name):
            library = Library(file, read_header(file))
            if library.header.name == name and not library.header.within:
                if version and _release(library.version) == _release(version):
                    return library
                copies.append(library)
        if not copies:
            return None
        major = _numbers(version)[:1]
        copies = (
            [copy for copy in copies if suits(copy, version)]
            or [copy for copy in copies if _numbers(copy.version)[:1] == major]
            or copies
        )
        in_first_place = [copy for copy in copies if copy.path.parent == copies[0].path.parent]
        if copies[0].path in self.places:
            return copies[0]
        return max(in_first_place, key=lambda copy: _numbers(copy.version))


def _entries_of(place: Path) -> list[tuple[str, Path]]:
    if file := _main_file(place):
        return [(_name_of(file), place)]
    try:
        names = sorted(os.listdir(place))
    except OSError:
        return []
    entries = ((_ENTRY.fullmatch(name.removesuffix(".mo")), name) for name in names)
    return [(entry[1], place / name) for entry, name in entries if entry]


def _name_of(file: Path) -> str:
    # A checkout's folder is often named after its repository, so the name is taken from inside.
    return read_header(file, name_only=True).name


def suits(library: Library, version: str) -> bool:
    """Say whether a library is a given version, or declares that it can stand in for it."""
    offered = [library.version, *library.header.stands_in_for]
    return not version or not library.version or _release(version) in map(_release, offered)


def _release(version: str) -> str:
    """Return a version without build data and trailing zeros: 4.1 for "4.1.0+maint.om"."""
    return re.sub(r"(\.0)+$", "", version.partition("+")[0].strip())


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", re.split(r"[-+ ]", version)[0])]
