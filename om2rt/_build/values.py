"""Users' values for parameters, as Modelica literals. Nothing else of theirs reaches omc."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from om2rt._build import syntax
from om2rt._build.options import MOST_DIMENSIONS, Scalar, Value
from om2rt._errors import Error, nearest
from om2rt._toolchain.session import quote, unescape

_LARGEST_INTEGER = 2**62
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


def parse_array(name: str, text: str) -> Value:
    """Read an array written as {1, 2}, [1, 2], {{1, 2}, {3, 4}} or [1, 2; 3, 4]."""
    problem = Error(f"Cannot read {text[:200]} as an array for {name}. Write it like {{1, 2, 3}}.")
    stack: list[list[list[Value]]] = [[[]]]  # the rows of each bracket that is open
    word = ""
    for token in syntax.tokens(text):
        if token in ",;]}" and word:
            stack[-1][-1].append(word)
            word = ""
        if token in "[{" and not word and len(stack) <= MOST_DIMENSIONS:
            stack.append([[]])
        elif token in "]}" and len(stack) > 1:
            rows = stack.pop()
            stack[-1][-1].append(list(rows) if len(rows) > 1 else rows[0])
        elif token == ";" and len(stack) > 1:
            stack[-1].append([])
        elif token in "[{]};" or (word and word[-1] not in "+-." and token != "."):
            raise problem
        elif token != ",":
            word += token
    if word or len(stack) > 1 or len(stack[0][0]) != 1:
        raise problem
    return _unquoted(stack[0][0][0])


def _unquoted(value: Value) -> Value:
    if isinstance(value, list):
        return [_unquoted(item) for item in value]
    return unescape(value[1:-1]) if isinstance(value, str) and value.startswith('"') else value


def shape(name: str, value: Value) -> tuple[int, ...]:
    """Return the dimensions of a value."""
    if not isinstance(value, list):
        return ()
    inner = {shape(name, item) for item in value}
    if len(inner) > 1:
        raise Error(f"The rows of the value for {name} differ in length.")
    return (len(value), *(inner.pop() if inner else ()))


def guess_type(value: Value) -> str:
    """Return the Modelica type that a value looks like."""
    if isinstance(value, list):
        types = set(map(guess_type, value))
        return types.pop() if len(types) == 1 else "Real"
    text = str(value).strip().lower()
    if text in ("true", "false"):
        return "Boolean"
    if _NUMBER.fullmatch(text):
        return "Integer" if text.lstrip("+-").isdigit() else "Real"
    return "String"


def literal(name: str, value: Scalar, type_name: str) -> str:
    """Return a value as a literal of the type Real, Integer, Boolean or String."""
    if type_name == "String":
        if not isinstance(value, str) or "\0" in value:
            raise Error(f"{name} is a String, so its value must be text, not {value!r}.")
        return quote(value)
    text = str(value).strip().lower()
    if type_name == "Boolean":
        if text not in ("true", "false", "1", "0", "1.0", "0.0"):
            raise Error(f"{name} is a Boolean, so its value must be true or false, not {value}.")
        return "true" if text[0] in "t1" else "false"
    number = float(text) if _NUMBER.fullmatch(text) else math.nan
    if not math.isfinite(number):
        raise Error(f"{name} needs a finite number, written like 2.5 or 1e-3, not {text[:200]}.")
    if type_name == "Real":
        return repr(number)
    if not number.is_integer() or abs(number) >= _LARGEST_INTEGER:
        raise Error(f"{name} is an Integer, and {text[:200]} is not a whole number in its range.")
    return str(int(text) if text.lstrip("+-").isdigit() else int(number))


def enumeration_literal(name: str, value: Scalar, literals: Sequence[str]) -> str:
    """Return the literal that a value means: its name, with or without the type, or its number."""
    text = str(value).strip()
    if _NUMBER.fullmatch(text):
        if float(text) in range(1, len(literals) + 1):
            return literals[int(float(text)) - 1]
    else:
        last = syntax.split_name(text)[-1:] if re.fullmatch(syntax.CLASS_NAME, text) else []
        for candidate in (*last, f"'{text}'"):
            if candidate in literals:
                return candidate
    raise Error(
        f"{name} is one of {', '.join(literals)}, and cannot be {text[:200]}."
        + nearest(text, literals)
    )
