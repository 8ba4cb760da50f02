"""Loading the code of a solver."""

from __future__ import annotations

import functools

from om2rt import _core
from om2rt._errors import Error
from om2rt._solver_list import DEFAULT, Solver


@functools.cache
def code_of(solver: Solver) -> _core.Solver:
    """Load a solver, after building it if it is a plug-in that has not been used before."""
    if not solver.plugin:
        return _core.Solver(solver.name)
    from om2rt._simulation.plugins import solver_library

    library = solver_library(solver.name)
    try:
        return _core.Solver(solver.name, bytes(library))
    except OSError as error:
        raise Error(
            f"Cannot load the solver {solver.name}: {error}. Delete {library.parents[1]} to have "
            f"it built again, or use {DEFAULT}."
        ) from None
