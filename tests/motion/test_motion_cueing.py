"""The washout and the legs of simulated platforms, against analysis and SciPy."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from motions import (
    INFINITE,
    LIMITS,
    NOT_A_NUMBER,
    OFF,
    ON,
    RAMPING,
    REST,
    RETURNING,
    STOPPED,
    lengths,
    platform,
    shaken,
    use_of_limits,
)
from scipy import signal
from scipy.spatial.transform import Rotation

import om2rt

G = 9.81
WHOLE = {"gain": [1, 1, 1], "rotationGain": [1, 1, 1]}


def rows(recording, name):
    return np.stack([recording[f"{name}[{i}]"] for i in range(1, 7)], axis=1)


def ridden(bench, body, seconds, step=1e-3):
    """Record the platform p, from its enable to its rest."""
    with bench.open(f'{body}<recorder file="r.om2rec"/>', f'step="{step}"') as rig:
        rig.set_motion("p", "on")
        rig.advance(round(seconds / step))
        rig.set_motion("p", "off")
        rig.advance(round(2.5 / step))
    return om2rt.read_recording(bench.folder / "r.om2rec")


def test_the_step_response_is_the_published_filters(bench):
    step = WHOLE | {"specificForce": [1, 0, G]}
    run = bench.record(platform("a", returnFrequency=0, **step) + platform("b", **step), 30, "1ms")
    assert np.degrees(run["a.cue[5]"][-1]) == pytest.approx(-5.85, abs=0.001)  # nose up
    assert run["a.cue[1]"][-1] == pytest.approx(0.16, abs=1e-9)
    surge = run["b.cue[1]"]
    assert surge.max() == pytest.approx(0.09565, abs=5e-6)
    assert run.time[surge.argmax()] == pytest.approx(1.330, abs=5e-4)
    assert abs(surge[-1]) < 1e-6
    assert np.degrees(abs(np.diff(run["b.cue[5]"])).max() / 1e-3) == pytest.approx(3)
    assert np.degrees(abs(np.diff(run["b.cue[5]"], 2)).max() / 1e-6) == pytest.approx(20)
    assert not run["b.state"].any() and not rows(run, "b.pose").any()  # Nobody has enabled it.


def test_each_channel_agrees_with_lsim(bench):
    time = np.arange(4001) * 1e-3
    u = np.repeat(np.random.default_rng(1).uniform(-1, 1, (41, 3)), 100, axis=0)[: len(time)]
    table = np.column_stack([time, u[:, :2], G + u[:, 2]])[::100]
    np.savetxt(
        bench.folder / "u.csv", table, delimiter=",", header="time,f[1],f[2],f[3]", comments=""
    )
    tuning = {"gain": [0.9, 0.6, 0.3], "frequency": [2, 3, 4], "damping": 0.8, "tiltRate": 100}
    tuning |= {"returnFrequency": 0.3, "tiltFrequency": 6, "tiltDamping": 0.7, "tiltGain": 0.8}
    tuning["tiltAcceleration"] = 1e4
    body = '<table name="u" source="u.csv" between="hold"/>' + platform("f", **tuning)
    body += '<connect from="u.f" to="f.specificForce"/>'
    for i in (1, 2, 3):
        body += platform(f"w{i}", gain=[0, 0, 0], rotationFrequency=i, rotationReturnFrequency=0.4)
        body += f'<connect from="u.f[1]" to="w{i}.angularVelocity[{i}]"/>'
    run = bench.record(body, 4, "1ms")

    def response(numerator, *factors, u):
        denominator = np.polymul(factors[0], factors[1] if factors[1:] else 1)
        return signal.lsim((numerator, denominator), u, time, interp=False)[1]

    def agrees(got, expected):
        assert abs(got - expected).max() < 2e-5 * abs(expected).max()

    for i, (gain, w) in enumerate(zip(tuning["gain"], tuning["frequency"], strict=True)):
        agrees(
            run[f"f.cue[{i + 1}]"], response([gain, 0], [1, 1.6 * w, w * w], [1, 0.3], u=u[:, i])
        )
        agrees(run[f"w{i + 1}.cue[{i + 4}]"], response([0.5, 0], [1, i + 1], [1, 0.4], u=u[:, 0]))
    felt = Rotation.from_euler("xyz", rows(run, "f.cue")[:, 3:]).inv().apply([0, 0, G])
    for i in (0, 1):
        agrees(felt[:, i], response([0.8 * tuning["gain"][i] * 36], [1, 8.4, 36], u=u[:, i]))


def test_turning_about_all_axes_gives_the_bodys_own_attitude(bench):
    rate = np.array([0.3, -0.4, 0.5])
    slow = {"rotationFrequency": 0.01, "rotationReturnFrequency": 0, "tiltGain": 0}
    run = bench.record(platform(angularVelocity=rate, **WHOLE, **slow), 1, "1ms")
    cue = rows(run, "p.cue")
    assert cue[-1, 3:] == pytest.approx(Rotation.from_rotvec(rate).as_euler("xyz"), rel=0.01)
    # A seat that turns with a vehicle at rest feels all of gravity's turn, and need not move.
    body = (
        platform(**WHOLE, **slow)
        + """<equations name="e">
        <import name="p.angularVelocity[1]" formula="0.2"/>
        <import name="p.specificForce[2]" formula="9.81*sin(0.2*time)"/>
        <import name="p.specificForce[3]" formula="9.81*cos(0.2*time)"/></equations>"""
    )
    assert abs(rows(bench.record(body, 1, "1ms"), "p.cue")[:, :3]).max() < 1e-3


def test_the_tilt_keeps_to_its_limits_about_its_pivot(bench):
    tilt = {"specificForce": [1e6, -1e6, G], "frequency": [1000] * 3, "pivotHeight": 0.8}
    cue = rows(bench.record(platform(**tilt), 7), "p.cue")
    turns = Rotation.from_euler("xyz", cue[:, 3:])
    assert np.degrees(np.arccos(turns[-1].apply([0, 0, 1])[2])) == pytest.approx(12)
    assert np.degrees(np.hypot(*np.diff(cue[:, 3:5], axis=0).T).max() / 0.01) == pytest.approx(3)
    assert abs(cue[:, :3] + turns.apply([0, 0, 0.8]) - [0, 0, 0.8]).max() < 1e-4


def test_the_legs_have_the_published_lengths(bench):
    force = [0, G * np.sin(np.radians(10)), G]
    sizes = {"deckRadius": 0.5, "height": 1, "stroke": 0.22}  # the hexapod of PyMbs
    sizes["baseAngles"] = np.radians([12, 108, 132, -132, -108, -12])
    sizes["deckAngles"] = np.radians([45, 75, 165, 195, -75, -45])
    rig = bench.open(platform(specificForce=force, returnFrequency=3, **WHOLE, **sizes))
    assert rig["p.legs"] == pytest.approx([1.187994] * 6, abs=5e-7)
    rig.set_motion("p", "on")
    rig.advance(1500)
    assert rig["p.pose"] == pytest.approx([0, 0, 0, np.radians(10), 0, 0], abs=1e-9)
    rolled = [1.239496, 1.262148, 1.207971, 1.170174, 1.121407, 1.136123]
    assert rig["p.legs"] == pytest.approx(rolled, abs=5e-7)


def test_a_gentle_ride_is_ramped_in_followed_closely_and_left_smoothly(bench):
    body = (
        platform()
        + """<equations name="e">
        <import name="p.specificForce[1]" formula="1.5*sin(2*time)"/>
        <import name="p.specificForce[3]" formula="9.81 + 2*cos(5*time)"/></equations>"""
    )
    run = ridden(bench, body, 6)
    legs, state = rows(run, "p.legs"), run["p.state"]
    changes = np.flatnonzero(np.diff(state)) + 1
    assert list(state[changes]) == [RAMPING, ON, RETURNING, OFF]
    assert run.time[changes] == pytest.approx([0, 3, 6, 8], abs=0.25)
    x = np.minimum(run.time / 3, 1)[:, None]
    expected = (10 * x**3 - 15 * x**4 + 6 * x**5) * (lengths(rows(run, "p.cue")) - REST)
    assert abs(expected).max() > 0.06
    assert abs(legs - REST - expected)[:6000].max() < 1e-3
    assert (use_of_limits(legs, rows(run, "p.pose"), 1e-3, LIMITS) < 0.6).all()
    assert run["p.travel"] == pytest.approx(abs(legs - REST).max(axis=1) / 0.2)


def test_a_demand_beyond_the_stroke_keeps_its_direction(bench):
    heave = {"specificForce": [0, 0, 100], "returnFrequency": 0}
    run = ridden(bench, platform(**heave, **WHOLE), 5)
    pose = rows(run, "p.pose")
    assert pose[:, 2].max() > 0.22 and abs(np.delete(pose, 2, axis=1)).max() < 1e-9
    assert use_of_limits(rows(run, "p.legs"), pose, 1e-3, LIMITS)[0] > 0.999


def test_no_input_takes_a_leg_beyond_a_limit(bench):
    used = []

    @settings(max_examples=12, suppress_health_check=list(HealthCheck))
    @given(
        st.integers(0, 10**6),
        st.fixed_dictionaries(
            {
                "stroke": st.floats(0.002, 0.4),
                "legSpeed": st.floats(0.05, 5),
                "legAcceleration": st.floats(0.1, 200),
            }
        ),
        st.sampled_from([0.0005, 0.002, 0.02, 0.1]),
        st.sampled_from([0, NOT_A_NUMBER, INFINITE]),
    )
    def check(seed, limits, step, fault):
        wild = {"gain": [10] * 3, "rotationGain": [10] * 3, "forceLimit": 1000, "rateLimit": 100}
        body = shaken(seed=seed, rampTime=0.1, returnTime=0.1, tiltRate=100, **limits, **wild)
        with bench.open(f'{body}<recorder file="r.om2rec"/>', f'step="{step}"') as rig:
            rig.set_motion("p", "on")
            rig.advance(1500)
            assert rig["p.state"] == ON
            rig.write({"p_car.fault": fault}) if fault else rig.set_motion("p", "stop")
            for _ in range(30):
                if rig.advance(1000) and rig["p.state"] == STOPPED:
                    break
            assert rig["p.state"] == STOPPED
            assert ("not a finite number" if fault else "A stop was given") in rig.lines()[0]
        run = om2rt.read_recording(bench.folder / "r.om2rec")
        assert np.isfinite(rows(run, "p.cue")).all()
        used.append(use_of_limits(rows(run, "p.legs"), rows(run, "p.pose"), step, limits))

    check()
    assert (np.max(used, axis=0) > 0.999).all()
