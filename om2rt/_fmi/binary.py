"""The FMU's library for this machine: the one that it has, or one compiled from its sources."""

from __future__ import annotations

import os
import posixpath
import shutil
from pathlib import Path

from om2rt._build import cmake
from om2rt._errors import Error
from om2rt._fmi.archive import Archive
from om2rt._fmi.reading import Declared
from om2rt._simulation.module import loadable
from om2rt._toolchain.settings import Progress

_PLATFORM = f"{os.uname().machine}-linux"
_PLATFORMS = (_PLATFORM, "linux64")  # as FMI 3 and FMI 2 call it


def unpack(
    archive: Archive, declared: Declared, folder: Path, scratch: Path, progress: Progress
) -> Path:
    """Unpack what a run needs into `folder`, and return the library."""
    names = (f"binaries/{platform}/{declared.identifier}.so" for platform in _PLATFORMS)
    own = next((name for name in names if name in archive.files), None)
    kept = f"{posixpath.dirname(own)}/" if own else ()
    skipped = ("binaries/", "sources/", "documentation/", "extra/")
    archive.unpack(folder, lambda name: name.startswith(kept) or not name.startswith(skipped))
    if own:
        try:
            loadable(folder / own)
        except OSError as error:
            raise Error(f"{own} in {archive.path} is damaged: {error}. Export it again.") from None
        return folder / own

    if not declared.model.buildConfigurations:
        raise _no_platform(archive, declared)
    progress(f"Compiling the sources of {archive.path.name}")
    archive.unpack(scratch, lambda name: not name.startswith("binaries/"))
    library = folder / "binaries" / _PLATFORM / f"{declared.identifier}.so"
    library.parent.mkdir(parents=True)
    shutil.move(_compiled(archive, declared, scratch, progress), library)
    return library


def _no_platform(archive: Archive, declared: Declared) -> Error:
    paths = (name.split("/") for name in archive.files)
    others = sorted({parts[1] for parts in paths if parts[0] == "binaries" and len(parts) > 2})
    wanted = _PLATFORMS[declared.version == 2]
    if wanted in others:
        return Error(
            f"{archive.path} lacks binaries/{wanted}/{declared.identifier}.so, the library that "
            "its description names. Export it again."
        )
    has = f"only for {', '.join(others):.200}" if others else "none at all"
    return Error(
        f"{archive.path} has no binary for this platform, {wanted}, but {has}, and it has no "
        "sources. Export it for Linux, or with its sources."
    )


def _compiled(archive: Archive, declared: Declared, folder: Path, progress: Progress) -> Path:
    """Use FMPy's project, with the standard's headers. Sources may need a project of their own."""
    import fmpy

    what, sources = f"the sources of {archive.path}", folder / "sources"
    common = {"CMAKE_BUILD_TYPE": "Release", "CMAKE_C_STANDARD_LIBRARIES": "-lm"}
    project = Path(fmpy.__file__).parent / "c-code"
    try:
        values = common | _settings(archive, declared, folder)
        cmake.build(what, project, folder / ".fmpy", values, progress)
        return folder / ".fmpy" / f"{declared.identifier}.so"
    except cmake.BuildError:
        if not (sources / "CMakeLists.txt").is_file():
            raise
        cmake.build(what, sources, folder / ".own", common, progress)
        for library in folder.rglob(f"{declared.identifier}.so"):
            return library
        raise


def _settings(archive: Archive, declared: Declared, folder: Path) -> dict[str, str]:
    """Return the variables of FMPy's project, for all sets of files of the build description."""

    def inside(name: str) -> str:
        path = posixpath.normpath(posixpath.join("sources", name.replace("\\", "/")))
        if not f"{path}/".startswith("sources/"):
            raise Error(f"{archive.path} names {name!r:.200}, which is outside its sources.")
        cmake.check_value(folder / path)
        return str(folder / path)

    every = declared.model.buildConfigurations
    chosen = next((c for c in every if c.modelIdentifier == declared.identifier), every[0])
    files = [inside(name) for part in chosen.sourceFileSets for name in part.sourceFiles]
    includes = [inside(name) for part in chosen.sourceFileSets for name in part.includeDirectories]
    definitions = [
        definition.name + ("" if definition.value is None else f"={definition.value}")
        for part in chosen.sourceFileSets
        for definition in part.preprocessorDefinitions
        if not definition.optional
    ]
    if declared.is_of_omc:  # Only its own project says so. Without it, ModelicaError crashes.
        definitions.append("OM_HAVE_PTHREADS")
    for definition in definitions:
        cmake.check_value(definition.replace('"', ""))
    return {
        "FMI_MODEL_IDENTIFIER": declared.identifier,
        "FMI_SOURCES": ";".join(files),
        "FMI_INCLUDE_DIRS": ";".join([inside("."), *includes]),
        "FMI_DEFINITIONS": ";".join(definitions),
        "FMI_TARGET_DIR": "binaries",
    }
