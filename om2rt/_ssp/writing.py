"""The text of a system's description. The variables in it are FMPy's, of the packed FMUs."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

from om2rt._config.schema import xml_text
from om2rt._description import BASE_UNITS, Scalar
from om2rt._errors import Error
from om2rt._ssp.documents import OWN_NAMESPACE
from om2rt._ssp.structure import FMU_TYPE
from om2rt._ssp.units import Unit, conversion

_STANDARD = "http://ssp-standard.org/SSP1/SystemStructure"
_NAMESPACES = {
    "ssd": f"{_STANDARD}Description",
    "ssc": f"{_STANDARD}Common",
    "ssv": f"{_STANDARD}ParameterValues",
    "oms": "https://raw.githubusercontent.com/OpenModelica/OMSimulator/master/schema/oms.xsd",
    "om2rt": OWN_NAMESPACE,
}
_KINDS = ("input", "output", "parameter", "structuralParameter")


@dataclass(eq=False)
class Member:
    """A component. `notes` go into om2rt's annotation."""

    name: str
    source: str
    declared: Any
    implementation: str
    notes: dict[str, str]
    values: dict[str, list[Scalar]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.variables = {variable.name: variable for variable in self.declared.modelVariables}

    def unit_of(self, name: str) -> Unit | None:
        variable = self.variables[name]
        unit = variable.unit or (variable.declaredType and variable.declaredType.unit)
        base = next((u.baseUnit for u in self.declared.unitDefinitions if u.name == unit), None)
        keys = (*BASE_UNITS, "factor", "offset")
        return Unit(unit, tuple(getattr(base, key) for key in keys)) if base else None


@dataclass
class Link:
    """A connection, whose end is to get `scale` times its start, plus `offset`."""

    source: Member
    start: str
    target: Member
    end: str
    scale: float
    offset: float
    notes: dict[str, str]

    def follows_from_units(self) -> bool:
        """Tell whether a tool that converts by the units' definitions does as the wire does."""
        try:
            line = conversion(self.source.unit_of(self.start), self.target.unit_of(self.end))
        except Error:
            return False
        pairs = ((line.scale, self.scale), (line.offset, self.offset))
        return all(math.isclose(a, b, rel_tol=1e-12) for a, b in pairs)


@dataclass
class Port:
    """A connector of the system, and the input or output behind it."""

    name: str
    member: Member
    variable: str


def _add(parent: etree._Element, tag: str, **attributes: str) -> etree._Element:
    prefix, _, own = tag.partition(":")
    texts = {name: xml_text(text) for name, text in attributes.items()}
    return etree.SubElement(parent, f"{{{_NAMESPACES[prefix]}}}{own}", texts)


def _for_omsimulator(annotations: etree._Element) -> etree._Element:
    return _add(_add(annotations, "ssc:Annotation", type="org.openmodelica"), "oms:Annotations")


class Writer:
    """SSP 1.0 knows only FMI 2, so a system with an FMU of FMI 3 is of SSP 2.0."""

    def __init__(self, members: list[Member], links: list[Link], ports: list[Port]) -> None:
        self._members, self._links, self._ports = members, links, ports
        is_new = any(member.declared.fmiVersion.startswith("3") for member in members)
        self._version = "2.0" if is_new else "1.0"
        self._units: dict[str, Unit] = {}
        self._enumerations: dict[str, list[tuple[str, str]]] = {}

    def text(self, name: str, title: str, start: float, stop: float, step: float) -> bytes:
        """Return the file."""
        root = etree.Element(
            f"{{{_NAMESPACES['ssd']}}}SystemStructureDescription", nsmap=_NAMESPACES
        )
        root.attrib.update({"version": self._version, "name": name, "generationTool": "om2rt"})
        system = _add(root, "ssd:System", name="root", description=title)
        self._add_ports(system)
        elements = _add(system, "ssd:Elements")
        for member in self._members:
            self._add_component(elements, member)
        if self._links or self._ports:
            self._add_connections(_add(system, "ssd:Connections"))
        self._add_annotations(_add(system, "ssd:Annotations"), step)
        self._add_definitions(root)
        run = _add(root, "ssd:DefaultExperiment", startTime=repr(start), stopTime=repr(stop))
        # Without this, OMSimulator calls the file outdated.
        result = {"resultFile": f"{name}_res.mat", "loggingInterval": "0", "bufferSize": "10"}
        _add(_for_omsimulator(_add(run, "ssd:Annotations")), "oms:SimulationInformation", **result)
        return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)

    def _add_ports(self, system: etree._Element) -> None:
        if not self._ports:
            return
        connectors, values = _add(system, "ssd:Connectors"), []
        for port in self._ports:
            self._add_connector(connectors, port.name, port.member, port.variable)
            variable = port.member.variables[port.variable]
            if variable.causality == "input":  # The connector's value replaces the input's own.
                own = port.member.values.get(port.variable, [variable.start])
                values.append((port.name, variable, own))
        self._add_values(system, values)

    def _add_component(self, elements: etree._Element, member: Member) -> None:
        attributes = {"name": member.name, "type": FMU_TYPE, "source": member.source}
        component = _add(
            elements, "ssd:Component", **attributes, implementation=member.implementation
        )
        shown = [
            name
            for name, variable in member.variables.items()
            if variable.causality in (_KINDS if name in member.values else _KINDS[:2])
        ]
        if shown:
            connectors = _add(component, "ssd:Connectors")
            for name in shown:
                self._add_connector(connectors, name, member, name)
        self._add_values(component, [(n, member.variables[n], v) for n, v in member.values.items()])

    def _add_connector(self, parent: etree._Element, name: str, member: Member, own: str) -> None:
        variable, attributes = member.variables[own], {}
        if (unit := member.unit_of(own)) and self._units.setdefault(unit.name, unit) == unit:
            attributes["unit"] = unit.name
        if variable.type == "Enumeration":
            attributes["name"] = self._enumeration(variable.declaredType)
        connector = _add(parent, "ssd:Connector", name=name, kind=variable.causality)
        _add(connector, f"ssc:{variable.type}", **attributes)
        for size in variable.shape:
            _add(connector, "ssc:Dimension", size=str(size))

    def _enumeration(self, declared: Any) -> str:
        """Return a name for it that no other one has."""
        name, items = str(declared.name), [(item.name, str(item.value)) for item in declared.items]
        while self._enumerations.setdefault(name, items) != items:
            name += "_"
        return name

    def _add_values(self, parent: etree._Element, values: list[tuple[str, Any, list[Any]]]) -> None:
        if not values:
            return
        binding = _add(_add(parent, "ssd:ParameterBindings"), "ssd:ParameterBinding")
        holder = _add(binding, "ssd:ParameterValues")
        own = _add(holder, "ssv:ParameterSet", version=self._version, name="parameters")
        parameters = _add(own, "ssv:Parameters")
        for name, variable, scalars in values:
            words = [_word(scalar, variable) for scalar in scalars]
            typed = _add(_add(parameters, "ssv:Parameter", name=name), f"ssv:{variable.type}")
            if variable.shape and variable.type in ("String", "Binary", "Enumeration"):
                for word in words:
                    _add(typed, "ssv:Value", value=word)
            else:
                typed.set("value", xml_text(" ".join(words)))

    def _add_connections(self, parent: etree._Element) -> None:
        for link in self._links:
            ends = {"startElement": link.source.name, "startConnector": link.start}
            ends |= {"endElement": link.target.name, "endConnector": link.end}
            connection = _add(parent, "ssd:Connection", **ends)
            if not link.follows_from_units():
                connection.set("suppressUnitConversion", "true")
                if (link.scale, link.offset) != (1, 0):
                    line = {"factor": repr(link.scale), "offset": repr(link.offset)}
                    _add(connection, "ssc:LinearTransformation", **line)
        for port in self._ports:
            is_input = port.member.variables[port.variable].causality == "input"
            inner, outer = ("end", "start") if is_input else ("start", "end")
            ends = {f"{outer}Connector": port.name, f"{inner}Element": port.member.name}
            _add(parent, "ssd:Connection", **ends, **{f"{inner}Connector": port.variable})

    def _add_annotations(self, parent: etree._Element, step: float) -> None:
        """SSP has no place for the step, so it goes where OMSimulator looks for it. That program
        refuses annotations in a component, so om2rt's notes are all in the system."""
        own = _for_omsimulator(parent)
        master = {"description": "oms-ma", "stepSize": repr(step)}
        master |= dict.fromkeys(("absoluteTolerance", "relativeTolerance"), "1e-06")
        _add(_add(own, "oms:SimulationInformation"), "oms:FixedStepMaster", **master)

        notes = [("Component", {"name": m.name} | m.notes) for m in self._members if m.notes]
        notes += [
            ("Connection", {"endElement": link.target.name, "endConnector": link.end} | link.notes)
            for link in self._links
            if link.notes
        ]
        for tag, attributes in notes:
            _add(_add(parent, "ssc:Annotation", type="om2rt"), f"om2rt:{tag}", **attributes)

    def _add_definitions(self, root: etree._Element) -> None:
        enumerations = _add(root, "ssd:Enumerations") if self._enumerations else root
        for name, items in self._enumerations.items():
            enumeration = _add(enumerations, "ssc:Enumeration", name=name)
            for literal, value in items:
                _add(enumeration, "ssc:Item", name=literal, value=value)
        units = _add(root, "ssd:Units") if self._units else root
        for unit in self._units.values():
            parts = zip((*BASE_UNITS, "factor", "offset"), unit.definition, strict=True)
            given = {key: repr(value) for key, value in parts if value != (key == "factor")}
            _add(_add(units, "ssc:Unit", name=unit.name), "ssc:BaseUnit", **given)


def _word(value: Scalar, variable: Any) -> str:
    if variable.type == "Enumeration":
        items = variable.declaredType.items
        return next((str(item.name) for item in items if int(item.value) == int(value)), str(value))
    return str(value).lower() if isinstance(value, bool) else str(value)
