"""The parser of a command line, and the options that commands share."""

from __future__ import annotations

import argparse
import math
import re
from collections.abc import Callable
from typing import NoReturn

from om2rt._errors import Error, nearest
from om2rt._times import seconds

_SETTING = re.compile(r"((?:'(?:[^'\\]|\\.)*'|[^='])+)=(.*)", re.DOTALL)


class UsageError(Error):
    """A command line that cannot be right, whatever the model."""


class Parser(argparse.ArgumentParser):
    """A parser whose refusals are short, and suggest the option that was meant."""

    def __init__(self, prog: str, description: str) -> None:
        # Abbreviations would break scripts whenever an option is added.
        super().__init__(prog, description=description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message.rstrip('.')}. See `{self.prog} --help`.".replace("?.", "?"))

    def parse(self, words: list[str]) -> argparse.Namespace:
        """Parse options and positional arguments in any order."""
        options = [name for action in self._actions for name in action.option_strings]
        joined: list[str] = []
        for word in words:
            if re.match(r"-\.?[0-9]", word) and joined[-1:] in (["--start"], ["--stop"]):
                joined[-1] += f"={word}"  # or a time such as -1ms would pass for an option
            else:
                joined.append(word)
        arguments, rest = self.parse_known_intermixed_args(joined)
        for word in sorted(rest, key=lambda word: not word.startswith("-")):
            if word.startswith("-"):
                self.error(f"There is no option {word}.{nearest(word.split('=')[0], options)}")
            self.error(f"{word} is one argument too many")
        return arguments


def time_type(option: str, *, positive: bool = True) -> Callable[[str], float]:
    """Return a parser of times for an option."""

    def parse(text: str) -> float:
        try:
            value = seconds(text, option)
        except Error as error:
            raise UsageError(str(error)) from None
        if positive and value <= 0:
            raise UsageError(f"{option} must be more than zero, not {text}.")
        return value

    return parse


def solver_name(name: str) -> str:
    """Return the name of a solver that exists."""
    from om2rt._simulation.solvers import SOLVERS

    if name.strip().lower() not in SOLVERS:
        raise UsageError(
            f"There is no solver {name}.{nearest(name, SOLVERS)} "
            f"The solvers are {', '.join(SOLVERS)}."
        )
    return name.strip().lower()


def _tolerance(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < 1:
        raise UsageError(f"--tolerance must be a number between 0 and 1, such as 1e-6, not {text}.")
    return value


def _setting(text: str) -> tuple[str, str]:
    match = _SETTING.fullmatch(text)
    if not match or not match[1].strip():
        raise UsageError(f"--set takes NAME=VALUE, such as k=2, not {text}.")
    return match[1].strip(), match[2]


def add_libraries(parser: Parser) -> None:
    """Add -L."""
    parser.add_argument(
        "-L",
        dest="libraries",
        metavar="DIR",
        action="append",
        default=[],
        help="a folder to search for Modelica libraries; may be repeated",
    )


def add_model(parser: Parser) -> None:
    """Add MODEL, CLASS and -L."""
    parser.add_argument(
        "model",
        metavar="MODEL",
        help="a .mo file, a package folder, a library's class name, or a built module's folder",
    )
    parser.add_argument(
        "name", metavar="CLASS", nargs="?", help="the model, where MODEL holds several"
    )
    add_libraries(parser)


def add_set(parser: Parser) -> None:
    """Add --set."""
    parser.add_argument(
        "--set",
        dest="settings",
        metavar="NAME=VALUE",
        type=_setting,
        action="append",
        default=[],
        help="a value such as k=2, on=true, w=3000rpm or 'A={1,2}'; may be repeated",
    )


def add_solver(parser: Parser) -> None:
    """Add --solver."""
    from om2rt._simulation.solvers import DEFAULT, SOLVERS

    parser.add_argument(
        "--solver",
        metavar="S",
        type=solver_name,
        default=DEFAULT,
        help=f"{', '.join(SOLVERS)} (default: {DEFAULT})",
    )


def add_step(parser: Parser) -> None:
    """Add --step."""
    parser.add_argument(
        "--step", metavar="H", type=time_type("--step"), help="the step of a fixed-step solver"
    )


def add_experiment(parser: Parser, record_help: str) -> None:
    """Add the settings of a run."""
    parser.epilog = (
        "Times are seconds or carry a unit, as in 1ms. Defaults come from the model's experiment "
        "annotation. In a pattern, * and ? are wildcards."
    )
    add_step(parser)
    add = parser.add_argument
    add("--tolerance", metavar="T", type=_tolerance, help="that of a variable-step solver")
    add("--start", metavar="T", type=time_type("--start", positive=False), help="the start time")
    add("--stop", metavar="T", type=time_type("--stop", positive=False), help="the stop time")
    add("--interval", metavar="H", type=time_type("--interval"), help="the time between rows")
    add_set(parser)
    add("--input", metavar="FILE", help="a CSV file with a column for the time and for each input")
    add("--record", metavar="PATTERN", action="append", help=f"{record_help}; may be repeated")


def add_json(parser: Parser) -> None:
    """Add --json."""
    parser.add_argument("--json", action="store_true", help="print one JSON document instead")
