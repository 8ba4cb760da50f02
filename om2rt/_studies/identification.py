"""Least squares against measured signals, and how well they determine each parameter."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from om2rt._files.signals import Floats
from om2rt._studies.execution import Workers
from om2rt._studies.search import Box

_EFFECT = 3e-3  # what a difference should change, relative to the signals' sizes
_REWEIGHTINGS = 8
_MOST_ITERATIONS = 200
_IN_NULL_SPACE = 0.02  # a parameter's share in a direction that the data cannot see


@dataclass(frozen=True)
class Target:
    """A measured signal, and the column of the runs that should match it."""

    name: str
    unit: str
    experiment: int
    column: int
    times: Floats
    values: Floats


@dataclass(frozen=True)
class Uncertainty:
    """In the coordinates of the unit cube."""

    covariance: Floats
    idle: list[int]  # parameters that have no effect
    tied: list[int]  # parameters whose effects cancel
    quantile: float  # of Student's distribution, for the confidence that was asked for
    correlated: list[str]  # signals whose residuals are no white noise


class LeastSquares:
    """Residuals are divided by their signal's noise, which is estimated along with the fit."""

    def __init__(
        self, box: Box, workers: Sequence[Workers], targets: Sequence[Target], precision: float
    ) -> None:
        self._box, self._workers, self._targets = box, workers, targets
        self._precision = precision  # of a run, relative to the signals' sizes
        self._lengths = [len(target.values) for target in targets]
        self._edges = np.cumsum(self._lengths)[:-1]
        self._measured = np.concatenate([target.values for target in targets])
        self._sizes = np.array([_size(target.values) for target in targets])
        self._noise = self._sizes
        self._steps = np.full(len(box.names), 1e-4)
        self.has_converged = True

    def simulated(self, points: Floats) -> Floats:
        """Return the targets' values at each point, or NaN where a run fails."""
        parts = []
        for experiment, workers in enumerate(self._workers):
            batch = self._box.run(workers, points)
            runs = np.split(batch.rows, np.cumsum(batch.counts)[:-1])
            for target in self._targets:
                if target.experiment == experiment:
                    parts.append(np.full((len(points), len(target.times)), np.nan))
                    for k in np.flatnonzero(~batch.failed):
                        parts[-1][k] = np.interp(target.times, *runs[k].T[[0, target.column]])
        return np.concatenate(parts, axis=1)

    def by_target(self, row: Floats) -> list[Floats]:
        return np.split(row, self._edges)

    def _residuals(self, points: Floats) -> Floats:
        misfit = (self.simulated(points) - self._measured) / np.repeat(self._noise, self._lengths)
        return np.asarray(np.clip(misfit, -1e50, 1e50))

    def costs(self, points: Floats) -> Floats:
        return np.asarray(np.square(self._residuals(points)).sum(axis=1))

    def _differences(self, point: Floats) -> tuple[Floats, Floats]:
        """Return the slopes by residual and parameter, and each difference's effect.

        The steps adapt from call to call, so that each effect stands well above a solver's error.
        """
        box, count = self._box, len(point)
        upper, lower = np.minimum(point + self._steps, 1), np.maximum(point - self._steps, 0)
        points = np.tile(point, (2 * count + 1, 1))
        points[range(count), range(count)], points[range(count, 2 * count), range(count)] = (
            upper,
            lower,
        )
        above, below, centre = np.split(self.simulated(points), [count, 2 * count])
        for side, ends in ((above, upper), (below, lower)):
            failed = ~np.isfinite(side).all(axis=1)
            side[failed], ends[failed] = centre, point[failed]
        change = np.clip(np.nan_to_num(above - below), -1e50, 1e50)
        effects = np.sqrt(np.square(change / np.repeat(self._sizes, self._lengths)).mean(axis=1))

        relative = np.abs(box.values(point[None])[0]) / box.slopes(point)
        wanted = self._steps * _EFFECT / np.maximum(effects, 1e-30)
        self._steps = np.clip(wanted, 1e-8, 0.01 * np.clip(relative, 0.02, 1))
        slopes = change / np.maximum(upper - lower, 1e-30)[:, None]
        slopes[effects < self._precision] = 0
        return slopes.T / np.repeat(self._noise, self._lengths)[:, None], effects

    def _descend(self, point: Floats, tolerance: float) -> optimize.OptimizeResult:
        # The shift keeps SciPy's first step, which goes by the size of the point, from being tiny.
        with np.errstate(all="ignore"):
            found = optimize.least_squares(
                lambda shift: self._residuals((point + shift)[None])[0],
                np.zeros(len(point)),
                lambda shift: self._differences(point + shift)[0],
                bounds=(-point, 1 - point),
                x_scale=0.1,
                ftol=tolerance,
                xtol=tolerance,
                gtol=1e-15,
                max_nfev=_MOST_ITERATIONS,
            )
        found.x = np.clip(point + found.x, 1e-9, 1 - 1e-9)
        return found

    def solve(self, starts: Sequence[Floats]) -> Floats:
        """Descend from each start, and refine the best while the signals' weights settle."""
        best = min((self._descend(point, 1e-5) for point in starts), key=lambda found: found.cost)
        for _ in range(_REWEIGHTINGS):
            before = self._noise
            levels = (
                np.array([_rms(part) for part in self.by_target(best.fun)]) * before / self._sizes
            )
            # A signal that fits exactly must not turn the solver's own error into information.
            self._noise = self._sizes * np.maximum(
                levels, max(self._precision, 1e-3 * levels.max())
            )
            best = self._descend(best.x, 1e-10)
            if np.ptp(np.log(self._noise / before)) < 0.01:
                break
        self.has_converged = best.status > 0
        point: Floats = best.x
        return point

    def uncertainty(self, point: Floats, confidence: float) -> Uncertainty:
        """Linearise about the solution. Residuals that follow each other count for less."""
        self._differences(point)
        slopes, effects = self._differences(point)
        residuals = self._residuals(point[None])[0]
        widening, correlated = [], []
        for target, part, level in zip(
            self._targets, self.by_target(residuals), self._noise / self._sizes, strict=True
        ):
            factor = _widening(part)
            widening.append(factor)
            if factor > 2 and level > 1e-3:
                correlated.append(target.name)
        slopes = slopes / np.repeat(widening, self._lengths)[:, None]

        active = np.flatnonzero(slopes.any(axis=0))
        lengths = np.linalg.norm(slopes[:, active], axis=0)
        square = np.zeros((len(active), len(active)))
        triangle = np.linalg.qr(slopes[:, active] / lengths, mode="r")
        square[: len(triangle)] = triangle
        _, strengths, directions = np.linalg.svd(square)
        blur = np.linalg.norm(directions * self._precision / effects[active], axis=1)
        seen = strengths > 3 * blur + 2e-5
        tied = active[np.linalg.norm(directions[~seen], axis=0) > _IN_NULL_SPACE]

        freedom = len(residuals) - int(seen.sum())
        variance = max(float(residuals @ residuals), len(residuals)) / max(freedom, 1)
        root = directions[seen] / strengths[seen, None] / lengths
        covariance = np.zeros((len(point), len(point)))
        covariance[np.ix_(active, active)] = variance * root.T @ root
        quantile = special.stdtrit(freedom, (1 + confidence) / 2) if freedom > 0 else math.inf
        idle = sorted(set(range(len(point))) - set(active.tolist()))
        return Uncertainty(covariance, idle, tied.tolist(), float(quantile), correlated)


def _rms(values: Floats) -> float:
    return math.sqrt(float(values @ values) / len(values))


def _size(values: Floats) -> float:
    """Return how much a signal varies, or how large it is if it hardly does."""
    return max(float(values.std()), 1e-2 * float(np.abs(values).max())) or 1.0


def _widening(residuals: Floats) -> float:
    """Return by how much first-order correlation widens an interval, if it is beyond chance."""
    count, power = len(residuals), float(residuals @ residuals)
    follows = float(residuals[1:] @ residuals[:-1]) / power if power else 0.0
    if follows < 3 / math.sqrt(count):
        return 1.0
    return math.sqrt(min((1 + follows) / max(1 - follows, 1e-12), count))
