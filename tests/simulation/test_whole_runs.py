"""Model.simulate and its result."""

import math
import pickle

import DyMat
import numpy as np
import pytest

import om2rt
from om2rt._simulation import run

BOTH = pytest.mark.parametrize("solver", ["rk4", "dassl"])


def test_defaults_come_from_the_experiment(rig):
    result = rig.simulate(inputs={"u": 0.5})
    assert result.time.tolist() == [i * 0.1 for i in range(21)]
    assert result["x"] == pytest.approx(1 + result.time)
    assert result.terminated is None
    assert len(rig.simulate(stop=0.2).time) == 3


@pytest.mark.parametrize(("stop", "rows"), [(1, 501), (4, 2001), (1e-6, 51), (0, 1)])
def test_a_short_run_of_a_model_without_an_interval_has_enough_rows(lag, stop, rows):
    count = len(lag.simulate(stop=stop, record="x").time)
    assert count == rows or (stop == 1e-6 and rows <= count <= 501)


@BOTH
@pytest.mark.parametrize("interval", [0.003, 0.01, 0.037])
def test_rows_need_not_fit_the_step_nor_the_stop_time(lag, solver, interval):
    settings = {"solver": solver, "step": 0.01, "tolerance": 1e-10, "record": "x"}
    result = lag.simulate(start=2, stop=2.255, interval=interval, **settings)
    expected = [2 + i * interval for i in range(math.ceil(0.255 / interval - 1e-9))]
    assert result.time.tolist() == [*expected, 2.255]
    assert result["x"] == pytest.approx(np.exp(-2 * (result.time - 2)), abs=1e-7)


@pytest.mark.filterwarnings("ignore:.*p is")
@pytest.mark.parametrize("solver", ["euler", "rk4"])
def test_what_is_recorded_changes_no_bit_and_an_instance_agrees(everything, solver):
    settings = {"solver": solver, "step": 2**-8}
    sim = everything.instantiate(**settings)
    sim.advance(1)
    for record, interval in [("p", 0.5), (None, 2**-8), ("*", 0.001)]:
        result = everything.simulate(stop=1, record=record, interval=interval, **settings)
        assert result["p"][-1] == sim["p"]


@BOTH
def test_an_event_has_a_row_on_each_side(crowd, solver):
    result = crowd.simulate(
        start=1.5, stop=2.1, interval=0.25, solver=solver, parameters={"speed": 5}
    )
    [at_tick] = np.nonzero(result.time == 2)
    assert np.diff(result["ticks"][at_tick]).tolist() == [1]
    [at_wall] = np.nonzero(abs(result.time - 1.6) < 1e-6)
    # The condition x > 1 turns true, and then false again.
    assert result["v"][at_wall].tolist() == [5, -5, -5, -5]
    assert (np.diff(result.time) >= 0).all()
    assert result["atEnd"].tolist() == [False] * (len(result.time) - 1) + [True]


@BOTH
@pytest.mark.parametrize("stop_at", [0.25, -1])
def test_terminate_is_a_normal_end(crowd, solver, stop_at):
    result = crowd.simulate(solver=solver, parameters={"stopAt": stop_at, "speed": 1})
    if stop_at < 0:  # the condition never comes to be true
        assert (result.terminated, result.time[-1]) == (None, 1)
    else:
        assert (result.terminated, result["atEnd"][-1]) == ("enough", True)
        assert (result.time[-1], result["x"][-1]) == pytest.approx((0.25, 0.75))


def test_types_shapes_and_aliases_of_a_result(rig):
    inputs = {"gears": [2**60 + 1, 0], "flags": [False, True], "on": True, "u": 0.5}
    result = pickle.loads(pickle.dumps(rig.simulate(inputs=inputs, parameters={"flag": True})))
    assert result["A"].shape == (21, 2, 3)
    assert result["A"][-1].tolist() == [[1, 2, 3], [4, 5, 6]]
    assert result["gears"][-1].tolist() == [2**60 + 1, 0]
    assert [result[name][0] for name in ("on", "off", "flag", "preset")] == [True, False, True, 2]
    assert result["off"].dtype == result["flag"].dtype == bool
    assert result["minus"].tolist() == (-result["same"]).tolist() == (-result["x"]).tolist()
    assert result.variables["x"].unit == "m"
    assert "time" in result and "ramps" in result and "hidden" not in result
    result["x"][:] = 0
    assert result["x"][0] == 1


def test_record_takes_patterns(rig):
    result = rig.simulate(record=["w", "ramp?[2]", "hid*", "time"])
    assert result.names == ["w[1]", "w[2]", "ramps[2]", "hidden"]
    for name, message in [("x", "not recorded"), ("caption", "String"), ("hiden", "hidden")]:
        with pytest.raises(om2rt.Error, match=message):
            result[name]
    for record, message in [("hiden", "hidden"), ("caption", "String"), (5, "takes patterns")]:
        with pytest.raises(om2rt.Error, match=message):
            rig.simulate(record=record)


def test_runs_that_share_a_layout_save_their_own_values(rig, tmp_path):
    settings = [(None, 2), (None, 5), (["k", "count", "minus"], 7), (None, 3)]
    results = [
        rig.simulate(record=record, parameters={"k": k, "count": k}, inputs={"u": 1})
        for record, k in settings
    ]
    for result, (_, k) in zip(results, settings, strict=True):
        result.save(tmp_path / "run.mat")
        saved = DyMat.DyMatFile(str(tmp_path / "run.mat"))
        assert sorted(saved.names()) == sorted(result.names)
        assert [saved[name][-1] for name in ("k", "count", "minus")] == pytest.approx(
            [k, k, -1 - 2 * k]
        )


@BOTH
def test_input_tables(rig, solver):
    inputs = {
        "u": ([0.25, 0.75, 1.2345, 1.2345], [0, 2, 2, -1]),
        "on": ([0, 0.501, 0.502, 1.5], [False, True, False, True]),
        "gear": ([0, 1], [2, 5]),
        "v": ([0, 2], [[0, 0, 0], [2, 0, -4]]),
        "gears": [4, 6],
    }
    result = rig.simulate(solver=solver, step=0.1, inputs=inputs)
    t = result.time
    assert result["x"][-1] == pytest.approx(1 + 2 * (0.5 + 2 * 0.4845 - 0.7655), abs=1e-6)
    assert result["u"][t == 1.2345].tolist() == [2, -1]
    assert (result["presses"][-1], result["peaks"][-1], result["picked"][-1]) == (2, 1, 6)
    assert t[result["peaks"] == 1][0] == pytest.approx(0.5, abs=1e-6)
    assert set(result["gear"][t < 1]) == {2} and set(result["gear"][t > 1]) == {5}
    assert result["w[1]"] == pytest.approx(-5 * t)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"stop": -1}, "before the start time"),
        ({"stop": math.inf}, "stop must be a time"),
        ({"interval": 1e-12}, "over the limit of 4 GiB"),
        ({"start": 1e9, "stop": 1e9 + 1, "interval": 1e-6}, "lost in the rounding"),
        ({"progress": 5}, "must be a function"),
        ({"inputs": {"u": math.sin}}, r"pair \(times, values\)"),
        ({"inputs": {"u": ([0, 1], [1])}}, "a value for each time"),
        ({"inputs": {"u": ([], [])}}, "at least one"),
        ({"inputs": {"u": ([1, 0], [1, 2])}}, "go back"),
        ({"inputs": {"u": ([0, math.nan], [1, 2])}}, "finite numbers"),
        ({"inputs": {"u": ([0, 1], [1, math.nan])}}, "finite number"),
        ({"inputs": {"u": ([0, 1], [1, None])}}, "finite number"),
        ({"inputs": {"gear": ([0, 1], [1, 1.5])}}, "whole number"),
        ({"inputs": {"note": ([0, 1], ["a", "b"])}}, "cannot follow a table"),
        ({"inputs": {"v": ([0, 1], [[1, 2, 3], [4]])}}, "differ in length"),
        ({"inputs": {"v": [1, 2, 3], "v[2]": 1}}, "the same input"),
        ({"inputs": {"pulled": 1}}, "computed from u"),
        ({"inputs": {"x": 1}}, "not an input"),
    ],
)
def test_bad_runs(rig, settings, message):
    with pytest.raises(om2rt.Error, match=message):
        rig.simulate(**settings)


@BOTH
def test_a_failure_keeps_the_rows_so_far(rig, solver):
    with pytest.raises(om2rt.SimulationError, match=r"t = 0\.55.*no such gear") as caught:
        rig.simulate(solver=solver, inputs={"gear": ([0, 0.55], [1, 13])})
    assert pickle.loads(pickle.dumps(caught.value)).result.time[-1] == 0.55
    with pytest.raises(om2rt.SimulationError, match="no such gear") as caught:
        rig.simulate(solver=solver, inputs={"gear": 13})
    assert caught.value.result["x"].size == 0


def test_events_cannot_fill_the_memory(crowd, monkeypatch):
    monkeypatch.setattr(run, "RESULT_LIMIT", 1 << 17)
    with pytest.raises(om2rt.SimulationError, match="outgrew") as caught:
        crowd.simulate(parameters={"period": 1e-5})
    assert len(caught.value.result.time) > 500


def test_progress_is_reported_and_ctrl_c_keeps_the_rows(lag):
    times = []

    def progress(time):
        times.append(time)
        if len(times) == 2:
            raise KeyboardInterrupt

    with pytest.raises(om2rt.Interrupted) as caught:
        lag.simulate(stop=1e5, solver="euler", step=1e-6, record="x", progress=progress)
    result = caught.value.result
    assert 0 < times[0] < times[1] == pytest.approx(result.time[-1], abs=0.21)
    assert result["x"] == pytest.approx(np.exp(-2 * result.time), abs=1e-5)
