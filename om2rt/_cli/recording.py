"""`om2rt recording`"""

from __future__ import annotations

import argparse

from om2rt._cli.arguments import Parser
from om2rt._cli.console import Console, counted, table
from om2rt._cli.models import check_files
from om2rt._files.atomic import replacing
from om2rt._rig.recording import Reader

_MOST_LISTED = 40


def add_arguments(parser: Parser) -> None:
    parser.add_argument("recording", metavar="RECORDING", help="a .om2rec file")
    parser.add_argument("-o", dest="output", metavar="FILE", help="write its rows to a .csv file")


def run(arguments: argparse.Namespace, console: Console) -> bool:
    check_files({"RECORDING": arguments.recording}, {"-o": arguments.output})
    reader = Reader(arguments.recording)
    count, span = 0, ""
    for rows in reader.rows():
        count += len(rows)
        span = f", the last at {rows[-1, 0]:.9g} s" if len(rows) else span
    size = f"{counted(count, 'row')} of {counted(len(reader.variables), 'signal')}"
    console.print(f"{arguments.recording} has {size}{span}.")
    if reader.is_damaged:
        console.print("It is damaged after that, and the rest is left out.")
    elif "end" not in reader.mark:
        console.print("It has no end: its run is still going, or was cut off.")
    if lost := reader.mark.get("lost_rows"):
        console.print(f"The disk was too slow for {lost} more rows.")
    if arguments.output is None:
        rows_shown = [[v.name, v.unit, v.description] for v in reader.variables.values()]
        if rows_shown:
            console.print(table(rows_shown[:_MOST_LISTED], "<<<", "  "))
        if len(rows_shown) > _MOST_LISTED:
            console.print(f"  and {len(rows_shown) - _MOST_LISTED} more")
        return True
    with replacing(arguments.output, (".csv",)) as file:
        file.writelines(reader.csv())
    console.print(f"Wrote {arguments.output}.")
    return True
