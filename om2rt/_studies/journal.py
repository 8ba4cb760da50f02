"""The folder in which a sweep's rows gather, and from which an interrupted one goes on.

The folder is named after the output and after a digest of all that shapes the rows. Its files only
grow. `progress.json` says how much of them is whole, so a sweep may be killed at any moment.
"""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from om2rt import _system
from om2rt._errors import Error
from om2rt._files.atomic import write_text

FORMAT = 1
_PAUSE = 0.25  # seconds between two notes of the progress


class Progress(NamedTuple):
    runs: int = 0
    failed: int = 0
    first_failure: str = ""
    unmet: int = 0
    unmet_by_name: dict[str, int] = {}  # noqa: RUF012
    row_bytes: int = 0
    cell_bytes: int = 0


class Journal:
    """Rows as CSV, and the cells of trajectories."""

    def __init__(self, output: Path, digest: str, heading: bytes, restart: bool) -> None:
        self.folder = output.with_name(f"{output.name[:200]}.partial-{digest[:12]}")
        self.rows, self.cells = self.folder / "rows.csv", self.folder / "trajectories.bin"
        self._noted = time.monotonic()
        with self._reporting(), contextlib.ExitStack() as stack:
            self.folder.mkdir(exist_ok=True)
            self._files = [stack.enter_context(path.open("ab")) for path in (self.rows, self.cells)]
            if not _system.lock_file(self._files[0].fileno()):
                raise Error(f"The same sweep is writing {output} now. Wait for it, or stop it.")
            self.progress = Progress() if restart else self._read_progress()
            if not self.progress.runs:
                (self.folder / "progress.json").unlink(missing_ok=True)
                self.progress = Progress()
            for file, size in zip(self._files, self.progress[-2:], strict=True):
                file.truncate(size)
            self._closing = stack.pop_all()
        if not self.progress.row_bytes:
            self.add(heading, b"", self.progress)

    def _read_progress(self) -> Progress:
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            fields = json.loads((self.folder / "progress.json").read_bytes())
            version, progress = fields.pop("format"), Progress(**fields)
            is_whole = (
                list(map(type, progress)) == list(map(type, Progress()))
                and 0 <= progress.row_bytes <= self.rows.stat().st_size
                and 0 <= progress.cell_bytes <= self.cells.stat().st_size
            )
            if version == FORMAT and is_whole:
                return progress
        return Progress()

    def add(self, rows: bytes, cells: bytes, progress: Progress, is_last: bool = False) -> None:
        """Append to both files. `progress` has the counts of runs with these."""
        with self._reporting():
            for file, data in zip(self._files, (rows, cells), strict=True):
                file.write(data)
                file.flush()
            self.progress = progress._replace(
                row_bytes=self.progress.row_bytes + len(rows),
                cell_bytes=self.progress.cell_bytes + len(cells),
            )
            if not is_last and time.monotonic() > self._noted + _PAUSE:
                for file in self._files:
                    os.fsync(file.fileno())
                self._note()

    def others(self) -> list[Path]:
        """Return the folders of unfinished sweeps that have the same output."""
        prefix = self.folder.name.rpartition("-")[0] + "-"
        with self._reporting():
            beside = sorted(set(self.folder.parent.iterdir()) - {self.folder})
        return [path for path in beside if path.name.startswith(prefix)]

    def _note(self) -> None:
        document = {"format": FORMAT, **self.progress._asdict()}
        write_text(self.folder / "progress.json", json.dumps(document))
        self._noted = time.monotonic()

    def close(self, *, is_done: bool) -> None:
        """Keep the folder only if it has runs that the outputs lack."""
        with contextlib.suppress(Error, OSError), self._closing:
            if is_done or not self.progress.runs:
                shutil.rmtree(self.folder)
            else:
                self._note()

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Error(f"Cannot write in {self.folder}: {error.strerror}.") from None
