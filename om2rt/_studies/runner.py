"""Making batches of a task's runs, from any number of threads."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import Protocol

import numpy as np

from om2rt._errors import Error
from om2rt._files.signals import Floats
from om2rt._simulation.instance import Instance
from om2rt._studies import metrics
from om2rt._studies.task import Batch, Task

_QUIET, _FAILED = 0, 2  # as in batch.c
_GOOD_VERDICTS = ("passed", "skipped")


class Lane(Protocol):
    """What makes one batch at a time."""

    def run(self, values: Floats) -> Batch: ...

    def stop(self) -> None:
        """End the batch at hand, and refuse all later ones. Any thread may call this."""


class Runner:
    """Gives each thread that is at work a lane of its own."""

    def __init__(self, task: Task) -> None:
        self._make: Callable[[], Lane] = lambda: InstanceLane(task)
        if task.needs_isolation:
            from om2rt._studies.isolation import ProcessLane

            self._make = lambda: ProcessLane(task)
        self._lock = threading.Lock()
        self._lanes: list[Lane] = []
        self._idle: list[Lane] = []
        self._is_closed = False

    def run(self, values: Floats) -> Batch:
        """Make a run for each row of values."""
        with self._lock:
            if self._is_closed:
                raise Error("The study was stopped.")
            if not self._idle:
                self._lanes.append(self._make())
                self._idle.append(self._lanes[-1])
            lane = self._idle.pop()
        batch = lane.run(values)
        self._idle.append(lane)
        return batch

    def close(self) -> None:
        """Stop all runs."""
        with self._lock:
            self._is_closed = True
            for lane in self._lanes:
                lane.stop()


class InstanceLane:
    """One instance, which C starts again for each run."""

    def __init__(self, task: Task) -> None:
        module, plan = task.model._module, task.plan
        self._task = task
        self._sim = Instance(module, plan.settings, task.inputs)
        self._shared = tuple((module.start_slot(v), value) for v, value in task.shared)
        self._varied = tuple(map(module.start_slot, task.varied))
        read = [v for formula in task.metrics for v in metrics.variables_of(formula, module.names)]
        self._requirements = task.requirements
        read += self._requirements.values()
        columns = {variable.name: variable for variable in (*task.recorded, *read)}
        self._names, self._columns = list(columns), tuple(map(module.slot, columns.values()))
        self._keeps_all = task.keeps_rows or any(map(metrics.needs_history, task.metrics))
        self._cancel = bytearray(1)

        # Rows that nobody reads are not made, unless they are where events are looked for.
        self._interval = plan.interval
        rows_matter = not plan.settings.solver.fixed_step and plan.interval != plan.settings.step
        if not self._keeps_all and not rows_matter:
            self._interval = max(plan.stop - plan.settings.start, plan.interval)

    def stop(self) -> None:
        self._cancel[0] = 1

    def close(self) -> None:
        """Destroy the instance, and with it the model's external objects."""
        del self._sim

    def run(self, values: Floats) -> Batch:
        began, parts = time.perf_counter(), []
        task, rest = self._task, np.ascontiguousarray(values, np.float64)
        while len(rest):
            piles = self._sim._batch(
                self._shared,
                self._varied,
                len(rest),
                rest,
                task.plan.stop,
                self._interval,
                task.times,
                self._columns,
                self._keeps_all,
                task.timeout,
                self._cancel,
            )
            if self._cancel[0]:
                raise Error("The study was stopped.")
            parts.append(self._reduce(*piles))
            rest = rest[len(parts[-1].failed) :]
        batch = Batch.joined(parts)
        batch.seconds = time.perf_counter() - began
        return batch

    def _reduce(self, cells: bytes, verdicts: bytes, texts: bytes) -> Batch:
        task = self._task
        rows = np.frombuffer(cells).reshape(-1, 1 + len(self._names))
        outcomes, counts = np.frombuffer(verdicts, np.int64).reshape(-1, 2).T
        runs, width = metrics.Runs(rows[:, 0], counts), 1 + len(task.recorded)
        columns = dict(zip(self._names, rows.T[1:], strict=True))
        measured = [runs.measure(formula, columns) for formula in task.metrics]
        finals = np.column_stack([rows[runs.lasts, 1:width], *measured])
        finals[outcomes == _FAILED] = np.nan

        said = [" ".join(text.split()) for text in texts.decode(errors="replace").split("\0")]
        reasons = dict(zip(np.flatnonzero(outcomes != _QUIET).tolist(), said, strict=False))
        unmet: dict[int, list[str]] = {}
        for name, variable in self._requirements.items():
            good = [n for n, word in enumerate(variable.literals, 1) if word in _GOOD_VERDICTS]
            is_unmet = ~np.isin(columns[variable.name][runs.lasts], good) & (outcomes != _FAILED)
            for index in np.flatnonzero(is_unmet).tolist():
                unmet.setdefault(index, []).append(name)
        reasons |= {k: f"Requirements not met: {', '.join(names)}." for k, names in unmet.items()}
        if task.keeps_rows:
            counts = counts - np.isnan(rows[runs.lasts, 0])  # the row of a run that never began
            rows = rows[~np.isnan(rows[:, 0]), :width]
        else:
            rows, counts = np.empty((0, width)), np.zeros_like(counts)
        return Batch(finals, outcomes == _FAILED, reasons, rows, counts, unmet)
