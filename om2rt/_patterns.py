"""Patterns over variable names: `*` and `?` are wildcards, and all else is literal."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Iterable

from om2rt._errors import Error, nearest


def select(patterns: Iterable[str], names: Iterable[str], what: str = "variable") -> list[str]:
    """Return the names that match any pattern, in the order of the patterns.

    A pattern that matches an array's name selects its elements. One that matches nothing is an
    error, since it is most likely misspelt.
    """
    known = list(names)
    chosen: dict[str, None] = {}
    for pattern in patterns:
        match = re.compile(fnmatch.translate(pattern.replace("[", "[[]"))).match
        hits = [n for n in known if match(n) or (n.endswith("]") and match(n[: n.rfind("[")]))]
        if not hits:
            raise Error(f"No {what} matches {pattern}.{nearest(pattern, known)}")
        chosen.update(dict.fromkeys(hits))
    return list(chosen)
