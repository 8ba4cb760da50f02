"""The energy in a spring: the integral of its law over the extension."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy

from om2rt._mbs.expressions import Scalar, Table, interpolate, lower, names_in, symbol
from om2rt._mbs.graph import Value, call, select, total

_MOST_POINTS = 32  # of Gauss, between two kinks
_MOST_KINKS = 16
_SWITCHES = (sympy.Min, sympy.Max, sympy.Abs, sympy.sign, sympy.Heaviside)


def work(law: Scalar, name: str, lookup: Callable[[str], Value]) -> Value:
    """Integrate from zero to the value of `name`. Tables and pieces of polynomials are exact."""
    return total(_term(term, name, lookup) for term in sympy.Add.make_args(sympy.sympify(law)))


def _term(term: Any, name: str, lookup: Callable[[str], Value]) -> Value:
    x, extension = symbol(name), lookup(name)
    factor, rest = term.as_independent(x, as_Add=False)
    if (
        isinstance(rest, Table)
        and rest.args[0] == x
        and name not in names_in(sympy.Tuple(*rest.args[1:]))
    ):
        xs, ys = ([lower(value, lookup) for value in rest.args[i::2]] for i in (1, 2))
        area = interpolate(extension, xs, ys, area=True) - interpolate(0.0, xs, ys, area=True)
        return lower(factor, lookup) * area

    def at(value: Scalar, place: Value) -> Value:
        return lower(value, lambda other: place if other == name else lookup(other))

    low, high = call("min", extension, 0.0), call("max", extension, 0.0)
    kinks: list[Value] = []
    for switch in _switches(term, x)[:_MOST_KINKS]:
        slope = at(switch, 1.0) - at(switch, 0.0)
        kink = -at(switch, 0.0) / select(call("<", 0.0, call("abs", slope)), slope, 1.0)
        for i, other in enumerate(kinks):  # Parameters may change their order.
            kinks[i], kink = call("min", other, kink), call("max", other, kink)
        kinks.append(kink)
    ends = [0.0, extension]
    if kinks:
        ends = [low, *(call("max", low, call("min", high, kink)) for kink in kinks), high]
    count = int(min(_degree(term, x) // 2 + 1, _MOST_POINTS))
    points, weights = (each.tolist() for each in np.polynomial.legendre.leggauss(count))
    area = total(
        (b - a) * (weight / 2) * at(term, a + (b - a) * ((point + 1) / 2))
        for a, b in itertools.pairwise(ends)
        for point, weight in zip(points, weights, strict=True)
    )
    return call("sign", extension) * area if kinks else area


def _switches(term: Any, x: Any) -> list[Any]:
    """Return expressions, linear in x, at whose zeros a law may have a kink or a jump."""
    found = []
    for item in sympy.preorder_traversal(term):
        if isinstance(item, sympy.Min | sympy.Max | sympy.core.relational.Relational):
            pairs = itertools.combinations(item.args, 2)
            found += [a - b for pair in pairs for a, b in itertools.product(*map(_pieces, pair))]
        elif isinstance(item, _SWITCHES):
            found += _pieces(item.args[0])
    linear = (each for each in found if not each.has(*_SWITCHES, sympy.Piecewise))
    return list(dict.fromkeys(each for each in linear if _degree(each, x) == 1))


def _pieces(item: Any) -> list[Any]:
    """Return the expressions between which one switches."""
    for switch in sympy.preorder_traversal(item):
        if isinstance(switch, sympy.Min | sympy.Max | sympy.Abs):
            options = switch.args + (-switch.args[0],) * isinstance(switch, sympy.Abs)
            pieces = (p for option in options for p in _pieces(item.xreplace({switch: option})))
            return list(itertools.islice(pieces, 4)) if len(item.atoms(*_SWITCHES)) < 4 else []
    return [item]


def _degree(item: Any, x: Any) -> float:
    """Return a bound on the degree between the kinks, which is high for what is no polynomial."""
    if item == x or not item.has(x):
        return int(item == x)
    degrees = [_degree(arg, x) for arg in item.args]
    if item.is_Mul:
        return sum(degrees)
    if item.is_Pow and item.exp.is_Number and item.exp > 0 and float(item.exp).is_integer():
        return degrees[0] * float(item.exp)
    if item.is_Add or isinstance(item, sympy.functions.elementary.piecewise.ExprCondPair):
        return max(degrees)
    switches = (*_SWITCHES, sympy.Piecewise, sympy.logic.boolalg.Boolean)
    return max(degrees) if isinstance(item, switches) and max(degrees) <= 1 else 2 * _MOST_POINTS
