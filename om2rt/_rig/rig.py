"""A running rig: the commands that it takes, and what can be seen of it."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from om2rt import _core
from om2rt._description import Scalar, Variable
from om2rt._errors import Error
from om2rt._extension.verdicts import Verdict, verdicts
from om2rt._files.signals import Floats
from om2rt._rig import scheduling
from om2rt._rig.assembly import Assembly
from om2rt._rig.makers import solver_settings
from om2rt._rig.notes import Notes
from om2rt._rig.plan import Module, Plan, Signal
from om2rt._rig.platforms import Platforms
from om2rt._rig.python_module import Runner
from om2rt._rig.recorders import Journal, Pump, Sink, ring_rows, sink_for
from om2rt._rig.recording import Json
from om2rt._rig.timing import Histogram
from om2rt._rig.writes import Write, as_scalar, checked

# The enumerations of host.h.
PHASES = ("paused", "running", "ended", "failed")
_RUN, _SPEED, _VIEW, _TRAP, _FEED, _END, _QUIT, _READ, _WRITE, _SWAP, _RESET, _SAVE, _RESTORE = (
    range(13)
)
_ROWS, _CHANGES, _ENVELOPE = range(3)
_TRAPS = 32

MOST_SNAPSHOTS = 64
_FOR_EVER = 2**62
_PATIENCE = 5.0  # seconds, beyond a few of the rig's steps


@dataclass(frozen=True)
class Status:
    phase: str
    time: float
    cycle: int  # steps so far, which no reset takes back
    overruns: int
    missed_triggers: int
    message: str

    @property
    def is_over(self) -> bool:
        return self.phase in PHASES[2:]


@dataclass(frozen=True)
class Snapshot:
    time: float
    memory: bytearray
    given: dict[str, Scalar]
    solvers: dict[str, str]


@dataclass(frozen=True)
class _Outcome:
    cycle: int
    time: float
    done: int
    values: list[float]
    refusal: str | None


class Rig:
    """A plan in a host, paused at its start time. Any thread may use it until it is closed."""

    def __init__(
        self,
        plan: Plan,
        speed: float,
        more_sinks: Sequence[Sink] = (),
        feed: bytes = b"",
        keeps_earlier_files: bool = False,
    ) -> None:
        """A `speed` of zero is as fast as possible. `feed` is for a replay."""
        self.plan, self.speed = plan, speed
        self.given: dict[str, Scalar] = {}  # parameters and inputs, since the config was read
        self.solvers = {n: m.settings.solver.name for n, m in plan.modules.items() if m.settings}
        self.snapshots: dict[int, Snapshot] = {}
        self.granted = scheduling.Granted()
        self._snapshot_count = 0
        self._lock = threading.RLock()  # one command at a time
        self._commands: deque[Json] = deque()
        self._untold_since: int | None = None  # the cycle before a command that is under way
        self._view: _core.Tap | None = None
        self._feed = feed
        self._keeps_earlier_files = keeps_earlier_files
        self._free_traps = list(range(_TRAPS))
        self._final: tuple[Status, tuple[Histogram, Histogram]] | None = None
        self.requirements: list[Verdict] = []  # once it is closed
        self._runners: list[Runner] = []
        self._assembly = Assembly(plan)
        self._host = self._assembly.host
        self._notes = Notes(plan.modules, self._host)
        self.platforms = Platforms(plan, self._host)
        self.sinks = [*(sink_for(recorder, plan) for recorder in plan.recorders), *more_sinks]
        taps = self._make_taps()
        try:
            for module in () if plan.request.replays else plan.modules.values():
                if module.python_class:
                    self._runners.append(Runner(module, self._host, self._assembly.index[module]))
            for adapter in self._assembly.adapters:
                adapter.open()
            self._assembly.open(taps, speed, feed)
            self.pump.start()
            self.granted = scheduling.arrange(plan, self._host, self._is_on_clock())
            self.platforms.prioritise(self.granted.priority)
        except BaseException:
            self.close()
            raise

    def _make_taps(self) -> list[_core.Tap]:
        host, assembly, step = self._host, self._assembly, self.plan.step
        taps = {}
        for sink in self.sinks:
            columns = tuple(map(assembly.to_read, sink.signals))
            rows = ring_rows(len(columns), step * sink.every)
            taps[sink] = host.tap(_ROWS, columns, sink.every, rows)
        self._keeps_journal = any(sink.keeps_journal for sink in self.sinks)
        outside = None
        if assembly.outside and self._keeps_journal:
            columns = tuple((-1, slot) for slot in assembly.outside)
            outside = host.tap(_CHANGES, columns, 1, ring_rows(len(columns), step))
        self.pump = Pump(taps, outside, self._journal, self._is_hurried, self._fail_later)
        return [*taps.values(), *filter(None, [outside])]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _is_on_clock(self) -> bool:
        return not self.plan.request.replays and bool(self.speed or self.plan.trigger)

    def _is_hurried(self) -> bool:
        return (
            not 0 < self.speed <= 2 or bool(self.plan.trigger)
        ) and self.status().phase == "running"

    # What can be seen without a command

    def status(self) -> Status:
        if self._final:
            return self._final[0]
        phase, tick, cycle, overruns, missed, message = self._host.status()
        now = self.plan.start + tick * self.plan.step
        return Status(PHASES[phase], now, cycle, overruns, missed, message)

    def timing(self) -> tuple[Histogram, Histogram]:
        """Return the histograms of the step time and of the lateness."""
        if self._final:
            return self._final[1]
        step_time, lateness = self._host.timing()
        return Histogram.of(step_time), Histogram.of(lateness)

    def lines(self) -> list[str]:
        """Return what the modules have said since the last call."""
        if not self._final:
            self._notes.collect()
        return self._notes.take()

    def report(self) -> Json:
        """Return the figures of the run, as `--report` writes them."""
        status, (step_time, lateness), step = self.status(), self.timing(), self.plan.step
        return {
            "format": 1,
            "state": status.phase,
            "message": status.message,
            "time": status.time,
            "step": step,
            "steps": status.cycle,
            "overruns": status.overruns,
            "real_time_factor": step_time.count * step * 1e9 / max(step_time.total, 1),
            "step_time_us": step_time.microseconds(),
            "lateness_us": lateness.microseconds(),
            "missed_triggers": status.missed_triggers,
            "late_steps": dict(self._notes.late),
            "lost_rows": self.pump.lost_rows(),
            "priority": self.granted.priority,
            "cpu": self.granted.cpu,
            "locked_memory": self.granted.locked_memory,
            "requirements": [dataclasses.asdict(verdict) for verdict in self.requirements],
        }

    # Commands

    def _submit(self, kind: int, **arguments: Any) -> _Outcome:
        patience = _PATIENCE + (3 * self.plan.step / self.speed if self.speed else 0)
        with self._lock:
            if self._final:
                raise Error("The rig has been closed.")
            if outcome := self._host.command(kind, patience, **arguments):
                return _Outcome(*outcome)
            busy = ", ".join(self._notes.collect())
            cause = f"The module {busy} does not return." if busy else "A recorder may be stalled."
            raise Error(f"The rig has not answered for {patience:.3g} s. {cause}")

    def _command(self, kind: int, **arguments: Any) -> _Outcome:
        outcome = self._submit(kind, **arguments)
        if outcome.refusal is not None:
            raise Error(outcome.refusal)
        return outcome

    @contextlib.contextmanager
    def _journaled(self) -> Iterator[Callable[..., None]]:
        """Give a function that notes a command. No mark passes it until the block has ended."""

        def note(outcome: _Outcome, op: str, **arguments: object) -> None:
            if self._keeps_journal:
                self._commands.append({"cycle": outcome.cycle, "op": op, **arguments})

        with self._lock:
            self._untold_since = self.status().cycle
            try:
                yield note
            finally:
                self._untold_since = None

    @contextlib.contextmanager
    def at_rest(self, what: str) -> Iterator[None]:
        """Refuse something that a motion platform must not feel, or keep all off during it."""
        with self._lock, self.platforms.held(what):
            yield

    def set_motion(self, name: str, command: str) -> None:
        """Switch a motion platform. What takes it to rest waits for no other command."""
        with self._lock if command == "on" else contextlib.nullcontext():
            self.platforms.command(name, command)

    def _journal(self) -> Journal:
        status = self.status()
        # A running host may be counting a cycle whose outside values it has not yet read.
        cycle = max(0, status.cycle - (status.phase == "running"))
        untold = self._untold_since
        commands = [self._commands.popleft() for _ in range(len(self._commands))]
        return Journal(cycle if untold is None else min(cycle, untold), commands)

    def run(self, ticks: int = _FOR_EVER) -> None:
        """Go on for some ticks, and then pause. This does not wait for them."""
        self._command(_RUN, number=min(ticks, _FOR_EVER))

    def pause(self) -> None:
        self.run(0)
        self.wait_until_still()

    def wait_until_still(self) -> Status:
        """Wait until the rig has paused or is over."""
        pause = 2e-5
        while (status := self.status()).phase == "running":
            time.sleep(pause)
            pause = min(2 * pause, 0.01)
        return status

    def set_speed(self, speed: float) -> None:
        """Set the simulated seconds in a real one. Zero is as fast as possible."""
        if not (speed == 0 or 1e-6 <= speed <= 1e6):
            raise Error(f"The speed must lie between 1e-6 and 1e6, and {speed:g} does not.")
        if self.plan.trigger:
            raise Error(f"The rig follows {self.plan.trigger.name}, so it has no speed of its own.")
        with self.at_rest("Another speed") if speed != self.speed else self._lock:
            changes = bool(speed) != bool(self.speed)
            if changes and not speed:
                self.granted = scheduling.arrange(self.plan, self._host, False)
            self._command(_SPEED, real=speed)
            self.speed = speed
            if changes and speed:
                self.granted = scheduling.arrange(self.plan, self._host, True)
                self.platforms.prioritise(self.granted.priority)

    def read(self, signals: Sequence[Signal]) -> list[Scalar]:
        """Return some values, all from one tick."""
        items = tuple(self._assembly.to_read(signal, as_given=True) for signal in signals)
        found = self._current(signals, self._command(_READ, items=items).values)
        return [as_scalar(s.variable, value) for s, value in zip(signals, found, strict=True)]

    def _current(self, signals: Sequence[Signal], values: list[float]) -> list[float]:
        if self.status().phase != "running":
            self.platforms.update(signals, values)
        return values

    def sampler(self, signals: Sequence[Signal]) -> Callable[[], tuple[float, Floats]]:
        """Return a function that gives the time, and some values from it. NaN is for no value."""
        items = tuple(self._assembly.to_read(signal) for signal in signals)

        def sample() -> tuple[float, Floats]:
            outcome = self._submit(_READ, items=items)
            return outcome.time, np.array(self._current(signals, outcome.values), dtype=np.float64)

        return sample

    def write(self, values: Mapping[str, Any]) -> None:
        """Set inputs, parameters and states at one tick."""
        writes = checked(self.plan, values)
        for signal, _ in writes:
            if signal.variable.settable == "start":
                raise Error(f"{signal.name} only shapes the initial values. Give it to a reset.")
        states = [s.name for s, _ in writes if s.variable._storage.stage == "state"]
        with self.at_rest(f"A jump of {states[0]}") if states else contextlib.nullcontext():
            self._write(writes)

    def _write(self, writes: list[Write]) -> None:
        # A module can refuse. The inputs come last, so that they then stay as they were.
        pairs = sorted(((self._assembly.to_write(w[0]), w) for w in writes), key=lambda p: -p[0][0])
        items = tuple((*item, float(value)) for item, (_, value) in pairs)
        with self._journaled() as note:
            outcome = self._submit(_WRITE, items=items)
            done = [write for _, write in pairs[: outcome.done]]
            if done:
                note(outcome, "write", values={signal.name: value for signal, value in done})
            self.given |= {s.name: x for s, x in done if s.variable._storage.stage != "state"}
        if outcome.refusal is not None and pairs:
            raise Error(f"{pairs[outcome.done][1][0].name} cannot be set. {outcome.refusal}")

    def reset(self, values: Mapping[str, Any] | None = None, outside: Sequence[float] = ()) -> None:
        """Go back to the start time, with the parameters as they are now and these start values.

        In a replay, `outside` has what the external modules gave for it.
        """
        writes = checked(self.plan, values or {})
        for signal, _ in writes:
            if signal.is_input or not signal.module.model:
                raise Error(f"{signal.name} is no start value or parameter of a model. Write it.")
        wanted = {signal.name: value for signal, value in writes}
        pairs = itertools.zip_longest(self._assembly.outside, outside, fillvalue=0)
        items = tuple((-1, slot, value) for slot, value in pairs)
        with self.at_rest("A reset"), self._journaled() as note:

            def start_with(more: dict[str, Scalar]) -> str | None:
                self._plan_start(self.given | more)
                outcome = self._submit(_RESET, items=items)
                note(outcome, "reset", values=more, outside=outcome.values, ended=outcome.done)
                return outcome.refusal

            if (refusal := start_with(wanted)) is None:
                self.given |= wanted
                return
            if wanted:
                start_with({})
        raise Error(refusal)

    def _plan_start(self, given: Mapping[str, Scalar]) -> None:
        by_module: dict[Module, dict[str, Scalar]] = {m: {} for m in self.plan.modules.values()}
        for name, value in given.items():
            module, own = self.plan.split(name)
            by_module[module][own] = value
        for module, own_values in by_module.items():
            if module.model:
                self._assembly.set_start_values(module, module.values | own_values)

    def snapshot(self) -> int:
        """Save the rig as it is now, and return the snapshot's number. Old ones are dropped."""
        for model in (module.model for module in self.plan.modules.values() if module.model):
            model._module.check_snapshots()
        with self._journaled() as note:
            memory = bytearray()
            while (outcome := self._command(_SAVE, subject=memory)).done > len(memory):
                memory = bytearray(outcome.done)  # An FMU's state can grow meanwhile.
            note(outcome, "snapshot")
            self._snapshot_count += 1
            saved = Snapshot(outcome.time, memory, dict(self.given), dict(self.solvers))
            kept = list(self.snapshots.items())[1 - MOST_SNAPSHOTS :]
            self.snapshots = dict([*kept, (self._snapshot_count, saved)])
            return self._snapshot_count

    def rewind(self, number: int) -> None:
        """Go back to a snapshot, with its inputs, parameters and solvers."""
        with self.at_rest("A rewind"), self._journaled() as note:
            if not (saved := self.snapshots.get(number)):
                raise Error(f"There is no snapshot {number}. The latest {MOST_SNAPSHOTS} are kept.")
            outcome = self._submit(_RESTORE, subject=saved.memory)
            note(outcome, "rewind", number=number, ended=outcome.done)
            outside = {n: v for n, v in self.given.items() if _is_outside(self.plan.scalar(n))}
            inside = {n: v for n, v in saved.given.items() if n not in outside}
            self.given, self.solvers = inside | outside, dict(saved.solvers)
        if outcome.refusal is not None:
            raise Error(outcome.refusal)

    def set_solver(self, name: str, solver: str) -> None:
        """Have a model go on under another solver."""
        module = self.plan.modules.get(name)
        if not module or not module.model:
            raise Error(f"There is no model {name!s:.100}. The rig has {', '.join(self.solvers)}.")
        settings = solver_settings(self.plan, module, solver, strict=False)
        with self.at_rest("Another solver"), self._journaled() as note:
            instance = self._assembly.instances.get((module, settings.solver.name))
            if not instance:
                instance = self._assembly.spare_instance(module, settings, self._start_of(module))
            items = ((self._assembly.index[module], 0),)
            note(
                self._command(_SWAP, items=items, subject=instance),
                "solver",
                module=name,
                solver=solver,
            )
            self.solvers = self.solvers | {name: settings.solver.name}

    def _start_of(self, module: Module) -> list[dict[str, Scalar]]:
        """Return values that a model may initialise with: as configured, or as it is now."""
        inputs = self.read([Signal(module, variable) for variable in module.inputs])
        now = dict(zip((variable.name for variable in module.inputs), inputs, strict=True))
        return [module.values, module.values | now]

    def feed(self, rows: bytes) -> None:
        """In a replay, give the next recorded outputs of the external modules."""
        self._command(_FEED, subject=rows)
        self._feed = rows

    def fail(self, message: str) -> None:
        """Stop the run in order, as a module's failure does."""
        self._command(_END, number=PHASES.index("failed"), subject=message.encode(errors="replace"))

    def end(self) -> None:
        """End the run normally, as a module can."""
        self._command(_END, number=PHASES.index("ended"), subject=b"")

    def _fail_later(self, message: str) -> None:
        """The host may be waiting for the caller, who therefore must not wait for it."""

        def fail() -> None:
            with contextlib.suppress(Error):
                self.fail(message)

        threading.Thread(target=fail, daemon=True).start()

    def watch(self, signals: Sequence[Signal], every: int, rows: int) -> _core.Tap:
        """Replace the view. Its rows have the time, and each signal's least, greatest and last."""
        columns = tuple(self._assembly.to_read(signal, as_given=True) for signal in signals)
        with self._lock:
            if self._final:
                raise Error("The rig has been closed.")
            view = self._host.tap(_ENVELOPE, columns, every, rows)
            self._command(_VIEW, subject=view)
            self._view = view
        return view

    def set_trap(self, signal: Signal, low: float, high: float, pauses: bool) -> int:
        """Have the host look at each tick for a value in a range. Return the trap's number."""
        item = self._assembly.to_read(signal, as_given=True)
        with self._lock:
            if not self._free_traps:
                raise Error(f"At most {_TRAPS} waits can go on at once. Let one end first.")
            self._command(
                _TRAP, number=self._free_traps[-1], items=(item,), subject=(low, high, pauses)
            )
            return self._free_traps.pop()

    def sprung(self, trap: int) -> tuple[float, float] | None:
        """Return the time and the value at which a trap has sprung."""
        return None if self._final else self._host.sprung(trap)

    def clear_trap(self, trap: int) -> None:
        with self._lock, contextlib.suppress(Error):
            self._command(_TRAP, number=trap)
            self._free_traps.append(trap)

    def close(self) -> None:
        """Stop the run in order, finish the files, and free all. The figures can still be read."""
        with self._lock:
            if self._final:
                return
            self.platforms.leave()
            if self._assembly.is_open:
                with contextlib.suppress(Error):  # A rig that does not answer fails anyway.
                    self._judge()
            stuck = self._quit()
            self.platforms.finish()
            status = self.status()
            self._notes.collect()
            unsafe = [runner.failure for runner in self._runners]
            self.pump.close(bool(stuck) or status.phase == "failed", self._keeps_earlier_files)
            if (
                cause := next(filter(None, (stuck, self.pump.failure, *unsafe)), None)
            ) and status.phase != "failed":
                status = dataclasses.replace(status, phase="failed", message=cause)
            self._final = (status, self.timing())
            for adapter in self._assembly.adapters:
                self._notes.add(adapter.close())
            have_ended = [runner.close() for runner in self._runners]
            if all(have_ended) and not stuck:
                self._host.close()
            else:
                _abandoned.append(self)
            if self.granted.locked_memory:
                _core.Host.lock_memory(False)

    def _judge(self) -> None:
        for name, module in self.plan.modules.items():

            def read(variable: Variable, module: Module = module) -> Scalar:
                return self.read([Signal(module, variable)])[0]

            self.requirements += verdicts(module.names, read, self.status().time, f"{name}.")

    def _quit(self) -> str | None:
        """End the host's thread, or say why it does not end."""
        try:
            if not self._host.command(_QUIT, 2.0):
                self._host.abandon()
                self._submit(_QUIT)
        except Error as error:
            return str(error) if self._assembly.is_open else None
        return None


_abandoned: list[Rig] = []  # whose threads are stuck, and may yet touch their memory


def _is_outside(signal: Signal) -> bool:
    return signal.module.is_external and not signal.is_input
