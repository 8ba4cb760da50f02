"""What commands that make a run say of its requirements."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from om2rt._cli.arguments import Parser
from om2rt._cli.console import Console
from om2rt._extension import verdicts
from om2rt._extension.verdicts import Verdict
from om2rt._files.atomic import write_text


def add_junit(parser: Parser) -> None:
    parser.add_argument("--junit", metavar="FILE", help="write the requirements as JUnit XML")


def conclude(
    arguments: argparse.Namespace,
    console: Console,
    title: str,
    found: Sequence[Verdict],
    failure: str | None = None,
) -> bool:
    """Report the requirements of a run, which may have failed. Return whether all have passed."""
    if found:
        console.print(verdicts.summary(found))
    if arguments.junit is not None:
        write_text(arguments.junit, verdicts.as_junit(title, found, failure))
    return all(verdict.passed for verdict in found)
