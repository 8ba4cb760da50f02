"""`om2rt simulate`"""

from __future__ import annotations

import argparse
import contextlib
import os
import signal
from collections.abc import Iterator
from pathlib import Path

import om2rt
from om2rt._cli import requirements
from om2rt._cli.arguments import (
    Parser,
    add_experiment,
    add_model,
    add_solver,
    add_units,
    solver_options,
)
from om2rt._cli.console import Console, counted, cut_short, shown, table
from om2rt._cli.models import check_files, open_and_set, run_settings, time_span
from om2rt._errors import Error
from om2rt._files.atomic import check_output, is_stream
from om2rt._files.display import define_among, display_of
from om2rt._files.results import SUFFIXES, write_csv, write_result
from om2rt._files.signals import principal
from om2rt._times import duration

_MOST_FINAL_VALUES = 30
_STANDARD_OUTPUT = ("-", "/dev/stdout")
_COUNTS = {
    "steps": "step",
    "rejected_steps": "rejected step",
    "evaluations": "evaluation",
    "jacobians": "Jacobian",
    "events": "event",
}


def add_arguments(parser: Parser) -> None:
    add_model(parser)
    add_solver(parser)
    add_experiment(parser, "variables to record and plot (default: all that are not protected)")
    parser.add_argument(
        "-o", dest="output", metavar="FILE", help="a .csv or .mat file, or - for standard output"
    )
    parser.add_argument("--plot", metavar="FILE", help="a .png or .svg file")
    parser.add_argument(
        "--reference", metavar="FILE", help="fail unless the result lies in the tube of this CSV"
    )
    add_units(parser)
    requirements.add_junit(parser)


def run(arguments: argparse.Namespace, console: Console) -> bool:
    options = solver_options(arguments, [arguments.solver])
    _check_paths(arguments, console)
    choices = define_among(arguments.units)
    opened = open_and_set(arguments, console)
    model = opened.model
    display = display_of(choices, model.variables)
    record = arguments.record
    settings = run_settings(arguments, opened) | {"tolerance": arguments.tolerance}
    check = None
    if arguments.reference is not None:
        from om2rt._cli.reference import ReferenceCheck

        check = ReferenceCheck(arguments.reference, model)
        settings, record = check.completed(settings, arguments.step), check.recorded(record)
    if record is None and not arguments.output and not arguments.plot:
        record = principal(model.variables, [n for n, v in model.variables.items() if _telling(v)])
    try:
        result = model.simulate(
            solver=arguments.solver,
            step=arguments.step,
            record=record,
            progress=console.run_progress("Simulating", *time_span(arguments, model)),
            **options,
            **settings,
        )
    except om2rt.SimulationError as error:
        requirements.conclude(arguments, console, model.name, error.result.requirements, str(error))
        kept = _salvage(arguments, console, error.result._shown(display))
        raise Error("\n".join([str(error), *kept])) from None
    except om2rt.Interrupted as stop:
        where = f" at {stop.result.time[-1]:.6g} s" if len(stop.result.time) else ""
        kept = _salvage(arguments, console, stop.result._shown(display), interrupted=True)
        raise Error("\n".join([f"Interrupted{where}.", *kept])) from None

    converted = result._shown(display)
    with _finishing(console):
        _write(console, arguments.output, converted)
    _plot(arguments.plot, converted, arguments, model.name)
    _summarise(console, arguments, model, converted)
    passed = requirements.conclude(arguments, console, model.name, result.requirements)
    if check:
        console.print(check.verdict(result))
    return passed


def _telling(variable: om2rt.Variable) -> bool:
    return variable.kind == "state" or not variable.protected


def _check_paths(arguments: argparse.Namespace, console: Console) -> None:
    reads = {"--input": arguments.input, "--reference": arguments.reference}
    check_files(
        reads, {"-o": arguments.output, "--plot": arguments.plot, "--junit": arguments.junit}
    )
    if arguments.junit is not None:
        check_output(arguments.junit)
    if arguments.output in _STANDARD_OUTPUT:
        console.reserve_output()
    elif arguments.output is not None:
        check_output(arguments.output, SUFFIXES)
    if arguments.plot is not None:
        from om2rt._files.plots import check_plot

        check_plot(arguments.plot)


@contextlib.contextmanager
def _finishing(console: Console) -> Iterator[None]:
    """Let a first Ctrl-C pass, since it would throw away a whole run that is being written."""

    def postpone(*_: object) -> None:
        signal.signal(signal.SIGINT, previous)
        console.note("The run is over, and its file is being written. Ctrl-C again gives that up.")

    previous = signal.signal(signal.SIGINT, postpone)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _write(console: Console, path: str | None, result: om2rt.Result) -> None:
    if path in _STANDARD_OUTPUT:
        with console.data() as file:
            write_csv(file, result)
    elif path:
        console.status(f"Writing {path}")
        write_result(path, result)


def _plot(
    path: str | None, result: om2rt.Result, arguments: argparse.Namespace, title: str
) -> None:
    if path:
        from om2rt._files.plots import plot_result

        plot_result(path, result, arguments.record, title)


def _salvage(
    arguments: argparse.Namespace, console: Console, result: om2rt.Result, interrupted: bool = False
) -> list[str]:
    """Write the rows of an unfinished run, never over an earlier file, and say where they are."""
    if not len(result.time):
        return []

    def place(path: str) -> str:
        if path in _STANDARD_OUTPUT or is_stream(path):
            return path
        if interrupted and not os.path.exists(path):
            return path
        return str(Path(path).with_suffix(".partial" + Path(path).suffix))

    notes = []
    try:
        if arguments.output:
            _write(console, path := place(arguments.output), result)
            if path not in _STANDARD_OUTPUT:
                notes.append(
                    f"The result so far, {counted(len(result.time), 'row')}, is in {path}."
                )
        if arguments.plot:
            _plot(path := place(arguments.plot), result, arguments, "An unfinished run")
            notes.append(f"The plot so far is in {path}.")
    except Error as error:
        notes.append(str(error))
    return notes


def _summarise(
    console: Console, arguments: argparse.Namespace, model: om2rt.Model, result: om2rt.Result
) -> None:
    work, fmu = result.statistics, model._description.fmu
    solver = "its own solver" if fmu and fmu.interface == "cs" else arguments.solver
    counts = [
        counted(work[key], noun)
        for key, noun in _COUNTS.items()
        if work[key] or key in ("steps", "evaluations", "events")
    ]
    console.print(
        f"Simulated {model.name} from {result.time[0]:g} to {result.time[-1]:g} s with "
        f"{solver} in {duration(work['seconds'])}: {', '.join(counts)}."
    )
    if result.terminated is not None:
        console.print(f"The model ended the run: {result.terminated}")
    for sentence in cut_short(work):
        console.print(sentence)

    if not arguments.output:
        names = result.names if arguments.record else principal(result.variables, result.names)
        variables = [result.variables[name] for name in names[:_MOST_FINAL_VALUES]]
        rows = [
            [v.name, shown(result[v.name][-1:].tolist()[0]), v.unit, v.description]
            for v in variables
        ]
        if rows:
            console.print(f"\nAt {result.time[-1]:g} s\n" + table(rows, "<><<", "  "))
        if len(names) > len(rows):
            console.print(f"  and {len(names) - len(rows)} more, which -o FILE.csv writes")
    elif arguments.output not in _STANDARD_OUTPUT:
        size = f"{counted(len(result.time), 'row')} of {counted(len(result.names), 'variable')}"
        console.print(f"Wrote {arguments.output}: {size}.")
    if arguments.plot:
        console.print(f"Wrote {arguments.plot}.")
