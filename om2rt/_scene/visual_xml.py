"""The scene of a model of the standard library's MultiBody, from the file of omc's `-d=visxml`.

omc gives each number as a constant, or as the name of the shape's own variable.
"""

from __future__ import annotations

import math
import os
import re
import urllib.parse
from collections.abc import Callable, Mapping
from pathlib import Path

from lxml import etree

from om2rt._description import Variable
from om2rt._scene.format import KINDS, WORLD, Direction, Scene, Shape, Value, Values

SUFFIX = "_visual.xml"

_OWN_KINDS = {*KINDS[: KINDS.index("arrow")], "pipecylinder"}
_TEXT = re.compile(rb"(<(ident|type|cref)>)(.*?)(</\2>)")
_Y_UP = (0.0, 1.0, 0.0)
# By the numbers of the library's VectorQuantity: the length of an arrow for a value of 1.
_FORCE, _TORQUE = 1, 2
_ARROW_SCALES = {_FORCE: 1e-3, _TORQUE: 1e-3, 3: 0.1, 4: 0.1, 5: 0.1, 6: 0.1}
_ARROW_WIDTH = 0.02


class _Unknown(Exception):
    """A number that the module does not have."""


def parse(path: Path, resolve: Callable[[str], str]) -> etree._Element:
    """Return the file's root, with paths for its meshes' URIs. It is empty if there is no file."""
    data = path.read_bytes() if path.exists() else b"<visualization/>"
    # omc does not escape the names and the paths.
    data = _TEXT.sub(lambda found: found[1] + found[3].replace(b"<", b"&lt;") + found[4], data)
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    root = etree.fromstring(re.sub(rb"&(?!#?\w+;)", b"&amp;", data), parser)
    for element in root.iterfind("shape/type"):
        scheme, _, name = (element.text or "").strip().rpartition("://")
        if scheme.lower() == "modelica":
            element.text = resolve(f"modelica://{name}") or name
        elif scheme.lower() == "file":
            element.text = name if os.path.exists(name) else urllib.parse.unquote(name)
    return root


def names(root: etree._Element) -> list[str]:
    """Return the names of the shapes, the vectors and the surfaces."""
    return [_name(element) for element in root]


def read(
    root: etree._Element, variables: Mapping[str, Variable], warn: Callable[[str], None]
) -> Scene:
    """Return the shapes and the vectors."""
    scene = Scene(up=_up(variables))
    reader = _Reader(scene, variables)
    for element in sorted(root.iterchildren("shape", "vector"), key=_name):
        try:
            (reader.shape if element.tag == "shape" else reader.vector)(element)
        except _Unknown as unknown:
            warn(f"The shape {_name(element)} is left out: om2rt does not know its {unknown}.")
    return scene


def _name(element: etree._Element) -> str:
    return element.findtext("ident") or ""


def _up(variables: Mapping[str, Variable]) -> Direction:
    """Return the direction against gravity."""
    starts = [getattr(variables.get(f"world.n[{i}]"), "start", None) for i in (1, 2, 3)]
    numbers = tuple(0.0 - x for x in starts if isinstance(x, float))
    return numbers if len(numbers) == 3 and any(numbers) else _Y_UP


class _Reader:
    def __init__(self, scene: Scene, variables: Mapping[str, Variable]) -> None:
        self._scene, self._variables = scene, variables

    def _values(self, element: etree._Element, tag: str) -> Values:
        values: list[Value] = []
        for child in element.iterfind(f"{tag}/*"):
            text = (child.text or "").strip()
            try:
                known = child.tag == "cref" and text in self._variables
                values.append(text if known else float({"true": 1, "false": 0}.get(text, text)))
            except ValueError:
                raise _Unknown(f"{tag}, {text[:80]}") from None
        if not values or not all(isinstance(x, str) or math.isfinite(x) for x in values):
            raise _Unknown(tag)
        return tuple(values)

    def _at_first(self, element: etree._Element, tag: str) -> float:
        """Return a number that chooses what is drawn, and so cannot change."""
        (value,) = self._values(element, tag)
        if not isinstance(value, str):
            return value
        variable = self._variables[value]
        return float(self._variables.get(variable.alias_of or "", variable).start or 0)

    def _frame(self, element: etree._Element) -> int:
        to_body = self._values(element, "T")
        by = tuple(to_body[3 * column + row] for row in range(3) for column in range(3))
        position = self._values(element, "r")
        return self._scene.add_frame(WORLD, position, turn="matrix", by=by, name=_name(element))

    def shape(self, element: etree._Element) -> None:
        kind, file = (element.findtext("type") or "").strip(), ""
        size = tuple(self._values(element, tag)[0] for tag in ("length", "width", "height"))
        (extra,) = self._values(element, "extra")
        if kind not in _OWN_KINDS:
            if "." not in kind:
                raise _Unknown(f"type, {kind[:80]}")
            kind, file = "mesh", os.path.abspath(kind)
            size = size if self._at_first(element, "extra") else (1.0, 1.0, 1.0)
        axes = (*self._values(element, "lengthDir"), *self._values(element, "widthDir"))
        offset, color = self._values(element, "r_shape"), self._values(element, "color")
        frame = self._scene.add_frame(self._frame(element), offset, turn="axes", by=axes)
        self._scene.shapes.append(
            Shape(
                "pipe" if kind == "pipecylinder" else kind,
                frame,
                size,
                color,
                full=255.0,
                extra=extra,
                centred=kind == "mesh",
                file=file,
                name=_name(element),
            )
        )

    def vector(self, element: etree._Element) -> None:
        scene, color = self._scene, self._values(element, "color")
        scale = _ARROW_SCALES.get(int(self._at_first(element, "quantity")), 1.0)
        arrives = bool(self._at_first(element, "headAtOrigin"))
        heads = 1 + self._at_first(element, "twoHeadedArrow")
        coordinates, origin = self._values(element, "coordinates"), self._frame(element)
        other = scene.add_frame(origin, coordinates, scale=-scale if arrives else scale)
        frame = scene.aimed(other, origin) if arrives else scene.aimed(origin, other)
        size = (0.0, _ARROW_WIDTH, _ARROW_WIDTH)
        scene.shapes.append(
            Shape("arrow", frame, size, color, 255.0, 1.0, heads, False, True, name=_name(element))
        )
