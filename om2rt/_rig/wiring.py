"""Checking wires and safe values: names, sizes, types and units."""

from __future__ import annotations

import numpy as np

from om2rt._config.reading import Known, Node, pointed
from om2rt._errors import Error
from om2rt._files.units import conversion as conversion
from om2rt._rig.built_in import hold_column
from om2rt._rig.plan import Plan, Signal, Wire
from om2rt._text_values import parse_scalar

_TAKES = {
    "Real": ("Real", "Integer"),
    "Integer": ("Integer", "Enumeration"),
    "Enumeration": ("Enumeration", "Integer"),
    "Boolean": ("Boolean",),
}


def _selections(plan: Plan, names: list[str]) -> list[tuple[list[Signal], tuple[int, ...]]]:
    """Look both ends up, so that two wrong names are reported together."""
    found, errors = [], []
    for name in names:
        try:
            found.append(plan.select(name))
        except Error as error:
            errors.append(error)
    if len(errors) == 1 or len({type(error) for error in errors}) > 1:
        raise min(errors, key=lambda error: isinstance(error, Known))
    if errors:
        raise type(errors[0])(" ".join(map(str, errors)))
    return found


def connect(plan: Plan, node: Node, prefix: str) -> None:
    """Add the wires of a <connect>."""
    names = [prefix + node["from"], prefix + node["to"]]
    (sources, shape), (targets, other_shape) = _selections(plan, names)
    if shape != other_shape:
        sizes = [f"has the size {list(s)}" if s else "is a scalar" for s in (shape, other_shape)]
        raise Error(f"{names[0]} {sizes[0]}, and {names[1]} {sizes[1]}. Wire single elements.")
    for source, target in zip(sources, targets, strict=True):
        _check_ends(plan, source, target)
        # A wire that is wrong still drives its input, so that a second one is reported too.
        plan.wires[target.name] = wire = Wire(source, target, node)
        if source.variable not in source.module.outputs:
            source.module.outputs.append(source.variable)
        _check_types(wire)
        if line := node.values.get("line"):  # An SSP system has its own rules for units.
            wire.scale, wire.offset = line
            continue
        own, other = source.variable.unit, target.variable.unit
        if not (factors := conversion(own, other)):
            raise Error(
                f"{source.name} is in {own}, which cannot be converted to the {other} of "
                f"{target.name}. Correct one of the units."
            )
        wire.scale, wire.offset = factors
        if target.variable.type != "Real" and (wire.extrapolates or factors != (1, 0)):
            raise Error(
                f"{target.name} is no Real, so its wire can neither convert nor extrapolate."
            )


def _check_ends(plan: Plan, source: Signal, target: Signal) -> None:
    if not target.is_input:
        hint = " Are from and to swapped?" if source.is_input else ""
        inputs = ", ".join(variable.name for variable in target.module.inputs[:12]) or "none"
        raise Error(
            f"{target.name} is no input.{hint} The inputs of {target.module.name}: {inputs}."
        )
    if not source.module.model and not source.variable.output:
        raise Error(f"{source.name} is no output, so no wire can begin there.")
    if first := plan.wires.get(target.name):
        raise Error(
            f"{target.name} is driven twice: from {source.name} here, and from "
            f"{first.source.name} in {first.node.place}. Remove one."
        )


def _check_types(wire: Wire) -> None:
    source, target = wire.source, wire.target
    have, wanted = source.variable.type, target.variable.type
    if have in _TAKES[wanted] or (wanted == "Real" and target.module.code in ("udp-out", "can")):
        return
    if source.module.code == "table":
        values = hold_column(source.module, source.variable.name)
        fits = np.isin(values, (0, 1)) if wanted == "Boolean" else values == values.round()
        if fits.all():
            return
        raise Error(f"{source.name} has the value {values[~fits][0]:g}, which is no {wanted}.")
    advice = "Give the source a type." if source.module.code == "source" else "Make them agree."
    raise Error(f"{source.name} has the type {have}, and {target.name} has {wanted}. {advice}")


def declare_safe(plan: Plan, node: Node, prefix: str) -> None:
    """Add the values of a <safe>."""
    named = plan.matching(prefix + node["signal"])
    inputs = [signal for signal in named if signal.is_input and signal.module.takes_safe_values]
    if not inputs:
        raise Error(
            f"A safe value would have no effect on {node['signal']}. It belongs to an input that "
            "goes to the outside: of a udp-out or a can, or of a module of your own that has "
            "`stop`."
        )
    for signal in inputs:
        value = parse_scalar(signal.name, pointed(node["value"]), signal.variable)
        plan.safe.append((signal, float(value)))
