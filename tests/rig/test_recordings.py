"""Recording, replaying, and what is left after a kill or a full disk."""

import random
import resource
import socket
import struct
import time
from pathlib import Path

import numpy as np
import pytest
from rigs import MODELS, free_ports

import om2rt
from om2rt._rig import replay
from om2rt._rig.recording import Reader

LAG = '<model name="a" source="Lag.mo"><set name="u" value="1"/></model>'
DICE = """
import os
class Dice:
    outputs = ["y"]
    def step(self, time, step):
        self.y = os.urandom(1)[0] / 256
"""


def replayed(path):
    reader = Reader(path)
    return replay.replay(reader, replay.plan_of(reader, None, None))


@pytest.mark.parametrize(("seed", "speed"), [(0, 1), (1, 1), (2, 0), (3, 0)])
def test_a_session_with_a_person_and_the_outside_replays_bit_for_bit(bench, seed, speed):
    (port,) = free_ports()
    bench.write("dice.py", DICE)
    rig = bench.open(
        f"""<clock priority="0" lock-memory="false"/>{LAG}
        <udp-in name="net" port="{port}"><field name="x"/></udp-in>
        <python-module name="dice" source="dice.py" step="2ms"/>
        <model name="b" source="Lag.mo" step="7ms" thread="t"/><connect from="net.x" to="b.u"/>
        <model name="c" source="Lag.mo" solver="am3"/>
        <connect from="dice.y" to="c.u" between="extrapolate"/><model name="k" source="Kinds.mo"/>
        <recorder file="r.om2rec"><signal name="*"/></recorder>""",
        'step="1ms"',
        speed=speed,
    )
    chance, snapshots = random.Random(seed), [rig.snapshot()]
    with socket.socket(type=socket.SOCK_DGRAM) as peer:
        actions = [
            lambda: rig.write({"a.u": chance.random(), "k.on": chance.random() < 0.5}),
            lambda: rig.write({"b.k": chance.random(), "c.y": chance.random()}),
            lambda: peer.sendto(struct.pack("d", chance.random()), ("127.0.0.1", port)),
            lambda: rig.set_solver(chance.choice("abc"), chance.choice(["rk2", "dassl", "am4"])),
            lambda: snapshots.append(rig.snapshot()),
            lambda: rig.rewind(chance.choice(snapshots)),
            lambda: rig.reset({"a.y0": chance.random()}),
            lambda: rig.watch([rig.plan.scalar("b.square")], 3, 8),
            rig.pause,
        ]
        for action in chance.sample(actions * 12, 12 * len(actions)):
            rig.run(40)
            time.sleep(chance.random() * 0.005)
            action()
    rig.close()

    recording = om2rt.read_recording(bench.folder / "r.om2rec")
    assert recording.complete and (np.diff(recording.time) < 0).any()
    assert min(len(set(recording[name])) for name in ("net.x", "dice.y", "a.u", "b.k")) > 2
    verdict = replayed(bench.folder / "r.om2rec")
    assert (verdict.difference, verdict.rows) == (None, rig.status().cycle + 1)


SENSOR = """
#include "om2rt/module.h"
static om2rt_status output(om2rt_module_data *d) { return d->outputs[0] += 1, OM2RT_OK; }
static const om2rt_signal out[] = {{.name = "y"}};
static const om2rt_module_type type = {1, sizeof type, .flags = OM2RT_MODULE_EXTERNAL,
                                       .outputs = out, .output_count = 1, .output = output};
const om2rt_module_type *om2rt_module_entry(void) { return &type; }
"""
FINITE = """
class Finite:
    outputs = ["y"]
    def step(self, time, step):
        self.y += 1
        return "Done" if self.y == 5 else None
"""


def test_models_start_from_the_outside_and_that_replays_too(bench):
    bench.write(
        "Held.mo",
        "model Held input Real u; output Real y; initial equation y = u; equation der(y) = 0; "
        "end Held;",
    )
    bench.write("sensor.c", SENSOR)
    bench.write("finite.py", FINITE)
    with bench.open(
        """<model name="a" source="Held.mo"/><model name="b" source="Held.mo"/>
        <c-module name="s" source="sensor.c"/><python-module name="f" source="finite.py"/>
        <connect from="s.y" to="a.u"/><connect from="f.y" to="b.u"/><recorder file="r.om2rec"/>"""
    ) as rig:
        assert rig["a.y"] == 1
        assert rig.advance(9).phase == "ended"
        rig.reset()
        assert (rig["a.y"], rig["b.y"], rig["f.y"]) == (8, 0, 0)
        rig.advance(2)
    verdict = replayed(bench.folder / "r.om2rec")
    assert (verdict.difference, verdict.rows) == (None, 6 + 3)


def test_after_a_rewind_a_slow_modules_rows_are_those_of_the_first_time(bench):
    with bench.open(LAG.replace(">", ' step="100ms">', 1) + '<recorder file="r.om2rec"/>') as rig:
        rig.advance(15)
        saved = rig.snapshot()
        rig.advance(40)
        rig.rewind(saved)
        rig.advance(40)
    values = om2rt.read_recording(bench.folder / "r.om2rec")["a.y"]
    assert list(values[15:55]) == list(values[55:95])


def test_a_long_run_with_the_outside_replays_in_pieces(bench):
    bench.write("dice.py", DICE)
    bench.record(
        LAG + '<python-module name="d" source="dice.py"/><connect from="d.y" to="a.u"/>', 150
    )
    verdict = replayed(bench.folder / "r.om2rec")
    assert (verdict.difference, verdict.rows) == (None, 15001)


def test_a_replay_can_record_other_signals_and_notices_a_changed_model(bench, cli):
    model = bench.write("Own.mo", MODELS["Lag"])
    cli("run", "Own.mo", "--headless", "--fast", "--set", "u=2", "--stop", "0.1", "-o", "r.om2rec")
    assert "101 rows" in cli("replay", "r.om2rec", "--record", "squ*", "-o", "more.csv").out
    more = np.loadtxt(bench.folder / "more.csv", delimiter=",", skiprows=1)
    assert more[:, 1] == pytest.approx(
        om2rt.read_recording(bench.folder / "r.om2rec")["Lag.y"] ** 2
    )
    model.write_text(MODELS["Lag"].replace("T * der(y)", "2 * T * der(y)"))
    said = cli("replay", "r.om2rec", status=1).err
    assert "At 0.001 s, Lag." in said and "The model of Lag has changed" in said


def test_a_recording_survives_a_kill_and_spares_the_earlier_one(bench, cli):
    path = bench.write("r.om2rec", "earlier")
    process = cli.start("run", "Lag.mo", "--headless", "--port", "0", "-o", "r.om2rec")
    with om2rt.connect(process.stdout.readline().split()[-1]) as rig:
        rig["u"] = 3
        reached = rig.wait_until("y", above=2.9, timeout=10)
        rig.wait_until("y", above=2.99999999, timeout=10)  # over a second later
        process.kill()
    process.communicate()
    recording = om2rt.read_recording(path)
    assert not recording.complete and recording.time[-1] >= reached
    assert recording.time == pytest.approx(1e-3 * np.arange(len(recording.time)))
    assert "same bits" in cli("replay", path).out
    assert (bench.folder / "r.previous.om2rec").read_text() == "earlier"


@pytest.mark.parametrize("name", ["r.om2rec", "r.csv"])
def test_a_full_disk_stops_the_run_and_leaves_whole_rows(bench, cli, name):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    om2rt.build(bench.folder / "Lag.mo")
    bench.config(LAG)
    process = cli.start(
        "run", "rig.xml", "--headless", "--fast", "--stop=1e9", "-o", name, preexec_fn=limit
    )
    assert "The recorder cannot write" in cli.finish(process, 1).err
    if name == "r.om2rec":
        cli("recording", name, "-o", "r.csv")
    rows = np.loadtxt(bench.folder / "r.csv", delimiter=",", skiprows=1)
    assert (bench.folder / name).stat().st_size > 400_000
    assert rows[:, 0] == pytest.approx(0.01 * np.arange(len(rows)))


def test_any_cut_or_damaged_recording_gives_its_sound_rows_or_an_error(bench):
    with bench.open(LAG + '<recorder file="r.om2rec" interval="20ms"/>') as rig:
        for _ in range(6):
            rig.advance(10)
            rig.pump.flush()
    data = (bench.folder / "r.om2rec").read_bytes()
    whole = om2rt.read_recording(bench.folder / "r.om2rec")
    assert whole.time == pytest.approx(0.02 * np.arange(31))
    lengths = set()
    for at in range(0, len(data), 7):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 0x41]) + data[at + 1 :]):
            try:
                part = om2rt.read_recording(bench.write("d.om2rec", damaged))
            except om2rt.Error as error:
                assert "not a recording" in str(error)
            else:
                assert list(part["a.y"]) == list(whole["a.y"][: len(part.time)])
                lengths.add(len(part.time))
    assert len(lengths) >= 7


def test_a_stored_recording_of_format_1_opens_whole():
    recording = om2rt.read_recording(Path(__file__).with_name("format-1.om2rec"))
    assert recording.complete and recording.variables["ramp.y"].unit == "m"
    assert recording["ramp.y"] == pytest.approx([0, 0.25, 1, 1.5, 2])
    assert replayed(Path(__file__).with_name("format-1.om2rec")).rows == 5
