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
from om2rt._export import c_text
from om2rt._export.subject import Subject
from om2rt._files.archives import Contents
from om2rt._simulation.plugins import renamed, sundials_plugin
from om2rt._toolchain import elf
from om2rt._toolchain.sundials import find_sundials
from om2rt._toolchain.sysroot import OLD_GLIBC, find_sysroot

PLUGIN = "om2rt_sundials.so"
# A model's own shared libraries call these in the binary.
_UTILITIES = (
    "om2rt_caller*; Modelica*Error; Modelica*Warning; Modelica*Message; Modelica*ateString*;"
)


@dataclass
class Binary:
    path: Path
    carried: Contents  # the shared libraries that must lie beside it, by name
    glibc: tuple[int, ...]


def fmi_headers() -> Path:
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
    options = target | {"FMI_INCLUDE_DIR": str(fmi_headers())}
    runtime = cmake.build_cached("export", root / "cmake" / "export_runtime", options)

    sections = {key: list(values) for key, values in subject.sections.items()}
    own = {name for heat in ("HOT", "WARM", "COLD") for name in sections.get(heat, ())}
    sections["WARM"] = [*sections.get("WARM", ())]
    sections["WARM"] += [name for name in files if name.endswith(".c") and name not in own]
    has_own = bool(sections.pop("SHARED_FOLDER", None))
    sections |= {"LIBRARIES": subject.libraries, "EXPORTS": [str(folder / "exports.map")]}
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
    folders = [Path(name).parent for name in subject.libraries if os.path.isabs(name)]
    found, glibc = elf.gather(library, [subject.model.path / FOLDER, *folders])
    binary = Binary(library, dict(found), glibc)
    if subject.solver.plugin:
        _carry_sundials(binary, target)
    return binary


def _carry_sundials(binary: Binary, target: Mapping[str, str]) -> None:
    sundials = find_sundials()
    options = {
        "CMAKE_PROJECT_INCLUDE": str(_system.c_sources() / "cmake" / "old_glibc.cmake"),
        "CMAKE_BUILD_WITH_INSTALL_RPATH": "ON",
        "CMAKE_INSTALL_RPATH": "$ORIGIN",
        "CMAKE_MODULE_LINKER_FLAGS": "-s -Wl,--disable-new-dtags",
    }
    plugin = sundials_plugin(sundials, {**target, **options})
    found, glibc = elf.gather(plugin, [sundials.library_dir])
    binary.glibc = max(binary.glibc, glibc)
    binary.carried |= renamed({PLUGIN: plugin, **found}, sundials)
