"""Solving with the mass matrix, by recursion over the tree or with the matrix written out.

Both ways factor it as L D L'. `inward` applies the inverse of L, and `outward` that of L'.

The recursion takes each link off its parent as an articulated inertia, in linear time. It cannot
take a link whose speeds are tied to another's, nor those that carry one. These make the core, whose
matrix is written out. In the explicit formalism every link is in it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TypeAlias

from om2rt._mbs import algebra as al
from om2rt._mbs.algebra import Mat, Vec
from om2rt._mbs.graph import Value, is_zero
from om2rt._mbs.tree import Link, Posture

FORMALISMS = ("recursive", "explicit")

Sparse: TypeAlias = dict[int, Value]  # by the number of an independent freedom


def accumulate(target: Sparse, source: Mapping[int, Value], factor: Value = 1.0) -> None:
    for k, value in source.items():
        if not is_zero(term := value * factor):
            target[k] = target.get(k, 0.0) + term


class Factors:
    def __init__(
        self,
        posture: Posture,
        inertias: Mapping[Link, Mat],
        ratios: Sequence[Sparse],
        core: Collection[Link],
        extra: Sequence[tuple[Value, Sparse]],
        freeness: Callable[[int], Value],
    ) -> None:
        """`ratios` give each freedom's speed from the independent ones. Each (weight, row) of
        `extra` adds to the matrix of the core. A freedom whose `freeness` is zero is held still.
        """
        self._posture, self._links, self._freeness = posture, posture.tree.links, freeness
        self.pivots: Sparse = {}  # in the order of elimination
        self.inverses: Sparse = {}
        self.matrix: dict[int, Sparse] = {}  # of the core, on and below the diagonal
        self._columns = {link: self._merged(link, ratios) for link in self._links}
        self._gains: dict[Link, dict[int, Vec]] = {}
        self._lower: dict[int, Sparse] = {}

        carried, in_core = dict(inertias), set(core)
        for link in reversed(self._links):
            assert link.parent
            if link in in_core:
                in_core.add(link.parent)
                self._add_entries(link, carried[link])
            else:
                carried[link] = self._articulate(link, carried[link])
            if link.parent.parent:
                passed = posture.local(link).inertia_outward(carried[link])
                carried[link.parent] = tuple(map(al.add, carried[link.parent], passed))
        for weight, row in extra:
            for i, value in row.items():
                below = {j: other for j, other in row.items() if j <= i}
                accumulate(self.matrix[i], below, weight * value)
        self._factor_core()

    def _merged(self, link: Link, ratios: Sequence[Sparse]) -> dict[int, Vec]:
        columns: dict[int, Vec] = {}
        for k, column in zip(link.freedoms, self._posture.columns(link), strict=True):
            for speed, ratio in ratios[k].items():
                columns[speed] = al.add(columns.get(speed, al.STILL), al.scale(column, ratio))
        return columns

    def _invert(self, k: int, pivot: Value) -> Value:
        self.pivots[k], self.inverses[k] = pivot, self._freeness(k) * al.inverse(pivot)
        return self.inverses[k]

    def _articulate(self, link: Link, inertia: Mat) -> Mat:
        gains = self._gains[link] = {}
        for k, column in reversed(self._columns[link].items()):
            momentum = al.times(inertia, column)
            gain = al.scale(momentum, self._invert(k, al.dot(column, momentum)))
            moving = [i for i, x in enumerate(column) if not is_zero(x)]
            inertia = al.without(inertia, momentum, gain)
            if len(moving) == 1 and self._freeness(k) == 1.0:  # What cancels is made exact.
                (own,) = moving
                gain = (*gain[:own], al.inverse(column[own]), *gain[own + 1 :])
                inertia = tuple(
                    tuple(0.0 if own in (i, j) else x for j, x in enumerate(row))
                    for i, row in enumerate(inertia)
                )
            gains[k] = gain
        return inertia

    def _add_entries(self, link: Link, inertia: Mat) -> None:
        """Add what the inertia that a link carries gives between it and the links that carry it."""
        for i, column in self._columns[link].items():
            self.matrix.setdefault(i, {})
            force, other = al.times(inertia, column), link
            while other.parent:
                for j, axis in self._columns[other].items():
                    if other is not link or j <= i:
                        twice = 2.0 if other is not link and i == j else 1.0
                        row = self.matrix.setdefault(max(i, j), {})
                        accumulate(row, {min(i, j): al.dot(axis, force)}, twice)
                if other.parent.parent:
                    force = self._posture.local(other).force_outward(force)
                other = other.parent

    def _factor_core(self) -> None:
        """Eliminate from the leaves, which in a tree fills nothing in."""
        rest = {i: dict(row) for i, row in self.matrix.items()}
        for k in sorted(rest, reverse=True):
            row = rest.pop(k)
            inverse = self._invert(k, row.pop(k, 0.0))
            self._lower[k] = {i: value * inverse for i, value in row.items()}
            for i, gain in self._lower[k].items():
                accumulate(rest[i], {j: value for j, value in row.items() if j <= i}, -gain)

    def inward(self, efforts: Sparse, forces: Mapping[Link, Vec] | None = None) -> Sparse:
        """Take efforts on the speeds, and forces on the links, to what each pivot has to move."""
        left = self.gathered(efforts, forces or {})
        for k, gains in self._lower.items():
            accumulate(left, gains, -left.get(k, 0.0))
        return {k: value for k, value in left.items() if not is_zero(value)}

    def gathered(self, efforts: Sparse, forces: Mapping[Link, Vec]) -> Sparse:
        """For the core, this is the right-hand side that goes with `matrix`."""
        left, carried = dict(efforts), dict(forces)
        for link in reversed(self._links):
            force = carried.get(link, al.STILL)
            if al.is_null(force) and left.keys().isdisjoint(self._columns[link]):
                continue
            for k, column in reversed(self._columns[link].items()):
                left[k] = left.get(k, 0.0) + al.dot(column, force)
                if link in self._gains:
                    force = al.sub(force, al.scale(self._gains[link][k], left[k]))
            if link.parent and link.parent.parent:
                passed = self._posture.local(link).force_outward(force)
                carried[link.parent] = al.add(carried.get(link.parent, al.STILL), passed)
        return left

    def outward(self, left: Sparse) -> Sparse:
        """Turn the result of `inward` into accelerations."""
        found = {k: left.get(k, 0.0) * inverse for k, inverse in self.inverses.items()}
        for k, gains in reversed(self._lower.items()):
            found[k] = found[k] - al.dot([*gains.values()], [found[i] for i in gains])
        moved: dict[Link | None, Vec] = {}
        for link in self._links if self._gains else ():
            motion = self._posture.local(link).motion_inward(moved.get(link.parent, al.STILL))
            for k, column in self._columns[link].items():
                if link in self._gains:
                    found[k] = found[k] - al.dot(self._gains[link][k], motion)
                motion = al.add(motion, al.scale(column, found[k]))
            moved[link] = motion
        return found
