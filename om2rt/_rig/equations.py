"""Modules that are nothing but formulas: <equations>, and a <lookup> by itself."""

from __future__ import annotations

import contextlib
import dataclasses
import re
from collections.abc import Iterable, Iterator

from om2rt._config.extension_tags import DECLARING_TAGS
from om2rt._config.grammar import NAME
from om2rt._config.reading import Node, default_node
from om2rt._errors import Error
from om2rt._extension.compiler import Source
from om2rt._files import units
from om2rt._formulas.parser import parse
from om2rt._rig import wiring
from om2rt._rig.data_sets import Files
from om2rt._rig.plan import Module, Plan, Signal
from om2rt._tables.elements import points_of

_FORMULAS = ("formula", "der", "start", "condition", "until")


def _element(like: Node, tag: str, **values: object) -> Node:
    element = default_node(tag, like.place)
    element.values |= values
    return element


def lone_table(node: Node, reader: Files) -> Source:
    """Return the formulas of a table with the inputs u, or u1 and u2, and the output y."""
    name, points = node["name"], points_of(node, reader.table)
    if not re.fullmatch(NAME, name):
        raise Error(f"name takes letters, digits and underscores, not {name!r:.60}.")
    names = ("u1", "u2") if points and points.inputs == 2 else ("u",)
    shown = points.units if points else ("", "")
    elements = [dataclasses.replace(node, values=node.values | {"name": "table"})]
    elements += [
        _element(node, "input", name=n, unit=u) for n, u in zip(names, shown, strict=False)
    ]
    formula = f"noEvent(table({', '.join(names)}))"
    elements += [_element(node, "output", name="y", unit=shown[-1], formula=formula)]
    return Source(tuple(elements), {"table": points} if points else {}, lone_table=True)


def _names_in(elements: Iterable[Node]) -> Iterator[str]:
    for element in elements:
        if element.tag in ("import", "set"):
            yield element["name"]
        for key in _FORMULAS if element.tag != "lookup" else ():
            with contextlib.suppress(Error):  # The compiler says what is wrong.
                yield from parse(element.values.get(key)).names()
        yield from _names_in(child for child in element.children if child.is_whole)


def outside_signals(plan: Plan, prefix: str, source: Source) -> dict[str, Signal]:
    """Return the signals of other modules that some formulas name, by those names."""
    own = {e["name"] for e in source.elements if e.tag in (*DECLARING_TAGS, "lookup")}
    found = {}
    for name in dict.fromkeys(_names_in(source.elements)):
        heads = (prefix + name[:at] for at, letter in enumerate(name) if letter == ".")
        is_outside = any(head in plan.modules or head in plan.broken for head in heads)
        if name.partition(".")[0] not in own and (is_outside or prefix + name in plan.ports):
            found[name] = plan.scalar(prefix + name)
    return found


def with_outside(source: Source, signals: dict[str, Signal]) -> Source:
    """Give the formulas an input for each signal. Formulas are in SI, and the wires convert."""
    variables = []
    for name, signal in signals.items():
        variable, start = signal.variable, signal.module.start_of(signal.variable)
        unit = units.si_unit(variable.unit) if variable.type == "Real" else variable.unit
        if unit != variable.unit:
            start = units.in_si(float(start), variable.unit) or 0.0
        variables.append(dataclasses.replace(variable, name=name, unit=unit, start=start))
    return dataclasses.replace(source, outside=tuple(variables))


def connect(plan: Plan, module: Module, signals: dict[str, Signal]) -> None:
    """Wire the signals that formulas read to them, and those that they set from them."""
    for name, signal in signals.items():
        ends = [signal.name, f"{module.name}.{name}"]
        if module.names[name].kind != "input":
            ends.reverse()
        wiring.connect(
            plan,
            _element(module.node, "connect", **dict(zip(("from", "to"), ends, strict=True))),
            "",
        )
