"""From an SSP system to the elements of a config, each with its place in the system's files."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from om2rt._config.grammar import FORMAT, TAGS
from om2rt._config.reading import Node, Place, Problems, default_node, value_of
from om2rt._config.schema import xml_text
from om2rt._description import Type, Variable
from om2rt._errors import Error, nearest
from om2rt._rig.plan import DEFAULT_STEP, new_signal
from om2rt._simulation.model import Model, open_model
from om2rt._ssp import documents
from om2rt._ssp.documents import Element, Fault, Location
from om2rt._ssp.parameters import Value, mapping_table
from om2rt._ssp.structure import PARAMETER_KINDS, Component, End, Structure, noting
from om2rt._ssp.units import Line, Unit, conversion, linear_part
from om2rt._text_values import TRUTHS, parse_scalar

IMPLEMENTATIONS = {"ModelExchange": "me", "CoSimulation": "cs"}
# The attributes of <model> and <connect> that an annotation may give.
MODEL_NOTES = ("step", "solver", "tolerance", "interface", "isolate")
WIRE_NOTES = ("delay", "between")
_MOST_WARNINGS = 10

Way = list[tuple[End, Element]]  # the ends after the first, each with the connection to it


def config_for(path: Path, variant: str | None, options: dict[str, str]) -> str:
    """Return a config that runs a system, beside its file, in its default experiment."""
    system = documents.open_system(path, variant)
    rig = etree.Element("rig", format=str(FORMAT), step=repr(_step(system)))
    rig.set("title", xml_text(system.document.get("name") or path.stem))
    for experiment in system.document.all("DefaultExperiment"):
        for name in ("start", "stop"):
            if experiment.get(f"{name}Time"):
                rig.set(name, repr(experiment.number(f"{name}Time", 0)))
    given = {"file": path.name, **({"variant": variant} if variant else {}), **options}
    etree.SubElement(rig, "system", {name: xml_text(text) for name, text in given.items()})
    return etree.tostring(rig, encoding="unicode", pretty_print=True)


def _step(system: Element) -> float:
    """SSP leaves the step to the tools, and several of them note it in the same way."""
    holders = (system, *system.document.all("DefaultExperiment"))
    for note in (found for holder in holders for found in holder.all("Annotations", "", "*")):
        for name in ("stepSize", "baseStepSize"):
            if (step := note.number(name, 0)) > 0:
                return step
    return DEFAULT_STEP


def _has_solver(component: Element) -> bool:
    """Tell whether OMSimulator has noted a solver in the system around it: for model exchange."""
    system = Element(next(component.xml.iterancestors("{*}System")), component.location)
    return any(system.all("Annotations", "", f"{kind}StepSolver") for kind in ("Fixed", "Variable"))


def elements_of(
    node: Node, problems: Problems, progress: Callable[[str], None] | None
) -> list[Node]:
    """Return the modules, wires and ports that a <system> stands for."""
    with problems.at(node.place):
        try:
            system = documents.open_system(node.path("file"), node["variant"])
            with system.at():
                return _Translator(node, system, problems, progress).elements()
        except Fault as fault:
            problems.add(fault.place, fault.problem)
    return []


def _node(tag: str, place: Place, texts: dict[str, str] | None = None, **values: Any) -> Node:
    """Make an element. Its `texts` are checked, and its `values` are taken as they are."""
    node = default_node(tag, place)
    node.texts = dict(texts or {})
    node.values |= {k: value_of(k, TAGS[tag].attributes[k], v) for k, v in node.texts.items()}
    node.values |= values
    return node


class _Translator:
    def __init__(
        self,
        node: Node,
        system: Element,
        problems: Problems,
        progress: Callable[[str], None] | None,
    ) -> None:
        self._node, self._system, self._problems = node, system, problems
        self._progress = progress
        self._warnings = 0
        self._structure = Structure(system, self._open_component, problems)
        self._taken = {name.partition(".")[0] for name in self._structure.components}
        self._own_name = system["name"]  # of the module that has the outermost connectors
        while self._own_name in self._taken:
            self._own_name += "_"
        self._bound: dict[str, Value] = {}

    def elements(self) -> list[Node]:
        structure = self._structure
        for name, value in structure.values:  # in the order of their rank
            self._bound.pop(name, None)
            self._bound[name] = value
        self._hand_values_on()
        models = [self._model(*item) for item in self._values_by_component().items()]
        wires: list[Node] = []
        for end in structure.ends.values():
            if end.feed and (end.component or self._is_outer(end)):
                with noting(self._problems, end.feed[1]):
                    wires += self._wire(end)
        return [*self._outer_connectors(), *models, *wires]

    def _warn(self, place: Place, text: str) -> None:
        self._warnings += 1
        if self._progress and self._warnings <= _MOST_WARNINGS:
            more = " Further warnings are not shown." * (self._warnings == _MOST_WARNINGS)
            self._progress(f"warning: {place}: {text}{more}")

    # Components

    def _open_component(self, name: str, element: Element, file: Location) -> Component:
        noted = element.annotations("name")
        options = {key: noted[key] for key in MODEL_NOTES if key in noted}
        options |= {k: v for k, v in self._node.texts.items() if k in ("interface", "isolate")}
        if (wanted := element.get("implementation", "any")) != "any":
            if wanted not in IMPLEMENTATIONS:
                raise Error(f"om2rt runs {' and '.join(IMPLEMENTATIONS)}, and not {wanted:.60}.")
            options["interface"] = IMPLEMENTATIONS[wanted]
        if file.path.suffix.lower() != ".fmu":
            raise Error(f"The name of {file.shown} must end in .fmu. Rename it.")
        model = None
        if "interface" not in options and not _has_solver(element):
            # A system's FMUs are mostly meant for co-simulation.
            with contextlib.suppress(Error):
                model = self._opened(file, options | {"interface": "cs"}, {})
        model = model or self._opened(file, options, {})
        fmu = model._description.fmu
        assert fmu
        defaults = {"solver": "dassl"} | ({"step": repr(fmu.step)} if fmu.step else {})
        return Component(
            name, element, file, model, defaults | options | {"interface": fmu.interface}
        )

    def _opened(self, file: Location, options: dict[str, str], sizes: dict[str, str]) -> Model:
        node = _node("model", Place(file.shown), options)
        try:
            return open_model(
                file.path,
                parameters=sizes,
                interface=node["interface"],
                isolate=node["isolate"],
                progress=self._progress,
            )
        except Error as error:
            raise file.renamed(error) from None

    def _model(self, component: Component, values: dict[str, Value]) -> Node:
        place, source = component.element.place, str(component.file.path)
        node = _node("model", place, component.options, name=component.name, source=source)
        node.children = list(self._settings(component, values, structural=True))
        if node.children:
            sizes = {child["name"]: child["value"] for child in node.children}
            with noting(self._problems, component.element):
                component.model = self._opened(component.file, component.options, sizes)
        node.children += self._settings(component, values, structural=False)
        return node

    # Values

    def _hand_values_on(self) -> None:
        """Give the value of a system's connector to the variables that are connected to it."""
        for end in self._structure.ends.values():
            if not end.feed or not end.component:
                continue
            with noting(self._problems, end.feed[1]):
                first, way = _way_to(end)
                if end.kind == "parameter" and (first.component or first.kind == "input"):
                    raise Error(
                        f"om2rt does not hand {first.name} on to the parameter {end.name}. Bind a "
                        "value to that, or connect it to a system's parameter."
                    )
                value = None
                for at, connection in [(first, None), *way[:-1]] if not first.component else []:
                    value = _carried(value, at, connection) or self._bound_to(at)
                if value := _carried(value, end, way[-1][1]):
                    self._bound.pop(end.name, None)
                    self._bound[end.name] = dataclasses.replace(value, unit=None)

    def _bound_to(self, end: End) -> Value | None:
        value = self._bound.get(end.name)
        return value.in_unit(end.unit, end.name) if value else None

    def _values_by_component(self) -> dict[Component, dict[str, Value]]:
        structure = self._structure
        found: dict[Component, dict[str, Value]] = {c: {} for c in structure.components.values()}
        for name, value in self._bound.items():
            heads = (name[:at] for at, letter in enumerate(name) if letter == ".")
            if owner := next(filter(None, map(structure.components.get, heads)), None):
                found[owner][name[len(owner.name) + 1 :]] = value
            elif name not in structure.ends and not name.startswith(tuple(structure.broken)):
                self._warn(value.place, f"{name:.200} names nothing, and is passed over.")
        return found

    def _settings(
        self, component: Component, values: dict[str, Value], *, structural: bool
    ) -> Iterator[Node]:
        """Yield a <set> for each scalar. SSP has values that fit no variable passed over."""
        for name, value in values.items():
            found, full = component.find(name), f"{component.name}.{name:.200}"
            if bool(found and found.variables[0]._rebuild_helps) != structural:
                continue
            if not found:
                hint = nearest(name, component.model.variables) * (self._warnings < _MOST_WARNINGS)
                self._warn(value.place, f"{full} names nothing, and is passed over.{hint}")
            elif found.variables[0]._storage.start_offset < 0:
                self._warn(value.place, f"{full} cannot be set, and is passed over.")
            else:
                end = self._structure.ends.get(full) or End(full, "", None, component, name)
                with self._problems.at(value.place):
                    for variable, text in _texts(value, end, found.variables):
                        yield _node("set", value.place, name=variable.name, value=text)

    # Wires

    def _is_outer(self, end: End) -> bool:
        return self._structure.outer.get(end.name) is end

    def _signal(self, end: End) -> str:
        return end.name if end.component else f"{self._own_name}.{end.name}"

    def _wire(self, target: End) -> list[Node]:
        source, way = _way_to(target)
        if target.kind in PARAMETER_KINDS or source.kind in PARAMETER_KINDS:
            return []
        if not source.component and not self._is_outer(source):
            return []  # an inner system's connector that nothing drives
        line, unit = Line(), source.unit
        noted: dict[str, str] = {}
        for end, connection in way:
            with connection.at():
                is_raw = connection.flag("suppressUnitConversion")
                line = line.then(Line() if is_raw else conversion(unit, end.unit))
                line = line.then(linear_part(connection)).then(_negation(connection))
            unit = end.unit or (None if is_raw else unit)
            own = connection.annotations("endElement", "endConnector")
            noted |= {key: own[key] for key in WIRE_NOTES if key in own}
        fmu = target.component.model._description.fmu if target.component else None
        ends = {"from": self._signal(source), "to": self._signal(target)}
        private = {"line": (line.scale, line.offset), "may_delay": fmu and fmu.interface == "cs"}
        return [_node("connect", way[-1][1].place, noted, **ends, **private)]

    # The outermost connectors

    def _outer_connectors(self) -> list[Node]:
        """Return a module that has those which carry signals, and a port for each."""
        ends = self._structure.ends.values()
        connected: dict[End, list[End]] = {end: [] for end in self._structure.outer.values()}
        for end in (end for end in ends if end.feed):
            with contextlib.suppress(Error):
                source = _way_to(end)[0]
                connected.get(source, []).extend([end] * bool(end.component))
                connected.get(end, []).extend([source] * bool(source.component))

        signals: list[Variable] = []
        ports = []
        for end, others in connected.items():
            assert end.connector
            with noting(self._problems, end.connector):
                if end.kind not in PARAMETER_KINDS:
                    signals += (own := self._signals_of(end, others))
                    signal = self._signal(end) if own else None
                else:
                    signal = _only_parameter(others)
                if signal and end.name not in (*self._taken, self._own_name):
                    ports.append(_node("port", end.connector.place, name=end.name, signal=signal))
        own_module = _node("system", self._system.place, name=self._own_name, step=None)
        own_module.values |= {"signals": signals, "about": self._system.get("description")}
        return [own_module] * bool(signals) + ports

    def _signals_of(self, end: End, others: list[End]) -> list[Variable]:
        """A connector has the type and the size of the variables that it is connected to."""
        other = others[0] if others else None
        found = other.component.find(other.variable) if other and other.component else None
        likes = found.variables if found else [new_signal("", "input", _type_of(end))]
        if likes[0].type == "String":
            return []
        suffixes = [like.name[like.name.rfind("[") :].rstrip(")") for like in likes]
        if not found or not found.shape:
            suffixes = [""]
        is_plain = other is not None and _is_plain(end if end.feed else other)
        unit = end.unit or (other.unit if other and is_plain else None)
        starts = [like.start if is_plain else None for like in likes]
        if value := self._bound.get(end.name):
            texts = _texts(value, end, likes)
            starts = [parse_scalar(end.name, text, like) for like, text in texts]
        return [
            new_signal(
                end.name + suffix,
                "input",
                like.type,
                description=end.connector.get("description") if end.connector else "",
                unit=unit.name if unit else "",
                literals=like.literals,
                start=start,
                **({"min": like.min, "max": like.max} if is_plain else {}),
            )
            for like, suffix, start in zip(likes, suffixes, starts, strict=True)
        ]


def _way_to(end: End) -> tuple[End, Way]:
    """Return where the value of an end comes from, and the way from there."""
    way: Way = []
    while end.feed and not (way and end.component):
        if any(end is passed for passed, _ in way):
            raise Error(f"The connections through {end.name} form a ring. Remove one of them.")
        way.append((end, end.feed[1]))
        end = end.feed[0]
    return end, way[::-1]


def _is_plain(end: End) -> bool:
    """Tell whether the value of an end is that of its source, with nothing done to it."""
    source, way = _way_to(end)
    units: set[Unit | None] = {source.unit, *(at.unit for at, _ in way)} - {None}
    changes = (linear_part(c) != Line() or mapping_table(c) for _, c in way)
    return len({unit.name for unit in units if unit}) <= 1 and not any(changes)


def _only_parameter(ends: list[End]) -> str | None:
    return ends[0].name if len(ends) == 1 and _is_plain(ends[0]) else None


def _carried(value: Value | None, end: End, connection: Element | None) -> Value | None:
    return value.through(connection).in_unit(end.unit, end.name) if value and connection else None


def _negation(connection: Element) -> Line:
    """Return a connection's mapping as a line, which one of Booleans always is."""
    table = {key.strip(): text.strip() for key, text in mapping_table(connection).items()}
    if connection.first("BooleanMappingTransformation"):
        truths = {TRUTHS.get(key): TRUTHS.get(text) for key, text in table.items()}
        low, high = bool(truths.get(False, False)), bool(truths.get(True, True))
        return Line(high - low, float(low))
    if any(key != text for key, text in table.items()):
        raise Error("om2rt maps no Integers or enumerations on a connection. Do that in an FMU.")
    return Line()


def _type_of(end: End) -> Type:
    tag = end.declared_type.tag if end.declared_type else "Real"
    if tag in ("String", "Binary", "Boolean"):
        return "Boolean" if tag == "Boolean" else "String"
    return "Real" if tag == "Real" or tag.startswith("Float") else "Integer"


def _texts(value: Value, end: End, variables: list[Variable]) -> list[tuple[Variable, str]]:
    """Return each scalar's value as a <set> takes it."""
    words = value.in_unit(end.unit, end.name).words
    if len(words) not in (1, len(variables)):
        raise Error(f"{end.name} has {len(variables)} elements, and this value has {len(words)}.")
    words *= len(variables) // len(words)
    return [(v, _text(word, v, value)) for v, word in zip(variables, words, strict=True)]


def _text(word: str, variable: Variable, value: Value) -> str:
    if variable.type == "String":
        return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'
    if value.type == "Enumeration" and word in variable.literals:
        return str(variable.literals.index(word) + 1)
    return word
