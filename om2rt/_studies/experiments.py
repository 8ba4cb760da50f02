"""From measured data to the runs that repeat them, and to the signals that those should match."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from om2rt import _patterns
from om2rt._description import Variable
from om2rt._errors import Error, nearest
from om2rt._files.measurements import Measurement, read_measurement
from om2rt._files.signals import Floats
from om2rt._simulation import values
from om2rt._simulation.model import Model
from om2rt._simulation.module import Module
from om2rt._simulation.names import patterns_of
from om2rt._studies.identification import Target
from om2rt._studies.search import warn
from om2rt._studies.task import Task, make_task
from om2rt._times import seconds

_MOST_SAMPLES = 5_000_000  # of all signals together


@dataclass
class Experiments:
    """A task for each set of data."""

    tasks: list[Task] = field(default_factory=list)
    settings: list[dict[str, Any]] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_experiments(
    model: Model,
    data: Any,
    record: str | Iterable[str] | None,
    varied: Sequence[Variable],
    settings: Mapping[str, Any],
    timeout: float | str | None,
) -> Experiments:
    """Read the data. Columns of inputs drive the model, unless the `settings` give those inputs."""
    module, found = model._module, Experiments()
    sources = list(data) if isinstance(data, list | tuple) and data else [data]
    measurements = [read_measurement(source, module.names) for source in sources]
    comparable = [_comparable(module, measurement) for measurement in measurements]
    chosen = [name for names in comparable for name in names]
    if record is not None:
        chosen = _patterns.select(patterns_of(record, "record"), chosen, "measured signal")

    for source, measurement, names in zip(sources, measurements, comparable, strict=True):
        title = os.fspath(source) if isinstance(source, str | os.PathLike) else "The data"
        # An alias would count its target twice.
        wanted = {module.target(module.names[n]).name: n for n in names[::-1] if n in chosen}
        signals = {n: measurement.signals[n] for n in names if n in wanted.values()}
        if not signals:
            hint = "".join(nearest(name, module.names) for name in measurement.unknown[:1])
            raise Error(
                f"{title} has no column for a real variable that the model computes."
                f"{hint or ' `om2rt info` lists them.'}"
            )
        if measurement.unknown and record is None:
            more = f" and {len(measurement.unknown) - 8} more" * (len(measurement.unknown) > 8)
            listed = ", ".join(measurement.unknown[:8]) + more
            found.warnings.append(warn(f"{title}: left out, since the model has no {listed}."))

        own = {**settings, **_span(model, signals, settings, title)}
        own["inputs"] = _inputs(module, measurement, varied, settings)
        _add(found, make_task(model, own, timeout).varying(varied), signals, title)
        found.settings.append(own)
    if (count := sum(len(target.times) for target in found.targets)) > _MOST_SAMPLES:
        raise Error(
            f"The data have {count} samples, over {_MOST_SAMPLES}. Use fewer, with --record."
        )
    return found


def _comparable(module: Module, measurement: Measurement) -> list[str]:
    return [
        name
        for name in measurement.signals
        if module.names[name].type == "Real"
        and module.target(module.names[name]).kind not in ("input", "parameter")
    ]


def _span(
    model: Model, signals: Mapping[str, tuple[Floats, Floats]], given: Mapping[str, Any], title: str
) -> dict[str, float]:
    first = min(float(times[0]) for times, _ in signals.values())
    last = max(float(times[-1]) for times, _ in signals.values())
    start = min(model.experiment.start, first)
    start = start if given.get("start") is None else seconds(given["start"], "start")
    stop = last if given.get("stop") is None else min(seconds(given["stop"], "stop"), last)
    if stop < max(start, first):
        raise Error(f"{title}: its rows, from {first:g} to {last:g} s, lie outside the run.")
    if first - start > 1e4 * (last - first) > 0 and given.get("start") is None:
        raise Error(
            f"{title} begins only at {first:.12g} s. Give the time to run from, with --start."
        )
    return {"start": start, "stop": stop}


def _inputs(
    module: Module, measurement: Measurement, varied: Sequence[Variable], given: Mapping[str, Any]
) -> dict[str, Any]:
    inputs = dict(values.check_mapping(given.get("inputs"), "inputs"))
    named = [*inputs, *values.check_mapping(given.get("parameters"), "parameters")]
    others = [
        v
        for name in named
        if name not in module.modifiers
        for v in module.names.select(name).variables
    ]
    taken = {module.target(variable).name for variable in (*varied, *others)}
    for name, table in measurement.signals.items():
        target = module.target(module.names[name])
        if target.kind == "input" and target.settable != "never" and target.name not in taken:
            taken.add(target.name)
            inputs[name] = table
    return inputs


def _add(
    found: Experiments, task: Task, signals: Mapping[str, tuple[Floats, Floats]], title: str
) -> None:
    """Add a task that has a row at each time of its signals."""
    start, stop = task.plan.settings.start, task.plan.stop
    recorded: list[Variable] = []
    for name, (times, measured) in signals.items():
        # Where rows share a time, as at an event, the last one counts.
        kept = (times >= start) & (times <= stop) & (np.diff(times, append=np.inf) > 0)
        if kept.any():
            recorded.append(variable := task.model.variables[name])
            place = len(found.tasks), len(recorded)
            found.targets.append(Target(name, variable.unit, *place, times[kept], measured[kept]))
    if not recorded:
        raise Error(f"{title} has no row from {start:g} to {stop:g} s. Change --start or --stop.")

    times = np.unique(np.concatenate([target.times for target in found.targets[-len(recorded) :]]))
    rounding = 1e-13 * max(abs(start), abs(stop))
    inner = times[(np.diff(times, prepend=start) > rounding) & (times < stop - rounding)]
    grid = np.concatenate([[start], inner, [stop]]).tobytes()
    found.tasks.append(
        dataclasses.replace(task, recorded=tuple(recorded), keeps_rows=True, times=grid)
    )
