"""When a platform goes on and off, what is refused meanwhile, and what a config may say."""

import math

import pytest
from motions import OFF, ON, QUICK, RAMPING, RETURNING, STOPPED, platform

from om2rt import Error

LAG = '<model name="lag" source="Lag.mo"/>'
LEANING = platform(specificForce=[3, 0, 9.81], **QUICK)
SWITCH = '<source name="key" shape="constant" type="Boolean"/>'


def after(rig, ticks=200, **inputs):
    for name, value in inputs.items():
        rig.write({name.replace("__", "."): value})
    rig.advance(ticks)
    return rig["p.state"]


def test_only_an_edge_enables(bench):
    rig = bench.open(LAG + LEANING)
    assert after(rig) == OFF
    assert after(rig, 2, p__enable=True) == RAMPING and after(rig) == ON
    enabled = rig.snapshot()
    assert after(rig, 2, p__enable=False) == RETURNING and after(rig) == OFF

    rig.rewind(enabled)
    assert rig["p.enable"] and after(rig) == OFF
    rig.reset()
    assert rig["p.enable"] and after(rig) == OFF
    rig.write({"p.enable": False})
    rig.reset()
    assert after(rig, p__enable=True) == ON
    rig.set_motion("p", "off")
    assert after(rig) == OFF and rig["p.enable"]


def test_a_stop_is_latched(bench):
    rig = bench.open(LAG + LEANING)
    before = rig.snapshot()
    assert after(rig, p__enable=True) == ON
    rig.write({"p.stop": True})
    rig.write({"p.stop": False})  # No step has seen it.
    assert after(rig, 2) == RETURNING
    with pytest.raises(Error, match=r"p stays stopped\. It is on its way to rest"):
        rig.set_motion("p", "clear")
    assert after(rig) == STOPPED
    with pytest.raises(Error, match=r"p stays off\. It is stopped\. Clear the stop first"):
        rig.set_motion("p", "on")
    rig.rewind(before)
    rig.reset()
    assert after(rig) == STOPPED and after(rig, p__enable=True) == STOPPED
    assert rig.lines() == [
        "p: It is stopped. A stop was given.",
        "p: It stays off. It is stopped. Clear the stop first.",
    ]

    assert after(rig, p__stop=True, p__clear=True) == STOPPED
    assert "stop is still true" in rig.lines()[0]
    assert after(rig, p__stop=False) == STOPPED  # A clear that is stuck does nothing.
    rig.write({"p.clear": False})
    assert after(rig, p__clear=True) == OFF and rig["p.enable"]
    rig.write({"p.enable": False})
    assert after(rig, p__enable=True) == ON


def test_inhibit_keeps_it_off_until_a_new_edge(bench):
    rig = bench.open(LEANING)
    assert after(rig, p__enable=True) == ON and after(rig, p__inhibit=True) == OFF
    with pytest.raises(Error, match="inhibit is true"):
        rig.set_motion("p", "on")
    assert after(rig, p__inhibit=False) == OFF
    rig.set_motion("p", "on")
    assert after(rig) == ON


@pytest.mark.parametrize("delay", ["false", "true"])
def test_a_wired_switch_that_was_left_on_does_not_enable(bench, delay):
    wire = f'<connect from="key.y" to="p.enable" delay="{delay}"/>'
    rig = bench.open(f'{SWITCH}{LEANING}{wire}<set name="key.value" value="true"/>')
    assert after(rig) == OFF
    with pytest.raises(Error, match=r"p is switched on by key\.y alone"):
        rig.set_motion("p", "on")
    assert after(rig, 5, key__value=False) == OFF and after(rig, key__value=True) == OFF
    assert "not false for long enough" in rig.lines()[-1]
    assert after(rig, 30, key__value=False) == OFF and after(rig, key__value=True) == ON

    # As a cab does that falls silent and comes back.
    assert after(rig, p__inhibit=True, key__value=False) == OFF
    rig.write({"p.inhibit": False})
    assert after(rig, key__value=True) == OFF


def test_jumps_are_refused_until_it_is_at_rest(bench):
    rig = bench.open(LAG + LEANING + platform("other"))
    saved = rig.snapshot()
    jumps = {
        "A reset": rig.reset,
        "A rewind": lambda: rig.rewind(saved),
        "Another solver": lambda: rig.set_solver("lag", "euler"),
        r"A jump of lag\.y": lambda: rig.write({"lag.u": 2, "lag.y": 1}),
        "Another speed": lambda: rig.set_speed(1e5),
    }
    rig.set_motion("p", "on")
    for why in ("is on. Switch it off", "is not yet at rest. Wait"):
        time = rig.advance(10).time
        for what, jump in jumps.items():
            with pytest.raises(Error, match=f"^{what} is refused: the motion platform p {why}"):
                jump()
        assert (rig.status().time, rig["lag.u"], rig["lag.y"]) == (time, 0, 0)
        assert (rig.solvers, rig.speed) == ({"lag": "rk4"}, 0)
        rig.write({"lag.k": 2, "p.gain[1]": 0.4})
        rig.snapshot()
        rig.set_motion("p", "off")
    assert after(rig) == OFF
    for jump in jumps.values():
        jump()
    for name in ("p", "other"):
        rig.set_motion(name, "on")


def test_wrong_commands_are_named(bench):
    rig = bench.open(LAG + LEANING, 'step="10ms" stop="1"')
    with pytest.raises(Error, match=r"There is no motion module lag\. The rig has p\."):
        rig.set_motion("lag", "on")
    with pytest.raises(Error, match="Motion takes on, off, stop, clear, and not 'go'"):
        rig.set_motion("p", "go")
    for name in ("stroke", "legSpeed", "baseRadius", "port"):
        with pytest.raises(Error, match="Only the washout can be tuned"):
            rig.write({f"p.{name}": 1})
    rig.write({"p.pivotHeight": 1})
    assert after(rig, p__enable=True) == OFF and rig.status().is_over
    with pytest.raises(Error, match="The run is over"):
        rig.set_motion("p", "on")
    rig.reset()


CAB = '<udp-in name="cab" port="1"><field name="key" type="bool"/></udp-in>'
CAB += '<connect from="cab.key" to="p.enable"/>'


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (platform(stroke=1), "Within a stroke of 1 m, the legs of p can reach a place"),
        (
            platform(deckAngles=[0.2, 2, 2.3, 4, 4.4, 6], baseAngles=[0.2, 2, 2.3, 4, 4.4, 6]),
            "do not hold",
        ),
        (platform(baseAngles=[12, 108, 132, -132, -108, -12]), "baseAngles[1] must be at most 7"),
        (platform(legSpeed=0), "legSpeed must be at least 0.001"),
        (platform(enable="true"), "p never goes on by itself"),
        (platform() + CAB, "Wire cab.stale to p.inhibit."),
        (platform("a", 1) + platform("b", 1), "a sends to that port too"),
        ('<motion name="p" step="10ms"/>', "<motion> has no attribute step"),
    ],
)
def test_what_is_wrong_with_a_platform_is_named(bench, body, problem):
    ((_, text),) = bench.problems(body)
    assert problem in text


def test_a_platform_takes_units_and_goes_with_each_tick_in_a_subsystem(bench):
    assert not bench.problems(platform() + CAB + '<connect from="cab.stale" to="p.inhibit"/>')
    angles = '<set name="deckAngles" value="{40,80,160,200,-80,-40}" unit="deg"/>'
    bench.config(f'<motion name="p">{angles}</motion>', 'step="50ms"', name="cab.xml")
    rig = bench.open('<include name="cab" file="cab.xml"/>')
    rig.set_motion("cab.p", "on")
    rig.advance(1)
    cosine = math.cos(math.radians(40 - 8))
    assert rig["cab.p.state"] == RAMPING
    assert rig["cab.p.legs"] == pytest.approx([math.sqrt(1 + 0.75**2 + 1.1**2 - 1.5 * cosine)] * 6)
