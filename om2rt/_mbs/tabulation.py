"""Kinematics that are worked out beforehand.

The loops are solved on a Chebyshev grid, and each coordinate becomes the polynomial through its
table. That is smooth, so speeds and accelerations follow from it, and it needs no search.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from om2rt._errors import Error
from om2rt._mbs import parts as p
from om2rt._mbs.assembly import Assembler
from om2rt._mbs.closure import Closure, follow
from om2rt._mbs.description import contents
from om2rt._mbs.expressions import names_in
from om2rt._mbs.graph import Value, total
from om2rt._mbs.tolerant import rank_of
from om2rt._mbs.tree import Tree

_POINTS = {1: (12, 24, 48, 96), 2: (9, 14, 22, 34), 3: (7, 10, 14)}  # along each range


@dataclass(frozen=True)
class Fit:
    part: p.Tabulation
    coefficients: dict[int, Any]  # by freedom
    errors: dict[int, float]  # the largest that was found, in metres or radians

    def values(self, inputs: Sequence[Value]) -> dict[int, Value]:
        bases = []
        size = max(len(c) for c in self.coefficients.values())
        for span, q in zip(self.part.ranges, inputs, strict=True):
            x = (q - (span.low + span.high) / 2) * (2 / (span.high - span.low))
            basis: list[Value] = [1.0, x]
            while len(basis) < size:
                basis.append(2.0 * x * basis[-1] - basis[-2])
            bases.append(basis)
        return {k: _series(c, bases) for k, c in self.coefficients.items()}


def _series(coefficients: Any, bases: Sequence[Sequence[Value]]) -> Value:
    if not bases:
        return float(coefficients)
    return total(_series(c, bases[1:]) * t for c, t in zip(coefficients, bases[0], strict=False))


def fixed_parameters(tree: Tree) -> set[str]:
    """Return the parameters on which some table depends."""
    description = tree.description
    pending: list[Any] = []
    for name in (name for table in description.all(p.Tabulation) for name in table.loops):
        loop = description.find(p.Loop, name, "")
        sides: list[set[str]] = []
        for end in (loop.a.body, loop.b.body):
            sides.append(set())
            while end != p.WORLD:
                sides[-1].add(description.joint_of[end].name)
                end = description.joint_of[end].parent.body
        joints = [description.find(p.Joint, joint, "") for joint in sides[0] ^ sides[1]]
        pending += contents((loop, *((j.parent, j.child, j.moves) for j in joints)))
    found: set[str] = set()
    while pending:
        if hasattr(item := pending.pop(), "free_symbols"):
            pending += [description.find(p.Parameter, n, "").value for n in names_in(item) - found]
            found |= names_in(item)
    return found


def fit(assembler: Assembler, part: p.Tabulation, gives: Sequence[int]) -> Fit:
    tree = assembler.tree
    closure = Closure(tree, [tree.description.named[name] for name in part.loops])
    inputs = [tree.index(span.freedom) for span in part.ranges]
    _check(assembler, closure, part, inputs, gives)
    held = set(range(len(tree.freedoms))).difference(gives)
    low, high = np.array([(span.low, span.high) for span in part.ranges]).T
    known = [assembler.start]

    def solved(axis: Any) -> Any:
        """Solve on a grid, each point from the nearest that is known."""
        points = (np.array([*itertools.product(axis, repeat=len(inputs))]) + 1) / 2
        points = low + points * (high - low)
        table = np.zeros((len(points), len(gives)))
        near = np.array([x[inputs] for x in known] + [*points])
        for i in np.argsort(np.abs((points - assembler.start[inputs]) / (high - low)).sum(axis=1)):
            nearest = np.abs((near[: len(known)] - points[i]) / (high - low)).sum(axis=1).argmin()
            place = ", ".join(f"{assembler.name(k)} = {x:.4g}" for k, x in zip(inputs, points[i]))  # noqa: B905
            target = dict(zip(inputs, points[i], strict=True))
            near[len(known)] = points[i]
            known.append(
                follow(closure, known[nearest], target, held, f"for {part.name} at {place}")
            )
            table[i] = known[-1][list(gives)]
        return table.T.reshape(len(gives), *[len(axis)] * len(inputs))

    for count in _POINTS[len(inputs)]:
        # The error is greatest between the points of the table and at the ends, and is taken there.
        nodes, checks = chebyshev.chebpts1(count), chebyshev.chebpts2(count + 1)
        series = _along_axes(np.linalg.inv(chebyshev.chebvander(nodes, count - 1)), solved(nodes))
        for coefficients in series:
            sizes = np.abs(coefficients.ravel())
            smallest = np.argsort(sizes)
            coefficients.flat[smallest[np.cumsum(sizes[smallest]) < part.tolerance / 2]] = 0
        misses = _along_axes(chebyshev.chebvander(checks, count - 1), series) - solved(checks)
        errors = np.abs(misses).reshape(len(gives), -1).max(axis=1)
        if errors.max() <= part.tolerance:
            coefficients = dict(zip(gives, series, strict=True))
            return Fit(part, coefficients, dict(zip(gives, errors.tolist(), strict=True)))
    raise Error(
        f"The tabulation {part.name} gives {assembler.name(gives[errors.argmax()])} only to "
        f"{errors.max():.2g}. Allow that as its tolerance, or keep its ranges further from "
        "stretched and folded poses."
    )


def _along_axes(matrix: Any, tables: Any) -> Any:
    for _ in range(tables.ndim - 1):
        tables = np.tensordot(tables, matrix, (1, 1))
    return tables


def _check(
    assembler: Assembler,
    closure: Closure,
    part: p.Tabulation,
    inputs: Sequence[int],
    gives: Sequence[int],
) -> None:
    for k, span in zip(inputs, part.ranges, strict=True):
        if not span.low <= assembler.start[k] <= span.high:
            raise Error(f"{assembler.name(k)} starts outside its range in {part.name}. Widen that.")
    for freedom in (assembler.tree.freedoms[k] for k in gives):
        if freedom.kind == "ball":
            raise Error(
                f"The tabulation {part.name} cannot give the spherical joint "
                f'{freedom.link.joint.name}. Describe that as axes, such as "Rz Rx Ry".'
            )
    jacobian = closure.evaluate(assembler.start)[2]
    loose = len(gives) - rank_of(jacobian[:, list(gives)])
    if loose or not gives or rank_of(jacobian) > len(gives):
        count = len(inputs) + len(gives) - rank_of(jacobian)
        raise Error(
            f"The loops of {part.name} leave {count} freedoms at the start, and its ranges must be "
            "those of as many coordinates, which determine the others."
        )
