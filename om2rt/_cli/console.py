"""What a command prints: results on standard output, and all else on standard error."""

from __future__ import annotations

import contextlib
import io
import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import BinaryIO, Self, TextIO

from om2rt._errors import Error

_FIRST_STATUS = 0.3  # seconds; quick work shows no progress
_TERMINAL_PAUSE, _LOG_PAUSE = 0.1, 3.0  # seconds between two lines of progress
# A model's text must not be able to steer the terminal.
_CONTROLS = dict.fromkeys([*range(9), *range(11, 32), *range(127, 160)], "\ufffd")


class Console:
    """The standard streams. When a reader has gone, the command goes on without a word."""

    def __init__(self) -> None:
        self._out: TextIO | None = sys.stdout
        self._reserved = False
        self._terminal = bool(sys.stderr and sys.stderr.isatty())
        self._status_shown = False
        self._next_status = time.monotonic() + (_FIRST_STATUS if self._terminal else _LOG_PAUSE)
        self.has_printed = False

    def __enter__(self) -> Self:
        if isinstance(self._out, io.TextIOWrapper):
            self._out.reconfigure(errors="backslashreplace")
        return self

    def __exit__(self, *exception: object) -> None:
        self._clear_status()
        with contextlib.suppress(Error):
            self._write(self._out, "")

    def reserve_output(self) -> None:
        """Keep standard output for data. What a model's C code prints goes to standard error."""
        if self._out and sys.stderr and not self._reserved:
            self._out = os.fdopen(os.dup(1), "w", encoding="utf-8")
            os.dup2(2, 1)
            self._reserved = True

    def print(self, text: str = "") -> None:
        """Print lines for people: on standard output, unless that is reserved for data."""
        if self._reserved:
            self.note(text)
        else:
            self._clear_status()
            self.has_printed = True
            self._write(self._out, text.translate(_CONTROLS) + "\n")

    def json(self, document: object) -> None:
        """Print the one document of `--json`."""
        self._clear_status()
        self.has_printed = True
        self._write(self._out, json.dumps(_finite(document), indent=2) + "\n")

    @contextlib.contextmanager
    def data(self) -> Iterator[BinaryIO]:
        """Give standard output for bytes."""
        self._clear_status()
        if self._out is None:
            raise Error("Standard output is closed. Give -o the name of a file.")
        with self._writing(self._out):
            yield self._out.buffer

    def note(self, text: str) -> None:
        """Print lines on standard error."""
        self._clear_status()
        if not self._terminal:
            self._next_status = time.monotonic() + _LOG_PAUSE
        with contextlib.suppress(Error):
            self._write(sys.stderr, text.translate(_CONTROLS) + "\n")

    def status(self, text: str, *, logged: bool = True) -> None:
        """Show progress: in place on a terminal, and elsewhere now and then if it is `logged`."""
        now = time.monotonic()
        if now < self._next_status:
            return
        if self._terminal:
            self._next_status = now + _TERMINAL_PAUSE
            width = os.get_terminal_size(2).columns or 80
            self._write(sys.stderr, f"\r{text.translate(_CONTROLS)[: width - 1]}\x1b[K")
            self._status_shown = True
        elif logged:
            self.note(text)

    def build_progress(self, text: str) -> None:
        """Show a stage of a build. Counts, which soon follow each other, leave no line behind."""
        if " of " in text and text.split(" of ")[0][-1:].isdigit():
            self.status(text)
        else:
            self.note(text)

    def run_progress(self, title: str, start: float, stop: float) -> Callable[[float], None]:
        """Return a function that shows how far a simulation has come."""

        def show(now: float) -> None:
            share = (now - start) / (stop - start) if stop > start else 1
            self.status(f"{title}: {now:.4g} of {stop:g} s ({share:.0%})", logged=0 < share < 1)

        return show

    def watcher(self, start: float, stop: float) -> Callable[[str], Callable[[float], None]]:
        """Return a function that gives `run_progress` for each of several runs."""
        return lambda title: self.run_progress(f"Running {title}", start, stop)

    def _clear_status(self) -> None:
        if self._status_shown:
            self._status_shown = False
            self._write(sys.stderr, "\r\x1b[K")

    def _write(self, stream: TextIO | None, text: str) -> None:
        if stream:
            with self._writing(stream):
                stream.write(text)

    @contextlib.contextmanager
    def _writing(self, stream: TextIO) -> Iterator[None]:
        try:
            yield
            stream.flush()
        except OSError as error:
            # Python would try again at exit, and complain.
            nowhere = os.open(os.devnull, os.O_WRONLY)
            os.dup2(nowhere, stream.fileno())
            os.close(nowhere)
            if not isinstance(error, BrokenPipeError):
                raise Error(f"Cannot write the output: {error.strerror}.") from None


def _finite(value: object) -> object:
    """JSON has no infinity and no NaN, so they become null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and value - value != 0 else value


def table(rows: Sequence[Sequence[str]], align: str, indent: str = "") -> str:
    """Lay out rows. `align` has < or > for each column, and empty columns are left out."""
    rows = [[" ".join(cell.splitlines()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(f"{c:{a}{w}}" for c, a, w in zip(row, align, widths, strict=True) if w)
        for row in rows
    )
    return "\n".join(indent + line.rstrip() for line in lines)


def shown(value: object) -> str:
    """Return a value as Modelica writes it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else f"{value:.7g}" if isinstance(value, float) else str(value)


def counted(count: float, noun: str) -> str:
    """Return "1 step" or "2 steps"."""
    return f"{count:.0f} {noun}{'s' * (count != 1)}"


def cut_short(work: Mapping[str, float]) -> list[str]:
    """Return a sentence for each kind of work that a fixed-step solver had to cut short."""
    kinds = (
        ("events_cut", "event", "had to wait for the end of a step", "Raise --max-events, or try"),
        ("newton_cut", "step", "ran out of iterations", "Raise --max-newton-iterations, or try"),
        ("steps_halved", "step", "had to be halved, as the model had no value there", "Try"),
    )
    return [
        f"{counted(work[key], noun)} {what}. {advice} a smaller --step."
        for key, noun, what, advice in kinds
        if work.get(key)
    ]
