"""`om2rt spectrum`"""

from __future__ import annotations

import argparse
import dataclasses
import math
from pathlib import Path

from om2rt import _patterns
from om2rt._analysis.spectra import Spectra, spectra
from om2rt._cli import studies
from om2rt._cli.arguments import Parser, UsageError, time_type
from om2rt._cli.console import Console, table
from om2rt._cli.models import time_span
from om2rt._files.atomic import check_output
from om2rt._files.measurements import read_measurement
from om2rt._files.signals import principal

_RESULTS = (".csv", ".tsv", ".txt", ".mat", ".om2rec")
_OF_A_RUN = ("name", "step", "tolerance", "start", "stop", "interval", "settings", "input")
_FLAGS = {"name": "CLASS", "settings": "--set"}


def add_arguments(parser: Parser) -> None:
    studies.add_common(parser, "the signals (default: the outputs and states, or all of a file)")
    parser.description = f"{parser.description} MODEL may also be a .csv, .mat or .om2rec file."
    add = parser.add_argument
    skip = time_type("--skip", positive=False)
    add("--skip", metavar="T", type=skip, default=0.0, help="a time to leave out at the start")
    hertz = studies.number_type("--resolution", 1e-300, math.inf, "0.5")
    add("--resolution", metavar="HZ", type=hertz, help="average segments (default: one, the run)")
    add("-o", dest="output", metavar="FILE", help="a .csv file")


def run(arguments: argparse.Namespace, console: Console) -> bool:
    is_file = (
        Path(arguments.model).suffix.lower() in _RESULTS and not Path(arguments.model).is_dir()
    )
    for key in _OF_A_RUN if is_file else ():
        if getattr(arguments, key) not in (None, []):
            raise UsageError(f"{_FLAGS.get(key, f'--{key}')} has no effect on a result.")
    studies.check_paths(arguments, {"MODEL": arguments.model if is_file else None})
    if arguments.output is not None:
        check_output(arguments.output, (".csv",))
    found = _of_file(arguments) if is_file else _of_run(arguments, console)

    if arguments.json:
        signals = {
            name: {
                "peaks": [dataclasses.asdict(peak) for peak in peaks],
                "amplitude": found.amplitude[name].tolist(),
                "density": found.density[name].tolist(),
            }
            for name, peaks in found.peaks.items()
        }
        console.json({"format": 1, "frequency": found.frequency.tolist(), "signals": signals})
    else:
        console.print(_text(found))
    if arguments.output:
        found.save(arguments.output)
    if arguments.plot:
        found.plot(arguments.plot)
    studies.report_files(console, arguments.output, arguments.plot)
    return True


def _of_file(arguments: argparse.Namespace) -> Spectra:
    measured = read_measurement(arguments.model, None)
    names = [name for name, (_, values) in measured.signals.items() if (values != values[0]).any()]
    if arguments.record:
        names = _patterns.select(arguments.record, measured.signals, "signal")
    signals = {name: measured.signals[name] for name in names or measured.signals}
    return spectra(signals, measured.units, arguments.skip, arguments.resolution)


def _of_run(arguments: argparse.Namespace, console: Console) -> Spectra:
    model, settings = studies.open_study(arguments, console)
    result = model.simulate(
        record=arguments.record or principal(model.variables, list(model.variables)),
        progress=console.run_progress("Simulating", *time_span(arguments, model)),
        **settings,
    )
    return result.spectrum(result.names, skip=arguments.skip, resolution=arguments.resolution)


def _text(found: Spectra) -> str:
    rows = [["signal", "peak at [Hz]", "amplitude", ""]]
    for name, peaks in found.peaks.items():
        cells = [[f"{p.frequency:.5g}", f"{p.amplitude:.4g}", found._units[name]] for p in peaks]
        rows += [[name * (not k), *row] for k, row in enumerate(cells or [["none", "", ""]])]
    title = f"Spectra up to {found.frequency[-1]:.6g} Hz, in steps of {found.frequency[1]:.6g} Hz."
    return f"{title}\n\n{table(rows, '<>><')}"
