"""omc's C for `pre` of a whole array reads the array itself. Its notes have the true equation."""

from __future__ import annotations

import re

from om2rt._errors import Error
from om2rt._translate import tree as t
from om2rt._translate.init_file import InitFile
from om2rt._translate.layout import VARIABLES

_WHOLE_PRE = re.compile(r"\bpre\(([^()]*[^()\]])\)")
_LEFT_SIDE = re.compile(r"(?m)(?:^|(?<=;))[^;\n]*?:=")


def restore_pre(init: InitFile, site: t.Site, text: str, body: list[t.Stmt]) -> None:
    """Turn those views of an array into views of its `pre` that the Modelica text has so."""
    names = set(_WHOLE_PRE.findall(text))
    if not names:
        return
    read = _LEFT_SIDE.sub("", text)
    for name, views in _read_views(init, body).items():
        if name not in names:
            continue
        mention = rf"(\bpre\()?(?<![\w.]){re.escape(name)}(?![\w.]|\[[^]:{{]*\])"
        in_pre = [bool(found) for found in re.findall(mention, read)]
        if len(set(in_pre)) == 1:
            in_pre = in_pre[:1] * len(views)
        if len(in_pre) != len(views):
            raise Error(
                f"omc confuses pre({name}) with {name} in {site}. Give pre({name}) to a variable "
                "of its own in another equation, and use that."
            )
        for view, is_pre in zip(views, in_pre, strict=True):
            if is_pre and view.area in VARIABLES:
                view.area += "_pre"


def _read_views(init: InitFile, body: list[t.Stmt]) -> dict[str, list[t.Slot]]:
    """Return, by name and in their order, the whole arrays that are not the target of a result."""
    calls = [item for item in t.walk(*body) if isinstance(item, t.Call)]
    results = [a for call in calls if call.kind == "function" for a in call.arguments]
    results += [t.Unary("&", c.arguments[1]) for c in calls if c.name.endswith("_copy_data")]
    results += [c.arguments[1] for c in calls if c.name.startswith("indexed_assign")]
    views: dict[str, list[t.Slot]] = {}
    for call in calls:
        match call.arguments:
            case [view, t.Unary("&", t.Slot(area, index, _, t.Const(0)) as slot), *_]:
                if area.removesuffix("_pre") in VARIABLES and view not in results:
                    name = init.stored[area.removesuffix("_pre"), index].name
                    views.setdefault(name.rpartition("[")[0], []).append(slot)
    return views
