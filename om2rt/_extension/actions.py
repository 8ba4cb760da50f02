"""What happens when a condition becomes true. All formulas see the values from before that."""

from __future__ import annotations

from dataclasses import dataclass

from om2rt._config.reading import Node as Element
from om2rt._config.reading import with_unit
from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._extension.graph import DISCRETE, Node
from om2rt._extension.imports import Imports
from om2rt._extension.scope import Scope
from om2rt._simulation import values
from om2rt._simulation.opening import as_meant, read_setting


@dataclass(frozen=True)
class Cell:
    """A place that actions write: an offset in the context, or the index of a state."""

    type: str  # that of a variable, or "state"
    place: int
    now: Node
    tunes: bool = False


class Actions:
    """The program of one pass: each cell gets the last value whose condition holds."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._cases: dict[Cell, list[tuple[Node, Node]]] = {}
        self._effects: list[Node] = []

    def cell(self, start: float = 0.0) -> Cell:
        """Return a new cell that no variable shows."""
        g = self._scope.graph
        offset = g.take()
        g.presets[offset] = g.presets[8 * g.constant(start).register]
        return Cell("Real", offset, g.get("Real", offset, DISCRETE))

    def cell_of(self, variable: Variable, tunes: bool = False) -> Cell:
        storage, now = variable._storage, self._scope.read(variable)
        if storage.stage == "state":
            return Cell("state", storage.state, now)
        return Cell(variable.type, storage.offset, now, tunes)

    def assign(self, cell: Cell, condition: Node, value: Node, subject: str = "") -> None:
        """With a `subject`, a value that is not finite fails the run."""
        g = self._scope.graph
        self._cases.setdefault(cell, []).append((condition, value))
        if subject:
            self._effects.append(g.check(g.select(condition, value, g.zero), subject))

    def assign_first(self, cell: Cell, condition: Node, value: Node) -> None:
        """Assign a value that all others beat."""
        self._cases.setdefault(cell, []).insert(0, (condition, value))

    def effect(self, operation: str, condition: Node, text: str = "") -> None:
        g = self._scope.graph
        self._effects.append(g.make(operation, condition, numbers=(g.text(text),)))

    def nodes(self) -> list[Node]:
        """Return the nodes that must come last, once all their operands have been computed."""
        g = self._scope.graph
        puts = []
        for cell, cases in self._cases.items():
            value = cell.now
            for condition, new in cases:
                value = g.select(condition, new, value)
            if cell.type == "state":
                puts.append(g.make("put_state", value, numbers=(cell.place,)))
            else:
                puts.append(g.put(cell.type, cell.place, value, cell.tunes))
        return [*self._effects, *puts]


class Setter:
    """Turns the <set> elements of events and phases into actions."""

    def __init__(self, scope: Scope, imports: Imports, actions: Actions) -> None:
        self._scope = scope
        self._imports = imports
        self._actions = actions
        self.tuned: set[str] = set()  # parameters and inputs
        self.retunes = False  # whether parameters of the config lead to others

    def claim(self, element: Element) -> None:
        """Note which inputs and parameters the element takes over."""
        for variable in self._scope.names.select(element["name"]).variables:
            target = self._scope.target(variable)
            if target.kind in ("input", "parameter") and target.name not in self._imports.drives:
                self._scope.taken.add(target.name)
                self.tuned.add(target.name)

    def add(self, element: Element, condition: Node) -> None:
        scope, name = self._scope, element["name"]
        if element["formula"]:
            variable = scope.scalar(name)
            pairs = [(variable, scope.for_variable(variable, element["formula"], None))]
        else:
            variables, shape = scope.names.select(name)
            first = scope.scalar(variables[0].name)
            text = as_meant(with_unit(element["value"], element["unit"] or ""), first, shape)
            setting = read_setting(name, text, scope.names)
            if setting.resizes:
                raise Error(f"{name} has {len(variables)} elements. Give a value for each.")
            numbers = map(values.convert_number, variables, setting.elements().values())
            nodes = map(scope.signed, variables, map(scope.graph.constant, numbers))
            pairs = list(zip(variables, nodes, strict=True))
        for variable, node in pairs:
            subject = f"the formula for {variable.name} ({element.place.brief})"
            self._actions.assign(self._cell(variable), condition, node, subject)

    def _cell(self, variable: Variable) -> Cell:
        scope, name = self._scope, variable.name
        target = scope.target(variable)
        if drive := self._imports.drives.get(target.name):
            if drive.always:
                raise Error(f"{name} cannot be set: {drive.always[0].place} gives it a formula.")
            return self.held(target.name)
        if variable.settable == "start":
            raise Error(f"{name} only shapes the initial values, so an event cannot set it.")
        if variable.settable == "never":
            hint = " An <import> can replace it." * (
                target.kind == "algebraic" and name in scope.inner
            )
            raise Error(f"{name} cannot be set: {variable._why_not.rstrip('.')}.{hint}")
        tunes = target.kind == "parameter" and (target.name in scope.inner or self.retunes)
        return self._actions.cell_of(target, tunes)

    def held(self, name: str) -> Cell:
        """Return the cell with the value that an input has while no phase drives it."""
        place = self._imports.drives[name].held
        return Cell(self._scope.names[name].type, place, self._imports.held(name))
