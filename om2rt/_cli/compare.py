"""`om2rt compare`"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from om2rt._analysis import comparison_plot
from om2rt._analysis.comparison import Comparison, prepare, run_solvers
from om2rt._cli.arguments import Parser, add_experiment, add_json, add_model, solver_name
from om2rt._cli.console import Console, counted, table
from om2rt._cli.models import check_files, open_and_set, run_settings, time_span
from om2rt._errors import Error
from om2rt._files.plots import check_plot
from om2rt._files.signals import principal
from om2rt._patterns import select
from om2rt._simulation.solvers import SOLVERS
from om2rt._times import duration

if TYPE_CHECKING:
    from om2rt import Model


def add_arguments(parser: Parser) -> None:
    add_model(parser)
    parser.add_argument(
        "--solvers",
        metavar="LIST",
        type=lambda text: list(dict.fromkeys(map(solver_name, text.strip(", ").split(",")))),
        default=list(SOLVERS),
        help=f"names separated by commas (default: {','.join(SOLVERS)})",
    )
    add_experiment(parser, "variables to compare (default: the outputs and states)")
    parser.add_argument("--plot", metavar="FILE", help="a .png or .svg file")
    add_json(parser)


def run(arguments: argparse.Namespace, console: Console) -> bool:
    check_files({"--input": arguments.input}, {"--plot": arguments.plot})
    if arguments.plot is not None:
        check_plot(arguments.plot)
    opened = open_and_set(arguments, console)
    model = opened.model
    settings = run_settings(arguments, opened)
    # All runs need the same rows.
    settings["interval"] = arguments.interval or model.experiment.interval
    step = arguments.step or settings["interval"]
    tolerance = arguments.tolerance or model.experiment.tolerance

    def watch(title: str) -> Callable[[float], None]:
        return console.run_progress(f"Running {title}", *time_span(arguments, model))

    comparison = prepare(model, _signals(model, arguments.record), tolerance, settings, watch)
    try:
        for one in run_solvers(model, comparison, arguments.solvers, step, tolerance, settings, watch):
            comparison.runs.append(one)
    finally:
        # After Ctrl-C, the solvers that have finished are still shown.
        if comparison.runs and arguments.json:
            console.json(_document(comparison))
        elif comparison.runs:
            console.print(_text(comparison))
    if arguments.plot:
        comparison_plot.plot_comparison(arguments.plot, comparison)
        console.print(f"Wrote {arguments.plot}.")
    return True


def _signals(model: Model, patterns: list[str] | None) -> list[str]:
    variables = model.variables
    if patterns:
        names = [name for name in select(patterns, variables) if variables[name].type != "String"]
    else:
        names = principal(variables, [n for n, v in variables.items() if not n.startswith("$")])
    if not names:
        raise Error("There is no numeric variable to compare. Choose some with --record.")
    return names


def _document(comparison: Comparison) -> dict[str, Any]:
    keys = ("solver", "step", "tolerance", "status", "reason", "error", "rms_error", "worst_signal")
    statistics = dict.fromkeys(("steps", "evaluations", "seconds"))
    return {
        "format": 1,
        "model": comparison.model,
        "reference": {
            "solver": comparison.reference_solver,
            "tolerance": comparison.reference_tolerance,
        },
        "signals": comparison.signals,
        "solvers": [
            {**{key: getattr(run, key) for key in keys}, **statistics, **run.statistics}
            for run in comparison.runs
        ],
    }


def _text(comparison: Comparison) -> str:
    rows = [["solver", "setting", "max error", "in", "RMS error"]]
    rows[0] += ["steps", "evaluations", "events", "time"]
    notes = []
    for run in comparison.runs:
        row = [run.solver, comparison_plot.setting(run)]
        work = run.statistics
        if run.status == "ok":
            row += [f"{run.error:.1e}", run.worst_signal or "", f"{run.rms_error:.1e}"]
            row += [str(work[key]) for key in ("steps", "evaluations", "events")]
            row += [duration(work["seconds"])]
        else:
            row += [run.status, *[""] * 6]
        rows.append(row)
        if run.reason:
            notes.append(f"{run.solver}: {run.reason}")
        if run.status == "ok" and work["events_cut"]:
            late = counted(work["events_cut"], "event")
            notes.append(f"{run.solver}: {late} had to wait for the end of a step.")
    title = (
        f"{comparison.model}: {counted(len(comparison.signals), 'signal')} against "
        f"{comparison.reference_solver} at tolerance {comparison.reference_tolerance:g}. "
        "Errors are relative to each signal's size."
    )
    return "\n\n".join(filter(None, [title, table(rows, "<<><>>>>>"), "\n".join(notes)]))
