"""Where a rig's rows go: the thread that drains the host's taps, and the files that it writes."""

from __future__ import annotations

import contextlib
import datetime
import errno
import os
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from om2rt import _core, _system
from om2rt._errors import Error
from om2rt._files.results import csv_heading, csv_lines
from om2rt._rig import recording
from om2rt._rig.plan import Plan, Recorder, Signal
from om2rt._rig.recording import Json, chunk

PATIENCE = 20.0  # seconds for which the disk may stall before rows are lost


@dataclass
class Journal:
    """What has acted on the rig since the last delivery. All before `cycle` has been told."""

    cycle: int
    commands: list[Json] = field(default_factory=list)
    outside: bytes = b""
    has_gap: bool = False
    end: str | None = None  # "stopped" or "failed", in the last delivery


class Sink:
    """Takes the rows of some signals. Its methods raise OSError or Error."""

    def __init__(self, signals: Sequence[Signal], every: int) -> None:
        self.signals = signals
        self.every = every
        self.keeps_journal = False
        self.is_needed = True  # so that its failure stops the rig

    def begin(self) -> None:
        """The rig has started."""

    def undo(self) -> None:
        """Leave all as it was before `begin`."""

    def deliver(self, rows: bytes, lost_rows: int, journal: Journal) -> None:
        """Take the rows since the last delivery."""

    def close(self, keeps_earlier: bool) -> None:
        """Nothing follows."""


class FileSink(Sink):
    """Appends whole pieces. An earlier file is put aside until this one has ended well."""

    def __init__(self, recorder: Recorder, beginning: bytes) -> None:
        super().__init__(recorder.signals, recorder.every)
        self.path = recorder.file
        self._target = Path(os.path.realpath(self.path))
        self._beginning = beginning
        self._descriptor = -1
        self._aside: Path | None = None
        self.size = 0

    def begin(self) -> None:
        target = self._target
        if target.is_file():
            with target.open("rb") as earlier:
                if not _system.lock_file(earlier.fileno()):
                    raise OSError(errno.EBUSY, "another run is recording to it")
            names = (f"{target.stem}.previous{n or ''}{target.suffix}" for n in range(10**6))
            free = next(n for n in names if not os.path.lexists(target.with_name(n)))
            self._aside = target.rename(target.with_name(free))
        try:
            self._descriptor = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_CLOEXEC, 0o666)
            _system.lock_file(self._descriptor)
            self.append(self._beginning)
        except OSError:
            self.undo()
            raise

    def undo(self) -> None:
        with contextlib.suppress(OSError):
            if self._descriptor >= 0:
                os.close(self._descriptor)
                self._descriptor = -1
                if self._target.is_file():
                    self._target.unlink()
            if self._aside:
                self._aside.replace(self._target)
                self._aside = None

    def append(self, data: bytes) -> None:
        view = memoryview(data)
        try:
            while view:
                view = view[os.write(self._descriptor, view) :]
        except OSError:
            with contextlib.suppress(OSError):
                os.ftruncate(self._descriptor, self.size)
            raise
        self.size += len(data)

    def close(self, keeps_earlier: bool) -> None:
        if self._descriptor < 0:
            return
        with contextlib.suppress(OSError):
            if self.is_needed:
                os.fsync(self._descriptor)
            if self._aside and not keeps_earlier:
                self._aside.unlink()
        os.close(self._descriptor)
        self._descriptor = -1


def _pieces(data: bytes, row_size: int) -> list[bytes]:
    """Split rows into pieces of about 64 KiB, so that a full disk costs no more than one."""
    size = row_size * max(1, 65536 // row_size)
    return [data[first : first + size] for first in range(0, len(data), size)]


class CsvSink(FileSink):
    def __init__(self, recorder: Recorder, plan: Plan) -> None:
        headings, self._factors = ["time"], []
        for column, signal in enumerate(recorder.signals, 1):
            shown, scale, offset = plan.display.converted(signal.name, signal.variable)
            is_converted = shown is not signal.variable
            headings.append(signal.name + f" [{shown.unit}]" * is_converted)
            self._factors += [(column, scale, offset)] * is_converted
        super().__init__(recorder, csv_heading(headings))

    def deliver(self, rows: bytes, lost_rows: int, journal: Journal) -> None:
        width = 1 + len(self.signals)
        for piece in _pieces(rows, 8 * width):
            table = np.frombuffer(piece).reshape(-1, width).copy()
            for column, scale, offset in self._factors:
                table[:, column] = scale * table[:, column] + offset
            self.append(csv_lines(table))


class RecordingSink(FileSink):
    """Writes a .om2rec file. One with a `largest` size is an extra, which ends quietly."""

    def __init__(self, recorder: Recorder, plan: Plan, largest: float = float("inf")) -> None:
        self._outside = outside_names(plan)
        head = _head(plan, recorder) | {"outside": self._outside}
        super().__init__(recorder, recording.MAGIC + chunk(recording.HEAD, head))
        self.keeps_journal = not plan.request.replays
        self.is_needed = largest == float("inf")
        self._largest = largest
        self._marked: Json = {}

    @property
    def is_full(self) -> bool:
        return self.size > self._largest

    def deliver(self, rows: bytes, lost_rows: int, journal: Journal) -> None:
        try:
            if not self.is_full:
                self._write(rows, lost_rows, journal)
        except OSError:
            if self.is_needed:
                raise
            self._largest = -1

    def _write(self, rows: bytes, lost_rows: int, journal: Journal) -> None:
        # The journal comes first, so that all rows before a mark can be replayed.
        if journal.commands:
            self.append(chunk(recording.COMMANDS, journal.commands))
        for piece in _pieces(journal.outside, 8 + 8 * len(self._outside)):
            self.append(chunk(recording.OUTSIDE, piece))
        mark: Json = {"cycle": journal.cycle, "lost_rows": lost_rows, "gap": journal.has_gap}
        if mark != self._marked:
            self.append(chunk(recording.MARK, mark))
            self._marked = mark
        for piece in _pieces(rows, 8 + 8 * len(self.signals)):
            self.append(chunk(recording.ROWS, piece))
        if journal.end:
            self.append(chunk(recording.MARK, mark | {"end": journal.end}))


def outside_names(plan: Plan) -> list[str]:
    """Return the outputs of the external modules, in the host's order."""
    modules = (module for module in plan.modules.values() if module.is_external)
    return [Signal(module, variable).name for module in modules for variable in module.outputs]


def fingerprints(plan: Plan) -> dict[str, str]:
    return {n: m.model._description.fingerprint for n, m in plan.modules.items() if m.model}


def _head(plan: Plan, recorder: Recorder) -> Json:
    request, folder = plan.request, plan.request.file.parent
    keys = ("type", "unit", "description")
    head = {
        "format": recording.FORMAT,
        "title": plan.title,
        "created": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "step": plan.step,
        "every": recorder.every,
        "signals": [
            {"name": s.name} | {key: getattr(s.variable, key) for key in keys}
            for s in recorder.signals
        ],
    }
    if request.replays:
        return head
    return head | {
        "rig": {
            "config": request.file.name,
            "folders": [str(folder), os.path.relpath(folder, recorder.file.absolute().parent)],
            "files": {os.path.relpath(path, folder): text for path, text in plan.texts.items()},
            **{
                key: getattr(request, key)
                for key in ("step", "stop", "solver", "settings", "tolerance", "libraries")
            },
            "carried": plan.carried,
            "fingerprints": fingerprints(plan),
        }
    }


def sink_for(recorder: Recorder, plan: Plan) -> FileSink:
    is_csv = recorder.file.suffix.lower() == ".csv"
    return CsvSink(recorder, plan) if is_csv else RecordingSink(recorder, plan)


def ring_rows(width: int, interval: float) -> int:
    """Return how many rows a tap holds."""
    size = 8 * (1 + width)
    return max(4, int(min(max(PATIENCE / interval, (2 << 20) / size), (32 << 20) / size)))


class Pump:
    """Takes rows from the taps to the sinks, on a thread of its own."""

    def __init__(
        self,
        taps: dict[Sink, _core.Tap],
        outside: _core.Tap | None,
        journal: Callable[[], Journal],
        is_hurried: Callable[[], bool],
        on_failure: Callable[[str], Any],
    ) -> None:
        self._taps, self._outside = taps, outside
        self._journal, self._is_hurried, self._on_failure = journal, is_hurried, on_failure
        self._dead: set[Sink] = set()
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="recorders", daemon=True)
        self._is_closed = False
        self.failure: str | None = None

    def start(self) -> None:
        """Make the files. If one cannot be made, none is."""
        for count, sink in enumerate(self._taps):
            try:
                sink.begin()
            except OSError as error:
                for earlier in list(self._taps)[:count]:
                    earlier.undo()
                raise Error(_cannot_write(sink, error)) from None
        if self._taps:
            self._thread.start()

    def lost_rows(self) -> int:
        return sum(tap.lost() for tap in self._taps.values())

    def _run(self) -> None:
        due = 0.0
        while not self._closing.wait(0.002 if self._is_hurried() else 0.05):
            if self._is_hurried() or time.monotonic() >= due:
                self.flush()
                due = time.monotonic() + 0.2

    def flush(self, end: str | None = None) -> None:
        """Deliver all that the host has given so far."""
        with self._lock:
            if self._is_closed:
                return
            self._is_closed = end is not None
            rows = {sink: tap.drain() for sink, tap in self._taps.items()}
            journal = self._journal()
            journal.end = end
            if self._outside:
                journal.outside, journal.has_gap = self._outside.drain(), bool(self._outside.lost())
            for sink, tap in self._taps.items():
                try:
                    if sink not in self._dead:
                        sink.deliver(rows[sink], tap.lost(), journal)
                except OSError as error:
                    self._dead.add(sink)
                    self.failure = f"{_cannot_write(sink, error)} It has the rows up to here."
                    self._on_failure(self.failure)

    def close(self, has_failed: bool, keeps_earlier_files: bool) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join()
            self.flush("failed" if has_failed else "stopped")
            for sink in self._taps:
                sink.close(has_failed or keeps_earlier_files or sink in self._dead)


def _cannot_write(sink: Sink, error: OSError) -> str:
    path = getattr(sink, "path", "its file")
    advice = "Free some space, or record" if error.errno == errno.ENOSPC else "Record"
    return f"The recorder cannot write {path}: {error.strerror}. {advice} elsewhere."
