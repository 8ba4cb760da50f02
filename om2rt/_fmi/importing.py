"""Making a module of an FMU, or finding it in the cache. This needs neither omc nor a compiler."""

from __future__ import annotations

import os
from pathlib import Path

from om2rt import _system
from om2rt._build.cache import Entry
from om2rt._build.inputs import Inputs, files_under, stamp
from om2rt._build.options import Options
from om2rt._build.source import no_such_file
from om2rt._errors import Error
from om2rt._toolchain.settings import Progress

ADAPTER = _system.c_sources() / "lib" / "fmu_module.so"
PROCESS = ADAPTER.with_name("fmu_process")


def module_of(model: str, name: str | None, options: Options, progress: Progress | None) -> Path:
    """Return the folder, in the cache, of the module for the FMU at a path."""
    path = Path(os.path.expanduser(model))
    if not path.exists():
        raise Error(no_such_file(model, path))
    if name is not None:
        raise Error(f"An FMU holds one model, so {name[:200]} is one argument too many.")
    if options.freeze or options.keep:
        raise Error(f"{path} is compiled already, so it cannot be frozen. Leave that out.")

    package = Path(__file__).parent
    code = [*files_under(package), *files_under(package.parent / "_config")]
    code += map(str, (ADAPTER, PROCESS, package.parent / "_description.py"))
    stamps = [stamp(file).split()[:2] for file in code]
    entry = Entry([path.resolve(), options.parameters, options.interface, options.isolate, stamps])
    if module := entry.find(None):
        return module
    progress = progress or (lambda text: None)
    with entry.building(progress) as scratch:
        if module := entry.find(None):  # made while this one waited
            return module
        from om2rt._fmi.making import make_module

        inputs = Inputs()
        inputs.add_files([path.resolve()])
        return entry.store(make_module(path, inputs, options, scratch, progress), inputs, {})
