"""Loops, delay and spatialDistribution in built models, against analysis."""

import numpy as np
import pytest
from scipy.special import wrightomega

import om2rt

LOOPS = """
model Loops
  function friction "Opaque, so the loop that calls it has no Jacobian"
    input Real x;
    output Real y;
  algorithm
    assert(x > 0, "x is not positive");
    y := log(x) + x;
  end friction;
  parameter Real gap = 0, floor = -1;
  Real supply = 10 * sin(6 * time);
  Real v "across a diode", i;
  Real x(start = 50);
  Real a, b, c "They depend on each other, and are not unique";
  Real root(start = -1, min = 0);
  Real fold(start = 1);
equation
  i = 1e-14 * (exp(v / 0.025) - 1);
  supply = v + 100 * i;
  friction(x) = -8 * time;
  (1 + time) * (a + 2 * b) = 3 * (1 + time);
  (2 + time) * (a + 2 * b) + (1 + sin(time)) * c = 3 * (2 + time) + gap;
  (3 + time) * (a + 2 * b) + (2 + cos(time)) * c = 3 * (3 + time);
  root ^ 6 + root ^ 2 = (2 + time) ^ 6 + (2 + time) ^ 2;
  fold ^ 6 + fold ^ 2 = -floor - time / 2;
end Loops;
"""
LAGS = """
model Lags
  Real y(start = 1, fixed = true);
  Real late = delay(if time < 0.25 then 0 else 3, 0.5);
  Real area(start = 0, fixed = true);
equation
  der(y) = -delay(y, 1);
  der(area) = late;
end Lags;
"""
PIPE = """
model Pipe
  Real v = if time < 1.5 then 1 else -2;
  Real x(start = 3, fixed = true), out0, out1;
  Real left(start = 0, fixed = true) "What has left at end 1";
equation
  der(x) = v;
  (out0, out1) = spatialDistribution(time, 9, x, v >= 0, {0, 0.5, 0.5, 1}, {2, 2, 5, 5});
  der(left) = if v >= 0 then out1 else 0;
end Pipe;
"""
each_solver = pytest.mark.parametrize("solver", ["rk4", "dassl", "cvode"])


def test_hard_loops_follow_their_solutions(build_text):
    result = build_text(LOOPS).simulate()
    t, supply = result.time, result["supply"] + 1e-12
    diode = supply - 0.025 * wrightomega(np.log(1e-12 / 0.025) + supply / 0.025)
    assert result["v"] == pytest.approx(diode, abs=1e-9)
    assert result["x"] == pytest.approx(wrightomega(-8 * t), rel=1e-7)
    assert result["a"] + 2 * result["b"] == pytest.approx(3)
    assert result["c"] == pytest.approx(0, abs=1e-9)
    assert result["root"] == pytest.approx(2 + t, rel=1e-11)


def test_loops_without_a_solution_name_the_time_and_the_line(build_text):
    with pytest.raises(om2rt.Error, match=r"t = 0 s.*Model\.mo:\d+.*contradict"):
        build_text(LOOPS).simulate(parameters={"gap": 1})
    with pytest.raises(om2rt.Error, match=r"t = 0\.[45].*Model\.mo:25.*no solution .* fold"):
        build_text(LOOPS).simulate(parameters={"floor": -0.25})


@each_solver
def test_a_delay_differential_equation_and_a_delayed_jump(build_text, solver):
    result = build_text(LAGS).simulate(stop=3, solver=solver, tolerance=1e-9)
    t = result.time
    exact = 1 - t + np.maximum(t - 1, 0) ** 2 / 2 - np.maximum(t - 2, 0) ** 3 / 6
    assert result["y"] == pytest.approx(exact, abs=1e-6)
    assert result["area"] == pytest.approx(3 * np.maximum(t - 0.75, 0), abs=1e-8)


@each_solver
def test_a_pipe_whose_flow_turns(build_text, solver):
    result = build_text(PIPE).simulate(stop=2.5, solver=solver, tolerance=1e-9)
    ahead, back = [0.25, 0.75, 1.1, 1.4], [1.6, 1.9, 2.1, 2.4]
    assert np.interp(ahead, result.time, result["out1"]) == pytest.approx([5, 2, 0.1, 0.4])
    assert np.interp(back, result.time, result["out0"]) == pytest.approx([1.3, 0.7, 9, 9])
    assert result["left"][-1] == pytest.approx(2.5 + 1 + 0.125, abs=1e-7)


def test_a_delay_cannot_be_tuned_to_reach_behind_its_history(build_text):
    text = """model Tuned parameter Real lag = 0.2, roomy = 0.2;
      Real short = delay(time, lag), long = delay(time, roomy, 1); end Tuned;"""
    sim = build_text(text).instantiate(solver="rk4", step=0.01)
    sim.advance(1.02)
    with pytest.raises(om2rt.Error, match="constant delayMax"):
        sim["lag"] = 0.8
    sim.update({"lag": 0.1, "roomy": 0.8})
    sim.advance(0.1)
    assert [sim["short"], sim["long"]] == pytest.approx([1.02, 0.32])
