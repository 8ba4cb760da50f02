"""`om2rt simulate --reference`"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import om2rt
from om2rt._analysis import references
from om2rt._analysis.example import judge
from om2rt._cli.console import counted
from om2rt._errors import Error


class ReferenceCheck:
    """Holds one run against a stored result, as `om2rt verify` does."""

    def __init__(self, path: str, model: om2rt.Model) -> None:
        self._path = path
        self._reference = references.read_reference(Path(path))
        if not self._reference.signals:
            raise Error(f"{path} has no signal beside the time. Write it with `om2rt simulate -o`.")
        self._known = [name for name, v in model.variables.items() if v.type != "String"]
        self._names = references.match_names(self._reference.signals, self._known)

    def completed(self, settings: dict[str, Any], step: float | None) -> dict[str, Any]:
        """Return a run's settings, with the reference's where the user gave none."""
        keys = ("start", "stop", "tolerance", *["interval"] * (step is None))
        return settings | {k: getattr(self._reference, k) for k in keys if settings[k] is None}

    def recorded(self, patterns: list[str] | None) -> list[str]:
        return [*(patterns or ()), *filter(None, self._names.values())]

    def verdict(self, result: om2rt.Result) -> str:
        """Return a sentence if the result matches, and else raise an error."""
        outcome = judge(self._path, self._reference, result, self._names, self._known)
        if outcome.verdict != "match":
            raise Error(
                f"The result differs from {self._path}. {outcome.message} "
                "If the new result is the right one, write the reference again with -o."
            )
        return f"It matches {self._path} in {counted(len(self._names), 'signal')}."
