"""Rolls runs of like stores back into loops, which compile quickly and vectorise.

    dx[1] = k * (x[0] - x[1]);  dx[2] = k * (x[1] - x[2]);  ...

becomes

    for (int i = 0; i < 99; i++) dx[1 + i] = k * (x[0 + i] - x[1 + i]);

What two neighbours share is computed by both, as long as that is cheap.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise

from om2rt._translate.graph import HOLE, Act, Graph, Node, guard_of, ordered
from om2rt._translate.layout import slot_text
from om2rt._translate.maths import MATHS
from om2rt._translate.spelling import c_constant, operation

_SHORTEST = 16  # stores in a loop
_LARGEST = 400  # the cost of one store's expression
_MOST_REPEATED = 3  # how many times the work of the straight code a loop may do
_COMMON = 12  # uses, from which on a value is computed once, before the loops
_ELEMENT = re.compile(r"([\w>-]+)\[(\d+)\]")
_OPAQUE = ("result", "text", "pick")

_Place = tuple[str, int]  # an array of C, and an index


def roll(g: Graph, roots: Sequence[Node], leaves: Mapping[Node, str]) -> list[Node]:
    """Return the roots, with a loop in the place of each run."""
    if len(roots) < _SHORTEST:
        return list(roots)
    roller = _Roller(g, roots, leaves)
    replaced: dict[Node, Node] = {}
    for group in roller.groups():
        for run in roller.runs(group):
            if loop := roller.loop(run):
                replaced |= dict.fromkeys(run, g.nothing) | {run[-1]: loop}
    return [replaced.get(root, root) for root in roots]


def _cost(node: Node) -> int:
    return 40 if node.op == "maths" and MATHS[node.value].costly else 1


class _Roller:
    """A store is a tree whose ends are elements of arrays, constants and common values."""

    def __init__(self, g: Graph, roots: Sequence[Node], leaves: Mapping[Node, str]) -> None:
        self._g = g
        order = ordered(roots, leaves.__contains__)
        stores = {root: root.value[0].key for root in roots if root.op == "act"}
        read = {node.value for node in order if node.op == "load"}
        written = set(stores.values())
        # A slot that is both read and written has to keep its place in the order.
        self._stores = [root for root, key in stores.items() if key and key not in read]
        uses = Counter(arg for node in order if node not in leaves for arg in node.args)
        self._places: dict[Node, _Place] = {}
        self._ends: set[Node] = set()
        self._costs: dict[Node, int] = {}
        self._shapes: dict[Node, int] = {}
        numbers: dict[Hashable, int] = {}
        for node in order:
            shape: Hashable = node
            if node.op == "load" and node.value not in written:
                text = slot_text(node.value)
            else:
                text = leaves.get(node) or (node.value if node.op == "given" else "")
            if element := _ELEMENT.fullmatch(text):
                self._places[node], shape = (element[1], int(element[2])), element[1]
            elif node.op == "const" and node.type == "real":
                shape = "const"
            elif node.args and not text and node.op not in _OPAQUE and uses[node] < _COMMON:
                self._costs[node] = _cost(node) + sum(self._costs.get(a, 0) for a in node.args)
                shape = (node.op, node.type, node.value, *map(self._shapes.get, node.args))
            if node not in self._costs:
                self._ends.add(node)
            self._shapes[node] = numbers.setdefault(shape, len(numbers))

    def groups(self) -> list[list[Node]]:
        """Return the stores that have one shape, in the order of their targets."""
        groups: dict[Hashable, list[Node]] = {}
        for root in self._stores:
            act, value = root.value[0], root.args[-1]
            if _target(root) and self._costs.get(value, 0) <= _LARGEST:
                groups.setdefault((act.key[0], guard_of(root), self._shapes[value]), []).append(
                    root
                )
        long = (group for group in groups.values() if len(group) >= _SHORTEST)
        return [sorted(group, key=lambda root: root.value[0].key) for group in long]

    def _ends_of(self, node: Node) -> list[Node]:
        if node in self._ends:
            return [node]
        return [end for arg in node.args for end in self._ends_of(arg)]

    def _indices(self, root: Node) -> list[int]:
        places = (self._places.get(end, ("", 0)) for end in self._ends_of(root.args[-1]))
        return [root.value[0].key[1], *(index for _, index in places)]

    def runs(self, group: list[Node]) -> Iterator[list[Node]]:
        """Yield the stretches in which every index has a stride."""
        rows = [self._indices(root) for root in group]
        strides = [[b - a for a, b in zip(*pair, strict=True)] for pair in pairwise(rows)]
        first = 0
        while first < len(strides):
            last = first + 1
            while last < len(strides) and strides[last] == strides[first]:
                last += 1
            is_long = last - first + 1 >= _SHORTEST
            if is_long:
                yield group[first : last + 1]
            first = last + is_long

    def loop(self, run: list[Node]) -> Node | None:
        """Return the act for a run, unless it would repeat too much."""
        values = [root.args[-1] for root in run]
        straight = sum(
            _cost(n) for n in ordered(values, self._ends.__contains__) if n in self._costs
        )
        if len(run) * self._costs.get(values[0], 0) > _MOST_REPEATED * straight:
            return None
        columns = zip(*map(self._ends_of, values), strict=True)
        tables: list[str] = []
        common: list[Node] = []

        def text(node: Node) -> str:
            if node not in self._ends:
                return operation(node, [text(arg) for arg in node.args])
            column = next(columns)
            if column.count(node) == len(column):
                common.append(node)
                return HOLE
            if node.op != "const":
                return _strided(self._places[node], self._places[column[1]])
            listed = ", ".join(c_constant(end.value) for end in column)
            tables.append(f"static const double table_{len(tables)}[] = {{{listed}}}; ")
            return f"table_{len(tables) - 1}[i]"

        target = _strided(*((_target(root), root.value[0].key[1]) for root in run[:2]))
        body = f"for (int i = 0; i < {len(run)}; i++) {target} = {text(values[0])};"
        act = Act(f"{{ {''.join(tables)}{body} }}" if tables else body)
        return self._g.guarded(act, guard_of(run[0]), common)


def _target(root: Node) -> str:
    """Return the array that a plain store writes, or nothing if the act is not one."""
    element = _ELEMENT.fullmatch(root.value[0].text.removesuffix(f" = {HOLE};"))
    return element[1] if element else ""


def _strided(first: _Place, second: _Place) -> str:
    stride = second[1] - first[1]
    step = f"{'-' if stride < 0 else '+'} {'' if abs(stride) == 1 else f'{abs(stride)} * '}i"
    return f"{first[0]}[{first[1]} {step}]"
