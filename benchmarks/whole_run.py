"""Times a variable-step run beside omc's own executable, from initialisation to result file.

docs/benchmarks.md describes the method.
"""

from __future__ import annotations

import argparse
import os
import re
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import DyMat  # type: ignore[import-untyped]
import harness
import numpy as np
import omc_builds
from harness import HERE, Case, Column

import om2rt
from om2rt._analysis.tube import Tube
from om2rt._build.cmake import build_cached

TIGHT = 1e-10  # the tolerance at which two results that differ are compared again
COLUMNS = (
    Column("kind", "Solver"),
    Column("tolerance", "Tolerance", ".0e"),
    Column("om2rt_kb", "om2rt kB", ".0f"),
    Column("omc_kb", "omc kB", ".0f"),
    Column("om2rt_ms", "om2rt ms", ".2f"),
    Column("omc_ms", "omc ms", ".2f"),
    Column("ratio", "Ratio", ".2f"),
    Column("compared_at", "Agree at", ".0e"),
    Column("compared_share", "Over", ".0%"),
)


def run_omc(program: Path, solver: str, tolerance: float, result: Path) -> float:
    """Run the model's experiment, and return the seconds that count."""
    stopwatch = build_cached("stopwatch", HERE / "stopwatch", {}) / "libstopwatch.so"
    command = [str(program), f"-s={solver}", f"-tolerance={tolerance!r}", f"-r={result}"]
    environment = {
        # A bare name, since LD_PRELOAD cannot hold a path with a space.
        "LD_PRELOAD": stopwatch.name,
        "LD_LIBRARY_PATH": os.pathsep.join(
            filter(None, [str(stopwatch.parent), os.environ.get("LD_LIBRARY_PATH")])
        ),
        "LD_BIND_NOW": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    result.unlink(missing_ok=True)
    said = harness.run("omc's executable", command, program.parent, environment)
    if not (found := re.search(r"^stopwatch (\S+)$", said, re.MULTILINE)):
        raise om2rt.Error("The stopwatch does not fit this omc's runtime. Use omc 1.26 or 1.27.")
    return float(found[1])


def run_om2rt(model: om2rt.Model, solver: str, tolerance: float, result: Path) -> float:
    """The same for om2rt."""
    result.unlink(missing_ok=True)
    started = time.perf_counter()
    model.simulate(solver=solver, tolerance=tolerance).save(result)
    return time.perf_counter() - started


def differing(model: om2rt.Model, our_file: Path, their_file: Path, share: float = 1) -> list[str]:
    """Return the states and outputs that leave the tube around omc's, in a share of the run."""
    ours, theirs = DyMat.DyMatFile(str(our_file)), DyMat.DyMatFile(str(their_file))
    shared = set(ours.names(2)) & set(theirs.names(2))
    telling = [n for n, v in model.variables.items() if v.kind == "state" or v.output]
    names = [name for name in telling if name in shared] or sorted(shared)
    if not names:
        raise om2rt.Error(
            "The two results have no variable in common, so there is nothing to time."
        )

    def signal(file: Any, name: str) -> Any:
        return np.array([file.abscissa(name, valuesOnly=True), file.data(name)], dtype=np.float64)

    def matches(name: str) -> bool:
        tube, own = Tube(*signal(theirs, name)), signal(ours, name)
        early = own[0] - own[0, 0] <= share * (own[0, -1] - own[0, 0])
        return tube.reaches(own[0, -1]) and not tube.miss(*own[:, early])

    return [name for name in names if not matches(name)]


def _job(case: Case, options: argparse.Namespace) -> dict[str, Any] | None:
    if options.prepare:
        omc_builds.executable(case, options.builds)
        return None
    model = case.build()
    program = omc_builds.executable(case, options.builds)
    tolerance = options.tolerance or model.experiment.tolerance
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "om2rt.mat"), Path(folder, "omc.mat")

        def turn(tolerance: float) -> tuple[float, float]:
            return (
                run_om2rt(model, options.solver, tolerance, ours),
                run_omc(program, options.solver, tolerance, theirs),
            )

        # Two right results can drift apart by their own errors, but not at a tight tolerance.
        # Chaotic ones do even then, but not at first.
        tight = min(TIGHT, tolerance / 100)
        for compared_at, share in ((tolerance, 1.0), (tight, 1.0), (tight, 0.1)):
            turn(compared_at)
            if not (apart := differing(model, ours, theirs, share)):
                break
        else:
            raise om2rt.Error(f"om2rt and omc differ in {', '.join(apart[:5])}. Nothing was timed.")
        our_time, their_time = np.min([turn(tolerance) for _ in range(options.repeats)], axis=0)
        return {
            "tolerance": tolerance,
            "compared_at": compared_at,
            "compared_share": share,
            "om2rt_kb": ours.stat().st_size / 1e3,
            "omc_kb": theirs.stat().st_size / 1e3,
            "om2rt_ms": 1e3 * our_time,
            "omc_ms": 1e3 * their_time,
            "ratio": their_time / our_time,
        }


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. The status is 1 if a model could not be measured."""
    parser = harness.new_parser(__doc__, repeats=5, models=True)
    omc_builds.add_options(parser)
    add = parser.add_argument
    add("--solver", choices=("dassl", "cvode", "ida"), default="dassl", help="of both sides")
    add("--tolerance", type=float, metavar="T", help="(the model's own)")
    options = harness.parse(parser, arguments)
    if options.tolerance is not None and not 1e-12 <= options.tolerance < 1:
        parser.error("--tolerance must be at least 1e-12 and less than 1")

    report = harness.Report(
        "A whole run, from initialisation to result file",
        "time of omc's executable / time of om2rt",
        COLUMNS,
        {"flags": omc_builds.C_FLAGS},
    )
    for case in harness.cases(options):
        report.measure(case.label, options.solver, partial(_job, case, options))
    return int(bool(report.failures)) if options.prepare else report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
