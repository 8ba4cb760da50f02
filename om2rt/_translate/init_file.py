"""Reads omc's init file, which lists the variables, and its notes on the equations."""

from __future__ import annotations

import json
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from om2rt._description import Experiment, Scalar
from om2rt._translate.refusal import damaged
from om2rt._translate.request import PREFIX

Key = tuple[str, int]  # an area of the context and an index into it

_TYPES = {"r": "real", "i": "integer", "b": "boolean", "s": "string"}
_SUBSCRIPTS = re.compile(r"\[[^\[\]]*\]")


@dataclass(slots=True)
class Declared:
    """One entry of the init file."""

    name: str
    type: str  # real, integer, boolean or string
    role: str  # Sta, Der, Alg, Par or Ali
    key: Key  # meaningless for an alias
    causality: str
    discrete: bool
    changeable: bool
    protected: bool
    description: str
    alias_of: str | None
    negated: bool
    start: Scalar | None
    attributes: dict[str, str]
    file: str
    line: int
    enumeration: bool = False

    def number(self, attribute: str) -> float | None:
        """Return min, max or nominal, if it is a literal."""
        try:
            return float(self.attributes[attribute])
        except (KeyError, ValueError):
            return None


@dataclass(slots=True)
class Origin:
    """What omc knows of an equation's place in the model."""

    defines: tuple[str, ...] = ()
    file: str = ""
    line: int = 0
    is_loop: bool = False
    twin: int | None = None  # an initial equation that is to run in its place
    text: str = ""  # in Modelica


@dataclass
class InitFile:
    """The variables of a model, and where its equations come from."""

    name: str
    description: str
    generator: str
    experiment: Experiment
    state_count: int
    variables: list[Declared]
    origins: dict[int, Origin] = field(default_factory=dict)
    stored: dict[Key, Declared] = field(default_factory=dict)
    by_name: dict[str, Declared] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)  # by area

    def extent(self, area: str, index: int) -> int:
        """Return how many elements of one array lie side by side from this one on."""
        area = area.removesuffix("_pre")
        stem = _SUBSCRIPTS.sub("", self.stored[area, index].name)
        count = 1
        while (entry := self.stored.get((area, index + count))) is not None:
            if _SUBSCRIPTS.sub("", entry.name) != stem:
                break
            count += 1
        return count


def read(folder: Path) -> InitFile:
    """Read what omc wrote about the variables and equations of the model in a folder."""
    try:
        init = _variables(ElementTree.parse(folder / f"{PREFIX}_init.xml").getroot())
    except (OSError, ElementTree.ParseError, ValueError, LookupError) as error:
        raise damaged("the init file", _cause(error)) from None
    try:
        _add_notes(init, (folder / f"{PREFIX}_info.json").read_text("utf-8", "replace"))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        init.origins.clear()  # They only improve messages, and omc can write invalid JSON.
    return init


def _cause(error: Exception) -> str:
    return f"{error} is missing" if isinstance(error, KeyError) else str(error)


def _variables(root: ElementTree.Element) -> InitFile:
    states = int(root.attrib["numberOfContinuousStates"])
    if root.find("ModelVariables/ArrayVariable") is not None:
        raise ValueError("its arrays are not split into scalars")
    entries = [_entry(element, states) for element in root.iterfind("ModelVariables/*")]
    settings = next(iter(root.iterfind("DefaultExperiment")), root).attrib
    names = ("startTime", "stopTime", "stepSize", "tolerance")
    experiment = Experiment(*(float(settings[name]) for name in names))
    init = InitFile(
        root.attrib["modelName"],
        root.get("description", ""),
        root.get("generationTool", ""),
        experiment,
        states,
        entries,
    )
    for entry in entries:
        init.by_name[entry.name] = entry
        if entry.role != "Ali":
            init.stored[entry.key] = entry
            init.sizes[entry.key[0]] = init.sizes.get(entry.key[0], 0) + 1
    _check(init)
    return init


def _check(init: InitFile) -> None:
    for area, size in init.sizes.items():
        if any((area, index) not in init.stored for index in range(size)):
            raise ValueError(f"the {area.replace('_', ' ')} indices have gaps or repeats")
    for role in ("Sta", "Der"):
        if sum(entry.role == role for entry in init.variables) != init.state_count:
            raise ValueError("the count of states differs from their list")
    for entry in init.variables:
        if entry.role == "Ali" and entry.alias_of != "time":
            target = init.by_name.get(entry.alias_of or "")
            if target is None or target.role == "Ali":
                raise ValueError(f"the target of the alias {entry.name} is missing")


def _entry(element: ElementTree.Element, states: int) -> Declared:
    given = element.attrib
    class_type = given["classType"]
    type_, role = _TYPES[class_type[0]], class_type[1:]
    index = int(given["classIndex"])
    if type_ == "real":
        index += {"Sta": 0, "Der": states, "Alg": 2 * states, "Par": 0, "Ali": 0}[role]
    elif role not in ("Alg", "Par", "Ali"):
        raise ValueError(f"{given['name']} has the class {class_type}")
    attributes = element[0].attrib
    return Declared(
        name=given["name"],
        type=type_,
        role=role,
        key=(type_ + "_parameter" if role == "Par" else type_, index),
        causality=given.get("causality", ""),
        discrete=type_ != "real"
        or given.get("variability") == "discrete"
        or given.get("isDiscrete") == "true",
        changeable=given.get("isValueChangeable") == "true",
        protected=given.get("isProtected") == "true" or given.get("hideResult") == "true",
        description=given.get("description", ""),
        alias_of=given.get("aliasVariable") if role == "Ali" else None,
        negated=given.get("alias") == "negatedAlias",
        start=_start(type_, attributes.get("start")),
        attributes=attributes,
        file=given.get("fileName", ""),
        line=int(given.get("startLine", "0")),
    )


def _start(type_: str, text: str | None) -> Scalar | None:
    if text is None or type_ == "string":
        return text
    if type_ == "boolean":
        return {"true": True, "false": False}[text]
    number = float(text)
    if not math.isfinite(number) or (type_ == "integer" and abs(number) >= 2**63):
        raise ValueError(f"the start value {text} is out of range")
    if type_ == "real":
        return number
    return int(text) if text.lstrip("-").isdigit() else int(number)


def _add_notes(init: InitFile, text: str) -> None:
    notes = json.loads(text, strict=False)
    for name, variable in notes["variables"].items():
        if variable.get("type") == "Enumeration" and name in init.by_name:
            declared = init.by_name[name]
            declared.enumeration = True
            if declared.causality == "input":  # Zero is none of its values.
                declared.start = declared.start or 1
    helpers: dict[str, Origin] = {}  # by the name that omc gave a call's result
    residuals: dict[int, Origin] = {}
    for equation in notes["equations"]:
        place = equation.get("source", {}).get("info", {})
        defines = tuple(str(name) for name in equation.get("defines", ()))
        origin = Origin(defines, str(place.get("file", "")), int(place.get("lineStart", 0)))
        origin.text = "\n".join(map(str, equation.get("equation", ())))
        init.origins[int(equation["eqIndex"])] = origin
        if origin.file and "residual" in equation.get("tag", ""):
            residuals.setdefault(int(equation.get("parent", 0)), origin)
        # A call that omc has taken out of an equation is named after that equation.
        if defines and not origin.file and all(name.startswith("$cse") for name in defines):
            helpers |= dict.fromkeys(defines, origin)
        elif helpers:
            for helper in (helpers.pop(n) for n in equation.get("uses", ()) if n in helpers):
                helper.defines, helper.file, helper.line = defines, origin.file, origin.line
    # A loop has no position of its own, so it takes that of its first residual.
    for index in residuals.keys() & init.origins.keys():
        loop, first = init.origins[index], residuals[index]
        loop.is_loop, loop.file, loop.line = True, first.file, first.line
    _find_twins(init, notes["equations"])


def _find_twins(init: InitFile, equations: list[dict[str, Any]]) -> None:
    """In `y = a[i]`, omc makes a constant of an `i` that is an input or a Boolean.

    It leaves the same equation alone among the initial ones.
    """
    right: dict[tuple[Any, ...], int] = {}
    for equation in equations:
        text = " ".join(map(str, equation.get("equation", ())))
        found = re.fullmatch(r"(-?[^ ()\[]+)\[.*\][\w.]*", text)
        if not found or equation.get("tag") != "assign" or len(equation.get("uses", ())) != 1:
            continue
        index = int(equation["eqIndex"])
        origin, is_fixed = init.origins[index], text.lstrip("-") in init.by_name
        shape = (origin.defines, found[1])
        if equation.get("section") == "initial" and not is_fixed:
            right[shape] = index
        elif equation.get("section") == "regular" and is_fixed:
            origin.twin = right.get(shape)
