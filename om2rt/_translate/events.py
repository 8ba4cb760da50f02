"""Turns relations and rounding functions into event indicators and timers.

A relation is watched through its signed distance from changing, with a narrow band of hysteresis
against noise. If that distance is affine in time, it needs no watching: its time is computed.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from om2rt._translate import tree as t
from om2rt._translate.derivative import NoDerivative, gradients, substitute
from om2rt._translate.facts import Facts
from om2rt._translate.graph import (
    DISCRETE,
    HOLE,
    PARAMETER,
    STATE,
    SWITCH,
    TIME,
    Guard,
    Node,
    ordered,
)
from om2rt._translate.init_file import Key

_BAND = 1e-10  # relative to the size of what is compared
_NOISE = 1e-10  # of the band
_ROUNDING = 2e-15
_FAR = 1e30  # the distance of a condition that only an event can change


@dataclass(frozen=True)
class Operands:
    """A relation at one point."""

    plain: Node
    distance: Node  # positive if the relation holds
    band: Node
    size: Node  # of the operands, or zero if their difference is exact where it matters


@dataclass(frozen=True)
class Line:
    """A value that is `slope * time + offset` between events."""

    slope: Node
    offset: Node


class Events:
    """What the continuous evaluation has found out about each relation and latch."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._g = facts.g
        self._time = facts.g.given("t", "real", TIME)
        self.relations: dict[Key, Operands] = {}
        self.latches: dict[Key, tuple[str, Node, Guard]] = {}
        self.histories: list[tuple[t.History, list[Node]]] = []
        self._lines: dict[Key, Line] = {}

    def nodes(self) -> list[Node]:
        """Return what has been noted inside the loop that is being solved."""
        noted = [node for operands in self.relations.values() for node in vars(operands).values()]
        for _, operand, guard in self.latches.values():
            noted += [operand, *(condition for condition, _ in guard)]
        return [node for node in noted if node.rate >= SWITCH]

    def replace(self, solved: Mapping[Node, Node]) -> None:
        """Put the solution of a loop in the place of its unknowns."""
        for key, operands in self.relations.items():
            if operands.plain.rate >= SWITCH:
                self.relations[key] = Operands(*(solved.get(n, n) for n in vars(operands).values()))
        for key, (rounding, operand, guard) in self.latches.items():
            guard = tuple((solved.get(condition, condition), wanted) for condition, wanted in guard)
            self.latches[key] = (rounding, solved.get(operand, operand), guard)

    def operands(self, op: str, a: Node, b: Node, nominal: Node) -> Operands:
        g = self._g
        steadier = min(a, b, key=lambda node: node.rate)
        band = g.mul(g.const(_BAND), g.add(g.maths("fabs", steadier), nominal))
        exact = self._time in (a, b)
        size = g.zero if exact else g.add(g.maths("fabs", a), g.maths("fabs", b))
        distance = g.sub(a, b) if op[0] == ">" else g.sub(b, a)
        return Operands(g.compare(op, a, b), distance, band, size)

    def _note_line(self, key: Key, value: Node) -> None:
        if value.rate != TIME:
            return
        g = self._g
        try:
            (gradient,), affine = gradients(g, [value], [self._time])
        except NoDerivative:
            return
        slope = gradient.get(0, g.zero)
        if affine and slope.rate <= PARAMETER:
            self._lines[key] = Line(slope, substitute(g, [value], {self._time: g.zero})[value])

    def held(self, key: Key, operands: Operands, probing: bool) -> Node:
        """Return a relation between events."""
        if operands.plain.rate <= PARAMETER:
            return operands.plain
        if key not in self.relations:
            self.relations[key] = operands
            self._note_line(key, operands.distance)
        stored, g = self._facts.load(key), self._g
        if not probing or key in self._lines or operands.plain.rate <= DISCRETE:
            return stored
        # omc's crossing sees an algorithm's variables as they are at its end, not at the relation.
        operands = self.relations[key]
        shift = g.select(stored, operands.band, g.neg(operands.band))
        return g.make("probe", "boolean", (g.add(operands.distance, shift),))

    def live(self, key: Key, operands: Operands, stored: Node) -> Node:
        """Return a relation during an event."""
        g, seen = self._g, self.relations.get(key)
        rate = seen.plain.rate if seen else STATE
        if rate <= DISCRETE or operands.plain.rate <= PARAMETER:
            return operands.plain
        if key in self._lines:
            return self.at_event(key, operands)
        text = f"om2rt_hysteresis({HOLE}, {HOLE}, {HOLE})"
        value = g.text(text, "boolean", operands.distance, operands.band, stored)
        if rate < STATE:
            return g.select(g.compare("==", operands.distance, g.zero), operands.plain, value)
        return value

    def at_event(self, key: Key, operands: Operands) -> Node:
        """Return a relation with no hysteresis. One on time has the value that comes next."""
        g, line = self._g, self._lines.get(key)
        if line is None:
            return operands.plain
        noise = g.zero if operands.size is g.zero else self._noise(line, operands.size)
        near = g.compare("<=", g.maths("fabs", operands.distance), noise)
        moving = g.and_(g.compare("!=", line.slope, g.zero), self._running())
        return g.select(g.and_(near, moving), g.compare(">", line.slope, g.zero), operands.plain)

    def on_arrival(self, key: Key, operands: Operands) -> Node:
        """Return a relation as an event begins. Only a solver's rounding keeps its hysteresis."""
        g, value = self._g, self.at_event(key, operands)
        if operands.plain.rate < STATE:
            return value
        size = g.maths("fabs", operands.distance)
        is_noise = g.compare("<", size, g.mul(g.const(_NOISE), operands.band))
        return g.select(
            g.and_(is_noise, g.compare(">", size, g.zero)), self._facts.load(key), value
        )

    def _running(self) -> Node:
        return self._g.not_(self._facts.load(("initial", 0)))

    def _noise(self, line: Line, size: Node) -> Node:
        g = self._g
        return g.mul(
            g.const(_ROUNDING), g.add(size, g.maths("fabs", g.mul(line.slope, self._time)))
        )

    def latched(self, key: Key, rounding: str, operand: Node, guard: Guard) -> Node:
        """Return a rounding function between events."""
        if key not in self.latches:
            self.latches[key] = (rounding, operand, guard)
            self._note_line(key, operand)
        elif self.latches[key][2] != guard:
            self.latches[key] = (rounding, operand, ())
        if operand.rate <= DISCRETE:
            return self._g.maths(rounding, operand)
        return self._facts.load(key)

    def just_after(self, key: Key, operand: Node) -> Node:
        """Push an operand that moves with time beyond a whole number that it has just reached."""
        g, line = self._g, self._lines.get(key)
        if line is None:
            return operand
        noise = g.add(self._noise(line, g.maths("fabs", operand)), g.const(1e-300))
        push = g.mul(g.convert(g.maths("sign", line.slope), "real"), noise)
        return g.select(self._running(), g.add(operand, push), operand)

    def _limits(self, key: Key, rounding: str) -> tuple[Node, Node]:
        """Return between what an operand may move while its latch stays right."""
        g, value = self._g, self._facts.load(key)
        below, above = g.sub(value, g.one), g.add(value, g.one)
        if rounding == "trunc":
            lower = g.select(g.compare(">", value, g.zero), value, below)
            return lower, g.select(g.compare("<", value, g.zero), value, above)
        return (value, above) if rounding == "floor" else (below, value)

    def timers(self) -> list[Node]:
        """Return times at which an event is due, or infinity. They change only at events."""
        g, never = self._g, self._g.const(float("inf"))
        found = []
        for key, line in self._lines.items():
            rising, falling = (g.compare(op, line.slope, g.zero) for op in "><")
            if key[0] == "relation":
                level, due = g.zero, g.select(self._facts.load(key), falling, rising)
            else:
                rounding, _, guard = self.latches[key]
                level = g.select(falling, *self._limits(key, rounding))
                active = g.all_of(tuple(part for part in guard if part[0].rate <= DISCRETE))
                due = g.and_(g.or_(rising, falling), active)
            found.append(g.select(due, g.div(g.sub(level, line.offset), line.slope), never))
        return found

    def latch_indicators(self) -> list[Node]:
        g, found = self._g, []
        for key, (rounding, operand, guard) in self.latches.items():
            if operand.rate > DISCRETE and key not in self._lines:
                lower, upper = self._limits(key, rounding)
                room = g.maths("fmin", g.sub(operand, lower), g.sub(upper, operand))
                band = g.mul(g.const(_BAND), g.add(g.maths("fabs", lower), g.one))
                found.append(g.select(g.all_of(guard), g.add(room, band), g.const(_FAR)))
        return found

    def indicator(self, held: Node, probed: Node, slack: Node) -> Node:
        """Return the indicator of a crossing, from its values in the two modes.

        The engine makes `slack` positive if the indicator is negative at the end of an event.
        """
        g = self._g
        now, then = (g.compare(">", value, g.zero) for value in (held, probed))
        if not any(node.op == "probe" for node in ordered([then], lambda n: n.type != "boolean")):
            # It has no distance, since its relations are inside a block or are not stored.
            same = g.compare("==", then, g.compare(">", slack, g.zero))
            return g.select(same, g.one, g.const(-1.0))
        distance = self._distance(then)
        return g.add(g.select(now, distance, g.neg(distance)), slack)

    def _distance(self, condition: Node) -> Node:
        g, op = self._g, condition.op
        if op == "probe":
            return condition.args[0]
        if condition.rate > DISCRETE and op == "not":
            return g.neg(self._distance(condition.args[0]))
        if condition.rate > DISCRETE and op in ("and", "or"):
            a, b = sorted(condition.args, key=lambda node: node.rate)
            if a.rate <= DISCRETE:  # The other operand need not be computed.
                if op == "and":
                    return g.select(a, self._distance(b), g.const(-_FAR))
                return g.select(a, g.const(_FAR), self._distance(b))
            return g.maths("fmin" if op == "and" else "fmax", self._distance(a), self._distance(b))
        return g.select(condition, g.one, g.const(-1.0))
