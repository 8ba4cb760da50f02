"""`om2rt check`"""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from om2rt._cli.arguments import Parser, add_json, add_libraries
from om2rt._cli.console import Console, counted
from om2rt._cli.models import check_files
from om2rt._config.schema import ModuleType, schema, type_name
from om2rt._files.atomic import check_output, write_text
from om2rt._rig import loading, requests
from om2rt._rig.plan import Plan, Request
from om2rt._times import duration


def add_arguments(parser: Parser) -> None:
    parser.add_argument("config", metavar="CONFIG", help="an XML file, an SSP system or an FMU")
    add_libraries(parser)
    parser.add_argument(
        "--schema", metavar="FILE", help="write a .xsd file that knows this config's modules"
    )
    add_json(parser)


def run(arguments: argparse.Namespace, console: Console) -> bool:
    check_files({"CONFIG": arguments.config}, {"--schema": arguments.schema})
    if arguments.schema is not None:
        check_output(arguments.schema, (".xsd",))
    libraries = tuple(map(os.path.abspath, arguments.libraries))
    request = Request(Path(os.path.abspath(arguments.config)), libraries=libraries)
    if requests.is_system(arguments.config) or arguments.config.lower().endswith(".fmu"):
        request = requests.resolve(arguments.config, None, request, None)
    plan, problems = loading.check(request, console.build_progress)
    if arguments.json:
        listed = [{"file": str(p.file), "line": p.line, "message": text} for p, text in problems]
        console.json({"format": 1, "problems": listed})
    elif problems:
        console.print(f"{problems}\n{counted(len(problems), 'problem')}.")
    else:
        size = f"{counted(len(plan.modules), 'module')} and {counted(len(plan.wires), 'wire')}"
        console.print(f"{arguments.config} is sound: {size}, at a step of {duration(plan.step)}.")
    if arguments.schema is not None and plan.modules:
        write_text(arguments.schema, _schema(plan))
        console.note(f"Wrote {arguments.schema}.")
    return not problems


def _schema(plan: Plan) -> str:
    types: dict[str, ModuleType] = {}
    for module in plan.modules.values():
        if module.node.tag not in ("system", "table", "udp-in", "udp-out", "can"):
            name = type_name(module.type_name)
            variables = list(module.names.values())
            types.setdefault(name, ModuleType(name, module.node.tag, module.description, variables))
    signals = {name: s.variable for name, s in plan.signals.items() if not s.variable.protected}
    return schema(types.values(), signals)
