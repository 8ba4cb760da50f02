"""The headers and libraries that a model's external functions need."""

from __future__ import annotations

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from om2rt import _system
from om2rt._build.inputs import Inputs
from om2rt._errors import Error
from om2rt._toolchain import settings
from om2rt._toolchain.omc import Omc
from om2rt._translate.request import PREFIX

# omc ships these as position-independent archives. Each may need those after it.
_STANDARD = (
    "ModelicaStandardTables",
    "ModelicaIO",
    "ModelicaMatIO",
    "zlib",
    "ModelicaExternalC",
)
_NUMERICAL = ("lapack", "blas")
# The parts of omc's own runtime that it adds to a model's libraries.
_RUNTIME = ("OpenModelicaRuntimeC", "SimulationRuntimeC", "omcgc", "omcruntime", "hdf5")


@dataclass
class Externals:
    include_folders: list[Path] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)  # paths, and options for the linker


def find_externals(
    generated: Path, omc: Omc, compiler: tuple[str, ...], inputs: Inputs
) -> Externals:
    """Read the annotations as omc's makefile has them, and add the files to `inputs`."""
    makefile = os.fsdecode((generated / f"{PREFIX}.makefile").read_bytes())
    folders = [Path(word[2:]) for word in _words(makefile, r"^CPPFLAGS=(.*)") if word[:2] == "-I"]
    own = ("/bin/../include/omc", "/bin/../include/omc/c", f"{omc.home}/include/omc")
    folders = [
        folder
        for folder in dict.fromkeys(folders)
        if folder.is_absolute() and not str(folder).removesuffix("/c").endswith(own)
    ]
    _add_included_files(generated, folders, compiler, inputs)
    link = _words(makefile, r"^DIREXTRA=(.*)") + _words(makefile, r" \$\(DIREXTRA\)(.*?)\$\(C")
    return Externals([f for f in folders if f.is_dir()], _libraries(link, omc, inputs))


def _words(makefile: str, pattern: str) -> list[str]:
    found = re.search(pattern, makefile, re.MULTILINE)
    try:
        return shlex.split(found[1]) if found else []
    except ValueError:
        raise Error(
            "omc cannot pass on a path with a quotation mark in it. Rename the folder that holds "
            "the model or its external code."
        ) from None


def _add_included_files(
    generated: Path, folders: list[Path], compiler: tuple[str, ...], inputs: Inputs
) -> None:
    header = generated / f"{PREFIX}_includes.h"
    names = re.findall(rb'#\s*include\s*[<"]?([^\s>"]*)', header.read_bytes())
    if set(names) <= {b"openmodelica.h", b"ModelicaUtilities.h"}:
        return
    command = [*compiler, *settings.words("cflags"), "-M", "-MG", "-MT", "x", "-MF", "included"]
    _system.run([*command, *(f"-I{f}" for f in folders), "-x", "c", header.name], folder=generated)
    if (generated / "included").exists():  # if not, compiling will tell why
        rule = os.fsdecode((generated / "included").read_bytes()).replace("\\\n", " ")
        words = re.findall(r"(?:\\ |\S)+", rule)
        paths = (re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words)
        inputs.add_files(path for path in paths if os.path.isabs(path))


def _libraries(words: list[str], omc: Omc, inputs: Inputs) -> list[str]:
    own = [*omc.library_folders(), omc.home / "lib"]
    folders = [Path(os.path.normpath(word[2:])) for word in words if word.startswith("-L")]
    folders = [folder for folder in dict.fromkeys(folders) if folder not in own]
    libraries: list[str] = []
    for word in dict.fromkeys(words):
        name = word.removeprefix("-l") if word.startswith("-l") else None
        if name in _STANDARD:
            found = (_search(n, own, (".a",)) or _search(n, folders) for n in _STANDARD)
            libraries += [*map(str, filter(None, found)), "-ldl", "-lpthread"]
        elif name and name.lower() in _NUMERICAL:
            libraries += [_numerical(name.lower(), own), _numerical("blas", own)]
        elif name and name not in _RUNTIME:
            # One that appears in an earlier folder would be taken next time.
            inputs.add_files(f / f"lib{name}{suffix}" for f in folders for suffix in (".so", ".a"))
            path = _search(name, [*folders, *own])
            if not path:
                inputs.add_files(filter(None, [_search(name, _system.system_library_folders())]))
            libraries.append(str(path or word))
        elif os.path.isabs(word):
            libraries.append(word)
    inputs.add_files(library for library in libraries if os.path.isabs(library))
    return list(dict.fromkeys(libraries))


def _search(
    name: str, folders: list[Path], suffixes: tuple[str, ...] = (".so", ".a")
) -> Path | None:
    paths = (folder / f"lib{name}{suffix}" for folder in folders for suffix in suffixes)
    return next((path for path in paths if os.path.isfile(path)), None)


def _numerical(name: str, own: list[Path]) -> str:
    if path := _search(name, [*own, *_system.system_library_folders()], (".so", ".so.3")):
        return str(path)
    raise Error(
        f"The model calls {name.upper()}, which is neither in omc's folders nor in the system's. "
        "Install it (on Debian and Ubuntu: `sudo apt install liblapack3`)."
    )
