"""Executes lowered C on the graph: branches become selects, loops unroll, functions are inlined.

    if (x > 0) y = a[1]; else y = 2;      leaves      y = select(0 < x, a_1, 2)

Whatever has no such form raises `Opaque`, and is then emitted as a block of plain C.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from om2rt._translate import tree as t
from om2rt._translate.graph import HOLE, Graph, Guard, Node, literal
from om2rt._translate.init_file import Key
from om2rt._translate.program import Program
from om2rt._translate.values import (
    Array,
    Cell,
    Memory,
    Opaque,
    Pointer,
    Record,
    Text,
    Token,
    Value,
    common_type,
)

# How a statement ends, if it does not run on: "break", "continue", "return", "fault" or a label.
Exit = str | None
_Result = TypeVar("_Result")
_WORK = Token()
_LONGEST_PICK, _LONGEST_TABLE = 16, 256  # of values that change, and of constants


class Executor(ABC):
    """C's statements and expressions. A subclass says what slots, events and calls mean."""

    def __init__(self, program: Program, g: Graph) -> None:
        self.program = program
        self.g = g
        self.memory = Memory(g, self.default)
        self.guard: Guard = ()
        self.scope: dict[str, Cell] = {}
        self.fuel = 0  # statements that may still be executed
        self.in_when = 0
        self.site = t.Site("")
        self._methods: dict[type, Callable[[Any], Any]] = {
            kind: getattr(self, "_" + kind.__name__, self._opaque)
            for base in (t.Expr, t.Stmt)
            for kind in base.__subclasses__()
        }

    @abstractmethod
    def default(self, key: Key) -> Node:
        """Return the value of a slot that has not been written."""

    @abstractmethod
    def slot(self, key: Key) -> Cell:
        """Return the cell of a slot."""

    @abstractmethod
    def announce(self, statement: t.Raise, message: Text) -> None:
        """Note a message that is due wherever the present guard holds."""

    @abstractmethod
    def check(self, failing: Node, message: Text, value: Node | None = None) -> None:
        """Note a fault. If it belongs to a value, it matters only where that is needed."""

    @abstractmethod
    def call(self, call: t.Call) -> Value:
        """Call a function of the model or of omc's runtime."""

    def run(self, body: Sequence[t.Stmt]) -> Exit:
        """Execute statements."""
        self.fuel -= len(body) + 1
        if self.fuel < 0:
            raise Opaque
        exit_: Exit = None
        for statement in body:
            if exit_ is None:
                exit_ = self._methods[type(statement)](statement)
            elif isinstance(statement, t.Label) and statement.name == exit_:
                exit_ = None
        return exit_

    def value(self, expression: t.Expr) -> Value:
        result: Value = self._methods[type(expression)](expression)
        return result

    def node(self, expression: t.Expr, type_: str = "") -> Node:
        result = self._methods[type(expression)](expression)
        if type(result) is not Node:
            raise Opaque
        return self.g.convert(result, type_) if type_ else result

    def declare(self, type_: t.Type) -> Cell:
        """Return a new variable."""
        if type_.length is not None:
            raise Opaque
        if type_.pointers:
            return self.memory.new("pointer")
        fields = self.program.types.records.get(type_.base)
        if fields is None:
            return self.memory.new("integer" if type_.base == "int" else type_.base)
        record = Record(type_.base, {name: self.declare(kind) for name, kind in fields.items()})
        return self.memory.new(type_.base, record)

    def element(self, cells: Sequence[Cell], index: Node) -> Node:
        """Read one of some cells, by an index from 0 that is known to be in range."""
        if index.op == "const" and 0 <= index.value < len(cells):
            return self.memory.scalar(cells[index.value])
        if not 0 < len(cells) <= _LONGEST_TABLE:
            raise Opaque
        values = [self.memory.scalar(cell) for cell in cells]
        if len(values) > _LONGEST_PICK and any(value.op != "const" for value in values):
            raise Opaque
        return self.g.pick(index, values)

    def check_subscript(self, subscript: Node, size: int) -> None:
        g = self.g
        low, high = g.compare("<", subscript, g.const(1)), g.compare(">", subscript, g.const(size))
        text = Text(f"the subscript %lld is outside 1 to {size}", (subscript,))
        self.check(g.or_(low, high), text)

    def _opaque(self, _: object) -> None:
        raise Opaque

    # Statements

    def _Declare(self, statement: t.Declare) -> Exit:
        cell = self.scope[statement.name] = self.declare(statement.type)
        if statement.value is not None:
            self.memory.write(cell, self.value(statement.value))
        return None

    def _Do(self, statement: t.Do) -> Exit:
        self.value(statement.expression)
        return None

    def _Block(self, statement: t.Block) -> Exit:
        return self._nested(statement.body)

    def _nested(self, body: Sequence[t.Stmt]) -> Exit:
        scope = self.scope
        hidden = {s.name: scope[s.name] for s in body if type(s) is t.Declare and s.name in scope}
        exit_ = self.run(body)
        scope.update(hidden)
        return exit_

    def _truth(self, expression: t.Expr) -> Node:
        value = self.value(expression)
        if isinstance(value, Pointer):
            return self.g.true
        if not isinstance(value, Node) or value.type in ("string", "object"):
            raise Opaque
        condition = self.g.convert(value, "boolean")
        plain, positive = literal((condition, True))
        for known, wanted in self.guard:
            if known is plain:
                return self.g.const(wanted == positive)
        return condition

    def _branch(
        self, condition: Node, wanted: bool, action: Callable[[], _Result]
    ) -> tuple[_Result, dict[Cell, Value]]:
        guard = self.guard
        self.guard = (*guard, literal((condition, wanted)))
        self.memory.begin()
        try:
            result = action()
        finally:
            writes = self.memory.undo()
            self.guard = guard
        return result, writes

    def _If(self, statement: t.If) -> Exit:
        condition = self._truth(statement.condition)
        if condition.op == "const":
            return self._nested(statement.then if condition.value else statement.otherwise)
        when = t.only_at_events(statement.condition)
        self.in_when += when
        try:
            first, then = self._branch(condition, True, lambda: self._nested(statement.then))
        finally:
            self.in_when -= when
        second, other = self._branch(condition, False, lambda: self._nested(statement.otherwise))
        if first == "fault" or second == "fault":
            self.memory.redo(other if first == "fault" else then)
            return second if first == "fault" else first
        if first != second:
            raise Opaque
        self.memory.merge(condition, then, other)
        return first

    def _Loop(self, statement: t.Loop) -> Exit:
        while (condition := self._truth(statement.condition)) is self.g.true:
            exit_ = self._nested(statement.body)
            if exit_ not in (None, "continue"):
                return None if exit_ == "break" else exit_
            if statement.step is not None:
                self.value(statement.step)
        if condition is not self.g.false:
            raise Opaque
        return None

    def _Jump(self, statement: t.Jump) -> Exit:
        return statement.label or statement.kind

    def _Label(self, _: t.Label) -> Exit:
        return None

    def _Return(self, statement: t.Return) -> Exit:
        if statement.value is not None:
            self.memory.write(self.scope["return"], self.value(statement.value))
        return "return"

    def _Raise(self, statement: t.Raise) -> Exit:
        pieces = t.split_format(statement.format)
        form, values = pieces[0], list[Node]()
        for argument, conversion, after in zip(
            statement.arguments, pieces[1::2], pieces[2::2], strict=True
        ):
            value = self.value(argument)
            part = as_text(value) if conversion == "%s" else Text(conversion, (as_node(value),))
            form += part.format + after
            values += part.values
        self.announce(statement, Text(form, tuple(values)))
        return "fault" if statement.verdict == "fault" else None

    # Expressions

    def place(self, expression: t.Expr) -> Cell:
        """Return the cell that an lvalue stands for."""
        match expression:
            case t.Name(name) if name in self.scope:
                return self.scope[name]
            case t.Slot(area, index, extent, offset):
                shift = as_int(self.node(offset)) if offset else 0
                if 0 <= shift < extent:
                    return self.slot((area, index + shift))
            case t.Member(record, name):
                value = self.value(record)
                if isinstance(value, Record):
                    return value.fields[name]
            case t.Unary("*", operand):
                return as_cell(self.value(operand))
            case t.Call("runtime", name, arguments) if "_get" in name:
                cells, position = self.subscripted(name, [self.value(a) for a in arguments])
                if 0 <= as_int(position) < len(cells):
                    return cells[as_int(position)]
        raise Opaque

    def subscripted(self, name: str, arguments: list[Value]) -> tuple[list[Cell], Node]:
        """Return the cells and the position that one of omc's getters means."""
        g, array = self.g, as_array(arguments[0])
        if "_array_get" in name:
            subscripts = [g.convert(as_node(value), "integer") for value in arguments[2:]]
        else:
            subscripts = [g.add(as_node(value), g.const(1)) for value in arguments[1:]]
        dims = (len(array.cells),) if name.endswith("_get") and "array" not in name else array.dims
        if len(subscripts) != len(dims):
            raise Opaque
        index = g.const(0)
        for subscript, size in zip(subscripts, dims, strict=True):
            if subscript.op != "const" or not 0 < subscript.value <= size:
                self.check_subscript(subscript, size)
            index = g.add(g.mul(index, g.const(size)), g.sub(subscript, g.const(1)))
        return array.cells, index

    def _Const(self, expression: t.Const) -> Value:
        return self.g.const(expression.value)

    def _Verbatim(self, expression: t.Verbatim) -> Value:
        return Token(expression.text)

    def _Name(self, expression: t.Name) -> Value:
        cell = self.scope.get(expression.name)
        if cell is None:
            return _WORK
        if cell.value is None and cell.type in t.SCALARS:
            return self.g.blank(cell.type)
        return self.memory.read(cell)

    def _Slot(self, slot: t.Slot) -> Value:
        if slot.offset is None:
            return self.memory.read(self.slot((slot.area, slot.index)))
        offset = self.node(slot.offset, "integer")
        if offset.op == "const" and 0 <= offset.value < slot.extent:
            return self.memory.read(self.slot((slot.area, slot.index + offset.value)))
        self.check_subscript(self.g.add(offset, self.g.const(1)), slot.extent)
        return self.element(self._cells(slot), offset)

    def _cells(self, slot: t.Slot) -> list[Cell]:
        return [self.slot((slot.area, slot.index + i)) for i in range(slot.extent)]

    def _ArrayLiteral(self, array: t.ArrayLiteral) -> Value:
        self.fuel -= len(array.values) // 8
        values = [self.g.const(value, array.element) for value in array.values]
        return self.memory.array(array.element, array.dims, values)

    def _Unary(self, expression: t.Unary) -> Value:
        op, operand, g = expression.op, expression.operand, self.g
        if op == "-":
            value = self.node(operand)
            return g.neg(value if value.type == "real" else g.convert(value, "integer"))
        if op == "!":
            return g.not_(self._truth(operand))
        if op == "&":
            if isinstance(operand, t.Slot) and operand.offset == t.Const(0):
                return Pointer(self._cells(operand))
            return Pointer([self.place(operand)])
        if op == "*":
            return self.memory.read(as_cell(self.value(operand)))
        if op == "~":
            raise Opaque
        cell = self.place(operand)
        old = self.memory.scalar(cell)
        self.memory.write(cell, g.add(old, g.const(1 if "+" in op else -1, old.type)))
        return old if op[0] == "p" else cell.value

    def _Binary(self, expression: t.Binary) -> Value:
        op, g = expression.op, self.g
        if op == ",":
            self.value(expression.left)
            return self.value(expression.right)
        if op in ("&&", "||"):
            left, wanted = self._truth(expression.left), op == "&&"
            if left.op == "const":
                return self._truth(expression.right) if left.value == wanted else left
            right, writes = self._branch(left, wanted, lambda: self._truth(expression.right))
            self.memory.merge(left if wanted else g.not_(left), writes, {})
            return g.and_(left, right) if wanted else g.or_(left, right)
        a, b = self.node(expression.left), self.node(expression.right)
        if a.type != "real" or b.type != "real":
            type_ = common_type(a, b)
            if type_ in ("string", "object"):
                raise Opaque
            if type_ == "boolean" and op not in ("==", "!="):
                type_ = "integer"
            a, b = g.convert(a, type_), g.convert(b, type_)
        if op in ("+", "-", "*"):
            return g.mul(a, b) if op == "*" else g.add(a, b) if op == "+" else g.sub(a, b)
        if op in ("<", "<=", ">", ">=", "==", "!="):
            return g.compare(op, a, b)
        if op == "/":
            return g.div(a, b) if a.type == "real" else self.quotient(a, b)
        if op == "%":
            return g.sub(a, g.mul(self.quotient(a, b), b))
        raise Opaque

    def quotient(self, a: Node, b: Node) -> Node:
        """Divide integers toward zero, without the processor's trap."""
        if a.op == b.op == "const" and b.value:
            size = abs(a.value) // abs(b.value)
            return self.g.const(size if (a.value < 0) == (b.value < 0) else -size)
        return self.g.text(f"om2rt_integer_div({HOLE}, {HOLE}).quot", "integer", a, b)

    def _Choice(self, expression: t.Choice) -> Value:
        condition = self._truth(expression.condition)
        if condition.op == "const":
            return self.value(expression.then if condition.value else expression.otherwise)
        a, then = self._branch(condition, True, lambda: self.value(expression.then))
        b, otherwise = self._branch(condition, False, lambda: self.value(expression.otherwise))
        self.memory.merge(condition, then, otherwise)
        return self.memory.read(self.memory.new("", self.memory.choose(condition, a, b)))

    def _Cast(self, expression: t.Cast) -> Value:
        value, type_ = self.value(expression.operand), expression.type
        if type_.base == "box":
            raise Opaque
        if isinstance(value, Node) and not type_.pointers:
            return self.g.convert(value, "integer" if type_.base == "int" else type_.base)
        return value

    def _Member(self, expression: t.Member) -> Value:
        owner, name = self.value(expression.record), expression.name
        if isinstance(owner, Record):
            cell = owner.fields[name]
            return self.memory.scalar(cell) if cell.type in t.SCALARS else self.memory.read(cell)
        if name == "quot":
            return owner
        if name == "ndims":
            return self.g.const(0 if owner is None else len(as_array(owner).dims))
        raise Opaque

    def _Assign(self, expression: t.Assign) -> Value:
        value, target = self.value(expression.value), expression.target
        if isinstance(target, t.Member) and target.name == "ndims":
            self.memory.write(self.place(target.record), None)
            return value
        cell = self.place(target)
        self.memory.write(cell, value)
        return cell.value

    def _Call(self, call: t.Call) -> Value:
        if call.kind == "maths":
            return self.g.maths(call.name, *[self.node(a, "real") for a in call.arguments])
        return self.call(call)


def as_node(value: Value) -> Node:
    if not isinstance(value, Node):
        raise Opaque
    return value


def as_int(value: Value) -> int:
    if not isinstance(value, Node) or value.op != "const" or value.type == "string":
        raise Opaque
    return int(value.value)


def as_cell(value: Value) -> Cell:
    if not isinstance(value, Pointer):
        raise Opaque
    return value.cells[0]


def as_array(value: Value) -> Array:
    """Return an array, or the one that a pointer points to."""
    if isinstance(value, Pointer):
        value = value.cells[0].value
    if not isinstance(value, Array):
        raise Opaque
    return value


def as_text(value: Value) -> Text:
    if isinstance(value, Text):
        return value
    node = as_node(value)
    if node.type != "string":
        raise Opaque
    return Text(node.value.replace("%", "%%"), ()) if node.op == "const" else Text("%s", (node,))
