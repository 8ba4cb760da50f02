"""Spreading the runs of a design over threads or a cluster, and getting them back in order."""

from __future__ import annotations

import contextlib
import math
import numbers
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from om2rt import _system
from om2rt._errors import Error
from om2rt._files.signals import Floats
from om2rt._studies.runner import Runner
from om2rt._studies.task import Batch, Task

MOST_JOBS = 1024
_AHEAD = 4  # batches under way for each worker, so that one slow run stalls no other
_GROWTH = 64  # from one batch to the next, since the first runs may be untypically quick
_MOST_RUNS = 8192  # in a batch
_MOST_BYTES = 2 << 20


class Workers(Protocol):
    """Threads or machines that make runs."""

    batch_seconds: float  # how long a batch should take, for its overhead not to matter

    def count(self) -> int: ...

    def submit(self, values: Floats) -> Callable[[], Batch]:
        """Queue a batch, and return what waits for it."""

    def close(self) -> None: ...


class Threads:
    """Threads of this process. They hold the GIL only between batches."""

    batch_seconds = 0.1

    def __init__(self, task: Task, count: int) -> None:
        self._count = count
        self._runner = Runner(task)
        self._pool = ThreadPoolExecutor(count, "om2rt-study")

    def count(self) -> int:
        return self._count

    def submit(self, values: Floats) -> Callable[[], Batch]:
        return self._pool.submit(self._runner.run, values).result

    def close(self) -> None:
        self._runner.close()
        self._pool.shutdown(cancel_futures=True)


def whole_number(value: object, what: str, least: int, most: int) -> int:
    """Check a count that was given from Python."""
    if isinstance(value, numbers.Integral) and least <= int(value) <= most:
        return int(value)
    raise Error(f"{what} must be a whole number from {least} to {most}, not {value!r:.60}.")


def open_workers(task: Task, jobs: int | None, scheduler: Any) -> contextlib.closing[Workers]:
    """Return the cluster of a Dask scheduler, or else some threads."""
    if scheduler is None:
        count = _system.core_count() if jobs is None else whole_number(jobs, "jobs", 1, MOST_JOBS)
        return contextlib.closing(Threads(task, count))
    if jobs is not None:
        raise Error("--jobs counts threads here, and a cluster has its own. Leave it out.")
    from om2rt._studies.cluster import Cluster

    return contextlib.closing(Cluster(task, scheduler))


def batches(
    workers: Workers, rows: Callable[[int, int], Floats], first: int, end: int
) -> Iterator[tuple[Floats, Batch]]:
    """Yield the values and the outcomes of some runs, in order. Few are in memory at a time."""
    pending: deque[tuple[Floats, Callable[[], Batch]]] = deque()
    size, is_growing = 1, True
    while first < end or pending:
        width = workers.count()
        # Each batch costs time in Python, so few are queued while they are too small.
        while first < end and len(pending) < (width + 1 if is_growing else _AHEAD * width):
            # The last batches shrink, so that all workers end together.
            share = math.ceil((end - first) / (1.5 * width))
            values = rows(first, min(size, max(share, size // 24), end - first))
            pending.append((values, workers.submit(values)))
            first += len(values)
        values, wait = pending.popleft()
        batch = wait()
        room = _MOST_BYTES / (batch.rows.nbytes + batch.finals.nbytes + values.nbytes + 1)
        factor = min(workers.batch_seconds / max(batch.seconds, 1e-9), room)
        is_growing = factor > _GROWTH and len(values) < _GROWTH
        size = min(max(int(len(values) * min(factor, _GROWTH)), 1), _MOST_RUNS)
        yield values, batch


def run_all(workers: Workers, values: Floats) -> Batch:
    """Make a few runs, shared evenly between the workers."""
    size = math.ceil(len(values) / workers.count())
    waits = [workers.submit(values[first : first + size]) for first in range(0, len(values), size)]
    return Batch.joined([wait() for wait in waits])
