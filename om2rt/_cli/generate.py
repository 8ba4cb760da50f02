"""`om2rt generate`"""

from __future__ import annotations

import argparse

from om2rt._cli.arguments import Parser
from om2rt._cli.console import Console
from om2rt._cli.models import check_files
from om2rt._files.atomic import check_output


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "mechanism",
        metavar="MECHANISM",
        help="a .py file that defines `mechanism`, a .json or a .urdf",
    )
    parser.add_argument(
        "-o",
        dest="outputs",
        metavar="FILE",
        action="append",
        required=True,
        help="a partial model (.mo), functions for NumPy (.py) or MATLAB (.m), or the description "
        "(.json); may be repeated",
    )
    parser.add_argument(
        "--formalism", choices=("recursive", "explicit"), help="how the accelerations are found"
    )


def run(arguments: argparse.Namespace, console: Console) -> bool:
    from om2rt._mbs.script import read_with_formalism
    from om2rt._mbs.writing import SUFFIXES, write

    for output in arguments.outputs:
        check_files({"MECHANISM": arguments.mechanism}, {"-o": output})
        check_output(output, SUFFIXES)
    mechanism, formalism = read_with_formalism(arguments.mechanism)
    errors = write(mechanism._data, arguments.outputs, arguments.formalism or formalism)
    for name, error in errors.items():
        console.print(f"{name} is tabulated to {error:.2g}.")
    console.print(f"Wrote {', '.join(arguments.outputs)}.")
    return True
