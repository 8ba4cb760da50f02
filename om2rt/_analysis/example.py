"""Building one example, running it, and judging it by its reference."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import math
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import om2rt
from om2rt._analysis import references
from om2rt._analysis.outcomes import Difference, Job, Outcome, Stage
from om2rt._analysis.references import Reference
from om2rt._analysis.tube import Miss, Tube, last_rows
from om2rt._build.builder import Builder
from om2rt._errors import Error, nearest
from om2rt._files.plots import thinned
from om2rt._files.signals import Floats, Signals, principal

if TYPE_CHECKING:
    from om2rt import Model, Result

# By the first word of a build's progress.
_BUILD_STAGES: dict[str, Stage] = {
    "Translating": "translate",
    "Optimising": "optimise",
    "Compiling": "compile",
}


def run_example(job: Job, announce: Callable[[Stage], None]) -> Outcome:
    """Run an example. `announce` hears of each stage as it begins."""
    stage: Stage = "reference"

    def begin(next_stage: Stage) -> None:
        nonlocal stage
        stage = next_stage
        announce(stage)

    try:
        with warnings.catch_warnings(action="ignore"):
            return (_write if job.write else _check)(job, begin)
    except Error as error:
        if isinstance(error, om2rt.SimulationError) and not len(error.result.time):
            stage = "initialise"
        return Outcome(job.name, "failed", stage, str(error))


class _Factory:
    """Builds the examples of this process with one omc, which loads the library once."""

    def __init__(self, *libraries: str) -> None:
        self._builder = Builder(libraries, self._hear)
        self._begin: Callable[[Stage], None] | None = None

    def build(self, job: Job, begin: Callable[[Stage], None]) -> Model:
        self._begin = begin
        begin("load")
        place = (job.source, job.name) if job.source else (job.name, None)
        return om2rt.load(self._builder.build(*place))

    def _hear(self, text: str) -> None:
        if self._begin and (stage := _BUILD_STAGES.get(text.partition(" ")[0])):
            self._begin(stage)


_factory = functools.cache(_Factory)


def _simulate(job: Job, model: Model, **settings: Any) -> Result:
    # Files that a model writes go neither to the user's folder nor to another example.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        return model.simulate(**job.options, **settings)


def _check(job: Job, begin: Callable[[Stage], None]) -> Outcome:
    begin("reference")
    reference = references.read_reference(Path(job.reference))
    model = _factory(*job.libraries).build(job, begin)
    begin("simulate")
    numeric = [name for name, variable in model.variables.items() if variable.type != "String"]
    names = references.match_names(reference.signals, numeric)
    result = _simulate(
        job,
        model,
        start=reference.start,
        stop=reference.stop,
        interval=reference.interval,
        tolerance=reference.tolerance,
        record=[name for name in names.values() if name],
    )
    begin("compare")
    outcome = judge(job.name, reference, result, names, numeric)
    outcome.statistics = result.statistics
    return outcome


def judge(
    example: str,
    reference: Reference,
    result: Signals,
    names: dict[str, str | None],
    known: list[str],
) -> Outcome:
    """Compare a result with its reference. `names` has the result's name of each signal."""
    missing, differences, problems = [], [], []
    for signal, name in names.items():
        if name is None:
            missing.append(signal)
            continue
        tube = Tube(reference.time, reference.signals[signal])
        values = result[name].astype(np.float64)
        if miss := tube.miss(result.time, values):
            unit = result.variables[name].unit
            differences.append(_difference(signal, unit, tube, result.time, values, miss))
    differences.sort(key=lambda d: (d.first_time, -(d.distance or np.inf)))

    if not Tube(reference.time, reference.time).reaches(float(result.time[-1])):
        problems.append(
            f"The run ended at {result.time[-1]:.6g} s, the reference at {reference.stop:.6g} s."
        )
    if differences:
        first = differences[0]
        problems.append(
            f"{len(differences)} of {len(names)} signals outside the tube, "
            f"first {first.signal} at {first.first_time:.6g} s."
        )
    if missing:
        more = f" and {len(missing) - 1} more" if missing[1:] else ""
        problems.append(f"The model lacks {missing[0]}{more}.{nearest(missing[0], known)}")
    verdict: Any = "differs" if problems else "match"
    message = " ".join(problems)
    return Outcome(example, verdict, "compare", message, {}, len(names), missing, differences)


def _difference(
    signal: str, unit: str, tube: Tube, time: Floats, values: Floats, miss: Miss
) -> Difference:
    keep = last_rows(time)
    time, values = time[keep], values[keep]
    # The close view spans several widths of the tube, and a few rows however far apart they are.
    worst = int(np.searchsorted(time, miss.worst_time))
    first, last = np.searchsorted(time, miss.worst_time + np.array([-8, 8]) * tube.width)
    near = slice(max(min(first, worst - 2), 0), max(last, worst + 3))
    views = [_view(tube, time, values, 150), _view(tube, time[near], values[near], 60)]
    distance = miss.distance if np.isfinite(miss.distance) else None
    return Difference(signal, unit, miss.first_time, miss.worst_time, distance, miss.share, views)


def _view(tube: Tube, time: Floats, values: Floats, buckets: int) -> dict[str, list[float | None]]:
    expected = np.interp(time, tube.time, tube.values)
    telling = (values, expected, tube.distances(time, values))
    rows = np.unique(np.concatenate([thinned(curve, buckets) for curve in telling]))
    curves = (time[rows], *tube.edges(time[rows]), expected[rows], values[rows])
    keys = ("time", "lower", "upper", "reference", "result")
    return {
        key: [float(f"{value:.7g}") if math.isfinite(value) else None for value in curve.tolist()]
        for key, curve in zip(keys, curves, strict=True)
    }


def _write(job: Job, begin: Callable[[Stage], None]) -> Outcome:
    model = _factory(*job.libraries).build(job, begin)
    begin("reference")
    path = Path(job.reference)
    names = _signals_to_store(job, model, path)
    begin("simulate")
    run = model.experiment
    finest = (run.stop - run.start) / references.MOST_INTERVALS
    run = dataclasses.replace(run, interval=max(run.interval, finest))
    result = _simulate(job, model, interval=run.interval or None, record=names)
    begin("write")
    for name in names:
        if not np.isfinite(result[name]).all():
            raise Error(f"{name} is not always finite, so this result cannot be a reference.")
    tool = f"om2rt with {job.options['solver']}"
    references.write_reference(path, job.name, result, names, run, tool)
    return Outcome(job.name, "written", "write", signals=len(names), statistics=result.statistics)


def _signals_to_store(job: Job, model: Model, path: Path) -> list[str]:
    """Follow a list beside the reference or in the library, or else take the telling signals."""
    own = references.reference_path(Path(job.root, "Resources", "Reference"), job.name)
    lists = [file.with_name(references.SIGNALS_FILE) for file in (path, own)]
    listed = references.listed_signals(lists)
    if listed is None and path.exists():
        with contextlib.suppress(Error):
            listed = list(references.read_reference(path).signals)
    numeric = [name for name, variable in model.variables.items() if variable.type != "String"]
    if listed is None:
        return principal(model.variables, [n for n in numeric if not model.variables[n].protected])
    names = []
    for signal, name in references.match_names(listed, numeric).items():
        if name is None:
            raise Error(
                f"The model lacks the reference signal {signal}.{nearest(signal, numeric)} "
                f"List the signals to store in {lists[0]}."
            )
        names.append(name)
    return list(dict.fromkeys(names))
