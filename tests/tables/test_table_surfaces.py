"""Interpolation along two inputs."""

import itertools
import math

import numpy as np
import pytest
from scipy.interpolate import Akima1DInterpolator, RegularGridInterpolator
from stand_ins import (
    AKIMA,
    CLOSED,
    CONSTANT,
    EXTEND,
    HOLD,
    LINEAR,
    PERIODIC,
    STEFFEN,
    TWO_INPUTS,
    Refused,
    Table,
)

U1, U2 = np.array([0, 1, 2.5, 3, 5]), np.array([-2, -1, 0.5, 4])
Z = np.random.default_rng(1).normal(size=(5, 4))
# Before, inside and after the grid, and on none of its lines.
PLACES = list(itertools.product([-1.2, 0.3, 2.7, 4.4, 6.1], [-3.1, -1.4, 0.1, 3.3, 5.6]))


def surface(smoothness, extrapolation=EXTEND, u1=U1, u2=U2, z=Z):
    return Table(TWO_INPUTS, np.c_[np.r_[math.nan, u1], np.r_[[u2], z]], smoothness, extrapolation)


@pytest.mark.parametrize("smoothness", [LINEAR, AKIMA, CONSTANT])
@pytest.mark.parametrize("extrapolation", range(1, 5))
def test_the_surface_goes_through_its_nodes(smoothness, extrapolation):
    table = surface(smoothness, extrapolation)
    assert table.limits() == [(0, 5), (-2, 4)]
    assert [[table(a, b) for b in U2] for a in U1] == Z.tolist()
    assert math.isnan(table(math.nan, 0)) and math.isnan(table(1, math.nan))


def test_bilinear():
    table = surface(LINEAR)
    f = RegularGridInterpolator((U1, U2), Z, bounds_error=False, fill_value=None)
    assert [table(*u) for u in PLACES] == pytest.approx(f(PLACES))


def test_constant_segments_take_the_node_before():
    table = surface(CONSTANT)
    assert [table(0.9, -1.1), table(2.6, 3.9), table(5, 0)] == [Z[0, 0], Z[2, 2], Z[4, 1]]


def test_akima_is_the_spline_of_one_input_along_each_line():
    table = surface(AKIMA)
    assert [table(2.7, b) for b in U2] == pytest.approx(Akima1DInterpolator(U1, Z)(2.7))
    assert [table(a, 3.3) for a in U1] == pytest.approx(Akima1DInterpolator(U2, Z.T)(3.3))


def test_akima_is_exact_for_a_product_of_parabolas_on_an_even_grid():
    def f(a, b):
        return (a * a - a + 2) * (3 * b * b + b - 1)

    u1, u2 = np.arange(5.0), np.arange(4.0) / 2
    table = surface(AKIMA, EXTEND, u1, u2, f(u1[:, None], u2))
    for u in itertools.product([0.3, 1.6, 3.9], [0.1, 0.7, 1.3]):
        assert table(*u) == pytest.approx(f(*u))


@pytest.mark.parametrize("smoothness", [LINEAR, AKIMA, CONSTANT])
def test_hold_periodic_and_closed(smoothness):
    inner, held, periodic, closed = (surface(smoothness, e) for e in (2, 1, 3, 4))
    for a, b in PLACES:
        assert held(a, b) == inner(np.clip(a, 0, 5), np.clip(b, -2, 4))
        assert periodic(a, b) == pytest.approx(inner(a % 5, (b + 2) % 6 - 2))
    with pytest.raises(Refused, match=r"u2 = 5\.6 is outside"):
        closed(1, 5.6)


@pytest.mark.parametrize("smoothness", [LINEAR, AKIMA, CONSTANT])
@pytest.mark.parametrize("extrapolation", [HOLD, EXTEND, PERIODIC])
def test_derivatives_are_those_of_the_values(smoothness, extrapolation):
    table, h = surface(smoothness, extrapolation), 1e-4
    speed, acceleration = np.array([1.5, -0.7]), np.array([0.3, 0.9])
    for u in PLACES:
        before, now, after = (
            table(*(u + speed * t + acceleration * t * t / 2)) for t in (-h, 0, h)
        )
        first, second = (table(*u, *speed, *acceleration, order=order) for order in (1, 2))
        assert first == pytest.approx((after - before) / 2 / h, abs=1e-5)
        assert second == pytest.approx((after - 2 * now + before) / h**2, abs=1e-4)


def test_akima_keeps_its_slope_across_the_edge():
    table = surface(AKIMA)
    for edge in (0, 5):
        below, above = (table(edge + d, 0.1, 1, 1, order=1) for d in (-1e-9, 1e-9))
        assert below == pytest.approx(above)


def test_a_single_row_or_column_ignores_that_input():
    along = Akima1DInterpolator(U2, Z[0])(0.1)
    assert surface(AKIMA, CLOSED, [1], U2, Z[:1])(99, 0.1) == pytest.approx(along)
    assert surface(AKIMA, CLOSED, U2, [1], Z[:1].T)(0.1, 99) == pytest.approx(along)
    assert surface(LINEAR, CLOSED, [1], [1], [[7]])(5, 5) == 7


def test_bad_grids_are_refused():
    with pytest.raises(Refused, match="smoothness 5 is not defined for two inputs"):
        surface(STEFFEN)
    with pytest.raises(Refused, match=r"first row must rise, but column 3 has 0\.5 after 4"):
        surface(LINEAR, u2=U2[::-1])
    with pytest.raises(Refused, match="at least 2 by 2"):
        Table(TWO_INPUTS, [[0, 1, 2]])
