"""A hydraulic or pneumatic cylinder, put together from bodies, joints and a loop."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from om2rt._errors import Error
from om2rt._mbs import given
from om2rt._mbs import parts as p
from om2rt._mbs.tree import Posture, Tree

if TYPE_CHECKING:
    from om2rt._mbs.mechanism import Mechanism


def add_cylinder(
    mechanism: Mechanism,
    name: str,
    a: p.Frame,
    b: p.Frame,
    axis: Any,
    barrel: Mapping[str, Any] | None,
    rod: Mapping[str, Any] | None,
) -> p.Joint:
    """See `Mechanism.cylinder`. Its x axis is the line from `a` to `b`."""
    upright = _upright(mechanism, a, b) if axis is None else a
    bodies = []
    for role, data in (("barrel", barrel or {}), ("rod", rod or {})):
        if not isinstance(data, Mapping) or data.keys() - {"mass", "centre", "inertia"}:
            raise Error(f"The {role} of {name} must be a dict with mass, centre and inertia.")
        bodies.append(mechanism.body(f"{name}_{role}", **data))
    if axis is None:
        swing = mechanism.universal(f"{name}_swing", upright, bodies[0], "zy")
    else:
        about = given.axis(axis, f"The axis of {name}")
        if about[0] != 0:
            if not all(isinstance(x, float) for x in about):
                raise Error(f"The axis of {name} must be numbers. Turn the frame instead.")
            across = np.cross(about, np.eye(3)[np.abs(about).argmin()])
            across /= np.linalg.norm(across)
            a = a.frame(rotation=np.column_stack([across, about, np.cross(across, about)]))
            about = (0.0, 1.0, 0.0)
        swing = mechanism.revolute(f"{name}_swing", a, bodies[0], about)
    stroke = mechanism.prismatic(f"{name}_length", bodies[0], bodies[1], "x", guess=1)
    mechanism.loop(f"{name}_eye", bodies[1], b, solve=[swing, stroke])
    mechanism.flange(name, stroke)
    return stroke


def _upright(mechanism: Mechanism, a: p.Frame, b: p.Frame) -> p.Frame:
    """Return a frame for a universal joint, which locks where the cylinder points along its z.

    That is along the x of `a`, unless the cylinder starts within 45 degrees of it.
    """
    description = mechanism._data
    with contextlib.suppress(Error):  # Some body may have no joint yet.
        tree = Tree(description, description.defaults.__getitem__)
        x, y, z = np.abs(np.array(Posture(tree, tree.placed(tree.guess())).relative(b, a).origin))
        if x > np.hypot(y, z):
            return a if z <= y else a.frame(rotation=given.rotation("x", np.pi / 2))
    return a.frame(rotation=given.rotation("y", -np.pi / 2))
