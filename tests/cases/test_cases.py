"""Every case of expected.json, as a whole run and by its own scenario, under rk4 and cvode."""

import functools
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import om2rt
from om2rt._simulation.model import open_model
from om2rt._solver_list import SOLVERS

HERE = Path(__file__).parent
CASES = json.loads((HERE / "expected.json").read_text(encoding="utf-8"))

pytestmark = pytest.mark.filterwarnings("ignore::om2rt.ModelWarning")


def cases_of(name):
    return [case for case in CASES if case["model"] == name]


@functools.cache
def built(name):
    source = HERE / f"{name}.mo"
    if name == "OddNames":
        folder = Path(os.environ["OM2RT_TEST_SOURCES"], f"größe {os.getpid()}")
        folder.mkdir(parents=True, exist_ok=True)
        source = shutil.copy(source, folder)
    return om2rt.build(source)


@pytest.fixture(params=["rk4", "cvode"])
def solver(request):
    return request.param


def start(case, solver, step=1e-3, **settings):
    given = {"parameters": case["set"], "inputs": case["inputs"]} | settings
    return built(case["model"]).instantiate(solver=solver, step=step, **given)


def check(case, read):
    for name, expected in case["expect"].items():
        value = read(name)
        if isinstance(expected, float):
            assert value == pytest.approx(expected, abs=case["tol"], rel=0), name
        else:
            assert (value, type(value)) == (expected, type(expected)), name


def finish(case, sim):
    sim.advance(case["stop"] - sim.time)
    check(case, sim.__getitem__)


def step_in_flat_memory(case, sim):
    sim.advance(1)
    before = psutil.Process().memory_info().rss
    finish(case, sim)
    assert psutil.Process().memory_info().rss - before < 1 << 20


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["model"])
def test_a_whole_run(case, solver):
    model = built(case["model"])
    if any(model.variables[name].settable == "never" for name in case["set"]):
        model = open_model(HERE / case["file"], overrides=case["set"])
    result = model.simulate(
        stop=case["stop"], solver=solver, parameters=case["set"], inputs=case["inputs"]
    )
    check(case, lambda name: result[name][-1].item())
    assert (result.terminated is not None) == ("time" in case["expect"])


def test_many_tanks(solver):
    cases = cases_of("ManyTanks")
    for _ in range(1100):
        start(cases[0], solver).step()

    in_turn = [start(case, solver) for case in cases]
    for _ in range(2000):
        for sim in in_turn:
            sim.step()
    threaded = [start(case, solver) for case in cases]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(finish, cases, threaded))
    for case, one, other in zip(cases, in_turn, threaded, strict=True):
        check(case, one.__getitem__)
        assert (one["h"], one["q"]) == (other["h"], other["q"])


def test_array_churn(solver):
    long, resized = cases_of("ArrayChurn")
    step_in_flat_memory(long, start(long, solver, arena=16_384))
    finish(resized, start(resized, solver))


def test_mixed_inputs(solver):
    [case] = cases_of("MixedInputs")
    sim = start(case, solver, inputs=None)
    for name, value in case["inputs"].items():
        sim[name] = value
    assert sim["speed"] == -1.5
    finish(case, sim)
    assert {name: sim[name] for name in case["inputs"]} == case["inputs"]


def test_branch_parameter(solver):
    default, changed = cases_of("BranchParameter")
    finish(default, start(default, solver))
    if built("BranchParameter").variables["demand"].settable == "never":
        with pytest.raises(om2rt.Error, match="--set demand=VALUE"):
            start(changed, solver)
    else:
        finish(changed, start(changed, solver))


def test_restart_clock(solver):
    [case] = cases_of("RestartClock")
    sim, fresh = start(case, solver), start(case, solver)
    sim["slope"] = 5
    sim.advance(3)
    assert (sim["x"], sim["passed"]) == (pytest.approx(23.5, abs=1e-3), True)
    sim.reset()
    finish(case, sim)
    finish(case, fresh)
    assert (sim["x"], sim.statistics) == (fresh["x"], fresh.statistics)


def test_rollback(solver):
    [case] = cases_of("Rollback")
    sim = start(case, solver)
    sim.advance(1)
    saved = sim.snapshot()
    sim.advance(2)
    sim.restore(saved)
    assert sim.time == 1
    finish(case, sim)

    other = start(case, solver, parameters=None)
    other.restore(saved)
    finish(case, other)


def test_wall_puck(solver):
    [case] = cases_of("WallPuck")
    sim = start(case, solver, step=0.05)
    for _ in range(40):
        sim.step()
        assert 0 <= sim["x"] <= 1
    check(case, sim.__getitem__)


def test_two_rates(solver):
    counts, together = cases_of("TwoRates")
    sim = start(counts, solver, step=0.05)
    finish(counts, sim)
    check(together, sim.__getitem__)


def test_conveyor(solver):
    early, late = cases_of("Conveyor")
    finish(early, start(early, solver))
    step_in_flat_memory(late, start(late, solver))


def test_odd_names(solver):
    [case] = cases_of("OddNames")
    sim = start(case, solver, parameters=None, inputs=None)
    sim.update(case["set"] | case["inputs"])
    finish(case, sim)
    assert built("OddNames").description.endswith("Größe in µm, 温度")


def test_external_gain(solver):
    [case] = cases_of("ExternalGain")
    finish(case, start(case, solver))
    sim = start(case, solver, parameters=None)
    sim.update(case["set"])
    finish(case, sim)


@pytest.mark.parametrize("name", SOLVERS)
def test_no_states(name):
    [case] = cases_of("NoStates")
    finish(case, start(case, name))


def test_stop_and_assert(solver):
    warned, stopped, failed = cases_of("StopAndAssert")
    with pytest.warns(om2rt.ModelWarning, match=r"t = 0\.5.*level is high") as warnings:
        finish(warned, start(warned, solver))
    assert len(warnings) == 1

    sim = start(stopped, solver)
    finish(stopped, sim)
    assert sim.terminated == "vessel is full"
    with pytest.raises(om2rt.Error, match="vessel is full"):
        sim.step()

    sim = start(failed, solver)
    finish(failed, sim)
    with pytest.raises(om2rt.Error, match="level overflowed at 5"):
        sim.advance(1)
    assert sim["level"] == pytest.approx(5, abs=1e-6)
