"""Writes the meshes of this folder: three bodies, a rim, and what stands beside the road.

A body has its origin on the ground, midway between the axles. Its material `paint` is not in
the .mtl file, so it takes the colour that the scene gives.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise, product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline, PchipInterpolator

HERE = Path(__file__).parent
MATERIALS = {
    "glass": (0.1, 0.16, 0.22, 0.5),
    "screen": (0.25, 0.36, 0.45, 0.16),
    "trim": (0.1, 0.1, 0.11, 1),
    "seat": (0.3, 0.27, 0.25, 1),
    "metal": (0.82, 0.84, 0.87, 1),
    "white": (1, 0.99, 0.93, 1),
    "amber": (1, 0.6, 0.1, 1),
    "red": (0.55, 0.04, 0.04, 1),
    "bark": (0.38, 0.28, 0.2, 1),
    "fir": (0.16, 0.38, 0.24, 1),
    "leaves": (0.33, 0.53, 0.22, 1),
}


class Mesh:
    """Faces by material, which share their corners."""

    def __init__(self) -> None:
        self._corners: dict[str, int] = {}
        self._faces: dict[str, list[str]] = {}

    def face(self, material: str, points: ArrayLike) -> None:
        """Add a polygon, unless it has shrunk to a line."""
        texts = [" ".join(f"{x + 0:g}" for x in p) for p in np.round(np.array(points, float), 3)]
        numbers = [self._corners.setdefault(t, len(self._corners) + 1) for t in texts]
        if len(distinct := dict.fromkeys(numbers)) > 2:
            self._faces.setdefault(material, []).append(" ".join(map(str, distinct)))

    def box(self, material: str, middle: ArrayLike, size: ArrayLike, rake: float = 0) -> None:
        """Add a box whose top leans back by `rake` for each metre."""
        offsets = np.array(list(product((-0.5, 0.5), repeat=3))) * np.array(size)
        offsets[:, 0] -= rake * offsets[:, 2]
        for side in ("0132", "4675", "0451", "2376", "0264", "1573"):
            self.face(material, np.array(middle) + offsets[list(map(int, side))])

    def turned(self, material: str, at: ArrayLike, profile: ArrayLike, sides: int, z: int) -> None:
        """Turn a profile of radius and height about the axis `z`, which is 0, 1 or 2."""
        turns = np.linspace(0, 2 * np.pi, sides + 1)
        rings = [
            np.array(at)
            + np.roll(np.c_[r * np.cos(turns), r * np.sin(turns), h + 0 * turns], z + 1, axis=1)
            for r, h in np.array(profile)
        ]
        for (low, high), i in product(pairwise(rings), range(sides)):
            self.face(material, [low[i], low[i + 1], high[i + 1], high[i]])

    def save(self, name: str) -> None:
        """Write it as an OBJ file."""
        lines = ["# Written by make_shapes.py", "mtllib shapes.mtl"]
        lines += [f"v {corner}" for corner in self._corners]
        for material, faces in self._faces.items():
            lines += [f"usemtl {material}", *(f"f {face}" for face in faces)]
        (HERE / f"{name}.obj").write_text("\n".join(lines) + "\n")


@dataclass
class Style:
    """A body, by lines along x from its tail to its nose."""

    wheelbase: float
    half_width: float
    belt: dict[float, float]  # the height of the windows' lower edge, and of bonnet and boot
    cabin: tuple[float, float, float, float]  # the feet and the heads of the two screens
    height: float
    windows: list[tuple[float, float]]
    eye: tuple[float, float]  # the driver's, in x and z

    def roof(self, x: float) -> float:
        """Return the share of the cabin's height that it has there."""
        share = float(np.interp(x, self.cabin, (0, 1, 1, 0)))
        middle, length = (self.cabin[1] + self.cabin[2]) / 2, self.cabin[2] - self.cabin[1]
        return share * (1.2 - 0.2 * share) * (1 - 0.07 * min(1, (2 * (x - middle) / length) ** 2))

    def section(self, x: float) -> list[tuple[float, float, float]]:
        """Return the left half of a cross-section, from the floor's middle to the roof's."""
        tail, *_, nose = self.belt
        belt = float(PchipInterpolator(list(self.belt), list(self.belt.values()))(x))
        end = max(0, 1 - min(x - tail, nose - x) / 0.55)
        w, floor = self.half_width - 0.05 * end**2 - 0.09 * end**8, 0.21 + 0.12 * end**2
        reach = 0.39**2 - (abs(x) - self.wheelbase / 2) ** 2
        arch = 0.33 + abs(reach) ** 0.5 if reach > -1e-9 else floor
        rise = (self.height - belt) * self.roof(x)
        top, inner = belt + rise, w - 0.07 - 0.26 * min(rise, 0.5)
        flank = [(w - 0.03, 0), (w, 0.36), (w + 0.012, 0.5), (w + 0.012, 0.56)]
        outline = [(0, floor), (w - 0.34, floor), (w - 0.34, arch)]
        outline += [(y, max(z, arch)) for y, z in flank]
        outline += [(w, max(belt - 0.09, arch, 0.57)), (w - 0.05, belt - 0.01)]
        outline += [(inner, max(belt, top - 0.05)), (inner - 0.06, top + 0.01)]
        outline += [(inner / 2, top + 0.04), (0, top + 0.05)]
        return [(x, y, z) for y, z in outline]

    def material(self, strip: int, x: float) -> str:
        """Return what the strip after a point of the section is made of."""
        tail, *_, nose = self.belt
        is_bumper = min(x - tail, nose - x) < 0.45
        if strip < 4 or strip == 5 or (strip == 4 and is_bumper):
            return "trim"
        if strip == 8 and self.windows[0][0] < x < self.windows[-1][1]:
            return "glass" if any(a < x < b for a, b in self.windows) else "trim"
        if strip > 9 and self.cabin[0] < x < self.cabin[1]:
            return "glass"
        return "screen" if strip > 9 and self.cabin[2] < x < self.cabin[3] else "paint"


def body(style: Style) -> Mesh:
    """Return a shell with its lamps and its furniture."""
    mesh, (tail, *_, nose), w = Mesh(), style.belt, style.half_width
    arch = np.r_[-0.395, 0.39 * np.cos(np.linspace(0, np.pi, 11)), 0.395]
    ends = np.array([0, 0.03, 0.1, 0.25, 0.45])
    stations = [tail + ends, nose - ends, arch - style.wheelbase / 2, arch + style.wheelbase / 2]
    stations += [np.linspace(a, b, 4) for a, b in pairwise(style.cabin)]
    along = np.unique(np.round(np.concatenate([*stations, np.ravel(style.windows)]), 4))
    for side in (1, -1):
        sections = [np.array(style.section(x)) * (1, side, 1) for x in along]
        for (a, b), i in product(pairwise(sections), range(12)):
            corners = [a[i], a[i + 1], b[i + 1], b[i]]
            mesh.face(style.material(i, (a[0, 0] + b[0, 0]) / 2), corners[::side])
        mesh.face("paint", sections[0][::-side])
        mesh.face("paint", sections[-1][::side])

    eye, level = style.eye
    lamp, sill = min(style.belt[nose] - 0.09, 0.85), style.section(style.cabin[3])[8][2]
    mesh.box("trim", (nose, 0, lamp), (0.03, 2 * w - 0.36, 0.15))
    for x in (tail, nose):
        mesh.box("trim", (x, 0, 0.44), (0.12, 2 * w - 0.22, 0.2))
        mesh.box("white", (x, 0, 0.47), (0.13, 0.5, 0.11))
    mesh.box("trim", (style.cabin[3] - 0.17, 0, sill - 0.17), (0.5, 2 * w - 0.16, 0.4))
    mesh.box("seat", (eye - 0.95, 0, level - 0.55), (0.14, 2 * w - 0.6, 0.6), 0.3)
    for side in (1, -1):
        for y in (w - 0.28, w - 0.44):
            lens = [(0.065, 0), (0.06, 0.022), (0, 0.035)]
            mesh.turned("white", (nose, side * y, lamp), lens, 12, 0)
        mesh.box("amber", (nose, side * (w - 0.26), 0.47), (0.13, 0.18, 0.05))
        mesh.box("red", (tail, side * (w - 0.35), 0.72), (0.03, 0.38, 0.1))
        mesh.box("amber", (tail, side * (w - 0.35), 0.79), (0.03, 0.38, 0.04))
        mesh.box("trim", (style.cabin[3] - 0.3, side * (w + 0.05), sill + 0.08), (0.07, 0.19, 0.11))
        mesh.box("trim", (eye + 0.05, side * w, sill - 0.11), (0.14, 0.035, 0.025))
        mesh.box("seat", (eye + 0.1, side * 0.36, level - 0.78), (0.55, 0.48, 0.2))
        mesh.box("seat", (eye - 0.16, side * 0.36, level - 0.48), (0.12, 0.46, 0.62), 0.25)
        mesh.box("seat", (eye - 0.24, side * 0.36, level - 0.06), (0.09, 0.24, 0.16))
    return mesh


def rim() -> Mesh:
    """Return a rim with five spokes on either side, about y."""
    mesh = Mesh()
    lip = [(0.19, 0.07), (0.2, 0.1), (0.22, 0.1)]
    mesh.turned("metal", (0, 0, 0), [(r, -h) for r, h in lip] + lip[::-1], 24, 1)
    mesh.turned("trim", (0, 0, 0), [(0, -0.06), (0.2, -0.06), (0.2, 0.06), (0, 0.06)], 24, 1)
    for spoke, y in product(range(5), (-0.098, 0.098)):
        outline = [(0, 0), (0.07, -0.63), (0.205, -0.13), (0.205, 0.13), (0.07, 0.63)]
        polar = [(r, turn + 0.4 * np.pi * spoke) for r, turn in outline]
        mesh.face("metal", [(r * np.cos(turn), y, r * np.sin(turn)) for r, turn in polar])
    return mesh


def roadside() -> Mesh:
    """Return posts and trees along the road of circuit.xml."""
    text = (
        ElementTree.parse(HERE.parent / "parts/circuit.xml").findall(".//road")[0].attrib["points"]
    )
    points = np.array([point.split() for point in text.split(";")], float)
    lengths = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
    line = CubicSpline(lengths, points, bc_type="periodic")
    mesh, random = Mesh(), np.random.default_rng(1)

    def beside(s: float, offset: float) -> list[float]:
        return [*np.round(line(s) + offset * line(s, 1)[::-1] * (-1, 1), 1), 0]

    for s, side in product(np.arange(0, lengths[-1], 30), (-1, 1)):
        mesh.turned("white", beside(s, 7 * side), [(0.08, 0), (0.08, 1)], 3, 2)
        at, size = beside(s + random.uniform(0, 25), side * random.uniform(14, 45)), random.random()
        size = 0.8 + 0.7 * size
        mesh.turned("bark", at, size * np.array([(0.25, 0), (0.2, 2)]), 3, 2)
        if random.random() < 0.55:
            crown = [(2.1, 1.4), (0.8, 4.2), (1.5, 4.2), (0, 8)]
            mesh.turned("fir", at, size * np.array(crown), 6, 2)
        else:
            crown = [(0, 1.7), (2.2, 2.7), (2.5, 4.4), (1.4, 5.9), (0, 6.3)]
            mesh.turned("leaves", at, size * np.array(crown), 6, 2)
    return mesh


STYLES = {
    "saloon": Style(
        2.58,
        0.8,
        {-2.3: 0.86, -2.2: 0.93, -1.5: 0.95, 0.85: 0.9, 1.7: 0.83, 2.1: 0.73},
        (-1.6, -1.05, 0.25, 0.85),
        1.38,
        [(-1.25, -0.42), (-0.34, 0.72)],
        (-0.25, 1.19),
    ),
    "hatchback": Style(
        2.39,
        0.82,
        {-2.0: 0.88, -1.9: 0.95, 0.8: 0.9, 1.6: 0.82, 2.0: 0.7},
        (-1.85, -1.05, 0.2, 0.82),
        1.39,
        [(-1.35, -0.5), (-0.42, 0.7)],
        (-0.3, 1.19),
    ),
    "van": Style(
        2.47,
        0.9,
        {-2.2: 1.2, 2.0: 1.2, 2.2: 1.12, 2.3: 1.0},
        (-2.17, -1.95, 1.7, 2.15),
        1.93,
        [(-1.85, -0.65), (-0.55, 0.7), (0.82, 2.0)],
        (1.05, 1.6),
    ),
}

if __name__ == "__main__":
    for name, style in STYLES.items():
        body(style).save(name)
    rim().save("rim")
    roadside().save("roadside")
    entries = (f"newmtl {k}\nKd {r} {g} {b}\nd {d}\n" for k, (r, g, b, d) in MATERIALS.items())
    (HERE / "shapes.mtl").write_text("".join(entries))
