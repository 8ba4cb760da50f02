"""The rows of a sweep: their columns, and their form in CSV and Parquet files."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from om2rt._errors import Error
from om2rt._extras import optional
from om2rt._files.results import csv_heading, csv_lines
from om2rt._files.signals import Floats
from om2rt._studies.task import Batch

FORMAT = 1
_GROUP_BYTES = 4 << 20  # of one of Parquet's row groups
_GUARDED = r"^'([-=+@])"  # text that was kept from passing for a spreadsheet's formula

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Layout:
    """A row is any label, the varied values, the results, the status and the reason."""

    label: str | None
    varied: list[str]
    results: list[str]
    status: str
    reason: str
    units: dict[str, str]
    converted: list[str]  # the columns that are not in the model's units

    @property
    def numbers(self) -> list[str]:
        return self.varied + self.results

    @property
    def names(self) -> list[str]:
        return [*filter(None, [self.label]), *self.numbers, self.status, self.reason]

    @property
    def headings(self) -> list[str]:
        return [f"{n} [{self.units[n]}]" if n in self.converted else n for n in self.names]


def as_columns(layout: Layout, labels: Sequence[str], values: Floats, batch: Batch) -> Columns:
    """Return some runs by column."""
    reasons = np.full(len(values), "", dtype=object)
    reasons[list(batch.reasons)] = list(batch.reasons.values())
    statuses = np.array(["ok", "failed"], dtype=object)[batch.failed.astype(np.intp)]
    statuses[list(batch.unmet)] = "unmet"
    first = [np.array(labels, dtype=object)] if layout.label else []
    columns = [*first, *values.T, *batch.finals.T, statuses, reasons]
    return dict(zip(layout.names, columns, strict=True))


def as_csv(labels: Sequence[str], values: Floats, batch: Batch) -> bytes:
    """Return some runs as lines. The results of one that failed are empty."""
    text = csv_lines(np.concatenate([values, batch.finals], axis=1), b",ok,\n")
    if not batch.reasons and not labels:
        return text
    lines = text.splitlines(keepends=True)
    for index, reason in batch.reasons.items():
        if batch.failed[index]:
            lines[index] = csv_lines(
                values[index, None], b"," * batch.finals.shape[1] + b",failed,"
            )
        elif index in batch.unmet:
            lines[index] = lines[index].removesuffix(b"ok,\n") + b"unmet,"
        lines[index] = lines[index].rstrip(b"\n") + csv_heading([reason])
    for index, label in enumerate(labels):
        lines[index] = csv_heading([" ".join(label.split())])[:-1] + b"," + lines[index]
    return b"".join(lines)


def stamp(path: Path) -> tuple[int, ...]:
    """Return what changes when a file is written again."""
    try:
        facts = path.stat()
    except OSError:
        return ()
    return facts.st_ino, facts.st_size, facts.st_mtime_ns


def read_columns(path: Path, layout: Layout, written: tuple[int, ...]) -> Columns:
    """Read a file of rows back, unless it has lost the stamp that it was `written` with."""
    try:
        if stamp(path) != written:
            raise ValueError
        if path.suffix.lower() == ".parquet":
            cells = [c.to_pylist() for c in optional("pyarrow.parquet").read_table(path).columns]
        else:
            with path.open(newline="", encoding="utf-8") as file:
                cells = [list(column[1:]) for column in zip(*csv.reader(file), strict=True)]
        return {
            name: np.array([np.nan if cell in ("", None) else cell for cell in column], np.float64)
            if name in layout.numbers
            else np.array([re.sub(_GUARDED, r"\1", cell) for cell in column], dtype=object)
            for name, column in zip(layout.names, cells, strict=True)
        }
    except (OSError, ValueError, csv.Error):
        raise Error(f"{path} no longer has the rows of this sweep. Run it again.") from None


def csv_to_parquet(source: Path, file: BinaryIO, layout: Layout) -> None:
    """Copy a file of rows, a block at a time."""
    arrow, reading, compute = map(optional, ("pyarrow", "pyarrow.csv", "pyarrow.compute"))
    numbers = set(layout.numbers)
    types = {name: arrow.float64() if name in numbers else arrow.string() for name in layout.names}
    blocks = reading.open_csv(
        source,
        reading.ReadOptions(column_names=layout.names, skip_rows=1, block_size=_GROUP_BYTES),
        convert_options=reading.ConvertOptions(column_types=types, null_values=[""]),
    )
    tables = (
        [
            column if name in numbers else compute.replace_substring_regex(column, _GUARDED, r"\1")
            for name, column in zip(layout.names, block.columns, strict=True)
        ]
        for block in blocks
    )
    _write_parquet(file, types, layout.units, tables)


def trajectory_cells(first: int, values: Floats, batch: Batch) -> bytes:
    """Return rows of doubles: the number of the run, its varied values, the time, the rest."""
    runs = np.column_stack([np.arange(first, first + len(values)), values])
    return np.concatenate([np.repeat(runs, batch.counts, axis=0), batch.rows], axis=1).tobytes()


def cells_to_parquet(
    source: Path, file: BinaryIO, kinds: dict[str, str], units: dict[str, str]
) -> None:
    """Copy the cells of trajectories. `kinds` has the NumPy type of each column."""
    arrow = optional("pyarrow")
    size = 8 * len(kinds) * max(_GROUP_BYTES // (8 * len(kinds)), 1024)

    def tables() -> Iterator[list[Any]]:
        with source.open("rb") as cells:
            while block := cells.read(size):
                columns = np.frombuffer(block).reshape(-1, len(kinds)).T
                yield [c.astype(kind) for c, kind in zip(columns, kinds.values(), strict=True)]

    types = {name: arrow.from_numpy_dtype(np.dtype(kind)) for name, kind in kinds.items()}
    _write_parquet(file, types, units, tables())


def _write_parquet(
    file: BinaryIO, types: dict[str, Any], units: dict[str, str], tables: Iterator[list[Any]]
) -> None:
    arrow = optional("pyarrow")
    fields = [
        arrow.field(name, kind, metadata={"unit": units[name]} if units.get(name) else None)
        for name, kind in types.items()
    ]
    schema = arrow.schema(fields, metadata={"om2rt.format": str(FORMAT)})
    with optional("pyarrow.parquet").ParquetWriter(file, schema) as writer:
        for columns in tables:
            writer.write_table(arrow.table(columns, schema=schema))
