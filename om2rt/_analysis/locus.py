"""A root locus: the eigenvalues over a parameter, and the values at which stability changes."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq, linear_sum_assignment

from om2rt._analysis.eigenvalues import neutral_size
from om2rt._analysis.linear import LinearModel
from om2rt._analysis.modes import Complexes
from om2rt._analysis.ports import Patterns, count_states
from om2rt._errors import Error, nearest
from om2rt._files.atomic import StrPath
from om2rt._files.notebooks import Plotted
from om2rt._files.signals import Floats
from om2rt._simulation import run, settings, values
from om2rt._simulation.names import patterns_of
from om2rt._simulation.settings import Time

if TYPE_CHECKING:
    from om2rt import Instance, Model

MOST_VALUES = 100_000
_TRIM_KEYS = ("free", "targets", "hold", "drift")


@dataclass(frozen=True)
class Crossing:
    """A value at which a mode crosses the imaginary axis."""

    value: float
    frequency: float  # in Hz; zero for a real eigenvalue
    grows: bool  # whether the mode is unstable above the value, rather than below


@dataclass(frozen=True, eq=False)
class RootLocus(Plotted):
    """The linear models over a parameter."""

    name: str
    crossings: list[Crossing]
    values: Floats = field(repr=False)
    eigenvalues: Complexes = field(repr=False)  # a row for each value, a column for each branch
    models: list[LinearModel] = field(repr=False)
    _unit: str = field(repr=False)

    def plot(self, path: StrPath, *, slower_than: float | None = None) -> None:
        """Draw the locus, and the growth and frequency of each branch.

        With `slower_than`, it has linear axes, and no mode that decays faster than so many 1/s.
        """
        from om2rt._analysis.linear_plot import plot_locus

        plot_locus(path, self, {}, slower_than=slower_than)


@dataclass(frozen=True)
class Recipe:
    """How to bring a model to its operating point, and which ports its linear model has."""

    model: Model
    settings: Mapping[str, Any]  # the keywords of `instantiate`
    at: Time | None = None
    trim: Mapping[str, Any] | None = None
    sources: Patterns | None = None
    outputs: Patterns | None = None
    states: Patterns | None = None

    def instance(self, name: str | None = None, value: float = 0.0) -> Instance:
        """Return an instance at the operating point, with one variable or target changed."""
        given, trim = dict(self.settings), None if self.trim is None else dict(self.trim)
        written = {}
        if name is not None:
            targets = values.check_mapping(trim.get("targets") if trim else None, "targets")
            variable = self.model.variables[name]
            is_state = variable._storage.stage == "state"
            if trim and name in targets:
                trim["targets"] = {**targets, name: value}
            elif is_state and variable._storage.start_offset < 0:
                written[name] = value
            else:
                parameters = values.check_mapping(given.get("parameters"), "parameters")
                given["parameters"] = {**parameters, name: value}
            if trim is not None and is_state and name not in targets:
                trim["hold"] = [*patterns_of(trim.get("hold", ()), "hold"), name]

        span = 0.0
        if self.at is not None:
            span, given["step"] = whole_steps(self.model, given, self.at)
        sim = self.model.instantiate(**given)
        sim.update(written)
        if span:
            sim.advance(span)
        if trim is not None:
            sim.trim(**trim)
        return sim

    def linear(self, name: str | None = None, value: float = 0.0) -> LinearModel:
        return self.instance(name, value).linearize(self.sources, self.outputs, self.states)


def whole_steps(model: Model, given: Mapping[str, Any], stop: Time | None) -> tuple[float, float]:
    """Return the length of a run, and a step that divides it, given `instantiate`'s keywords."""
    common = (given.get(key) for key in ("solver", "start", "step", "tolerance"))
    chosen = settings.resolve(model._module, *common, {})  # type: ignore[call-arg,arg-type]
    plan = run.plan(model.experiment, chosen, given.get("step") is not None, stop, None)
    span, step = plan.stop - chosen.start, plan.settings.step
    return span, span / math.ceil(span / step * (1 - 1e-12)) if span else step


def root_locus(
    model: Model,
    name: str,
    values: ArrayLike,
    *,
    at: Time | None = None,
    trim: bool | Mapping[str, Any] = False,
    states: Patterns | None = None,
    **settings: Any,
) -> RootLocus:
    """Linearise a model for each value of a parameter, an input, a start value or a trim's target.

    Each instance is made with the `settings` of `instantiate`, is run until the time `at`, and is
    then trimmed, if `trim` is true or has the keywords of `Instance.trim`. With `states`, all
    other states are held.
    """
    if isinstance(trim, bool):
        return locus(Recipe(model, settings, at, {} if trim else None, states=states), name, values)
    for key in trim if isinstance(trim, Mapping) else [trim]:
        if key not in _TRIM_KEYS:
            hint = nearest(str(key), _TRIM_KEYS) or f" It takes {', '.join(_TRIM_KEYS)}."
            raise Error(f"trim has no keyword {key!s:.60}.{hint}")
    return locus(Recipe(model, settings, at, trim, states=states), name, values)


def locus(
    recipe: Recipe, name: str, given: ArrayLike, progress: Callable[[int], None] | None = None
) -> RootLocus:
    """Follow the eigenvalues. A value at which that fails is left out, with a warning."""
    variable = recipe.model.variables[name]
    if not count_states(recipe.model._module):
        raise Error(f"{recipe.model.name} has no states, and so no eigenvalues.")
    try:
        asked = np.unique(np.asarray_chkfinite(given, dtype=np.float64))
    except (TypeError, ValueError):
        asked = np.empty(0)
    if not 0 < len(asked) <= MOST_VALUES:
        raise Error(f"A root locus takes from 1 to {MOST_VALUES} numbers as the values of {name}.")

    remarks: dict[float, str] = {}

    def linear(value: float) -> LinearModel:
        with warnings.catch_warnings(record=True, action="always") as caught:
            found = recipe.linear(name, value)
        remarks.update((value, str(warning.message)) for warning in caught[:1])
        return found

    found: dict[float, LinearModel] = {}
    failures = []
    for done, value in enumerate(asked.tolist()):
        try:
            found[value] = linear(value)
        except Error as error:
            failures.append(f"At {name} = {value:.9g}: {error}")
        if progress:
            progress(done + 1)
    if not found:
        raise Error(failures[0])
    if failures:
        warnings.warn(f"{len(failures)} of the values are left out. {failures[0]}", stacklevel=3)
    for value, remark in list(remarks.items())[:1]:
        text = f"{len(remarks)} of the values give warnings. At {name} = {value:.9g}: {remark}"
        warnings.warn(text, stacklevel=3)

    points = np.array(list(found))
    branches = _branches(points, np.array([model.eigenvalues for model in found.values()]))
    crossings = _crossings(points, branches, linear) if variable.type == "Real" else []
    return RootLocus(name, crossings, points, branches, list(found.values()), variable.unit)


def _branches(points: Floats, rows: Complexes) -> Complexes:
    """Order each row so that its columns go on from the rows before."""
    for k in range(1, len(rows)):
        expected = rows[k - 1]
        if k > 1:
            stride = (points[k] - points[k - 1]) / (points[k - 1] - points[k - 2])
            expected = expected + min(stride, 2) * (rows[k - 1] - rows[k - 2])
        rows[k] = rows[k, linear_sum_assignment(np.abs(expected[:, None] - rows[k]))[1]]
    return rows


def _crossings(
    points: Floats, rows: Complexes, linear: Callable[[float], LinearModel]
) -> list[Crossing]:
    """Locate each change in the number of growing modes.

    Modes that stay at zero, as a heading does, hide the axis itself. So the crossings of two lines
    just to its right are found, and extrapolated.
    """
    crossings = []
    for k in range(len(points) - 1):
        ends, margin = points[k : k + 2], 2 * neutral_size(rows[k : k + 2])
        below, above = (rows[k : k + 2].real > margin).sum(axis=1).tolist()
        rank = min(below, above)
        while rank < max(below, above):

            def eigenvalue(value: float, rank: int = rank) -> complex:
                return complex(np.sort_complex(linear(value).eigenvalues)[-1 - rank])

            try:
                value = near = _reaching(eigenvalue, margin, ends)
                if np.sort(rows[k : k + 2].real)[:, -1 - rank].max() > 2 * margin:
                    value = 2 * near - _reaching(eigenvalue, 2 * margin, ends)
                crossing = eigenvalue(near)
            except (Error, ValueError):
                break  # the model has no operating point somewhere in between
            crossings.append(Crossing(value, abs(crossing.imag) / math.tau, above > below))
            rank += 2 if crossing.imag else 1
    return sorted(crossings, key=lambda crossing: crossing.value)


def _reaching(eigenvalue: Callable[[float], complex], real: float, ends: Floats) -> float:
    precision = 1e-12 * (ends[1] - ends[0])
    return float(brentq(lambda v: eigenvalue(v).real - real, *ends, xtol=precision, disp=False))
