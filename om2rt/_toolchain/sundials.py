"""Finding SUNDIALS, for the `cvode` and `ida` solvers."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from om2rt import _system
from om2rt._errors import Error
from om2rt._toolchain import conda, settings
from om2rt._toolchain.omc import locate_omc
from om2rt._toolchain.settings import Progress

_MAJOR_VERSIONS = ("6", "7")


@dataclass(frozen=True)
class Sundials:
    """An installation of SUNDIALS with headers and shared libraries."""

    prefix: Path
    version: str  # such as "7.9.0"
    include_dir: Path
    library_dir: Path


def sundials_at(prefix: Path) -> Sundials | None:
    """Return the SUNDIALS under a prefix, if it has CVODE and IDA in double precision."""
    try:
        config = (prefix / "include/sundials/sundials_config.h").read_text(errors="replace")
    except OSError:
        return None
    version = re.search(r'#define\s+SUNDIALS_VERSION\s+"((\d+)[^"]*)"', config)
    if not version or version[2] not in _MAJOR_VERSIONS:
        return None
    if not re.search(r"#define\s+SUNDIALS_DOUBLE_PRECISION\b", config):
        return None
    for folder in (prefix / "lib", prefix / "lib64", *sorted(prefix.glob("lib/*-linux-*"))):
        if all((folder / f"libsundials_{name}.so").exists() for name in ("cvode", "ida")):
            return Sundials(prefix, version[1], prefix / "include", folder)
    return None


def locate_sundials() -> Sundials | None:
    """Return the SUNDIALS to use if there is one. A setting that names none is an error."""
    if place := settings.path("sundials"):
        if found := sundials_at(place):
            return found
        raise Error(
            f"{settings.origin('sundials')} is {place}, which lacks SUNDIALS 6 or 7 with headers "
            "and shared libraries for CVODE and IDA. Point it at the folder above `include`, or "
            "remove it and om2rt finds or installs one."
        )
    try:
        omc = locate_omc()
    except Error:  # running a built module needs no omc
        omc = None
    prefixes = [omc.home] if omc else []
    prefixes += _system.SYSTEM_PREFIXES
    prefixes += [bundle.prefix for bundle in (conda.OMC, conda.SUNDIALS) if bundle.is_installed()]
    return next(filter(None, map(sundials_at, prefixes)), None)


def find_sundials(progress: Progress | None = None) -> Sundials:
    """Return the SUNDIALS to use, installing it if there is none."""
    if found := locate_sundials():
        return found
    otherwise = "Or install SUNDIALS 6 or 7 yourself, or use the solver dassl, which needs none."
    prefix = conda.install(conda.SUNDIALS, progress, otherwise)
    if found := sundials_at(prefix):
        return found
    raise Error(f"{prefix} is damaged. Delete it, and om2rt installs SUNDIALS again.")
