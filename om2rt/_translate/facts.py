"""What all stages of one translation share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from om2rt._translate import builtin_externals as externals
from om2rt._translate import tree as t
from om2rt._translate.graph import DISCRETE, HOLE, INPUT, PARAMETER, STATE, Act, Graph, Node
from om2rt._translate.init_file import Key
from om2rt._translate.layout import VARIABLES, Layout, slot_text, type_of
from om2rt._translate.program import Program, Step
from om2rt._translate.spelling import message_arguments

_VERDICTS = {"warn": "OM2RT_WARN", "reject": "OM2RT_REJECT", "terminate": "OM2RT_TERMINATE"}
_TUNED = ("_parameter", "_start", "_min", "_max", "_nominal", "object", "lambda")


class Facts:
    """The program, its graph and its context, and what is known of each slot."""

    def __init__(self, program: Program, without: frozenset[str]) -> None:
        self.program = program
        self.init = program.init
        self.without = without
        self.g = Graph()
        self.layout = Layout()
        self.sites: dict[t.Site, int] = {}
        self.names: dict[Node, Key] = {}  # the variable that a node was first stored in
        self.origins: dict[Node, t.Site] = {}  # and the equation that did so
        self.labels: dict[Node, Key] = {}  # the names of nodes that a later pass made
        self.known: dict[Key, Node] = {}  # slots whose value is a constant
        self.bound: set[Key] = set()  # variables that depend only on parameters
        self.inputs = {key for key, v in self.init.stored.items() if _is_input(v.causality, key)}
        self.discrete = {
            key for key, v in self.init.stored.items() if v.discrete and key[0] in VARIABLES
        }
        for clock in program.sub_clocks:
            self.discrete |= {key for key in assigned(clock.steps) if key[0] in VARIABLES}
        self.warnings: dict[tuple[t.Site, str], int] = {}
        self._externals: dict[str, frozenset[str]] = {}
        self._callees: dict[str, list[t.Call | t.FunctionName]] = {}
        self._serials: dict[str, int] = {}

    def site(self, site: t.Site) -> int:
        """Return the number of a place in the module's table."""
        return self.sites.setdefault(t.Site("") if self.program.conceals else site, len(self.sites))

    def public(self, name: str) -> str:
        """Return a variable's name as a message may have it."""
        return "?" if self.program.conceals else name

    def serial(self, stem: str) -> str:
        """Return a new name for something in the emitted C."""
        self._serials[stem] = self._serials.get(stem, 0) + 1
        return f"{stem}_{self._serials[stem]}"

    def is_state(self, key: Key) -> bool:
        return key[0] == "real" and key[1] < self.init.state_count

    def load(self, key: Key) -> Node:
        """Return what the context holds in a slot."""
        area = key[0]
        if key in self.known:
            return self.known[key]
        rate = PARAMETER if area.endswith(_TUNED) or key in self.bound else DISCRETE
        if key in self.inputs and key not in self.discrete:
            rate = INPUT
        elif area in ("warned", "slack"):  # They change after the discrete equations have settled.
            rate = STATE
        self.layout.need(area, key[1] + 1)
        return self.g.make("load", type_of(area), (), key, rate)

    def store(self, key: Key, value: Node, site: t.Site | None = None) -> Node:
        """Return the act that writes a slot."""
        type_, target = type_of(key[0]), slot_text(key)
        self.layout.need(key[0], key[1] + 1)
        if type_ == "object":
            text = f"om2rt_keep_object(w, {key[1]}, {HOLE});"
        elif type_ == "string":
            self.layout.fit(value.value if value.op == "const" else None)
            place = self.site(site or self.variable_site(key))
            text = f"OM2RT_TRY(om2rt_keep_string(w, {place}, {target}, {HOLE}));"
        else:
            text = f"{target} = {HOLE};"
        return self.g.guarded(Act(text, key), (), [self.g.convert(value, type_)])

    def variable_site(self, key: Key) -> t.Site:
        """Return the declaration of a variable as a place."""
        declared = self.init.stored.get(key)
        return t.Site(declared.name, declared.file, declared.line) if declared else t.Site("")

    def flag(self, site: t.Site, form: str) -> Key:
        """Return the slot that says whether a warning has been given."""
        if (site, form) not in self.warnings:
            self.warnings[site, form] = self.layout.take("warned")
        return "warned", self.warnings[site, form]

    def announcement(self, statement: t.Raise, form: str, watched: bool) -> str:
        """Return the C that reports an `assert` or a `terminate`, with a hole for each value."""
        verdict = _VERDICTS[statement.verdict] + " | OM2RT_WATCHED" * watched
        flag = "NULL"
        if statement.verdict == "warn":
            flag = "&" + slot_text(self.flag(statement.site, form))
        place = self.site(statement.site)
        return f"om2rt_announce(w, {verdict}, {place}, {flag}, {message_arguments(form)});"

    def callees(self, name: str) -> list[t.Call | t.FunctionName]:
        """Return the calls in a function, and the functions that it passes on."""
        if name not in self._callees:
            self._callees[name] = list(calls_in(self.program.function(name).body))
        return self._callees[name]

    def reached(self, calls: Iterable[t.Call | t.FunctionName]) -> tuple[set[str], set[str]]:
        """Return the functions and the external functions to which some calls can lead."""
        functions: set[str] = set()
        found: set[str] = set()
        pending = list(calls)
        while pending:
            call = pending.pop()
            if isinstance(call, t.Call) and call.kind == "external":
                found.add(call.name)
            elif call.name not in functions:
                functions.add(call.name)
                pending += self.callees(call.name)
        return functions, found

    def externals(self, name: str) -> frozenset[str]:
        """Return the external functions to which a function can lead."""
        if name not in self._externals:
            self._externals[name] = frozenset(self.reached([t.FunctionName(name)])[1])
        return self._externals[name]


def has_effect(external: str) -> bool:
    """Whether an external function may do more than compute its results from its arguments."""
    if external in externals.BUILTIN:
        return external in externals.CHANGING
    return external not in externals.STATELESS


def calls_in(body: Iterable[t.Item]) -> Iterator[t.Call | t.FunctionName]:
    """Yield the calls of functions and external functions, and functions used as values."""
    for item in t.walk(*body):
        if isinstance(item, t.FunctionName) or (
            isinstance(item, t.Call) and item.kind in ("function", "external")
        ):
            yield item


def keys_of(slot: t.Slot) -> list[Key]:
    """Return all that a slot can stand for."""
    return [(slot.area, slot.index + i) for i in range(slot.extent)]


def assigned(steps: Iterable[Step]) -> set[Key]:
    """Return the slots that some steps assign to, one by one or as whole arrays."""
    keys: set[Key] = set()
    for step in steps:
        if isinstance(step, t.System):
            keys.update((slot.area, slot.index) for slot in step.unknowns)
            keys |= assigned(step.steps)
            continue
        views: dict[str, t.Slot] = {}
        for item in t.walk(*step.body):
            match item:
                case t.Assign(t.Slot() as slot, _):
                    keys.update(keys_of(slot))
                case t.Call("function", _, arguments):
                    for argument in arguments:
                        if isinstance(argument, t.Unary) and argument.op == "&":
                            if isinstance(argument.operand, t.Slot):
                                keys.update(keys_of(argument.operand))
                            elif isinstance(argument.operand, t.Name):
                                target = views.get(argument.operand.name)
                                keys.update(keys_of(target) if target else ())
                case t.Call(_, _, [t.Unary("&", t.Name(name)), t.Unary("&", t.Slot() as slot), *_]):
                    views[name] = slot
                case t.Call(_, call, [_, t.Name(name) | t.Unary("&", t.Name(name)), *_]):
                    if name in views and call.startswith("indexed_assign") | call.endswith("_data"):
                        keys.update(keys_of(views[name]))
    return keys


def _is_input(causality: str, key: Key) -> bool:
    return causality == "input" and key[0] in VARIABLES
