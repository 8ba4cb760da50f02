"""How long each step of a run takes, and how many events it has."""

from __future__ import annotations

import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from om2rt import Model

_LEAST_PASSES, _MOST_PASSES = 2, 5
_PATIENCE = 1.0  # seconds after which no further pass begins
_PIECES = 100  # of a pass, between which progress is shown


@dataclass(frozen=True)
class StepTimes:
    """The computing time of a step, in seconds, and the events in one."""

    median: float
    worst: float
    worst_at: float  # the simulated time at the end of that step
    mean_events: float
    most_events: int


def time_steps(
    model: Model,
    step: float,
    count: int,
    settings: Mapping[str, Any],
    progress: Callable[[float], None] | None,
) -> StepTimes:
    """Time the steps of a run. `settings` are those of `instantiate`.

    Every pass does the same work in the same step. The least of a step's times is therefore its
    own cost, without what the operating system took now and then.
    """
    least = np.full(count, np.iinfo(np.int64).max)
    buffer = np.zeros((count, 2), dtype=np.int64)
    began = time.monotonic()
    for passes in range(1, _MOST_PASSES + 1):
        start, done = _one_pass(model, step, buffer, settings, progress)
        least = np.minimum(least[:done], buffer[: len(least), 0][:done])
        if passes >= _LEAST_PASSES and time.monotonic() - began > _PATIENCE:
            break
    if not len(least):
        return StepTimes(0, 0, start, 0, 0)
    events, worst = buffer[: len(least), 1], int(least.argmax())
    return StepTimes(
        float(np.median(least)) / 1e9,
        float(least[worst]) / 1e9,
        start + (worst + 1) * step,
        float(events.mean()),
        int(events.max()),
    )


def _one_pass(
    model: Model,
    step: float,
    buffer: NDArray[np.int64],
    settings: Mapping[str, Any],
    progress: Callable[[float], None] | None,
) -> tuple[float, int]:
    """Fill the buffer. Return the start time, and the number of steps before the run ended."""
    with warnings.catch_warnings(action="ignore"):
        sim = model.instantiate(step=step, **settings)
        start, done = sim.time, 0
        while done < len(buffer) and sim.terminated is None:
            piece = buffer[done : done + len(buffer) // _PIECES + 1000]
            done += sim._timed_steps(len(piece), piece)
            if progress:
                progress(sim.time)
    return start, done
