"""Times a control loop in Python, through om2rt and through FMPy on omc's co-simulation FMU.

Each turn of the loop sets the model's first real input to a new value, takes one Euler step and
reads the first real output. FMPy gets its quickest way: three calls, with value references that
were looked up beforehand. The two must first read the same outputs.
"""

from __future__ import annotations

import argparse
import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import harness
import numpy as np
import omc_builds
from harness import Case, Column

import om2rt

COLUMNS = (
    Column("signals", "Input, output"),
    Column("fmpy_ns", "FMPy ns", ".0f"),
    Column("om2rt_ns", "om2rt ns", ".0f"),
    Column("ratio", "Ratio", ".1f"),
)
AGREEMENT = 0.01  # of the output's range: the FMU handles an event only at the end of a step

Loop = Callable[[Sequence[float]], tuple[float, list[float]]]  # inputs to seconds and outputs


def _our_loop(model: om2rt.Model, driven: str, read: str, step: float) -> Loop:
    def loop(values: Sequence[float]) -> tuple[float, list[float]]:
        sim = model.instantiate(solver="euler", step=step, start=0)
        sim[driven] = values[0]
        sim.step()
        outputs = []
        started = time.process_time()
        for value in values:
            sim[driven] = value
            sim.step()
            outputs.append(sim[read])
        return time.process_time() - started, outputs

    return loop


@contextlib.contextmanager
def _started(fmu: omc_builds.Fmu) -> Iterator[Any]:
    from fmpy.fmi2 import FMU2Slave

    with contextlib.chdir(fmu.folder):  # FMPy stays in the library's folder if it cannot load it
        slave = FMU2Slave(
            guid=fmu.guid,
            unzipDirectory=str(fmu.folder),
            modelIdentifier="fmu",
            libraryPath=str(fmu.library),
        )
    slave.instantiate()
    try:
        slave.setupExperiment(startTime=0)
        slave.enterInitializationMode()
        slave.exitInitializationMode()
        yield slave
    finally:
        slave.freeInstance()


def _their_loop(fmu: omc_builds.Fmu, driven: str, read: str, step: float) -> Loop:
    import fmpy

    description = fmpy.read_model_description(fmu.folder, validate=False)
    references = {v.name: [v.valueReference] for v in description.modelVariables}
    driven_reference, read_reference = references[driven], references[read]

    def loop(values: Sequence[float]) -> tuple[float, list[float]]:
        with _started(fmu) as slave:
            slave.setReal(driven_reference, [values[0]])
            slave.doStep(0, step)
            outputs = []
            started = time.process_time()
            for i, value in enumerate(values, 1):
                slave.setReal(driven_reference, [value])
                slave.doStep(i * step, step)
                outputs.append(slave.getReal(read_reference)[0])
            return time.process_time() - started, outputs

    return loop


def _job(case: Case, options: argparse.Namespace) -> dict[str, Any] | None:
    model = case.build()
    reals = [v for v in model.variables.values() if v.type == "Real"]
    driven = next((v for v in reals if v.kind == "input"), None)
    read = next((v.name for v in reals if v.output), None)
    if driven is None or read is None:
        print("  left out: it needs a real input and a real output", file=sys.stderr)
        return None
    fmu = omc_builds.fmu(case, options.builds, frozen=False, interface="cs")
    if options.prepare:
        return None

    centre = float(driven.start or 0)
    values = (centre + 0.1 * (centre or 1) * np.sin(np.linspace(0, 10, options.steps))).tolist()
    loops = [
        _our_loop(model, driven.name, read, options.step),
        _their_loop(fmu, driven.name, read, options.step),
    ]
    ours, theirs = (np.array(loop(values)[1]) for loop in loops)
    difference = np.abs(ours - theirs).max()
    if not difference <= AGREEMENT * np.ptp(theirs):
        raise om2rt.Error(f"the two differ in {read} by {difference:.3g}. Try a shorter --step.")

    turns = [[loop(values)[0] for loop in loops] for _ in range(options.repeats)]
    our_time, their_time = np.min(turns, axis=0) / options.steps
    return {
        "signals": f"{driven.name}, {read}",
        "fmpy_ns": 1e9 * their_time,
        "om2rt_ns": 1e9 * our_time,
        "ratio": their_time / our_time,
    }


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. The status is 1 if a model could not be measured."""
    parser = harness.new_parser(__doc__, repeats=10, models=True)
    omc_builds.add_options(parser)
    add = parser.add_argument
    add("--step", type=float, default=1e-6, metavar="SECONDS", help="(%(default)s)")
    add("--steps", type=harness.positive, default=20_000, metavar="N", help="(%(default)s)")
    options = harness.parse(parser, arguments)
    report = harness.Report(
        "Set, step and read from Python",
        "time through FMPy / time through om2rt",
        COLUMNS,
        {"step": options.step, "steps": options.steps},
    )
    for case in harness.cases(options):
        report.measure(case.label, "euler", partial(_job, case, options))
    return int(bool(report.failures)) if options.prepare else report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
