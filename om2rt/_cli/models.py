"""From MODEL and `--set` to a built model, and to the values that a run of it is given."""

from __future__ import annotations

import argparse
import functools
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from om2rt._cli.arguments import fmu_options
from om2rt._cli.console import Console
from om2rt._errors import Error
from om2rt._simulation.opening import Opened, is_config, is_module, open_for_settings
from om2rt._text_values import is_literal

if TYPE_CHECKING:
    from om2rt import Model


def open_with(arguments: argparse.Namespace, console: Console, **options: Any) -> Model:
    """Build or load MODEL."""
    from om2rt._simulation.model import open_model  # with NumPy, which a build does without

    build = functools.partial(
        open_model,
        arguments.model,
        arguments.name,
        libraries=arguments.libraries,
        progress=console.build_progress,
        **fmu_options(arguments),
        **options,
    )
    model = build()
    if not getattr(arguments, "extend", None):
        return model
    from om2rt._rig.extending import extend

    is_built = is_module(arguments.model) or is_config(arguments.model) or model._description.fmu
    return extend(
        model, arguments.extend, {}, None if is_built else lambda names: build(open=names)
    )


def open_and_set(arguments: argparse.Namespace, console: Console) -> Opened:
    """Open MODEL with the values of `--set`."""
    opened = open_for_settings(
        lambda built_in: open_with(arguments, console, parameters=built_in),
        dict(arguments.settings),
        is_source=not is_module(arguments.model) and not is_config(arguments.model),
        note=console.note,
    )
    fmu = opened.model._description.fmu
    has_solver = getattr(arguments, "solver", None) or hasattr(arguments, "solvers")
    if fmu and fmu.interface == "cs" and has_solver:
        console.note("In co-simulation the FMU uses its own solver. Only the step has an effect.")
    return opened


def built_in_values(arguments: argparse.Namespace, console: Console) -> dict[str, Any]:
    """Return the values of `--set`, as a build takes them."""
    values: dict[str, Any] = dict(arguments.settings)
    if all(map(is_literal, values.values())):
        return values
    opened = open_and_set(arguments, console)  # Only a built model tells the units of the values.
    return opened.built_in | {setting.name: setting.value for setting in opened.settings}


def run_settings(arguments: argparse.Namespace, opened: Opened) -> dict[str, Any]:
    """Return the arguments of `Model.simulate` that do not depend on the solver."""
    variables = opened.model.variables
    values = {name: v for setting in opened.settings for name, v in setting.elements().items()}
    inputs = {name: value for name, value in values.items() if variables[name].kind == "input"}
    parameters = {name: value for name, value in values.items() if name not in inputs}
    if arguments.input:
        from om2rt._files.inputs import read_inputs

        tables = read_inputs(arguments.input, variables)
        for name in sorted(tables.keys() & inputs.keys()):
            raise Error(f"{name} is given both by --set and in {arguments.input}. Drop one.")
        inputs |= tables
    times = {key: getattr(arguments, key) for key in ("start", "stop", "interval")}
    return {**times, "parameters": parameters, "inputs": inputs}


def time_span(arguments: argparse.Namespace, model: Model) -> tuple[float, float]:
    """Return the start and the stop time of a run."""
    start = model.experiment.start if arguments.start is None else arguments.start
    return start, model.experiment.stop if arguments.stop is None else arguments.stop


def check_files(reads: Mapping[str, str | None], writes: Mapping[str, str | None]) -> None:
    """Refuse a missing file, or an output in the place of another file. The keys are options."""
    for option, path in reads.items():
        if path is not None and (not os.path.exists(path) or os.path.isdir(path)):
            raise Error(f"There is no file {path}, which {option} names.")
    seen = {os.path.realpath(path): option for option, path in reads.items() if path}
    for option, path in writes.items():
        if path and seen.setdefault(os.path.realpath(path), option) != option:
            other = seen[os.path.realpath(path)]
            raise Error(f"{option} would overwrite {path}, the file of {other}. Use another name.")
