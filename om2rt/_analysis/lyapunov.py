"""The largest Lyapunov exponent, by following a neighbour of the trajectory (Benettin's method)."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from om2rt._analysis.locus import whole_steps
from om2rt._analysis.ports import count_states
from om2rt._analysis.trim import state_variables
from om2rt._errors import Error
from om2rt._files.atomic import StrPath
from om2rt._files.notebooks import Plotted
from om2rt._files.plots import drawing
from om2rt._files.signals import Floats
from om2rt._simulation.settings import Time

if TYPE_CHECKING:
    from om2rt import Instance, Model

_DISTANCE = 1e-6  # relative to the size of the states
_TOLERANCE = 1e-11  # so that a solver's error stays far below that
_MOST_GROWTH = 3.0  # the logarithm, in one stretch; more would leave the linear range
_STRETCHES = 200  # at least, in a run
_TRANSIENT = 0.1  # the share of a run that does not count
_BATCHES = 20
_DOUBLINGS = 7
_GOAL = 0.007  # for the standard error, relative to the exponent


@dataclass(frozen=True, eq=False)
class LyapunovExponent(Plotted):
    """The mean rate, in 1/s, at which neighbouring trajectories part."""

    exponent: float
    standard_error: float
    time: Floats = field(repr=False)
    growth: Floats = field(repr=False)  # the logarithm of all growth up to each time

    def plot(self, path: StrPath) -> None:
        """Draw how the estimate settles into a .png or a .svg file."""
        first = _first_counted(self.time)
        time = self.time[first + 1 :]
        estimates = (self.growth[first + 1 :] - self.growth[first]) / (time - self.time[first])
        with drawing(path, 9.5, 4.2) as figure:
            axes = figure.subplots()
            band = 2 * self.standard_error
            axes.axhspan(self.exponent - band, self.exponent + band, color="C1", alpha=0.25, lw=0)
            axes.plot(time, estimates)
            reach = 2 * max(np.abs(estimates[len(time) // 20 :] - self.exponent).max(), band)
            reach = max(reach, 1e-3 * abs(self.exponent), 1e-12)
            axes.set_ylim(self.exponent - reach, self.exponent + reach)
            axes.set(xlabel="time [s]", ylabel="estimate so far [1/s]")
            title = f"{self.exponent:.4g} ± {band:.2g} 1/s (two standard errors)"
            axes.set_title(f"Largest Lyapunov exponent: {title}")


def lyapunov_exponent(
    model: Model,
    *,
    stop: Time | None = None,
    progress: Callable[[float], object] | None = None,
    **settings: Any,
) -> LyapunovExponent:
    """Estimate the largest Lyapunov exponent. The `settings` are those of `instantiate`.

    Without `stop`, the model's experiment is doubled in length until the estimate is sure.
    """
    if not model._module.state_names and not count_states(model._module):
        raise Error(f"{model.name} has no continuous states, and so no Lyapunov exponent.")
    model._module.check_snapshots()
    span, step = whole_steps(model, settings, stop)
    steps = round(span / step)
    if not steps:
        raise Error("A Lyapunov exponent needs a run. Give a stop time after the start time.")
    if steps < _STRETCHES:
        parts = math.ceil(_STRETCHES / steps)
        steps, step = steps * parts, step / parts
    settings.update(step=step, tolerance=settings.get("tolerance") or _TOLERANCE)
    pair = _Pair(model.instantiate(**settings), step, progress)
    for doubling in range(1 if stop is not None else _DOUBLINGS + 1):
        pair.follow(steps << doubling)
        estimate = _estimate(np.array(pair.time), np.array(pair.growth))
        if pair.has_ended or estimate.standard_error <= _GOAL * abs(estimate.exponent):
            break
    return estimate


class _Pair:
    """A trajectory and its neighbour. One instance takes each stretch twice, from a snapshot."""

    def __init__(
        self, sim: Instance, step: float, progress: Callable[[float], object] | None
    ) -> None:
        self._sim, self._step, self._progress = sim, step, progress
        self._slots = [sim._module.slot(variable) for variable in state_variables(sim._module)]
        x, nominal = map(np.frombuffer, sim._states())
        self._scales = np.maximum(np.abs(x), nominal)
        self._direction = np.random.default_rng(0).normal(size=len(x))
        self._done, self._stretch = 0, 1
        self.time, self.growth = [sim.time], [0.0]
        self.has_ended = False

    def follow(self, steps: int) -> None:
        """Go on until so many steps from the start."""
        sim = self._sim
        while self._done < steps:
            count, before = min(self._stretch, steps - self._done), sim._save()
            apart = self._take(count, before)
            if self.has_ended:
                return
            size = float(np.linalg.norm(apart))
            growth = math.log(max(size, 1e-16 / _DISTANCE))
            if abs(growth) > _MOST_GROWTH and count > 1:
                self._stretch = count // 2
                sim._load(before)
                continue
            if abs(growth) < _MOST_GROWTH / 3:
                self._stretch = min(2 * self._stretch, max(steps // _STRETCHES, 1))
            self._direction = apart if size else self._direction
            self._done += count
            self.time.append(sim.time)
            self.growth.append(self.growth[-1] + growth)
            if self._progress:
                self._progress(sim.time)

    def _take(self, count: int, before: bytes) -> Floats:
        """Take a stretch, and return the neighbour's offset after it, for a unit one before."""
        sim = self._sim
        x = self._states()
        distance = _DISTANCE * max(1.0, float(np.abs(x / self._scales).max()))
        moved = x + distance * self._scales * self._direction / np.linalg.norm(self._direction)
        sim._write(tuple(zip(self._slots, moved.tolist(), strict=True)))
        neighbour = self._advance(count)
        sim._load(before)
        apart: Floats = (neighbour - self._advance(count)) / (distance * self._scales)
        return apart

    def _advance(self, count: int) -> Floats:
        self._sim.advance(count * self._step)
        self.has_ended |= self._sim.terminated is not None
        return self._states()

    def _states(self) -> Floats:
        return np.frombuffer(self._sim._states()[0])


def _first_counted(time: Floats) -> int:
    return int(np.searchsorted(time, time[0] + _TRANSIENT * (time[-1] - time[0])))


def _estimate(time: Floats, growth: Floats) -> LyapunovExponent:
    """Take the mean rate after the transient, and its error from the scatter of batches."""
    if len(time) < 4:
        raise Error(f"The model ends its run just after {time[-1]:g} s, too soon for an exponent.")
    edges = np.linspace(time[_first_counted(time)], time[-1], _BATCHES + 1)
    rates = np.diff(np.interp(edges, time, growth)) / np.diff(edges)
    error = rates.std(ddof=1) / math.sqrt(_BATCHES)
    return LyapunovExponent(float(rates.mean()), float(error), time, growth)
