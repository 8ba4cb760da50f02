"""Shows how om2rt's own build stages, and a step, grow with the states of a heat rod.

docs/benchmarks.md describes the method.
"""

from __future__ import annotations

import contextlib
import math
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

import harness
import memory
import numpy as np
from harness import HERE, Column
from scipy.linalg import expm

import om2rt
from om2rt import _solver_list
from om2rt._build.builder import build_module
from om2rt._toolchain.omc import find_omc

Figures = dict[tuple[str, str], float]  # by stage and unit

SOLVERS = ("rk4", "rosenbrock")
STEP = 1e-3
STEPS = 200
_WARMED = 60  # heat gets no further than this many cells in that time
_AGREEMENT = 0.5  # kelvin, of a rise of 100; enough for a method of first order


def _build(states: int) -> tuple[om2rt.Model, Figures]:
    started: dict[str, float] = {}
    figures: Figures = {}
    with contextlib.ExitStack() as stack:
        watches = []

        def note(line: str) -> None:
            stage = line.partition(" ")[0]
            started.setdefault(stage, time.perf_counter())
            if stage == "Compiling":
                figures["Translator", "MB"] = (
                    resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
                )
                watches.append(stack.enter_context(memory.Watch()))

        folder = build_module(HERE / "HeatRod.mo", parameters={"n": states}, progress=note)
        figures["C compiler", "s"] = time.perf_counter() - started["Compiling"]
    figures["C compiler", "MB"] = watches[0].peak / 1e6
    figures["Translator", "s"] = started["Compiling"] - started["Optimising"]
    return om2rt.load(folder), figures


def _check(model: om2rt.Model, sim: om2rt.Instance, states: int) -> None:
    """Hold the temperatures against the exact solution."""
    n = min(states, _WARMED)
    matrix = np.eye(n, k=1) + np.eye(n, k=-1) - np.diag([2.0] * (n - 1) + [1.0])
    hot, cold = sim["T_hot"], model.instantiate()["T[1]"]
    exact = np.full(states, cold)
    exact[:n] = hot + (cold - hot) * expm(matrix * sim["G"] / sim["C"] * sim.time).sum(axis=1)
    if not (error := abs(sim["T"] - exact).max()) <= _AGREEMENT:
        raise om2rt.Error(f"The rod of {states} states is {error:.3g} K off the exact solution.")


def _step(model: om2rt.Model, states: int, solver: str, repeats: int) -> Figures:
    model.instantiate(solver=solver, step=STEP).step()  # loads what all instances share
    before = memory.heap_in_use()
    sim = model.instantiate(solver=solver, step=STEP)
    size = memory.heap_in_use() - before
    least = math.inf
    for _ in range(repeats):
        sim.reset()
        started = time.perf_counter()
        sim.advance(STEPS * STEP)
        least = min(least, time.perf_counter() - started)
    _check(model, sim, states)
    return {(f"{solver} step", "µs"): 1e6 * least / STEPS, (f"{solver} step", "MB"): size / 1e6}


def measure(states: int, solver_names: Sequence[str], repeats: int) -> Figures:
    """Build and step one rod. It changes the environment, so it needs a process of its own."""
    os.environ["OM2RT_OMC"] = str(find_omc().executable)
    with tempfile.TemporaryDirectory() as os.environ["OM2RT_CACHE"]:
        model, figures = _build(states)
        for solver in solver_names:
            figures |= _step(model, states, solver, repeats)
    return dict(sorted(figures.items(), key=lambda item: item[0][1] == "MB"))


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. The status is 1 if a rod could not be measured."""
    parser = harness.new_parser(__doc__, repeats=20, models=False)
    fixed = [name for name, solver in _solver_list.SOLVERS.items() if solver.fixed_step]
    add = parser.add_argument
    add("--states", nargs=2, type=harness.positive, default=[1000, 10000], metavar="N")
    add("--solver", action="append", choices=fixed, help="may be repeated (rk4 and rosenbrock)")
    options = harness.parse(parser, arguments)
    if not 2 <= options.states[0] < options.states[1]:
        parser.error("--states takes two numbers from 2 on, the smaller one first")

    try:
        spawn = multiprocessing.get_context("spawn")
        results = []
        for states in options.states:
            print(f"{states} states", file=sys.stderr)
            with ProcessPoolExecutor(1, spawn) as pool:
                job = pool.submit(measure, states, options.solver or SOLVERS, options.repeats)
                results.append(job.result())
    except (om2rt.Error, BrokenExecutor) as error:
        print(f"  not measured: {error}", file=sys.stderr)
        return 1

    few, many = options.states
    columns = [Column("unit", "Unit"), Column("small", f"{few} states", ".3g")]
    columns += [Column("large", f"{many} states", ".3g"), Column("ratio", "Growth", ".2f")]
    title = f"A heat rod, from {few} to {many} states"
    report = harness.Report(title, "growth", columns, {"states": options.states}, subject="Stage")
    for (stage, unit), small in results[0].items():
        large, kind = results[1][stage, unit], "memory" if unit == "MB" else "time"
        row = {"model": stage, "kind": kind, "unit": unit, "small": small, "large": large}
        report.rows.append({**row, "ratio": large / small})
    return report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
