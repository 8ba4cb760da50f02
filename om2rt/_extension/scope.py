"""The variables that formulas can name: those of the model, and those that a config adds."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from om2rt._config.reading import Known, Place, Problems
from om2rt._description import Kind, Scalar, Storage, Type, Variable, free_inputs
from om2rt._errors import Error
from om2rt._extension.graph import CONSTANT, CONTINUOUS, DISCRETE, PARAMETER, Graph, Node
from om2rt._extension.lowering import Function, Lowering, Value
from om2rt._formulas.parser import parse
from om2rt._simulation.names import Names, UnknownName

_FORMATS = {"Real": "=d", "Integer": "=q", "Enumeration": "=q", "Boolean": "=i"}


def packed(variable: Variable, value: Scalar | bytes) -> bytes:
    """Return the bytes that give a variable a value, in the storage of its target."""
    if isinstance(value, bytes):
        return value + b"\0"
    if variable.negated:
        value = not value if variable.type == "Boolean" else -value  # type: ignore[operator]
    return struct.pack(_FORMATS[variable.type], value)


class Scope:
    """First all variables are declared. Then `close` is called, and formulas are lowered."""

    def __init__(
        self, variables: Iterable[Variable], states: int, graph: Graph, problems: Problems
    ) -> None:
        self.graph = graph
        self.problems = problems
        self.names = Names.of(variables)
        self.inner = dict(self.names)  # as the model describes them
        self.inner_states = states
        self.states: list[str] = []  # that are added
        self.functions: dict[str, Function] = {}
        self.taken: set[str] = set()  # inputs and parameters that formulas or actions give values
        self.bits: dict[str, int] = {}  # of the inputs that stay free
        self.read_as: dict[Node, Variable] = {}  # what formulas have named, if it has a unit
        self._inner_inputs = free_inputs(self.inner.values())
        self._definitions: dict[str, tuple[Place, Callable[[], Value]]] = {}
        self._defined: dict[str, Value | None] = {}
        self._pending: list[str] = []

    # Declaring

    def add(self, variable: Variable) -> Variable:
        if variable.name in self.names or variable.name == "time":
            raise Error(f"There is a variable {variable.name} already. Choose another name.")
        self.names[variable.name] = variable
        return variable

    def computed(self, name: str, type_: Type = "Real", **attributes: Any) -> Variable:
        """Declare a variable that cannot be set."""
        attributes.setdefault("_why_not", "the config computes it")
        attributes.setdefault("discrete", type_ != "Real")
        storage = Storage("held", self.graph.take())
        return self.add(Variable(name, type_, "algebraic", storage, **attributes))

    def stored(self, name: str, kind: Kind, type_: Type, start: Scalar, **more: Any) -> Variable:
        """Declare a variable that keeps the value which it is given."""
        offset = self.graph.take()
        storage = Storage("held", offset, -1, offset)
        more.setdefault("discrete", kind == "algebraic" or (kind == "input" and type_ != "Real"))
        self.add(Variable(name, type_, kind, storage, settable="always", **more))
        return self.preset(name, start)

    def preset(self, name: str, value: Scalar) -> Variable:
        """Give a variable another default."""
        variable = self.change(name, start=value)
        self.graph.presets[variable._storage.start_offset] = packed(variable, value)
        return variable

    def change(self, name: str, **changes: Any) -> Variable:
        self.names[name] = replace(self.names[name], **changes)
        return self.names[name]

    def define(self, name: str, place: Place, make: Callable[[], Value]) -> None:
        """Say where a variable's value comes from. `make` is called when it is first needed."""
        if name in self._definitions:
            raise Error(f"{name} has a formula in {self._definitions[name][0]} too. Remove one.")
        self._definitions[name] = (place, make)

    def is_defined(self, name: str) -> bool:
        return name in self._definitions

    def close(self) -> None:
        free = (v for v in free_inputs(self.names.values()) if v.name not in self.taken)
        self.bits = {variable.name: bit for bit, variable in enumerate(free)}

    # Finding

    def scalar(self, name: str) -> Variable:
        """Return the variable that a name stands for."""
        self.names.__dict__.pop("_arrays", None)
        variables, shape = self.names.select(name)
        if shape:
            raise Error(
                f"{name} is an array. Name one of its elements, such as {variables[0].name}."
            )
        if variables[0].type == "String":
            raise Error(f"{name} is a String, and formulas have only numbers and truths.")
        return variables[0]

    def target(self, variable: Variable) -> Variable:
        return self.names.get(variable.alias_of or variable.name, variable)

    # Lowering

    def lowering(self, text: str, active: Node | None, **functions: Function) -> Lowering:
        return Lowering(self.graph, parse(text), self.value, self.functions | functions, active)

    def for_variable(self, variable: Variable, text: str, active: Node | None) -> Node:
        """Return a formula's value for the target of a variable."""
        g, lowering = self.graph, self.lowering(text, active)
        node = lowering.typed(lowering.formula.root, variable.type == "Boolean", variable.literals)
        if variable.type == "Enumeration":
            node = g.make("max", node, g.one)
            node = g.make("min", node, g.constant(variable.max)) if variable.max else node
        return self.signed(variable, node)

    def signed(self, variable: Variable, node: Node) -> Node:
        """Turn an alias's value into its target's, or back."""
        if not variable.negated:
            return node
        return self.graph.make("not" if variable.type == "Boolean" else "negate", node)

    def value(self, name: str) -> Value:
        """Return a variable as formulas see it."""
        if name == "time" and name not in self.names:
            return Value(self.graph.time)
        if name not in self.names and name.startswith("der(") and name[4:-1] in self.names:
            raise UnknownName(f"{name[4:-1]} is no state, so its derivative is not at hand.")
        variable = self.names.get(name) or self.scalar(name)
        if variable.type == "String":
            self.scalar(name)
        if variable.alias_of == "time":
            return Value(self.signed(variable, self.graph.time))
        target = self.target(variable)
        if target.name in self._definitions:
            value = self.defined(target.name)
        else:
            value = Value(self.read(target), target.type == "Boolean", target.literals)
        node = self.signed(variable, value.node)
        if variable.unit and node.rate > CONSTANT:
            self.read_as[node] = variable
        return value._replace(node=node)

    def defined(self, name: str) -> Value:
        """Return the value of a variable's formula. A fault in that is noted at its own place."""
        if name in self._pending:
            loop = " -> ".join([name, *self._pending[self._pending.index(name) :][::-1]])
            raise Error(
                f"these form an algebraic loop: {loop}. Each follows the one before at once. Put a "
                "state into the loop. An import can use NAME.own, the model's own value."
            )
        if name not in self._defined:
            place, make = self._definitions[name]
            self._pending.append(name)
            try:
                with self.problems.at(place):
                    self._defined[name] = make()
            finally:
                self._pending.pop()
        if (value := self._defined.setdefault(name, None)) is None:
            raise Known(f"The formula for {name} is wrong.")
        return value

    def checked(self, name: str, node: Node) -> Node:
        return self.graph.check(
            node, f"the formula for {name} ({self._definitions[name][0].brief})"
        )

    def put(self, name: str) -> Node:
        """Return the node that stores the value of a variable's formula."""
        node, variable = self.defined(name).node, self.names[name]
        check = self.checked(name, node)
        put = self.graph.put(variable.type, variable._storage.offset, node, check=check)
        put.feeds = name in self.inner
        return put

    def followed(self, variable: Variable) -> list[str]:
        """Return the inputs of the model that one of its variables follows at once."""
        mask = self.inner[variable.name]._follows if variable.name in self.inner else 0
        return (
            [v.name for bit, v in enumerate(self._inner_inputs) if mask >> bit & 1] if mask else []
        )

    def read(self, variable: Variable) -> Node:
        """Return what the context or the states hold for a variable that is no alias."""
        g, storage, name = self.graph, variable._storage, variable.name
        if storage.stage == "state":
            node = g.make("state", g.zero, numbers=(storage.state,), rate=CONTINUOUS)
            node.states, node.is_early = 1 << storage.state, False
            return node
        if storage.stage == "held":
            is_steady = name in self.bits and not variable.discrete and variable.type == "Real"
            rate = PARAMETER if variable.kind == "parameter" else DISCRETE
            node = g.get(variable.type, storage.offset, CONTINUOUS if is_steady else rate)
            node.inputs = self.free_mask([name, *self.followed(variable)])
            node.is_early = storage.start_offset == storage.offset
            return node

        inputs = self.followed(variable)
        self._pending.append(name)
        try:
            after = tuple(self.put(own) for own in inputs if own in self._definitions)
        finally:
            self._pending.pop()
        node = g.get(variable.type, storage.offset, CONTINUOUS, storage.stage, after)
        node.inputs |= self.free_mask(inputs)
        node.states |= (1 << self.inner_states) - 1
        node.is_early = False
        return node

    def free_mask(self, names: Iterable[str]) -> int:
        return sum(1 << self.bits[name] for name in set(names) if name in self.bits)
