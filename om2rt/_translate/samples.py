"""Plausible numbers for the nodes of a graph, from which pivots are chosen.

The unknowns of nonlinear loops are really solved for. Otherwise an entry that a mechanism's
constraints keep at zero would pass for a good pivot.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from om2rt._translate.derivative import Gradient
from om2rt._translate.facts import Facts
from om2rt._translate.graph import ARITHMETIC, PARAMETER, SWITCH, Node, ordered
from om2rt._translate.init_file import Key
from om2rt._translate.maths import MATHS

_COUNT = 4
_MOST_ITERATIONS = 30
_MOST_OPERATIONS = 400_000  # in the solution of one loop
_SIMPLE: dict[str, Any] = {
    **ARITHMETIC,
    "neg": lambda a: -a,
    "not": lambda a: not a,
    "and": lambda a, b: a and b,
    "or": lambda a, b: a or b,
    "select": lambda condition, a, b: a if condition else b,
    "pick": lambda index, *values: values[int(index) % len(values)],
    "convert": lambda a: a,
}


@dataclass(eq=False)
class Implicit:
    """The equations of a nonlinear loop."""

    keys: list[Key]
    unknowns: list[Node]
    residuals: list[Node]
    rows: list[Gradient]
    values: dict[Node, list[Any]] | None = None  # at the solutions, of all inside the loop


class Sampler:
    """Parameters have their defaults, and the rest is scattered around its start value."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._random = random.Random(1)
        self._values: dict[Node, list[Any]] = {}
        self.bindings: dict[Key, Node] = {}  # of parameters that are computed
        self.solutions: dict[Node, tuple[Implicit, int]] = {}

    def __call__(self, root: Node) -> list[float]:
        values = self._values
        if root not in values:
            for node in ordered([root], lambda node: node in values or node in self.solutions):
                if node not in values:
                    values[node] = self._sample(node, values.__getitem__)
        return values[root]

    def inside(self, loop: Implicit) -> Callable[[Node], list[float]]:
        """Return a sampler for what depends on the unknowns of a loop, at its solutions."""
        if loop.values is None:
            loop.values = self._solved(loop)
        values = loop.values
        return lambda root: self._evaluate([root], values)[0]

    def _evaluate(self, roots: Sequence[Node], values: dict[Node, list[Any]]) -> list[list[float]]:
        for node in ordered(roots, lambda node: node in values or node.rate < SWITCH):
            if node not in values:
                outside = node.rate < SWITCH
                values[node] = self(node) if outside else self._sample(node, values.__getitem__)
        return [values[root] for root in roots]

    def _solved(self, loop: Implicit) -> dict[Node, list[Any]]:
        """Run a damped Gauss-Newton iteration for all samples at once."""
        import numpy as np

        n = len(loop.keys)
        entries = [entry for row in loop.rows for entry in row.values()]
        places = [(i, j) for i, row in enumerate(loop.rows) for j in row]
        roots = [*loop.residuals, *entries]
        size = len(ordered(roots, lambda node: node.rate < SWITCH))
        x = np.array([[self._start(key) or 0.0 for key in loop.keys]] * _COUNT, dtype=float)
        x += [[0.2 * self._random.uniform(-1, 1) for _ in range(n)] for _ in range(_COUNT)]
        for _ in range(min(_MOST_ITERATIONS, _MOST_OPERATIONS // (_COUNT * size))):
            given = dict(zip(loop.unknowns, x.T.tolist(), strict=True))
            found = np.array(self._evaluate(roots, given), dtype=float).T.clip(-1e100, 1e100)
            jacobian = np.zeros((_COUNT, n, n))
            for k, (i, j) in enumerate(places):
                jacobian[:, i, j] = found[:, n + k]
            step = (np.linalg.pinv(jacobian) @ found[:, :n, None])[..., 0]
            length = (abs(step) / np.maximum(abs(x), 1)).max(axis=1, keepdims=True)
            x -= step / np.maximum(length / 0.7, 1)
            if length.max() < 1e-9:
                break
        return dict(zip(loop.unknowns, x.T.tolist(), strict=True))

    def _start(self, key: Key) -> Any:
        bound = self.bindings.get((key[0] + "_start", key[1]))
        declared = self._facts.init.stored.get(key)
        return self(bound)[0] if bound else declared.start if declared else None

    def _sample(self, node: Node, known: Callable[[Node], list[Any]]) -> list[Any]:
        if node.op == "const":
            return [node.value] * _COUNT
        if node in self.solutions:
            loop, index = self.solutions[node]
            return self.inside(loop)(loop.unknowns[index])
        function = MATHS[node.value].value if node.op == "maths" else _SIMPLE.get(node.op)
        if function:
            operands = zip(*map(known, node.args), strict=True)
            return [self._apply(function, row) for row in operands]
        if node.op == "text" and node.type == "boolean":
            return [False] * _COUNT
        key = node.value if node.op == "load" else None
        if key in self.bindings:
            return self(self.bindings.pop(key))
        if node.op == "given" and node.value.startswith("x["):
            key = ("real", int(node.value[2:-1]))
        start = self._start((key[0].removesuffix("_pre"), key[1])) if key else None
        if node.rate <= PARAMETER and start is not None:
            return [start] * _COUNT
        if node.type != "real":
            return [self._random.random() < 0.5 if start is None else start for _ in range(_COUNT)]
        middle = float(start or 0)
        spread = 0.1 * abs(middle) if abs(middle) > 10 else 1
        return [middle + spread * self._random.uniform(-1, 1) for _ in range(_COUNT)]

    def _apply(self, function: Any, operands: tuple[Any, ...]) -> Any:
        try:
            value = function(*operands)
            if isinstance(value, str) or math.isfinite(value):
                return value
        except (ArithmeticError, ValueError, TypeError):
            pass
        return self._random.uniform(0.5, 1)
