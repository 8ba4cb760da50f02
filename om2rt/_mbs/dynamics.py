"""The accelerations of a mechanism under its loads and constraints, and the cure for drift."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from om2rt._errors import Error
from om2rt._mbs import algebra as al
from om2rt._mbs import parts as p
from om2rt._mbs.algebra import Mat, Vec
from om2rt._mbs.assembly import Assembler
from om2rt._mbs.coordinates import Coordinates
from om2rt._mbs.formalisms import Factors, Sparse, accumulate
from om2rt._mbs.graph import Graph, Substitution, Value, call, select, total
from om2rt._mbs.rows import Row, loop_rows, rolling_rows
from om2rt._mbs.tolerant import TolerantSolver, find_groups, gram, rank_of
from om2rt._mbs.tree import Link, Motion, Posture

# A model with constraints first closes its loops with the given starts held, then does the same for
# the speeds, and then runs.
STAGE = "mbs_stage"
POSITIONS, SPEEDS, RUNNING = 2, 1, 0

_SMALLEST_PIVOT = 1e-9  # of a typical one; it is the square of a distance from a singular position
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
        values = {**self._assembler.closure.coordinates(x), "time": 0.0, STAGE: RUNNING}
        values |= description.declared_defaults()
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

    def _massless_error(self, k: int) -> Error:
        freedom = self._tree.freedoms[k]
        joint = freedom.link.joint
        need = "a mass" if freedom.kind == "T" else "an inertia about that axis"
        return Error(
            f"The branch from the body {joint.child.body} is massless for "
            f"{self._assembler.name(k)} "
            f"of the joint {joint.name}, so it has no acceleration. Give it {need}, or take that "
            "freedom away. Two axes that coincide at the start have the same effect."
        )

    def matrices(self, rows: Sequence[Sparse], samples: Sequence[Substitution]) -> list[np.ndarray]:
        """Evaluate a Jacobian at some poses, for speeds in radians and typical lengths."""
        scales, found = self._assembler.closure.scales, []
        for numbers in samples:
            found.append(np.zeros((len(rows), len(scales))))
            for i, row in enumerate(rows):
                found[-1][i, list(row)] = [numbers.number(x) * scales[k] for k, x in row.items()]
        return [matrix for matrix in found if np.isfinite(matrix).all()]

    def _spread(self) -> float:
        """Return how much the masses add to the condition of the constraints."""
        numbers = self._samples[-1]
        (jacobian,) = self.matrices(self._jacobian, [numbers])
        coupling = np.zeros((len(jacobian), len(jacobian)))
        for i, row in enumerate(self._coupling):
            coupling[i, list(row)] = coupling[list(row), i] = [*map(numbers.number, row.values())]
        u, s, _ = np.linalg.svd(jacobian, full_matrices=False)
        basis = (u / np.maximum(s, 1e-100))[:, : rank_of(jacobian)]
        sizes = np.linalg.eigvalsh(basis.T @ coupling @ basis)
        return float(sizes[-1] / max(sizes[0], 1e-100)) if len(sizes) else 1.0

    def _constraint_solver(self) -> TolerantSolver:
        """The floor of a pivot follows the masses, and at their defaults the size of the loop."""
        floors = []
        mobility = {k: al.inverse(pivot) for k, pivot in self.factors.pivots.items()}
        for row, reduced in zip(self._binding, self._reduced, strict=True):
            kin = [i for i, other in enumerate(self._binding) if other.part is row.part]
            trace = total(self._coupling[i].get(i, 0.0) for i in kin)
            following = total(mobility[k] for k in sorted(reduced))
            share = max(
                np.nan_to_num(s.number(trace * al.inverse(following))) for s in self._samples
            )
            floor = max(_SMALLEST_PIVOT * float(share), 1e-100) * following
            # Rolling must not keep the given positions from closing.
            floors.append(floor + 1e100 * self._in_stage(POSITIONS) * float(row.error is None))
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
        offsets = [self._coordinates.rate(row.rate) for row in self._binding]
        for row, offset in zip(self._jacobian, offsets, strict=True):
            accumulate(reduced, row, -self._weight * offset)
        self.right_side = self.factors.gathered(reduced, driving)
        return self._obeying(self.factors.inward(reduced, driving), offsets)

    def projection(self) -> Projection | None:
        if not self._binding:
            return None
        coordinates, scales = self._coordinates, self._assembler.closure.scales

        def square(values: Mapping[int, Value]) -> Value:
            return total(x * x * float(scales[k]) ** -2 for k, x in values.items())

        moves = self._obeying(
            {}, [0.0 if row.error is None else row.error for row in self._binding]
        )
        kicks = self._obeying({}, [row.rate for row in self._binding])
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
