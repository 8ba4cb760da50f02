"""The scenes of mechanisms: with sliders, and in the models that are built from them."""

import math
import shutil

import numpy as np
import pytest
from scenes import FOUR_BAR, ends, stl

import om2rt
from om2rt import mbs
from om2rt._mbs.script import read
from om2rt._scene import format as scenes
from om2rt._scene.posing import Posing, with_settings

CRANE = """
from om2rt import mbs
mechanism = m = mbs.Mechanism("Crane", gravity=(0, -9.81, 0))
l = m.parameter("l", 500, "mm")
boom = m.body("end", 1, (l, 0, 0))
luff = m.revolute("luff", m.world, boom, q=0.5)
tip = boom.frame((2 * l, 0, 0), mbs.rotation("y", 1.5707963267948966))
m.shape("cylinder", tip, (0.05, l))
m.shape("spring", m.world.frame((0, 1, 0)), 0.04, to=tip)
m.shape("arrow", tip, 0.01, vector=(0, 0, luff.q), axes=m.world)
m.shape("mesh", boom, file='hook "1".stl')
"""


def expect_crane(scene, shapes, value_of, length, angle):
    along = np.array([math.cos(angle), math.sin(angle), 0])
    tip = 2 * length * along
    expected = [
        [1.5 * length * along, 2.5 * length * along],
        [[0, 1, 0], tip],
        [tip, tip + np.array([0, 0, angle])],
    ]
    found = [ends(scene, shape, value_of) for shape in shapes[:3]]
    assert np.array(found) == pytest.approx(np.array(expected), abs=1e-9)


def posing(path, **settings):
    return Posing(path, lambda: with_settings(read(path)._data, settings), pytest.fail)


def values(stage, **request):
    binding, pose = stage.current()[1], stage.pose(request)
    return binding.scene, dict(zip(binding.signals, pose["values"], strict=True)).__getitem__


@pytest.fixture
def crane(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / 'hook "1".stl').write_bytes(stl())
    (tmp_path / "a" / "crane.py").write_text(CRANE)
    return tmp_path / "a" / "crane.py"


def test_shapes_travel_in_modelica_that_is_moved_extended_and_used_twice(crane, tmp_path):
    package = crane.parent
    read(crane).write(package / "Boom.mo")
    (package / "Boom.mo").write_text("within a;\n" + (package / "Boom.mo").read_text())
    (package / "package.mo").write_text("""
package a
  model Whole extends Boom; end Whole;
  model Pair extends Boom; Whole other(l = 2000); end Pair;
end a;""")
    (tmp_path / "elsewhere").mkdir()
    moved = shutil.move(package, tmp_path / "elsewhere")
    model = om2rt.build(moved, "Pair", freeze=True, keep=["l"])
    sim = model.instantiate(solver="rk4", parameters={"l": 700})
    sim.advance(0.2)
    scene = scenes.read(model.path)
    assert scene.up == (0, 1, 0) and sim["luff.q"] < 0.4
    for prefix, length in (("", 0.7), ("other.", 2)):
        own = [shape for shape in scene.shapes if shape.name in (f"{prefix}end", f"{prefix}world")]
        expect_crane(scene, own, sim.__getitem__, length, sim[f"{prefix}luff.q"])
        assert (model.path / own[3].file).read_bytes() == stl()
    assert not model.variables["om2rtScene"].description


def test_sliders_and_settings_move_the_shapes(crane):
    scene, value_of = values(posing(crane, l="0.8 m"), set={"luff.q": -1})
    expect_crane(scene, scene.shapes, value_of, 0.8, -1)
    with pytest.raises(om2rt.Error, match="no parameter length"):
        posing(crane, length="1")


def test_a_saved_file_is_read_again_and_a_broken_one_leaves_the_old(crane):
    stage = posing(crane)
    stage.pose({"set": {"luff.q": 1}})
    crane.write_text(CRANE.replace("500", "1500"))
    scene, value_of = values(stage)
    expect_crane(scene, scene.shapes, value_of, 1.5, 1)
    crane.write_text(CRANE + "m.bdy('x')")
    assert stage.current()[1].scene is scene
    assert "crane.py:12" in stage.pose({})["problem"]


def test_a_loop_stays_closed_and_ends_where_it_cannot_go_on(tmp_path):
    (tmp_path / "bars.py").write_text(FOUR_BAR)
    stage = posing(tmp_path / "bars.py")
    for angle in np.linspace(0, 2 * math.pi, 9):
        scene, value_of = values(stage, set={"drive.q": angle})
        pin, end = ends(scene, scene.shapes[-1], value_of)
        assert pin == pytest.approx([math.cos(angle), math.sin(angle), 0], abs=1e-8)
        assert np.linalg.norm(end - pin) == pytest.approx(3) and end[1] > 0

    # The rocker turns back where the crank and the rod are in line.
    pose = stage.pose({"set": {"rock.q": 0.0}})
    assert "rock.q goes no further" in pose["problem"]
    assert pose["coordinates"][1] == pytest.approx(math.pi - math.acos((9 + 4 - 16) / 12), abs=0.01)
    assert stage.pose({"reset": True})["problem"] is None


def test_a_mechanism_without_shapes_gets_a_sketch(tmp_path):
    mechanism = mbs.Mechanism("Plain")
    bob = mechanism.body("bob", 1, (0, 0, -2))
    mechanism.revolute("swing", mechanism.world.frame((1, 0, 0)), bob, "y")
    mechanism.save(tmp_path / "plain.json")
    scene, value_of = values(posing(tmp_path / "plain.json"), set={"swing.q": math.pi / 2})
    bar, mass, pin = (ends(scene, shape, value_of) for shape in scene.shapes)
    assert bar == pytest.approx(np.array([[1, 0, 0], [-1, 0, 0]]))
    assert mass.mean(axis=0) == pytest.approx([-1, 0, 0])
    assert (pin[1] - pin[0])[[0, 2]] == pytest.approx([0, 0])
