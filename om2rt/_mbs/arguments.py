"""Turning the arguments of a Mechanism's calls into parts, or into errors that say what fits."""

from __future__ import annotations

import re
import typing
from collections.abc import Mapping
from typing import Any, TypedDict

import sympy

from om2rt._errors import Error, nearest
from om2rt._mbs import given
from om2rt._mbs import parts as p
from om2rt._mbs.expressions import scalar, symbol


class Starts(TypedDict, total=False):
    """Each has a value for each freedom of the joint, or None for those that are left open."""

    q: Any  # the start, which is kept when loops are closed
    v: Any  # the speed at the start, likewise
    guess: Any  # a start near the pose that is meant, which loops may change
    limits: Any  # (low, high) of the slider in `om2rt view`


def symbols_of(name: str, size: tuple[int, ...]) -> Any:
    symbols = [symbol(each) for each in p.elements(name, size)]
    return sympy.ImmutableMatrix(size[0], len(symbols) // size[0], symbols) if size else symbols[0]


def as_frame(place: object, user: str) -> p.Frame:
    if isinstance(place, p.Body):
        return p.Frame(place.name)
    if not isinstance(place, p.Frame):
        raise Error(f"Give {user} a body, a frame or mechanism.world, not {place!r:.60}.")
    return place


def one_of(value: object, options: Any) -> Any:
    known = typing.get_args(options)
    if value not in known:
        hint = nearest(str(value), known) or f" There are {', '.join(known)}."
        raise Error(f"There is no kind {value!r:.60}.{hint}")
    return value


def as_number(value: object, what: str) -> float:
    if not isinstance(number := scalar(value, what), float):
        raise Error(f"{what} must be a number, not an expression.")
    return number


def as_range(value: object, user: str) -> tuple[float, float]:
    ends = [as_number(end, f"A range of {user}") for end in given.items(value) or ()]
    if len(ends) != 2 or not ends[0] < ends[1]:
        raise Error(f"A range of {user} must be (low, high), not {value!r:.60}.")
    return ends[0], ends[1]


def two_axes(axes: Any, user: str) -> list[Any]:
    found = re.findall(r"[-+]?\w", axes) if isinstance(axes, str) else given.items(axes)
    if found is None or len(found) != 2:
        raise Error(f'The universal joint {user} needs two axes, such as "xy".')
    return found


def as_move(move: Any, joint: str) -> p.Move:
    if isinstance(move, str):
        if move == "ball":
            return p.Move("ball")
        move = (move[:1], move[1:])
    pair = given.items(move)
    if pair is None or len(pair) != 2 or pair[0] not in ("T", "R"):
        raise Error(f'The moves of {joint} must be like "Tx Ry", or pairs like ("R", (0, 1, 1)).')
    return p.Move(pair[0], given.axis(pair[1], f"The axis of {joint}"))


def as_starts(joint: p.Joint, starts: Mapping[str, Any]) -> tuple[p.Start, ...]:
    count = len(p.freedom_kinds(joint))
    columns: dict[str, list[Any]] = {}
    for key, value in starts.items():
        if key not in Starts.__annotations__:
            raise Error(f"The joint {joint.name} takes q, v, guess and limits, but no {key}.")
        if value is None:
            continue
        values = given.items(value)
        if values is None or (key == "limits" and count == 1 and len(values) == 2):
            values = [value]
        if len(values) != count:
            raise Error(f"The {key} of {joint.name} needs {count} values, one for each freedom.")
        what = f"The {key} of {joint.name}"
        read: Any = {"guess": as_number, "limits": lambda x, _: as_range(x, joint.name)}.get(
            key, scalar
        )
        columns[key] = [None if each is None else read(each, what) for each in values]
    return tuple(
        p.Start(**{key: column[i] for key, column in columns.items() if column[i] is not None})
        for i in range(count)
    )


def applied(law: Any, x: Any, name: str) -> Any:
    try:
        return law(x)
    except TypeError as error:
        raise Error(
            f"The law of {name} fails on a symbol: {error}. It takes one argument, and must use "
            "SymPy's functions, with sympy.Piecewise in the place of if."
        ) from None
