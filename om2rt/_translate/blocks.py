"""Wraps code that the graph cannot hold as a callee: one call of a function, or a whole equation.

The callee gets its values in a struct and hands its results back in it, so it stays a function of
its inputs and can be sliced away or hoisted like any other node.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from om2rt._translate import tree as t
from om2rt._translate.callee import Callee
from om2rt._translate.facts import Facts, assigned, calls_in, has_effect, keys_of
from om2rt._translate.graph import PARAMETER, STATE, Node
from om2rt._translate.init_file import Key
from om2rt._translate.layout import VARIABLES, slot_text, type_of
from om2rt._translate.print_tree import (
    Printer,
    array_view,
    declaration,
    function_name,
    history_call,
)
from om2rt._translate.spelling import c_comment, c_constant, fill
from om2rt._translate.values import Array, Cell, Opaque, Pointer, Record, Token, Value

if TYPE_CHECKING:
    from om2rt._translate.emit import Emitter
    from om2rt._translate.evaluation import Evaluation

_BY_ADDRESS = 4  # parameters in an array beyond which it is not copied


class Block:
    """A callee in the making."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.facts = evaluation.facts
        self.members: list[str] = []
        self.inputs: dict[str, Node] = {}
        self.outputs: dict[str, str] = {}  # the type of each
        self.reads: set[Key] = set()
        self.rate = PARAMETER
        self.has_effect = False

    def member(self, type_: str, length: int | None = None) -> str:
        name = f"m{len(self.members)}"
        self.members.append(declaration(t.Type(type_, length=length), name))
        return name

    def in_context(self, values: Sequence[Node], first: Key | None) -> bool:
        """Whether some values are parameters that lie side by side from a slot on."""
        if not first or not first[0].endswith("_parameter") or type_of(first[0]) == "string":
            return False
        keys = [(first[0], first[1] + i) for i in range(len(values))]
        if len(keys) <= _BY_ADDRESS or [*map(self.facts.load, keys)] != list(values):
            return False
        self.reads.update(keys)
        return True

    def call(
        self, body: Callable[[], str], identity: object, calls: list[t.Call | t.FunctionName]
    ) -> list[Node]:
        """Return the call, and then its results. Blocks of one identity share their C."""
        evaluation, facts, g = self.evaluation, self.facts, self.facts.g
        externals = frozenset().union(
            *(
                [c.name]
                if isinstance(c, t.Call) and c.kind == "external"
                else facts.externals(c.name)
                for c in calls
            )
        )
        self.has_effect |= any(map(has_effect, externals))
        identity = (identity, *self.members)
        shared = evaluation.blocks.shared.get(identity)
        if shared is None:
            name, subject = facts.serial("block"), c_comment(evaluation.site.subject)

            def define(emitter: Emitter) -> str:
                emitter.need_functions(calls)
                start = f"  context *const c = w->context;\n  struct {name} *const io = data;\n"
                head = f"{subject}\nvoid {name}(om2rt_work *w, void *data)"
                return f"{head} {{\n{start}{body()}}}\n"

            members = "".join(f" {member};" for member in self.members or ["char none"])
            header = f"struct {name} {{{members} }};\nom2rt_block_body {name};"
            shared = Callee(f"struct {name} io;", "", [], [], name, header, define)
            shared.cost = 20 + 30 * len(facts.reached(calls)[0])
            evaluation.blocks.shared[identity] = shared
        inputs = tuple(self.inputs.values())
        same = (shared, inputs, *self.inputs, *self.outputs)
        callee = None if self.has_effect else evaluation.blocks.calls.get(same)
        if callee is None:
            keeps = int("string" in self.outputs.values())
            site = facts.site(evaluation.site)
            callee = evaluation.blocks.calls[same] = dataclasses.replace(
                shared,
                invoke=f"om2rt_guarded(w, {site}, {shared.name}, &io, {keeps})",
                inputs=list(self.inputs),
                outputs=list(self.outputs),
                reads=frozenset(self.reads),
                externals=externals,
            )
        node = g.guarded(callee, evaluation.guard, inputs, STATE if self.has_effect else self.rate)
        return [node, *(g.result(node, i, kind) for i, kind in enumerate(self.outputs.values()))]


@dataclasses.dataclass
class Blocks:
    """The blocks of one model, so that equal ones are made once."""

    shared: dict[object, Callee] = dataclasses.field(default_factory=dict)
    calls: dict[object, Callee] = dataclasses.field(default_factory=dict)
    not_inlined: set[object] = dataclasses.field(default_factory=set)


def has_fixed_shape(facts: Facts, type_: t.Type) -> bool:
    """Whether a type is made of numbers, strings and objects only."""
    fields = facts.program.types.records.get(type_.base)
    if fields is None:
        return type_.base in (*t.SCALARS, "void")
    return all(has_fixed_shape(facts, field) for field in fields.values())


def outline(evaluation: Evaluation, function: t.Function, arguments: list[Value]) -> Value:
    """Call a function whose results have a fixed shape."""
    block, memory = Block(evaluation), evaluation.memory
    before: list[str] = []
    after: list[str] = []
    cells: list[Cell] = []

    def given(value: Value, type_: t.Type, inner: bool) -> str:
        if isinstance(value, Node):
            if value.op == "const" and (inner or type_.pointers):
                return c_constant(value.value)
            name = block.member(value.type)
            block.inputs[name] = value
            return "io->" + name
        if isinstance(value, Record):
            fields = evaluation.program.types.records[value.name].items()
            parts = [
                f".{name} = {given(memory.read(value.fields[name]), kind, True)}"
                for name, kind in fields
                if value.fields[name].value is not None
            ]
            return f"({value.name}){{{', '.join(parts) or 0}}}"
        if isinstance(value, Array) and value.cells:
            values, element = memory.elements(value), t.C_TYPES[value.element]
            if all(node.op == "const" for node in values):
                data = f"constant_{len(before)}"
                listed = ", ".join(c_constant(node.value) for node in values)
                before.append(f"static const {element} {data}[] = {{{listed}}};")
            elif block.in_context(values, first := value.cells[0].key) and first:
                data = "&" + slot_text(first)
            else:
                data = block.member(value.element, len(values))
                block.inputs |= {f"{data}[{i}]": node for i, node in enumerate(values)}
                data = "io->" + data
            return array_view(data, value.element, value.dims)
        if isinstance(value, Array):
            return array_view("io", value.element or "real", value.dims)
        if isinstance(value, Pointer):
            local = f"out_{len(before)}"
            before.append(f"{declaration(t.Type(type_.base), local)} = {{0}};")
            taken(value.cells[0], local)
            return "&" + local
        if isinstance(value, Token) and type_.base == "work":
            return "w"
        raise Opaque

    def taken(cell: Cell, text: str) -> None:
        if isinstance(cell.value, Record):
            for name, field in cell.value.fields.items():
                taken(field, f"{text}.{name}")
            return
        if cell.type not in t.SCALARS:
            raise Opaque
        name = block.member(cell.type)
        block.outputs[name] = cell.type
        after.append(f"io->{name} = {text};")
        cells.append(cell)

    pairs = zip(arguments, function.parameters, strict=True)
    text = (
        f"{function_name(function.name)}({', '.join(given(a, p.type, False) for a, p in pairs)});"
    )
    result = evaluation.declare(function.result)
    if function.result.base != "void":
        text = f"{declaration(function.result, 'result')} = {text}"
        taken(result, "result")
    body = "".join(f"  {line}\n" for line in [*before, text, *after])
    call, *results = block.call(lambda: body, body, [t.FunctionName(function.name)])
    for cell, value in zip(cells, results, strict=True):
        memory.write(cell, value)
    if block.has_effect or not results:
        evaluation.note(call, "effect" if block.has_effect else "fault")
    return result.value


class _BlockPrinter(Printer):
    """Spells slots as members of `io`, and events as the mode of the evaluation wants them."""

    def __init__(self, evaluation: Evaluation) -> None:
        super().__init__(evaluation.facts, evaluation.site)
        self.mode = evaluation.mode
        self.places: dict[Key, tuple[str, int]] = {}

    def shared(self, expression: t.Expr) -> str:
        show = self.operand
        match expression:
            case t.Slot(area, index, extent, offset):
                array, at = self.places[area, index]
                if offset is None or offset == t.Const(0):
                    return f"{array}[{at}]"
                return f"{array}[{at} + om2rt_offset(w, {show(offset)} + 1, 1, {extent})]"
            case t.Edge(now, before):
                return f"({show(now)} && !{show(before)})" if self.mode == "event" else "0"
            case t.Relation(op, left, right, nominal, slot, _):
                if self.mode == "continuous":
                    return show(slot)
                above, below = (left, right) if op[0] == ">" else (right, left)
                operands = f"{show(above)}, {show(below)}, {show(nominal)}, {show(slot)}"
                live = f"om2rt_relation({operands}, {int('=' in op)})"
                if self.mode == "probe":
                    return live
                plain = f"({show(left)} {op} {show(right)})"
                return f"({show(slot)} = {live if self.mode == 'event' else plain})"
            case t.Latch(rounding, operand, slot):
                if self.mode in ("continuous", "probe"):
                    return show(slot)
                return f"({show(slot)} = {rounding}({show(operand)}))"
            case t.History(_, _, arguments):
                call = fill(history_call(expression, -1), map(show, arguments))
                return call if expression.only_reads else f"om2rt_require(w, {call})"
        return super().shared(expression)


def whole_equation(evaluation: Evaluation, equation: t.Equation) -> None:
    """Evaluate an equation by calling it as it stands."""
    facts, memory, mode = evaluation.facts, evaluation.memory, evaluation.mode
    body = _without_whens(equation.body) if mode in ("continuous", "probe") else equation.body
    items = list(t.walk(*body))
    written = assigned([t.Equation("", equation.site, body)])
    for item in items:
        if isinstance(item, t.Relation | t.Latch) and mode not in ("continuous", "probe"):
            written.update(keys_of(item.slot))
        elif isinstance(item, t.Unary) and item.op == "&" and isinstance(item.operand, t.Slot):
            # omc has sorted the equations, so what is still undefined can only be a result.
            written.update(key for key in keys_of(item.operand) if not evaluation.is_defined(key))

    block, printer = Block(evaluation), _BlockPrinter(evaluation)
    for keys in _regions([item for item in items if isinstance(item, t.Slot)]):
        type_ = type_of(keys[0][0])
        values = [
            facts.g.blank(type_)
            if key in written and evaluation.is_fresh(key)
            else memory.scalar(evaluation.slot(key))
            for key in keys
        ]
        if written.isdisjoint(keys) and block.in_context(values, keys[0]):
            printer.places |= {key: (f"c->{key[0]}", key[1]) for key in keys}
            continue
        name = block.member(type_, len(keys))
        for i, (key, value) in enumerate(zip(keys, values, strict=True)):
            printer.places[key] = ("io->" + name, i)
            block.inputs[f"{name}[{i}]"] = value
            if key in written:
                block.outputs[f"{name}[{i}]"] = type_
    targets = [key for key in printer.places if key in written]

    raises = [item for item in items if isinstance(item, t.Raise) and item.verdict != "fault"]
    histories = [item for item in items if isinstance(item, t.History)]
    block.rate = STATE if raises or histories else PARAMETER
    block.has_effect = not all(history.only_reads for history in histories)
    start = end = ""
    if watched := any(item.watched for item in raises):
        name = block.member("boolean")
        block.outputs[name] = "boolean"
        start, end = "  w->violated = 0;\n", f"  io->{name} = w->violated;\n"
    has_events = any(isinstance(item, t.Edge | t.Relation | t.Latch) for item in items)
    identity = (equation, mode if has_events or body is not equation.body else "", *block.reads)
    calls = list(calls_in(body))
    call, *results = block.call(lambda: start + printer.body(body) + end, identity, calls)
    for key, value in zip(targets, results, strict=False):
        memory.write(evaluation.slot(key), value)
    if watched:
        evaluation.note(call, "watched", violated=results[-1])
    if block.has_effect or not all(item.watched for item in raises):
        evaluation.note(call, "effect")
    elif not any(key[0] in VARIABLES for key in targets):
        evaluation.note(call, "fault")


def _regions(slots: list[t.Slot]) -> list[list[Key]]:
    """Return the stretches of the context that some slots cover; those that overlap are one."""
    regions: list[list[Key]] = []
    for area, index, extent in sorted({(slot.area, slot.index, slot.extent) for slot in slots}):
        if regions and regions[-1][-1] >= (area, index):
            first = regions[-1][-1][1] + 1
            regions[-1] += [(area, i) for i in range(first, index + extent)]
        else:
            regions.append([(area, index + i) for i in range(extent)])
    return regions


def _is_never(condition: t.Expr) -> bool:
    match condition:
        case t.Binary("||", left, right):
            return _is_never(left) and _is_never(right)
        case t.Binary("&&", left, right):
            return _is_never(left) or _is_never(right)
    return isinstance(condition, t.Edge | t.Slot) and t.only_at_events(condition)


def _without_whens(body: list[t.Stmt]) -> list[t.Stmt]:
    """Drop what cannot run between events. The result is the same list if there is nothing."""
    if not any(isinstance(item, t.If) and _is_never(item.condition) for item in t.walk(*body)):
        return body
    kept: list[t.Stmt] = []
    for statement in body:
        match statement:
            case t.If(condition, _, otherwise) if _is_never(condition):
                kept.append(t.Block(_without_whens(otherwise)))
            case t.If(condition, then, otherwise):
                kept.append(t.If(condition, _without_whens(then), _without_whens(otherwise)))
            case t.Loop(_, _, inner) | t.Block(inner):
                kept.append(dataclasses.replace(statement, body=_without_whens(inner)))
            case _:
                kept.append(statement)
    return kept
