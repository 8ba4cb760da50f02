"""The recent past of the signals that viewers watch, as rows that keep the peaks."""

from __future__ import annotations

import struct
import threading
from collections.abc import Sequence

import numpy as np
import orjson

from om2rt import _core
from om2rt._files.signals import Floats

CAPACITY = 16384  # rows; web/src/history.ts has the same ring


class History:
    """A ring of rows, which are numbered as they come. Going back in time drops the later ones."""

    def __init__(self) -> None:
        self.head = self.tail = 0
        self.cuts: list[int] = []  # the head after each time that rows were dropped
        self._times = np.full(CAPACITY, np.nan)
        self._columns: dict[str, Floats] = {}  # each has the least, greatest and last values
        self._view: _core.Tap | None = None
        self._lock = threading.Lock()

    @property
    def names(self) -> list[str]:
        return list(self._columns)

    def follow(self, view: _core.Tap, names: Sequence[str]) -> None:
        """Take what is left in the old view, and go on with a new one."""
        with self._lock:
            self._drain()
            known = self._columns
            self._columns = {
                name: known[name] if name in known else np.full((3, CAPACITY), np.nan)
                for name in names
            }
            self._view = view
            self._drain()

    def update(self) -> None:
        with self._lock:
            self._drain()

    def set_every(self, ticks: int) -> None:
        if self._view:
            self._view.set_every(ticks)

    def _drain(self) -> None:
        if self._view and (data := self._view.drain()):
            rows = np.frombuffer(data).reshape(-1, 1 + 3 * len(self._columns))
            for run in np.split(rows, np.flatnonzero(np.diff(rows[:, 0]) < 0) + 1):
                self.append(run)

    def append(self, rows: Floats) -> None:
        """Add rows whose times do not decrease."""
        if self.head > self.tail and rows[0, 0] < self._times[(self.head - 1) % CAPACITY]:
            times = self._times[np.arange(self.tail, self.head) % CAPACITY]
            self.head = self.tail + int(np.searchsorted(times, rows[0, 0]))
            self.cuts.append(self.head)
        rows = rows[-CAPACITY:]
        places = np.arange(self.head, self.head + len(rows)) % CAPACITY
        self._times[places] = rows[:, 0]
        for i, column in enumerate(self._columns.values()):
            column[:, places] = rows[:, 1 + 3 * i : 4 + 3 * i].T
        self.head += len(rows)
        self.tail = max(self.tail, self.head - CAPACITY)


class Cursor:
    """How far one viewer has been served."""

    def __init__(self, history: History) -> None:
        self.history = history
        self._next = 0
        self._cuts = len(history.cuts)
        self._served: set[str] = set()

    def frames(self, names: Sequence[str]) -> list[bytes]:
        """Return the new rows of the signals that it has, and all rows of those that it lacks."""
        history = self.history
        with history._lock:
            first = max(history.tail, min([self._next, *history.cuts[self._cuts :]]))
            present = [name for name in names if name in history._columns]
            old = [name for name in present if name in self._served]
            new = [name for name in present if name not in self._served]
            frames = [self._frame(first, old, True)] if first < history.head else []
            frames += [self._frame(history.tail, new, False)] if new else []
            self._next, self._cuts, self._served = history.head, len(history.cuts), set(present)
        return frames

    def _frame(self, first: int, names: list[str], is_update: bool) -> bytes:
        """The size of a JSON header, the header, the times, and three arrays for each name."""
        history = self.history
        places = np.arange(first, history.head) % CAPACITY
        rows = {"tail": history.tail, "first": first, "head": history.head}
        header = orjson.dumps({**rows, "isUpdate": is_update, "names": names})
        header += b" " * (-(4 + len(header)) % 8)
        parts = [history._times[places], *(history._columns[name][:, places] for name in names)]
        return b"".join([struct.pack("<I", len(header)), header, *(p.tobytes() for p in parts)])
