"""What acts on the joints of a URDF robot: drives, damping, friction and end stops.

URDF gives no stiffness for a stop and no slope for friction. Both are scaled to the inertia that
the joint moves, so that a light finger and a heavy boom each hold a step of 1 ms.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from om2rt._mbs import parts as p
from om2rt._mbs.description import Description

_STOP_FREQUENCY = 200.0  # rad/s, critically damped
_FRICTION_RATE = 400.0  # 1/s, at which friction takes away a speed near zero
_LEAST_SLIP = 1e-3  # m/s or rad/s
_MOST_FREEDOMS = 2000


@dataclass(frozen=True)
class Mechanics:
    """What the file says of a joint with one freedom. Zero stands for none."""

    limits: tuple[float, float] | None
    effort: float
    damping: float
    friction: float


def felt_inertias(description: Description) -> dict[str, float]:
    """Return the inertia of each joint while all others are free, with all coordinates at zero.

    The joints must be in the order of the tree, with their children's frames at the bodies' own.
    """
    joints = description.all(p.Joint)
    count = sum(len(joint.starts) for joint in joints)
    if count > _MOST_FREEDOMS:
        return {}
    mass, twists = np.zeros((count, count)), np.zeros((6, count))
    poses = {p.WORLD: (np.zeros(3), np.eye(3), np.zeros(0, dtype=int))}
    places, taken = {}, 0
    for joint in joints:
        origin, axes, above = poses[joint.parent.body]
        origin = origin + axes @ description.numbers(joint.parent.position)
        axes = axes @ description.numbers(joint.parent.rotation)
        places[joint.name] = taken
        for move in joint.moves:
            for axis in axes.T if move.kind == "ball" else [axes @ description.numbers(move.axis)]:
                turning = np.append(np.cross(origin, axis), axis)
                twists[:, taken] = np.append(axis, np.zeros(3)) if move.kind == "T" else turning
                above, taken = np.append(above, taken), taken + 1
        poses[joint.child.body] = origin, axes, above
        body = description.find(p.Body, joint.child.body, joint.name)
        centre, spin = origin + axes @ description.numbers(body.centre), twists[3:, above]
        speed = twists[:3, above] + np.cross(spin.T, centre).T
        inertia = axes @ description.numbers(body.inertia) @ axes.T
        mass[np.ix_(above, above)] += body.mass * speed.T @ speed + spin.T @ inertia @ spin
    if not 0 < (size := np.trace(mass)) < np.inf:
        return {}
    yielding = np.diag(np.linalg.inv(mass + 1e-12 * size * np.eye(count)))
    return {joint.name: float(1 / yielding[places[joint.name]]) for joint in joints if joint.starts}


def _most(*values: Any) -> Any:
    return sympy.Max(*values, evaluate=False)


def _least(*values: Any) -> Any:
    return sympy.Min(*values, evaluate=False)


def limited(effort: Any, most: float) -> Any:
    return _most(-most, _least(most, effort)) if most else effort


def friction(joint: p.Joint, force: Any, nominal: float, inertia: float) -> Any:
    """Return dry friction, rounded off about rest."""
    slip = max(_LEAST_SLIP, nominal / (_FRICTION_RATE * inertia) if inertia else 0)
    return -force * sympy.tanh(joint.v / float(f"{slip:.2g}"))


def stop_stiffness(inertia: float) -> float:
    return float(f"{inertia * _STOP_FREQUENCY**2:.2g}")


def stops(joint: p.Joint, limits: tuple[float, float], stiffness: Any) -> Any:
    """Return the load of both stops. It has no jump at the touch, and never pulls."""

    def push(depth: Any, rate: Any) -> Any:
        inside = _most(0, depth)
        return _most(0, inside + _least(inside, 2 / _STOP_FREQUENCY * rate))

    return stiffness * (push(limits[0] - joint.q, -joint.v) - push(joint.q - limits[1], joint.v))
