"""All the C that a model needs, in one flat folder that compiles with no option.

Only the parts of om2rt that the model reaches are taken. Their external names get the model's
name in front, so that several models link into one program.
"""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from om2rt import _system
from om2rt._export import users_c
from om2rt._export.subject import Subject

_FOLDERS = ("support", "instance", "solvers", "export")
# These are for a module under om2rt. export/ has what takes their places.
_NOT_EXPORTED = ("support/builtin_system.c", "support/builtin_files.c", "instance/system.c")
_INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)
_NOT_CODE = re.compile(r'/\*.*?\*/|"(?:[^"\\\n]|\\.)*"', re.DOTALL)
_NAME = re.compile(r"\b(?:om2rt_|Modelica)\w+")
# What starts at the margin, and is neither static nor only declared.
_DEFINITION = re.compile(
    r"^(?!static|typedef|extern|OM2RT_INLINE|#)(?=\w)[^;{}()=#]*?\b(\w+)(?:\([^;{}]*\) \{| =)",
    re.MULTILINE,
)
_METHOD = re.compile(r"^DEFINE_METHOD\((\w+),", re.MULTILINE)  # defines a solver
_DECLARATION = re.compile(r"^(?!static|OM2RT_INLINE|#)(?=\w)[^;{}#]*;", re.MULTILINE)


@dataclass
class Sources:
    files: dict[str, Path | bytes]  # by relative path
    compiled: list[str]  # those that are translation units
    libraries: list[str]  # what else must be linked: paths, or options such as -lz


@functools.cache
def _runtime() -> dict[str, str]:
    """Return om2rt's own C, by the path under which it is included."""
    root = _system.c_sources() / "wrappers"
    paths = {f"om2rt/{path.name}": path for path in (root / "include" / "om2rt").glob("*.h")}
    for folder in _FOLDERS:
        paths |= {f"{folder}/{path.name}": path for path in (root / folder).glob("*.[ch]")}
    return {
        name: paths[name].read_text("utf-8") for name in sorted(paths) if name not in _NOT_EXPORTED
    }


def _code(text: str) -> str:
    return _NOT_CODE.sub("", text)


def _resolve(include: str, inside: str) -> str | None:
    names = (f"{os.path.dirname(inside)}/{include}", include, f"support/{include}")
    return next((name for name in names if name in _runtime()), None)


def _reached(own: Iterable[str], roots: Sequence[str]) -> list[str]:
    """Return the files of om2rt that some texts need, beside the `roots`."""
    runtime = _runtime()
    homes = {
        symbol: name
        for name, text in runtime.items()
        if name.endswith(".c")
        for symbol in _defined(text)
    }
    reached = list(roots)
    pending = [("", text) for text in own] + [(name, runtime[name]) for name in roots]
    for name, text in pending:
        code = _DECLARATION.sub("", _code(text))
        needed = [_resolve(include, name) for include in _INCLUDE.findall(text)]
        for found in (*needed, *map(homes.get, _NAME.findall(code))):
            if found and found not in reached:
                reached.append(found)
                pending.append((found, runtime[found]))
    return reached


def _defined(text: str) -> list[str]:
    return _DEFINITION.findall(_code(text)) + ["om2rt_" + name for name in _METHOD.findall(text)]


def gather(
    subject: Subject, files: Mapping[str, str], roots: Sequence[str], scratch: Path
) -> Sources:
    """Return the folder for a model's `files`, and for the `roots` among om2rt's."""
    prefix = subject.identifier
    users = users_c.gather(subject, files.get("external.c"), scratch)
    own = dict(files)
    if users.external is not None:
        own["external.c"] = users.external
    texts = {name: _runtime()[name] for name in _reached(own.values(), roots)}
    flat = {name: "rt_" + name.removeprefix("om2rt/").replace("/", "_") for name in texts}
    flat |= {name: name if name.startswith(prefix + ".") else f"eq_{name}" for name in own}
    utilities = "support/ModelicaUtilities.h"
    flat[utilities] = os.path.basename(utilities)  # users' code knows it by that name

    def rewritten(name: str, text: str) -> bytes:
        def include(match: re.Match[str]) -> str:
            found = match[1] if name in own and match[1] in own else _resolve(match[1], name)
            return f'#include "{flat[found]}"' if found in flat else match[0]

        first = '#include "rt_names.h"\n' if name.endswith(".c") else ""
        return (first + _INCLUDE.sub(include, text)).encode(errors="surrogateescape")

    result: dict[str, Path | bytes] = {flat[n]: rewritten(n, t) for n, t in (texts | own).items()}
    declared = re.findall(
        r"^(?!typedef|#|[ }]).*?(\w+)(?:[(\[].*)?;$", own["model.h"], re.MULTILINE
    )
    symbols = {s for n, text in texts.items() if n.endswith(".c") for s in _defined(text)}
    symbols = {name for name in symbols if name.startswith("om2rt_")}
    symbols |= {*declared, "om2rt_module", "om2rt_fmu_contents"}
    if not users.libraries:  # A library calls them by their own names.
        symbols |= set(re.findall(r"\b(Modelica\w+)\(", texts.get(utilities, "")))
    lines = "".join(f"#define {name} {prefix}_{name}\n" for name in sorted(symbols))
    if "export/fmi2.c" in roots:  # FMI 2 asks this of the sources, and FMI 3 of the importer.
        lines += f"#ifndef FMI2_FUNCTION_PREFIX\n#define FMI2_FUNCTION_PREFIX {prefix}_\n#endif\n"
    result["rt_names.h"] = (
        "/* Written by om2rt: names that no other model in the same program has. */\n"
        f"#define OM2RT_EXPORTED 1\n{lines}"
    ).encode()
    compiled = sorted(name for name in result if name.endswith(".c"))
    return Sources(result | users.files, compiled + users.compiled, users.libraries)
