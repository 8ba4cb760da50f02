"""From a plan to a host: a place for each value, the modules, and the lists of operations."""

from __future__ import annotations

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from om2rt import _core
from om2rt._description import Scalar, Variable
from om2rt._errors import Error
from om2rt._rig import can_module, motion, udp
from om2rt._rig.can_adapter import Adapter
from om2rt._rig.order import start_order
from om2rt._rig.plan import Module, Plan, Signal, Wire
from om2rt._simulation import values
from om2rt._simulation.inputs import Inputs
from om2rt._simulation.instance import Instance
from om2rt._simulation.settings import Settings

# The enumerations of host.h.
_COPY, _CONVERT, _RECALL, _START, _OUTPUT, _ACCEPT = range(6)
_ON_OVERRUN = ("catch-up", "slip", "stop")

Item = tuple[int, int]
Op = tuple[float, ...]


class Assembly:
    """A host that has its modules and is yet to be opened. In a replay the outside is left out."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.modules = list(plan.modules.values())
        self.index = {module: i for i, module in enumerate(self.modules)}
        self.instances: dict[tuple[Module, str], Instance] = {}
        self.adapters: list[Adapter] = []  # which are yet to be opened
        self._values: list[float] = []
        self._firsts: dict[tuple[Module, str], int] = {}
        # By role and full name. An input without a wire is copied from its "free" slot.
        self._slots: dict[str, dict[str, int]] = defaultdict(dict)
        self._memories: dict[Wire, int] = {}
        self._inner: dict[Module, dict[str, int]] = {}
        self._start_values: dict[Module, object] = {}

        counts = self._lay_out()
        self.outside = range(counts[1], counts[1] + counts[2])
        last = 2**62
        if plan.stop is not None:
            last = min(last, math.ceil(min((plan.stop - plan.start) / plan.step, last) - 1e-6))
        self.is_open = False
        self.host = _core.Host(
            _doubles(self._values), counts, len(plan.threads), plan.start, plan.step, last
        )
        for module in self.modules:
            self._add(module)

    def _take(self, module: Module, role: str, variables: list[Variable]) -> None:
        self._firsts[module, role] = len(self._values)
        for variable in variables:
            self._slots[role][Signal(module, variable).name] = len(self._values)
            start = module.start_of(variable)
            self._values.append(0.0 if isinstance(start, str) else float(start))

    def _lay_out(self) -> tuple[int, int, int]:
        """Give the values the order that host.h asks for, and return the sizes of its parts."""
        inside = [module for module in self.modules if not module.is_external]
        outside = [module for module in self.modules if module.is_external]
        for module in self.modules:
            self._take(module, "inputs", module.inputs)
        for module in inside:
            self._take(module, "outputs", module.outputs)
        for wire in self.plan.wires.values():
            if wire.delays or wire.extrapolates:
                self._memories[wire] = len(self._values)
                self._values += [0.0] * 4
        reset = len(self._values)
        for module in self.modules:
            self._take(module, "free", self._free_inputs(module))
        for module in inside:
            self._take(module, "parameters", module.parameters)
        snapshot = len(self._values)
        for module in outside:
            self._take(module, "outputs", module.outputs)
        external = len(self._values) - snapshot
        for module in outside:
            self._take(module, "parameters", module.parameters)
        return reset, snapshot, external

    def _free_inputs(self, module: Module) -> list[Variable]:
        return [v for v in module.inputs if Signal(module, v).name not in self.plan.wires]

    def _add(self, module: Module) -> None:
        plan = self.plan
        code = "stand-in" if module.is_external and plan.request.replays else module.code
        setup = np.array(module.setup, dtype=np.float64)
        if module.code == "udp-in":
            setup[udp.IS_CLOCK] = module is plan.trigger
        texts = module.texts or [
            str(module.start_of(v)) if v.type == "String" else "" for v in module.parameters
        ]
        if code == "can":
            texts = [*can_module.bus_of(module), *texts]
            if adapter := can_module.adapter_for(module):
                self.adapters.append(adapter)
                setup[can_module.ADAPTER] = adapter.host_end.fileno()
        thread = module.node.values.get("thread")
        roles = ("inputs", "outputs", "parameters")
        first, second, third = (self._firsts[module, role] for role in roles)
        try:
            self.host.add(
                os.fsencode(code),
                module.name.encode(),
                (first, second, third),
                (len(module.inputs), len(module.outputs), len(module.parameters)),
                tuple(text.encode(errors="replace") for text in texts),
                setup.tobytes(),
                module.period,
                module.substeps,
                list(plan.threads).index(thread) if thread else -1,
            )
        except OSError as error:
            raise Error(f"Cannot use {module.sources[0]}: {error}. Start the rig again.") from None
        inner = module.parameters
        if module.model and module.settings:
            inner = [v for v in module.names.values() if v.type != "String"]
            slot = module.model._module.slot
            inputs, outputs, every = (
                tuple(map(slot, part)) for part in (module.inputs, module.outputs, inner)
            )
            instance = Instance(module.model._module, module.settings, Inputs())
            instance._check_foreign_state()
            self.instances[module, module.settings.solver.name] = instance
            self.host.bind_model(self.index[module], instance, inputs, outputs, every)
            self.set_start_values(module, module.values)
        self._inner[module] = {variable.name: i for i, variable in enumerate(inner)}

    def spare_instance(
        self, module: Module, settings: Settings, attempts: list[dict[str, Scalar]]
    ) -> Instance:
        """Return an instance that can take a model over. It starts from any values that work."""
        assert module.model
        made = Instance(module.model._module, settings, Inputs())
        made._muted = True
        for given in attempts:
            try:
                made._initialise(made._plan(given))
                break
            except Error:
                if given is attempts[-1]:
                    raise
        self.instances[module, settings.solver.name] = made
        return made

    def set_start_values(self, module: Module, given: Mapping[str, Scalar]) -> None:
        """Set what a model is initialised with from now on. Its inputs come from the host."""
        assert module.model and module.settings
        own = module.model._module
        inputs = {variable.name for variable in module.inputs}
        checked = values.start_values(own, {k: v for k, v in given.items() if k not in inputs})
        by_place = {
            variable._storage.start_offset: (variable, value) for variable, value in checked
        }
        pairs = tuple((own.start_slot(variable), value) for variable, value in by_place.values())
        instance = self.instances[module, module.settings.solver.name]
        self.host.set_start_values(self.index[module], instance, pairs)
        self._start_values[module] = pairs

    def to_read(self, signal: Signal, *, as_given: bool = False) -> Item:
        """Return where a signal is. `as_given`, an input shows a write before its module is due."""
        return self._item(signal, *["free"] * as_given, "inputs", "outputs")

    def to_write(self, signal: Signal) -> Item:
        return self._item(signal, "free")

    def _item(self, signal: Signal, *roles: str) -> Item:
        for role in roles:
            if signal.name in self._slots[role]:
                return -1, self._slots[role][signal.name]
        return self.index[signal.module], self._inner[signal.module][signal.variable.name]

    def _wire(self, wire: Wire, *, plain: bool = False) -> Op:
        recalls = wire in self._memories and not plain
        kind = _RECALL if recalls else _COPY if (wire.scale, wire.offset) == (1, 0) else _CONVERT
        ends = (self._slots["outputs"][wire.source.name], self._slots["inputs"][wire.target.name])
        source, memory = self.index[wire.source.module], self._memories.get(wire, 0)
        more = (wire.scale, wire.offset, source, memory, wire.delays, wire.extrapolates)
        return (kind, self.index[wire.target.module], *ends, *more)

    def _given_inputs(self, module: Module) -> list[Op]:
        names = (Signal(module, variable).name for variable in self._free_inputs(module))
        free, inputs = self._slots["free"], self._slots["inputs"]
        return [(_COPY, self.index[module], free[name], inputs[name]) for name in names]

    def _starting(self) -> list[Op]:
        ops: list[Op] = []
        wires: dict[Module, list[Wire]] = {module: [] for module in self.modules}
        for wire in self.plan.wires.values():
            wires[wire.target.module].append(wire)
        started: set[Module] = set()
        for module in start_order(self.plan):
            known = [w for w in wires[module] if w.source.module in started and not w.delays]
            ops += [*self._given_inputs(module), *(self._wire(w, plain=True) for w in known)]
            ops += [(_START, self.index[module]), (_OUTPUT, self.index[module])]
            started.add(module)
        return ops

    def _exchanging(self) -> list[Op]:
        ops = [op for module in self.modules for op in self._given_inputs(module)]
        unaccepted: dict[Module, None] = {}
        for item in self.plan.order:
            if isinstance(item, Wire):
                ops.append(self._wire(item))
                unaccepted[item.target.module] = None
            else:
                ops.append((_OUTPUT, self.index[item]))
                unaccepted.pop(item, None)
        accepting = [*(m for m in unaccepted if m.model), *motion.modules_of(self.plan)]
        return ops + [(_ACCEPT, self.index[module]) for module in accepting]

    def open(self, taps: Iterable[_core.Tap], speed: float, feed: bytes = b"") -> None:
        """Open and start the modules. The host is then paused at its start time."""
        plan, clock = self.plan, self.plan.clock
        safe = tuple(
            (self.index[signal.module], signal.module.inputs.index(signal.variable), value)
            for signal, value in plan.safe
        )
        pacing = (
            speed,
            _ON_OVERRUN.index(clock["on-overrun"]),
            clock["overruns"],
            self.index[plan.trigger] if plan.trigger else -1,
            clock["timeout"],
            clock["first-timeout"],
            clock["on-timeout"] == "step",
        )
        programs = tuple(self._starting()), tuple(self._exchanging())
        self.host.open(*programs, safe, tuple(taps), pacing, plan.request.replays, feed)
        self.is_open = True


def _doubles(numbers: list[float]) -> bytes:
    return np.array(numbers, dtype=np.float64).tobytes()
