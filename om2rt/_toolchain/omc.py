"""Finding the OpenModelica compiler."""

from __future__ import annotations

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from om2rt import _system
from om2rt._errors import Error
from om2rt._toolchain import conda, settings
from om2rt._toolchain.settings import Progress

TESTED_VERSIONS = ((1, 26), (1, 27))


@dataclass(frozen=True)
class Omc:
    """An installation of omc."""

    executable: Path
    home: Path
    origin: str  # how it was found

    def library_folders(self) -> list[Path]:
        """Return the folders of its own C libraries."""
        lib = self.home / "lib"
        return [p for p in (lib / "omc", *sorted(lib.glob("*-linux-*/omc"))) if p.is_dir()]

    def files(self) -> list[Path]:
        """Return the files that make up the compiler, of which one changes with its version."""
        libraries = (folder / "libOpenModelicaCompiler.so" for folder in self.library_folders())
        return [self.executable, *libraries]

    def version(self) -> tuple[int, ...]:
        """Run it to learn its version."""
        done, output = _system.run([self.executable, "--version"])
        found = re.search(r"(\d+)\.(\d+)\.(\d+)", output)
        if not done or not found:
            raise Error(f"{self.executable} does not work as omc: {output.strip()[:500]}")
        return tuple(map(int, found.groups()))

    def untested_advice(self) -> str:
        """Say what to do if this is none of the versions whose output om2rt knows."""
        tested = " and ".join(f"{major}.{minor}" for major, minor in TESTED_VERSIONS)
        return (
            f"om2rt is tested with omc {tested}, and {self.executable} is another version. "
            "With OM2RT_OMC=pinned, om2rt installs and uses a tested one."
        )


def _at(place: Path, origin: str) -> Omc | None:
    for candidate in (place, place / "bin" / "omc", place / "omc"):
        if os.path.isfile(candidate) and os.access(candidate, os.X_OK):
            executable = candidate.resolve()
            return Omc(executable, executable.parent.parent, origin)
    return None


def _pinned() -> Omc | None:
    return _at(conda.OMC.prefix, "the cache") if conda.OMC.is_installed() else None


def locate_omc() -> Omc | None:
    """Return the omc to use if there is one. A setting that names none is an error."""
    home = os.environ.get("OPENMODELICAHOME")
    if settings.text("omc") == "pinned":
        return _pinned()
    if place := settings.path("omc"):
        origin = settings.origin("omc")
    elif home:
        place, origin = Path(home), "OPENMODELICAHOME"
    elif on_path := shutil.which("omc"):
        return _at(Path(on_path), "PATH")
    else:
        return _pinned()
    if omc := _at(place, origin):
        return omc
    raise Error(
        f"{origin} is {place}, and there is no omc there. Point it at an installation of "
        "OpenModelica, or remove it and om2rt finds or installs one."
    )


def find_omc(progress: Progress | None = None) -> Omc:
    """Return the omc to use, installing the pinned one if there is none."""
    if omc := locate_omc():
        return omc
    prefix = conda.install(conda.OMC, progress, "Or install OpenModelica and set OM2RT_OMC to it.")
    if omc := _at(prefix, "the cache"):
        return omc
    raise Error(f"{prefix} is damaged: it has no omc. Delete it, and om2rt installs it again.")
