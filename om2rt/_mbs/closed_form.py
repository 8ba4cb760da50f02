"""Loops that are solved in closed form.

With the unknown coordinates at zero, each is a screw, and the loop says that these screws in turn
take one point to another. A distance or a height that the first screws keep gives the last one.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from om2rt._mbs import algebra as al
from om2rt._mbs import parts as p
from om2rt._mbs.algebra import Vec
from om2rt._mbs.graph import Value, call
from om2rt._mbs.tree import Posture, Tree


@dataclass(frozen=True)
class Screw:
    freedom: int
    turns: bool
    axis: Vec
    point: Vec

    def reversed(self) -> Screw:
        return replace(self, axis=al.scale(self.axis, -1.0))


@dataclass(frozen=True)
class Amount:
    """How far a screw goes: a length, or the sine of an angle with its cosine."""

    screw: Screw
    value: Value
    cosine: Value | None = None
    room: Value = 1.0  # the square of the sine of the angle to a stretched or folded pose

    def moved(self, point: Vec) -> Vec:
        screw = self.screw
        if self.cosine is None:
            return al.add(point, al.scale(screw.axis, self.value))
        turn = al.turn(screw.axis, self.value, self.cosine)
        return al.add(screw.point, al.times(turn, al.sub(point, screw.point)))

    def near(self, angle: float) -> Value:
        """Return the coordinate. An angle is within half a turn of the given one."""
        if self.cosine is None:
            return self.value
        s, c = call("sin", angle), call("cos", angle)
        sine, cosine = self.value * c - self.cosine * s, self.cosine * c + self.value * s
        return angle + call("atan2", sine, cosine)


def solutions(tree: Tree, q: Mapping[str, Value], loop: p.Loop) -> list[list[Amount]]:
    """Return each branch of each way that might solve a loop. Which fit shows only in numbers."""
    unknown = set(map(tree.index, loop.solve))
    posture = Posture(tree, {**q, **{tree.freedoms[k].q: 0.0 for k in unknown}})
    base, *sides = tree.paths(loop.a, loop.b)
    screws: list[list[Screw]] = [[], []]
    for side, links in zip(screws, sides, strict=True):
        for link in links:
            pose = posture.within(base, link)
            for k, column in zip(link.freedoms, posture.columns(link), strict=True):
                if k in unknown:
                    turns = tree.freedoms[k].kind == "R"
                    axis = pose.outward(column[:3] if turns else column[3:])
                    side.append(Screw(k, turns, axis, pose.point(al.cross(column[:3], column[3:]))))
    chain = _backward(screws[1]) + screws[0]
    start, end = posture.pose(loop.a, base).origin, posture.pose(loop.b, base).origin
    if loop.kind == "rod":
        length = tree.value(loop.length)
        return [[x] for x in _reach(chain[0], start, end, length * length) if len(chain) == 1]
    return [*_solve(chain, start, end), *_solve(_backward(chain), end, start)]


def _backward(chain: Sequence[Screw]) -> list[Screw]:
    return [screw.reversed() for screw in reversed(chain)]


def _solve(chain: Sequence[Screw], start: Vec, end: Vec) -> Iterator[list[Amount]]:
    """The last screw acts first."""
    first, last = chain[0], chain[-1]
    amounts: list[Amount] = []
    if len(chain) == 1:
        yield [_swing(first, start, end)]
    elif len(chain) == 2 and first.turns:
        amounts += _reach(last, start, first.point, _square(al.sub(end, first.point)))
        amounts += _level(last, start, first.axis, end)
    elif len(chain) == 2 and not last.turns:
        across = al.sub(last.axis, al.scale(first.axis, al.dot(first.axis, last.axis)))
        amounts += _level(last, start, across, end)
    elif len(chain) == 3 and first.turns and chain[1].turns:
        centre = _meeting(first, chain[1])
        amounts += _reach(last, start, centre, _square(al.sub(end, centre)))
    for amount in amounts:
        for others in _solve(chain[:-1], amount.moved(start), end):
            yield [*others, amount]


def _square(v: Vec) -> Value:
    return al.dot(v, v)


def _meeting(a: Screw, b: Screw) -> Vec:
    k = al.dot(a.axis, b.axis)
    along = al.dot(al.sub(b.point, a.point), al.sub(a.axis, al.scale(b.axis, k)))
    return al.add(a.point, al.scale(a.axis, along * al.inverse(1.0 - k * k)))


def _swing(screw: Screw, start: Vec, end: Vec) -> Amount:
    n = screw.axis
    if not screw.turns:
        return Amount(screw, al.dot(n, al.sub(end, start)))
    u, w = al.cross(n, al.sub(start, screw.point)), al.cross(n, al.sub(end, screw.point))
    size = al.inverse(_square(w))
    return Amount(screw, al.dot(n, al.cross(u, w)) * size, al.dot(u, w) * size)


def _reach(screw: Screw, start: Vec, centre: Vec, square: Value) -> list[Amount]:
    """Bring a point to a distance from a centre, whose square is given."""
    if screw.turns:
        u, w = al.sub(start, screw.point), al.sub(centre, screw.point)
        return _project(screw, u, w, 0.5 * (_square(u) + _square(w) - square))
    u = al.sub(start, centre)
    along = al.dot(screw.axis, u)
    aside = _square(al.cross(screw.axis, u))
    room = 1.0 - aside * al.inverse(square)
    return [Amount(screw, root - along, room=room) for root in _roots(square - aside)]


def _level(screw: Screw, start: Vec, up: Vec, end: Vec) -> list[Amount]:
    """Bring a point to the height of another."""
    if screw.turns:
        height = al.dot(up, al.sub(end, screw.point))
        return _project(screw, al.sub(start, screw.point), up, height)
    return [Amount(screw, al.dot(up, al.sub(end, start)) * al.inverse(al.dot(up, screw.axis)))]


def _project(screw: Screw, u: Vec, w: Vec, wanted: Value) -> list[Amount]:
    """Turn `u` until its product with `w` is as wanted: a cos + b sin = c."""
    n = screw.axis
    a, b = al.dot(al.cross(n, u), al.cross(n, w)), al.dot(w, al.cross(n, u))
    c = wanted - al.dot(n, u) * al.dot(n, w)
    size, room = al.inverse(a * a + b * b), a * a + b * b - c * c
    return [
        Amount(screw, (b * c + a * root) * size, (a * c - b * root) * size, room * size)
        for root in _roots(room)
    ]


def _roots(room: Value) -> tuple[Value, Value]:
    root = call("sqrt", call("max", room, 1e-60))
    return root, -root
