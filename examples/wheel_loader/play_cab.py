"""Plays a J1939 cab to cab.xml: lifts the bucket, reverses in a curve, and falls silent."""

import argparse
import select
import socket
import struct
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import cantools

DATABASE = cantools.database.load_file(Path(__file__).with_name("cab.dbc"))
FRAME = struct.Struct("=IB3x8s")  # SocketCAN's identifier, length and data
EXTENDED = 1 << 31
CYCLE = 0.02  # s

# Until a time in seconds, what the driver does. Levers run from -1 to 1.
SCRIPT: list[tuple[float, str, dict[str, float]]] = [
    (0.5, "holds the brake", {"brake": 0.5}),
    (3.5, "turns the platform on", {"brake": 0.5, "motion": 1}),
    (6.5, "lifts the bucket", {"brake": 0.5, "motion": 1, "pedal": 0.8, "lift": 1, "tilt": 0.3}),
    (7.5, "reverses and steers", {"motion": 1, "pedal": 0.7, "direction": -1, "steer": -0.5}),
    (10.5, "reverses", {"motion": 1, "pedal": 0.7, "direction": -1}),
]
SILENCE = 4.0  # s


def stick(axis: str, lever: float, positive: str, negative: str) -> dict[str, float]:
    states = {"Neutral": lever == 0, positive: lever > 0, negative: lever < 0}
    return {axis + name: value for name, value in {**states, "Travel": 100 * abs(lever)}.items()}


def frames(
    pedal: float = 0,
    brake: float = 0,
    lift: float = 0,
    tilt: float = 0,
    steer: float = 0,
    direction: float = 0,
    motion: float = 0,
) -> Iterator[bytes]:
    """Give a frame of each message. The signals that the cab lacks are not available."""
    right = stick("Y", lift, "Back", "Forward") | stick("X", tilt, "Left", "Right")
    contents = {
        "BJM1": right | {"Button1": direction > 0, "Button2": direction < 0},
        "BJM2": stick("X", steer, "Left", "Right") | {"Button1": motion},
        "EEC2": {"AcceleratorPedal": 100 * pedal},
        "EBC1": {"BrakePedal": 100 * brake},
    }
    for name, values in contents.items():
        message = DATABASE.get_message_by_name(name)
        absent = {signal.name: (2**signal.length - 1) * signal.scale for signal in message.signals}
        data = message.encode(absent | values, strict=False, padding=True)
        yield FRAME.pack(EXTENDED | message.frame_id, len(data), data)


def read(bus: socket.socket) -> dict[str, float]:
    """Return the signals of the frames that are waiting."""
    signals = {}
    while select.select([bus], [], [], 0)[0]:
        identifier, _, data = FRAME.unpack(bus.recv(FRAME.size))
        signals |= DATABASE.decode_message(identifier & ~EXTENDED, data)
    return signals


def play(bus: socket.socket) -> None:
    start, gauges = time.monotonic(), {"EngineSpeed": 0.0, "VehicleSpeed": 0.0}
    for until, deed, controls in [*SCRIPT, (SCRIPT[-1][0] + SILENCE, "is silent", None)]:
        while time.monotonic() < start + until:
            for frame in frames(**controls) if controls else ():
                bus.send(frame)
            time.sleep(CYCLE)
            gauges |= read(bus)
        shown = "{EngineSpeed:5.0f} rpm {VehicleSpeed:5.1f} km/h".format(**gauges)
        print(f"{until:4.1f} s {shown}   The cab {deed}.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", nargs="?", type=int, default=8639, help="the channel of cab.xml")
    port = parser.parse_args().port
    try:
        with socket.socket(type=socket.SOCK_DGRAM) as bus:
            bus.connect(("127.0.0.1", port))
            play(bus)
    except (ConnectionRefusedError, OverflowError):
        sys.exit(f"No rig listens on port {port}. Start `om2rt run` on cab.xml first.")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
