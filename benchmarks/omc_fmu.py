"""omc's own FMI 2 model-exchange export of a model, compiled once into om2rt's cache."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from om2rt import _system
from om2rt._build import cmake
from om2rt._build.inputs import compiler_identity, digest, files_under, stamp
from om2rt._errors import Error
from om2rt._toolchain import settings
from om2rt._toolchain.omc import Omc
from om2rt._toolchain.session import Session, quote

# The flags of om2rt's own hot code, so that neither side has the better compiler.
C_FLAGS = (
    "-O2 -march=native -DNDEBUG -fno-math-errno -fno-trapping-math -fno-semantic-interposition"
)
_LINK_FLAGS = "-Wl,-Bsymbolic"


@dataclass(frozen=True)
class Fmu:
    """An unpacked FMU."""

    folder: Path
    guid: str
    states: tuple[str, ...]
    indicator_count: int

    @property
    def library(self) -> Path:
        return self.folder / "binaries" / "fmu.so"

    @property
    def include_dir(self) -> Path:
        """The folder of the standard's headers."""
        return self.folder / "sources" / "fmi"


def export(omc: Omc, source: str, name: str, libraries: Sequence[Path], *, frozen: bool) -> Fmu:
    """Return the FMU of the class `name`. `source` is its file or folder, or else its name."""
    path = Path(source).absolute() if os.path.exists(source) else None
    file = path / "package.mo" if path and path.is_dir() else path
    sources = [file] if file else []
    inputs = [*omc.files(), *sources, *_files_beside(file), *_library_files(libraries)]
    states = [(item, stamp(item)) for item in inputs]
    key = digest(name, frozen, states, C_FLAGS, _LINK_FLAGS, compiler_identity())
    entry = settings.cache_folder() / "benchmarks" / f"fmu-{key}"
    folder = entry / "fmu"
    with _system.locked(entry):
        if not (folder / "binaries" / "fmu.so").exists():
            shutil.rmtree(folder, ignore_errors=True)
            _translate(omc, file, name, libraries, frozen, folder)
            _compile(name, folder)
    return _describe(folder)


def _files_beside(file: Path | None) -> list[str]:
    return files_under(file.parent, package=True) if file and file.name == "package.mo" else []


def _library_files(libraries: Sequence[Path]) -> list[str]:
    return [file for folder in libraries for file in files_under(folder, package=True)]


def _translate(
    omc: Omc, file: Path | None, name: str, libraries: Sequence[Path], frozen: bool, folder: Path
) -> None:
    # A library's own folder stands for the folder that holds it.
    folders = [str(p.parent if (p / "package.mo").exists() else p) for p in libraries]
    folders += filter(None, os.environ.get("MODELICAPATH", "").split(os.pathsep))
    installed = Path.home() / ".openmodelica" / "libraries"
    folders += [str(installed)] if installed.is_dir() else []
    flags = "--fmuRuntimeDepends=none" + (" -d=evaluateAllParameters" if frozen else "")
    session = Session(omc, {"OPENMODELICALIBRARY": os.pathsep.join(folders)} if folders else {})
    try:
        for command in (
            f"setCommandLineOptions({quote(flags)})",
            f"loadFile({quote(file)})" if file else f"loadModel({name.split('.')[0]})",
            f'translateModelFMU({name}, version="2.0", fmuType="me", fileNamePrefix="fmu")',
        ):
            reply = session.call(command)
            if not reply.ok:
                said = "\n".join(str(m) for m in reply.messages if m.level == "error")
                raise Error(f"omc cannot export {name} as an FMU:\n{said}")
        shutil.copytree(next(session.folder.glob("*.fmutmp")), folder)
    finally:
        session.close()


def _compile(name: str, folder: Path) -> None:
    """Build with the CMake project that omc wrote, changing only the flags."""
    flags = {"CMAKE_C_FLAGS_RELEASE": C_FLAGS, "CMAKE_SHARED_LINKER_FLAGS": _LINK_FLAGS}
    cmake.build(f"omc's FMU of {name}", folder / "sources", folder / "build", flags)
    (folder / "binaries").mkdir(exist_ok=True)
    (folder / "build" / "fmu.so").rename(folder / "binaries" / "fmu.so")
    shutil.rmtree(folder / "build")


def _describe(folder: Path) -> Fmu:
    root = ElementTree.parse(folder / "modelDescription.xml").getroot()
    variables = root.findall("ModelVariables/ScalarVariable")
    derivatives = (
        variables[int(unknown.attrib["index"]) - 1]
        for unknown in root.findall("ModelStructure/Derivatives/Unknown")
    )
    states = (variables[int(derivative[0].attrib["derivative"]) - 1] for derivative in derivatives)
    return Fmu(
        folder,
        root.attrib["guid"],
        tuple(state.attrib["name"] for state in states),
        int(root.get("numberOfEventIndicators", "0")),
    )
