"""OM2RT.Mechanics and OM2RT.Drivetrain against analysis."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from power_benches import RPM, Bench, benches, settled
from pytest import approx
from scipy.optimize import brentq

IDLE, LIMIT = 800 * RPM, 6500 * RPM


def full_load(w):
    return np.interp(w, [80, 200, 420, 600, 700], [130, 180, 200, 175, 140])


def drag(w):
    return 16 + 34 * (w - IDLE) / (LIMIT - IDLE)


@pytest.fixture(scope="module")
def couplings():
    return Bench("couplings")


def test_a_geared_shaft_rings_and_a_mass_speeds_up_with_foreign_flanges_on_them():
    bench = Bench("basics")
    t, decay = bench.time, 4 * 0.5 / (2 * 2)
    ringing = np.sqrt(4 * 50 / 2 - decay**2)
    step = 1 - np.exp(-decay * t) * (np.cos(ringing * t) + decay / ringing * np.sin(ringing * t))
    assert bench["shaft.twist"] == approx((9 + 1) / 2 / 50 * step, abs=1e-8)
    assert bench["mass.s"] == approx((7 + 1) / 4 * t**2 / 2)


@pytest.mark.parametrize("throttle", [0, 0.4, 1, 3])
def test_the_engine_gives_its_map_on_a_dynamometer(throttle):
    bench = Bench("engines", throttle=throttle)
    times = np.array([2, 4.4, 6])
    w, share = 200 + 50 * times, min(throttle, 1)
    expected = share * full_load(w) - (1 - share) * drag(w)
    assert bench.at("measured.tau", times) == approx(expected, abs=1e-3)
    assert bench.at("dynamometer.tau", times) == approx(0.2 * 50 - expected, abs=1e-3)


def test_the_engine_idles_is_governed_and_keeps_its_limit():
    bench = Bench("engines")
    assert bench["idling.w"][-1] == approx(IDLE, rel=1e-4)
    assert bench["governed.w"][-1] == approx((IDLE + LIMIT) / 2, rel=1e-4)
    top = brentq(
        lambda w: (LIMIT - w) / (0.03 * LIMIT) * (full_load(w) + drag(w)) - drag(w), 0, 700
    )
    assert bench["racing.w"][-1] == approx(top) and bench["racing.w"].max() < LIMIT


def test_another_map_needs_no_build():
    grid = {"points": "[0, 0, 0; 0, 1, 100; 1000, 0, 0; 1000, 1, 200]", "layout": "rows"}
    sim = benches().extend(tables={"engines.measured.map": grid}).instantiate(step=1e-3)
    sim.advance(2)
    assert sim["engines.measured.tau"] == approx(130)


@pytest.mark.parametrize(
    ("pump", "turbine", "taken", "given"),
    [
        (200, 0, 100, 200),
        (100, 0, 25, 50),
        (200, 120, 90, 90 * (2 - 0.6 / 0.85)),
        (200, 170, 60, 60),
        (200, 200, 0, 0),
        (170, 200, -60, -60),
        (200, -50, 100, 200),
        (0, 0, 0, 0),
    ],
)
def test_the_converter_follows_its_curves(pump, turbine, taken, given):
    read = settled("couplings", wPump=pump, wTurbine=turbine)
    assert (read("converter.tauPump"), -read("turbine.tau")) == approx((taken, given), abs=1e-6)


@settings(max_examples=15)
@given(st.floats(-400, 400), st.floats(-400, 400))
def test_the_converter_never_makes_power(pump, turbine):
    read = settled("couplings", wPump=pump, wTurbine=turbine)
    assert read("converter.tauTurbine") * turbine <= read("converter.tauPump") * pump + 1e-9


def test_the_lock_up_clutch_ends_the_slip(couplings):
    assert couplings.at("behind.w", [2.9, 6]) == approx([170, 200])


def test_a_clutch_slips_at_its_torque_and_then_sticks(couplings):
    t = np.minimum(couplings.time, 300 * 0.15 / 30)
    assert couplings["fast.w"] == approx(300 - 30 / 0.2 * t, abs=0.3)
    assert 0.2 * couplings["fast.w"] + 0.6 * couplings["slow.w"] == approx(60)
    assert couplings["clutch.slip"][-1] == approx(0, abs=1e-10)


def test_a_centrifugal_clutch_grips_with_the_square_of_the_speed(couplings):
    assert couplings.at("ramp.tau", [0.9, 2, 3, 5]) == approx([0, 30, 80, 80])


def test_a_brake_stops_a_wheel_and_holds_it_on_a_slope_without_creep(couplings):
    assert couplings["rolling.w"] == approx(np.maximum(50 - 60 * couplings.time, 0), abs=0.2)
    assert couplings.slope("rolling.flange_a.phi", 2, 6) == approx(0, abs=1e-12)
    assert couplings.slope("parked.flange_a.phi", 2, 6) == approx(0, abs=1e-12)
    assert abs(couplings["parked.flange_a.phi"][-1]) < 0.01
    assert couplings.slope("dragged.w", 1, 6) == approx(-1)


def test_each_gear_multiplies_the_torque_and_a_change_moves_no_speed_at_once():
    bench = Bench("gears")
    for ratio, start, stop in ((3, 0.5, 0.9), (2, 2, 2.9)):
        assert bench.at("gearbox.wIn", stop) == approx(ratio * bench.at("load.w", stop))
        expected = 0.9 * ratio * 20 / (2 + 0.9 * ratio**2 * 0.1)
        assert bench.slope("load.w", start, stop) == approx(expected)
    assert bench.slope("load.w", 3.1, 3.9) == 0
    assert bench.slope("gearbox.wIn", 3.1, 3.9) == approx(20 / 0.1)
    assert bench["gearbox.wIn"][-1] == approx(-4 * bench["load.w"][-1], rel=1e-4)
    assert np.abs(np.diff(bench["gearbox.wIn"])).max() <= (600 + 20) / 0.1 * 1e-3


@pytest.mark.parametrize(
    ("pedal", "gears", "speeds"),
    [
        (0, [2, 3, 2, 1], [100, 150, 120, 60]),
        (1, [2, 3, 2, 1], [200, 300, 0.85 * 600 / 2, 0.85 * 600 / 3]),
    ],
)
def test_the_automatic_shifts_at_its_speeds(pedal, gears, speeds):
    bench = Bench("gears", pedal=pedal)
    shifts = np.diff(bench["logic.gear"]).nonzero()[0] + 1
    assert list(bench["logic.gear"][shifts]) == gears
    assert bench["logic.w"][shifts] == approx(speeds, abs=0.13)


def test_the_automatic_starts_in_a_gear_that_suits_and_waits_with_reverse():
    assert Bench("gears", w0=120)["logic.gear"][0] == 2
    bench = Bench("gears", w0=150, direction=-1)
    assert set(bench["logic.gear"]) == {0}
    assert set(Bench("gears", w0=50, direction=-1)["logic.gear"]) == {-1}


def test_differentials_share_the_torque():
    bench = Bench("dividers")
    moved = (2 + 0.2 * 40) / 2
    for axle, light, heavy in (("open", 20, 20), ("limited", 15, 20 + moved), ("locked", 10, 30)):
        assert bench.slope(f"{axle}.light.w", 1, 6) == approx(light / 1)
        assert bench.slope(f"{axle}.heavy.w", 1, 6) == approx(heavy / 3)
    assert [bench["front.w"][-1], bench["rear.w"][-1]] == approx([6 * 6, 14 * 6])
    work = 10 * bench["transfer.flange_a.phi"][-1]
    assert work == approx((36**2 + 84**2) / 2)
