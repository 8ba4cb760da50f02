"""Exported FMUs under other programs' solvers and masters, against analysis and against om2rt."""

import csv
import json
import math

import numpy as np
import pytest
from exporting import CS, ME, MODELS, ROOT, Fmu, built, exported, mismatches, run, simulate
from fmpy.validation import validate_fmu
from hypothesis import given, settings
from hypothesis import strategies as st

CASES = json.loads((ROOT / "tests/cases/expected.json").read_text(encoding="utf-8"))
EXAMPLES = [
    *ROOT.glob("examples/*.mo"),
    ROOT / "examples/rig/Motor.mo",
    ROOT / "examples/cmake/Oven.mo",
]
PUCK = ROOT / "tests/cases/WallPuck.mo"

pytestmark = pytest.mark.filterwarnings("ignore::om2rt.ModelWarning")
each_version = pytest.mark.parametrize("version", [2, 3])


@each_version
@pytest.mark.parametrize("source", [*sorted(EXAMPLES), MODELS / "Kinds.mo"], ids=lambda p: p.stem)
def test_an_example_is_valid_and_gives_the_native_result(source, version):
    path, model = exported(source, version), built(source)
    assert validate_fmu(str(path)) == []
    stop = min(model.experiment.stop, 5)  # Some are chaotic.
    for interface in (ME, CS):
        times, signals = simulate(path, interface, stop_time=stop, relative_tolerance=1e-10)
        assert times[-1] == pytest.approx(stop)
        assert mismatches(model, times, signals, 1e-4) == {}


@each_version
@pytest.mark.parametrize("name", sorted({case["model"] for case in CASES}))
def test_a_case_is_valid_and_gives_its_analytic_values(name, version):
    source = ROOT / f"tests/cases/{name}.mo"
    path = exported(source, version)
    assert validate_fmu(str(path)) == []
    for case in (case for case in CASES if case["model"] == name):
        if any(built(source).variables[key].settable == "never" for key in case["set"]):
            continue  # The case allows a refusal.
        for interface in (ME, CS):
            times, signals = simulate(
                path,
                interface,
                stop_time=case["stop"],
                output_interval=max(0.01, case["stop"] / 1000),
                relative_tolerance=1e-9,
                start_values=case["set"] | case["inputs"],
                early_return_allowed=version == 3,  # or FMPy dates an end by its own step
            )
            signals["time"] = times
            found = {key: signals[key][-1] for key in case["expect"]}
            expected = {key: float(value) for key, value in case["expect"].items()}
            assert found == pytest.approx(expected, abs=max(case["tol"], 1e-6), rel=1e-7)


@pytest.mark.parametrize("name", ["Clocks", "Delays", "Mixed", "StateSelection", "Lapack"])
def test_constructs_that_need_more_than_derivatives(name):
    source = ROOT / f"tests/language/models/{name}.mo"
    holding = {"use_event_mode": True, "early_return_allowed": True}
    for interface, options in ((ME, {}), (CS, {}), (CS, holding)):
        times, signals = simulate(
            exported(source, 3), interface, relative_tolerance=1e-9, **options
        )
        assert mismatches(built(source), times, signals, 1e-3) == {}


@pytest.mark.parametrize("solver", ["euler", "am3", "rosenbrock", "dassl", "cvode", "ida"])
@given(st.lists(st.floats(1e-4, 0.3), min_size=1, max_size=12))
@settings(max_examples=15)
def test_communication_steps_of_any_length_find_each_impact(solver, lengths):
    fmu = Fmu(exported(PUCK, 2, solver=solver, step=0.05), CS).start(tolerance=1e-9)
    for length in lengths:
        fmu.step(min(length, 2 - fmu.time))
    fmu.step(2 - fmu.time)
    assert [fmu["x"], fmu["v"], fmu["hits"]] == pytest.approx([0.21888, 1.2288, 4], abs=1e-6)
    fmu.freeInstance()


def test_a_fixed_step_solver_keeps_its_own_grid_whatever_the_master_does():
    fmu = Fmu(exported(MODELS / "Kinds.mo", 2, solver="euler", step=0.1), CS).start()
    fmu.step(0.04)
    fmu.step(0.18)
    assert fmu["x"] == pytest.approx(math.prod(1 - 2 * h for h in (0.04, 0.06, 0.1, 0.02)), 1e-14)


def test_an_importers_solver_finds_a_switch_at_the_edge_of_the_domain(source_file):
    source = source_file("""model Drain
          Real h(start = 1, fixed = true);
        equation
          der(h) = if h > 0 then -1 - sqrt(h) else 0;
        end Drain;""")
    times, signals = simulate(exported(source, 2), ME, relative_tolerance=1e-9)
    assert times[np.argmax(signals["h"] <= 0)] == pytest.approx(2 - 2 * math.log(2), abs=1e-6)


_PYFMI = """
import json, sys, pyfmi
found = []
for path, stop, names in json.loads(sys.argv[1]):
    for kind in ("ME", "CS"):
        model = pyfmi.load_fmu(path, kind=kind)
        options = model.simulate_options()
        options["result_handling"] = "memory"
        if kind == "ME":
            options["CVode_options"].update(rtol=1e-9, atol=1e-9, verbosity=50)
        result = model.simulate(final_time=stop, options=options)
        found.append({name: float(result[name][-1]) for name in names})
print("\\n" + json.dumps(found))
"""

_OTHERS = [
    (ROOT / "examples/BouncingBall.mo", 1.0, ["h", "v", "impacts"]),
    (ROOT / "examples/MotorControl.mo", 0.2, ["w", "i"]),
    (ROOT / "tests/cases/Rollback.mo", 2.0, ["x", "lagged", "total"]),
    (MODELS / "Kinds.mo", 0.9, ["x", "z[2]", "ticks", "held", "opposite"]),
]


def _expected(source, stop, names):
    result = built(source).simulate(stop=stop, tolerance=1e-10)
    return pytest.approx({name: result[name][-1] for name in names}, rel=1e-3, abs=1e-4)


def test_pyfmi_runs_both_interfaces(tool_prefixes, tmp_path):
    jobs = [(str(exported(source, 2)), stop, names) for source, stop, names in _OTHERS]
    python = tool_prefixes("PYFMI") / "bin" / "python"
    printed = run(python, "-I", "-c", _PYFMI, json.dumps(jobs), cwd=tmp_path)
    expected = [_expected(*each) for each in _OTHERS for _ in (ME, CS)]
    assert json.loads(printed.splitlines()[-1]) == expected


@pytest.mark.parametrize(
    ("mode", "options"), [("me", {}), ("cs", {"solver": "cvode"})], ids=["me", "cs"]
)
@pytest.mark.parametrize("job", _OTHERS, ids=lambda job: job[0].stem)
def test_omsimulator_runs_both_interfaces(job, mode, options, tool_prefixes, tmp_path):
    """It has a SUNDIALS of its own in the process."""
    source, stop, names = job
    (tmp_path / "model.fmu").write_bytes(exported(source, 2, **options).read_bytes())
    program = tool_prefixes("OMC_1_27") / "bin" / "OMSimulator"
    flags = [f"--mode={mode}", f"--stopTime={stop}", "--tolerance=1e-8", "--resultFile=r.csv"]
    run(program, "model.fmu", "--stripRoot=true", *flags, cwd=tmp_path)
    result = np.genfromtxt(tmp_path / "r.csv", delimiter=",", skip_header=1)[-1]
    header = next(csv.reader((tmp_path / "r.csv").read_text().splitlines(), skipinitialspace=True))
    row = {name.rpartition(".")[2]: value for name, value in zip(header, result, strict=True)}
    assert {name: row[name] for name in names} == _expected(*job)
