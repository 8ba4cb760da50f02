"""What is asked about one example, what came of it, and the journal that lets a run resume."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from om2rt._files.atomic import write_text
from om2rt._toolchain.settings import storage_error

FORMAT = 1

Verdict = Literal["match", "written", "differs", "failed", "timeout", "crashed"]
Stage = Literal[
    "reference",
    "load",
    "translate",
    "optimise",
    "compile",
    "initialise",
    "simulate",
    "compare",
    "write",
]
VERDICTS: tuple[Verdict, ...] = ("match", "written", "differs", "failed", "timeout", "crashed")


@dataclass(frozen=True)
class Job:
    """One example to run."""

    name: str
    source: str | None  # the library's file or folder; None finds the class by its name
    root: str  # the folder of the library
    libraries: list[str]
    reference: str
    options: dict[str, Any]  # the solver and its settings, as `Model.simulate` takes them
    write: bool  # store the result as the reference, instead of comparing


@dataclass(frozen=True)
class Difference:
    """A signal that leaves its tube."""

    signal: str
    unit: str
    first_time: float
    worst_time: float
    distance: float | None  # in half-heights of the tube; None if the signal is not finite
    share: float
    # Thinned curves for the report, for the whole run and around the worst point. Each has the
    # lists time, lower, upper, reference and result.
    views: list[dict[str, list[float | None]]]


@dataclass
class Outcome:
    """The verdict on one example, and the stage at which it fell."""

    name: str
    verdict: Verdict
    stage: Stage
    message: str = ""
    seconds: dict[str, float] = field(default_factory=dict)  # by stage
    signals: int = 0
    missing: list[str] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    statistics: dict[str, float] = field(default_factory=dict)  # of the run

    @property
    def passed(self) -> bool:
        return self.verdict in ("match", "written")

    @property
    def total_seconds(self) -> float:
        return sum(self.seconds.values())


def count_verdicts(outcomes: Iterable[Outcome]) -> dict[str, int]:
    """Return how many outcomes have each verdict."""
    verdicts = [outcome.verdict for outcome in outcomes]
    return {verdict: verdicts.count(verdict) for verdict in VERDICTS}


class Journal:
    """The finished examples, a line of JSON each. A line that was cut short is passed over."""

    def __init__(self, path: Path, stamps: Mapping[str, str]) -> None:
        """`stamps` has, by example, text that changes with all that its outcome depends on."""
        self._path = path
        self._stamps = stamps

    def start(self, resume: bool) -> dict[str, Outcome]:
        """Return the outcomes that still hold, or forget those of this run's examples."""
        kept: dict[str, str] = {}
        outcomes = {}
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            lines = self._path.read_text(errors="replace") if self._path.exists() else ""
        except OSError as error:
            raise storage_error(error) from None
        for line in lines.splitlines():
            try:
                entry = json.loads(line)
                outcome = _outcome(entry["outcome"])
                if entry["format"] != FORMAT:
                    continue
                if outcome.name not in self._stamps:
                    kept[outcome.name] = line
                elif resume and entry["stamp"] == self._stamps[outcome.name]:
                    kept[outcome.name] = line
                    outcomes[outcome.name] = outcome
            except (ValueError, KeyError, TypeError):
                continue
        write_text(self._path, "".join(line + "\n" for line in kept.values()))
        return outcomes

    def add(self, outcome: Outcome) -> None:
        """Store an outcome at once."""
        stamp = self._stamps[outcome.name]
        entry = {"format": FORMAT, "stamp": stamp, "outcome": dataclasses.asdict(outcome)}
        try:
            with self._path.open("a") as file:
                file.write(json.dumps(entry) + "\n")
        except OSError as error:
            raise storage_error(error) from None


def _outcome(fields: dict[str, Any]) -> Outcome:
    return Outcome(**{**fields, "differences": [Difference(**d) for d in fields["differences"]]})
