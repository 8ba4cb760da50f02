"""Stiff Modelica models at a fixed step, and the options as they arrive from Python."""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import om2rt

STATES = ("line", "chamber", "x", "v")


def ram(t, y):
    def orifice(drop):
        return drop / math.sqrt(35e5 * math.hypot(drop, 1e5))

    line, chamber, x, v = y
    opening = math.sin(10 * t) ** 2 if t < 0.4 else math.sin(4) ** 2 * math.exp(20 * (0.4 - t))
    feed = 6e-4 * orifice(line - chamber)
    return np.array(
        [
            1.4e15 * (4e-4 * opening * orifice(100e5 - line) - feed),
            1.4e9 / (5e-4 + 1e-3 * x) * (feed - 1e-4 * orifice(chamber) - 1e-3 * v),
            v,
            (1e-3 * chamber - 3000 * v - 5e4 * x) / 50,
        ]
    )


@pytest.fixture(scope="module")
def reference():
    atol = [1e-3, 1e-3, 1e-10, 1e-10]
    return solve_ivp(ram, (0, 1), np.zeros(4), "Radau", rtol=1e-8, atol=atol, dense_output=True).sol


def run_ram(model, reference, solver, **options):
    """The largest error as a share of each state's range, and the statistics."""
    result = model("Ram").simulate(stop=1, step="1ms", interval="1ms", solver=solver, **options)
    exact = reference(result.time)
    errors = abs([result[name] for name in STATES] - exact).max(axis=1) / np.ptp(exact, axis=1)
    return errors.max(), result.statistics


def test_the_ram_has_an_eigenvalue_beyond_minus_1e5_and_defeats_rk4(model, reference):
    for t in (0.01, 0.15, 0.9):
        y = reference(t)
        columns = [(ram(t, y + d) - ram(t, y)) / d.sum() for d in np.diag([1, 1, 1e-7, 1e-7])]
        assert np.linalg.eigvals(columns).real.min() < -1e5
    try:
        assert run_ram(model, reference, "rk4")[0] > 1
    except om2rt.SimulationError as error:
        assert "stiff solver" in str(error)


@pytest.mark.parametrize(("every", "allowed"), [(1, 1e-3), (10, 1e-2), ("once", 3e-2)])
def test_rosenbrock_follows_the_ram_at_a_millisecond(model, reference, every, allowed):
    error, statistics = run_ram(model, reference, "rosenbrock", jacobian_every=every)
    assert error < allowed
    assert statistics["jacobians"] == pytest.approx(
        1 if every == "once" else 1000 / every, rel=0.03
    )


@pytest.mark.parametrize(
    ("fast_states", "count"), [(None, None), (["line"], 1), (["line", "ch*"], 2)]
)
def test_mixed_follows_the_ram(model, reference, fast_states, count):
    error, statistics = run_ram(model, reference, "mixed", fast_states=fast_states)
    assert statistics["fast_states"] == count or count is None
    assert error < 0.02


def test_rosenbrock_runs_the_hydraulic_example_at_a_millisecond_within_a_percent():
    cylinder = om2rt.build(Path(__file__).parents[2] / "examples" / "HydraulicCylinder.mo")
    states = cylinder._module.state_names
    sim, jacobian = cylinder.instantiate(step="1ms"), np.empty((len(states), len(states)))
    for _ in range(10):
        sim._jacobian(jacobian)
        assert np.linalg.eigvals(jacobian).real.min() < -1e5
        sim.advance(0.1)

    exact = cylinder.simulate(solver="cvode", tolerance=1e-10, interval="1ms")
    result = cylinder.simulate(solver="rosenbrock", step="1ms", interval="1ms")
    assert result.statistics["steps"] == 1000
    for name in states:
        assert abs(result[name] - exact[name]).max() < 0.01 * np.ptp(exact[name]), name


@pytest.mark.filterwarnings("ignore:.*cut short")
def test_the_newton_cap_bounds_the_iterations(model, reference):
    error, statistics = run_ram(model, reference, "implicit-euler", max_newton_iterations=1)
    assert error < 0.02
    assert statistics["newton_iterations"] == statistics["steps"]
    assert statistics["newton_cut"] > 0


def test_a_rod_pays_for_colours_not_for_states(model, stiff_solver):
    result = model("Rod").simulate(stop=0.1, step=1e-3, solver=stiff_solver)
    rate = (82 * math.sin(math.pi / 82)) ** 2
    assert result["T[20]"] == pytest.approx(
        result["T[20]"][0] * np.exp(-rate * result.time), abs=2e-3
    )
    assert result.statistics["evaluations"] < 9 * result.statistics["steps"]


@pytest.mark.filterwarnings("ignore:.*cut short")
def test_a_snapshot_holds_the_kept_jacobian(model, implicit_solver):
    sim = model("Ram").instantiate(solver=implicit_solver, step=1e-3, jacobian_every=7)
    sim.advance(0.01)
    saved = sim.snapshot()
    sim.advance(0.1)
    expected = [sim[name] for name in STATES]
    sim.restore(saved)
    sim.advance(0.1)
    assert [sim[name] for name in STATES] == expected


def test_sundials_works_beside_another_in_the_process(model, each_sundials):
    script = """import sys, fmpy.sundials, om2rt
for solver in ("cvode", "ida"):
    print(om2rt.load(sys.argv[1]).simulate(stop=0.1, solver=solver, tolerance=1e-9)["T[20]"][-1])"""
    rod = model("Rod")
    printed = subprocess.check_output([sys.executable, "-c", script, rod.path], text=True)
    expected = rod.simulate(stop=0.1, tolerance=1e-9)["T[20]"][-1]
    assert list(map(float, printed.split())) == pytest.approx([expected] * 2, rel=1e-6)
