"""The headers and libraries that a model's external functions need."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from om2rt import _system
from om2rt._build import make_rules
from om2rt._build.inputs import Inputs
from om2rt._errors import Error
from om2rt._toolchain import settings
from om2rt._toolchain.omc import Omc
from om2rt._toolchain.tools import find_compiler
from om2rt._translate.request import PREFIX

FOLDER = "lib"  # in a module, for its copies of shared libraries
LAPACK_ADVICE = "Install it (on Debian and Ubuntu: `sudo apt install liblapack3`)."

# omc ships the standard library's C as position-independent archives, which a checkout lacks.
STANDARD = ("ModelicaStandardTables", "ModelicaIO", "ModelicaMatIO", "zlib", "ModelicaExternalC")
_NUMERICAL = ("lapack", "blas")
# The parts of omc's own runtime that it adds to a model's libraries.
_RUNTIME = ("OpenModelicaRuntimeC", "SimulationRuntimeC", "omcgc", "omcruntime")
_SHARED = re.compile(r".+\.so(\.\d+)*")


@dataclass
class Externals:
    include_folders: list[Path] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)  # paths, and options for the linker
    private: list[Path] = field(default_factory=list)  # the shared ones that came with the model


def find_externals(
    generated: Path, omc: Omc | None, functions: Sequence[str], inputs: Inputs
) -> Externals:
    """Read the annotations as omc's makefile has them, and add the files to `inputs`.

    `functions` are the C functions of others that the module calls.
    """
    makefile = os.fsdecode((generated / f"{PREFIX}.makefile").read_bytes())
    beside = _words(makefile, r"^DIREXTRA=(.*)")  # -L and the folder of the model's file
    options = [word for word in _words(makefile, r"^CPPFLAGS=(.*)") if word.startswith("-I")]
    folders = [Path(word[2:]) for word in options + beside]
    own = ("/bin/../include/omc", *([f"{omc.home}/include/omc"] if omc else []))
    folders = [
        folder
        for folder in dict.fromkeys(folders)
        if folder.is_absolute() and not str(folder).removesuffix("/c").endswith(own)
    ]
    externals = Externals()
    if _add_included_files(generated, folders, inputs):
        externals.include_folders = [folder for folder in folders if folder.is_dir()]
    _add_libraries(externals, _words(makefile, r" \$\(DIREXTRA\)(.*?)\$\(C") + beside, omc, inputs)
    # omc gives every model these, so models do not name them. A module keeps those that it uses.
    if any(not name.startswith(("Modelica", "om2rt_")) for name in functions):
        externals.libraries += [*map(str, find_lapack(omc)), "-lpthread"]
    externals.libraries = list(dict.fromkeys(externals.libraries))
    inputs.add_files(library for library in externals.libraries if os.path.isabs(library))
    return externals


def _words(makefile: str, pattern: str) -> list[str]:
    found = re.search(pattern, makefile, re.MULTILINE)
    try:
        return shlex.split(found[1]) if found else []
    except ValueError:
        raise Error(
            "omc cannot pass on a path with a quotation mark in it. Rename the folder that holds "
            "the model or its external code."
        ) from None


def _add_included_files(generated: Path, folders: list[Path], inputs: Inputs) -> bool:
    """Add all that the Include annotations include. Return whether there is any."""
    header = generated / f"{PREFIX}_includes.h"
    names = re.findall(r'#\s*include\s*[<"]?([^\n>"]*)', os.fsdecode(header.read_bytes()))
    names = [name for name in names if name not in ("openmodelica.h", "ModelicaUtilities.h")]
    if not names:
        return False
    # One that appears in an earlier folder would be taken next time.
    inputs.add_files(folder / name for folder in folders for name in names)
    command = [*find_compiler(), *settings.words("cflags"), "-M", "-MG", "-MF", "included"]
    _system.run([*command, *(f"-I{f}" for f in folders), "-x", "c", header.name], folder=generated)
    if (generated / "included").exists():  # if not, compiling will tell why
        paths = make_rules.names_in(os.fsdecode((generated / "included").read_bytes()))
        inputs.add_files(path for path in paths if os.path.isabs(path))
    return True


def _add_libraries(externals: Externals, words: list[str], omc: Omc | None, inputs: Inputs) -> None:
    own = _folders_of(omc)
    folders = [Path(os.path.normpath(word[2:])) for word in words if word.startswith("-L")]
    folders = [f for f in dict.fromkeys(folders) if f.is_absolute() and f not in own]
    system = _system.system_library_folders()
    for word in dict.fromkeys(words):
        name = word.removeprefix("-l")
        if name in STANDARD:
            found = (
                _first(_files(n, own, ".a")) or _first(_files(n, folders + own)) for n in STANDARD
            )
            externals.libraries += [*map(str, filter(None, found)), "-lpthread"]
        elif name.lower() in _NUMERICAL:
            externals.libraries += map(str, find_lapack(omc))
        elif word == "-pthread":
            externals.libraries.append("-lpthread")
        elif name not in _RUNTIME and not name.startswith("-"):
            # Users also give a file's name, where the name of a library should be.
            theirs = _files(name, folders)
            if os.path.isabs(name) or name.endswith((".o", ".a")) or _SHARED.fullmatch(name):
                theirs = [*(folder / name for folder in folders), *theirs]
            inputs.add_files(theirs)
            if path := _first(theirs):
                if _SHARED.fullmatch(path.name) and path.parent not in system:
                    externals.private.append(path)
            elif installed := _first(_files(name, system)):
                inputs.add_files([installed])
            else:
                path = _first(_files(name, own))
            externals.libraries.append(str(path or f"-l{name}"))


def _folders_of(omc: Omc | None) -> list[Path]:
    return [*omc.library_folders(), omc.home / "lib"] if omc else []


def _files(name: str, folders: list[Path], *suffixes: str) -> list[Path]:
    return [folder / f"lib{name}{end}" for folder in folders for end in suffixes or (".so", ".a")]


def _first(paths: Iterable[Path]) -> Path | None:
    return next((path for path in paths if os.path.isfile(path)), None)


def find_lapack(omc: Omc | None) -> list[Path]:
    """Return LAPACK and BLAS, or nothing. The system's come first, as they outlast the cache."""
    for folder in (*_system.system_library_folders(), *_folders_of(omc)):
        lapack, blas = (_first(_files(name, [folder], ".so", ".so.3")) for name in _NUMERICAL)
        if lapack and blas:
            return [lapack, blas]
    return []


def copy_shared_libraries(externals: Externals, library: Path, inputs: Inputs) -> None:
    """Copy next to a module's `library` the model's shared libraries, and theirs beside them."""
    folders = dict.fromkeys(path.parent for path in externals.private)
    others = [p for f in folders for p in sorted(f.iterdir()) if _SHARED.fullmatch(p.name)]
    users = [library]
    for user in users:
        # The names of the libraries that a file needs are among its strings.
        content = user.read_bytes()
        for path in others:
            copy = library.parent / FOLDER / path.name
            if os.fsencode(path.name) + b"\0" in content and path.is_file() and copy not in users:
                inputs.add_files([path])
                copy.parent.mkdir(exist_ok=True)
                users.append(shutil.copyfile(path, copy))
