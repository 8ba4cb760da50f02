"""Every registered solver, on built Modelica models whose solutions are known."""

import math
import re
import warnings

import numpy as np
import pytest
from problems import robertson
from scipy.integrate import solve_ivp

import om2rt
from om2rt._solver_list import SOLVERS


def accuracy(solver, step, tolerance):
    return {"solver": solver} | (
        {"step": step} if SOLVERS[solver].fixed_step else {"tolerance": tolerance}
    )


def smooth_error(result):
    t = result.time
    return max(abs(result["x"] - 1 / (1 + t**2)).max(), abs(result["p"] - np.cos(t)).max())


def slope(x, y):
    return np.polyfit(np.log(x), np.log(y), 1)[0]


def test_order_of_a_fixed_step_solver(model, fixed_solver):
    steps = [1 / 64, 1 / 128, 1 / 256, 1 / 512]
    runs = [
        model("Smooth").simulate(stop=2, interval=0.25, solver=fixed_solver, step=h) for h in steps
    ]
    order = slope(steps, [smooth_error(run) for run in runs])
    assert order == pytest.approx(SOLVERS[fixed_solver].order, abs=0.15)


def test_order_of_a_variable_step_solver(model, variable_solver):
    tolerances = np.logspace(-5, -11, 13)
    runs = [
        model("Smooth").simulate(
            stop=30, interval=0.01, solver=variable_solver, tolerance=tolerance
        )
        for tolerance in tolerances
    ]
    errors = np.array([smooth_error(run) for run in runs])
    steps = [run.statistics["steps"] for run in runs]
    order = SOLVERS[variable_solver].order
    # Both are fitted against the tolerance: the count of steps is too erratic to fit against.
    assert -slope(tolerances, errors) / slope(tolerances, steps) == pytest.approx(order, abs=0.6)
    # The error of each step is controlled, and their number grows as the tolerance shrinks.
    assert slope(tolerances, errors) == pytest.approx(order / (order + 1), abs=0.12)
    assert (errors < tolerances * steps).all()


def test_bouncing_ball(model, solver):
    result = model("Ball").simulate(stop=2.7, interval=0.01, **accuracy(solver, 1e-5, 1e-9))
    fall = math.sqrt(2 / 9.81)
    expected = fall * (1 + 2 * np.cumsum([0, *0.8 ** np.arange(1, 5)]))
    allowed = 1e-3 if SOLVERS[solver].order == 1 else 1e-6
    assert np.unique(result["impact"])[1:] == pytest.approx(expected, abs=allowed)
    assert result["impacts"][-1] == 5
    assert result["h"].min() > -1e-8


def test_a_state_event_is_located_inside_a_long_step(model, fixed_solver):
    result = model("Ball").simulate(stop=0.6, solver=fixed_solver, step=0.1)
    if fixed_solver == "implicit-euler":
        # After four steps h = 1 - 0.1 g, and in the fifth v = -0.5 g.
        expected = 0.4 + (1 - 0.1 * 9.81) / (0.5 * 9.81)
    elif SOLVERS[fixed_solver].order == 1:
        # After four Euler steps h = 1 - 0.06 g, after five 1 - 0.1 g, and then v = -0.5 g.
        expected = 0.5 + (1 - 0.1 * 9.81) / (0.5 * 9.81)
    else:
        expected = math.sqrt(2 / 9.81)
    assert result["impact"][-1] == pytest.approx(expected, abs=1e-8)


def test_time_events_are_hit_exactly(model, solver):
    result = model("Timed").simulate(stop=1, interval=0.1, **accuracy(solver, 0.1, 1e-6))
    ticks = 0.0137 + 0.0731 * np.arange(14)
    assert np.unique(result["tick"])[1:] == pytest.approx(ticks, abs=3e-16, rel=0)
    assert result["stairs"][-1] == pytest.approx((1 - ticks).sum(), rel=1e-9)
    assert result["pulse"][-1] == pytest.approx(1, rel=1e-7)


@pytest.fixture(scope="module")
def radau():
    times = [0.4, 40, 4e3, 4e5]
    return solve_ivp(robertson, (0, 4e5), [1, 0, 0], "Radau", times, rtol=1e-9, atol=1e-15)


@pytest.mark.filterwarnings("ignore:The step from time 0 was cut short")
def test_robertson(model, stiff_solver, radau):
    # mixed takes one flow at the start of a step for one state, and at the end for another. What
    # that loses is about the step times the change of the flow, which is 0.04 here.
    off, lost = (1e-2, 5e-3) if stiff_solver == "mixed" else (1e-4, 1e-7)
    for stop, expected in zip(radau.t, radau.y.T, strict=True):
        result = model("Robertson").simulate(stop=stop, **accuracy(stiff_solver, stop / 1e5, 1e-8))
        assert [result[name][-1] for name in "abc"] == pytest.approx(expected, rel=off)
        assert abs(result["a"] + result["b"] + result["c"] - 1).max() < lost
        if not SOLVERS[stiff_solver].fixed_step:
            assert result.statistics["steps"] < 2000


def test_thousands_of_stiff_restarts(model, stiff_solver):
    result = model("Chopper").simulate(stop=1, **accuracy(stiff_solver, 1e-6, 1e-6))
    # Each period has a triangle of current: up to 1 A in 0.5 ms, and down again in 0.125 ms.
    assert result["charge"][-1] == pytest.approx(0.625 / 2, rel=2e-3)
    assert result["i"].min() > -1e-3
    assert result.statistics["events"] >= 3000


def test_a_model_without_states(model, solver):
    result = model("Stateless").simulate(stop=2, interval=0.01, **accuracy(solver, 0.01, 1e-6))
    assert result["y"] == pytest.approx(np.sin(10 * result.time), abs=1e-12)
    expected = (math.pi / 6 + 2 * math.pi * np.arange(4)) / 10
    assert np.unique(result["rise"])[1:] == pytest.approx(expected, abs=1e-8)


def test_stepping_an_instance(model, solver):
    sim = model("Smooth").instantiate(**{"step": 0.01} | accuracy(solver, 1e-5, 1e-8))
    for t in (0.5, 1.0, 1.5):
        sim.advance(0.5)
        assert (sim["x"], sim["p"]) == pytest.approx((1 / (1 + t**2), math.cos(t)), abs=2e-5)


def test_a_late_start(model, solver):
    start = 2.0**30
    result = model("Ball").simulate(start=start, stop=start + 1, **accuracy(solver, 2**-10, 1e-8))
    allowed = 1e-3 if SOLVERS[solver].order == 1 else 1e-5
    assert result["impact"][-1] - start == pytest.approx(math.sqrt(2 / 9.81), abs=allowed)


def test_the_same_run_gives_the_same_bits(model, solver):
    first, second = (
        model("Ball").simulate(stop=2, **accuracy(solver, 1e-3, 1e-6)) for _ in range(2)
    )
    assert first.time.tolist() == second.time.tolist()
    assert first["h"].tolist() == second["h"].tolist()


def complaint(model, solver, parameter):
    """The error that ends a doomed run, or else the warning that a step was cut short."""
    settings = {"stop": 2, "parameters": {parameter: 1}} | accuracy(solver, 1e-3, 1e-6)
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            model("Doomed").simulate(**settings)
        except om2rt.SimulationError as error:
            assert error.result.time[-1] == pytest.approx(1, abs=0.02)
            message = str(error)
        else:
            # At a fixed step an implicit method can come out on the other side of a pole.
            assert SOLVERS[solver].fixed_step and SOLVERS[solver].stiff
            message = str(caught[0].message)
    time = re.search(r"(?:time|t =) (\d[\d.]*\d|\d)", message)[1]
    assert float(time) == pytest.approx(1, abs=0.02)
    return message


def test_an_escaping_state_is_named(model, solver, capfd):
    message = complaint(model, solver, "growth")
    assert "runaway" in message
    assert "calm" not in message
    assert capfd.readouterr() == ("", "")


def test_the_equation_without_a_value_is_named(model, solver, capfd):
    message = complaint(model, solver, "drain")
    assert "sqrt" in message
    assert "Doomed.mo:12" in message
    assert capfd.readouterr() == ("", "")


def test_ticks_that_only_watch_cause_no_restart(model, variable_solver):
    def run(**parameters):
        return model("Watched").simulate(stop=2, solver=variable_solver, parameters=parameters)

    watched = run()
    assert watched.statistics["events"] >= 200
    assert watched.statistics["steps"] < 450
    assert watched["x"] == pytest.approx(np.exp(-watched.time), abs=1e-5)
    # Each of these begins at the 100th tick, from zero.
    assert run(jump=1)["area"][-1] == pytest.approx(1, rel=1e-7)
    assert run(ramp=1)["area"][-1] == pytest.approx(0.5, rel=1e-4)
    assert run(pull=1e6)["area"][-1] == pytest.approx(math.exp(-2), rel=1e-4)
