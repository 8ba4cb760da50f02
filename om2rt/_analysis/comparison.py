"""One compiled model under several solvers: their errors against a tight run, and their cost."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

import om2rt
from om2rt._analysis.tube import last_rows
from om2rt._description import Experiment
from om2rt._errors import Error
from om2rt._files.signals import Floats, Signals, principal
from om2rt._patterns import select
from om2rt._solver_list import SOLVERS
from om2rt._times import duration

if TYPE_CHECKING:
    from om2rt import Model, Result

UNSTABLE = 100.0  # an error of so many times a signal's size
_EVENT_SHIFT = 0.01  # of the time span: two jumps further apart are not the same event
_TIMING_BUDGET = 0.2  # seconds that may go into repeating a quick run
_MOST_ROWS = 100_000  # unless the user asks for more
_LONGEST_DEFAULT_STEP = 1e-3
_REFERENCE_SOLVERS = ("dassl", "cvode")
OWN_SOLVER = "fmu"  # stands for that of an FMU in co-simulation
_REFERENCE_STEPS = 2_000_000  # of such an FMU, if that leaves them short enough

# Gives, for the title of a run, what is to hear of its simulated time.
Watcher = Callable[[str], Callable[[float], None] | None]


@dataclass
class Run:
    """How one solver did. Errors are relative to the size of each signal."""

    solver: str
    step: float | None
    tolerance: float | None
    status: Literal["ok", "unstable", "failed"] = "ok"
    reason: str = ""
    error: float | None = None  # the largest over all signals and times
    rms_error: float | None = None  # the largest over all signals
    worst_signal: str | None = None
    statistics: dict[str, float] = field(default_factory=dict)
    result: Result | None = None
    curve: tuple[Floats, Floats] | None = None  # the error over time


@dataclass
class Comparison:
    """The runs of the solvers, and the reference that they are held against."""

    model: str
    signals: list[str]
    reference: Result
    reference_solver: str
    reference_tolerance: float
    runs: list[Run] = field(default_factory=list)
    reference_step: float | None = None  # in co-simulation

    @property
    def against(self) -> str:
        """The reference, in words."""
        if self.reference_step:
            return f"the FMU at a step of {duration(self.reference_step)}"
        return f"{self.reference_solver} at tolerance {self.reference_tolerance:g}"

    @property
    def reference_facts(self) -> dict[str, Any]:
        facts = {"solver": self.reference_solver, "tolerance": self.reference_tolerance}
        return facts | ({"step": self.reference_step} if self.reference_step else {})


def cosimulates(model: Model) -> bool:
    """Tell whether the model is an FMU that brings its solver, which leaves only the step open."""
    fmu = model._description.fmu
    return fmu is not None and fmu.interface == "cs"


def own_step(model: Model) -> float | None:
    """Return the step that an FMU asks for, if it takes only steps of one size."""
    return model._description.fmu.step if model._description.fmu else None


def choose_signals(model: Model, patterns: Sequence[str] | None) -> list[str]:
    """Return the variables that match, or else the outputs and the states."""
    variables = model.variables
    if patterns:
        names = [name for name in select(patterns, variables) if variables[name].type != "String"]
    else:
        # What the compiler added, such as a dynamically chosen state, may mean different things
        # in two runs.
        names = principal(variables, [name for name in variables if "$" not in name])
    if not names:
        raise Error("There is no numeric variable to compare. Choose some with --record.")
    return names


def choose_grid(
    experiment: Experiment, span: float, interval: float | None, step: float | None
) -> tuple[float, float]:
    """Fill in the time between rows and the fixed step, so that rows fall on steps."""
    spacing = interval or experiment.interval or Experiment().interval
    step = step or spacing / math.ceil(spacing / _LONGEST_DEFAULT_STEP * (1 - 1e-12))
    if not interval:
        spacing = step * max(round(spacing / step), math.ceil(span / step / _MOST_ROWS), 1)
    return spacing, step


def settings_for(solver: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return a solver's name and settings, without those that only other solvers take."""
    solver = "euler" if solver == OWN_SOLVER else solver  # Any with a fixed step would do.
    foreign = {key for other in SOLVERS.values() for key in other.options}
    foreign -= set(SOLVERS[solver].options)
    return {"solver": solver, **{key: settings[key] for key in settings.keys() - foreign}}


def prepare(
    model: Model,
    signals: list[str],
    tolerance: float,
    grid: tuple[float, float],
    settings: Mapping[str, Any],
    watch: Watcher,
) -> Comparison:
    """Run the reference, as tightly as the model allows.

    `grid` has the time span and the step that is to be judged. `settings` are those of `simulate`.
    """
    if cosimulates(model):
        span, step = grid
        fine = own_step(model) or step / (100 if 100 * span / step <= _REFERENCE_STEPS else 10)
        own = {**settings_for(OWN_SOLVER, settings), "step": fine, "tolerance": tolerance}
        try:
            result = model.simulate(record=signals, progress=watch("the reference"), **own)
        except om2rt.SimulationError as error:
            raise Error(
                f"There is no reference to compare with, since the FMU fails even at a step of "
                f"{duration(fine)}. {error} If it is stiff, try a smaller --step, or --interface "
                "me."
            ) from None
        return Comparison(model.name, signals, result, OWN_SOLVER, tolerance, reference_step=fine)

    tightest = float(f"{max(min(tolerance * 1e-4, 1e-10), 1e-13):.3g}")
    looser = (float(f"{tightest * factor:.3g}") for factor in (10, 100))
    failure: Error | None = None
    for tight in (tightest, *(t for t in looser if t * 10 <= tolerance)):
        for solver in _REFERENCE_SOLVERS:
            try:
                progress = watch(f"the reference, {solver} at {tight:g}")
                own = settings_for(solver, settings)
                result = model.simulate(tolerance=tight, record=signals, progress=progress, **own)
            except Error as error:
                if failure is None and not isinstance(error, om2rt.SimulationError):
                    raise
                failure = failure or error
            else:
                return Comparison(model.name, signals, result, solver, tight)
    raise Error(f"There is no reference to compare with, since every tight run fails. {failure}")


def run_solver(
    model: Model, comparison: Comparison, run: Run, settings: Mapping[str, Any], watch: Watcher
) -> None:
    """Fill in a run. One that fails gets the reason."""
    try:
        run.result = _simulate(model, comparison, run, settings, watch(run.solver))
    except om2rt.SimulationError as error:
        run.status, run.reason, run.result = "failed", str(error), error.result
    except Error as error:
        run.status, run.reason = "failed", str(error)
    if run.result is not None:
        run.statistics = dict(run.result.statistics)
    _measure(run, comparison)


def refine_time(
    model: Model, comparison: Comparison, run: Run, settings: Mapping[str, Any]
) -> None:
    """Repeat a quick run, since the best of several leaves out what only a first call costs."""
    work = run.statistics
    for _ in range(min(int(_TIMING_BUDGET / (work["seconds"] + 1e-9)), 5)):
        again = _simulate(model, comparison, run, settings, None)
        work["seconds"] = min(work["seconds"], again.statistics["seconds"])


def _simulate(
    model: Model,
    comparison: Comparison,
    run: Run,
    settings: Mapping[str, Any],
    progress: Callable[[float], None] | None,
) -> Result:
    with warnings.catch_warnings(action="ignore"):  # the reference has given them
        return model.simulate(
            step=run.step,
            tolerance=run.tolerance,
            record=comparison.signals,
            progress=progress,
            **settings_for(run.solver, settings),
        )


def _measure(run: Run, comparison: Comparison) -> None:
    reference, result = comparison.reference, run.result
    if result is None:
        return
    time, errors = relative_errors(reference, result, comparison.signals)
    if not len(time):
        return
    run.curve = (time, errors.max(axis=0))
    worst = comparison.signals[int(errors.max(axis=1).argmax())]
    if errors.max() > UNSTABLE:
        row = int((run.curve[1] > UNSTABLE).argmax())
        name = comparison.signals[int(errors[:, row].argmax())]
        smaller = "--step" if run.step else "--tolerance"
        other = (
            "" if run.solver == OWN_SOLVER or SOLVERS[run.solver].stiff else ", or a stiff solver"
        )
        run.status = "unstable"
        run.reason = (
            f"{name} is off by over {UNSTABLE:g} times its size at {time[row]:.6g} s. "
            f"Try a smaller {smaller}{other}."
        )
    elif run.status == "ok":
        run.error, run.worst_signal = float(errors.max()), worst
        run.rms_error = float(np.sqrt(np.mean(errors**2, axis=1)).max())
        span = reference.time[-1] - reference.time[0]
        if abs(result.time[-1] - reference.time[-1]) > _EVENT_SHIFT * span:
            run.reason = (
                f"It ended at {result.time[-1]:.6g} s, and the reference at "
                f"{reference.time[-1]:.6g} s. Only the time that both cover is compared."
            )


def relative_errors(
    reference: Signals, result: Signals, names: Sequence[str]
) -> tuple[Floats, Floats]:
    """Return the times that two results share, and a row of errors there for each signal.

    Nothing is interpolated. Where a signal jumps a little earlier or later than the reference, the
    rows between the two jumps do not count: the shift shows in the rows that follow.
    """
    ours, theirs = last_rows(result.time).nonzero()[0], last_rows(reference.time).nonzero()[0]
    time, here, there = np.intersect1d(
        result.time[ours], reference.time[theirs], assume_unique=True, return_indices=True
    )
    shift = _EVENT_SHIFT * float(reference.time[-1] - reference.time[0])
    errors = np.zeros((len(names), len(time)))
    for row, name in zip(errors, names, strict=True):
        values, expected = result[name].astype(np.float64), reference[name].astype(np.float64)
        # The floor keeps rounding noise in a signal that is always zero from counting as an error.
        floor = 1e-6 * (reference.variables[name].nominal or 1)
        size = max(float(np.ptp(expected)), float(np.abs(expected).max()), abs(floor))
        with np.errstate(over="ignore", invalid="ignore"):
            row[:] = np.abs(values[ours[here]] - expected[theirs[there]]) / size
            jumps = _jumps(result.time, values, size), _jumps(reference.time, expected, size)
        row[np.isnan(row)] = np.inf
        row[_between_jumps(time, *jumps, shift)] = 0
    return time, errors


def _jumps(time: Floats, values: Floats, size: float) -> Floats:
    jumps: Floats = time[1:][(time[1:] == time[:-1]) & (np.abs(np.diff(values)) > 1e-6 * size)]
    return jumps


def _between_jumps(time: Floats, ours: Floats, theirs: Floats, shift: float) -> Any:
    """Mark the times from each jump of the reference to the nearest one of the result."""
    marks = np.zeros(len(time) + 1, dtype=np.int64)
    if len(ours):
        after = np.searchsorted(ours, theirs).clip(max=len(ours) - 1)
        before = (after - 1).clip(min=0)
        nearer = np.abs(ours[before] - theirs) < np.abs(ours[after] - theirs)
        pairs = np.sort([theirs, ours[np.where(nearer, before, after)]], axis=0)
        early, late = pairs[:, pairs[1] - pairs[0] <= shift]
        np.add.at(marks, np.searchsorted(time, early), 1)
        np.add.at(marks, np.searchsorted(time, late), -1)
    return marks.cumsum()[:-1] > 0
