"""The statements and expressions that omc's C is lowered to.

Nothing here refers to omc's data structures: every shared value is a `Slot` of the context.
"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from om2rt._description import Scalar


@dataclass(frozen=True, slots=True)
class Type:
    """A C type. The base is a key of `C_TYPES`, the name of a record, or "function"."""

    base: str
    pointers: int = 0
    length: int | None = None  # of a C array
    signature: tuple[Type, ...] = ()  # of a function: its result, then its parameters


C_TYPES = {
    "real": "double",
    "integer": "om2rt_integer",
    "boolean": "om2rt_boolean",
    "string": "om2rt_string",
    "object": "void *",
    "box": "om2rt_box",
    "array": "om2rt_array",
    "subscripts": "om2rt_index_spec",
    "work": "om2rt_work",
    "int": "int",
    "char": "const char",
    "void": "void",
}
SCALARS = ("real", "integer", "boolean", "string", "object")


@dataclass(frozen=True, slots=True)
class Site:
    """A place in the model that a message can name."""

    subject: str
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return self.subject + (f" ({self.file}:{self.line})" if self.file else "")


class Item:
    """An expression or a statement."""

    __slots__ = ()


class Expr(Item):
    """An expression."""

    __slots__ = ()


class Stmt(Item):
    """A statement."""

    __slots__ = ()


@dataclass(slots=True)
class Const(Expr):
    value: Scalar


@dataclass(slots=True)
class Verbatim(Expr):
    """A character constant, which only the support library reads."""

    text: str


@dataclass(slots=True)
class Name(Expr):
    """A local variable, or `w`."""

    name: str


@dataclass(slots=True)
class FunctionName(Expr):
    """A generated function as a value."""

    name: str


@dataclass(slots=True)
class Slot(Expr):
    """A value of the context; with an offset, one of the `extent` values from `index` on."""

    area: str
    index: int = 0
    extent: int = 1
    offset: Expr | None = None


@dataclass(slots=True)
class ArrayLiteral(Expr):
    name: str
    element: str
    dims: tuple[int, ...]
    values: tuple[Scalar, ...]


@dataclass(slots=True)
class Unary(Expr):
    """One of - ! ~ & *, or ++ and -- with "p" in front if they follow their operand."""

    op: str
    operand: Expr


@dataclass(slots=True)
class Binary(Expr):
    op: str
    left: Expr
    right: Expr


@dataclass(slots=True)
class Choice(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(slots=True)
class Cast(Expr):
    type: Type
    operand: Expr


@dataclass(slots=True)
class SizeOf(Expr):
    type: Type


@dataclass(slots=True)
class Member(Expr):
    record: Expr
    name: str


@dataclass(slots=True)
class Index(Expr):
    array: Expr
    index: Expr


@dataclass(slots=True)
class Items(Expr):
    """The initialiser of a C array."""

    items: list[Expr]


@dataclass(slots=True)
class Assign(Expr):
    target: Expr
    value: Expr


@dataclass(slots=True)
class Call(Expr):
    """A call of a generated function, of mathematics, of omc's runtime or of external C."""

    kind: Literal["function", "maths", "runtime", "external"]
    name: str
    arguments: list[Expr]


@dataclass(slots=True)
class IndirectCall(Expr):
    function: Expr
    arguments: list[Expr]


@dataclass(slots=True)
class Divide(Expr):
    """A division that fails on a zero divisor."""

    left: Expr
    right: Expr
    divisor: str  # in Modelica
    site: Site


@dataclass(slots=True)
class Edge(Expr):
    """True only in the pass of an event in which a Boolean turns true."""

    now: Slot
    before: Slot


@dataclass(slots=True)
class Relation(Expr):
    """A comparison that changes only at events. A probe looks at the operands at any time."""

    op: str
    left: Expr
    right: Expr
    nominal: Expr
    slot: Slot
    probe: bool


@dataclass(slots=True)
class Latch(Expr):
    """floor, ceil or trunc, changing only at events."""

    rounding: str
    operand: Expr
    slot: Slot


@dataclass(slots=True)
class History(Expr):
    """An operation on the past of a delay or a spatialDistribution."""

    operation: str
    index: int
    arguments: list[Expr]

    @property
    def only_reads(self) -> bool:
        return self.operation.startswith(("delayed", "transported"))


@dataclass(slots=True)
class Declare(Stmt):
    type: Type
    name: str
    value: Expr | None = None


@dataclass(slots=True)
class Do(Stmt):
    expression: Expr


@dataclass(slots=True)
class Block(Stmt):
    body: list[Stmt]


@dataclass(slots=True)
class If(Stmt):
    condition: Expr
    then: list[Stmt]
    otherwise: list[Stmt]


@dataclass(slots=True)
class Loop(Stmt):
    condition: Expr
    step: Expr | None
    body: list[Stmt]


@dataclass(slots=True)
class Jump(Stmt):
    """break, continue, or a goto when there is a label."""

    kind: Literal["break", "continue", "goto"]
    label: str = ""


@dataclass(slots=True)
class Label(Stmt):
    name: str


@dataclass(slots=True)
class Return(Stmt):
    value: Expr | None


Verdict = Literal["fault", "warn", "reject", "terminate"]


@dataclass(slots=True)
class Raise(Stmt):
    """A fault ends the evaluation; the other verdicts are those of support/report.h."""

    verdict: Verdict
    watched: bool
    site: Site
    format: str  # for printf; each argument is a double, a long long or a string
    arguments: list[Expr]


@dataclass(slots=True)
class Run(Stmt):
    """A call of one of omc's equations or lists of equations."""

    name: str


@dataclass(eq=False)
class Equation:
    """Statements that omc sorted as one unit."""

    name: str
    site: Site
    body: list[Stmt]


@dataclass(eq=False)
class System:
    """An algebraic loop. Its steps read the area "unknown" and write the area "residual"."""

    number: int
    site: Site
    linear: bool
    unknowns: list[Slot]
    steps: list[Equation | System] = field(default_factory=list)


@dataclass(eq=False)
class Function:
    """A Modelica function, or a helper for records or function arguments."""

    name: str
    site: Site
    result: Type
    parameters: list[Declare]
    body: list[Stmt]


_FIELDS: dict[type, tuple[str, ...]] = {}


def walk(*roots: Item) -> Iterator[Item]:
    """Yield the roots and all that is inside them, in the order of the text."""
    stack = list(reversed(roots))
    while stack:
        item = stack.pop()
        yield item
        names = _FIELDS.get(type(item))
        if names is None:
            fields = dataclasses.fields(item)  # type: ignore[arg-type]
            names = _FIELDS[type(item)] = tuple(f.name for f in reversed(fields))
        for name in names:
            value = getattr(item, name)
            if isinstance(value, Item):
                stack.append(value)
            elif isinstance(value, list):
                stack.extend(reversed(value))


def only_at_events(condition: Expr) -> bool:
    """Whether a condition is that of a `when`."""
    return any(
        isinstance(item, Edge)
        or (isinstance(item, Slot) and item.area in ("initial", "terminal", "sample"))
        for item in walk(condition)
    )


def split_format(form: str) -> list[str]:
    """Return the text of a `Raise` format and its conversions, in turns."""
    pieces = re.split(r"(%%|%[-+ #0-9.l]*[a-zA-Z])", form)
    joined = pieces[:1]
    for conversion, after in zip(pieces[1::2], pieces[2::2], strict=True):
        if conversion == "%%":
            joined[-1] += conversion + after
        else:
            joined += [conversion, after]
    return joined
