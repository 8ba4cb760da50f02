"""A module's `src/` folder, which is a CMake project, and its compilation."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from om2rt import _system
from om2rt._build import cmake
from om2rt._build.externals import FOLDER, LAPACK_ADVICE, Externals
from om2rt._errors import Error
from om2rt._toolchain import settings
from om2rt._toolchain.settings import Progress
from om2rt._translate.request import Translation

LIBRARY = "module.so"
_PROJECT = "cmake_minimum_required(VERSION 3.20)\nproject(om2rt_module LANGUAGES C)\n"
Sections = Mapping[str, Sequence[str | Path]]


def quote(value: str | Path) -> str:
    """Return a value as one argument in CMake."""
    cmake.check_value(value)
    return '"' + str(value).replace("$", "\\$") + '"'


def _section(keyword: str, values: Iterable[str | Path]) -> str:
    lines = "".join(f"\n    {quote(value)}" for value in values)
    return lines and f"\n  {keyword}{lines}"


def arguments(sections: Sections) -> str:
    """Return the text between the brackets of `om2rt_compile_module`."""
    return "".join(_section(*item) for item in sections.items())


def sections_for(translation: Translation, externals: Externals) -> Sections:
    """Return the arguments of `om2rt_compile_module`."""
    return {
        "HOT": translation.hot,
        "WARM": translation.warm,
        "COLD": translation.cold,
        "INCLUDE_DIRECTORIES": externals.include_folders,
        "LIBRARIES": externals.libraries,
        "SHARED_FOLDER": [FOLDER] if externals.private else [],
    }


def write_project(folder: Path, files: Mapping[str, str], sections: Sections) -> None:
    """Write a module's C, and a CMakeLists.txt that builds it."""
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode(errors="surrogateescape"))
    text = f"""\
# Written by om2rt. To build {LIBRARY} again:  cmake -B build && cmake --build build
{_PROJECT}
set(OM2RT_ROOT {quote(_system.c_sources())} CACHE PATH "The folder of om2rt's C sources")
include("${{OM2RT_ROOT}}/cmake/module.cmake")

om2rt_compile_module({arguments(sections)})
"""
    (folder / "CMakeLists.txt").write_bytes(text.encode(errors="surrogateescape"))


def read_project(folder: Path) -> dict[str, list[str]]:
    """Return the sections that `write_project` was given."""
    try:
        text = (folder / "CMakeLists.txt").read_text("utf-8", "surrogateescape")
    except OSError as error:
        raise Error(f"Cannot read {error.filename}: {error.strerror}. Build it again.") from None
    return {
        keyword: [value.replace("\\$", "$") for value in re.findall(r'"(.*)"', values)]
        for keyword, values in re.findall(r'\n  ([A-Z_]+)((?:\n    ".*")+)', text)
    }


def _definitions() -> dict[str, str]:
    return {
        "OM2RT_COMPILE_SUPPORT": "ON" if settings.words("cflags") else "OFF",
        "OM2RT_NATIVE": "OFF" if settings.switch("portable") else "ON",
        # CMake's trial compilations would take longer than a small model does.
        "CMAKE_C_COMPILER_FORCED": "ON",
    }


def preparing(source: Path, scratch: Path) -> AbstractContextManager[None]:
    """Let CMake get to know the compiler while the C is not written yet."""
    source.mkdir()
    (source / "CMakeLists.txt").write_text(_PROJECT)
    return cmake.configuring(source, scratch, _definitions())


def build_project(source: Path, scratch: Path, name: str, progress: Progress | None = None) -> None:
    """Compile a module's project in `scratch`."""
    cmake.build(name, source, scratch, _definitions(), progress)


def compile_project(
    source: Path,
    scratch: Path,
    target: Path,
    name: str,
    progress: Progress | None,
    definitions: Mapping[str, str] | None = None,
) -> None:
    """Compile a model's project and move the library to `target`, or say what the model lacks."""
    try:
        cmake.build(name, source, scratch, {**_definitions(), **(definitions or {})}, progress)
    except cmake.BuildError as error:
        raise Error(_explain(name, error.output.replace(f"{source}/", "src/"))) from None
    shutil.move(scratch / LIBRARY, target)


def _explain(name: str, output: str) -> str:
    undefined = sorted({*re.findall(r"undefined (?:reference to [`']|symbol: )(\w+)", output)})
    if missing := re.findall(r"(?:cannot find|unable to find library) -l([^\s:]+)", output):
        return (
            f"{name} needs the C library {', '.join(missing)}, which was not found. Put it into "
            "Resources/Library of its Modelica library, or give the external function a "
            "LibraryDirectory annotation."
        )
    if undefined:
        return (
            f"{name} calls the C function {', '.join(undefined)}, which nothing defines. Give the "
            "external function an Include annotation with its source, or a Library annotation."
        ) + (f" If it is LAPACK's: {LAPACK_ADVICE}" if undefined[0].endswith("_") else "")
    if "recompile with -fPIC" in output:
        advice = "A module is a shared library, so its C libraries must be compiled with -fPIC."
    elif re.search(r"No such file or directory|file not found", output):
        advice = (
            "Put included files into Resources/Include, or give an IncludeDirectory annotation."
        )
    else:
        advice = (
            "If this is about the model's external C, correct that. Otherwise run "
            "`om2rt doctor`, and if all is well there, report it as a fault of om2rt."
        )
    return f"Cannot compile {name}:\n{output}\n{advice}"
