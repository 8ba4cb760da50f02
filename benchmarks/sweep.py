"""Times a sweep of short runs against a loop over FMPy on omc's FMU, and on two cores against one.

The model's first tunable parameter goes from half of its value to double, and the final states must
agree. Against FMPy, om2rt gets one core. FMPy gets an FMU that is unpacked and instantiated once,
and is timed on an even sample of the runs.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import harness
import numpy as np
import omc_builds
from harness import Case, Column

import om2rt

COLUMNS = (
    Column("kind", "Against"),
    Column("theirs_s", "That, s", ".3g"),
    Column("om2rt_s", "om2rt, s", ".3g"),
    Column("ratio", "Ratio", ".3g"),
)
AGREEMENT = 0.01  # of a state's range over the sweep
TOLERANCE = 1e-6


@contextlib.contextmanager
def _on_cores(count: int) -> Iterator[None]:
    """Keep this thread, and those that it starts, on so many cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


class Study:
    """One model, with the parameter that is varied and the states that are read."""

    def __init__(self, case: Case, options: argparse.Namespace) -> None:
        self.case, self.options, self.model = case, options, case.build()
        reals = [v for v in self.model.variables.values() if v.type == "Real" and not v.alias_of]
        tunable = [v for v in reals if v.kind == "parameter" and v.settable != "never" and v.start]
        self.read = [v.name for v in reals if v.kind == "state"]
        if not tunable or not self.read:
            raise om2rt.Error("it needs a state, and a real parameter that is not zero.")
        self.varied, middle = tunable[0].name, float(tunable[0].start or 0)
        self.span = (middle / 2, middle * 2, options.runs)

    def ours(self, solver: str, cores: int) -> tuple[float, om2rt.Sweep]:
        """Time a whole sweep, up to its finished file."""
        options = self.options
        step = {"step": options.step} if solver == "euler" else {"tolerance": TOLERANCE}
        with tempfile.TemporaryDirectory() as folder, _on_cores(cores):
            began = time.perf_counter()
            runs = om2rt.sweep(
                self.model,
                {self.varied: self.span},
                record=self.read,
                output=Path(folder, "runs.csv"),
                solver=solver,
                start=0,
                stop=options.stop,
                **step,
            )
            seconds = time.perf_counter() - began
            if (runs["status"] != "ok").any():
                raise om2rt.Error(f"{runs.failed} runs failed: {max(runs['reason'])}")
        return seconds, runs

    @contextlib.contextmanager
    def theirs(self, solver: str) -> Iterator[Callable[[float], Sequence[float]]]:
        """Give a function from the parameter to the final states."""
        import fmpy
        from fmpy.fmi2 import FMU2Model, FMU2Slave

        options, is_euler = self.options, solver == "euler"
        interface = "cs" if is_euler else "me"
        fmu = omc_builds.fmu(self.case, options.builds, frozen=False, interface=interface)
        description = fmpy.read_model_description(fmu.folder, validate=False)
        references = {v.name: v.valueReference for v in description.modelVariables}
        varied, read = [references[self.varied]], [references[name] for name in self.read]
        with contextlib.chdir(
            fmu.folder
        ):  # FMPy stays in the library's folder if it cannot load it
            instance = (FMU2Slave if is_euler else FMU2Model)(
                guid=fmu.guid,
                unzipDirectory=str(fmu.folder),
                modelIdentifier="fmu",
                libraryPath=str(fmu.library),
            )
        instance.instantiate()

        def by_steps(value: float) -> Sequence[float]:
            instance.reset()
            instance.setupExperiment(startTime=0)
            instance.setReal(varied, [value])
            instance.enterInitializationMode()
            instance.exitInitializationMode()
            for i in range(round(options.stop / options.step)):
                instance.doStep(i * options.step, options.step)
            return instance.getReal(read)

        def by_cvode(value: float) -> Sequence[float]:
            instance.reset()
            result = fmpy.simulate_fmu(
                str(fmu.folder),
                validate=False,
                start_time=0,
                stop_time=options.stop,
                output_interval=options.stop,
                relative_tolerance=TOLERANCE,
                start_values={self.varied: value},
                output=self.read,
                model_description=description,
                fmu_instance=instance,
            )
            return [result[name][-1] for name in self.read]

        try:
            yield by_steps if is_euler else by_cvode
        finally:
            instance.freeInstance()

    def against_fmpy(self, solver: str) -> dict[str, Any] | None:
        options = self.options
        with self.theirs(solver) as run:
            if options.prepare:
                return None
            turns = [self.ours(solver, 1) for _ in range(options.repeats)]
            runs, sample = turns[0][1], slice(None, None, max(options.runs // options.sample, 1))
            values = runs[self.varied][sample].tolist()
            run(values[0])
            began = time.perf_counter()
            finals = np.array([run(value) for value in values])
            theirs = (time.perf_counter() - began) * options.runs / len(values)
        for name, column in zip(self.read, finals.T, strict=True):
            difference = np.abs(runs[name][sample] - column).max()
            if not difference <= AGREEMENT * np.ptp(column) + 1e-4 * np.abs(column).max() + 1e-9:
                raise om2rt.Error(f"the two differ in {name} by {difference:.3g}.")
        return _row(theirs, min(seconds for seconds, _ in turns))

    def against_one_core(self, solver: str) -> dict[str, Any] | None:
        if self.options.prepare:
            return None
        turns = [
            [self.ours(solver, cores)[0] for cores in (1, 2)] for _ in range(self.options.repeats)
        ]
        return _row(*np.min(turns, axis=0).tolist())


def _row(theirs: float, ours: float) -> dict[str, Any]:
    return {"theirs_s": theirs, "om2rt_s": ours, "ratio": theirs / ours}


def _job(case: Case, options: argparse.Namespace, method: Any, solver: str) -> Any:
    return method(Study(case, options), solver)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. The status is 1 if a model could not be measured."""
    parser = harness.new_parser(__doc__, repeats=5, models=True)
    omc_builds.add_options(parser)
    add = parser.add_argument
    add("--runs", type=harness.positive, default=10_000, metavar="N", help="(%(default)s)")
    add("--sample", type=harness.positive, default=500, metavar="N", help="FMPy's (%(default)s)")
    add("--stop", type=float, default=1.0, metavar="SECONDS", help="(%(default)s)")
    add("--step", type=float, default=1e-3, metavar="SECONDS", help="Euler's (%(default)s)")
    add("--only", choices=("euler", "dassl"), help="one of om2rt's two solvers")
    options = harness.parse(parser, arguments)
    if not options.models and not options.suite:
        options.models = [str(harness.HERE.parent / "examples" / "studies" / "QuarterCar.mo")]
    report = harness.Report(
        f"A sweep of {options.runs} runs of {options.stop:g} s",
        "time of the other / time of om2rt",
        COLUMNS,
        {key: getattr(options, key) for key in ("runs", "sample", "stop", "step")},
    )
    for case in harness.cases(options):
        for kind, method, solver in (
            ("FMPy's doStep, both by Euler", Study.against_fmpy, "euler"),
            ("FMPy's CVODE, with dassl", Study.against_fmpy, "dassl"),
            ("One core, with euler on two", Study.against_one_core, "euler"),
            ("One core, with dassl on two", Study.against_one_core, "dassl"),
        ):
            if options.only in (None, solver):
                report.measure(case.label, kind, partial(_job, case, options, method, solver))
    return int(bool(report.failures)) if options.prepare else report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
