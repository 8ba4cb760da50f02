"""`om2rt install`"""

from __future__ import annotations

import argparse

from om2rt._build.libraries import user_folder
from om2rt._build.packages import install_library
from om2rt._cli.arguments import Parser, UsageError
from om2rt._cli.console import Console
from om2rt._toolchain import settings
from om2rt._toolchain.omc import find_omc
from om2rt._toolchain.sundials import find_sundials


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "name",
        metavar="LIBRARY",
        help="a library such as Modelica, or `omc` for the compiler and SUNDIALS",
    )
    parser.add_argument(
        "version", metavar="VERSION", nargs="?", default="", help="(default: the latest)"
    )
    parser.add_argument(
        "--index", metavar="FILE_OR_URL", help="a package index to use in place of OpenModelica's"
    )


def run(arguments: argparse.Namespace, console: Console) -> bool:
    if arguments.name == "omc":
        if arguments.version or arguments.index:
            raise UsageError(
                "om2rt installs one version of omc. For another, install it and set OM2RT_OMC."
            )
        omc = find_omc(console.build_progress)
        console.print(f"omc {'.'.join(map(str, omc.version()))} is at {omc.executable}")
        sundials = find_sundials(console.build_progress)
        console.print(f"SUNDIALS {sundials.version} is in {sundials.prefix}")
        return True

    index = arguments.index or settings.text("index")
    if index and not arguments.index and "://" not in index:
        index = str(settings.path("index"))
    omc = find_omc(console.build_progress)
    folders = install_library(omc, arguments.name, arguments.version, index, console.note)
    for folder in folders:
        console.print(f"Installed {folder.name} into {folder.parent}")
    if not folders:
        wanted = f"{arguments.name} {arguments.version}".strip()
        console.print(f"{wanted} is in {user_folder()} already.")
    return True
