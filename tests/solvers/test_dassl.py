"""dassl beside IDA, and what only dassl promises."""

import math
import statistics

import numpy as np
import pytest
from problems import PROBLEMS, Problem, hires
from scipy.linalg import expm
from solver_table import Run

TOLERANCES = (1e-4, 1e-5, 1e-6, 1e-7, 1e-8)


def work_and_error(table, problem):
    """Geometric means over the tolerances, as one run's error is partly luck."""
    rows = []
    for tolerance in TOLERANCES:
        run = Run(table, problem.f, problem.start, tolerance=tolerance, nominal=problem.nominal)
        error = problem.error(run.to(problem.stop))
        rows.append((run.effort.steps, run.effort.evaluations, run.effort.jacobians, error))
    return np.array([statistics.geometric_mean(column) for column in zip(*rows, strict=True)])


@pytest.mark.parametrize("name", PROBLEMS)
def test_it_matches_ida_for_accuracy_and_work(dassl, ida, name):
    ours, theirs = (work_and_error(table, PROBLEMS[name]) for table in (dassl, ida))
    steps, evaluations, jacobians, error = ours / theirs
    assert 0.6 < steps < 1.25
    assert evaluations < 1.2
    assert error < 4
    # IDA needs a new one whenever the step has changed much.
    assert jacobians < 0.75


def test_it_is_not_ida_under_another_name(dassl, ida):
    problem = PROBLEMS["hires"]
    grids = []
    for table in (dassl, ida):
        run = Run(table, problem.f, problem.start, nominal=problem.nominal)
        grids.append(set())
        while run.t < problem.stop:
            run.step(problem.stop)
            grids[-1].add(f"{run.t:.6e}")
    assert len(grids[0] & grids[1]) < 0.05 * len(grids[0])


def test_the_errors_of_many_restarts_do_not_add_up(dassl):
    run = Run(dassl, lambda t, x: [x[1], -x[0]], [1, 0])
    for tick in range(1, 1001):
        run.to(0.005 * tick)
        run.restart(run.t, run.x)
    # A start of first order loses a share of the tolerance each time, always with the same sign.
    assert run.x == pytest.approx([math.cos(5), -math.sin(5)], abs=3e-5)


def test_a_jacobian_serves_a_linear_problem_while_the_step_grows(dassl):
    run = Run(dassl, lambda t, x: [-1e8 * (x[0] - x[1]), -x[1]], [0, 1])
    assert run.to(10) == pytest.approx([math.exp(-10)] * 2, abs=1e-5)
    # The step grows by ten powers of ten, and in the end the rounding in the first one shows.
    assert run.effort.jacobians <= 2


@pytest.mark.parametrize("fade", [3, 12, 100])
def test_stiffness_that_fades_without_an_event(dassl, fade):
    def f(t, x):
        return [10 ** min(fade * (0.8 - t), 10) * (1 - x[0]) + t**20, math.cos(t)]

    problem = Problem(f, (1, 0), 1.1)
    assert problem.error(Run(dassl, f, problem.start).to(problem.stop)) < 1e-4


def test_a_lightly_damped_fast_mode_does_not_hold_the_step_down(dassl):
    def f(t, x):
        return [-10 * x[0] + 1000 * x[1], -1000 * x[0] - 10 * x[1] + math.sin(t)]

    run = Run(dassl, f, [1e-3, 0])
    assert run.to(20)[0] == pytest.approx(1e-3 * math.sin(20), abs=2e-6)
    assert run.effort.steps < 5000  # at the stability limit of order five it takes 30,000


def test_noise_in_the_derivatives_does_not_stop_the_iteration(dassl):
    random = np.random.default_rng(1)
    run = Run(dassl, lambda t, x: [1e6 * (1 - x[0] + 1e-10 * random.normal())], [0])
    assert run.to(100)[0] == pytest.approx(1, abs=1e-6)
    assert run.effort.steps < 200


def test_a_copy_of_its_memory_is_a_snapshot(dassl):
    run = Run(dassl, hires, PROBLEMS["hires"].start)
    run.to(5, limit=300)
    saved, t, x = run.block.copy(), run.t, run.x.copy()
    expected = run.to(300).tolist()
    old = run.block
    old[:] = 0xFF
    run.move_to(saved)
    run.t, run.x = t, x
    assert run.to(300).tolist() == expected
    assert (old == 0xFF).all()


def test_two_runs_in_turns_do_not_disturb_each_other(dassl):
    def start(name):
        return Run(dassl, PROBLEMS[name].f, PROBLEMS[name].start)

    first, second = start("robertson"), start("hires")
    while first.t < 100:
        first.step(100)
        second.step(math.inf)
    assert first.x.tolist() == start("robertson").to(100).tolist()


def test_a_controllers_ticks_cost_no_jacobians(dassl):
    a = np.random.default_rng(2).normal(size=(8, 8)) - np.diag(np.logspace(0.5, 4, 8))
    force, exact, hold = 0, np.ones(8), expm(0.01 * a)
    run = Run(dassl, lambda t, x: a @ x + force, exact)
    for tick in range(1, 101):
        exact = hold @ exact + np.linalg.solve(a, (hold - np.eye(8)).sum(axis=1) * force)
        force = math.sin(0.1 * tick) - run.to(0.01 * tick)[0]
        run.restart(run.t, run.x)
    assert run.x == pytest.approx(exact, abs=5e-5)
    assert run.effort.jacobians < 10
