"""`om2rt replay`"""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from om2rt._cli.arguments import Parser, UsageError
from om2rt._cli.console import Console, counted
from om2rt._cli.models import check_files
from om2rt._cli.run import add_output, add_record
from om2rt._errors import Error
from om2rt._rig import replay
from om2rt._rig.recording import Reader


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("recording", metavar="RECORDING", help="a .om2rec file")
    add("--config", metavar="FILE", help="a config to use in the place of the recorded one")
    add("-o", dest="output", metavar="FILE", help="record the replay to a .om2rec or a .csv file")
    add_record(parser)


def run(arguments: argparse.Namespace, console: Console) -> bool:
    if arguments.record and arguments.output is None:
        raise UsageError("--record has no effect without -o.")
    reads = {"RECORDING": arguments.recording, "--config": arguments.config}
    check_files(reads, {"-o": arguments.output})
    reader = Reader(arguments.recording)
    config = None if arguments.config is None else Path(os.path.abspath(arguments.config))
    plan = replay.plan_of(reader, config, console.build_progress)
    add_output(plan, arguments)
    verdict = replay.replay(reader, plan, lambda share: console.status(f"Replaying: {share:.0%}"))
    if arguments.output is not None:
        console.print(f"Wrote {arguments.output}.")
    if verdict.difference:
        cause = "Was it recorded on another processor, or with other tables or modules?"
        if verdict.changed:
            cause = f"The model of {', '.join(verdict.changed)} has changed since it was recorded."
        raise Error(f"The replay differs from the recording. {verdict.difference}\n{cause}")
    if not verdict.rows and not reader.mark.get("lost_rows"):
        raise Error(f"{arguments.recording} has no row to compare with. Record for longer.")
    if reader.mark.get("lost_rows"):
        console.print("The recording lacks some rows, so the replay was not compared with it.")
    else:
        console.print(f"The replay has the same bits in all {counted(verdict.rows, 'row')}.")
    return True
