"""Differentiation and substitution on the graph."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence

from om2rt._translate.graph import Graph, Node, ordered

Gradient = dict[int, Node]  # by the position of the variable; zeros are left out
_STEPS = ("floor", "ceil", "trunc")
_KINKS = ("fabs", "fmax", "fmin", "semiLinear")


class NoDerivative(Exception):
    """A value comes from code that the graph cannot see into."""


def substitute(g: Graph, roots: Iterable[Node], values: Mapping[Node, Node]) -> dict[Node, Node]:
    """Return what the roots, and all between, become when some leaves take other values."""
    least = min(leaf.rate for leaf in values)
    found = dict(values)
    for node in ordered(roots, lambda node: node.rate < least):
        if node not in found:
            same = node.rate < least or not node.args
            found[node] = node if same else g.rebuild(node, [found[arg] for arg in node.args])
    return found


def gradients(
    g: Graph, roots: Sequence[Node], variables: Sequence[Node]
) -> tuple[list[Gradient], bool]:
    """Return the gradient of each root, and whether all are affine in the variables.

    The variables are leaves of one rate, which no other leaf below the roots has.
    """
    rate = variables[0].rate
    found: dict[Node, Gradient] = {leaf: {i: g.one} for i, leaf in enumerate(variables)}
    affine = True
    for node in ordered(roots, lambda node: node.rate < rate):
        if node.rate < rate or node in found:
            continue
        if node.type != "real" or (node.op == "maths" and node.value in _STEPS + _KINKS):
            affine = False
        if node.type == "real":
            found[node] = _gradient(g, node, [found.get(arg, {}) for arg in node.args])
    result = [found.get(root, {}) for root in roots]
    return result, affine and all(d.rate < rate for row in result for d in row.values())


def _gradient(g: Graph, node: Node, inner: list[Gradient]) -> Gradient:
    op, args = node.op, node.args
    if op == "convert":
        return {}
    if op in ("result", "text", "given"):
        raise NoDerivative
    factors = _partials(g, node) if op == "maths" and any(inner) else []
    gradient: Gradient = {}
    for i in sorted({i for part in inner for i in part}):
        d = [part.get(i, g.zero) for part in inner]
        if op == "mul":
            value = g.add(g.mul(d[0], args[1]), g.mul(args[0], d[1]))
        elif op == "div":
            value = g.div(g.sub(d[0], g.mul(node, d[1])), args[1])
        elif op in ("select", "pick"):
            value = g.rebuild(node, [args[0], *d[1:]])
        elif op == "maths":
            value = g.total(map(g.mul, factors, d))
        else:
            value = g.rebuild(node, d)
        if value is not g.zero:
            gradient[i] = value
    return gradient


def _partials(g: Graph, y: Node) -> list[Node]:
    """Return the derivatives of a mathematical function by each of its operands."""
    name, x, last = y.value, y.args[0], y.args[-1]
    one, zero = g.one, g.zero

    def inverse(a: Node) -> Node:
        return g.div(one, a)

    if name in ("pow", "power"):
        by_base = g.mul(last, g.maths(name, x, g.sub(last, one)))
        by_exponent = g.select(g.compare(">", x, zero), g.mul(y, g.maths("log", x)), zero)
        return [by_base, by_exponent]
    if name == "atan2":
        scale = inverse(g.add(g.mul(x, x), g.mul(last, last)))
        return [g.mul(last, scale), g.neg(g.mul(x, scale))]
    if name in ("fmax", "fmin"):
        first = g.compare(">" if name == "fmax" else "<", x, last)
        return [g.select(first, one, zero), g.select(first, zero, one)]
    if name == "semiLinear":
        above = g.compare(">=", x, zero)
        return [g.select(above, *y.args[1:]), g.select(above, x, zero), g.select(above, zero, x)]
    if name == "ratio":
        return [inverse(last), g.neg(g.maths(name, y, last))]
    if name == "blend":
        return [last, g.sub(one, last), g.sub(x, y.args[1])]
    if name in ("asin", "acos"):
        slope = inverse(g.maths("sqrt", g.sub(one, g.mul(x, x))))
        return [slope if name == "asin" else g.neg(slope)]
    rules = {
        "sin": lambda: g.maths("cos", x),
        "cos": lambda: g.neg(g.maths("sin", x)),
        "tan": lambda: g.add(one, g.mul(y, y)),
        "atan": lambda: inverse(g.add(one, g.mul(x, x))),
        "sinh": lambda: g.maths("cosh", x),
        "cosh": lambda: g.maths("sinh", x),
        "tanh": lambda: g.sub(one, g.mul(y, y)),
        "exp": lambda: y,
        "log": lambda: inverse(x),
        "log10": lambda: g.div(g.const(1 / math.log(10)), x),
        # The slope at zero is taken as none, so that sqrt(x^2 + y^2) has a finite gradient there.
        "sqrt": lambda: g.select(g.compare("==", y, zero), zero, g.div(g.const(0.5), y)),
        "fabs": lambda: g.select(g.compare("<", x, zero), g.neg(one), one),
    }
    return [zero if name in _STEPS else rules[name]()]
