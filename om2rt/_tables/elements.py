"""The points that a <lookup> element gives: by a file, as text, or by a formula."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from om2rt._config.reading import Node
from om2rt._description import Storage, Variable
from om2rt._errors import Error
from om2rt._files.signals import Floats
from om2rt._formulas.arrays import evaluate
from om2rt._formulas.parser import parse
from om2rt._tables.crg import read_crg
from om2rt._tables.image import read_image
from om2rt._tables.points import MOST_POINTS, Points, from_grid
from om2rt._tables.sheet import read_points
from om2rt._text_values import parse_array, shape_of

_ORIGINS = ("source", "points", "formula")
_UNITS = ("input-unit", "input2-unit", "unit")
_RANGE = re.compile(r"([^:]+):([^:]+):\s*([0-9]{1,9})\s*")
_SURFACES = {".crg": read_crg, ".png": read_image}
_PLAIN = Variable("points", "Real", "parameter", Storage("held", 0))


def points_of(node: Node, read: Callable[[Path], str]) -> Points | None:
    """Return an element's points, or None if it has none."""
    origins = [name for name in _ORIGINS if node[name] is not None]
    if len(origins) > 1:
        raise Error(f"A table has either {origins[0]} or {origins[1]}. Remove one.")
    for name, origin in (("column", "source"), ("range", "formula"), ("range2", "formula")):
        if node[name] and origins != [origin]:
            raise Error(f"{name} has no effect without {origin}. Remove it.")
    if not origins:
        return None
    if node["source"] and (reader := _SURFACES.get(node.path("source").suffix.lower())):
        for name in (name for name in ("column", "layout", *_UNITS) if node[name]):
            raise Error(
                f"{name} has no effect on an image or an OpenCRG file. Remove it; scale, stretch "
                "and stretch2 change their size."
            )
        if node["method"] in ("step", "spline", "monotone"):
            raise Error("An image or an OpenCRG file is always linear. Remove the method.")
        return Points.of_surface(reader(node.path("source")))
    subject, found = f"The table {node['name']}", ["", "", ""]
    if node["source"]:
        subject = str(path := node.path("source"))
        rows, found = read_points(path, read(path), node["layout"], node["column"])
    else:
        rows = _sampled(node) if node["formula"] else _listed(node["points"], node["layout"])
    if rows.shape[1] == 2 and node["input2-unit"]:
        raise Error("The table has one input, so input2-unit has no effect. Remove it.")
    names = _UNITS[::2] if rows.shape[1] == 2 else _UNITS
    given = [node[name] or unit for name, unit in zip(names, found, strict=False)]
    return Points.of(rows, given, subject)


def _listed(text: str, layout: str | None) -> Floats:
    value = parse_array("points", text, _PLAIN)
    cells = np.array(value, dtype=np.float64, ndmin=2)
    width = {"curve": (2,), "rows": (3,), None: (2, 3)}.get(layout)
    if len(shape_of(value) or ()) > 2 or (width and cells.shape[1] not in width):
        raise Error(
            "points takes a row for each point, such as [0, 0; 1, 2.5], with one or two inputs and "
            'the value. For a matrix with the inputs along its edges, add layout="grid".'
        )
    return cells if width else from_grid(cells)


def _axis(name: str, text: str) -> Floats:
    if not (found := _RANGE.fullmatch(text)) or not 2 <= int(found[3]) <= MOST_POINTS:
        raise Error(
            f"{name} takes the low end, the high end and a count from 2 to {MOST_POINTS}, such as "
            f"0:2*pi:50, not {text!r:.60}."
        )
    nothing: dict[str, float] = {}
    low, high = (float(evaluate(parse(end), nothing.__getitem__)) for end in found.groups()[:2])
    if not 0 < high - low < np.inf:
        raise Error(f"The low end of {name} must be less than its high end.")
    return np.linspace(low, high, int(found[3]))


def _sampled(node: Node) -> Floats:
    if not node["range"]:
        raise Error('A table from a formula needs the points of its input, as in range="0:10:50".')
    axes = [_axis(name, node[name]) for name in ("range", "range2") if node[name]]
    if len(axes[0]) * len(axes[-1]) ** (len(axes) - 1) > MOST_POINTS:
        raise Error(f"A table takes {MOST_POINTS} points at most. Lower the counts.")
    names = ("u",) if len(axes) == 1 else ("u1", "u2")
    inputs = {n: a.ravel() for n, a in zip(names, np.meshgrid(*axes, indexing="ij"), strict=True)}

    def value_of(name: str) -> Floats:
        if name not in inputs:
            raise Error(f"a table's formula has only {' and '.join(names)}, not {name[:200]}.")
        return inputs[name]

    values = evaluate(parse(node["formula"]), value_of)
    rows = np.stack(np.broadcast_arrays(*inputs.values(), values), axis=-1)
    for bad in rows[~np.isfinite(rows[:, -1])][:1]:
        place = " and ".join(f"{name} = {x:.9g}" for name, x in zip(names, bad, strict=False))
        raise Error(f"The formula has no finite value at {place}. Change it, or its range.")
    return rows
