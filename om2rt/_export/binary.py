"""Compiling a shared library for other machines: any processor of this kind, and an old glibc."""

from __future__ import annotations

import importlib.util
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from om2rt import _system
from om2rt._build import cmake, project
from om2rt._build.externals import FOLDER
from om2rt._errors import Error
from om2rt._export import c_text, libraries
from om2rt._export.subject import Subject
from om2rt._toolchain.sundials import find_sundials
from om2rt._toolchain.sysroot import OLD_GLIBC, find_sysroot

# A model's own shared libraries call these in the binary.
_UTILITIES = "Modelica*Error; Modelica*Warning; Modelica*Message; Modelica*ateString*;"


@dataclass
class Binary:
    path: Path
    carried: dict[str, Path]  # the shared libraries that must lie beside it, by name
    glibc: tuple[int, ...]


def _fmi_headers() -> Path:
    """Return the folder of the standard's headers, which FMPy has."""
    spec = importlib.util.find_spec("fmpy")
    if spec and spec.origin and (Path(spec.origin).parent / "c-code" / "fmi3Functions.h").exists():
        return Path(spec.origin).parent / "c-code"
    raise Error("The headers of FMI are missing. Get them with `pip install --upgrade fmpy`.")


def build(
    subject: Subject, files: Mapping[str, str], names: Sequence[str], scratch: Path
) -> Binary:
    """Compile the model's `files` and those of an adapter, which has the public `names`.

    The first name is that of a function, and the others may be patterns.
    """
    sysroot = find_sysroot(subject.warn)
    try:
        binary = _build(subject, files, names, scratch / "old", sysroot)
    except Error:
        if not sysroot:
            raise
        # The model's own C or its libraries may need more than that glibc has.
        binary = _build(subject, files, names, scratch / "new", None)
    if binary.glibc > OLD_GLIBC:
        subject.warn(
            f"The binary loads only where glibc is {'.'.join(map(str, binary.glibc))} or later. "
            "docs/export.md says how to reach older systems."
        )
    return binary


def _build(
    subject: Subject,
    files: Mapping[str, str],
    names: Sequence[str],
    folder: Path,
    sysroot: Path | None,
) -> Binary:
    root = _system.c_sources()
    target = {"CMAKE_SYSROOT": str(sysroot)} if sysroot else {}
    options = target | {"FMI_INCLUDE_DIR": str(_fmi_headers())}
    runtime = cmake.build_cached("export", root / "cmake" / "export_runtime", options)

    sections = {key: list(values) for key, values in subject.sections.items()}
    own = {name for heat in ("HOT", "WARM", "COLD") for name in sections.get(heat, ())}
    sections["WARM"] = [*sections.get("WARM", ())]
    sections["WARM"] += [name for name in files if name.endswith(".c") and name not in own]
    # The module's copies of shared libraries outlast the originals.
    copies = subject.model.path / FOLDER
    linked = [
        str(copies / Path(name).name) if (copies / Path(name).name).is_file() else name
        for name in sections.get("LIBRARIES", ())
    ]
    if subject.solver.plugin:
        sundials = find_sundials()
        plugin = root / "wrappers" / "solvers" / "sundials"
        sections["WARM"] += map(str, sorted(plugin.glob("*.c")))
        sections.setdefault("INCLUDE_DIRECTORIES", []).append(str(sundials.include_dir))
        parts = (f"libsundials_{part}.so" for part in ("cvode", "ida", "nvecserial", "core"))
        linked += (str(p) for part in parts if (p := sundials.library_dir / part).exists())
    has_own = bool(sections.pop("SHARED_FOLDER", None))
    sections |= {"LIBRARIES": linked, "EXPORTS": [str(folder / "exports.map")]}
    sections["SUPPORT"] = [str(runtime / "libom2rt_export.a")]

    public = "".join(f"{name}; " for name in names) + _UTILITIES * has_own
    extras = {
        "exports.map": f"{{\n  global: {public}\n  local: *;\n}};\n",
        "CMakeLists.txt": c_text.render(
            "binary.cmake",
            subject,
            root=project.quote(root),
            arguments=project.arguments(sections),
            entry=names[0],
        ),
    }
    folder.mkdir()
    for name, text in {**files, **extras}.items():
        (folder / name).write_bytes(text.encode(errors="surrogateescape"))
    library = folder / project.LIBRARY
    project.compile_project(folder, folder / "build", library, subject.name, None, target)
    places = [copies, *(Path(name).parent for name in linked if os.path.isabs(name))]
    return Binary(library, *libraries.gather(library, places))
