"""The parser of a command line, and the options that commands share."""

from __future__ import annotations

import argparse
import math
import re
from collections.abc import Callable, Collection
from typing import Any, NoReturn

from om2rt._errors import Error, nearest
from om2rt._times import seconds

_SETTING = re.compile(r"((?:'(?:[^'\\]|\\.)*'|[^='])+)=(.*)", re.DOTALL)
# The keywords of `Model.simulate` that all solvers take, and those that only some do.
_EVENT_CAPS = ("max_events", "max_event_iterations")
_IMPLICIT_OPTIONS = ("max_newton_iterations", "jacobian_every", "fast_states")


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
        start, stop = (getattr(arguments, key, None) for key in ("start", "stop"))
        if start is not None and stop is not None and stop < start:
            self.error("--stop must not be before --start")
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


def count_type(option: str, least: int, most: int) -> Callable[[str], int]:
    """Return a parser of whole numbers for an option."""

    def parse(text: str) -> int:
        if not re.fullmatch(r"[0-9]{1,18}", text) or not least <= int(text) <= most:
            raise UsageError(f"{option} takes a whole number from {least} to {most}, not {text}.")
        return int(text)

    return parse


def solver_name(name: str) -> str:
    """Return the name of a solver that exists."""
    from om2rt._solver_list import SOLVERS

    if name.strip().lower() not in SOLVERS:
        raise UsageError(
            f"There is no solver {name}.{nearest(name, SOLVERS)} "
            f"The solvers are {', '.join(SOLVERS)}."
        )
    return name.strip().lower()


def solver_list(text: str, everything: Collection[str]) -> list[str]:
    """Return the solvers in a list with commas, or `everything` for "all"."""
    if text.strip() == "all":
        return list(everything)
    return list(dict.fromkeys(map(solver_name, text.replace(",", " ").split() or [repr(text)])))


def _tolerance(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 1e-15 <= value < 1:
        raise UsageError(f"--tolerance must lie between 1e-15 and 1, as 1e-6 does, not {text}.")
    return value


def setting_type(option: str, example: str) -> Callable[[str], tuple[str, str]]:
    """Return a parser of NAME=VALUE for an option."""

    def parse(text: str) -> tuple[str, str]:
        match = _SETTING.fullmatch(text)
        if not match or not match[1].strip():
            raise UsageError(f"{option} takes NAME=VALUE, such as {example}, not {text}.")
        return match[1].strip(), match[2]

    return parse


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
        help="a .mo file, a package folder, a library's class name, a built module, or an FMU",
    )
    parser.add_argument(
        "name", metavar="CLASS", nargs="?", help="the model, where MODEL holds several"
    )
    add_libraries(parser)
    add_fmu_options(parser)


def add_fmu_options(parser: Parser) -> None:
    """Add --interface and --isolate."""
    add = parser.add_argument
    add("--interface", choices=("me", "cs"), help="an FMU's model exchange or co-simulation")
    add("--isolate", action="store_true", help="run an FMU in a process of its own")


def fmu_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the values of --interface and --isolate, as keywords."""
    return {"interface": arguments.interface, "isolate": arguments.isolate}


def add_set(parser: Parser) -> None:
    """Add --set."""
    parser.add_argument(
        "--set",
        dest="settings",
        metavar="NAME=VALUE",
        type=setting_type("--set", "k=2"),
        action="append",
        default=[],
        help="a value such as k=2, on=true, w=3000rpm or 'A={1,2}'; may be repeated",
    )


def add_solver(parser: Parser) -> None:
    """Add --solver."""
    from om2rt._solver_list import DEFAULT, SOLVERS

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


def add_solver_options(parser: Parser) -> None:
    """Add the caps on the work in a step, and the options of the implicit solvers."""
    add = parser.add_argument_group("work in one step").add_argument
    for option, least, meaning in (
        ("--max-events", 0, "the state events that are located in a step"),
        ("--max-event-iterations", 1, "the passes over the discrete equations in an event"),
        ("--max-newton-iterations", 1, "the iterations of an implicit fixed-step solver"),
    ):
        add(option, metavar="N", type=count_type(option, least, 10**9), help=meaning)
    steps = count_type("--jacobian-every, unless it is `once`,", 1, 10**9)
    add(
        "--jacobian-every",
        metavar="N|once",
        type=lambda text: text if text == "once" else steps(text),
        help="the steps for which an implicit solver keeps its Jacobian",
    )
    add(
        "--fast-states",
        metavar="PATTERN",
        action="append",
        help="the states that mixed treats implicitly (default: it picks them); may be repeated",
    )


def solver_options(arguments: argparse.Namespace, solvers: Collection[str]) -> dict[str, Any]:
    """Return the options that were given. One that none of the solvers takes is refused."""
    from om2rt._solver_list import SOLVERS

    values = {key: getattr(arguments, key) for key in (*_EVENT_CAPS, *_IMPLICIT_OPTIONS)}
    given = {key: value for key, value in values.items() if value is not None}
    for key in _IMPLICIT_OPTIONS:
        takers = [name for name, solver in SOLVERS.items() if key in solver.options]
        if key in given and not any(name in takers for name in solvers):
            raise UsageError(
                f"--{key.replace('_', '-')} has no effect under {', '.join(solvers)}. "
                f"It is for {', '.join(takers)}."
            )
    return given


def add_tolerance(parser: Parser) -> None:
    parser.add_argument(
        "--tolerance", metavar="T", type=_tolerance, help="that of a variable-step solver"
    )


def add_experiment(parser: Parser, record_help: str) -> None:
    """Add the settings of a run."""
    parser.epilog = (
        "Times are seconds or carry a unit, as in 1ms. Defaults come from the model's experiment "
        "annotation. In a pattern, * and ? are wildcards."
    )
    add_step(parser)
    add_tolerance(parser)
    add = parser.add_argument
    add("--start", metavar="T", type=time_type("--start", positive=False), help="the start time")
    add("--stop", metavar="T", type=time_type("--stop", positive=False), help="the stop time")
    add("--interval", metavar="H", type=time_type("--interval"), help="the time between rows")
    add_set(parser)
    add(
        "--extend",
        metavar="FILE|XML",
        action="append",
        default=[],
        help="a data set, or elements of a config, to add to the model; may be repeated",
    )
    add("--input", metavar="FILE", help="a CSV file with a column for the time and for each input")
    add("--record", metavar="PATTERN", action="append", help=f"{record_help}; may be repeated")
    add_solver_options(parser)


def add_units(parser: Parser) -> None:
    """Add --units."""
    parser.add_argument(
        "--units",
        metavar="CHOICE",
        action="append",
        default=[],
        help="SI, metric, US, model, a unit, PATTERN=UNIT or NAME:=VALUE; may be repeated",
    )


def add_json(parser: Parser) -> None:
    """Add --json."""
    parser.add_argument("--json", action="store_true", help="print one JSON document instead")
