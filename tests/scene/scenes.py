"""Models with shapes, and a second reckoning of where a scene's frames are."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

LIBRARY = Path(__file__).parent / "library"
EXAMPLES = Path(__file__).parents[2] / "examples"
SWING = """
model Swing
  input Real w(start = 1);
  output Real phi(start = 0, fixed = true);
  Modelica.Mechanics.MultiBody.Arm arm(phi = phi);
equation
  der(phi) = w;
  annotation(experiment(StopTime = 3));
end Swing;"""
FOUR_BAR = """
from om2rt import mbs
mechanism = m = mbs.Mechanism("FourBar", gravity=(0, -9.81, 0))
crank, rocker = m.body("crank", 1, (1, 0, 0)), m.body("rocker", 1, (2, 0, 0))
m.revolute("drive", m.world, crank, q=0)
m.revolute("rock", m.world.frame((3, 0, 0)), rocker, guess=1.5)
pin, end = crank.frame((1, 0, 0)), rocker.frame((2, 0, 0))
m.rod("link", pin, end, 3)
m.shape("box", m.world.frame((1.5, 0, -0.5)), (6, 0.1, 0.1), colour="grey")
m.shape("sphere", pin, 0.3, colour=(1, 0, 0))
m.shape("sphere", end, 0.3, colour=(0, 1, 0))
m.shape("cylinder", pin, 0.05, to=end, colour="grey")
"""
CORNERS = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]


def stl():
    """Return a tetrahedron as binary STL, whose header begins as some exporters' do."""
    rows = (np.array([(0, 0, 0), *(CORNERS[i] for i in face)], "<f4").tobytes() for face in FACES)
    return b"solid part".ljust(80) + (4).to_bytes(4, "little") + b"".join(r + b"\0\0" for r in rows)


def obj(head=""):
    lines = [f"v {x} {y} {z}" for x, y, z in CORNERS] + [
        f"f {a + 1} {b + 1} {c + 1}" for a, b, c in FACES
    ]
    return head + "\n".join(lines) + "\n"


def placed(scene, value_of):
    """Return the origin and the axes of each frame, with the world last."""

    def numbers(values):
        return np.array([value_of(v) if isinstance(v, str) else v for v in values], dtype=float)

    frames = [None] * len(scene.frames) + [(np.zeros(3), np.eye(3))]
    for number, frame in enumerate(scene.frames):
        (origin, axes), by = frames[frame.parent], numbers(frame.by)
        origin = origin + axes @ numbers(frame.position) * frame.scale
        if frame.turn == "like":
            axes = frames[frame.target][1]
        elif frame.turn in ("toward", "axes"):
            x = axes @ by[:3] if len(by) else frames[frame.target][0] - origin
            side = axes @ by[3:] if len(by) else np.array([0.3, 0.5, 0.7])
            x, z = (v / np.linalg.norm(v) for v in (x, np.cross(x, side)))
            axes = np.array([x, np.cross(z, x), z]).T
        elif frame.turn == "matrix":
            axes = axes @ by.reshape(3, 3)
        elif frame.turn == "angles":
            axes = axes @ Rotation.from_euler("xyz", by).as_matrix()
        elif frame.turn == "quaternion":
            axes = axes @ Rotation.from_quat(np.roll(by, -1)).as_matrix()
        frames[number] = origin, axes
    return frames


def ends(scene, shape, value_of):
    """Return the two ends of a shape's length."""
    frames = placed(scene, value_of)
    origin, axes = frames[shape.frame]
    if shape.reaches:
        return np.array([origin, frames[scene.frames[shape.frame].target][0]])
    length = value_of(shape.size[0]) if isinstance(shape.size[0], str) else shape.size[0]
    return origin + np.outer([-0.5, 0.5] if shape.centred else [0, 1], length * axes[:, 0])


def named(scene, name):
    return next(shape for shape in scene.shapes if shape.name == name)
