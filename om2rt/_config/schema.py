"""XML schemas, with which an editor completes and checks a config.

A schema has the whole grammar, and a type for each module that it is given. An element chooses one
with `xsi:type`, and the names in its <set> elements are then offered with their descriptions.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from lxml import etree

from om2rt._config.grammar import NAME, TAGS, Attribute
from om2rt._description import Variable

XS = "http://www.w3.org/2001/XMLSchema"
XSI = "http://www.w3.org/2001/XMLSchema-instance"

_NUMBER = r"\s*[+\-]?([0-9]+([.,][0-9]*)?|\.[0-9]+)([eE][+\-]?[0-9]+)?\s*"
_TIME = _NUMBER + r"(ns|us|µs|μs|ms|s|sec|min|h|d)?\s*"
_PATTERNS = {"name": NAME, "number": _NUMBER, "time": _TIME, "duration": _TIME}
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


@dataclass(frozen=True)
class ModuleType:
    """A kind of module, with the element that makes one."""

    name: str
    tag: str
    description: str
    variables: Sequence[Variable]


def xml_text(text: str) -> str:
    """Replace the characters that XML cannot hold."""
    return _NOT_XML.sub("\ufffd", text)


def type_name(name: str) -> str:
    """Return the last part of a class's name, as a module, a type or a file can be named."""
    last = re.findall(r"'(?:[^'\\]|\\.)*'|[^.']+", name)[-1:] or ["Model"]
    plain = re.sub(r"[^A-Za-z0-9_]", "_", last[0].strip("'"))[:100]
    return plain if re.fullmatch(NAME, plain) else f"_{plain}"[:100]


def schema(types: Iterable[ModuleType], signals: Mapping[str, Variable]) -> str:
    """Return a schema. `signals` are offered wherever a config names one."""
    root = etree.Element(f"{{{XS}}}schema", nsmap={"xs": XS})
    root.append(etree.Comment(" Written by om2rt, which will write it again. "))
    for name in ("rig", "dataset"):
        _add(root, "element", TAGS[name].meaning, name=name, type=f"om2rt.{name}")
    for name in TAGS:
        _fill(_add(root, "complexType", name=f"om2rt.{name}"), name, "om2rt.set")

    # Any text will do, since a config may add modules. The names are for completion.
    union = _add(_add(root, "simpleType", name="om2rt.signal-name"), "union")
    union.set("memberTypes", "xs:string")
    if signals:
        _enumerate(_add(union, "simpleType"), {name: _about(v) for name, v in signals.items()})
    for each in types:
        _add_type(root, each)
    return etree.tostring(root, encoding="unicode", pretty_print=True)


def _add(parent: etree._Element, tag: str, meaning: str = "", **attributes: str) -> etree._Element:
    element = etree.SubElement(parent, f"{{{XS}}}{tag}", attributes)
    if meaning:
        _add(_add(element, "annotation"), "documentation").text = xml_text(meaning)
    return element


def _fill(content: etree._Element, name: str, set_type: str, inherits: bool = False) -> None:
    tag = TAGS[name]
    if tag.children:
        choice = _add(content, "choice", minOccurs="0", maxOccurs="unbounded")
        for child in tag.children:
            own = set_type if child == "set" else f"om2rt.{child}"
            _add(choice, "element", TAGS[child].meaning, name=child, type=own)
    for key, attribute in () if inherits else tag.attributes.items():
        names_signal = key in ("signal", "from", "to") or (name, key) in _MORE_SIGNALS
        _add_attribute(content, key, attribute, names_signal)


_MORE_SIGNALS = (("signal", "name"), ("xy", "x"), ("xy", "y"))


def _add_attribute(parent: etree._Element, name: str, spec: Attribute, names_signal: bool) -> None:
    element = _add(parent, "attribute", spec.meaning, name=name)
    if spec.required:
        element.set("use", "required")
    elif spec.default is not None:
        element.set("default", spec.default)
    if names_signal:
        element.set("type", "om2rt.signal-name")
    elif spec.kind == "choice":
        _enumerate(_add(element, "simpleType"), dict.fromkeys(spec.choices, ""))
    elif spec.kind == "count":
        restriction = _add(_add(element, "simpleType"), "restriction", base="xs:integer")
        _add(restriction, "minInclusive", value=str(spec.limits[0]))
        _add(restriction, "maxInclusive", value=str(spec.limits[1]))
    elif spec.kind in _PATTERNS:
        restriction = _add(_add(element, "simpleType"), "restriction", base="xs:string")
        _add(restriction, "pattern", value=_PATTERNS[spec.kind])
    else:
        element.set("type", "xs:boolean" if spec.kind == "flag" else "xs:string")


def _enumerate(simple_type: etree._Element, meanings: Mapping[str, str]) -> None:
    restriction = _add(simple_type, "restriction", base="xs:string")
    for value, meaning in meanings.items():
        _add(restriction, "enumeration", meaning, value=xml_text(value))


def _add_type(root: etree._Element, module: ModuleType) -> None:
    names: dict[str, str] = {}
    for variable in module.variables:
        if variable.settable != "never" or variable._rebuild_helps:
            names[variable.name] = _about(variable)
            if variable.name.endswith("]"):
                names.setdefault(variable.name.rpartition("[")[0], variable.description)
    if names:
        setting = _add(root, "complexType", name=f"{module.name}.set")
        restriction = _add(_add(setting, "complexContent"), "restriction", base="om2rt.set")
        attribute = _add(restriction, "attribute", name="name", use="required")
        _enumerate(_add(attribute, "simpleType"), names)
    own = _add(root, "complexType", module.description, name=module.name)
    restriction = _add(_add(own, "complexContent"), "restriction", base=f"om2rt.{module.tag}")
    _fill(restriction, module.tag, f"{module.name}.set" if names else "om2rt.set", inherits=True)


def _about(variable: Variable) -> str:
    facts = [f"{variable.type} {'output' if variable.output else variable.kind}"]
    facts += [f"in {variable.unit}"] * bool(variable.unit)
    facts += [", ".join(variable.literals)] * bool(variable.literals)
    for word, value in (("default", variable.start), ("min", variable.min), ("max", variable.max)):
        if value is not None:
            facts.append(f"{word} {str(value).lower() if isinstance(value, bool) else value}")
    return f"{variable.description} ({'; '.join(facts)})".strip()
