"""OM2RT.Hydraulics against analysis."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from power_benches import BAR, LPM, Bench, settled
from pytest import approx

AREA, RING = np.pi / 4 * 0.1**2, np.pi / 4 * (0.1**2 - 0.05**2)


@pytest.fixture(scope="module")
def stores():
    return Bench("stores")


def valves(bar, **more):
    return settled("valves", **{"high.p": bar * BAR}, **more)


@pytest.mark.parametrize(
    ("bar", "part", "flow"),
    [
        (10, "orifice", 60),
        (40, "orifice", 120),
        (-0.9, "orifice", -18),
        (1e-3, "orifice", 60 * 1e-3 / np.sqrt(10 * 0.1)),
        (0, "orifice", 0),
        (-0.9, "check", 0),
        (0.3, "check", 0),
        (1.3, "check", 50 * np.sqrt(1.3 / 2.3)),
        (9.2, "check", 200),
        (250, "relief", 0),
        (255, "relief", 25 * np.sqrt(255 / 270)),
        (270, "relief", 100),
    ],
)
def test_restrictions_pass_their_flows(bar, part, flow):
    assert valves(bar)(f"{part}.q") == approx(flow * LPM, rel=4e-3, abs=1e-15)


def test_the_spool_is_of_second_order():
    bench = Bench("valves")
    spool = bench["valve.spool"]
    assert spool.max() == approx(0.6 * (1 + np.exp(-np.pi * 0.5 / np.sqrt(0.75))), rel=1e-4)
    assert bench.time[spool.argmax()] == approx(1 / (2 * 10 * np.sqrt(0.75)), abs=1e-3)


@pytest.mark.parametrize(
    ("u", "into_a", "into_b", "sensed"),
    [(0.6, 50 * 2**0.5, -25, 30), (-5, -100 * 3**0.5, 200, 10), (0.1, 0, 0, 15), (0, 0, 0, 0)],
)
def test_the_valve_meters_both_ways_beyond_its_overlap(u, into_a, into_b, sensed):
    read = valves(50, u=u)
    flows = [-read("valve.A.q"), -read("valve.B.q")]
    assert flows == approx([into_a * LPM, into_b * LPM], rel=1e-4, abs=1e-15)
    assert read("valve.pLoad") == approx(sensed * BAR, rel=1e-5)


def test_an_underlapped_valve_lets_the_pump_flow_to_the_tank():
    assert valves(70, u=0, **{"valve.overlap": -0.25})("valve.P.q") == approx(
        20 * LPM * (2 + 6**0.5), rel=1e-4
    )


def test_a_compensator_holds_the_flow_and_a_load_check_holds_the_load():
    assert [valves(bar)("compensated.P.q") for bar in (20, 45, 200)] == approx(
        [0, 50 * LPM, 50 * LPM], rel=1e-5
    )


@settings(max_examples=20)
@given(st.floats(-1, 400), st.floats(-2, 2))
def test_a_valve_makes_neither_oil_nor_power(bar, u):
    read = valves(bar, u=u)
    for valve in ("valve", "compensated"):
        p, q = (np.array([read(f"{valve}.{port}.{x}") for port in "PTAB"]) for x in "pq")
        assert q.sum() == approx(0, abs=1e-15) and p @ q >= -1e-9


def test_a_pump_and_a_motor_lose_flow_and_torque(stores):
    flow, torque = 30e-6 * 10, 30e-6 * 100 * BAR / (2 * np.pi)
    assert [stores["pump.q"][-1], stores["motor.q"][-1]] == approx([flow - 3e-5, -flow - 3e-5])
    assert stores["pump.tau"][-1] == approx(torque / 0.92)
    assert stores["motor.tau"][-1] == approx(-torque * (2 - 1 / 0.92))


def test_a_cavity_must_be_filled_again_before_the_pressure_rises(stores):
    assert stores["volume.p"].min() == approx(BAR * (0.002 / (0.002 + 0.005) - 1), rel=0.02)
    assert stores.at("volume.p", 2) == approx(0, abs=1e-3)
    assert stores.slope("volume.p", 5, 6) == approx(1e9 * 1e-4 / 20e-3, rel=2e-3)


def test_an_accumulator_follows_the_gas_law_and_gives_no_more_than_it_has(stores):
    oil, p = stores.at("accumulator.oil", 1.9), stores.at("accumulator.p", 1.9)
    assert oil == approx(1.9 * 5e-4 - 5e-3 * (stores.at("line.p", 1.9) - 50 * BAR) / 1e9, rel=1e-3)
    assert p + BAR == approx(51 * BAR * (4e-3 / (4e-3 - oil)) ** 1.4)
    assert 0 <= stores["accumulator.oil"][-1] < 1e-9
    assert -BAR < stores["line.p"][-1] < -0.98 * BAR


def test_a_closed_cylinder_is_an_oil_spring():
    bench = Bench("rams")
    dead = 0.2 * AREA * 0.5
    sides = ((AREA, 75 * BAR), (RING, 100 * BAR))
    stiffness = sum((1e9 + p) * area**2 / (dead + 0.25 * area) for area, p in sides)
    expected = 0.01 * np.cos(np.sqrt(stiffness / 1000) * bench.time[:300])
    assert bench["bouncing.v"][:300] == approx(expected, abs=1e-4)


@pytest.mark.parametrize(("force", "way"), [(0, 1), (-30e3, -1)])
def test_a_piston_moves_against_its_friction_into_an_end_stop(force, way):
    bench = Bench("rams", force=force)
    oil = 2 * AREA * 10 * BAR
    dry = 1000 + 0.05 * oil
    speed = (oil + force - way * dry) / 1e5
    assert bench.at("piston.v", 0.5) == approx(speed)
    assert bench.at("piston.A.q", 0.5) == approx(2 * AREA * speed + 1e-5)
    assert bench.at("piston.B.q", 0.5) == approx(-2 * RING * speed - 1e-5)
    beyond = bench["piston.x"][-1] - 0.5 * (way > 0)
    assert 1e8 * beyond == approx(oil + force, abs=dry * 1.001)
    assert (way * bench["piston.fStop"]).min() == 0


def test_the_seals_hold_a_small_force_without_creep():
    assert Bench("rams", force=-14.5e3).slope("piston.x", 1, 6) == approx(0, abs=1e-14)
