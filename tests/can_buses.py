"""The other node on a rig's CAN bus, on each back end, and DBC text for tests."""

import socket
import struct
import time
import uuid

import can
from rigs import free_ports

EXTENDED = 1 << 31
VCANS = [name for _, name in socket.if_nameindex() if name.startswith("vcan")][:1]
INTERFACES = ["virtual", "loopback", *["socketcan"] * len(VCANS)]


class Node:
    """When `send` returns, the rig's next tick finds the frames. So no test depends on timing."""

    def __init__(self, interface):
        self.interface, self._taken = interface, 0
        if interface == "loopback":
            (self.channel,) = free_ports()
            self.socket = socket.socket(type=socket.SOCK_DGRAM)
            self.socket.bind(("127.0.0.1", 0))
            self.socket.settimeout(30)
        else:
            self.channel = VCANS[0] if interface == "socketcan" else f"bus-{uuid.uuid4()}"
            self.bus = can.Bus(self.channel, interface, fd=True, ignore_config=True)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.socket.close() if self.interface == "loopback" else self.bus.shutdown()

    def join(self, rig, name="bus"):
        """Meet a rig. That takes one of its ticks, after which its first frames are dropped."""
        self.rig, self._name = rig, name
        if self.interface == "loopback":
            self.socket.sendto(b"", ("127.0.0.1", self.channel))
        rig.advance(1)
        self._taken = rig[f"{name}.sent"] if self.interface == "loopback" else 0
        self.take()

    def send(self, *messages):
        for message in messages:
            if self.interface != "loopback":
                self.bus.send(message)
                continue
            flags = message.is_extended_id << 31 | message.is_remote_frame << 30
            identifier = message.arbitration_id | flags | message.is_error_frame << 29
            form = "=IB3x64s" if message.is_fd else "=IB3x8s"
            datagram = struct.pack(form, identifier, len(message.data), bytes(message.data))
            self.socket.sendto(datagram, ("127.0.0.1", self.channel))
        if self.interface == "virtual":  # Once the adapter has fetched one more, it is done.
            self.bus.send(frame(0x7FF, b""))
            (adapter,) = self.rig._assembly.adapters
            end = time.monotonic() + 30
            while not adapter._bus.queue.empty():
                assert time.monotonic() < end
                time.sleep(1e-4)

    def deliver(self, *messages, ticks=1):
        self.send(*messages)
        return self.rig.advance(ticks)

    def take(self):
        """Return what the rig has sent since the last call."""
        before, self._taken = self._taken, self.rig[f"{self._name}.sent"]
        return [self.next() for _ in range(self._taken - before)]

    def next(self):
        if self.interface != "loopback":
            message = self.bus.recv(30)
            assert message is not None
            return message
        datagram = self.socket.recv(99)
        identifier, length, flags = struct.unpack_from("=IBB", datagram)
        more = {"is_fd": len(datagram) == 72, "bitrate_switch": bool(flags & 1)}
        return frame(identifier, datagram[8 : 8 + length], **more)


def frame(identifier, data, **more):
    """The identifier is as in a DBC file, and the data may be hexadecimal text."""
    data = bytes.fromhex(data) if isinstance(data, str) else data
    return can.Message(
        arbitration_id=identifier & ~EXTENDED,
        is_extended_id=identifier >= EXTENDED,
        data=data,
        **{"is_fd": len(data) > 8, **more},
    )


def dbc(*messages, more=""):
    """Each message is its identifier, name and length, and its signals as far as they matter."""
    text = 'VERSION ""\n\nBU_: A\n'
    for identifier, name, length, *signals in messages:
        text += f"\nBO_ {identifier} {name}: {length} A\n"
        for signal in signals:
            for mark, usual in (("(", " (1,0)"), ("[", " [0|0]"), ('"', ' ""')):
                signal += usual * (mark not in signal)
            text += f" SG_ {signal} A\n"
    return f"{text}\n{more}\n"


def open_bus(bench, node, text, parts, attributes="", around=""):
    """Open a rig with a step of 10 ms, whose module `bus` has this DBC text, and join it."""
    bench.write("bus.dbc", text)
    head = f'name="bus" dbc="bus.dbc" interface="{node.interface}" channel="{node.channel}"'
    rig = bench.open(f"<can {head} {attributes}>{parts}</can>{around}")
    node.join(rig)
    return rig
