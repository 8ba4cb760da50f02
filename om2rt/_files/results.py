"""Results as CSV, and the choice of format."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from om2rt import _core
from om2rt._files.atomic import StrPath, replacing
from om2rt._files.matlab import write_mat
from om2rt._files.signals import Floats, Recording, as_doubles, constant, integer_columns

SUFFIXES = (".csv", ".mat")
_CELLS_PER_BLOCK = 20_000
_NEEDS_QUOTES = re.compile(r'[,;"\s]|^$')


def write_result(path: StrPath, result: Recording) -> None:
    """Write a result as CSV or as a MATLAB file, by the suffix of the path."""
    with replacing(path, SUFFIXES) as file:
        (write_mat if Path(path).suffix.lower() == ".mat" else write_csv)(file, result)


def write_csv(file: BinaryIO, result: Recording) -> None:
    """Write a header and a row for each time. Numbers read back to the same bits.

    The parameters come last, so that their text is made once and not for each row.
    """
    rows, columns = result._rows, result._columns
    variables = [variable for name, variable in result.variables.items() if name != "time"]
    varying = [variable for variable in variables if variable.name in columns]
    constants = [variable for variable in variables if variable.name not in columns]
    names = ["time", *(variable.name for variable in varying + constants)]
    converted = getattr(result, "_converted", ())
    headings = [f"{n} [{result.variables[n].unit}]" if n in converted else n for n in names]
    integers = integer_columns(result)
    if np.abs(rows.view(np.int64)[:, integers].astype(np.float64)).max(initial=0) >= 2.0**53:
        write_columns(file, headings, [result.time, *(result[name] for name in names[1:])])
        return

    file.write(csv_heading(headings))
    ending = b"".join(b"," + _number(constant(v, result._context)) for v in constants) + b"\n"
    sources = np.array([0, *(columns[variable.name] for variable in varying)])
    negated = [place for place, variable in enumerate(varying, 1) if variable.negated]
    pivots = np.array([varying[place - 1].type == "Boolean" for place in negated], dtype=float)
    height = _CELLS_PER_BLOCK // len(sources) + 1
    for first in range(0, len(rows), height):
        block = as_doubles(rows[first : first + height], integers).take(sources, axis=1)
        block[:, negated] = pivots - block[:, negated]
        file.write(csv_lines(block, ending))


def write_columns(file: BinaryIO, names: Sequence[str], columns: Sequence[NDArray[Any]]) -> None:
    """Write columns of numbers as CSV, with every digit of a large integer."""
    file.write(csv_heading(names))
    height = _CELLS_PER_BLOCK // len(columns) + 256
    for first in range(0, len(columns[0]), height):
        cells = [_cells(column[first : first + height]) for column in columns]
        file.write(b"\n".join(map(b",".join, zip(*cells, strict=True))) + b"\n")


def csv_lines(block: Floats, ending: bytes = b"\n") -> bytes:
    """Return some rows of numbers, of which there is at least one."""
    # A JSON array is CSV but for its line ends, and orjson finds the shortest exact digits many
    # times faster than Python does.
    import orjson

    text = orjson.dumps(block.ravel(), option=orjson.OPT_SERIALIZE_NUMPY)
    if not np.isfinite(block).all():
        text = text.replace(b"null", b"%r") % tuple(block[~np.isfinite(block)].tolist())
    return _core.lines(text, block.shape[1], ending)


def _cells(column: NDArray[Any]) -> list[bytes]:
    if column.dtype.kind in "iu":
        return list(map(_number, column.tolist()))
    return csv_lines(column.astype(np.float64)[:, None]).splitlines()


def _number(value: float) -> bytes:
    return (b"%r" % value).removesuffix(b".0")


def csv_heading(names: Sequence[str]) -> bytes:
    """Return a header row."""
    return b",".join(map(_text, names)) + b"\n"


def _text(text: str) -> bytes:
    if text.startswith(("=", "+", "-", "@", "\t", "\r")):
        text = "'" + text  # or a spreadsheet would take it for a formula
    if _NEEDS_QUOTES.search(text):
        text = '"' + text.replace('"', '""') + '"'
    return text.encode(errors="replace")
