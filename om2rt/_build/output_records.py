"""The fields of a model's `output` records, which omc does not mark as outputs."""

from __future__ import annotations

import html
import os
import re
from pathlib import Path

from om2rt._build.syntax import CLASS_NAME, IDENTIFIER
from om2rt._build.workspace import Workspace
from om2rt._translate.request import PREFIX

_LOCAL = re.compile(r'(\bname = "([^"]*+)"[^<>]*?causality = )"local"')
_OWNER = re.compile(rf"({IDENTIFIER})(?:\[[^]]*\])?\.")
_OF_A_CLASS = re.compile(r"\boutput\s+(?!(?:Real|Integer|Boolean|String)\b)")
# In a reply to getComponents: the name, the description, and seven more before the direction.
_OUTPUT = re.compile(
    rf',\s*({IDENTIFIER}),\s*"(?:[^"\\]|\\.)*+",\s*"public"(?:,\s*"?\w+"?){{6}},\s*"output"'
)


def _declared(workspace: Workspace, model: str) -> set[str]:
    """Return the outputs of a class and of its ancestors, at least those that may be records."""
    found: set[str] = set()
    classes = [model]
    for name in classes:
        text = workspace.call(f"list({name})").value
        if _OF_A_CLASS.search(text):
            found.update(_OUTPUT.findall(workspace.call(f"getComponents({name})").value))
        bases = workspace.call(f"getInheritedClasses({name})").value
        classes += (base for base in re.findall(CLASS_NAME, bases) if base not in classes)
    return found


def mark(workspace: Workspace, model: str, generated: Path) -> None:
    """Correct the init file."""
    path = generated / f"{PREFIX}_init.xml"
    text = os.fsdecode(path.read_bytes())

    def owner(found: re.Match[str]) -> str | None:
        start = _OWNER.match(html.unescape(found[2]))
        return start and start[1]

    if any(map(owner, _LOCAL.finditer(text))) and (outputs := _declared(workspace, model)):
        text = _LOCAL.sub(lambda m: f'{m[1]}"output"' if owner(m) in outputs else m[0], text)
        path.write_bytes(os.fsencode(text))
