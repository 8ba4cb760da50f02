"""`om2rt sweep`"""

from __future__ import annotations

import argparse
import contextlib
import math
import re
from typing import Any

from om2rt._cli import studies
from om2rt._cli.arguments import Parser, UsageError, add_units, count_type
from om2rt._cli.console import Console, counted, shown, table
from om2rt._cli.requirements import add_junit
from om2rt._errors import Error
from om2rt._files import junit
from om2rt._files.atomic import check_output, write_text
from om2rt._files.display import define_among, display_of
from om2rt._studies.designs import DESIGNS
from om2rt._studies.journal import Journal
from om2rt._studies.ranges import MOST_RUNS
from om2rt._studies.sensitivity import METHODS
from om2rt._studies.sweep import Plan, Sweep, check_outputs
from om2rt._times import duration

_METRIC = re.compile(r"\s*([^\W\d][\w.]*)\s*=(?!=)(.*)", re.DOTALL)
_STANDARD_OUTPUT = ("-", "/dev/stdout")
_MOST_SHOWN = 30
_LONGEST_CELL = 120


def add_arguments(parser: Parser) -> None:
    studies.add_common(parser, "variables whose final values to write (default: outputs, states)")
    add = parser.add_argument_group("the sweep").add_argument
    add(
        "--vary",
        metavar="NAME=VALUES",
        type=studies.vary_type("k=0.1:3:100"),
        action="append",
        default=[],
        help="LOW:HIGH:COUNT[:log] or a list 1,2,5 for a grid; LOW:HIGH[:log], normal(MEAN,SD), "
        "lognormal(MU,SIGMA) or triangular(LOW,MODE,HIGH) to draw from; may be repeated",
    )
    add("--cases", metavar="FILE", help="a CSV file with a row of values for each run")
    add("--design", choices=DESIGNS, help="how values are drawn (default: random)")
    add("--runs", metavar="N", type=count_type("--runs", 1, MOST_RUNS), help="the samples to draw")
    add("--sensitivity", choices=list(METHODS), help="draw for these indices, and compute them")
    add(
        "--metric",
        metavar="NAME=FORMULA",
        type=_metric,
        action="append",
        default=[],
        help="a number from each run, such as 'peak=max(abs(x))'; may be repeated",
    )
    add(
        "-o",
        dest="output",
        metavar="FILE",
        help="a .csv or .parquet file, or - for standard output",
    )
    add("--trajectories", metavar="FILE", help="a .parquet file for all rows of all runs")
    add("--restart", action="store_true", help="do not go on from an interrupted sweep")
    add_units(parser)
    add_junit(parser)
    studies.add_running(parser)


def _metric(text: str) -> tuple[str, str]:
    named = _METRIC.fullmatch(text)
    return (named[1], named[2].strip()) if named else (text.strip(), text.strip())


def run(arguments: argparse.Namespace, console: Console) -> bool:
    vary = studies.once_each(arguments.vary, "--vary")
    metrics = studies.once_each(arguments.metric, "--metric")
    is_piped = arguments.output in _STANDARD_OUTPUT
    _check_usage(arguments, vary, is_piped)
    where = studies.running(arguments)
    more = {"trajectories": arguments.trajectories, "junit": arguments.junit}
    studies.check_paths(arguments, {"--cases": arguments.cases}, **more)
    if arguments.junit is not None:
        check_output(arguments.junit)
    check_outputs(None if is_piped else arguments.output, arguments.trajectories)
    if is_piped:
        console.reserve_output()

    choices = define_among(arguments.units)
    model, settings = studies.open_study(arguments, console)
    plan = Plan(model, vary, arguments.cases, settings, where["timeout"])
    plan.choose_design(arguments.design, arguments.runs, where["seed"], arguments.sensitivity)
    display, keeps_rows = display_of(choices, model.variables), arguments.trajectories is not None
    plan.choose_results(arguments.record, metrics, display, keeps_rows=keeps_rows)
    result = _run(plan, arguments, console, is_piped)

    if arguments.json:
        console.json(_document(model.name, result, arguments))
    else:
        console.print(_text(model.name, result, arguments))
    if arguments.plot:
        result.plot(arguments.plot)
    if arguments.junit:
        write_text(arguments.junit, _junit(model.name, result, list(plan._task.requirements)))
    output = None if is_piped else arguments.output
    studies.report_files(console, output, arguments.trajectories, arguments.plot)
    return result.failed < len(result) and not result.unmet


def _check_usage(arguments: argparse.Namespace, vary: dict[str, str], is_piped: bool) -> None:
    if not vary and arguments.cases is None:
        raise UsageError("Give something to vary, such as --vary k=0.1:3:100, or --cases FILE.")
    if is_piped and (arguments.json or arguments.plot):
        raise UsageError("With --json or --plot, -o needs the name of a file.")
    if not arguments.runs and not arguments.sensitivity:
        for name in (name for name, values in vary.items() if studies.lacks_count(values)):
            raise UsageError(
                f"--vary {name} has no count of values. Write it as LOW:HIGH:COUNT, or give the "
                "number of runs to draw with --runs."
            )


def _run(plan: Plan, arguments: argparse.Namespace, console: Console, is_piped: bool) -> Sweep:
    journals: list[Journal] = []

    def on_journal(journal: Journal) -> None:
        if not is_piped:
            journals.append(journal)
        if journal.progress.runs:
            console.note(f"Going on after {counted(journal.progress.runs, 'run')} made before.")
        for other in journal.others():
            console.note(f"{other} is from a sweep with other settings. It can be deleted.")

    def progress(done: int, total: int) -> None:
        console.status(
            f"Sweeping: {done} of {total} runs ({done / total:.0%})", logged=done < total
        )

    try:
        with console.data() if is_piped else contextlib.nullcontext(arguments.output) as output:
            where = (arguments.jobs, arguments.scheduler)
            files = (output, arguments.trajectories, arguments.restart)
            return plan.run(*files, where, progress, on_journal)
        raise BrokenPipeError  # the reader has gone
    except (KeyboardInterrupt, Error) as stop:
        if not journals or not journals[0].progress.runs:
            raise
        raise Error(
            f"{stop if isinstance(stop, Error) else 'Interrupted.'}\n"
            f"The {counted(journals[0].progress.runs, 'run')} so far are in {journals[0].rows}. "
            "The same command goes on from there."
        ) from None


def _document(name: str, result: Sweep, arguments: argparse.Namespace) -> dict[str, Any]:
    document = {
        "format": 1,
        "model": name,
        "runs": len(result),
        "failed": result.failed,
        "unmet": result.unmet,
        "resumed": result.resumed,
        "seconds": result.seconds,
        "columns": result.names,
        "output": arguments.output,
        "trajectories": arguments.trajectories,
        "sensitivity": result.sensitivity or None,
    }
    if arguments.output is None:
        columns = [result[column].tolist() for column in result.names]
        rows = zip(*columns, strict=True)
        document["rows"] = [dict(zip(result.names, row, strict=True)) for row in rows]
    return document


def _junit(name: str, result: Sweep, requirements: list[str]) -> str:
    """Return a case for the runs themselves, and one for each requirement."""
    progress = result._progress
    failure = f"{progress.failed} of {len(result)} runs failed. {progress.first_failure}"
    cases = [
        junit.Case(name, "runs", result.seconds, "error" * bool(result.failed), "failed", failure)
    ]
    for requirement in requirements:
        count = progress.unmet_by_name.get(requirement, 0)
        text = f"It is not met in {count} of {len(result)} runs."
        cases.append(junit.Case(name, requirement, 0.0, "failure" * bool(count), "failed", text))
    return junit.document(name, cases)


def _text(name: str, result: Sweep, arguments: argparse.Namespace) -> str:
    parts = [f"Swept {name}: {counted(len(result), 'run')} in {duration(result.seconds)}."]
    if result.failed:
        parts[0] += f" {result.failed} failed, the first at {result._progress.first_failure}"
    for requirement, count in result._progress.unmet_by_name.items():
        parts[0] += f"\nThe requirement {requirement} is not met in {counted(count, 'run')}."
    if result.sensitivity:
        for column, by_name in result.sensitivity.items():
            rows = [[column, *next(iter(by_name.values()))]]
            rows += [[f"  {n}", *(f"{x:z.4g}" for x in row.values())] for n, row in by_name.items()]
            parts.append(table(rows, "<>>>>"))
    elif arguments.output is None:
        columns = [result[column][:_MOST_SHOWN].tolist() for column in result.names]
        rows = [
            result._layout.headings,
            *([*map(_cell, row)] for row in zip(*columns, strict=True)),
        ]
        rows[0][-1] *= any(columns[-1])
        parts.append(table(rows, ">" * (len(columns) - 2) + "<<"))
        if len(result) > _MOST_SHOWN:
            parts[-1] += f"\nand {len(result) - _MOST_SHOWN} more, which -o FILE.csv writes"
    return "\n\n".join(parts)


def _cell(value: float | str) -> str:
    if isinstance(value, str):
        return value if len(value) <= _LONGEST_CELL else value[: _LONGEST_CELL - 3] + "..."
    return "" if math.isnan(value) else shown(value)
