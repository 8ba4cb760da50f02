"""The SymPy expressions that users write: which are allowed, and their way into the graph."""

from __future__ import annotations

import itertools
import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import sympy

from om2rt._errors import Error
from om2rt._mbs.graph import Value, call, select, total

Scalar: TypeAlias = Any  # a float, or a SymPy expression with a symbol in it

MOST_POINTS = 10_000
DEEPEST = 100


class Table(sympy.Function):  # type: ignore[misc]
    """Linear interpolation. The arguments are x, then the x and y of each point in turn."""

    is_real = True

    def _eval_evalf(self, precision: int) -> None:
        return None


# By their names in a saved description.
OPERATORS: dict[str, Any] = {
    "+": sympy.Add,
    "*": sympy.Mul,
    "pow": sympy.Pow,
    **{
        name: getattr(sympy, name)
        for name in "sin cos tan asin acos atan atan2 sinh cosh tanh exp log sign".split()  # noqa: SIM905
    },
    "abs": sympy.Abs,
    "min": sympy.Min,
    "max": sympy.Max,
    "step": sympy.Heaviside,
    "table": Table,
    "cases": sympy.Piecewise,
    "case": sympy.functions.elementary.piecewise.ExprCondPair,
    "<": sympy.StrictLessThan,
    "<=": sympy.LessThan,
    ">": sympy.StrictGreaterThan,
    ">=": sympy.GreaterThan,
    "and": sympy.And,
    "or": sympy.Or,
    "not": sympy.Not,
}
NAMES = {kind: name for name, kind in OPERATORS.items()}
# Functions that are written with those. SymPy brings some in itself, as for tan(pi/2 - x).
_DERIVED: dict[Any, Callable[[Any], Any]] = {
    sympy.cot: lambda x: sympy.cos(x) / sympy.sin(x),
    sympy.sec: lambda x: 1 / sympy.cos(x),
    sympy.csc: lambda x: 1 / sympy.sin(x),
    sympy.acot: lambda x: sympy.atan(1 / x),
    sympy.asec: lambda x: sympy.acos(1 / x),
    sympy.acsc: lambda x: sympy.asin(1 / x),
    sympy.coth: lambda x: 1 / sympy.tanh(x),
    sympy.sech: lambda x: 1 / sympy.cosh(x),
    sympy.csch: lambda x: 1 / sympy.sinh(x),
    sympy.asinh: lambda x: sympy.Piecewise(
        (-sympy.log(sympy.sqrt(x**2 + 1) - x), x < 0), (sympy.log(sympy.sqrt(x**2 + 1) + x), True)
    ),
    sympy.acosh: lambda x: sympy.log(x + sympy.sqrt(x**2 - 1)),
    sympy.atanh: lambda x: sympy.log((1 + x) / (1 - x)) / 2,
}


def symbol(name: str) -> Any:
    return sympy.Symbol(name, real=True)


time = symbol("time")


def scalar(given: Any, what: str) -> Scalar:
    """Return a finite float, or an expression that can be written as equations."""
    if hasattr(given, "_sympy_") and not isinstance(given, sympy.Basic):  # SymEngine's
        given = given._sympy_()
    if isinstance(given, sympy.MatrixBase) and given.shape == (1, 1):  # such as r.T * r
        given = given[0]
    if isinstance(given, sympy.Expr) and not given.is_Matrix:
        for kind in _check(given, what, 0):
            given = given.replace(kind, _DERIVED[kind])
        if given.free_symbols:
            foreign = {s: symbol(s.name) for s in given.free_symbols if s != symbol(s.name)}
            return given.xreplace(foreign) if foreign else given
        given = lower(given, lambda name: math.nan)
    if isinstance(given, bool) or not isinstance(given, numbers.Real):
        raise Error(f"{what} must be a number or a SymPy expression, not {given!r:.60}.")
    if not abs(given) < 1e300:  # type: ignore[operator]
        raise Error(f"{what} must be a finite number.")
    return float(given)


def _check(item: Any, what: str, depth: int) -> list[Any]:
    """Return the derived functions that an expression has."""
    if depth > DEEPEST:
        raise Error(f"{what} is nested over {DEEPEST} deep. Name a part of it with output().")
    if item.is_Symbol or isinstance(item, sympy.logic.boolalg.BooleanAtom):
        return []
    if item.is_Number or item.is_NumberSymbol:
        if not item.is_finite or abs(item) > 1e300:
            raise Error(f"{what} must be a finite number.")
        return []
    if type(item) not in NAMES and type(item) not in _DERIVED:
        raise Error(
            f"{what} uses {type(item).__name__}, which cannot be written as equations. Use "
            "arithmetic, elementary functions, Abs, sign, Min, Max, Piecewise or mbs.table."
        )
    if isinstance(item, sympy.Piecewise) and item.args[-1].args[1] is not sympy.true:
        raise Error(f"{what} has a Piecewise with no value for the rest. End it with (0, True).")
    if isinstance(item, Table):
        _check_points(item.args[1:], what)
    found = [kind for arg in item.args for kind in _check(arg, what, depth + 1)]
    return list(dict.fromkeys(found + [type(item)] * (type(item) in _DERIVED)))


def names_in(value: Scalar) -> set[str]:
    return set() if isinstance(value, float) else {s.name for s in value.free_symbols}


def table(x: Scalar, xs: Sequence[float], ys: Sequence[Scalar]) -> Any:
    """Return the expression that interpolates points linearly, and goes straight on outside."""
    try:
        pairs = list(zip(xs, ys, strict=True))
    except (TypeError, ValueError):
        raise Error("A table needs two lists of the same length, the x and the y.") from None
    points = [sympy.sympify(scalar(v, "A point of a table")) for pair in pairs for v in pair]
    _check_points(points, "A table")
    return Table(scalar(x, "The argument of a table"), *points)


def _check_points(points: Sequence[Any], what: str) -> None:
    xs = points[::2]
    if len(points) % 2 or not 2 <= len(xs) <= MOST_POINTS:
        raise Error(f"{what} needs from 2 to {MOST_POINTS} points, and has {len(xs)}.")
    if not all(x.is_Number for x in xs) or any(b <= a for a, b in itertools.pairwise(xs)):
        raise Error(f"{what} needs x values that are numbers, in rising order.")


def lower(value: Scalar, lookup: Callable[[str], Value], guard: Value = 1.0) -> Value:
    """Turn an expression into a value of the graph.

    The equations compute shared parts outside the branches that use them. So where `guard` is
    false, a function with a limited domain is given a harmless argument.
    """
    if isinstance(value, float):
        return value
    if value.is_Symbol:
        return lookup(value.name)
    if not value.args:
        return float(value if isinstance(value, sympy.Expr) else bool(value))
    name = NAMES[type(value)]
    if name == "cases":
        return _cases(value.args, lookup, guard)
    args = [lower(arg, lookup, guard) for arg in value.args]
    if name == "+":
        return total(args)
    if name in ("*", "min", "max", "and", "or"):
        result = args[0]
        for arg in args[1:]:
            result = result * arg if name == "*" else call(name, result, arg)
        return result
    if name == "pow":
        return _power(args[0], args[1], guard)
    if name == "table":
        return interpolate(args[0], args[1::2], args[2::2])
    if name == "step":
        return select(call("<", args[0], 0.0), 0.0, select(call("<", 0.0, args[0]), 1.0, args[1]))
    if name in (">", ">="):
        return call(name.replace(">", "<"), args[1], args[0])
    if name in ("log", "asin", "acos"):
        return call(name, select(guard, args[0], 0.5))
    return call(name, *args)


def _cases(pairs: Sequence[Any], lookup: Callable[[str], Value], guard: Value) -> Value:
    taken = []
    for pair in pairs:
        condition = lower(pair.args[1], lookup, guard)
        taken.append((condition, lower(pair.args[0], lookup, call("and", guard, condition))))
        guard = call("and", guard, call("not", condition))
    result = taken[-1][1]
    for condition, branch in reversed(taken[:-1]):
        result = select(condition, branch, result)
    return result


def _power(base: Value, exponent: Value, guard: Value) -> Value:
    if not isinstance(exponent, float) or exponent < 0 or exponent % 1:
        base = select(guard, base, 1.0)
    if isinstance(base, float) or not isinstance(exponent, float):
        return call("pow", base, exponent)
    if exponent % 0.5 or abs(exponent) > 16:
        return call("pow", base, exponent)
    result = call("sqrt", base) if exponent % 1 else 1.0
    for _ in range(int(abs(exponent))):
        result = result * base
    return 1.0 / result if exponent < 0 else result


def interpolate(x: Value, xs: Sequence[Value], ys: Sequence[Value], area: bool = False) -> Value:
    """Look a value up by bisection. With `area`, return an integral of the curve."""
    areas: list[Value] = [0.0]
    for i in range(len(xs) - 1 if area else 0):
        areas.append(areas[-1] + 0.5 * (ys[i] + ys[i + 1]) * (xs[i + 1] - xs[i]))

    def among(low: int, high: int) -> Value:
        if high - low > 1:
            middle = (low + high) // 2
            return select(call("<", x, xs[middle]), among(low, middle), among(middle, high))
        slope, past = (ys[high] - ys[low]) / (xs[high] - xs[low]), x - xs[low]
        if area:
            return areas[low] + past * (ys[low] + 0.5 * slope * past)
        return ys[low] + slope * past

    return among(0, len(xs) - 1)
