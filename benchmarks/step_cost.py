"""Times one Euler step of om2rt beside one of omc's own FMI 2 export, driven from a C loop.

docs/benchmarks.md describes the method.
"""

from __future__ import annotations

import argparse
import dataclasses
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import fmpy
import harness
import numpy as np
import omc_builds
from harness import HERE, Case, Column
from numpy.typing import NDArray

import om2rt
from om2rt import _system
from om2rt._build.cmake import build_cached
from om2rt._export.binary import fmi_headers
from om2rt._export.fmu import export_fmu
from om2rt._times import seconds

Array = NDArray[np.float64]
Timer = Callable[[], float]  # repeats a run for a short while, and returns the least time

KINDS = ("tunable", "frozen")
COLUMNS = (
    Column("kind", "Parameters"),
    Column("method", "Method"),
    Column("step_ms", "Step ms", "g"),
    Column("states", "States", "d"),
    Column("om2rt_ns", "om2rt ns", ".1f"),
    Column("omc_ns", "omc ns", ".1f"),
    Column("ratio", "Ratio", ".2f"),
    Column("omc_complete_ns", "omc complete ns", ".1f"),
    Column("difference", "Difference", ".0e"),
)
AGREEMENT = 2e-4  # of a signal's size: a tenth of the height of `verify`'s tube
# Euler counts as unstable once a state is this many times its size under a stiff solver.
UNSTABLE = 10
BURST = 0.02  # seconds that one side runs before the other has its turn
MOST_STEPS = 1_000_000
_PATIENCE = 600  # seconds for one burst


class LoopFailed(om2rt.Error):
    """The model gave up inside the C loop."""


@dataclass(frozen=True)
class Grid:
    start: float
    step: float
    count: int


class Loop:
    """The C loop, bound to an FMU or, for a recorded path, to a module."""

    def __init__(
        self, fmu: omc_builds.Fmu, grid: Grid, folder: Path, module: Path | None = None
    ) -> None:
        includes = {
            "FMI_INCLUDE_DIR": str(fmi_headers()),
            "OM2RT_INCLUDE_DIR": str(_system.c_sources() / "wrappers" / "include"),
        }
        program = build_cached("step-loop", HERE / "step_loop", includes) / "step_loop"
        self._kind = "module" if module else "fmu"
        self._command = [program, self._kind, module or fmu.library, fmu.guid]
        self._command += [f"file://{fmu.folder}/resources", len(fmu.states), fmu.indicator_count]
        self._command += [grid.count, grid.start, grid.step]
        self._folder = folder
        self._path = "-"
        self._rows = grid.count + 1

    def follow(self, path: Array) -> None:
        """Evaluate along these states from now on, instead of integrating."""
        self._path = f"path-{id(self)}"
        np.ascontiguousarray(path).tofile(self._folder / self._path)

    def _run(self, flags: str, duration: float, trace: str) -> float:
        command = [*map(str, self._command), flags, str(duration), self._path, trace]
        try:
            done = subprocess.run(
                command,
                cwd=self._folder,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_PATIENCE,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise om2rt.Error(f"The {self._kind} took over {_PATIENCE} s. Lower --steps.") from None
        if done.returncode:
            said = (done.stdout + done.stderr).strip()[-1000:]
            raise LoopFailed(f"The {self._kind} failed with status {done.returncode}: {said}")
        return float(done.stdout.split()[-1])

    def trace(self, *, completes: bool, locates: bool = False) -> Array:
        """Return the states at each step, or along a path the derivatives."""
        self._run("c" * completes + "l" * locates, 0, "trace")
        return np.fromfile(self._folder / "trace").reshape(self._rows, -1)

    def timer(self, *, completes: bool = True) -> Timer:
        return lambda: self._run("c" * completes, BURST, "-")


def difference(first: Array, second: Array) -> float:
    """Return the largest difference that lasts two rows, as a share of its column's size.

    A single row may differ, because the two sides can put an event on either side of it.
    """
    if not (np.isfinite(first).all() and np.isfinite(second).all()):
        return math.inf
    size = np.maximum(abs(first), abs(second)).max(axis=0, initial=1e-6)
    rows = (abs(first - second) / size).max(axis=1, initial=0)
    return float(np.minimum(rows[1:], rows[:-1]).max())


def _states(model: om2rt.Model, names: Sequence[str], grid: Grid, solver: str) -> Array:
    """Return om2rt's states on the grid, as far as the model goes."""
    sim = model.instantiate(solver=solver, step=grid.step)
    rows = [[sim[name] for name in names]]
    while len(rows) <= grid.count:
        sim.step()
        if sim.terminated is not None:
            break
        rows.append([sim[name] for name in names])
    return np.array(rows, dtype=np.float64)


def _stable_euler(
    model: om2rt.Model, names: Sequence[str], grid: Grid, reference: Array
) -> Array | None:
    try:
        states = _states(model, names, grid, "euler")
    except om2rt.Error:
        return None
    nominals = np.array([model.variables[name].nominal or 1.0 for name in names])
    bound = UNSTABLE * (abs(reference).max(axis=0) + abs(nominals))
    return states if states.shape == reference.shape and (abs(states) <= bound).all() else None


def _advance_timer(model: om2rt.Model, grid: Grid) -> Timer:
    sim = model.instantiate(solver="euler", step=grid.step)

    def timer() -> float:
        least, end = math.inf, time.thread_time() + BURST
        while least == math.inf or time.thread_time() < end:
            sim.reset()
            started = time.thread_time()
            sim.advance(grid.count * grid.step)
            least = min(least, time.thread_time() - started)
        return least

    return timer


def _state_names(model: om2rt.Model) -> list[str]:
    """Return the module's own states, in its order."""
    states = [v for v in model.variables.values() if v._storage.stage == "state" and not v.alias_of]
    return [v.name for v in sorted(states, key=lambda v: v._storage.state)]


def _shared_states(model: om2rt.Model, fmu: omc_builds.Fmu) -> tuple[list[int], list[int], Array]:
    """Return the places of the states that both sides have, in each, and their signs.

    omc can choose other states once it has evaluated the parameters.
    """
    variables = {at: model.variables[name] for at, name in enumerate(fmu.states)}
    shared = {at: v for at, v in variables.items() if v._storage.stage == "state"}
    if not shared:
        raise om2rt.Error("omc chose only other states for its FMU, so the two cannot be compared.")
    signs = np.array([-1.0 if v.negated else 1.0 for v in shared.values()])
    return [v._storage.state for v in shared.values()], list(shared), signs


def _exported(model: om2rt.Model, folder: Path) -> omc_builds.Fmu:
    """Return om2rt's own FMI 2 export, laid out as omc's is."""
    export_fmu(model, folder / "ours.fmu", version=2)
    unpacked = Path(fmpy.extract(folder / "ours.fmu", folder / "ours"))
    about = fmpy.read_model_description(unpacked, validate=False)
    fmu = omc_builds.Fmu(
        unpacked, about.guid, (*_state_names(model),), about.numberOfEventIndicators
    )
    fmu.library.symlink_to(
        unpacked / "binaries" / fmpy.platform / f"{about.modelExchange.modelIdentifier}.so"
    )
    return fmu


def measure(
    model: om2rt.Model,
    fmu: omc_builds.Fmu,
    step: float,
    most_steps: int,
    repeats: int,
    folder: Path,
    exported: omc_builds.Fmu | None = None,
) -> dict[str, Any]:
    """Check that the module, or its export, and omc's FMU agree. Then time them in turns."""
    if not fmu.states:
        raise om2rt.Error("It has no state, so it has no Euler step.")
    if missing := [name for name in fmu.states if name not in model.variables]:
        raise om2rt.Error(f"omc's FMU has the state {missing[0]}, which the module lacks.")
    start, stop = model.experiment.start, model.experiment.stop
    grid = Grid(start, step, min(most_steps, round((stop - start) / step)))
    reference = _states(model, fmu.states, grid, "dassl")
    grid = dataclasses.replace(grid, count=len(reference) - 1)
    if grid.count < 2:
        raise om2rt.Error("It runs for under two steps. Choose a shorter --step.")

    theirs = Loop(fmu, grid, folder)
    ours = _stable_euler(model, fmu.states, grid, reference)
    method = "trajectory" if ours is None else "euler"
    columns = list(range(len(fmu.states)))
    if ours is None:
        own, columns, signs = _shared_states(model, fmu)
        library = None if exported else model.path / "module.so"
        module = Loop(exported or fmu, grid, folder, library)
        module.follow(_states(model, _state_names(model), grid, "dassl"))
        theirs.follow(reference)
        ours, our_timer = module.trace(completes=True)[:, own] * signs, module.timer()
    elif exported:
        own, columns, signs = _shared_states(model, fmu)
        loop = Loop(exported, grid, folder)
        ours, our_timer = loop.trace(completes=True, locates=True)[:, own] * signs, loop.timer()
    else:
        our_timer = _advance_timer(model, grid)

    apart = difference(ours, theirs.trace(completes=True, locates=True)[:, columns])
    if not apart <= AGREEMENT:
        raise om2rt.Error(
            f"om2rt and omc's FMU differ by {apart:.2g} of a signal's size, so nothing was timed. "
            "If the model is chaotic, lower --steps."
        )

    timers = [our_timer, theirs.timer()]
    if _can_skip_completion(theirs):
        timers.append(theirs.timer(completes=False))
    turns = [[timer() for timer in timers] for _ in range(repeats)]
    our_ns, *their_ns = (1e9 * min(times) / grid.count for times in zip(*turns, strict=True))
    return {
        "method": method,
        "states": len(fmu.states),
        "steps": grid.count,
        "step_ms": 1e3 * step,
        "difference": apart,
        "om2rt_ns": our_ns,
        "omc_ns": min(their_ns),  # the fastest loop that is right for this model
        "omc_complete_ns": their_ns[0],  # with fmi2CompletedIntegratorStep, as the standard demands
        "ratio": min(their_ns) / our_ns,
    }


def _can_skip_completion(loop: Loop) -> bool:
    complete = loop.trace(completes=True)
    try:
        return difference(complete, loop.trace(completes=False)) <= AGREEMENT
    except om2rt.Error:
        return False


def _job(case: Case, frozen: bool, options: argparse.Namespace) -> dict[str, Any] | None:
    if options.prepare:
        omc_builds.fmu(case, options.builds, frozen=frozen)
        return None
    model = case.build(freeze=frozen)
    fmu = omc_builds.fmu(case, options.builds, frozen=frozen)
    with tempfile.TemporaryDirectory() as folder:
        exported = _exported(model, Path(folder)) if options.export else None
        limits = {"most_steps": options.steps, "repeats": options.repeats}
        run = partial(measure, model, fmu, exported=exported, **limits)
        try:
            return run(options.step, folder=Path(folder))
        except LoopFailed:  # A long step can take a loop's solver to another solution.
            return run(options.step / 10, folder=Path(folder))


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = harness.new_parser(__doc__, repeats=15, models=True)
    omc_builds.add_options(parser)
    add = parser.add_argument
    add("--only", choices=KINDS, help="one kind of parameters")
    add("--export", action="store_true", help="time om2rt's FMU in the same loop, not its module")
    add("--step", default="1ms", metavar="H", help="(%(default)s)")
    add("--steps", type=int, default=2000, metavar="N", help="the most in a run (%(default)s)")
    options = harness.parse(parser, arguments)
    try:
        options.step = seconds(options.step, "--step")
    except om2rt.Error as error:
        parser.error(str(error))
    if not (options.step > 0 and 2 <= options.steps <= MOST_STEPS):
        parser.error(f"--step must be positive, and --steps from 2 to {MOST_STEPS}")
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. The status is 1 if a model could not be measured."""
    options = _parse(arguments)
    report = harness.Report(
        "One Euler step",
        "time of omc's FMU / time of om2rt",
        COLUMNS,
        {"step": options.step, "flags": omc_builds.C_FLAGS, "export": options.export},
    )
    for case in harness.cases(options):
        for kind in [options.only] if options.only else KINDS:
            report.measure(case.label, kind, partial(_job, case, kind == "frozen", options))
    return int(bool(report.failures)) if options.prepare else report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
