"""The implicit fixed-step solvers: stiffness, kept Jacobians, caps, and picking fast states."""

import math

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from problems import oscillator, robertson
from scipy.integrate import solve_ivp
from scipy.linalg import expm
from solver_table import ONCE, FixedRun, StepFailed

seeded = settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
keeping = pytest.mark.parametrize("every", [0, 10, ONCE], ids=["new", "kept", "once"])


def driven(t, x):
    """Prothero and Robinson's problem, with the solution sin(t)."""
    return [-1e9 * (x[0] - math.sin(t)) + math.cos(t)]


def orifice(drop, laminar):
    return drop / (35e5 * math.hypot(drop, laminar)) ** 0.5


@keeping
def test_a_stiff_transient_is_gone_in_one_step(implicit_table, every):
    run = FixedRun(implicit_table, driven, [1], jacobian_every=every)
    assert run.steps(20, 0.05)[:, 0] == pytest.approx(np.sin(0.05 * np.arange(1, 21)), abs=1e-5)


@keeping
def test_interpolation_does_not_magnify_a_stiff_mode(implicit_table, every):
    run = FixedRun(implicit_table, lambda t, x: [-1e9 * x[0]], [1], jacobian_every=every)
    run.step(1)
    assert all(-0.13 < run.interpolate(t)[0] < 1 for t in np.linspace(0.01, 1, 20))


@pytest.mark.parametrize("every", [7, ONCE])
def test_rosenbrock_has_order_two_with_an_old_jacobian(table_of, every):
    def error(count):
        f = lambda t, x: [-2 * t * x[0] ** 2]  # noqa: E731
        run = FixedRun(table_of("rosenbrock"), f, [0.5], t=1, jacobian_every=every)
        return abs(run.steps(count, 2 / count)[-1, 0] - 0.1)

    assert math.log2(error(280) / error(560)) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(("every", "jacobians"), [(0, 100), (1, 100), (10, 10), (ONCE, 1)])
def test_a_jacobian_serves_as_many_steps_as_asked(implicit_table, every, jacobians):
    run = FixedRun(implicit_table, lambda t, x: [-1e4 * (x[0] - t)], [0], jacobian_every=every)
    for _ in range(100):
        run.steps(1, 0.01)
        run.restart(run.t, run.x)
    assert run.effort.jacobians == jacobians


@pytest.mark.parametrize("rates", [(1, 1e8), (1e8, 1), (1e3, 1e5)])
def test_an_event_that_changes_the_stiffness_renews_a_kept_jacobian(implicit_table, rates):
    rate = rates[0]
    f = lambda t, x: [-x[0], rate * (1 - x[1])]  # noqa: E731
    run = FixedRun(implicit_table, f, [1, 1], jacobian_every=1000)
    run.steps(5, 0.01)
    before = run.effort.jacobians
    rate = rates[1]
    run.restart(run.t, [1, 0])
    assert run.steps(10, 0.01)[-1, 1] == pytest.approx(-math.expm1(-0.1 * rate), abs=1e-3)
    assert run.effort.jacobians == before + 1


@pytest.mark.parametrize("cap", [1, 2, 8])
def test_no_step_exceeds_its_bound_on_a_model_that_defeats_newton(implicit_table, cap):
    random = np.random.default_rng(cap)
    f = lambda t, x: -1e5 * np.array(x) + 1e4 * random.normal(size=3)  # noqa: E731
    run = FixedRun(
        implicit_table, f, [1, 1, 1], max_newton_iterations=cap, nominal=1e6, tolerance=1e-12
    )
    solves = 2 if implicit_table.name == b"rosenbrock" else 1
    for _ in range(50):
        evaluations, iterations = run.effort.evaluations, run.effort.newton_iterations
        run.steps(1, 0.01)
        assert run.effort.newton_iterations - iterations <= solves * cap
        assert run.effort.evaluations - evaluations <= (solves * cap + 1) * (3 + 1) + 2


@pytest.mark.parametrize("name", ["implicit-euler", "mixed"])
def test_the_cap_is_counted_and_a_higher_one_converges(table_of, name):
    def one_step(cap):
        f = lambda t, x: [-1e3 * x[0] ** 3]  # noqa: E731
        run = FixedRun(table_of(name), f, [1], max_newton_iterations=cap, tolerance=1e-10)
        run.step(1)
        return run.x[0], run.effort

    x, effort = one_step(1)
    assert x == pytest.approx(1 - 1e3 / 3001)
    assert (effort.newton_iterations, effort.newton_cut) == (1, 1)
    x, effort = one_step(50)
    assert x + 1e3 * x**3 == pytest.approx(1, abs=1e-8)
    assert effort.newton_iterations < 20
    assert effort.newton_cut == 0


@pytest.mark.parametrize("name", ["implicit-euler", "rosenbrock"])
def test_robertson_at_a_step_far_beyond_its_first_transient(table_of, name):
    run = FixedRun(table_of(name), robertson, [1, 0, 0], nominal=(1, 1e-5, 1))
    exact = solve_ivp(robertson, (0, 40), [1, 0, 0], "Radau", rtol=1e-7, atol=1e-12).y[:, -1]
    assert run.steps(80, 0.5)[-1] == pytest.approx(exact, rel=0.02)


def test_an_orifice_does_not_make_the_pressure_jump_to_and_fro(implicit_table):
    """Undamped, Newton's method maps x to -x on a square root."""
    run = FixedRun(implicit_table, lambda t, x: [-1e12 * orifice(x[0], 10)], [1e6], nominal=1e6)
    assert abs(run.steps(20, 1e-3)[10:]).max() < 100


@pytest.mark.parametrize("seed", range(6))
def test_rosenbrock_survives_a_relief_valve_that_opens_without_an_event(table_of, seed):
    random = np.random.default_rng(seed)
    volume, laminar, mass = 10 ** random.uniform([-6.5, 3, 1.5], [-5, 5.5, 3])

    def f(t, y):
        line, chamber, x, v = y
        supply = 4e-4 * min(1, t / 0.03) * orifice(100e5 - line, laminar)
        feed, leak = 2e-4 * orifice(line - chamber, laminar), 1e-4 * orifice(chamber, laminar)
        return [
            1.4e9 / volume * (supply - feed - 1e-9 * max(0, line - 30e5)),
            1.4e9 / (5e-4 + 1e-3 * x) * (feed - leak - 1e-3 * v),
            v,
            (1e-3 * chamber - 3000 * v - 5e4 * x) / mass,
        ]

    nominal, times = np.array([1e7, 1e7, 1, 1]), 1e-3 * np.arange(1, 201)
    exact = solve_ivp(f, (0, 0.2), np.zeros(4), "LSODA", times, rtol=1e-7, atol=1e-8 * nominal).y.T
    run = FixedRun(table_of("rosenbrock"), f, np.zeros(4), nominal=nominal)
    errors = abs(run.steps(200, 1e-3) - exact) / abs(exact).max(axis=0)
    assert errors.max() < 0.05
    assert errors[50:].max() < 0.01
    assert 0 < run.effort.rejected_steps < 10


def test_a_singular_matrix_is_blamed_on_its_state(table_of):
    run = FixedRun(table_of("implicit-euler"), lambda t, x: [-x[0], 4 * x[1]], [1, 1])
    with pytest.raises(StepFailed, match="grows too fast") as caught:
        run.step(0.25)
    assert caught.value.culprit == 1


@seeded
@keeping
@given(st.integers(1, 40), st.integers(0, 2**32))
def test_random_stiff_networks(implicit_table, every, n, seed):
    """Heat capacities from tiny to large, joined at random and in any units."""
    random = np.random.default_rng(seed)
    links = np.triu(random.random((n, n)) * (random.random((n, n)) < 2 / n), 1)
    links += links.T
    a = (links - np.diag(links.sum(axis=1) + 0.3)) * 10 ** random.uniform(-1, 6, (n, 1))
    unit = 10 ** random.uniform(-6, 6, n)
    scaled = unit[:, None] * a / unit
    start = expm(0.05 * a) @ random.random(n)
    options = {"pattern": a != 0, "nominal": unit, "jacobian_every": every}
    run = FixedRun(implicit_table, lambda t, x: scaled @ x, unit * start, **options)
    allowed = 2e-3 if implicit_table.order > 1 else 0.02
    assert run.steps(40, 0.01)[-1] / unit == pytest.approx(expm(0.4 * a) @ start, abs=allowed)


# mixed


def fast_count(table_of, a, h=1e-3, **options):
    a = np.array(a, float)
    run = FixedRun(table_of("mixed"), lambda t, x: a @ x, np.zeros(len(a)), **options)
    run.step(h)
    return run.effort.fast_states


@pytest.mark.parametrize("unit", [1e-7, 1, 1e7])
@pytest.mark.parametrize(
    ("a", "count"),
    [
        ([[0, 1], [-100, -1]], 0),
        ([[0, 1], [-1e8, -1]], 2),
        ([[0, 1], [-1e5, -1e5]], 1),
        ([[-1, 1e9], [0, -1]], 0),
        ([[-1, 0, 0, 0], [1e9, -1, 0, 0], [0, 1e9, -1, 0], [0, 0, 1e9, -1]], 0),
        ([[0, 1, 0, 0], [0, 0, 1, 0], [-1e9, 0, 0, 0], [1, 0, 0, -1]], 3),
    ],
    ids=["soft spring", "hard spring", "creep", "gain", "chain of gains", "loop of three"],
)
def test_mixed_picks_the_fast_states_in_any_units(table_of, a, count, unit):
    scale = np.diag([unit] + [1] * (len(a) - 1))
    assert fast_count(table_of, scale @ a @ np.linalg.inv(scale)) == count


def test_mixed_without_fast_states_is_euler(table_of):
    mixed, euler = (FixedRun(table_of(name), oscillator, [1, 0]) for name in ("mixed", "euler"))
    assert mixed.steps(500, 0.01).tolist() == euler.steps(500, 0.01).tolist()
    assert mixed.effort.evaluations < 25


def test_mixed_is_implicit_in_just_the_states_that_it_is_told(table_of):
    rates = np.array([-3.0, -5.0, -7.0])
    run = FixedRun(table_of("mixed"), lambda t, x: rates * x, np.ones(3), fast_states=[1, 1])
    run.step(0.25)
    assert run.x == pytest.approx([1 - 0.75, 1 / (1 + 1.25), 1 - 1.75])
    assert (run.effort.fast_states, run.effort.evaluations) == (1, 3)


def test_mixed_pays_only_for_the_columns_of_the_fast_states(table_of):
    a = np.random.default_rng(0).random((20, 20)) / 20
    a[3, 3] = -1e6
    costs = {}
    for name in ("mixed", "implicit-euler"):
        run = FixedRun(table_of(name), lambda t, x: a @ x, np.ones(20))
        assert run.steps(200, 1e-3)[-1] == pytest.approx(expm(0.2 * a).sum(axis=1), abs=1e-3)
        costs[name] = run.effort.evaluations
    assert costs["mixed"] < costs["implicit-euler"] / 5


def test_mixed_finds_stiffness_that_grows_without_an_event(table_of):
    f = lambda t, x: [10 ** (7 * t) * (math.sin(t) - x[0]), -x[1]]  # noqa: E731
    run = FixedRun(table_of("mixed"), f, [0, 1])
    rows = run.steps(1000, 1e-3)
    assert rows[450:, 0] == pytest.approx(np.sin(1e-3 * np.arange(451, 1001)), abs=2e-3)
    assert run.effort.fast_states == 1


def test_mixed_finds_stiffness_that_an_event_brings_before_it_shows(table_of):
    rate = 0
    run = FixedRun(table_of("mixed"), lambda t, x: [1 - rate * x[0]], [-0.5])
    run.steps(4, 0.125)
    rate = 1e6
    run.restart(run.t, run.x)
    assert run.steps(1, 0.125)[0, 0] == pytest.approx(1e-6, rel=1e-3)


@keeping
def test_mixed_picks_again_if_its_first_step_was_cut_short(table_of, every):
    run = FixedRun(table_of("mixed"), lambda t, x: [-1e4 * x[0]], [1], jacobian_every=every)
    run.step(1e-9)
    assert run.steps(1, 0.01)[0, 0] == pytest.approx(1 / 101, rel=1e-3)
