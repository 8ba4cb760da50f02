"""Solving symmetric systems that lack rank, as straight-line equations.

Rows that can depend on each other everywhere are found beforehand. Among those, the pivots are
chosen at run time, and no more are taken than the rank. A pivot that vanishes, as in a singular
position, leaves its row out for the moment.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from om2rt._mbs import algebra as al
from om2rt._mbs.formalisms import Sparse, accumulate
from om2rt._mbs.graph import Value, call, select, total

RANK_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Group:
    rows: list[int]
    rank: int


def rank_of(matrix: Any) -> int:
    return int(np.linalg.matrix_rank(matrix, tol=RANK_TOLERANCE)) if matrix.size else 0


def find_groups(samples: Sequence[Any]) -> list[Group]:
    """Group the rows of a Jacobian, given at some poses. Independent ones come first, alone."""
    from scipy.sparse.csgraph import connected_components

    rank = max(map(rank_of, samples))
    regular = [sample for sample in samples if rank_of(sample) == rank]
    nulls = [np.linalg.svd(sample)[0][:, rank:] for sample in regular]
    count, labels = connected_components(sum(np.abs(null @ null.T) for null in nulls) > 1e-6)
    members = [np.flatnonzero(labels == label) for label in range(count)]
    groups = [Group(rows.tolist(), rank_of(regular[0][rows])) for rows in members]
    return sorted((group for group in groups if group.rank), key=lambda group: len(group.rows) > 1)


def gram(vectors: Sequence[Sparse], weights: Sparse | None = None) -> list[Sparse]:
    """Return the products of some vectors with each other, on and below the diagonal."""
    found = []
    for i, vector in enumerate(vectors):
        weighted = {k: x * weights[k] for k, x in vector.items()} if weights else vector
        found.append(
            {
                j: total(x * other[k] for k, x in weighted.items() if k in other)
                for j, other in enumerate(vectors[: i + 1])
                if not other.keys().isdisjoint(vector)
            }
        )
    return found


class TolerantSolver:
    def __init__(
        self, matrix: Sequence[Sparse], groups: Sequence[Group], floors: Sequence[Value]
    ) -> None:
        """A pivot counts if it is above its row's floor."""
        rest = {i: dict(matrix[i]) for group in groups for i in group.rows}
        self._steps: list[tuple[Sparse, Sparse, Value]] = []  # choice, column, inverse pivot
        self._pivots: list[tuple[Value, Value]] = []  # each with its floor
        for group in groups:
            for step in range(group.rank):
                choice = _largest({i: rest[i].get(i, 0.0) - floors[i] for i in group.rows})
                pivot = _chosen(choice, {i: rest[i].get(i, 0.0) for i in choice})
                floor = _chosen(choice, {i: floors[i] for i in choice})
                inverse = select(call("<", floor, pivot), 1.0, 0.0) / call("max", pivot, floor)
                self._pivots.append((pivot, floor))
                done = group.rows if step == group.rank - 1 else []
                column: Sparse = {}
                for j, weight in choice.items():
                    entries = {
                        i: rest[max(i, j)].get(min(i, j), 0.0) for i in rest if i not in done
                    }
                    accumulate(column, entries, weight)
                for i in done:
                    del rest[i]
                for i, value in column.items():
                    accumulate(
                        rest[i], {j: x for j, x in column.items() if j <= i}, -value * inverse
                    )
                self._steps.append((choice, column, inverse))

    def has_pivot_below(self, floors: float) -> Value:
        """Return whether any pivot is less than some multiple of its floor."""
        found: Value = 0.0
        for pivot, floor in self._pivots:
            found = call("or", found, call("<", pivot, floors * floor))
        return found

    def solve(self, right: Sequence[Value]) -> Sparse:
        left, scaled = dict(enumerate(right)), []
        for choice, column, inverse in self._steps:
            scaled.append(_chosen(choice, left) * inverse)
            accumulate(left, column, -scaled[-1])
        found: Sparse = {}
        for (choice, column, inverse), value in zip(self._steps[::-1], scaled[::-1], strict=True):
            accumulate(found, choice, value - inverse * _chosen(column, found))
        return found


def _chosen(weights: Sparse, values: Sparse) -> Value:
    return al.dot([*weights.values()], [values.get(i, 0.0) for i in weights])


def _largest(values: Sparse) -> Sparse:
    """Return a one for the largest value, and zeros for the others."""
    (first, best), *others = values.items()
    choice: Sparse = {first: 1.0}
    for i, value in others:
        larger = select(call("<", best, value), 1.0, 0.0)
        choice = {j: weight * (1.0 - larger) for j, weight in choice.items()} | {i: larger}
        best = call("max", best, value)
    return choice
