"""Rules in the syntax of Make, by which compilers and build tools name a file's sources."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path


def names_in(rule: str) -> list[str]:
    """Return the target, with its colon, and then the sources."""
    words = re.findall(r"(?:\\ |\S)+", rule.replace("\\\n", " "))
    return [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words]


def rule_for(target: Path, sources: Iterable[Path]) -> str:
    """Return a rule without a recipe."""
    return " \\\n  ".join([f"{_escaped(target)}:", *map(_escaped, sources)])


def _escaped(path: Path) -> str:
    return re.sub(r"([ #])", r"\\\1", str(path)).replace("$", "$$")
