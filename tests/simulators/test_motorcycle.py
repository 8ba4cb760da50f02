"""The motorcycle of examples/motorcycle: its modes, its rider, its scripts and its page."""

import json
import math
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import sharp
from hypothesis import given, settings
from hypothesis import strategies as st
from pages import labelled
from playwright.sync_api import expect
from waiting import until

import om2rt

FOLDER = Path(__file__).parents[2] / "examples" / "motorcycle"
ANGLES = ["ride.q[4]", "ride.q[5]", "column.q"]  # yaw, roll and steer
SIDEWAYS = ["ride.?[4]", "ride.?[5]", "ride.v[2]", "column.?", "waist.?", "*.mu[2]"]
NO_LOSSES = {"drag": 0} | {f"{end}.tyre.data.rollingResistance": 0 for end in ("front", "rear")}


@pytest.fixture(scope="module")
def straight():
    return om2rt.load(FOLDER / "straight.xml")


@pytest.fixture(scope="module")
def bike():
    return om2rt.load(FOLDER / "bike.xml")


def riding(bike, speed=0, **parameters):
    return bike.instantiate(solver="rk2", step="1ms", parameters={"startSpeed": speed} | parameters)


def hands_off(straight, speed, **parameters):
    sim = straight.instantiate(step=1, parameters={"startSpeed": speed} | parameters)
    sim.advance(60)
    return sim.linearize(states=SIDEWAYS)


def named_modes(a, angles):
    """Return the least damped mode of each shape. `angles` are the rows of yaw, roll and steer."""
    found = {}
    values, vectors = np.linalg.eig(a)
    for k in np.argsort(values.real):
        yaw, roll, steer = np.abs(vectors[angles, k])
        if not values[k].imag and roll > 5 * steer and roll > 0.01 * yaw:
            found["capsize"] = values[k]
        elif values[k].imag > 0 and steer > 4 * max(yaw, roll):
            found["wobble"] = values[k]
        elif values[k].imag > 0 and 4 * min(yaw, roll, steer) > max(yaw, roll, steer):
            found["weave"] = values[k]
    return found


def modes_of(linear):
    return named_modes(linear.A, [linear.states.index(name) for name in ANGLES])


@pytest.mark.parametrize("speed", [4, 10, 20, 45])
def test_the_modes_are_those_of_an_independent_linear_model(straight, speed):
    linear, reference = hands_off(straight, speed, **NO_LOSSES), sharp.state_matrix(speed)
    expected = named_modes(reference, [sharp.YAW, sharp.ROLL, sharp.STEER])
    assert expected.keys() == {"capsize", "weave", "wobble"}
    assert modes_of(linear) == pytest.approx(expected, rel=0.01)
    moving = sorted(np.linalg.eigvals(reference), key=abs)[2:]
    assert np.sort_complex(linear.eigenvalues[1:]) == pytest.approx(
        np.sort_complex(moving), rel=0.01
    )


def test_the_modes_behave_as_those_of_real_machines(straight):
    slow, middle, fast = (modes_of(hands_off(straight, speed)) for speed in (4, 20, 48))
    weave = [modes["weave"] for modes in (slow, middle, fast)]
    assert weave[0].real > 0 and weave[1].real < 3 * weave[2].real < 0
    assert (
        weave[0].imag / math.tau < 0.5 < weave[1].imag / math.tau < 3 < weave[2].imag / math.tau < 4
    )
    assert slow["capsize"].real < 0 < fast["capsize"].real < middle["capsize"].real < 0.5
    for modes in (slow, middle, fast):
        assert 6 < modes["wobble"].imag / math.tau < 10 and modes["wobble"].real < 0
    loose = modes_of(hands_off(straight, 20, steeringDamping=1))
    assert loose["wobble"].real > middle["wobble"].real + 1


def test_the_root_locus_has_the_band_in_which_it_balances_itself(cli):
    words = [f"--states={name}" for name in SIDEWAYS] + [f"--set={name}=0" for name in NO_LOSSES]
    words += ["--stop", 60, "--step", 1, "--vary", "startSpeed=6,7.5,9", "--json"]
    weave, capsize = cli("linearize", FOLDER / "straight.xml", *words).json["crossings"]
    assert weave["frequency"] > 0 and not weave["grows"]
    assert capsize["frequency"] == 0 and capsize["grows"]

    def is_stable(speed):
        return max(np.linalg.eigvals(sharp.state_matrix(speed)).real) < 1e-3

    speeds = [crossing["value"] * share for crossing in (weave, capsize) for share in (0.99, 1.01)]
    assert list(map(is_stable, speeds)) == [False, True, True, False]


def test_the_gains_are_those_that_the_design_gives():
    rows = re.search(r"= \[(.*)\]", (FOLDER / "RiderGains.mo").read_text(), re.DOTALL)[1]
    stored = np.array([row.split(",") for row in rows.split(";")], float)
    designed = runpy.run_path(str(FOLDER / "design.py"))["schedule"]()
    assert (np.abs(designed - stored) < 0.02 * np.abs(stored).max(axis=0)).all(), "Run design.py."


@pytest.mark.parametrize("speed", [3.6, 6.5, 15, 33, 48])
def test_the_rider_damps_each_mode_between_the_speeds_of_the_design(bike, speed):
    sim = riding(bike, speed)
    sim.update({"cruise": True, "targetSpeed": speed})
    sim.advance(3)
    modes = sim.linearize(states=[*SIDEWAYS, "rider.trim"]).modes[1:]  # all but the heading
    assert min(mode.damping for mode in modes) > 0.05


def test_it_stands_with_the_published_loads(bike):
    sim = riding(bike)
    sim.advance(2)
    assert [sim["front.tyre.fz"], sim["rear.tyre.fz"]] == pytest.approx([1219.9, 1584.7], abs=1)
    assert sim["specificForce"] == pytest.approx([0, 0, 9.81], abs=0.01)
    assert [sim["fork.q"], sim["shock.x"], sim["speed"]] == pytest.approx([0, 0, 0], abs=1e-4)


def test_a_left_turn_begins_with_a_steer_to_the_right_and_ends_in_balance(bike):
    sim = riding(bike, 15)
    sim.update({"cruise": True, "targetSpeed": 15})
    sim.advance(3)
    sim["steering"] = 0.6
    sim.advance(0.1)
    assert sim["steeringTorque"] < 0 and sim["steer"] < 0
    sim.advance(8)
    assert sim["yawRate"] == pytest.approx(15 * 0.6 * sim["rider.tightest"], rel=0.03)
    # Wide tyres and the wheels' spin need a little more lean than a thin disc would.
    thin = math.atan(15 * sim["yawRate"] / 9.81)
    assert 1.05 * thin < -sim["roll"] < 1.2 * thin
    assert sim["specificForce"][2] == pytest.approx(9.81 / math.cos(thin), rel=0.02)


SHARE = st.sampled_from([0, 0.3, 1])
MOVES = st.tuples(SHARE, SHARE, st.sampled_from([-1, -0.3, 0, 1]), st.integers(200, 2500))


@settings(max_examples=15)
@given(st.integers(0, 48), st.lists(MOVES, min_size=4, max_size=8))
def test_it_stays_up_under_abrupt_inputs_on_a_dry_flat_road(bike, speed, moves):
    sim = riding(bike, speed)
    for throttle, brake, steering, ticks in moves:
        sim.update({"throttle": throttle, "brake": brake, "steering": steering})
        for _ in range(ticks // 100):
            sim.advance(0.1)
            assert abs(sim["roll"]) < 0.9


def test_after_a_fall_it_is_picked_up_and_finds_the_road_again(bike):
    sim = riding(bike, 15, **{"road.grip": 0.3})
    sim["steering"] = 1
    sim.advance(3)
    assert abs(sim["roll"]) > 1 and sim["rider.fallen"] == 1
    sim.update({"road.grip": 1, "follow": True, "cruise": True, "targetSpeed": 10})
    sim.advance(30)
    assert sim["speed"] == pytest.approx(10, abs=0.1) and abs(sim["offset"]) < 0.5


def test_the_script_passes_and_stays_near_a_tight_run(cli, tmp_path):
    names = ["bike.speed", "bike.yawRate", "bike.roll"]
    words = [
        "run",
        FOLDER / "scripted.xml",
        "--headless",
        "--fast",
        *(f"--record={n}" for n in names),
    ]
    cli(*words, "-o", "fixed.om2rec")
    cli(*words, "-o", "tight.om2rec", "--solver", "dassl", "--tolerance", "1e-8")
    fixed, tight = (om2rt.read_recording(tmp_path / f"{run}.om2rec") for run in ("fixed", "tight"))
    assert fixed.time[-1] > 20 and fixed.time[-1] == pytest.approx(tight.time[-1], abs=0.1)
    for name in names:
        difference = np.interp(tight.time, fixed.time, fixed[name]) - tight[name]
        assert np.abs(difference).max() < 0.02 * np.abs(tight[name]).max()


def test_ten_minutes_of_random_riding(cli, tmp_path):
    words = ["--headless", "--fast", "--set", "dice.seed=2", "--report", "report.json"]
    cli("run", FOLDER / "random.xml", *words)
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["time"] == 600
    assert {requirement["state"] for requirement in report["requirements"]} == {"passed"}


def test_it_is_ridden_with_the_keyboard(page, serve):
    page.set_viewport_size({"width": 330, "height": 200})
    server = serve(FOLDER / "drive.xml", "--paused", "--fast")
    page.goto(f"{server.url}?camera=Follow")
    expect(labelled(page, "3D view")).to_have_attribute("aria-busy", "false")

    with om2rt.connect(server.url) as rig:

        def hold(key, name, value):
            act = page.keyboard.down if value else page.keyboard.up
            until(lambda: rig[name] == value, 240, lambda: act(key))  # as a key repeats

        hold("ArrowUp", "bike.throttle", 1)
        rig.advance(3)
        assert rig["bike.speed"] > 10 and rig["bike.rider.feet"] == 0
        hold("ArrowLeft", "bike.steering", 1)
        rig.advance(2)
        assert rig["bike.roll"] < -0.5 and rig["bike.yawRate"] > 0.1
        hold("ArrowUp", "bike.throttle", 0)
        hold("ArrowLeft", "bike.steering", 0)
        hold("ArrowDown", "bike.brake", 1)
        rig.advance(10)
        assert [rig["bike.speed"], rig["bike.roll"]] == pytest.approx([0, 0], abs=0.01)
        assert rig["bike.rider.feet"] == 1
