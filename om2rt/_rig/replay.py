"""Running a recorded rig again, on the recorded commands and the recorded outside."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from om2rt._errors import Error
from om2rt._files.signals import Floats
from om2rt._rig import loading, recording
from om2rt._rig.plan import Plan, Request
from om2rt._rig.recorders import Journal, Sink, fingerprints, outside_names
from om2rt._rig.recording import Json, Reader
from om2rt._rig.rig import Rig
from om2rt._rig.writes import carry_over


@dataclass
class Verdict:
    """How a replay compares with its recording."""

    rows: int = 0  # that were compared
    difference: str | None = None  # the first
    changed: list[str] = field(default_factory=list)  # models that are other builds now


class _Comparer(Sink):
    def __init__(self, reader: Reader, plan: Plan, verdict: Verdict) -> None:
        with reader.trusting():
            every = max(1, int(reader.head["every"]))
        super().__init__([plan.scalar(name) for name in reader.variables], every)
        self._expected = reader.rows()
        self._pending: Floats = np.empty((0, 1 + len(self.signals)))
        self._verdict = verdict
        self.is_done = False

    def deliver(self, rows: bytes, lost_rows: int, journal: Journal) -> None:
        got = np.frombuffer(rows).reshape(-1, 1 + len(self.signals))
        while len(got) and not self._verdict.difference and not self.is_done:
            if not len(self._pending):
                if (more := next(self._expected, None)) is None:
                    return
                self._pending = more
            count = min(len(got), len(self._pending))
            self._compare(self._pending[:count], got[:count])
            self._pending, got = self._pending[count:], got[count:]

    def _compare(self, recorded: Floats, got: Floats) -> None:
        wrong = recorded.view(np.int64) != got.view(np.int64)
        if not wrong.any():
            self._verdict.rows += len(got)
            return
        row, column = np.argwhere(wrong)[0]
        self._verdict.rows += int(row)
        name = self.signals[column - 1].name if column else "the time"
        self._verdict.difference = (
            f"At {recorded[row, 0]:.9g} s, {name} was {float(recorded[row, column])!r} and is now "
            f"{float(got[row, column])!r}."
        )

    def has_more(self) -> bool:
        return bool(len(self._pending)) or any(len(rows) for rows in self._expected)


def plan_of(reader: Reader, config: Path | None, progress: Callable[[str], None] | None) -> Plan:
    """Return the recorded rig's plan: from the texts in the recording, or from another config."""
    if "rig" not in reader.head:
        raise Error(f"{reader.path} is the output of a replay. Replay the original recording.")
    with reader.trusting():
        rig = reader.head["rig"]
        beside = Path(reader.path).absolute().parent
        folders = [Path(os.path.normpath(beside / folder)) for folder in rig["folders"]]
        found = (f for f in folders if (f / rig["config"]).is_file())
        folder = next(found, None) or next((f for f in folders if f.is_dir()), beside)
        texts = {Path(os.path.normpath(folder / n)): str(t) for n, t in rig["files"].items()}
        request = Request(
            config or folder / rig["config"],
            {} if config else texts,
            step=rig["step"],
            stop=rig["stop"],
            solver=rig["solver"],
            tolerance=rig.get("tolerance"),
            settings=dict(rig["settings"]),
            libraries=tuple(rig["libraries"]),
            replays=True,
        )
        carried, outside = dict(rig["carried"]), reader.head["outside"]
    plan = loading.load(request, progress)
    carry_over(plan, carried)
    if outside_names(plan) != outside or plan.step != reader.head["step"]:
        raise Error(
            "The rig's step, or the outputs of its external modules, are not those of the "
            "recording. Replay it with the config and the modules that it was made with."
        )
    return plan


def _events(reader: Reader) -> tuple[list[Json], Iterator[Floats]]:
    commands = [c for tag, part in reader.parts() if tag == recording.COMMANDS for c in part]
    if reader.mark.get("gap"):
        raise Error(f"The recorder fell behind, and {reader.path} lacks inputs. It has no replay.")
    outside = Reader(reader.path)
    return commands, (part for tag, part in outside.parts() if tag == recording.OUTSIDE)


def replay(reader: Reader, plan: Plan, progress: Callable[[float], None] | None = None) -> Verdict:
    """Run the plan as the recording says, as fast as possible. `progress` gets the share done."""
    with reader.trusting():
        before = dict(reader.head["rig"]["fingerprints"])
    verdict = Verdict(changed=[n for n, now in fingerprints(plan).items() if before.get(n) != now])
    commands, outside = _events(reader)
    last = reader.mark["cycle"]
    comparer = _Comparer(Reader(reader.path), plan, verdict)
    sinks: Sequence[Sink] = [] if reader.mark.get("lost_rows") else [comparer]
    # The start needs the outside's values of the cycles -1 and 0.
    block = next(outside, None)
    while block is not None and block[-1, 0] < 0 and (more := next(outside, None)) is not None:
        block = np.concatenate([block, more])
    with Rig(plan, 0, sinks, b"" if block is None else block.tobytes()) as rig:

        def reach(cycle: int) -> bool:
            nonlocal block
            while (status := rig.status()).cycle < cycle and not status.is_over:
                # Each block is used up before the next, which begins at a later cycle, is given.
                following = None if block is None else int(block[-1, 0]) + bool(plan.trigger)
                if following is not None and following <= status.cycle:
                    if (block := next(outside, None)) is not None:
                        rig.feed(block.tobytes())
                    continue
                rig.run(min(cycle, following or cycle, status.cycle + 100_000) - status.cycle)
                rig.wait_until_still()
                if progress:
                    progress(status.cycle / max(last, 1))
            return status.cycle == cycle

        for command in commands:
            with reader.trusting():
                if command["cycle"] > last or not reach(command["cycle"]):
                    break
                with contextlib.suppress(Error):  # What was refused then is refused again.
                    _obey(rig, command)
        if not reach(last) and not verdict.difference:
            status = rig.status()
            verdict.difference = f"The replay ended early, at {status.time:.9g} s. {status.message}"
        # Commands at the last cycle of an unfinished recording may be missing from it.
        rig.pump.flush()
        comparer.is_done = reader.mark.get("end") != "stopped"
    if rig.pump.failure:
        raise Error(rig.pump.failure)
    if sinks and not comparer.is_done and not verdict.difference and comparer.has_more():
        verdict.difference = "The recording has more rows than the replay."
    return verdict


def _obey(rig: Rig, command: Json) -> None:
    if command.get("ended"):  # perhaps by an external module, which is not here
        rig.end()
    match command["op"]:
        case "write":
            rig.write(command["values"])
        case "reset":
            rig.reset(command["values"], command["outside"])
        case "snapshot":
            rig.snapshot()
        case "rewind":
            rig.rewind(command["number"])
        case "solver":
            rig.set_solver(command["module"], command["solver"])
        case other:
            raise ValueError(f"a command {other}")
