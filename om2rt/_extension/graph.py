"""Formulas as one graph of operations on registers, and the bytecode for slices of it."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from dataclasses import dataclass

from om2rt._errors import Error

# The enumerations of extension.h, and the functions of interpreter.c.
_OPERATIONS = """
    end copy negate + - * / ^ min max atan2 < <= == and or not select look_up tread_low tread_high
    timer time function state get_Real get_Integer get_Boolean put_Real put_Integer put_Boolean
    put_state put_rate guard_above guard_at_least check say stop fired outputs variables
"""
_CODES = {name: code for code, name in enumerate(_OPERATIONS.split())}
_FUNCTIONS = "sin cos tan asin acos atan sinh cosh tanh abs sign sqrt exp log10 log floor"
FUNCTIONS = {name: code for code, name in enumerate(_FUNCTIONS.split())}
_STAGES = ("", "outputs", "variables")

# When a value can change.
CONSTANT, PARAMETER, DISCRETE, CONTINUOUS = range(4)
MOST_REGISTERS = 1 << 24


@dataclass(eq=False, slots=True)
class Node:
    """An instruction. Its operands are the registers of `args`, and then `numbers`."""

    operation: str
    args: tuple[Node, ...]
    numbers: tuple[int, ...]
    rate: int
    register: int  # that it writes
    serial: int  # all that it needs has a lower one
    after: tuple[Node, ...] = ()  # what must have been put into the inner model
    stage: int = 0  # in _STAGES: the inner model's operation that stores what it reads
    level: int = 0  # how many such operations must precede it
    inputs: int = 0  # masks of the free inputs that it follows, and of the states
    states: int = 0
    feeds: bool = False  # it writes an input of the inner model
    is_early: bool = True  # it has a value before the inner model is initialised


class Graph:
    """Equal operations are one node, and each node has a register of its own."""

    def __init__(self, first_register: int) -> None:
        self.registers = first_register
        self.presets: dict[int, bytes] = {}  # by offset in the context
        self.texts: dict[str, int] = {}
        self.guards: dict[tuple[Node, Node], tuple[str, Node]] = {}  # by latch and activity
        self.latches_inputs = False
        self._nodes: dict[tuple[object, ...], Node] = {}
        self.zero, self.one = self.constant(0), self.constant(1)
        self.time = self.make("time", rate=CONTINUOUS)

    def take(self, count: int = 1) -> int:
        """Return the offset of new registers in the context."""
        self.registers += count
        if self.registers > MOST_REGISTERS:
            raise Error("The model and its formulas need more than 128 MiB of values. Split it.")
        return 8 * (self.registers - count)

    def text(self, text: str) -> int:
        """Return the number of a message."""
        return self.texts.setdefault(text, len(self.texts))

    def constant(self, value: float) -> Node:
        bits = struct.pack("=d", value)
        node = self.make("constant", numbers=tuple(bits), rate=CONSTANT)
        self.presets[8 * node.register] = bits
        return node

    def make(
        self,
        operation: str,
        *args: Node,
        numbers: tuple[int, ...] = (),
        rate: int | None = None,
        after: tuple[Node, ...] = (),
    ) -> Node:
        """Return a node. One with a lower `rate` than its operands holds still between events."""
        needed = (*args, *after)
        own = max((arg.rate for arg in args), default=CONSTANT)
        rate = max(own, PARAMETER) if rate is None else rate
        key = (operation, args, numbers, rate)
        if key not in self._nodes:
            node = Node(operation, args, numbers, rate, self.take() // 8, len(self._nodes), after)
            for other in needed:
                node.level = max(node.level, other.level)
                node.inputs |= other.inputs
                node.states |= other.states if rate == CONTINUOUS else 0
                node.is_early &= other.is_early
            self.latches_inputs |= rate < own and bool(node.inputs)
            self._nodes[key] = node
        return self._nodes[key]

    def get(
        self, type_: str, offset: int, rate: int, stage: str = "", after: tuple[Node, ...] = ()
    ) -> Node:
        """Read the context. With a `stage`, the inner model has to compute the value first."""
        node = self.make(
            f"get_{_stored(type_)}", self.zero, numbers=(offset,), rate=rate, after=after
        )
        if stage:
            node.stage = _STAGES.index(stage)
            node.level = 1 + max((other.level for other in after), default=0)
        return node

    def put(
        self, type_: str, offset: int, value: Node, tunes: bool = False, check: Node | None = None
    ) -> Node:
        """Write the context, once `check` has passed."""
        after = (check,) if check else ()
        return self.make(f"put_{_stored(type_)}", value, numbers=(offset, tunes), after=after)

    def check(self, value: Node, subject: str) -> Node:
        """Fail if a value is not finite."""
        return self.make("check", value, numbers=(self.text(subject),))

    def function(self, name: str, value: Node, rate: int | None = None) -> Node:
        return self.make("function", value, numbers=(FUNCTIONS[name],), rate=rate)

    def select(self, condition: Node, then: Node, otherwise: Node) -> Node:
        return then if condition is self.one else self.make("select", condition, then, otherwise)

    def all_of(self, *truths: Node) -> Node:
        whole = self.one
        for truth in (truth for truth in truths if truth is not self.one):
            whole = truth if whole is self.one else self.make("and", whole, truth)
        return whole

    def relation(self, distance: Node, or_equal: bool, active: Node) -> Node:
        """Return whether a distance is above zero. It changes at events, which it causes."""
        if distance.rate < CONTINUOUS:
            return self.make("<=" if or_equal else "<", self.zero, distance)
        if line := self._in_time(distance):
            rises, rest = line
            timer = self.make("timer", self.make("negate", rest) if rises else rest, rate=DISCRETE)
            return timer if rises else self.make("not", timer)
        return self._guarded(distance, or_equal, active)

    def _guarded(self, distance: Node, or_equal: bool, active: Node) -> Node:
        latch = self.make("<=" if or_equal else "<", self.zero, distance, rate=DISCRETE)
        self.guards[latch, active] = ("guard_at_least" if or_equal else "guard_above", distance)
        return latch

    def _in_time(self, node: Node) -> tuple[bool, Node] | None:
        """Write a node as time, or minus time, plus a rest that only changes at events."""
        if node is self.time:
            return True, self.zero
        moving = [arg for arg in node.args if arg.rate == CONTINUOUS]
        if node.operation not in ("+", "-", "negate") or len(moving) != 1:
            return None
        if not (line := self._in_time(moving[0])):
            return None
        flips = node.operation != "+" and moving[0] is node.args[-1]
        rest = self.make(node.operation, *(line[1] if a is moving[0] else a for a in node.args))
        return line[0] != flips, rest

    def keep_between(self, value: Node, low: Node, high: Node, active: Node) -> None:
        """Have an event when a value is no longer at least `low` and below `high`."""
        self._guarded(self.make("-", value, low), True, active)
        self._guarded(self.make("-", high, value), False, active)

    def indicators(self, first: int) -> list[Node]:
        """Return the nodes that write the indicators, from one of them on."""
        nodes = []
        for index, ((latch, active), (kind, distance)) in enumerate(self.guards.items(), first):
            nodes.append(self.make(kind, distance, latch, active))
            nodes[-1].register = index
        return nodes


def _stored(type_: str) -> str:
    return "Integer" if type_ == "Enumeration" else type_


def reached(roots: Iterable[Node], least_rate: int = PARAMETER) -> list[Node]:
    """Return the roots and what they need, in order, as far as it has at least some rate."""
    found = set(roots)
    pending = list(found)
    while pending:
        node = pending.pop()
        for other in (*node.args, *node.after):
            if other.rate >= least_rate and other not in found:
                found.add(other)
                pending.append(other)
    return sorted(found, key=lambda node: (node.level, node.serial))


def program(nodes: Iterable[Node], last: Iterable[Node] = (), stage: str = "") -> bytes:
    """Return the bytecode of nodes in order, then of `last`, and then the call of a `stage`."""
    nodes = [node for node in nodes if node.rate > CONSTANT]
    stages: dict[int, int] = {}
    for node in nodes:
        stages[node.level] = max(stages.get(node.level, 0), node.stage)
    words: list[int] = []
    stored = 0  # what the inner model has stored, for the inputs that it has now
    for node in (*nodes, *last):
        if needed := stages.pop(node.level, 0):
            words += [_CODES[_STAGES[needed]], 0, 0, 0]
            stored = needed
        operands = [*(arg.register for arg in node.args), *node.numbers, 0, 0, 0]
        words += [_CODES[node.operation] | node.register << 8, *operands[:3]]
        stored *= not node.feeds
    if _STAGES.index(stage) > stored:
        words += [_CODES[stage], 0, 0, 0]
    return struct.pack(f"={len(words) + 4}I", *words, _CODES["end"], 0, 0, 0)
