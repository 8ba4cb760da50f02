"""Choosing the class to build among those that are loaded."""

from __future__ import annotations

import re

from om2rt._build import syntax
from om2rt._build.source import Source
from om2rt._build.workspace import Workspace
from om2rt._errors import Error, nearest
from om2rt._toolchain.session import quote

_BUILDABLE = ("model", "block", "class")
_LISTED = 12


def choose_class(workspace: Workspace, source: Source) -> str:
    """Return the full name of the model that a source means."""
    outermost = _outermost(workspace, source)
    if source.name:
        name = _complete(workspace, source, source.name, outermost)
    else:
        name = _default(workspace, source, outermost)
    kind = workspace.restriction(name)
    if kind == "package":
        models = _models(workspace, workspace.class_names(name, recursive=True))
        if len(models) != 1 or source.name:
            raise Error(f"{name} is a package. {_offer(workspace, models)}")
        return models[0]
    if kind not in _BUILDABLE:
        raise Error(f"{name} is a {kind}, and only a model or a block can be built.")
    if workspace.call(f"isPartial({name})").ok:
        raise Error(f"{name} is partial. Build a model that extends it.")
    return name


def _outermost(workspace: Workspace, source: Source) -> list[str]:
    """Return the classes at the top of the user's file."""
    if not source.file:
        return []
    header = syntax.read_header(source.file, name_only=True)
    if source.file != source.root or source.file.name == "package.mo":
        return [".".join([*header.within, header.name])]
    reply = workspace.call(f"parseFile({quote(workspace.loaded_as[source.file])})")
    return sorted(re.findall(syntax.CLASS_NAME, reply.value))


def _complete(workspace: Workspace, source: Source, name: str, outermost: list[str]) -> str:
    for candidate in (name, *(f"{outer}.{name}" for outer in outermost)):
        if workspace.restriction(candidate):
            return candidate
    inside = [n for outer in outermost for n in workspace.class_names(outer, recursive=True)]
    endings = [n for n in dict.fromkeys(outermost + inside) if n.endswith(f".{name}")]
    if len(endings) == 1:
        return endings[0]
    if endings:
        raise Error(f"{name} could mean several classes. {_offer(workspace, endings)}")
    by_last = {syntax.split_name(n)[-1]: n for n in outermost + inside}
    near = nearest(name, by_last) if "." not in name else workspace.suggest(name)
    near = near or nearest(name, outermost + inside)
    if not near and source.file:
        near = " " + _offer(workspace, _models(workspace, list(dict.fromkeys(outermost + inside))))
    place = source.file or workspace.libraries[source.library].path
    raise Error(f"There is no class {name} in {place}.{near}")


def _default(workspace: Workspace, source: Source, outermost: list[str]) -> str:
    if len(outermost) == 1:
        return outermost[0]
    models = _models(workspace, outermost)
    stem = source.file.stem if source.file else ""
    chosen = [name for name in models if syntax.split_name(name)[-1] == stem] or models
    if not chosen:
        inside = [n for outer in outermost for n in workspace.class_names(outer, recursive=True)]
        chosen = _models(workspace, inside)
    if len(chosen) == 1:
        return chosen[0]
    holds = "several models" if chosen else "no model"
    raise Error(
        f"{source.file} holds {holds}. {_offer(workspace, chosen) if chosen else ''}".strip()
    )


def _passing(workspace: Workspace, test: str, names: list[str]) -> list[str]:
    if not names:
        return []
    answers = workspace.call(";".join(f"{test}({name})" for name in names)).value.split()
    return [name for name, answer in zip(names, answers, strict=False) if answer == "true"]


def _models(workspace: Workspace, names: list[str]) -> list[str]:
    models = {*_passing(workspace, "isModel", names), *_passing(workspace, "isBlock", names)}
    ordered = [name for name in names if name in models]
    partial = set(_passing(workspace, "isPartial", ordered))
    return [name for name in ordered if name not in partial]


def _offer(workspace: Workspace, models: list[str]) -> str:
    if not models:
        return "It holds no model."
    if len(models) > _LISTED:
        models = _passing(workspace, "isExperiment", models) or models
    models = sorted(models)
    more = f" and {len(models) - _LISTED} more" if len(models) > _LISTED else ""
    return f"Name the one to build: {', '.join(models[:_LISTED])}{more}."
