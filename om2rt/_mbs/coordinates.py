"""Every freedom's position, speed and acceleration, from those of the independent ones."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from om2rt._mbs import closed_form, tabulation
from om2rt._mbs import parts as p
from om2rt._mbs.assembly import Assembler
from om2rt._mbs.expressions import lower
from om2rt._mbs.formalisms import Sparse
from om2rt._mbs.graph import (
    Graph,
    Node,
    Tangent,
    Value,
    call,
    gradient,
    is_zero,
    leaves,
    total,
)
from om2rt._mbs.tree import Tree


@dataclass(frozen=True)
class Check:
    """A value that must stay above zero."""

    value: Value
    message: str
    is_warning: bool = False


class Coordinates:
    """An acceleration is `ratios` times the independent ones, plus its `bias`."""

    def __init__(
        self, tree: Tree, assembler: Assembler, graph: Graph, lookup: Callable[[str], Value]
    ) -> None:
        self.tree, self._graph, self._assembler = tree, graph, assembler
        count = len(tree.freedoms)
        self.independent = [k for k in range(count) if k not in assembler.dependent]
        self.speeds = {k: graph.leaf(tree.freedoms[k].v) for k in self.independent}
        self.states = {name: graph.leaf(name) for name in tree.coordinates(self.independent)}
        self.q: dict[str, Value] = dict(self.states)
        self.rates = tree.rates(self.q, self.speeds)
        self._time = graph.leaf("time")
        # The derivative by time, as if the independent speeds were steady.
        self.rate = Tangent({self.states[n]: x for n, x in self.rates.items()} | {self._time: 1.0})
        self.v: list[Value] = [self.speeds.get(k, 0.0) for k in range(count)]
        self.ratios: list[Sparse] = [{k: 1.0} for k in range(count)]
        self.bias: list[Value] = [0.0] * count
        self.checks: list[Check] = []
        self.fits: list[tabulation.Fit] = []
        self._freedom_of = {freedom.q: k for k, freedom in enumerate(tree.freedoms)}
        self._partials: dict[Node, Tangent] = {}

        for part, gives in assembler.explicit:
            if isinstance(part, p.Transmission):
                value = lower(part.value, lambda n: self.q[n] if n in self.q else lookup(n))
                self._place(gives[0], value)
            elif isinstance(part, p.Loop):
                self._solve(part)
            else:
                self._tabulate(part, gives)

    def _solve(self, loop: p.Loop) -> None:
        number = self._assembler.branch(loop)
        for amount in closed_form.solutions(self.tree, self.q, loop)[number]:
            k = amount.screw.freedom
            value = amount.near(float(self._assembler.start[k]))
            if amount.cosine is not None and isinstance(value, Node):
                self._graph.turns[value] = amount.value, amount.cosine
            self._place(k, value)
            message = f"The loop {loop.name} cannot close: it is stretched or folded to its limit"
            self.checks.append(Check(amount.room, message))
            message = (
                f"The loop {loop.name} is within 2 degrees of being stretched or folded, where its "
                "closed form turns back. If it is to pass there, leave solve= out"
            )
            self.checks.append(Check(amount.room - 1e-3, message, is_warning=True))

    def _tabulate(self, part: p.Tabulation, gives: list[int]) -> None:
        self.fits.append(tabulation.fit(self._assembler, part, gives))
        names = [self.tree.freedoms[self.tree.index(span.freedom)].q for span in part.ranges]
        for k, value in self.fits[-1].values([self.q[name] for name in names]).items():
            self._place(k, value)
        for name, span in zip(names, part.ranges, strict=True):
            margin = 1e-6 * (span.high - span.low)
            room = call("min", self.q[name] - span.low, span.high - self.q[name]) + margin
            message = f"{name} has left its range in {part.name}, where the error grows fast"
            self.checks.append(Check(room, message, is_warning=True))

    def _place(self, k: int, value: Value) -> None:
        self.q[self.tree.freedoms[k].q] = value
        causes = [leaf for leaf in leaves([value]) if leaf.name in self.states]
        turns_freely = any(x.name in names for x in causes for names in self.tree.balls.values())
        if turns_freely or len(causes) > 3:  # One pass backward costs as much as three forward.
            self.v[k] = self._derivative(self.rate, value)
            self.ratios[k] = self.jacobian(self.v[k])
        else:
            ratios = {self._freedom_of[x.name]: self._partial(x, value) for x in causes}
            self.ratios[k] = {i: ratio for i, ratio in ratios.items() if not is_zero(ratio)}
            driven = total(ratio * self.speeds[i] for i, ratio in self.ratios[k].items())
            self.v[k] = driven + self._partial(self._time, value)
        self.bias[k] = self.rate(self.v[k])

    def _partial(self, leaf: Node, value: Value) -> Value:
        if leaf not in self._partials:
            self._partials[leaf] = Tangent({leaf: 1.0})
        return self._derivative(self._partials[leaf], value)

    def _derivative(self, tangent: Tangent, value: Value) -> Value:
        if isinstance(value, Node) and value in self._graph.turns:
            sine, cosine = self._graph.turns[value]
            return cosine * tangent(sine) - sine * tangent(cosine)
        return tangent(value)

    def jacobian(self, rate: Value) -> Sparse:
        """Return the factor of each independent speed in a rate."""
        found = gradient(rate, self.speeds.values())
        return {k: found[leaf] for k, leaf in self.speeds.items() if leaf in found}
