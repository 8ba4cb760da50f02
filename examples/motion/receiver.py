"""The platform's end of the link: it follows the packets, and goes to rest if they stay away.

It needs nothing but Python. `drive` is where your actuators would get their lengths.
docs/motion.md describes the packet. This is an example, and no safety system.
"""

from __future__ import annotations

import argparse
import contextlib
import math
import select
import socket
import struct
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

LAYOUT = struct.Struct("<4sHHQd6d6d")
AT_REST = (0, 4)  # the states off and stopped
TICK = 0.01  # seconds between two moves of its own
COASTING = 0.1  # seconds in which a leg's speed dies out


class Packet(NamedTuple):
    state: int
    counter: int
    period: float
    legs: Sequence[float]


def decode(data: bytes) -> Packet | None:
    if len(data) != LAYOUT.size:
        return None
    mark, version, state, counter, period, *numbers = LAYOUT.unpack(data)
    is_sound = (mark, version) == (b"OM2M", 1) and all(map(math.isfinite, [period, *numbers]))
    return Packet(state, counter, period, numbers[:6]) if is_sound and period > 0 else None


class Platform:
    """It waits for a host that is at rest, follows it, and returns by itself if that fails."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.mode = "waiting"
        self.latest = Packet(0, 0, TICK, ())
        self.heard = 0.0
        self.host: object = None  # the address of the one that it follows
        self.rest: Sequence[float] = ()
        self.speeds: Sequence[float] = ()
        self.returned = 0.0  # seconds

    def drive(self, legs: Sequence[float]) -> None:
        if self.options.trace:
            print(f"{time.monotonic():.4f}", *(f"{leg:.7f}" for leg in legs), flush=True)

    def within_stroke(self, legs: Sequence[float]) -> list[float]:
        reach, pairs = self.options.stroke / 2, zip(legs, self.rest, strict=True)
        return [min(max(leg, rest - reach), rest + reach) for leg, rest in pairs]

    def enter(self, mode: str, why: str) -> None:
        self.mode, self.returned = mode, 0.0
        print(f"{mode}: {why}", flush=True)

    def take(self, packet: Packet, host: object) -> None:
        if self.mode == "waiting" and packet.state in AT_REST:
            self.host, self.rest, self.speeds = host, packet.legs, [0.0] * 6
            self.enter("following", "the host is at rest")
        elif (
            self.mode == "following" and host == self.host and packet.counter > self.latest.counter
        ):
            passed = (packet.counter - self.latest.counter) * packet.period
            passed = min(passed, self.options.timeout)
            pairs = zip(packet.legs, self.latest.legs, strict=True)
            speeds = [(new - old) / passed for new, old in pairs]
            if max(map(abs, speeds)) > self.options.speed:
                self.enter("returning", "a packet asks for too high a speed")
                return
            if self.within_stroke(packet.legs) != list(packet.legs):
                self.enter("returning", "a packet asks for more than the stroke")
                return
            self.speeds = speeds
        else:
            return
        self.latest, self.heard = packet, time.monotonic()
        self.drive(packet.legs)

    def move_toward_rest(self) -> None:
        """Take one tick of the return. A late tick makes it slower, never faster."""
        self.returned += TICK
        x = min(self.returned / self.options.return_time, 1)
        share = 1 - x**3 * (10 - 15 * x + 6 * x**2)
        coasted = COASTING * (1 - math.exp(-self.returned / COASTING))
        each = zip(self.latest.legs, self.speeds, self.rest, strict=True)
        legs = [rest + share * (leg + speed * coasted - rest) for leg, speed, rest in each]
        self.drive(self.within_stroke(legs))
        if x == 1:
            self.enter("waiting", "at rest")

    def serve(self, link: socket.socket) -> None:
        while True:
            if self.mode == "returning":
                time.sleep(TICK)
                self.move_toward_rest()
                while select.select([link], [], [], 0)[0]:  # What comes meanwhile is too old later.
                    link.recv(2048)
                continue
            if select.select([link], [], [], TICK)[0]:
                data, host = link.recvfrom(2048)
                if packet := decode(data):
                    self.take(packet, host)
            if self.mode == "following" and time.monotonic() - self.heard > self.options.timeout:
                self.speeds = [0.0] * 6  # The legs have stood still since the last packet.
                mode = "waiting" if self.latest.state in AT_REST else "returning"
                self.enter(mode, f"no packet for {self.options.timeout:g} s")


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError
    return float(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--address", default="127.0.0.1", help="where it listens (default: %(default)s)")
    add("--port", type=int, default=5610, help="0 takes any free one (default: %(default)s)")
    add("--timeout", type=positive, default=0.1, help="seconds without a packet (default: 0.1)")
    add("--return-time", type=positive, default=2.0, help="seconds to rest (default: 2)")
    add("--speed", type=positive, default=0.6, help="the fastest leg in m/s (default: 0.6)")
    add("--stroke", type=positive, default=0.4, help="a leg's whole travel in m (default: 0.4)")
    add("--trace", action="store_true", help="print the time and the lengths of each move")
    options = parser.parse_args()
    with socket.socket(type=socket.SOCK_DGRAM) as link, contextlib.suppress(KeyboardInterrupt):
        try:
            link.bind((options.address, options.port))
        except (OSError, OverflowError) as error:
            sys.exit(f"Cannot listen there ({error}). Choose another --port or --address.")
        print(f"waiting: on port {link.getsockname()[1]}", flush=True)
        Platform(options).serve(link)


if __name__ == "__main__":
    main()
