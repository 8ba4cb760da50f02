"""Running examples in worker processes, so that a crash or a hang costs only one of them."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from multiprocessing.connection import Pipe, wait
from pathlib import Path

from om2rt._analysis.outcomes import Job, Outcome, Stage

# It must be a function at the top of a module, since workers import it by name.
Task = Callable[[Job, Callable[[Stage], None]], Outcome]

_JOBS_PER_WORKER = 60  # omc and the loaded modules only ever grow


class _Worker:
    """A process, and the job that it has."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="om2rt-verify-"))
        self.connection, theirs = Pipe()
        with theirs, open(self.folder / "log", "ab") as log:
            # The programs that a worker starts watch it, and end when it does.
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "om2rt._analysis.worker", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "TMPDIR": str(self.folder)},
                process_group=0,
            )
        self.jobs_taken = 0
        self.name = ""
        self.stage: Stage = "reference"
        self.seconds: dict[str, float] = {}
        self.began = self.stage_began = 0.0

    def give(self, task: Task, job: Job) -> None:
        self.jobs_taken += 1
        self.name, self.stage, self.seconds = job.name, "reference", {}
        self.began = self.stage_began = time.monotonic()
        os.truncate(self.folder / "log", 0)
        with contextlib.suppress(OSError):  # `poll` reports a worker that has died
            self.connection.send((task, job))

    def poll(self, limit: float) -> Outcome | None:
        """Return the outcome of the job, if it has one by now."""
        outcome = None
        try:
            while outcome is None and self.connection.poll():
                news = self.connection.recv()
                if isinstance(news, Outcome):
                    outcome = news
                else:
                    self._clock()
                    self.stage = news
        except (EOFError, OSError):
            outcome = Outcome(self.name, "crashed", self.stage, self._last_words())
        if outcome is None and time.monotonic() - self.began > limit:
            message = f"It was stopped after {limit:g} s. A larger --timeout gives it longer."
            outcome = Outcome(self.name, "timeout", self.stage, message)
        if outcome:
            self._clock()
            outcome.seconds = {stage: round(spent, 3) for stage, spent in self.seconds.items()}
        return outcome

    def _clock(self) -> None:
        now = time.monotonic()
        self.seconds[self.stage] = self.seconds.get(self.stage, 0) + now - self.stage_began
        self.stage_began = now

    def _last_words(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(2)
        status = self.process.returncode or 0
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        with open(self.folder / "log", "rb") as log:
            log.seek(max(log.seek(0, os.SEEK_END) - 1000, 0))
            said = log.read().decode(errors="replace").strip()
        return f"The process ended ({how})." + (f" Its last output:\n{said}" if said else "")

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()
        self.connection.close()
        shutil.rmtree(self.folder, ignore_errors=True)


def run_jobs(
    task: Task,
    jobs: Iterable[Job],
    workers: int,
    limit: float,
    on_wait: Callable[[list[tuple[str, Stage]]], None] | None = None,
) -> Generator[Outcome, None, None]:
    """Yield the outcomes as they come. `on_wait` hears often which examples are at what stage."""
    waiting = deque(jobs)
    busy: list[_Worker] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < workers:
                busy.append(_Worker())
                busy[-1].give(task, waiting.popleft())
            if on_wait:
                on_wait([(worker.name, worker.stage) for worker in busy])
            wait([worker.connection for worker in busy], timeout=0.2)
            for worker in list(busy):
                outcome = worker.poll(limit)
                if outcome is None:
                    continue
                sound = outcome.verdict not in ("crashed", "timeout")
                if waiting and sound and worker.jobs_taken < _JOBS_PER_WORKER:
                    worker.give(task, waiting.popleft())
                else:
                    busy.remove(worker)
                    worker.close()
                yield outcome
    finally:
        for worker in busy:
            worker.close()
