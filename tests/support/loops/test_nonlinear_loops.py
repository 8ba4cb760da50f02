"""The careful solver of nonlinear loops, against SciPy and analysis."""

import numpy as np
import pytest
from loop_library import EVENT, INITIAL, STEPPING, Fault, Loop, complex_step
from loop_problems import STARTS, broyden_tridiagonal
from scipy.optimize import brentq, root
from scipy.special import wrightomega


@pytest.fixture(params=["analytic", "differences"])
def make(request):
    """Return a maker of loops, which has the Jacobian or not."""

    def loop(f, n=1, jacobian=None, **scales):
        given = (jacobian or complex_step(f)) if request.param == "analytic" else None
        return Loop(f, n, given, **scales)

    return loop


@pytest.mark.parametrize("factor", [1, 10, 100])
@pytest.mark.parametrize("f", STARTS, ids=lambda f: f.__name__)
def test_published_problems_from_near_and_far(make, f, factor):
    start = factor * np.array(STARTS[f], float)
    x = make(lambda x, t: f(x), len(start)).solve(start)
    assert abs(f(x)).max() < 1e-9


def test_the_units_of_equations_and_unknowns_do_not_matter(make):
    exact = root(broyden_tridiagonal, -np.ones(5), tol=1e-14).x
    for seed in range(20):
        rows, unit = 10 ** np.random.default_rng(seed).uniform(-12, 12, (2, 5))
        loop = make(lambda x, t, r=rows, u=unit: r * broyden_tridiagonal(x / u), 5, nominal=unit)
        assert loop.solve(-unit) / unit == pytest.approx(exact, rel=1e-11), seed


@pytest.mark.parametrize("size", [1e-7, 1e-4, 1e6, 1e12])
def test_a_missing_nominal_value_does_not_spoil_the_solution(make, size):
    loop = make(lambda x, t: (x / size) ** 3 + x / size - 10)
    assert loop.solve(0) == pytest.approx(2 * size, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("guess", [-100, 0, 0.6, 5, 100])
@pytest.mark.parametrize("supply", [-10, 0.3, 5, 1000])
def test_a_diode_and_a_resistor(make, supply, guess):
    saturation, thermal, resistance = 1e-14, 0.02585, 100
    loop = make(lambda v, t: saturation * (np.exp(v / thermal) - 1) - (supply - v) / resistance)
    drop = saturation * resistance
    exact = (
        supply + drop - thermal * wrightomega(np.log(drop / thermal) + (supply + drop) / thermal)
    )
    assert loop.solve(guess) == pytest.approx(exact, rel=1e-10)


def signed_root(x):
    return np.sign(x.real) * np.sqrt(x * np.sign(x.real))


@pytest.mark.parametrize("guess", [0, 1e5, 3e5, -1e7])
def test_orifices_in_series_whose_slope_is_infinite_at_no_flow(make, guess):
    areas = np.array([1e-4, 3e-6, 2e-5, 5e-4])

    def balance(p, t):
        return np.diff(areas * signed_root(-np.diff(np.r_[3e5, p, 1e5])))

    exact = 3e5 - 2e5 * np.cumsum(areas**-2.0)[:-1] / (areas**-2.0).sum()
    assert make(balance, 3, nominal=1e5).solve(guess) == pytest.approx(exact, rel=1e-10)


@pytest.mark.parametrize(
    ("f", "guess", "exact"),
    [
        (lambda x, t: np.arctan(x - 1), 50, 1),  # Newton's method runs away
        (lambda x, t: x**3 - 2 * x + 2, 0, -1.7692923542386314),  # or goes round
        (lambda x, t: x**3 - 8, 0, 2),  # no slope at the start
        (lambda x, t: np.tanh(x - 40) - 0.5, 0, 40 + np.arctanh(0.5)),  # none for far around
        (lambda x, t: 1 / x - 4, 0, 0.25),  # a pole at the start
        (lambda x, t: np.sqrt(x) - 3, 0, 9),  # beside its slope, the residual looks like rounding
        (lambda x, t: np.sqrt(x) - 3, 1e-20, 9),
        (lambda x, t: signed_root(x - 2), 5, 2),
    ],
)
def test_scalar_traps(make, f, guess, exact):
    assert make(f).solve(guess) == pytest.approx(exact, rel=1e-10)


def test_a_double_root(make):
    assert make(lambda x, t: (x - 3) ** 2).solve(0) == pytest.approx(3, abs=1e-7)


def test_a_singular_system_that_is_consistent(make):
    loop = make(lambda x, t: np.array([1, 2]) * (x[0] ** 2 + x[1] ** 2 - 4), 2)
    assert np.hypot(*loop.solve([1, 3])) == pytest.approx(2, rel=1e-11)


def test_an_unknown_that_no_equation_feels_keeps_its_guess(make):
    loop = make(lambda x, t: np.array([x[0] ** 3 - 8, 0 * x[1]]), 2)
    assert loop.solve([1, 7]) == pytest.approx([2, 7], rel=1e-11)


def test_a_wrong_jacobian_is_set_aside():
    loop = Loop(lambda x, t: x**3 + x - 10, 1, lambda x, t: 0.0)
    assert loop.solve(0) == pytest.approx(2, rel=1e-11)


@pytest.mark.parametrize("noise", [1e-13, 1e-10, 1e-8])
def test_residuals_with_the_noise_of_an_inner_iteration(noise):
    """A medium's inverse functions stop at a tolerance of their own."""
    for guess in np.linspace(1, 4, 10):
        loop = Loop(lambda x, t: noise * (np.floor((x**3 - 8) / noise) + 0.5), 1)
        assert loop.solve(guess) == pytest.approx(2, abs=10 * noise + 1e-11)


def test_the_solution_within_min_and_max_is_preferred(make):
    assert make(lambda x, t: x * x - 4, low=0).solve(-1) == pytest.approx(2)
    assert make(lambda x, t: x * x - 4, high=0).solve(1) == pytest.approx(-2)
    assert make(lambda x, t: np.sin(x), low=2, high=4).solve(1.6) == pytest.approx(np.pi)


def test_the_only_solution_is_taken_though_it_is_out_of_range(make):
    assert make(lambda x, t: x**3 + 8, low=0).solve(1) == pytest.approx(-2)


@pytest.mark.parametrize("phase", [EVENT, STEPPING])
def test_a_run_that_has_left_the_range_does_not_leap_back(make, phase):
    assert make(lambda x, t: x * x - 4, low=0).solve(-1.9, phase=phase) == pytest.approx(-2)


def colebrook(x, t):
    if x[0].real <= 0:
        raise Fault("the friction factor is not positive")
    return 1 / np.sqrt(x) + 2 * np.log10(1e-4 / 3.7 + 2.51 / (1e5 * np.sqrt(x)))


@pytest.mark.parametrize("guess", [1, 1e4, 0, -5, np.nan])
def test_it_steps_back_from_points_that_the_model_refuses(make, guess):
    exact = brentq(lambda x: colebrook(np.array([x]), 0)[0], 1e-3, 1, xtol=1e-16)
    assert make(colebrook).solve(guess) == pytest.approx(exact, rel=1e-10)


def test_a_start_far_outside_the_narrow_range_of_a_medium(make):
    def enthalpy(x, t):
        if not 273 < x[0].real < 400:
            raise Fault("the temperature is out of range")
        return 4184 * x + x * x - 4184 * 350 - 350**2

    assert make(enthalpy).solve(0) == pytest.approx(350, rel=1e-11)


@pytest.mark.parametrize(
    "f",
    [
        lambda x, t: x * x + 1,
        lambda x, t: x * x + 1e-7,
        lambda x, t: np.exp(x) + 1e-3,
        lambda x, t: 1 / (x - 1) + x - 1,  # a pole is no root
        lambda x, t: x - 1 + np.where(x.real > 1, 0.5, -0.5),  # nor is a jump
        lambda x, t: signed_root(x - 1) + np.where(x.real > 1, 0.5, -0.5),
        lambda x, t: 0 * x + 1e-3,
        lambda x, t: x * np.nan,
    ],
)
def test_equations_without_a_solution_are_refused(make, f):
    loop = make(f)
    with pytest.raises(
        Fault, match=r"\(Test.mo:7\): no solution was found for x\[1\]\. Give start"
    ):
        loop.solve(3)
    assert loop.guess == [3]


@pytest.mark.parametrize(("phase", "jacobians"), [(STEPPING, 3000), (INITIAL, 30000)])
def test_the_work_is_bounded(phase, jacobians):
    loop = Loop(lambda x, t: np.sin(1e3 * x[::-1] + x) + 1.5 + 1e-3 * x * x, 6)
    with pytest.raises(Fault, match=r"x\[1\], x\[2\], x\[3\], x\[4\] and 2 more"):
        loop.solve(np.arange(6), phase=phase)
    assert loop.evaluations <= jacobians * (6 + 2)


def test_a_failure_repeats_what_the_model_said(make):
    def refuse(x, t):
        raise Fault("the pressure is below the triple point")

    with pytest.raises(Fault, match=r"At t = 2 s.*smaller step.*below the triple point$"):
        make(refuse).solve(1, time=2, phase=STEPPING)
