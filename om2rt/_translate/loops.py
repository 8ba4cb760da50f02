"""Solves algebraic loops.

A loop's equations are evaluated once, on leaves that stand for its unknowns. Differentiating the
residuals shows whether it is linear. A linear loop is solved in the graph. Any other becomes a
callee with a residual function of its own, which gets all that does not depend on the unknowns
ready-made. Then the solution takes the place of the leaves.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from om2rt._translate import linear, untear
from om2rt._translate import tree as t
from om2rt._translate.callee import Callee
from om2rt._translate.derivative import NoDerivative, gradients, substitute
from om2rt._translate.facts import Facts
from om2rt._translate.graph import HOLE, LOOP, PARAMETER, STATE, SWITCH, Act, Node, ordered
from om2rt._translate.layout import VARIABLES
from om2rt._translate.refusal import unsupported
from om2rt._translate.regroup import regroup
from om2rt._translate.samples import Implicit, Sampler
from om2rt._translate.spelling import c_comment, c_constant, c_string

if TYPE_CHECKING:
    from om2rt._translate.emit import Emitter
    from om2rt._translate.evaluation import Evaluation

_PARAMETERS = "om2rt_work *w, const void *known, const double *u"
_LARGEST_UNROLLED = 48  # OM2RT_LOOP_UNROLLED


@dataclass
class Loops:
    """What is kept of a model's loops."""

    sampler: Sampler
    largest: int = 1  # for OM2RT_LOOP_SCRATCH
    memories: dict[t.System, int] = field(default_factory=dict)  # in the area "guess"
    linear: set[t.System] = field(default_factory=set)  # between events
    nonlinear: set[t.System] = field(default_factory=set)


def solve(evaluation: Evaluation, system: t.System) -> None:
    """Evaluate a loop."""
    facts, g, memory = evaluation.facts, evaluation.g, evaluation.memory
    if evaluation.in_loop:
        raise unsupported("a loop inside a loop", str(system.site))
    n, first = len(system.unknowns), len(evaluation.effects)
    keys = [(slot.area, slot.index) for slot in system.unknowns]
    unknowns = [g.given(f"u[{i}]", "real", LOOP) for i in range(n)]

    memory.begin()
    for i, leaf in enumerate(unknowns):
        memory.put(evaluation.slot(("unknown", i)), leaf)
        memory.put(evaluation.slot(keys[i]), leaf)
    evaluation.in_loop, evaluation.switches = True, {}
    evaluation.steps(system.steps)
    evaluation.in_loop, evaluation.site = False, system.site
    residuals = [evaluation.get(("residual", i)) for i in range(n)]
    writes = {
        cell: value
        for cell, value in memory.undo().items()
        if cell.key and cell.key[0] not in ("unknown", "residual") and isinstance(value, Node)
    }

    try:
        rows, affine = gradients(g, residuals, unknowns)
    except NoDerivative:
        rows, affine = [], False
    if affine and not evaluation.switches:
        sampler = evaluation.loops.sampler
        inner = untear.magnifying(g, residuals, unknowns, writes.values(), sampler)
        leaves = unknowns
        if inner:
            residuals, leaves = untear.untorn(g, residuals, unknowns, inner)
            rows, unknowns = gradients(g, residuals, leaves)[0], unknowns + inner
        at_zero = substitute(g, residuals, dict.fromkeys(leaves, g.zero))
        quick = evaluation.mode == "continuous" and "unroll" not in facts.without
        right = [g.neg(at_zero[residual]) for residual in residuals]
        solution = linear.solve(g, facts.site(system.site), rows, right, sampler, quick)
        # It needs one matrix where a nonlinear loop needs four.
        values, size = solution.values, solution.size // 2 + 1
    else:
        rows = rows if affine or "differentiate" not in facts.without else []
        faults = [e.node for e in evaluation.effects[first:] if e.kind == "fault"]
        loop = Implicit(keys, unknowns, residuals, rows)
        values, size = _Iteration(evaluation, system, loop, faults).call(affine), n
        if rows and evaluation.mode == "continuous":
            evaluation.loops.sampler.solutions |= {values[i]: (loop, i) for i in range(n)}
    evaluation.loops.largest = max(evaluation.loops.largest, size)
    if evaluation.mode == "continuous":
        (evaluation.loops.linear if affine else evaluation.loops.nonlinear).add(system)

    leaves = [*unknowns, *(held for held, _ in evaluation.switches.values())]
    effects = evaluation.effects[first:]
    roots = [*writes.values(), *(node for e in effects for node in (e.node, *e.owners))]
    roots += [e.violated for e in effects if e.violated]
    watched = evaluation.events.nodes() if evaluation.mode == "continuous" else []
    solved = substitute(g, [*roots, *watched], dict(zip(leaves, values, strict=True)))
    if watched:
        evaluation.events.replace(solved)
    for cell, value in writes.items():
        assert cell.key
        memory.put(cell, evaluation.settled(cell.key, solved[value]))
    for effect in effects:
        effect.node, effect.owners = solved[effect.node], [solved[o] for o in effect.owners]
        effect.violated = effect.violated and solved[effect.violated]
    evaluation.effects[first:] = [effect for effect in effects if effect.node is not g.nothing]
    evaluation.decided.update(evaluation.switches)
    evaluation.switches = {}


class _Iteration:
    """The callee that solves one loop by iteration."""

    def __init__(
        self, evaluation: Evaluation, system: t.System, loop: Implicit, faults: list[Node]
    ) -> None:
        keys, residuals, rows = loop.keys, loop.residuals, loop.rows
        self._evaluation = evaluation
        self._facts: Facts = evaluation.facts
        self._system = system
        self._keys = keys
        self._has_jacobian = bool(rows)
        self._name = self._facts.serial("loop")
        g, n = evaluation.g, len(keys)
        wanted = ((g.given("jacobian", "boolean", LOOP), True),)
        faults = [fault for fault in faults if fault.rate == LOOP]
        self._roots = faults + self._results("r", residuals)
        if rows:
            self._roots.append(g.guarded(Act(f"om2rt_clear(jacobian, {n * n});"), wanted))
        for i, row in enumerate(rows):
            acts = ((Act(f"jacobian[{i * n + j}] = {HOLE};"), entry) for j, entry in row.items())
            self._roots += [g.guarded(act, wanted, [entry]) for act, entry in acts]
        self._switches = self._results("live", [live for _, live in evaluation.switches.values()])
        self._step: list[Node] = []
        if evaluation.mode == "continuous":
            self._roots = regroup(self._facts, self._roots, STATE)
            if rows and 2 < n <= _LARGEST_UNROLLED and "unroll" not in self._facts.without:
                self._step = self._newton_step(loop, faults)
        order = ordered([*self._roots, *self._switches, *self._step], self._is_known)
        self._known = [node for node in order if self._is_known(node) and node.op != "const"]
        self._cost = 30 + 2 * len(order) + n**3
        self._inner = [node.value[0] for node in order if node.op == "call"]

    def _results(self, name: str, values: list[Node]) -> list[Node]:
        g = self._facts.g
        return [g.guarded(Act(f"{name}[{i}] = {HOLE};"), (), [v]) for i, v in enumerate(values)]

    def _newton_step(self, loop: Implicit, faults: list[Node]) -> list[Node]:
        """Return the acts that solve for a step with fixed pivots, or none if that cannot be."""
        g = self._facts.g
        samples = self._evaluation.loops.sampler.inside(loop)
        quick = linear.unrolled(g, loop.rows, loop.residuals, samples)
        if quick is None:
            return []
        give_up = g.guarded(Act("return OM2RT_RETRY;"), ((quick[0], False),))
        return regroup(self._facts, [*faults, *self._results("step", quick[1]), give_up], STATE)

    @staticmethod
    def _is_known(node: Node) -> bool:
        return node.rate < SWITCH and node.type != "void"

    def _scales(self) -> list[Node]:
        defaults = {"nominal": 1.0, "min": -math.inf, "max": math.inf}
        return [
            self._facts.load((f"{area}_{attribute}", index))
            if area.startswith("real")
            else self._facts.g.const(default)
            for attribute, default in defaults.items()
            for area, index in self._keys
        ]

    def call(self, affine: bool) -> list[Node]:
        """Return the unknowns, and then the relations that were held still."""
        evaluation, facts, name = self._evaluation, self._facts, self._name
        g, n, count = facts.g, len(self._keys), len(self._switches)
        inputs = {f"known_{i}": node for i, node in enumerate(self._known)}
        members = [f"{t.C_TYPES[node.type]} {member}" for member, node in inputs.items()]
        members.append(f"double u[{n}]")
        scales = self._scales()
        if all(node.op == "const" for node in scales):
            listed = ", ".join(c_constant(node.value) for node in scales)
            start = f"  static const double scales[] = {{{listed}}};\n"
        else:
            members.append(f"double scales[{3 * n}]")
            inputs |= {f"scales[{i}]": node for i, node in enumerate(scales)}
            start = "  const double *scales = io->scales;\n"
        starting = evaluation.mode in ("bind", "initial")
        guess = "NULL"
        if starting or self._keys[0][0] not in VARIABLES:
            inputs |= {f"u[{i}]": evaluation.get(key) for i, key in enumerate(self._keys)}
        elif not affine:
            memories = evaluation.loops.memories
            if self._system not in memories:
                memories[self._system] = facts.layout.take("guess", n * n + 2 * n + 4)
            guess = f"&c->guess[{memories[self._system]}]"
        arguments = f"w, &{name}, io, scales, {guess}, io->u"
        if count:
            members += [f"om2rt_boolean held[{count}], live[{count}]"]
            inputs |= {f"held[{i}]": facts.load(key) for i, key in enumerate(evaluation.switches)}
            switches = f"{name}_switches, {count}, io->held, io->live, {int(affine)}"
            solver = f"om2rt_solve_mixed({arguments}, {switches})"
        elif evaluation.mode == "continuous" and guess != "NULL":
            step = f"{name}_step" if self._step else "NULL"
            solver = f"om2rt_solve_quickly({arguments}, {step})"
        else:
            solver = f"om2rt_solve_anyhow({arguments})"
        head = f"om2rt_status {name}_solve(om2rt_work *w, struct {name} *io)"
        body = f"{head} {{\n  context *const c = w->context;\n{start}  return {solver};\n}}\n"
        callee = Callee(
            f"struct {name} io;",
            f"{name}_solve(w, &io)",
            list(inputs),
            [*(f"u[{i}]" for i in range(n)), *(f"held[{i}]" for i in range(count))],
            name,
            f"struct {name} {{ {'; '.join(members)}; }};\n{head};",
            lambda emitter: self._define(emitter) + body,
            frozenset().union(*(inner.reads for inner in self._inner)),
            frozenset().union(*(inner.externals for inner in self._inner)),
            self._cost + 3 * sum(inner.cost for inner in self._inner),
            iterates=True,
        )
        # What the residual reads by itself, such as a delay, can change at any time.
        hidden = [node.value[-1] for node in ordered(self._roots, self._is_known) if _reads(node)]
        call = g.guarded(callee, (), list(inputs.values()), max([PARAMETER, *hidden]))
        return [g.result(call, i, "real" if i < n else "boolean") for i in range(n + count)]

    def _define(self, emitter: Emitter) -> str:
        name, facts = self._name, self._facts
        leaves = {node: f"k->known_{i}" for i, node in enumerate(self._known)}
        start = f"const struct {name} *const k = known;"
        text = c_comment(self._system.site.subject) + "\n"
        parameters = f"{_PARAMETERS}, double *restrict r, double *restrict jacobian"
        text += emitter.local(f"{name}_residual", parameters, start, self._roots, leaves)
        if self._step:
            parameters = f"{_PARAMETERS}, double *restrict step"
            text += emitter.local(f"{name}_step", parameters, start, self._step, leaves)
        if self._switches:
            parameters = f"{_PARAMETERS}, om2rt_boolean *live"
            text += emitter.local(f"{name}_switches", parameters, start, self._switches, leaves)
        names = ", ".join(
            c_string(facts.public(facts.variable_site(key).subject)) for key in self._keys
        )
        fields = [len(self._keys), f"{name}_residual", int(self._has_jacobian)]
        fields += [facts.site(self._system.site), f"{name}_names"]
        text += f"static const char *const {name}_names[] = {{{names}}};\n"
        return text + f"static const om2rt_loop {name} = {{{', '.join(map(str, fields))}}};\n"


def _reads(node: Node) -> bool:
    return node.op in ("call", "text") and node.rate >= SWITCH
