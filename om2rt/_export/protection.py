"""Choosing what a protected export shows, and telling its owner what else is left in it."""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from om2rt._export import equations
from om2rt._export.subject import Subject
from om2rt._patterns import select
from om2rt._translate import concealment

if TYPE_CHECKING:
    from om2rt import Model

_MOST_LISTED = 12
_STRING = re.compile(r'/\*.*?\*/|^#.*?$|"((?:[^"\\\n]|\\.)*)"', re.DOTALL | re.MULTILINE)
# The calls whose texts are om2rt's own, once the model's messages are gone.
_OURS = re.compile(r"\bom2rt_(fault|throw|announce)\(.*|\.fingerprint = .*|_Static_assert.*")


def shown_names(model: Model, show: Sequence[str], hide: Sequence[str]) -> set[str]:
    """Return the inputs, the outputs and the kept parameters of a protected build, as chosen."""
    variables = model.variables.values()
    ports = [v.name for v in variables if v.output or v.kind == "input"]
    kept = [v.name for v in variables if v.kind == "parameter" and v.settable != "never"]
    return {*ports, *kept, *select(show, model.variables)} - {
        *select(hide, ports, "input or output")
    }


def texts_left(subject: Subject) -> list[str]:
    """Return the strings that the model computes with, such as the name of a table in a file."""
    shown = {subject.start_of(v) for v in subject.variables if v.type == "String"}
    found = {
        codecs.escape_decode(text.encode())[0].decode(errors="replace")
        for source in equations.c_files(subject).values()
        for text in _STRING.findall(_OURS.sub("", source))
    }
    known = {concealment.DIVISOR, "NoName", *shown, *subject.new_paths.values()}
    return sorted(text for text in found - known if re.search(r"[^\W\d]{2}", text))


def _listed(texts: Sequence[str]) -> str:
    listed = ", ".join(f'"{text[:60]}"' for text in texts[:_MOST_LISTED])
    return listed + f" and {len(texts) - _MOST_LISTED} more" * (len(texts) > _MOST_LISTED)


def report(subject: Subject) -> None:
    """Warn of all that protection has not hidden."""
    if texts := texts_left(subject):
        subject.warn(f"The model computes with these texts, so they can be read: {_listed(texts)}.")
    if subject.resources:
        subject.warn("The files that the model reads are renamed, but their contents can be read.")
    inside = (name.removeprefix("modelica_/") for name in equations.resource_files(subject))
    if named := sorted({name.partition("/")[2] for name in inside} - {""}):
        subject.warn(f"The model names a folder, whose files keep their names: {_listed(named)}.")
    if subject.sections.get("SHARED_FOLDER"):
        subject.warn(
            "The model's own shared libraries are carried as they are, with their symbols."
        )
