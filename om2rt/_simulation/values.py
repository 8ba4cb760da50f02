"""Checking the values that users give to variables."""

from __future__ import annotations

import contextlib
import math
import numbers
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._simulation.module import Module
from om2rt._text_values import is_literal, parse_scalar

Value = float | int | bool | bytes
Assignment = tuple[Variable, Value]

DTYPES: dict[str, Any] = {
    "Real": np.float64,
    "Integer": np.int64,
    "Enumeration": np.int64,
    "Boolean": np.bool_,
    "String": np.str_,
}


def held_value(context: bytes, variable: Variable) -> Any:
    """Return the number that a copy of a context holds in a variable's storage."""
    stored = np.int32 if variable.type == "Boolean" else DTYPES[variable.type]
    return np.frombuffer(context, stored, 1, variable._storage.offset)[0]


def check_mapping(values: object, what: str) -> Mapping[str, object]:
    """Return a mapping of names to values, which is empty for None."""
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        raise Error(f'{what} must map names to values, as in {{"k": 2}}, not be {values!r:.60}.')
    return values


def as_array(value: object) -> NDArray[Any]:
    """Return the items of nested lists as they are. What is too ragged for that is empty."""
    try:
        return np.array(value, dtype=object)
    except ValueError:
        return np.empty(0)


def assignments(module: Module, name: str, value: object) -> list[Assignment]:
    """Return the scalars that a name stands for, each with its checked value."""
    variables, shape = module.names.select(name)
    for variable in variables:
        check_settable(module, variable)
    if hasattr(value, "magnitude") and hasattr(value, "units"):
        value = _magnitude(name, variables[0].unit, value)
    if not shape:
        return [(variables[0], convert(module, variables[0], value))]
    array = as_array(value)
    if array.shape != shape:
        given = f"one of shape {array.shape}" if array.shape else f"{value!r:.60}"
        raise Error(f"{name} takes an array of shape {shape}, not {given}.")
    return [(v, convert(module, v, item)) for v, item in zip(variables, array.flat, strict=True)]


def _magnitude(name: str, unit: str, quantity: Any) -> NDArray[Any]:
    """Return a quantity of Pint in a variable's unit."""
    from om2rt._files.units import convert

    numbers, given = np.asarray(quantity.magnitude, dtype=float), f"{quantity.units:~C}" or "1"
    if (converted := convert(numbers.ravel(), given, unit or "1")) is None:
        has = f"is in {unit}" if unit else "has no unit"
        raise Error(f"{name} {has}, and {given} cannot be converted to that.")
    return converted.reshape(numbers.shape)


def start_values(module: Module, parameters: object) -> list[Assignment]:
    """Check the parameters and start values that an instance is to be initialised with."""
    checked = []
    for name, value in check_mapping(parameters, "parameters").items():
        if name not in module.modifiers or not np.array_equal(
            as_array(value), as_array(module.modifiers[name])
        ):
            checked += assignments(module, name, value)
    for variable, _ in checked:
        check_has_start(variable)
    return checked


def check_agree(module: Module, writes: Iterable[Assignment]) -> None:
    """Refuse different values for one variable, since only one of them could take effect."""
    given: dict[str, tuple[Variable, Value]] = {}
    for variable, value in writes:
        if variable.negated and not isinstance(value, bytes):
            value = not value if variable.type == "Boolean" else -value
        other, earlier = given.setdefault(module.target(variable).name, (variable, value))
        if other is not variable and earlier != value:
            raise Error(
                f"{other.name} and {variable.name} are tied to each other, and the values given "
                "for them disagree. Give only one of them."
            )


def check_has_start(variable: Variable) -> None:
    """Refuse a variable whose start value would have no effect."""
    if variable._storage.start_offset >= 0:
        return
    name = variable.name
    if variable._rebuild_helps:
        reason = f"it is bound to parameters. Set those, build the model with `--set {name}=VALUE`,"
    elif variable.alias_of:
        reason = f"it follows from that of {variable.alias_of}. Set that one,"
    else:
        reason = "the initial equations determine it. Set the parameters that they use,"
    raise Error(
        f"The start value of {name} cannot be set: {reason} or write the variable on an instance."
    )


def check_settable(module: Module, variable: Variable) -> None:
    """Refuse a variable that no write can change, and say how to get the change."""
    if variable.settable != "never":
        return
    name = variable.name
    reason = (variable._why_not or "the model's equations determine it").rstrip(".")
    if variable._rebuild_helps:
        advice = (
            f" Build the model with the value: `om2rt build MODEL --set {name}=VALUE`, or "
            f"om2rt.build(MODEL, parameters={{{name!r}: VALUE}})."
        )
    elif variable._why_not:
        advice = ""
    else:
        advice = " Set the parameters or inputs that it depends on."
    raise Error(f"{name} cannot be set: {reason}.{advice}")


def convert(module: Module, variable: Variable, value: object) -> Value:
    """Return a value in the form that the variable's type has in C, without changing it."""
    if variable.type == "String":
        return _text(module, variable, _unboxed(value))
    return convert_number(variable, value)


def _unboxed(value: object) -> object:
    return value.item() if isinstance(value, np.generic | np.ndarray) and not value.ndim else value


def convert_number(variable: Variable, value: object) -> float | int | bool:
    """Return a value for a variable that is no String."""
    value = _unboxed(value)
    if isinstance(value, str) and _says_more_than_a_number(variable, value):
        value = parse_scalar(variable.name, value, variable)
    number = math.nan
    if isinstance(value, numbers.Real):
        with contextlib.suppress(OverflowError):
            number = float(value)

    if variable.type == "Boolean":
        if number in (0, 1):
            return bool(number)
        wanted = "true or false"
    elif variable.type == "Real":
        if math.isfinite(number) and not isinstance(value, bool):
            return number
        wanted = "a finite number"
    else:
        low, high = integer_range(variable)
        if number.is_integer() and not isinstance(value, bool):
            whole = value if isinstance(value, int) else int(number)
            if low <= whole <= high:
                return whole
        wanted = "a whole number of 64 bits"
        if variable.type == "Enumeration":
            wanted = "a whole number from 1" + (f" to {high}" if variable.max else "")
    hint = " For an input over time, give a pair (times, values)." if callable(value) else ""
    raise Error(
        f"{variable.name} is {_kind(variable)}: it takes {wanted}, not {value!r:.60}.{hint}"
    )


def _says_more_than_a_number(variable: Variable, text: str) -> bool:
    """Tell whether text is a literal of an enumeration, or a number with a unit."""
    is_word = not re.match(r"\s*[-+.0-9]", text)
    return bool(variable.literals) if is_word else variable.type == "Real" and not is_literal(text)


def integer_range(variable: Variable) -> tuple[int, int]:
    """Return the least and the greatest value of an Integer or an enumeration."""
    if variable.type == "Enumeration":
        return 1, int(variable.max or 2**63 - 1)
    return -(2**63) + 1, 2**63 - 1


def _kind(variable: Variable) -> str:
    return {"Integer": "an Integer", "Enumeration": "an enumeration"}.get(
        variable.type, f"a {variable.type}"
    )


def _text(module: Module, variable: Variable, value: object) -> bytes:
    if not isinstance(value, str) or "\0" in value:
        raise Error(f"{variable.name} is a String: it takes text, not {value!r:.60}.")
    try:
        text = value.encode(errors="surrogateescape")
    except UnicodeError:
        raise Error(f"The text for {variable.name} is not valid Unicode. Type it again.") from None
    if len(text) >= module.code.string_size:
        raise Error(
            f"{variable.name} holds at most {module.code.string_size - 1} bytes of UTF-8, and the "
            f"text has {len(text)}. Shorten it, or build the model with it."
        )
    return text
