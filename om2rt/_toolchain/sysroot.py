"""Finding an old C library to link against, so that an exported binary loads on old systems."""

from __future__ import annotations

import os
from pathlib import Path

from om2rt._errors import Error
from om2rt._toolchain import conda, settings
from om2rt._toolchain.omc import locate_omc
from om2rt._toolchain.settings import Progress

OLD_GLIBC = (2, 17)
_TARGETS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}


def _sysroot_in(prefix: Path) -> Path | None:
    root = prefix / f"{os.uname().machine}-conda-linux-gnu" / "sysroot"
    return root if (root / "lib64" / "libc-2.17.so").exists() else None


def find_sysroot(warn: Progress) -> Path | None:
    """Return glibc 2.17: that in conda-forge's omc, or else one that is installed now, or None."""
    target = _TARGETS.get(os.uname().machine)
    if not target or "-fsanitize" in settings.text("cflags"):
        return None
    title = "glibc 2.17 to link against (a download of about 20 MB)"
    bundle = conda.Bundle("sysroot-2.17", title, (f"sysroot_{target} ==2.17",))
    try:
        omc = locate_omc()
    except Error:  # exporting a built module needs no omc
        omc = None
    prefixes = [omc.home] if omc else []
    prefixes += [each.prefix for each in (conda.OMC, bundle) if each.is_installed()]
    if found := next(filter(None, map(_sysroot_in, prefixes)), None):
        return found
    try:
        return None if settings.offline() else _sysroot_in(conda.install(bundle))
    except Error as error:
        warn(f"{error} This machine's own C library is used instead.")
        return None
