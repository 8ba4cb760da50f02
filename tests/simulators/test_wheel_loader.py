"""The wheel loader of the examples. All tests share one build of it."""

import io
import math

import matplotlib.image
import numpy as np
import pytest
import z_bar
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pages import labelled
from playwright.sync_api import expect
from rigs import EXAMPLES
from waiting import until

import om2rt

FOLDER = EXAMPLES / "wheel_loader"
WEIGHT = 9.81 * (9000 + 3200 + 2000 + 1500 + 500 + 100 + 3000 + 2 * 250)
FRICTIONLESS = {
    f"{name}Cylinder.{part}": 0
    for name in ("lift", "tilt")
    for part in ("friction", "loadFriction")
}


@pytest.fixture(scope="module")
def start():
    model = om2rt.build(FOLDER / "WheelLoader.mo")
    return lambda values={}: model.instantiate(solver="rk4", step="1ms", parameters=values)


def hold(sim, seconds, **inputs):
    for name, value in inputs.items():
        sim[name] = value
    sim.advance(seconds)
    return sim


def loads(sim):
    return np.array([sim[f"wheel[{i}].tyre.fz"] for i in (1, 2, 3, 4)])


def run(cli, config, signals, *words):
    """Run a config, which fails if a requirement does, and return its recording."""
    recorded = [word for signal in signals for word in ("--record", f"loader.{signal}")]
    ran = cli("run", FOLDER / config, "--headless", "--fast", "-o", "r.om2rec", *recorded, *words)
    recording = om2rt.read_recording(cli.folder / "r.om2rec")
    return ran.out, {"time": recording.time, **{s: recording[f"loader.{s}"] for s in signals}}


def test_the_drawing_gives_the_published_lengths():
    # PyMbs gives its pose by the bell crank: 1.1 rad against the arm.
    bucket = np.linspace(-0.5, 0.5, 201)
    cranks = [-np.angle((p[3] - p[2]) * np.exp(0.2j)) for p in (z_bar.pins(0.2, b) for b in bucket)]
    found = z_bar.lengths(0.2, np.interp(-1.1, np.negative(cranks), bucket))
    assert found == pytest.approx([1.72335, 1.64002], abs=2e-5)


@settings(max_examples=3)
@example(arm=0.3, pitch=0.6, payload=5400)
@example(arm=-0.65, pitch=0.5, payload=5400)
@example(arm=-0.6, pitch=-0.6, payload=0)
@given(arm=st.floats(-0.6, 0.25), pitch=st.floats(0.15, 0.6), payload=st.floats(0, 3700))
def test_the_pressures_at_rest_are_those_of_statics(start, arm, pitch, payload):
    pose = {"armPin.q": arm, "bucketPin.q": -arm - pitch, "shovel.startPayload": payload}
    force = z_bar.forces(arm, -arm - pitch, payload, 0)
    # Oil short of the pressure lets the load sink a little, and find its own rest.
    oil = {"liftCylinder.p_start[1]": 0.9 * force[0] / z_bar.LIFT_AREAS[0]}
    oil["tiltCylinder.p_start[1]"] = 0.9 * max(0, force[1]) / z_bar.TILT_AREAS[0]
    for friction, settling, share, margin in ((FRICTIONLESS, 21, 1e-3, 0), ({}, 13, 0.011, 0.55e5)):
        sim = hold(start(pose | oil | friction), settling, brake=1)
        assert sim["payload"] == pytest.approx(payload, rel=0.03)
        pose_now = sim["armPin.q"], sim["bucketPin.q"]
        assert (sim["liftRam.s"], sim["tiltRam.s"]) == pytest.approx(z_bar.lengths(*pose_now))
        force = z_bar.forces(*pose_now, sim["payload"], sim["ride.q[5]"])
        for name, f, areas in zip(
            ("pLift", "pTilt"), force, (z_bar.LIFT_AREAS, z_bar.TILT_AREAS), strict=True
        ):
            expected = (f + sim[name][1] * areas[1]) / areas[0]
            assert sim[name][0] == pytest.approx(expected, abs=share * abs(f) / areas[0] + margin)


def test_it_starts_at_rest(start):
    sim = hold(start(), 0.2)
    assert sim["specificForce"] == pytest.approx([0, 0, 9.81], abs=0.05)
    assert loads(sim).sum() == pytest.approx(WEIGHT, rel=2e-3)
    assert (sim["bucketHeight"], sim["bucketAngle"]) == pytest.approx((0.3, 0), abs=0.01)


def test_the_bucket_lifts_the_front_wheels_off_the_ground(start):
    sim = hold(start(), 1.2, throttle=0.6, tilt=-0.5)
    hold(hold(sim, 3, tilt=0, lift=-0.5), 3, lift=0)
    assert list(loads(sim)[:2]) == [0, 0]
    assert loads(sim).sum() + sim["shovel.hull.onGround"] == pytest.approx(WEIGHT, rel=5e-3)
    assert -0.03 < sim["bucketHeight"] < 0


def test_it_turns_on_the_circle_of_its_frames(start):
    sim = hold(start({"pile.centre[1]": 99, "truck.centre[1]": 99}), 8, direction=1, steering=0.6)
    angle = sim["articulation.q"]
    assert angle == pytest.approx(math.radians(0.6 * 39), abs=0.01)
    assert sim["speed"] / sim["yawRate"] == pytest.approx(1.7 / math.tan(angle / 2), rel=0.04)
    assert sim["steeringTorque"] < 0 < sim["pSteer[1]"] - sim["pSteer[2]"]


def test_gravel_is_cut_resists_spills_and_is_never_lost(start):
    sim = hold(start(), 0.5, lift=-0.4, throttle=0.3)
    hold(sim, 0, lift=0, direction=1)
    while sim["depth"] < 0.6:
        assert sim.time < 10
        sim.advance(0.01)
    # So far it has the wedge between its floor and the slope.
    wedge = 2.9 * sim["depth"] ** 2 / 2 / math.tan(math.radians(35))
    assert sim["payload"] == pytest.approx(1700 * wedge, rel=0.06)
    hold(sim, 4, throttle=1)
    assert abs(sim["speed"]) < 0.2 and 1 < sim["depth"] <= 1.5  # The pile has stopped it.
    hold(sim, 2.5, tilt=0.8, lift=0.4)
    hold(hold(sim, 4, tilt=0, lift=0.5, direction=-1), 2, direction=0, brake=0.5, lift=0)
    carried = sim["payload"]
    assert 4500 < carried <= 5400 and sim["shovel.spilled"] < 1
    hold(sim, 6, tilt=-1)
    assert sim["payload"] < 1 and sim["truckLoad"] == 0
    assert [sim["shovel.spilled"], sim["pile.lost"]] == pytest.approx([carried] * 2, abs=2)


def test_the_truck_stops_it(start):
    truck = {"truck.centre[1]": 8, "truck.centre[2]": 0, "truck.heading": math.pi / 2}
    sim = hold(start(truck | {"pile.centre[1]": 99}), 5, direction=1, throttle=0.5)
    assert sim["shovel.edge[1]"] == pytest.approx(8 - 2.7 / 2, abs=0.05)
    pushing = sum(sim[f"wheel[{i}].tyre.fx"] for i in (1, 2, 3, 4))
    assert sim["onTruck"] == pytest.approx(pushing, rel=0.02) and pushing > 5e4


def test_the_cycle_meets_its_requirements_and_is_within_2_percent_of_a_tight_run(cli):
    signals = ["speed", "yawRate", "roll"]
    signals += [f"p{name}[{side}]" for name in ("Lift", "Tilt", "Steer") for side in (1, 2)]
    said, fixed = run(cli, "scripted.xml", signals)
    _, tight = run(cli, "scripted.xml", signals, "--solver", "dassl", "--tolerance", "1e-8")
    assert "8 of 8 passed" in said and fixed["time"][-1] > 20
    for name in signals:
        assert 0 < abs(fixed[name] - tight[name]).max() < 0.02 * abs(tight[name]).max(), name


def test_random_driving_reaches_every_stop_and_no_stretched_pose(cli):
    said, found = run(cli, "random.xml", ["armPin.q", "bucketPin.q"], "--stop", 240)
    assert "6 of 6 passed" in said and found["time"][-1] == 240
    arms, buckets = (np.linspace(min(found[n]), max(found[n]), 25) for n in list(found)[1:])
    poses = [(a, b) for a in arms for b in buckets if 1.39 < z_bar.lengths(a, b)[1] < 2.21]
    corners = np.array([z_bar.corners(*pose) for pose in poses])
    assert np.degrees([np.ptp(arms), np.ptp(buckets)]) == pytest.approx([71, 150], abs=3)
    assert corners.min() > 8 and corners.max() < 172


def test_it_is_driven_with_the_keyboard_and_a_gamepad(page, serve):
    page.set_viewport_size({"width": 300, "height": 280})
    page.add_init_script("navigator.getGamepads = () => [window.pad]")
    server = serve(FOLDER / "drive.xml", "--paused", "--fast")
    page.goto(f"{server.url}?camera=Side")

    def paint():
        """Return the share of the picture that is yellow, and how far up the yellow reaches."""
        expect(labelled(page, "3D view")).to_have_attribute("aria-busy", "false")
        shot = labelled(page, "3D view").screenshot(style=".cameras { opacity: 0 }")
        red, green, blue = matplotlib.image.imread(io.BytesIO(shot))[..., :3].transpose(2, 0, 1)
        is_yellow = (red > green) & (green > 0.3) & (green > 2.5 * blue)
        return is_yellow.mean(), 1 - is_yellow.any(axis=1).argmax() / len(red)

    with om2rt.connect(server.url) as rig:

        def work(seconds, **wanted):
            names = [f"{'loader' if name == 'steering' else 'operator'}.{name}" for name in wanted]
            until(lambda: [rig[name] for name in names] == list(wanted.values()))
            rig.advance(seconds)

        share, top = paint()
        assert share > 0.02
        # The page may not listen yet, so the first key repeats until it acts.
        until(lambda: rig["operator.lift"] == 1, meanwhile=lambda: page.keyboard.down("w"))
        for key in ("ArrowDown", "ArrowLeft", "a"):
            page.keyboard.down(key)
        work(3, drive=-1, steering=1, lift=1, tilt=1)
        assert rig["loader.speed"] < -1 and rig["loader.articulation.q"] > 0.3
        assert rig["loader.bucketAngle"] > 0.4
        for key in ("ArrowDown", "ArrowLeft", "a"):
            page.keyboard.up(key)
        work(4, drive=0, steering=0, tilt=0)
        assert abs(rig["loader.speed"]) < 0.05 and rig["loader.bucketHeight"] > 4
        until(lambda: paint()[1] > top + 0.05)

        page.keyboard.up("w")
        page.evaluate(
            "window.pad = {connected: true, axes: [1, 0, 1, -1], "
            "buttons: [0, 0, 0, 0, 0, 0, 0, 1].map(value => ({value}))}"
        )
        work(0.02, forward=1, steering=-1, tilt=-1)
        page.evaluate("window.pad.axes[2] = 0; window.pad.axes[3] = -0.56")
        until(lambda: rig["operator.lift"] == pytest.approx(-0.5))
        rig.advance(2)
        assert rig["loader.speed"] > 1 and rig["loader.articulation.q"] < -0.3
        assert rig["loader.bucketHeight"] < 3.8
