"""Checking the values that are written to a running rig, or carried over to a new one."""

from __future__ import annotations

import contextlib
import math
import numbers
from collections.abc import Mapping
from typing import Any

from om2rt._description import Scalar, Variable
from om2rt._errors import Error
from om2rt._rig.makers import check_bounds, solver_settings
from om2rt._rig.plan import Plan, Signal
from om2rt._simulation import values
from om2rt._text_values import parse_scalar

Write = tuple[Signal, Scalar]


def checked(plan: Plan, given: Mapping[str, Any]) -> list[Write]:
    """Return the scalars that some names stand for, each with its value."""
    writes: dict[str, Write] = {}
    for name, value in values.check_mapping(given, "The values").items():
        signals, shape = plan.select(name)
        array = values.as_array(value)
        if array.shape != shape:
            wanted = f"an array of shape {shape}" if shape else "one value"
            raise Error(f"{name} takes {wanted}, not {value!r:.60}.")
        for signal, item in zip(signals, array.flat, strict=True):
            plan.check_settable(signal)
            writes[signal.name] = (signal, _converted(signal, item))
    return list(writes.values())


def _converted(signal: Signal, value: object) -> Scalar:
    variable = signal.variable
    if isinstance(value, str):
        value = parse_scalar(signal.name, value, variable)
    goes_out = signal.module.code in ("udp-out", "can")
    if variable.type == "Real" and isinstance(value, bool) and goes_out:
        value = float(value)
    result = values.convert_number(variable, value)
    if isinstance(result, numbers.Integral) and abs(result) > 2**53:
        raise Error(f"A rig's Integers go up to 2^53, and the value for {signal.name} is beyond.")
    check_bounds(signal.module, variable, result)
    return result


def as_scalar(variable: Variable, value: float) -> Scalar:
    """Return a host's value in the type of its variable."""
    if variable.type == "Real" or not math.isfinite(value):
        return value
    return bool(value) if variable.type == "Boolean" else round(value)


def carry_over(plan: Plan, carried: Mapping[str, Any]) -> None:
    """Give a new plan the `values` and `solvers` of an earlier run, as far as they fit it."""
    plan.carried = {"values": {}, "solvers": {}}
    for name, value in carried.get("values", {}).items():
        with contextlib.suppress(Error):
            ((signal, fitting),) = checked(plan, {name: value})
            if model := signal.module.model:
                values.start_values(model._module, {signal.variable.name: fitting})
            signal.module.values[signal.variable.name] = plan.carried["values"][name] = fitting
    for name, solver in carried.get("solvers", {}).items():
        if (module := plan.modules.get(name)) and module.model:
            module.settings = solver_settings(plan, module, solver, strict=False)
            plan.carried["solvers"][name] = solver
