"""A system without its hierarchy: components, the ends of connections, and bound values."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from om2rt._config.reading import Known, Problems
from om2rt._description import Variable
from om2rt._errors import Error, nearest
from om2rt._simulation.model import Model
from om2rt._simulation.names import Selection
from om2rt._ssp import documents
from om2rt._ssp.documents import Element, Fault, Location
from om2rt._ssp.parameters import VALUE_TAGS, Value, bound_values
from om2rt._ssp.units import Unit, unit_in

DEEPEST = 16  # systems in systems
MOST_ELEMENTS = 5000
FMU_TYPE = "application/x-fmu-sharedlibrary"
_SYSTEM_TYPES = ("application/x-ssp-definition", "application/x-ssp-package")
PARAMETER_KINDS = ("parameter", "structuralParameter")


@dataclass(eq=False)
class Component:
    """An FMU in a system. Its name has those of the inner systems around it in front."""

    name: str
    element: Element
    file: Location
    model: Model
    options: dict[str, str]  # attributes of its <model>

    def find(self, name: str) -> Selection | None:
        return self.model._module.names.find(name)

    def unit_of(self, variable: Variable) -> Unit | None:
        fmu = self.model._description.fmu
        definition = fmu.units.get(variable.unit, ()) if fmu else ()
        return Unit(variable.unit, tuple(definition)) if variable.unit else None


@dataclass(eq=False)
class End:
    """A component's variable, a system's connector, or an entry of a signal dictionary."""

    name: str  # hierarchical
    kind: str
    connector: Element | None = None
    component: Component | None = None
    variable: str = ""
    feed: tuple[End, Element] | None = None  # what drives it, and by which connection

    @property
    def declared_type(self) -> Element | None:
        children = self.connector.all("*") if self.connector else []
        return next((child for child in children if VALUE_TAGS.fullmatch(child.tag)), None)

    @property
    def unit(self) -> Unit | None:
        """That of its connector, or else that of its variable."""
        if self.declared_type and (unit := unit_in(self.declared_type)):
            return unit
        found = self.component.find(self.variable) if self.component else None
        return self.component.unit_of(found.variables[0]) if self.component and found else None


@dataclass
class _Part:
    """What connections can reach of an element."""

    ends: dict[str, End] = field(default_factory=dict)
    component: Component | None = None


@contextlib.contextmanager
def noting(problems: Problems, element: Element) -> Iterator[None]:
    """Note an error in the block, at the element or at its own place, and go on after it."""
    with problems.at(element.place):
        try:
            yield
        except Fault as fault:
            problems.add(fault.place, fault.problem)


class Structure:
    """Reads a system, and all that it refers to."""

    def __init__(
        self,
        system: Element,
        open_component: Callable[[str, Element, Location], Component],
        problems: Problems,
    ) -> None:
        self.components: dict[str, Component] = {}
        self.ends: dict[str, End] = {}
        self.values: list[tuple[str, Value]] = []  # by hierarchical names; the later ones count
        self.broken: list[str] = []  # the prefixes of elements that could not be read
        self._open_component = open_component
        self._problems = problems
        self._count = 0
        self.outer = self._system(system, "", {}, 0).ends

    def _system(
        self, system: Element, prefix: str, dictionaries: dict[str, str], depth: int
    ) -> _Part:
        """`dictionaries` has, for each that is in scope, the prefix of its entries' names."""
        if depth > DEEPEST:
            raise Error(f"Systems nest at most {DEEPEST} deep. Does this one contain itself?")
        declared = (d["name"] for d in system.all("SignalDictionaries", "SignalDictionary"))
        dictionaries = dictionaries | {name: f"{prefix}<{name}>" for name in declared}
        own = self._connectors(system, prefix, None)
        parts: dict[str, _Part | None] = {}
        for element in system.all("Elements", "*"):
            self._count += 1
            if self._count > MOST_ELEMENTS:
                raise Error(f"A system has at most {MOST_ELEMENTS} elements in all. Split it.")
            with noting(self._problems, element):
                name = element["name"]
                if name in parts or not name:
                    raise Error(f"Another element has the name {name!r:.200}. Change one.")
                parts[name] = None
                self.broken.append(f"{prefix}{name}.")
                parts[name] = self._element(element, prefix + name, dictionaries, depth)
                self.broken.remove(f"{prefix}{name}.")
        for connection in system.all("Connections", "Connection"):
            with noting(self._problems, connection):
                self._connect(connection, own, parts)
        self._bind(system, prefix, None)
        return own

    def _element(
        self, element: Element, name: str, dictionaries: dict[str, str], depth: int
    ) -> _Part:
        if element.tag == "System":
            return self._system(element, f"{name}.", dictionaries, depth + 1)
        if element.tag == "SignalDictionaryReference":
            if (used := element["dictionary"]) not in dictionaries:
                raise Error(f"There is no signal dictionary {used:.200} around it. Declare one.")
            return self._connectors(element, dictionaries[used], None)
        if element.tag != "Component":
            raise Error(f"om2rt does not run a <{element.tag[:80]}>. Remove it.")

        kind = element.get("type", FMU_TYPE)
        if kind not in (FMU_TYPE, *_SYSTEM_TYPES):
            raise Error(f"{name} has the type {kind:.100}, and om2rt runs FMUs and systems.")
        file, fragment = element.location.join(element["source"])
        if kind == FMU_TYPE:
            if name in self.components:
                raise Error(f"Another component has the full name {name}. Change one.")
            component = self.components[name] = self._open_component(name, element, file)
            part = self._connectors(element, f"{name}.", component)
        else:
            system = _referred(element, file, fragment, is_package=kind == _SYSTEM_TYPES[1])
            part = self._system(system, f"{name}.", dictionaries, depth + 1)
        self._bind(element, f"{name}.", file)
        return part

    def _connectors(self, element: Element, prefix: str, component: Component | None) -> _Part:
        part = _Part(component=component)
        for connector in element.all("Connectors", "Connector"):
            name = connector["name"]
            kind = "inout" if element.tag == "SignalDictionaryReference" else connector["kind"]
            end = End(prefix + name, kind, connector, component, name)
            part.ends[name] = self.ends.setdefault(end.name, end)
        return part

    def _bind(self, element: Element, prefix: str, component: Location | None) -> None:
        for binding in element.all("ParameterBindings", "ParameterBinding"):
            with noting(self._problems, binding):
                self.values += [(prefix + n, v) for n, v in bound_values(binding, component)]

    def _connect(self, connection: Element, own: _Part, parts: dict[str, _Part | None]) -> None:
        """Start and end say nothing of the direction. The kinds of the connectors do."""
        if connection.get("startIndices") or connection.get("endIndices"):
            raise Error("om2rt connects whole arrays. Remove startIndices and endIndices.")
        (start, start_takes), (end, end_takes) = (
            self._end(connection, side, own, parts) for side in ("start", "end")
        )
        if start_takes == end_takes and start_takes is not None:
            verb = "take" if start_takes else "give"
            raise Error(f"{start.name} and {end.name} both {verb} a value. Correct one of them.")
        source, target = (end, start) if start_takes or end_takes is False else (start, end)
        if target.feed:
            raise Error(
                f"{target.name} is driven twice: from {source.name} here, and from "
                f"{target.feed[0].name} in {target.feed[1].place}. Remove one."
            )
        target.feed = source, connection

    def _end(
        self, connection: Element, side: str, own: _Part, parts: dict[str, _Part | None]
    ) -> tuple[End, bool | None]:
        """Return an end, and whether it takes the value. None means that it may do either."""
        owner, name = connection.get(f"{side}Element"), connection[f"{side}Connector"]
        if owner and owner not in parts:
            raise Error(f"There is no element {owner:.200} here.{nearest(owner, parts)}")
        if not (part := parts[owner] if owner else own):
            raise Known(owner)
        if component := part.component:
            if not (found := component.find(name)):
                hint = nearest(name, component.model.variables)
                raise Error(f"The FMU of {component.name} has no variable {name:.200}.{hint}")
            end = End(f"{component.name}.{name}", "", None, component, name)
            end = part.ends.setdefault(name, self.ends.setdefault(end.name, end))
            end.kind = _kind(found.variables[0])
        elif name not in part.ends:
            hint = nearest(name, part.ends)
            raise Error(f"{owner or 'The system'} has no connector {name:.200}.{hint}")
        end = part.ends[name]
        is_inward = end.kind in ("input", *PARAMETER_KINDS)
        return end, None if end.kind in ("inout", "unspecified") else is_inward == bool(owner)


def _kind(variable: Variable) -> str:
    if variable.kind == "parameter":
        return "parameter" if variable._storage.start_offset >= 0 else "calculatedParameter"
    return "input" if variable.kind == "input" else "output"


def _referred(element: Element, file: Location, fragment: str, *, is_package: bool) -> Element:
    """Return the system that a component stands for."""
    if is_package:
        return documents.main_system(file, fragment, is_package=True)
    is_here = file == element.location
    system = element if is_here else documents.main_system(file, "", is_package=False)
    for found in system.document.all("", "System"):
        if not fragment or found.get("id") == fragment:
            return found
    raise Error(f"{file.shown} has no system with the id {fragment:.200}.")
