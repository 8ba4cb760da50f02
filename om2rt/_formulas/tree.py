"""The tree of a formula. Each part knows where in the text it begins."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from om2rt._errors import Error


@dataclass(frozen=True)
class Number:
    at: int = field(compare=False)
    value: float
    unit: str = ""  # as in 80'km/h'; `value` is the 80


@dataclass(frozen=True)
class Truth:
    at: int = field(compare=False)
    value: bool


@dataclass(frozen=True)
class Text:
    at: int = field(compare=False)
    value: str


@dataclass(frozen=True)
class Name:
    """A variable, spelt as a model's description does: a.b[1,2].c, or der(x)."""

    at: int = field(compare=False)
    name: str


@dataclass(frozen=True)
class Operation:
    """+ - * / ^, a relation, and or or, with two operands; not or neg, with one; if, with three."""

    at: int = field(compare=False)
    operator: str
    operands: tuple[Part, ...]


@dataclass(frozen=True)
class Call:
    at: int = field(compare=False)
    name: str
    operands: tuple[Part, ...]


Part = Number | Truth | Text | Name | Operation | Call

RELATIONS = ("<", "<=", ">", ">=", "==", "<>")


class FormulaError(Error):
    """A fault in a formula. Its text shows the place, and `column` counts from 1."""

    def __init__(self, problem: str, text: str = "", at: int = 0) -> None:
        first = max(0, at - 50)
        shown = "".join(c if c.isprintable() else " " for c in text[first : at + 30])
        before, after = "..." * (first > 0), "..." * (at + 30 < len(text))
        caret = " " * (len(before) + at - first) + "^"
        super().__init__(f"Column {at + 1}: {problem}\n    {before}{shown}{after}\n    {caret}")
        self.column = at + 1
        self._parts = (problem, text, at)

    def __reduce__(self) -> tuple[object, ...]:
        return FormulaError, self._parts


@dataclass(frozen=True)
class Formula:
    text: str
    root: Part

    def error(self, part: Part, problem: str) -> FormulaError:
        """Return an error that points at one of its parts."""
        return FormulaError(problem, self.text, part.at)

    def parts(self) -> Iterator[Part]:
        """Go through all of its parts, each before its operands."""
        return walk(self.root)

    def names(self) -> list[str]:
        """Return the variables that it uses, once each."""
        return list({part.name: None for part in self.parts() if isinstance(part, Name)})


def walk(root: Part) -> Iterator[Part]:
    """Go through a part and all that is in it."""
    pending = [root]
    while pending:
        part = pending.pop()
        yield part
        if isinstance(part, Operation | Call):
            pending += reversed(part.operands)
