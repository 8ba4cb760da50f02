"""The terms in which the elements of a config are described."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

# A "duration" is a positive time. A "count" is a whole number in a range.
Kind = Literal[
    "text", "name", "path", "time", "duration", "number", "count", "flag", "choice", "unit"
]


@dataclass(frozen=True)
class Attribute:
    kind: Kind
    meaning: str
    default: str | None = None
    required: bool = False
    choices: tuple[str, ...] = ()
    limits: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Tag:
    meaning: str
    attributes: Mapping[str, Attribute]
    children: tuple[str, ...] = ()
    one_of: tuple[str, ...] = ()  # attributes, of which it needs one and takes no more


def choice(meaning: str, *choices: str, required: bool = False) -> Attribute:
    """The first choice is the default."""
    return Attribute("choice", meaning, None if required else choices[0], required, choices)


def count(
    meaning: str, low: int, high: int, default: int | None = None, required: bool = False
) -> Attribute:
    text = None if default is None else str(default)
    return Attribute("count", meaning, text, required, limits=(low, high))


def needed(kind: Kind, meaning: str) -> Attribute:
    return Attribute(kind, meaning, required=True)
