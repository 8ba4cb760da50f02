"""The time table's events, and its values on either side of them."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stand_ins import (
    ALWAYS,
    AT_JUMPS,
    CLOSED,
    CONSTANT,
    LINEAR,
    NEVER,
    NO_EVENTS,
    ONE_INPUT,
    PERIODIC,
    SMOOTH,
    TIME,
    Refused,
    Table,
)

JUMP = [[0, 0], [1, 2], [1, 5], [2, 4], [4, 8]]


def events(table, t=0.0, scale=1.0):
    """Ask for each event at the time of the one before, as the block does."""
    while (scaled := table.next_event(t / scale)) < NEVER:
        t = scaled * scale
        yield t


@pytest.mark.parametrize(
    ("smoothness", "mode", "expected"),
    [
        (LINEAR, ALWAYS, [1, 2, 4]),
        (LINEAR, AT_JUMPS, [1, 4]),
        (LINEAR, NO_EVENTS, [4]),
        (CONSTANT, NO_EVENTS, [1, 2, 4]),
    ],
)
def test_modes_of_events(smoothness, mode, expected):
    assert list(events(Table(TIME, JUMP, smoothness, events=mode))) == expected
    periodic = events(Table(TIME, JUMP, smoothness, PERIODIC, events=mode))
    laps = [t + 4 * lap for lap in range(3) for t in expected]
    assert list(itertools.islice(periodic, len(laps))) == laps


@pytest.mark.parametrize("smoothness", SMOOTH)
def test_a_spline_has_events_only_at_its_ends_and_no_jumps(smoothness):
    cells = [[1, 0], [2, 3], [3, 1], [5, 2]]
    table, curve = Table(TIME, cells, smoothness, shift=2), Table(ONE_INPUT, cells, smoothness)
    assert list(events(table)) == [3, 7]
    for t, order in itertools.product((1, 3.5, 6, 9), range(3)):
        assert table(t, NEVER, NEVER, 3, 5, order=order) == curve(t - 2, 3, 5, order=order)
    with pytest.raises(Refused, match="must rise"):
        Table(TIME, JUMP, smoothness)


def test_a_jump_is_taken_only_once_its_event_is_handled():
    table = Table(TIME, JUMP)
    assert table.limits() == [(0, 4)]
    assert [table(1, 1, 1), table(1, 1, 1, 1, order=1)] == [2, 2]
    assert [table(1, 2, 1), table(1, 2, 1, 1, order=1)] == [5, -1]
    assert [table(1.5, 2, 2), table(6, NEVER, NEVER)] == [4.5, 12]


def test_the_output_is_zero_before_the_start():
    table = Table(TIME, JUMP, start=2.5, shift=1)
    assert list(events(table)) == [2.5, 3, 5]
    assert [table(2, 2.5, 2.5), table(2.5, 2.5, 2.5), table(2.5, 3, 2.5)] == [0, 0, 4.5]
    assert table(2, 2.5, 2.5, 1, order=1) == 0


def test_without_extrapolation_the_last_time_is_still_inside():
    table = Table(TIME, JUMP, LINEAR, CLOSED)
    assert table(4, NEVER, 4) == 8
    with pytest.raises(Refused, match=r"time = 4\.001 is outside the table"):
        table(4.001, NEVER, NEVER)


def test_a_period_of_zero_is_refused():
    with pytest.raises(Refused, match="its period is 0"):
        Table(TIME, [[1, 0], [1, 1]], LINEAR, PERIODIC)


@given(
    widths=st.lists(st.integers(1, 999), min_size=1, max_size=5),
    shift=st.integers(-999, 999),
    scale=st.sampled_from([1, 3600, 1e-3, 0.7]),
    lap=st.sampled_from([0, 7, 10**6]),
)
def test_rounding_neither_loses_nor_repeats_an_event(widths, shift, scale, lap):
    x, shift, count = np.cumsum([0, *widths]) / 1000, shift / 100, len(widths)
    table = Table(TIME, np.c_[x, range(count + 1)], CONSTANT, PERIODIC, start=-99, shift=shift)
    times = list(itertools.islice(events(table, (shift + lap * x[-1]) * scale, scale), 3 * count))
    exact = [(shift + (lap + k) * x[-1] + point) * scale for k in range(3) for point in x[1:]]
    assert times == pytest.approx(exact, rel=1e-14, abs=1e-13 * scale)
    due = table.next_event(shift + lap * x[-1])
    for k, t in enumerate(times):
        assert table(t / scale, due, due) == k % count
        due, previous = table.next_event(t / scale), due
        assert table(t / scale, due, previous) == (k + 1) % count
