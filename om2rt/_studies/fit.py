"""Fitting parameters: to measured data, or to the least value of a formula."""

from __future__ import annotations

import contextlib
import dataclasses
import math
import numbers
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from om2rt._errors import Error
from om2rt._files.atomic import StrPath
from om2rt._files.notebooks import Plotted
from om2rt._files.signals import Floats
from om2rt._studies.execution import open_workers, whole_number
from om2rt._studies.metrics import read_formula
from om2rt._studies.search import Box, warn
from om2rt._studies.sweep import MOST_SEED
from om2rt._studies.task import Task, check_model, make_task

if TYPE_CHECKING:
    from om2rt import Model
    from om2rt._studies.identification import Target, Uncertainty

MOST_STARTS = 1000
_TOLERANCE = 1e-8  # unless the model or the caller asks for less: differences need smooth runs
_SLICE_POINTS = 41


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Plotted):
    """The values that a fit found, and how sure they are."""

    parameters: dict[str, float]
    runs: int
    warnings: list[str]
    # From data. What it cannot determine has its bounds as its interval.
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    standard_errors: dict[str, float] = field(default_factory=dict)
    correlation: dict[str, dict[str, float]] = field(default_factory=dict)
    undetermined: list[str] = field(default_factory=list)
    rms: dict[str, float] = field(default_factory=dict)  # of each signal's residual
    # From a formula.
    objective: float | None = None

    _curves: Sequence[tuple[Target, Floats, Floats]] = ()  # at the first guess, and fitted
    _slices: Sequence[tuple[str, bool, Floats, Floats]] = ()  # label, is logarithmic, x and y
    _formula: str = ""
    _settings: Mapping[str, Any] = field(default_factory=dict)  # for `simulate`, of the first data

    def __repr__(self) -> str:
        found = ", ".join(f"{name} = {value:.6g}" for name, value in self.parameters.items())
        return f"<om2rt.Fit with {found}>"

    def plot(self, path: StrPath) -> None:
        """Draw the data with the model and the residuals, or the formula around its minimum."""
        from om2rt._studies.fit_plot import plot_fit

        plot_fit(path, self)


def fit(
    model: Model,
    vary: Mapping[str, Any],
    *,
    data: Any = None,
    minimize: str | None = None,
    record: str | Iterable[str] | None = None,
    confidence: float = 0.95,
    starts: int = 4,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: Any = None,
    timeout: float | str | None = None,
    progress: Callable[[int], object] | None = None,
    **settings: Any,
) -> Fit:
    """Find the values between the bounds in `vary` that match `data`, or that `minimize` a formula.

    `data` is a file, a result, a data frame or a mapping of columns, or a list of such experiments.
    `record` narrows the signals that count. The other `settings` are those of `simulate`.
    """
    check_model(model)
    if (data is None) == (minimize is None):
        raise Error("A fit needs either data to match, or a formula to minimize, and not both.")
    if not isinstance(confidence, numbers.Real) or not 0.5 <= confidence < 1:
        raise Error(f"The confidence is a share such as 0.95, and not {confidence!r:.60}.")
    search = (
        whole_number(starts, "starts", 1, MOST_STARTS),
        whole_number(seed, "seed", 0, MOST_SEED),
    )
    if settings.get("tolerance") is None:
        settings["tolerance"] = min(model.experiment.tolerance, _TOLERANCE)
    if isinstance(settings.get("inputs"), str | os.PathLike):
        from om2rt._files.inputs import read_inputs

        settings["inputs"] = read_inputs(settings["inputs"], model.variables)
    times = dict.fromkeys(("start", "stop") if minimize is None else ())  # the data have a say
    common = make_task(model, settings | times, timeout)
    box = Box(common, vary)
    box.progress = progress

    if minimize is not None:
        formula = read_formula(minimize, "The formula to minimize", model._module.names)
        task = dataclasses.replace(common.varying(box.variables), metrics=(formula,))
        with open_workers(task, jobs, scheduler) as workers:
            found = _minimise(box, lambda points: box.run(workers, points).finals[:, 0], *search)
        return dataclasses.replace(found, _formula=minimize, _settings=settings)

    from om2rt._studies.experiments import read_experiments

    experiments = read_experiments(model, data, record, box.variables, settings, timeout)
    with contextlib.ExitStack() as stack:
        pools = [stack.enter_context(open_workers(t, jobs, scheduler)) for t in experiments.tasks]
        found = _identify(box, pools, experiments.targets, experiments.tasks[0], search, confidence)
    notes = experiments.warnings + found.warnings
    return dataclasses.replace(found, warnings=notes, _settings=experiments.settings[0])


def _named(box: Box, point: Floats) -> dict[str, float]:
    return dict(zip(box.names, box.values(point[None])[0].tolist(), strict=True))


def _minimise(box: Box, objective: Callable[[Floats], Floats], starts: int, seed: int) -> Fit:
    """Use Nelder and Mead's simplex, since formulas such as `max` have kinks."""
    from scipy.optimize import OptimizeResult, minimize

    from om2rt._files.plots import labelled

    def costs(points: Floats) -> Floats:
        found = objective(points)
        return np.where(np.isfinite(found), found, np.inf)

    def descend(point: Floats, reach: float, precision: float) -> OptimizeResult:
        inward = np.diag(np.where(point > 0.5, -reach, reach))
        options: dict[str, Any] = {
            "xatol": precision,
            "fatol": math.inf,
            "adaptive": len(point) > 2,
        }
        options |= {"initial_simplex": [point, *(point + inward)], "maxfev": 1000 * len(point)}
        return minimize(
            lambda u: costs(u[None])[0],
            point,
            method="Nelder-Mead",
            bounds=[(0, 1)] * len(point),
            options=options,
        )

    best = min((descend(p, 0.05, 1e-3) for p in box.starts(costs, starts, seed)), key=_least)
    for reach in (0.05, 0.005):  # A simplex can go flat against a bound, and a new one is not.
        best = descend(best.x, reach, 1e-7)

    slices, idle = [], []
    for j, (variable, span) in enumerate(zip(box.variables, box.ranges, strict=True)):
        points = np.tile(best.x, (_SLICE_POINTS + 1, 1))
        points[:, j] = np.sort([best.x[j], *np.linspace(0, 1, _SLICE_POINTS)])
        heights, label = objective(points), labelled(variable.name, variable.unit)
        slices.append((label, span.is_logarithmic, box.values(points)[:, j], heights))
        if np.ptp(heights) <= 1e-7 * abs(best.fun):
            idle.append(variable.name)
    notes = [warn(f"{name} has no effect on the formula, so any value will do.") for name in idle]
    notes += box.warn_of_bounds(best.x, idle) + _unless_converged(best.success)
    return Fit(
        _named(box, best.x),
        box.runs,
        notes,
        undetermined=idle,
        objective=_least(best),
        _slices=slices,
    )


def _least(found: Any) -> float:
    return float(found.fun)


def _unless_converged(has_converged: bool) -> list[str]:
    text = "The search had not settled when it ended. Fit again from these values, with --set."
    return [] if has_converged else [warn(text)]


def _identify(
    box: Box,
    workers: Sequence[Any],
    targets: Sequence[Target],
    task: Task,
    search: tuple[int, int],
    confidence: float,
) -> Fit:
    from om2rt._studies.identification import LeastSquares

    settings = task.plan.settings
    is_smooth = settings.solver.fixed_step and not task.model._description.fmu
    precision = 1e-11 if is_smooth else 10 * settings.tolerance
    problem = LeastSquares(box, workers, targets, precision)
    point = problem.solve(box.starts(problem.costs, *search))
    doubt = problem.uncertainty(point, confidence)
    first, fitted = map(problem.by_target, problem.simulated(np.stack([box.guess(), point])))

    errors = np.sqrt(np.diag(doubt.covariance))
    errors[doubt.idle + doubt.tied] = np.inf
    with np.errstate(all="ignore"):
        reach = np.where(errors > 0, doubt.quantile * errors, 0)
        correlation = np.where(np.isinf(errors + errors[:, None]), np.nan, doubt.covariance)
        correlation = np.clip(correlation / np.outer(errors, errors), -1, 1)
    ends = box.values(np.stack([point - reach, point + reach])).T.tolist()
    vague = np.flatnonzero(reach >= 0.25).tolist()  # the interval spans half of the range
    undetermined = [box.names[j] for j in vague]
    notes = _doubts(box.names, doubt, vague) + box.warn_of_bounds(point, undetermined)
    notes += _unless_converged(problem.has_converged)

    misfits: dict[str, list[Floats]] = {}
    for target, values in zip(targets, fitted, strict=True):
        misfits.setdefault(target.name, []).append(values - target.values)
    return Fit(
        _named(box, point),
        box.runs,
        notes,
        {name: (low, high) for name, (low, high) in zip(box.names, ends, strict=True)},
        dict(zip(box.names, (errors * box.slopes(point)).tolist(), strict=True)),
        {
            name: dict(zip(box.names, row, strict=True))
            for name, row in zip(box.names, correlation.tolist(), strict=True)
        },
        undetermined,
        {name: math.sqrt(np.square(np.concatenate(m)).mean()) for name, m in misfits.items()},
        _curves=list(zip(targets, first, fitted, strict=True)),
    )


def _doubts(names: Sequence[str], doubt: Uncertainty, vague: list[int]) -> list[str]:
    weak = [j for j in vague if j not in doubt.idle + doubt.tied]
    kinds = (
        (doubt.idle, ": there is no effect on the measured signals. Measure one that shows it."),
        (doubt.tied, " apart: their effects cancel. Fix one of them, or measure another signal."),
        (weak, ": the noise leaves half of the range open. Excite the model more, or fit fewer."),
    )
    notes = [
        f"The data cannot determine {', '.join(names[j] for j in indices)}{why}"
        for indices, why in kinds
        if indices
    ]
    if doubt.correlated:
        notes.append(
            f"The residuals of {', '.join(dict.fromkeys(doubt.correlated))} are not white noise, "
            "so the model misses something. The intervals are widened for that, and are rough."
        )
    return [warn(note) for note in notes]
