"""The CAN module at work, on python-can's virtual bus, on the loopback, and on a vcan if any."""

import socket
import threading

import can
import pytest
from can_buses import EXTENDED, INTERFACES, Node, dbc, frame, open_bus
from rigs import EXAMPLES

import om2rt
from om2rt._rig import replay
from om2rt._rig.recording import Reader

CAB = (EXAMPLES / "wheel_loader" / "cab.dbc").read_text()
BJM1, EEC2 = EXTENDED | 0x0CFDD621, EXTENDED | 0x0CF00321
STICK = '<stick name="x" travel="XTravel" positive="XRight" negative="XLeft" neutral="XNeutral"'
LEVER = dbc(
    (0x120, "Lever", 4, 'travel : 0|8@1+ (1,0) [0|200] "mm"', "count : 8|4@1+", "sum : 24|8@1+"),
    (0x121, "Lamp", 1, "on : 0|1@1+", "level : 1|7@1+"),
    (EXTENDED | 0x120, "Long", 10, "far : 72|8@1+"),
    more='BA_DEF_ BO_ "GenMsgCycleTime" INT 0 999;\nBA_ "GenMsgCycleTime" BO_ 288 50;',
)
GUARDED = """<receive message="Lever" {}><map signal="travel" safe="2 cm" status="true"/>
<alive signal="count" last="9"/><checksum signal="sum" kind="sum"/></receive>"""


@pytest.fixture(params=INTERFACES)
def node(request):
    with Node(request.param) as made:
        yield made


@pytest.fixture
def virtual():
    with Node("virtual") as made:
        yield made


def lever(travel, count, error=0):
    return frame(0x120, bytes([travel, count, 0, (travel + count + error) % 256]))


def counts(rig):
    names = "timeouts malformed badChecksums badCounters lost badValues unsent saturated busErrors"
    return {name: count for name in names.split() if (count := rig[f"bus.{name}"])}


def test_standard_extended_and_fd_frames_keep_their_cycles(bench, node):
    parts = '<send message="Lever"/><send message="Long" cycle="25ms" fill="ones"/>'
    parts += '<send message="Lamp" on-change="true" fd="true"/><set name="Long.far" value="7"/>'
    rig = open_bus(bench, node, LEVER, parts)
    ticks, last = {}, {}
    for tick in range(1, 16):
        rig.write({"bus.Lamp.on": tick >= 7, "bus.Lever.travel": "0.1 m"})
        rig.advance(1)
        for sent in node.take():
            key = (sent.arbitration_id, sent.is_extended_id, sent.is_fd)
            ticks[key], last[key] = [*ticks.get(key, []), tick], sent.data.hex()
    assert {key: (ticks[key], last[key]) for key in ticks} == {
        (0x120, False, False): ([5, 10, 15], "64000000"),
        (0x120, True, True): ([3, 5, 8, 10, 13, 15], "ff" * 9 + "07ffff"),
        (0x121, False, True): ([7], "01"),
    }


def test_only_its_own_frames_reach_a_message(bench, node):
    rig = open_bus(bench, node, LEVER, '<receive message="Lever"/><receive message="Long"/>')
    node.deliver(
        frame(0x120, "0500000000"),
        frame(EXTENDED | 0x120, "00" * 9 + "090000"),
        frame(0x122, "06000000"),
        frame(0x120, "", is_remote_frame=True),
        frame(0x120, "070000"),
    )
    assert [rig["bus.Lever.travel"], rig["bus.Long.far"], rig["bus.received"]] == [5, 9, 2]
    assert counts(rig) == {"malformed": 1} and not rig["bus.stale"]
    assert rig.lines() == ["bus: Lever has come with 3 of its 4 bytes. Such frames are dropped."]


@pytest.mark.parametrize(
    ("bad", "counted", "words"),
    [
        ([], {}, "No good frame of Lever has come for 0.15 s"),
        ([lever(150, 0)], {"badCounters": 16}, "stands still at 0"),
        ([lever(150, 10)], {"badCounters": 16}, "beyond its last value"),
        ([lever(150, 1, error=1)], {"badChecksums": 16}, "0x98 in place of 0x97"),
    ],
    ids=["silence", "stuck", "overflow", "checksum"],
)
def test_without_good_frames_a_signal_goes_to_its_safe_value(bench, node, bad, counted, words):
    rig = open_bus(bench, node, LEVER, GUARDED.format(""))

    def seen():
        return [rig[f"bus.{n}"] for n in ("Lever.travel", "Lever.travel.status", "stale", "fault")]

    assert seen() == [20, 1, True, True]
    node.deliver(lever(90, 9), lever(100, 0))
    for _ in range(15):  # three cycles
        node.deliver(*bad)
    assert seen() == [100, 0, False, False]
    node.deliver(*bad)
    assert seen() == [20, 1, True, True]
    assert counts(rig) == {"timeouts": 1, **counted}
    assert sum(words in line for line in rig.lines()) == 1
    node.deliver(lever(110, 4))
    assert seen() == [110, 0, False, False] and rig["bus.lost"] == 3
    node.deliver(lever(201, 5))
    assert seen() == [20, 2, False, True] and rig["bus.badValues"] == 1


def test_a_timeout_can_hold_or_stop(bench, virtual):
    with open_bus(bench, virtual, LEVER, GUARDED.format('on-timeout="hold"')) as rig:
        virtual.deliver(lever(100, 0), ticks=50)
        assert [rig["bus.Lever.travel"], rig["bus.stale"]] == [100, True]
    parts = GUARDED.format('on-timeout="stop" timeout="30ms"')
    rig = open_bus(bench, virtual, LEVER, parts, 'first-timeout="0.2s"')
    status = rig.advance(50)
    assert (
        status.time == pytest.approx(0.21)
        and "No good frame of Lever has come for 0.2" in status.message
    )
    rig.reset()
    assert rig.advance(10).phase == "paused"
    status = virtual.deliver(lever(100, 0), ticks=50)
    assert status.phase == "failed" and status.time == pytest.approx(0.15)


@pytest.mark.parametrize("fails", [False, True])
def test_safe_values_are_sent_when_the_run_ends(bench, node, fails):
    parts = '<send message="Lamp" cycle="1s"/><set name="Lamp.level" value="100"/>'
    parts += '<receive message="Lever" on-timeout="stop"/>' * fails
    around = '<source name="s" shape="constant" type="Boolean"><set name="value" value="1"/>'
    around += '</source><connect from="s.y" to="bus.Lamp.on"/>'
    around += '<safe signal="bus.Lamp.level" value="3"/>'
    with open_bus(bench, node, LEVER, parts, 'first-timeout="1.5s"', around) as rig:
        rig.advance(100)
        assert [sent.data[0] for sent in node.take()] == [201]
        assert rig.advance(60).phase == ("failed" if fails else "paused")
    assert node.next().data[0] == 7
    assert not [thread for thread in threading.enumerate() if thread.name == "bus"]


def test_j1939_goes_by_the_pgn_and_where_wanted_by_addresses(bench, node):
    own = f'BO_ {EXTENDED | 0x18EFFEFE} PropA: 8 Cab\n SG_ y : 0|8@1+ (1,0) [0|0] "" Cab\n'
    text = CAB.replace("CM_", f"{own}CM_", 1)
    parts = '<receive message="EEC2"/><receive message="PropA" destination="0x27"/>'
    for name, source in (("left", "0x31"), ("right", "50")):
        parts += f'<receive message="BJM1" name="{name}" source="{source}">{STICK}/></receive>'
    parts += '<send message="PropA" name="o" cycle="10ms"'
    parts += ' priority="2" source="9" destination="0x21"/>'
    rig = open_bus(bench, node, text, parts)
    node.deliver(
        frame(EXTENDED | 0x1CF003AB, "ff7dffffffffffff"),
        frame(EXTENDED | 0x0DF00321, "ff01ffffffffffff"),  # on the other data page
        frame(EXTENDED | 0x18FDD631, "047dffffffffffff"),
        frame(EXTENDED | 0x0CFDD632, "107dffffffffffff"),
        frame(EXTENDED | 0x0CFDD633, "0100ffffffffffff"),
        *(frame(EXTENDED | 0x18EF0001 | to << 8, bytes([to % 100] * 8)) for to in (39, 255, 40)),
    )
    names = ("EEC2.AcceleratorPedal", "left.x", "right.x", "PropA.y", "PropA.received")
    assert [rig[f"bus.{name}"] for name in names] == [50, -50, 50, 55, 2]
    assert [sent.arbitration_id for sent in node.take()] == [0x08EF2109]


def test_j1939s_error_and_not_available_values_come_in(bench, virtual):
    parts = f'<receive message="BJM1">{STICK} unit="1" status="true"/>'
    parts += '<map signal="Button4" type="Boolean" safe="true"/>'
    parts += '<map signal="Button3" plain="true"/></receive><receive message="EEC2">'
    parts += '<map signal="AcceleratorPedal" name="p" safe="4" status="true"/></receive>'
    rig = open_bus(bench, virtual, CAB, parts)
    pedal = {"fa": [100, 0], "fb": [4, 2], "fe": [4, 2], "ff": [4, 3], "00": [0, 0]}
    for byte, wanted in pedal.items():
        virtual.deliver(frame(EEC2, f"ff{byte}ffffffffffff"))
        assert [rig["bus.EEC2.p"], rig["bus.EEC2.p.status"]] == wanted
    for neutral, left, right, travel, wanted in [
        (0, 0, 1, 1000, [1, 0]),
        (0, 1, 0, 250, [-0.25, 0]),
        (3, 1, 0, 250, [-0.25, 0]),
        (1, 0, 0, 7, [0, 0]),
        (0, 1, 1, 500, [0, 2]),
        (1, 0, 1, 500, [0, 2]),
        (2, 0, 1, 500, [0, 2]),
        (0, 2, 1, 500, [0, 2]),
        (0, 0, 1, 1001, [0, 2]),
        (0, 0, 1, 1022, [0, 2]),
        (0, 0, 1, 1023, [0, 3]),
        (0, 3, 1, 500, [0, 3]),
    ]:
        bits = neutral | left << 2 | right << 4 | travel << 6
        virtual.deliver(frame(BJM1, bits.to_bytes(8, "little")), frame(EEC2, bytes(8)))
        assert [rig["bus.BJM1.x"], rig["bus.BJM1.x.status"]] == pytest.approx(wanted)
        assert rig["bus.fault"] == (wanted[1] == 2)
    assert counts(rig) == {"badValues": 8}
    for state, pressed in enumerate([False, True, True, True]):
        virtual.deliver(frame(BJM1, (5 * state << 40).to_bytes(8, "little")))
        assert rig["bus.BJM1.Button4"] is pressed and rig["bus.BJM1.Button3"] == state


def test_j1939s_error_and_not_available_values_go_out(bench, virtual):
    parts = '<send message="EEC1" cycle="10ms"><map signal="EngineSpeed" name="n" status="true"/>'
    parts += f'</send><send message="BJM1" cycle="10ms">{STICK} status="true"/></send>'
    around = '<source name="w" shape="constant" unit="rad/s"/><connect from="w.y" to="bus.EEC1.n"/>'
    rig = open_bus(bench, virtual, CAB, parts, around=around)
    for speed, travel, status, engine, stick in [
        (157.0796, 50, 0, "e02e", "107d"),
        (1e4, -200, 0, "fffa", "04fa"),
        (-1, 0.01, 0, "0000", "0100"),
        (100, 50, 2, "00fe", "aaff"),
        (100, 50, 3, "ffff", "ffff"),
    ]:
        statuses = dict.fromkeys(("bus.EEC1.n.status", "bus.BJM1.x.status"), status)
        rig.write({"w.value": speed, "bus.BJM1.x": travel, **statuses})
        rig.advance(1)
        wanted = [f"ffffff{engine}ffffff", f"{stick}ffffffffffff"]
        assert [sent.data.hex() for sent in virtual.take()] == wanted
    assert counts(rig) == {"saturated": 3}


def test_a_replay_needs_no_bus(bench, virtual, monkeypatch):
    around = '<equations name="e"><output name="twice" formula="2 * bus.Lever.travel"/></equations>'
    around += '<recorder file="r.om2rec"/>'
    with open_bus(bench, virtual, LEVER, GUARDED.format(""), around=around):
        virtual.deliver(lever(100, 0), ticks=30)
    twice = om2rt.read_recording(bench.folder / "r.om2rec")["e.twice"]
    assert list(twice) == [40] * 2 + [200] * 16 + [40] * 14
    monkeypatch.delattr(can, "Bus")
    reader = Reader(bench.folder / "r.om2rec")
    verdict = replay.replay(reader, replay.plan_of(reader, None, None))
    assert (verdict.rows, verdict.difference) == (32, None)


def test_the_host_does_not_wait_for_an_adapter_that_hangs(bench, virtual):
    around = '<safe signal="bus.Lamp.level" value="3"/>'
    rig = open_bus(bench, virtual, LEVER, '<send message="Lamp" cycle="10ms"/>', around=around)
    bus, hangs, freed = rig._assembly.adapters[0]._bus, threading.Event(), threading.Event()
    send = bus.send

    def hang_and_fail(message, timeout):
        bus.send = send
        hangs.set()
        freed.wait(60)
        raise can.CanOperationError("Transmit buffer full")

    bus.send = hang_and_fail
    rig.advance(1)
    assert hangs.wait(30) and rig.advance(19_999).phase == "paused"
    assert rig["bus.unsent"] > 0 and rig["bus.sent"] + rig["bus.unsent"] == 20_000
    assert "Lamp could not be sent" in rig.lines()[0]
    freed.set()
    assert virtual.next().data[0] == 0
    rig.close()
    assert virtual.next().data[0] == 6, "Old frames have gone out before the safe value."


def test_an_adapter_that_fails_is_counted_and_named(bench, virtual):
    rig = open_bus(bench, virtual, LEVER, GUARDED.format(""))
    bus, failed = rig._assembly.adapters[0]._bus, threading.Semaphore(0)

    def fail(timeout):
        failed.release()
        raise can.CanOperationError("The device is gone.")

    bus.recv = fail
    assert failed.acquire(timeout=30) and failed.acquire(timeout=30)
    del bus.recv
    virtual.deliver(lever(100, 0))
    before = rig["bus.busErrors"]
    virtual.deliver(can.Message(is_error_frame=True))
    assert rig["bus.busErrors"] == before + 1 > 1 and rig["bus.Lever.travel"] == 100
    assert rig.lines() == ["bus: The adapter cannot be read: The device is gone."]


def test_safe_values_that_the_adapter_refuses_are_reported(bench, virtual):
    with open_bus(bench, virtual, LEVER, '<send message="Lamp" cycle="1s"/>') as rig:
        rig._assembly.adapters[0]._bus.send = lambda message, timeout: 1 / 0
    assert rig.lines() == ["bus: The adapter has not taken the last frames, with the safe values."]


def test_a_page_has_time_for_the_others_to_pass(bench, virtual):
    pages = [f"s{page} m{page} : 8|8@1+" for page in range(4)]
    more = 'BA_DEF_ BO_ "GenMsgCycleTime" INT 0 999;\nBA_DEF_DEF_ "GenMsgCycleTime" 50;'
    text = dbc((1, "M", 2, "page M : 0|8@1+", *pages), more=more)
    rig = open_bus(bench, virtual, text, '<receive message="M"><map signal="s2"/></receive>')
    virtual.deliver(frame(1, "0207"), ticks=61)
    assert rig["bus.M.s2"] == 7
    rig.advance(1)
    assert rig["bus.M.s2"] == 0


def test_the_loopback_answers_each_peer_and_drops_what_is_no_frame(bench):
    with Node("loopback") as node, Node("loopback") as other:
        rig = open_bus(bench, node, LEVER, '<send message="Lamp" cycle="10ms"/>')
        for datagram in (b"hello", bytes(400), bytes([0, 0, 0, 0, 9]) + bytes(11)):
            other.socket.sendto(datagram, ("127.0.0.1", node.channel))
        rig.advance(2)
        assert other.next().arbitration_id == 0x121 and len(node.take()) == 2
        assert counts(rig) == {"malformed": 3}
        with pytest.raises(om2rt.Error, match=r"Cannot listen on port \d+ of 127\.0\.0\.1"):
            open_bus(bench, node, LEVER, '<receive message="Lamp"/>')


def has_socketcan():
    try:
        socket.socket(socket.AF_CAN, socket.SOCK_RAW, socket.CAN_RAW).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize(
    ("interface", "channel", "words"),
    [
        (
            "socketcan",
            "om2rt_absent",
            "no interface om2rt_absent" if has_socketcan() else "modprobe",
        ),
        ("loopback", "can0", "is a port from 1 to 65535, not can0"),
        ("virtul", "x", "Did you mean virtual"),
        ("virtual", "x", "python-can's virtual says .*Check the adapter"),
    ],
)
def test_a_bus_that_cannot_be_opened_says_why(bench, interface, channel, words):
    bench.write("bus.dbc", LEVER)
    parts = '<receive message="Lamp"/><option name="interface" value="y"/>'
    with pytest.raises(om2rt.Error, match=f"The module bus cannot be opened: .*{words}"):
        bench.open(
            f'<can name="bus" dbc="bus.dbc" interface="virtual" channel="x">{parts}</can>'
            f'<set name="bus.interface" value="{interface}"/>'
            f'<set name="bus.channel" value="{channel}"/>'
        )


def test_what_is_no_number_goes_out_as_the_start_value(bench, virtual):
    text = dbc((1, "M", 1, 'torque : 0|8@1+ (1,-100) [-100|100] "Nm"'))
    shaker = EXAMPLES.parent / "tests" / "motion" / "shaker.c"
    around = f'<c-module name="s" source="{shaker}"/><connect from="s.f[1]" to="bus.M.torque"/>'
    rig = open_bus(bench, virtual, text, '<send message="M" cycle="10ms"/>', around=around)
    for fault in (1, 2):  # not a number, and infinite
        before = rig["bus.saturated"]
        rig.write({"s.fault": fault})
        rig.advance(1)
        assert [sent.data[0] - 100 for sent in virtual.take()] == [0]
        assert rig["bus.saturated"] == before + 1
