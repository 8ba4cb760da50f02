"""The comparison that the language tests rest on must notice each kind of difference."""

import numpy as np
import pytest
from omc_simulation import OmcFailed, Signals, differences, simulate_with_omc


def stepped(at=0.35, height=1.0, stop=1.0, name="y"):
    """A ramp with a step, on a grid of 0.1."""
    grid = np.arange(0, stop + 0.01, 0.1)
    time = np.concatenate([grid[grid < at], [at, at], grid[grid > at]])
    return Signals(time, {name: time + height * (np.arange(len(time)) > (grid < at).sum())})


def test_an_event_may_move_by_the_error_of_locating_it():
    assert differences(stepped(at=0.35 + 1e-8), stepped()) == []


@pytest.mark.parametrize(
    ("ours", "words"),
    [
        (stepped(at=0.3501), "y should jump from 0.35 to 1.35 at t = 0.35"),
        (stepped(at=0.3499), "y wrongly jumps"),
        (stepped(height=1.0001), "y is 1.3501, not 1.35, at t = 0.35"),
        (stepped(height=np.nan), "y is nan"),
        (stepped(stop=0.9), "the run ends at 0.9"),
        (stepped(name="z"), "y is missing"),
    ],
)
def test_a_difference_is_named(ours, words):
    assert words in differences(ours, stepped())[0]


def test_only_the_times_at_which_the_reference_is_wrong_are_left_out():
    assert differences(stepped(at=0.36), stepped(), wrong={"y": (0.35, 0.36)}) == []
    assert "t = 0.36" in differences(stepped(at=0.36), stepped(), wrong={"y": (0, 0.355)})[0]


def test_omc_gives_the_exact_solution_with_a_changed_parameter(source_file):
    text = "model D parameter Real k = 1; Real x(start = 1); equation der(x) = -k * x; end D;"
    result = simulate_with_omc(source_file(text), "D", parameters={"k": 3})
    np.testing.assert_allclose(result.values["x"], np.exp(-3 * result.time), atol=1e-7)


def test_a_model_that_omc_rejects_is_no_reference(source_file):
    with pytest.raises(OmcFailed, match="under-determined"):
        simulate_with_omc(source_file("model U Real x, y; equation x = y; end U;"), "U")
