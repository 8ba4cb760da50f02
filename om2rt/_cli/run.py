"""`om2rt run`"""

from __future__ import annotations

import argparse
import functools
import json
import math
import os
import time
from pathlib import Path

from om2rt._cli import interrupts, requirements
from om2rt._cli.arguments import (
    Parser,
    UsageError,
    add_fmu_options,
    add_libraries,
    add_set,
    add_tolerance,
    count_type,
    fmu_options,
    solver_name,
    time_type,
)
from om2rt._cli.console import Console, counted
from om2rt._cli.models import check_files
from om2rt._errors import Error
from om2rt._extension.model import ExtendedModel
from om2rt._files.atomic import check_output, write_text
from om2rt._rig import loading, requests
from om2rt._rig.plan import Plan, Request
from om2rt._rig.rig import Rig
from om2rt._times import duration


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "target",
        metavar="CONFIG|MODEL",
        help="an XML config, an SSP system, or a model as `build` takes it",
    )
    add(
        "name",
        metavar="CLASS",
        nargs="?",
        help="the model, where MODEL holds several, or an SSP's variant",
    )
    add_libraries(parser)
    add_fmu_options(parser)
    add("--headless", action="store_true", help="open no page, and serve only if --port is given")
    pace = parser.add_mutually_exclusive_group().add_argument
    pace("--fast", action="store_true", help="run as fast as possible")
    pace("--speed", metavar="X", type=_speed, help="simulated seconds in each real one")
    add("--paused", action="store_true", help="wait at the start time for the page or a client")
    add("--stop", metavar="T", type=time_type("--stop", positive=False), help="end at this time")
    add("--step", metavar="H", type=time_type("--step"), help="the rig's step")
    add("--solver", metavar="S", type=solver_name, help="the solver of all models")
    add_tolerance(parser)
    add_set(parser)
    add("-o", dest="output", metavar="FILE", help="record to a .om2rec or a .csv file")
    add_record(parser)
    add("--report", metavar="FILE", help="write the timing of the run as JSON")
    requirements.add_junit(parser)
    add("--port", metavar="N", type=count_type("--port", 0, 65535), help="0 takes any free one")
    add("--listen", metavar="ADDRESS", help="(default: 127.0.0.1); any other needs a token")


def add_record(parser: Parser) -> None:
    parser.add_argument(
        "--record",
        metavar="PATTERN",
        action="append",
        default=[],
        help="signals for -o (default: inputs, outputs and states); may be repeated",
    )


def add_output(plan: Plan, arguments: argparse.Namespace) -> None:
    """Add the recorder of -o and --record."""
    if arguments.output is None:
        return
    signals = [signal for pattern in arguments.record for signal in plan.matching(pattern)]
    loading.add_recorder(plan, Path(os.path.abspath(arguments.output)), signals, None)


def _speed(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 1e-6 <= value <= 1e6:
        raise UsageError(f"--speed must lie between 1e-6 and 1e6, as 0.5 does, not {text}.")
    return value


def run(arguments: argparse.Namespace, console: Console) -> bool:
    serves = not arguments.headless or arguments.port is not None
    for option, needed, has in (
        ("record", "-o", arguments.output),
        ("paused", "the page or --port", serves),
        ("listen", "the page or --port", serves),
    ):
        if getattr(arguments, option) and not has:
            raise UsageError(f"--{option} has no effect without {needed}.")
    config = arguments.target if requests.is_config(arguments.target) else None
    reports = {"--report": arguments.report, "--junit": arguments.junit}
    check_files({"CONFIG": config}, {"-o": arguments.output, **reports})
    for path in (path for path in reports.values() if path is not None):
        check_output(path)

    plan = _plan(arguments, console, serves)
    interrupts.take_one()
    if plan.trigger and (arguments.fast or arguments.speed):
        raise Error(f"The rig follows {plan.trigger.name}, so it takes neither --fast nor --speed.")
    speed = 0.0 if arguments.fast else arguments.speed or plan.clock["speed"]
    if serves:
        from om2rt._cli.serving import serve

        def load_again(old: Plan) -> Plan:
            is_sample = old.request.file in old.request.texts
            return _plan(arguments, console, serves, None if is_sample else old.request)

        complete = functools.partial(add_output, arguments=arguments)
        rig, is_cut_short = serve(plan, speed, arguments, console, load_again, complete), False
    else:
        rig, is_cut_short = _run_headless(plan, speed, console)

    report = rig.report()
    for line in rig.lines():
        console.note(line)
    console.print(_summary(rig, report))
    if arguments.report is not None:
        write_text(arguments.report, json.dumps(report, indent=2) + "\n")
    failure = f"Interrupted at {report['time']:.6g} s." if is_cut_short else None
    failure = report["message"] if report["state"] == "failed" else failure
    passed = requirements.conclude(arguments, console, rig.plan.title, rig.requirements, failure)
    if failure is not None:
        raise Error(failure)
    return passed


def _plan(
    arguments: argparse.Namespace, console: Console, serves: bool, request: Request | None = None
) -> Plan:
    asked = Request(
        Path(),
        step=arguments.step,
        stop=arguments.stop,
        solver=arguments.solver,
        tolerance=arguments.tolerance,
        settings=dict(arguments.settings),
        libraries=tuple(os.path.abspath(os.path.expanduser(p)) for p in arguments.libraries),
    )
    progress = console.build_progress
    request = request or requests.resolve(
        arguments.target, arguments.name, asked, progress, **fmu_options(arguments)
    )
    plan = loading.load(request, progress)
    is_batch = not serves and (arguments.fast or not requests.is_config(arguments.target))
    models = [module.model for module in plan.modules.values() if module.model]
    can_end = any(isinstance(m, ExtendedModel) and m._module.compiled.can_end for m in models)
    if plan.stop is None and is_batch and not can_end:
        modules = (module for module in plan.modules.values() if module.node.tag == "model")
        stops = [module.model.experiment.stop for module in modules if module.model]
        if not stops or max(stops) < plan.start:
            raise Error("The rig has no stop time, so it would never end. Give it --stop.")
        plan.stop = request.stop = max(stops)
    add_output(plan, arguments)
    return plan


def _run_headless(plan: Plan, speed: float, console: Console) -> tuple[Rig, bool]:
    with Rig(plan, speed) as rig:
        try:
            for refusal in rig.granted.refusals:
                console.note(refusal)
            if not rig.status().is_over:
                rig.run()
            pause = 0.001
            while not (status := rig.status()).is_over:
                time.sleep(pause := min(2 * pause, 0.05))
                for line in rig.lines():
                    console.note(line)
                end = "" if plan.stop is None else f" of {plan.stop:g}"
                console.status(f"{status.time:.6g}{end} s, {counted(status.overruns, 'overrun')}")
        except KeyboardInterrupt:
            return rig, plan.stop is not None
        finally:
            interrupts.ignore()
    return rig, False


def _summary(rig: Rig, report: dict[str, object]) -> str:
    status, (step_time, lateness) = rig.status(), rig.timing()
    lines = [
        f"Ran {rig.plan.title} to {status.time:.9g} s in {counted(status.cycle, 'step')} of "
        f"{duration(rig.plan.step)}, with {counted(status.overruns, 'overrun')}."
    ]
    for title, times in (("Step time", step_time), ("Lateness", lateness)):
        if times.count:
            median, p99, most = (duration(us / 1e6) for us in times.microseconds().values())
            lines.append(f"{title}: median {median}, 99% under {p99}, at most {most}.")
    if status.phase == "ended" and status.message:
        lines.append(status.message)
    if report["lost_rows"]:
        lines.append(f"The disk was too slow for {report['lost_rows']} rows, which are missing.")
    lines += [f"Wrote {os.path.relpath(recorder.file)}." for recorder in rig.plan.recorders]
    return "\n".join(lines)
