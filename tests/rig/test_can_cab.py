"""The wheel loader, driven over J1939. The rig's steps are the only clock."""

import runpy
import socket
import types

import numpy as np
import pytest
from can_buses import EXTENDED, Node, frame
from rigs import EXAMPLES, Driver, free_ports

import om2rt
from om2rt._rig import loading
from om2rt._rig.plan import Request

FOLDER = EXAMPLES / "wheel_loader"
RPM = 30 / np.pi
OFF, ON = 0, 2


def plan_with(**settings):
    given = {f"cab.{name}": str(value) for name, value in settings.items()}
    return loading.load(Request(FOLDER / "cab.xml", settings=given))


def test_joystick_and_pedal_frames_lift_the_bucket():
    # These are written from J1939's layouts, without the DBC file.
    cab = [
        frame(EXTENDED | 0x0CFDD680, "010004faff0fffff"),  # the right stick fully back
        frame(EXTENDED | 0x0CFDD880, "0100ffffff3fffff"),  # the left stick centred
        frame(EXTENDED | 0x0CF00380, "ffc8ffffffffffff"),  # the accelerator at 80 %
        frame(EXTENDED | 0x18F00180, "ff7dffffffffffff"),  # the brake at 50 %
    ]
    with (
        Node("virtual") as node,
        Driver(plan_with(interface="virtual", channel=node.channel), 0) as rig,
    ):
        node.join(rig, "cab")
        height, idle = rig["loader.bucketHeight"], rig["loader.engineSpeed"] * RPM
        for _ in range(30):
            node.deliver(*cab, ticks=100)
        assert [rig[f"loader.{name}"] for name in ("lift", "throttle", "brake")] == [1, 0.8, 0.5]
        assert rig["loader.bucketHeight"] > height + 1 and abs(rig["loader.speed"]) < 0.1
        rig.advance(19)  # to the tick of a frame
        speed = rig["loader.engineSpeed"] * RPM
        rig.advance(5)
        *_, last = engine = [sent for sent in node.take() if sent.arbitration_id == 0x0CF00400]
        assert len(engine) == 152 and speed > idle + 500
        assert last.data == b"\xff" * 3 + round(8 * speed).to_bytes(2, "little") + b"\xff" * 3

        # A stick that reports an error lets go of the bucket at once, and the machine is braked.
        node.deliver(frame(EXTENDED | 0x0CFDD680, "010084ffff0fffff"), *cab[1:], ticks=5)
        assert [rig[f"loader.{name}"] for name in ("lift", "throttle", "brake")] == [0, 0, 0.6]


def test_the_script_drives_the_machine_and_the_platform_until_it_falls_silent(tmp_path, capsys):
    (port,) = free_ports()
    plan = plan_with(channel=port)
    patterns = ("loader.speed", "loader.bucketHeight", "loader.heading", "platform.*", "cab.*")
    signals = [signal for pattern in patterns for signal in plan.matching(pattern)]
    loading.add_recorder(plan, tmp_path / "r.om2rec", signals, None)
    play = runpy.run_path(FOLDER / "play_cab.py")["play"]
    with Driver(plan, 0) as rig, socket.socket(type=socket.SOCK_DGRAM) as bus:
        play.__globals__["time"] = types.SimpleNamespace(
            monotonic=lambda: rig.status().time, sleep=lambda time: rig.advance(round(1000 * time))
        )
        bus.connect(("127.0.0.1", port))
        play(bus)
    run = om2rt.read_recording(tmp_path / "r.om2rec")

    def at(name, time):
        return run[name][round(1000 * time)]

    assert at("loader.bucketHeight", 6.5) > at("loader.bucketHeight", 3.5) + 1
    assert at("loader.speed", 10.5) < -1.5 and abs(at("loader.heading", 10.5)) > 0.1
    shown = capsys.readouterr().out.splitlines()[-2].split()
    assert float(shown[4]) == pytest.approx(-3.6 * at("loader.speed", 10.5), abs=0.3)

    legs = np.array([run[f"platform.legs[{number}]"] for number in range(1, 7)])
    assert at("platform.state", 0.4) == OFF and at("platform.state", 10.5) == ON
    assert 0.02 < abs(legs - legs[:, :1]).max() <= at("platform.stroke", 0) / 2
    assert abs(np.diff(legs)).max() <= at("platform.legSpeed", 0) * 1e-3
    assert abs(np.diff(legs, 2)).max() <= at("platform.legAcceleration", 0) * 1e-6

    assert not at("cab.fault", 10.7) and at("cab.fault", 10.8) and at("cab.timeouts", 14) == 4
    assert abs(run["loader.speed"][-1000:]).max() < 0.05
    assert np.ptp(run["loader.bucketHeight"][-1000:]) < 0.05
    assert run["platform.state"][-1] != ON and abs(legs[:, -1] - legs[:, 0]).max() < 1e-9
