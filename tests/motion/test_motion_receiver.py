"""The example receiver's decisions, without a clock."""

import argparse
import runpy

import numpy as np
import pytest
from motions import OFF, ON
from rigs import EXAMPLES

RECEIVER = runpy.run_path(str(EXAMPLES / "motion" / "receiver.py"))


@pytest.fixture
def deck():
    """It follows a host whose legs rest at 1 m."""
    options = argparse.Namespace(timeout=0.1, return_time=2, speed=0.6, stroke=0.4)
    made = RECEIVER["Platform"](options)
    made.moves = []
    made.drive = lambda legs: made.moves.append(legs[0])
    give(made, 0, 1, OFF)
    return made


def give(deck, counter, length, state=ON, host="first"):
    deck.take(RECEIVER["Packet"](state, counter, 0.004, [length] * 6), host)


def test_a_second_host_is_not_followed(deck):
    give(deck, 1000, 1.15, host="second")
    give(deck, 1, 1.002)
    assert deck.moves == [1, 1.002] and deck.mode == "following"


def test_a_leap_of_the_counter_allows_no_leap_of_the_legs(deck):
    give(deck, 1000, 1.15)
    assert deck.moves == [1] and deck.mode == "returning"


def test_the_legs_stay_within_their_stroke(deck):
    for counter in range(1, 120):
        give(deck, counter, 1 + 0.0021 * counter)
    while deck.mode == "returning":
        deck.move_toward_rest()
    assert 1.19 < max(deck.moves) <= 1.2 and deck.moves[-1] == 1
    assert abs(np.diff(deck.moves)).max() < 0.6 * RECEIVER["TICK"]
