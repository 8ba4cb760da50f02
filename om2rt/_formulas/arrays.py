"""The value of a formula whose variables are numbers or NumPy arrays."""

from __future__ import annotations

import inspect
import math
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from om2rt._errors import Error, nearest
from om2rt._files import units
from om2rt._formulas.tree import Call, Formula, FormulaError, Name, Number, Operation, Part

CONSTANTS = {
    "pi": math.pi,
    "Modelica.Constants.pi": math.pi,
    "Modelica.Constants.e": math.e,
    "Modelica.Constants.g_n": 9.80665,
    "Modelica.Constants.eps": sys.float_info.epsilon,
}

# By name: the number of arguments, and the function.
FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    **{name: (1, getattr(np, name)) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: (1, getattr(np, f"arc{name[1:]}")) for name in ("asin", "acos", "atan")},
    **{name: (1, getattr(np, name)) for name in ("abs", "sign", "sqrt", "exp", "log", "log10")},
    "floor": (1, np.floor),
    "ceil": (1, np.ceil),
    "integer": (1, np.floor),
    "atan2": (2, np.arctan2),
    "min": (2, np.minimum),
    "max": (2, np.maximum),
    "div": (2, lambda a, b: np.trunc(np.divide(a, b))),
    "mod": (2, lambda a, b: a - np.floor(np.divide(a, b)) * b),
    "rem": (2, lambda a, b: a - np.trunc(np.divide(a, b)) * b),
    "noEvent": (1, lambda value: value),
    "smooth": (2, lambda order, value: value),
}

_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "neg": np.negative,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "<>": np.not_equal,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    "if": np.where,
}


def number_value(formula: Formula, number: Number) -> float:
    """Return a number of a formula. One with a unit is converted to SI."""
    if not number.unit:
        return number.value
    value = units.in_si(number.value, number.unit)
    if value is None or not units.is_known(number.unit):
        raise formula.error(number, f"there is {units.unknown(number.unit)}")
    return value


def built_in(formula: Formula, call: Call, others: Mapping[str, object]) -> str:
    """Return the key in FUNCTIONS for a call, or refuse it with an offer of these and `others`."""
    name = call.name.removeprefix("Modelica.Math.")
    if name == "der":
        raise formula.error(call, "der takes the name of a state.")
    if name not in FUNCTIONS:
        hint = (
            nearest(name, [*others, *FUNCTIONS])
            or f" There are {', '.join([*others, *FUNCTIONS])}."
        )
        raise formula.error(call, f"there is no function {name[:80]}.{hint}")
    check_count(formula, call, FUNCTIONS[name][0])
    return name


def check_count(formula: Formula, call: Call, count: int) -> None:
    """Refuse a call that has another number of arguments."""
    if len(call.operands) != count:
        wanted = "1 argument" if count == 1 else f"{count} arguments"
        raise formula.error(call, f"{call.name} takes {wanted}, not {len(call.operands)}.")


def evaluate(
    formula: Formula,
    value_of: Callable[[str], Any],
    functions: Mapping[str, Callable[..., Any]] | None = None,
) -> Any:
    """Return a formula's value, element by element. What has none is NaN or infinite.

    `value_of` gives a variable's value, or raises an Error or a KeyError. `functions` adds to those
    of Modelica, and beats one of the same name where it takes that many arguments.
    """
    with np.errstate(all="ignore"):
        return _Evaluator(formula, value_of, functions or {}).value(formula.root)


class _Evaluator:
    def __init__(
        self,
        formula: Formula,
        value_of: Callable[[str], Any],
        functions: Mapping[str, Callable[..., Any]],
    ) -> None:
        self._formula = formula
        self._value_of = value_of
        self._functions = functions

    def value(self, part: Part) -> Any:
        if isinstance(part, Number):
            return number_value(self._formula, part)
        if isinstance(part, Name):
            return self._variable(part)
        if not isinstance(part, Operation | Call):
            if isinstance(part.value, str):
                raise self._formula.error(part, "text cannot be computed with. Give a number.")
            return float(part.value)
        function = self._function(part) if isinstance(part, Call) else _OPERATORS[part.operator]
        operands = [*map(self.value, part.operands)]
        try:
            return np.asarray(function(*operands), dtype=np.float64)[()]
        except FormulaError:
            raise
        except (Error, ValueError) as error:
            raise self._formula.error(part, str(error)) from None

    def _variable(self, part: Name) -> Any:
        try:
            return np.asarray(self._value_of(part.name), dtype=np.float64)[()]
        except (Error, KeyError) as error:
            if part.name in CONSTANTS:
                return CONSTANTS[part.name]
            unknown = f"there is no variable {part.name[:200]}."
            problem = str(error) if isinstance(error, Error) else unknown
        except (TypeError, ValueError):
            problem = f"{part.name} is no number, so it cannot be computed with."
        raise self._formula.error(part, problem)

    def _function(self, call: Call) -> Callable[..., Any]:
        if own := self._functions.get(call.name):
            try:
                inspect.signature(own).bind(*call.operands)
            except TypeError:
                if call.name not in FUNCTIONS:
                    check_count(self._formula, call, len(inspect.signature(own).parameters))
            else:
                return own
        return FUNCTIONS[built_in(self._formula, call, self._functions)][1]
