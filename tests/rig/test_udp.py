"""UDP in and out, against Python's struct, on the loopback address."""

import math
import socket
import struct

import numpy as np
import pytest
from rigs import free_ports

import om2rt

FORMS = {"float64": "d", "float32": "f", "bool": "?", "int8": "b", "uint8": "B", "int16": "h"}
FORMS |= {"uint16": "H", "int32": "i", "uint32": "I", "int64": "q", "uint64": "Q"}
FIELDS = "".join(f'<field name="{name}" type="{name}"/>' for name in FORMS)


@pytest.fixture
def peer():
    with socket.socket(type=socket.SOCK_DGRAM) as own:
        own.bind(("127.0.0.1", 0))
        own.settimeout(30)
        yield own


def receiver(
    bench, peer, attributes="", layout='<counter type="uint8"/><field name="x" start="7"/>'
):
    (port,) = free_ports()
    rig = bench.open(f'<udp-in name="i" port="{port}" {attributes}>{layout}</udp-in>')

    def deliver(*packets):
        for packet in packets:
            data = packet if isinstance(packet, bytes) else struct.pack("<Bd", *packet)
            peer.sendto(data, ("127.0.0.1", port))
        return rig.advance(1)

    return rig, deliver


@pytest.mark.parametrize(("order", "mark"), [("little", "<"), ("big", ">")])
def test_every_type_in_both_directions(bench, peer, order, mark):
    form = mark + "2x" + "".join(FORMS.values())
    rig, deliver = receiver(bench, peer, f'byte-order="{order}"', f'<pad bytes="2"/>{FIELDS}')
    out = f'<udp-out name="o" port="{peer.getsockname()[1]}" byte-order="{order}">'
    sender = bench.open(f'{out}<pad bytes="2"/>{FIELDS}</udp-out>', name="out.xml")
    chance = np.random.default_rng(1)
    for _ in range(20):
        values = [chance.normal(), float(np.float32(chance.normal())), bool(chance.integers(2))]
        for name in list(FORMS)[3:]:
            limits = np.iinfo(name)
            values.append(int(chance.integers(max(limits.min, -(2**53)), min(limits.max, 2**53))))
        deliver(struct.pack(form, *values))
        assert [rig[f"i.{name}"] for name in FORMS] == values
        sender.write({f"o.{name}": value for name, value in zip(FORMS, values, strict=True)})
        sender.advance(1)
        assert peer.recv(999) == struct.pack(form, *values)


def test_whole_numbers_are_scaled_rounded_and_saturated(bench, peer):
    fields = '<field name="a" type="int16" scale="0.1" offset="-40"/><field name="b" type="uint8"/>'
    rig = bench.open(
        f'<udp-out name="o" port="{peer.getsockname()[1]}"><counter/>{fields}</udp-out>'
    )
    for number, (given, sent) in enumerate(
        [((21.26, 7.5), (613, 8)), ((-1e9, 300), (-32768, 255)), ((1e300, -4), (32767, 0))]
    ):
        rig.write({"o.a": given[0], "o.b": given[1]})
        rig.advance(1)
        assert struct.unpack("<IhB", peer.recv(99)) == (number, *sent)


def test_lost_late_and_malformed_packets_are_counted_and_dropped(bench, peer):
    rig, deliver = receiver(bench, peer)

    def state():
        return [rig[f"i.{n}"] for n in ("x", "received", "lost", "late", "malformed", "stale")]

    assert state() == [7, 0, 0, 0, 0, True]
    deliver((250, 1), (251, 2))
    assert state() == [2, 2, 0, 0, 0, False]
    deliver((1, 3), (255, 4), (1, 5))  # The counter wraps around.
    assert state() == [3, 3, 5, 2, 0, False]
    deliver(b"", b"short", bytes(10), (2, math.nan))
    assert state() == [3, 3, 5, 2, 4, False]
    deliver(*((200 + n, n) for n in range(20)))  # as from a sender that has started again
    assert state()[0] == 19
    deliver((50, 0), (101, 0))
    deliver((60, 1), (0, 2), (1, 3))  # A counter of zero says so at once.
    assert state()[0] == 3


@pytest.mark.parametrize(("policy", "value"), [("hold", 1), ("start", 7), ("stop", None)])
def test_the_policy_when_packets_stay_away(bench, peer, policy, value):
    rig, deliver = receiver(bench, peer, f'timeout="55ms" on-timeout="{policy}"')
    assert rig.advance(50).phase == "paused"
    deliver((0, 1))
    rig.advance(5)
    assert (rig["i.x"], rig["i.stale"]) == (1, False)
    status = rig.advance(1)
    if value is None:
        assert "module i has failed" in status.message and "No good packet" in status.message
    else:
        assert (rig["i.x"], rig["i.stale"]) == (value, True)


@pytest.mark.parametrize("limit", [0.5, 9])
def test_the_last_packet_has_the_safe_values(bench, cli, peer, limit):
    bench.config(
        f"""<model name="plant" source="Lag.mo"><set name="u" value="1"/>
        <set name="limit" value="{limit}"/></model>
        <udp-out name="valve" port="{peer.getsockname()[1]}">
          <field name="y" unit="mV"/><field name="on" type="bool" start="1"/></udp-out>
        <connect from="plant.y" to="valve.y"/>
        <safe signal="valve.y" value="-2 V"/><safe signal="valve.on" value="false"/>"""
    )
    ran = cli("run", "rig.xml", "--headless", "--fast", "--stop", "0.2", status=int(limit < 1))
    assert ("The module plant has failed" in ran.err) == (limit < 1)
    *running, last = (struct.unpack("<d?", peer.recv(99)) for _ in range(8 if limit < 1 else 21))
    assert running[1] == (pytest.approx(1000 * (1 - math.exp(-0.1)), rel=1e-5), True)
    assert last == (-2000, False)


def test_a_port_that_is_taken_leaves_the_earlier_recording(bench, cli, peer):
    earlier = bench.write("r.csv", "earlier")
    bench.config(f'<udp-in name="i" port="{peer.getsockname()[1]}"><field name="x"/></udp-in>')
    ran = cli("run", "rig.xml", "--headless", "-o", "r.csv", status=1)
    assert (
        "i cannot be opened: Cannot listen on port" in ran.err and earlier.read_text() == "earlier"
    )


def test_a_packet_triggers_each_step_until_the_timeout(bench, peer):
    (port,) = free_ports()
    rig = bench.open(
        f"""<clock trigger="i" timeout="2s"/>
        <udp-in name="i" port="{port}"><field name="u"/></udp-in>
        <model name="sum" source="Sum.mo"/><connect from="i.u" to="sum.u"/>
        <udp-out name="o" port="{peer.getsockname()[1]}"><field name="y"/></udp-out>
        <connect from="sum.y" to="o.y"/>""",
        'step="1h"',
    )
    rig.run()
    answers = [peer.recv(99)]
    assert rig["sum.y"] == 0  # It answers while it waits.
    for value in (1, 2, 4):
        peer.sendto(b"no tick", ("127.0.0.1", port))
        peer.sendto(struct.pack("d", value), ("127.0.0.1", port))
        answers.append(peer.recv(99))
    assert np.frombuffer(b"".join(answers)) / 3600 == pytest.approx([0, 0, 1, 3])
    status = rig.wait_until_still()
    assert status.cycle == 4 and "i, which is the rig's clock, has given no tick" in status.message


def test_two_hosts_in_lockstep_give_the_bits_of_one_with_delayed_wires(bench, cli):
    modules = {
        "plant": '<model name="plant" source="Lag.mo"><set name="y0" value="1"/></model>',
        "control": '<model name="control" source="Gain.mo"><set name="k" value="-4"/></model>',
    }
    ports = dict(zip(modules, free_ports(2), strict=True))
    processes = []
    for own, other in (("plant", "control"), ("control", "plant")):
        bench.config(
            f"""{modules[own]}<clock trigger="i" timeout="60s" first-timeout="5min" priority="0"/>
            <udp-in name="i" port="{ports[own]}"><counter/><field name="x"/></udp-in>
            <udp-out name="o" port="{ports[other]}"><counter/><field name="x"/></udp-out>
            <connect from="i.x" to="{own}.u"/><connect from="{own}.y" to="o.x"/>""",
            name=f"{own}.xml",
        )
        processes.append(
            cli.start("run", f"{own}.xml", "--headless", "--stop=3", f"-o={own}.om2rec")
        )
    for process in processes:
        cli.finish(process, 0)

    wires = '<connect from="plant.y" to="control.u" delay="1"/>'
    wires += '<connect from="control.y" to="plant.u" delay="1"/>'
    alone = bench.record("".join(modules.values()) + wires, 3)
    assert alone["plant.y"].min() < -0.1
    for name in modules:
        result = om2rt.read_recording(bench.folder / f"{name}.om2rec")
        # A rig stops as it reaches its stop time, and takes no packet there.
        assert result[f"{name}.y"][:-1].tobytes() == alone[f"{name}.y"][:-1].tobytes()
        assert (result["i.received"][-1], result["i.lost"][-1], result["i.late"][-1]) == (299, 0, 0)
        assert "same bits in all 301 rows" in cli("replay", f"{name}.om2rec").out


def test_timeouts_are_simulated_time_and_cover_the_first_packet(bench, peer):
    rig, _ = receiver(bench, peer, 'step="1ms" first-timeout="95ms" on-timeout="stop"')
    status = rig.advance(50)
    assert "No good packet has come for 0.095 s" in status.message and 0.07 < status.time < 0.11


def test_a_step_takes_the_newest_of_many_packets_or_says_that_it_cannot(bench, peer):
    rig, deliver = receiver(bench, peer, layout='<field name="x"/>')
    deliver(*(struct.pack("d", n) for n in range(150)))
    assert (rig["i.x"], rig.lines()) == (149, [])
    deliver(*[struct.pack("d", 1)] * 20_000)
    assert "values are old" in rig.lines()[0]
