"""Platforms on the wall clock, as the packets that they send show them."""

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from motions import (
    FAILS,
    HANGS,
    INFINITE,
    NOT_A_NUMBER,
    OFF,
    ON,
    QUICK,
    RETURNING,
    STOPPED,
    platform,
    shaken,
)
from rigs import Driver
from waiting import until

from om2rt import Error
from om2rt._rig import replay
from om2rt._rig.recording import Reader
from om2rt._scene import playing

CLOCK = '<clock priority="0" lock-memory="false"/>'


def moving(bench, listener, more="", attributes='step="5ms"', **values):
    rig = bench.open(
        CLOCK + shaken(port=listener.port, **QUICK | values) + more, attributes, speed=1
    )
    until(lambda: listener.has(OFF))
    rig.run()
    rig.set_motion("p", "on")
    until(listener.is_away)
    return rig


def test_the_packets_of_a_platform_keep_to_its_limits(bench, listen):
    one = st.fixed_dictionaries(
        {
            "seed": st.integers(0, 10**6),
            "stroke": st.floats(0.01, 0.4),
            "legSpeed": st.floats(0.3, 3),
            "legAcceleration": st.floats(2, 100),
            "period": st.sampled_from([0.01, 0.005, 0.02]),
        }
    )
    endings = [NOT_A_NUMBER, INFINITE, "stop", "off"]
    used = []

    @settings(max_examples=3, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.tuples(*[one] * len(endings)))
    def check(drawn):
        wild = QUICK | {"gain": [10] * 3, "rotationGain": [10] * 3, "tiltRate": 100}
        listeners = [listen() for _ in drawn]
        body = (shaken(f"p{i}", listeners[i].port, **wild | x) for i, x in enumerate(drawn))
        with bench.open(CLOCK + "".join(body), 'step="4ms"', speed=1) as rig:
            until(lambda: all(each.has(OFF) for each in listeners))
            rig.run()
            for i in range(len(drawn)):
                rig.set_motion(f"p{i}", "on")
            until(lambda: min(each.time_in(ON) for each in listeners) > 0.8)
            for i, ending in enumerate(endings):
                if isinstance(ending, str):
                    rig.set_motion(f"p{i}", ending)
                else:
                    rig.write({f"p{i}_car.fault": ending})
            ends = list(zip(listeners, [STOPPED, STOPPED, STOPPED, OFF], strict=True))
            until(lambda: min(each.has(state) for each, state in ends))
        used.extend(each.check(x) for each, x in zip(listeners, drawn, strict=True))

    check()
    assert (np.max(used, axis=0) > 0.99).all()


def test_a_platform_comes_to_rest_in_a_pause_and_stays_off(bench, listen):
    listener = listen()
    rig = moving(bench, listener)
    rig.pause()
    until(lambda: listener.has(OFF) and rig["p.state"] == OFF)
    assert rig["p.legs"] == list(listener.packets["legs"][-1]) and not rig["p.travel"]
    assert rig.platforms.describe()[0]["cause"] == "The rig was paused."
    with pytest.raises(Error, match=r"p stays off\. The rig is paused"):
        rig.set_motion("p", "on")
    rig.advance(20)
    rig.reset()
    rig.advance(20)
    assert listener.states() == [0, 1, 2, 3, 0]
    listener.check()


@pytest.mark.parametrize("ending", ["end", "failure", "close"])
def test_a_platform_comes_to_rest_when_the_run_is_over(bench, listen, ending):
    listener = listen()
    rig = moving(bench, listener)
    {"end": rig.end, "failure": lambda: rig.write({"p_car.fault": FAILS}), "close": rig.close}[
        ending
    ]()
    if ending != "close":
        until(lambda: listener.has(OFF))
        assert rig.status().phase == {"end": "ended", "failure": "failed"}[ending]
    assert listener.states() == [0, 1, 2, 3, 0]
    listener.check()


@pytest.mark.parametrize("timeout", [0.05, 60])
def test_a_platform_can_stop_while_the_host_hangs(bench, listen, monkeypatch, timeout):
    monkeypatch.chdir(bench.folder)
    hang, listener = bench.write("hang", ""), listen()
    rig = bench.open(CLOCK + shaken(port=listener.port, **QUICK | {"timeout": timeout}), speed=1)
    try:
        until(lambda: listener.has(OFF))
        rig.write({"p_car.fault": HANGS})
        rig.run()
        rig.set_motion("p", "on")
        if timeout > 1:
            until(lambda: listener.has(ON))
            rig.set_motion("p", "stop")
        until(lambda: listener.has(STOPPED))
        assert rig.status().time == 0
        cause = rig.platforms.describe()[0]["cause"]
        assert ("A stop was given" if timeout > 1 else "within the timeout") in cause
    finally:
        hang.unlink()
    listener.check()


@pytest.mark.parametrize("speed", [0, 0.5, 3])
def test_a_platform_stays_at_rest_in_a_rig_that_is_off_real_time(bench, listen, speed):
    listener = listen()
    rig = bench.open(CLOCK + shaken(port=listener.port, **QUICK), speed=speed)
    rig.run()
    with pytest.raises(Error, match=r"p stays off\. The rig does not run in real time"):
        rig.set_motion("p", "on")
    rig.write({"p.enable": True})
    assert "does not run in real time" in rig.lines()[0]
    until(lambda: len(listener.packets) > 5)
    rig.set_speed(1)
    until(lambda: len(listener.packets) > 10)
    assert listener.states() == [OFF]
    rig.set_motion("p", "on")
    with pytest.raises(Error, match="Another speed is refused"):
        rig.set_speed(speed)
    rig.close()
    listener.check()


def test_a_platform_sends_nothing_in_a_replay_or_a_view(bench, listen):
    listener = listen()
    with moving(bench, listener, '<recorder file="r.om2rec"/>') as rig:
        with pytest.raises(Error, match="A reset is refused"):
            rig.reset()
        rig.pause()
        until(lambda: rig["p.state"] == OFF)
        rig.reset()
        rig.advance(5)
    sent, path = len(listener.packets), bench.folder / "r.om2rec"
    assert RETURNING in listener.states()

    verdict = replay.replay(Reader(path), replay.plan_of(Reader(path), None, None))
    assert verdict.rows > 20 and not verdict.difference
    stages = [playing.from_recording(path, print, lambda share: None)]
    key = '<source name="key" shape="step" type="Boolean"><set name="begin" value="0.5"/></source>'
    body = f'{key}<connect from="key.y" to="p.enable"/>{shaken(port=listener.port, **QUICK)}'
    stages.append(playing.from_config(bench.plan(body, 'stop="1"'), lambda time: None))
    for stage in stages:
        head = stage.current()[2]
        poses = [stage.pose({"time": t})["values"] for t in np.linspace(0, head["stop"], 200)]
        assert abs(np.array(poses)).max() > 0.005
    assert len(listener.packets) == sent


def test_a_platform_without_a_port_keeps_the_wall_clock_too(bench):
    rig = Driver(bench.plan(CLOCK + platform(specificForce=[3, 0, 9.81], **QUICK)), 1)
    with rig:
        rig.run()
        rig.write({"p.enable": True})
        until(lambda: rig["p.travel"] > 0.1)
        rig.pause()
        until(lambda: rig["p.state"] == OFF)
        assert rig["p.travel"] == 0 and rig.platforms.describe()[0]["target"] is None
