"""What a protected build leaves out: messages, and the names and values that it need not have.

tmp2 = stringAppend("level is ", tmp1);  Raise("%s", tmp2)    becomes    Raise("an assertion...")
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from om2rt._errors import Error
from om2rt._patterns import select
from om2rt._translate import tree as t
from om2rt._translate.init_file import Declared, InitFile, Key

MESSAGES = {
    "fault": "an equation has no value, or an assertion in it has failed",
    "reject": "an assertion has failed",
    "warn": "an assertion warns",
    "terminate": "the model has ended the run",
}
DIVISOR = "hidden"
_MAKES_TEXT = re.compile(r".*(string_?[aA]ppend|_to_modelica_string\w*|om2rt_\w+_string)")


def listed(variables: Sequence[Declared], show: Sequence[str]) -> list[Declared]:
    """Return the variables that must still be computed and stored."""
    names = set(select(show, (variable.name for variable in variables)))
    names |= {v.name for v in variables if v.causality in ("input", "output")}
    names |= {v.alias_of for v in variables if v.name in names and v.alias_of}
    return [v for v in variables if v.name in names or v.role in ("Sta", "Par")]


def shown_slots(init: InitFile, show: Sequence[str]) -> set[Key]:
    """Return the slots whose values a user can read, even if they are constants."""
    names = set(select(show, init.by_name))
    variables = (v for v in init.variables if v.name in names or v.causality == "output")
    return {init.by_name.get(v.alias_of or v.name, v).key for v in variables}


def kept(variables: Sequence[Declared], keep: Sequence[str]) -> tuple[str, ...]:
    """Return the patterns, less those that name only inputs and outputs, which are shown anyway."""

    def matches(pattern: str, names: list[str]) -> bool:
        try:
            return bool(select([pattern], names))
        except Error:
            return False

    parameters = [v.name for v in variables if v.role == "Par"]
    ports = [v.name for v in variables if v.causality in ("input", "output")]
    return tuple(p for p in keep if matches(p, parameters) or not matches(p, ports))


def drop_unused_text(body: list[t.Stmt]) -> None:
    """Remove the statements that only make a string which nothing reads."""
    while True:
        items = list(t.walk(*body))
        uses = Counter(item.name for item in items if isinstance(item, t.Name))
        uses.subtract(filter(None, map(_text_target, items)))
        lists = [body]
        for item in items:
            values = (getattr(item, name) for name in getattr(item, "__slots__", ()))
            lists += (value for value in values if isinstance(value, list))
        dropped = False
        for statements in lists:
            for each in statements:
                is_unread = isinstance(each, t.Declare) and not uses[each.name]
                if isinstance(each, t.Declare) and is_unread and _is_text(each.value):
                    each.value, dropped = None, True
            live = [s for s in statements if not (name := _text_target(s)) or uses[name]]
            dropped |= len(live) < len(statements)
            statements[:] = live
        if not dropped:
            return


def _text_target(statement: object) -> str | None:
    match statement:
        case t.Do(t.Assign(t.Name(name), value)) if _is_text(value):
            return name
    return None


def _is_text(value: t.Expr | None) -> bool:
    if isinstance(value, t.Call):
        return value.kind not in ("function", "external") and bool(_MAKES_TEXT.match(value.name))
    return isinstance(value, t.Const) and isinstance(value.value, str)
