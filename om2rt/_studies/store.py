"""Where the rows of a sweep go."""

from __future__ import annotations

import contextlib
import functools
import os
import shutil
from collections import Counter
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np

from om2rt._errors import Error
from om2rt._files.atomic import StrPath, replacing
from om2rt._files.results import csv_heading
from om2rt._files.signals import Floats
from om2rt._studies import rows
from om2rt._studies.designs import Design
from om2rt._studies.journal import Journal, Progress
from om2rt._studies.rows import Columns, Layout
from om2rt._studies.task import Batch

_MOST_CELLS = 1 << 28  # of a sweep that has no file


class Store:
    """A journal if there is a file to write, a stream, or memory."""

    def __init__(
        self,
        layout: Layout,
        design: Design,
        digest: str,
        output: StrPath | BinaryIO | None,
        trajectories: StrPath | None,
        restart: bool,
    ) -> None:
        self._layout, self._design = layout, design
        self._file = Path(output).absolute() if isinstance(output, str | os.PathLike) else None
        self._stream = None if isinstance(output, str | os.PathLike) else output
        self._trajectories = trajectories
        self._is_done = False
        self._kept: list[Columns] = []
        self.journal: Journal | None = None
        self.progress = Progress()

        heading = csv_heading(self._layout.headings)
        if output is None and self._design.runs * len(self._layout.names) > _MOST_CELLS:
            raise Error(f"{self._design.runs} rows are too many for memory. Give an output file.")
        if beside := self._file or trajectories:
            self.journal = Journal(Path(beside), digest, heading, restart or bool(self._stream))
            self.progress = self.journal.progress
        if self._stream:
            self._stream.write(heading)

    def add(self, given: Floats, batch: Batch) -> None:
        before = self.progress
        labels = self._design.labels(before.runs, len(given))
        failures = np.flatnonzero(batch.failed).tolist()
        unmet_by_name = before.unmet_by_name
        if batch.unmet:
            unmet_by_name = dict(Counter(chain(*batch.unmet.values())) + Counter(unmet_by_name))
        self.progress = Progress(
            before.runs + len(given),
            before.failed + len(failures),
            before.first_failure or (self._failure(given, batch, failures[0]) if failures else ""),
            before.unmet + len(batch.unmet),
            unmet_by_name,
        )
        text = rows.as_csv(labels, given, batch) if self.journal or self._stream else b""
        if self._stream:
            self._stream.write(text)
            self._stream.flush()
        if self.journal:
            cells = rows.trajectory_cells(before.runs, given, batch) if self._trajectories else b""
            self.journal.add(text, cells, self.progress, self.progress.runs == self._design.runs)
        elif not self._stream:
            self._kept.append(rows.as_columns(self._layout, labels, given, batch))

    def _failure(self, given: Floats, batch: Batch, index: int) -> str:
        pairs = zip(self._layout.varied, given[index].tolist(), strict=True)
        return f"{', '.join(f'{name} = {x:.9g}' for name, x in pairs)}: {batch.reasons[index]}"

    def finish(self, trajectory_kinds: dict[str, str]) -> Callable[[], Columns]:
        """Write the files, and return what gives the columns."""
        layout, journal, kept = self._layout, self.journal, self._kept
        with contextlib.ExitStack() as files:  # so that neither is replaced unless both can be
            if journal and self._trajectories:
                file = files.enter_context(replacing(self._trajectories))
                units = {"time": "s"} | layout.units
                rows.cells_to_parquet(journal.cells, file, trajectory_kinds, units)
            if journal and self._file and self._file.suffix.lower() == ".parquet":
                rows.csv_to_parquet(
                    journal.rows, files.enter_context(replacing(self._file)), layout
                )
            elif journal and self._file:
                with journal.rows.open("rb") as source:
                    shutil.copyfileobj(source, files.enter_context(replacing(self._file)))
            elif journal:
                kept.append(rows.read_columns(journal.rows, layout, rows.stamp(journal.rows)))
        self._is_done = True
        if self._file:
            return functools.partial(rows.read_columns, self._file, layout, rows.stamp(self._file))
        return lambda: {name: np.concatenate([c[name] for c in kept]) for name in layout.names}

    def close(self) -> None:
        if self.journal:
            self.journal.close(is_done=self._is_done or bool(self._stream))
