"""Mends omc's order of the equations, which can miss what an array of records depends on."""

from __future__ import annotations

import heapq

from om2rt._translate import tree as t
from om2rt._translate.facts import Facts, assigned, keys_of
from om2rt._translate.init_file import Key
from om2rt._translate.layout import VARIABLES
from om2rt._translate.program import Step


def in_order(facts: Facts, steps: list[Step]) -> list[Step]:
    """Put off each step until the continuous variables that it reads have been computed."""
    given = facts.inputs | facts.bound | {("real", i) for i in range(facts.init.state_count)}
    mentions = [_mentioned(step) - given for step in steps]
    seen = set(facts.discrete)
    for step, keys in zip(steps, mentions, strict=True):
        new = keys - seen
        if new and not new <= assigned([step]):
            return _sorted(steps, mentions)
        seen |= new
    return steps


def _mentioned(step: Step) -> set[Key]:
    if isinstance(step, t.System):
        return set().union(*map(_mentioned, step.steps))
    slots = (item for item in t.walk(*step.body) if type(item) is t.Slot)
    return {key for slot in slots if slot.area in VARIABLES for key in keys_of(slot)}


def _sorted(steps: list[Step], mentions: list[set[Key]]) -> list[Step]:
    """Keep omc's order where it is right, and all of it if there is a cycle."""
    writers = {key: i for i, step in enumerate(steps) for key in assigned([step])}
    waiting = [{writers.get(key, i) for key in keys} - {i} for i, keys in enumerate(mentions)]
    users: list[list[int]] = [[] for _ in steps]
    for i, needed in enumerate(waiting):
        for other in needed:
            users[other].append(i)
    ready, order = [i for i, needed in enumerate(waiting) if not needed], []
    while ready:
        order.append(done := heapq.heappop(ready))
        for user in users[done]:
            waiting[user].discard(done)
            if not waiting[user]:
                heapq.heappush(ready, user)
    return [steps[i] for i in order] if len(order) == len(steps) else steps
