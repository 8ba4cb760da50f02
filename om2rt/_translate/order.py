"""Mends omc's order of the equations, which misses what arrays of records and subscripts read."""

from __future__ import annotations

import heapq

from om2rt._translate import tree as t
from om2rt._translate.facts import Facts, assigned, keys_of
from om2rt._translate.init_file import Key
from om2rt._translate.layout import VARIABLES
from om2rt._translate.program import Step


def in_order(facts: Facts, steps: list[Step]) -> list[Step]:
    """Put off each step until what it reads has been computed, unless there is a cycle."""
    writers: dict[Key, int | None] = {}
    for i, step in enumerate(steps):
        for key in assigned([step]):
            writers[key] = None if key in writers or facts.is_state(key) else i
    waiting = [{*map(writers.get, _mentioned(step))} - {i, None} for i, step in enumerate(steps)]
    users: dict[int | None, list[int]] = {}
    for i, needed in enumerate(waiting):
        for other in needed:
            users.setdefault(other, []).append(i)
    ready, order = [i for i, needed in enumerate(waiting) if not needed], []
    while ready:
        order.append(done := heapq.heappop(ready))
        for user in users.get(done, ()):
            waiting[user].discard(done)
            if not waiting[user]:
                heapq.heappush(ready, user)
    return [steps[i] for i in order] if len(order) == len(steps) else steps


def _mentioned(step: Step) -> set[Key]:
    if isinstance(step, t.System):
        return set().union(*map(_mentioned, step.steps))
    slots = (item for item in t.walk(*step.body) if type(item) is t.Slot)
    return {key for slot in slots if slot.area in VARIABLES for key in keys_of(slot)}
