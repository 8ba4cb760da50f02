"""A user's module in C: compiling it if need be, and reading what it declares."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from om2rt import _core, _system
from om2rt._build import cmake, make_rules
from om2rt._build.inputs import stamp
from om2rt._config.reading import Node
from om2rt._description import Kind, Variable
from om2rt._errors import Error, nearest
from om2rt._rig.plan import Module, new_signal
from om2rt._simulation.module import C_TYPES, loadable
from om2rt._toolchain import settings
from om2rt._toolchain.tools import find_compiler


def make(name: str, node: Node) -> Module:
    """Make a module from a .c file or a shared library."""
    source = node.path("source")
    if not source.is_file():
        raise Error(f"There is no file {source}. Name a .c file or a shared library.")
    sources = [source, *_included(source)] if source.suffix == ".c" else [source]
    try:
        path = loadable(_compiled(sources) if source.suffix == ".c" else source)
        type_name, about, is_external, can_wait, can_stop, *tables = _core.Host.describe(path)
    except OSError as error:
        reason = error.strerror or str(error).rpartition(f"{source.name}: ")[2]
        raise Error(f"Cannot use {source}: {reason}. om2rt/module.h says what it needs.") from None

    inputs, outputs, parameters = tables
    names = [row[0] for row in inputs]
    signals = [_signal(row, "input") for row in inputs]
    masks = [_followed(row[0], row[7], names) for row in outputs]
    if is_external:  # It is asked for its outputs only once in a step.
        masks = [_followed("", " ".join(row[7] for row in outputs), names)] * len(outputs)
    signals += [_signal(row, "algebraic", mask) for row, mask in zip(outputs, masks, strict=True)]
    signals += [_signal(row, "parameter") for row in parameters]
    if can_wait and not is_external:
        raise Error(f"{source} has `wait`, so its flags must have OM2RT_MODULE_EXTERNAL. Add that.")
    return Module.of(
        name,
        node,
        os.fsdecode(path),
        signals,
        type_name=type_name or source.stem,
        description=about,
        is_external=bool(is_external),
        can_wait=bool(can_wait),
        takes_safe_values=bool(can_stop),
        sources=sources,
    )


def _included(source: Path) -> list[Path]:
    """Return the files that a source includes, apart from the system's. The compiler knows them."""
    headers = _system.c_sources() / "wrappers" / "include"
    words = [*find_compiler(), *settings.words("cflags"), "-O2", f"-I{headers}", "-w"]
    done, rule = _system.run([*words, "-MM", "-MT", "x", source])
    paths = make_rules.names_in(rule)[2:] if done else []
    return [Path(path) for path in paths if not Path(path).is_relative_to(headers)]


def _compiled(sources: list[Path]) -> Path:
    cmake.check_value(sources[0])
    folder = cmake.build_cached(
        "c-module",
        _system.c_sources() / "cmake" / "c_module",
        {"SOURCE:STRING": sources[0], "CMAKE_C_COMPILER_FORCED": "ON"},
        [(path, stamp(path)) for path in sources],
    )
    return folder / "module.so"


def _followed(output: str, through: str, inputs: list[str]) -> int:
    mask = 0
    for name in through.split():
        if name != "*" and name not in inputs:
            raise Error(
                f"Its output {output} follows {name}, which is no input.{nearest(name, inputs)}"
            )
        mask |= (1 << len(inputs)) - 1 if name == "*" else 1 << inputs.index(name)
    return mask


def _signal(row: _core._Signal, kind: Kind, follows: int = 0) -> Variable:
    name, unit, description, number, start, low, high, _ = row
    if not name:
        raise Error("One of its signals has no name. Check their counts.")
    if number not in range(4 if kind == "parameter" else 3):
        raise Error(f"Its signal {name} has a type that it cannot have. Only a parameter is text.")
    type_: Any = C_TYPES[number]
    more: dict[str, Any] = {"min": low, "max": high} if low < high else {}
    if type_ != "String":
        more["start"] = start
    return new_signal(
        name, kind, type_, unit=unit, description=description, _follows=follows, **more
    )
