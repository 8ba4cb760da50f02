"""delay(), driven as an instance drives it, against the signals that went in."""

import numpy as np
import pytest
from loop_library import EVENT, Delay, Fault


def worst_error(signal, times, delay):
    d, worst = Delay(delay), 0
    for t in times:
        if t > delay + 0.2:
            worst = max(worst, abs(d.value(t, signal(t)) - signal(t - delay)))
        d.store(t, signal(t))
    return worst


def test_it_gives_the_first_value_until_the_delay_has_passed():
    d = Delay(1)
    assert d.value(5, 3.0) == 3
    for t in np.linspace(5, 6, 11):
        d.store(t, t)
        assert d.value(t) == 5


def test_a_smooth_signal_converges_with_order_four():
    def error(count):
        steps = np.random.default_rng(0).uniform(0.5, 1.5, count)
        return worst_error(np.exp, 2 * steps.cumsum() / steps.sum(), 0.7)

    assert error(400) < 1e-9
    assert error(100) / error(400) > 4**3.5


def test_a_corner_that_nobody_announced_gives_no_overshoot():
    d = Delay(10)
    for t in range(10):
        d.store(t, np.clip(t - 3.3, 0, 2))
    values = [d.value(t) for t in np.linspace(10, 19, 500)]
    assert (min(values), max(values)) == (0, 2)
    assert (np.diff(values) >= 0).all()


def test_noise_between_points_that_all_but_coincide_stays_small():
    d = Delay(10)
    for t, noise in [(0, 1e-9), (1e-12, -1e-9), (2e-12, -2e-9), (1, 1e-9)]:
        d.store(t, noise)
    assert abs(d.value(10.5)) < 1e-8


def test_a_step_longer_than_the_delay_uses_the_present_value():
    d = Delay(0.25)
    d.store(0, 1)
    assert d.value(1, 5) == 4


def test_no_delay_is_the_signal_itself():
    d = Delay(0)
    d.event(0, 1, 2)
    assert d.next_event == np.inf
    assert d.value(1, 5) == 5


@pytest.mark.parametrize("seed", range(20))
def test_each_jump_comes_out_as_an_event_with_both_its_sides(seed):
    random = np.random.default_rng(seed)
    start, delay = random.choice([0, -3, 1e6]), random.uniform(0.01, 3)
    jumps = start + np.sort(random.uniform(0, 5, 30))
    d, t, level, seen = Delay(delay), start, 0, []
    d.event(t, 0, 0)
    while t < start + 9:
        coming = jumps[level] if level < len(jumps) else np.inf
        t = min(t + random.uniform(0, delay), coming, d.next_event)
        assert d.value(t, level) == len(seen)
        if t == d.next_event:
            assert d.value(t + 1e-3, level) == len(seen)  # a solver may look beyond the event
            seen.append(t)
            assert d.value(t, level, EVENT) == len(seen)
        if t in (coming, d.next_event):
            d.event(t, level, level + (t == coming))
            level += int(t == coming)
        else:
            d.store(t, level)
    assert seen == (jumps + delay).tolist()


def test_rounding_and_a_value_that_is_taken_back_are_no_jumps():
    d = Delay(1)
    d.event(0, 0.3, 0.1 + 0.2)
    d.event(0.5, 0.3, 7)
    assert d.next_event == 1.5
    d.event(0.5, 7, 0.3)
    assert d.next_event == np.inf


def test_a_delay_time_that_varies():
    d = Delay(1, longest=2)
    for t in np.arange(0, 10, 0.01):
        d.delay = 1 + 0.9 * np.sin(3 * t)
        d.store(t, t * t)
        assert d.value(t, t * t) == pytest.approx(max(t - d.delay, 0) ** 2, abs=1e-4)


def test_more_points_than_fit_are_thinned_with_little_loss():
    assert worst_error(lambda t: np.sin(20 * t), np.arange(0, 2.5, 2e-5), 1) < 1e-6


def test_thinning_keeps_the_jumps():
    d, jumps = Delay(10), []
    for i in range(30000):
        t, level = i * 1e-4, len(jumps) % 2
        d.store(t, np.sin(t) + level)
        if i % 1000 == 500:
            d.event(t, np.sin(t) + level, np.sin(t) + 1 - level)
            jumps.append(t)
    for k, t in enumerate(jumps):
        assert d.next_event == t + 10
        assert d.value(t + 10) == pytest.approx(np.sin(t) + k % 2, abs=1e-14)
        d.event(t + 10, 0, 0)
    assert not d.notes()


def test_more_jumps_than_fit_give_one_warning():
    d = Delay(1e5)
    for t in range(10000):
        d.event(t, t % 2, 1 - t % 2)
    (note,) = d.notes()
    assert "3582 jumps" in note
    assert all(0 <= d.value(1e5 + t, phase=EVENT) <= 1 for t in range(0, 10000, 7))


def test_looking_changes_nothing():
    d = Delay(1)
    for t in np.linspace(0, 2, 50):
        d.event(t, t, -t)
    before = d.block.tobytes()
    assert np.isfinite([d.value(t, 0) for t in np.linspace(0, 5, 50)]).all()
    assert d.block.tobytes() == before


@pytest.mark.parametrize(
    ("delay", "value", "words"),
    [
        (-1, 0, "zero or more"),
        (np.nan, 0, "zero or more"),
        (3, 0, "Raise delayMax"),
        (1, np.inf, "signal to delay is inf"),
    ],
)
def test_bad_arguments_are_named(delay, value, words):
    with pytest.raises(Fault, match=words):
        Delay(delay, longest=2).store(0, value)
