"""A running omc that takes one command at a time.

An ordinary user reaches it through OMPython. omc refuses to open its socket as root, so there it
runs a script, which takes the same commands from a file in a private folder.
"""

from __future__ import annotations

import os
import re
import shutil
import signal
import tempfile
import time
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from om2rt import _system
from om2rt._errors import Error
from om2rt._toolchain import settings
from om2rt._toolchain.omc import Omc

_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_MESSAGE = re.compile(
    r"^(?:\[(.*?):(\d+):(\d+)-\d+:\d+:\w+\] )?(Error|Warning|Notification|Internal error): ",
    re.MULTILINE,
)


def quote(text: str | Path) -> str:
    """Return a Modelica string literal."""
    escaped = str(text).replace("\\", "\\\\").replace('"', '\\"')
    return '"' + escaped.replace("\n", "\\n").replace("\r", "\\r") + '"'


def unescape(text: str) -> str:
    """Return the text that the inside of a Modelica string literal stands for."""
    return re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), text, flags=re.DOTALL)


@dataclass(frozen=True)
class Message:
    """One of omc's errors, warnings and notifications."""

    level: str
    text: str
    file: str = ""
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}: " if self.file else ""
        return f"{place}{self.level}: {self.text}"


@dataclass(frozen=True)
class Reply:
    """The value of a command, as omc prints it, and the messages that it caused."""

    value: str
    messages: tuple[Message, ...]

    @property
    def ok(self) -> bool:
        return self.value == "true"

    def strings(self) -> list[str]:
        """Return the strings in the value, however they are nested."""
        return [unescape(text) for text in _STRING.findall(self.value)]


def _parse_messages(text: str, own_folder: Path) -> tuple[Message, ...]:
    parts = _MESSAGE.split(text)
    messages = []
    for i in range(1, len(parts), 5):
        file, line, column, level, body = parts[i : i + 5]
        level = {"Warning": "warning", "Notification": "note"}.get(level, "error")
        if file and file.startswith("/") and Path(file).parent != own_folder:
            messages.append(Message(level, body.strip(), file, int(line), int(column)))
        else:
            messages.append(Message(level, body.strip()))
    return tuple(dict.fromkeys(messages))


def uses_script() -> bool:
    """Say whether omc is driven by a script, not through OMPython."""
    driver = settings.text("driver").lower()
    if driver not in ("", "script", "ompython"):
        raise Error(f"{settings.origin('driver')} is {driver}. Make it ompython or script.")
    return driver == "script" or _system.is_root()


class Session:
    """An omc process. It ends when this is closed or dropped, or when Python dies."""

    def __init__(
        self,
        omc: Omc,
        environment: Mapping[str, str] | None = None,
        *,
        meanwhile: Callable[[], object] | None = None,
    ) -> None:
        """Start omc. Unless `environment` says otherwise it sees no library by itself.

        `meanwhile` is called at most once, when omc first keeps a command waiting.
        """
        self.omc = omc
        self._meanwhile = meanwhile
        self._timeout = settings.timeout()
        self._script = uses_script()
        self.folder = Path(tempfile.mkdtemp(prefix="om2rt-")).resolve()
        self._cleanups: list[Callable[[], object]] = []
        self._finalizer = weakref.finalize(self, _clean_up, self._cleanups, self.folder)
        self._client: Any = None
        self._deadline = 0.0
        try:
            self._child = self._start(environment or {})
        except BaseException:
            self.close()
            raise

    def _start(self, environment: Mapping[str, str]) -> _system.Child:
        (self.folder / "libraries").mkdir()
        variables = {
            "OPENMODELICAHOME": str(self.omc.home),
            # With its own choice of folder, omc would download what it misses.
            "OPENMODELICALIBRARY": str(self.folder / "libraries"),
            "TMPDIR": str(self.folder),
            # Fewer early collections save a fifth of the time. Unused pages cost nothing.
            "GC_INITIAL_HEAP_SIZE": os.environ.get("GC_INITIAL_HEAP_SIZE", "512M"),
            **environment,
        }
        arguments = ["--interactive=zmq"]
        if self._script:
            for name in ("ready", "done"):
                _system.make_rendezvous(self.folder / name)
            (self.folder / "serve.mos").write_text(
                f'while true loop\n  writeFile({self._path("ready")}, ".");\n  {self._serve()};\n'
                f'  writeFile({self._path("done")}, ".");\nend while;\n',
                encoding="utf-8",
            )
            arguments = ["serve.mos"]
        child = _system.Child(
            [self.omc.executable, "--locale=C", *arguments],
            log=self.folder / "log",
            folder=self.folder,
            environment=variables,
        )
        self._cleanups.append(child.close)
        return child

    def _path(self, name: str) -> str:
        return quote(self.folder / name)

    def _serve(self) -> str:
        # Messages go through a file as well, since OMPython would only log the warnings. omc
        # drops the messages of a call that is an argument of another, hence the variables.
        return (
            f"om2rt_value := runScript({self._path('command.mos')}); "
            "om2rt_messages := getErrorString(); "
            f"writeFile({self._path('value')}, om2rt_value); "
            f"writeFile({self._path('messages')}, om2rt_messages)"
        )

    @property
    def alive(self) -> bool:
        return self._finalizer.alive and self._child.status() is None

    def close(self) -> None:
        self._finalizer()

    def call(self, command: str) -> Reply:
        """Run a command. If that is interrupted, or omc dies or hangs, the session is closed."""
        if not self._finalizer.alive:
            raise Error("This omc session has ended. Start a new one.")
        try:
            for name in ("value", "messages"):
                (self.folder / name).write_bytes(b"")
            (self.folder / "command.mos").write_bytes(f"{command};\n".encode(errors="replace"))
            self._deadline = time.monotonic() + self._timeout
            if self._script:
                _system.meet(self.folder / "ready", self._watch)
                _system.meet(self.folder / "done", self._watch)
            else:
                self._client = self._client or self._connect()
                self._client.sendExpression(self._serve(), parsed=False, raise_on_error=False)
            value = self._read("value").strip()
            return Reply(value, _parse_messages(self._read("messages"), self.folder))
        except BaseException:
            self.close()
            raise

    def _read(self, name: str) -> str:
        return (self.folder / name).read_bytes().decode(errors="replace")

    def _watch(self) -> None:
        status = self._child.status()
        if status is not None:
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            advice = (
                "It may have run out of memory."
                if status == -signal.SIGKILL
                else "`om2rt doctor` checks it. If it is sound, try the model in another version."
            )
            said = self._read("log").strip()[-1000:]
            raise Error(f"omc stopped ({how}). {advice}" + (f" It said:\n{said}" if said else ""))
        if time.monotonic() > self._deadline:
            raise Error(
                f"omc did not answer within {self._timeout:g} s and was stopped. "
                "If the model needs longer, raise OM2RT_TIMEOUT."
            )
        if work := self._meanwhile:
            self._meanwhile = None
            work()

    def _connect(self) -> Any:
        from OMPython import OMCSessionPort  # while omc starts

        while not (port := "".join(p.read_text() for p in self.folder.glob("openmodelica.*port*"))):
            self._watch()
            time.sleep(0.005)
        client: Any = OMCSessionPort(omc_port=port.strip(), timeout=self._timeout)
        Path(client._omc_logfile).unlink()
        socket = _WatchedSocket(client._omc_zmq, weakref.WeakMethod(self._watch))
        client._omc_zmq = socket
        self._cleanups.append(socket.close)
        return client


class _WatchedSocket:
    """Stands in for OMPython's socket, on which it would wait for ever for a dead omc."""

    def __init__(self, socket: Any, watch: Callable[[], Callable[[], None] | None]) -> None:
        self._socket = socket
        self._watch = watch

    def _wait(self, event: int) -> None:
        while not self._socket.poll(_system.PATIENCE_MS, event):
            if watch := self._watch():
                watch()

    def send_string(self, text: str, flags: int = 0) -> None:
        import zmq

        self._wait(zmq.POLLOUT)
        self._socket.send_string(text, flags)

    def recv_string(self) -> str:
        import zmq

        self._wait(zmq.POLLIN)
        return str(self._socket.recv().decode(errors="replace"))

    def close(self) -> None:
        self._socket.close()


def _clean_up(cleanups: list[Callable[[], object]], folder: Path) -> None:
    for cleanup in cleanups:
        cleanup()
    shutil.rmtree(folder, ignore_errors=True)
