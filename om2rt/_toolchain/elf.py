"""The shared libraries that a binary needs, and how old a Linux it loads on."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerNeedSection

from om2rt import _system
from om2rt._errors import Error

_GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread|util|mvec)|ld-linux[\w-]*|ld64)\.so\.\d+")


@dataclass
class Needs:
    names: list[str]  # of shared libraries, other than the parts of the C library
    folders: list[Path]  # where it looks for them
    glibc: tuple[int, ...]  # the oldest version that will do


def needs_of(path: Path) -> Needs:
    """Read a shared library."""
    needs = Needs([], [], ())
    with path.open("rb") as file:
        for section in ELFFile(file).iter_sections():
            if isinstance(section, DynamicSection):
                for tag in section.iter_tags():
                    if hasattr(tag, "needed") and not _GLIBC.fullmatch(tag.needed):
                        needs.names.append(tag.needed)
                    search = getattr(tag, "rpath", "") or getattr(tag, "runpath", "")
                    folders = re.sub(r"\$\{?ORIGIN\}?", lambda _: str(path.parent), search)
                    needs.folders += map(Path, filter(None, folders.split(":")))
            elif isinstance(section, GNUVerNeedSection):
                for _, versions in section.iter_versions():
                    for version in versions:
                        if found := re.fullmatch(r"GLIBC_([0-9.]+)", version.name):
                            needs.glibc = max(needs.glibc, tuple(map(int, found[1].split("."))))
    return needs


def gather(binary: Path, folders: Iterable[Path]) -> tuple[dict[str, Path], tuple[int, ...]]:
    """Return all that must travel with a binary, by name, and the glibc that they all need."""
    found: dict[str, Path] = {}
    users, folders, glibc = [binary], list(folders), tuple[int, ...]()
    for user in users:
        needs = needs_of(user)
        glibc = max(glibc, needs.glibc)
        for name in needs.names:
            if name in found:
                continue
            places = (*needs.folders, *folders, user.parent, *_system.system_library_folders())
            path = next((place / name for place in places if (place / name).is_file()), None)
            if not path or "/" in name:
                raise Error(
                    f"The model needs the shared library {name}, which is not where it was when "
                    "the model was built. Build it again."
                )
            found[name] = path
            users.append(path)
    return found, glibc
