"""The settings of an instance, with the defaults of the model's experiment filled in."""

from __future__ import annotations

import numbers
from dataclasses import dataclass

from om2rt._description import Experiment
from om2rt._errors import Error
from om2rt._simulation import solvers
from om2rt._times import seconds

Time = float | str

MAX_EVENTS = 100
ARENA = 16 << 20


@dataclass(frozen=True)
class Settings:
    """Instances of one module with equal settings can exchange snapshots."""

    solver: solvers.Solver
    start: float
    step: float
    tolerance: float
    max_events: int
    arena: int


def resolve(
    experiment: Experiment,
    solver: str | None,
    start: Time | None,
    step: Time | None,
    tolerance: float | None,
    max_events: int,
    arena: int,
) -> Settings:
    """Check the settings that were given, and fill in the others."""
    tolerance = experiment.tolerance if tolerance is None else tolerance
    if not isinstance(tolerance, float | numbers.Real) or not 1e-15 <= tolerance < 1:
        raise Error(f"tolerance must be at least 1e-15 and below 1, not {tolerance!r:.60}.")
    return Settings(
        solver=solvers.find(solver),
        start=experiment.start if start is None else seconds(start, "start"),
        step=default_interval(experiment) if step is None else length(step, "step"),
        tolerance=float(tolerance),
        max_events=_count(max_events, "max_events", 10**9),
        arena=_count(arena, "arena", 1 << 40),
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


def _count(value: object, what: str, limit: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise Error(f"{what} must be a whole number, not {value!r:.60}.")
    if not 0 <= int(value) <= limit:
        raise Error(f"{what} must lie between 0 and {limit}, and {value} does not.")
    return int(value)
