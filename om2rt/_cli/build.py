"""`om2rt build`"""

from __future__ import annotations

import argparse
import os
import shlex
from pathlib import Path

from om2rt import _description
from om2rt._build import make_rules
from om2rt._build.builder import build_module
from om2rt._build.options import passes
from om2rt._cli.arguments import Parser, UsageError, add_model, add_set, fmu_options, time_type
from om2rt._cli.console import Console
from om2rt._cli.info import headline
from om2rt._cli.models import built_in_values
from om2rt._errors import Error
from om2rt._files.atomic import check_output, replacing
from om2rt._simulation.opening import is_config, is_module
from om2rt._translate.request import PASSES


def add_arguments(parser: Parser) -> None:
    add_model(parser)
    parser.add_argument(
        "-o", dest="output", metavar="DIR", help="the module's folder (default: in the cache)"
    )
    add_set(parser)
    parser.add_argument(
        "--step", metavar="H", type=time_type("--step"), help="that of the sample config (1ms)"
    )
    parser.add_argument(
        "--depfile", metavar="FILE", help="list the files that it was built from, for Make or Ninja"
    )
    parser.add_argument(
        "--freeze", action="store_true", help="turn the parameters into constants, for speed"
    )
    parser.add_argument(
        "--keep",
        metavar="PATTERN",
        action="append",
        default=[],
        help="parameters that stay tunable under --freeze; may be repeated",
    )
    parser.add_argument(
        "--open",
        metavar="PATTERN",
        action="append",
        default=[],
        help="computed variables that an outside signal can replace or change; may be repeated",
    )
    parser.add_argument(
        "--without",
        metavar="PASS",
        type=_pass,
        action="append",
        default=[],
        help=f"leave out a pass of the optimiser: {', '.join(PASSES)}, or all; may be repeated",
    )


def _pass(name: str) -> str:
    try:
        passes(name)
    except Error as error:
        raise UsageError(str(error)) from None
    return name


def run(arguments: argparse.Namespace, console: Console) -> bool:
    if arguments.keep and not arguments.freeze:
        raise UsageError("--keep needs --freeze. Without it, all parameters stay tunable.")
    if is_module(arguments.model):
        raise Error(f"{arguments.model} is a built module already. Give the model's source.")
    if is_config(arguments.model):
        raise Error(
            f"{arguments.model} is a config. `om2rt check` builds the models that it names."
        )
    for option in ("step", "depfile"):
        if getattr(arguments, option) is not None and arguments.output is None:
            raise UsageError(f"--{option} needs -o, the folder that it is about.")
    if arguments.depfile is not None:
        check_output(arguments.depfile)
    sources: list[Path] = []
    folder = _build(arguments, console, sources)
    if arguments.depfile is not None:
        target = Path(os.path.abspath(arguments.output), "module.so")
        rule = make_rules.rule_for(target, sources)
        with replacing(arguments.depfile) as file:
            file.write(os.fsencode(rule + "\n"))
    model = _description.read(folder)
    console.print(f"Built {model.name}: {headline(model.variables)}.")
    console.print(f"The module is in {shlex.quote(arguments.output or str(folder))}")
    return True


def _build(arguments: argparse.Namespace, console: Console, sources: list[Path]) -> Path:
    return build_module(
        arguments.model,
        arguments.name,
        output=arguments.output,
        libraries=arguments.libraries,
        parameters=built_in_values(arguments, console),
        freeze=arguments.freeze,
        keep=arguments.keep,
        open=arguments.open,
        without=arguments.without,
        progress=console.build_progress,
        step=arguments.step,
        sources=sources,
        **fmu_options(arguments),
    )
