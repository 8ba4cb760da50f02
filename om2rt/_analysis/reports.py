"""The outcomes of a library's examples as JSON, JUnit XML and HTML."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from om2rt._analysis import charts
from om2rt._analysis.outcomes import FORMAT, Difference, Outcome, count_verdicts
from om2rt._files import junit


@dataclass(frozen=True)
class Report:
    """One run over a library."""

    library: str
    solver: str
    outcomes: Sequence[Outcome]
    not_run: Sequence[str] = ()  # because the run was interrupted

    @property
    def passed(self) -> bool:
        return not self.not_run and all(outcome.passed for outcome in self.outcomes)

    def verdicts(self) -> list[str]:
        """Return the verdicts that occur."""
        return [verdict for verdict, count in count_verdicts(self.outcomes).items() if count]

    def packages(self) -> dict[str, dict[str, int]]:
        """Return the count of each verdict in each package directly inside the library."""
        depth = self.library.partition(", ")[0].count(".") + 1
        groups: dict[str, list[Outcome]] = {}
        for outcome in self.outcomes:
            package = ".".join(outcome.name.split(".")[:-1][: depth + 1]) or self.library
            groups.setdefault(package, []).append(outcome)
        return {package: count_verdicts(group) for package, group in sorted(groups.items())}

    def summary(self) -> str:
        """Return a line such as "12 examples: 11 match, 1 differs"."""
        counts = {**count_verdicts(self.outcomes), "not run": len(self.not_run)}
        total = sum(counts.values())
        parts = ", ".join(f"{count} {verdict}" for verdict, count in counts.items() if count)
        return f"{total} example{'s' * (total != 1)}: {parts}"


def describe(difference: Difference) -> str:
    """Say in a sentence how a signal leaves its tube."""
    size = difference.distance
    worst = "is not finite" if size is None else f"is off by {size:.3g} times the allowance"
    return (
        f"leaves the tube at {difference.first_time:.6g} s, and {worst} at "
        f"{difference.worst_time:.6g} s; {100 * difference.share:.3g}% of its points are outside."
    )


def as_json(report: Report) -> dict[str, Any]:
    """Return the document of `--json`."""
    examples = [dataclasses.asdict(outcome) for outcome in report.outcomes]
    for example in examples:
        for difference in example["differences"]:
            del difference["views"]
    return {
        "format": FORMAT,
        "library": report.library,
        "solver": report.solver,
        "passed": report.passed,
        "counts": count_verdicts(report.outcomes),
        "packages": report.packages(),
        "examples": examples,
        "not_run": list(report.not_run),
    }


def as_junit(report: Report) -> str:
    """Return JUnit XML. A result that differs is a failure; having none is an error."""

    def case(name: str, seconds: float, *outcome: str) -> junit.Case:
        return junit.Case(name.rpartition(".")[0] or name, name, seconds, *outcome)

    cases = []
    for outcome in report.outcomes:
        tag = "" if outcome.passed else "failure" if outcome.verdict == "differs" else "error"
        details = [f"{d.signal} {describe(d)}" for d in outcome.differences]
        details += [f"{name} is not in the model." for name in outcome.missing]
        texts = f"{outcome.stage}: {outcome.message}", "\n".join([outcome.message, *details])
        cases.append(case(outcome.name, outcome.total_seconds, tag, outcome.verdict, *texts))
    cases += [case(name, 0, "skipped", "", "The run was interrupted.") for name in report.not_run]
    return junit.document(report.library, cases)


def as_html(report: Report) -> str:
    """Return a page that needs no other file."""
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = Path(__file__).with_name("report.html.j2").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        report=report, verdicts=report.verdicts(), charts=charts, describe=describe
    )
