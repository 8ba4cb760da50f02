"""Trying each tool that a build needs. Nothing is installed."""

from __future__ import annotations

import os
import shlex
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from om2rt import _system
from om2rt._build import cmake, externals, project
from om2rt._build.libraries import Library, SearchPath, install_advice
from om2rt._build.syntax import read_header
from om2rt._errors import Error
from om2rt._toolchain import conda, settings, tools
from om2rt._toolchain.omc import TESTED_VERSIONS, Omc, locate_omc
from om2rt._toolchain.session import Session, uses_script
from om2rt._toolchain.sundials import locate_sundials

_TRIAL = """\
#include <math.h>
#include "om2rt/model.h"
const struct om2rt_model *om2rt_module(void) { return 0; }
"""


@dataclass(frozen=True)
class Finding:
    """What was learnt about one part. Only "failed" stops every build."""

    name: str
    status: Literal["ok", "warning", "failed"]
    found: str = ""
    advice: str = ""


def check_all(libraries: Sequence[str]) -> Iterator[Finding]:
    """Yield a finding for each part. `libraries` are the user's -L options."""
    checks: dict[str, Callable[[str], Finding]] = {
        "settings": _settings,
        "cache": _cache,
        "omc": _omc,
        "C compiler": _compiler,
        "CMake": _cmake,
        "SUNDIALS": _sundials,
        "LAPACK": _lapack,
        "libraries": lambda name: _libraries(name, libraries),
    }
    for name, check in checks.items():
        try:
            finding = check(name)
        except Error as error:
            finding = Finding(name, "failed", advice=str(error))
        except OSError as error:
            finding = Finding(name, "failed", advice=str(settings.storage_error(error)))
        yield finding
        if (name, finding.status) == ("settings", "failed"):
            return  # every other check would say the same


def _settings(name: str) -> Finding:
    settings.offline(), settings.timeout(), settings.words("cflags"), uses_script()
    given = [key for key in settings.NAMES if settings.text(key)]
    # These two may hold a password.
    lines = [
        f"{key} is set" if key in ("channel", "index") else f"{key} = {settings.text(key)}"
        for key in given
    ]
    lines = [f"{line} (from {settings.origin(k)})" for line, k in zip(lines, given, strict=True)]
    return Finding(name, "ok", "\n".join(lines) or f"none; they go into {settings.config_file()}")


def _cache(name: str) -> Finding:
    folder = settings.cache_folder()
    existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if os.path.isdir(existing) and os.access(existing, os.W_OK | os.X_OK):
        return Finding(name, "ok", str(folder))
    advice = f"{existing} is not a folder that you can write to. OM2RT_CACHE moves the cache."
    return Finding(name, "failed", str(folder), advice)


def _omc(name: str) -> Finding:
    omc = locate_omc()
    if not omc:
        own = "Or install OpenModelica and set OM2RT_OMC to it."
        if settings.offline():
            advice = f"Run `om2rt install omc` without {settings.origin('offline')}. {own}"
            return Finding(name, "failed", "not found", advice)
        advice = f"The first build, or `om2rt install omc`, installs {conda.OMC.title}. {own}"
        return Finding(name, "warning", "not found", advice)
    version = omc.version()
    session = Session(omc)
    try:
        session.call("getVersion()")
    finally:
        session.close()
    found = (
        f"{'.'.join(map(str, version))} at {omc.executable} (from {omc.origin}), "
        f"driven {'by a script' if uses_script() else 'through OMPython'}"
    )
    if version[:2] in TESTED_VERSIONS:
        return Finding(name, "ok", found)
    return Finding(name, "warning", found, omc.untested_advice())


def _first_line(*command: str | Path) -> str:
    return _system.run([*command, "--version"])[1].strip().partition("\n")[0]


def _compiler(name: str) -> Finding:
    compiler = tools.find_compiler()
    return Finding(name, "ok", f"{_first_line(*compiler)} at {shlex.join(compiler)}")


def _cmake(name: str) -> Finding:
    program, (generator, _) = tools.find_cmake(), tools.find_generator()
    found = f"{_first_line(program).removeprefix('cmake version ')} at {program}, with {generator}"
    with tempfile.TemporaryDirectory(prefix="om2rt-") as folder:
        source = Path(folder, "src")
        project.write_project(source, {"trial.c": _TRIAL}, {"HOT": ["trial.c"]})
        try:
            project.build_project(source, Path(folder, "build"), "a trial module")
        except cmake.BuildError as error:
            advice = (
                f"A trial module does not compile:\n{error.output}\nCheck OM2RT_CC and "
                "OM2RT_CFLAGS, and that the C library's headers are installed (on Debian and "
                "Ubuntu: `sudo apt install build-essential`)."
            )
            return Finding(name, "failed", found, advice)
    return Finding(name, "ok", found)


def _sundials(name: str) -> Finding:
    if sundials := locate_sundials():
        return Finding(name, "ok", f"{sundials.version} in {sundials.prefix}")
    advice = (
        "Only the solvers cvode and ida need it. Their first use, or `om2rt install omc`, "
        "downloads it. Or install SUNDIALS 6 or 7 and set OM2RT_SUNDIALS to it."
    )
    return Finding(name, "warning", "not found", advice)


def _usable_omc() -> Omc | None:
    try:
        return locate_omc()
    except Error:
        return None


def _lapack(name: str) -> Finding:
    if libraries := externals.find_lapack(_usable_omc()):
        return Finding(name, "ok", str(libraries[0]))
    advice = f"Only models that call it need it. {externals.LAPACK_ADVICE}"
    return Finding(name, "warning", "not found", advice)


def _libraries(name: str, given: Sequence[str]) -> Finding:
    search = SearchPath(given, None, _usable_omc())
    lines = []
    for library_name in sorted(search.names()):
        for file in search.candidates(library_name):
            library = Library(file, read_header(file))
            lines.append(f"{library_name} {library.version}".strip() + f" at {library.path}")
    if search.candidates("Modelica"):
        return Finding(name, "ok", "\n".join(lines))
    lines = lines or [f"none in {', '.join(map(str, search.places))}"]
    advice = f"Most models need the standard library. {install_advice('Modelica')}"
    return Finding(name, "warning", "\n".join(lines), advice)
