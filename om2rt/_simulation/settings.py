"""The settings of an instance, with the defaults of the model's experiment filled in."""

from __future__ import annotations

import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypedDict

from om2rt import _patterns, _solver_list
from om2rt._description import Experiment
from om2rt._errors import Error, nearest
from om2rt._simulation.module import Module
from om2rt._simulation.names import patterns_of
from om2rt._times import seconds

Time = float | str

MAX_EVENTS = 250  # a bounce takes two: its condition turns true, and then false again
MAX_EVENT_ITERATIONS = 100
ARENA = 16 << 20
_JACOBIAN_ONCE = 2**32 - 1  # as in solver.h
_LARGEST_CAP = 10**9


class Options(TypedDict, total=False):
    """The keywords that are rarely needed. None stands for the default."""

    max_events: int | None
    max_event_iterations: int | None
    max_newton_iterations: int | None
    jacobian_every: int | Literal["once"] | None
    fast_states: str | Iterable[str] | None
    arena: int | None


@dataclass(frozen=True)
class Settings:
    """Checked settings. Zero and None leave a solver's option to the solver."""

    solver: _solver_list.Solver
    start: float
    step: float
    tolerance: float
    max_events: int
    max_event_iterations: int
    max_newton_iterations: int
    jacobian_every: int
    fast_states: tuple[int, ...] | None
    arena: int


def resolve(
    module: Module,
    solver: str | None,
    start: Time | None,
    step: Time | None,
    tolerance: float | None,
    options: Options,
) -> Settings:
    """Check the settings that were given, and fill in the others."""
    experiment = module.description.experiment
    tolerance = experiment.tolerance if tolerance is None else tolerance
    if not isinstance(tolerance, float | numbers.Real) or not 1e-15 <= tolerance < 1:
        raise Error(f"tolerance must be at least 1e-15 and below 1, not {tolerance!r:.60}.")
    chosen = _solver_list.find(solver)
    _check_options(chosen, options)
    once = str(options.get("jacobian_every")) == "once"
    return Settings(
        solver=chosen,
        start=experiment.start if start is None else seconds(start, "start"),
        step=default_interval(experiment) if step is None else length(step, "step"),
        tolerance=float(tolerance),
        max_events=_count(options, "max_events", MAX_EVENTS, low=0),
        max_event_iterations=_count(options, "max_event_iterations", MAX_EVENT_ITERATIONS),
        max_newton_iterations=_count(options, "max_newton_iterations", 0),
        jacobian_every=_JACOBIAN_ONCE if once else _count(options, "jacobian_every", 0),
        fast_states=_states(module, options.get("fast_states")),
        arena=_count(options, "arena", ARENA, low=0, high=1 << 40),
    )


def default_interval(experiment: Experiment) -> float:
    """Return the experiment's interval, which is zero in one that stops where it starts."""
    return experiment.interval if experiment.interval > 0 else Experiment().interval


def length(value: Time, what: str) -> float:
    """Return a positive time in seconds."""
    time = seconds(value, what)
    if time < 1e-300:
        raise Error(f"{what} must be positive, not {value}.")
    return time


def _check_options(solver: _solver_list.Solver, options: Options) -> None:
    for name, value in options.items():
        if name not in Options.__annotations__:
            common = ("solver", "start", "step", "tolerance", "parameters", "inputs")
            of_runs = ("stop", "interval", "record", "progress")
            hint = nearest(name, (*common, *of_runs, *Options.__annotations__))
            if name in of_runs:
                hint = " It is a keyword of `simulate`."
            raise Error(f"There is no setting {name} here.{hint}")
        takers = [other.name for other in _solver_list.SOLVERS.values() if name in other.options]
        if takers and value is not None and name not in solver.options:
            raise Error(
                f"The solver {solver.name} has no use for {name}. Leave it out, or choose one that "
                f"has: {', '.join(takers)}."
            )


def _count(
    options: Options, name: str, default: int, low: int = 1, high: int = _LARGEST_CAP
) -> int:
    value = options.get(name)
    if value is None:
        return default
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        other = ' or "once"' if name == "jacobian_every" else ""
        raise Error(f"{name} must be a whole number{other}, not {value!r:.60}.")
    if not low <= int(value) <= high:
        raise Error(f"{name} must lie between {low} and {high}, and {value} does not.")
    return int(value)


def _states(module: Module, patterns: object) -> tuple[int, ...] | None:
    """Return the indices of the states that match, by their own names or by an alias's."""
    if patterns is None:
        return None
    indices = {
        name: variable._storage.state
        for name, variable in module.names.items()
        if variable._storage.stage == "state"
    }
    names = _patterns.select(patterns_of(patterns, "fast_states"), indices, "state")
    return tuple(sorted({indices[name] for name in names}))
