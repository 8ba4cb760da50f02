"""`om2rt advise`"""

from __future__ import annotations

import argparse
import dataclasses
import math
import os
import textwrap
from collections.abc import Iterator
from typing import Any

from om2rt._analysis import advice, modes
from om2rt._analysis.advice import Adviser, Trial
from om2rt._analysis.comparison import (
    OWN_SOLVER,
    choose_grid,
    choose_signals,
    cosimulates,
    own_step,
    prepare,
)
from om2rt._analysis.modes import Mode
from om2rt._cli.arguments import (
    Parser,
    UsageError,
    add_experiment,
    add_json,
    add_model,
    solver_list,
    solver_options,
)
from om2rt._cli.console import Console, counted, cut_short, table
from om2rt._cli.models import check_files, open_and_set, run_settings, time_span
from om2rt._errors import Error
from om2rt._files.plots import check_plot
from om2rt._solver_list import DEFAULT, SOLVERS
from om2rt._times import duration

_FIXED_STEP = [name for name, solver in SOLVERS.items() if solver.fixed_step]
_STEP_LIMIT = 50_000_000  # each needs 32 bytes for its time
_MOST_COSTS = 8


def add_arguments(parser: Parser) -> None:
    add_model(parser)
    parser.add_argument(
        "--solvers",
        metavar="LIST",
        type=lambda text: solver_list(text, _FIXED_STEP),
        default="all",
        help=f"some of {', '.join(_FIXED_STEP)} (default: all)",
    )
    add_experiment(parser, "variables whose error counts (default: the outputs and states)")
    parser.add_argument("--plot", metavar="FILE", help="a .png or .svg file")
    add_json(parser)


def run(arguments: argparse.Namespace, console: Console) -> bool:
    for solver in arguments.solvers:
        if solver not in _FIXED_STEP:
            raise UsageError(f"{solver} has no fixed step. Choose from {', '.join(_FIXED_STEP)}.")
    options = solver_options(arguments, arguments.solvers)
    check_files({"--input": arguments.input}, {"--plot": arguments.plot})
    if arguments.plot is not None:
        check_plot(arguments.plot)
    opened = open_and_set(arguments, console)
    model = opened.model
    start, stop = time_span(arguments, model)
    asked = arguments.step or own_step(model)
    step = choose_grid(model.experiment, stop - start, arguments.interval, asked)[1]
    stop = _stop_time(arguments, console, start, stop, step)
    interval = choose_grid(model.experiment, stop - start, arguments.interval, step)[0]
    settings = {**run_settings(arguments, opened), **options, "stop": stop, "interval": interval}
    tolerance = arguments.tolerance or model.experiment.tolerance
    watch = console.watcher(start, stop)

    signals = choose_signals(model, arguments.record)
    comparison = prepare(model, signals, tolerance, (stop - start, step), settings, watch)
    adviser = Adviser(model, comparison, settings, watch)
    try:
        for solver in [OWN_SOLVER] if cosimulates(model) else arguments.solvers:
            adviser.trials.append(adviser.attempt(solver, step))
        chosen = adviser.recommend()
    except KeyboardInterrupt:
        if adviser.trials:
            console.print("\n\n".join(_findings(adviser)))
        raise
    if arguments.json:
        console.json(_document(adviser, chosen))
    else:
        ending = _paragraph(_recommendation(adviser, chosen))
        console.print("\n\n".join([*_findings(adviser), ending]))
    if arguments.plot:
        from om2rt._analysis.advice_plot import plot_advice

        plot_advice(arguments.plot, adviser)
        console.print(f"Wrote {arguments.plot}.")
    return True


def _stop_time(
    arguments: argparse.Namespace, console: Console, start: float, stop: float, step: float
) -> float:
    count = (stop - start) / step
    if count < 1 - 1e-9:
        raise Error(
            f"The run from {start:g} to {stop:g} s is shorter than a step of {duration(step)}. "
            "Give a later --stop."
        )
    if arguments.stop is None and count > advice.MOST_STEPS:
        stop = start + advice.MOST_STEPS * step
        console.note(
            f"The experiment has {count:.3g} steps, so only the time up to {stop:g} s is tried. "
            "--stop sets another end."
        )
    elif count > _STEP_LIMIT:
        raise Error(
            f"{count:.3g} steps are over the limit of {_STEP_LIMIT}. Give an earlier --stop."
        )
    return stop


def _paragraph(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False, break_long_words=False)


def _findings(adviser: Adviser) -> Iterator[str]:
    comparison, description = adviser.comparison, adviser.model._description
    time = comparison.reference.time
    yield _paragraph(
        f"{comparison.model} at a step of {duration(adviser.trials[0].step)}, from {time[0]:g} to "
        f"{time[-1]:g} s. Errors are relative to each signal's size, over "
        f"{counted(len(comparison.signals), 'signal')}, against {comparison.against}."
    )
    heading = ["solver", "verdict", "max error", "RMS error", "median", "worst", "of step", ""]
    yield table([heading, *map(_row, adviser.trials)], "<<>>>>><")
    if notes := [f"{t.run.solver}: {note}" for t in adviser.trials for note in _notes(t)]:
        yield "\n".join(notes)
    yield _modes_text(adviser)
    if description.costs:
        rows = [
            [
                f"{cost.share:.0%}",
                cost.subject,
                f"{_short(cost.file)}:{cost.line}" * bool(cost.file),
            ]
            for cost in description.costs[:_MOST_COSTS]
            if cost.share >= min(0.01, description.costs[0].share)
        ]
        yield "Costliest equations, by their estimated share of an evaluation\n" + table(
            rows, "><<", "  "
        )
    yield _events_text(adviser) + "\n" + _external_text(description.external_functions)


def _short(file: str) -> str:
    return min(file, os.path.relpath(file or "."), key=len)


def _row(trial: Trial) -> list[str]:
    run, times = trial.run, trial.times
    errors = ["" if error is None else f"{error:.1e}" for error in (run.error, run.rms_error)]
    cost = ["", "", ""]
    if times:
        cost = [duration(times.median), duration(times.worst), _percent(times.worst / trial.step)]
    remark = f"stable up to about {duration(trial.stable_step)}" if trial.stable_step else ""
    return [run.solver, trial.verdict, *errors, *cost, remark]


def _percent(share: float) -> str:
    if share >= 0.1:
        return f"{share:.0%}"
    return f"{100 * share:.2g}%" if share >= 1e-6 else "<0.0001%"


def _notes(trial: Trial) -> list[str]:
    if trial.stable_step:
        return []
    return [*filter(None, [trial.run.reason]), *cut_short(trial.run.statistics)]


def _modes_text(adviser: Adviser) -> str:
    count = len(adviser.model._module.state_names)
    if cosimulates(adviser.model):
        return "Co-simulation hides the FMU's modes. Stability is judged by the runs alone."
    if count > modes.MOST_STATES:
        return (
            f"Modes are found for up to {modes.MOST_STATES} states, and the model has {count}. "
            "Stability is judged by the runs alone."
        )
    if not adviser.spectrum.fastest:
        return "No state feeds back on itself, so no mode limits the step."
    rows = [["eigenvalue [1/s]", "", "at", "states"]]
    for mode in adviser.spectrum.fastest:
        states = ", ".join(f"{name} {share:.0%}" for name, share in mode.states.items())
        rows.append([_eigenvalue(mode), _character(mode), f"{mode.time:.4g} s", states])
    return "Fastest modes\n" + table(rows, "<<><", "  ")


def _eigenvalue(mode: Mode) -> str:
    value = mode.eigenvalue
    real = value.real if abs(mode.damping) > 1e-6 else 0
    return f"{real:.3g}" + f" +/- {value.imag:.3g}i" * bool(value.imag)


def _character(mode: Mode) -> str:
    value = mode.eigenvalue
    if value.imag:
        damping = round(100 * mode.damping, 1) + 0.0
        return f"{value.imag / (2 * math.pi):.3g} Hz, damping {damping:g}%"
    return f"{'grows with ' * (value.real > 0)}time constant {duration(1 / abs(value))}"


def _typical(adviser: Adviser) -> Trial | None:
    """Return the trial whose events best stand for the model's."""
    timed = [trial for trial in adviser.trials if trial.times]
    return advice.best([trial for trial in timed if trial.stable] or timed)


def _events_text(adviser: Adviser) -> str:
    trial = _typical(adviser)
    total = adviser.comparison.reference.statistics["events"]
    if not trial or not trial.times or not trial.times.most_events:
        return f"Events: {f'{total:.0f} in the reference run' if total else 'none'}."
    return (
        f"Events: {trial.times.mean_events:.3g} a step on average, and at most "
        f"{trial.times.most_events} in one step, under {trial.run.solver}."
    )


def _external_text(functions: tuple[str, ...]) -> str:
    if not functions:
        return "External code: none, so a step neither allocates nor blocks."
    return (
        f"External code that a step calls, and that may allocate or block: {', '.join(functions)}."
    )


def _recommendation(adviser: Adviser, chosen: Trial | None) -> str:
    step = adviser.trials[0].step
    sentences = []
    for mode in adviser.spectrum.fastest[:1]:
        if abs(mode.eigenvalue) * step > 2 and any(t.stable_step for t in adviser.trials):
            sentences.append(
                f"The model is stiff at this step because of {' and '.join(mode.states)}, with the "
                f"eigenvalue {_eigenvalue(mode)} 1/s."
            )
    if not chosen or not chosen.holds or chosen.step != step:
        sentences.append(f"No solver that was tried holds {duration(step)}.")
    if not chosen and cosimulates(adviser.model):
        return f"The FMU holds neither {duration(step)} nor a step near it. Run it off the clock."
    if not chosen:
        sentences.append(
            f"Nor does one hold a step near it. Recommended: {DEFAULT}, off the clock. For real "
            "time, slow the fastest modes down, simplify the costliest equations, or build with "
            "--freeze."
        )
        return " ".join(sentences)

    run = chosen.run
    sentences.append(
        f"Recommended: {run.solver} at {duration(chosen.step)}. Its worst step takes "
        f"{_percent(chosen.share or 0)} of that time on this machine, and its largest error is "
        f"{_percent(run.error or 0)}, in {run.worst_signal}."
    )
    if not chosen.follows:
        sentences.append(
            "It is stable, but does not follow the reference, and no other step did. If the model "
            "is chaotic, judge it over a shorter time, with --stop."
        )
    elif (run.error or 0) > advice.ACCURATE:
        sentences.append(
            f"Its RMS error is {_percent(run.rms_error or 0)}. `om2rt compare --plot` shows where "
            "the error arises."
        )
    if (chosen.share or 0) > advice.COMFORTABLE:
        sentences.append("That leaves little time for the rest of the rig. --freeze saves some.")
    return " ".join(sentences)


def _document(adviser: Adviser, chosen: Trial | None) -> dict[str, Any]:
    comparison, description = adviser.comparison, adviser.model._description
    typical = _typical(adviser)
    return {
        "format": 1,
        "model": comparison.model,
        "step": adviser.trials[0].step,
        "start": float(comparison.reference.time[0]),
        "stop": float(comparison.reference.time[-1]),
        "reference": comparison.reference_facts,
        "signals": comparison.signals,
        "solvers": list(map(_entry, adviser.trials)),
        "modes": [
            {
                "real": mode.eigenvalue.real,
                "imag": mode.eigenvalue.imag,
                "time": mode.time,
                "states": [{"name": name, "share": share} for name, share in mode.states.items()],
            }
            for mode in adviser.spectrum.fastest
        ],
        "costs": [dataclasses.asdict(cost) for cost in description.costs],
        "events_per_step": _entry(typical)["events_per_step"] if typical else None,
        "external_functions": description.external_functions,
        "recommended": {
            **(_entry(chosen) if chosen else {"solver": DEFAULT, "step": None, "holds": False}),
            "advice": _recommendation(adviser, chosen),
        },
    }


def _entry(trial: Trial) -> dict[str, Any]:
    run, times = trial.run, trial.times
    return {
        "solver": run.solver,
        "step": trial.step,
        "verdict": trial.verdict,
        "holds": trial.holds,
        "stable": trial.stable,
        "stable_step": trial.stable_step,
        "error": run.error,
        "rms_error": run.rms_error,
        "worst_signal": run.worst_signal,
        "step_time_us": times and {"median": times.median * 1e6, "max": times.worst * 1e6},
        "worst_step_at": times and times.worst_at,
        "budget_share": trial.share,
        "events_per_step": times and {"mean": times.mean_events, "max": times.most_events},
        "notes": _notes(trial),
    }
