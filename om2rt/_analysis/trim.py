"""Trimming: moving an instance to a steady state, or to a steady motion."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from om2rt._analysis.differences import rough_jacobian
from om2rt._analysis.ports import Patterns, Ports, count_states, select_inputs, select_reals
from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._files.signals import Floats
from om2rt._simulation import values
from om2rt._simulation.module import Module

if TYPE_CHECKING:
    from om2rt import Instance

_TOLERANCE = 1e-9  # of what a large change in each variable does to an equation
_ROUNDING = 4e-15
_OPEN = 1e-9  # a singular value below which the equations leave a direction open
_NEWTON_STEPS = 100
_LARGEST_TURN = 0.7  # radians in one of them; more could jump to another root
_SHARES = 0.5 ** np.arange(14)  # of a Newton step, which are tried together
_DAMPINGS = np.array([1e-14, 1e-6, 1e-4, 1e-3, 1e-2, 1e-1])
_SHIFTS = np.array([1e-1, 1e-2, 1e-4, 1e-7])  # as shares of the fastest eigenvalue
# Where Newton's method fails, implicit Euler steps of these lengths let the model find its way.
_RELAXATIONS = np.geomspace(1e-5, 1e3, 41)


def trim(
    sim: Instance,
    free: Patterns = (),
    targets: Mapping[str, float] | None = None,
    hold: Patterns = (),
    drift: Patterns = (),
) -> dict[str, float]:
    """Trim an instance, and return its states and free variables. A failure leaves it as it was."""
    problem = _Problem(sim, free, targets, hold, drift)
    undo = problem.mark(problem.ports.point)
    try:
        return problem.solve()
    except BaseException:
        undo()
        raise


def state_variables(module: Module) -> list[Variable]:
    """Return the variable of each continuous state, in the solver's order."""
    found = {
        variable._storage.state: variable
        for variable in module.names.values()
        if variable._storage.stage == "state" and variable.alias_of is None
    }
    return [found[index] for index in range(len(module.state_names))]


def _states(module: Module, patterns: Patterns, what: str) -> set[int]:
    states = [name for name, v in module.names.items() if v._storage.stage == "state"]
    chosen = select_reals(module, patterns, f"states to {what}", states)
    for variable in chosen:
        if variable._storage.stage != "state":
            raise Error(
                f"{variable.name} is not a state, so it cannot {what}. The states are "
                f"{', '.join(module.state_names[:12]) or 'none'}"
                f"{', ...' * (len(module.state_names) > 12)}."
            )
    return {variable._storage.state for variable in chosen}


def _damped_steps(matrix: Floats, residual: Floats) -> Floats:
    """Return Newton's step with several of Levenberg's dampings."""
    left, strengths, right = np.linalg.svd(matrix, full_matrices=False)
    inverses = np.where(strengths < _OPEN, 0, strengths) / (strengths**2 + _DAMPINGS[:, None] ** 2)
    steps: Floats = -(inverses * (residual @ left)) @ right
    return steps


def _implicit_steps(matrix: Floats, rates: Floats) -> Floats:
    """Return long implicit Euler steps. They keep what the model conserves, such as its mass."""
    shifts = np.abs(np.linalg.eigvals(matrix)).max() * _SHIFTS
    try:
        return np.array([np.linalg.solve(s * np.eye(len(matrix)) - matrix, rates) for s in shifts])
    except np.linalg.LinAlgError:
        return np.empty((0, len(rates)))


def _unit_rows(matrix: Floats) -> tuple[Floats, Floats]:
    """Return a matrix whose rows are of one size, and the weights that made them so."""
    sizes = np.abs(matrix).sum(axis=1, keepdims=True)
    weights = 1 / np.where(sizes > 0, sizes, 1)
    return matrix * weights, weights


def _null_space(matrix: Floats, least: float) -> Floats:
    """Return orthonormal rows that the matrix takes to zero."""
    _, strengths, right = np.linalg.svd(matrix, full_matrices=len(matrix) < matrix.shape[1])
    return np.asarray(right[(strengths > least).sum() :])


class _Problem:
    """Equations, which are rows of the ports' values, in unknowns, which are their arguments."""

    def __init__(
        self,
        sim: Instance,
        free: Patterns,
        targets: Mapping[str, float] | None,
        hold: Patterns,
        drift: Patterns,
    ) -> None:
        module = sim._module
        n = count_states(module)
        moved = select_inputs(module, free, "free variables")
        goals: dict[Variable, Any] = {}
        for name, value in values.check_mapping(targets, "targets").items():
            for variable in select_reals(module, [name], "targets", module.names):
                goals[variable] = values.convert_number(variable, value)
        drifting = _states(module, drift, "drift")
        kept = drifting | _states(module, hold, "be held")

        self.sim = sim
        self.ports = Ports(sim, moved, list(goals))
        self.names = [variable.name for variable in (*state_variables(module), *moved)]
        self.goals: Floats = np.array([0.0] * n + list(goals.values()))
        self.rows = np.array([i for i in range(n + len(goals)) if i not in drifting], np.intp)
        self.columns = np.array([j for j in range(n + len(moved)) if j not in kept], np.intp)
        self.settling = np.array([i for i in range(n) if i not in kept], np.intp)
        self.is_angle = [module.names[self.names[j]].unit == "rad" for j in self.columns]
        self.is_unforced = not moved and not goals and kept == drifting
        self.first_scales = self.ports.scales(self.ports.point)

    def solve(self) -> dict[str, float]:
        """Try Newton's method from the current point, and from points along a relaxation."""
        point = relaxed = self.ports.point
        failures = []
        for count, length in enumerate(_RELAXATIONS):
            if count % 4 == 0:
                point, complaints = self._settle(point)
                if not complaints:
                    return dict(zip(self.names, self._nearest(point).tolist(), strict=True))
                failures.append(complaints)
            try:
                point = relaxed = self.move_to(self._relax(self.move_to(relaxed), length))
            except (Error, np.linalg.LinAlgError):
                break
        nearest = min(failures, key=len)
        raise Error(
            f"No steady state was found: {'; '.join(nearest[:3])}. Start nearer to one, free an "
            "input, or let the states that never stop, such as positions, drift."
        )

    def mark(self, point: Floats) -> Callable[[], None]:
        """Return what brings the instance back to where it is now, which is `point`."""
        saved, origin = self.sim._save(), self.sim._origin

        def undo() -> None:
            try:
                self.sim._load(saved)
            except Error:  # an FMU that has no snapshots
                self.move_to(point)
            self.sim._origin = origin

        return undo

    def _nearest(self, point: Floats) -> Floats:
        """Take back what the search has moved and the steady state leaves open.

        Temperatures, for one, matter while there is a flow, and so a search moves them.
        """
        start, columns = self.ports.point, self.columns
        scales = np.maximum(self.first_scales, np.abs(point))[columns]
        back = (start - point)[columns] / scales
        if not back.any():
            return point
        slopes = self._slopes(point)[:, columns] * scales
        loose = _null_space(_unit_rows(slopes[self.rows])[0], _OPEN)
        if not len(loose):
            return point
        step = loose @ back
        left, strengths, right = np.linalg.svd((sums := self._sums(slopes, scales)) @ loose.T)
        count = int((strengths > 1e-5).sum())
        missing = (sums @ (back - step @ loose)) @ left[:, :count]
        step = (step + (missing / strengths[:count]) @ right[:count]) @ loose
        if (length := np.abs(step).max()) < _TOLERANCE:
            return point

        aim, undo = point.copy(), self.mark(point)
        aim[columns] += step * scales
        found, complaints = self._settle(aim)
        if complaints or np.abs((found - aim)[columns] / scales).max() > length / 2:
            undo()
            return point
        return found

    def _sums(self, slopes: Floats, scales: Floats) -> Floats:
        """Return the sums of states that the model conserves, as rows over the scaled unknowns."""
        start, states = self.ports.point, self.settling
        first = self._slopes(start)[:, self.columns] * scales
        rates = np.nan_to_num(self.ports(start[None])).T
        matrix, weights = _unit_rows(np.hstack([slopes, first, rates])[states])
        shares = _null_space(matrix.T, 1e-7)
        shares[np.abs(shares) < 1e-7] = 0
        sums = np.zeros((len(shares), len(scales)))
        sums[:, : len(states)] = shares * weights.T * scales[: len(states)]
        return np.asarray(np.linalg.qr(sums.T)[0].T)

    def _settle(self, point: Floats) -> tuple[Floats, list[str]]:
        """Solve and write, again if the events that this causes make other equations hold."""
        for _ in range(5):
            point = self._newton(point)
            if complaints := self._complaints(point):
                break
            try:
                point = self.move_to(point)
            except Error as error:
                return point, [f"the model refuses the one that was tried ({error})"]
            if not (complaints := self._complaints(point)):
                break
        return point, complaints

    def _residuals(self, points: Floats) -> Floats:
        return self.ports(points).take(self.rows, axis=1) - self.goals.take(self.rows)

    def _slopes(self, point: Floats) -> Floats:
        return np.nan_to_num(rough_jacobian(self.ports, point, self.ports.scales(point)))

    def _newton(self, point: Floats) -> Floats:
        """Prefer short steps, so that what the equations leave open stays where it is."""
        for _ in range(_NEWTON_STEPS if self.rows.size and self.columns.size else 0):
            scales = self.ports.scales(point)
            slopes = self._slopes(point)[self.rows] * scales
            own, scales = slopes[:, self.columns], scales[self.columns]
            sizes = np.abs(own).sum(axis=1) + 1e-6 * np.abs(slopes).sum(axis=1)
            weights = 1 / np.where(sizes > 0, sizes, 1)
            residual = self._residuals(point[None])[0]
            if not 0 < (before := float(np.linalg.norm(residual * weights))) < math.inf:
                break
            steps = _damped_steps(own * weights[:, None], residual * weights)
            trials, lengths, gains = self._try(point, steps, weights, before)
            if not gains.max() > 1e-5 * before:
                break
            best = np.where(gains >= 0.9 * gains.max(), lengths, np.inf).argmin()
            chosen = trials[best]
            if self.is_unforced:  # Among many steady states, head for where the model would go.
                steps = _implicit_steps(own / scales[:, None], residual / scales)
                trials, others, more = self._try(point, steps, weights, before)
                more[others > 10 * lengths[best]] = 0
                if more.max(initial=0) > 0.3 * gains[best]:
                    chosen = trials[more.argmax()]
            point = chosen
        return point

    def _try(
        self, point: Floats, steps: Floats, weights: Floats, before: float
    ) -> tuple[Floats, Floats, Floats]:
        """Take shares of some steps. Return the points, the lengths, and the residual's fall."""
        scales = self.ports.scales(point)[self.columns]
        trials = np.tile(point, (len(_SHARES) * len(steps), 1))
        with np.errstate(all="ignore"):
            turns = np.abs(steps * scales * self.is_angle).max(axis=1, keepdims=True)
            steps = steps / np.maximum(turns / _LARGEST_TURN, 1)
            steps = (_SHARES[:, None, None] * steps).reshape(-1, len(self.columns))
            trials[:, self.columns] += steps * scales
            after = np.linalg.norm(self._residuals(trials) * weights, axis=1)
            return trials, np.linalg.norm(steps, axis=1), np.nan_to_num(before - after, nan=-np.inf)

    def _relax(self, point: Floats, length: float) -> Floats:
        states = self.settling
        matrix = np.eye(len(states)) / length - self._slopes(point)[np.ix_(states, states)]
        step = np.linalg.solve(matrix, self.ports(point[None])[0, states])
        trials = np.tile(point, (len(_SHARES), 1))
        trials[:, states] += _SHARES[:, None] * step
        moved: Floats = trials[np.isfinite(self.ports(trials)).all(axis=1).argmax()]
        return moved

    def move_to(self, point: Floats) -> Floats:
        """Write a point to the instance, and return where its events leave it."""
        self.sim.update({self.names[j]: float(point[j]) for j in self.columns})
        return np.array([self.sim[name] for name in self.names], dtype=np.float64)

    def _complaints(self, point: Floats) -> list[str]:
        """Describe the equations that do not hold, the furthest from it first."""
        residual = self._residuals(point[None])[0]
        if np.isnan(residual).any():
            return [f"the model has no value there ({self.ports.failure.rstrip('.')})"]
        slopes = np.abs(self._slopes(point)[self.rows])
        allowed = slopes @ (_TOLERANCE * self.first_scales + _ROUNDING * np.abs(point))
        excess = np.abs(residual) / (allowed + 1e-14)
        worst = np.argsort(-excess)[: (excess > 1).sum()]
        return [
            f"{self.ports.values[row]} stays at {self.goals[row] + miss:.6g}, not "
            f"{self.goals[row]:g}"
            for row, miss in zip(self.rows[worst], residual[worst], strict=True)
        ]
