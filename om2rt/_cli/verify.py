"""`om2rt verify`"""

from __future__ import annotations

import argparse
import contextlib
from pathlib import Path

from om2rt import _system
from om2rt._analysis import reports
from om2rt._analysis.example import run_example
from om2rt._analysis.library import Library, open_journal, open_library, plan_jobs, read_list
from om2rt._analysis.outcomes import Job, Outcome, Stage
from om2rt._analysis.pool import run_jobs
from om2rt._analysis.reports import Report
from om2rt._cli.arguments import (
    Parser,
    add_json,
    add_libraries,
    add_solver,
    add_solver_options,
    add_step,
    count_type,
    solver_options,
    time_type,
)
from om2rt._cli.console import Console, counted, table
from om2rt._cli.models import check_files
from om2rt._errors import Error
from om2rt._files.atomic import check_output, write_text


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("library", metavar="LIBRARY", help="a package's folder, file or name, or a checkout")
    add("--references", metavar="DIR", required=True, help="the folder of the reference results")
    add_libraries(parser)
    for option, verb in (("--filter", "run only"), ("--skip", "leave out")):
        add(
            option,
            metavar="PATTERN",
            action="append",
            default=[],
            help=f"{verb} the examples or packages that match; may be repeated",
        )
    add("--examples", metavar="FILE", help="run only those listed, a name or pattern on each line")
    add_solver(parser)
    add_step(parser)
    add_solver_options(parser)
    workers = count_type("--jobs", 1, 1024)
    add("-j", "--jobs", metavar="N", type=workers, help="examples at a time (default: the cores)")
    add(
        "--timeout",
        metavar="T",
        type=time_type("--timeout"),
        default=600.0,
        help="the time limit for building and running one example (default: 10min)",
    )
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--resume", action="store_true", help="keep the verdicts that earlier runs reached")
    mode("--retry", action="store_true", help="keep only the matches that earlier runs reached")
    mode("--write", action="store_true", help="write a reference for each example that has none")
    mode("--rewrite", action="store_true", help="write the references anew, over those there")
    add("--junit", metavar="FILE", help="write JUnit XML")
    add("--html", metavar="FILE", help="write a report that plots each differing signal")
    add_json(parser)


def run(arguments: argparse.Namespace, console: Console) -> bool:
    options = solver_options(arguments, [arguments.solver])
    written = {"--junit": arguments.junit, "--html": arguments.html}
    check_files({"--examples": arguments.examples}, written)
    for path, suffixes in ((arguments.junit, ()), (arguments.html, (".html", ".htm"))):
        if path is not None:
            check_output(path, suffixes)
    library = open_library(arguments.library, arguments.libraries, console.build_progress)
    jobs = plan_jobs(
        library,
        Path(arguments.references),
        only=arguments.filter,
        listed=read_list(arguments.examples) if arguments.examples else [],
        skip=arguments.skip,
        options={"solver": arguments.solver, "step": arguments.step, **options},
        progress=console.build_progress,
        write="all" if arguments.rewrite else "missing" if arguments.write else "none",
    )
    done: dict[str, Outcome] = {}
    interrupted = False
    try:
        _work(arguments, console, library, jobs, done)
    except KeyboardInterrupt:
        interrupted = True

    outcomes = [done[job.name] for job in jobs if job.name in done]
    not_run = [job.name for job in jobs if job.name not in done]
    report = Report(library.title(jobs), arguments.solver, outcomes, not_run)
    _publish(arguments, console, report)
    if interrupted:
        raise Error("Interrupted. The same command with --resume goes on from here.")
    return report.passed


def _work(
    arguments: argparse.Namespace,
    console: Console,
    library: Library,
    jobs: list[Job],
    done: dict[str, Outcome],
) -> None:
    journal = open_journal(library, Path(arguments.references), jobs)
    for name, outcome in journal.start(resume=arguments.resume or arguments.retry).items():
        stale = outcome.verdict == "timeout" and outcome.total_seconds < arguments.timeout
        if outcome.verdict == "match" or (arguments.resume and not stale):
            done[name] = outcome
    if arguments.resume or arguments.retry:
        console.note(f"Keeping {counted(len(done), 'verdict')} from earlier runs.")

    def show(running: list[tuple[str, Stage]]) -> None:
        names = ", ".join(f"{name.rpartition('.')[2]} ({stage})" for name, stage in running)
        console.status(f"Running {names}", logged=False)

    waiting = [job for job in jobs if job.name not in done]
    workers = arguments.jobs or _system.core_count()
    outcomes = run_jobs(run_example, waiting, workers, arguments.timeout, show)
    with contextlib.closing(outcomes):
        for outcome in outcomes:
            done[outcome.name] = outcome
            journal.add(outcome)
            stage = "" if outcome.passed else f" ({outcome.stage})"
            console.note(
                f"[{len(done):{len(str(len(jobs)))}}/{len(jobs)}] {outcome.verdict:7} "
                f"{outcome.total_seconds:5.1f} s  {outcome.name}{stage}"
            )


def _publish(arguments: argparse.Namespace, console: Console, report: Report) -> None:
    if arguments.json:
        console.json(reports.as_json(report))
    else:
        console.print(_text(report))
    for path, render in ((arguments.junit, reports.as_junit), (arguments.html, reports.as_html)):
        # A report of nothing must not take the place of an earlier one.
        if path and report.outcomes:
            write_text(path, render(report))
            console.print(f"Wrote {path}.")


def _text(report: Report) -> str:
    blocks = []
    for outcome in report.outcomes:
        if not outcome.passed:
            lines = outcome.message.splitlines()
            shown = [line[:300] for line in lines[:6]] + ["..."] * (len(lines) > 6)
            heading = f"{outcome.name}: {outcome.verdict} ({outcome.stage})"
            blocks.append("\n  ".join([heading, *shown]))
    packages = report.packages()
    if len(packages) > 1:
        verdicts = report.verdicts()
        rows = [[name, *(str(row[v] or "") for v in verdicts)] for name, row in packages.items()]
        blocks.append(table([["package", *verdicts], *rows], "<" + ">" * len(verdicts)))
    return "\n\n".join([*blocks, report.summary() + "."])
