"""A rig as a server holds it: with its history and its log, and replaced when its files change."""

from __future__ import annotations

import contextlib
import math
import secrets
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from om2rt._dashboard.history import CAPACITY, History
from om2rt._errors import Error
from om2rt._rig.plan import Plan, Recorder, Signal
from om2rt._rig.recorders import RecordingSink
from om2rt._rig.rig import Rig
from om2rt._rig.writes import carry_over
from om2rt._solver_list import SOLVERS

MOST_WATCHED = 512  # signals, by all viewers together
_ALWAYS_WATCHED = 48  # of the dashboard's, so that a page that opens later has their past
_OWN_RECORDING = 512 << 20  # bytes
_OWN_RATE = 200_000  # bytes for each simulated second
_OWN_SIGNALS = 500
_LOG_LINES = 200
_REPLACING = "Running a new version"

Json = dict[str, Any]


class Session:
    """Methods that give the rig a command may block for a tick, and are for worker threads."""

    def __init__(self, plan: Plan, speed: float, note: Callable[[str], None]) -> None:
        self.lock = threading.RLock()  # held while the rig or its view is replaced
        self.offer: Json | None = None  # what has come of a change in the files
        self.log: deque[tuple[int, str]] = deque(maxlen=_LOG_LINES)
        self.is_stopped = threading.Event()
        self._note = note
        self._folder = tempfile.TemporaryDirectory(prefix="om2rt-")
        self._wanted: dict[object, Sequence[str]] = {}
        self._state = ""
        try:
            self._open(plan, speed, is_first=True)
        except BaseException:
            self._folder.cleanup()
            raise

    def _open(self, plan: Plan, speed: float, is_first: bool = False) -> None:
        has_own = any(r.file.suffix.lower() == ".om2rec" for r in plan.recorders)
        extra = [] if has_own else [self._own_recording(plan)]
        rig = Rig(plan, speed, extra, keeps_earlier_files=not is_first)
        self.recording = next(sink for sink in rig.sinks if isinstance(sink, RecordingSink))
        self._recent = deque([(time.monotonic(), 0, rig.timing())], maxlen=12)
        self._rate = speed / plan.step
        self.rig, self.history = rig, History()
        self.run_id = self.layout_id = secrets.token_hex(8)
        self._refresh_view(force=True)
        for refusal in rig.granted.refusals if is_first else ():
            self.say(refusal)

    def _own_recording(self, plan: Plan) -> RecordingSink:
        shown = [plan.signals[name] for name in _panel_names(plan)]
        signals = list({s.name: s for s in (*shown, *plan.principal())}.values())[:_OWN_SIGNALS]
        ticks = 8 * (1 + len(signals)) / _OWN_RATE / plan.step
        every = next(n * 10**e for e in range(20) for n in (1, 2, 5) if n * 10**e >= ticks)
        path = Path(self._folder.name, "run.om2rec")
        path.unlink(missing_ok=True)
        return RecordingSink(Recorder(path, signals, every), plan, _OWN_RECORDING)

    def check_replaceable(self) -> None:
        """Refuse now what `replace` would, before anything is given up for it."""
        with self.lock, self.rig.at_rest(_REPLACING):
            pass

    def replace(self, plan: Plan) -> None:
        """Start another plan, with the settings that the user has made on the present one."""
        with self.lock:
            old = self.rig
            with old.at_rest(_REPLACING):
                old.platforms.leave()
            stopped = old.platforms.stopped()
            was_running = old.status().phase == "running"
            carry_over(plan, _settings(old, plan))
            old.close()
            try:
                self._open(plan, 1.0 if plan.trigger else old.speed)
            except Error:
                carry_over(old.plan, _settings(old, old.plan))
                self._open(old.plan, old.speed)
                raise
            finally:
                for name in stopped:
                    with contextlib.suppress(Error):  # The new rig may lack it.
                        self.rig.set_motion(name, "stop")
                if was_running:
                    with contextlib.suppress(Error):
                        self.rig.run()

    def show(self, plan: Plan) -> None:
        """Take the dashboard of a plan that differs from the running one in nothing else."""
        with self.lock:
            own = self.rig.plan
            own.panel, own.texts, own.request = plan.panel, plan.texts, plan.request
            self.layout_id = secrets.token_hex(8)
            self._refresh_view()

    def close(self) -> None:
        with self.lock:
            self.rig.close()
            self._folder.cleanup()

    # Watching

    def watch(self, viewer: object, names: Sequence[str]) -> None:
        """Set the signals that a viewer shows. Names that the rig lacks are passed over."""
        with self.lock:
            self._wanted[viewer] = names
            if not names:
                del self._wanted[viewer]
            self._refresh_view()

    def _refresh_view(self, force: bool = False) -> None:
        plan, present = self.rig.plan, self.history.names
        wanted = [name for names in self._wanted.values() for name in names if name in plan.signals]
        needed = dict.fromkeys([*_panel_names(plan)[:_ALWAYS_WATCHED], *wanted])
        # Signals that have been scrolled out of sight keep their past, while there are few.
        if not force and needed.keys() <= set(present) and len(present) <= len(needed) + 16:
            return
        spare = [name for name in present if name not in needed][-16:]
        names = [*needed, *spare][:MOST_WATCHED]
        signals: list[Signal] = [plan.signals[name] for name in names]
        rows = max(256, min(CAPACITY, (8 << 20) // (8 + 24 * len(names))))
        self.history.follow(self.rig.watch(signals, self._every(), rows), names)

    def _every(self) -> int:
        """Return the ticks in a row: the fewest with which plots fit and the page keeps up."""
        plan = self.rig.plan
        windows = [w.get("window", 0) for group in plan.panel["groups"] for w in group["widgets"]]
        ticks = max(max([10.0, *windows]) / plan.step / (0.75 * CAPACITY), self._rate / 4000)
        return max(1, min(math.ceil(ticks - 1e-9), 2**40))

    def update(self) -> None:
        """Collect what the host has to show. It does not block."""
        rig, now = self.rig, time.monotonic()
        self.history.update()
        status = rig.status()
        then, cycle, _ = self._recent[-1]
        if now - then >= 0.2:
            if status.phase == "running":
                self._recent.append((now, status.cycle, rig.timing()))
            is_paced = rig.speed and not rig.plan.trigger
            self._rate = (
                rig.speed / rig.plan.step if is_paced else (status.cycle - cycle) / (now - then)
            )
            self.history.set_every(self._every())
        for line in rig.lines():
            self.say(line)
        if status.message not in ("", self._state):
            self.say(status.message)
        self._state = status.message

    def say(self, line: str) -> None:
        self.log.append((self.log[-1][0] + 1 if self.log else 1, line))
        self._note(line)

    # What viewers are told

    def layout(self) -> Json:
        plan = self.rig.plan
        return {
            "type": "layout",
            "run": self.run_id,
            "title": plan.title,
            "file": plan.request.file.name,
            "step": plan.step,
            "start": plan.start,
            "stop": plan.stop,
            "trigger": plan.trigger and plan.trigger.name,
            "solvers": list(SOLVERS),
            "hasScene": plan.scene is not None,
            **plan.panel,
        }

    def status(self) -> Json:
        rig = self.rig
        status = rig.status()
        figures = [
            now.since(before).microseconds()
            for now, before in zip(rig.timing(), self._recent[0][2], strict=True)
        ]
        return {
            "type": "status",
            "phase": status.phase,
            "time": status.time,
            "message": status.message,
            "overruns": status.overruns,
            "speed": rig.speed,
            "achieved": self._rate * rig.plan.step,
            "stepTime": figures[0],
            "lateness": figures[1],
            "priority": rig.granted.priority,
            "snapshots": [{"number": n, "time": s.time} for n, s in rig.snapshots.items()],
            "solvers": rig.solvers,
            "platforms": rig.platforms.describe(),
            "offer": self.offer,
            "recordingIsFull": self.recording.is_full,
        }


def _panel_names(plan: Plan) -> list[str]:
    groups = sorted(plan.panel["groups"], key=lambda group: not group["open"])
    widgets = [*plan.panel["controls"], *(w for group in groups for w in group["widgets"])]
    return list(dict.fromkeys(signal["name"] for w in widgets for signal in w["signals"]))


def _settings(rig: Rig, new: Plan) -> Json:
    """Return what was tuned, except where the new config has a new word on it."""
    old = rig.plan
    tuned = old.carried.get("values", {}) | rig.given
    values = {n: x for n, x in tuned.items() if old.configured.get(n) == new.configured.get(n)}
    written = {name: module.node.values.get("solver") for name, module in new.modules.items()}
    solvers = {
        n: s for n, s in rig.solvers.items() if old.modules[n].node["solver"] == written.get(n)
    }
    return {"values": values, "solvers": solvers}
