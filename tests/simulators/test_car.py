"""The car of examples/car: its scripts, its variants, and a published model of it."""

import io
import json
from pathlib import Path
from xml.etree import ElementTree

import matplotlib.image
import numpy as np
import pytest
from pages import labelled
from playwright.sync_api import expect
from pytest import approx
from scipy.integrate import odeint
from vehiclemodels.init_mb import init_mb
from vehiclemodels.vehicle_dynamics_mb import vehicle_dynamics_mb
from vehiclemodels.vehicle_parameters import setup_vehicle_parameters
from waiting import until

import om2rt

CAR = Path(__file__).parents[2] / "examples" / "car"
FIXED = {"solver": "rk2", "step": 1e-3, "interval": 0.01}
VEHICLES = {"escort": 1, "bmw": 2, "vanagon": 3}  # by CommonRoad's numbers


@pytest.fixture(scope="module")
def car():
    return om2rt.build(CAR / "Cars", "Cars.Car")


def data_set(name):
    if name == "bmw":
        return {}
    brackets = str.maketrans("{}", "[]")
    elements = ElementTree.parse(CAR / "data" / f"{name}.xml").findall("set")
    return {e.get("name"): json.loads(e.get("value").translate(brackets)) for e in elements}


def difference(run, reference, name):
    """Return the largest, as a share of the signal's largest magnitude."""
    error = np.interp(reference.time, run.time, run[name]) - reference[name]
    return np.abs(error).max() / np.abs(reference[name]).max()


def failed(run):
    assert run.requirements
    return [each.name for each in run.requirements if not each.passed]


def test_the_script_passes_and_is_within_two_percent_of_a_tight_run(cli):
    ran = cli("run", CAR / "scripted.xml", "--headless", "--fast", "-o", "run.om2rec")
    assert "6 of 6 passed" in ran.out
    fixed = om2rt.read_recording(cli.folder / "run.om2rec")
    tight = om2rt.load(CAR / "scripted.xml").simulate(solver="dassl", tolerance=1e-9, interval=0.01)
    assert tight.time[-1] > 20
    for name in ("speed", "yawRate", "roll"):
        error = np.interp(tight.time, fixed.time, fixed[f"car.{name}"]) - tight[name]
        assert np.abs(error).max() < 0.02 * np.abs(tight[name]).max(), name


def test_ten_minutes_of_random_driving_reach_the_limits_and_stay_finite():
    run = om2rt.load(CAR / "random.xml").simulate(**FIXED | {"interval": 0.1})
    assert run.time[-1] == 600 and not failed(run)
    assert all(np.isfinite(run[name]).all() for name in run.names)
    assert run.statistics["events_cut"] == run.statistics["loop_fallbacks"] == 0


@pytest.mark.filterwarnings("ignore::om2rt.ModelWarning")
def test_the_lane_change_clears_the_cones_unless_the_road_is_slippery():
    script = om2rt.load(CAR / "lane_change.xml")
    assert not failed(script.simulate(**FIXED))
    assert "side" in failed(script.simulate(**FIXED, parameters={"road.grip": 0.3}))


@pytest.mark.filterwarnings("ignore::om2rt.ModelWarning")
def test_on_split_friction_it_stops_straight_but_spins_without_the_anti_lock():
    script = om2rt.load(CAR / "split_friction.xml")
    assert not failed(script.simulate(**FIXED))
    assert "straight" in failed(script.simulate(**FIXED, parameters={"brakes.antiLock": False}))


@pytest.mark.parametrize("vehicle", VEHICLES)
def test_each_vehicle_has_its_published_data_and_starts_at_rest_on_its_springs(car, vehicle):
    p = setup_vehicle_parameters(VEHICLES[vehicle])
    sim = car.instantiate(solver="rk2", step=1e-3, parameters=data_set(vehicle) | {"direction": 0})
    published = {
        **{"length": p.l, "width": p.w, "toAxle": [p.a, p.b], "track": [p.T_f, p.T_r]},
        **{"sprungMass": p.m_s, "unsprungMass": p.m_uf, "centreHeight": p.h_s},
        **{"rollInertia": p.I_Phi_s, "pitchInertia": p.I_y_s, "yawInertia": p.I_z},
        **{"spring": [p.K_sf, p.K_sr], "damper": [p.K_sdf, p.K_sdr], "frontBrakes": p.T_sb},
        **{"antiRoll": [-p.K_tsf, -p.K_tsr], "rollCentre": [p.h_raf, p.h_rar]},
        **{"camberGain": [p.D_f, p.D_r], "radius": p.R_w, "tyreStiffness": p.K_zt},
        "wheelInertia": p.I_y_w,
    }
    for name, value in published.items():
        assert sim[f"chassis.data.{name}"] == approx(value, rel=1e-5), name
    sim.advance(1)
    front = 9.81 * (p.m_s * p.b / (p.a + p.b) + p.m_uf) / 2
    assert sim["chassis.front.leftWheel.tyre.fz"] == approx(front, rel=1e-4)
    assert sim["specificForce"] == approx([0, 0, 9.81], abs=1e-3)
    assert sim["chassis.r"] == approx([0, -2, p.h_s], abs=1e-4)


def test_every_figure_of_a_data_set_reaches_the_parts(car):
    """omc fixes a parameter at build time if, for example, a loop runs over it."""
    names = [n for n, v in car.variables.items() if n.startswith("data.") and v.type == "Real"]
    values = {name: 0.9 * car.variables[name].start + 0.001 for name in names}
    sim = car.instantiate(parameters=values)
    for part in ("chassis", "driveline", "brakes"):
        assert {name: sim[f"{part}.{name}"] for name in names} == values


@pytest.mark.parametrize(("speed", "steer"), [(15, 0.04), (20, 0.025)])
@pytest.mark.parametrize("vehicle", VEHICLES)
def test_a_step_steer_is_within_a_tenth_of_commonroads_multibody_model(car, vehicle, speed, steer):
    p = setup_vehicle_parameters(VEHICLES[vehicle])
    rise = steer / p.steering.v_max
    values = data_set(vehicle) | data_set("commonroad") | {"v0": speed, "data.steeringRatio": 16}
    inputs = {"steeringWheel": ([0, rise, 3], [0, 16 * steer, 16 * steer]), "direction": 0}
    run = car.simulate(stop=3, parameters=values, inputs=inputs, **FIXED)

    def rates(x, t):
        return vehicle_dynamics_mb(list(x), [p.steering.v_max * (t < rise), 0], p)

    start = init_mb([0, 0, 0, speed, 0, 0, 0], p)
    yaw_rate = odeint(rates, start, run.time, rtol=1e-5, atol=1e-6, tcrit=[rise])[:, 5]
    assert yaw_rate[-1] * speed > 3  # m/s2
    assert np.abs(run["yawRate"] - yaw_rate).max() < 0.1 * yaw_rate.max()


def test_the_fitted_reduced_car_agrees_in_a_slalom_that_it_was_not_fitted_to(car):
    t = np.linspace(0, 12, 601)
    inputs = {"steeringWheel": (t, 0.45 * np.sin(t + 0.25 * t**2)), "accelerator": 0.45}
    options = FIXED | {"stop": 12, "inputs": inputs}
    detailed = car.simulate(parameters={"v0": 16}, **options)
    reduced = om2rt.build(CAR / "Cars", "Cars.Reduced")
    fitted = reduced.simulate(parameters=data_set("reduced") | {"v0": 16}, **options)
    guessed = reduced.simulate(parameters={"v0": 16}, **options)
    for name, limit in {"speed": 0.02, "yawRate": 0.06, "roll": 0.1}.items():
        assert difference(fitted, detailed, name) < limit, name
    assert difference(guessed, detailed, "yawRate") > 2 * difference(fitted, detailed, "yawRate")


def test_on_ice_a_transfer_case_lets_the_van_use_more_of_its_weight(car):
    def pull(model, values):
        run = model.simulate(
            stop=4, parameters=values | {"road.grip": 0.15}, inputs={"accelerator": 1}, **FIXED
        )
        return (run["speed"][-1] - np.interp(2, run.time, run["speed"])) / 2

    front = pull(car, data_set("vanagon"))
    all_wheels = pull(om2rt.build(CAR / "Cars", "Cars.FourWheelDrive"), data_set("vanagon"))
    limit = 0.15 * 1.1739 * 9.81
    assert front > 0.2 * limit and 1.6 * front < all_wheels < limit


def test_sawing_at_the_keys_at_speed_neither_spins_nor_overturns_it(car):
    t = np.linspace(0, 12, 601)
    keys = np.clip(2 * np.sin(2 * t), -1, 1)
    for speed in (15, 35):
        run = car.simulate(
            stop=12,
            parameters={"v0": speed},
            inputs={"steering": (t, keys), "accelerator": 0.5},
            record=["roll", "chassis.body.v"],
            **FIXED,
        )
        assert 0.06 < np.abs(run["roll"]).max() < 0.16
        assert np.abs(run["chassis.body.v[2]"] / run["chassis.body.v[1]"]).max() < 0.1


def test_a_van_that_is_thrown_over_comes_to_rest_on_its_body(car):
    run = car.simulate(
        stop=12,
        parameters=data_set("vanagon") | {"v0": 25, "road.grip": 1.3},
        inputs={"steeringWheel": 1.5},
        record=["roll", "chassis.body.v", "chassis.hull.fn"],
        **FIXED,
    )
    assert abs(run["roll"][-1]) > 1.2 and run["chassis.hull.fn"][-1] > 5000
    assert np.hypot(run["chassis.body.v[1]"][-1], run["chassis.body.v[2]"][-1]) < 0.2


def test_it_is_driven_with_the_keyboard_among_traffic(page, serve):
    server = serve(CAR / "drive.xml", "--paused", "--fast")
    page.set_viewport_size({"width": 360, "height": 240})  # Without a GPU each pixel costs time.
    page.goto(f"{server.url}?camera=Follow")
    view = labelled(page, "3D view")
    expect(view).to_have_attribute("aria-busy", "false", timeout=240_000)
    red, green, blue = matplotlib.image.imread(io.BytesIO(page.screenshot(timeout=240_000))).T[:3]
    assert (red > 2.5 * np.maximum(green, blue)).mean() > 0.005  # its paint

    with om2rt.connect(f"127.0.0.1:{server.port}") as rig:

        def key(action, name, signal, value):
            # It repeats, since the page may not listen yet.
            until(lambda: rig[f"car.{signal}"] == value, meanwhile=lambda: action(name))

        down, up = page.keyboard.down, page.keyboard.up
        key(down, "ArrowUp", "accelerator", 1)
        rig.wait_until("car.speed", above=18, timeout="10s")
        assert rig["car.gear"] == 2
        key(up, "ArrowUp", "accelerator", 0)
        key(down, "ArrowLeft", "steering", 1)
        rig.advance("1s")
        assert rig["car.yawRate"] > 0.2 and rig["car.roll"] > 0.03 and rig["car.steeringTorque"] < 0
        key(down, "ArrowDown", "brake", 1)
        rig.wait_until("car.speed", below=0.01, timeout="5s")
        key(up, "ArrowDown", "brake", 0)
        key(page.keyboard.press, "r", "direction", -1)
        key(down, "ArrowUp", "accelerator", 1)
        rig.wait_until("car.speed", below=-3, timeout="5s")
        assert rig["car.yawRate"] < -0.3

        page.close()
        rig.advance("35s")
        assert rig["hatchback.car.y"] > 100  # It is round the first bend.
        assert rig["hatchback.car.offset"] == approx(2, abs=0.4)
        assert rig["van.car.offset"] == approx(-2, abs=0.4)
