"""Solves a linear loop in the graph, with code for its own size and pattern.

The quick ways check themselves, and fall back on the support library's pivoting solver.
"""

from __future__ import annotations

from collections.abc import Callable

from om2rt._translate.callee import Callee
from om2rt._translate.derivative import Gradient
from om2rt._translate.graph import DISCRETE, Graph, Node

Samples = Callable[[Node], list[float]]  # some values that a node may well take

_INVERTED = 16  # the largest matrix whose inverse is kept from one event to the next
_GROWTH = 1e4  # of the scaled multipliers, beyond which the fixed pivots are given up
_MOST_WORK = 60_000  # multiplications in an unrolled factorisation
_SEARCHED = 12  # columns in which a pivot is looked for


def solve(
    g: Graph, site: int, rows: list[Gradient], right: list[Node], samples: Samples | None
) -> list[Node]:
    """Return x with `rows` times x equal to `right`. Without samples it is done the careful way."""
    n = len(rows)
    rate = max((entry.rate for row in rows for entry in row.values()), default=0)
    dense = 2 < n <= _INVERTED and (4 * sum(map(len, rows)) > n * n or n <= 8)
    if samples and dense and rate <= DISCRETE < max(entry.rate for entry in right):
        quick: tuple[Node, list[Node]] | None = _by_inverse(g, rows, right)
    else:
        quick = unrolled(g, rows, right, samples)
    sound, values = quick or (g.false, [g.zero] * n)
    entries, pattern = _entries(rows)
    careful = Callee(
        f"{pattern} struct {{ double a[{len(entries) or 1}], b[{n}]; }} io;",
        f"om2rt_solve_sparse(w, {site}, {n}, {len(entries)}, at, io.a, io.b)",
        [*(f"a[{i}]" for i in range(len(entries))), *(f"b[{i}]" for i in range(n))],
        [f"b[{i}]" for i in range(n)],
        cost=0 if quick else n**3,
    )
    rare = g.text("OM2RT_RARELY(\0)", "boolean", g.not_(sound)) if sound.args else g.not_(sound)
    call = g.guarded(careful, ((rare, True),), [*entries, *right])
    return [g.select(rare, g.result(call, i, "real"), value) for i, value in enumerate(values)]


def unrolled(
    g: Graph, rows: list[Gradient], right: list[Node], samples: Samples | None
) -> tuple[Node, list[Node]] | None:
    """Return whether a solution with fixed pivots is sound, and that solution, if there is one."""
    if len(rows) <= 2:
        return _by_determinant(g, rows, right) if samples or len(rows) == 1 else None
    return _Elimination(g, rows, right, samples).solve() if samples else None


def _entries(rows: list[Gradient]) -> tuple[list[Node], str]:
    places = [str(i * len(rows) + j) for i, row in enumerate(rows) for j in row]
    pattern = f"static const uint32_t at[] = {{{', '.join(places) or 0}}};"
    return [entry for row in rows for entry in row.values()], pattern


def _by_determinant(g: Graph, rows: list[Gradient], right: list[Node]) -> tuple[Node, list[Node]]:
    if len(rows) == 1:
        a = rows[0].get(0, g.zero)
        return g.compare("!=", a, g.zero), [g.div(right[0], a)]
    (a, b), (c, d) = ([row.get(j, g.zero) for j in (0, 1)] for row in rows)
    determinant = g.sub(g.mul(a, d), g.mul(b, c))
    inverse = g.div(g.one, determinant)
    least = g.add(g.mul(g.const(1e-13), g.maths("fabs", g.mul(a, d))), g.const(1e-200))
    first = g.sub(g.mul(d, right[0]), g.mul(b, right[1]))
    second = g.sub(g.mul(a, right[1]), g.mul(c, right[0]))
    sound = g.compare(">", g.maths("fabs", determinant), least)
    return sound, [g.mul(first, inverse), g.mul(second, inverse)]


def _by_inverse(g: Graph, rows: list[Gradient], right: list[Node]) -> tuple[Node, list[Node]]:
    n = len(rows)
    entries, pattern = _entries(rows)
    invert = Callee(
        f"{pattern} struct {{ double a[{len(entries) or 1}], inverse[{n * n}]; int sound; }} io;",
        f"om2rt_invert_sparse(w, {n}, {len(entries)}, at, io.a, io.inverse, &io.sound)",
        [f"a[{i}]" for i in range(len(entries))],
        [*(f"inverse[{i}]" for i in range(n * n)), "sound"],
        cost=n**3,
    )
    call = g.guarded(invert, (), entries)
    values = [
        g.total(g.mul(g.result(call, i * n + j, "real"), right[j]) for j in range(n))
        for i in range(n)
    ]
    return g.result(call, n * n, "boolean"), values


class _Elimination:
    """Gaussian elimination whose pivots are chosen now, for little fill and for sampled values."""

    def __init__(self, g: Graph, rows: list[Gradient], right: list[Node], samples: Samples) -> None:
        self._g = g
        self._samples = samples
        self._rows = {i: dict(row) for i, row in enumerate(rows)}
        self._right = list(right)
        self._columns: dict[int, set[int]] = {j: set() for j in range(len(rows))}
        for i, row in enumerate(rows):
            for j in row:
                self._columns[j].add(i)
        self._scales = [
            max((abs(value) for entry in row.values() for value in samples(entry)), default=0) or 1
            for row in rows
        ]

    def solve(self) -> tuple[Node, list[Node]] | None:
        g, work = self._g, 0
        growth: list[Node] = []
        done: list[tuple[int, int, Gradient, Node]] = []
        while self._rows:
            chosen = self._pivot()
            if chosen is None or work > _MOST_WORK:
                return None
            i, j = chosen
            row = self._rows.pop(i)
            for k in row:
                self._columns[k].discard(i)
            inverse, below = g.div(g.one, row.pop(j)), sorted(self._columns.pop(j))
            done.append((i, j, row, inverse))
            work += len(row) * len(below)
            if not below:
                growth.append(g.mul(g.maths("fabs", inverse), g.const(1e-9 * self._scales[i])))
            for other in below:
                factor = g.mul(self._rows[other].pop(j), inverse)
                weight = g.const(self._scales[i] / self._scales[other])
                growth.append(g.mul(g.maths("fabs", factor), weight))
                self._subtract(other, factor, row, self._right[i])
        values: dict[int, Node] = {}
        for i, j, row, inverse in reversed(done):
            rest = self._right[i]
            for k in values if len(row) * 4 > len(values) else row:  # the latest value comes last
                rest = g.sub(rest, g.mul(row.get(k, g.zero), values[k]))
            values[j] = g.mul(rest, inverse)
        total = g.total(sorted(growth, key=lambda term: term.rate))
        sound = g.compare("<", total, g.const(_GROWTH + 10 * len(growth)))
        return sound, [values[j] for j in range(len(values))]

    def _subtract(self, i: int, factor: Node, pivot_row: Gradient, right: Node) -> None:
        g, row = self._g, self._rows[i]
        self._right[i] = g.sub(self._right[i], g.mul(factor, right))
        for j, entry in pivot_row.items():
            row[j] = g.sub(row.get(j, g.zero), g.mul(factor, entry))
            self._columns[j].add(i)

    def _pivot(self) -> tuple[int, int] | None:
        """Return the entry with least fill among those that are large in all samples."""
        found = []
        for j in sorted(self._columns, key=lambda j: len(self._columns[j]))[:_SEARCHED]:
            sizes = {
                i: [abs(value) / self._scales[i] for value in self._samples(self._rows[i][j])]
                for i in self._columns[j]
            }
            largest = [max(column) or 1 for column in zip(*sizes.values(), strict=True)]
            for i, own in sizes.items():
                share = min(size / most for size, most in zip(own, largest, strict=True))
                if max(own) > 1e-14:
                    fill = (len(self._rows[i]) - 1) * (len(sizes) - 1)
                    rate = self._rows[i][j].rate
                    poor = -share if share < 0.05 else -1
                    found.append((poor, fill, rate, -share, i, j))
        return min(found)[-2:] if found else None
