"""Which inputs each variable follows at once, with no time passing. The host orders modules by it.

An input acts through the equations between events, and through the event that a write of it causes.
A set of inputs is a mask, with a bit for each in the order that the caller gives.
"""

from __future__ import annotations

from collections.abc import Sequence

from om2rt._translate.facts import Facts
from om2rt._translate.graph import Act, Node, ordered
from om2rt._translate.init_file import Key
from om2rt._translate.running import Running

_NEVER_AT_A_WRITE = ("sample", "initial", "terminal")


def followed_inputs(facts: Facts, running: Running, inputs: Sequence[Key]) -> dict[Key, int]:
    """Return the mask of each slot that follows any input."""
    slots = {key: 1 << bit for bit, key in enumerate(inputs)}
    if not slots:
        return slots
    stores = stores_in(running.routines["pass"])
    clocked = {
        number: (clock.base, stores_in(running.routines[f"tick_{number}"]))
        for number, clock in enumerate(facts.program.sub_clocks)
        if facts.program.clocks[clock.base].on_event
    }
    pairs = [*stores.items(), *running.values.items()]
    ticks = [(base, *pair) for base, own in clocked.values() for pair in own.items()]
    nodes = ordered([node for _, node in pairs] + [node for _, _, node in ticks])
    while True:
        masks = _masks(nodes, slots, stores)
        grown = dict(slots)
        for key, node in pairs:
            grown[key] = grown.get(key, 0) | masks[node]
        for base, key, node in ticks:
            if fired := slots.get(("clock_fired", base)):
                grown[key] = grown.get(key, 0) | fired | masks[node]
        if grown == slots:
            return {key: mask for key, mask in slots.items() if mask}
        slots = grown


def stores_in(acts: Sequence[Node]) -> dict[Key, Node]:
    """Return the value that a routine puts into each slot."""
    return {
        node.value[0].key: node.args[-1]
        for node in acts
        if node.op == "act" and isinstance(node.value[0], Act) and node.value[0].key
    }


def _now(key: Key) -> Key:
    """An event goes on until nothing changes, so pre() follows an input as its variable does."""
    return key[0].removesuffix("_pre"), key[1]


def _masks(
    nodes: Sequence[Node], slots: dict[Key, int], stores: dict[Key, Node]
) -> dict[Node, int]:
    masks: dict[Node, int] = {}
    never: set[Node] = set()  # conditions that no write makes true
    for node in nodes:
        args, mask = node.args, 0
        if node.op == "load":
            mask = slots.get(_now(node.value), 0)
            if node.value[0] in _NEVER_AT_A_WRITE:
                never.add(node)
        elif node.op == "given" and node.value.startswith("x["):
            mask = slots.get(("real", int(node.value[2:-1])), 0)
        elif node.op == "call":
            for key in node.value[0].reads:
                mask |= slots.get(_now(key), 0)
        elif node.op == "select" and args[0] in never:
            args = args[2:]
        elif (node.op == "or" and never.issuperset(args)) or (
            node.op == "and" and (not never.isdisjoint(args) or _is_past_edge(node, masks, stores))
        ):
            never.add(node)
            args = ()
        elif is_delay(node):
            args = args[1:]
        for arg in args:
            mask |= masks[arg]
        masks[node] = mask
    return masks


def _is_past_edge(node: Node, masks: dict[Node, int], stores: dict[Key, Node]) -> bool:
    """Whether it is `b and not pre(b)`, for a `b` that follows no input."""
    condition, other = node.args
    if masks[condition] or other.op != "not" or other.args[0].op != "load":
        return False
    return stores.get(_now(other.args[0].value)) is condition


def is_delay(node: Node) -> bool:
    """A delay's first operand is its present value, which matters only if the delay is zero."""
    return node.op == "text" and node.value[0].startswith("om2rt_delayed(")
