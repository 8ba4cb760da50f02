"""`om2rt export`"""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from om2rt._cli import export_system
from om2rt._cli.arguments import Parser, UsageError, add_model, add_set, solver_name, time_type
from om2rt._cli.console import Console
from om2rt._errors import Error
from om2rt._files.atomic import check_output
from om2rt._simulation.opening import is_module


def add_arguments(parser: Parser) -> None:
    add_model(parser)
    add = parser.add_argument
    add("--fmi", choices=("2", "3"), help="write an FMU of this version of FMI")
    add("--source", action="store_true", help="write a folder of stand-alone C")
    add(
        "-o",
        dest="output",
        metavar="PATH",
        required=True,
        help="a .fmu, a folder, or a config's .ssp",
    )
    add(
        "--solver",
        metavar="S",
        type=solver_name,
        help="the solver to build in (default: dassl, or rk4 with --step or --source)",
    )
    add(
        "--step", metavar="H", type=time_type("--step"), help="its step (the experiment's interval)"
    )
    add_set(parser)
    add("--freeze", action="store_true", help="turn the parameters into constants, for speed")
    add("--protect", action="store_true", help="show only the inputs, the outputs and what is kept")
    for option, meaning in (
        ("--keep", "parameters that stay tunable under --freeze or --protect"),
        ("--show", "other variables that --protect is to show, as outputs"),
        ("--hide", "inputs and outputs that --protect is to hide too"),
    ):
        add(
            option,
            metavar="PATTERN",
            action="append",
            default=[],
            help=f"{meaning}; may be repeated",
        )


def run(arguments: argparse.Namespace, console: Console) -> bool:
    if arguments.output.lower().endswith(".ssp"):
        return export_system.run(arguments, console)
    if bool(arguments.fmi) == arguments.source:
        raise UsageError("Give one of --fmi 2, --fmi 3 and --source, or a .ssp file for a config.")
    if arguments.keep and not (arguments.freeze or arguments.protect):
        raise UsageError("--keep needs --freeze or --protect. Without them, all stays tunable.")
    if (arguments.show or arguments.hide) and not arguments.protect:
        raise UsageError("--show and --hide need --protect.")
    if not arguments.output:
        raise UsageError("-o needs a name.")
    if arguments.fmi:
        check_output(arguments.output, [".fmu"])

    from om2rt._cli.models import built_in_values, open_with
    from om2rt._export import protection
    from om2rt._export.fmu import write_fmu
    from om2rt._export.standalone import write_standalone
    from om2rt._export.subject import Subject

    if is_module(arguments.model) and (arguments.protect or arguments.freeze or arguments.settings):
        raise Error(
            f"{arguments.model} is built already, and --protect, --freeze and --set need a new "
            "build. Give the model's source."
        )
    model = open_with(
        arguments,
        console,
        parameters=built_in_values(arguments, console),
        freeze=arguments.freeze or arguments.protect,
        keep=arguments.keep,
        show=arguments.show if arguments.protect else None,
    )
    subject = Subject.of(model, arguments.solver, arguments.step, fixed=arguments.source)
    if arguments.protect:
        subject.shown = protection.shown_names(model, arguments.show, arguments.hide)
    subject.warn = lambda text: console.note(f"warning: {text}")
    console.build_progress(f"Exporting {model.name}")
    if arguments.source:
        write_standalone(subject, Path(arguments.output))
    else:
        write_fmu(subject, Path(arguments.output), int(arguments.fmi))
    if arguments.protect:
        protection.report(subject)

    kind = "stand-alone C" if arguments.source else f"an FMU of FMI {arguments.fmi}"
    steps = f"{subject.solver.name} at {subject.step:g} s" if subject.solver.fixed_step else ""
    console.print(
        f"Exported {model.name} to {shlex.quote(arguments.output)}: {kind}, under "
        f"{steps or subject.solver.name}."
    )
    return True
