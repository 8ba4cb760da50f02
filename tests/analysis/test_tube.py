from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from om2rt._analysis.tube import Tube

TIME = np.linspace(0, 10, 5001)


def slow_distances(time, values, points):
    """The definition, point by point."""
    rows = list(dict(zip(time, values, strict=False)).items())
    kept = [value for _, value in rows]
    width = 0.002 * (time[-1] - time[0])
    height = 0.002 * max(max(kept) - min(kept), *map(abs, kept), 0.001)

    def curve(t):
        for (t0, v0), (t1, v1) in pairwise(rows):
            if t0 <= t <= t1:
                return v0 + (v1 - v0) * (t - t0) / (t1 - t0)
        return kept[0] if t < time[0] else kept[-1]

    for t, value in points:
        near = [v for s, v in rows if t - width <= s <= t + width]
        near += [curve(t - width), curve(t + width)]
        yield max(min(near) - value, value - max(near), 0) / height


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(
        st.tuples(st.sampled_from([0, 0.001, 0.01, 0.1, 20]), st.floats(-100, 100)),
        min_size=1,
        max_size=60,
    ),
    st.lists(st.tuples(st.integers(0, 59), st.floats(-0.2, 0.2), st.floats(-120, 120)), min_size=1),
)
def test_against_the_plain_definition(rows, probes):
    time = np.cumsum([gap for gap, _ in rows])
    values = np.array([value for _, value in rows])
    points = [(time[row % len(time)] + shift, value) for row, shift, value in probes]
    fast = Tube(time, values).distances(*np.array(points).T)
    assert fast == pytest.approx(list(slow_distances(time, values, points)), abs=1e-5)


@pytest.mark.parametrize(("level", "height"), [(100, 0.2), (0, 2e-6), (-1, 0.002)])
def test_the_height(level, height):
    tube = Tube(TIME, np.full(len(TIME), float(level)))
    assert tube.miss(TIME, np.full(len(TIME), level + 0.99 * height)) is None
    miss = tube.miss(TIME, np.full(len(TIME), level - 1.01 * height))
    assert (miss.distance, miss.share) == (pytest.approx(1.01), 1)


def test_a_jump_may_move_by_the_width():
    tube = Tube(TIME, 1.0 * (TIME > 5))
    assert tube.miss(TIME, 1.0 * (TIME > 5.017)) is None
    assert tube.miss(TIME, 1.0 * (TIME > 5.031)).first_time == pytest.approx(5.022)


def test_only_the_last_row_of_a_time_counts():
    tube = Tube(np.array([0.0, 1, 1, 2]), np.array([1.0, 50, 1, 1]))
    assert tube.miss(np.array([0.0, 1, 1, 2]), np.array([1.0, -9, 1, 1])) is None
    assert tube.miss(np.array([0.0, 1, 1, 2]), np.array([1.0, 1, 50, 1])).worst_time == 1


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_what_is_not_finite_is_outside(bad):
    assert Tube(TIME, TIME).miss(np.array([1.0, 2]), np.array([1, bad])).worst_time == 2
