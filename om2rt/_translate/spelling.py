"""Values, names and messages as C text. Users' text always stays text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

from om2rt._description import Scalar
from om2rt._translate import tree as t
from om2rt._translate.graph import HOLE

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
