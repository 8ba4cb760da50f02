"""A model's modes along a run, the states behind them, and what a fixed step does to them."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from om2rt._errors import Error
from om2rt._files.signals import Floats
from om2rt._simulation.stability import growth
from om2rt._solver_list import SOLVERS

if TYPE_CHECKING:
    from om2rt import Model

MOST_STATES = 2000  # the Jacobian is dense here
_EVEN_SAMPLES, _EVENT_SAMPLES = 64, 32
_WORK = 4e9  # the cube of the number of states, summed over the samples
_KEPT = 40  # eigenvalues at each sample, the fastest ones
_LISTED = 5
_LEAST_SHARE = 0.1
# Growth by this factor, beyond what the model itself does, counts as instability.
_RUNAWAY = math.log(1000)

Complexes = NDArray[np.complex128]


@dataclass(frozen=True)
class Mode:
    """An eigenvalue of the Jacobian at some time. A complex one stands for its pair."""

    eigenvalue: complex
    time: float
    states: dict[str, float]  # those that take part most, with their shares

    @property
    def frequency(self) -> float:
        """The natural frequency, in Hz."""
        return abs(self.eigenvalue) / math.tau

    @property
    def damping(self) -> float:
        """The damping ratio, which is negative if the mode grows."""
        return 0 - self.eigenvalue.real / abs(self.eigenvalue) if self.eigenvalue else 0.0


@dataclass(frozen=True)
class Spectrum:
    """The eigenvalues at some times of a run."""

    time: Floats
    eigenvalues: Complexes  # a row for each time, the fastest first, filled up with zeros
    fastest: list[Mode]

    def is_stable(self, solver: str, step: float) -> bool:
        """Tell whether no mode runs away under a solver, were it ever excited."""
        rates = self._excess(solver, step)
        # A mode must show at two times in a row: at a kink, a Jacobian can say anything.
        sustained = np.minimum(rates[1:], rates[:-1])
        return bool(np.sum(sustained * np.diff(self.time)) / step < _RUNAWAY)

    def is_ever_unstable(self, solver: str, step: float) -> bool:
        """Tell whether a mode lies well outside a solver's region at any of the times."""
        return bool(self._excess(solver, step).max(initial=0) > math.log(1.5))

    def stable_step(self, solver: str, unstable: float) -> float:
        """Return about the longest stable step, given one that is not."""
        high, low = unstable, unstable / 16
        while not self.is_stable(solver, low):
            high, low = low, low / 16
        for _ in range(8):
            middle = math.sqrt(low) * math.sqrt(high)
            low, high = (middle, high) if self.is_stable(solver, middle) else (low, middle)
        digit = 10.0 ** (math.floor(math.log10(low)) - 1)
        return float(f"{math.floor(low / digit) * digit:.2g}")

    def _excess(self, solver: str, step: float) -> Floats:
        """Return, for each time, the logarithm of the growth that one step adds to the model's."""
        if not self.eigenvalues.size:
            return np.zeros(len(self.time))
        z = self.eigenvalues * step
        telling = (np.abs(z) > 1e-6) & (z.real < 0.01 * np.abs(z))
        excess = np.zeros(z.shape)
        factors = np.maximum(growth(SOLVERS[solver], z[telling]), 1)
        excess[telling] = np.log(factors) - np.maximum(z[telling].real, 0)
        worst: Floats = excess.max(axis=1, initial=0)
        return np.where(worst > 1e-12, worst, 0)


def sample_modes(
    model: Model,
    rows: Floats,
    interval: float,
    settings: Mapping[str, Any],
    progress: Callable[[float], None] | None,
) -> Spectrum:
    """Linearise a model along a run. `rows` has that run's times, and `settings` repeat it."""
    names = model._module.state_names
    size = len(names)
    times: list[float] = []
    spectra: list[Complexes] = []
    modes: list[Mode] = []
    if 0 < size <= MOST_STATES:
        jacobian = np.empty((size, size))
        with warnings.catch_warnings(action="ignore"):
            sim = model.instantiate(step=interval, **settings)
            position = 0
            for index in _sample_points(rows, interval, size):
                try:
                    sim.advance((index - position) * interval)
                except Error:
                    break  # the model ends the run between two points of the grid
                position = index
                try:
                    sim._jacobian(jacobian)
                    values, found = modes_of(jacobian, names, sim.time)
                except (Error, ValueError):
                    continue  # the model has no value on one side of this point
                times.append(sim.time)
                spectra.append(np.pad(values[:_KEPT], (0, max(min(size, _KEPT) - len(values), 0))))
                modes += found
                if progress:
                    progress(sim.time)
    table = np.array(spectra, dtype=np.complex128).reshape(len(times), min(size, _KEPT))
    return Spectrum(np.array(times), table, _distinct(modes))


def _sample_points(rows: Floats, interval: float, size: int) -> list[int]:
    """Return points of the grid: evenly spread ones, and the first after some of the events."""
    last = math.floor((rows[-1] - rows[0]) / interval * (1 + 1e-12))
    affordable = max(3, int(_WORK / size**3))
    points = set(np.linspace(0, last, min(_EVEN_SAMPLES + 1, affordable)).round().tolist())
    events = np.unique((rows[1:][rows[1:] == rows[:-1]] - rows[0]) // interval + 1)
    count = min(len(events), _EVENT_SAMPLES, max(affordable - len(points), 0))
    points.update(events[np.linspace(0, len(events) - 1, count).astype(int)].tolist())
    return sorted(int(point) for point in points if point <= last)


def modes_of(jacobian: Floats, names: Sequence[str], time: float) -> tuple[Complexes, list[Mode]]:
    """Return a Jacobian's eigenvalues, the fastest first, and the fastest as modes."""
    from scipy.linalg import eig

    values, left, right = eig(jacobian, left=True)
    # Rounding splits a double eigenvalue into a pair, which is no oscillation.
    values = np.where(np.abs(values.imag) < 1e-3 * np.abs(values), values.real + 0j, values)
    order = [i for i in np.argsort(-np.abs(values), kind="stable") if values[i].imag >= 0]
    modes = []
    for i in order[:_LISTED]:
        if values[i]:
            states = participants(left[:, i], right[:, i], names)
            modes.append(Mode(complex(values[i]), time, states))
    return values[order], modes


def participants(left: Complexes, right: Complexes, names: Sequence[str]) -> dict[str, float]:
    """Return the states that take part most in a mode, given its two eigenvectors."""
    # Participation factors, which unlike an eigenvector do not depend on the units.
    parts = np.abs(left * right)
    parts = parts if parts.any() else np.abs(right)
    shares = parts / parts.sum()
    first, *others = np.argsort(-shares.round(9), kind="stable")[:4].tolist()
    chosen = [first, *(k for k in others if shares[k] >= _LEAST_SHARE)]
    return {names[k]: float(shares[k]) for k in chosen}


def _distinct(modes: list[Mode]) -> list[Mode]:
    """Return the fastest modes, each at the time when it is fastest."""
    # The rounding lets the earliest stand for a mode that does not change.
    ordered = sorted(modes, key=lambda mode: -float(f"{abs(mode.eigenvalue):.4g}"))
    kept: list[Mode] = []
    for mode in ordered:
        leader = next(iter(mode.states))
        seen = any(leader in other.states and other.time != mode.time for other in kept)
        if not seen and abs(mode.eigenvalue) > 1e-9 * abs(ordered[0].eigenvalue):
            kept.append(mode)
    return kept[:_LISTED]
