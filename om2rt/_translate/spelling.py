"""Values, names and messages as C text. Users' text always stays text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

from om2rt._description import Scalar
from om2rt._translate import tree as t
from om2rt._translate.graph import HOLE, Node
from om2rt._translate.maths import MATHS

_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "lt": "<", "le": "<=", "eq": "=="}
_OPERATORS |= {"and": "&&", "or": "||"}
_UNSAFE = re.compile(rb"[^ !#->@-\[\]-~]")


def c_string(text: str) -> str:
    """Return a string literal."""
    raw = _UNSAFE.sub(lambda match: b"\\%03o" % match[0][0], text.encode(errors="replace"))
    return '"' + raw.decode() + '"'


def c_constant(value: Scalar) -> str:
    """Return a constant that is safe as an operand."""
    if isinstance(value, str):
        return c_string(value)
    if isinstance(value, float) and not math.isfinite(value):
        return "NAN" if math.isnan(value) else "INFINITY" if value > 0 else "(-INFINITY)"
    if value == -(2**63) and isinstance(value, int):
        return "INT64_MIN"
    text = repr(value if isinstance(value, float) else int(value))
    return f"({text})" if text[0] == "-" else text


def c_name(text: str) -> str:
    """Return the letters and digits of a name, for use inside an identifier."""
    return re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")


def c_comment(text: str) -> str:
    """Return a comment of one line."""
    return "/* " + re.sub(r"[^ -~]|[*?\\]", " ", text)[:160] + " */"


def fill(template: str, operands: Iterable[str]) -> str:
    """Put an operand into each hole."""
    pieces = template.split(HOLE)
    return "".join(a + b for a, b in zip(pieces, [*operands, ""], strict=True))


def message_arguments(form: str) -> str:
    """Return the last arguments of a call that prints a format, with a hole for each value."""
    casts = {"s": "(const char *)", "d": "(long long)"}
    holes = [casts.get(part[-1], "(double)") + HOLE for part in t.split_format(form)[1::2]]
    return ", ".join([c_string(form), *holes])


def operation(node: Node, operands: list[str]) -> str:
    """Return a pure node, given the text of its operands."""
    op = node.op
    if op in _OPERATORS:
        return f"({operands[0]} {_OPERATORS[op]} {operands[1]})"
    if op in ("neg", "not"):
        return f"({'-' if op == 'neg' else '!'}{operands[0]})"
    if op == "maths":
        return f"{MATHS[node.value].spelling}({', '.join(map(bare, operands))})"
    if op == "select":
        return f"({operands[0]} ? {operands[1]} : {operands[2]})"
    if op == "convert":
        if node.type == "boolean":
            return f"({operands[0]} != 0)"
        if node.args[0].type == "real":
            return f"om2rt_whole({operands[0]})"
        return f"(({t.C_TYPES[node.type]}){operands[0]})"
    if op == "pick":
        index, *values = operands
        listed = f"({t.C_TYPES[node.type]}[]){{{', '.join(values)}}}"
        return f"({listed}[om2rt_within({index}, {len(values)})])"
    if op == "probe":
        return f"({operands[0]} > 0)"
    return fill(node.value[0], operands)


def bare(text: str) -> str:
    """Drop the brackets around a whole operand."""
    return text[1:-1] if text[0] == "(" else text
