"""OM2RT.Vehicles against analysis."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.transform import Rotation

import om2rt

G = 9.81
STATIC = G * 35 + 2500  # the load under which the corner has no travel


@pytest.fixture(scope="module")
def benches():
    return om2rt.build(Path(__file__).parent / "models" / "VehicleBenches.mo")


@pytest.fixture(scope="module")
def run(benches):
    return benches.simulate(stop=6, interval=0.01, tolerance=1e-10, record="*")


def vector(run, name):
    return np.stack([run[f"{name}[{i}]"] for i in (1, 2, 3)], axis=1)


def attitude(run, body):
    return Rotation.from_quat(np.stack([run[f"{body}.q[{i}]"] for i in (2, 3, 4, 1)], axis=1))


def settled(benches, **parameters):
    sim = benches.instantiate(solver="rk4", step=1e-3, parameters=parameters)
    sim.advance(6)
    return sim


def test_a_tumbling_body_keeps_its_momentum_and_falls_on_a_parabola(run):
    inertia = np.array([[1, 0, 0.2], [0, 2, 0], [0.2, 0, 3]])
    w, t = vector(run, "top.w"), run.time
    assert w[:, 1].min() < -3.5  # It has flipped, as it must about its middle axis,
    assert np.abs(run["top.pitch"]).max() > 1.55  # and has pointed straight down.
    assert np.abs(attitude(run, "top").apply(w @ inertia) - w[0] @ inertia).max() < 1e-5
    assert vector(run, "top.r") == approx(np.c_[t, 0 * t, 0.5 + 5 * t - G / 2 * t**2], abs=1e-4)
    alpha = np.linalg.solve(inertia, -np.cross(w, w @ inertia).T).T
    felt = np.cross(alpha, [1, 0, 0]) + np.cross(w, np.cross(w, [1, 0, 0]))
    assert vector(run, "top.specificForce") == approx(felt, abs=1e-8)


@settings(max_examples=20)
@given(st.floats(-3, 3), st.floats(-1.5, 1.5), st.floats(-3, 3))
def test_a_body_starts_in_the_attitude_that_it_is_given(benches, roll, pitch, yaw):
    sim = benches.instantiate(parameters={"top.angles_start": [roll, pitch, yaw]})
    expected = Rotation.from_euler("xyz", [roll, pitch, yaw]).as_matrix()
    assert sim["top.R"] == approx(expected, abs=1e-12)
    assert [sim["top.roll"], sim["top.pitch"], sim["top.yaw"]] == approx([roll, pitch, yaw])


def test_a_body_and_its_wheel_keep_momentum_and_energy_in_free_fall(run):
    turned, fall = attitude(run, "capsule"), np.outer(run.time, [0, 0, -G])
    w = vector(run, "capsule.w")
    masses = [
        (100, vector(run, "capsule.r"), turned.apply(vector(run, "capsule.v")) - fall),
        (35, vector(run, "floating.r"), vector(run, "floating.v") - fall),
    ]
    drop = fall * run.time[:, None] / 2
    momentum = sum(m * v for m, _, v in masses)
    spin = turned.apply(w * [20, 30, 40]) + sum(m * np.cross(r - drop, v) for m, r, v in masses)
    stop = np.maximum(np.abs(run["floating.z"]) - 0.02, 0)
    energy = w**2 @ [10, 15, 20] + 1e4 * stop**2 + sum(m / 2 * (v**2).sum(1) for m, _, v in masses)
    assert run["floating.z"].max() > 0.021 and run["floating.z"].min() < -0.021
    for kept in (momentum, spin, energy):
        assert np.abs(kept - kept[0]).max() < 1e-4 * np.abs(kept[0]).max()


def test_a_corner_swings_like_a_damped_mass_on_a_spring(benches):
    run = benches.simulate(
        stop=1, interval=0.01, tolerance=1e-9, parameters={"load": [0, 0, STATIC + 25]}
    )
    decay = 200 / (2 * 35)
    pace = np.sqrt(25000 / 35 - decay**2)
    swing = np.cos(pace * run.time) + decay / pace * np.sin(pace * run.time)
    assert run["arm.z"] == approx(1e-3 * (1 - np.exp(-decay * run.time) * swing), abs=2e-6)


@pytest.mark.parametrize(
    ("more", "travel"), [(1000, 0.04), (5500, 0.1), (-2500 - 3000, -0.11)], ids=str
)
def test_a_right_corner_mirrors_its_tables_up_to_the_stops(benches, more, travel):
    sim = settled(benches, load=[0, 0, STATIC + more], angle=5, **{"steering.stiffness": 200})
    lever = sim["steering.s"] / 0.15
    assert lever == approx(5 * 0.008 / 0.15, rel=1e-3)
    assert sim["arm.z"] == approx(travel, abs=1e-5)
    steer, lean = np.arcsin(lever) + 0.1 * travel, -np.arcsin(travel / 0.5)
    axis = Rotation.from_euler("xz", [lean, steer]).apply([0, 1, 0])
    assert sim["arm.axis"] == approx(axis, abs=2e-3)
    outward = np.sqrt(0.25 - travel**2) - 0.5 + 0.04 * lever
    assert sim["arm.r"] == approx([1.2, 0.7 - outward, 0.25 + travel], abs=1e-4)


def test_a_side_force_jacks_a_swing_arm_and_is_felt_at_the_steering_wheel(benches):
    sim = settled(benches, load=[0, 2000, STATIC + 1000])
    z = sim["arm.z"]
    assert 25000 * z == approx(1000 + 2000 * z / np.sqrt(0.25 - z**2), rel=1e-3)
    at_the_rack = -2000 * 0.04 / 0.15
    assert sim["steering.torque"] == approx(at_the_rack * 0.008 / (1 + 4 / 2), rel=1e-4)


def test_the_rack_ends_at_its_stop(benches):
    sim = settled(benches, angle=-10)
    column = 3 * 100 / 0.008**2
    assert sim["steering.s"] == approx(-(column * 0.08 + 3e7 * 0.075) / (column + 3e7))


def test_the_air_acts_in_the_axes_of_the_body(run):
    # The body heads along y, so the wind along x comes from its left.
    force = 1.2 * np.array([-0.35 * 25 * 20, -1.8 * 25 * 15, 0.2 * 20**2])
    assert vector(run, "tunnel.mount.f")[0] == approx(force)
    assert vector(run, "tunnel.mount.t")[0] == approx(np.cross([0.5, 0, 0.1], force))


def test_a_body_slides_to_rest_on_its_roof(run):
    r = vector(run, "wreck.r")
    assert r[-1, 0] == approx(20**2 / (2 * 0.5 * G), rel=0.01)
    assert r[-1, 2] == approx(0.6 * (np.hypot(1, 0.05) - 0.05) - 1000 * G / 3e5, abs=2e-3)
    assert abs(run["wreck.roll"][-1]) == approx(np.pi)


def test_an_axle_resists_roll_with_springs_bar_and_tyres_in_series(benches):
    sim = settled(benches, twist=0.002)
    rate = 1 / (1 / (25000 + 2 * 9800 / 1.4**2) + 1 / 2e5)
    difference = sim["axle.rightWheel.tyre.fz"] - sim["axle.leftWheel.tyre.fz"]
    assert difference == approx(rate * 1.4 * 0.002, rel=0.01)
    assert sim["axle.bar.left.f"] == approx(5000 * (sim["axle.left.z"] - sim["axle.right.z"]))
