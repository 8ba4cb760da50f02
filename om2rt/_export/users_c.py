"""The external C of a model: the files that it includes, and the libraries that it really uses."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from om2rt import _system
from om2rt._build import make_rules
from om2rt._build.externals import STANDARD
from om2rt._errors import Error
from om2rt._export.subject import Subject
from om2rt._toolchain import settings
from om2rt._toolchain.elf import needs_of
from om2rt._toolchain.tools import find_compiler

FOLDER = "external"
_INCLUDE = re.compile(r'^([ \t]*#[ \t]*include[ \t]*)(?:"([^"\n]+)"|<([^>\n]+)>)', re.MULTILINE)
_UTILITIES = "ModelicaUtilities.h"


@dataclass
class UsersC:
    external: str | None = None  # external.c, with its includes pointing into FOLDER
    files: dict[str, Path | bytes] = field(default_factory=dict)
    compiled: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)


def _compile(subject: Subject, words: Sequence[str | Path], scratch: Path) -> None:
    folders = [f"-I{folder}" for folder in subject.sections.get("INCLUDE_DIRECTORIES", ())]
    support = _system.c_sources() / "wrappers" / "support"
    command = [*find_compiler(), *settings.words("cflags"), "-w", *folders, f"-idirafter{support}"]
    done, output = _system.run([*command, *words], folder=scratch)
    if not done:
        raise Error(
            f"Cannot compile the external C of {subject.name}:\n{output[:3000]}\n"
            "Its files must be where they were when the model was built."
        )


def _included(subject: Subject, source: Path, scratch: Path) -> list[Path]:
    _compile(subject, ["-MM", "-MF", "included", source], scratch)
    names = make_rules.names_in(os.fsdecode((scratch / "included").read_bytes()))
    paths = (Path(os.path.normpath(name)) for name in names if os.path.isabs(name))
    return [path for path in paths if path != source and path.name != _UTILITIES]


def _used_libraries(subject: Subject, sources: Sequence[Path], scratch: Path) -> list[str]:
    names = [name for name in subject.libraries if name != "-lpthread"]
    if not names:
        return []
    options = ["-shared", "-fPIC", "-o", "trial.so", "-Wl,--as-needed,-Map=trial.map"]
    _compile(subject, [*options, *sources, "-Wl,--start-group", *names, "-Wl,--end-group"], scratch)
    members = (scratch / "trial.map").read_text(errors="replace")
    shared = set(map(_stem, needs_of(scratch / "trial.so").names))

    def is_used(name: str) -> bool:
        if name.endswith(".o") or f"{name}(" in members:
            return True
        if name.startswith("-l"):
            return f"lib{name[2:]}" in shared or f"lib{name[2:]}.a(" in members
        return not shared.isdisjoint([_stem(name), _stem(os.path.realpath(name))])

    return list(filter(is_used, names))


def _stem(path: str) -> str:
    """Return a library's name with no version, as in libopenblas for libopenblasp-r0.3.so."""
    return re.sub(r"(p-r[0-9.]+)?\.so.*", "", os.path.basename(path))


def gather(subject: Subject, external: str | None, scratch: Path) -> UsersC:
    """Copy what external.c needs. The standard library's C is taken as source where it has that."""
    if external is None:
        return UsersC()
    main = scratch / "external.c"
    main.write_bytes(external.encode(errors="surrogateescape"))
    paths = _included(subject, main, scratch)
    libraries = _used_libraries(subject, [main], scratch)
    units = []
    if any(Path(name).stem.removeprefix("lib") in STANDARD for name in libraries):
        headers = [path for path in paths if re.fullmatch(r"Modelica\w+\.h", path.name)]
        calls = [
            h for h in headers if re.search(rf"\b{h.stem}_\w+\(om2rt_|\b{h.stem}_\w+\(\)", external)
        ]
        units = [unit for header in calls if (unit := header.with_suffix(".c")).is_file()]
        libraries = _used_libraries(subject, [main, *units], scratch)
        paths += [path for unit in units for path in (unit, *_included(subject, unit, scratch))]

    top = os.path.commonpath([path.parent for path in paths]) if paths else ""
    places = {path: f"{FOLDER}/{os.path.relpath(path, top)}" for path in paths}
    folders = [Path(folder) for folder in subject.sections.get("INCLUDE_DIRECTORIES", ())]

    def rewritten(text: str, origin: Path, place: str) -> str:
        def relative(name: str) -> str:
            return os.path.relpath(name, os.path.dirname(place) or ".")

        def include(match: re.Match[str]) -> str:
            name = match[2] or match[3]
            candidates = (Path(os.path.normpath(f / name)) for f in (origin.parent, *folders))
            found = next((places[path] for path in candidates if path in places), None)
            found = _UTILITIES if os.path.basename(name) == _UTILITIES else found
            return f'{match[1]}"{relative(found)}"' if found else match[0]

        first = f'#include "{relative("rt_names.h")}"\n' if origin in units else ""
        return first + _INCLUDE.sub(include, text)

    files: dict[str, Path | bytes] = {
        place: os.fsencode(rewritten(os.fsdecode(path.read_bytes()), path, place))
        for path, place in places.items()
    }
    compiled = [places[unit] for unit in units]
    return UsersC(rewritten(external, main, "external.c"), files, compiled, libraries)
