"""A built module in memory: its code, and the slots through which its variables are reached."""

from __future__ import annotations

import functools
import os
import struct
import threading
from pathlib import Path
from typing import Any

from om2rt import _core, _description
from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._simulation.names import Names

LIBRARY_NAME = "module.so"

# The enumerations of instance.h.
C_TYPES = ("Real", "Integer", "Boolean", "String")  # as om2rt_type counts them
_TYPES = {name: i for i, name in enumerate(C_TYPES)} | {"Enumeration": C_TYPES.index("Integer")}
_STAGES = {"held": 0, "state": 1, "outputs": 2, "variables": 3}

_lock = threading.Lock()
_files_seen: dict[Path, list[tuple[int, ...]]] = {}
_files_started: set[tuple[Path, str]] = set()


class Module:
    """The constant part of a model, which all of its instances share."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.description = _description.read(folder)
        self.names = Names.of(self.description.variables)
        self.code = _load(folder / LIBRARY_NAME)
        self._file = (folder.resolve(), self.description.fingerprint)
        self.modifiers: dict[str, object] = {}  # what this process built it with
        if self.code.fingerprint != self.description.fingerprint:
            raise Error(f"The files in {folder} are from different builds. Build the model again.")

    @functools.cached_property
    def state_names(self) -> tuple[str, ...]:
        """The continuous states, in the solver's order."""
        return self.code.state_names

    def target(self, variable: Variable) -> Variable:
        """Return the variable whose storage this one uses: itself, unless it is an alias."""
        return self.names.get(variable.alias_of or variable.name, variable)

    def is_tuned(self, variable: Variable) -> bool:
        """Tell whether the model must work out its parameters again when this is written."""
        return variable.kind == "parameter"

    def slot(self, variable: Variable, *, tabled: bool = False) -> _core.Slot:
        """Return where a variable is during a run. C writes plain inputs without asking."""
        storage = variable._storage
        return self._slot(
            storage.state if storage.stage == "state" else storage.offset,
            _TYPES[variable.type],
            _STAGES[storage.stage],
            variable.negated,
            self.is_tuned(self.target(variable)),
            variable.kind == "input"
            and not tabled
            and variable.alias_of is None
            and variable.settable == "always"
            and variable.type != "Enumeration",
        )

    def start_slot(self, variable: Variable) -> _core.Slot:
        """Return where a variable's value is put before initialisation."""
        return self._slot(
            variable._storage.start_offset,
            _TYPES[variable.type],
            _STAGES["held"],
            variable.negated,
            self.target(variable).kind != "input",
            False,
        )

    def _slot(self, *fields: Any) -> _core.Slot:
        try:
            return self.code.slot(*fields)
        except (TypeError, OverflowError, ValueError):
            raise Error(f"The description in {self.folder} is damaged. Build it again.") from None

    def check_snapshots(self) -> None:
        """Refuse an FMU that has no way to save its state."""
        if (fmu := self.description.fmu) and not fmu.snapshots:
            raise Error(
                f"The FMU {self.description.name} cannot get and set its state, so there is no "
                "snapshot of it. Reset it instead, or export it with that capability."
            )

    def note_start(self) -> bool:
        """Tell whether this process has started the module's code before."""
        with _lock:
            before = self._file in _files_started
            _files_started.add(self._file)
        return before


def loadable(path: Path) -> bytes:
    """Return the name by which to load a shared library, or raise OSError."""
    with path.open("rb") as file:
        header, status = file.read(64), os.fstat(file.fileno())
    # The loader maps a file that is cut short, and the first use of it ends the process.
    if len(header) < 64 or status.st_size < _elf_size(header):
        raise OSError("the file is incomplete")
    if header.startswith(b"\x7fELF") and header[18:20] != _own_machine():
        raise OSError(f"it is for another kind of processor than this {os.uname().machine}")
    return _fresh_spelling(path, status)


@functools.cache
def _own_machine() -> bytes:
    with open(_core.__file__, "rb") as file:
        return file.read(20)[18:]


def _load(path: Path) -> _core.Module:
    try:
        return _core.Module(loadable(path))
    except NotImplementedError as missing:
        raise Error(
            f"{path.parent} was built for a processor with {missing}, which this one lacks. Build "
            "the model here, or with OM2RT_PORTABLE=1 for any processor of its kind."
        ) from None
    except OSError as error:
        reason = error.strerror or str(error).rpartition(f"{LIBRARY_NAME}: ")[2]
        raise Error(f"Cannot load {path}: {reason}. Build the model again.") from None


def _elf_size(header: bytes) -> int:
    """Return where the section table ends in a 64-bit ELF file, and zero for other files."""
    if not header.startswith(b"\x7fELF\x02"):
        return 0
    table, entry_size, entries = struct.unpack_from("=Q10xHH", header, 40)
    return int(table + entry_size * entries)


def _fresh_spelling(path: Path, status: os.stat_result) -> bytes:
    """Spell a path anew for each file that has been there.

    The loader goes by the spelling, and would answer a rebuilt module with the old one.
    """
    identity = (status.st_dev, status.st_ino)
    with _lock:
        seen = _files_seen.setdefault(path, [])
        if identity not in seen:
            seen.append(identity)
        digits = f"{seen.index(identity):b}"
    detour = "".join("./" if digit == "0" else ".//" for digit in digits)
    return os.fsencode(f"{path.parent}/{detour}{path.name}")
