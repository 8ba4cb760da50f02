"""Steady states, steady motions, and what follows from them, against analysis."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg

import om2rt

YARD = """
model Yard "Several small systems side by side"
  parameter Real area = 0.5;
  parameter Real drag = 0.4;
  input Real inflow(start = 1), thrust(start = 10), gust(start = 0);
  output Real level(start = 1, fixed = true);
  Real outflow = area * sqrt(level);
  Real p(start = 0, fixed = true) "Its nominal value is far too small";
  Real height(start = 2, fixed = true), fall(start = 0, fixed = true) "Above a stiff floor";
  Real place(start = 3, fixed = true), speed(start = 1, fixed = true);
  Real sway(start = 0.1, fixed = true), rate(start = 0, fixed = true) "Flutters above a speed of 5";
  Real big(start = 7, fixed = true), small(start = 1, fixed = true) "They share some water";
  Real phi(unit = "rad", start = 1.4, fixed = true), w(start = 0, fixed = true) "A pendulum";
  Real warm(start = 300, fixed = true), cold(start = 290, fixed = true) "Mixed only by that flow";
  Real cup(start = 2, fixed = true), bowl(start = 1, fixed = true) "One drains into the other";
equation
  der(cold) = tanh(big - small) * (warm - cold) / small;
  der(warm) = 1e-3 * (big - small) ^ 2;
  der(cup) = -30 * cup - cup ^ 3;
  der(bowl) = -2 * der(cup);
  der(phi) = w;
  der(w) = -9.81 * sin(phi) - 0.1 * w;
  4 * der(big) = tanh(small - big);
  der(small) = tanh(big - small);
  der(level) = inflow - outflow;
  der(p) = 1e9 * inflow - 50 * p;
  der(height) = fall;
  der(fall) = -9.81 + (if height < 0 then -1e4 * height - 50 * fall else 0);
  der(place) = speed;
  der(speed) = thrust - drag * speed ^ 2 + gust;
  der(sway) = rate;
  der(rate) = (speed - 5) * rate - (64 - speed ^ 2) * sway;
end Yard;
"""


@pytest.fixture(scope="module")
def yard(build_text):
    return build_text(YARD)


def test_a_steady_motion_across_a_contact(yard):
    sim = yard.instantiate(solver="rosenbrock", step=1e-3)
    found = sim.trim(drift="place")
    expected = {"level": 4, "p": 2e7, "height": -9.81e-4, "place": 3, "speed": 5}
    expected |= {"big": 29 / 5, "small": 29 / 5, "warm": 300, "cold": 290, "bowl": 5}
    assert found == pytest.approx({**dict.fromkeys(found, 0), **expected}, rel=1e-10, abs=1e-12)
    assert sim.time == 0
    sim.advance(1)
    assert {name: sim[name] for name in expected} == pytest.approx(expected | {"place": 8})


@pytest.mark.parametrize(
    ("start", "expected"), [(1.4, 0), (-1.2, 0), (1.9, math.pi), (7, math.tau)]
)
def test_the_nearest_steady_state_is_found_even_if_unstable(yard, start, expected):
    sim = yard.instantiate(parameters={"phi": start, "height": -1e-3})
    assert sim.trim(drift="place")["phi"] == pytest.approx(expected)


def test_free_inputs_and_parameters_meet_targets(yard):
    sim = yard.instantiate()
    sim.advance(0.1)
    speed = sim["speed"]
    free, targets = ["thrust", "area", "inflow"], {"outflow": 3, "level": 9}
    found = sim.trim(free=free, targets=targets, hold="speed", drift="pl*")
    assert [found[name] for name in free] == pytest.approx([0.4 * speed**2, 1, 3], rel=1e-10)
    assert (sim["area"], sim["speed"]) == (found["area"], speed)


def test_a_failed_trim_names_the_state_and_changes_nothing(yard):
    sim, plain = yard.instantiate(), yard.instantiate()
    with pytest.raises(om2rt.Error, match=r"No steady state.*der\((place|speed)\) stays at"):
        sim.trim()
    for each in (sim, plain):
        each.advance(1)
    assert [sim[name] for name in ("height", "level")] == [plain["height"], plain["level"]]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"hold": "outflow"}, "not a state"),
        ({"free": "level"}, "only an input can"),
        ({"targets": {"levle": 1}}, "Did you mean level"),
        ({"targets": {"level": "high"}}, "a finite number"),
    ],
)
def test_refusals(yard, keywords, message):
    with pytest.raises(om2rt.Error, match=message):
        yard.instantiate().trim(**keywords)


def test_a_root_locus_over_a_held_speed_finds_the_flutter(yard):
    trim = {"free": "thrust", "drift": "place"}
    near = {"height": -1e-3, "phi": 0, "small": 7, "cup": 0, "level": 4}
    locus = om2rt.root_locus(yard, "speed", np.linspace(1, 7, 18), trim=trim, parameters=near)
    (flutter,) = locus.crossings
    assert (flutter.value, flutter.frequency, flutter.grows) == (
        pytest.approx(5, abs=1e-9),
        pytest.approx(math.sqrt(39) / math.tau, rel=1e-5),
        True,
    )
    assert [m.operating_point["thrust"] for m in locus.models] == pytest.approx(
        0.4 * locus.values**2
    )
    drag = np.abs(locus.eigenvalues[0] + 0.8).argmin()
    assert locus.eigenvalues[:, drag] == pytest.approx(-0.8 * locus.values)


def test_the_command_varies_a_target_and_leaves_out_what_fails(cli, yard):
    words = ["--target", "outflow=1", "--free", "inflow", "--drift", "place", "--json"]
    ran = cli("linearize", yard.path, *words, "--vary", "outflow=-1,1,2")
    levels = [point["operating_point"]["level"] for point in ran.json["locus"]]
    assert levels == pytest.approx([4, 16])
    assert "1 of the values are left out. At outflow = -1: No steady state" in ran.err


def test_the_command_linearises_where_a_run_ends(cli, yard):
    found = cli("linearize", yard.path, "--stop", 60, "--from", "area", "--json").json
    level = found["states"].index("level")
    assert (found["time"], found["inputs"]) == (60, ["area"])
    assert (found["A"][level][level], found["B"][level][0]) == pytest.approx((-1 / 8, -2), rel=1e-3)


@pytest.mark.parametrize(
    "words", [["--vary", "area=1:2"], ["--noise", "gust=-1"], ["--target", "x"]]
)
def test_wrong_usage(cli, words):
    assert cli("linearize", "Missing.mo", *words, status=2).err


def test_only_what_a_drifting_mode_reaches_is_unbounded(yard):
    sim = yard.instantiate(inputs={"thrust": 3.6})
    sim.trim(drift="place")
    linear = sim.linearize(outputs=["speed", "place", "der(speed)"])
    deviations = linear.covariance({"gust": 2}).deviations
    assert deviations["speed"] == pytest.approx(math.sqrt(2 / (2 * 2.4)))
    assert (deviations["place"], deviations["der(speed)"]) == (math.inf, math.inf)
    deviations = linear.covariance({"inflow": 2}).deviations
    assert (deviations["level"], deviations["place"]) == pytest.approx((math.sqrt(8), 0), abs=1e-9)
    with pytest.raises(om2rt.Error, match="Did you mean gust"):
        linear.covariance({"gusts": 1})


@given(st.integers(0, 2**32), st.integers(1, 8))
def test_covariance_whatever_the_units(seed, n):
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(n, n)), random.normal(size=(n, 2)), random.normal(size=(1, n))
    a -= (np.linalg.eigvals(a).real.max() + 0.1) * np.eye(n)
    expected = c @ linalg.solve_continuous_lyapunov(a, -b @ np.diag([2, 3]) @ b.T) @ c.T
    units = 10 ** random.uniform(-5, 5, (n, 1))
    matrices = (a * units / units.T, b * units, c / units.T, np.zeros((1, 2)))
    linear = om2rt.LinearModel(
        *matrices, list(map(str, range(n))), ["u", "v"], ["y"], 0, {}, {}, units[:, 0]
    )
    assert linear.covariance({"u": 2, "v": 3}).outputs == pytest.approx(expected, rel=1e-7)
