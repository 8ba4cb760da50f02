"""Drivetrains and a hydraulic circuit as wholes, at a step of 1 ms."""

import fmpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from power_benches import BAR, LPM, MODELS
from pytest import approx

import om2rt
from om2rt._export.fmu import export_fmu

INPUTS = ("throttle", "pedal", "lever", "direction")
SIGNALS = ("two.v", "two.engine.w", "four.v", "hoist.cylinder.p[1]", "hoist.load.s")
AREA = np.pi / 4 * 0.1**2


@pytest.fixture(scope="module")
def machines():
    return om2rt.build(MODELS / "Machines.mo", "Machines.All")


def drive(sim, plan, names=SIGNALS):
    """Hold each row of inputs for its last number of seconds. Return ten samples a second."""
    rows = []
    for *values, seconds in plan:
        for name, value in zip(INPUTS, values, strict=True):
            sim[name] = value
        for _ in range(10 * seconds):
            sim.advance(0.1)
            rows.append([sim[name] for name in names])
    return np.array(rows)


def test_there_is_no_algebraic_loop(machines):
    structure = machines._description.structure
    assert structure["linear loops"] == structure["nonlinear loops"] == 0


@pytest.mark.parametrize("solver", ["ab2", "rk2", "rk4"])
def test_a_fixed_step_agrees_with_a_tight_run_through_gear_changes_and_end_stops(machines, solver):
    plan = [(1, 0, 1, 1, 7), (0, 1, -1, 1, 4), (0.5, 0, 0.3, -1, 3)]
    tight = drive(machines.instantiate(solver="dassl", tolerance=1e-8, step=0.1), plan)
    fixed = drive(machines.instantiate(solver=solver, step=1e-3), plan)
    assert (np.abs(fixed - tight).max(axis=0) < 0.005 * np.abs(tight).max(axis=0)).all()
    assert tight[:, 0].max() > 20 and tight[-1, 0] < -5 and np.ptp(tight[:, 4]) > 0.5


def test_a_transfer_case_doubles_the_pull_on_ice(machines):
    sim = machines.instantiate(solver="rk2", step=1e-3)
    sim["mu"] = 0.1
    speeds = drive(sim, [(1, 0, 0, 1, 3)], ("two.v", "four.v"))
    pulls = (speeds[29] - speeds[19]) * 1400
    assert pulls == approx([700 - 2 * 1.7 / 0.09 * 0.49, 1400], rel=0.01)


def test_the_load_sensing_pump_keeps_its_margin_its_torque_and_its_cut_off(machines):
    sim = machines.instantiate(solver="rk2", step=1e-3)
    drive(sim, [(0, 0, 0, 0, 2)])
    assert sim["hoist.line.p"] == approx(20 * BAR)
    assert sim["hoist.cylinder.p[1]"] == approx(5000 * 9.81 / AREA, rel=1e-3)
    drive(sim, [(0, 0, 0.525, 0, 4)])
    assert sim["hoist.line.p"] - sim["hoist.cylinder.p[1]"] == approx(20 * BAR, rel=1e-3)
    assert sim["hoist.load.v"] == approx(30 * LPM / AREA, rel=0.01)  # The oil is compressed.
    torques = drive(sim, [(0, 0, 1, 0, 3)], ["hoist.pump.tau"])
    assert torques.max() <= 120 / 0.92 * (1 + 1e-9)
    assert sim["hoist.line.p"] == approx(240 * BAR, rel=1e-4) and sim["hoist.relief.q"] == 0


ROW = st.tuples(
    st.floats(0, 1), st.sampled_from([0, 0, 1]), st.floats(-1, 1), st.integers(-1, 1), st.just(2)
)


@settings(max_examples=6)
@given(st.lists(ROW, min_size=8, max_size=8))
def test_any_driving_stays_within_bounds(machines, plan):
    values = drive(machines.instantiate(solver="rk2", step=1e-3), plan)
    assert (values.min(axis=0) > [-20, 0, -20, -BAR, -0.002]).all()
    assert (values.max(axis=0) < [50, 750, 50, 300 * BAR, 0.502]).all()


def test_an_fmu_of_them_runs_in_another_tool(machines, tmp_path):
    path = tmp_path / "machines.fmu"
    export_fmu(machines, path, version=2, solver="rk2", step=1e-3)
    inputs = {"throttle": 1.0, "lever": 0.5}
    rows = fmpy.simulate_fmu(
        path, stop_time=5, output_interval=0.1, start_values=inputs, output=SIGNALS
    )
    own = machines.simulate(stop=5, interval=0.1, solver="rk2", step=1e-3, inputs=inputs)
    assert own["two.gearbox.gear"][-1] > 1
    assert [rows[name][-1] for name in SIGNALS] == approx([own[name][-1] for name in SIGNALS])
