"""Finding the C compiler, CMake, and Ninja or Make."""

from __future__ import annotations

import importlib.util
import os
import shlex
import shutil
from pathlib import Path

from om2rt._errors import Error
from om2rt._toolchain import settings


def find_compiler() -> tuple[str, ...]:
    """Return the command of the C compiler, with its program as an absolute path."""
    origin, command = settings.origin("cc"), settings.words("cc")
    if not command:
        try:
            origin, command = "CC", shlex.split(os.environ.get("CC", ""))
        except ValueError as error:
            raise Error(f"Cannot split CC into words: {error}.") from None
    for name in command[:1] or ("cc", "gcc", "clang"):
        if program := shutil.which(os.path.expanduser(name)):
            return (os.path.abspath(program), *command[1:])
    if command:
        raise Error(f"{origin} names the C compiler {command[0]}, which is not there. Correct it.")
    raise Error(
        "There is no C compiler on PATH. Install gcc or clang (on Debian and Ubuntu: "
        "`sudo apt install build-essential`), or name one with OM2RT_CC."
    )


def _program(name: str, folder: str | Path | None) -> Path | None:
    found = (folder and shutil.which(name, path=folder)) or shutil.which(name)
    return Path(found).absolute() if found else None


def find_cmake() -> Path:
    """Return CMake: the one installed with om2rt, or else the one on PATH."""
    # The package's own launcher would start a second Python for each call.
    spec = importlib.util.find_spec("cmake")
    folder = Path(spec.origin).parent / "data" / "bin" if spec and spec.origin else None
    if cmake := _program("cmake", folder):
        return cmake
    raise Error("There is no CMake. Install it with `pip install cmake`.")


def find_generator() -> tuple[str, Path]:
    """Return the name of the CMake generator to use, and its program."""
    import sysconfig

    if ninja := _program("ninja", sysconfig.get_path("scripts")):
        return "Ninja", ninja
    if make := _program("make", None):
        return "Unix Makefiles", make
    raise Error("There is neither Ninja nor Make. Install one with `pip install ninja`.")
