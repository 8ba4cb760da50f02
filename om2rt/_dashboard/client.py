"""Reading, writing and waiting on a rig that `om2rt run` serves."""

from __future__ import annotations

import contextlib
import json
import math
import numbers
import os
import threading
import time
from collections.abc import Mapping
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

import numpy as np
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection
from websockets.sync.client import connect as open_socket

from om2rt._errors import Error
from om2rt._times import seconds

SOCKET_PATH = "/socket"


def connect(address: str, *, token: str | None = None, timeout: float | str = 10) -> Client:
    """Connect to the address that `om2rt run` has printed, waiting a while for it to come up."""
    deadline = time.monotonic() + seconds(timeout, "timeout")
    try:
        parts = urlsplit(address if "://" in address else f"http://{address}")
        if not parts.hostname or not parts.port:
            raise ValueError
    except (ValueError, TypeError):
        raise Error(
            f"A rig's address is like http://127.0.0.1:8640, not {address!r:.100}."
        ) from None
    token = token or parse_qs(parts.query).get("token", [os.environ.get("OM2RT_TOKEN")])[0]
    while True:
        try:
            socket = open_socket(
                f"{'wss' if parts.scheme == 'https' else 'ws'}://{parts.netloc}{SOCKET_PATH}",
                additional_headers={"Authorization": f"Bearer {token}"} if token else None,
                open_timeout=max(deadline - time.monotonic(), 1),
                compression=None,
                max_size=None,
                proxy=None,
                ping_interval=None,
            )
            return Client(socket)
        except InvalidStatus:
            raise Error(
                f"{parts.netloc} refuses the connection. Use the whole address that `om2rt run` "
                "printed, with its token."
            ) from None
        except (OSError, WebSocketException, ValueError) as error:
            if time.monotonic() > deadline:
                raise Error(
                    f"No rig answers at {parts.netloc} ({error}). Start one with `om2rt run "
                    f"CONFIG --port {parts.port}`."
                ) from None
            time.sleep(0.05)


class Client:
    """A rig, from `om2rt.connect`. `rig["plant.x"]` reads, and `rig["plant.u"] = 1` writes."""

    def __init__(self, socket: ClientConnection) -> None:
        self._open = contextlib.ExitStack()
        self._socket = self._open.enter_context(socket)
        self._lock = threading.Lock()
        self._count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the connection. The rig goes on."""
        self._open.close()

    def _ask(self, op: str, **arguments: object) -> Any:
        with self._lock:
            self._count += 1
            request = {"id": self._count, "op": op, "arguments": arguments}
            try:
                text = json.dumps(request, default=_plain, allow_nan=False)
            except (TypeError, ValueError, RecursionError):
                raise Error(
                    f"A rig takes names and finite numbers, not {arguments!r:.100}."
                ) from None
            try:
                self._socket.send(text)
                while (answer := json.loads(self._socket.recv()))["id"] not in (self._count, None):
                    pass  # that of a call which Ctrl-C has cut short
            except (OSError, WebSocketException):
                raise Error("The connection to the rig has ended. Connect again.") from None
        if "error" in answer:
            raise Error(answer["error"])
        return answer["result"]

    def __getitem__(self, name: str) -> Any:
        value = self._ask("read", name=name)
        return np.array(value) if isinstance(value, list) else math.nan if value is None else value

    def __setitem__(self, name: str, value: object) -> None:
        self.update({name: value})

    def update(self, values: Mapping[str, Any]) -> None:
        """Write several inputs, parameters or states at one tick."""
        self._ask("write", values=values)

    @property
    def time(self) -> float:
        """The simulated time, in seconds."""
        return float(self.report()["time"])

    def report(self) -> dict[str, Any]:
        """Return the state and the timing of the run, as `--report` writes them."""
        return dict(self._ask("report"))

    def start(self) -> None:
        """Let a paused rig run."""
        self._ask("start")

    def pause(self) -> None:
        self._ask("pause")

    def advance(self, duration: float | str) -> None:
        """Run for a whole number of steps, and pause. This returns when they are done."""
        self._ask("advance", duration=seconds(duration, "The argument of advance"))

    def wait_until(
        self,
        name: str,
        *,
        above: float | None = None,
        below: float | None = None,
        equals: float | None = None,
        timeout: float | str,
    ) -> float:
        """Return the time of the first tick at which a signal has reached some bounds.

        `timeout` is simulated time. A paused rig runs up to that tick, and pauses there.
        """
        bounds = (above, below) if equals is None else (equals, equals)
        given = [bound for bound in (above, below, equals) if bound is not None]
        if not given or (equals is not None and given[1:]):
            raise Error("wait_until takes `equals`, or else one or both of `above` and `below`.")
        if not all(isinstance(bound, numbers.Real | np.generic) for bound in given):
            raise Error(
                f"The bounds of wait_until are numbers in the signal's unit, not {given!r:.60}."
            )
        if (limit := seconds(timeout, "timeout")) < 0:
            raise Error(f"timeout cannot be negative, as {timeout} is.")
        return float(self._ask("wait", name=name, low=bounds[0], high=bounds[1], timeout=limit))

    def reset(self, parameters: Mapping[str, Any] | None = None) -> None:
        """Go back to the start time, with models' parameters and start values from `parameters`."""
        self._ask("reset", values=parameters or {})

    def snapshot(self) -> int:
        """Save the rig as it is now. Return a number for `restore`."""
        return int(self._ask("snapshot"))

    def restore(self, snapshot: int) -> None:
        self._ask("rewind", number=snapshot)

    def set_speed(self, speed: float | None) -> None:
        """Set the simulated seconds in a real one. None is as fast as possible."""
        if speed is not None and not (isinstance(speed, numbers.Real) and speed > 0):
            raise Error(f"The speed is a positive number, or None, and not {speed!r:.60}.")
        self._ask("speed", value=speed or 0)

    def set_solver(self, module: str, solver: str) -> None:
        self._ask("solver", module=module, name=solver)

    def set_motion(self, module: str, command: str) -> None:
        """Switch a motion platform "on" or "off", "stop" it, or "clear" its stop."""
        self._ask("motion", module=module, command=command)

    def stop(self) -> None:
        """End the run in order, and with it the command that serves it."""
        self._ask("stop")
        self.close()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError
