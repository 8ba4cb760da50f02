"""Parameter bindings: the values of a parameter set, under the names that a mapping gives them."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass

from om2rt._config.reading import Place
from om2rt._errors import Error
from om2rt._ssp import documents
from om2rt._ssp.documents import Element, Fault, Location, number
from om2rt._ssp.units import Line, Unit, conversion, linear_part, unit_in

_TYPES = {
    "ParameterSet": "application/x-ssp-parameter-set",
    "ParameterMapping": "application/x-ssp-parameter-mapping",
}
VALUE_TAGS = re.compile(r"Real|Float\d+|U?Int\d+|Integer|Boolean|String|Enumeration|Binary")


@dataclass(frozen=True)
class Value:
    """A scalar, or an array's elements by rows. `line` applies once the unit is converted."""

    type: str
    words: tuple[str, ...]
    place: Place
    unit: Unit | None = None
    line: Line = dataclasses.field(default_factory=Line)

    def in_unit(self, unit: Unit | None, name: str) -> Value:
        """Return it as something in that unit has it."""
        line = conversion(self.unit, unit).then(self.line)
        words = self.words
        if line != Line():
            words = tuple(repr(line(number(word, name))) for word in words)
        return Value(self.type, words, self.place, unit or self.unit)

    def through(self, element: Element) -> Value:
        """Return it with the transformation of a connection, or of an entry of a mapping."""
        table = {self._key(source): target for source, target in mapping_table(element).items()}
        return Value(
            self.type,
            tuple(table.get(self._key(word), word) for word in self.words),
            self.place,
            None if element.flag("suppressUnitConversion") else self.unit,
            linear_part(element),
        )

    def _key(self, word: str) -> str:
        truths = {"1": "true", "0": "false"} if self.type == "Boolean" else {}
        return truths.get(word.strip(), word.strip())


def mapping_table(element: Element) -> dict[str, str]:
    """Return the entries of a transformation of Booleans, Integers or enumerations."""
    return {entry["source"]: entry["target"] for entry in element.all("*", "MapEntry")}


def bound_values(binding: Element, component: Location | None) -> Iterator[tuple[str, Value]]:
    """Yield the names and the values of a <ParameterBinding> of a component or a system."""
    holder = binding.first("ParameterValues") or binding  # Older tools leave that element out.
    values = _content(binding, holder, "ParameterSet", component)
    entries: dict[str, list[Element]] = {}
    if mapping := binding.first("ParameterMapping"):
        for entry in _content(mapping, mapping, "ParameterMapping", component).all("MappingEntry"):
            entries.setdefault(entry["source"], []).append(entry)
    for parameter in values.all("Parameters", "Parameter"):
        name, value = binding.get("prefix") + parameter["name"], _value(parameter)
        if name not in entries:
            yield name, value
        for entry in entries.get(name, ()):
            yield entry["target"], value.through(entry)


def _content(element: Element, holder: Element, tag: str, component: Location | None) -> Element:
    """Return what an element has inline, in `holder`, or in the file that it names."""
    with element.at():
        if (kind := element.get("type", _TYPES[tag])) != _TYPES[tag]:
            raise Error(f"om2rt reads the type {_TYPES[tag]} here, and not {kind:.100}.")
        if element.get("source").strip():
            base = element.location
            if element.get("sourceBase") == "component" and component:
                is_packed = component.path.suffix.lower() != ".ssd"
                base = component.inside(component.path.name) if is_packed else component
            return documents.read(base.join(element["source"])[0], tag)
        if inline := holder.first(tag):
            return inline
        raise Error(f"<{element.tag}> has neither a source nor a <{tag}>. Give it one.")


def _value(parameter: Element) -> Value:
    typed = next((child for child in parameter.all("*") if VALUE_TAGS.fullmatch(child.tag)), None)
    if not typed:
        raise Fault(parameter.place, f"The parameter {parameter['name']:.200} has no value.")
    if items := typed.all("Value"):
        words = [item["value"] for item in items]
    elif typed.tag in ("String", "Enumeration", "Binary"):
        words = [typed["value"]]
    else:
        words = typed["value"].split()
    return Value(typed.tag, tuple(words), parameter.place, unit_in(typed))
