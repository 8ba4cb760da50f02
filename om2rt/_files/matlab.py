"""Results as a MATLAB version 4 file, in the layout that Modelica tools share.

Six matrices follow each other: `Aclass` names the layout, `name` and `description` have a column
for each variable, `dataInfo` says where its values are, `data_1` has the constants at the first
and last time, and `data_2` has a column for each time.
"""

from __future__ import annotations

import struct
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from om2rt._description import Variable
from om2rt._files.signals import Signals

_DOUBLE, _INT32, _TEXT = 0, 20, 51  # the type codes of little-endian matrices
_CONSTANT, _VARYING = 1, 2
_CELLS_PER_BLOCK = 1_000_000


def write_mat(file: BinaryIO, result: Signals) -> None:
    """Write all but the strings, which the layout has no place for."""
    time = result.time
    variables = [result.variables[name] for name in result.names if name != "time"]
    variables = [variable for variable in variables if variable.type != "String"]
    blocks: dict[int, list[NDArray[Any]]] = {_CONSTANT: [time], _VARYING: [time]}

    # Give each variable a row of a block. Aliases share a row, with a sign.
    places: dict[tuple[str, bool], tuple[int, int]] = {}
    info = [(0, 1, 0, -1)]
    for variable in variables:
        boolean = variable.type == "Boolean"  # whose negation is no change of sign
        sign = -1 if variable.negated and not boolean else 1
        key = (variable.alias_of or variable.name, variable.negated and boolean)
        if key not in places:
            values = result[variable.name]
            constant = variable.kind == "parameter" and len(time) and np.all(values == values[0])
            block = _CONSTANT if constant else _VARYING
            blocks[block].append(values)
            places[key] = (block, sign * len(blocks[block]))
        block, row = places[key]
        info.append((block, sign * row, 0, 0 if block == _CONSTANT else -1))

    layout = _padded(["Atrajectory", "1.1", "", "binTrans"], 11)
    _matrix(file, "Aclass", _TEXT, layout.T)
    _matrix(file, "name", _TEXT, _padded(["time", *(v.name for v in variables)]))
    _matrix(file, "description", _TEXT, _padded(["Time [s]", *map(_caption, variables)]))
    _matrix(file, "dataInfo", _INT32, np.array(info, dtype="<i4"))
    ends = [values[[0, -1]] if len(time) else (0, 0) for values in blocks[_CONSTANT]]
    _matrix(file, "data_1", _DOUBLE, np.array(ends, dtype="<f8").T)

    varying = blocks[_VARYING]
    _header(file, "data_2", _DOUBLE, len(varying), len(time))
    count = max(256, _CELLS_PER_BLOCK // len(varying))
    for first in range(0, len(time), count):
        part = np.array([values[first : first + count] for values in varying], dtype="<f8")
        file.write(part.T.tobytes())


def _caption(variable: Variable) -> str:
    return f"{variable.description} [{variable.unit}]" if variable.unit else variable.description


def _padded(texts: list[str], width: int = 1) -> NDArray[np.uint8]:
    encoded = [text.encode(errors="replace") for text in texts]
    width = max(width, *map(len, encoded))
    joined = b"".join(text.ljust(width) for text in encoded)
    return np.frombuffer(joined, dtype=np.uint8).reshape(len(texts), width)


def _header(file: BinaryIO, name: str, code: int, rows: int, columns: int) -> None:
    file.write(struct.pack("<5i", code, rows, columns, 0, len(name) + 1) + name.encode() + b"\0")


def _matrix(file: BinaryIO, name: str, code: int, columns: NDArray[Any]) -> None:
    _header(file, name, code, columns.shape[1], columns.shape[0])
    file.write(columns.tobytes())
