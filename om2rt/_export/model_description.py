"""modelDescription.xml, for FMI 2 and 3."""

from __future__ import annotations

import re
from collections.abc import Sequence
from importlib.metadata import version as installed_version

from lxml import etree

from om2rt._description import Scalar
from om2rt._export import structure, units
from om2rt._export.interface import Entry, Interface
from om2rt._export.subject import Subject
from om2rt._translate.spelling import c_name

Element = etree._Element

_CATEGORIES = {
    "logEvents": "What the model prints, and why it ends",
    "logStatusWarning": "Assertions at the level of a warning, and steps that were cut short",
    "logStatusDiscard": "Points at which the model has no value",
    "logStatusError": "Failed assertions, failed steps and refused calls",
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_INT32 = 2**31 - 1


def _text(value: Scalar) -> str:
    if isinstance(value, str):
        return _NOT_XML.sub("\ufffd", value)
    return str(value).lower() if isinstance(value, bool) else repr(value)


def add(parent: Element, tag: str, **attributes: Scalar | None) -> Element:
    """Add a child with those attributes that are not None."""
    given = {name: _text(value) for name, value in attributes.items() if value is not None}
    return etree.SubElement(parent, tag, given)


def as_bytes(root: Element) -> bytes:
    """Return a document."""
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def write(subject: Subject, interface: Interface, token: str, sources: Sequence[str]) -> bytes:
    """Return the description. FMI 2 lists the `sources` in it."""
    return as_bytes(_Writer(subject, interface).document(token, sources))


class _Writer:
    def __init__(self, subject: Subject, interface: Interface) -> None:
        self._subject, self._interface = subject, interface
        self._is_3 = interface.version == 3
        self._indices = {entry: i for i, entry in enumerate(interface.entries, 1)}
        self._units = units.definitions(
            entry.scalars[0] for entry in interface.entries if entry.scalars
        )
        self._enumerations: dict[tuple[str, ...], str] = {}
        for entry in interface.entries:
            if entry.type == "Enumeration":
                name = f"{c_name(entry.name)}_Type{len(self._enumerations) + 1}"
                self._enumerations.setdefault(entry.scalars[0].literals, name)

    def document(self, token: str, sources: Sequence[str]) -> Element:
        subject, interface = self._subject, self._interface
        head: dict[str, Scalar | None] = {
            "fmiVersion": f"{interface.version}.0",
            "modelName": subject.name,
            "instantiationToken" if self._is_3 else "guid": token,
            "description": None if subject.is_protected else subject.model.description or None,
            "generationTool": f"om2rt {installed_version('om2rt')}",
            "variableNamingConvention": "structured" if interface.is_structured else "flat",
            "numberOfEventIndicators": None if self._is_3 else interface.indicator_count,
        }
        root = add(etree.Element("document"), "fmiModelDescription", **head)
        for element in self._interfaces(root):
            if sources and not self._is_3:
                files = add(element, "SourceFiles")
                for name in sources:
                    add(files, "File", name=name)
        self._definitions(root)
        categories = add(root, "LogCategories")
        for name, meaning in _CATEGORIES.items():
            add(categories, "Category", name=name, description=meaning)
        experiment = subject.model.experiment
        add(
            root,
            "DefaultExperiment",
            startTime=experiment.start,
            stopTime=experiment.stop,
            tolerance=experiment.tolerance,
            stepSize=subject.step,
        )
        self._variables(add(root, "ModelVariables"))
        self._structure(add(root, "ModelStructure"))
        return root

    def _interfaces(self, root: Element) -> list[Element]:
        subject, state = self._subject, "FMUState" if self._is_3 else "FMUstate"
        # Where others' C may keep state, a copy of ours would not be the whole of it.
        is_whole = not subject.model._description.foreign_state
        is_open = not subject.is_protected
        both: dict[str, Scalar | None] = {
            "modelIdentifier": subject.identifier,
            "canNotUseMemoryManagementFunctions": None if self._is_3 else True,
            f"canGetAndSet{state}": is_whole,
            f"canSerialize{state}": is_whole and is_open,
            "providesDirectionalDerivative" + "s" * self._is_3: is_open,
        }
        exchange: dict[str, Scalar | None] = {}
        stepping: dict[str, Scalar | None] = {"canHandleVariableCommunicationStepSize": True}
        if self._is_3:
            exchange["needsCompletedIntegratorStep"] = True
            stepping |= {"hasEventMode": True, "mightReturnEarlyFromDoStep": True}
        elements = [add(root, "ModelExchange", **both, **exchange)] if is_open else []
        return [*elements, add(root, "CoSimulation", **both, **stepping)]

    def _definitions(self, root: Element) -> None:
        parent = add(root, "UnitDefinitions")
        for name, unit in self._units.items():
            element = add(parent, "Unit", name=name)
            if unit.base is not None:
                add(element, "BaseUnit", **unit.base)
            for shown, (factor, offset) in unit.displays.items():
                add(element, "DisplayUnit", name=shown, factor=factor, offset=offset or None)
        parent = add(root, "TypeDefinitions") if self._enumerations else parent
        for literals, name in self._enumerations.items():
            if self._is_3:
                element = add(parent, "EnumerationType", name=name)
            else:
                element = add(add(parent, "SimpleType", name=name), "Enumeration")
            for value, literal in enumerate(literals, 1):
                add(element, "Item", name=literal, value=value)

    def _display_unit(self, entry: Entry) -> str | None:
        variable = entry.scalars[0]
        known = variable.unit in self._units and self._units[variable.unit].displays
        return variable.display_unit if known and variable.display_unit in known else None

    def _starts(self, entry: Entry) -> list[Scalar]:
        return list(map(self._subject.start_of, entry.scalars)) if entry.is_given else []

    def _type(self, entry: Entry) -> str:
        if not self._is_3 or entry.type not in ("Real", "Integer"):
            return entry.type
        if entry.type == "Real":
            return "Float64"
        known = (int(v.start or 0) for v in entry.scalars)
        return "Int64" if any(abs(value) > _INT32 for value in known) else "Int32"

    def _typed_attributes(self, entry: Entry) -> dict[str, Scalar | None]:
        if not entry.scalars:
            return {"unit": "s" if entry is self._interface.time else None}
        variable = entry.scalars[0]
        found: dict[str, Scalar | None] = {}
        bounds = {"min": variable.min, "max": variable.max}
        if entry.type == "Real":
            found = {"unit": variable.unit or None, "displayUnit": self._display_unit(entry)}
            found |= {end: at for end, at in bounds.items() if at is not None and abs(at) < 1e300}
            found |= {"nominal": abs(variable.nominal or 0) or None, "reinit": entry.jumps or None}
        elif entry.type == "Integer":
            found = {
                end: int(at) for end, at in bounds.items() if at is not None and abs(at) <= _INT32
            }
        elif entry.type == "Enumeration":
            found = {"declaredType": self._enumerations[variable.literals]}
        if entry.derivative_of:
            found["derivative"] = self._number(entry.derivative_of)
        if (starts := self._starts(entry)) and not (self._is_3 and entry.type == "String"):
            found["start"] = " ".join(map(_text, starts))
        return found

    def _number(self, entry: Entry) -> int:
        return entry.reference if self._is_3 else self._indices[entry]

    def _variables(self, parent: Element) -> None:
        elements = {}
        for entry in self._interface.entries:
            if self._is_3 and entry.same_as:
                continue
            common: dict[str, Scalar | None] = {
                "name": entry.name,
                "valueReference": entry.reference,
                "description": (entry.scalars[0].description or None) if entry.scalars else None,
                "causality": entry.causality,
                "variability": entry.variability,
                "initial": None if entry.causality in ("input", "independent") else entry.initial,
            }
            typed = self._typed_attributes(entry)
            if not self._is_3:
                add(add(parent, "ScalarVariable", **common), self._type(entry), **typed)
                continue
            elements[entry] = element = add(parent, self._type(entry), **common, **typed)
            for size in entry.shape:
                add(element, "Dimension", start=size)
            for start in self._starts(entry) if entry.type == "String" else ():
                add(element, "Start", value=start)
        for entry in self._interface.entries if self._is_3 else ():
            if entry.same_as:
                about, shown = entry.scalars[0].description or None, self._display_unit(entry)
                add(
                    elements[entry.same_as],
                    "Alias",
                    name=entry.name,
                    description=about,
                    displayUnit=shown,
                )

    def _structure(self, parent: Element) -> None:
        found = structure.find(self._interface, self._subject.graph)
        for tag, group, unknowns in (
            ("Output", "Outputs", found.outputs),
            ("ContinuousStateDerivative", "Derivatives", found.derivatives),
            ("InitialUnknown", "InitialUnknowns", found.initial),
        ):
            holder = add(parent, group) if unknowns and not self._is_3 else parent
            for entry, knowns in unknowns.items():
                listed = None if knowns is None else " ".join(str(self._number(k)) for k in knowns)
                if self._is_3:
                    add(holder, tag, valueReference=entry.reference, dependencies=listed)
                else:
                    add(holder, "Unknown", index=self._indices[entry], dependencies=listed)
        for entry in self._interface.indicators:
            add(parent, "EventIndicator", valueReference=entry.reference)
