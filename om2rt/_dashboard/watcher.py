"""Noticing that a rig's files have been saved, and building what they now describe."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable
from pathlib import Path

from om2rt._build.inputs import files_under, stamp
from om2rt._dashboard.session import Session
from om2rt._errors import Error
from om2rt._rig.loading import BadConfig
from om2rt._rig.plan import Plan

_INTERVAL = 0.3  # seconds


def _files(plan: Plan) -> set[Path]:
    own = {path for path in plan.texts if path not in plan.request.texts}
    own |= {path for module in plan.modules.values() for path in module.sources}
    for node in plan.broken.values():
        for path in (node.path(key) for key in ("source", "file") if node.values.get(key)):
            with contextlib.suppress(Error):
                own |= {path, *map(Path, files_under(path, package=True))}
    return own


class Watcher:
    """Puts the outcome into the session's `offer`. The running rig is left alone until `accept`."""

    def __init__(self, session: Session, load_again: Callable[[Plan], Plan]) -> None:
        self._session, self._load_again = session, load_again
        self._ready: Plan | None = None
        self.lock = threading.RLock()  # held by whoever builds or writes the rig's files
        self.settle()
        threading.Thread(target=self._watch, name="watcher", daemon=True).start()

    def settle(self) -> None:
        """Take the files as they are now for those of the running rig."""
        self._stamps = {path: stamp(path) for path in _files(self._session.rig.plan)}
        self._ready = self._session.offer = None

    def accept(self) -> None:
        """Run what was built."""
        with self.lock:
            if not (plan := self._ready):
                raise Error("There is nothing new to run. Save one of the rig's files first.")
            self._session.check_replaceable()
            self._ready = self._session.offer = None
            self._session.replace(plan)

    def _watch(self) -> None:
        seen = self._stamps
        while not self._session.is_stopped.wait(_INTERVAL):
            with self.lock:
                now = {path: stamp(path) for path in self._stamps}
                if now != self._stamps and now == seen:  # An editor may save in several steps.
                    self._build([path.name for path in now if now[path] != self._stamps[path]], now)
                seen = now

    def _build(self, changed: list[str], stamps: dict[Path, str]) -> None:
        session, offer = self._session, {"files": ", ".join(sorted(changed)[:3])}
        self._ready, self._stamps = None, stamps
        session.offer = offer | {"state": "building"}
        try:
            self._ready = self._load_again(session.rig.plan)
        except (Error, OSError) as error:
            if isinstance(error, BadConfig):  # The remedy may be in a file that is new to the rig.
                self._stamps = {path: stamp(path) for path in _files(error.plan)} | stamps
            session.offer = offer | {"state": "failed", "message": str(error)}
        else:
            self._stamps = {path: stamps.get(path) or stamp(path) for path in _files(self._ready)}
            session.offer = offer | {"state": "ready"}
