"""What the modules of a running rig say, and which of them are late."""

from __future__ import annotations

from collections.abc import Iterable

from om2rt import _core


class Notes:
    def __init__(self, modules: Iterable[str], host: _core.Host) -> None:
        self.late: dict[str, int] = {}  # steps, by module
        self._modules, self._host = tuple(modules), host
        self._lines: list[str] = []
        self._too_talkative: set[str] = set()

    def collect(self) -> list[str]:
        """Keep the modules' lines, and return the names of those that are in a call."""
        busy = []
        for name, (lines, lost, late, in_call) in zip(
            self._modules, self._host.notes(), strict=True
        ):
            self._lines += [f"{name}: {line.rstrip()}" for line in lines]
            if lost and name not in self._too_talkative:
                self._too_talkative.add(name)
                self._lines.append(f"{name} says more than can be shown. Some lines are dropped.")
            if late and name not in self.late:
                self._lines.append(f"{name} is late, so its outputs hold. Give it a longer step.")
            self.late |= {name: late} if late else {}
            busy += [name] * in_call
        return busy

    def add(self, lines: Iterable[str]) -> None:
        self._lines += lines

    def take(self) -> list[str]:
        """Return the lines that have been collected since the last call."""
        lines, self._lines = self._lines, []
        return lines
