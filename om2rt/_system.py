"""What om2rt asks of the operating system, which is Linux, and where it is installed."""

from __future__ import annotations

import contextlib
import errno
import fcntl
import functools
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from om2rt._errors import Error

SYSTEM_PREFIXES = (Path("/usr/local"), Path("/usr"))
PATIENCE_MS = 20  # between two looks at a program that has not answered

# The leader of a child's process group. Its input ends when this process does, however that
# happens. TERM comes first because Ninja needs it to stop the compilers that it has started.
_GUARD = "trap '' TERM; read line; kill -TERM 0; sleep 1; kill -KILL 0"
_CPU_FIELDS = ("vendor_id", "cpu family", "model", "flags", "Features", "CPU part", "isa")


@functools.cache
def c_sources() -> Path:
    """Return the installed folder that holds `wrappers/` and `cmake/`."""
    # An editable installation keeps it apart from the Python sources.
    for package in (Path(__file__).parent, *(Path(entry, "om2rt") for entry in sys.path)):
        if os.path.isdir(package / "_c" / "wrappers"):  # False where this user may not look
            return package.absolute() / "_c"
    raise Error("om2rt's C sources are missing. Install om2rt with pip, which builds them.")


def support_archive() -> Path:
    """Return the static library that modules link."""
    return c_sources() / "lib" / "libom2rt_support.a"


def is_stored(path: str) -> bool:
    """Tell a path on a disk from one that stands for a device or for the kernel's state."""
    real = os.path.realpath(path)
    return real.startswith("/dev/shm/") or not real.startswith(("/dev/", "/proc/", "/sys/"))


def is_root() -> bool:
    """Say whether this process runs as the superuser."""
    return 0 in (os.getuid(), os.geteuid())


def cores() -> list[int]:
    """Return the cores that this process may use."""
    return sorted(os.sched_getaffinity(0))


def core_count() -> int:
    """Return the number of cores that this process may use."""
    return len(cores())


def pin(thread: int, core: int) -> None:
    """Keep a thread on one core, or raise OSError."""
    os.sched_setaffinity(thread, {core})


def prioritise(thread: int, priority: int) -> None:
    """Give a thread a real-time priority, or with zero an ordinary one, or raise OSError."""
    policy = os.SCHED_FIFO if priority else os.SCHED_OTHER
    os.sched_setscheduler(thread, policy, os.sched_param(priority))


@functools.cache
def cpu_identity() -> str:
    """Return text that differs between processors for which `-march=native` differs."""
    lines = [os.uname().machine]
    with contextlib.suppress(OSError), open("/proc/cpuinfo") as info:
        for line in info:
            if not line.strip():
                break
            if line.partition(":")[0].strip() in _CPU_FIELDS:
                lines.append(line)
    return "".join(lines)


def system_library_folders() -> list[Path]:
    """Return the folders where distributions put libraries."""
    names = (f"lib/{os.uname().machine}-linux-gnu", "lib64", "lib")
    return [prefix / name for prefix in SYSTEM_PREFIXES for name in names]


@contextlib.contextmanager
def locked(folder: Path, on_wait: Callable[[], None] | None = None) -> Iterator[None]:
    """Exclude other threads and processes that lock the same path. It is made if need be."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder / ".lock", os.O_RDWR | os.O_CREAT, 0o666)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if on_wait:
                on_wait()
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Lock a user's folder without leaving a file in it, where the file system allows that."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def lock_file(descriptor: int) -> bool:
    """Lock a file until it is closed. Return False if someone else has it locked."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # Some file systems have no locks.
        return not isinstance(error, BlockingIOError)
    return True


def exchange(first: Path, second: Path) -> bool:
    """Swap two paths in one step. Return False if the file system cannot."""
    import ctypes

    working_directory, rename_exchange = -100, 2
    rename = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)
    return rename is not None and not rename(
        working_directory, bytes(first), working_directory, bytes(second), rename_exchange
    )


def make_rendezvous(path: Path) -> None:
    """Make a file whose writer blocks until `meet` is called on it."""
    os.mkfifo(path, 0o600)


def meet(path: Path, check: Callable[[], None]) -> None:
    """Wait until something is written to a rendezvous, calling `check` now and then."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        poller = select.poll()
        poller.register(descriptor, select.POLLIN)
        while not poller.poll(PATIENCE_MS):
            check()
    finally:
        os.close(descriptor)


class Child:
    """A program that ends, with all that it has started, when it is closed or Python dies."""

    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        log: Path | None = None,
        folder: Path | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        """Start it. Its output goes to the file `log`, or else is read through `lines`."""
        import subprocess

        quiet = subprocess.DEVNULL
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD],
            stdin=subprocess.PIPE,
            stdout=quiet,
            stderr=quiet,
            process_group=0,
        )
        try:
            with log.open("wb") if log else contextlib.nullcontext(subprocess.PIPE) as output:
                self._process = subprocess.Popen(
                    command,
                    stdin=quiet,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    cwd=folder,
                    env={**os.environ, **(environment or {})},
                    process_group=self._guard.pid,
                )
        except BaseException as error:
            self._end_group()
            if isinstance(error, OSError) and error.errno != errno.ENOSPC:
                raise Error(
                    f"Cannot start {command[0]}: {error.strerror}. `om2rt doctor` checks the tools."
                ) from None
            raise

    def status(self) -> int | None:
        """Return the exit status, negative for a signal, or None while it runs."""
        return self._process.poll()

    def lines(self) -> Iterator[str]:
        """Yield its output until it has ended."""
        for line in self._process.stdout or ():
            yield line.decode(errors="replace")
        self._process.wait()

    def close(self, grace: float = 0.0) -> None:
        """End it, after at most `grace` seconds in which it may stop by itself."""
        if self._guard.returncode is not None:
            return
        try:
            if grace and self.status() is None:
                deadline = time.monotonic() + grace
                while self.status() is None and time.monotonic() < deadline:
                    os.killpg(self._guard.pid, signal.SIGTERM)
                    time.sleep(0.02)
        finally:
            self._end_group()
            self._process.wait()
            if self._process.stdout:
                self._process.stdout.close()

    def _end_group(self) -> None:
        os.killpg(self._guard.pid, signal.SIGKILL)
        self._guard.communicate()


def run(
    command: Sequence[str | Path],
    *,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    on_line: Callable[[str], None] | None = None,
) -> tuple[bool, str]:
    """Run a program to its end. Return whether it succeeded, and all that it printed."""
    child = Child(command, folder=folder, environment=environment)
    try:
        lines = []
        for line in child.lines():
            lines.append(line)
            if on_line:
                on_line(line.rstrip())
        return child.status() == 0, "".join(lines)
    finally:
        child.close(grace=0.5)
