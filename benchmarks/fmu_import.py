"""Times a run of an imported FMU, through om2rt and through FMPy's simulate_fmu.

MODEL is an .fmu file, or a model that om2rt first exports. Both sides take the same fixed steps, in
co-simulation or by Euler's method, and record the outputs after each. FMPy is given the unpacked
FMU and its description, so neither side's time has the unpacking. The two must agree at the end.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import fmpy
import harness
import numpy as np
from fmpy.fmi1 import FMICallException
from harness import Case, Column

import om2rt
from om2rt._export.fmu import export_fmu

COLUMNS = (
    Column("kind", "Interface"),
    Column("fmi", "FMI"),
    Column("fmpy_ns", "FMPy ns", ".0f"),
    Column("om2rt_ns", "om2rt ns", ".0f"),
    Column("ratio", "Ratio", ".1f"),
    Column("isolated_ns", "Isolated ns", ".0f"),
)
INTERFACES = {"cs": "CoSimulation", "me": "ModelExchange"}
AGREEMENT = 0.02  # of an output's size: FMPy handles an event only at the end of a step


def _timed(run: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = run()
    return time.perf_counter() - started, result


def _job(case: Case, interface: str, options: argparse.Namespace, scratch: Path) -> Any:
    path, folder = Path(case.source), scratch / "unpacked"
    if path.suffix != ".fmu":
        path = scratch / "exported.fmu"
        if not path.exists():
            export_fmu(case.build(), path, version=options.fmi, solver="euler", step=options.step)
    declared = fmpy.read_model_description(path, validate=False)
    if not {"cs": declared.coSimulation, "me": declared.modelExchange}[interface]:
        return None
    model, isolated = (om2rt.load(path, interface=interface, isolate=b) for b in (False, True))
    if not folder.exists():
        fmpy.extract(path, folder)
    numeric = (v for v in declared.modelVariables if v.type not in ("String", "Binary"))
    outputs = [v.name for v in numeric if v.causality == "output"]
    start, step = model.experiment.start, options.step
    stop = start + options.steps * step
    ours = {"solver": "euler", "step": step, "interval": step, "stop": stop, "record": outputs}
    theirs = {"solver": "Euler", "step_size": step, "output_interval": step, "output": outputs}
    theirs |= {"start_time": start, "stop_time": stop, "fmi_type": INTERFACES[interface]}
    theirs["set_stop_time"] = False  # as om2rt has it: FMPy's last step may round past the end
    runs = {
        "fmpy": partial(
            fmpy.simulate_fmu, folder, model_description=declared, validate=False, **theirs
        ),
        "om2rt": partial(model.simulate, **ours),
        "isolated": partial(isolated.simulate, **ours),
    }
    try:
        turns = [{name: _timed(run) for name, run in runs.items()} for _ in range(options.repeats)]
    except FMICallException as error:
        raise om2rt.Error(f"FMPy failed: {error}") from None

    expected, found = turns[0]["fmpy"][1], turns[0]["om2rt"][1]
    for name in outputs:
        own, other = (np.asarray(result[name], dtype=float) for result in (found, expected))
        if np.abs(own[-1] - other[-1]).max() > AGREEMENT * max(np.abs(other).max(), 1e-3):
            raise om2rt.Error(f"{name} ends at {own[-1]}, and in FMPy at {other[-1]}.")
    steps = round((found.time[-1] - start) / step)
    row = {f"{name}_ns": 1e9 * min(turn[name][0] for turn in turns) / steps for name in runs}
    return row | {"fmi": declared.fmiVersion, "ratio": row["fmpy_ns"] / row["om2rt_ns"]}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. The status is 1 if an FMU could not be measured."""
    parser = harness.new_parser(__doc__, repeats=3, models=True)
    add = parser.add_argument
    add("--fmi", type=int, choices=(2, 3), default=2, help="of the exports (%(default)s)")
    add("--step", type=float, default=1e-6, metavar="SECONDS", help="(%(default)s)")
    add("--steps", type=harness.positive, default=5000, metavar="N", help="(%(default)s)")
    options = harness.parse(parser, arguments)
    report = harness.Report(
        "A step of an imported FMU",
        "time through FMPy / time through om2rt",
        COLUMNS,
        {"step": options.step, "steps": options.steps},
    )
    for case in harness.cases(options):
        with tempfile.TemporaryDirectory() as scratch:
            for kind in INTERFACES:
                report.measure(case.label, kind, partial(_job, case, kind, options, Path(scratch)))
    return report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
