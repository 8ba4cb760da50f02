"""The options that the commands of analyses and studies share."""

from __future__ import annotations

import argparse
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

from om2rt._cli.arguments import (
    Parser,
    UsageError,
    add_experiment,
    add_json,
    add_model,
    add_solver,
    count_type,
    setting_type,
    solver_options,
    time_type,
)
from om2rt._cli.console import Console
from om2rt._cli.models import check_files, open_and_set, run_settings
from om2rt._files.plots import check_plot
from om2rt._simulation.model import Model

_BOUND = r"\s*[-+]?\.?[0-9][^:]*"
_RANGE = re.compile(rf"{_BOUND}:{_BOUND}(?P<count>:\s*0*[1-9][0-9]*\s*)?(:\s*log\s*)?")


def add_common(parser: Parser, record_help: str) -> None:
    """Add MODEL, the options of `simulate`, --plot and --json."""
    add_model(parser)
    add_solver(parser)
    add_experiment(parser, record_help)
    parser.add_argument("--plot", metavar="FILE", help="a .png or .svg file")
    add_json(parser)


def add_running(parser: Parser) -> None:
    """Add the options that say where runs are made."""
    add = parser.add_argument_group("where to run").add_argument
    jobs = count_type("--jobs", 1, 1024)
    add("-j", "--jobs", metavar="N", type=jobs, help="runs at a time (default: the cores)")
    add("--scheduler", metavar="ADDRESS", help="that of a Dask cluster, to run there")
    add("--timeout", metavar="T", type=time_type("--timeout"), help="for one run, on the clock")
    seed = count_type("--seed", 0, 2**32 - 2)
    parser.add_argument("--seed", metavar="N", type=seed, default=0, help="of what is drawn (0)")


def running(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the values of those options, as keywords."""
    if arguments.jobs and arguments.scheduler is not None:
        raise UsageError("--jobs counts threads here, and a cluster has its own. Leave it out.")
    return {key: getattr(arguments, key) for key in ("jobs", "scheduler", "timeout", "seed")}


def vary_type(example: str) -> Callable[[str], tuple[str, str]]:
    """Return the parser of --vary, which checks as much as it can without the model."""

    def parse(text: str) -> tuple[str, str]:
        name, values = setting_type("--vary", example)(text)
        if not values.strip() or (":" in values and not _RANGE.fullmatch(values)):
            raise UsageError(f"--vary takes values as in {example}, not {text}.")
        return name, values

    return parse


def lacks_count(values: str) -> bool:
    """Tell whether the values of --vary are a range or a distribution, rather than a list."""
    found = _RANGE.fullmatch(values)
    return not found["count"] if found else "(" in values


def once_each(pairs: list[tuple[str, Any]], option: str) -> dict[str, Any]:
    """Return the values of a repeated option by name."""
    names = [name for name, _ in pairs]
    for name in (name for name in names if names.count(name) > 1):
        raise UsageError(f"{option} names {name} twice. Give it once.")
    return dict(pairs)


def number_type(option: str, low: float, high: float, example: str) -> Callable[[str], float]:
    """Return a parser of numbers from `low` to below `high`."""

    def parse(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not low <= value < high:
            raise UsageError(f"{option} takes a number such as {example}, not {text}.")
        return value

    return parse


def check_paths(
    arguments: argparse.Namespace, reads: Mapping[str, str | None], **writes: str | None
) -> None:
    """Refuse files that are missing, or could not be written. `writes` adds to -o and --plot."""
    outputs = {"-o": getattr(arguments, "output", None), "--plot": arguments.plot}
    outputs |= {f"--{key}": path for key, path in writes.items()}
    check_files({"--input": arguments.input, **reads}, outputs)
    if arguments.plot is not None:
        check_plot(arguments.plot)


def open_study(arguments: argparse.Namespace, console: Console) -> tuple[Model, dict[str, Any]]:
    """Open MODEL, and return it with the keywords of `simulate`."""
    options = solver_options(arguments, [arguments.solver])
    opened = open_and_set(arguments, console)
    solver = {key: getattr(arguments, key) for key in ("solver", "step", "tolerance")}
    return opened.model, run_settings(arguments, opened) | solver | options


def without_rows(arguments: argparse.Namespace, settings: dict[str, Any]) -> dict[str, Any]:
    """Return the keywords of `instantiate`. A variable-step solver steps by --interval."""
    from om2rt._solver_list import SOLVERS

    kept = {key: value for key, value in settings.items() if key not in ("stop", "interval")}
    if arguments.step is None and not SOLVERS[arguments.solver].fixed_step:
        kept["step"] = arguments.interval
    return kept


def report_files(console: Console, *paths: str | None) -> None:
    """Say which files were written."""
    for path in filter(None, paths):
        console.print(f"Wrote {path}.")
