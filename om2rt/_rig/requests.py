"""From CONFIG or MODEL on a command line to the request for a plan."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path

from om2rt import _description
from om2rt._config import sample
from om2rt._config.schema import type_name
from om2rt._errors import Error
from om2rt._rig.plan import Request
from om2rt._scene.format import has_scene
from om2rt._simulation.model import open_model
from om2rt._simulation.opening import is_config as is_config
from om2rt._simulation.opening import is_module, open_for_settings


def is_system(target: str) -> bool:
    """Tell whether a file is meant as an SSP system."""
    return target.lower().endswith((".ssp", ".ssd")) and not os.path.isdir(target)


def resolve(
    target: str,
    name: str | None,
    asked: Request,
    progress: Callable[[str], None] | None,
    interface: str | None = None,
    isolate: bool = False,
) -> Request:
    """Return `asked` with its config: a file, a module's own, or a sample in memory."""
    path = Path(os.path.abspath(os.path.expanduser(target)))
    if is_config(target):
        if name:
            raise Error(f"A config takes no class, so {name} is one argument too many.")
        if interface or isolate:
            raise Error("In a config, interface and isolate are attributes of each FMU's <model>.")
        return dataclasses.replace(asked, file=path)
    options = {"interface": interface} if interface else {}
    options |= {"isolate": "true"} if isolate else {}
    if is_system(target):
        from om2rt._ssp.translation import config_for

        return _in_memory(asked, path.parent / path.stem, config_for(path, name, options))
    if is_module(str(path)) and not interface and not isolate:
        own = path / f"{type_name(_description.read(path).name)}.xml"
        if own.is_file() and not name:
            return dataclasses.replace(asked, file=own)

    opened = open_for_settings(
        lambda built_in: open_model(
            target,
            name,
            libraries=asked.libraries,
            parameters=built_in,
            progress=progress,
            interface=interface,
            isolate=isolate,
        ),
        asked.settings,
        is_source=not is_module(target),
        note=lambda text: None,
        refuse=lambda name, error: None,  # The config's check reports it.
    )
    description = opened.model._description
    folder = path.parent if path.exists() else Path.cwd()
    model = {"source": path.name if path.exists() else target} | ({"class": name} if name else {})
    libraries = [os.path.relpath(p, folder) for p in asked.libraries]
    model |= options
    text = sample.config(description, model, libraries, has_scene=has_scene(opened.model.path))
    return _in_memory(asked, folder / type_name(description.name), text)


def _in_memory(asked: Request, stem: Path, text: str) -> Request:
    """Give a config a name that no file has, under which the editor can save it."""
    files = (Path(f"{stem}{f'-{n}' if n > 1 else ''}.xml") for n in range(1, 10**6))
    file = next(file for file in files if not os.path.lexists(file))
    return dataclasses.replace(asked, file=file, texts={file: text})
