"""A cab's switch turns motion on only when somebody works it, there and then."""

import pytest
from can_buses import EXTENDED, Node, dbc, frame, open_bus
from motions import OFF, ON, QUICK, platform
from waiting import until

KEY = EXTENDED | 0x18FF0021
DBC = dbc((KEY, "M", 1, "key : 0|2@1+"))
IS_OFF, IS_ON, ERROR, UNAVAILABLE = (frame(KEY, bytes([state])) for state in range(4))
PARTS = '<receive message="M" timeout="1000s"><map signal="key" type="Boolean" {}/></receive>'
REQUIRED = PARTS.format('required="true"')
WIRES = '<connect from="bus.M.key" to="p.enable"/><connect from="bus.{}" to="p.inhibit"/>'
AROUND = platform(**QUICK) + WIRES.format("fault")


@pytest.fixture
def cab():
    with Node("loopback") as node:
        yield node


def state_after(cab, *frames):
    cab.deliver(*frames, ticks=40)
    return cab.rig["p.state"]


@pytest.mark.parametrize("lapse", [ERROR, UNAVAILABLE], ids=["error", "unavailable"])
def test_a_switch_that_has_no_value_for_a_while_was_not_off(bench, cab, lapse):
    open_bus(bench, cab, DBC, REQUIRED, 'j1939="true"', AROUND)
    frames = (lapse, IS_ON, IS_OFF, IS_ON, lapse, IS_ON)
    assert [state_after(cab, each) for each in frames] == [OFF, OFF, OFF, ON, OFF, OFF]


@pytest.mark.parametrize(
    ("parts", "inhibit", "advice"),
    [
        (PARTS.format(""), "fault", 'Give its <map> required="true".'),
        (REQUIRED, "stale", "Wire bus.fault to p.inhibit."),
        (REQUIRED, "M.stale", "Wire bus.fault to p.inhibit."),
    ],
    ids=["optional", "stale", "message"],
)
def test_wires_that_would_take_it_for_off_are_refused(bench, parts, inhibit, advice):
    bench.write("bus.dbc", DBC)
    bus = f'<can name="bus" dbc="bus.dbc" channel="none" j1939="true">{parts}</can>'
    ((_, text),) = bench.problems(bus + platform() + WIRES.format(inhibit))
    assert advice in text


def test_a_rewind_to_when_the_switch_was_off_does_not_enable(bench, cab):
    rig = open_bus(bench, cab, DBC, REQUIRED, 'j1939="true"', AROUND)
    assert state_after(cab, IS_OFF) == OFF
    saved = rig.snapshot()
    assert state_after(cab, IS_ON) == ON
    rig.set_motion("p", "off")
    assert state_after(cab) == OFF
    rig.rewind(saved)
    assert [state_after(cab, each) for each in (IS_ON, IS_OFF, IS_ON)] == [OFF, OFF, ON]


def test_a_switch_that_was_turned_in_a_pause_does_not_enable(bench, cab, listen):
    bench.write("bus.dbc", DBC)
    listener = listen()
    head = f'name="bus" dbc="bus.dbc" interface="loopback" channel="{cab.channel}" j1939="true"'
    body = f'<clock priority="0" lock-memory="false"/><can {head}>{REQUIRED}</can>'
    rig = bench.open(body + platform(port=listener.port, **QUICK) + WIRES.format("fault"), speed=1)
    cab.join(rig)
    assert state_after(cab, IS_OFF) == OFF
    before = len(listener.packets)
    until(lambda: len(listener.packets) > before + 2)
    cab.send(IS_ON)
    rig.run()
    until(lambda: rig["bus.M.key"])
    assert rig["p.state"] == OFF
    assert "not false for long enough" in rig.lines()[-1]
