"""The solver plug-ins, which are compiled on first use against the user's SUNDIALS."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from om2rt import _system
from om2rt._build.cmake import build_cached
from om2rt._errors import Error
from om2rt._toolchain.sundials import Sundials, find_sundials

_SUNDIALS_SOLVERS = ("cvode", "ida")


def solver_library(name: str) -> Path:
    """Return the library whose `om2rt_plugin_solver` gives the solver of that name."""
    if name not in _SUNDIALS_SOLVERS:
        raise Error(f"No plug-in has the solver {name}. They have {', '.join(_SUNDIALS_SOLVERS)}.")
    return sundials_plugin(find_sundials(), {})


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
