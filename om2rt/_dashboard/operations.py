"""What a page or a client can ask of a session. Each method is one request, by its name."""

from __future__ import annotations

import asyncio
import math
from typing import Any

import numpy as np

from om2rt._dashboard import diagram
from om2rt._dashboard.editor import Editor
from om2rt._dashboard.session import Json, Session
from om2rt._dashboard.watcher import Watcher
from om2rt._errors import Error
from om2rt._rig import curves, panel
from om2rt._rig.rig import Rig, Status

_POLL = 0.002  # seconds


class Operations:
    """Plain methods may block, and run on a worker thread."""

    def __init__(self, session: Session, watcher: Watcher, editor: Editor) -> None:
        self._session, self._watcher, self._editor = session, watcher, editor

    @property
    def _rig(self) -> Rig:
        with self._session.lock:
            return self._session.rig

    def read(self, name: str) -> Any:
        rig = self._rig
        signals, shape = rig.plan.select(name)
        return np.array(rig.read(signals), dtype=object).reshape(shape).tolist()

    def write(self, values: Json) -> None:
        self._rig.write(values)

    def start(self) -> None:
        self._rig.run()

    def pause(self) -> None:
        self._rig.pause()

    def reset(self, values: Json) -> None:
        self._rig.reset(values)

    def snapshot(self) -> int:
        return self._rig.snapshot()

    def rewind(self, number: int) -> None:
        self._rig.rewind(number)

    def speed(self, value: float) -> None:
        self._rig.set_speed(value)

    def solver(self, module: str, name: str) -> None:
        self._rig.set_solver(module, name)

    def report(self) -> Json:
        return self._rig.report()

    def stop(self) -> None:
        self._session.is_stopped.set()

    def find(self, query: str) -> list[Json]:
        plan = self._rig.plan
        found = diagram.matching(plan.signals.values(), query)
        return [panel.describe_for_people(plan, signal) for signal in found]

    def describe(self, names: list[str]) -> list[Json]:
        plan = self._rig.plan
        return [
            panel.describe_for_people(plan, plan.signals[n]) for n in names if n in plan.signals
        ]

    def curve(self, table: str) -> Json:
        rig = self._rig
        return curves.drawing(rig.plan, table, rig.read)

    def reload(self) -> None:
        self._watcher.accept()

    def draft(self) -> Json:
        return self._editor.state()

    def draft_variables(self, module: str, query: str) -> list[Json]:
        return self._editor.variables(module, query)

    def edit(self, action: str, arguments: Json) -> Json:
        return self._editor.change(action, arguments)

    async def motion(self, module: str, command: str) -> None:
        """A stop needs no lock and no worker thread, which a rig that hangs may have used up."""
        if command == "on":
            await asyncio.to_thread(lambda: self._rig.set_motion(module, command))
        else:
            self._session.rig.set_motion(module, command)

    async def advance(self, duration: float) -> None:
        """Run for a simulated time, and pause."""
        rig = self._session.rig
        await asyncio.to_thread(rig.run, rig.plan.ticks(duration, "The time to advance by"))
        while (status := rig.status()).phase == "running":
            await asyncio.sleep(_POLL)
        if status.phase == "failed":
            raise Error(status.message)

    async def wait(self, name: str, low: float | None, high: float | None, timeout: float) -> float:
        """Return the first time at which a signal is in a range. A paused rig runs to it."""
        rig = self._session.rig
        signal, began = rig.plan.scalar(name), rig.status()
        drives = began.phase == "paused"
        ticks = math.ceil(min(timeout / rig.plan.step, 2**53) - 1e-6)
        ends = (-math.inf if low is None else low, math.inf if high is None else high)
        trap = await asyncio.to_thread(rig.set_trap, signal, *ends, drives)
        try:
            if drives and not rig.sprung(trap):
                await asyncio.to_thread(rig.run, ticks)
            while True:
                status = rig.status()
                is_done = status.phase != "running" if drives else status.is_over
                sprung = rig.sprung(trap)
                if (sprung and not drives) or is_done or status.cycle > began.cycle + ticks:
                    break
                await asyncio.sleep(_POLL)
            if sprung and sprung[0] <= began.time + (ticks + 0.5) * rig.plan.step:
                return sprung[0]
            raise Error(await asyncio.to_thread(_not_reached, rig, name, ends, timeout, status))
        finally:
            await asyncio.shield(asyncio.to_thread(rig.clear_trap, trap))


def _not_reached(
    rig: Rig, name: str, ends: tuple[float, float], timeout: float, status: Status
) -> str:
    low, high = ends
    wanted = f"{low:g}" if low == high else f"from {low:g} to {high:g}"
    if math.isinf(low) or math.isinf(high):
        wanted = f"at most {high:g}" if math.isinf(low) else f"at least {low:g}"
    if status.is_over:
        over = f"The run was over at {status.time:.9g} s, before {name} was {wanted}."
        return f"{over} {status.message}".strip()
    (value,) = rig.read([rig.plan.scalar(name)])
    return f"{name} was not {wanted} within {timeout:g} s. At {status.time:.9g} s it is {value}."
