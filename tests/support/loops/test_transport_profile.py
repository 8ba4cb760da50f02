"""spatialDistribution(), driven as an instance drives it, against exact solutions."""

from collections import deque

import numpy as np
import pytest
from loop_library import EVENT, INITIAL, Fault, Transport


@pytest.mark.parametrize("origin", [0, -7.5])
@pytest.mark.parametrize("positive", [True, False])
def test_the_initial_profile_leaves_along_straight_lines(positive, origin):
    points, values = [0, 0.1, 0.3, 0.6, 1], [0, 1, 9, 36, 100]
    p = Transport(points, values)
    assert p.out(origin, positive, INITIAL) == 100 * positive
    p.end_event(origin, positive, 100 * (not positive))
    for gone in np.linspace(0, 1, 42):
        x, y = (origin + gone, 1 - gone) if positive else (origin - gone, gone)
        assert p.out(x, positive) == pytest.approx(np.interp(y, points, values), abs=1e-12)
        p.store(x, positive, 100 * (not positive))


def test_the_inlet_gives_back_what_enters_and_the_default_profile_is_zero():
    p = Transport()
    assert p.ends(0, True, 3, 4) == [3, 0]
    assert p.ends(0, False, 3, 4) == [0, 4]
    p.end_event(0, True, 3)
    assert p.ends(0.5, True, 5, 4) == [5, 0]
    assert p.margin(0.25) == 0.75


def test_a_smooth_wave_keeps_its_shape_however_often_the_flow_turns():
    """Both inlets continue one wave that moves with the contents."""

    def wave(y, x):
        return np.sin(2 * (y - x))

    points = np.linspace(0, 1, 4001)
    p, x, positive = Transport(points, wave(points, 0)), 0.0, True
    p.end_event(x, positive, wave(0, x))
    random = np.random.default_rng(0)
    for _ in range(60):
        for step in random.uniform(0.001, 0.01, random.integers(4, 400)):
            x += step if positive else -step
            assert p.out(x, positive, EVENT) == pytest.approx(wave(positive, x), abs=6e-5)
            (p.store if p.margin(x) >= 0 else p.end_event)(x, positive, wave(not positive, x))
        positive = not positive
        p.end_event(x, positive, wave(not positive, x))


@pytest.mark.parametrize("seed", range(30))
def test_plugs_leave_as_from_a_queue_and_each_jump_is_an_event(seed):
    random = np.random.default_rng(seed)
    cells = 16
    queue = deque([1] * 4 + [2] * 12)
    p, x, positive, value = Transport([0, 0.25, 0.25, 1], [1, 1, 2, 2]), 0.0, True, 1
    p.end_event(x, positive, value)
    for _ in range(300):
        leaving, move = (queue[-1], 1 / cells) if positive else (queue[0], -1 / cells)
        assert p.margin(x + move) >= 0
        assert p.out(x + move / 2, positive) == p.out(x + move, positive) == leaving
        x += move
        queue.rotate(1 if positive else -1)
        queue[0 if positive else -1] = value
        p.store(x, positive, value)

        jumps = (queue[-1] if positive else queue[0]) != leaving
        assert (p.margin(x + move / 2) < 0) == jumps
        assert p.out(x + move / 2, positive) == leaving
        turns, changes = random.random(2) < [0.06, 0.2]
        if jumps or turns or changes:
            positive, value = bool(positive ^ turns), random.integers(5) if changes else value
            assert p.out(x, positive, EVENT) == (queue[-1] if positive else queue[0])
            p.end_event(x, positive, value)


@pytest.mark.parametrize("seed", range(30))
def test_the_indicator_is_never_negative_after_an_event(seed):
    random = np.random.default_rng(seed)
    p, x, positive = Transport([0, 0, 0.5, 0.5, 0.5, 1, 1], [1, 2, 3, 4, 5, 6, 7]), 0.3, True
    for _ in range(400):
        ahead = random.choice([0, 1e-16, -1e-9, 1e-9, 0.01, 0.3, 1, 2.5])
        x += ahead if positive else -ahead
        assert abs(p.ends(x, positive, 1, 1)[positive]) <= 28
        if random.random() < 0.7:
            p.store(x, positive, random.uniform(0, 7))
        positive ^= bool(random.random() < 0.3)
        p.end_event(x, positive, random.uniform(0, 7))
        assert p.margin(x) >= 0


def test_standing_still_with_noise_in_x_lets_nothing_in_or_out():
    p = Transport([0, 1], [10, 20])
    p.end_event(0, True, 10)
    for k, x in enumerate(np.random.default_rng(0).normal(0, 1e-9, 20000)):
        p.store(x, True, k)
        assert p.margin(x) > 0.9
    assert p.out(0, True) == pytest.approx(20)
    assert p.out(0.5, True) == pytest.approx(15)


def test_a_turn_without_an_event():
    p = Transport([0, 1], [0, 0])
    for x in np.linspace(0, 0.5, 6):
        p.store(x, True, x)
    assert p.out(0.45, False) == pytest.approx(0.45)
    p.store(0.45, False, 0)
    assert p.out(0.25, False) == pytest.approx(0.25)


def test_one_step_that_flushes_the_pipe_uses_the_present_value():
    p = Transport([0, 1], [1, 1])
    p.end_event(0, True, 1)
    assert p.ends(4, True, in0=5) == [5, 4]


def test_more_points_than_fit_are_thinned_with_little_loss():
    p = Transport()
    for x in np.arange(0, 2.2, 2e-5):
        if x > 1.01:
            assert abs(p.out(x, True) - np.sin(20 * (x - 1))) < 1e-6
        p.store(x, True, np.sin(20 * x))
    p.end_event(x, False, 0)
    for back in np.linspace(x, x - 0.99, 100):
        assert p.out(back, False) == pytest.approx(np.sin(20 * back), abs=1e-6)


def test_starting_again_forgets_the_run():
    p = Transport()
    p.end_event(3, False, 1)
    p.start([0, 1], [5, 7])
    p.end_event(9, True, 5)
    assert (p.out(9.5, True), p.margin(9.5)) == (6, 1)


@pytest.mark.parametrize(
    ("points", "values", "words"),
    [
        ([0], [0], "has 1 initialPoints"),
        (np.linspace(0, 1, 4097), np.zeros(4097), "from 2 to 4096"),
        ([0, 2], [0, 0], "from 0 to 2"),
        ([0.1, 1], [0, 0], "from 0.1 to 1"),
        ([0, 0.6, 0.4, 1], [0] * 4, r"initialPoints\[3\] is 0.4, after 0.6"),
        ([0, np.nan, 1], [0] * 3, r"initialPoints\[2\] is nan"),
        ([0, 1], [0, np.inf], r"initialValues\[2\] is inf"),
    ],
)
def test_a_bad_profile_is_named(points, values, words):
    with pytest.raises(Fault, match=words):
        Transport(points, values)


@pytest.mark.parametrize(
    ("x", "value", "words"),
    [
        (1, np.nan, "in0 of spatialDistribution"),
        (np.nan, 0, "x of spatialDistribution"),
        (1e17, 0, "divided by the length"),
        (-0.5, 0, "fallen to -0.5 while positiveVelocity is true"),
    ],
)
def test_bad_arguments_are_named_and_change_nothing(x, value, words):
    p = Transport()
    p.store(0, True, 0)
    before = p.block.tobytes()
    with pytest.raises(Fault, match=words):
        p.store(x, True, value)
    assert p.block.tobytes() == before
