"""Carrying frames between the C of a CAN module and a bus of python-can.

They meet in a pair of sockets, on which the module acts as on SocketCAN. So it never waits here.
"""

from __future__ import annotations

import contextlib
import socket
import struct
import threading
from typing import TYPE_CHECKING, Any

from om2rt._errors import Error, nearest
from om2rt._extras import optional

if TYPE_CHECKING:
    import can

OWN_INTERFACES = ("socketcan", "loopback")

# Those of linux/can.h and wrappers/modules/can_bus.h.
EXTENDED, _REMOTE, _ERROR = 1 << 31, 1 << 30, 1 << 29
_CLASSIC, _FD = struct.Struct("=IBB2x8s"), struct.Struct("=IBB2x64s")
_SWITCHES_RATE = 1
_NOTE = struct.Struct("=399s?")

_PATIENCE = 0.05  # seconds for one call of the bus


def check_interface(interface: str) -> None:
    known = [*OWN_INTERFACES, *sorted(optional("can").VALID_INTERFACES - {*OWN_INTERFACES})]
    if interface not in known:
        hint = nearest(interface, known) or f" There are {', '.join(known)}."
        raise Error(f"There is no CAN interface {interface[:60]}.{hint}")


class Adapter:
    """A bus, and a thread for each direction. `host_end` is the socket for the module."""

    def __init__(self, name: str, interface: str, channel: str, options: dict[str, Any]) -> None:
        self._name, self._interface, self._channel = name, interface, channel
        self._options = options
        self.host_end, self._end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 20)
        self._bus: can.BusABC | None = None
        self._is_behind = False  # The latest frame is yet to be taken, or was refused.
        self._closing = threading.Event()
        self._threads: list[threading.Thread] = []

    def open(self) -> None:
        python_can = optional("can")
        try:
            check_interface(self._interface)
            channel = int(self._channel) if self._channel.isdecimal() else self._channel
            self._bus = python_can.Bus(channel, self._interface, **self._options)
        except Error as error:
            raise Error(f"The module {self._name} cannot be opened: {error}") from None
        except Exception as error:  # Each maker's driver has its own.
            raise Error(
                f"The module {self._name} cannot be opened: python-can's {self._interface} says "
                f"{_said(error)}. Check the adapter, its driver, the channel and the options."
            ) from None
        for work in (self._send_all, self._receive_all):
            thread = threading.Thread(target=work, args=(self._bus,), name=self._name, daemon=True)
            thread.start()
            self._threads.append(thread)

    def close(self) -> list[str]:
        """Send what is left, such as safe values, and give the bus back. Return any warning."""
        self._closing.set()
        self.host_end.shutdown(socket.SHUT_WR)
        for thread in self._threads:
            thread.join(2)
        if self._bus:
            with contextlib.suppress(Exception):  # from an adapter that has been pulled out
                self._bus.shutdown()
        self._end.close()
        self.host_end.close()
        lost = f"{self._name}: The adapter has not taken the last frames, with the safe values."
        return [lost] * self._is_behind

    def _pass(self, datagram: bytes) -> None:
        # As with SocketCAN, what a paused rig has no room for is dropped.
        with contextlib.suppress(OSError):
            self._end.send(datagram, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)

    def _receive_all(self, bus: can.BusABC) -> None:
        while not self._closing.is_set():
            try:
                if (message := bus.recv(_PATIENCE)) is not None and message.is_rx:
                    self._pass(_datagram(message))
            except Exception as error:
                text = f"The adapter cannot be read: {_said(error)}."
                self._pass(_NOTE.pack(text.encode(errors="replace"), False))
                self._closing.wait(_PATIENCE)

    def _send(self, bus: can.BusABC, datagram: bytes) -> bool:
        self._is_behind = True
        try:
            bus.send(_message(datagram), _PATIENCE)
        except Exception as error:
            text = f"The adapter has refused a frame: {_said(error)}."
            self._pass(_NOTE.pack(text.encode(errors="replace"), True))
            return False
        self._is_behind = False
        return True

    def _send_all(self, bus: can.BusABC) -> None:
        with contextlib.suppress(OSError):
            while datagram := self._end.recv(_FD.size):
                backlog = [datagram]
                while backlog:
                    if not self._send(bus, backlog.pop(0)):
                        backlog = self._newest(backlog)

    def _newest(self, backlog: list[bytes]) -> list[bytes]:
        """Return the newest waiting frame of each identifier. Old ones must not go out late."""
        with contextlib.suppress(BlockingIOError):
            while datagram := self._end.recv(_FD.size, socket.MSG_DONTWAIT):
                backlog.append(datagram)
        newest = {datagram[:4]: datagram for datagram in backlog}
        for _ in range(len(backlog) - len(newest)):
            self._pass(_NOTE.pack(b"", True))
        return list(newest.values())


def _said(error: Exception) -> str:
    return f"{str(error) or type(error).__name__:.250}".rstrip(".")


def _datagram(message: can.Message) -> bytes:
    if message.is_error_frame:
        return _CLASSIC.pack(_ERROR, 8, 0, b"")
    flags = EXTENDED * message.is_extended_id | _REMOTE * message.is_remote_frame
    form = _FD if message.is_fd else _CLASSIC
    return form.pack(message.arbitration_id | flags, len(message.data), 0, bytes(message.data))


def _message(datagram: bytes) -> can.Message:
    import can

    is_fd = len(datagram) == _FD.size
    identifier, length, flags, data = (_FD if is_fd else _CLASSIC).unpack(datagram)
    return can.Message(
        arbitration_id=identifier & ~EXTENDED,
        is_extended_id=bool(identifier & EXTENDED),
        data=data[:length],
        is_fd=is_fd,
        bitrate_switch=bool(flags & _SWITCHES_RATE),
        is_rx=False,
    )
