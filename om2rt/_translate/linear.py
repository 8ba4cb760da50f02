"""Solves a linear loop in the graph, with code for its own size and pattern.

The quick ways check themselves, and fall back on the support library's pivoting solver.
"""

from __future__ import annotations

from dataclasses import dataclass

from om2rt._translate.callee import Callee
from om2rt._translate.derivative import Gradient
from om2rt._translate.elimination import Elimination, Samples
from om2rt._translate.graph import DISCRETE, Graph, Node

_INVERTED = 16  # the largest matrix whose inverse is kept from one event to the next
_TORN = 24  # the size beyond which a system is first reduced by its constant pivots


@dataclass
class Solution:
    """The unknowns of a linear loop."""

    values: list[Node]
    size: int  # of the matrix that the support library may get


def solve(
    g: Graph, site: int, rows: list[Gradient], right: list[Node], samples: Samples, quickly: bool
) -> Solution:
    """Return x with `rows` times x equal to `right`."""
    if len(rows) <= _TORN:
        return Solution(_solve(g, site, rows, right, samples if quickly else None), len(rows))
    tearing = Elimination(g, rows, right, samples)
    tearing.run(constants_only=True)
    places = {j: at for at, j in enumerate(tearing.columns)}
    rows = [{places[j]: entry for j, entry in row.items()} for row in tearing.rows.values()]
    right = [tearing.right[i] for i in tearing.rows]
    rest = _solve(g, site, rows, right, samples if quickly else None) if rows else []
    return Solution(tearing.solution(dict(zip(places, rest, strict=True))), len(rows))


def _solve(
    g: Graph, site: int, rows: list[Gradient], right: list[Node], samples: Samples | None
) -> list[Node]:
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
    if samples is None:
        return None
    elimination = Elimination(g, rows, right, samples)
    elimination.run(constants_only=False)
    return None if elimination.rows else (elimination.is_sound(), elimination.solution({}))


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
