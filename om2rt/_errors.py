"""The failures and warnings that users see."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class Error(Exception):
    """A failure that a user can cause. Its text names the cause and the next step."""


class ModelWarning(UserWarning):
    """A warning from a running model, such as a failed warning-level assertion."""


def nearest(name: str, known: Iterable[str]) -> str:
    """Return " Did you mean a, b or c?" for a misspelt name, or "" if nothing is near."""
    by_folded: dict[str, str] = {}
    for candidate in known:
        by_folded.setdefault(candidate.casefold(), candidate)
    folded = name.casefold()[:200]
    found = difflib.get_close_matches(folded, by_folded, n=3, cutoff=0.6)
    found += [key for key in by_folded if key.endswith("." + folded) and key not in found]
    names = [by_folded[key] for key in found[:3]]
    if not names:
        return ""
    listed = names[0] if len(names) == 1 else ", ".join(names[:-1]) + " or " + names[-1]
    return f" Did you mean {listed}?"
