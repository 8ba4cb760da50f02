"""Descriptions as JSON. Reading one runs no code."""

from __future__ import annotations

import dataclasses
import functools
import json
import os
import types
import typing
from pathlib import Path
from typing import Any

import sympy

from om2rt._errors import Error, nearest
from om2rt._files.atomic import StrPath, replacing
from om2rt._files.text import read_text
from om2rt._mbs import expressions, given
from om2rt._mbs import parts as p
from om2rt._mbs.description import Description

FORMAT, VERSION = "om2rt-mechanism", 1
EXPERIMENT = ("stop", "interval", "tolerance")
_LARGEST = 32 * 2**20
_KINDS = {kind.__name__.lower(): kind for kind in typing.get_args(p.Part)}
_CONDITIONS = ("<", "<=", ">", ">=", "and", "or", "not")
_COUNTS = {"pow": 2, "atan2": 2, "step": 2, "case": 2, "<": 2, "<=": 2, ">": 2, ">=": 2}
_ANY_COUNT = ("+", "*", "min", "max", "table", "cases", "and", "or")


def save(description: Description, path: StrPath) -> None:
    head = {
        "format": FORMAT,
        "version": VERSION,
        "name": description.name,
        "description": description.description,
        "gravity": _plain(description.gravity),
        "experiment": description.experiment,
    }
    lines = []
    for part in description.parts:
        if isinstance(part, p.Shape) and part.file:
            file = os.path.relpath(part.file, Path(path).absolute().parent)
            part = dataclasses.replace(part, file=file)
        lines.append(json.dumps({"part": type(part).__name__.lower(), **_plain(part)}))
    text = json.dumps(head)[:-1] + ', "parts": [\n' + ",\n".join(lines) + "\n]}\n"
    with replacing(path) as stream:
        stream.write(text.encode())


def _plain(item: Any) -> Any:
    if dataclasses.is_dataclass(item):
        values = ((field, getattr(item, field.name)) for field in dataclasses.fields(item))
        return {field.name: _plain(value) for field, value in values if value != field.default}
    if isinstance(item, tuple):
        return list(map(_plain, item))
    if not isinstance(item, sympy.Basic):
        return item
    if item.is_Symbol:
        return item.name
    if item.args:
        return [expressions.NAMES[type(item)], *map(_plain, item.args)]
    if not isinstance(item, sympy.Expr):
        return bool(item)
    return int(item) if item.is_Integer else float(item)


def load(path: StrPath, description: typing.Callable[[str, Any, str], Description]) -> Any:
    """Read a file into a description of the given class."""
    try:
        data = json.loads(read_text(path, "JSON", _LARGEST))
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise Error(f"{path} is not valid JSON: {cause}. Save the mechanism again.") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise Error(f"{path} holds no mechanism. Give a file that Mechanism.save has written.")
    if type(data.get("version")) is not int:
        raise Error(f"{path} needs a version that is a whole number, such as {VERSION}.")
    if data["version"] != VERSION:
        raise Error(
            f"{path} has version {data['version']!r:.20} of the format, and this om2rt reads "
            f"version {VERSION}. Update om2rt."
        )
    place = "its head"
    try:
        gravity = _read(given.Vector, data.get("gravity"), "gravity")
        text = _read(str, data.get("description", ""), "description")
        result = description(_read(str, data.get("name"), "name"), gravity, text)
        for key, value in _read(dict, data.get("experiment", {}), "experiment").items():
            if key not in EXPERIMENT or not _read(float, value, key) > 0:
                raise Error(f"The experiment takes {', '.join(EXPERIMENT)}, each above zero.")
            result.experiment[key] = float(value)
        for number, entry in enumerate(_read(list, data.get("parts"), "parts"), 1):
            place = f"part {number}"
            fields = dict(_read(dict, entry, "A part"))
            kind = _KINDS[_read(typing.Literal[tuple(_KINDS)], fields.pop("part", None), "part")]
            part = _read(kind, fields, "A part")
            if isinstance(part, p.Shape) and part.file:
                file = os.path.abspath(Path(path).parent / part.file)
                part = dataclasses.replace(part, file=file)
            result.add(part)
    except Error as error:
        raise Error(f"{path}, {place}: {error}") from None
    return result


@functools.cache
def _hints(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind)


def _read(kind: Any, data: Any, what: str) -> Any:
    """Turn JSON into a value of a type from `parts`."""
    origin, options = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any:
        return expressions.scalar(_expression(data, what, "number", 0), what)
    if origin in (typing.Union, types.UnionType):
        if data is None and types.NoneType in options:
            return None
        fitting = (o for o in options if _fits(o, data))
        return _read(next(fitting, options[0]), data, what)
    if origin is typing.Literal:
        if data not in options:
            raise Error(f"{what} must be one of {', '.join(options)}, not {data!r:.60}.")
        return data
    if origin is tuple:
        values = _read(list, data, what)
        options = options[:1] * len(values) if options[-1] is ... else options
        if len(values) != len(options):
            raise Error(f"{what} must have {len(options)} values, not {len(values)}.")
        return tuple(_read(o, value, what) for o, value in zip(options, values, strict=True))
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        hints = _hints(kind)
        for key in _read(dict, data, what).keys() - hints.keys():
            raise Error(f"{what} has the unknown key {key[:60]!r}.{nearest(key, hints)}")
        for field in dataclasses.fields(kind):
            if field.default is dataclasses.MISSING and field.name not in data:
                raise Error(f"{what} lacks {field.name}.")
        return kind(**{key: _read(hints[key], value, key) for key, value in data.items()})
    if kind is float and type(data) in (int, float):
        return expressions.scalar(data, what)
    if type(data) is not kind:
        raise Error(f"{what} must be of the type {kind.__name__}, not {data!r:.60}.")
    return data


def _fits(kind: Any, data: Any) -> bool:
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        return isinstance(data, dict) and data.keys() <= _hints(kind).keys()
    return kind is type(data)


def _expression(data: Any, what: str, role: str, depth: int) -> Any:
    """Read a number, a condition or a case, as `role` says."""
    if depth > expressions.DEEPEST:
        raise Error(f"{what} is nested over {expressions.DEEPEST} deep.")
    if role == "number" and type(data) in (int, float):
        number = expressions.scalar(data, what)
        return sympy.Integer(data) if type(data) is int else sympy.Float(number)
    if role == "number" and isinstance(data, str):
        return expressions.symbol(data)
    if role == "condition" and isinstance(data, bool):
        return sympy.sympify(data)
    name = data[0] if isinstance(data, list) and data and isinstance(data[0], str) else ""
    gives = "condition" if name in _CONDITIONS else "case" if name == "case" else "number"
    if name not in expressions.OPERATORS or gives != role:
        raise Error(f"{what} has {data!r:.60} where a {role} belongs.")
    count = len(data) - 1
    if not count or (name not in _ANY_COUNT and count != _COUNTS.get(name, 1)):
        raise Error(f"{what} gives {name} the wrong number of arguments.")
    inner = "case" if name == "cases" else "condition" if name in _CONDITIONS[4:] else "number"
    roles = ["number", "condition"] if name == "case" else [inner] * count
    args = [_expression(a, what, r, depth + 1) for a, r in zip(data[1:], roles, strict=True)]
    try:
        # Unevaluated, so that no file can set SymPy a long sum.
        return expressions.OPERATORS[name](*args, **{} if name == "case" else {"evaluate": False})
    except (TypeError, ValueError):
        raise Error(f"{what} gives {name} arguments that it cannot take.") from None
