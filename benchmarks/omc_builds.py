"""omc's own FMU and executable of a model. They are slow to build, so they are kept in a folder."""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import json
import re
import shlex
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from harness import Case

from om2rt import _system
from om2rt._build import cmake
from om2rt._build.classes import choose_class
from om2rt._build.inputs import Inputs, digest
from om2rt._build.libraries import SearchPath
from om2rt._build.source import resolve
from om2rt._build.workspace import Workspace
from om2rt._toolchain import settings
from om2rt._toolchain.omc import find_omc
from om2rt._toolchain.session import quote
from om2rt._toolchain.tools import find_compiler

# The flags of om2rt's own hot code, so that neither side has the better compiler.
C_FLAGS = (
    "-O2 -march=native -DNDEBUG -fno-math-errno -fno-trapping-math -fno-semantic-interposition"
)
_LINK_FLAGS = "-Wl,-Bsymbolic"
# No step runs these, and optimising those of a large model takes half an hour.
_COLD_FILES = """
file(GLOB cold fmu_init_fmu.c fmu_06inz*.c fmu_08bnd*.c)
set_source_files_properties(${cold} PROPERTIES COMPILE_OPTIONS -O0)
"""
PROGRAM = "model"
_SOURCES = "sources.json"  # the digest of each file that went into a build; written last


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


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add `--builds` and `--prepare`."""
    add = parser.add_argument
    add("--builds", type=Path, metavar="DIR", help="where omc's builds are kept (om2rt's cache)")
    add("--prepare", action="store_true", help="make omc's builds, and measure nothing")


@contextlib.contextmanager
def loaded(case: Case) -> Iterator[tuple[Workspace, str]]:
    """Give an omc that has the model loaded, as om2rt loads it, and the model's full name."""
    omc, source = find_omc(), resolve(case.source, case.name)
    search = SearchPath(case.libraries, source.beside, omc)
    with contextlib.closing(Workspace(omc, source, search, lambda text: None)) as workspace:
        yield workspace, choose_class(workspace, source)


def _kept(
    case: Case, kind: str, store: Path | None, make: Callable[[Workspace, str, Path], None]
) -> Path:
    """Return the folder that `make` has filled, now or for the same sources and tools before."""
    omc, source = find_omc(), resolve(case.source, case.name)
    search = SearchPath(case.libraries, source.beside, omc)
    compiler = _system.run([*find_compiler(), "--version"])[1]
    tools = [omc.executable, omc.version(), compiler, _system.cpu_identity(), C_FLAGS, _LINK_FLAGS]
    key = digest(source.file, source.name, search.candidates(source.library), tools)
    label = "".join(filter(str.isalnum, case.label))[:60]
    entry = (store or settings.cache_folder() / "benchmarks").absolute() / f"{label}-{kind}-{key}"
    folder = entry / kind
    with _system.locked(entry):
        if not _is_current(folder / _SOURCES):
            shutil.rmtree(folder, ignore_errors=True)
            with loaded(case) as (workspace, name):
                make(workspace, name, folder)
                (folder / _SOURCES).write_text(json.dumps(_contents(workspace.inputs)))
    return folder


def _contents(inputs: Inputs) -> dict[str, str]:
    return {path: hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in inputs.files}


def _is_current(record: Path) -> bool:
    try:
        contents = json.loads(record.read_bytes())
        return bool(contents == _contents(Inputs(files=contents)))
    except (OSError, ValueError):
        return False


def fmu(case: Case, store: Path | None, *, frozen: bool, interface: str = "me") -> Fmu:
    """Return the FMI 2 export, "me" or "cs", built with omc's own CMake project."""

    def make(workspace: Workspace, name: str, folder: Path) -> None:
        flags = "--fmuRuntimeDepends=none" + " -d=evaluateAllParameters" * frozen
        workspace.call(f"setCommandLineOptions({quote(flags)})")
        reply = workspace.elaborate(
            f'translateModelFMU({name}, version="2.0", fmuType="{interface}", fileNamePrefix="fmu")'
        )
        if not reply.ok:
            raise workspace.failure(f"omc cannot export {name} as an FMU", reply)
        shutil.copytree(next(workspace.session.folder.glob("*.fmutmp")), folder)
        workspace.close()
        with (folder / "sources" / "CMakeLists.txt").open("a") as file:
            file.write(_COLD_FILES)
        values = {"CMAKE_C_FLAGS_RELEASE": C_FLAGS, "CMAKE_SHARED_LINKER_FLAGS": _LINK_FLAGS}
        cmake.build(f"omc's FMU of {name}", folder / "sources", folder / "build", values)
        (folder / "binaries").mkdir(exist_ok=True)
        (folder / "build" / "fmu.so").rename(folder / "binaries" / "fmu.so")
        shutil.rmtree(folder / "build")

    kind = ("frozen" if frozen else "tunable") + "-cs" * (interface == "cs")
    return _describe(_kept(case, kind, store, make))


def _own_name(name: str) -> str:
    """omc's export puts an alias in the place of a state that is an output, and respells `$`."""
    return re.sub(r"^(der\()?_D_", r"\1$", name.replace("_D_outputAlias_", ""))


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
        tuple(_own_name(state.attrib["name"]) for state in states),
        int(root.get("numberOfEventIndicators", "0")),
    )


def build_commands(name: str, flags: str) -> list[str]:
    """Return the commands that have omc build PROGRAM with om2rt's compiler."""
    return [
        f"setCompiler({quote(shlex.join(find_compiler()))})",
        f'setCFlags(getCFlags() + " " + {quote(flags)})',
        f"buildModel({name}, fileNamePrefix={quote(PROGRAM)})",
    ]


def executable(case: Case, store: Path | None) -> Path:
    """Return the program that `buildModel` makes."""

    def make(workspace: Workspace, name: str, folder: Path) -> None:
        folder.mkdir()
        for command in (f"cd({quote(folder)})", *build_commands(name, C_FLAGS)):
            reply = workspace.elaborate(command)
        if not (folder / PROGRAM).exists():
            raise workspace.failure(f"omc cannot build {name}", reply)

    return _kept(case, "executable", store, make) / PROGRAM
