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
from om2rt._files.signals import Recording, as_doubles, constant, integer_columns

_DOUBLE, _INT32, _TEXT = 0, 20, 51  # the type codes of little-endian matrices
_CONSTANT, _VARYING = 1, 2
_CELLS_PER_BLOCK = 100_000
_LONGEST_DESCRIPTION = 200  # characters; each takes the room of the longest


def write_mat(file: BinaryIO, result: Recording) -> None:
    """Write a result. An alias shares the values of its target, with a sign."""
    rows, columns, context = result._rows, result._columns, result._context
    variables = [variable for name, variable in result.variables.items() if name != "time"]
    constants: list[float] = []
    inverted: list[int] = []  # columns of Booleans whose negation, being no sign, is stored too
    info = [0, 1, 0, -1]
    for variable in variables:
        column = columns.get(variable.name)
        if column is None:
            constants.append(constant(variable, context))
            info += (_CONSTANT, len(constants) + 1, 0, 0)
        elif variable.negated and variable.type == "Boolean":
            inverted.append(column)
            info += (_VARYING, rows.shape[1] + len(inverted), 0, -1)
        else:
            info += (_VARYING, -column - 1 if variable.negated else column + 1, 0, -1)

    layout = _padded(["Atrajectory", "1.1", "", "binTrans"], 11)
    _matrix(file, "Aclass", _TEXT, layout.T)
    _matrix(file, "name", _TEXT, _padded(["time", *(v.name for v in variables)]))
    _matrix(file, "description", _TEXT, _padded(["Time [s]", *map(_caption, variables)]))
    _matrix(file, "dataInfo", _INT32, np.array(info, dtype="<i4").reshape(-1, 4))
    ends = np.empty((2, len(constants) + 1), dtype="<f8")
    ends[:, 0], ends[:, 1:] = rows[[0, -1], 0] if len(rows) else 0, constants
    _matrix(file, "data_1", _DOUBLE, ends)

    _header(file, "data_2", _DOUBLE, rows.shape[1] + len(inverted), len(rows))
    integers = integer_columns(result)
    height = _CELLS_PER_BLOCK // rows.shape[1] + 1
    for first in range(0, len(rows), height):
        block = as_doubles(rows[first : first + height], integers)
        if inverted:
            block = np.concatenate([block, block[:, inverted] == 0], axis=1)
        file.write(np.ascontiguousarray(block, dtype="<f8").data)


def _caption(variable: Variable) -> str:
    text = variable.description[:_LONGEST_DESCRIPTION]
    return f"{text} [{variable.unit}]" if variable.unit else text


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
