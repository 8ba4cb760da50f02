"""The conditions of loops in numbers, and Newton's method for them."""

from __future__ import annotations

import functools
import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from om2rt._errors import Error
from om2rt._mbs import algebra as al
from om2rt._mbs import parts as p
from om2rt._mbs.description import label
from om2rt._mbs.expressions import lower
from om2rt._mbs.graph import Graph, Substitution, Tangent, Value, gradient
from om2rt._mbs.printing import compiled
from om2rt._mbs.rows import loop_rows, rolling_rows, typical_length
from om2rt._mbs.tolerant import rank_of
from om2rt._mbs.tree import Motion, Posture, Tree

CLOSED = 1e-9  # of the typical length


class Closure:
    """The conditions that some parts set, as a function of one number for each freedom."""

    def __init__(self, tree: Tree, parts: Iterable[p.Part]) -> None:
        self.tree, graph = tree, Graph()
        self.length = typical_length(tree.description)
        q = {name: graph.leaf(name) for name in tree.coordinates()}
        v = [graph.leaf(freedom.v) for freedom in tree.freedoms]
        time, rates = graph.leaf("time"), tree.rates(q, dict(enumerate(v)))
        rate = Tangent({q[name]: value for name, value in rates.items()} | {time: 1.0})
        posture = Posture(tree, q)
        motion = functools.cache(lambda: Motion(posture, v, [0.0] * len(v)))
        known: dict[str, Value] = {**tree.description.defaults, **q, "time": time}
        rows: list[tuple[p.Part, Value | None, Value]] = []
        for part in parts:
            if isinstance(part, p.Transmission):
                follower = q[tree.freedoms[tree.index(part.follower)].q]
                error = follower - lower(part.value, known.__getitem__)
                rows.append((part, error, rate(error)))
            elif isinstance(part, p.Loop):
                rows += [
                    (part, r.error, r.rate) for r in loop_rows(posture, part, self.length, rate)
                ]
            elif isinstance(part, p.Rolling):
                rows += [(part, r.error, r.rate) for r in rolling_rows(motion(), part, self.length)]
        self.parts = [part for part, _, _ in rows]
        self.holonomic = np.array([error is not None for _, error, _ in rows], bool)
        at_rest = Substitution(dict.fromkeys(v, 0.0))
        values = [x for _, error, speed in rows for x in (error or 0.0, at_rest(speed))]
        column = {leaf: k for k, leaf in enumerate(v)}
        self.places: tuple[list[int], list[int]] = ([], [])
        for i, (_, _, speed) in enumerate(rows):
            for leaf, entry in gradient(speed, v).items():
                self.places[0].append(i)
                self.places[1].append(column[leaf])
                values.append(entry)
        self._function = compiled(values, [*q, "time"])
        # Translations are counted in typical lengths.
        self.scales = np.array([self.length if f.kind == "T" else 1.0 for f in tree.freedoms])

    def evaluate(self, x: Any) -> tuple[Any, Any, Any]:
        """Return the errors, their rates at rest, and the Jacobian by the scaled speeds."""
        q, count = self.tree.placed(x), len(self.parts)
        try:
            values = self._function([*(q[name] for name in self.tree.coordinates()), 0.0])
        except (ValueError, ArithmeticError):
            values = [1e30] * 2 * count + [0.0] * len(self.places[0])
        jacobian = np.zeros((count, len(x)))
        jacobian[self.places] = values[2 * count :]
        both = np.reshape(values[: 2 * count], (count, 2))
        return both[:, 0], both[:, 1], jacobian * self.scales

    def close(self, x: Any, held: Collection[int]) -> tuple[Any, Any]:
        """Return the nearest pose that closes the loops, or gets closest, and its errors."""
        free = np.array([k not in held for k in range(len(x))], bool)
        errors, _, jacobian = self.evaluate(x)
        for _ in range(200):
            size = float(np.linalg.norm(errors))
            if size < 1e-14 or not free.any():
                break
            step = np.zeros(len(x))
            for k in self.tree.balls:
                jacobian[:, k : k + 3] = jacobian[:, k : k + 3] @ _spin_by_vector(x[k : k + 3])
            # Damping that fades with the error lets a rank be lost at the solution.
            u, s, vt = np.linalg.svd(jacobian[self.holonomic][:, free], full_matrices=False)
            gains = s / (s * s + min(size, 1.0) ** 2 * 0.01) * (s > 1e-9)
            step[free] = -vt.T @ (gains * (u.T @ errors[self.holonomic]))
            step /= max(1.0, 2 * np.abs(step).max())
            for share in 0.5 ** np.arange(8):
                trial = x + share * step * self.scales
                found = self.evaluate(trial)
                if np.linalg.norm(found[0]) < size * (1 - 1e-6):
                    break
            else:
                break
            x, (errors, _, jacobian) = trial, found
        return x, errors

    def refusal(self, errors: Any, when: str, advice: str) -> Error | None:
        if np.abs(errors).max(initial=0) < CLOSED:
            return None
        part = self.parts[int(np.abs(errors).argmax())]
        gap = np.linalg.norm(errors[[each is part for each in self.parts]]) * self.length
        return Error(
            f"Cannot close {label(part)} {when}: a gap of about {gap:.3g} remains. {advice}"
        )

    def motions(self, x: Any, *, of_speeds: bool = False) -> Any:
        """Return a basis of the scaled motions that are allowed, with a row for each freedom."""
        jacobian = self.evaluate(x)[2][self.holonomic | of_speeds]
        return (
            np.linalg.svd(jacobian)[2][rank_of(jacobian) :].T if jacobian.size else np.eye(len(x))
        )


def _spin_by_vector(vector: Any) -> Any:
    """Return the matrix from the rate of a rotation vector to the spin, in the turning axes."""
    angle, across = max(float(np.linalg.norm(vector)), 1e-6), np.array(al.skew(tuple(vector)))
    first, second = (1 - math.cos(angle)) / angle**2, (angle - math.sin(angle)) / angle**3
    return np.eye(3) - first * across + second * across @ across


def follow(
    closure: Closure, x: Any, target: Mapping[int, float], held: Collection[int], when: str
) -> Any:
    """Move some freedoms in steps so short that the others stay on their branch."""
    moving, x = list(target), x.copy()
    origin, way = x[moving], np.array([*target.values()]) - x[moving]
    count = np.abs(way / closure.scales[moving]).max(initial=0) / 0.1 if closure.parts else 0
    last = x
    for share in np.linspace(0, 1, min(int(count), 400) + 2)[1:]:
        x, last = 2 * x - last, x  # Going straight on leads through a crossing of branches.
        x[moving] = origin + share * way
        x, errors = closure.close(x, held)
        if refusal := closure.refusal(errors, when, "The mechanism does not reach that far."):
            raise refusal
    return x
