"""Events, phases and requirements."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterator

from om2rt._config.reading import Node as Element
from om2rt._errors import Error, nearest
from om2rt._extension.actions import Actions, Cell, Setter
from om2rt._extension.graph import CONTINUOUS, DISCRETE, Node
from om2rt._extension.imports import Activity, Imports
from om2rt._extension.lowering import Function, Value
from om2rt._extension.scope import Scope
from om2rt._extension.verdicts import OPTIONAL, PREFIX, STATES

PHASE, PHASE_TIME = "procedure.phase", "procedure.time"
_PASSED, _FAILED = (STATES.index(state) + 1 for state in ("passed", "failed"))
_ROUNDING = 1e-9  # of a sample's interval


def inside(elements: list[Element], tag: str) -> Iterator[Element]:
    """Yield the elements with a tag that are in these, at any depth."""
    for element in elements:
        yield from element.all(tag)
        yield from inside(element.all("when"), tag)


class Procedure:
    """`declare` comes before the scope is closed, and `lower` after that."""

    def __init__(self, scope: Scope, imports: Imports, elements: list[Element]) -> None:
        self._scope, self._g, self._imports = scope, scope.graph, imports
        self._phases, self._whens, self._requirements = (
            [element for element in elements if element.tag == tag]
            for tag in ("phase", "when", "require")
        )
        self._names = tuple(phase["name"] for phase in self._phases)
        self.actions, self.judging = Actions(scope), Actions(scope)
        self.setter = Setter(scope, imports, self.actions)
        self.formulas: list[str] = []  # variables that it defines
        self.starts: list[Node] = []
        self._began = self.actions.cell()  # when the phase did
        self._moves: list[tuple[Node, int]] = []  # to a phase
        self._stops: list[tuple[Node, int | None]] = []  # of the run, by a phase
        self._edges: list[tuple[Cell, Node, bool]] = []  # and whether a move resets it

    def declare(self) -> None:
        scope, problems, g = self._scope, self._scope.problems, self._g
        for index, phase in enumerate(self._phases):
            with problems.at(phase.place):
                if phase["name"] in self._names[:index]:
                    raise Error(f"There is a phase {phase['name']} already. Rename one.")
            activity = functools.partial(self._is_in, index)
            for element in phase.all("import"):
                with problems.at(element.place):
                    self._imports.add(element, activity)
        for first in self._phases[:1]:
            about = "The phase that the procedure is in"
            self._enumeration(PHASE, self._names, about)
            scope.computed(PHASE_TIME, unit="s", description="The time since the phase began")
            scope.define(
                PHASE_TIME, first.place, lambda: Value(g.make("-", g.time, self._began.now))
            )
            self.formulas.append(PHASE_TIME)
        owners = [*self._phases, *self._whens]
        for element in [*self._requirements, *inside(owners, "require")]:
            with problems.at(element.place):
                self._declare_requirement(element)
        for element in inside(owners, "set"):
            with problems.at(element.place):
                self.setter.claim(element)

    def _enumeration(self, name: str, literals: tuple[str, ...], about: str) -> None:
        self._scope.computed(name, "Enumeration", literals=literals, description=about, start=1)
        variable = self._scope.change(name, min=1, max=len(literals))
        self._g.presets[variable._storage.offset] = (1).to_bytes(8, sys.byteorder)

    def _declare_requirement(self, element: Element) -> None:
        name, scope, g = PREFIX + element["name"], self._scope, self._g
        literals = OPTIONAL if element["optional"] else STATES
        self._enumeration(name, literals, element["description"] or element["condition"])
        if has_begun := self._final_stretch(element):

            def make() -> Value:
                active = has_begun()
                holds = self._condition(element["condition"], active)
                state = g.select(holds, g.constant(_PASSED), g.constant(_FAILED))
                return Value(g.select(active, state, g.one), False, literals)

            scope.define(name, element.place, make)
            self.formulas.append(name)
        else:
            about = "When it first failed"
            scope.computed(
                f"{name}.time", unit="s", description=about, discrete=True, protected=True
            )

    def _final_stretch(self, requirement: Element) -> Activity | None:
        """If only the end of the run makes a requirement due, return whether that would count."""
        if requirement["at"] != "end":
            return None
        if any(requirement is top for top in self._requirements):
            return lambda: self._g.one
        for index, phase in enumerate(self._phases):
            exits = [*inside([phase, *self._whens], "next"), *inside([phase], "stop")]
            if any(requirement is own for own in phase.all("require")):
                return None if phase["until"] or exits else functools.partial(self._is_in, index)
        return None

    def _is_in(self, index: int) -> Node:
        return self._g.make("==", self._scope.value(PHASE).node, self._g.constant(index + 1))

    def _condition(self, text: str, active: Node | None, **functions: Function) -> Node:
        lowering = self._scope.lowering(text, active, **functions)
        node = lowering.typed(lowering.formula.root, True)
        if active and node.rate == CONTINUOUS:
            raise Error("The condition causes no event, so it would go unnoticed. Remove noEvent.")
        return node

    # Lowering

    def lower(self) -> None:
        g = self._g
        if self._phases:
            self.starts.append(g.put("Real", self._began.place, g.time))
        self._rules(self._whens, self._requirements, g.one, None)
        for index, phase in enumerate(self._phases):
            self._phase(index, phase)
        moved = functools.reduce(
            lambda a, b: g.make("or", a, b), (m for m, _ in self._moves), g.zero
        )
        for cell, condition, resets in self._edges:
            self.actions.assign(
                cell, g.one, g.all_of(condition, g.make("not", moved)) if resets else condition
            )
        for condition, index in self._moves:
            cell = self.actions.cell_of(self._scope.names[PHASE])
            self.actions.assign(cell, condition, g.constant(index + 1))
        if self._phases:
            self.actions.assign(self._began, moved, g.time)
            self._leave(moved)

    def _leave(self, moved: Node) -> None:
        """Check what phases require at their ends, and keep the last values of their imports."""
        g = self._g
        for index, phase in enumerate(self._phases):
            active, stops = self._is_in(index), [stop for stop, own in self._stops if own == index]
            for element in phase.all("require"):
                with self._scope.problems.at(element.place):
                    if element["at"] == "end" and not self._final_stretch(element):
                        leaves = functools.reduce(
                            functools.partial(g.make, "or"), stops, g.all_of(active, moved)
                        )
                        self._require(self.actions, element, leaves, None)
        for name, drive in self._imports.drives.items():
            with self._scope.problems.at(self._phases[0].place):
                for activity in drive.phases if drive.keeps and not drive.always else ():
                    leaves, last = g.all_of(activity(), moved), self._scope.defined(name).node
                    self.actions.assign_first(self.setter.held(name), leaves, last)

    def _edge(self, condition: Node, resets: bool) -> tuple[Node, Node]:
        """Return whether a condition has just become true, and whether it was so before."""
        before = self.actions.cell()
        self._edges.append((before, condition, resets))
        fires = self._g.all_of(condition, self._g.make("not", before.now))
        self.actions.effect("fired", fires)
        return fires, before.now

    def _phase(self, index: int, phase: Element) -> None:
        g, active = self._g, self._is_in(index)
        enters, has_entered = self._edge(active, resets=True)
        for element in phase.all("set"):
            with self._scope.problems.at(element.place):
                self.setter.add(element, enters)
        inside_it = g.all_of(active, has_entered)
        with self._scope.problems.at(phase.place):
            if phase["next"] and not phase["until"]:
                raise Error("next has no effect without until. Say when the phase ends.")
            if phase["until"]:
                holds = g.all_of(inside_it, self._condition(phase["until"], active))
                ends = self._edge(holds, resets=True)[0]
                if phase["next"] or index + 1 < len(self._phases):
                    self._move(ends, phase["next"], index)
                else:
                    self._stops.append((ends, index))
                    self.actions.effect("stop", ends, "The procedure has reached its end.")
        self._rules(phase.all("when"), phase.all("require"), inside_it, index)

    def _move(self, condition: Node, name: str | None, index: int | None) -> None:
        if name is not None and name not in self._names:
            raise Error(f"There is no phase {name}.{nearest(name, self._names)}")
        if name is None and (index is None or index + 1 == len(self._names)):
            raise Error(
                'No phase follows here. Name one, as in <next phase="NAME"/>, or use <stop/>.'
            )
        self._moves.append((condition, self._names.index(name) if name else (index or 0) + 1))

    def _rules(
        self,
        whens: list[Element],
        requirements: list[Element],
        active: Node,
        index: int | None,
    ) -> None:
        g, problems = self._g, self._scope.problems
        for when in whens:
            holds = g.zero
            with problems.at(when.place):
                sample = Function(2, functools.partial(self._sample, when))
                holds = g.all_of(active, self._condition(when["condition"], active, sample=sample))
            fires = self._edge(holds, resets=index is not None)[0]
            for element in when.all("set", "next", "stop", "require"):
                with problems.at(element.place):
                    self._act(element, fires, index)
        for element in requirements:
            with problems.at(element.place):
                if element["at"] != "end" and PREFIX + element["name"] in self._scope.names:
                    state = self._scope.value(PREFIX + element["name"]).node
                    watches = g.all_of(active, g.make("<", state, g.constant(_FAILED)))
                    self._require(self.judging, element, watches, watches)

    def _act(self, element: Element, fires: Node, index: int | None) -> None:
        if element.tag == "set":
            self.setter.add(element, fires)
        elif element.tag == "next":
            self._move(fires, element["phase"], index)
        elif element.tag == "stop":
            text = element["message"] or f"The <stop> in {element.place.brief} has ended the run."
            self.actions.effect("stop", fires, text)
            self._stops.append((fires, index))
        elif "at" in element.texts:
            raise Error("A requirement in a <when> is checked at that instant. Remove at.")
        else:
            self._require(self.actions, element, fires, None)

    def _require(self, actions: Actions, element: Element, due: Node, active: Node | None) -> None:
        g, scope, name = self._g, self._scope, PREFIX + element["name"]
        holds = self._condition(element["condition"], active)
        state, time = (actions.cell_of(scope.names[own]) for own in (name, f"{name}.time"))
        passed, failed = g.constant(_PASSED), g.constant(_FAILED)
        fails = g.all_of(due, g.make("not", holds), g.make("<", state.now, failed))
        passes = g.all_of(due, holds, g.make("<", state.now, passed))
        actions.assign(state, passes, passed)
        actions.assign(state, fails, failed)
        actions.assign(time, fails, g.time)
        actions.effect("say", fails, f"the requirement {element['name']} has failed.")
        actions.effect("fired", g.make("or", fails, passes))

    def _sample(self, when: Element, args: list[Node], active: Node | None) -> Value:
        g, (first, interval), count = self._g, args, self.actions.cell()
        if CONTINUOUS in (first.rate, interval.rate):
            raise Error("The start and the interval of sample cannot change steadily.")
        passed = g.make("/", g.make("-", g.time, first), g.make("max", interval, g.zero))
        subject = f"the count of sample ({when.place.brief}), whose interval must be above zero,"
        ahead = g.function("floor", g.make("-", g.constant(_ROUNDING), passed))
        start = g.make("max", g.make("negate", ahead), g.zero)
        self.starts.append(g.put("Real", count.place, start, check=g.check(passed, subject)))
        due = g.make("timer", g.make("+", first, g.make("*", count.now, interval)), rate=DISCRETE)
        latest = g.function("floor", g.make("+", passed, g.constant(_ROUNDING)))
        self.actions.assign(
            count, due, g.make("+", g.make("max", latest, count.now), g.one), subject
        )
        self.actions.effect("fired", due)
        return Value(due, True)
