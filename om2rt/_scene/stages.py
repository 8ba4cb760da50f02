"""What a page can be shown: a scene, and its poses."""

from __future__ import annotations

import math
import secrets
from collections.abc import Callable
from typing import Protocol

import numpy as np

from om2rt._files.signals import Floats
from om2rt._scene.binding import Binding, Json

MOST_CELLS = 30_000_000  # of a result that is made to be played


class Stage(Protocol):
    """Its methods may block, and run on worker threads."""

    def current(self) -> tuple[str, Binding | None, Json]:
        """Return a revision that changes with the scene, the scene, and more for the page."""

    def pose(self, request: Json) -> Json:
        """Return the `values`, the `revision` that they belong to, and more for the page."""


def rows_for(span: float, binding: Binding) -> int:
    """Return how many rows of a run give smooth slow motion, within MOST_CELLS."""
    return max(2, int(min(max(240 * span, 2000), MOST_CELLS / (1 + len(binding.signals)))))


class Playback:
    """A result. Where a reset or a rewind took its time back, it plays on."""

    def __init__(
        self, title: str, binding: Binding, time: Floats, column: Callable[[str], Floats]
    ) -> None:
        """`column` gives a signal's value in each row, or its one value."""
        self._binding, self._time, self._revision = binding, time, secrets.token_hex(8)
        self._rows = np.empty((len(time), len(binding.signals)))
        for place, name in enumerate(binding.signals):
            self._rows[:, place] = column(name)
        self._played = time + np.append(0, np.cumsum(np.maximum(-np.diff(time), 0)))
        self._played = np.maximum.accumulate(self._played)
        ends = {"start": float(self._played[0]), "stop": float(self._played[-1])}
        self._head: Json = {"mode": "playback", "title": title, **ends}

    def current(self) -> tuple[str, Binding, Json]:
        return self._revision, self._binding, self._head

    def pose(self, request: Json) -> Json:
        played, wanted = self._played, float(request.get("time", -math.inf))
        before = max(0, int(np.searchsorted(played, wanted, "right")) - 1)
        time, row = self._time[before], self._rows[before]
        if before + 1 < len(played) and wanted > played[before]:
            share = (wanted - played[before]) / (played[before + 1] - played[before])
            time += share * (self._time[before + 1] - time)
            row = row + share * (self._rows[before + 1] - row)
        values = self._binding.pose(float(time), row)
        return {"revision": self._revision, "time": float(time), "values": values}
