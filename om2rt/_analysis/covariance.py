"""The stationary covariance of a linear model under white noise, by the Lyapunov equation."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from om2rt._analysis.eigenvalues import balanced, neutral_size
from om2rt._analysis.linear import LinearModel
from om2rt._errors import Error, nearest
from om2rt._files.atomic import StrPath
from om2rt._files.notebooks import Plotted
from om2rt._files.signals import Floats
from om2rt._simulation.values import check_mapping

_UNDAMPED = 1e-7  # a damping ratio that rounding can account for
_TRACE = 1e-7  # the share of a vector that rounding can account for


@dataclass(frozen=True, eq=False)
class Covariance(Plotted):
    """Covariance matrices in the order of a linear model's names. Unbounded ones are infinite."""

    states: Floats = field(repr=False)
    outputs: Floats = field(repr=False)
    deviations: dict[str, float]  # the standard deviation of each output and state
    _model: LinearModel = field(repr=False)
    _intensities: Floats = field(repr=False)

    def plot(self, path: StrPath) -> None:
        """Draw the outputs' spectral densities and their correlation."""
        from om2rt._analysis.linear_plot import plot_covariance

        plot_covariance(path, self)


def covariance(model: LinearModel, noise: Mapping[str, float]) -> Covariance:
    """Solve A P + P A' + B Q B' = 0 for all that stays bounded.

    A road's height or a heading wanders off, and yet a spring's travel has a variance. So the modes
    that do not decay are split off, and only what they reach is infinite.
    """
    intensities = _intensities(model, noise)
    n = len(model.states)
    if not n:
        raise Error("The model has no states, so nothing filters the noise.")
    a, scales = balanced(model.A)
    b = model.B * np.sqrt(intensities) / scales[:, None]
    c = np.concatenate([np.eye(n), model.C]) * scales

    neutral = neutral_size(model.eigenvalues)
    # The Schur form scatters the zeros, but they stay well below the slowest mode.
    sizes = np.abs(model.eigenvalues)
    slowest = sizes[sizes > neutral].min(initial=np.inf)

    def decays(real: float, imag: float) -> bool:
        size = math.hypot(real, imag)
        return size > slowest / 2 and real < -_UNDAMPED * size

    t, z, k = linalg.schur(a, sort=decays)
    coupling = np.zeros((k, n - k))
    if coupling.size:
        coupling = linalg.solve_sylvester(t[:k, :k], -t[k:, k:], -t[:k, k:])
    b_lasting, lasting = z[:, k:].T @ b, z[:, :k] @ coupling + z[:, k:]
    b_decaying, c_decaying = z[:, :k].T @ b - coupling @ b_lasting, c @ z[:, :k]

    matrix = np.zeros((len(c), len(c)))
    if k:
        inner = linalg.solve_continuous_lyapunov(t[:k, :k], -b_decaying @ b_decaying.T)
        matrix = c_decaying @ (inner + inner.T) / 2 @ c_decaying.T
    reached = lasting @ _reached(t[k:, k:], b_lasting, np.linalg.norm(b, axis=0), neutral)
    unbounded: NDArray[np.bool_] = _lengths(c @ _unit(reached)) > _TRACE * _lengths(c)
    unbounded[n:] |= (model.D * intensities).any(axis=1)
    if unbounded.all():
        worst = max(model.eigenvalues.tolist(), key=lambda value: value.real)
        raise Error(
            f"Nothing stays bounded under this noise, since the mode with the eigenvalue "
            f"{worst:.4g} does not decay. Add damping, or choose another operating point."
        )
    matrix[unbounded] = matrix[:, unbounded] = np.nan
    matrix[unbounded, unbounded] = np.inf

    deviations = np.sqrt(np.maximum(np.diag(matrix), 0)).tolist()
    named = dict(zip(model.outputs + model.states, deviations[n:] + deviations[:n], strict=True))
    return Covariance(matrix[:n, :n], matrix[n:, n:], named, model, intensities)


def _intensities(model: LinearModel, noise: Mapping[str, float]) -> Floats:
    intensities = np.zeros(len(model.inputs))
    for name, value in check_mapping(noise, "noise").items():
        if name not in model.inputs:
            offer = f" It has {', '.join(model.inputs[:8]) or 'none'}."
            hint = nearest(str(name), model.inputs) or offer
            raise Error(f"{name} is not an input of the linear model.{hint}")
        if not isinstance(value, numbers.Real) or not 0 <= float(value) < math.inf:
            raise Error(f"The noise on {name} needs an intensity of 0 or more, not {value!r:.60}.")
        intensities[model.inputs.index(name)] = float(value)
    return intensities


def _lengths(rows: Floats) -> Floats:
    return np.asarray(np.linalg.norm(rows, axis=1))


def _unit(columns: Floats) -> Floats:
    return columns / _lengths(columns.T)


def _reached(a: Floats, b: Floats, sizes: Floats, neutral: float) -> Floats:
    """Return an orthonormal basis of the controllable subspace."""
    basis = np.empty((len(a), 0))
    pending = [(column, _TRACE * size) for column, size in zip(b.T, sizes, strict=True)]
    while pending and basis.shape[1] < len(a):
        vector, least = pending.pop()
        for _ in range(2):
            vector = vector - basis @ (basis.T @ vector)
        if (length := float(np.linalg.norm(vector))) > least:
            basis = np.column_stack([basis, vector / length])
            pending.append((a @ basis[:, -1], neutral))
    return basis
