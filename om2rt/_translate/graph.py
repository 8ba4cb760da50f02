"""Values as a graph, in which equal expressions are one node and constants are folded.

Each node has a rate, which says how often its value can change. That is all that is needed to
move work out of the step. Pure nodes are safe to evaluate at any time; the two others, "call" and
"act", carry the conditions under which they run.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from om2rt._translate.init_file import Key
from om2rt._translate.maths import MATHS

# SWITCH is a relation that a loop's solver holds still, and LOOP an unknown of that loop.
CONSTANT, PARAMETER, DISCRETE, TIME, INPUT, STATE, SWITCH, LOOP = range(8)
HOLE = "\0"  # where an operand goes in a piece of C


class Node:
    """One value, or one effect."""

    __slots__ = ("args", "id", "op", "rate", "type", "value")

    def __init__(
        self, op: str, type_: str, args: tuple[Node, ...], value: Any, rate: int, number: int
    ) -> None:
        self.op = op
        self.type = type_
        self.args = args
        self.value = value
        self.rate = rate
        self.id = number


Literal = tuple[Node, bool]  # a condition, and the value that it must have
Guard = tuple[Literal, ...]


@dataclass(frozen=True, slots=True)
class Act:
    """A C statement with an effect. `key` is the slot that it stores, if any."""

    text: str
    key: Key | None = None


ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "lt": operator.lt,
    "le": operator.le,
    "eq": operator.eq,
}
_PYTHON_TYPES: dict[str, Callable[[Any], Any]] = {"real": float, "integer": int, "boolean": bool}
_EVEN, _ODD = ("cos", "cosh", "fabs"), ("sin", "tan", "atan", "asin", "sinh", "tanh")


class Graph:
    """Makes nodes. Operands of one operation have one type, unless it says otherwise."""

    def __init__(self) -> None:
        self._nodes: dict[Hashable, Node] = {}
        self.zero, self.one = self.const(0.0), self.const(1.0)
        self.true, self.false = self.const(True), self.const(False)
        self.nothing = self.make("const", "void", (), None)  # an effect that never happens

    def __len__(self) -> int:
        return len(self._nodes)

    def make(
        self, op: str, type_: str, args: tuple[Node, ...], value: Any = None, rate: int = CONSTANT
    ) -> Node:
        """Return a node as it is given. Its rate is at least that of its operands."""
        key = (op, type_, args, value)
        node = self._nodes.get(key)
        if node is None:
            for arg in args:
                if arg.rate > rate:
                    rate = arg.rate
            node = self._nodes[key] = Node(op, type_, args, value, rate, len(self._nodes))
        return node

    def const(self, value: Any, type_: str = "") -> Node:
        """Return a constant, by default of the type that Python gives it."""
        type_ = type_ or {float: "real", int: "integer", bool: "boolean"}.get(type(value), "string")
        if type_ == "integer":
            value = (int(value) + 2**63) % 2**64 - 2**63
        elif type_ in _PYTHON_TYPES:
            value = _PYTHON_TYPES[type_](value) or _PYTHON_TYPES[type_](0)  # never -0.0
        return self.make("const", type_, (), value)

    def blank(self, type_: str) -> Node:
        """Return the value of something that was never set."""
        return self.const("" if type_ == "string" else 0, type_)

    def given(self, text: str, type_: str, rate: int) -> Node:
        """Return an argument of the C function that the graph becomes."""
        return self.make("given", type_, (), text, rate)

    def text(self, text: str, type_: str, *args: Node, rate: int = CONSTANT) -> Node:
        """Return a C expression that cannot fail, with a HOLE for each operand."""
        return self.make("text", type_, args, (text, rate), max(rate, PARAMETER))

    def convert(self, a: Node, type_: str) -> Node:
        """Convert as C does."""
        if a.type == type_ or type_ not in _PYTHON_TYPES:
            return a
        if a.op == "const" and a.type in _PYTHON_TYPES and abs(a.value) < 2**63:
            return self.const(a.value, type_)
        if a.op == "convert" and a.args[0].type != "real":
            return self.convert(a.args[0], type_)
        if a.op == "select" and a.args[1].op == a.args[2].op == "const":
            return self.select(a.args[0], *(self.convert(x, type_) for x in a.args[1:]))
        return self.make("convert", type_, (a,))

    def neg(self, a: Node) -> Node:
        if a.op == "const":
            return self.const(-a.value, a.type)
        return a.args[0] if a.op == "neg" else self.make("neg", a.type, (a,))

    def add(self, a: Node, b: Node) -> Node:
        if a.op == "const":
            if b.op == "const":
                return self.const(a.value + b.value, a.type)
            a, b = b, a
        if b.op == "const" and b.value == 0:
            return a
        if b.op == "neg":
            return self.sub(a, b.args[0])
        if a.op == "neg":
            return self.sub(b, a.args[0])
        return self.make("add", a.type, (a, b) if a.id < b.id else (b, a))

    def sub(self, a: Node, b: Node) -> Node:
        if a is b:
            return self.blank(a.type)
        if b.op in ("const", "neg"):
            return self.add(a, self.neg(b))
        if a.op == "const" and a.value == 0:
            return self.neg(b)
        if a.op == "neg":
            return self.neg(self.add(a.args[0], b))
        mirror = self._nodes.get(("sub", a.type, (b, a), None))
        return self.neg(mirror) if mirror else self.make("sub", a.type, (a, b))

    def mul(self, a: Node, b: Node) -> Node:
        if a.op == "const":
            if b.op == "const":
                return self.const(a.value * b.value, a.type)
            a, b = b, a
        if b.op == "const":
            if b.value == 0 or b.value == 1:
                return a if b.value else b
            if b.value < 0 and b.value != -(2**63):
                return self.neg(self.mul(a, self.neg(b)))
        if a.op == "neg":
            return self.neg(self.mul(a.args[0], b))
        if b.op == "neg":
            return self.neg(self.mul(a, b.args[0]))
        return self.make("mul", a.type, (a, b) if a.id < b.id else (b, a))

    def div(self, a: Node, b: Node) -> Node:
        """Divide reals."""
        if a is self.zero or b is self.one:
            return a
        if a.op == "neg":
            return self.neg(self.div(a.args[0], b))
        if b.op == "neg":
            return self.neg(self.div(a, b.args[0]))
        if b.op == "const" and b.value != 0:
            if a.op == "const":
                return self.const(a.value / b.value)
            if abs(math.frexp(b.value)[0]) == 0.5 and 1e-300 < abs(b.value) < 1e300:
                return self.mul(a, self.const(1 / b.value))
        return self.make("div", "real", (a, b))

    def total(self, terms: Iterable[Node], type_: str = "real") -> Node:
        """Add from left to right."""
        result = self.blank(type_)
        for term in terms:
            result = self.add(result, term)
        return result

    def compare(self, op: str, a: Node, b: Node) -> Node:
        """Compare with one of C's six operators."""
        if op == "!=":
            return self.not_(self.compare("==", a, b))
        if op[0] == ">":
            a, b = b, a
        name = {"<": "lt", ">": "lt", "==": "eq"}.get(op, "le")
        if a.op == b.op == "const":
            return self.const(ARITHMETIC[name](a.value, b.value))
        if name == "eq":
            if a.op == "const" or (b.op != "const" and b.id < a.id):
                a, b = b, a
            if a.op == "neg" and b.op == "const":
                a, b = a.args[0], self.neg(b)
            if a.type == "boolean" and b.op == "const":
                return a if b.value else self.not_(a)
        choice, other = (a, b) if a.op == "select" else (b, a)
        if choice.op == "select" and other.op == choice.args[1].op == choice.args[2].op == "const":
            pairs = [(x, other) if choice is a else (other, x) for x in choice.args[1:]]
            then, otherwise = (self.const(ARITHMETIC[name](x.value, y.value)) for x, y in pairs)
            return self.select(choice.args[0], then, otherwise)
        return self.make(name, "boolean", (a, b))

    def not_(self, a: Node) -> Node:
        if a.op == "const":
            return self.const(not a.value)
        return a.args[0] if a.op == "not" else self.make("not", "boolean", (a,))

    def and_(self, a: Node, b: Node) -> Node:
        if a is self.false or b is self.true or a is b:
            return a
        return b if b.op == "const" or a is self.true else self.make("and", "boolean", (a, b))

    def or_(self, a: Node, b: Node) -> Node:
        if a is self.true or b is self.false or a is b:
            return a
        return b if b.op == "const" or a is self.false else self.make("or", "boolean", (a, b))

    def select(self, condition: Node, a: Node, b: Node) -> Node:
        if condition.op == "const":
            return a if condition.value else b
        if condition.op == "not":
            condition, a, b = condition.args[0], b, a
        if a.op == "select" and a.args[0] is condition:
            a = a.args[1]
        if b.op == "select" and b.args[0] is condition:
            b = b.args[2]
        if a is b:
            return a
        if a.type == "boolean":
            if b.op == "const":
                return self.or_(self.not_(condition), a) if b.value else self.and_(condition, a)
            if a.op == "const":
                return self.or_(condition, b) if a.value else self.and_(self.not_(condition), b)
        return self.make("select", a.type, (condition, a, b))

    def pick(self, index: Node, values: Sequence[Node]) -> Node:
        """Return one of several values, counted from 0; the first if the index is out of range."""
        if index.op == "const":
            return values[index.value if 0 <= index.value < len(values) else 0]
        return self.make("pick", values[0].type, (index, *values))

    def maths(self, name: str, *args: Node) -> Node:
        """Apply a function of `MATHS` to reals."""
        function, first = MATHS[name], args[0]
        if all(arg.op == "const" for arg in args):
            try:
                return self.const(function.value(*(arg.value for arg in args)), function.result)
            except (ValueError, ArithmeticError):
                return self.make("maths", function.result, args, name, PARAMETER)
        if first.op == "neg" and name in _EVEN:
            return self.maths(name, first.args[0])
        if first.op == "neg" and name in _ODD:
            return self.neg(self.maths(name, first.args[0]))
        if name == "fabs" and first.op == "maths" and first.value in ("fabs", "sqrt", "exp"):
            return first
        if name in ("pow", "power") and args[1].op == "const":
            exponent = args[1].value
            if exponent in range(-16, 17):
                return self.whole_power(first, int(exponent))
            if 0 < exponent < 4 and 4 * exponent % 1 == 0:
                root = self.maths("sqrt", first)
                quarters = self.whole_power(self.maths("sqrt", root), int(4 * exponent) % 2)
                halves = self.mul(self.whole_power(root, int(2 * exponent) % 2), quarters)
                return self.mul(self.whole_power(first, int(exponent)), halves)
        return self.make("maths", function.result, args, name)

    def whole_power(self, base: Node, exponent: int) -> Node:
        if exponent < 0:
            return self.div(self.one, self.whole_power(base, -exponent))
        if exponent == 0:
            return self.one
        root = self.whole_power(base, exponent // 2)
        return self.mul(self.mul(root, root), base if exponent % 2 else self.one)

    def all_of(self, guard: Guard) -> Node:
        """Return whether a guard holds."""
        result = self.true
        for condition, wanted in reversed(guard):
            result = self.and_(condition if wanted else self.not_(condition), result)
        return result

    def guarded(
        self, what: Any, guard: Guard, inputs: Sequence[Node] = (), rate: int = PARAMETER
    ) -> Node:
        """Return an `Act`, or a call of a callee, that happens only if the guard holds."""
        literals: dict[Node, bool] = {}
        for condition, wanted in map(literal, guard):
            if condition.op == "const":
                if bool(condition.value) != wanted:
                    return self.nothing
            elif literals.setdefault(condition, wanted) != wanted:
                return self.nothing
        op = "act" if isinstance(what, Act) else "call"
        value = (what, tuple(literals.values()), rate)
        return self.make(op, "void", (*literals, *inputs), value, rate)

    def result(self, call: Node, index: int, type_: str) -> Node:
        """Return one result of a call."""
        if call is self.nothing:
            return self.blank(type_)
        return self.make("result", type_, (call,), index)

    def rebuild(self, node: Node, args: Sequence[Node]) -> Node:
        """Return a node with other operands, simplified again."""
        op = node.op
        if op in ("add", "sub", "mul", "div", "neg", "select"):
            rebuilt: Node = getattr(self, op)(*args)
            return rebuilt
        if op in ("lt", "le", "eq"):
            return self.compare({"lt": "<", "le": "<=", "eq": "=="}[op], *args)
        if op in ("not", "and", "or"):
            logical: Node = getattr(self, op + "_")(*args)
            return logical
        if op == "maths":
            return self.maths(node.value, *args)
        if op == "convert":
            return self.convert(args[0], node.type)
        if op == "pick":
            return self.pick(args[0], args[1:])
        if op == "result":
            return self.result(args[0], node.value, node.type)
        if op == "text":
            return self.text(node.value[0], node.type, *args, rate=node.value[1])
        if op in ("call", "act"):
            what, wanted, rate = node.value
            guard = tuple(zip(args, wanted, strict=False))
            return self.guarded(what, guard, args[len(wanted) :], rate)
        return self.make(op, node.type, tuple(args), node.value)


def literal(given: Literal) -> Literal:
    """Move a negation from the condition to the value that it must have."""
    condition, wanted = given
    return (condition.args[0], not wanted) if condition.op == "not" else given


def guard_of(node: Node) -> Guard:
    """Return the conditions of a call or an act."""
    return tuple(zip(node.args, node.value[1], strict=False))


def ordered(roots: Iterable[Node], stop: Callable[[Node], bool] | None = None) -> list[Node]:
    """Return all that the roots need, operands first, without looking beyond where `stop` holds."""
    order: list[Node] = []
    seen: set[Node] = set()
    for root in roots:
        if root in seen:
            continue
        seen.add(root)
        stack = [(root, iter(() if stop and stop(root) else root.args))]
        while stack:
            node, operands = stack[-1]
            for arg in operands:
                if arg not in seen:
                    seen.add(arg)
                    if arg.args and not (stop and stop(arg)):
                        stack.append((arg, iter(arg.args)))
                        break
                    order.append(arg)
            else:
                order.append(node)
                stack.pop()
    return order


def loaded(roots: Iterable[Node]) -> set[Key]:
    """Return the slots that the roots read."""
    keys: set[Key] = set()
    for node in ordered(roots):
        if node.op == "load":
            keys.add(node.value)
        elif node.op == "call":
            keys.update(node.value[0].reads)
    return keys
