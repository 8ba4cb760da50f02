"""A fresh process for each run, for models whose external code may keep state or crash.

A helper loads the model and never starts it. Each run is a fork of that helper, so it finds the
global variables as they are in a new program, for about a millisecond.
"""

from __future__ import annotations

import contextlib
import dataclasses
import math
import os
import signal
import subprocess
import sys
import time
from multiprocessing.connection import Connection, Pipe, wait

from om2rt._errors import Error
from om2rt._files.signals import Floats
from om2rt._studies.runner import InstanceLane
from om2rt._studies.task import Batch, Task

_GRACE = 1.0  # seconds after its timeout in which a run can still end by itself


class ProcessLane:
    """The caller's side of a helper."""

    def __init__(self, task: Task) -> None:
        self._unsent: Task | None = task
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=2,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
                process_group=0,
            )

    def run(self, values: Floats) -> Batch:
        try:
            if self._unsent:
                self._connection.send(self._unsent)
                self._unsent = None
            self._connection.send(values)
            answer: Batch | Error = self._connection.recv()
        except (EOFError, OSError):
            raise Error("The process that makes the runs has ended. Start them again.") from None
        if isinstance(answer, Error):
            raise answer
        return answer

    def stop(self) -> None:
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()


def _serve(caller: Connection) -> None:
    try:
        task: Task = caller.recv()
        lane = InstanceLane(task)
    except Error as error:
        caller.recv()
        caller.send(Error(str(error)))
        return
    while True:
        values = caller.recv()
        began = time.perf_counter()
        batch = Batch.joined([_forked(task, lane, row[None], caller) for row in values])
        caller.send(dataclasses.replace(batch, seconds=time.perf_counter() - began))


def _forked(task: Task, lane: InstanceLane, values: Floats, caller: Connection) -> Batch:
    ours, theirs = Pipe(duplex=False)
    if not (child := os.fork()):
        try:
            theirs.send(lane.run(values))
            lane.close()
        finally:
            os._exit(0)
    theirs.close()
    with ours:
        patience = task.timeout + _GRACE if math.isfinite(task.timeout) else None
        ready = wait([ours, caller], patience)
        batch: Batch | None = None
        if ours in ready:
            with contextlib.suppress(EOFError, OSError):
                batch = ours.recv()
        else:
            os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if caller in ready:  # It sends nothing during a batch, so it has gone.
        raise EOFError
    if not ready:
        return Batch.lost(
            task, f"The timeout of {task.timeout:g} s ended the run in external code."
        )
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return batch or Batch.lost(task, f"The model's external code ended its process ({how}).")


if __name__ == "__main__":
    with contextlib.suppress(EOFError, BrokenPipeError, ConnectionResetError):
        _serve(Connection(int(sys.argv[1])))
