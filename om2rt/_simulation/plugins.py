"""The solver plug-ins, which are compiled on first use against the user's SUNDIALS."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from pathlib import Path

from om2rt import _system
from om2rt._build.cmake import build_cached
from om2rt._errors import Error
from om2rt._toolchain import settings
from om2rt._toolchain.sundials import Sundials, find_sundials

_SUNDIALS_SOLVERS = ("cvode", "ida")
_PREFIX = "libsundials_"


def solver_library(name: str) -> Path:
    """Return the library whose `om2rt_plugin_solver` gives the solver of that name."""
    if name not in _SUNDIALS_SOLVERS:
        raise Error(f"No plug-in has the solver {name}. They have {', '.join(_SUNDIALS_SOLVERS)}.")
    sundials = find_sundials()
    plugin = sundials_plugin(
        sundials,
        {
            "CMAKE_BUILD_WITH_INSTALL_RPATH": "ON",
            "CMAKE_INSTALL_RPATH": f"$ORIGIN;{sundials.library_dir}",
            "CMAKE_MODULE_LINKER_FLAGS": "-Wl,--disable-new-dtags",
        },
    )
    apart = plugin.parent.parent / "apart"
    if not (apart / plugin.name).exists():
        try:
            _set_apart(plugin, sundials, apart)
        except OSError as error:
            raise settings.storage_error(error) from None
    return apart / plugin.name


def _set_apart(plugin: Path, sundials: Sundials, folder: Path) -> None:
    """Copy the plug-in with its SUNDIALS. The plug-in comes last, and so marks them as whole."""
    from om2rt._toolchain.elf import needs_of

    names = (name for name in needs_of(plugin).names if name.startswith(_PREFIX))
    files = {name: sundials.library_dir / name for name in names} | {plugin.name: plugin}
    with _system.locked(folder):
        if not (folder / plugin.name).exists():
            for name, content in renamed(files, sundials).items():
                (folder / "partial").write_bytes(content)
                (folder / "partial").replace(folder / name)


def renamed(files: Mapping[str, Path], sundials: Sundials) -> dict[str, bytes]:
    """Return libraries in which those of SUNDIALS have names of their own, of the same length.

    The loader would otherwise mix them with another SUNDIALS in the process, such as FMPy's.
    """
    own = f"libsun{hashlib.sha256(sundials.version.encode()).hexdigest()[:5]}_"
    names = {name: name.replace(_PREFIX, own) for name in files}
    contents = {}
    for name, path in files.items():
        content = path.read_bytes()
        for old, new in names.items():
            content = content.replace(old.encode(), new.encode())
        contents[names[name]] = content
    return contents


def sundials_plugin(sundials: Sundials, definitions: Mapping[str, str]) -> Path:
    """Return the plug-in for a SUNDIALS, built with some more of CMake's variables."""
    folder = build_cached(
        "sundials",
        _system.c_sources() / "wrappers" / "solvers" / "sundials",
        {
            "SUNDIALS_INCLUDE_DIR": str(sundials.include_dir),
            "SUNDIALS_LIBRARY_DIR": str(sundials.library_dir),
            **definitions,
        },
        sundials.version,
    )
    return folder / "om2rt_sundials.so"
