"""Plausible numbers for the nodes of a graph, from which pivots are chosen."""

from __future__ import annotations

import math
import random
from typing import Any

from om2rt._translate.facts import Facts
from om2rt._translate.graph import ARITHMETIC, PARAMETER, Node, ordered
from om2rt._translate.init_file import Key
from om2rt._translate.maths import MATHS

_COUNT = 4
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


class Sampler:
    """Parameters have their defaults, and the rest is scattered around its start value."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._random = random.Random(1)
        self._values: dict[Node, list[Any]] = {}
        self.bindings: dict[Key, Node] = {}  # of parameters that are computed

    def __call__(self, root: Node) -> list[float]:
        values = self._values
        if root not in values:
            for node in ordered([root], values.__contains__):
                if node not in values:
                    values[node] = self._sample(node)
        return values[root]

    def _sample(self, node: Node) -> list[Any]:
        if node.op == "const":
            return [node.value] * _COUNT
        function = MATHS[node.value].value if node.op == "maths" else _SIMPLE.get(node.op)
        if function:
            operands = zip(*(self._values[arg] for arg in node.args), strict=True)
            return [self._apply(function, row) for row in operands]
        if node.op == "text" and node.type == "boolean":
            return [False] * _COUNT
        key = node.value if node.op == "load" else None
        if key in self.bindings:
            return self(self.bindings.pop(key))
        if node.op == "given" and node.value.startswith("x["):
            key = ("real", int(node.value[2:-1]))
        declared = key and self._facts.init.stored.get((key[0].removesuffix("_pre"), key[1]))
        start = declared.start if declared else None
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
