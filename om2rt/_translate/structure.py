"""What the graph of the derivatives says about a model: its sparsity, and where the time goes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from om2rt._description import Cost
from om2rt._translate import tree as t
from om2rt._translate.facts import Facts
from om2rt._translate.graph import DISCRETE, STATE, Node, ordered
from om2rt._translate.maths import MATHS

_LISTED = 20


@dataclass
class Sparsity:
    """The fields of om2rt_sparsity."""

    starts: list[int]
    rows: list[int]
    colours: list[int]


def sparsity(derivatives: Sequence[Node]) -> Sparsity:
    """Return on which states each derivative depends, with a greedy colouring."""
    # A set of states is its lowest member, and a mask from there on, which keeps it small.
    sets: dict[Node, tuple[int, int]] = {}
    for node in ordered(derivatives, lambda node: node.rate < STATE):
        if node.op == "given" and node.value.startswith("x["):
            sets[node] = (int(node.value[2:-1]), 1)
        elif parts := [sets[arg] for arg in node.args if arg in sets]:
            lowest, mask = min(parts)[0], 0
            for low, bits in parts:
                mask |= bits << (low - lowest)
            sets[node] = (lowest, mask)
    columns: list[list[int]] = [[] for _ in derivatives]
    for row, derivative in enumerate(derivatives):
        lowest, mask = sets.get(derivative, (0, 0))
        for shift, bit in enumerate(bin(mask)[:1:-1]):
            if bit == "1":
                columns[lowest + shift].append(row)
    return coloured(columns)


def coloured(columns: Sequence[list[int]]) -> Sparsity:
    """Return the sparsity of a square matrix, from the rows in each of its columns."""
    found = Sparsity([0], [], [])
    taken = [0] * len(columns)  # by row, a mask of colours
    for rows in columns:
        used = 0
        for row in rows:
            used |= taken[row]
        free = ~used & (used + 1)
        for row in rows:
            taken[row] |= free
        found.rows += rows
        found.starts.append(len(found.rows))
        found.colours.append(free.bit_length() - 1)
    return found


def costs(facts: Facts, derivatives: Sequence[Node]) -> tuple[Cost, ...]:
    """Return the equations with the largest shares of an evaluation, by counting operations."""
    totals: Counter[t.Site] = Counter()
    origins: dict[Node, t.Site] = {}
    for node in reversed(ordered(derivatives, lambda node: node.rate <= DISCRETE)):
        site = facts.origins.get(node) or origins.get(node)
        if site and node.rate > DISCRETE and node.args:
            totals[site] += _cost(node)
            for arg in node.args:
                origins[arg] = site
    whole = totals.total() or 1
    return tuple(
        Cost(site.subject, site.file, site.line, round(cost / whole, 4))
        for site, cost in totals.most_common(_LISTED)
    )


def _cost(node: Node) -> int:
    if node.op == "call":
        return int(node.value[0].cost)
    if node.op == "maths":
        return 40 if MATHS[node.value].costly else 8 if node.value == "sqrt" else 1
    return {"div": 8, "text": 20, "neg": 0, "result": 0}.get(node.op, 1)
