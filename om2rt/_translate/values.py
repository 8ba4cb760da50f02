"""What C's variables hold while an equation is executed on the graph, and how that is undone."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from om2rt._translate.graph import Graph, Node
from om2rt._translate.init_file import Key


class Opaque(Exception):
    """Code whose course or shapes only show at run time. It is emitted as it stands."""


class Cell:
    """A variable, an element or a field. That of a slot has a key, and no value until written."""

    __slots__ = ("born", "key", "type", "value")

    def __init__(self, type_: str, value: Value, born: int, key: Key | None = None) -> None:
        self.type = type_  # a scalar type, or anything else for no conversion
        self.value = value
        self.born = born
        self.key = key


@dataclass(eq=False, slots=True)
class Array:
    """Copies share their cells, as they share their elements in C."""

    element: str
    dims: tuple[int, ...]
    cells: list[Cell]
    flexible: bool = False


@dataclass(eq=False, slots=True)
class Record:
    name: str
    fields: dict[str, Cell]


@dataclass(eq=False, slots=True)
class Pointer:
    cells: list[Cell]


@dataclass(eq=False, slots=True)
class Text:
    """A string that is only put together if a message needs it: a printf format and its values."""

    format: str
    values: tuple[Node, ...]


@dataclass(eq=False, slots=True)
class Token:
    """A value that is only passed along, such as `w` or the subscripts of a slice."""

    content: object = None


Value = Node | Array | Record | Pointer | Text | Token | None
UNUSABLE = Token()  # what two branches left, where no select can stand for both


class Memory:
    """Writes cells, and keeps a journal so that a branch or an attempt can be taken back."""

    def __init__(self, g: Graph, default: Callable[[Key], Node]) -> None:
        self._g = g
        self._default = default
        self._clock = 1
        self._journals: list[tuple[int, dict[Cell, Value]]] = [(0, {})]

    def new(self, type_: str, value: Value = None) -> Cell:
        return Cell(type_, value, self._clock)

    def array(self, element: str, dims: tuple[int, ...], values: list[Node]) -> Array:
        clock, convert = self._clock, self._g.convert
        return Array(element, dims, [Cell(element, convert(v, element), clock) for v in values])

    def read(self, cell: Cell) -> Value:
        value = cell.value
        if value is None and cell.key:
            return self._default(cell.key)
        if value is UNUSABLE:
            raise Opaque
        return value

    def scalar(self, cell: Cell) -> Node:
        value = self.read(cell)
        if value is None:
            return self._g.blank(cell.type)
        if not isinstance(value, Node):
            raise Opaque
        return value

    def elements(self, array: Array) -> list[Node]:
        return [self.scalar(cell) for cell in array.cells]

    def write(self, cell: Cell, value: Value) -> None:
        """Assign as C does: with a conversion, and field by field for a record."""
        if isinstance(value, Node):
            if value.type != cell.type:
                value = self._g.convert(value, cell.type)
        elif isinstance(value, Record):
            if not isinstance(cell.value, Record):
                raise Opaque
            for name, field in value.fields.items():
                self.write(cell.value.fields[name], field.value)
            return
        elif cell.key:
            raise Opaque
        self.put(cell, value)

    def put(self, cell: Cell, value: Value) -> None:
        began, journal = self._journals[-1]
        if cell.born < began and cell not in journal:
            journal[cell] = cell.value
        cell.value = value

    def begin(self) -> None:
        """Start a journal. Cells that are made from here on need no entry in it."""
        self._clock += 1
        self._journals.append((self._clock, {}))

    def undo(self) -> dict[Cell, Value]:
        """Take back all writes since `begin`, and return them."""
        journal = self._journals.pop()[1]
        for cell, old in journal.items():
            journal[cell], cell.value = cell.value, old
        return journal

    def redo(self, writes: dict[Cell, Value]) -> None:
        for cell, value in writes.items():
            self.put(cell, value)

    def merge(self, condition: Node, then: dict[Cell, Value], otherwise: dict[Cell, Value]) -> None:
        """Apply the writes of both branches of a choice."""
        for cell in {**then, **otherwise}:
            a, b = then.get(cell, cell.value), otherwise.get(cell, cell.value)
            if cell.key:
                a, b = (self._default(cell.key) if side is None else side for side in (a, b))
            self.put(cell, self.choose(condition, a, b))

    def choose(self, condition: Node, a: Value, b: Value) -> Value:
        """Return the value that is `a` or `b`, as the condition says."""
        if a is b or b is None:
            return a
        if a is None:
            return b
        if isinstance(a, Node) and isinstance(b, Node):
            type_ = common_type(a, b)
            return self._g.select(condition, self._g.convert(a, type_), self._g.convert(b, type_))
        if isinstance(a, Array) and isinstance(b, Array) and a.dims == b.dims:
            pairs = zip(self.elements(a), self.elements(b), strict=True)
            return self.array(a.element, a.dims, [self._g.select(condition, *p) for p in pairs])
        if isinstance(a, Record) and isinstance(b, Record):
            fields = {
                name: self.new(cell.type, self.choose(condition, cell.value, b.fields[name].value))
                for name, cell in a.fields.items()
            }
            return Record(a.name, fields)
        return UNUSABLE


def common_type(a: Node, b: Node) -> str:
    """Return the type in which C would combine two values."""
    if a.type == b.type:
        return a.type
    if not {a.type, b.type} <= {"real", "integer", "boolean"}:
        raise Opaque
    return "real" if "real" in (a.type, b.type) else "integer"
