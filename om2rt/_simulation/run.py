"""A whole run, from initialisation to the result."""

from __future__ import annotations

import dataclasses
import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from om2rt._description import Experiment
from om2rt._errors import Error
from om2rt._simulation import recording
from om2rt._simulation.inputs import Inputs
from om2rt._simulation.instance import Instance
from om2rt._simulation.module import Module
from om2rt._simulation.result import Interrupted, Result, SimulationError
from om2rt._simulation.settings import Settings, Time, default_interval, length
from om2rt._times import seconds

RESULT_LIMIT = 4 << 30  # bytes
_LONGEST_DEFAULT_STEP = 1e-3
_OMC_INTERVALS = 500  # in an experiment that names no interval
_FEWEST_DEFAULT_ROWS = 50
_MOST_DEFAULT_ROWS = 10**6
_CELL = 8
_SMALLER = "Record fewer variables, or choose a longer interval."


@dataclass(frozen=True)
class Plan:
    """The settings of a run's instance, and the times of its rows."""

    settings: Settings
    stop: float
    interval: float


def plan(
    experiment: Experiment,
    settings: Settings,
    step_given: bool,
    stop: Time | None,
    interval: Time | None,
) -> Plan:
    """Fill in the stop time, the interval and the step, so that they fit each other."""
    end = experiment.stop if stop is None else seconds(stop, "stop")
    if not 0 <= end - settings.start < math.inf:
        raise Error(f"The stop time {end} is before the start time {settings.start}. Set stop.")
    step, fixed = settings.step, settings.solver.fixed_step
    if interval is not None:
        spacing = length(interval, "interval")
    elif step_given and not fixed:
        spacing = step
    else:
        spacing = _default_spacing(experiment, end - settings.start)
        if step_given:
            spacing = step * max(1.0, float(np.rint(spacing / step)))
    if not step_given:
        parts = np.ceil(spacing / _LONGEST_DEFAULT_STEP * (1 - 1e-12)) if fixed else 1
        step = spacing / float(parts)
    return Plan(dataclasses.replace(settings, step=step), end, spacing)


def _default_spacing(experiment: Experiment, span: float) -> float:
    """Return the experiment's interval, unless the run is much shorter or longer than that."""
    spacing, whole = default_interval(experiment), experiment.stop - experiment.start
    if span > 0 and math.isclose(spacing * _OMC_INTERVALS, whole):
        while span < spacing * _FEWEST_DEFAULT_ROWS:
            spacing /= 10
    while span > spacing * _MOST_DEFAULT_ROWS:
        spacing *= 10
    return spacing


def simulate(
    module: Module,
    plan: Plan,
    parameters: Mapping[str, Any] | None,
    inputs: Inputs,
    record: str | Iterable[str] | None,
    progress: Callable[[float], object] | None,
) -> Result:
    """Run a model and return the result."""
    if progress is not None and not callable(progress):
        raise Error(f"progress must be a function of the simulated time, not {progress!r:.60}.")
    layout = recording.layout(module, record)
    recorded, columns, slots = layout.variables, layout.columns, layout.slots
    width = len(slots) + 1
    count = (plan.stop - plan.settings.start) / plan.interval + 2
    if count * width * _CELL > RESULT_LIMIT:
        raise Error(
            f"A result of {count:.3g} rows and {width} columns is over the limit of "
            f"{RESULT_LIMIT >> 30} GiB. {_SMALLER}"
        )

    sim = Instance(module, plan.settings, inputs)
    origin = sim._plan(parameters)
    rows = bytearray()
    began = time.perf_counter()

    def result() -> Result:
        statistics = {**sim.statistics, "seconds": time.perf_counter() - began}
        table = np.frombuffer(rows, dtype=np.float64).reshape(-1, width)
        context = sim._context()
        return Result(recorded, module.names, table, columns, context, statistics, sim.terminated)

    failure: SimulationError | Interrupted
    try:
        sim._begin(origin)
        size = math.ceil(count) * width * _CELL
        sim._run(plan.stop, plan.interval, slots, rows, size, RESULT_LIMIT, progress)
        if progress:
            progress(sim.time)
        return result()
    except Error as error:
        failure = SimulationError(str(error))
    except MemoryError:
        failure = SimulationError(
            f"At time {sim.time:.9g}, after {sim.statistics['events']} events, the result outgrew "
            f"the free memory or the limit of {RESULT_LIMIT >> 30} GiB. {_SMALLER}"
        )
    except KeyboardInterrupt:
        failure = Interrupted(f"The run was interrupted at time {sim.time:.9g}.")
    failure.result = result()
    raise failure
