"""The elements that add a variable, or that give a parameter or a start value a formula."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from om2rt._config.reading import Node as Element
from om2rt._config.reading import pointed
from om2rt._description import Scalar, Storage, Type, Variable
from om2rt._errors import Error
from om2rt._extension.graph import CONTINUOUS, PARAMETER, Node
from om2rt._extension.lowering import Value
from om2rt._extension.scope import Scope
from om2rt._files import units
from om2rt._simulation.values import check_has_start
from om2rt._text_values import parse_scalar

_QUANTITY = re.compile(r"\s*[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?\s*(.*?)\s*")


def is_literal(text: str) -> bool:
    """Tell a value, which may have a unit, from a formula."""
    found = _QUANTITY.fullmatch(pointed(text))
    return _is_truth(text) or bool(found and (not found[1] or units.is_known(found[1])))


def _is_truth(text: str) -> bool:
    return text.strip().lower() in ("true", "false")


class Declarations:
    """What these elements have added to a scope."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.formulas: list[str] = []  # variables and outputs
        self.bound: list[str] = []  # parameters
        self.starts: dict[str, tuple[Element, str]] = {}  # formulas, by variable
        self.nominals: list[float] = []
        self.held: set[str] = set()  # states that only events change

    def add(self, element: Element) -> None:
        adders: dict[str, Callable[[Element], None]] = {
            "parameter": self._parameter,
            "input": self._input,
            "state": self._state,
        }
        adders.get(element.tag, self._variable)(element)

    def _about(self, element: Element, text: str = "") -> dict[str, Any]:
        """Return the attributes of a variable. It is kept in SI, and shown in the given unit."""
        found = _QUANTITY.fullmatch(pointed(text))
        if found and found[1] and element.tag != "state":
            units.check_known(found[1])
        shown = element["unit"] or (found[1] if found and units.is_known(found[1]) else "")
        unit = units.si_unit(shown)
        about = {"unit": unit, "display_unit": shown * (shown != unit)}
        for end in ("min", "max"):
            if element.values.get(end) is not None:
                about[end] = units.in_si(element[end], shown) if shown else element[end]
        return about | {"description": element["description"] or ""}

    def _literal(self, element: Element, text: str, type_: Type, unit: str) -> Scalar:
        found = _QUANTITY.fullmatch(text := pointed(text))
        if type_ == "Real" and found and not found[1] and element["unit"]:
            text = f"{text} {element['unit']}" if element["unit"] != unit else text
        like = Variable(element["name"], type_, "parameter", Storage("held", 0), unit=unit)
        return parse_scalar(element["name"], text, like)

    def _parameter(self, element: Element) -> None:
        name, text, scope = element["name"], element["value"], self._scope
        if name in scope.inner:
            raise Error(f"The model has {name} already. Give it a value or a formula with <set>.")
        if element["formula"]:
            scope.stored(name, "parameter", "Real", 0.0, **self._about(element))
            return self._bind(element, name, infers=True)
        about = self._about(element, text)
        type_: Type = "Boolean" if _is_truth(text) else "Real"
        start = self._literal(element, text, type_, about["unit"])
        scope.stored(name, "parameter", type_, start, **about)
        return None

    def _input(self, element: Element) -> None:
        about = self._about(element, element["value"])
        is_truth = _is_truth(element["value"]) and "type" not in element.texts
        type_: Type = "Boolean" if is_truth else element["type"]
        start = self._literal(element, element["value"], type_, about["unit"])
        self._scope.stored(element["name"], "input", type_, start, **about)

    def _state(self, element: Element) -> None:
        name, text, scope = element["name"], element["start"], self._scope
        about = self._about(element, text)
        type_: Type = "Boolean" if _is_truth(text) and not element["der"] else "Real"
        start = self._literal(element, text, type_, about["unit"]) if is_literal(text) else 0.0
        state = scope.stored(name, "algebraic", type_, start, fixed=True, **about)
        if not is_literal(text):
            self.starts[name] = (element, text)
            scope.change(name, start=None)
        if not element["der"]:
            self.held.add(name)
            return
        if element["nominal"] <= 0:
            raise Error("nominal must be more than zero. Give the state's usual size.")
        index, offset = scope.inner_states + len(scope.states), scope.graph.take()
        storage = Storage("state", offset, index, state._storage.start_offset)
        scope.change(name, kind="state", discrete=False, _storage=storage)
        scope.states.append(name)
        self.nominals.append(element["nominal"])
        rate = scope.computed(f"der({name})", description=about["description"])
        scope.change(rate.name, kind="derivative")
        self.formulas.append(rate.name)
        text = element["der"]
        scope.define(
            rate.name, element.place, lambda: Value(scope.for_variable(rate, text, scope.graph.one))
        )

    def _variable(self, element: Element) -> None:
        name, scope = element["name"], self._scope
        scope.computed(name, output=element.tag == "output", **self._about(element))
        self.formulas.append(name)
        scope.define(name, element.place, lambda: self._inferred(element))

    def _inferred(self, element: Element) -> Value:
        """Lower a formula, and give its variable the type that it has."""
        lowering = self._scope.lowering(element["formula"], self._scope.graph.one)
        value = lowering.value(lowering.formula.root)
        if value.is_truth:
            self._scope.change(element["name"], type="Boolean")
        return value

    def _bind(self, element: Element, name: str, infers: bool = False) -> None:
        scope = self._scope

        def make() -> Value:
            if infers:
                value = self._inferred(element)
            else:
                variable = scope.scalar(element["name"])
                node = scope.for_variable(variable, element["formula"], scope.graph.one)
                value = Value(node, variable.type == "Boolean", variable.literals)
            if value.node.rate > PARAMETER:
                raise Error(f"{name} is a parameter, so its formula can use only parameters.")
            return value

        scope.define(name, element.place, make)
        scope.change(name, settable="never", _why_not="it is bound to a formula", start=None)
        scope.change(name, _rebuild_helps=False)
        self.bound.append(name)

    def set(self, element: Element) -> None:
        """Take a <set> that has a formula."""
        variable = self._scope.scalar(element["name"])
        target = self._scope.target(variable)
        if element["unit"]:
            raise Error("A formula is in SI, so unit has no effect. A number can have one: 2'bar'.")
        if target.kind == "input":
            raise Error(f"{variable.name} is an input. Give it a formula with <import>.")
        if variable.settable == "never":
            advice = " Build the model with any number for it, by --set." * variable._rebuild_helps
            raise Error(f"{variable.name} cannot be set: {variable._why_not.rstrip('.')}.{advice}")
        if target.kind == "parameter":
            return self._bind(element, target.name)
        check_has_start(variable)
        self.starts[variable.name] = (element, element["formula"])
        return None

    def start_nodes(self) -> tuple[list[Node], list[Node]]:
        """Return what writes the start values, and what then writes the added states."""
        scope, g = self._scope, self._scope.graph
        puts, values = [], {}
        for name, (element, text) in self.starts.items():
            with scope.problems.at(element.place):
                variable = scope.names[name]
                node = values[name] = scope.for_variable(variable, text, None)
                is_late = name not in scope.inner
                if node.rate > PARAMETER and not is_late:
                    raise Error(f"The start value of {name} can use only parameters.")
                if node.states >> scope.inner_states:
                    raise Error(f"The start value of {name} cannot use a state of the config.")
                storage = variable._storage
                check = g.check(node, f"the start value of {name} ({element.place.brief})")
                puts.append(g.put(variable.type, storage.start_offset, node, check=check))
                fixed = Storage(storage.stage, storage.offset, storage.state, -1)
                for other in scope.names.values():
                    if other._storage == storage:
                        scope.change(other.name, _storage=fixed)
        states = []
        for name in scope.states:
            storage = scope.names[name]._storage
            if name in values or storage.start_offset >= 0:
                node = values.get(name) or g.get("Real", storage.start_offset, PARAMETER)
                states.append(g.make("put_state", node, numbers=(storage.state,)))
        return puts, states

    def describe(self) -> None:
        """Say for each variable with a formula when its stored value is current."""
        scope = self._scope
        for name in self.formulas:
            node, variable = scope.defined(name).node, scope.names[name]
            stage: Any = "outputs" if variable.output else "variables"
            is_held = node.rate < CONTINUOUS
            storage = Storage("held" if is_held else stage, variable._storage.offset)
            is_discrete = is_held and variable.kind != "derivative"
            scope.change(name, _storage=storage, discrete=is_discrete, _follows=node.inputs)
