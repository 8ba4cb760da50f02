"""Undoes omc's tearing of a linear loop where it would magnify rounding errors.

Tearing computes a chain of variables from a few guessed ones. Along a ladder of resistors or pipes
that is shooting, and each stage multiplies the error of the one before.
"""

from __future__ import annotations

from collections.abc import Iterable

from om2rt._translate.derivative import gradients
from om2rt._translate.elimination import Samples
from om2rt._translate.graph import LOOP, Graph, Node, ordered

_SHORTEST = 8  # variables in a chain
_WIDEST = 1e6  # the span of their sensitivities to the unknowns
_NONE = 1e-12  # a sensitivity that is only rounding


def magnifying(
    g: Graph, residuals: list[Node], unknowns: list[Node], values: Iterable[Node], samples: Samples
) -> list[Node]:
    """Return the inner variables of a loop, if they had better be unknowns too."""
    variables = set(values)
    order = ordered(residuals, lambda node: node.rate < LOOP)
    inner = [node for node in order if node in variables and node.rate == LOOP and node.args]
    if len(inner) < _SHORTEST:
        return []
    sizes = [
        max((abs(value) for entry in row.values() for value in samples(entry)), default=0)
        for row in gradients(g, inner, unknowns)[0]
    ]
    sizes = [1, *(size for size in sizes if size > _NONE)]
    return inner if max(sizes) > _WIDEST * min(sizes) else []


def untorn(
    g: Graph, residuals: list[Node], unknowns: list[Node], inner: list[Node]
) -> tuple[list[Node], list[Node]]:
    """Return the residuals and the unknowns with the inner variables among them."""
    leaves = {node: g.given(f"inner[{i}]", "real", LOOP) for i, node in enumerate(inner)}
    cut: dict[Node, Node] = {}
    equations = []
    for node in ordered(residuals, lambda node: node.rate < LOOP):
        is_end = node.rate < LOOP or not node.args
        cut[node] = node if is_end else g.rebuild(node, [cut[arg] for arg in node.args])
        if node in leaves:
            equations.append(g.sub(leaves[node], cut[node]))
            cut[node] = leaves[node]
    return [*map(cut.__getitem__, residuals), *equations], [*unknowns, *leaves.values()]
