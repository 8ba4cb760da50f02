"""The number of literals of each enumeration that a user can set, which omc's files leave out."""

from __future__ import annotations

import dataclasses
import html
import json
import re
from collections.abc import Mapping
from pathlib import Path

from om2rt._build import flat
from om2rt._build.workspace import Workspace
from om2rt._description import Description, Variable
from om2rt._translate.request import PREFIX

_LISTED = re.compile(r'^("(?:[^"\\\n]|\\.)*+"):\{.*"type":"Enumeration"', re.MULTILINE)
_CHANGEABLE = re.compile(
    r'\bname = "([^"]*+)"[^<>]*?causality = "(?:input|parameter)" isValueChangeable = "true"'
)


def count_literals(workspace: Workspace, model: str, generated: Path) -> dict[str, int]:
    """Return the counts by variable. omc goes over the model again only if there is any."""
    notes = (generated / f"{PREFIX}_info.json").read_text("utf-8", errors="replace")
    names = {json.loads(name, strict=False) for name in _LISTED.findall(notes)}
    if not names:
        return {}
    init = (generated / f"{PREFIX}_init.xml").read_text("utf-8", errors="replace")
    if names.isdisjoint(map(html.unescape, _CHANGEABLE.findall(init))):
        return {}
    text = "".join(workspace.call(f"instantiateModel({model})").strings())
    declarations = (each for group in flat.read_declarations(text).values() for _, each in group)
    return {each.name: len(each.literals) for each in declarations if each.literals}


def with_bounds(description: Description, counts: Mapping[str, int]) -> Description:
    """Give each enumeration that has no `max` of its own that of its last literal."""

    def bounded(variable: Variable) -> Variable:
        if variable.name not in counts or variable.max is not None:
            return variable
        return dataclasses.replace(variable, min=variable.min or 1, max=counts[variable.name])

    return dataclasses.replace(description, variables=tuple(map(bounded, description.variables)))
