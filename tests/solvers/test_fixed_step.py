"""Every fixed-step solver keeps the contract of solver.h, and does a bounded amount of work."""

import math

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from problems import oscillator
from solver_table import OK, RETRY, FixedRun

from om2rt._simulation.stability import growth
from om2rt._solver_list import SOLVERS

seeded = settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])


def test_what_python_knows_of_a_solver_is_what_its_table_says(solver, table_of):
    table, known = table_of(solver), SOLVERS[solver]
    flags = known.fixed_step + 2 * known.stiff + 4 * known.plugin
    assert (table.name.decode(), table.order, table.flags) == (solver, known.order, flags)


@pytest.mark.parametrize("z", [-0.03 + 0.05j, -0.6, 0.5j, -1.2 + 0.9j, -2.6, 0.3 + 3j, -40 + 9j])
def test_a_mode_grows_as_the_stability_function_says(fixed_solver, fixed_table, z):
    def f(t, x):
        slope = z * complex(*x)
        return [slope.real, slope.imag]

    run = FixedRun(fixed_table, f, [1, 0], tolerance=1e-15)
    sizes = np.hypot(*run.steps(60, 1).T)
    measured = (sizes[-1] / sizes[-31]) ** (1 / 30)
    # Where two roots are of a size, they beat.
    allowed = 0.03 if fixed_solver.startswith("a") and abs(z) > 0.55 else 1e-5
    assert measured == pytest.approx(growth(SOLVERS[fixed_solver], z), rel=allowed)


def test_the_stability_function_takes_any_array(fixed_solver):
    factors = growth(SOLVERS[fixed_solver], [[0, -1e300], [1, 2]])
    assert factors.shape == (2, 2)
    assert factors[0, 0] == pytest.approx(1)
    assert not np.isnan(factors).any()
    assert (growth(SOLVERS[fixed_solver], -1e9) < 1e-8) == SOLVERS[fixed_solver].stiff


@pytest.mark.parametrize(
    ("name", "evaluations"),
    {
        "euler": 1,
        "rk2": 2,
        "rk4": 4,
        "ab2": 1,
        "am2": 2,
        "am3": 2,
        "am4": 2,
        "rosenbrock": 6,
    }.items(),
)
@pytest.mark.parametrize("start", [0, 1e6])
def test_evaluations_in_a_step(table_of, name, evaluations, start):
    run = FixedRun(table_of(name), oscillator, [1, 0], t=start)
    run.steps(3, 1e-3)
    before = run.effort.evaluations
    run.steps(100, 1e-3)
    assert run.effort.evaluations - before == 100 * (evaluations - 1)


@pytest.mark.parametrize("name", ["rk2", "am2", "am3", "am4"])
def test_real_time_methods_need_no_input_from_the_end_of_the_step(table_of, name):
    run = FixedRun(table_of(name), oscillator, [1, 0])
    run.steps(10, 0.125)
    assert run.latest_time == run.t - 0.0625


def test_interpolation_has_about_the_order_of_the_steps(fixed_table):
    def error(h):
        run = FixedRun(fixed_table, oscillator, [math.cos(4 * h), math.sin(4 * h)], t=-4 * h)
        run.steps(5, h)
        assert run.interpolate(run.span.t0) == pytest.approx(run.x0, abs=1e-15)
        assert run.interpolate(run.t) == pytest.approx(run.x, abs=1e-15)
        t = run.span.t0 + 0.3 * h
        return abs(run.interpolate(t) - [math.cos(t), -math.sin(t)]).max()

    assert math.log2(error(0.02) / error(0.01)) > max(fixed_table.order, 2) - 0.1


@seeded
@given(st.lists(st.sampled_from([1, 1, 1, 1, 0.5, 0.99, 1e-6, 1e-13]), min_size=20, max_size=80))
def test_steps_of_any_length_keep_the_accuracy(fixed_table, shares):
    run = FixedRun(fixed_table, oscillator, [1, 0])
    for share in shares:
        run.step(run.t + 0.02 * share)
    exact = [math.cos(run.t), -math.sin(run.t)]
    assert run.x == pytest.approx(exact, abs=0.02**fixed_table.order)


def test_a_step_can_be_taken_again(fixed_table):
    plain, hesitant = (FixedRun(fixed_table, oscillator, [1, 0]) for _ in range(2))
    for _ in range(10):
        assert hesitant.attempt(hesitant.t + 0.0625) == OK
        hesitant.steps(1, 0.0625)
    assert hesitant.x.tolist() == plain.steps(10, 0.0625)[-1].tolist()


@pytest.mark.parametrize("name", ["rk2", "rk4", "ab2", "am4", "rosenbrock", "implicit-euler"])
def test_a_point_without_a_value_is_passed_on(table_of, name):
    run = FixedRun(table_of(name), lambda t, x: None if t > 0.4 else [1], [0])
    assert run.attempt(1) == RETRY
    assert run.effort.steps == 0
    run.step(0.25)
    assert run.x[0] == pytest.approx(0.25)


def test_a_restart_forgets_the_old_slopes(fixed_table):
    slope = 100
    run = FixedRun(fixed_table, lambda t, x: [slope], [0])
    run.steps(5, 0.1)
    slope = -1
    run.restart(run.t, [0])
    assert run.steps(5, 0.1)[:, 0] == pytest.approx(-0.1 * np.arange(1, 6))


def test_a_copy_of_its_memory_is_a_snapshot(fixed_table):
    n = 30
    a = 20 * (np.eye(n, k=1) + np.eye(n, k=-1) - 2 * np.eye(n))
    run = FixedRun(
        fixed_table, lambda t, x: a @ np.sin(x), np.ones(n), pattern=a != 0, jacobian_every=4
    )
    run.steps(6, 0.01)
    saved, point = run.block.copy(), (run.t, run.x, run.dx)
    expected = run.steps(6, 0.01).tolist()
    old = run.block
    old[:] = 0xFF
    run.move_to(saved)
    run.t, run.x, run.dx = point
    assert run.steps(6, 0.01).tolist() == expected
    assert (old == 0xFF).all()
