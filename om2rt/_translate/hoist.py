"""Moves out of the step all that changes only with parameters or at events."""

from __future__ import annotations

from collections.abc import Sequence

from om2rt._translate.facts import Facts
from om2rt._translate.graph import DISCRETE, PARAMETER, Node, ordered
from om2rt._translate.layout import slot_text


class Hoister:
    """Gives each such value a slot, and remembers the acts that fill the slots."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._places: dict[Node, str] = {}
        self.stores: dict[int, list[Node]] = {PARAMETER: [], DISCRETE: []}

    def leaves(self, roots: Sequence[Node], rate: int) -> dict[Node, str]:
        """Return where the roots find those of their operands that have at most this rate."""
        if "hoist" in self._facts.without:
            return {}

        def is_hoisted(node: Node) -> bool:
            if node.rate > rate or not node.args or node.type not in ("real", "integer", "boolean"):
                return False
            return not (node.op == "text" and node.value[0].startswith("OM2RT_RARELY"))

        found = [node for node in ordered(roots, is_hoisted) if is_hoisted(node)]
        for node in found:
            if node not in self._places:
                key = (area := f"{node.type}_hoisted", self._facts.layout.take(area))
                self._places[node] = slot_text(key)
                self.stores[max(node.rate, PARAMETER)].append(self._facts.store(key, node))
        return {node: self._places[node] for node in found}
