"""An FMU's ModelStructure: its unknowns, and the knowns that each depends on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from om2rt._export.dependencies import TIME, Graph
from om2rt._export.interface import Entry, Interface

Unknowns = dict[Entry, list[Entry] | None]  # None stands for all knowns


@dataclass
class Structure:
    outputs: Unknowns
    derivatives: Unknowns
    initial: Unknowns


def find(interface: Interface, graph: Graph | None) -> Structure:
    """Return the three lists, each in the order that the standard asks for."""
    entries = interface.entries
    outputs = [entry for entry in entries if entry.causality == "output"]
    states = {entry.derivative_of for entry in interface.derivatives}
    wanted = {*outputs, *states, *interface.derivatives}
    initial = [
        entry
        for entry in entries
        if entry.initial != "exact"
        and (entry in wanted or entry.causality == "calculatedParameter")
    ]
    if not graph:
        return Structure(
            *(dict.fromkeys(each) for each in (outputs, interface.derivatives, initial))
        )

    def items(chosen: Iterable[Entry], numbers: Mapping[str, int]) -> dict[int, int]:
        pairs = ((scalar.name, entry.reference) for entry in chosen for scalar in entry.scalars)
        return {numbers[name]: reference for name, reference in pairs if name in numbers}

    def ends(
        unknowns: Sequence[Entry], knowns: dict[int, int], *kinds: str
    ) -> dict[Entry, set[int]]:
        roots = {
            e: [graph.slots[v.name] for v in e.scalars if v.name in graph.slots] for e in unknowns
        }
        found = graph.ends((item for each in roots.values() for item in each), knowns, kinds)
        return {entry: {end for i in each for end in found[i]} for entry, each in roots.items()}

    def listed(found: Mapping[Entry, set[int]]) -> Unknowns:
        return {e: [interface.referenced[r] for r in sorted(ends)] for e, ends in found.items()}

    time = {TIME: interface.time.reference}
    inputs = items((entry for entry in entries if entry.causality == "input"), graph.slots)
    parameters = items((entry for entry in entries if entry.causality == "parameter"), graph.slots)
    moving = items((entry for entry in states if entry), graph.slots)
    # Only FMI 3 counts the parameters among the knowns of a running model.
    outside = inputs | (parameters if interface.version == 3 else {})
    knowns = time | outside | moving

    # A derivative lists the states of its row of the Jacobian, and not those that only switch it.
    smooth = ends(interface.derivatives, knowns, "flow")
    switched = ends(interface.derivatives, knowns, "flow", "event")
    references = set(outside.values())
    exact = items(
        (e for e in entries if e.initial == "exact" and e.causality != "input"), graph.starts
    )
    return Structure(
        listed(ends(outputs, knowns, "flow", "event")),
        listed({entry: smooth[entry] | (switched[entry] & references) for entry in smooth}),
        listed(ends(initial, time | inputs | parameters | exact, "flow", "event", "start")),
    )
