"""Gaussian elimination on the graph. Pivots are chosen now, for little fill and sampled size."""

from __future__ import annotations

import heapq
from collections.abc import Callable

from om2rt._translate.derivative import Gradient
from om2rt._translate.graph import Graph, Node

Samples = Callable[[Node], list[float]]  # some values that a node may well take
_Choice = tuple[float, int, int, float, int, int]  # the least is the best; it ends in row, column

_GROWTH = 1e4  # of the scaled multipliers, beyond which the fixed pivots are given up
_MOST_WORK = 200_000  # multiplications
_SEARCHED = 12  # columns in which a pivot is looked for
_GOOD = 0.05  # of the largest entry in its column
_SWOLLEN = 100  # times its first size: the pivot of such a row must be large in the row too


class Elimination:
    """What is left of a system is in `rows` and `right`, by the numbers that they had at first."""

    def __init__(self, g: Graph, rows: list[Gradient], right: list[Node], samples: Samples) -> None:
        self._g = g
        self._samples = samples
        self.rows = {i: dict(row) for i, row in enumerate(rows)}
        self.right = list(right)
        self.columns: dict[int, set[int]] = {j: set() for j in range(len(rows))}
        for i, row in enumerate(rows):
            for j in row:
                self.columns[j].add(i)
        self._scales = [
            max((abs(value) for entry in row.values() for value in samples(entry)), default=0) or 1
            for row in rows
        ]
        self._queue = sorted((len(column), j) for j, column in self.columns.items())
        self._done: list[tuple[int, int, Gradient, Node]] = []
        self._growth: list[Node] = []

    def run(self, *, constants_only: bool) -> None:
        """Eliminate for as long as there is a pivot."""
        g, work = self._g, 0
        while work < _MOST_WORK and (chosen := self._pivot(constants_only)):
            i, j = chosen
            row = self.rows.pop(i)
            for k in row:
                self.columns[k].discard(i)
            inverse, below = g.div(g.one, row.pop(j)), sorted(self.columns.pop(j))
            self._done.append((i, j, row, inverse))
            work += len(row) * len(below)
            if not below:
                self._growth.append(
                    g.mul(g.maths("fabs", inverse), g.const(1e-9 * self._scales[i]))
                )
            for other in below:
                factor = g.mul(self.rows[other].pop(j), inverse)
                if not constants_only:
                    weight = g.const(self._scales[i] / self._scales[other])
                    self._growth.append(g.mul(g.maths("fabs", factor), weight))
                self._subtract(other, factor, row, self.right[i])
            for k in row:
                heapq.heappush(self._queue, (len(self.columns[k]), k))

    def is_sound(self) -> Node:
        """Return whether the pivots were large enough."""
        g = self._g
        terms = sorted(dict.fromkeys(self._growth), key=lambda term: term.rate)
        return g.compare("<", g.total(terms), g.const(_GROWTH + 10 * len(terms)))

    def solution(self, values: dict[int, Node]) -> list[Node]:
        """Return all unknowns, given those that are left."""
        g, ranks = self._g, dict.fromkeys(values, 0)
        for i, j, row, inverse in reversed(self._done):
            rest = self.right[i]
            for k in sorted(row, key=ranks.__getitem__):  # The latest value comes last.
                rest = g.sub(rest, g.mul(row[k], values[k]))
            values[j], ranks[j] = g.mul(rest, inverse), len(ranks)
        return [values[j] for j in range(len(values))]

    def _subtract(self, i: int, factor: Node, pivot_row: Gradient, right: Node) -> None:
        g, row = self._g, self.rows[i]
        self.right[i] = g.sub(self.right[i], g.mul(factor, right))
        for j, entry in pivot_row.items():
            row[j] = g.sub(row.get(j, g.zero), g.mul(factor, entry))
            self.columns[j].add(i)
            if row[j] is g.zero:
                del row[j]
                self.columns[j].discard(i)

    def _pivot(self, constants_only: bool) -> tuple[int, int] | None:
        """Return the entry with least fill among those that are large in all samples."""
        found: dict[int, _Choice] = {}
        while self._queue and len(found) < _SEARCHED:
            count, j = heapq.heappop(self._queue)
            if j not in found and j in self.columns and count == len(self.columns[j]):
                best = min(self._choices(j, constants_only), default=None)
                if best:
                    found[j] = best
                    if best[:2] <= (-1, 1 + constants_only):
                        break
        for j in found:
            heapq.heappush(self._queue, (len(self.columns[j]), j))
        return min(found.values())[-2:] if found else None

    def _choices(self, j: int, constants_only: bool) -> list[_Choice]:
        sizes = {
            i: [abs(value) / self._scales[i] for value in self._samples(self.rows[i][j])]
            for i in self.columns[j]
        }
        largest = [max(column) or 1 for column in zip(*sizes.values(), strict=True)]
        choices = []
        for i, own in sizes.items():
            entry = self.rows[i][j]
            share = min(size / most for size, most in zip(own, largest, strict=True))
            longest = max(abs(self._samples(e)[0]) for e in self.rows[i].values()) / self._scales[i]
            if longest > _SWOLLEN:
                share = min(share, own[0] / longest)
            # A constant as small as this may be only what rounding has left of a zero.
            safe = entry.op == "const" and share >= _GOOD and own[0] > 1e-9
            if safe or (not constants_only and max(own) > 1e-14):
                fill = (len(self.rows[i]) - 1) * (len(sizes) - 1)
                choices.append((-share if share < _GOOD else -1, fill, entry.rate, -share, i, j))
        return choices
