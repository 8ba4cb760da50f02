"""Scalar expressions as a graph in which equal subexpressions are one node.

A value is a float or a node. Floats fold, so the same code computes numbers or writes equations.
Nothing is ever expanded, and no pass recurses, so work grows with the number of nodes.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

Value: TypeAlias = "Node | float"

FUNCTIONS: dict[str, Callable[..., float]] = {
    **{
        name: getattr(math, name)
        for name in "sin cos tan asin acos atan atan2 sinh cosh tanh exp log sqrt pow".split()  # noqa: SIM905
    },
    "abs": abs,
    "sign": lambda x: float((x > 0) - (x < 0)),
    "min": min,
    "max": max,
    "<": lambda a, b: float(a < b),
    "<=": lambda a, b: float(a <= b),
    "and": lambda a, b: float(bool(a and b)),
    "or": lambda a, b: float(bool(a or b)),
    "not": lambda a: float(not a),
}
CONDITIONS = frozenset(("<", "<=", "and", "or", "not"))
ARITHMETIC: dict[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
}


class Graph:
    """Owns the nodes. A node's number is higher than those of its arguments."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[object, ...], Node] = {}
        # The sine and cosine of angles for which these are known without trigonometry.
        self.turns: dict[Node, tuple[Value, Value]] = {}

    def leaf(self, name: str) -> Node:
        key = ("leaf", name)
        if key not in self._nodes:
            self._nodes[key] = Node(self, "leaf", (), len(self._nodes), name)
        return self._nodes[key]

    def node(self, op: str, *args: Value) -> Node:
        key = (op, *args)
        found = self._nodes.get(key)
        if found is None:
            found = self._nodes[key] = Node(self, op, args, len(self._nodes))
        return found


class Node:
    """Signs move outward and constants to the left, so that more nodes turn out equal."""

    __slots__ = ("args", "graph", "name", "number", "op")

    def __init__(
        self, graph: Graph, op: str, args: tuple[Value, ...], number: int, name: str = ""
    ) -> None:
        self.graph, self.op, self.args, self.number, self.name = graph, op, args, number, name

    def __neg__(self) -> Value:
        return self.args[0] if self.op == "neg" else self.graph.node("neg", self)

    def __add__(self, other: Value) -> Value:
        if not isinstance(other, Node):
            if other == 0:
                return self
            if self.op == "neg":
                return -(self.args[0] + -other)
            return self.graph.node("+", float(other), self)
        a, b = (self, other) if self.number <= other.number else (other, self)
        if a.op == "neg":
            return -(a.args[0] + b.args[0]) if b.op == "neg" else _difference(b, a.args[0])
        if b.op == "neg":
            return _difference(a, b.args[0])
        return 2.0 * a if a is b else self.graph.node("+", a, b)

    __radd__ = __add__

    def __sub__(self, other: Value) -> Value:
        if isinstance(other, Node) and "neg" not in (self.op, other.op):
            return _difference(self, other)
        return self + -other

    def __rsub__(self, other: float) -> Value:
        return -(self + -other)

    def __mul__(self, other: Value) -> Value:
        if not isinstance(other, Node):
            if other == 0 or other == 1:
                return self if other else 0.0
            if other < 0:
                return -(self * -other)
            if self.op == "neg":
                return -(self.args[0] * other)
            if self.op == "*" and not isinstance(self.args[0], Node):
                return self.args[1] * (self.args[0] * other)
            return self.graph.node("*", float(other), self)
        if self.op == "neg":
            return -(self.args[0] * other)
        if other.op == "neg":
            return -(self * other.args[0])
        if self.number <= other.number:
            return self.graph.node("*", self, other)
        return self.graph.node("*", other, self)

    __rmul__ = __mul__

    def __truediv__(self, other: Value) -> Value:
        return self * (1.0 / other)

    def __rtruediv__(self, other: float) -> Value:
        if self.op == "neg":
            return -other / self.args[0]
        return self.graph.node("/", 1.0, self) * other


def _difference(a: Value, b: Value) -> Value:
    assert isinstance(a, Node) and isinstance(b, Node)
    if a is b:
        return 0.0
    return a.graph.node("-", a, b) if a.number < b.number else -a.graph.node("-", b, a)


def is_zero(value: Value) -> bool:
    return not isinstance(value, Node) and value == 0


def total(values: Iterable[Value]) -> Value:
    result: Value = 0.0
    for value in values:
        result = result + value
    return result


def call(name: str, *args: Value) -> Value:
    """Apply one of FUNCTIONS. Outside its domain a number becomes NaN."""
    first = args[0]
    node = next((a for a in args if isinstance(a, Node)), None)
    if node is None:
        try:
            return float(FUNCTIONS[name](*args))
        except (ValueError, OverflowError):
            return math.nan
    if name in ("sin", "cos") and isinstance(first, Node):
        if first in node.graph.turns:
            return node.graph.turns[first][name == "cos"]
        if first.op == "neg":
            return call(name, first.args[0]) * (-1.0 if name == "sin" else 1.0)
    if name in ("and", "or") and not all(isinstance(a, Node) for a in args):
        known = args[1] if first is node else first
        return node if bool(known) == (name == "and") else known
    return node.graph.node(name, *args)


def select(condition: Value, yes: Value, no: Value) -> Value:
    if not isinstance(condition, Node):
        return yes if condition else no
    return yes if yes == no else condition.graph.node("if", condition, yes, no)


def apply(op: str, args: Iterable[Value]) -> Value:
    if op in ARITHMETIC:
        try:
            return ARITHMETIC[op](*args)
        except ZeroDivisionError:
            return math.nan
    return select(*args) if op == "if" else call(op, *args)


def ordered(values: Iterable[Value], known: Mapping[Node, object] | None = None) -> list[Node]:
    """Return the nodes that some values need, arguments first, without going into `known` ones."""
    known = known or {}
    pending = [v for v in values if isinstance(v, Node) and v not in known]
    found = set(pending)
    while pending:
        for arg in pending.pop().args:
            if isinstance(arg, Node) and arg not in found and arg not in known:
                found.add(arg)
                pending.append(arg)
    return sorted(found, key=lambda node: node.number)


def leaves(values: Iterable[Value]) -> list[Node]:
    return [node for node in ordered(values) if node.op == "leaf"]


class Substitution:
    """Puts values in the place of nodes. With a number for each leaf, it evaluates."""

    def __init__(self, values: Mapping[Node, Value]) -> None:
        self._done = dict(values)

    def __call__(self, value: Value) -> Value:
        if not isinstance(value, Node):
            return value
        done = self._done
        for node in ordered([value], done):
            args = [done[a] if isinstance(a, Node) else a for a in node.args]
            done[node] = apply(node.op, args) if args else node
        return done[value]

    def number(self, value: Value) -> float:
        result = self(value)
        assert not isinstance(result, Node), leaves([result])[0].name
        return result


class Tangent:
    """Differentiates along a direction, which gives the rates of some leaves."""

    def __init__(self, rates: Mapping[Node, Value]) -> None:
        self._done = dict(rates)

    def __call__(self, value: Value) -> Value:
        if not isinstance(value, Node):
            return 0.0
        done = self._done
        for node in ordered([value], done):
            rates = [done[a] if isinstance(a, Node) else 0.0 for a in node.args]
            if node.op == "if":
                done[node] = select(node.args[0], rates[1], rates[2])
            else:
                done[node] = total(
                    _partial(node, i) * rate for i, rate in enumerate(rates) if not is_zero(rate)
                )
        return done[value]


def gradient(value: Value, wanted: Iterable[Node]) -> dict[Node, Value]:
    """Return the derivatives by some nodes that are not zero, in one pass backward."""
    active = set(wanted)
    ends = dict.fromkeys(active)
    path = []
    for node in ordered([value], ends):
        if not active.isdisjoint(node.args):
            active.add(node)
            path.append(node)
    found: dict[Node, Value] = {value: 1.0} if isinstance(value, Node) else {}
    for node in reversed(path):
        weight = found.get(node, 0.0)
        for i, arg in enumerate(node.args):
            if isinstance(arg, Node) and arg in active and not is_zero(weight):
                found[arg] = found.get(arg, 0.0) + _partial(node, i) * weight
    return {node: d for node, d in found.items() if node in ends and not is_zero(d)}


def _partial(node: Node, i: int) -> Value:
    op, args = node.op, node.args
    x, y = args[0], args[-1]
    if op in CONDITIONS or op == "sign":
        return 0.0
    if op == "if":
        return select(x, float(i == 1), float(i == 2))
    if op in ("min", "max"):
        takes_first = float((op == "min") == (i == 0))
        return select(call("<", x, y), takes_first, 1 - takes_first)
    if op == "atan2":
        return (-x if i else y) / (x * x + y * y)
    if op == "pow":
        return node * call("log", x) if i else y * call("pow", x, y - 1.0)
    if op in ("+", "-", "neg"):
        return -1.0 if op == "neg" or (op == "-" and i) else 1.0
    return args[1 - i] if op == "*" else _SLOPES[op](y, node)


_SLOPES: dict[str, Callable[[Value, Value], Value]] = {
    "/": lambda x, f: -(f * f),  # the numerator is always one
    "sin": lambda x, f: call("cos", x),
    "cos": lambda x, f: -call("sin", x),
    "tan": lambda x, f: 1.0 + f * f,
    "asin": lambda x, f: 1.0 / call("sqrt", 1.0 - x * x),
    "acos": lambda x, f: -1.0 / call("sqrt", 1.0 - x * x),
    "atan": lambda x, f: 1.0 / (1.0 + x * x),
    "sinh": lambda x, f: call("cosh", x),
    "cosh": lambda x, f: call("sinh", x),
    "tanh": lambda x, f: 1.0 - f * f,
    "exp": lambda x, f: f,
    "log": lambda x, f: 1.0 / x,
    "sqrt": lambda x, f: 0.5 / f,
    "abs": lambda x, f: call("sign", x),
}
