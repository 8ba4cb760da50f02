"""The solvers that a run or a config can choose from."""

from __future__ import annotations

from dataclasses import dataclass

from om2rt._errors import Error, nearest


@dataclass(frozen=True)
class Solver:
    """What is known of a solver without loading it."""

    name: str
    fixed_step: bool
    stiff: bool
    order: int  # the highest, if it varies
    plugin: bool = False
    options: tuple[str, ...] = ()  # the keywords of `instantiate` that only some solvers take


_NEWTON = ("jacobian_every", "max_newton_iterations")

SOLVERS = {
    solver.name: solver
    for solver in (
        Solver("euler", fixed_step=True, stiff=False, order=1),
        Solver("rk2", fixed_step=True, stiff=False, order=2),
        Solver("rk4", fixed_step=True, stiff=False, order=4),
        Solver("ab2", fixed_step=True, stiff=False, order=2),
        Solver("am2", fixed_step=True, stiff=False, order=2),
        Solver("am3", fixed_step=True, stiff=False, order=3),
        Solver("am4", fixed_step=True, stiff=False, order=4),
        Solver("rosenbrock", fixed_step=True, stiff=True, order=3, options=_NEWTON),
        Solver("implicit-euler", fixed_step=True, stiff=True, order=1, options=_NEWTON),
        Solver("mixed", fixed_step=True, stiff=True, order=1, options=(*_NEWTON, "fast_states")),
        Solver("dassl", fixed_step=False, stiff=True, order=5),
        Solver("cvode", fixed_step=False, stiff=True, order=5, plugin=True),
        Solver("ida", fixed_step=False, stiff=True, order=5, plugin=True),
    )
}
DEFAULT = "dassl"


def find(name: str | None) -> Solver:
    """Return the solver of that name, or the default one."""
    key = DEFAULT if name is None else str(name)
    if key not in SOLVERS:
        raise Error(
            f"There is no solver {key[:60]}.{nearest(key, SOLVERS)} "
            f"The solvers are {', '.join(SOLVERS)}."
        )
    return SOLVERS[key]
