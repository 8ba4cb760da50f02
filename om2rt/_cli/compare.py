"""`om2rt compare`"""

from __future__ import annotations

import argparse
from typing import Any

from om2rt._analysis import comparison_plot
from om2rt._analysis.comparison import (
    OWN_SOLVER,
    Comparison,
    Run,
    choose_grid,
    choose_signals,
    cosimulates,
    own_step,
    prepare,
    refine_time,
    run_solver,
)
from om2rt._cli.arguments import (
    Parser,
    add_experiment,
    add_json,
    add_model,
    solver_list,
    solver_options,
)
from om2rt._cli.console import Console, counted, cut_short, table
from om2rt._cli.models import check_files, open_and_set, run_settings, time_span
from om2rt._files.plots import check_plot
from om2rt._solver_list import SOLVERS
from om2rt._times import duration

_DEFAULT_SOLVERS = "euler,rk4,rosenbrock,dassl,cvode"


def add_arguments(parser: Parser) -> None:
    add_model(parser)
    parser.add_argument(
        "--solvers",
        metavar="LIST",
        type=lambda text: solver_list(text, SOLVERS),
        default=_DEFAULT_SOLVERS,
        help=f"`all`, or some of {', '.join(SOLVERS)} (default: {_DEFAULT_SOLVERS})",
    )
    add_experiment(parser, "variables to compare (default: the outputs and states)")
    parser.add_argument("--plot", metavar="FILE", help="a .png or .svg file")
    add_json(parser)


def run(arguments: argparse.Namespace, console: Console) -> bool:
    options = solver_options(arguments, arguments.solvers)
    check_files({"--input": arguments.input}, {"--plot": arguments.plot})
    if arguments.plot is not None:
        check_plot(arguments.plot)
    opened = open_and_set(arguments, console)
    model = opened.model
    start, stop = time_span(arguments, model)
    asked = arguments.step or own_step(model)
    interval, step = choose_grid(model.experiment, stop - start, arguments.interval, asked)
    settings = {**run_settings(arguments, opened), **options, "interval": interval}
    tolerance = arguments.tolerance or model.experiment.tolerance
    watch = console.watcher(start, stop)

    signals = choose_signals(model, arguments.record)
    comparison = prepare(model, signals, tolerance, (stop - start, step), settings, watch)
    try:
        for solver in [OWN_SOLVER] if cosimulates(model) else arguments.solvers:
            fixed = solver == OWN_SOLVER or SOLVERS[solver].fixed_step
            one = Run(solver, step, None) if fixed else Run(solver, None, tolerance)
            run_solver(model, comparison, one, settings, watch)
            if one.status == "ok":
                refine_time(model, comparison, one, settings)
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
    return any(one.status != "failed" for one in comparison.runs)


def _document(comparison: Comparison) -> dict[str, Any]:
    keys = ("solver", "step", "tolerance", "status", "reason", "error", "rms_error", "worst_signal")
    statistics = dict.fromkeys(("steps", "evaluations", "seconds"))
    return {
        "format": 1,
        "model": comparison.model,
        "reference": comparison.reference_facts,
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
        if run.status == "ok":
            notes += [f"{run.solver}: {sentence}" for sentence in cut_short(work)]
    title = (
        f"{comparison.model}: {counted(len(comparison.signals), 'signal')} against "
        f"{comparison.against}. Errors are relative to each signal's size."
    )
    return "\n\n".join(filter(None, [title, table(rows, "<<><>>>>>"), "\n".join(notes)]))
