"""`om2rt export CONFIG -o system.ssp`"""

from __future__ import annotations

import argparse
import os
import shlex
from pathlib import Path

from om2rt._cli.arguments import UsageError
from om2rt._cli.console import Console, counted
from om2rt._cli.models import check_files
from om2rt._files.atomic import check_output

_FOR_MODELS = ("source", "freeze", "protect", "keep", "show", "hide", "interface", "isolate")


def run(arguments: argparse.Namespace, console: Console) -> bool:
    """--set, --solver and --step mean what they do for `run`."""
    if not arguments.model.lower().endswith(".xml") or arguments.name:
        raise UsageError("An SSP system is made of a config. For one model, -o takes a .fmu file.")
    for option in _FOR_MODELS:
        if getattr(arguments, option):
            raise UsageError(f"--{option} is for the export of one model, and not of a config.")
    check_files({"CONFIG": arguments.model}, {})
    check_output(arguments.output)

    from om2rt._rig import loading
    from om2rt._rig.plan import Request
    from om2rt._ssp.export import write_ssp

    request = Request(
        Path(os.path.abspath(arguments.model)),
        step=arguments.step,
        solver=arguments.solver,
        settings=dict(arguments.settings),
        libraries=tuple(map(os.path.abspath, arguments.libraries)),
    )
    plan = loading.load(request, console.build_progress)
    write_ssp(plan, Path(arguments.output), int(arguments.fmi or 2), console.build_progress)
    size = counted(len(plan.modules), "FMU")
    console.print(f"Exported {plan.title} to {shlex.quote(arguments.output)}: a system of {size}.")
    return True
