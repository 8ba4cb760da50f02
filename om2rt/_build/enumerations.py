"""The literals of each enumeration that a user can set, which omc's files leave out."""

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


def find_literals(workspace: Workspace, model: str, generated: Path) -> dict[str, list[str]]:
    """Return the literals by variable. omc goes over the model again only if there is any."""
    notes = (generated / f"{PREFIX}_info.json").read_text("utf-8", errors="replace")
    names = {json.loads(name, strict=False) for name in _LISTED.findall(notes)}
    if not names:
        return {}
    init = (generated / f"{PREFIX}_init.xml").read_text("utf-8", errors="replace")
    if names.isdisjoint(map(html.unescape, _CHANGEABLE.findall(init))):
        return {}
    text = "".join(workspace.call(f"instantiateModel({model})").strings())
    declarations = (each for group in flat.read_declarations(text).values() for _, each in group)
    return {each.name: each.literals for each in declarations if each.literals}


def with_literals(description: Description, literals: Mapping[str, list[str]]) -> Description:
    """Give each enumeration its literals, and their range unless it has bounds of its own."""

    def completed(variable: Variable) -> Variable:
        if not (own := literals.get(variable.name)):
            return variable
        low, high = variable.min or 1, variable.max or len(own)
        return dataclasses.replace(variable, literals=tuple(own), min=low, max=high)

    return dataclasses.replace(description, variables=tuple(map(completed, description.variables)))
