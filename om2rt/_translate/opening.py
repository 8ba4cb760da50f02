"""Puts an import behind the equation of each variable that is opened.

    f = k * s;      becomes      f = k * s;
                                 own = f;
                                 f = mode == 1 ? own : mode == 2 ? import : ...;

omc must have kept the variable, and must not have put anything else in its place where it is used.
The initial equations may be solved in another direction, so they take no import.
"""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from om2rt import _patterns
from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._opened import MODES, import_name, mode_name, own_name
from om2rt._translate import tree as t
from om2rt._translate.facts import assigned
from om2rt._translate.init_file import Declared, InitFile, Key
from om2rt._translate.layout import VARIABLES

if TYPE_CHECKING:
    from om2rt._translate.program import Program, Step

_MOST_LISTED = 8


def _matches(init: InitFile, pattern: str) -> list[Declared]:
    names = (v.name for v in init.variables if not v.name.startswith(("$", "der($")))
    return [init.by_name[name] for name in _patterns.select([pattern], names)]


def is_substituted(program: Program, patterns: Iterable[str]) -> bool:
    """Tell whether omc has made an alias or a constant of a variable that is to be opened."""
    init, writers = program.init, _writers(program)
    targets = {variable.alias_of for variable in init.variables}
    return any(
        v.role == "Ali" or v.name in targets or _is_copy(v.key, writers.get(v.key))
        for pattern in patterns
        for v in _matches(init, pattern)
        if v.role in ("Alg", "Ali") and v.causality != "input"
    )


def _is_copy(key: Key, step: Step | None) -> bool:
    """omc keeps an output that equals something else, and yet goes round it where it is used."""
    if not isinstance(step, t.Equation):
        return step is None
    items = list(t.walk(*step.body))
    slots = {(item.area, item.index) for item in items if isinstance(item, t.Slot)}
    moves = any(area in (*VARIABLES, "time") for area, _ in slots - {key})
    return not moves or all(isinstance(item, t.Do | t.Assign | t.Slot | t.Unary) for item in items)


def _writers(program: Program) -> dict[Key, Step]:
    return {key: step for step in _running(program) for key in assigned([step])}


def _running(program: Program) -> list[Step]:
    ticks = (step for clock in program.sub_clocks for step in clock.steps)
    return [*program.section("functionDAE"), *ticks]


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" * (len(names) > _MOST_LISTED)
    return ", ".join(names[:_MOST_LISTED]) + more


@dataclass(frozen=True)
class _Opening:
    variable: Declared
    own: Declared
    signal: Declared
    mode: Declared

    @property
    def modes(self) -> tuple[str, ...]:
        is_number = self.variable.type != "boolean" and not self.variable.enumeration
        return MODES if is_number else MODES[:2]

    def keep(self) -> t.Stmt:
        return t.Do(t.Assign(t.Slot(*self.own.key), t.Slot(*self.variable.key)))

    def restore(self) -> t.Stmt:
        return t.Do(t.Assign(t.Slot(*self.variable.key), t.Slot(*self.own.key)))

    def apply(self) -> t.Stmt:
        own, signal = t.Slot(*self.own.key), t.Slot(*self.signal.key)
        value: t.Expr = own
        results = (signal, t.Binary("+", own, signal), t.Binary("*", own, signal))
        for number, result in enumerate(results[: len(self.modes) - 1], 2):
            value = t.Choice(t.Binary("==", t.Slot(*self.mode.key), t.Const(number)), result, value)
        return t.Do(t.Assign(t.Slot(*self.variable.key), value))


class Opener:
    """Changes a program, before anything else has looked at it."""

    def __init__(self, program: Program, patterns: Iterable[str]) -> None:
        self.warnings: list[str] = []
        self._init = program.init
        self._openings: dict[Key, _Opening] = {}
        if not patterns:
            return
        self._writers = _writers(program)
        for pattern in patterns:
            self._open(pattern)
        program.replace_section("functionDAE", self._steps(program.section("functionDAE")))
        for clock in program.sub_clocks:
            clock.steps = self._steps(clock.steps)
        keeps = [each.keep() for each in self._openings.values() if each.own.discrete]
        if keeps:
            first = t.Equation("own_values", t.Site("the opened variables"), keeps)
            name = "functionInitialEquations"
            program.replace_section(name, [*program.section(name), first])

    def _obstacle(self, variable: Declared) -> str:
        """Return why a variable cannot be opened, or nothing."""
        step = self._writers.get(variable.key)
        if variable.role == "Par":
            return "it is a parameter. Set it, or give it a formula in a config"
        if variable.causality == "input":
            return "it is an input already"
        if variable.role == "Sta":
            return "it is a state. Open a term of its derivative, or set it in an event"
        if f"der({variable.name})" in self._init.by_name:
            return (
                "omc must differentiate it, and an import has no derivative. Open a force or a "
                "signal that acts on it"
            )
        if variable.type == "string" or variable.name.startswith("der("):
            return "only declared numbers and truths can be. Open one that it is computed from"
        if step is None or variable.role == "Ali":
            return "no equation computes it during the run"
        if isinstance(step, t.System) and len(step.unknowns) > 1:
            unknowns = [self._init.stored.get((u.area, u.index)) for u in step.unknowns]
            if variable in unknowns:
                names = _listed([u.name for u in unknowns if u and u is not variable])
                return (
                    f"it is solved together with {names}, so no one equation is its own. Open a "
                    "variable that enters that algebraic loop, or that follows from it"
                )
        return ""

    def _open(self, pattern: str) -> None:
        found = [v for v in _matches(self._init, pattern) if v not in self._added()]
        obstacles = {v.name: why for v in found if (why := self._obstacle(v))}
        is_wide = "*" in pattern or "?" in pattern
        if len(obstacles) == len(found) or (obstacles and not is_wide):
            name = next((v.name for v in found if v.role != "Par" and v.name in obstacles), "")
            name = name or next(iter(obstacles))
            raise Error(f"{name} cannot be opened: {obstacles[name]}.")
        left = [v.name for v in found if v.name in obstacles and v.role in ("Sta", "Alg")]
        if left := [name for name in left if not name.startswith("der(")]:
            self.warnings.append(f"{pattern} also matches {_listed(left)}, which cannot be opened.")
        for variable in found:
            if variable.name not in obstacles and variable.key not in self._openings:
                self._openings[variable.key] = self._declare(variable)

    def _added(self) -> list[Declared]:
        return [v for each in self._openings.values() for v in (each.own, each.signal, each.mode)]

    def _declare(self, variable: Declared) -> _Opening:
        init, name = self._init, variable.name
        units = {k: v for k, v in variable.attributes.items() if k in ("unit", "displayUnit")}
        start = {"real": 0.0, "boolean": False}.get(variable.type, int(variable.enumeration))

        def add(own: str, about: str, causality: str, **more: object) -> Declared:
            fields = {"name": own, "description": about, "causality": causality, "protected": False}
            fields |= {"changeable": causality == "input", "start": start, "attributes": units}
            new = dataclasses.replace(variable, **fields | more)  # type: ignore[arg-type]
            new.key = (new.type, init.sizes.get(new.type, 0))
            init.sizes[new.type] = new.key[1] + 1
            init.variables.append(new)
            init.stored[new.key] = init.by_name[own] = new
            return new

        kind = {"type": "integer", "discrete": True, "enumeration": True, "start": 1}
        return _Opening(
            variable,
            add(own_name(name), f"The model's own value of {name}", "local"),
            add(import_name(name), f"The outside signal for {name}", "input"),
            add(mode_name(name), f"What it does to {name}", "input", **kind, attributes={}),
        )

    def _written(self, step: Step) -> list[_Opening]:
        return [self._openings[key] for key in sorted(assigned([step]) & self._openings.keys())]

    def _steps(self, steps: list[Step]) -> list[Step]:
        changed: list[Step] = []
        for step in steps:
            if not (opened := self._written(step)):
                changed.append(step)
            elif isinstance(step, t.Equation):
                changed.append(self._equation(step, opened))
            elif len(step.steps) == 1:
                last = [each.keep() for each in opened] + [each.apply() for each in opened]
                changed += [step, t.Equation(f"import_{step.number}", step.site, last)]
            else:
                changed.append(self._loop(step, opened))
        return changed

    def _equation(self, equation: t.Equation, opened: list[_Opening]) -> t.Equation:
        """What is held between events goes on from its own value, and not from the imported one."""
        body = copy.deepcopy(equation.body)
        held = [each for each in opened if each.own.discrete]
        earlier = {(f"{each.own.type}_pre", each.variable.key[1]): each.own for each in held}
        for slot in t.walk(*body):
            if isinstance(slot, t.Slot) and not slot.offset and (slot.area, slot.index) in earlier:
                slot.index, slot.extent = earlier[slot.area, slot.index].key[1], 1
        body = [*(each.restore() for each in held), t.Block(body)]
        body += [statement for each in opened for statement in (each.keep(), each.apply())]
        return t.Equation(f"{equation.name}_opened", equation.site, body)

    def _loop(self, system: t.System, opened: list[_Opening]) -> t.System:
        """The one equation that is left over is that of the one unknown, and sees its own value."""
        *inner, last = system.steps
        unknown = self._openings.get((system.unknowns[0].area, system.unknowns[0].index))
        steps = [*self._steps(inner), *self._steps([last])]
        if unknown:
            before = t.Equation(f"own_{system.number}", system.site, [unknown.restore()])
            after = t.Equation(f"import_{system.number}", system.site, [unknown.apply()])
            steps = [*steps[:-1], before, steps[-1], after]
        for each in opened:
            sites = (s.site for s in inner[1:] if each.variable.key in assigned([s]))
            site = next(sites, system.site)
            self.warnings.append(
                f"{each.variable.name} is in an algebraic loop, where any equation could be its "
                "own. Its import acts on the one that omc solves for it, at "
                f"{site.file}:{site.line}."
            )
        return dataclasses.replace(system, steps=steps)

    def completed(self, variables: Iterable[Variable]) -> tuple[Variable, ...]:
        """Give each mode its literals."""
        modes = {each.mode.name: each.modes for each in self._openings.values()}
        return tuple(
            dataclasses.replace(v, literals=modes[v.name], min=1, max=len(modes[v.name]))
            if v.name in modes
            else v
            for v in variables
        )
