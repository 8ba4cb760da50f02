"""The examples, built and run, against equations derived by hand and against published results."""

import functools
import json
import runpy
import subprocess
import sys

import numpy as np
import pytest
from c_programs import Build
from mechanisms import EXAMPLES
from scipy.integrate import solve_ivp

import om2rt

G = 9.81


@functools.cache
def built(name):
    return om2rt.build(EXAMPLES / name)


def largest_gap(model, result):
    return max(np.abs(result[name]).max() for name in model.variables if ".error[" in name)


def crab(angle, spin, force, trolley=10.0, load=1.0, length=1.0):
    """Lagrange's equations. A positive angle takes the load toward -x."""
    coupling = -load * length * np.cos(angle)
    masses = [[trolley + load, coupling], [coupling, 1 / 12 + load * length**2]]
    sine = load * length * np.sin(angle)
    return np.linalg.solve(masses, [force - sine * spin**2, -G * sine])


def test_the_crane_crab_has_the_equations_derived_by_hand():
    sim = built("crane_crab.py").instantiate(solver="rk4", step=1e-3)
    for x, angle, speed, spin, force, length in np.random.default_rng(0).normal(size=(20, 6)) * 2:
        values = {"rail.q": x, "hinge.q": angle, "rail.v": speed, "hinge.v": spin}
        for name, value in {**values, "drive_f": force, "length": length}.items():
            sim[name] = value
        expected = crab(angle, spin, force, length=length)
        assert (sim["rail.a"], sim["hinge.a"]) == pytest.approx(expected, abs=1e-12)
        assert sim["bearing"][0] == pytest.approx(force - 10 * expected[0], abs=1e-11)


def test_a_modelica_model_adds_a_drive_and_a_controller_to_it():
    def rates(t, state):
        x, angle, speed, spin, current = state
        voltage = np.clip(12 * (1 - x) - 20 * angle, -24, 24)
        # The rotor's inertia counts as 1 kg more on the trolley.
        accelerations = crab(angle, spin, 10 * current, trolley=11)
        return [speed, spin, *accelerations, (voltage - current - 10 * speed) / 0.005]

    result = built("ControlledCrab.mo").simulate(tolerance=1e-9, interval=0.1)
    path = solve_ivp(rates, (0, 15), [0] * 5, "LSODA", result.time, rtol=1e-10, atol=1e-10)
    assert np.array([result["x"], result["phi"]]) == pytest.approx(path.y[:2], abs=1e-6)
    assert (result["x"][-1], result["phi"][-1]) == pytest.approx((1, 0), abs=1e-4)


@pytest.mark.parametrize("options", [{}, {"solver": "rk4"}, {"solver": "cvode"}])
def test_andrews_mechanism_gives_the_published_angles(options):
    result = built("andrews.py").simulate(**options)
    published = {
        "beta": 15.81077119629904,
        "theta.q": -15.75637105984298,
        "gamma.q": 0.04082224013073101,
        "phi.q": -0.5347301163226948,
        "delta.q": 0.5244099658805304,
        "omega.q": 0.5347301163226948,
        "epsilon.q": 1.048080741042263,
    }
    assert {name: result[name][-1] for name in published} == pytest.approx(published, abs=1e-6)
    assert result["crank.a"][0] == pytest.approx(14222.44392)


def test_the_bicycle_has_the_published_modes_and_stable_speeds():
    model, script = built("bicycle.py"), runpy.run_path(EXAMPLES / "bicycle.py")
    speeds = script["stable_speeds"](model)
    assert speeds == pytest.approx((4.29238253634111, 6.02426201538837), abs=1e-8)
    weave = -0.77534188219585 + 4.46486771378823j
    modes = np.sort_complex(script["eigenvalues"](model, 5))
    assert modes == pytest.approx([-14.07838969279822, weave.conjugate(), weave, -0.32286642900409])
    result = model.simulate(solver="rk4", step=1e-3, parameters={"push": 0.5}, stop=10)
    assert np.ptp(result["energy"]) < 1e-6
    assert abs(result["lean"][-1]) < 0.01 < result["lean"].max()


SOLVERS = [{}, {"solver": "cvode"}, *({"solver": "rk4", "step": h} for h in (1e-3, 7e-4, 5e-3))]


@pytest.mark.parametrize("options", SOLVERS)
def test_the_double_four_bar_passes_its_singular_positions(options):
    model = built("double_four_bar.py")
    result = model.simulate(**options)
    assert result["energy"][0] == pytest.approx(35.835)
    assert np.ptp(result["energy"]) < 1e-3
    assert np.count_nonzero(np.diff(np.sign(result["tip[2]"]))) == 10
    assert (result["tip[1]"][-1], result["tip[2]"][-1]) == pytest.approx(
        (0.328458, 0.944519), abs=3e-4
    )
    assert largest_gap(model, result) < 1e-6


@pytest.mark.parametrize("options", SOLVERS)
def test_the_bricard_mechanism_moves_despite_its_redundant_constraint(options):
    model = built("bricard.py")
    result = model.simulate(**options, interval=0.5)
    corner = [result[f"corner[{i}]"][result.time == 1][0] for i in (1, 2, 3)]
    assert corner == pytest.approx([0.274481, -0.886708, -0.462330], abs=2e-6)
    assert np.ptp(result["energy"]) < 1e-3
    assert largest_gap(model, result) < 1e-6


@pytest.mark.parametrize("solver", ["euler", "rk4"])
def test_a_long_step_leaves_no_drift_and_a_snapshot_repeats_it_exactly(solver):
    sim = built("bricard.py").instantiate(solver=solver, step=0.02 if solver == "rk4" else 1e-3)
    sim.advance(3)
    saved, ends = sim.snapshot(), []
    for _ in range(2):
        sim.advance(20)
        ends.append([sim["hinge1.q"], sim["hinge5.v"]])
        assert np.abs(sim["hinge6.error"]).max() < 5e-9
        assert sim.statistics["events"] > 100
        sim.restore(saved)
    assert ends[0] == ends[1]


def test_closing_loops_in_a_step_neither_allocates_nor_calls_the_system(tmp_path):
    counts = Build(tmp_path).run("quiet", built("bricard.py"), "euler", 1e-3, 10**4)
    assert counts == "instance 0 0 0\none 1 1 1\n"


def test_a_given_start_is_held_while_the_loops_close():
    model = built("double_four_bar.py")
    sim = model.instantiate(parameters={"crank0_pin.q": 1.0, "crank0_pin.v": 2.0})
    assert (sim["crank0_pin.q"], sim["crank0_pin.v"]) == (1, 2)
    assert (sim["crank2_pin.q"], sim["crank2_pin.v"]) == pytest.approx((1, 2), abs=1e-9)
    sim["crank1_pin.q"] = 1.3
    assert 1 < sim["crank0_pin.q"] == pytest.approx(sim["crank1_pin.q"], abs=1e-8)


def test_the_iltis_settles_at_its_published_equilibrium():
    result = built("iltis.py").simulate()
    assert result["sink"][-1] == pytest.approx(7.083, abs=5e-4)
    assert result["pitch"][-1] == pytest.approx(0.1465, abs=5e-5)
    loads = [result[f"{corner}_load"][-1] for corner in ("fl", "fr", "rl", "rr")]
    assert loads == pytest.approx([3831.3, 3831.3, 3591.9, 3591.9], abs=0.05)


def test_the_tabulated_suspension_follows_the_exact_one():
    models = built("five_link.py"), built("five_link_tabulated.py")
    exact, tabulated = (model.simulate(solver="rk4", step=1e-3, interval=0.01) for model in models)
    assert np.ptp(exact["travel"]) > 100
    for name, limit in (("travel", 0.005), ("toe", 5e-4), ("camber", 5e-4)):
        rows = np.searchsorted(exact.time, tabulated.time)
        assert tabulated[name] == pytest.approx(exact[name][rows], abs=limit)
    assert 0 < largest_gap(models[1], tabulated) < 1e-6
    assert 0 < models[1].instantiate()["table"] <= 1e-6
    with pytest.warns(om2rt.ModelWarning, match=r"wheel.q\[3\] has left its range in table"):
        models[1].simulate(parameters={"amplitude": 0.07})


def test_each_closed_form_runs_as_a_plain_ode():
    model = built("linkages.py")
    result = model.simulate(solver="rk4", step=1e-3)
    states = {name.partition(".")[0] for name, v in model.variables.items() if v.kind == "state"}
    assert states == {"crank_pin", "boom_pin", "travel", "pose"}
    assert largest_gap(model, result) < 1e-12
    assert result.statistics["events"] == 0
    assert result["wheel_pin.q"] == pytest.approx(result["crank_pin.q"] / 2)
    assert np.ptp(result["slide.q"]) == pytest.approx(0.4, abs=1e-3)
    # The six legs share the platform's weight.
    lengths = np.array([result[f"leg{i}.s"][-1] for i in range(1, 7)])
    lift = 1000 * (1.23 - lengths) * result["pose.q[3]"][-1] / lengths
    assert lift.sum() == pytest.approx(20 * G, rel=0.01)


def test_the_benchmark_runs(tmp_path):
    script = EXAMPLES.parents[1] / "benchmarks" / "multibody.py"
    options = ["--only=chain", "--only=suspension", "--links", "1", "2", "--repeats=1"]
    subprocess.run([sys.executable, script, *options, f"--json={tmp_path}/rows.json"], check=True)
    rows = json.loads((tmp_path / "rows.json").read_text())["rows"]
    assert [row["kind"] for row in rows] == ["2 links, 1 links", "exact, tabulated"]
    assert all(row["ratio"] == row["first"] / row["second"] for row in rows)
