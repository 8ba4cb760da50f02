"""The mesh files that a scene names. The page reads their triangles."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from om2rt._errors import Error, nearest
from om2rt._files.text import read_text
from om2rt._scene.format import Scene, Shape

SUFFIXES = (".stl", ".obj", ".dae", ".dxf")
LARGEST = 128 << 20

_LIBRARY = re.compile(rb"^[ \t]*mtllib[ \t]+([^\r\n]+)", re.MULTILINE)
_HEAD = 1 << 16  # bytes of an OBJ file, in which it names its materials


def completed(shape: Shape) -> Shape:
    """Return a mesh with the colours of its materials, or refuse one that cannot be shown."""
    path = Path(shape.file)
    if path.suffix.lower() not in SUFFIXES:
        raise Error(f"{path} is not a mesh that om2rt shows. Save it as STL, OBJ or DAE.")
    if not os.path.isfile(path):
        hint = " Check its name."
        with contextlib.suppress(OSError, ValueError):
            hint = nearest(path.name, os.listdir(path.parent)) or hint
        raise Error(f"There is no mesh file {path}.{hint}")
    if path.stat().st_size > LARGEST:
        raise Error(f"{path} is larger than {LARGEST >> 20} MiB. Save it with fewer triangles.")
    return replace(shape, colors=_colors(path)) if path.suffix.lower() == ".obj" else shape


def keep_usable(scene: Scene, warn: Callable[[str], None]) -> None:
    """Complete the meshes of a model's scene. A model runs without one that cannot be shown."""
    shapes, problems = [], []
    for shape in scene.shapes:
        try:
            shapes.append(completed(shape) if shape.kind == "mesh" else shape)
        except Error as error:
            problems.append(f"The shape of {shape.name} is left out. {error}")
    if problems:
        warn(problems[0] + f" {len(problems) - 1} more are left out too." * (len(problems) > 1))
    scene.shapes = shapes


def material_files(mesh: Path) -> list[Path]:
    """Return the files that an OBJ file names for its materials."""
    if mesh.suffix.lower() != ".obj":
        return []
    with open(mesh, "rb") as file:
        names = _LIBRARY.findall(file.read(_HEAD).removeprefix(b"\xef\xbb\xbf"))
    return [mesh.parent / os.fsdecode(name.strip()).replace("\\", "/") for name in names]


def _colors(mesh: Path) -> dict[str, list[float]]:
    """Return the red, green, blue and opacity of each material that has a colour."""
    found: dict[str, list[float]] = {}
    for file in filter(os.path.isfile, material_files(mesh)):
        for block in re.split(r"(?m)^[ \t]*newmtl[ \t]+", read_text(file, "MTL", 16 << 20))[1:]:
            name, *lines = block.split("\n")
            rows = {words[0]: words[1:] for words in map(str.split, lines) if words}
            with contextlib.suppress(KeyError, ValueError):
                red, green, blue = map(float, rows["Kd"][:3])
                (opacity,) = map(float, rows.get("d", ["1"])[:1])
                found[name.strip()] = [max(0.0, min(1.0, x)) for x in (red, green, blue, opacity)]
    return found
