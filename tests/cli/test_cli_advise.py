"""`advise` on models whose eigenvalues are known."""

import math
import re
from xml.etree import ElementTree

import pytest

from om2rt._solver_list import SOLVERS

PLANT = """
model Plant "An oscillator, a sensor that lags behind it, and a valve that stiffens after 1 s"
  function foreign
    input Real x;
    output Real y;
    external "C" y = plant_gain(x)
      annotation(Include = "static double plant_gain(double x) { return x; }");
  end foreign;
  parameter Real w = 10;
  parameter Real lag = 0.1;
  parameter Real late = 1;
  parameter Real excitation = 1;
  Real x(start = 1, fixed = true);
  Real v(start = 0, fixed = true);
  Real sensor(start = excitation, fixed = true);
  Real valve(start = 0, fixed = true);
  Integer ticks(start = 0, fixed = true);
equation
  der(x) = v;
  der(v) = -w ^ 2 * foreign(x) - 0.2 * w * v;
  der(sensor) = (excitation * x - sensor) / lag;
  der(valve) = (if time > 1 then late else 1) * (1 - exp(-time) - valve + 1);
  when sample(0.0001, 0.00025) then
    ticks = pre(ticks) + 1;
  end when;
  annotation(experiment(StopTime = 2, Interval = 0.01));
end Plant;
"""


@pytest.fixture
def advise(cli, source_file):
    return lambda *words, **more: cli("advise", source_file(PLANT), *words, **more)


@pytest.fixture
def advise_rig(cli, rig):
    return lambda *words, **more: cli("advise", rig, *words, **more)


def by_solver(document):
    return {entry["solver"]: entry for entry in document["solvers"]}


def test_a_mild_model_holds_under_every_solver(advise):
    document = advise("--step", "1ms", "--json").json
    solvers = by_solver(document)
    assert set(solvers) == {name for name, solver in SOLVERS.items() if solver.fixed_step}
    for entry in solvers.values():
        times = entry["step_time_us"]
        assert entry["stable"] and 0 < times["median"] <= times["max"]
        assert entry["budget_share"] == pytest.approx(times["max"] / 1000)
    assert solvers["rk4"]["error"] < 1e-6 < solvers["euler"]["error"]
    assert document["recommended"]["step"] == 0.001
    assert document["events_per_step"] == {
        "mean": pytest.approx(4, abs=0.01),
        "max": pytest.approx(4, abs=1),
    }
    assert document["external_functions"] == ["plant_gain"]

    (swing,) = (mode for mode in document["modes"] if mode["imag"])
    assert (swing["real"], swing["imag"]) == pytest.approx((-1, math.sqrt(99)), rel=1e-5)
    assert {state["name"]: round(state["share"], 3) for state in swing["states"]} == {
        "x": 0.5,
        "v": 0.5,
    }


def test_a_stiff_model_is_told_in_words_and_in_a_plot(advise, cli):
    text = advise("--step", "1ms", "--set", "lag=2e-6", "--plot", "a.svg").out
    assert re.search(r"^euler +unstable .* stable up to about (3\.9|4) us$", text, re.MULTILINE)
    assert re.search(r"^rk4 +unstable .* stable up to about 5\.[45] us$", text, re.MULTILINE)
    assert re.search(r"^rosenbrock +holds ", text, re.MULTILINE)
    assert re.search(r"-5e\+05 +time constant 2 us .* sensor 100%", text)
    assert re.search(r"% .*Model\.mo:\d+$", text, re.MULTILINE)
    words = " ".join(text.split())
    assert "stiff at this step because of sensor," in words
    assert "Recommended: rosenbrock at 1 ms." in words
    assert "may allocate or block: plant_gain" in words
    texts = set(ElementTree.parse(cli.folder / "a.svg").getroot().itertext())
    assert {"Re hλ", "rk4", "sensor", "euler: unstable"} <= texts


def test_stiffness_that_comes_late_is_found(advise):
    document = advise("--step", "1ms", "--set", "late=1e5", "--solvers", "rk4,mixed", "--json").json
    mode = document["modes"][0]
    assert mode["real"] == pytest.approx(-1e5, rel=1e-4) and mode["time"] >= 1
    assert mode["states"][0]["name"] == "valve"
    assert not by_solver(document)["rk4"]["stable"]


def test_a_mode_that_the_experiment_leaves_at_rest_still_counts(advise):
    sets = ("--set", "lag=1e-5", "--set", "excitation=0")
    document = advise("--step", "1ms", *sets, "--solvers", "rk4,rosenbrock", "--json").json
    rk4 = by_solver(document)["rk4"]
    assert rk4["error"] < 1e-6 and not rk4["stable"]
    assert document["recommended"]["solver"] == "rosenbrock"


def test_the_nearest_step_that_works_is_recommended(advise_rig):
    # rk4 is stable up to 2.78 times the time constant.
    words = ("--step", "10ms", "--set", "T=1ms", "--solvers", "rk4", "--json")
    recommended = advise_rig(*words).json["recommended"]
    assert (recommended["solver"], recommended["step"]) == ("rk4", 0.002)
    assert "No solver that was tried holds 10 ms" in recommended["advice"]


def test_a_step_that_no_machine_can_keep_is_too_slow(advise_rig):
    document = advise_rig("--step", "1e-11", "--stop", "1e-7", "--solvers", "rk4", "--json").json
    assert document["solvers"][0]["verdict"] == "too slow"
    assert document["recommended"]["step"] != 1e-11


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--step", "3"), "shorter than a step"),
        (("--step", "1ns", "--stop", "1"), "over the limit"),
    ],
)
def test_runs_that_cannot_be_judged(advise_rig, words, message):
    assert message in advise_rig(*words, status=1).err
