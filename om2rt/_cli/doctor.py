"""`om2rt doctor`"""

from __future__ import annotations

import argparse
import dataclasses
import platform
from importlib.metadata import version

from om2rt._build.checkup import check_all
from om2rt._cli.arguments import Parser, add_json, add_libraries
from om2rt._cli.console import Console


def add_arguments(parser: Parser) -> None:
    add_libraries(parser)
    add_json(parser)


def run(arguments: argparse.Namespace, console: Console) -> bool:
    own = {
        "om2rt": version("om2rt"),
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
    }
    findings = list(check_all(arguments.libraries))
    failed = [finding.name for finding in findings if finding.status == "failed"]
    if arguments.json:
        console.json({**own, "ok": not failed, "checks": list(map(dataclasses.asdict, findings))})
        return not failed
    console.print("om2rt {om2rt}, Python {python}, {system}\n".format(**own))
    for finding in findings:
        head = f"{finding.status:9}{finding.name:12}"
        lines = f"{finding.found}\n{finding.advice}".strip().splitlines()
        console.print(head + f"\n{'':{len(head)}}".join(lines))
    console.print(f"\nSee to: {', '.join(failed)}." if failed else "\nReady to build.")
    return not failed
