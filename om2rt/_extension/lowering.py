"""From the tree of a formula to nodes of the graph, with its types checked."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from om2rt._config.reading import Known
from om2rt._errors import Error
from om2rt._extension.graph import CONTINUOUS, DISCRETE, FUNCTIONS, Graph, Node
from om2rt._formulas import tree
from om2rt._formulas.arrays import CONSTANTS, built_in, check_count, number_value
from om2rt._formulas.tree import Call, Formula, Name, Operation, Part


class Value(NamedTuple):
    """A number or a truth. An enumeration is a number that has literals."""

    node: Node
    is_truth: bool = False
    literals: tuple[str, ...] = ()


@dataclass(frozen=True)
class Function:
    """One that a config adds. It gets the arguments, and the activity if it may cause events."""

    count: int
    apply: Callable[[list[Node], Node | None], Value]


@dataclass(frozen=True)
class Lowering:
    """Lowers one formula. Its relations cause events while `active` holds, and never without."""

    graph: Graph
    formula: Formula
    value_of: Callable[[str], Value]
    functions: Mapping[str, Function]
    active: Node | None

    def typed(self, part: Part, is_truth: bool, literals: tuple[str, ...] = ()) -> Node:
        """Return a part that must be a truth, or must be a number."""
        value = self.value(part, literals)
        if value.is_truth and not is_truth:
            raise self.formula.error(part, "a number is needed. Write (if ... then 1 else 0).")
        if is_truth and not value.is_truth:
            raise self.formula.error(part, "a condition is needed, such as x > 0.")
        return value.node

    def value(self, part: Part, literals: tuple[str, ...] = ()) -> Value:
        """Return a part, in which some literals of an enumeration may stand."""
        if isinstance(part, tree.Number):
            return Value(self.graph.constant(number_value(self.formula, part)))
        if isinstance(part, tree.Truth):
            return Value(self.graph.constant(part.value), True)
        if isinstance(part, tree.Text):
            raise self.formula.error(part, "text cannot be computed with. Give a number.")
        if isinstance(part, Name):
            return self._name(part, literals)
        if isinstance(part, Call):
            return self._call(part, literals)
        if part.operator in tree.RELATIONS:
            return Value(self._relation(part), True)
        if part.operator == "if":
            condition, first = (
                self.typed(part.operands[0], True),
                self.value(part.operands[1], literals),
            )
            second = self.typed(part.operands[2], first.is_truth, literals)
            return first._replace(node=self.graph.select(condition, first.node, second))
        is_logic = part.operator in ("and", "or", "not")
        args = []
        for operand in part.operands:
            args.append(self.typed(operand, is_logic))
        if part.operator == "^" and args[1] is self.graph.constant(2):
            return Value(self.graph.make("*", args[0], args[0]))
        return Value(self.graph.make(part.operator.replace("neg", "negate"), *args), is_logic)

    def _name(self, part: Name, literals: tuple[str, ...]) -> Value:
        if part.name in literals:
            return Value(self.graph.constant(literals.index(part.name) + 1), False, literals)
        try:
            return self.value_of(part.name)
        except Known:
            raise
        except Error as error:
            if part.name in CONSTANTS:
                return Value(self.graph.constant(CONSTANTS[part.name]))
            if (last := part.name.rpartition(".")[2]) in literals:
                return self._name(replace(part, name=last), literals)
            offer = f" The literals are {', '.join(literals)}." * bool(literals)
            raise self.formula.error(part, f"{error}{offer}") from None

    def _relation(self, part: Operation) -> Node:
        g, sign = self.graph, part.operator
        first = self.value(part.operands[0])
        left, right = first.node, self.typed(part.operands[1], first.is_truth, first.literals)
        if sign in ("==", "<>"):
            if self.active and CONTINUOUS in (left.rate, right.rate):
                problem = f"{sign} would miss the instant. Use > or >= for what moves steadily."
                raise self.formula.error(part, problem)
            equal = g.make("==", left, right)
            return equal if sign == "==" else g.make("not", equal)
        low, high = (left, right) if sign[0] == "<" else (right, left)
        if not self.active:
            return g.make(sign.replace(">", "<"), low, high)
        return g.relation(g.make("-", high, low), "=" in sign, self.active)

    def _call(self, call: Call, literals: tuple[str, ...]) -> Value:
        g = self.graph
        if own := self.functions.get(call.name):
            check_count(self.formula, call, own.count)
            return own.apply([self.typed(part, False) for part in call.operands], self.active)
        if call.name == "sample":
            raise self.formula.error(call, "sample belongs in the condition of a <when>.")
        if call.name in ("pre", "edge", "change"):
            problem = f"a formula has no {call.name}. Use a <state>, and a <when> that sets it."
            raise self.formula.error(call, problem)
        name = built_in(self.formula, call, self.functions)
        if name == "smooth":
            return self.value(call.operands[1], literals)
        if name == "noEvent":
            return replace(self, active=None).value(call.operands[0], literals)
        args = [self.typed(part, False) for part in call.operands]
        if name in ("floor", "integer", "ceil"):
            return Value(self._ceil(args[0]) if name == "ceil" else self._floor(args[0]))
        if name in FUNCTIONS:
            return Value(g.function(name, args[0]))
        if name not in ("div", "mod", "rem"):
            return Value(g.make(name, *args))
        ratio = g.make("/", *args)
        whole = self._floor(ratio)
        if name != "mod":
            whole = g.select(g.make("<", whole, g.zero), self._ceil(ratio), whole)
        return Value(whole if name == "div" else g.make("-", args[0], g.make("*", whole, args[1])))

    def _floor(self, value: Node) -> Node:
        g = self.graph
        if not self.active or value.rate < CONTINUOUS:
            return g.function("floor", value)
        whole = g.function("floor", value, DISCRETE)
        g.keep_between(value, whole, g.make("+", whole, g.one), self.active)
        return whole

    def _ceil(self, value: Node) -> Node:
        g = self.graph
        return g.make("-", g.zero, self._floor(g.make("negate", value)))
