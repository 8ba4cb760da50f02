"""Regroups products, so that all of a term's slow factors become one that can be hoisted.

    p * (q * x) / r      becomes      (p * q / r) * x

This changes only roundings. Sums are left alone, so what cancels exactly still does.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from om2rt._translate.facts import Facts
from om2rt._translate.graph import STATE, Node, ordered

_STEPS = ("floor", "ceil", "trunc")
_SHARED_DIVISOR = 3  # divisions by one value, from which on its reciprocal is cheaper


def regroup(facts: Facts, roots: Sequence[Node], slow: int) -> list[Node]:
    """Return the roots with their products regrouped. Values up to the rate `slow` cost nothing."""
    if "regroup" in facts.without:
        return list(roots)
    g = facts.g
    order = [node for node in ordered(roots, lambda node: node.rate <= slow) if node.rate > slow]
    uses = Counter(arg for node in order for arg in node.args)
    divisors = Counter(node.args[1] for node in order if node.op == "div")
    exact = _compared_signals(order)
    values: dict[Node, Node] = {}
    products: dict[Node, tuple[Node, Node]] = {}  # a slow factor, and the rest

    def split(node: Node, cheap: bool) -> tuple[Node, Node]:
        """Unless that is `cheap`, a product that others need as a whole stays whole."""
        if node.rate <= slow:
            return node, g.one
        if node in products and (cheap or uses[node] == 1):
            return products[node]
        return g.one, values[node]

    for node in order:
        if node.type == "real" and node.op in ("mul", "div", "neg") and node not in exact:
            cheap = node.op == "neg" or any(arg.rate <= slow for arg in node.args)
            factor, rest = split(node.args[0], cheap)
            if node.op == "neg":
                rest = g.neg(rest)
            elif node.op == "mul":
                other, more = split(node.args[1], cheap)
                factor, rest = g.mul(factor, other), g.mul(rest, more)
            elif (divisor := node.args[1]).rate <= slow:
                factor = g.div(factor, divisor)
            elif divisors[divisor] >= _SHARED_DIVISOR:
                rest = g.mul(rest, g.div(g.one, values[divisor]))
            elif rest is g.one:
                factor, rest = g.one, g.div(factor, values[divisor])
            else:
                rest = g.div(rest, values[divisor])
            products[node] = (factor, rest)
            value = g.mul(factor, rest)
        else:
            operands = [values.get(arg, arg) for arg in node.args]
            value = g.rebuild(node, operands) if node.args else node
        values[node] = value
        if node in facts.names and value.args:
            facts.labels.setdefault(value, facts.names[node])
    return [values.get(root, root) for root in roots]


def _compared_signals(order: list[Node]) -> set[Node]:
    """Return what is computed from time and inputs alone and then compared or rounded.

    Such values, as in `noEvent(time / period >= 1)`, often lie exactly on the edge.
    """
    found: set[Node] = set()
    for node in reversed(order):
        steps = node.op in ("lt", "le", "eq", "convert") or (
            node.op == "maths" and node.value in _STEPS
        )
        if node in found or (steps and node.rate < STATE):
            found.update(node.args)
    return found
