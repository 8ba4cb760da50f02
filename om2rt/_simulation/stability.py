"""What one step of a fixed-step solver does to a mode x' = lambda x."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from om2rt._solver_list import Solver

_Complex = NDArray[np.complex128]
# The weights of x[n], x[n-1], ... in x[n+1], for each z.
_Recurrence = Callable[[_Complex], list[_Complex]]

FAST = 0.1  # the size of z above which `mixed` treats a mode implicitly


def _adams(to_middle: list[float], middle: float, to_end: list[float]) -> _Recurrence:
    def weights(z: _Complex) -> list[_Complex]:
        pairs = zip(to_middle, to_end, strict=True)
        newest, *older = (z * (end + middle * z * half) for half, end in pairs)
        return [1 + middle * z + newest, *older]

    return weights


_RECURRENCES: dict[str, _Recurrence] = {
    "euler": lambda z: [1 + z],
    "rk2": lambda z: [1 + z + z**2 / 2],
    "rk4": lambda z: [1 + z + z**2 / 2 + z**3 / 6 + z**4 / 24],
    "ab2": _adams([0, 0], 0, [3 / 2, -1 / 2]),
    "am2": _adams([5 / 8, -1 / 8], 1, [0, 0]),
    "am3": _adams([17 / 24, -7 / 24, 2 / 24], 20 / 18, [-3 / 18, 1 / 18, 0]),
    "am4": _adams(
        [297 / 384, -187 / 384, 107 / 384, -25 / 384], 36 / 30, [-10 / 30, 5 / 30, -1 / 30, 0]
    ),
    "rosenbrock": lambda z: [(1 - z + z**3 / 6) / (1 - z / 2) ** 4],
    "implicit-euler": lambda z: [1 / (1 - z)],
    "mixed": lambda z: [np.where(abs(z) > FAST, 1 / (1 - z), 1 + z)],
}


def growth(solver: Solver, z: ArrayLike) -> NDArray[np.float64]:
    """Return the factor by which a mode grows in each step, for z = step * eigenvalue.

    The solver is stable where that is at most 1. Its options are taken to be the defaults.
    """
    with np.errstate(all="ignore"):
        weights = np.stack(_RECURRENCES[solver.name](np.asarray(z, np.complex128)), axis=-1)
    finite = np.asarray(np.isfinite(weights).all(axis=-1))
    count = weights.shape[-1]
    if count == 1:
        roots = weights
    else:
        companion = np.zeros((*weights.shape, count), np.complex128) + np.eye(count, k=-1)
        companion[..., 0, :] = np.where(finite[..., None], weights, 0)
        roots = np.linalg.eigvals(companion).astype(np.complex128)
    return np.where(finite, abs(roots).max(axis=-1), np.inf)
