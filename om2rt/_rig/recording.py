"""The file format of a recording, which docs/recordings.md describes, and reading it."""

from __future__ import annotations

import contextlib
import json
import os
import struct
import zlib
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._files.atomic import StrPath, replacing
from om2rt._files.results import csv_heading, csv_lines
from om2rt._files.signals import Floats
from om2rt._rig.plan import new_signal
from om2rt._simulation.names import Names
from om2rt._simulation.values import DTYPES

FORMAT = 1
MAGIC = b"OM2RTREC"
HEAD, ROWS, OUTSIDE, COMMANDS, MARK = b"HEAD", b"ROWS", b"OUTS", b"CMDS", b"MARK"
LARGEST_CHUNK = 1 << 28
LARGEST_IN_MEMORY = 4 << 30

_FRAME = struct.Struct("<4sII")  # the tag, the size of the content, and its CRC-32
_ATTRIBUTES = ("unit", "description")
Json = dict[str, Any]


def chunk(tag: bytes, content: bytes | object) -> bytes:
    """Return a chunk of bytes, or of a JSON value."""
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return _FRAME.pack(tag, len(data), zlib.crc32(data)) + data


class Reader:
    """Goes through a file, up to its last whole chunk. It may still be growing."""

    def __init__(self, path: StrPath) -> None:
        if not isinstance(path, str | os.PathLike) or not os.path.isfile(path):
            raise Error(f"There is no file {path!s:.300}. Name a recording, which ends in .om2rec.")
        self.path = path
        self.size = os.path.getsize(path)
        self.is_damaged = False  # a chunk that is not the last one is wrong
        self.mark: Json = {"cycle": 0}
        tag, content = next(self._chunks(), (b"", b""))
        if tag != HEAD:
            raise Error(f"{path} is not a recording of om2rt, or it lacks its beginning.")
        with self.trusting():
            self.head: Json = json.loads(content)
            if self.head["format"] != FORMAT:
                raise Error(
                    f"{path} has the format {self.head['format']}, and this om2rt reads "
                    f"{FORMAT}. Upgrade om2rt."
                )
            self.variables = Names.of(
                new_signal(s["name"], "algebraic", s["type"], **{k: s[k] for k in _ATTRIBUTES})
                for s in self.head["signals"]
            )
            if any(variable.type not in DTYPES for variable in self.variables.values()):
                raise ValueError("a signal's type")

    @contextlib.contextmanager
    def trusting(self) -> Iterator[None]:
        """Report content of the wrong form as damage."""
        try:
            yield
        except Error:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise Error(f"{self.path} is damaged ({error!r:.100}). Use a copy of it.") from None

    def _chunks(self) -> Iterator[tuple[bytes, bytes]]:
        try:
            with open(self.path, "rb") as file:
                if file.read(len(MAGIC)) != MAGIC:
                    return
                while file.tell() + _FRAME.size <= self.size:
                    tag, size, check = _FRAME.unpack(file.read(_FRAME.size).ljust(_FRAME.size))
                    if size <= LARGEST_CHUNK and file.tell() + size > self.size:
                        return
                    content = file.read(size if size <= LARGEST_CHUNK else 0)
                    if len(content) != size or zlib.crc32(content) != check or not tag.isalpha():
                        self.is_damaged = True
                        return
                    yield tag, content
        except OSError as error:
            raise Error(f"Cannot read {self.path}: {error.strerror}.") from None

    def parts(self) -> Iterator[tuple[bytes, Any]]:
        """Yield arrays of rows and of the outside's values, and lists of commands."""
        with self.trusting():
            widths = {ROWS: 1 + len(self.variables), OUTSIDE: 1 + len(self.head["outside"])}
        for tag, content in self._chunks():
            with self.trusting():
                if tag in widths:
                    part: Any = np.frombuffer(content, "<f8").reshape(-1, widths[tag])
                elif tag in (COMMANDS, MARK):
                    part = json.loads(content)
                else:
                    continue
                if tag == MARK:
                    self.mark = {**part, "cycle": int(part["cycle"])}
                    continue
            yield tag, part

    def rows(self) -> Iterator[Floats]:
        return (part for tag, part in self.parts() if tag == ROWS)

    def csv(self) -> Iterator[bytes]:
        """Yield all rows as CSV, without holding them in memory."""
        yield csv_heading(["time", *self.variables])
        yield from (csv_lines(rows) for rows in self.rows() if len(rows))


class Recording:
    """The rows of a recording. After a reset or a rewind, `time` goes back."""

    def __init__(self, reader: Reader) -> None:
        if reader.size > LARGEST_IN_MEMORY:
            raise Error(
                f"{reader.path} has over {LARGEST_IN_MEMORY >> 30} GiB. Replay it with --record "
                "and -o for a smaller one, or turn it into CSV with `om2rt recording`."
            )
        self._reader = reader
        self._rows = np.concatenate([np.empty((0, 1 + len(reader.variables))), *reader.rows()])
        self._columns = {name: i for i, name in enumerate(reader.variables, 1)}
        self.time: Floats = self._rows[:, 0].copy()
        self.names: list[str] = list(reader.variables)
        self.variables: Mapping[str, Variable] = MappingProxyType(reader.variables)
        self.complete: bool = "end" in reader.mark and not reader.mark.get("lost_rows")

    def __repr__(self) -> str:
        return f"<om2rt.Recording of {len(self.names)} signals at {len(self.time)} times>"

    def __contains__(self, name: object) -> bool:
        return name == "time" or self._reader.variables.find(name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __getitem__(self, name: str) -> NDArray[Any]:
        """Return a signal's values. The first axis is time, and an array's own axes follow."""
        if name == "time":
            return self.time.copy()
        variables, shape = self._reader.variables.select(name)
        cells = self._rows[:, [self._columns[variable.name] for variable in variables]]
        dtype = DTYPES[variables[0].type] if np.isfinite(cells).all() else np.float64
        return cells.astype(dtype).reshape(len(self.time), *shape)

    def save(self, path: StrPath) -> None:
        """Write the rows to a .csv file."""
        with replacing(path, (".csv",)) as file:
            file.write(csv_heading(["time", *self.names]))
            for first in range(0, len(self.time), 10_000):
                file.write(csv_lines(self._rows[first : first + 10_000]))


def read_recording(path: StrPath) -> Recording:
    """Read a .om2rec file, as far as it was written."""
    return Recording(Reader(path))
