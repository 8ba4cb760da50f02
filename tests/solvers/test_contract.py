"""Every variable-step solver keeps the contract of solver.h, also where that is awkward."""

import ctypes
import math

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from problems import PROBLEMS, oscillator
from scipy.linalg import expm
from solver_table import Run, StepFailed

seeded = settings(
    derandomize=True,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def decay(t, x):
    return [-x[0]]


@pytest.fixture(autouse=True)
def silence(capfd):
    yield
    ctypes.CDLL(None).fflush(None)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", PROBLEMS)
def test_error_follows_the_tolerance(table, name):
    problem = PROBLEMS[name]
    for tolerance in (1e-5, 1e-8):
        run = Run(table, problem.f, problem.start, tolerance=tolerance, nominal=problem.nominal)
        assert problem.error(run.to(problem.stop)) < 300 * tolerance


def test_interpolation_is_as_good_as_the_steps(table):
    run = Run(table, oscillator, [1, 0], tolerance=1e-8)
    while run.t < 5:
        run.step(5)
        start = run.span.t0
        assert run.interpolate(start) == pytest.approx(run.x0, abs=1e-12)
        assert run.interpolate(run.t) == pytest.approx(run.x, abs=1e-12)
        for t in np.linspace(start, run.t, 5):
            assert run.interpolate(t) == pytest.approx([math.cos(t), -math.sin(t)], abs=1e-6)


def test_interpolation_changes_no_later_result(table):
    plain, watched = (Run(table, oscillator, [1, 0]) for _ in range(2))
    while watched.t < 5:
        watched.step(5)
        watched.interpolate((watched.span.t0 + watched.t) / 2)
    assert plain.to(5).tolist() == watched.x.tolist()


def test_an_infinite_limit_after_a_finite_one(table):
    run = Run(table, decay, [1])
    run.to(0.5)
    assert run.to(3, limit=math.inf)[0] == pytest.approx(math.exp(-3), abs=2e-5)


@pytest.mark.parametrize("limit", [1.0, math.inf])
def test_a_start_from_rest_does_not_leap_over_what_follows(table, limit):
    run = Run(table, lambda t, x: [math.sin(2 * math.pi * t) ** 4], [0])
    assert run.to(1, limit=limit)[0] == pytest.approx(3 / 8, abs=1e-4)


def test_a_model_at_rest_takes_few_steps(table):
    run = Run(table, lambda t, x: [0, 0], [0, 3])
    assert run.to(1e6, limit=math.inf) == pytest.approx([0, 3], abs=1e-12)
    assert run.effort.steps < 50


def test_a_run_without_end_fails_before_the_time_is_infinite(table):
    run = Run(table, lambda t, x: [0], [1])
    with pytest.raises(StepFailed, match="overflowed"):
        run.to(math.inf)


@pytest.mark.parametrize("start", [0.0, 1e-300, 1.0, -1.0, 1e9])
@pytest.mark.parametrize("ulps", [1, 3, 200])
def test_limits_that_are_rounding_errors_away(table, start, ulps):
    run = Run(table, decay, [1], t=start)
    for stop in (start + 1, start + 2):
        for _ in range(3):
            run.to(run.t + ulps * math.ulp(run.t))
            assert run.x[0] == pytest.approx(math.exp(start - run.t), abs=2e-5)
        assert run.to(stop)[0] == pytest.approx(math.exp(start - stop), abs=2e-5)
    assert run.effort.steps < 120


@seeded
@given(st.lists(st.floats(-17, 0), min_size=1, max_size=30), st.randoms(use_true_random=False))
def test_any_sequence_of_limits_and_restarts(table, exponents, random):
    run = Run(table, oscillator, [1, 0], tolerance=1e-8)
    for exponent in exponents:
        run.to(max(run.t + 10**exponent, math.nextafter(run.t, math.inf)))
        assert run.x == pytest.approx([math.cos(run.t), -math.sin(run.t)], abs=1e-5)
        if random.random() < 0.3:
            run.restart(run.t, run.x)


@pytest.mark.parametrize("start", [1.0, 1e6, 1e9])
@pytest.mark.parametrize("rate", [1e6, 1e12, 1e18])
def test_a_transient_that_is_faster_than_the_time_can_show(table, start, rate):
    run = Run(table, lambda t, x: [rate * (1 - x[0]), rate * (1 - x[0]) + 1], [0, 0], t=start)
    assert run.to(start + 1) == pytest.approx([1, 2], abs=1e-5)
    assert run.effort.steps < 400


def test_the_longest_step_is_kept_and_can_change(table):
    run = Run(table, decay, [1e-9], longest_step=0.1)
    for stop, longest in ((5, 0.1), (6, 0.01)):
        run.problem.longest_step = longest
        run.restart(run.t, run.x)
        steps = []
        while run.t < stop:
            run.step(stop)
            steps.append(run.t - run.span.t0)
        assert max(steps) == pytest.approx(longest, rel=1e-6)


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_nominals_make_the_units_irrelevant(table, scale):
    def scaled(s):
        run = Run(table, lambda t, x: [-1e3 * x[0] ** 3 / s**2], [s], nominal=s)
        return run.to(10)[0] / s, run.effort.steps

    value, steps = scaled(scale)
    assert value == pytest.approx((1 + 2e4) ** -0.5, abs=1e-5)
    assert steps == pytest.approx(scaled(1.0)[1], rel=0.1)


def test_a_restart_forgets_the_old_stiffness(table):
    rate = 1e12
    run = Run(table, lambda t, x: [rate * (1 - x[0]), math.cos(t)], [1, 0])
    run.to(1)
    rate = -0.01
    run.restart(1, [0, run.x[1]])
    assert run.to(3) == pytest.approx([-math.expm1(0.02), math.sin(3)], abs=5e-5)


def test_it_steps_back_where_the_model_has_no_value(table):
    refused = []

    def f(t, x):
        """Like an algebraic loop that converges only from a recent solution."""
        if run and t > run.t + 0.02:
            refused.append(t)
            return None
        return oscillator(t, x)

    run = None
    run = Run(table, f, [1, 0])
    assert run.to(3) == pytest.approx([math.cos(3), -math.sin(3)], abs=1e-4)
    assert refused


def test_it_follows_a_solution_along_the_edge_of_the_models_range(table):
    run = Run(table, lambda t, x: [1e-4 - math.sqrt(x[0])], [1])
    assert run.to(5)[0] == pytest.approx(1e-8, abs=2e-5)


def test_it_starts_on_the_edge_of_the_models_range(table):
    def f(t, x):
        return None if x[0] > 0 or x[1] < 0 else [-1e6 * (x[0] + t), -1e6 * (x[1] - t)]

    run = Run(table, f, [0, 0], pattern=np.eye(2, dtype=bool))
    assert run.to(1) == pytest.approx([-1, 1], abs=1e-5)
    assert run.effort.steps < 100


@pytest.mark.parametrize(
    ("f", "start"),
    [
        (lambda t, x: None if t > 1 else [1], 0),
        (lambda t, x: None if x[0] < 0 else [-1], 1),
        (lambda t, x: None if x[0] > 1 else [1e-6], 1 - 1e-6),
    ],
    ids=["time", "state", "slow state"],
)
def test_it_fails_at_the_end_of_the_models_range(table, f, start):
    run = Run(table, f, [start])
    with pytest.raises(StepFailed) as caught:
        run.to(2, most_steps=1000)
    assert caught.value.failure is None
    assert run.t == pytest.approx(1, abs=1e-6)


def test_it_fails_at_once_if_the_range_ends_at_the_start(table):
    run = Run(table, lambda t, x: None if t > 0 else [1], [0])
    with pytest.raises(StepFailed) as caught:
        run.step(1)
    assert caught.value.failure is None


def test_a_solution_that_escapes_is_blamed_on_its_state(table):
    run = Run(table, lambda t, x: [-x[0], x[1] ** 2, 1], [1, 1, 0])
    with pytest.raises(StepFailed) as caught:
        run.to(2)
    assert caught.value.failure
    assert caught.value.culprit == 1
    assert run.t == pytest.approx(1, abs=1e-3)
    run.restart(0, [1, -1, 0])
    assert run.to(1) == pytest.approx([math.exp(-1), -0.5, 1], abs=1e-4)


def test_a_jump_without_an_event_is_passed(table):
    run = Run(table, lambda t, x: [0 if t < 0.7 else 1e3], [0])
    assert run.to(1)[0] == pytest.approx(300, rel=1e-5)
    assert run.effort.rejected_steps > 0


def test_a_tolerance_below_the_rounding_error_is_raised(table):
    assert Run(table, decay, [1], tolerance=1e-20).to(1)[0] == pytest.approx(math.exp(-1), 1e-11)


def test_a_banded_problem_pays_for_colours_not_for_states(table):
    n = 60
    a = n**2 * (np.eye(n, k=1) + np.eye(n, k=-1) - 2 * np.eye(n))
    run = Run(table, lambda t, x: a @ x, np.ones(n), pattern=a != 0)
    assert run.to(0.1) == pytest.approx(expm(0.1 * a) @ np.ones(n), abs=2e-5)
    assert run.effort.jacobians > 0
    assert run.effort.evaluations < 2 * run.effort.steps + 4 * run.effort.jacobians


@seeded
@given(st.integers(1, 6), st.integers(0, 2**32))
def test_random_stiff_linear_systems(table, n, seed):
    random = np.random.default_rng(seed)
    basis = np.linalg.qr(random.normal(size=(n, n)))[0]
    spin = random.normal(size=(n, n))
    a = basis @ np.diag(-(10 ** random.uniform(-1, 7, n))) @ basis.T + 3 * (spin - spin.T)
    start = random.normal(size=n)
    run = Run(table, lambda t, x: a @ x, start)
    assert run.to(1) == pytest.approx(expm(a) @ start, abs=2e-4)
    assert run.effort.steps < 1000


def test_a_rod_of_many_states_needs_no_dense_matrix(table):
    n = 3000
    mode = np.sin(np.pi * np.arange(1, n + 1) / (n + 1))

    def f(t, x):
        return (n + 1) ** 2 * np.diff(x, 2, prepend=0, append=0)

    run = Run(table, f, mode, pattern=np.tri(n, k=1, dtype=bool) & ~np.tri(n, k=-2, dtype=bool))
    assert len(run.block) < 250 * n
    assert run.to(0.1) == pytest.approx(mode * math.exp(-0.1 * math.pi**2), abs=2e-5)
