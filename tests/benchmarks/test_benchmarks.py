"""Each benchmark runs on a tiny model. No test looks at how large a time is."""

import json
import math
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
LAG = """
model Lag
  parameter Real k = 50;
  parameter Real goal = 1;
  output Real x(start = 0, fixed = true) "omc exports it under another name";
equation
  der(x) = k * ((if time < 0.3 then goal else 2 * goal) - x);
end Lag;
"""


def run(name, *arguments):
    command = [sys.executable, BENCHMARKS / f"{name}.py", "--repeats=1", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture
def rows(tmp_path):
    def measure(name, *arguments):
        done = run(name, *arguments, f"--json={tmp_path}/rows.json")
        assert done.returncode == 0, done.stderr
        document = json.loads((tmp_path / "rows.json").read_text())
        assert all(f"| {row['model']} " in done.stdout for row in document["rows"])
        return document["rows"]

    return measure


@pytest.fixture
def lag(source_file):
    return f"{source_file(LAG)}:Lag"


def test_step_cost_with_a_stable_and_an_unstable_step(rows, lag, tmp_path):
    options = [lag, "--only=frozen", f"--builds={tmp_path}/omc's builds"]
    (stable,) = rows("step_cost", *options, f"--plot={tmp_path}/ratios.svg")
    (library,) = tmp_path.glob("*/*/*/binaries/fmu.so")
    built = library.stat().st_mtime_ns
    (unstable,) = rows("step_cost", *options, "--step=0.125")
    assert (stable["method"], stable["steps"]) == ("euler", 1000)
    assert (unstable["method"], unstable["steps"]) == ("trajectory", 8)
    assert stable["ratio"] == pytest.approx(stable["omc_ns"] / stable["om2rt_ns"])
    for step, method in (("1ms", "euler"), ("0.125", "trajectory")):
        (exported,) = rows("step_cost", *options, "--export", f"--step={step}")
        assert exported["method"] == method and exported["difference"] < 1e-6
    assert library.stat().st_mtime_ns == built
    assert ">Lag<" in (tmp_path / "ratios.svg").read_text()


def test_whole_run(rows, lag):
    (row,) = rows("whole_run", lag)
    assert row["compared_at"] == 1e-6
    assert row["ratio"] == pytest.approx(row["omc_ms"] / row["om2rt_ms"])


def test_build_time(rows, lag):
    (row,) = rows("build_time", lag)
    assert row["om2rt_mb"] > 10 and row["omc_mb"] > 10
    assert row["ratio"] == pytest.approx(row["omc_s"] / row["om2rt_s"])


def test_start_time(rows, lag):
    (row,) = rows("start_time", lag)
    assert row["ratio"] == pytest.approx(row["om2rt_ms"] / row["numpy_ms"])


def test_scaling(rows):
    found = {(row["model"], row["kind"]): row for row in rows("scaling", "--states", "4", "40")}
    stages = ("Translator", "C compiler", "rk4 step", "rosenbrock step")
    assert found.keys() == {(stage, kind) for stage in stages for kind in ("time", "memory")}
    assert found["rosenbrock step", "memory"]["ratio"] > 1


def test_results_that_differ_are_not_timed(monkeypatch, build_text, tmp_path):
    monkeypatch.syspath_prepend(BENCHMARKS)
    import step_cost
    import whole_run

    model = build_text(LAG)
    right, wrong = (model.simulate(parameters={"goal": goal}) for goal in (1, 1.01))
    right.save(tmp_path / "right.mat")
    wrong.save(tmp_path / "wrong.mat")
    assert whole_run.differing(model, tmp_path / "wrong.mat", tmp_path / "right.mat") == ["x"]
    apart = step_cost.difference(right["x"][:, None], wrong["x"][:, None])
    assert apart == pytest.approx(0.01 / 1.01, rel=1e-2)


def test_a_failure_is_named_and_leaves_an_earlier_file_whole(tmp_path):
    (tmp_path / "rows.json").write_text("earlier")
    done = run("step_cost", "Missing.mo", f"--json={tmp_path}/rows.json")
    assert done.returncode == 1
    assert "There is no file or folder Missing.mo" in done.stdout
    assert "Traceback" not in done.stderr
    assert (tmp_path / "rows.json").read_text() == "earlier"


@pytest.mark.parametrize("option", ["--step=0", "--repeats=0", "--json=/no/such/folder/x.json"])
def test_a_bad_option_is_refused_before_the_work(option):
    done = run("step_cost", option)
    assert done.returncode == 2
    assert "Traceback" not in done.stderr


def test_host_cost_agrees_with_omsimulator(rows, monkeypatch, tool_prefixes):
    monkeypatch.setenv("OM2RT_OMC", str(tool_prefixes("OMC_1_27")))
    (row,) = rows("host_cost", "--modules=3", "--steps=20000")
    assert row["own_ns"] == pytest.approx(row["omsimulator_ns"] - row["fmus_ns"])


def test_host_timing(rows):
    (row,) = rows("host_timing", "--rates=200", "--seconds=3", "--viewers=2")
    assert row["ratio"] == pytest.approx(row["p99_us"] / row["loop_p99_us"])
    assert len(row["frames"]) == 2 and min(row["frames"]) > 0


def test_scene_cost(rows):
    (row,) = rows("scene_cost", BENCHMARKS.parent / "examples/scene/drive.xml", "--seconds=1")
    assert row["values"] > 0 and row["ratio"] == pytest.approx(row["viewed_us"] / row["alone_us"])


def test_formula_cost(rows):
    found = rows("formula_cost", "--steps=20000")
    assert [row["kind"] for row in found] == ["formulas", "import"]
    assert found[0]["ratio"] == pytest.approx(found[0]["own_ns"] / found[0]["compiled_ns"])


def test_simulators(rows, tmp_path):
    (tmp_path / "Cart.mo").write_text(
        "model Cart output Real yawRate(start = 1, fixed = true); output Real speed = 2;"
        "equation der(yawRate) = -yawRate; end Cart;"
    )
    for name in ("scripted", "random"):
        (tmp_path / f"{name}.xml").write_text(
            '<rig step="0.5" stop="2"><model name="cart" source="Cart.mo" solver="euler"/></rig>'
        )
    scripted, random = rows("simulators", tmp_path)
    assert scripted["shares"] == pytest.approx(
        {"cart.yawRate": math.exp(-1) - 0.25, "cart.speed": 0}
    )
    assert random["seconds"] == 2 and random["costliest_us"] >= random["median_us"] > 0
