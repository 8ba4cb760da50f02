"""Configs with platforms, a listener to their packets, and a hexapod by the book."""

import contextlib
import socket
import struct
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

OFF, RAMPING, ON, RETURNING, STOPPED = range(5)
NOT_A_NUMBER, INFINITE, FAILS, HANGS = range(1, 5)  # the shaker's faults
SHAKER = Path(__file__).with_name("shaker.c")
# As docs/motion.md has it.
PACKET = np.dtype(
    {
        "names": ["mark", "version", "state", "counter", "period", "legs", "pose"],
        "formats": ["S4", "<u2", "<u2", "<u8", "<f8", "(6,)<f8", "(6,)<f8"],
        "offsets": [0, 4, 6, 8, 16, 24, 72],
    }
)
SO_TIMESTAMPNS = 35
# Ramps that keep a test short, and a timeout that a loaded machine does not reach.
QUICK = {"rampTime": 0.1, "returnTime": 0.2, "period": 0.01, "timeout": 60}
LIMITS = {"stroke": 0.4, "legSpeed": 0.5, "legAcceleration": 5}


def platform(name="p", port=None, **values):
    def text(value):
        return "{" + ",".join(map(str, value)) + "}" if np.ndim(value) else value

    sets = "".join(f'<set name="{key}" value="{text(value)}"/>' for key, value in values.items())
    to = f' port="{port}"' if port else ""
    return f'<motion name="{name}"{to}>{sets}</motion>'


def shaken(name="p", port=None, seed=1, **values):
    """A platform, and the module NAME_car that drives it."""
    return f"""{platform(name, port, **values)}
        <c-module name="{name}_car" source="{SHAKER}"><set name="seed" value="{seed}"/></c-module>
        <connect from="{name}_car.f" to="{name}.specificForce"/>
        <connect from="{name}_car.w" to="{name}.angularVelocity"/>"""


def lengths(poses):
    """The legs of the default hexapod, for rows of poses."""

    def circle(radius, degrees):
        angles = np.radians(degrees)
        return radius * np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)

    base = circle(1, [8, 112, 128, -128, -112, -8])
    deck = circle(0.75, [52, 68, 172, -172, -68, -52])
    poses = np.array(poses, dtype=float, ndmin=2)
    turned = np.einsum("nij,lj->nli", Rotation.from_euler("xyz", poses[:, 3:]).as_matrix(), deck)
    return np.linalg.norm(poses[:, None, :3] + [0, 0, 1.1] + turned - base, axis=2)


REST = lengths(np.zeros(6))[0]


def use_of_limits(legs, poses, step, limits):
    """Check a motion from rest to rest. Return the shares of the three limits that it uses."""
    assert abs(lengths(poses) - legs).max() < 1e-9
    assert abs(legs[[0, -1]] - REST).max() < 1e-15
    legs = np.vstack([legs[0], legs, legs[-1]])
    shares = np.array(
        [
            abs(legs - REST).max() / (limits["stroke"] / 2),
            abs(np.diff(legs, axis=0)).max() / step / limits["legSpeed"],
            abs(np.diff(legs, 2, axis=0)).max() / step**2 / limits["legAcceleration"],
        ]
    )
    assert (shares <= 1).all(), shares
    return shares


class Listener:
    """Keeps what comes to a loopback port of its own, with the times at which it came."""

    def __init__(self):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        self.socket.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        self.socket.bind(("127.0.0.1", 0))
        self.socket.setblocking(False)
        self.port = self.socket.getsockname()[1]
        self._bytes, self.times = b"", []

    @property
    def packets(self):
        with contextlib.suppress(BlockingIOError):
            while True:
                data, [(_, _, stamp)], _, _ = self.socket.recvmsg(2048, 64)
                assert len(data) == 120
                self._bytes += data
                self.times.append(np.dot(struct.unpack("ll", stamp), [1, 1e-9]))
        return np.frombuffer(self._bytes, PACKET)

    def forget(self, count):
        self._bytes, self.times = self._bytes[120 * count :], self.times[count:]

    def has(self, state):
        return list(self.packets["state"][-1:]) == [state]

    def time_in(self, state):
        packets = self.packets
        return packets["period"][packets["state"] == state].sum()

    def is_away(self):
        """Tell whether the platform is on, and well away from its rest."""
        return self.has(ON) and abs(self.packets["legs"][-1] - REST).max() > 0.01

    def states(self):
        states = self.packets["state"]
        return list(states[np.append(True, np.diff(states) != 0)])

    def check(self, limits=LIMITS):
        """Check all packets, and that they came no faster than they say."""
        packets = self.packets
        assert (packets["mark"] == b"OM2M").all() and (packets["version"] == 1).all()
        assert (packets["counter"] == np.arange(len(packets))).all()
        (period,) = set(packets["period"])
        late = np.array(self.times) - self.times[0] - period * np.arange(len(packets))
        resting = np.isin(packets["state"], (OFF, STOPPED))
        late = late[resting.argmin() :]  # The system takes a moment to begin its stamping.
        assert (np.maximum.accumulate(late) - late).max() < 0.6 * period
        assert not packets["pose"][resting].any() and resting[-1]
        return use_of_limits(packets["legs"], packets["pose"], period, limits)
