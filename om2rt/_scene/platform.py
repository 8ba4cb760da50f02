"""The shapes of a motion module: its base, six legs, the deck and a seat."""

from __future__ import annotations

import math

from om2rt._rig.motion import values_of
from om2rt._rig.plan import Module
from om2rt._scene.format import WORLD, Scene, Shape, Values

_DARK, _STEEL, _FLOOR = (0.16, 0.17, 0.2), (0.86, 0.88, 0.9), (0.42, 0.46, 0.52)
_BARREL, _DECK, _SEAT = (0.95, 0.5, 0.1), (0.2, 0.42, 0.78), (0.75, 0.16, 0.14)

# For a deck of a radius of 0.5 m: the kind, the position, the pitch, the size and the colour.
_COCKPIT = (
    ("box", (0.1, 0, 0.07), 0, (1.15, 0.56, 0.04), _DARK),
    ("box", (-0.15, 0, 0.17), 0, (0.36, 0.34, 0.16), _DARK),
    ("box", (-0.12, 0, 0.29), -0.12, (0.5, 0.46, 0.1), _SEAT),
    ("box", (-0.43, 0, 0.6), -0.25, (0.1, 0.46, 0.66), _SEAT),
    ("box", (-0.53, 0, 1.03), -0.15, (0.09, 0.24, 0.18), _DARK),
    *(("box", (-0.39, y, 0.56), -0.25, (0.18, 0.06, 0.5), _DARK) for y in (-0.25, 0.25)),
    *(("box", (-0.12, y, 0.32), -0.12, (0.46, 0.06, 0.14), _DARK) for y in (-0.25, 0.25)),
    *(("box", (0.58, y, 0.17), 0.6, (0.02, 0.09, 0.18), _STEEL) for y in (-0.15, 0.15)),
    ("box", (0.5, 0, 0.36), 0, (0.06, 0.06, 0.56), _DARK),
    ("cylinder", (0.38, 0, 0.67), 0.35, (0.3, 0.07, 0.07), _DARK),
    ("box", (0.24, 0, 0.72), 0.35, (0.02, 0.3, 0.05), _STEEL),
    ("torus", (0.24, 0, 0.72), 0.35, (0.035, 0.34, 0.34), _DARK),
)


def _joints(module: Module, part: str) -> list[tuple[float, float]]:
    (radius,) = values_of(module, f"{part}Radius")
    return [
        (radius * math.cos(a), radius * math.sin(a)) for a in values_of(module, f"{part}Angles")
    ]


def _plate(
    scene: Scene, parent: int, joints: list[tuple[float, float]], z: float, color: Values
) -> None:
    """Add a plate that reaches from the joints' height to twice `z`."""
    corners = sorted(set(joints), key=lambda joint: math.atan2(joint[1], joint[0]))
    points = tuple(1.14 * value for x, y in corners for value in (x, -y))
    frame = scene.add_frame(parent, (0.0, 0.0, z), turn="angles", by=(math.pi / 2, 0.0, 0.0))
    scene.shapes.append(Shape("prism", frame, (1.0, 2 * abs(z), 1.0), color, points=points))


def scene_of(module: Module) -> Scene:
    """Return a platform that stands on the ground, with the frames `base` and `deck`."""
    scene = Scene()
    (height,), (stroke,), (radius,) = (
        values_of(module, n) for n in ("height", "stroke", "deckRadius")
    )
    lower, upper = _joints(module, "base"), _joints(module, "deck")
    base = scene.add_frame(WORLD, (0.0, 0.0, 0.08 * height), name="base")
    pose = [f"pose[{i}]" for i in range(1, 7)]
    rest = scene.add_frame(base, (0.0, 0.0, height))
    deck = scene.add_frame(rest, tuple(pose[:3]), turn="angles", by=tuple(pose[3:]), name="deck")
    _plate(scene, base, lower, -0.04 * height, _FLOOR)
    _plate(scene, deck, upper, 0.05 * radius, _DECK)

    for below, above in zip(lower, upper, strict=True):
        length = math.hypot(math.dist(below, above), height)
        ends = scene.add_frame(base, (*below, 0.0)), scene.add_frame(deck, (*above, 0.0))
        barrel = min(0.62 * length, 0.95 * (length - stroke / 2))
        rod = length + stroke / 2 - barrel
        for (start, end), long, share, color in (
            (ends, barrel, 0.085, _BARREL),
            (ends[::-1], rod, 0.042, _STEEL),
        ):
            size = (long, share * length, share * length)
            scene.shapes.append(
                Shape("cylinder", scene.aimed(start, end), size, color, centred=False)
            )
            scene.shapes.append(Shape("sphere", start, ((share + 0.03) * length,) * 3, _DARK))

    scale = min(radius / 0.5, 1)
    for kind, position, pitch, size, color in _COCKPIT:
        at = tuple(scale * float(x) for x in position)
        frame = scene.add_frame(deck, at, turn="angles", by=(0.0, float(pitch), 0.0))
        scene.shapes.append(Shape(kind, frame, tuple(scale * x for x in size), color))
    return scene
