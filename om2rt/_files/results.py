"""Results as CSV, and the choice of format."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from om2rt._files.atomic import StrPath, check_output, replacing
from om2rt._files.matlab import write_mat
from om2rt._files.signals import Signals

SUFFIXES = (".csv", ".mat")
_CELLS_PER_BLOCK = 200_000
_NEEDS_QUOTES = re.compile(r'[,;"\s]|^$')


def write_result(path: StrPath, result: Signals) -> None:
    """Write a result as CSV or as a MATLAB file, by the suffix of the path."""
    check_output(path, SUFFIXES)
    with replacing(path) as file:
        (write_mat if Path(path).suffix.lower() == ".mat" else write_csv)(file, result)


def write_csv(file: BinaryIO, result: Signals) -> None:
    """Write a header and a row for each time. Numbers read back to the same bits."""
    names = [name for name in result.names if name != "time"]
    write_columns(file, ["time", *names], [result.time, *(result[name] for name in names)])


def write_columns(file: BinaryIO, names: Sequence[str], columns: Sequence[NDArray[Any]]) -> None:
    """Write columns of one length as CSV."""
    file.write(b",".join(map(_text, names)) + b"\n")
    doubles = all(map(_fits_double, columns))
    height = max(256, _CELLS_PER_BLOCK // len(columns))
    for first in range(0, len(columns[0]), height):
        parts = [column[first : first + height] for column in columns]
        if doubles:
            file.write(_lines(np.array(parts, dtype=np.float64).T))
        else:
            rows = zip(*map(_cells, parts), strict=True)
            file.write(b"\n".join(map(b",".join, rows)) + b"\n")


def _fits_double(column: NDArray[Any]) -> bool:
    if column.dtype.kind in "iu":
        return bool(np.all(np.abs(column.astype(np.float64)) < 2.0**53))
    return column.dtype.kind in "fb"


def _lines(block: NDArray[np.float64]) -> bytes:
    # A JSON array of arrays is CSV but for its brackets, and orjson finds the shortest exact
    # digits many times faster than Python does.
    import orjson

    block = np.ascontiguousarray(block)
    text = orjson.dumps(block, option=orjson.OPT_SERIALIZE_NUMPY)
    text = (text[2:-2].replace(b"],[", b"\n") + b"\n").replace(b".0,", b",").replace(b".0\n", b"\n")
    special = block[~np.isfinite(block)]
    if special.size:
        return text.replace(b"null", b"%r") % tuple(special.tolist())
    return text


def _cells(column: NDArray[Any]) -> list[bytes]:
    if column.dtype.kind in "fb":
        return _lines(column.astype(np.float64)[:, None]).splitlines()
    if column.dtype.kind in "iu":
        return [b"%d" % value for value in column.tolist()]
    return [_text(str(value)) for value in column.tolist()]


def _text(text: str) -> bytes:
    if text.startswith(("=", "+", "-", "@", "\t", "\r")):
        text = "'" + text  # or a spreadsheet would take it for a formula
    if _NEEDS_QUOTES.search(text):
        text = '"' + text.replace('"', '""') + '"'
    return text.encode(errors="replace")
