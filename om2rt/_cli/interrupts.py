"""Signals that ask a run to end. Once it is ending, more of them must not cut that short."""

from __future__ import annotations

import signal
from typing import NoReturn

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def take_one() -> None:
    """Make the first of them a KeyboardInterrupt. One that is ignored, as under nohup, stays so."""

    def interrupt(*_: object) -> NoReturn:
        ignore()
        raise KeyboardInterrupt

    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, interrupt)


def ignore() -> None:
    """Ignore them for the rest of the command. Stopping a rig takes a bounded time."""
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)
