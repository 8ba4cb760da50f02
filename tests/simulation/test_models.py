"""Building and loading through the Python API, and external code that keeps state."""

import gc
import json
import pickle
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import om2rt
from om2rt._simulation.model import open_model

RIG = Path(__file__).parent / "models" / "Rig.mo"


@pytest.fixture
def folder(lag, tmp_path):
    return shutil.copytree(lag.path, tmp_path / "a module")


def test_the_public_names_are_there_and_the_package_imports_no_numpy():
    assert all(getattr(om2rt, name) for name in om2rt.__all__)
    script = "import sys, om2rt; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_model_describes_itself_and_can_be_pickled(rig):
    model = pickle.loads(pickle.dumps(rig))
    assert (model.name, model.experiment.stop) == ("Rig", 2)
    assert model.variables["k"].description == "Gain"
    assert [model.variables[name].kind for name in ("k", "u", "x")] == [
        "parameter",
        "input",
        "state",
    ]
    assert model.instantiate()["twice"] == 4


def test_an_evaluated_parameter_is_refused_by_a_module_and_rebuilds_a_source(rig):
    wanted = {"folded": 5, "n": 3, "k": 4}
    for name in ("folded", "n"):
        with pytest.raises(om2rt.Error, match=f"--set {name}=VALUE"):
            om2rt.load(rig.path).simulate(parameters={name: wanted[name]})
    model = open_model(RIG, overrides=wanted)
    sim = model.instantiate(parameters=wanted)
    assert (sim["settings"], sim["der(ramps)"].tolist(), sim["twice"]) == (105, [1, 2, 3], 8)
    with pytest.raises(om2rt.Error, match="--set folded=VALUE"):
        model.instantiate(parameters={"folded": 3})


def test_a_frozen_model_takes_only_the_parameters_that_were_kept():
    model = om2rt.build(RIG, freeze=True, keep="k")
    sim = model.instantiate(parameters={"k": 3}, inputs={"u": 1})
    assert sim["y"] == 7
    with pytest.raises(om2rt.Error, match="count cannot be set"):
        sim["count"] = 2


def test_a_module_that_is_replaced_is_loaded_anew(folder, rig):
    old = om2rt.load(folder).instantiate()
    shutil.rmtree(folder)
    shutil.copytree(rig.path, folder)
    assert om2rt.load(folder).instantiate()["twice"] == 4
    gc.collect()
    old.step()
    assert old["x"] < 1


def test_a_damaged_module_is_an_error(folder, rig):
    library, description = folder / "module.so", folder / "description.json"
    code, text = library.read_bytes(), description.read_bytes()
    for path, content, message in [
        (library, code[: len(code) // 2], "incomplete"),
        (library, b"not a library" * 10, "Cannot load"),
        (library, (rig.path / "module.so").read_bytes(), "different builds"),
        (description, text[:100], "damaged"),
    ]:
        for each, original in ((library, code), (description, text)):
            each.unlink()
            each.write_bytes(content if each == path else original)
        with pytest.raises(om2rt.Error, match=message):
            om2rt.load(folder)


@pytest.mark.parametrize("offset", [-8, 1 << 40, 1 << 70, "8", None])
def test_a_description_cannot_point_outside_the_context(folder, offset):
    fields = json.loads((folder / "description.json").read_text())
    next(row for row in fields["variables"] if row["name"] == "u")["storage"][1] = offset
    (folder / "description.json").write_text(json.dumps(fields))
    with pytest.raises(om2rt.Error, match=r"Build (it|the model) again"):
        om2rt.load(folder).instantiate()["u"] = 1


def test_what_is_no_module_is_named(folder, tmp_path):
    for call, message in [
        (lambda: om2rt.load(RIG), "Use om2rt.build"),
        (lambda: om2rt.load(tmp_path), "not a built module"),
        (lambda: om2rt.load(None), "given by a path"),
        (lambda: om2rt.build(folder, freeze=True), "built already"),
        (lambda: om2rt.build(folder, "Other"), "holds Lag"),
    ]:
        with pytest.raises(om2rt.Error, match=message):
            call()


@pytest.mark.filterwarnings("ignore::om2rt.ModelWarning")
def test_an_external_object_follows_its_parameter_and_is_never_lost(built):
    gc.collect()
    sim = built("Foreign").instantiate(solver="rk4", step=0.1, parameters={"gain": 2})
    sim.advance(1)
    saved = sim.snapshot()
    sim["gain"] = 5
    with pytest.raises(om2rt.Error, match="a gain of -1 is negative"):
        sim["gain"] = -1
    with pytest.raises(om2rt.Error, match="a gain of -2 is negative"):
        sim.reset({"gain": -2})
    sim.advance(1)
    assert (sim["x"], sim["alive"]) == (pytest.approx(7), 1)

    other = built("Foreign").instantiate(solver="rk4", step=0.1)
    sim.restore(saved)
    sim.advance(1)
    assert (sim["x"], sim["alive"]) == (pytest.approx(4), 2)
    del other
    sim.step()
    assert sim["alive"] == 1


def test_foreign_state_is_warned_about(built, tmp_path):
    folder = shutil.copytree(built("Foreign").path, tmp_path / "own")
    with warnings.catch_warnings(action="error"):
        sim = om2rt.load(folder).instantiate()
        sim["gain"] = 2
        sim.step()
    with pytest.warns(om2rt.ModelWarning, match="A snapshot does not hold.*storeCensus"):
        sim.snapshot()
    with pytest.warns(om2rt.ModelWarning, match="has run in this process before.*storeCensus"):
        om2rt.load(folder).instantiate()
    with pytest.warns(om2rt.ModelWarning, match="has run in this process before"):
        sim.reset()


@pytest.mark.filterwarnings("error")
def test_tables_and_noise_are_no_foreign_state(everything):
    for _ in range(2):
        everything.instantiate().snapshot()
