"""What the outputs, derivatives and bound parameters are computed from, as a graph in a file.

An export needs the ends of its paths. Finding those costs more than linear time, so a build only
writes the edges down. Items are slots and operations, by number, and edges are of three kinds:
"flow" holds at all times, "event" only at events, and "start" only in the initial equations.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from om2rt._translate.describe import storage_key
from om2rt._translate.facts import Facts
from om2rt._translate.feed_through import is_delay, stores_in
from om2rt._translate.graph import TIME, Node, ordered
from om2rt._translate.init_file import Declared, Key
from om2rt._translate.layout import VARIABLES
from om2rt._translate.request import DEPENDENCIES_FORMAT
from om2rt._translate.running import Running
from om2rt._translate.start import Piece, Start

_Item = Node | Key
_NOW = ("now", 0)


class _Edges:
    def __init__(self, facts: Facts, start: Start, running: Running) -> None:
        self._facts, self._running = facts, running
        self._bound = _by_result([*start.bind, *start.rebind])
        self._solved = _by_result([*start.simplified, *start.initial])
        self._stored: dict[Key, list[_Item]] = defaultdict(list)
        ticks = enumerate(facts.program.sub_clocks)
        causes: dict[str, list[Key]] = {
            f"tick_{n}": [("clock_fired", clock.base)] for n, clock in ticks
        } | {"pass": []}
        for name, cause in causes.items():
            for key, node in stores_in(running.routines[name]).items():
                self._stored[key] += [node, *cause]

    def of_slot(self, key: Key) -> dict[str, list[_Item]]:
        area, index = key
        flow = _inputs_of(self._bound.get(key, ()))
        if key in self._running.values and not self._facts.is_state(key):
            flow.append(self._running.values[key])
        event = list(self._stored.get(key, ()))
        start = _inputs_of(self._solved.get(key, ()))
        if area.endswith("_pre"):
            event.append((area.removesuffix("_pre"), index))
        elif area in VARIABLES:
            start += [(area + "_start", index), (area + "_pre", index)]
        return {"flow": flow, "event": event, "start": start}


def _by_result(pieces: Iterable[Piece]) -> dict[Key, list[Piece]]:
    found = defaultdict(list)
    for piece in pieces:
        for key in piece.writes:
            found[key].append(piece)
    return found


def _inputs_of(pieces: Iterable[Piece]) -> list[_Item]:
    items: list[_Item] = []
    for piece in pieces:
        items += sorted(piece.reads)
        if any(node.op == "given" and node.rate == TIME for node in ordered(piece.roots)):
            items.append(_NOW)
    return items


def _leaf(node: Node) -> _Item:
    if node.op == "load":
        return tuple(node.value)
    if node.op == "given" and node.value.startswith("x["):
        return "real", int(node.value[2:-1])
    return _NOW if node.op == "given" and node.rate == TIME else node


def _operands(node: Node) -> list[_Item]:
    items = [_leaf(arg) for arg in node.args if arg.op != "const"]
    if node.op == "call":
        items += sorted(node.value[0].reads)
    return [*items, _NOW] if is_delay(node) else items


def as_text(facts: Facts, start: Start, running: Running, variables: Sequence[Declared]) -> str:
    """Return the file."""
    keys = {variable.name: storage_key(facts.init, variable) for variable in variables}
    roots = (v for v in variables if v.causality == "output" or v.role in ("Sta", "Der", "Par"))
    items: list[_Item] = list(dict.fromkeys([_NOW, *(keys[root.name] for root in roots)]))
    numbers = {item: number for number, item in enumerate(items)}

    def number(item: _Item) -> int:
        if item not in numbers:
            numbers[item] = len(items)
            items.append(item)
        return numbers[item]

    slots = _Edges(facts, start, running)
    edges: dict[str, list[int]] = {"flow": [], "event": [], "start": []}  # from, to, from, to...
    for at, item in enumerate(items):
        found = {"flow": _operands(item)} if isinstance(item, Node) else slots.of_slot(item)
        for kind, ends in found.items():
            for end in ends:
                edges[kind] += (at, number(_leaf(end) if isinstance(end, Node) else end))
    starts = {name: (area + "_start", index) for name, (area, index) in keys.items()}
    document = {
        "format": DEPENDENCIES_FORMAT,
        "count": len(items),  # item 0 is the time
        "slots": {name: numbers[key] for name, key in keys.items() if key in numbers},
        "starts": {name: numbers[key] for name, key in starts.items() if key in numbers},
        "bound starts": [name for name, key in starts.items() if key in start.bound],
        **edges,
    }
    return json.dumps(document, separators=(",", ":"))
