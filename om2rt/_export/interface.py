"""The variables of an FMU: a model's own in FMI's terms, with the time and the event indicators."""

from __future__ import annotations

import dataclasses
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from om2rt._description import Variable
from om2rt._export.subject import Subject
from om2rt._simulation.names import Names

_PART = r"""(?:[A-Za-z_]\w*|'(?:[ !#-&(-\[\]-_a-~]|\\['"?\\abfnrtv])+')(?:\[\d+(?:,\d+)*\])?"""
_PATH = rf"{_PART}(?:\.{_PART})*"
_STRUCTURED = re.compile(rf"{_PATH}|der\({_PATH}(?:,\d+)?\)", re.ASCII)
_MADE_UP = re.compile(r"^(der\()?(\$\w+)")


@dataclass(eq=False)
class Entry:
    """A variable of the FMU. It is an array only in FMI 3."""

    name: str
    causality: str
    variability: str
    initial: str
    scalars: list[Variable] = field(default_factory=list)  # none for the time and the indicators
    shape: tuple[int, ...] = ()
    reference: int = 0
    same_as: Entry | None = None  # whose value reference it shares
    derivative_of: Entry | None = None
    indicator: int | None = None
    jumps: bool = False  # a state that an event may change

    @property
    def type(self) -> str:
        """As om2rt names it. An enumeration whose literals are not known is an Integer."""
        if not self.scalars:
            return "Real"
        first = self.scalars[0]
        return "Integer" if first.type == "Enumeration" and not first.literals else first.type

    @property
    def is_given(self) -> bool:
        return self.initial in ("exact", "approx")


class Interface:
    """`entries` are in the order of the description, and `referenced` by value reference."""

    def __init__(self, subject: Subject, version: int) -> None:
        self._subject = subject
        self._names = subject.model._module.names
        self.version = version
        self.entries = [self._scalar(variable) for variable in subject.variables]
        self.derivatives = [] if subject.is_protected else self._pair_states()
        if version == 3:
            self._join_arrays()
        self._share_references()

        taken = {entry.name for entry in self.entries}
        self.time = Entry(_unused("time", taken), "independent", "continuous", "")
        count = subject.model._description.structure["event indicators"]
        self.indicator_count = 0 if subject.is_protected else count
        self.indicators = [
            Entry(name, "local", "continuous", "calculated", indicator=i)
            for i in range(self.indicator_count if version == 3 else 0)
            for name in [_unused(f"_eventIndicator{i + 1}", taken)]
        ]
        self.entries = [self.time, *self.entries, *self.indicators]
        self.referenced = [entry for entry in self.entries if not entry.same_as]
        for reference, entry in enumerate(self.referenced):
            entry.reference = reference
        for entry in self.entries:
            entry.reference = (entry.same_as or entry).reference
        self.is_structured = all(_STRUCTURED.fullmatch(entry.name) for entry in self.entries)

    def _scalar(self, variable: Variable) -> Entry:
        target = self._subject.model._module.target(variable)
        if variable.type == "Enumeration" and not variable.literals:
            variable = dataclasses.replace(variable, literals=target.literals)
        # omc's own names start with a sign that FMI allows only in quotes.
        name = _MADE_UP.sub(lambda found: f"{found[1] or ''}'{found[2]}'", variable.name)
        smooth = variable.type == "Real" and not (variable.discrete or target.discrete)
        variability = "continuous" if smooth else "discrete"
        can_start = variable._storage.start_offset >= 0 and not variable.alias_of
        if variable.kind == "input":
            return Entry(name, "input", variability, "exact", [variable])
        if target.kind == "parameter" and not variable.output:
            if can_start:
                variability = "tunable" if variable.settable == "always" else "fixed"
                return Entry(name, "parameter", variability, "exact", [variable])
            causality = "local" if variable.alias_of else "calculatedParameter"
            is_fixed = target.settable == "start" or target.name in self._fixed_results()
            return Entry(
                name, causality, "fixed" if is_fixed else "tunable", "calculated", [variable]
            )
        initial = "calculated"
        if can_start and target.kind != "parameter" and not self._subject.is_protected:
            initial = "exact" if variable.fixed else "approx"
        is_output = variable.output or self._subject.is_protected
        return Entry(name, "output" if is_output else "local", variability, initial, [variable])

    def _fixed_results(self) -> set[str]:
        """Return the calculated parameters that follow no tunable one."""
        if not hasattr(self, "_fixed"):
            graph = self._subject.graph
            slots = graph.slots if graph else {}
            parameters = [
                v for v in self._names.values() if v.kind == "parameter" and v.name in slots
            ]
            tunable = {slots[v.name]: 0 for v in parameters if v.settable == "always"}
            results = {v.name: slots[v.name] for v in parameters if v.settable == "never"}
            ends = graph.ends(results.values(), tunable, ["flow"]) if graph else {}
            self._fixed = {name for name, item in results.items() if not ends[item]}
        return self._fixed

    def _pair_states(self) -> list[Entry]:
        def in_order(kind: str) -> list[Entry]:
            found = (entry for entry in self.entries if entry.scalars[0].kind == kind)
            return sorted(found, key=lambda entry: entry.scalars[0]._storage.offset)

        derivatives, graph = in_order("derivative"), self._subject.graph
        stored = graph.set_at_events() if graph else None
        for state, derivative in zip(in_order("state"), derivatives, strict=True):
            derivative.derivative_of = state
            state.variability = derivative.variability = "continuous"
            derivative.initial = "calculated"
            name = state.scalars[0].name
            state.jumps = stored is None or name in stored or "$STATESET" in name
        return derivatives

    def _join_arrays(self) -> None:
        scalars = {entry.scalars[0].name: entry for entry in self.entries}
        names = Names.of(entry.scalars[0] for entry in self.entries)
        groups: dict[Entry, tuple[str, tuple[int, ...], list[Entry]]] = {}  # by the first element
        for name in names.arrays():
            if name not in names and not _MADE_UP.match(name) and (found := names.find(name)):
                parts = [scalars[variable.name] for variable in found.variables]
                if len(set(map(_attributes, parts))) == 1:
                    groups[parts[0]] = (name, found.shape, parts)

        # States and their derivatives are arrays together, and only in the solver's order.
        states = [entry.derivative_of for entry in self.derivatives]
        places = {entry: i for each in (states, self.derivatives) for i, entry in enumerate(each)}

        def is_paired(first: Entry) -> bool:
            at, (_, shape, parts) = places[first], groups[first]
            pair = [groups.get(entry) for entry in (states[at], self.derivatives[at]) if entry]
            expected = list(range(at, at + len(parts)))
            return all(
                group and group[1] == shape and [places.get(e) for e in group[2]] == expected
                for group in pair
            )

        def is_plain(first: Entry) -> bool:
            return not any(part in places for part in groups[first][2])

        kept = [
            first for first in groups if is_plain(first) or (first in places and is_paired(first))
        ]
        absorbed = set()
        for first in kept:
            first.name, first.shape, parts = groups[first]
            first.scalars = [part.scalars[0] for part in parts]
            first.jumps = any(part.jumps for part in parts)
            absorbed.update(parts[1:])
        self.entries = [entry for entry in self.entries if entry not in absorbed]
        self.derivatives = [entry for entry in self.derivatives if entry not in absorbed]

    def _share_references(self) -> None:
        """An alias is another name for its target if the two are alike in all that FMI compares."""
        scalars = {entry.scalars[0].name: entry for entry in self.entries if not entry.shape}
        for entry in scalars.values():
            variable = entry.scalars[0]
            target = scalars.get(variable.alias_of or "")
            if not target or variable.negated or entry.causality != "local":
                continue
            # FMPy would look for the alias in FMI 3's ModelStructure too.
            if self.version == 3 and target.causality in ("output", "calculatedParameter"):
                continue
            alike = (entry.type, entry.variability) == (target.type, target.variability)
            if alike and variable.unit == target.scalars[0].unit:
                entry.same_as = target


def _attributes(entry: Entry) -> tuple[object, ...]:
    v = entry.scalars[0]
    shared = (v.type, v.unit, v.display_unit, v.min, v.max, v.nominal, v.literals)
    return entry.causality, entry.variability, entry.initial, *shared


def _unused(name: str, taken: Iterable[str]) -> str:
    return next(n for n in (name + "_" * i for i in itertools.count()) if n not in taken)
