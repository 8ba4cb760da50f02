"""The scalar conditions that loops and rolling contacts set."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from om2rt._mbs import algebra as al
from om2rt._mbs import parts as p
from om2rt._mbs.algebra import Pose, Vec
from om2rt._mbs.description import Description, contents
from om2rt._mbs.graph import Value
from om2rt._mbs.tree import Link, Motion, Posture, Tree

Closing = p.Loop | p.Rolling


@dataclass(frozen=True)
class Row:
    """Its force, at `point` and in the frame of `base`, acts on the second body and against the
    first. The power of that is `rate`."""

    part: Closing
    error: Value | None  # None if it binds only speeds
    rate: Value
    base: Link
    point: Vec
    force: Vec = al.ZERO
    torque: Vec = al.ZERO


def ends(part: Closing) -> tuple[p.Frame, p.Frame]:
    return (part.a, part.b) if isinstance(part, p.Loop) else (part.ground, part.wheel)


def typical_length(description: Description) -> float:
    """Return the length that makes errors of position comparable with angles."""
    sizes = [description.number(part.radius) for part in description.all(p.Rolling)]
    sizes += [description.number(part.length) for part in description.all(p.Loop)]
    for part in (*description.all(p.Joint), *description.all(p.Loop)):
        frames = [item for item in contents(part) if isinstance(item, p.Frame)]
        sizes += [float(np.linalg.norm(description.numbers(frame.position))) for frame in frames]
    return float(np.median([size for size in sizes if size > 0] or [1.0]))


def loop_rows(
    posture: Posture, loop: p.Loop, length: float, rate: Callable[[Value], Value]
) -> Iterator[Row]:
    tree = posture.tree
    base, gap = posture.span(loop.a, loop.b)
    a, b = posture.pose(loop.a, base), posture.pose(loop.b, base)
    if loop.kind == "rod":
        rod = tree.value(loop.length)
        error = (al.dot(gap, gap) - rod * rod) * (0.5 / length / rod)
        yield Row(loop, error, rate(error), base, b.origin, al.scale(gap, 1.0 / length / rod))
        return

    axes = [tree.vector(axis) for axis in loop.axes]
    across = _across(tree, loop.axes[0]) if axes else ()
    directions = al.UNIT
    if loop.kind in ("prismatic", "cylindrical", "planar"):
        directions = tuple(map(a.outward, axes[:1] if loop.kind == "planar" else across))
    for direction in directions:
        error = al.dot(direction, gap) / length
        yield Row(loop, error, rate(error), base, b.origin, al.scale(direction, 1 / length))

    if loop.kind in ("fixed", "prismatic"):
        # Right angles between axes would also hold half a turn away. A quaternion tells that apart.
        turn = b.relative_to(a).axes
        columns = al.transposed(turn)
        for i, half in enumerate(al.to_quaternion(turn)[1:]):
            spin = al.dot(tuple(map(rate, columns[i - 2])), columns[i - 1])
            yield Row(loop, 2.0 * half, spin, base, b.origin, torque=b.outward(al.UNIT[i]))
        return

    # Pairs of directions, in the first frame and the second, that stay at right angles.
    pairs = [(direction, axes[1]) for direction in across]
    if loop.kind == "universal":
        pairs = [(axes[0], axes[1])]
    for first, second in pairs:
        u, w = a.outward(first), b.outward(second)
        error = al.dot(u, w)
        yield Row(loop, error, rate(error), base, b.origin, torque=al.cross(w, u))


def _across(tree: Tree, axis: tuple[object, ...]) -> tuple[Vec, Vec]:
    """Return two unit vectors at right angles to an axis and to each other."""
    least = int(np.abs(tree.description.numbers(axis)).argmin())
    first = _unit(al.cross(tree.vector(axis), al.UNIT[least]))
    return first, al.cross(tree.vector(axis), first)


def _unit(v: Vec) -> Vec:
    return al.scale(v, 1.0 / al.norm(v))


def rolling_rows(motion: Motion, part: p.Rolling, length: float) -> Iterator[Row]:
    posture, tree = motion.posture, motion.posture.tree
    ground, wheel = posture.pose(part.ground), posture.pose(part.wheel)
    up = normal = ground.outward(tree.vector(part.normal))
    if part.axis:
        axle = wheel.outward(tree.vector(part.axis))
        ahead = _unit(al.cross(axle, normal))
        up, tangents = al.cross(ahead, axle), [ahead, al.cross(normal, ahead)]
    else:
        tangents = [ground.outward(direction) for direction in _across(tree, part.normal)]
    spoke = al.scale(up, -tree.value(part.radius))
    contact = al.add(wheel.origin, spoke)

    def speed(frame: p.Frame, pose: Pose, offset: Vec) -> Vec:
        link, place = tree.place(frame)
        axes, velocity = posture.within(tree.world, link), motion.velocity[link]
        centre = axes.outward(al.at_point(velocity, place.origin))
        return al.add(centre, al.cross(axes.outward(velocity[:3]), offset))

    lever = al.sub(contact, ground.origin)
    slip = al.sub(speed(part.wheel, wheel, spoke), speed(part.ground, ground, lever))
    for direction in (normal, *tangents):
        force = al.scale(direction, 1 / length)
        error = al.dot(lever, force) if direction is normal else None
        yield Row(part, error, al.dot(slip, force), tree.world, contact, force)
