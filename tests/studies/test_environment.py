"""A model as a Gymnasium environment."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from oscillator import motion

import om2rt


@pytest.mark.filterwarnings("ignore::UserWarning")  # of unbounded observations
def test_gymnasium_accepts_it(spring):
    env = om2rt.environment(spring, reward="-x ^ 2", randomize={"k": (1, 2), "x": "normal(0, 1)"})
    check_env(env, skip_render_check=True)
    assert env.action_space == gymnasium.spaces.Box(-2, 2, (1,))
    assert (env.action_names, sorted(env.observation_names)) == (["u"], ["v", "x"])
    first, again, other = (env.reset(seed=seed)[1]["parameters"] for seed in (1, 1, 2))
    assert first == again != other and env.instance["k"] == other["k"]


def test_an_episode_follows_the_model(spring):
    env = om2rt.environment(spring, observations="x", reward="x - u", period="100ms", solver="rk4")
    for _ in range(2):
        env.reset()
        for count in range(1, 21):
            observation, reward, terminated, truncated, info = env.step([5])  # which is cut to 2
            expected = 2 - motion(count / 10)[0]
            assert (observation[0], reward) == pytest.approx((expected, expected - 2))
            assert (terminated, truncated) == (False, count == 20)
        assert info["time"] == pytest.approx(2)


def test_ways_in_which_an_episode_ends(spring):
    def last(parameters, **keywords):
        env = om2rt.environment(spring, actions={"c": (0, 1)}, period=0.1, **keywords)
        env.reset(options={"parameters": parameters})
        while not any((step := env.step(np.zeros(1)))[2:4]):
            pass
        return env, step

    assert last({}, terminate="x < 0")[1][2:] == (True, False, {"time": pytest.approx(1.6)})
    assert last({"finish": 0.55}, reward=lambda sim: sim.time)[1][1:3] == (
        pytest.approx(0.55),
        True,
    )
    env, step = last({"limit": 0.55})
    assert step[2:4] == (False, True) and "too late" in step[4]["failure"]
    with pytest.raises(om2rt.Error, match="Call reset"):
        env.step([0])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"actions": "other"}, "cannot be set"),
        ({"reward": "rms(x)"}, "reward: Column 1"),
        ({"period": 0.015, "step": 0.01}, "whole number of steps"),
    ],
)
def test_refusals(spring, keywords, message):
    with pytest.raises(om2rt.Error, match=message):
        om2rt.environment(spring, **keywords)
