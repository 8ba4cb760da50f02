"""The quick iterations, which follow a loop's solution from one step to the next."""

import numpy as np
import pytest
from loop_library import EVENT, READING, Fault, Loop, complex_step

WAYS = [(1, True), (2, True), (5, True), (12, True), (13, True), (1, False), (2, False), (7, False)]
# The iterations stop at an estimated error of 1e-12. The true one varies with the processor.
ACCURACY = 1e-11
each_way = pytest.mark.parametrize(("n", "analytic"), WAYS)


def moving(n, analytic, path=None, seed=0):
    """Return a loop whose only solution is a known path, and that path."""
    random = np.random.default_rng(seed)
    matrix = (random.normal(size=(n, n)) + 2 * n * np.eye(n))[random.permutation(n)]
    matrix *= 10 ** random.uniform(-6, 6, (n, 1))
    phases = random.uniform(0, 6, n)
    path = path or (lambda t: np.sin(3 * t + phases))

    def f(x, t):
        return matrix @ (np.sinh(x) - np.sinh(path(t)))

    loop = Loop(f, n, (lambda x, t: matrix * np.cosh(x)) if analytic else None)
    loop.solve(0)
    loop.evaluations = 0
    return loop, path


@each_way
def test_small_steps_take_few_evaluations(n, analytic):
    loop, path = moving(n, analytic)
    for t in np.arange(500) * 1e-3:
        assert loop.again(t) == pytest.approx(path(t), abs=ACCURACY)
    assert loop.fallbacks == 0
    assert loop.evaluations <= 500 * (2 if analytic and n <= 12 else 4)


@each_way
def test_any_order_of_times_gives_the_solution(n, analytic):
    for seed in range(4):
        loop, path = moving(n, analytic, seed=seed)
        random = np.random.default_rng(seed)
        steps = random.choice([-1, 0, 1, 1], 150) * 10 ** random.uniform(-13, 0, 150)
        for t in steps.cumsum():
            assert loop.again(t) == pytest.approx(path(t), abs=ACCURACY), (seed, t)


@each_way
def test_a_jump_at_an_event(n, analytic):
    level = [0.5]
    loop, path = moving(n, analytic, lambda t: np.full(n, level[0] + t))
    loop.again(0.1)
    level[0] = 20
    assert loop.again(0.1, EVENT) == pytest.approx(path(0.1), rel=1e-12)
    fallbacks = loop.fallbacks
    assert loop.again(0.101) == pytest.approx(path(0.101), rel=1e-12)
    assert loop.fallbacks == fallbacks == 1


@each_way
def test_reading_changes_no_later_bit(n, analytic):
    (quiet, path), (watched, _) = moving(n, analytic), moving(n, analytic)
    for t in np.arange(50) * 0.01:
        assert watched.again(9 * t, READING) == pytest.approx(path(9 * t), abs=ACCURACY)
        assert quiet.again(t).tobytes() == watched.again(t).tobytes()
    assert watched.fallbacks == quiet.fallbacks


@pytest.fixture(params=["analytic", "differences"])
def scalar(request):
    return lambda f: Loop(f, 1, complex_step(f) if request.param == "analytic" else None)


def test_it_stays_on_its_branch(scalar):
    loop = scalar(lambda x, t: np.sin(x - 5 * t))
    loop.solve(3)
    for t in np.arange(200) * 0.05:
        assert loop.again(t) == pytest.approx(np.pi + 5 * t, rel=1e-12)


def test_a_prediction_that_the_model_refuses_falls_back(scalar):
    def f(x, t):
        if x[0].real <= 0:
            raise Fault("the pressure is not positive")
        return np.log(x) + 3 * t

    loop = scalar(f)
    loop.solve(1)
    for t in range(5):
        assert loop.again(t) == pytest.approx(np.exp(-3 * t), rel=1e-8)
    assert loop.fallbacks > 0


def test_a_flow_that_reverses_through_a_point_of_no_slope(scalar):
    loop = scalar(lambda q, t: q * q * np.sign(q.real) - (1 - t))
    loop.solve(1)
    for t in np.arange(129) / 64:
        assert loop.again(t) == pytest.approx(np.sign(1 - t) * abs(1 - t) ** 0.5, abs=1e-7)


def test_a_failed_step_can_be_taken_back(scalar):
    loop = scalar(lambda x, t: x * x - (1 - t))
    loop.solve(-1)
    loop.again(0.5)
    with pytest.raises(Fault, match=r"At t = 1\.5 s.*no solution"):
        loop.again(1.5)
    assert loop.again(0.75) == pytest.approx(-0.5, rel=1e-12)


def test_a_flow_that_sets_off_from_a_point_of_infinite_slope(scalar):
    loop = scalar(lambda p, t: np.sqrt(p + 1e-30) - 1e-15 - max(t - 0.5, 0))
    loop.solve(0)
    for t in np.arange(20) * 0.1:
        assert loop.again(t) == pytest.approx(max(t - 0.5, 0) ** 2, abs=1e-11)


@pytest.mark.parametrize("stiffer", [1e-5, 1e-2, 1e4, 1e9])
def test_a_slope_that_changes_without_an_event(scalar, stiffer):
    """A kept Jacobian that is far too steep gives short steps, which must not pass for the end."""
    loop = scalar(lambda x, t: (x - 1 - 1e-6 * t * t) * (stiffer if t > 1 else 1))
    loop.solve(0)
    for t in np.arange(20) * 0.1:
        assert loop.again(t) == pytest.approx(1 + 1e-6 * t * t, abs=ACCURACY)


@pytest.mark.parametrize("size", [1e-7, 1e-4, 1e6])
def test_a_missing_nominal_value_does_not_spoil_the_solution(scalar, size):
    loop = scalar(lambda x, t: np.sinh(x / size) - np.sinh(2 + np.sin(t)))
    loop.solve(2 * size)
    for t in np.arange(100) * 0.05:
        assert loop.again(t) == pytest.approx(size * (2 + np.sin(t)), rel=1e-9, abs=ACCURACY)


@pytest.mark.parametrize("analytic", [True, False])
def test_a_loop_that_is_singular_throughout(analytic):
    def f(x, t):
        return np.array([0.1, 0.3]) * (0.7 * x[0] + 1.3 * x[1] - np.sin(t))

    loop = Loop(f, 2, complex_step(f) if analytic else None)
    loop.solve(0)
    for t in np.arange(300) * 0.01:
        x = loop.again(t)
        assert abs(f(x, t)).max() < 1e-11
        assert abs(x).max() < 100
