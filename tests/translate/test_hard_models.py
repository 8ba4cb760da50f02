"""Small models of what makes library examples hard. The expected values are from analysis."""

import numpy as np
import pytest
from pytest import approx

import om2rt

QUIRKS = """
model Quirks "What omc's own C gets wrong, or writes in a rare way"
  record Pair
    Real a, b;
  end Pair;
  function total
    input Pair pairs[:];
    output Pair y;
  algorithm
    y := Pair(0, 0);
    for i in 1:size(pairs, 1) loop
      y := Pair(y.a + pairs[i].a, y.b + pairs[i].b);
    end for;
  end total;
  parameter Real k[2] = {2, 3};
  Real sweep = if time < 5 then exp(time) else 1;
  Pair summed = total({Pair(k[i] * sweep, sweep ^ i) for i in 1:2});

  Boolean flags[2] = {time > 0.25, time > 0.55};
  Boolean earlier[2](each start = false, each fixed = true);
  Integer lags(start = 0, fixed = true) "Counts the passes in which pre(flags) is behind";

  Integer pair[2](each start = 0, each fixed = true), old[2](each start = 0, each fixed = true);
  Integer place(start = 1, fixed = true), picked(start = 0, fixed = true);

  Integer counter(start = 0);
  Boolean started(start = false);
algorithm
  earlier := pre(flags);
  when {flags[1] and not earlier[1], flags[2] and not earlier[2]} then
    lags := lags + 1;
  end when;
algorithm
  when sample(0.1, 0.5) then
    pair := pre(pair) + {1, 20};
    old := pre(pair);
  end when;
equation
  when sample(0.6, 1) then
    picked = pre(pair[place]);
    place = pre(place) + 1;
  end when;
  when Clock(0.1) then
    if previous(started) then
      counter = previous(counter) + 10;
      started = previous(started);
    else
      started = previous(counter) >= 2;
      counter = if started then 0 else previous(counter) + 1;
    end if;
  end when;
end Quirks;
"""

SWITCHING = """
model Switching
  Real drive = sin(2 * time);
  Real difference(start = -0.5);
  Real out = max(-1, min(1, 1e4 * difference)) "A Schmitt trigger";

  Real v(start = 1, fixed = true) "A block that comes to rest, and then sticks";
  Real s, a;
  Integer mode(start = 1, fixed = true);
  Boolean forward(start = false, fixed = true), backward(start = false, fixed = true);

  Real phases[3] = {155 * sin(2 * time - 2.0943951023931953 * (i - 1)) for i in 1:3};
  Real along[3] "Along the curves of three ideal diodes";
  Boolean off[3](each start = true);
  Real load;
equation
  difference = 0.5 * out + drive;

  der(v) = a;
  forward = pre(mode) == 0 and (s > 1.2 or pre(forward) and s > 1);
  backward = pre(mode) == 0 and (s < -1.2 or pre(backward) and s < -1);
  a = if pre(mode) == 1 or forward then s - 1.2 elseif pre(mode) == -1 or backward then s + 1.2
    else 0;
  0.1 * a = 0.5 - (if pre(mode) == 1 or forward then 1 elseif pre(mode) == -1 or backward then -1
    else s);
  mode = if (pre(mode) == 1 or forward) and v > 0 then 1
    elseif (pre(mode) == -1 or backward) and v < 0 then -1 else 0;

  for i in 1:3 loop
    off[i] = along[i] < 0;
    phases[i] - load = along[i] * (if off[i] then 1 else 1e-5);
  end for;
  load = 20 * sum(along[i] * (if off[i] then 1e-5 else 1) for i in 1:3);
end Switching;
"""

CHAIN = """
model Chain "One linear loop that is too large for omc to tear"
  constant Integer n = 70;
  parameter Real k = 2;
  Real m[n] = {1 + 0.5 * sin(i * time) for i in 1:n};
  Real a[n], left[n], right[n];
equation
  left[1] = k;
  right[n] = 0;
  for i in 1:n loop
    m[i] * a[i] = left[i] - right[i];
  end for;
  for i in 2:n loop
    left[i] = right[i - 1] - 0.001 * a[i];
    a[i] = 0.999 * a[i - 1] + 1e-4 * left[i];
  end for;
end Chain;
"""

LADDER = """
model Ladder "omc tears it to one unknown"
  parameter Integer n = 30;
  parameter Real R[n] = {1 + 0.1 * k for k in 1:n}, G = 5;
  Real v[n], i[n];
equation
  1 + time - v[1] = R[1] * i[1];
  for k in 2:n loop
    v[k - 1] - v[k] = R[k] * i[k];
    i[k - 1] - i[k] = G * v[k - 1];
  end for;
  i[n] = G * v[n];
end Ladder;
"""

LINKAGE = """
model Linkage "A pivot of its linear loop is zero only because of its nonlinear loop"
  Real angle(start = 0.3, fixed = true);
  Real c(start = 1), s(start = 0.3), z(start = 0.1);
  Real u[3];
equation
  der(angle) = 1;
  c ^ 2 + s ^ 2 + z ^ 2 = 1;
  atan2(s * cos(angle) - c * sin(angle) + z ^ 2, c * cos(angle) + s * sin(angle)) = 0;
  z * (c ^ 2 + s ^ 2) + z ^ 3 = 0;
  [9 * z, c, -s; 2 + s, s, c; 1 + c * s, 1 + z, 3 + s] * u = {1, angle, 2};
  annotation(experiment(StopTime = 6));
end Linkage;
"""

THYRISTOR = """
model Thyristor "It is fired once, in the second of five periods"
  Real s(start = -1), v, i;
  Boolean off(start = true, fixed = true);
  Boolean fire = time > 1.1 and time < 1.2;
  Real charge(start = 0, fixed = true);
equation
  off = s < 0 or pre(off) and not fire;
  v = s * (if off then 1 else 1e-6);
  i = s * (if off then 1e-9 else 1);
  sin(6.283185307179586 * time) = v + 2 * i;
  der(charge) = i;
  annotation(experiment(StopTime = 4.9, Tolerance = 1e-9));
end Thyristor;
"""

TROUBLE = """model Trouble
  parameter Integer kind = 0;
  Real x(start = 1, fixed = true);
  Real gap = if kind == 1 and time >= 0.5 then 0 else 1;
  Real ratio, wild;
  Boolean flip(start = false, fixed = true);
equation
  ratio = x / gap;
  wild = exp(if kind == 2 and time >= 0.5 then 1e3 + x else 0);
  flip = kind == 3 and time >= 0.5 and not pre(flip);
  der(x) = -ratio * wild;
end Trouble;
"""


def test_arrays_of_records_pre_of_an_array_and_a_clocked_if(build_text, each_omc):
    result = build_text(QUIRKS).simulate(stop=0.95)
    assert result["summed.a"] == approx(5 * np.exp(result.time))
    assert result["summed.b"] == approx(np.exp(result.time) + np.exp(2 * result.time))
    assert result["lags"][-1] == 2
    assert [result[name][-1] for name in ("pair[2]", "old[2]", "picked")] == [40, 20, 20]
    assert result["counter"][-1] == 70  # 1, 2, 0, and then seven ticks of ten


@pytest.mark.parametrize("solver", ["dassl", "rk4"])
def test_a_trigger_jumps_a_block_sticks_and_diodes_commute(build_text, solver):
    result = build_text(SWITCHING).simulate(solver=solver, stop=6, interval=0.01)
    phase = (2 * result.time - np.pi / 6) % (2 * np.pi)
    clear = abs(np.sin(phase)) > 1e-2
    assert result["out"][clear] == approx(np.where(phase < np.pi, 1, -1)[clear])
    assert result["v"] == approx(np.maximum(1 - 5 * result.time, 0), abs=1e-6)
    assert -1 not in result["mode"]
    highest = np.max([result[f"phases[{i}]"] for i in (1, 2, 3)], axis=0)
    assert result["load"] == approx(highest, rel=1e-5)


def test_a_relation_that_changes_nothing_is_no_event(build_text):
    result = build_text(THYRISTOR).simulate()
    assert result["charge"][-1] == approx((np.cos(0.2 * np.pi) + 1) / (4 * np.pi), rel=1e-5)
    assert np.unique(result.time[1:][np.diff(result.time) == 0]) == approx([1.1, 1.2, 1.5])


def test_a_large_linear_loop(build_text):
    model, n = build_text(CHAIN), 70
    sim = model.instantiate(solver="euler", step=0.1, parameters={"k": 3})
    sim.advance(0.7)
    same, before = np.eye(n), np.eye(n, k=-1)
    rest = np.diag(np.arange(n) > 0)
    constraints = np.hstack([same - 0.999 * before, -1e-4 * same, 0 * same])
    constraints[0] = np.arange(3 * n) == 3 * n - 1
    matrix = np.vstack(
        [
            np.hstack([0.001 * rest, same, -before]),
            np.hstack([np.diag(1 + 0.5 * np.sin(0.7 * np.arange(1, n + 1))), -same, same]),
            constraints,
        ]
    )
    expected = np.linalg.solve(matrix, 3.0 * (np.arange(3 * n) == 0))
    assert np.concatenate([sim["a"], sim["left"], sim["right"]]) == approx(expected, abs=1e-10)


@pytest.mark.parametrize("n", [9, 30, 150])
def test_a_ladder_does_not_magnify_rounding_errors(build_text, n):
    result = build_text(LADDER, parameters={"n": n}).simulate(stop=1)
    differences = np.eye(n) - np.eye(n, k=-1)
    series = np.diag(1 / (1 + 0.1 * np.arange(1, n + 1)))
    nodal = differences.T @ series @ differences + 5 * np.eye(n)
    found = [result[f"v[{k + 1}]"][-1] for k in range(n)]
    assert found == approx(np.linalg.solve(nodal, 2 * series[0]), abs=1e-12)


def test_a_linkage_turns_all_the_way_round(build_text):
    result = build_text(LINKAGE).simulate(solver="euler", step=1e-3)
    angle = result.time[-1] + 0.3
    c, s = np.cos(angle), np.sin(angle)
    expected = np.linalg.solve([[0, c, -s], [2 + s, s, c], [1 + c * s, 1, 3 + s]], [1, angle, 2])
    assert [result[f"u[{i}]"][-1] for i in (1, 2, 3)] == approx(expected)
    assert result["s"] == approx(np.sin(result.time + 0.3), abs=1e-10)
    assert result.statistics["loop_fallbacks"] < 10


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (1, r"t = 0\.5 s, in the equation for ratio \(.*Model\.mo:8\): division by zero.* gap"),
        (2, r"t = 0\.5 s, in the equation for wild \(.*Model\.mo:[59]\): the result is infinite"),
        (3, r"t = 0\.5 s: .* not settled .* These still change: flip\."),
    ],
)
def test_a_failure_names_its_time_variable_and_line(build_text, kind, message):
    with pytest.raises(om2rt.Error, match=message):
        build_text(TROUBLE).simulate(solver="rk4", parameters={"kind": kind})


@pytest.mark.parametrize("solver", ["rk4", "dassl"])
def test_an_assertion_that_fails_slowly_is_reported_without_chatter(build_text, solver):
    model = build_text("""model Slow
          parameter Real a = 0.1, b = 0.1;
          Real x(start = 1 + 1e-7, fixed = true), y(start = 3, fixed = true);
        equation
          der(x) = -2e-7;
          der(y) = 1e-9;
          assert(a*x + y*y - b - 9 > 0, "gone", AssertionLevel.warning);
        end Slow;""")
    for a in np.linspace(0.1, 0.9, 17):
        with pytest.warns(om2rt.ModelWarning, match="gone") as said:
            result = model.simulate(solver=solver, parameters={"a": a, "b": a})
        assert len(said) == 1 and result.statistics["events"] <= 3
