"""`om2rt fit`"""

from __future__ import annotations

import argparse
import shlex
from typing import Any

from om2rt import Model
from om2rt._cli import studies
from om2rt._cli.arguments import Parser, UsageError, add_units, count_type
from om2rt._cli.console import Console, counted, shown, table
from om2rt._files.atomic import check_output
from om2rt._files.display import Display, define_among, display_of
from om2rt._files.results import SUFFIXES, write_result
from om2rt._studies.fit import MOST_STARTS, Fit, fit


def add_arguments(parser: Parser) -> None:
    studies.add_common(parser, "the signals of the data that count (default: all)")
    add = parser.add_argument_group("the fit").add_argument
    add(
        "--vary",
        metavar="NAME=LOW:HIGH",
        type=studies.vary_type("k=0.1:5"),
        action="append",
        default=[],
        help="a parameter or a start value, and its bounds; may be repeated",
    )
    add(
        "--data",
        metavar="FILE",
        action="append",
        help="a .csv, .mat or .om2rec file of inputs and measured variables; may be repeated",
    )
    add(
        "--minimize",
        "--minimise",
        metavar="FORMULA",
        help="in place of data, a formula such as 'rms(a) + 10 * max(abs(x))'",
    )
    share = studies.number_type("--confidence", 0.5, 1, "0.95")
    add("--confidence", metavar="P", type=share, default=0.95, help="of the intervals (0.95)")
    starts = count_type("--starts", 1, MOST_STARTS)
    add("--starts", metavar="N", type=starts, default=4, help="the points to search from (4)")
    add("-o", dest="output", metavar="FILE", help="a .csv or .mat file for the fitted model's run")
    add_units(parser)
    studies.add_running(parser)


def run(arguments: argparse.Namespace, console: Console) -> bool:
    vary = studies.once_each(arguments.vary, "--vary")
    if not vary:
        raise UsageError("Give something to vary, such as --vary k=0.1:5.")
    if (arguments.data is None) == (arguments.minimize is None):
        raise UsageError("Give either --data FILE or --minimize FORMULA.")
    for name, bounds in vary.items():
        if ":" not in bounds or not studies.lacks_count(bounds):
            raise UsageError(
                f"A fit takes the bounds of {name} as LOW:HIGH, not {bounds}. A first guess can be "
                f"given with --set {name}=VALUE."
            )
    where = studies.running(arguments)
    for path in arguments.data or [None]:
        studies.check_paths(arguments, {"--data": path})
    if arguments.output is not None:
        check_output(arguments.output, SUFFIXES)

    choices = define_among(arguments.units)
    model, settings = studies.open_study(arguments, console)
    display = display_of(choices, model.variables)
    keys = ("data", "minimize", "record", "confidence", "starts")
    found = fit(
        model,
        vary,
        progress=lambda runs: console.status(f"Fitting: {counted(runs, 'run')}"),
        **{key: getattr(arguments, key) for key in keys} | where | settings,
    )
    if arguments.json:
        console.json(_document(model.name, found, arguments))
    else:
        console.print(_text(model, found, display, arguments))
    if arguments.output:
        _save_run(model, found, display, arguments)
    if arguments.plot:
        found.plot(arguments.plot)
    studies.report_files(console, arguments.output, arguments.plot)
    return True


def _save_run(model: Model, found: Fit, display: Display, arguments: argparse.Namespace) -> None:
    settings = dict(found._settings)
    settings["parameters"] = settings["parameters"] | found.parameters
    settings["inputs"] = {n: v for n, v in settings["inputs"].items() if n not in found.parameters}
    result = model.simulate(record=arguments.record, **settings)
    write_result(arguments.output, result._shown(display))


def _document(name: str, found: Fit, arguments: argparse.Namespace) -> dict[str, Any]:
    document = {"format": 1, "model": name, "parameters": found.parameters}
    if found.objective is None:
        document["confidence"] = arguments.confidence
        keys = ("intervals", "standard_errors", "correlation", "rms")
        document |= {key: getattr(found, key) for key in keys}
    else:
        document["objective"] = found.objective
    return document | {key: getattr(found, key) for key in ("undetermined", "warnings", "runs")}


def _text(model: Model, found: Fit, display: Display, arguments: argparse.Namespace) -> str:
    runs = counted(found.runs, "run")
    if found.objective is None:
        parts = [f"Fitted {model.name} to {', '.join(arguments.data)} in {runs}."]
        rows = [["parameter", "value", "", f"{100 * arguments.confidence:g}% interval", ""]]
    else:
        parts = [f"The least {arguments.minimize} is {shown(found.objective)}, found in {runs}."]
        rows = [["parameter", "value", "", "", ""]]
    for name, value in found.parameters.items():
        variable, scale, offset = display.converted(name, model.variables[name])
        ends = (f"{end * scale + offset:.6g}" for end in found.intervals.get(name, ()))
        doubt = "undetermined" * (name in found.undetermined)
        rows.append([name, shown(value * scale + offset), variable.unit, " to ".join(ends), doubt])
    parts.append(table(rows, "<><<<"))
    if found.rms:
        rows = []
        for name, rms in found.rms.items():
            variable, scale, _ = display.converted(name, model.variables[name])
            rows.append([name, f"{rms * scale:.4g}", variable.unit])
        parts.append(table([["signal", "RMS residual", ""], *rows], "<><"))
    words = (f"--set {shlex.quote(f'{name}={shown(x)}')}" for name, x in found.parameters.items())
    return "\n\n".join([*parts, " ".join(words)])
