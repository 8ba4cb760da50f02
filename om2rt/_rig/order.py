"""The order of an exchange, from which outputs follow which inputs at once."""

from __future__ import annotations

from collections.abc import Callable

from om2rt._config.reading import Problems
from om2rt._rig.plan import Module, Plan, Signal, Wire


class _Scheduler:
    def __init__(self, plan: Plan) -> None:
        self.order: list[Wire | Module] = []
        self.left = dict.fromkeys(plan.modules.values())
        self.waiting: dict[Module, list[Wire]] = {module: [] for module in self.left}
        for wire in plan.wires.values():
            self.waiting[wire.target.module].append(wire)
        self.known: set[str] = set()
        self.cut: set[Wire] = set()  # in loops that have been reported

    def is_ready(self, wire: Wire) -> bool:
        return wire.delays or wire in self.cut or wire.source.name in self.known

    def blockers(self, output: Signal) -> list[Wire]:
        """Return the wires that an output follows, and whose values are not known yet."""
        module, mask = output.module, output.variable._follows
        return [
            wire
            for wire in self.waiting[module]
            if mask >> module.input_bits[wire.target.variable.name] & 1 and not self.is_ready(wire)
        ]

    def unknown(self, module: Module) -> list[Signal]:
        signals = (Signal(module, variable) for variable in module.outputs)
        return [signal for signal in signals if signal.name not in self.known]

    def call(self, module: Module) -> None:
        computed = [signal for signal in self.unknown(module) if not self.blockers(signal)]
        ready = [wire for wire in self.waiting[module] if self.is_ready(wire)]
        self.waiting[module] = [wire for wire in self.waiting[module] if wire not in ready]
        self.order += [*ready, module]
        self.known.update(signal.name for signal in computed)
        if not self.unknown(module):
            del self.left[module]

    def advance(self) -> bool:
        """Call modules that have all inputs, or else one that has enough for outputs."""
        before = len(self.left)
        for module in list(self.left):
            if all(map(self.is_ready, self.waiting[module])):
                self.call(module)
        if len(self.left) < before:
            return True
        for enough in (all, any):
            for module in self.left:
                outputs = self.unknown(module)
                if outputs and enough(not self.blockers(signal) for signal in outputs):
                    self.call(module)
                    return True
        return False

    def loop(self) -> list[Wire]:
        """Return the wires of a loop in the direction of their values, when none can advance."""
        output = next(signal for module in self.left for signal in self.unknown(module))
        path: list[Wire] = []
        while (wire := self.blockers(output)[0]) not in path:
            path.append(wire)
            output = wire.source
        return path[path.index(wire) :][::-1]


def schedule(
    plan: Plan, problems: Problems, note: Callable[[str], None] | None = None
) -> list[Wire | Module]:
    """Return the wires, and the modules where they compute outputs, in an order that works.

    A module appears twice if it needs one of its own outputs, by way of others, for another.
    """
    scheduler = _Scheduler(plan)
    while scheduler.left:
        if scheduler.advance():
            continue
        wires = scheduler.loop()
        if spare := [wire for wire in wires if wire.node.values.get("may_delay")]:
            # SSP has no word for a delay, and leaves the loops of co-simulation to the tool.
            delayed = max(spare, key=lambda wire: wire.node.place)
            delayed.node.values["delay"] = True
            if note:
                note(
                    f"warning: {delayed.node.place}: {delayed.target.name} gets its value one step "
                    "late, since it is in a loop of outputs that follow their inputs at once."
                )
            continue
        last = max(wires, key=lambda wire: wire.node.place)
        wires = wires[wires.index(last) + 1 :] + wires[: wires.index(last) + 1]
        names = [signal.name for wire in wires for signal in (wire.source, wire.target)]
        problems.add(
            last.node.place,
            f"These form an algebraic loop: {' -> '.join([*names, names[0]])}. Each output in it "
            'follows its input at once. Add delay="true" to one of its connections, such as this '
            "one, or put a state into the loop, or join its equations in one model.",
        )
        scheduler.cut.add(last)
    return scheduler.order + [wire for wires in scheduler.waiting.values() for wire in wires]


def start_order(plan: Plan) -> list[Module]:
    """Return the modules so that each comes after those that drive it, where no cycle forbids."""
    left = dict.fromkeys(item for item in plan.order if isinstance(item, Module))
    drivers: dict[Module, set[Module]] = {module: set() for module in left}
    for wire in plan.wires.values():
        target = wire.target.module
        if not wire.delays and not target.is_external and target.code != "junction":
            drivers[target].add(wire.source.module)
    started = []
    while left:
        free = [module for module in left if left.keys().isdisjoint(drivers[module])]
        for module in free or [next(iter(left))]:
            started.append(module)
            del left[module]
    return started
