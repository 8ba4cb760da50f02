"""Closing a mechanism's loops in numbers, at the defaults of its parameters."""

from __future__ import annotations

import functools
import graphlib
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from om2rt._errors import Error, nearest
from om2rt._mbs import closed_form
from om2rt._mbs import parts as p
from om2rt._mbs.closure import CLOSED, Closure, follow
from om2rt._mbs.description import Description, label
from om2rt._mbs.expressions import lower, names_in
from om2rt._mbs.rows import loop_rows
from om2rt._mbs.tolerant import RANK_TOLERANCE, rank_of
from om2rt._mbs.tree import Posture, Tree

Explicit = p.Loop | p.Transmission | p.Tabulation


@dataclass(frozen=True)
class Coordinate:
    name: str
    unit: str
    start: float
    limits: tuple[float, float] | None
    independent: bool


@dataclass(frozen=True)
class Pose:
    """A mechanism with its loops closed. A spherical joint's coordinates are a rotation vector."""

    coordinates: dict[str, float]
    bodies: dict[str, tuple[Any, Any]]  # the position, and the matrix from its axes to the world's


def explicit_parts(tree: Tree) -> list[tuple[Explicit, list[int]]]:
    """Return the parts that give some freedoms from others, with those, in an order that works."""
    description = tree.description
    by_name = {name: k for k in range(len(tree.freedoms)) for name in tree.coordinates([k])}
    found: dict[str, tuple[Explicit, list[int]]] = {}
    reads: dict[str, set[int]] = {}
    for part in description.parts:
        if isinstance(part, p.Transmission):
            gives = [tree.index(part.follower)]
            reads[part.name] = {by_name[name] for name in names_in(part.value) if name in by_name}
        elif isinstance(part, p.Tabulation):
            loops = [description.find(p.Loop, name, "") for name in part.loops]
            reads[part.name] = {tree.index(span.freedom) for span in part.ranges}
            gives = sorted({k for x in loops for k in tree.between(x.a, x.b)} - reads[part.name])
        elif isinstance(part, p.Loop) and part.solve:
            gives, path = list(map(tree.index, part.solve)), tree.between(part.a, part.b)
            for k in set(gives).difference(path):
                raise Error(
                    f"The loop {part.name} cannot give {tree.freedoms[k].q}: it is not in it."
                )
            reads[part.name] = set(path).difference(gives)
        else:
            continue
        found[part.name] = part, gives
    giver: dict[int, str] = {}
    for name, k in ((name, k) for name, (_, gives) in found.items() for k in gives):
        if k in giver:
            raise Error(f"{tree.freedoms[k].q} is given by {giver[k]} and by {name}. Drop one.")
        giver[k] = name
    needs = {name: sorted({giver[k] for k in reads[name] if k in giver}) for name in found}
    try:
        return [found[name] for name in graphlib.TopologicalSorter(needs).static_order()]
    except graphlib.CycleError as error:
        raise Error(
            f"{' and '.join(error.args[1][1:])} cannot be solved in turn: each needs the result of "
            "another, or its own. Make a loop a constraint, or tabulate the loops together."
        ) from None


class Assembler:
    """Finds the start of a mechanism, and poses for other values of its coordinates."""

    def __init__(self, description: Description) -> None:
        self.tree = tree = Tree(description, description.defaults.__getitem__)
        self.closure = Closure(tree, description.parts)
        self.explicit = explicit_parts(tree)
        self.dependent = {k for _, gives in self.explicit for k in gives}
        declared = (
            p.Freedom(j.name, i) for j in description.all(p.Joint) for i in range(len(j.starts))
        )
        self._declared = list(map(tree.index, declared))
        self.given = [k for k in self._declared if tree.freedoms[k].start.q is not None]
        self.start = self._assemble(np.array(tree.guess()))
        self._check_wheels()

    def _check_wheels(self) -> None:
        posture = Posture(self.tree, self.tree.placed(self.start))
        for part in self.tree.description.all(p.Rolling):
            if part.axis:
                axle = posture.relative(part.wheel, part.ground).outward(
                    self.tree.vector(part.axis)
                )
                if abs(np.dot(np.array(axle), np.array(self.tree.vector(part.normal)))) > 1 - 1e-9:
                    raise Error(
                        f"The wheel of {part.name} lies flat at the start: its axis is along the "
                        "normal of the ground. Give its axle as axis=, and what is up as normal=."
                    )

    def _names(self, freedoms: Iterable[int]) -> str:
        names = [self.name(k) for k in freedoms]
        return ", ".join(names[:8]) + ", ..." * (len(names) > 8)

    def name(self, k: int) -> str:
        """Return a freedom's name as a coordinate of `Pose`."""
        return ".q".join(self.tree.freedoms[k].v.rsplit(".v", 1))

    def _assemble(self, guess: Any) -> Any:
        tables = self.tree.description.all(p.Tabulation)
        held = {*self.given, *(self.tree.index(s.freedom) for t in tables for s in t.ranges)}
        random = np.random.default_rng(0)
        tried, loose = [], np.zeros(len(guess))
        # From a stretched or folded guess no direction leads downhill, so some others are tried.
        for spread in (0, 0.1, 0.3, 1, 1, 2, 2):
            x = self._solved(guess + spread * random.normal(size=len(guess)) * loose)
            x[self.given] = guess[self.given]
            tried.append(self.closure.close(x, held))
            if not self.closure.refusal(tried[-1][1], "", ""):
                return tried[-1][0]
            loose = np.maximum(loose, self._loose(tried[-1][1], held))
        errors = min((errors for _, errors in tried), key=np.linalg.norm)
        kept = f"with the q of {self._names(self.given)}" if self.given else "at the start"
        advice = "Check its points and lengths, and give its joints a guess= near the pose you mean"
        raise self.closure.refusal(errors, kept, advice + ", in the place of q=" * bool(held) + ".")  # type: ignore[misc]

    def _loose(self, errors: Any, held: Collection[int]) -> Any:
        """Only the loops that are open get other guesses, so that the rest keep their branches."""
        parts = self.closure.parts
        failed = {id(parts[i]) for i in np.flatnonzero(~(np.abs(errors) < CLOSED))}
        involved = np.zeros(len(self.tree.freedoms))
        for row, k in zip(*self.closure.places, strict=True):
            involved[k] = involved[k] or id(parts[row]) in failed
        involved[list(held)] = 0
        return involved * self.closure.scales

    def _solved(self, x: Any) -> Any:
        """Solve what has a closed form, on the branch that is nearest."""
        x = x.copy()
        for part, gives in self.explicit:
            if isinstance(part, p.Transmission):
                known = {
                    **self.tree.description.defaults,
                    **self.tree.placed(x),
                    "time": 0.0,
                }
                x[gives] = np.nan_to_num(lower(part.value, known.__getitem__))  # type: ignore[arg-type]
            elif isinstance(part, p.Loop) and (found := self._branches(part, x)):
                x = min(found.values(), key=lambda y: self._distance(x, y))
        return x

    def _distance(self, x: Any, y: Any) -> tuple[int, float]:
        """A slide that changes its sign is further off than any turn."""
        slides = np.array([freedom.kind == "T" for freedom in self.tree.freedoms])
        return int((slides & (x * y < 0)).sum()), float(
            np.linalg.norm((y - x) / self.closure.scales)
        )

    def _branches(self, loop: p.Loop, x: Any) -> dict[int, Any]:
        """Return the poses of the closed-form solutions that do close a loop, by number."""
        found = {}
        for i, amounts in enumerate(closed_form.solutions(self.tree, self.tree.placed(x), loop)):
            y = x.copy()
            for amount in amounts:
                y[amount.screw.freedom] = amount.near(float(x[amount.screw.freedom]))
            posture = Posture(self.tree, self.tree.placed(y))
            rows = loop_rows(posture, loop, self.closure.length, lambda error: 0.0)
            if np.isfinite(y).all() and all(abs(row.error) < CLOSED for row in rows):  # type: ignore[arg-type]
                found[i] = y
        return found

    def branch(self, loop: p.Loop) -> int:
        """Return the number of the solution that gives the start, and closes the loop near it."""
        fitting = self._branches(loop, self.start)
        numbers = {i for i, x in fitting.items() if np.abs(x - self.start).max() < 1e-6}
        for x in self.samples:
            numbers &= self._branches(loop, x).keys()
        gives = list(map(self.tree.index, loop.solve))
        rows = self.closure.evaluate(self.start)[2][[part is loop for part in self.closure.parts]]
        if numbers and rank_of(rows[:, gives]) == rank_of(rows) == len(gives):
            return min(numbers)
        raise Error(
            f"The loop {loop.name} has no closed form for {self._names(gives)} at the start. There "
            "is one for a rod and one coordinate, for a pin and two in its plane, and for a ball "
            "and three, of which two make a universal joint. It must not start stretched or "
            "folded. Cut it at such a place, or leave solve= out."
        )

    @functools.cached_property
    def samples(self) -> list[Any]:
        """Some poses near the start, which show what holds in general."""
        random, found = np.random.default_rng(1), []
        basis = self.closure.motions(self.start)
        for _ in range(3):
            step = basis @ random.normal(size=basis.shape[1]) * 0.03
            x, errors = self.closure.close(self.start + step * self.closure.scales, ())
            if not self.closure.refusal(errors, "", ""):
                found.append(x)
        return found or [self.start]

    def independent(self, wanted: Sequence[int], *, of_speeds: bool = False) -> list[int]:
        """Choose freedoms that determine the others: the wanted first, then the first declared."""
        if not self.closure.parts:
            return list(self._declared)
        rest, chosen = self.closure.motions(self.start, of_speeds=of_speeds), []
        others = [k for k in self._declared if k not in self.dependent]
        for _ in range(rest.shape[1]):
            sizes = np.linalg.norm(rest, axis=1)
            good = [k for k in wanted if sizes[k] > 10 * RANK_TOLERANCE]
            good += [k for k in others if sizes[k] > max(0.1 * sizes[others].max(), RANK_TOLERANCE)]
            chosen.append(good[0] if good else int(sizes.argmax()))
            unit = rest[chosen[-1]] / sizes[chosen[-1]]
            rest = rest - np.outer(rest @ unit, unit)
        return chosen

    def speeds(self) -> tuple[Any, list[int]]:
        """Return the speeds at the start, and the freedoms whose speeds determine them."""
        starts, scales = [f.start for f in self.tree.freedoms], self.closure.scales
        given = [k for k in self._declared if starts[k].v is not None]
        v = np.array([self.tree.description.number(s.v or 0.0) for s in starts]) / scales
        held = self.independent(given, of_speeds=True)
        free = sorted(set(range(len(v))).difference(held, given))
        _, at_rest, jacobian = self.closure.evaluate(self.start)
        if free:
            v[free] = np.linalg.lstsq(jacobian[:, free], -(at_rest + jacobian @ v), rcond=1e-9)[0]
        errors = np.abs(at_rest + jacobian @ v)
        if errors.max(initial=0) > 1e-6 * (1 + np.abs(v).max(initial=0)):
            raise Error(
                f"The speeds at the start of {self._names(given)} do not fit "
                f"{label(self.closure.parts[int(errors.argmax())])}. Give v= to fewer of them."
            )
        return np.where(np.abs(v) < 1e-14, 0.0, v) * scales, held

    @functools.cached_property
    def coordinates(self) -> list[Coordinate]:
        free, found = set(self.independent([k for k in self.given if k not in self.dependent])), []
        for k in self._declared:
            freedom = self.tree.freedoms[k]
            unit, start = "m" if freedom.kind == "T" else "rad", float(self.start[k])
            found.append(Coordinate(self.name(k), unit, start, freedom.start.limits, k in free))
        return found

    def pose(self, values: Mapping[str, float], near: Pose | None = None) -> Pose:
        """Move to some coordinates from an earlier pose, or the start, with the loops closed."""
        index = {self.name(k): k for k in self._declared}
        for name, value in values.items():
            if name not in index:
                raise Error(f"There is no coordinate {name}.{nearest(str(name), index)}")
            if isinstance(value, str) or not math.isfinite(value):
                raise Error(f"{name} must be a finite number, not {value!r:.60}.")
        x = self.start.copy()
        for name, value in near.coordinates.items() if near else ():
            x[index[name]] = value
        target = {index[name]: float(value) for name, value in values.items()}
        standing = [index[c.name] for c in self.coordinates if c.independent]
        held = {*target, *self.independent([*target, *standing])}
        x = follow(self.closure, x, target, held, f"at this value of {self._names(target)}")
        posture = Posture(self.tree, self.tree.placed(x))
        poses = {b.name: posture.pose(b.frame()) for b in self.tree.description.all(p.Body)}
        return Pose(
            {name: float(x[k]) for name, k in index.items()},
            {name: (np.array(pose.origin), np.array(pose.axes)) for name, pose in poses.items()},
        )
