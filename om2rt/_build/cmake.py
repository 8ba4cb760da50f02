"""Running CMake projects."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from om2rt import _system
from om2rt._build.inputs import compiler_identity, digest, files_under, stamp
from om2rt._errors import Error
from om2rt._toolchain import settings, tools
from om2rt._toolchain.settings import Progress

_MARKER = ".om2rt-built"
# A build depends on om2rt's settings alone, not on those meant for other projects.
_IGNORED = (
    "CFLAGS",
    "LDFLAGS",
    "MAKEFLAGS",
    "CMAKE_BUILD_TYPE",
    "CMAKE_TOOLCHAIN_FILE",
    "CMAKE_GENERATOR_PLATFORM",
    "CMAKE_GENERATOR_TOOLSET",
)
_NOISE = re.compile(r"\[ *\d+(/\d+|%)\] |FAILED: |ninja: |g?make(\[\d+\])?: |-- |: && |/\S+ .* -o ")


class BuildError(Error):
    """CMake, the compiler or the linker failed. `output` has what they said."""

    def __init__(self, what: str, output: str) -> None:
        lines = [line[:300] for line in output.splitlines() if line and not _NOISE.match(line)]
        first = next((i for i, line in enumerate(lines) if "error" in line.lower()), 0)
        self.output = "\n".join(lines[max(first - 10, 0) :][:40])
        super().__init__(f"Cannot compile {what}:\n{self.output}\n`om2rt doctor` checks the tools.")


def check_value(value: str | Path) -> None:
    """Refuse a path or a word that CMake would split or expand."""
    if re.search(r'[;"\\\n]|\$<', str(value)):
        raise Error(f'CMake cannot use {value}, which has one of ; " \\ $< in it. Rename it.')


def _configure(source_dir: Path, build_dir: Path, definitions: Mapping[str, object]) -> list[str]:
    generator, program = tools.find_generator()
    values = {
        "CMAKE_MAKE_PROGRAM": program,
        "CMAKE_C_COMPILER": ";".join(tools.find_compiler()),
        "CMAKE_C_FLAGS": shlex.join(settings.words("cflags")),
        **definitions,
    }
    command = [str(tools.find_cmake()), "-S", str(source_dir), "-B", str(build_dir)]
    command += ["-G", generator, "--no-warn-unused-cli"]
    return command + [f"-D{name}={value}" for name, value in values.items()]


def _environment() -> dict[str, str]:
    ignored = {name: "" for name in _IGNORED if name in os.environ}
    return ignored | {"LC_ALL": "C", "NINJA_STATUS": "[%f/%t] "}


@contextlib.contextmanager
def configuring(
    source_dir: Path, build_dir: Path, definitions: Mapping[str, object]
) -> Iterator[None]:
    """Configure a project in the background. If that fails, `build` starts afresh and tells why."""
    command = _configure(source_dir, build_dir, definitions)
    with contextlib.closing(_system.Child(command, environment=_environment())) as child:
        yield
        for _ in child.lines():
            pass
        if child.status() != 0:
            shutil.rmtree(build_dir, ignore_errors=True)


def build(
    what: str,
    source_dir: Path,
    build_dir: Path,
    definitions: Mapping[str, object],
    progress: Progress | None = None,
) -> None:
    """Configure and build a project with the user's compiler, on all cores."""

    def relay(line: str) -> None:
        count = re.match(r"\[(\d+)/(\d+)\] Building", line)
        if progress and count:
            progress(f"Compiled {count[1]} of {int(count[2]) - 1} files")

    make = [str(tools.find_generator()[1]), "-C", str(build_dir), f"-j{_system.core_count()}"]
    for command in (_configure(source_dir, build_dir, definitions), make):
        done, output = _system.run(command, environment=_environment(), on_line=relay)
        if not done:
            raise BuildError(what, output)


def build_cached(
    name: str, source_dir: Path, definitions: Mapping[str, object], key: object = ""
) -> Path:
    """Build a project once into the user's cache, and return its build folder.

    It is built again when the project's files, om2rt's C, the definitions or the compiler change.
    `key` is a JSON value for whatever else it depends on.
    """
    sources = {*files_under(source_dir), *files_under(_system.c_sources())}
    states = [(path, stamp(path)) for path in sorted(sources)]
    identity = digest(states, sorted(definitions.items()), key, compiler_identity())
    entry = settings.cache_folder() / "builds" / f"{name}-{identity}"
    folder = entry / "build"
    if (entry / _MARKER).exists():
        return folder
    try:
        with _system.locked(entry):
            if not (entry / _MARKER).exists():
                shutil.rmtree(folder, ignore_errors=True)
                build(name, Path(source_dir), folder, definitions)
                (entry / _MARKER).touch()
    except OSError as error:
        raise settings.storage_error(error) from None
    return folder
