"""Results as a MATLAB version 4 file, in the layout that Modelica tools share.

Six matrices follow each other: `Aclass` names the layout, `name` and `description` have a column
for each variable, `dataInfo` says where its values are, `data_1` has the constants at the first
and last time, and `data_2` has a column for each time.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._files.signals import Constants, Floats, Recording, as_doubles, integer_columns

_DOUBLE, _INT32, _TEXT = 0, 20, 51  # the type codes of little-endian matrices
_CONSTANT, _VARYING = 1, 2
_CELLS_PER_BLOCK = 100_000
_LONGEST_DESCRIPTION = 200  # characters; each takes the room of the longest


@dataclass(frozen=True)
class _Index:
    """All of a file that does not depend on the values."""

    text: bytes  # the first four matrices
    constants: Constants
    integers: NDArray[np.intp]  # columns
    inverted: list[int]  # columns of Booleans whose negation, being no sign, is stored too


# Runs that record the same variables share their columns, and so can share the index.
_latest: tuple[object, _Index] | None = None


def write_mat(file: BinaryIO, result: Recording) -> None:
    """Write a result. An alias shares the values of its target, with a sign."""
    global _latest
    latest, rows = _latest, result._rows
    if latest is None or latest[0] is not result._columns:
        latest = _latest = result._columns, _index(result)
    index = latest[1]
    file.write(index.text)

    constants = index.constants.read(result._context)
    ends = np.empty((2, len(constants) + 1), dtype="<f8")
    ends[:, 0], ends[:, 1:] = rows[[0, -1], 0] if len(rows) else 0, constants
    file.write(_matrix("data_1", _DOUBLE, ends))

    file.write(_header("data_2", _DOUBLE, rows.shape[1] + len(index.inverted), len(rows)))
    height = _CELLS_PER_BLOCK // rows.shape[1] + 1
    for first in range(0, len(rows), height):
        block = as_doubles(rows[first : first + height], index.integers)
        if index.inverted:
            block = np.concatenate([block, block[:, index.inverted] == 0], axis=1)
        file.write(np.ascontiguousarray(block, dtype="<f8").data)


def _index(result: Recording) -> _Index:
    columns, width = result._columns, result._rows.shape[1]
    variables = [variable for name, variable in result.variables.items() if name != "time"]
    constants: list[Variable] = []
    inverted: list[int] = []
    info = [0, 1, 0, -1]
    for variable in variables:
        column = columns.get(variable.name)
        if column is None:
            constants.append(variable)
            info += (_CONSTANT, len(constants) + 1, 0, 0)
        elif variable.negated and variable.type == "Boolean":
            inverted.append(column)
            info += (_VARYING, width + len(inverted), 0, -1)
        else:
            info += (_VARYING, -column - 1 if variable.negated else column + 1, 0, -1)

    matrices = (
        _matrix("Aclass", _TEXT, _padded(["Atrajectory", "1.1", "", "binTrans"], 11).T),
        _matrix("name", _TEXT, _padded(["time", *(v.name for v in variables)])),
        _matrix("description", _TEXT, _padded(["Time [s]", *map(_caption, variables)])),
        _matrix("dataInfo", _INT32, np.array(info, dtype="<i4").reshape(-1, 4)),
    )
    return _Index(b"".join(matrices), Constants(constants), integer_columns(result), inverted)


def _caption(variable: Variable) -> str:
    text = variable.description[:_LONGEST_DESCRIPTION]
    return f"{text} [{variable.unit}]" if variable.unit else text


def _padded(texts: list[str], width: int = 1) -> NDArray[np.uint8]:
    encoded = [text.encode(errors="replace") for text in texts]
    width = max(width, *map(len, encoded))
    joined = b"".join([text.ljust(width) for text in encoded])
    return np.frombuffer(joined, dtype=np.uint8).reshape(len(texts), width)


def _header(name: str, code: int, rows: int, columns: int) -> bytes:
    return struct.pack("<5i", code, rows, columns, 0, len(name) + 1) + name.encode() + b"\0"


def _matrix(name: str, code: int, columns: NDArray[Any]) -> bytes:
    return _header(name, code, columns.shape[1], columns.shape[0]) + columns.tobytes()


def read_mat(path: Path) -> tuple[Floats, dict[str, Floats]]:
    """Return the times of a result, and its variables. A constant has one value."""
    from scipy.io import loadmat

    try:
        matrices = loadmat(path, chars_as_strings=False)
        is_transposed = "".join(matrices["Aclass"][3]).startswith("binTrans")
        letters, info, *data = (
            matrices[name].T if is_transposed else matrices[name]
            for name in ("name", "dataInfo", "data_1", "data_2")
        )
        blocks = {_CONSTANT: data[0][:1], _VARYING: data[1]}
        signals = {}
        for row, (block, column, *_) in zip(letters, info.astype(int), strict=True):
            if block in blocks:
                values = blocks[block][:, abs(column) - 1].astype(np.float64, copy=False)
                signals[_text_of(row)] = -values if column < 0 else values
        time = data[1][:, 0].astype(np.float64)
        if len(time) and np.isfinite(time).all():
            return time, signals
    except Exception:  # SciPy's reader lets many kinds through
        pass
    raise Error(f"{path} is not the whole result of a Modelica tool. Simulate again.")


def read_mat_units(path: Path) -> dict[str, str]:
    """Return the units that end the descriptions in a result which `read_mat` has taken."""
    from scipy.io import loadmat

    keys = ("name", "description")
    matrices = loadmat(path, chars_as_strings=False, variable_names=("Aclass", *keys))
    if "description" not in matrices or matrices["description"].dtype.kind != "U":
        return {}
    is_transposed = "".join(matrices["Aclass"][3]).startswith("binTrans")
    names, captions = (map(_text_of, matrices[k].T if is_transposed else matrices[k]) for k in keys)
    found = (re.search(r"\[([^][|:]+)[^][]*\]$", caption) for caption in captions)
    return {name: unit[1] for name, unit in zip(names, found, strict=False) if unit}


def _text_of(letters: Iterable[str]) -> str:
    return "".join(letters).encode("latin-1").decode(errors="replace").rstrip(" \0")
