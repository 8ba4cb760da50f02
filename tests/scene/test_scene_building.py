"""The scenes of built models."""

import json
import math
import re
import shutil

import numpy as np
import pytest
from rigs import MODELS
from scenes import LIBRARY, SWING, ends, named, obj

import om2rt
from om2rt._build import workspace
from om2rt._scene import format as scenes

FORMAT_1 = """{"format":1,"up":[0,0,1],"ground":"auto","cameras":[],
"frames":[{"position":["x",0,2],"turn":"angles","by":[0,0,"phi"],"name":"cart"}],
"shapes":[{"kind":"box","frame":0,"size":[2,1,1],"color":[1,0,0]}]}"""


def test_omcs_shapes_are_where_the_model_has_them(each_omc, build_text):
    model = build_text(SWING, libraries=[LIBRARY])
    scene = scenes.read(model.path)
    sim = model.instantiate(solver="rk4", step=0.01, parameters={"arm.l": 2})
    sim.advance(0.7)
    pivot, along = np.array([0, 1.5, 0]), np.array([math.cos(0.7), math.sin(0.7), 0])
    assert scene.up == (0, 1, 0)
    assert {s.name: s.kind for s in scene.shapes} == {
        "arm.ball": "sphere",
        "arm.bar": "box",
        "arm.foot": "cone",
        "arm.pull": "arrow",
    }
    for name, expected in {
        "arm.bar": [pivot, pivot + 2 * along],
        "arm.ball": [pivot + 1.85 * along, pivot + 2.15 * along],
        "arm.pull": [pivot + 2 * along - [0, 0.4, 0], pivot + 2 * along],
    }.items():
        assert ends(scene, named(scene, name), sim.__getitem__) == pytest.approx(np.array(expected))


def test_shapes_change_neither_the_step_nor_the_result(swing, tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "_LIST_SHAPES", "-d=-visxml")
    (tmp_path / "Swing.mo").write_text(SWING)
    plain = om2rt.build(tmp_path / "Swing.mo", libraries=[LIBRARY])
    assert scenes.read(plain.path) is None
    # The numbers of places and of messages differ.
    steps = [re.sub(r"\d+", "", (m.path / "src/step.c").read_text()) for m in (plain, swing)]
    assert steps[0] == steps[1]
    before, after = (model.simulate(solver="rk4") for model in (plain, swing))
    assert all(np.array_equal(before[name], after[name]) for name in before)
    assert list(before) == list(after)
    settable = [
        {n for n, v in m.variables.items() if v.settable != "never"} for m in (plain, swing)
    ]
    assert settable[0] == settable[1]


def test_a_model_without_shapes_has_no_scene(build_text, cli):
    model = build_text(MODELS["Gain"])
    assert scenes.read(model.path) is None
    assert "Gain has no shapes" in cli("view", model.path, "--port", 0, status=1).err


def test_a_module_takes_its_meshes_along(tmp_path, cli):
    package = tmp_path / "R&D" / "Crane"
    package.mkdir(parents=True)
    (package / "hook.obj").write_text(obj("mtllib hook.mtl\nusemtl steel\n"))
    (package / "hook.mtl").write_bytes(b"newmtl steel\r\n  Kd 0.1 0.2 0.3\r\n")
    (package / "package.mo").write_text("""
package Crane
  model Top
    Modelica.Mechanics.MultiBody.Arm a(phi = time, part = "modelica://Crane/hook.obj");
    Modelica.Mechanics.MultiBody.Arm b(phi = time, part = "modelica://Crane/lost.stl");
    Modelica.Mechanics.MultiBody.Visualizers.Advanced.Shape own(r = {time, 0, 0}, extra = time ^ 2);
    parameter Boolean round = true;
  protected
    Modelica.Mechanics.MultiBody.Visualizers.Advanced.Shape 'a<b', row[2, 1](each r = {time, 0, 0}),
      either(shapeType = if round then "sphere" else "box");
  end Top;
end Crane;""")
    said = cli("build", package, "Top", "-L", LIBRARY, "-o", "first").err
    assert "The shape of b.foot is left out" in said and "lost.stl" in said
    assert "The shape either is left out" in said
    (tmp_path / "first").rename(tmp_path / "moved")
    shutil.rmtree(package)
    hook = named(scenes.read(tmp_path / "moved"), "a.foot")
    assert hook.file.startswith(str(tmp_path / "moved")) and hook.size == (1, 1, 1)
    assert (tmp_path / hook.file).read_text().endswith(obj())
    assert hook.colors == {"steel": [0.1, 0.2, 0.3, 1]}
    variables = om2rt.load(tmp_path / "moved").variables
    assert not variables["own.width"].protected
    for shape in ("a.bar", "'a<b'", "row[2,1]", "either"):
        assert variables[f"{shape}.R.T[1,1]"].protected
    assert named(scenes.read(tmp_path / "moved"), "'a<b'").kind == "box"
    assert "<view/>" in (tmp_path / "moved" / "Top.xml").read_text()


def test_a_model_builds_although_omc_crashes_on_its_shapes(build_text):
    text = """model Late
      parameter String kind(fixed = false);
      Modelica.Mechanics.MultiBody.Visualizers.Advanced.Shape shape(shapeType = kind, extra = time);
    initial equation
      kind = "box";
    end Late;"""
    assert build_text(text, libraries=[LIBRARY]).simulate(stop=2)["shape.extra"][-1] == 2


def test_format_1_is_read():
    scene = scenes.loads(FORMAT_1, "it", "")
    found = ends(scene, scene.shapes[0], {"x": 5, "phi": math.pi / 2}.get)
    assert found == pytest.approx(np.array([[5, -1, 2], [5, 1, 2]]))
    assert scenes.loads(scenes.dumps(scene), "it", "") == scene


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format":1', '"format":2', "scene format 2.*Upgrade"),
        ('"frame":0', '"frame":1', "damaged.*Build the model again"),
        ('"name":"cart"', '"parent":0', "damaged"),
        ('"box"', '"teapot"', "damaged"),
        ("[2,1,1]", "[2,null,1]", "damaged"),
        ("[2,1,1]", "[2,NaN,1]", "damaged"),
        ("[0,0,1]", "[0,0,0]", "damaged"),
        ("]}]}", "", "damaged"),
        ('"box"', f'"mesh","file":{json.dumps("../other.stl")}', "outside its module"),
    ],
)
def test_a_damaged_scene_is_refused(tmp_path, old, new, message):
    (tmp_path / "scene.json").write_text(FORMAT_1.replace(old, new))
    with pytest.raises(om2rt.Error, match=message):
        scenes.read(tmp_path)
