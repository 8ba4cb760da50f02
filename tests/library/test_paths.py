"""The paths of OM2RT.Roads, and OM2RT.Drivers, against analysis."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import quad

import om2rt


@pytest.fixture(scope="module")
def benches():
    return om2rt.build(Path(__file__).parent / "models" / "TyreBenches.mo")


@pytest.fixture
def sim(benches):
    return benches.instantiate(solver="rk2", step=2e-3)


def test_a_closed_path_goes_by_arc_length_and_repeats(sim):
    assert sim["circle.length"] == approx(60 * np.pi, rel=1e-5)
    for s in np.random.default_rng(1).uniform(-400, 400, 50):
        sim["s"], turn = s, np.exp(1j * s / 30)
        assert complex(sim["circle.x"], sim["circle.y"]) == approx(30j * (1 - turn), abs=0.01)
        assert np.exp(1j * sim["circle.heading"]) == approx(turn, abs=1e-3)
        assert sim["circle.curvature"] == approx(1 / 30, rel=0.01)


@pytest.mark.parametrize("s", [-5, 0, 7, 15, 40])
def test_an_open_path_drops_a_repeated_point_and_goes_on_straight(sim, s):
    sim["s"] = s
    values = [sim[f"open.{name}"] for name in ("x", "y", "curvature", "length")]
    assert values == approx([0.6 * s, 0.8 * s, 0, 15])


def test_a_path_needs_points_that_differ(benches):
    with pytest.raises(om2rt.Error, match=r"path \S*open cannot be used: it needs two points"):
        benches.instantiate(parameters={"open.points": np.ones((4, 2))})


def test_a_tracker_keeps_to_its_branch_where_a_path_crosses_itself(sim):
    for _ in range(7):
        sim.advance(4)
        way = quad(lambda t: 10 * np.hypot(np.cos(t / 4), np.cos(t / 2)), 0, sim.time)[0]
        assert [sim["eight.s"], sim["eight.offset"]] == approx([way, 0], abs=0.01)
    assert sim["eight.s"] > sim["eight.length"]


@pytest.mark.parametrize(("speed", "offset"), [(12, 0), (2, -2), (-3, 0)])
def test_the_driver_settles_on_the_path_at_the_speed(sim, speed, offset):
    sim["targetSpeed"], sim["targetOffset"] = speed, offset
    sim.advance(25)
    assert sim["speed"] == approx(speed, abs=1e-3)
    assert np.hypot(*sim["place"] - [0, 30]) == approx(30 - offset, abs=0.03)
    assert sim["driver.steer"] == approx(np.arctan(2.6 / (30 - offset)), rel=0.01)
    assert [sim["driver.throttle"], sim["driver.brake"]] == approx(
        [0.02 * abs(speed) / 3, 0], abs=1e-3
    )


def test_the_driver_stops_and_holds_the_brake(sim):
    sim["targetSpeed"] = 12
    sim.advance(8)
    sim["targetSpeed"] = 0
    sim.advance(5)
    assert [sim["speed"], sim["driver.throttle"], sim["driver.brake"]] == approx([0, 0, 0.3])


def test_an_offset_dies_away_as_the_documentation_says(sim):
    """At walking pace the preview is 4 m, and so y'' + 2.5/4 y' + 2/16 y = 0 along the way."""
    sim["targetSpeed"] = 1
    sim.advance(40)
    start, sim["targetOffset"] = sim["driver.s"], 0.1
    sim.advance(4)
    way, decay, turning = sim["driver.s"] - start, 2.5 / 8, np.sqrt(2 / 16 - (2.5 / 8) ** 2)
    left = np.exp(-decay * way) * (np.cos(turning * way) + decay / turning * np.sin(turning * way))
    assert sim["driver.offset"] == approx(0.1 * (1 - left), rel=0.05)
