"""Evaluates a model's equations on the graph, in one of the modes in which a simulator needs them.

bind        bound parameters and attributes
initial     the initial equations: relations are plain comparisons
continuous  between events: relations and discrete variables hold still, and no `when` fires
probe       as continuous, but a relation gives its distance from changing
event       one pass of the event iteration
clock       the equations of a clock that ticks
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from om2rt._translate import blocks, loops
from om2rt._translate import tree as t
from om2rt._translate.events import Events, Operands
from om2rt._translate.execute import Executor
from om2rt._translate.execute_runtime import Runtime
from om2rt._translate.facts import Facts
from om2rt._translate.graph import DISCRETE, PARAMETER, STATE, SWITCH, TIME, Act, Node
from om2rt._translate.init_file import Key
from om2rt._translate.layout import PASSING, VARIABLES, type_of
from om2rt._translate.print_tree import history_call
from om2rt._translate.program import Step
from om2rt._translate.spelling import message_arguments
from om2rt._translate.values import Array, Cell, Opaque, Record, Text, Value

Mode = Literal["bind", "initial", "continuous", "probe", "event", "clock"]
Kind = Literal["fault", "effect", "watched"]

# In statements executed: for an equation, for a function that can be called instead, and for one
# that cannot or whose arguments are constants.
_FUEL, _SMALL_FUNCTION, _LARGE_FUNCTION = 200_000, 300, 10_000
_MOST_SPENT = 40_000  # on one call and all below it, whether they are inlined in the end or not
_DEEPEST = 24  # calls within calls


@dataclass(eq=False)
class Effect:
    """An act or a call that matters for more than its results.

    A "fault" is a check of what its owners are computed from, an "effect" changes something, and
    a "watched" one is an `assert` or `terminate` that an indicator has to look out for.
    """

    node: Node
    kind: Kind
    in_when: bool
    owners: list[Node] = field(default_factory=list)
    violated: Node | None = None


@dataclass
class Shared:
    """What the evaluations of one model have in common."""

    facts: Facts
    events: Events
    blocks: blocks.Blocks
    loops: loops.Loops


class Evaluation(Executor):
    """The value of each slot, and the effects, after the steps that have been run."""

    def __init__(self, shared: Shared, mode: Mode) -> None:
        self.facts, self.events = shared.facts, shared.events
        self.blocks, self.loops = shared.blocks, shared.loops
        super().__init__(self.facts.program, self.facts.g)
        self.mode = mode
        self.cells: dict[Key, Cell] = {}
        self.effects: list[Effect] = []
        self.switches: dict[Key, tuple[Node, Node]] = {}  # in a loop: held still, and live
        self.decided: set[Key] = set()  # relations that a loop has set
        self._met: dict[Key, Operands] = {}  # each relation as its equation has it
        self.results: list[Node] = []  # of all equations
        self.in_loop = False
        self.defined: set[Key] = set()  # in the context, by an earlier step of a start routine
        self.watch_asserts = True
        self._calls: list[str] = []  # that are being inlined
        self._spent = 0

    def slot(self, key: Key) -> Cell:
        cell = self.cells.get(key)
        if cell is None:
            cell = self.cells[key] = Cell(type_of(key[0]), None, -1, key)
        return cell

    def get(self, key: Key) -> Node:
        return self.memory.scalar(self.slot(key))

    def written(self) -> dict[Key, Node]:
        """Return the slots of the context that the steps have written."""
        return {
            key: cell.value
            for key, cell in self.cells.items()
            if isinstance(cell.value, Node) and key[0] not in PASSING
        }

    def default(self, key: Key) -> Node:
        area, mode, g, facts = key[0], self.mode, self.g, self.facts
        starting = mode in ("bind", "initial")
        if area in VARIABLES and not starting:
            if facts.is_state(key):
                return g.given(f"x[{key[1]}]", "real", STATE)
            held = key in facts.discrete and mode in ("event", "clock")
            if not (held or key in facts.inputs or key in facts.bound):
                key = (area + "_pre", key[1])
        elif area == "time":
            return g.given("t", "real", TIME)
        elif area == "lambda" and mode != "initial":
            return g.one
        elif area in ("initial", "terminal", "sample") and mode != "event":
            return g.const(starting and area == "initial")
        elif area in PASSING or area in ("iterate", "clock_fired"):
            return g.blank(type_of(area))
        return facts.load(key)

    def is_defined(self, key: Key) -> bool:
        """Whether a slot has its value from an earlier step, or from outside."""
        if self.slot(key).value is not None or key in self.defined or key in self.facts.known:
            return True
        if self.mode in ("bind", "initial"):
            return key in self.facts.inputs
        outside = key in self.facts.inputs or key in self.facts.bound or self.facts.is_state(key)
        return outside or key[0] not in VARIABLES

    def is_fresh(self, key: Key) -> bool:
        """Whether a slot has no earlier value that an equation for it could keep."""
        running = self.mode in ("continuous", "probe", "event")
        return running and not self.is_defined(key) and key not in self.facts.discrete

    def steps(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if isinstance(step, t.System):
                loops.solve(self, step)
            else:
                self._equation(step)

    def _equation(self, equation: t.Equation) -> None:
        first, memory = len(self.effects), self.memory
        self.site, self.scope, self.fuel = equation.site, {"return": memory.new("")}, _FUEL
        memory.begin()
        try:
            if "straighten" in self.facts.without and not self._needs_graph(equation):
                raise Opaque
            self.run(equation.body)
        except Opaque:
            memory.undo()
            del self.effects[first:]
            memory.begin()
            blocks.whole_equation(self, equation)
        writes = memory.undo()
        results = [v for cell, v in writes.items() if cell.key and isinstance(v, Node)]
        for effect in self.effects[first:]:
            effect.owners = effect.owners or results
        for cell, value in writes.items():
            if cell.key and isinstance(value, Node):
                memory.put(cell, self.settled(cell.key, value))

    def _needs_graph(self, equation: t.Equation) -> bool:
        events = (t.Relation, t.Latch, t.History)
        return self.in_loop or any(isinstance(item, events) for item in t.walk(*equation.body))

    def settled(self, key: Key, value: Node) -> Node:
        """Note where a value comes from. Between events, a discrete one is simply read."""
        if key[0] != "crossing":
            self.results.append(value)
        if key[0] in VARIABLES and value.args:
            self.facts.names.setdefault(value, key)
            self.facts.origins.setdefault(value, self.site)
        if self.mode == "continuous" and value.rate == DISCRETE and key in self.facts.discrete:
            return self.default(key)
        return value

    # Effects

    def note(
        self, node: Node, kind: Kind, owner: Node | None = None, violated: Node | None = None
    ) -> None:
        if node is not self.g.nothing:
            owners = [owner] if owner else []
            self.effects.append(Effect(node, kind, self.in_when > 0, owners, violated))

    def check(self, failing: Node, message: Text, value: Node | None = None) -> None:
        if failing is not self.g.false:
            self._fault((*self.guard, (failing, True)), self.site, message, value)

    def _fault(
        self, guard: tuple[tuple[Node, bool], ...], site: t.Site, text: Text, owner: Node | None
    ) -> None:
        if site != self.site and self._calls:
            place = site if site.file else self.site
            site = t.Site(f"{site.subject}, for {self.site.subject}", place.file, place.line)
        call = f"return om2rt_fault(w, {self.facts.site(site)}, {message_arguments(text.format)});"
        self.note(self.g.guarded(Act(call), guard, text.values), "fault", owner)

    def announce(self, statement: t.Raise, message: Text) -> None:
        if statement.verdict == "fault":
            return self._fault(self.guard, statement.site, message, None)
        g, facts = self.g, self.facts
        watched = statement.watched and self.watch_asserts
        act = Act(facts.announcement(statement, message.format, watched))
        node = g.guarded(act, self.guard, message.values)
        if not watched:
            return self.note(node, "fault" if self._calls else "effect")
        violated = g.all_of(self.guard)
        if statement.verdict == "warn" and violated.rate > DISCRETE:
            warned = facts.load(facts.flag(statement.site, message.format))
            violated = g.and_(violated, g.not_(warned))
        return self.note(node, "watched", violated=violated)

    # Modelica's operators

    def _Divide(self, expression: t.Divide) -> Value:
        g = self.g
        a, b = self.node(expression.left, "real"), self.node(expression.right, "real")
        failing, value = g.compare("==", b, g.zero), g.div(a, b)
        if failing is not g.false:
            if self.mode in ("bind", "initial"):  # There omc lets 0/0 be 0.
                failing = g.and_(failing, g.compare("!=", a, g.zero))
                value = g.maths("ratio", a, b) if value.args else value
            divisor = expression.divisor[:200].replace("%", "%%")
            message = Text(f"division by zero; the divisor is {divisor}", ())
            owner = value.args[0] if value.op == "neg" else value
            self._fault((*self.guard, (failing, True)), expression.site, message, owner)
        return value

    def _Edge(self, edge: t.Edge) -> Value:
        if self.mode in ("continuous", "probe"):
            return self.g.false
        return self.g.and_(self.node(edge.now), self.g.not_(self.node(edge.before)))

    def _Relation(self, relation: t.Relation) -> Value:
        g, cell = self.g, self.place(relation.slot)
        assert cell.key
        if cell.key in self.decided:
            return self.memory.read(cell)
        a, b = self.node(relation.left, "real"), self.node(relation.right, "real")
        nominal = self.node(relation.nominal, "real")
        operands = self.events.operands(relation.op, a, b, nominal)
        if self.mode in ("continuous", "probe"):
            return self.events.held(cell.key, operands, self.mode == "probe")
        if relation.probe:
            operands = self._met.get(cell.key, operands)
        elif not self.in_loop:
            self._met[cell.key] = operands
        value, stored = operands.plain, self.facts.load(cell.key)
        if value.rate >= SWITCH:
            frozen = self.switches.get(cell.key, (None,))[0]
            stored = frozen or g.given(f"k->held[{len(self.switches)}]", "boolean", SWITCH)
        if self.mode == "event":
            value = self.events.live(cell.key, operands, stored)
        if stored.rate == SWITCH:
            self.switches[cell.key] = (stored, value)
            value = stored
        self.memory.write(cell, value)
        return value

    def _Latch(self, latch: t.Latch) -> Value:
        cell, operand = self.place(latch.slot), self.node(latch.operand, "real")
        assert cell.key
        if self.mode in ("continuous", "probe"):
            return self.events.latched(cell.key, latch.rounding, operand, self.guard)
        if self.mode == "event":
            operand = self.events.just_after(cell.key, operand)
        value = self.g.maths(latch.rounding, operand)
        self.memory.write(cell, value)
        return value

    def _History(self, history: t.History) -> Value:
        call = history_call(history, self.facts.site(self.site))
        arguments = [self.node(argument) for argument in history.arguments]
        if history.only_reads:
            return self.g.text(call, "real", *arguments, rate=STATE)
        self.events.histories.append((history, arguments))
        act = Act(f"OM2RT_TRY({call});")
        self.note(self.g.guarded(act, self.guard, arguments, STATE), "effect")
        return None

    # Calls

    def call(self, call: t.Call) -> Value:
        if call.kind == "external":
            raise Opaque
        arguments = [self.value(argument) for argument in call.arguments[:-1]]
        if call.kind == "runtime" and call.name.endswith(("_array_copy_data", "_array_alloc_copy")):
            arguments.append(self.value(t.Unary("&", call.arguments[-1])))  # These are macros.
        else:
            arguments += map(self.value, call.arguments[-1:])
        if call.kind == "runtime":
            return Runtime(self, call.name, arguments).result()
        function = self.program.function(call.name)
        if len(arguments) != len(function.parameters):
            raise Opaque
        results = [function.result, *(p.type for p in function.parameters[1:] if p.type.pointers)]
        is_helper = not call.name.startswith("omc_")
        can_call = not is_helper and all(blocks.has_fixed_shape(self.facts, r) for r in results)
        constant = all(map(self._is_constant, arguments))
        fixed = [a if isinstance(a, Node) and a.op == "const" else None for a in arguments]
        attempt = (call.name, constant, *fixed)
        wanted = is_helper or "inline" not in self.facts.without
        wanted &= len(self._calls) < _DEEPEST and (constant or call.name not in self._calls)
        if wanted and attempt not in self.blocks.not_inlined:
            budget = _SMALL_FUNCTION if can_call and not constant else _LARGE_FUNCTION
            try:
                return self._inline(function, arguments, budget)
            except Opaque:
                if can_call:
                    self.blocks.not_inlined.add(attempt)
        if not can_call:
            raise Opaque
        return blocks.outline(self, function, arguments)

    def _is_constant(self, value: Value) -> bool:
        if isinstance(value, Array | Record):
            cells = value.cells if isinstance(value, Array) else value.fields.values()
            return all(self._is_constant(self.memory.read(cell)) for cell in cells)
        return not isinstance(value, Node) or value.op == "const"

    def _inline(self, function: t.Function, arguments: list[Value], budget: int) -> Value:
        memory, scope, fuel, first = self.memory, self.scope, self.fuel, len(self.effects)
        self._spent = self._spent if self._calls else 0
        if self._spent > _MOST_SPENT:
            raise Opaque
        self.fuel, before = budget, self._spent
        self._calls.append(function.name)
        memory.begin()
        try:
            self.scope = {"return": self.declare(function.result)}
            for parameter, argument in zip(function.parameters[1:], arguments[1:], strict=True):
                self.scope[parameter.name] = self.declare(parameter.type)
                memory.write(self.scope[parameter.name], argument)
            exit_ = self.run(function.body)
            result = memory.read(self.scope["return"])
            if exit_ not in (None, "return"):
                raise Opaque
        except Opaque:
            memory.undo()
            del self.effects[first:]
            raise
        finally:
            used, self.fuel, self.scope = budget - self.fuel, fuel, scope
            self._spent = max(self._spent, before + used) + 5
            self._calls.pop()
        memory.redo(memory.undo())
        # What has folded to a constant, or will leave the step, costs the caller nothing.
        self.fuel -= 0 if isinstance(result, Node) and result.rate <= PARAMETER else used
        return result
