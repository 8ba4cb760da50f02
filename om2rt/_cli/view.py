"""`om2rt view`"""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from om2rt._build.mechanisms import is_mechanism
from om2rt._cli.arguments import (
    Parser,
    UsageError,
    add_libraries,
    add_set,
    add_step,
    count_type,
    solver_name,
    time_type,
)
from om2rt._cli.console import Console
from om2rt._cli.models import check_files, open_and_set, run_settings, time_span
from om2rt._cli.serving import serve_stage
from om2rt._dashboard.server import listen
from om2rt._rig import loading, requests
from om2rt._rig.plan import Request
from om2rt._scene import playing
from om2rt._scene.stages import Stage

_OF_A_RUN = ("solver", "step", "stop", "interval", "input")
_FLAGS = {"name": "CLASS", "libraries": "-L", "settings": "--set"}


def add_arguments(parser: Parser) -> None:
    parser.epilog = (
        "A mechanism gets a slider for each coordinate, unless it is given --stop or --result. "
        "Anything else is run as fast as possible, and then played."
    )
    add = parser.add_argument
    add(
        "model",
        metavar="MODEL|CONFIG|RECORDING",
        help="a mechanism, a model, a config or a .om2rec",
    )
    add("name", metavar="CLASS", nargs="?", help="the model, where MODEL holds several")
    add_libraries(parser)
    add_set(parser)
    add("--result", metavar="FILE", help="a .csv or .mat file of MODEL to play, in place of a run")
    add("--stop", metavar="T", type=time_type("--stop", positive=False), help="the end of the run")
    add("--solver", metavar="S", type=solver_name, help="the solver of the run")
    add_step(parser)
    add("--interval", metavar="H", type=time_type("--interval"), help="the time between poses")
    add("--input", metavar="FILE", help="a CSV file with a column for the time and for each input")
    add("--headless", action="store_true", help="print the address, and open no page")
    add("--port", metavar="N", type=count_type("--port", 0, 65535), help="0 takes any free one")
    add("--listen", metavar="ADDRESS", help="(default: 127.0.0.1); any other needs a token")
    parser.set_defaults(start=None, interface=None, isolate=False)


def run(arguments: argparse.Namespace, console: Console) -> bool:
    check_files({"--result": arguments.result, "--input": arguments.input}, {})
    with listen(arguments.listen or "127.0.0.1", arguments.port) as listener:
        serve_stage(_stage(arguments, console), listener, arguments, console)
    return True


def _refuse(arguments: argparse.Namespace, keys: tuple[str, ...], case: str) -> None:
    for key in keys:
        if getattr(arguments, key) not in (None, []):
            raise UsageError(f"{_FLAGS.get(key, f'--{key}')} has no effect {case}.")


def _stage(arguments: argparse.Namespace, console: Console) -> Stage:
    path = Path(os.path.abspath(os.path.expanduser(arguments.model)))
    suffix = "" if path.is_dir() else path.suffix.lower()
    if suffix in (".csv", ".mat"):
        raise UsageError(
            f"A result has no shapes. Use `om2rt view MODEL --result {arguments.model}`."
        )
    if suffix == ".om2rec":
        _refuse(arguments, (*_OF_A_RUN, *_FLAGS, "result"), "on a recording")
        check_files({"RECORDING": arguments.model}, {})
        return playing.from_recording(
            path, console.build_progress, lambda share: console.status(f"Replaying: {share:.0%}")
        )
    if requests.is_config(arguments.model):
        _refuse(arguments, ("name", "interval", "input", "result"), "on a config")
        check_files({"CONFIG": arguments.model}, {})
        request = Request(
            path,
            step=arguments.step,
            stop=arguments.stop,
            solver=arguments.solver,
            settings=dict(arguments.settings),
            libraries=tuple(os.path.abspath(os.path.expanduser(p)) for p in arguments.libraries),
        )
        plan = loading.load(request, console.build_progress)
        return playing.from_config(plan, lambda now: console.status(f"Running: {now:.6g} s"))
    if arguments.result is not None:
        _refuse(arguments, _OF_A_RUN, "with --result")
    elif arguments.stop is None and is_mechanism(path):
        from om2rt._mbs.script import read
        from om2rt._scene.posing import Posing, with_settings

        _refuse(arguments, (*_OF_A_RUN, "name"), "on a mechanism's sliders. Add --stop for a run")
        return Posing(
            path,
            lambda: with_settings(read(path)._data, dict(arguments.settings)),
            lambda text: console.note(f"warning: {text}"),
        )

    opened = open_and_set(arguments, console)
    settings = run_settings(arguments, opened)
    if arguments.result is not None:
        return playing.from_file(opened.model, Path(arguments.result), settings["parameters"])
    start, stop = time_span(arguments, opened.model)
    settings |= {"solver": arguments.solver, "step": arguments.step}
    settings["progress"] = console.run_progress("Simulating", start, stop)
    return playing.simulated(opened.model, stop - start, settings)
