"""Jacobians by extrapolated differences, to nearly the precision of the function itself.

Each variable is moved by a ladder of steps, since no one step suits every model. For each element
the rung with the least estimated error is taken, unless it contradicts shorter steps: a long step
can reach across a saturation or a dead zone, and look very sure of the wrong slope.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from om2rt._files.signals import Floats

# From rows of arguments to rows of values, which are NaN where there is none.
Function = Callable[[Floats], Floats]

_RATIO = 3.0
_LADDER = 0.0937 / _RATIO ** np.arange(19)  # as shares of a variable's scale
_ROUGH_STEP = 6e-6
_CELLS = 1 << 20  # the most numbers that one call of the function takes or gives
_EPSILON = float(np.finfo(np.float64).eps)


class Jacobian(NamedTuple):
    """Slopes and their estimated errors. A column is NaN if the function has no value beside."""

    slopes: Floats
    errors: Floats


def rough_jacobian(function: Function, point: Floats, scales: Floats) -> Floats:
    """Return plain central differences, or one-sided ones at the edge of the function's domain."""
    centre = function(point[None])[0]
    columns = [np.empty((0, len(centre)))]
    for block in _blocks(len(point), len(centre), 1):
        central, forward, backward = _quotients(
            function, point, centre, block, _ROUGH_STEP * scales[None, block]
        )
        one_sided = np.where(np.isfinite(forward), forward, backward)
        columns.append(np.where(np.isfinite(central), central, one_sided)[0])
    return np.concatenate(columns).T


def jacobian(function: Function, point: Floats, scales: Floats) -> Jacobian:
    """Differentiate a function. `scales` has the typical size of each argument."""
    centre = function(point[None])[0]
    # At an equilibrium a value is zero, and its rounding is that of the terms which cancel.
    terms = np.abs(np.nan_to_num(rough_jacobian(function, point, scales))) @ np.abs(point)
    rounding = _EPSILON * (np.abs(centre) + terms)

    slopes, errors = np.empty((2, len(point), len(centre)))
    for block in _blocks(len(point), len(centre), len(_LADDER)):
        steps = _LADDER[:, None] * scales[block]
        central, *one_sided = _quotients(function, point, centre, block, steps)
        slope, error = _best(_extrapolated(central, (2, 4)), steps, rounding)
        for quotients in one_sided if np.isnan(slope).any() else ():
            other, other_error = _best(_extrapolated(quotients, (1, 2, 3)), steps, rounding)
            error = np.where(np.isnan(slope), other_error, error)
            slope = np.where(np.isnan(slope), other, slope)
        slopes[block], errors[block] = slope, error
    return Jacobian(slopes.T + 0.0, errors.T)


def _blocks(columns: int, rows: int, rungs: int) -> list[slice]:
    size = max(1, _CELLS // (2 * rungs * max(columns, rows, 1)))
    return [slice(first, min(first + size, columns)) for first in range(0, columns, size)]


def _quotients(
    function: Function, point: Floats, centre: Floats, block: slice, steps: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return the central, forward and backward quotients, by rung, argument and value."""
    here = point[block]
    moved = np.stack([here + steps, here - steps])
    points = np.empty((*moved.shape, len(point)))
    points[...] = point
    points[:, :, np.arange(len(here)), np.arange(len(point))[block]] = moved
    above, below = function(points.reshape(-1, len(point))).reshape(*moved.shape, len(centre))
    up, down = (moved - here)[..., None]
    with np.errstate(all="ignore"):
        return (above - below) / (up - down), (above - centre) / up, (below - centre) / down


def _extrapolated(quotients: Floats, orders: tuple[int, ...]) -> Floats:
    """Remove the error terms of some orders, by Richardson's rule. Each costs the longest rung."""
    with np.errstate(all="ignore"):
        for order in orders:
            quotients = quotients[1:] + (quotients[1:] - quotients[:-1]) / (_RATIO**order - 1)
    return quotients


def _best(estimates: Floats, steps: Floats, rounding: Floats) -> tuple[Floats, Floats]:
    """Choose a rung for each element, and return its estimate and error."""
    steps = steps[-len(estimates) :, :, None][:-1]
    with np.errstate(all="ignore"):
        errors = np.abs(np.diff(estimates, axis=0)) + rounding / steps
        estimates = estimates[:-1]
        # The shortest steps show the noise, which may be that of an iteration in the model.
        noise = np.nan_to_num(errors[-4:] * steps[-4:]).max(axis=0)
        leeway = 10 * (errors + noise / steps) + 1e-7 * np.abs(estimates)
        least = np.fmax.accumulate((estimates - leeway)[::-1])[::-1]
        most = np.fmin.accumulate((estimates + leeway)[::-1])[::-1]
        # Two noisy rungs can agree by chance, but their error is no less than the noise.
        errors = np.maximum(errors, np.minimum(noise, 1e3 * rounding + 1e-3 * noise) / steps)
    errors[~((least <= estimates) & (estimates <= most) & np.isfinite(errors))] = np.inf
    rung = errors.argmin(axis=0)[None]
    error = np.take_along_axis(errors, rung, 0)[0]
    return np.where(np.isfinite(error), np.take_along_axis(estimates, rung, 0)[0], np.nan), error
