"""The ways to a result that can be played: a run, a file, a config or a recording."""

from __future__ import annotations

import tempfile
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from time import sleep
from typing import Any

import numpy as np

from om2rt._analysis.references import read_signals
from om2rt._config.reading import Problems
from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._files.matlab import read_mat
from om2rt._files.signals import Floats
from om2rt._rig import loading, motion, replay
from om2rt._rig.plan import Plan
from om2rt._rig.recording import Reader, Recording
from om2rt._rig.rig import Rig
from om2rt._scene import format as scenes
from om2rt._scene.binding import Binding
from om2rt._scene.composing import compose
from om2rt._scene.stages import Playback, rows_for
from om2rt._simulation.model import Model
from om2rt._simulation.result import SimulationError

_HOW = (
    "Shapes come from om2rt.mbs, from the standard library's MultiBody, or from a config's <scene>."
)


def _target(model: Model, name: str) -> Variable:
    return model._module.target(model.variables[name])


def binding_of(model: Model) -> Binding:
    """Return a built model's own scene."""
    if not (scene := scenes.read(model.path)):
        again = "If the model has some, build it again with this om2rt."
        raise Error(f"{model.name} has no shapes to show. {_HOW} {again}")
    return Binding(scene, lambda name: scenes.is_steady(_target(model, name)))


def simulated(model: Model, span: float, settings: dict[str, Any]) -> Playback:
    """Run a model. If the run fails, what it has reached is played."""
    binding = binding_of(model)
    interval = settings["interval"]
    if interval is None and settings["step"] is None and span > 0:
        interval = span / rows_for(span, binding)
    try:
        result = model.simulate(**settings | {"interval": interval}, record=binding.signals)
    except SimulationError as error:
        if len(error.result.time) < 2:
            raise
        result = error.result
        warnings.warn(f"{error}\nThe run is shown up to there.", stacklevel=1)
    return Playback(model.name, binding, result.time, result.__getitem__)


def from_file(model: Model, path: Path, parameters: Mapping[str, Any]) -> Playback:
    """Play a result of a model. Parameters that the file lacks are the model's.

    Other values that it lacks are not numbers, which hides the shapes that follow them.
    """
    binding = binding_of(model)
    time, columns = read_mat(path) if path.suffix.lower() == ".mat" else read_signals(path)
    stored = {_target(model, name).name: name for name in columns if name in model.variables}
    lacking = [name for name in binding.signals if _target(model, name).name not in stored]
    moving = [name for name in binding.signals if not scenes.is_steady(_target(model, name))]
    if unknown := [name for name in moving if _target(model, name).name not in stored]:
        more = f" and {len(unknown) - 1} more" if len(unknown) > 1 else ""
        problem = f"{path} lacks {unknown[0]}{more}, which shapes of {model.name} follow."
        remedy = (
            "Simulate again with --record '*', or leave --result out to have the model run now."
        )
        if unknown == moving:
            raise Error(f"{problem} {remedy}")
        warnings.warn(f"{problem} Those shapes are hidden. {remedy}", stacklevel=1)
    tunable = (
        v for v in model.variables.values() if v.kind == "parameter" and v.settable == "always"
    )
    written = {
        v.name: float(columns[v.name][0]) for v in tunable if v.type == "Real" and v.name in columns
    }
    sim = model.instantiate(parameters=written | dict(parameters)) if lacking else None

    def column(name: str) -> Floats:
        own = name if name in columns else stored.get(_target(model, name).name)
        if own is None:
            assert sim
            return np.array(np.nan if name in unknown else sim[name], dtype=np.float64)
        differ = model.variables[own].negated != model.variables[name].negated
        return -columns[own] if differ else columns[own]

    return Playback(model.name, binding, time, column)


def from_config(plan: Plan, progress: Callable[[float], None]) -> Playback:
    """Run a rig off the clock, without its own recorders. Its motion platforms send nothing."""
    for module in plan.modules.values():
        if module.code == motion.CODE:
            module.values["port"] = 0
        elif module.is_external and not module.python_class:
            raise Error(
                f"{module.name} talks to the outside, so the rig must run on the clock. See it "
                "live with `om2rt run`, or record it with `-o run.om2rec` and view that file."
            )
    if plan.stop is None:
        raise Error("The rig has no stop time, so it would never end. Give it --stop.")

    def run() -> None:
        with Rig(plan, 0) as rig:
            if not rig.status().is_over:
                rig.run()
            while not (status := rig.status()).is_over:
                progress(status.time)
                sleep(0.02)
        if (status := rig.status()).phase == "failed":
            warnings.warn(f"{status.message}\nThe run is shown up to there.", stacklevel=1)

    return _recorded(plan, plan.scene, plan.stop - plan.start, run)


def from_recording(
    path: Path, note: Callable[[str], None], progress: Callable[[float], None]
) -> Playback:
    """Replay a recording, which gives the poses whether or not they were recorded."""
    reader = Reader(path)
    plan, problems = replay.plan_of(reader, None, note), Problems()
    binding = compose(plan, problems)
    if problems:
        raise loading.BadConfig(plan, problems)

    def run() -> None:
        if difference := replay.replay(reader, plan, progress).difference:
            warnings.warn(f"The replay differs from the recording. {difference}", stacklevel=1)

    with reader.trusting():
        span = reader.mark["cycle"] * plan.step
    return _recorded(plan, binding, span, run)


def _recorded(
    plan: Plan, binding: Binding | None, span: float, run: Callable[[], None]
) -> Playback:
    if not binding:
        raise Error(f"{plan.title} has no shapes to show. {_HOW}")
    every = max(1, round(span / plan.step / rows_for(span, binding)))
    with tempfile.TemporaryDirectory(prefix="om2rt-") as folder:
        file, plan.recorders = Path(folder, "poses.om2rec"), []
        signals = [plan.signals[name] for name in binding.signals]
        loading.add_recorder(plan, file, signals, every * plan.step)
        run()
        rows = Recording(Reader(file))
    if not len(rows.time):
        raise Error(f"The run of {plan.title} has no row to show. Try it with `om2rt run`.")
    return Playback(plan.title, binding, rows.time, rows.__getitem__)
