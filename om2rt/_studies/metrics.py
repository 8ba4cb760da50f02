"""Metrics: formulas that make one number of a run. All the runs of a batch are done at once."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._files.signals import Floats
from om2rt._formulas.arrays import evaluate
from om2rt._formulas.parser import parse
from om2rt._formulas.tree import Call, Formula
from om2rt._simulation.names import Names
from om2rt._studies.ranges import Indices


def read_formula(text: object, what: str, names: Names, over_runs: bool = True) -> Formula:
    """Parse a formula, and try it on the variables of a model."""
    if not isinstance(text, str):
        raise Error(f'{what} must be a formula such as "max(abs(x))", not {text!r:.60}.')

    def value_of(name: str) -> Floats:
        if name != "time" and names[name].type == "String":
            raise Error(f"{name} is a String, so it cannot be computed with.")
        return np.ones(1)

    try:
        formula = parse(text)
        runs = Runs(np.ones(1), np.ones(1, np.int64))
        evaluate(formula, value_of, runs.functions if over_runs else None)
    except Error as error:
        raise Error(f"{what}: {error}") from None
    return formula


def variables_of(formula: Formula, names: Names) -> list[Variable]:
    """Return the variables of the model that a formula reads."""
    return [names[name] for name in formula.names() if name in names]


def needs_history(formula: Formula) -> bool:
    """Tell whether a formula may look at more than the end of a run."""
    return any(isinstance(part, Call) and part.name in _NAMES for part in formula.parts())


class Runs:
    """The rows of some runs, one run after the other.

    A method gives a number for each run. As a function of a formula it gives that to each of the
    run's rows, so that it can be part of a further signal, as in `max(abs(x - mean(x)))`.
    """

    def __init__(self, time: Floats, counts: Indices) -> None:
        self._time, self._counts = time, counts
        self.lasts = np.cumsum(counts) - 1
        self._firsts = self.lasts - counts + 1

    @property
    def functions(self) -> dict[str, Callable[..., Any]]:
        def by_row(method: Callable[..., Floats]) -> Callable[..., Floats]:
            return functools.wraps(method)(lambda *signals: self._spread(method(*signals)))

        return {name: by_row(getattr(self, f"_{name}")) for name in _NAMES}

    def measure(self, formula: Formula, columns: Mapping[str, Floats]) -> Floats:
        """Return a formula's value at the end of each run."""
        signals = {"time": self._time, **columns}
        return self._signal(evaluate(formula, signals.__getitem__, self.functions))[self.lasts]

    def _signal(self, y: Any) -> Floats:
        return np.broadcast_to(y, self._time.shape)

    def _spread(self, by_run: Floats) -> Floats:
        return by_run.take(self._owners, mode="clip")  # which, unlike repeat, lets go of the GIL

    @functools.cached_property
    def _owners(self) -> Indices:
        """The run of each row."""
        begins = np.zeros(len(self._time), np.int64)
        begins[self._firsts[1:]] = 1
        return np.cumsum(begins, out=begins)

    @functools.cached_property
    def _weights(self) -> Floats:
        """The trapezoidal rule's."""
        gaps = np.diff(self._time, append=0.0)
        gaps[self.lasts] = 0
        return (gaps + np.roll(gaps, 1)) / 2

    def _max(self, y: Floats) -> Floats:
        return np.maximum.reduceat(self._signal(y), self._firsts)

    def _min(self, y: Floats) -> Floats:
        return np.minimum.reduceat(self._signal(y), self._firsts)

    def _initial(self, y: Floats) -> Floats:
        return self._signal(y)[self._firsts]

    def _final(self, y: Floats) -> Floats:
        return self._signal(y)[self.lasts]

    def _integral(self, y: Floats) -> Floats:
        return np.add.reduceat(y * self._weights, self._firsts)

    def _mean(self, y: Floats) -> Floats:
        span = self._final(self._time) - self._initial(self._time)
        return np.where(span > 0, self._integral(y) / span, self._final(y))

    def _rms(self, y: Floats) -> Floats:
        return np.sqrt(self._mean(y * y))

    def _std(self, y: Floats) -> Floats:
        return self._rms(y - self._spread(self._mean(y)))

    def _firstTime(self, condition: Floats) -> Floats:
        times = np.where(condition != 0, self._time, np.nan)
        return np.fmin.reduceat(times, self._firsts)

    def _lastTime(self, condition: Floats) -> Floats:
        times = np.where(condition != 0, self._time, np.nan)
        return np.fmax.reduceat(times, self._firsts)

    def _at(self, y: Floats, time: Floats) -> Floats:
        y, wanted = self._signal(y), self._signal(time)[self.lasts]
        passed = np.add.reduceat(self._time <= self._spread(wanted), self._firsts, dtype=np.int64)
        before = self._firsts + np.maximum(passed - 1, 0)
        after = np.minimum(before + 1, self.lasts)
        beyond = wanted - self._time[before]
        slope = (y[after] - y[before]) / (self._time[after] - self._time[before])
        value = np.where(beyond == 0, y[before], y[before] + slope * beyond)
        return np.where(passed > 0, value, np.nan)


_NAMES = (
    *("max", "min", "mean", "rms", "std", "integral"),
    *("initial", "final", "at", "firstTime", "lastTime"),
)
