"""The accelerations of a mechanism under its loads and constraints, and the cure for drift."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from om2rt._errors import Error
from om2rt._mbs import algebra as al
from om2rt._mbs import parts as p
from om2rt._mbs.algebra import Mat, Vec
from om2rt._mbs.assembly import Assembler
from om2rt._mbs.coordinates import Coordinates
from om2rt._mbs.formalisms import Factors, Sparse, accumulate
from om2rt._mbs.graph import Graph, Substitution, Tangent, Value, call, leaves, select, total
from om2rt._mbs.rows import Row, loop_rows, rolling_rows
from om2rt._mbs.tolerant import TolerantSolver, find_groups, gram, rank_of
from om2rt._mbs.tree import Link, Motion, Posture

# A model with constraints first closes its loops with the given starts held, then does the same for
# the speeds, and then runs.
STAGE = "mbs_stage"
POSITIONS, SPEEDS, RUNNING = 2, 1, 0

_SMALLEST_PIVOT = 1e-7  # of a typical one; it is the square of a distance from a singular position
_NEAR_PIVOT = 1e-2
_WIDEST_MASSES = 1e3  # how far the masses may spread the pivots of the constraints
_LONGEST_MOVE = 0.3  # in one step of Newton's method, in radians or typical lengths


@dataclass(frozen=True)
class Projection:
    """One step of Newton's method toward the constraints, by the least kinetic energy."""

    changes: dict[str, Value]  # by state
    gaps: dict[str, Value]  # by loop: the square of its error, in radians and typical lengths
    slip: Value  # the same for the rates, relative to the speeds
    size: Value  # the same for the changes


class Dynamics:
    def __init__(
        self,
        coordinates: Coordinates,
        posture: Posture,
        assembler: Assembler,
        graph: Graph,
        held: tuple[Collection[int], Collection[int]],
        formalism: str,
    ) -> None:
        """`held` are the freedoms that keep their start: for the positions, and for the speeds."""
        self._coordinates, self._posture, self._assembler = coordinates, posture, assembler
        self._tree = tree = posture.tree
        self._graph, self._held = graph, held
        self._stage = graph.leaf(STAGE)
        self._length = assembler.closure.length
        lift = al.scale(tree.vector(tree.description.gravity), -1.0)
        self._coasting = Motion(posture, coordinates.v, coordinates.bias, lift)
        self._inertias = {link: self._inertia(link) for link in tree.links}
        self._samples = [self._numbers(assembler.start)]

        self.rows = self._rows()
        self._binding: list[Row] = []
        self._jacobian: list[Sparse] = []
        solved = {name for table in tree.description.all(p.Tabulation) for name in table.loops}
        for row in self.rows:
            is_solved = row.part.name in solved or (isinstance(row.part, p.Loop) and row.part.solve)
            if not is_solved and (entries := coordinates.jacobian(row.rate)):
                self._binding.append(row)
                self._jacobian.append(entries)

        tied = {i for k in assembler.dependent for i in (k, *coordinates.ratios[k])}
        core = tree.links if formalism == "explicit" else [tree.freedoms[k].link for k in tied]
        self._weight: Value = 0.0
        self._factor(core)
        if self._binding:
            self._samples += map(self._numbers, assembler.samples)
            if self._massless() is not None or self._spread() > _WIDEST_MASSES:
                # Adding the constraints to the masses changes no motion that obeys them.
                self._weight = total(map(self._heft, tree.links))
                self._factor(
                    [*core, *(tree.freedoms[k].link for row in self._jacobian for k in row)]
                )
        if (culprit := self._massless()) is not None:
            raise self._massless_error(culprit)
        if self._binding:
            self._solver = self._constraint_solver()

    def _inertia(self, link: Link) -> Mat:
        inertia: Mat = (al.STILL,) * 6
        for body in link.bodies:
            inertia = tuple(map(al.add, inertia, self._tree.inertia(body)))
        return inertia

    def _heft(self, link: Link) -> Value:
        inertia = self._inertias[link]
        return total(inertia[i][i] for i in range(3)) + inertia[3][3] * self._length**2

    def _numbers(self, x: object) -> Substitution:
        description, graph = self._tree.description, self._graph
        values = {**self._tree.placed(x), "time": 0.0, STAGE: RUNNING}
        values |= description.declared_defaults() | dict.fromkeys(description.inputs, 0.0)
        return Substitution({graph.leaf(name): value for name, value in values.items()})

    @property
    def samples(self) -> list[Substitution]:
        """Evaluate what depends only on the pose, at the start and near it."""
        return [self._samples[0], *map(self._numbers, self._assembler.samples)]

    def _rows(self) -> list[Row]:
        rows: list[Row] = []
        for part in self._tree.description.parts:
            if isinstance(part, p.Loop):
                rows += loop_rows(self._posture, part, self._length, self._coordinates.rate)
            elif isinstance(part, p.Rolling):
                rows += rolling_rows(self._coasting, part, self._length)
        return rows

    def _in_stage(self, stage: int) -> Value:
        is_it = call(
            "and", call("<", stage - 0.5, self._stage), call("<", self._stage, stage + 0.5)
        )
        return select(is_it, 1.0, 0.0)

    def _factor(self, core: Collection[Link]) -> None:
        def freeness(k: int) -> Value:
            stages = zip((POSITIONS, SPEEDS), self._held, strict=True)
            return 1.0 - total(
                self._in_stage(s) for s, held in stages if k in held and self._binding
            )

        extra = [(self._weight, row) for row in self._jacobian if self._weight != 0.0]
        ratios = self._coordinates.ratios
        self.factors = Factors(self._posture, self._inertias, ratios, core, extra, freeness)
        self._reduced = [self.factors.inward(row) for row in self._jacobian]
        self._coupling = gram(self._reduced, self.factors.inverses)

    def _massless(self) -> int | None:
        """Return a freedom that moves no mass at the start, if there is one."""
        numbers = self._samples[0]
        carried = {link: numbers.number(self._heft(link)) for link in self._tree.links}
        for link in reversed(self._tree.links):
            if link.parent in carried:
                carried[link.parent] += carried[link]
        for k, pivot in self.factors.pivots.items():
            size = numbers.number(pivot) * self._assembler.closure.scales[k] ** 2
            if not size > 1e-13 * carried[self._tree.freedoms[k].link]:
                return k
        return None

    def _follows_input(self, link: Link) -> bool:
        return any(x.name in self._tree.description.inputs for x in leaves([self._heft(link)]))

    def _massless_error(self, k: int) -> Error:
        freedom = self._tree.freedoms[k]
        joint = freedom.link.joint
        need = "a mass" if freedom.kind == "T" else "an inertia about that axis"
        return Error(
            f"The branch from the body {joint.child.body} is massless for "
            f"{self._assembler.name(k)} "
            f"of the joint {joint.name}, so it has no acceleration. Give it {need}, or take that "
            "freedom away. Two axes that coincide at the start have the same effect."
            + " Inputs count as zero here."
            * any(map(self._follows_input, self._tree.links))
        )

    def matrices(self, rows: Sequence[Sparse], samples: Sequence[Substitution]) -> list[np.ndarray]:
        """Evaluate a Jacobian at some poses, for speeds in radians and typical lengths."""
        scales, found = self._assembler.closure.scales, []
        for numbers in samples:
            found.append(np.zeros((len(rows), len(scales))))
            for i, row in enumerate(rows):
                found[-1][i, list(row)] = [numbers.number(x) * scales[k] for k, x in row.items()]
        return [matrix for matrix in found if np.isfinite(matrix).all()]

    def _sampled(self) -> Iterator[tuple[Substitution, np.ndarray, np.ndarray]]:
        """Give the Jacobian of the constraints, and their matrix, at each pose of the samples."""
        for numbers in self._samples:
            coupling = np.zeros((len(self._coupling),) * 2)
            for i, row in enumerate(self._coupling):
                coupling[i, list(row)] = coupling[list(row), i] = [
                    *map(numbers.number, row.values())
                ]
            for jacobian in self.matrices(self._jacobian, [numbers]):
                if np.isfinite(coupling).all():
                    yield numbers, jacobian, coupling

    def _spread(self) -> float:
        """Return how much the masses add to the condition of the constraints."""
        spreads = [1.0]
        for _, jacobian, coupling in self._sampled():
            u, s, _ = np.linalg.svd(jacobian, full_matrices=False)
            basis = (u / np.maximum(s, 1e-100))[:, : rank_of(jacobian)]
            if len(sizes := np.linalg.eigvalsh(basis.T @ coupling @ basis)):
                spreads.append(float(sizes[-1] / max(sizes[0], 1e-100)))
        return max(spreads)

    def _constraint_solver(self) -> TolerantSolver:
        """The floor of a pivot comes from its loop's matrix, and then follows the masses."""
        sampled, floors = list(self._sampled()), []
        for _, members in itertools.groupby(enumerate(self._binding), lambda x: x[1].part.name):
            rows = [i for i, _ in members]
            moved = sorted({k for i in rows for k in self._reduced[i]})
            mobility = total(al.inverse(self.factors.pivots[k]) for k in moved)
            share = 1e-100
            for numbers, jacobian, coupling in sampled:
                sizes = np.linalg.eigvalsh(coupling[np.ix_(rows, rows)])[::-1]
                if rank := rank_of(jacobian[rows]):  # A short link is no singular position.
                    floor = min(_SMALLEST_PIVOT * sizes.sum(), 1e-4 * sizes[rank - 1])
                    share = max(share, float(floor) / numbers.number(mobility))
            # Rolling must not keep the given positions from closing.
            off = 1e100 * self._in_stage(POSITIONS)
            floors += [share * mobility + off * (self._binding[i].error is None) for i in rows]
        groups = find_groups(self.matrices(self._jacobian, self._samples))
        return TolerantSolver(self._coupling, groups, floors)

    def _obeying(self, left: Sparse, offsets: Sequence[Value]) -> Sparse:
        """Finish a solve so that the Jacobian times the result, plus `offsets`, is zero."""
        if self._binding:
            free = {k: value * self.factors.inverses[k] for k, value in left.items()}
            misses = [
                offset + total(x * free[k] for k, x in row.items() if k in free)
                for row, offset in zip(self._reduced, offsets, strict=True)
            ]
            left = dict(left)
            for i, multiplier in self._solver.solve(misses).items():
                accumulate(left, self._reduced[i], -multiplier)
        return self.factors.outward(left)

    def accelerations(self, efforts: Sparse, forces: Mapping[str, Vec]) -> Sparse:
        """Return those of the independent freedoms, for efforts on any, and forces on bodies."""
        coasting, driving = self._coasting, {}
        for link in self._tree.links:
            motion = coasting.velocity[link], coasting.acceleration[link]
            driving[link] = al.scale(al.inertial_force(self._inertias[link], *motion), -1.0)
            for body in link.bodies:
                driving[link] = al.add(driving[link], forces.get(body.name, al.STILL))
        reduced: Sparse = {}
        for k, effort in efforts.items():
            accumulate(reduced, self._coordinates.ratios[k], effort)
        offsets = self._offsets() if self._binding else []
        for row, offset in zip(self._jacobian, offsets, strict=True):
            accumulate(reduced, row, -self._weight * offset)
        self.right_side = self.factors.gathered(reduced, driving)
        return self._obeying(self.factors.inward(reduced, driving), offsets)

    def _changed(self, way: Sparse) -> list[Value]:
        """Return how the rate of each constraint changes when the pose moves some way."""
        coordinates = self._coordinates
        moves = self._tree.rates(coordinates.q, way)
        tangent = Tangent({coordinates.states[name]: move for name, move in moves.items()})
        return [tangent(row.rate) if isinstance(row.part, p.Loop) else 0.0 for row in self._binding]

    @functools.cached_property
    def _corrections(self) -> tuple[Sparse, Sparse]:
        """The changes of pose and of speed that meet the constraints, to first order."""
        moves = self._obeying({}, [row.error or 0.0 for row in self._binding])
        changes = zip(self._binding, self._changed(moves), strict=True)
        return moves, self._obeying({}, [row.rate + change for row, change in changes])

    def _offsets(self) -> list[Value]:
        """Return the second derivatives of the constraints at steady speeds.

        Near a singular position they magnify any drift, until the motion turns off into the other
        branch. So there they are taken at the corrected speeds.
        """
        is_near = self._solver.has_pivot_below(_NEAR_PIVOT / _SMALLEST_PIVOT)
        return [
            self._coordinates.rate(row.rate) + select(is_near, 2.0 * change, 0.0)
            for row, change in zip(self._binding, self._changed(self._corrections[1]), strict=True)
        ]

    def projection(self) -> Projection | None:
        if not self._binding:
            return None
        coordinates, scales = self._coordinates, self._assembler.closure.scales

        def square(values: Mapping[int, Value]) -> Value:
            return total(x * x * float(scales[k]) ** -2 for k, x in values.items())

        moves, kicks = self._corrections
        share = _LONGEST_MOVE / call("sqrt", call("max", square(moves), _LONGEST_MOVE**2))
        changes = self._tree.rates(coordinates.q, {k: x * share for k, x in moves.items()})
        placed = 1.0 - self._in_stage(POSITIONS)
        changes |= {self._tree.freedoms[k].v: kick * placed for k, kick in kicks.items()}
        gaps: dict[str, Value] = {}
        for row in self._binding:
            error = 0.0 if row.error is None else row.error
            gaps[row.part.name] = gaps.get(row.part.name, 0.0) + error * error
        pace = al.inverse(1.0 + square(coordinates.speeds))
        slip = total(row.rate * row.rate for row in self._binding) * pace
        return Projection(changes, gaps, slip, square(moves) + square(kicks) * pace * placed)
