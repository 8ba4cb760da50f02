"""A process that runs examples one after another. Its omc keeps the library loaded."""

from __future__ import annotations

import os
import sys
import threading
from multiprocessing.connection import Connection

from om2rt._analysis.outcomes import Outcome, Stage
from om2rt._analysis.pool import Task


def serve(connection: Connection) -> None:
    """Answer each job with the names of its stages as they begin, and then its outcome."""
    stages: list[Stage] = []

    def announce(stage: Stage) -> None:
        stages.append(stage)
        connection.send(stage)

    while True:
        task: Task
        task, job = connection.recv()
        stages[:] = ["reference"]
        try:
            outcome = task(job, announce)
        except Exception as error:  # one example must not end the run
            import traceback

            place = traceback.extract_tb(error.__traceback__)[-1]
            outcome = Outcome(
                job.name,
                "crashed",
                stages[-1],
                f"This is a bug in om2rt: {type(error).__name__}: {error} "
                f"({os.path.basename(place.filename)}, line {place.lineno}).",
            )
        connection.send(outcome)


def _end_with_parent() -> None:
    os.read(0, 1)  # nothing is ever written, so this returns when the parent has gone
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    serve(Connection(int(sys.argv[1])))
