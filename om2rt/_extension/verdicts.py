"""What has become of a run's requirements. They are variables, so any run can tell."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from om2rt._description import Variable
from om2rt._files import junit

PREFIX = "require."
STATES = ("unchecked", "passed", "failed")
OPTIONAL = ("skipped", *STATES[1:])


@dataclass(frozen=True)
class Verdict:
    """One requirement of a config, at the end of a run or so far."""

    name: str
    description: str
    state: str  # "passed", "failed", or if it was never due "unchecked", or "skipped" if optional
    time: float | None  # at which it first failed

    @property
    def passed(self) -> bool:
        """Whether it lets the run pass."""
        return self.state in ("passed", "skipped")

    def __str__(self) -> str:
        outcome = {"unchecked": "was never checked", "skipped": "was skipped"}.get(self.state)
        when = "" if self.time is None else f" at {self.time:.9g} s"
        return f"{self.name} {outcome or self.state}{when}: {self.description}"


def verdicts(
    variables: Mapping[str, Variable], read: Callable[[Variable], Any], now: float, prefix: str = ""
) -> list[Verdict]:
    """Return the verdicts among a model's variables. `prefix` goes before their names."""
    found = []
    for name, variable in variables.items():
        if name.startswith(PREFIX) and variable.literals in (STATES, OPTIONAL):
            state, time = variable.literals[int(read(variable)) - 1], None
            if state == "failed":
                stamp = variables.get(f"{name}.time")
                time = float(read(stamp)) if stamp else now
            found.append(
                Verdict(prefix + name.removeprefix(PREFIX), variable.description, state, time)
            )
    return found


def summary(found: Sequence[Verdict]) -> str:
    """Return a line for each requirement that has not passed, and then the count."""
    good = sum(verdict.state == "passed" for verdict in found)
    lines = [f"The requirement {verdict}" for verdict in found if verdict.state != "passed"]
    return "\n".join([*lines, f"Requirements: {good} of {len(found)} passed."])


def as_junit(title: str, found: Sequence[Verdict], failure: str | None) -> str:
    """Return JUnit XML with a case for the run itself, and one for each requirement."""
    cases = [junit.Case(title, "run", 0.0, "error" * bool(failure), "failed", failure or "")]
    for verdict in found:
        tag = {"passed": "", "skipped": "skipped"}.get(verdict.state, "failure")
        cases.append(junit.Case(title, verdict.name, 0.0, tag, verdict.state, str(verdict)))
    return junit.document(title, cases)
