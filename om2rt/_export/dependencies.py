"""What each unknown of an FMU depends on, from the graph that a build has left in a module."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from om2rt._errors import Error
from om2rt._translate.request import DEPENDENCIES, DEPENDENCIES_FORMAT

TIME = 0  # the item that stands for it


class Graph:
    """Items by number. `slots` has those of the variables, and `starts` their start values'."""

    def __init__(self, text: bytes) -> None:
        document = json.loads(text)
        if document["format"] != DEPENDENCIES_FORMAT:
            raise ValueError(f"it has format {document['format']}")
        self.slots: dict[str, int] = document["slots"]
        self.starts: dict[str, int] = document["starts"]
        self.bound_starts = set(document["bound starts"])
        self._count = int(document["count"])
        self._edges = {kind: document[kind] for kind in ("flow", "event", "start")}

    def set_at_events(self) -> set[str]:
        """Return the variables that an event may store into."""
        stored = set(self._edges["event"][::2])
        return {name for name, item in self.slots.items() if item in stored}

    def ends(
        self, roots: Iterable[int], knowns: Mapping[int, int], kinds: Sequence[str]
    ) -> dict[int, set[int]]:
        """Return for each root the labels of the `knowns` at which its paths end."""
        onward: list[list[int]] = [[] for _ in range(self._count)]
        for kind in kinds:
            edges = self._edges[kind]
            for source, target in zip(edges[::2], edges[1::2], strict=True):
                if source not in knowns:
                    onward[source].append(target)
        roots = list(roots)
        order = _ends_first(roots, onward)
        labels = list(dict.fromkeys(knowns[item] for item in order if item in knowns))
        bits = {label: 1 << bit for bit, label in enumerate(labels)}
        masks = [bits.get(knowns.get(item, -1), 0) for item in range(self._count)]
        changed = True
        while changed:  # more than twice only where events or the start make cycles
            changed = False
            for item in order:
                mask = masks[item]
                for target in onward[item]:
                    mask |= masks[target]
                changed |= mask != masks[item]
                masks[item] = mask
        return {root: {labels[bit] for bit in _bits(masks[root])} for root in roots}


def _bits(mask: int) -> Iterable[int]:
    while mask:
        yield (bit := mask.bit_length() - 1)
        mask ^= 1 << bit


def _ends_first(roots: Iterable[int], onward: list[list[int]]) -> list[int]:
    order: list[int] = []
    seen = set()
    stack = [(-1, iter(roots))]
    while stack:
        for target in stack[-1][1]:
            if target not in seen:
                seen.add(target)
                stack.append((target, iter(onward[target])))
                break
        else:
            order.append(stack.pop()[0])
    return order[:-1]


def read(module: Path) -> Graph | None:
    """Return a module's graph. The earliest modules have none."""
    path = module / "src" / DEPENDENCIES
    try:
        return Graph(path.read_bytes())
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError) as error:
        raise Error(f"Cannot read {path}: {error}. Build the model again.") from None
