"""`om2rt lyapunov`"""

from __future__ import annotations

import argparse

from om2rt._analysis.lyapunov import lyapunov_exponent
from om2rt._cli import studies
from om2rt._cli.arguments import Parser, UsageError
from om2rt._cli.console import Console
from om2rt._times import duration


def add_arguments(parser: Parser) -> None:
    studies.add_common(parser, "not used here, since the exponent is that of all states")
    parser.description = (
        f"{parser.description} Without --stop, the run is made longer until the estimate is sure."
    )


def run(arguments: argparse.Namespace, console: Console) -> bool:
    if arguments.record:
        raise UsageError("--record has no effect here: the exponent is that of all states.")
    studies.check_paths(arguments, {})
    model, settings = studies.open_study(arguments, console)
    found = lyapunov_exponent(
        model,
        stop=arguments.stop,
        progress=lambda time: console.status(f"Following two trajectories: {time:.4g} s"),
        **studies.without_rows(arguments, settings),
    )
    exponent, error, stop = found.exponent, found.standard_error, float(found.time[-1])
    if arguments.json:
        fields = {"exponent": exponent, "standard_error": error, "stop": stop}
        console.json({"format": 1, "model": model.name, **fields})
    else:
        meaning = "That is zero as far as this run can tell, as on a limit cycle."
        if abs(exponent) > 3 * error and abs(exponent) * (stop - found.time[0]) > 10:
            verb = "grows" if exponent > 0 else "shrinks"
            meaning = f"A small change {verb} tenfold in {duration(2.302585 / abs(exponent))}."
        console.print(
            f"The largest Lyapunov exponent of {model.name} is {exponent:.4g} 1/s, with a standard "
            f"error of {error:.2g}, from a run to {stop:g} s.\n{meaning}"
        )
    if arguments.plot:
        found.plot(arguments.plot)
    studies.report_files(console, arguments.plot)
    return True
