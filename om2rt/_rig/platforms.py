"""The motion platforms of a running rig: their switches, and what they forbid while they move."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from om2rt import _core, _system
from om2rt._errors import Error
from om2rt._rig import motion
from om2rt._rig.plan import Module, Plan, Signal
from om2rt._rig.recording import Json

# The orders of motion.h.
_LOOK, _SWITCH_OFF, _STOP, _CLEAR, _LEAVE, _SWITCH_ON, _HOLD, _RELEASE, _AWAIT_END = range(9)
_COMMANDS = {"on": _SWITCH_ON, "off": _SWITCH_OFF, "stop": _STOP, "clear": _CLEAR}


class _Answer(NamedTuple):
    refusal: str | None
    outputs: bytes  # the first of the module's
    cause: str
    is_latched: bool
    thread: int


class Platforms:
    """A replay has none. Only "on", `held` and `finish` need the rig's lock."""

    def __init__(self, plan: Plan, host: _core.Host) -> None:
        self._plan, self._host = plan, host
        modules = [] if plan.request.replays else motion.modules_of(plan)
        self._places = {module: list(plan.modules.values()).index(module) for module in modules}

    def _order(self, module: Module, order: int) -> _Answer:
        if not (answer := self._host.motion(self._places[module], order)):
            raise Error(f"{module.name} is not open.")
        return _Answer(*answer)

    def _outputs(self, module: Module, answer: _Answer) -> dict[str, float]:
        values = np.frombuffer(answer.outputs).tolist()
        return dict(zip((variable.name for variable in module.outputs), values, strict=False))

    def command(self, name: str, command: str) -> None:
        """Switch one "on" or "off", or "stop" it, or "clear" its stop."""
        module = self._plan.modules.get(name)
        if not module or module not in self._places:
            names = ", ".join(module.name for module in self._places) or "none"
            raise Error(f"There is no motion module {name!s:.100}. The rig has {names}.")
        if command not in _COMMANDS:
            raise Error(f"Motion takes {', '.join(_COMMANDS)}, and not {command!r:.60}.")
        if command == "on" and (wire := self._plan.wires.get(f"{name}.enable")):
            raise Error(f"{name} is switched on by {wire.source.name} alone. Use that.")
        if refusal := self._order(module, _COMMANDS[command]).refusal:
            raise Error(f"{name} stays {'off' if command == 'on' else 'stopped'}. {refusal}")

    @contextlib.contextmanager
    def held(self, what: str) -> Iterator[None]:
        """Refuse something unless all are at rest, and keep them there while it is done."""
        with contextlib.ExitStack() as releases:
            for module in self._places:
                if refusal := self._order(module, _HOLD).refusal:
                    raise Error(f"{what} is refused: the motion platform {module.name} {refusal}")
                releases.callback(self._order, module, _RELEASE)
            yield

    def stopped(self) -> list[str]:
        """Return the names of those whose stop is latched."""
        return [module.name for module in self._places if self._order(module, _LOOK).is_latched]

    def describe(self) -> list[Json]:
        """Return what a page shows of each."""
        found = []
        for module in self._places:
            answer = self._order(module, _LOOK)
            outputs = self._outputs(module, answer)
            (port,) = motion.values_of(module, "port")
            wire = self._plan.wires.get(f"{module.name}.enable")
            found.append(
                {
                    "name": module.name,
                    "state": motion.STATES[int(outputs["state"])],
                    "cause": answer.cause,
                    "isLatched": answer.is_latched,
                    "travel": outputs["travel"],
                    "target": f"{module.texts[0]}:{port:.0f}" if port else None,
                    "enabledBy": wire.source.name if wire else None,
                }
            )
        return found

    def update(self, signals: Sequence[Signal], values: list[float]) -> None:
        """Bring values up to date. A platform moves on while the rig stands still."""
        for module in self._places:
            outputs = self._outputs(module, self._order(module, _LOOK))
            for i, signal in enumerate(signals):
                if signal.module is module:
                    values[i] = outputs.get(signal.variable.name, values[i])

    def prioritise(self, host_priority: int) -> None:
        """Put their threads before the host's, which a model that hangs would keep busy."""
        for module in self._places if host_priority else ():
            if thread := self._order(module, _LOOK).thread:
                for priority in (host_priority, min(host_priority + 1, 99)):
                    with contextlib.suppress(OSError):
                        _system.prioritise(thread, priority)

    def leave(self) -> None:
        """Send all on their way to rest, for good."""
        for place in self._places.values():
            self._host.motion(place, _LEAVE)

    def finish(self) -> None:
        """Wait until all are at rest and have sent their last packets."""
        for place in self._places.values():
            self._host.motion(place, _AWAIT_END)
