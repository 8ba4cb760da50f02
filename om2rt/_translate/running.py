"""The routines of a running model, each as the roots of a slice through the graph."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Set

from om2rt._translate import tree as t
from om2rt._translate.builtin_externals import NEXT_TABLE_EVENT
from om2rt._translate.evaluation import Effect, Evaluation, Shared
from om2rt._translate.graph import (
    DISCRETE,
    HOLE,
    PARAMETER,
    STATE,
    TIME,
    Act,
    Guard,
    Node,
    guard_of,
    loaded,
    ordered,
)
from om2rt._translate.init_file import Key
from om2rt._translate.layout import VARIABLES
from om2rt._translate.mechanisms import drift_keys
from om2rt._translate.order import in_order
from om2rt._translate.program import StateSet


class Running:
    """Evaluates the equations between events and at events, and slices them."""

    def __init__(self, shared: Shared, shown: set[Key], outputs: set[Key]) -> None:
        self._shared = shared
        self._facts = facts = shared.facts
        self._g = facts.g
        self._program = program = facts.program
        self._equations = in_order(facts, program.section("functionDAE"))
        self._crossings = program.crossings()
        self.state_sets = program.state_sets()
        self.routines: dict[str, list[Node]] = {}
        self.timers: list[Node] = []

        self._between = between = Evaluation(shared, "continuous")
        between.steps(self._equations)
        self._effects = list(between.effects)
        count = facts.init.state_count
        self.derivatives = [between.get(("real", count + i)) for i in range(count)]
        self.values = {k: v for k, v in between.written().items() if k[0] in VARIABLES}
        self._drifts = drift_keys(facts.init)
        self.indicators = self._indicators()
        self._histories()
        self._selection()
        self._step()
        self._reading(shown, outputs)
        self._clocks()
        self._events(shown)

    def _extra(self, steps: Iterable[t.Equation | t.System]) -> list[Effect]:
        """Evaluate more steps between events, and return their effects."""
        first = len(self._between.effects)
        self._between.steps(steps)
        return self._between.effects[first:]

    def _stores(self, values: Iterable[tuple[Key, Node]]) -> list[Node]:
        return [self._facts.store(key, value) for key, value in values]

    def _checked(self, roots: list[Node], skip: Iterable[Node] = ()) -> list[Node]:
        """Put before some roots the checks of all that they are computed from."""
        live = {node for node in ordered(roots) if node.rate > DISCRETE}
        seen = {guard_of(node) for node in skip}
        checks = []
        for effect in self._effects:
            node = effect.node
            if effect.kind != "fault" or node.rate <= DISCRETE or live.isdisjoint(effect.owners):
                continue
            if node.op == "call" or guard_of(node) not in seen:
                seen.add(guard_of(node))
                checks.append(node)
        return checks + roots

    def _under(self, guard: Guard, node: Node) -> Node:
        what, own, rate = node.value
        return self._g.guarded(what, guard + guard_of(node), node.args[len(own) :], rate)

    def _slack(self) -> Node:
        return self._facts.load(("slack", self._facts.layout.take("slack")))

    def _indicators(self) -> list[Node]:
        between, events, g = self._between, self._shared.events, self._g
        watched: dict[Node, tuple[Node, Node]] = {}  # by the condition as it is held
        for crossing in self._crossings:
            slots = [item for item in t.walk(*crossing.body) if isinstance(item, t.Slot)]
            if any((slot.area, slot.index) in self._drifts for slot in slots):
                continue
            latches = {slot.index for slot in slots if slot.area == "latch"}
            relations = any(isinstance(item, t.Relation) for item in t.walk(*crossing.body))
            if latches and not relations and all(("latch", i) in events.latches for i in latches):
                continue
            sides = []
            for mode in ("continuous", "probe"):
                between.mode = mode
                between.steps([crossing])
                cells = [c for key, c in between.cells.items() if key[0] == "crossing"]
                sides.append([cell.value for cell in cells if isinstance(cell.value, Node)])
                for cell in cells:
                    del between.cells[cell.key or ("", 0)]
            for held, probed in zip(*sides, strict=True):
                if probed.rate > DISCRETE:
                    watched[g.compare(">", held, g.zero)] = (held, probed)
        between.mode = "continuous"
        for relation in self._covered(watched.keys()):
            del watched[relation]
        found = [events.indicator(*sides, self._slack()) for sides in watched.values()]
        self.timers += events.timers()
        return found + [self._g.add(room, self._slack()) for room in events.latch_indicators()]

    def _covered(self, conditions: Set[Node]) -> list[Node]:
        """Return the relations that matter only as parts of other conditions.

        omc lists those of a loop by themselves too, so that a thyristor which is not fired would
        have an event whenever its voltage changes sign.
        """
        wholes = {node for node in conditions if node.op != "load"}
        parts = set(ordered(wholes)) if wholes else set()
        candidates = [node for node in conditions if node in parts and node.op == "load"]
        if not candidates:
            return []
        roots = [*self._between.results, *(effect.node for effect in self._effects)]
        roots += [
            node for pair in self._shared.events.relations.values() for node in vars(pair).values()
        ]
        used = set(ordered(roots, wholes.__contains__))
        return [node for node in candidates if node not in used]

    def _histories(self) -> None:
        g, program = self._g, self._program
        steps = program.section("function_storeDelayed")
        steps = steps + program.section("function_storeSpatialDistribution")
        stores = [effect.node for effect in self._extra(steps)]
        self.routines["record"] = stores
        passes, longest = [], g.const(float("inf"))
        for history, arguments in self._shared.events.histories:
            if history.operation == "delay_store":
                delay, place = arguments[1], f"&c->delay[{history.index}]"
                passes.append(g.guarded(Act(f"om2rt_delay_pass(w, {place}, {HOLE});"), (), [delay]))
                jump = g.add(g.text(f"om2rt_delay_next_jump({place})", "real", rate=STATE), delay)
                if delay.rate <= DISCRETE:
                    self.timers.append(jump)
                else:
                    ahead = g.maths("fmin", g.sub(jump, g.given("t", "real", TIME)), g.one)
                    self.indicators.append(g.add(ahead, self._slack()))
                longest = g.select(
                    g.compare(">", delay, g.zero), g.maths("fmin", longest, delay), longest
                )
            else:
                position, place = arguments[2], f"&c->transport[{history.index}]"
                act = Act(f"om2rt_transport_pass({place}, {HOLE}, {HOLE});")
                passes.append(g.guarded(act, (), arguments[2:]))
                margin = g.text(
                    f"om2rt_transport_margin({place}, {HOLE})", "real", position, rate=STATE
                )
                self.indicators.append(g.add(margin, self._slack()))
        self.routines["pass_jumps"] = passes
        times = [(("timer", i), time) for i, time in enumerate(self.timers)]
        self.routines["plan"] = self._stores([*times, (("longest_step", 0), longest)])

    def _selection_values(self, evaluation: Evaluation, states: StateSet) -> list[Node]:
        """Return the candidates of a state set, then its constraints' Jacobian by column."""
        values = [evaluation.get(("real", index)) for index in states.candidates]
        for column in range(len(states.candidates)):
            for key in [key for key in evaluation.cells if key[0].startswith("jacobian")]:
                del evaluation.cells[key]
            evaluation.memory.put(evaluation.slot(("jacobian_seed", column)), self._g.one)
            evaluation.steps(states.jacobian)
            rows = range(len(states.candidates) - len(states.states))
            values += [evaluation.get(("jacobian_result", row)) for row in rows]
        return values

    def _selection(self) -> None:
        starting = Evaluation(self._shared, "initial")
        for name, evaluation in (("survey", self._between), ("first_survey", starting)):
            values = [v for s in self.state_sets for v in self._selection_values(evaluation, s)]
            self.routines[name] = self._stores((("selection", i), v) for i, v in enumerate(values))
        if drifts := [self._between.get(key) for key in self._drifts]:
            worst = functools.reduce(functools.partial(self._g.maths, "fmax"), drifts)
            self.routines["survey"] += self._stores([(("drift", 0), worst)])

    def _step(self) -> None:
        g = self._g
        violated = g.false
        watched = [e for e in self._effects if e.kind == "watched" and e.violated]
        for effect in watched:
            if effect.violated and effect.violated.rate > DISCRETE:
                violated = g.or_(violated, effect.violated)
        # A call that is there only for its assertions has no value to bring it into a slice.
        lone = [e.node for e in self._effects if not e.owners and e.node.rate > DISCRETE]
        lone = [e.node for e in self._effects if e.kind == "fault" and e.node in lone]
        self.slack_count = len(self.indicators)
        if violated is not g.false or lone:
            self.indicators.append(g.select(violated, g.const(-1.0), g.one))
        self.routines["assertions"] = [effect.node for effect in watched]

        def acts(name: str, values: list[Node]) -> list[Node]:
            return [
                g.guarded(Act(f"{name}[{i}] = {HOLE};", (name, i)), (), [v])
                for i, v in enumerate(values)
            ]

        first = self._checked(acts("dx", self.derivatives))
        second = lone + self._checked(acts("g", self.indicators), first)
        self.routines["step"] = first
        if self.indicators:
            self.routines["step"] = [
                self._under(((g.given(name, "boolean", STATE), True),), node)
                for name, roots in (("dx", first), ("g", second))
                for node in roots
            ]

    def _reading(self, shown: set[Key], outputs: set[Key]) -> None:
        g, facts = self._g, self._facts
        self.computed = {key for key, value in self.values.items() if value.rate > DISCRETE}
        self.computed -= {key for key in self.computed if facts.is_state(key)}
        now = [facts.store(("now", 0), g.given("t", "real", TIME))]
        self._between.watch_asserts = False
        bounds = [effect.node for effect in self._extra(self._program.section("checkForAsserts"))]
        for name, keys in (("outputs", outputs), ("variables", shown)):
            wanted = keys & self.computed
            stores = self._stores((k, v) for k, v in self.values.items() if k in wanted)
            self.routines[name] = self._checked(stores + now)
        self.routines["variables"] += [node for node in bounds if node.rate > DISCRETE]

        # What follows from parameters or discrete values is checked and stored when they change.
        slow = [e.node for e in self._effects if e.kind == "fault"] + bounds
        held = [(k, v) for k, v in self.values.items() if k in shown and not facts.is_state(k)]
        slow += self._stores((k, v) for k, v in held if k not in facts.discrete or v.op == "const")
        samples = Evaluation(self._shared, "bind")
        samples.steps(self._program.section("function_initSample"))
        slow += self._stores(samples.written().items())
        for index in range(facts.init.state_count):
            nominal = g.maths("fabs", facts.load(("real_nominal", index)))
            positive = g.select(g.compare(">", nominal, g.zero), nominal, g.one)
            slow.append(facts.store(("state_nominal", index), positive))
        self.routines["prepare"] = [node for node in slow if node.rate <= PARAMETER]
        self.routines["settle"] = [node for node in slow if node.rate == DISCRETE]

        # Loops that only a reader needs follow the trajectory too, or their guesses would go stale.
        stepped = set(ordered(self.routines["step"]))
        behind = [
            node
            for node in ordered(self.routines["variables"])
            if node.op == "call" and node.value[0].iterates and node.rate > DISCRETE
        ]
        sent = [e.node for e in self._effects if e.kind == "effect" and not e.owners]
        sent = [node for node in sent if node.op == "call" and node.rate > DISCRETE]
        self.routines["follow"] = [node for node in behind if node not in stepped] + sent

    def _clocks(self) -> None:
        for prefix, parts in (
            ("tick", [clock.steps for clock in self._program.sub_clocks]),
            ("interval", [clock.interval for clock in self._program.clocks]),
        ):
            for number, steps in enumerate(parts):
                evaluation = Evaluation(self._shared, "clock")
                evaluation.watch_asserts = False
                evaluation.steps(steps)
                effects = [effect.node for effect in evaluation.effects]
                stores = self._stores(evaluation.written().items())
                self.routines[f"{prefix}_{number}"] = effects + stores

    def _events(self, shown: set[Key]) -> None:
        facts, events = self._facts, self._shared.events
        starting = Evaluation(self._shared, "initial")
        starting.steps(self._crossings)
        self.routines["first_relations"] = self._stores(starting.written().items())

        during = Evaluation(self._shared, "event")
        during.steps(self._equations)
        effects = [
            effect.node
            for effect in during.effects
            if effect.kind != "watched" and (effect.in_when or effect.kind == "effect")
        ]
        during.steps(self._crossings)
        written = during.written()
        read = loaded(node for roots in self.routines.values() for node in roots)

        def matters(key: Key) -> bool:
            if key[0] not in VARIABLES or facts.is_state(key):
                return True
            wanted = key in shown or (key[0] + "_pre", key[1]) in read or key in read
            return key in facts.discrete and wanted and written[key].op != "const"

        # pre() of a continuous variable is its value from before the event, or from the last pass.
        self.kept: set[Key] = set()
        stored: dict[Key, Node] = {}
        read |= loaded([*effects, *(operands.plain for operands in events.relations.values())])
        while True:
            kept = {(a[:-4], i) for a, i in read if a.endswith("_pre")} - self.kept
            self.kept |= kept
            more = [k for k in written if k not in stored and (matters(k) or k in self.kept)]
            if not kept and not more:
                break
            stored |= {key: written[key] for key in more}
            # A left limit is computed as between events, and so reads pre() of discrete values.
            read |= loaded(
                [
                    *(written[key] for key in more),
                    *(self.values[k] for k in kept & self.values.keys()),
                ]
            )
        stored |= {key: written[key] for key in written if key in self.kept}
        self.routines["pass"] = effects + self._stores(
            (k, stored[k]) for k in written if k in stored
        )
        self.compared = {key for key in self.kept if key in facts.discrete}
        self.compared |= {key for key in stored if key in facts.discrete and key[0] != "real"}
        self.compared -= {k for k in self.compared & self.computed if k[0] == "real"}

        self.left = {key for key in self.kept if key in self.values and key not in facts.discrete}
        self.left |= self.kept & self.computed
        self.left |= {key for key in self.kept if facts.is_state(key)}
        before = [
            (k, v) for k, v in self.values.items() if k in self.left and not facts.is_state(k)
        ]
        before += [
            (key, events.on_arrival(key, operands))
            for key, operands in events.relations.items()
            if operands.plain.rate > DISCRETE
        ]
        self.routines["before"] = self._stores(before)
        timed = loaded(self.timers)
        self.routines["wake"] = self._stores(
            ((area, key[1]), self._g.const(-1e300))
            for key, value in stored.items()
            if (key[0] + "_pre", key[1]) in timed and _is_table_event(value)
            for area in ("real", "real_pre")
        )

        guesses = []
        for system, at in self._shared.loops.memories.items():
            values = [facts.load((slot.area, slot.index)) for slot in system.unknowns]
            listed = f"(double[]){{{', '.join(HOLE * len(values))}}}"
            act = Act(f"om2rt_loop_remember({len(values)}, &c->guess[{at}], t, {listed});")
            guesses.append(self._g.guarded(act, (), values))
        self.routines["first_guesses"] = guesses

    def inputs_need_event(self) -> bool:
        """Whether a jump of a real input can change anything discrete."""
        facts = self._facts
        discrete = [self.values[key] for key in self.computed & facts.discrete & self.kept]
        seen = loaded([*self.indicators, *self.routines["record"], *discrete])
        return not seen.isdisjoint(facts.inputs - facts.discrete)


def _is_table_event(value: Node) -> bool:
    """Whether a value is a time table's next event, which new parameters can move."""
    if value.op == "result":
        return NEXT_TABLE_EVENT in value.args[0].value[0].externals
    operands = value.args[1:] if value.op == "select" else value.args if value.op == "mul" else ()
    return any(map(_is_table_event, operands))
