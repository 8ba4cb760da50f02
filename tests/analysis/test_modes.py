import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from om2rt._analysis.modes import Spectrum, modes_of


def steady(*eigenvalues, stop=1.0):
    return Spectrum(np.linspace(0, stop, 11), np.tile(np.array(eigenvalues, complex), (11, 1)), [])


@given(st.lists(st.integers(-6, 6), min_size=3, max_size=3))
def test_the_states_behind_a_mode_do_not_depend_on_their_units(powers):
    jacobian = np.array([[0, 1, 0], [-100, -2, 1], [0, -50, -1e4]])
    units = 10.0 ** np.array(powers)
    fast, slow = modes_of(jacobian * units[:, None] / units, ["x", "v", "p"], 0)[1]
    assert fast.eigenvalue == pytest.approx(-1e4, rel=1e-5)
    assert fast.states == pytest.approx({"p": 1}, abs=1e-3)
    assert slow.states == pytest.approx({"x": 0.5, "v": 0.5}, abs=1e-3)


@pytest.mark.parametrize(
    ("solver", "eigenvalue", "limit"),
    [("euler", -1e5, 2), ("ab2", -1e5, 1), ("rk4", -1e5, 2.785), ("rk4", 1e5j, 8**0.5)],
)
def test_the_longest_stable_step_is_that_of_the_textbook(solver, eigenvalue, limit):
    assert 0.88 * limit < steady(eigenvalue, -1).stable_step(solver, 0.01) * 1e5 <= 1.001 * limit


def test_slow_growth_counts_only_over_a_long_run():
    # Euler makes an undamped swing grow as exp(h w^2 t / 2).
    assert steady(10j, stop=10).is_stable("euler", 1e-3)
    assert not steady(10j, stop=1000).is_stable("euler", 1e-3)


def test_growth_of_the_model_itself_is_no_instability():
    assert steady(500, 0).is_stable("rk4", 1e-3)


def test_one_odd_jacobian_is_no_instability():
    spectrum = steady(-1)
    spectrum.eigenvalues[5] = -1e12
    assert spectrum.is_stable("rk4", 1e-3) and spectrum.is_ever_unstable("rk4", 1e-3)


def test_a_double_eigenvalue_is_no_oscillation():
    modes = modes_of(np.array([[-1e6, 1e6], [-1e-6, -1e6]]), ["a", "b"], 0)[1]
    assert [mode.eigenvalue for mode in modes] == [pytest.approx(-1e6)] * 2
    assert not any(mode.eigenvalue.imag for mode in modes)
