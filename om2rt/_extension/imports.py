"""Inputs, and the imports of opened variables, that formulas drive."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from om2rt._config.reading import Node as Element
from om2rt._description import Storage, Variable
from om2rt._errors import Error
from om2rt._extension.graph import CONTINUOUS, DISCRETE, Node
from om2rt._extension.lowering import Value
from om2rt._extension.scope import Scope, packed
from om2rt._opened import MODES, import_name, mode_name

Activity = Callable[[], Node]
_Maker = Callable[[Node], Node]  # of a value, from the activity


@dataclass
class Drive:
    """The formulas of one input. Where none applies, it has the value at `held`."""

    always: tuple[Element, _Maker] | None = None
    phases: dict[Activity, tuple[Element, _Maker]] = field(default_factory=dict)
    held: int = -1
    keeps: bool = True  # whether a phase leaves its last value there


class Imports:
    """Takes the <import> elements, and defines their inputs."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.drives: dict[str, Drive] = {}

    def add(self, element: Element, phase: Activity | None) -> None:
        scope, text, mode = self._scope, element["formula"], element["mode"]
        variable = scope.scalar(element["name"])
        if import_name(variable.name) in scope.inner:
            number = MODES.index(mode or ("replace" if text else "ignore")) + 1
            if number > len(scope.names[mode_name(variable.name)].literals):
                raise Error(f"{variable.name} is no number, so an import can only replace it.")
            if phase:
                drive = self._take(
                    mode_name(variable.name), element, phase, _constant(scope, number)
                )
                drive.keeps = False
            else:
                scope.preset(mode_name(variable.name), number)
            variable = scope.names[import_name(variable.name)]
        elif scope.target(variable).kind != "input":
            raise Error(_why_closed(scope, variable))
        elif not text or mode not in (None, "replace"):
            raise Error(f"{variable.name} is an input, so it takes a formula, and has no mode.")
        if text:
            target = scope.target(variable).name
            self._take(target, element, phase, lambda on: scope.for_variable(variable, text, on))

    def _take(self, name: str, element: Element, phase: Activity | None, make: _Maker) -> Drive:
        if name not in self.drives:
            self._scope.define(name, element.place, lambda: self._value(name))
            self._scope.taken.add(name)
        drive = self.drives.setdefault(name, Drive())
        if earlier := drive.phases.get(phase) if phase else drive.always:
            raise Error(f"{name} has a formula in {earlier[0].place} too. Remove one.")
        if phase:
            drive.phases[phase] = (element, make)
        else:
            drive.always = (element, make)
        return drive

    def close(self) -> None:
        """Give a place to each value that holds while no phase drives it."""
        g = self._scope.graph
        for name, drive in self.drives.items():
            if not drive.always:
                variable = self._scope.names[name]
                drive.held = g.take()
                start = variable.start or int(variable.type == "Enumeration")
                g.presets[drive.held] = packed(variable, start)

    def held(self, name: str) -> Node:
        return self._scope.graph.get(self._scope.names[name].type, self.drives[name].held, DISCRETE)

    def _value(self, name: str) -> Value:
        scope, drive, variable = self._scope, self.drives[name], self._scope.names[name]
        g = scope.graph
        node = g.zero if drive.always else self.held(name)
        cases = [(g.one, *drive.always)] if drive.always else []
        for active, element, make in cases + [(on(), *case) for on, case in drive.phases.items()]:
            with scope.problems.at(element.place):
                own = make(active)
                if own.rate == CONTINUOUS and (variable.discrete or variable.type != "Real"):
                    raise Error(
                        f"{name} changes only at events, and this formula changes steadily. Round "
                        "it with integer(), or <set> it in a <when>."
                    )
                node = g.select(active, own, node)
        return Value(node, variable.type == "Boolean", variable.literals)

    def describe(self) -> None:
        """Turn the inputs that are driven, and their aliases, into computed variables."""
        scope = self._scope
        for variable in list(scope.names.values()):
            name = scope.target(variable).name
            if not (drive := self.drives.get(name)):
                continue
            node = scope.defined(name).node
            is_held = node.rate < CONTINUOUS
            start = drive.held if name == variable.name else -1
            scope.change(
                variable.name,
                kind="algebraic",
                discrete=is_held,
                settable="never" if start < 0 else "start",
                _storage=Storage(
                    "held" if is_held else "outputs", variable._storage.offset, -1, start
                ),
                _why_not="an <import> gives it a formula",
                _follows=node.inputs,
            )


def _constant(scope: Scope, value: float) -> _Maker:
    return lambda active: scope.graph.constant(value)


def _why_closed(scope: Scope, variable: Variable) -> str:
    name, kind = variable.name, scope.target(variable).kind
    if kind == "parameter":
        return f"{name} is a parameter. Give it a formula with <set>."
    if variable.kind == "state":
        return f"{name} is a state, so it takes no import. A <when> can <set> it."
    if name not in scope.inner:
        return f"{name} is computed by the config. Declare it as an <input>."
    return f"{name} is no input, and it is not open. Build the model with `--open {name}`."
