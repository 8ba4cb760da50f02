"""Values as `--set` and configs give them, read by the type of their variable."""

from __future__ import annotations

import math
import re
from typing import Any

from om2rt._description import Scalar, Variable
from om2rt._errors import Error

DEEPEST = 16  # dimensions of an array

_STRING = r'"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(rf"{_STRING}|[][{{}},;]|[^][{{}},;\s][^][{{}},;]*", re.DOTALL)
_NUMBER = re.compile(r"([-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)\s*(.*)")
TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


def parse_array(name: str, text: str, like: Variable) -> list[Any]:
    """Read {1,2}, {{1,2},{3,4}}, [1,2;3,4], [[1,2],[3,4]] or 1,2 into nested lists."""
    tokens = [token.strip() for token in _TOKEN.findall(text)]
    if tokens[:1] not in (["{"], ["["]):
        tokens = ["[", *tokens, "]"]
    tokens.reverse()
    malformed = Error(
        f"{name} is an array, and {text!r:.80} is not one. Write it as {{1,2,3}} or "
        "{{1,2},{3,4}}, in quotes so that the shell leaves it alone."
    )

    def value(depth: int) -> Any:
        token = tokens.pop() if tokens else ","
        if token in ("]", "}", ",", ";") or depth > DEEPEST:
            raise malformed
        if token not in ("[", "{"):
            return parse_scalar(name, token, like)
        closing = "]" if token == "[" else "}"
        rows: list[list[Any]] = [[]]
        while tokens[-1:] != [closing]:
            if rows[-1]:
                separator = tokens.pop() if tokens else ""
                if separator == ";" and closing == "]":
                    rows.append([])
                elif separator != ",":
                    raise malformed
            rows[-1].append(value(depth + 1))
        tokens.pop()
        return rows if rows[1:] else rows[0]

    array: list[Any] = value(0)
    if tokens:
        raise malformed
    if shape_of(array) is None:
        raise Error(f"The rows of {name} differ in length. Make them the same.")
    return array


def shape_of(value: Any) -> tuple[int, ...] | None:
    """Return the sizes of nested lists, or None if they are ragged."""
    if not isinstance(value, list):
        return ()
    inner, *others = {shape_of(item) for item in value} or {()}
    return None if others or inner is None else (len(value), *inner)


def parse_scalar(name: str, text: str, variable: Variable) -> Scalar:
    """Read one value."""
    word, kind = text.strip(), variable.type
    if kind == "String":
        return as_modifier(text)
    if kind == "Boolean":
        if word.lower() not in TRUTHS:
            raise Error(f"{name} is a Boolean, so it takes true or false, not {word!r:.80}.")
        return TRUTHS[word.lower()]

    match = _NUMBER.fullmatch(word)
    number, unit = (float(match[1]), match[2]) if match else (math.nan, "")
    if kind == "Enumeration" and re.fullmatch(r"[A-Za-z_'][^\n]*", word):
        return _literal(name, word, variable.literals)
    if kind != "Real":
        if not match or unit or not number.is_integer() or abs(number) > 2**63:
            wanted = "a whole number" if kind == "Integer" else "a literal or its number"
            raise Error(f"{name} is an {kind}, so it takes {wanted}, not {word!r:.80}.")
        return int(word) if re.fullmatch(r"[-+]?[0-9]{1,19}", word) else int(number)
    if unit[:1].isalpha() or unit[:1] in ("%", "\N{DEGREE SIGN}") or unit.startswith("1/"):
        return _converted(name, number, unit, variable.unit)
    if unit or not math.isfinite(number):
        hint = " Use a decimal point." if unit.startswith(",") else ""
        raise Error(f"{name} is a Real, so it takes a number, not {word!r:.80}.{hint}")
    return number


def _literal(name: str, word: str, literals: tuple[str, ...]) -> int | str:
    if not literals:
        return word  # only a build can look it up
    for number, literal in enumerate(literals, 1):
        if f".{word}".endswith(f".{literal}"):
            return number
    raise Error(f"{name} has no literal {word:.80}. It takes {', '.join(literals)}.")


def as_modifier(text: str) -> str:
    """Return a value for a build, which reads text by the type that it finds in the source."""
    if not re.fullmatch(_STRING, text.strip(), re.DOTALL):
        return text
    return re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), text.strip()[1:-1], flags=re.DOTALL)


def is_literal(text: str) -> bool:
    """Tell whether a value has only plain numbers, true and false."""
    words = re.split(r"[][{},;]", text.strip())
    numbers = (_NUMBER.fullmatch(w.strip()) for w in words if w.strip() not in ("", *TRUTHS))
    return all(number and not number[2] for number in numbers)


def _converted(name: str, number: float, unit: str, target: str) -> float:
    import numpy as np

    from om2rt._files.units import convert

    values = convert(np.array([number]), unit, target or "1")
    if values is None or not math.isfinite(values[0]):
        has = f"is in {target}" if target else "has no unit"
        raise Error(f"{name} {has}, and {number:g} {unit} cannot be converted to that.")
    return float(values[0])
