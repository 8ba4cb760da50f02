"""Reading the vectors, rotations, inertias and units that users give."""

from __future__ import annotations

import functools
import re
from typing import Any, TypeAlias

import numpy as np
import sympy

from om2rt._errors import Error
from om2rt._mbs.expressions import Scalar, scalar

Vector: TypeAlias = tuple[Scalar, Scalar, Scalar]
Matrix: TypeAlias = tuple[Vector, Vector, Vector]

ORIGIN: Vector = (0.0, 0.0, 0.0)
IDENTITY: Matrix = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))

_SI = re.compile(r"((kg|rad|Pa|Hz|Nm|[msNJWAVK])(\^?-?\d)?|[1./*()])*")


def items(given: Any) -> list[Any] | None:
    """Return the elements of a sequence, an array or a matrix, or None for anything else."""
    if hasattr(given, "tolist") and hasattr(given, "shape") and len(given.shape):
        rows = given.tolist()
        is_column = len(given.shape) == 2 and 1 in given.shape
        return [x for row in rows for x in row] if is_column else list(rows)
    return list(given) if isinstance(given, list | tuple) else None


def vector(given: Any, what: str) -> Vector:
    found = items(given)
    if found is None or len(found) != 3:
        raise Error(f"{what} must have three components, such as (0, 0, 1), not {given!r:.60}.")
    x, y, z = (scalar(value, what) for value in found)
    return x, y, z


def matrix(given: Any, what: str) -> Matrix:
    rows = items(given)
    if rows is None or len(rows) != 3 or any(items(row) is None for row in rows):
        raise Error(f"{what} must be a 3 by 3 matrix. mbs.rotation makes one from angles.")
    x, y, z = (vector(row, f"Each row of {what[0].lower()}{what[1:]}") for row in rows)
    return x, y, z


def axis(given: Any, what: str) -> Vector:
    """Return the unit vector for "x", "-y" or components."""
    if isinstance(given, str):
        if not re.fullmatch("[-+]?[xyz]", given):
            raise Error(f'{what} must be "x", "y", "z", one with a minus, or three components.')
        given = [x * (-1 if given[0] == "-" else 1) for x in IDENTITY["xyz".index(given[-1])]]
    components = vector(given, what)
    square = sum(x * x for x in components)
    if square == 0:
        raise Error(f"{what} has no direction: all its components are zero.")
    return vector([x / square**0.5 + 0.0 for x in components], what)


def inertia(given: Any, what: str) -> Matrix:
    """Take one moment for all axes, three, a matrix, or xx, yy, zz, xy, xz, yz."""
    found = items(given)
    found = [given] * 3 if found is None else found
    if len(found) == 3 and items(found[0]) is not None:
        return matrix(found, what)
    if len(found) not in (3, 6):
        raise Error(f"{what} must be one moment, three, (xx, yy, zz, xy, xz, yz) or a matrix.")
    xx, yy, zz, xy, xz, yz = [*found, 0, 0, 0][:6]
    return matrix([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]], what)


def turned(rotation: Matrix, v: Vector) -> Vector:
    x, y, z = (_tidy(sum(_times(a, b) for a, b in zip(row, v, strict=True))) for row in rotation)
    return x, y, z


def product(a: Matrix, b: Matrix) -> Matrix:
    x, y, z = zip(*(turned(a, column) for column in zip(*b, strict=True)), strict=True)
    return matrix([[_snapped(value) for value in row] for row in (x, y, z)], "A rotation")


def _times(a: Scalar, b: Scalar) -> Scalar:
    """Multiply without leaving a factor of 1.0 in an expression."""
    return (int(a) if a in (0.0, 1.0, -1.0) else a) * (int(b) if b in (0.0, 1.0, -1.0) else b)


def _tidy(value: Scalar) -> Scalar:
    return scalar(value, "A frame")


def _snapped(value: Scalar) -> Scalar:
    """Make a quarter turn exact, since zeros and ones cost nothing."""
    is_whole = isinstance(value, float) and abs(value - round(value)) < 1e-15
    return float(round(value)) if is_whole else value


def rotation(*turns: Any) -> Matrix:
    """Return the matrix of turns, each about the axes that those before have reached.

    `rotation("z", yaw, "y", pitch, "x", roll)`. An axis may also be three components.
    """
    if len(turns) % 2:
        raise Error('A rotation takes an axis and an angle in turn: rotation("z", 0.1, "x", 0.2).')
    result = IDENTITY
    for about, by in zip(turns[::2], turns[1::2], strict=True):
        n, angle = axis(about, "The axis of a rotation"), scalar(by, "The angle of a rotation")
        maths = np if isinstance(angle, float) else sympy
        s, c = _snapped(maths.sin(angle)), _snapped(maths.cos(angle))
        cross = ((0, -n[2], n[1]), (n[2], 0, -n[0]), (-n[1], n[0], 0))
        rows = [
            [
                _times(_times(n[i], n[j]), 1 - c) + (c if i == j else _times(cross[i][j], s))
                for j in range(3)
            ]
            for i in range(3)
        ]
        result = product(result, matrix(rows, "A rotation"))
    return result


def colour(given: Any) -> tuple[float, float, float, float] | None:
    if given is None:
        return None
    from matplotlib.colors import to_rgba

    try:
        red, green, blue, opacity = map(float, to_rgba(given))
    except (ValueError, TypeError):
        raise Error(
            f'{given!r:.60} is no colour. Give a name, "#ff8000", or (red, green, blue) up to 1.'
        ) from None
    return red, green, blue, opacity


@functools.cache
def si_factor(unit: str) -> float | None:
    """Return what one of a unit is in SI units, or None if it is no such multiple."""
    if _SI.fullmatch(unit) and not re.search("m[A-Za-z]", unit):
        return 1.0
    from om2rt._files.units import _PLAIN, _normal, _registry

    try:
        if not _PLAIN.fullmatch(_normal(unit)):
            return None
        zero, one = _registry().Quantity(np.array([0.0, 1.0]), _normal(unit)).to_base_units().m
    except Exception:  # pint's parser lets many kinds through
        return None
    return float(one) if zero == 0 else None
