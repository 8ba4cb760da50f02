"""The scene of a mechanism, and the line that carries it in the mechanism's Modelica."""

from __future__ import annotations

import dataclasses
import math
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from om2rt._mbs import given
from om2rt._mbs import parts as p
from om2rt._mbs.description import Description
from om2rt._mbs.expressions import Scalar, lower
from om2rt._scene.format import CARRIER, WORLD, Z_UP, Direction, Scene, Shape, Value, dumps

Colour = tuple[float, float, float, float]

_BODY_COLOURS = (
    (0.14, 0.41, 0.83, 1.0),
    (0.93, 0.50, 0.11, 1.0),
    (0.18, 0.62, 0.45, 1.0),
    (0.76, 0.24, 0.45, 1.0),
    (0.49, 0.35, 0.79, 1.0),
    (0.90, 0.72, 0.12, 1.0),
)
_GREY: Colour = (0.55, 0.59, 0.65, 1.0)
_DARK: Colour = (0.22, 0.24, 0.28, 1.0)
_RED: Colour = (0.81, 0.23, 0.20, 1.0)


def pose_names(body: str) -> list[str]:
    """Return the variables of a body's position, and of its matrix by rows."""
    return [*p.elements(f"{body}.r", (3,)), *p.elements(f"{body}.R", (3, 3))]


def declaration(
    description: Description,
    variable: Callable[[Scalar], Value],
    pose: Callable[[str], Sequence[str]],
    folder: Path | None = None,
) -> str:
    """Return the parameter that carries the scene. Meshes are named from `folder`, if given."""
    scene = scene_of(description, variable, pose)
    scene.shapes = [
        dataclasses.replace(s, file=os.path.relpath(s.file, folder)) if s.file and folder else s
        for s in scene.shapes
    ]
    text = dumps(scene).replace("\\", "\\\\").replace('"', '\\"')
    return f'parameter Boolean {CARRIER} = true "{text}" annotation(HideResult = true);'


def scene_of(
    description: Description,
    variable: Callable[[Scalar], Value],
    pose: Callable[[str], Sequence[str]] = pose_names,
) -> Scene:
    """Return its shapes, or a sketch if it has none. `variable` names an expression's value."""
    scene = Scene(up=_up(description))
    frames, colours = {p.Frame(p.WORLD): WORLD}, {p.WORLD: _GREY}
    for number, body in enumerate(description.all(p.Body)):
        names = tuple(pose(body.name))
        own = scene.add_frame(WORLD, names[:3], turn="matrix", by=names[3:], name=body.name)
        frames[p.Frame(body.name)] = own
        colours[body.name] = _BODY_COLOURS[number % len(_BODY_COLOURS)]

    def values(scalars: Sequence[Scalar]) -> tuple[Value, ...]:
        return tuple(float(x) if isinstance(x, int | float) else variable(x) for x in scalars)

    def frame(place: p.Frame) -> int:
        if place not in frames:
            is_turned = place.rotation != given.IDENTITY
            by = values([x for row in place.rotation for x in row]) if is_turned else ()
            body, turn = frames[p.Frame(place.body)], "matrix" if is_turned else "none"
            frames[place] = scene.add_frame(body, values(place.position), turn=turn, by=by)
        return frames[place]

    for shape in description.all(p.Shape) or _sketch(description):
        usual = {"spring": _GREY, "arrow": _RED}.get(shape.kind, colours[shape.frame.body])
        *rgb, opacity = shape.colour or usual
        start, size = frame(shape.frame), shape.size
        made = Shape(shape.kind, start, (), tuple(rgb), opacity=opacity, file=shape.file)
        if shape.kind in ("box", "mesh"):
            made = dataclasses.replace(made, size=values(size))
        elif shape.kind == "sphere":
            made = dataclasses.replace(made, size=values([2 * size[0]]) * 3)
        elif shape.kind == "cylinder" and not shape.to:
            # A mark shows a disc turning.
            is_disc = description.number(size[1]) < description.number(size[0])
            size = (*values([size[1]]), *values([2 * size[0]]) * 2)
            axis = scene.along(start, "z")
            made = dataclasses.replace(made, frame=axis, size=size, extra=float(is_disc))
        else:
            (width,) = values([2 * size[0]])
            if shape.to:
                aimed = scene.aimed(start, frame(shape.to))
            else:
                aimed = _along_vector(scene, start, frame(shape.axes), values(shape.vector or ()))
            extra, wire = (values([size[1]])[0], 0.0) if shape.kind == "spring" else (0.0, width)
            made = dataclasses.replace(
                made, frame=aimed, size=(0.0, width, wire), extra=extra, centred=False, reaches=True
            )
        scene.shapes.append(dataclasses.replace(made, name=shape.frame.body))
    return scene


def _along_vector(scene: Scene, start: int, axes: int, vector: tuple[Value, ...]) -> int:
    tail = scene.add_frame(start, turn="like", target=axes)
    return scene.aimed(tail, scene.add_frame(tail, vector))


def number_at(description: Description, value: Scalar, more: dict[str, float]) -> float:
    """Return an expression at the defaults and some other values. The rest count as zero."""
    try:
        found = lower(value, lambda name: description.defaults.get(name, more.get(name, 0.0)))
    except ZeroDivisionError:
        return np.nan
    return found if isinstance(found, float) else np.nan


def _up(description: Description) -> Direction:
    """Return the axis that is most against gravity."""
    gravity = np.nan_to_num([number_at(description, x, {}) for x in description.gravity])
    axis = int(np.argmax(abs(gravity)))
    return (
        tuple(float(-np.sign(gravity[i])) if i == axis else 0.0 for i in range(3))
        if gravity.any()
        else Z_UP
    )


def _points(description: Description) -> dict[str, list[p.Frame]]:
    """Return the points of each body at which something is joined to it, its own joint first."""
    ends = [joint.child for joint in description.all(p.Joint)]
    ends += [joint.parent for joint in description.all(p.Joint)]
    for part in description.parts:
        line = getattr(part, "along", part)
        ends += [line.a, line.b] if isinstance(line, p.Line | p.Loop) else []
    ends += [p.Frame(body.name, body.centre) for body in description.all(p.Body)]
    points: dict[str, dict[p.Frame, None]] = {}
    for end in ends:
        points.setdefault(end.body, {})[p.Frame(end.body, end.position)] = None
    return {body: list(own) for body, own in points.items()}


def _facing(description: Description, frame: p.Frame, axis: given.Vector) -> p.Frame:
    """Return a frame at the same point whose z axis is an axis of another."""
    z = description.numbers(axis)
    x = np.cross(np.eye(3)[np.argmin(abs(z))], z)
    x /= np.linalg.norm(x)
    return frame.frame(given.ORIGIN, np.array([x, np.cross(z, x), z]).T)


def _sketch(description: Description) -> Iterator[p.Shape]:
    """Draw bars between the joints of each body, its centre of mass, and its springs and wheels."""
    points = _points(description)
    lengths = [description.number(wheel.radius) for wheel in description.all(p.Rolling)]
    bars = [(own[0], end) for body, own in points.items() if body != p.WORLD for end in own[1:]]
    for a, b in bars:
        lengths.append(math.dist(description.numbers(a.position), description.numbers(b.position)))
    radius = float(f"{0.03 * (np.mean([x for x in lengths if x > 0] or [1.0])):.2g}")
    for a, b in bars:
        yield p.Shape("cylinder", a, (radius,), to=b)
    for body in description.all(p.Body):
        if description.number(body.mass) > 0:
            yield p.Shape("sphere", p.Frame(body.name, body.centre), (2.4 * radius,))
    for joint in description.all(p.Joint):
        kinds = [move.kind for move in joint.moves]
        if kinds == ["R"]:
            pin = _facing(description, joint.child, joint.moves[0].axis)
            yield p.Shape("cylinder", pin, (1.5 * radius, 6 * radius), _DARK)
        elif kinds == ["T"]:
            yield p.Shape("box", joint.child, (5 * radius,) * 3)
            yield p.Shape("cylinder", joint.parent, (radius / 2,), _GREY, joint.child)
        elif kinds and "T" not in kinds:
            yield p.Shape("sphere", joint.child, (1.6 * radius,), _DARK)
    for loop in description.all(p.Loop):
        yield from (p.Shape("sphere", end, (1.6 * radius,), _DARK) for end in (loop.a, loop.b))
        if loop.kind == "rod":
            yield p.Shape("cylinder", loop.a, (0.7 * radius,), _GREY, loop.b)
    for spring in description.all(p.Spring):
        if isinstance(spring.along, p.Line):
            yield p.Shape("spring", spring.along.a, (2.5 * radius, 8.0), to=spring.along.b)
    for wheel in description.all(p.Rolling):
        if wheel.axis:
            yield p.Shape(
                "cylinder", _facing(description, wheel.wheel, wheel.axis), (wheel.radius, radius)
            )
        else:
            yield p.Shape("sphere", wheel.wheel, (wheel.radius,))
