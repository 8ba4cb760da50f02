"""Fits to data that come from the exact motion, with seeded noise."""

import warnings

import numpy as np
import pandas
import pytest
from oscillator import motion
from scipy.optimize import curve_fit

import om2rt

TRUE = {"k": 3.7, "c": 0.25}
BOUNDS = {"k": (0.1, 5), "c": (0, 1)}
TIME = np.sort(np.random.default_rng(0).uniform(0.1, 30, 200))
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def measured(seed, noise=0.02, time=TIME):
    return motion(time, **TRUE)[0] + np.random.default_rng(seed).normal(0, noise, len(time))


def test_the_command_recovers_parameters_within_their_intervals(cli, spring):
    x = measured(1)
    rows = [
        f"{t:.12f};{1000 * value:.9f}".replace(".", ",") for t, value in zip(TIME, x, strict=True)
    ]
    lines = ["Rig 2", "TIME;x [mm]", "0;NaN", *rows, "31;#N/A", "Total;12,5", "Average;0,1"]
    (cli.folder / "measured.csv").write_text("\r\n".join(lines))
    words = ["--vary", "k=0.1:5", "--vary", "c=0:1", "--plot", "fit.svg", "-o", "fitted.csv"]
    found = cli("fit", spring.path, "--data", "measured.csv", *words, "--units=mm", "--json").json

    values, covariance = curve_fit(lambda t, k, c: motion(t, k, c)[0], TIME, x, list(TRUE.values()))
    errors = np.sqrt(np.diag(covariance))
    assert list(found["parameters"].values()) == pytest.approx(values, rel=1e-5)
    assert list(found["standard_errors"].values()) == pytest.approx(errors, rel=1e-2)
    assert found["correlation"]["k"]["c"] == pytest.approx(
        covariance[0, 1] / errors.prod(), abs=1e-2
    )
    for name, (low, high) in found["intervals"].items():
        assert low < TRUE[name] < high
    assert found["rms"]["x"] == pytest.approx(0.02, rel=0.1)
    assert found["warnings"] == found["undetermined"] == []
    assert "first guess" in (cli.folder / "fit.svg").read_text()
    first = pandas.read_csv(cli.folder / "fitted.csv").iloc[0]
    assert [first["k"], first["x [mm]"]] == [found["parameters"]["k"], 1000]


def test_intervals_cover_as_often_as_they_say(spring):
    """Two signals whose noise differs a hundredfold, which the fit must find out."""
    inside = []
    for seed in range(60):
        v = motion(TIME, **TRUE)[1] + np.random.default_rng([seed, 1]).normal(0, 0.5, len(TIME))
        data = {"time": TIME, "x": measured(seed, 0.005), "v": v}
        settings = {"parameters": {"k": 3.5}, "solver": "rk4", "step": 0.02, "starts": 1}
        found = om2rt.fit(spring, BOUNDS, data=data, confidence=0.8, **settings)
        inside += [low < TRUE[name] < high for name, (low, high) in found.intervals.items()]
        assert found.standard_errors["k"] < 0.002
    assert np.mean(inside) == pytest.approx(0.8, abs=0.1)


def test_a_survey_gets_past_local_minima(spring):
    time = np.linspace(0, 60, 400)
    data = {"Time": time, "x": motion(time, 40, 0.02)[0]}
    settings = {"data": data, "parameters": {"c": 0.02, "k": 5}}
    with pytest.warns(UserWarning):
        assert om2rt.fit(spring, {"k": (1, 60)}, starts=1, **settings).parameters["k"] < 30
    assert om2rt.fit(spring, {"k": (1, 60)}, **settings).parameters["k"] == pytest.approx(40)


@pytest.mark.parametrize("noise", [0, 0.02])
def test_what_the_data_cannot_determine(spring, noise):
    data = {"time": TIME, "x": measured(2, noise)}
    vary = {**BOUNDS, "m": (0.5, 2), "spare": (0, 2), "x": (0, 3)}
    with pytest.warns(UserWarning) as caught:
        found = om2rt.fit(spring, vary, data=data, starts=1, parameters={"k": 3.5})
    assert [str(warning.message) for warning in caught] == found.warnings
    assert "determine spare: there is no effect" in found.warnings[0]
    assert "determine k, c, m apart" in found.warnings[1]
    assert found.undetermined == ["k", "c", "m", "spare"] and found.intervals["m"] == (0.5, 2)
    assert found.parameters["k"] / found.parameters["m"] == pytest.approx(3.7, rel=0.01)
    assert found.parameters["x"] == pytest.approx(1, abs=3 * found.standard_errors["x"] + 1e-6)
    assert found.standard_errors["x"] < 0.02


def test_a_parameter_lost_in_the_noise_and_one_at_its_bound(spring):
    data = {"time": TIME, "x": measured(3)}
    with pytest.warns(UserWarning) as caught:
        om2rt.fit(spring, {"c": (0.26, 1), "u": (-1e-3, 1e-3)}, data=data, parameters={"k": 3.7})
    assert "determine u: the noise" in str(caught[0].message)
    assert "c is at its lower bound, 0.26" in str(caught[1].message)


def test_several_results_with_inputs_as_data(spring, tmp_path):
    """The inputs tell the mass, which a free motion cannot."""
    true = {**TRUE, "m": 1.5}
    tables = [([0, 1, 1, 4], [0, 0, 2, 2]), ([0, 4], [1, -1])]
    step, ramp = (spring.simulate(stop=4, parameters=true, inputs={"u": u}) for u in tables)
    step.save(tmp_path / "step.csv")
    ramp.in_units("mm").save(tmp_path / "ramp.mat")
    columns = {"Time [ms]": 1e3 * ramp.time, "x (cm)": 100 * ramp["x"], "u": ramp["u"]}
    tables = [step.in_units("ft"), ramp.in_units("mm").to_pandas(), columns]
    for data in ([tmp_path / "step.csv", tmp_path / "ramp.mat"], tables):
        found = om2rt.fit(spring, {**BOUNDS, "m": (0.5, 2)}, data=data, starts=1)
        assert found.parameters == pytest.approx(true, rel=1e-5)


def test_a_reduced_model_is_tuned_to_a_detailed_one(spring):
    """The data have a second, faster mode, and signals that the model lacks."""
    time = np.linspace(0, 20, 2000)
    fast = motion(time, 200, 0.5, 0.03)[0]
    data = {"time": time, "x": motion(time, **TRUE)[0] + fast, "bushing.s": fast}
    with pytest.warns(UserWarning) as caught:
        found = om2rt.fit(spring, BOUNDS, data=data)
    assert "has no bushing.s" in str(caught[0].message) and "not white" in str(caught[1].message)
    for name, (low, high) in found.intervals.items():
        assert 0.9 * TRUE[name] < low < TRUE[name] < high < 1.1 * TRUE[name]


def test_a_formula_with_a_kink_and_runs_that_fail(spring):
    formula = "abs(k - 2) + (c - k / 4) ^ 2 + (limit - 3) ^ 2"
    found = om2rt.fit(spring, {**BOUNDS, "limit": (0, 4)}, minimize=formula, solver="euler")
    assert found.parameters == pytest.approx({"k": 2, "c": 0.5, "limit": 3}, abs=1e-3)


def test_external_state_does_not_leak_between_runs(latch):
    data = {"time": [0.5, 1, 2], "x": [1.5, 3, 6]}
    found = om2rt.fit(latch, {"gain": (0.1, 5)}, data=data, starts=1)
    assert found.parameters["gain"] == pytest.approx(3)


@pytest.mark.parametrize(
    ("vary", "keywords", "message"),
    [
        (BOUNDS, {}, "either data"),
        ({"n": (1, 5)}, {"minimize": "x"}, "not a Real"),
        ({"k": (1, 5, 9)}, {"minimize": "x"}, "as LOW:HIGH"),
        ({"limit": (0, 1)}, {"minimize": "x"}, "No run between the bounds succeeded.*too late"),
        (BOUNDS, {"data": {"x": [1]}}, "named time"),
        (BOUNDS, {"data": {"time": [1, 0], "x": [1, 1]}}, "never go back"),
        (BOUNDS, {"data": {"time": [0, 1], "xx": [1, 1]}}, "no column for.*Did you mean x"),
        (BOUNDS, {"data": {"time": [0, 1], "x": [1, 1]}, "record": "v"}, "No measured signal"),
        (BOUNDS, {"data": {"time": [5, 6], "x": [1, 1]}, "stop": 2}, "outside the run"),
        (BOUNDS, {"data": {"time": [1.7e9, 1.7e9 + 1], "x": [1, 1]}}, "with --start"),
        (BOUNDS, {"data": "missing.csv"}, "Cannot read missing.csv"),
    ],
)
def test_refusals(spring, vary, keywords, message):
    with warnings.catch_warnings(action="ignore"), pytest.raises(om2rt.Error, match=message):
        om2rt.fit(spring, vary, **keywords)


@pytest.mark.parametrize(
    "words", [["--vary=k=1:2"], ["--data=d.csv"], ["--data=d.csv", "--vary=k=1:2:3"]]
)
def test_wrong_usage(cli, words):
    assert "error" in cli("fit", "Missing.mo", *words, "--json", status=2).json
