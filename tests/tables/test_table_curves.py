"""Interpolation along one input, against SciPy and the published formulas."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import Akima1DInterpolator, CubicHermiteSpline, PchipInterpolator, PPoly
from stand_ins import (
    AKIMA,
    CLOSED,
    CONSTANT,
    EXTEND,
    FRITSCH_BUTLAND,
    HOLD,
    LINEAR,
    MODIFIED_AKIMA,
    ONE_INPUT,
    PERIODIC,
    STEFFEN,
    Refused,
    Table,
)

X = np.array([-1, -0.25, 0, 1.5, 2, 4.5, 5, 7])
Y = np.array([0.3, 1.1, 1.7, -0.4, -2.2, -2.3, 0.6, 4.0])
CELLS = np.c_[X, Y]


def slopes(smoothness, x, y):
    h = np.diff(x)
    m = np.diff(y) / h
    if smoothness in (AKIMA, MODIFIED_AKIMA):
        m = np.r_[3 * m[0] - 2 * m[1], 2 * m[0] - m[1], m, 2 * m[-1] - m[-2], 3 * m[-1] - 2 * m[-2]]
        w = abs(np.diff(m)) + (smoothness == MODIFIED_AKIMA) * abs(m[1:] + m[:-1]) / 2
        return (w[2:] * m[1:-2] + w[:-2] * m[2:-1]) / (w[2:] + w[:-2])
    if smoothness == FRITSCH_BUTLAND:
        return np.r_[m[0], PchipInterpolator(x, y)(x[1:-1], 1), m[-1]]
    parabola = (m[:-1] * h[1:] + m[1:] * h[:-1]) / (h[1:] + h[:-1])
    least = np.min(np.abs([m[:-1], m[1:], parabola / 2]), axis=0)
    return np.r_[m[0], (np.sign(m[:-1]) + np.sign(m[1:])) * least, m[-1]]


def expected(smoothness):
    if smoothness == CONSTANT:
        return PPoly([Y[:-1]], X)
    if smoothness == LINEAR:
        return PPoly([np.diff(Y) / np.diff(X), Y[:-1]], X)
    if smoothness == AKIMA:
        return Akima1DInterpolator(X, Y)
    return CubicHermiteSpline(X, Y, slopes(smoothness, X, Y))


@pytest.mark.parametrize("smoothness", range(1, 7))
def test_values_and_derivatives_inside(smoothness):
    table, f = Table(ONE_INPUT, CELLS, smoothness), expected(smoothness)
    assert table.limits() == [(-1, 7)]
    assert [table(x) for x in X] == list(Y)
    for u in np.linspace(-0.99, 6.99, 61):
        assert table(u) == pytest.approx(f(u))
        assert table(u, 3, order=1) == pytest.approx(3 * f(u, 1))
        assert table(u, 3, 5, order=2) == pytest.approx(9 * f(u, 2) + 5 * f(u, 1))


@pytest.mark.parametrize("smoothness", range(1, 7))
@pytest.mark.parametrize(("u", "end"), [(-3.3, 0), (24.6, -1)])
def test_extrapolation(smoothness, u, end):
    def at(extrapolation):
        table = Table(ONE_INPUT, CELLS, smoothness, extrapolation)
        return pytest.approx([table(u, 1, 0, order=order) for order in range(3)])

    slope = expected(LINEAR if smoothness == CONSTANT else smoothness)(X[end], 1)
    assert at(HOLD) == [Y[end], 0, 0]
    assert at(EXTEND) == [Y[end] + slope * (u - X[end]), slope, 0]
    assert at(PERIODIC) == [expected(smoothness)((u + 1) % 8 - 1, order) for order in range(3)]
    with pytest.raises(Refused, match=f"u = {u} is outside the table, which goes from -1 to 7"):
        at(CLOSED)


@pytest.mark.parametrize("smoothness", range(1, 7))
def test_one_row_is_a_constant_and_two_are_a_line(smoothness):
    for extrapolation in range(1, 5):
        table = Table(ONE_INPUT, [[2, 5]], smoothness, extrapolation)
        assert [table(0), table(2), table(9), table(9, 1, order=1)] == [5, 5, 5, 0]
    table = Table(ONE_INPUT, [[2, 5], [4, 6]], smoothness)
    assert [table(0), table(3), table(8)] == [4, 5 if smoothness == CONSTANT else 5.5, 8]


def test_outputs_choose_columns():
    table = Table(ONE_INPUT, [[0, 1, 10, 100], [1, 3, 30, 300]], outputs=(4, 2, 2, 1))
    assert [table(0.5, output=k) for k in (1, 2, 3, 4)] == [200, 2, 2, 0.5]
    for output in (0, 5):
        with pytest.raises(Refused, match=f"no output {output}"):
            table(0.5, output=output)


@pytest.mark.parametrize("extrapolation", range(1, 5))
def test_nan_is_passed_on(extrapolation):
    for smoothness in range(1, 7):
        assert math.isnan(Table(ONE_INPUT, CELLS, smoothness, extrapolation)(math.nan))


def test_a_held_value_is_held_at_infinity():
    table = Table(ONE_INPUT, CELLS, AKIMA, HOLD)
    assert [table(-math.inf), table(math.inf)] == [Y[0], Y[-1]]


@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=40, unique=True))
def test_the_search_finds_the_interval_however_the_points_are_spread(points):
    x = np.sort(points)
    table = Table(ONE_INPUT, np.c_[x, range(len(x))], CONSTANT, HOLD)
    for u in (*x, *np.nextafter(x[1:], -np.inf), *(x[1:] / 2 + x[:-1] / 2)):
        assert table(u) == max(np.searchsorted(x, u, side="right") - 1, 0)


@pytest.mark.parametrize("smoothness", [FRITSCH_BUTLAND, STEFFEN])
@given(st.lists(st.tuples(st.floats(0.01, 10), st.floats(0, 10)), min_size=3, max_size=8))
def test_monotone_methods_never_turn_back(smoothness, steps):
    cells = np.cumsum(steps, axis=0)
    table = Table(ONE_INPUT, cells, smoothness)
    assert np.diff([table(u) for u in np.linspace(*cells[[0, -1], 0], 80)]).min() > -1e-12


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ([[0, 1], [2, 1], [1, 1]], {}, "must rise, but row 3 has 1 after 2. Sort"),
        ([[0, 1], [0, 2]], {}, "must rise, but row 2 has 0 after 0. Remove"),
        ([[0, 1], [math.nan, 2]], {}, "has nan in row 2"),
        (np.zeros((0, 2)), {}, "the size is 0 by 2"),
        ([[0], [1]], {}, "the size is 2 by 1"),
        (CELLS, {"outputs": (3,)}, "no column 3, only 2"),
        (CELLS, {"outputs": (0,)}, "no column 0"),
        (CELLS, {"smoothness": 7}, "no smoothness 7"),
        (CELLS, {"extrapolation": 0}, "no extrapolation 0"),
        (CELLS, {"name": "lost"}, 'table "lost": it has no file'),
    ],
)
def test_bad_tables_are_refused(cells, options, message):
    with pytest.raises(Refused, match=message):
        Table(ONE_INPUT, cells, **options)
