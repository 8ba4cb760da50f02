"""The linear model of an instance about its current point."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from om2rt import _patterns
from om2rt._analysis import differences
from om2rt._analysis.eigenvalues import balanced, eigenvalues_of
from om2rt._analysis.modes import Complexes, Mode, participants
from om2rt._analysis.ports import Patterns, Ports, count_states, select_inputs, select_outputs
from om2rt._errors import Error
from om2rt._extras import optional
from om2rt._files.atomic import StrPath, replacing
from om2rt._files.notebooks import Plotted
from om2rt._files.signals import Floats
from om2rt._simulation.names import patterns_of

if TYPE_CHECKING:
    from om2rt import Instance
    from om2rt._analysis.covariance import Covariance

SUFFIXES = (".mat", ".npz")


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel(Plotted):
    """der(x) = A x + B u and y = C x + D u, in the deviations from an operating point."""

    A: Floats
    B: Floats
    C: Floats
    D: Floats
    states: list[str]
    inputs: list[str]
    outputs: list[str]
    time: float
    operating_point: dict[str, float]  # the states, their derivatives, the inputs and the outputs
    units: dict[str, str]
    _scales: Floats  # the typical size of each state

    def __repr__(self) -> str:
        sizes = f"{len(self.states)} states, {len(self.inputs)} inputs, {len(self.outputs)} outputs"
        return f"<om2rt.LinearModel of {sizes}>"

    @cached_property
    def eigenvalues(self) -> Complexes:
        """The eigenvalues of A, the slowest first."""
        return eigenvalues_of(self.A * self._scales / self._scales[:, None])

    @cached_property
    def modes(self) -> list[Mode]:
        """A mode for each real eigenvalue and each complex pair, the slowest first."""
        from scipy.optimize import linear_sum_assignment

        if not self.states:
            return []
        scattered, left, right = linalg.eig(self.A, left=True)
        values = self.eigenvalues
        vectors = linear_sum_assignment(np.abs(values[:, None] - scattered))[1]
        # Rounding splits a double eigenvalue into a pair, which is no oscillation.
        values = np.where(np.abs(values.imag) < 1e-5 * np.abs(values), values.real + 0j, values)
        return [
            Mode(value, self.time, participants(left[:, i], right[:, i], self.states))
            for value, i in zip(values.tolist(), vectors, strict=True)
            if value.imag >= 0
        ]

    def response(self, frequencies: ArrayLike) -> Complexes:
        """Return the frequency response by frequency in Hz, by output and by input."""
        try:
            hertz = np.asarray_chkfinite(frequencies, dtype=np.float64).ravel()
        except (TypeError, ValueError):
            raise Error(f"The frequencies must be numbers, not {frequencies!r:.60}.") from None
        gains = np.zeros((len(hertz), *self.D.shape), np.complex128) + self.D
        if not self.states or not self.D.size:
            return gains
        a, scales = balanced(self.A)
        triangle, basis = linalg.schur(a, output="complex")
        b, c = basis.conj().T @ (self.B / scales[:, None]), (self.C * scales) @ basis
        poles, shifted = np.diag(triangle).copy(), -triangle
        for gain, s in zip(gains, 1j * math.tau * hertz, strict=True):
            np.fill_diagonal(shifted, s - poles)
            gain += np.inf if s in poles else c @ linalg.solve_triangular(shifted, b)
        return gains

    def covariance(self, noise: Mapping[str, float]) -> Covariance:
        """Return the stationary covariance under white noise of these intensities on inputs."""
        from om2rt._analysis.covariance import covariance

        return covariance(self, noise)

    def to_scipy(self) -> Any:
        """Return a `scipy.signal.StateSpace`."""
        from scipy.signal import StateSpace

        return StateSpace(self.A, self.B, self.C, self.D)

    def to_control(self) -> Any:
        """Return a `control.StateSpace`. Its names have underscores for the dots."""
        if not self.inputs:
            raise Error("python-control needs an input. Name one, or a parameter, in `inputs`.")
        names = {
            kind: [name.replace(".", "_") for name in getattr(self, kind)]
            for kind in ("states", "inputs", "outputs")
        }
        return optional("control").ss(self.A, self.B, self.C, self.D, **names)

    def save(self, path: StrPath) -> None:
        """Write the matrices and the names to a .mat or a .npz file."""
        from scipy.io import savemat

        is_mat = Path(path).suffix.lower() == ".mat"
        arrays: dict[str, Any] = {name: getattr(self, name) for name in "ABCD"}
        for kind, point in (("states", "x0"), ("inputs", "u0"), ("outputs", "y0")):
            names = getattr(self, kind)
            arrays[kind] = np.array(names, dtype=object if is_mat else str)  # a cell array
            arrays[point] = np.array([self.operating_point[name] for name in names])
        with replacing(path, SUFFIXES) as file:
            if is_mat:
                savemat(file, arrays, oned_as="column")
            else:
                np.savez(file, **arrays)

    def plot(self, path: StrPath) -> None:
        """Draw the eigenvalues and a Bode plot into a .png or a .svg file."""
        from om2rt._analysis.linear_plot import plot_linear

        plot_linear(path, self)


def _kept_states(names: Sequence[str], patterns: Patterns | None) -> list[int]:
    """Return the places of the states that the patterns name, in the model's order."""
    if patterns is None:
        return list(range(len(names)))
    kept = set(_patterns.select(patterns_of(patterns, "states"), names, "state"))
    return [k for k, name in enumerate(names) if name in kept]


def linearize(
    sim: Instance, inputs: Patterns | None, outputs: Patterns | None, states: Patterns | None = None
) -> LinearModel:
    """Differentiate an instance's model at its current point."""
    module = sim._module
    n = count_states(module)
    kept = _kept_states(module.state_names, states)
    moved, read = select_inputs(module, inputs, "inputs"), select_outputs(module, outputs)
    ports = Ports(sim, moved, read)
    centre = ports(ports.point[None])[0]
    if not np.isfinite(centre).all():
        cause = ports.failure or f"{ports.values[np.isfinite(centre).argmin()]} is not finite."
        raise Error(f"The model cannot be linearised where it has no value. {cause}")
    scales = ports.scales(ports.point)
    slopes, errors = differences.jacobian(ports, ports.point, scales)
    for column in np.flatnonzero(np.isnan(slopes).any(axis=0))[:1]:
        raise Error(
            f"The model has no value on either side of {ports.arguments[column]} = "
            f"{ports.point[column]:.9g}. Linearise it at another point. {ports.failure}".rstrip()
        )
    sizes = (np.abs(slopes) + errors) @ scales
    is_rough = errors * scales > 1e-3 * sizes[:, None] + 1e-6
    held = np.setdiff1d(np.arange(n), kept)
    is_rough[held] = is_rough[:, held] = False
    for row, column in np.argwhere(is_rough)[:1]:
        warnings.warn(
            f"{ports.values[row]} is not smooth in {ports.arguments[column]} at this point, so its "
            "slope means little. Linearise the model away from the jump.",
            stacklevel=3,
        )
    slopes[np.abs(slopes) <= errors] = 0

    point = dict(zip(ports.arguments + ports.values, [*ports.point, *centre], strict=True))
    kept_names = [ports.states[k] for k in kept]
    c, d, names = slopes[n:, kept], slopes[n:, n:], list(ports.values[n:])
    if outputs is None and not read:
        c, d, names = np.eye(len(kept)), np.zeros((len(kept), len(moved))), list(kept_names)
    return LinearModel(
        slopes[kept][:, kept].copy(),
        slopes[kept, n:].copy(),
        c.copy(),
        d.copy(),
        kept_names,
        list(ports.arguments[n:]),
        names,
        sim.time,
        {name: float(value) for name, value in point.items()},
        {name: module.names[name].unit if name in module.names else "" for name in point},
        scales[kept],
    )
