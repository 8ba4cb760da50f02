"""The scenes of configs."""

import math

import numpy as np
import pytest
from lxml import etree
from scenes import EXAMPLES, ends, named, obj

from om2rt._config.schema import schema

SOURCES = """
<source name="a" shape="constant"><set name="value" value="2"/></source>
<source name="turn" shape="constant" unit="deg"><set name="value" value="90"/></source>
<source name="gap" shape="constant" unit="mm"><set name="value" value="500"/></source>"""


def shown(bench, body, ticks=0):
    """Return a rig's scene, and the values that a page would get for its names."""
    rig = bench.open(body)
    rig.advance(ticks)
    binding = rig.plan.scene
    time, signals = rig.sampler([rig.plan.signals[name] for name in binding.signals])()
    pose = binding.pose(time, signals)
    return binding.scene, lambda name: pose[binding._places[name]]


@pytest.mark.parametrize(
    ("shapes", "expected"),
    [
        ('<box size="2 1 1" position="1 2 3"/>', [[0, 2, 3], [2, 2, 3]]),
        ('<box size="2" position="{1, 2, 3}" rotation="0 0 90 deg"/>', [[1, 1, 3], [1, 3, 3]]),
        ('<box size="200mm" position="0,5; 0; 1,5"/>', [[0.4, 0, 1.5], [0.6, 0, 1.5]]),
        (
            '<box size="a.y" position="gap.y 0 0" rotation="0 0 turn.y"/>',
            [[0.5, -1, 0], [0.5, 1, 0]],
        ),
        ('<box size="2" position="a.y*gap.y, max(a.y, 3), time"/>', [[0, 3, 0.1], [2, 3, 0.1]]),
        ('<box size="2" rotation="pi/2, 0, pi/2"/>', [[0, -1, 0], [0, 1, 0]]),
        ('<box size="2" matrix="0 -1 0  1 0 0  0 0 1"/>', [[0, -1, 0], [0, 1, 0]]),
        ('<box size="2" quaternion="1 0 1 0"/>', [[0, 0, 1], [0, 0, -1]]),
        ('<cylinder diameter="1" length="2"/>', [[0, 0, -1], [0, 0, 1]]),
        ('<tyre diameter="1" width="0.5"/>', [[0, -0.25, 0], [0, 0.25, 0]]),
        ('<cone diameter="1" length="2" axis="y"/>', [[0, -1, 0], [0, 1, 0]]),
        (
            '<cylinder diameter="1" position="1 0 0" to="1 a.y 0" length="5"/>',
            [[1, 0, 0], [1, 5, 0]],
        ),
        ('<arrow position="1 0 0" vector="0 0 a.y" scale="0.25"/>', [[1, 0, 0], [1, 0, 0.5]]),
        (
            '<frame position="1 0 0" rotation="0 0 turn.y"><frame position="1 0 0">'
            '<spring diameter="1" to="0 0 1" to-on="later"/></frame></frame>'
            '<frame name="later" position="7 0 0"/>',
            [[1, 1, 0], [7, 0, 1]],
        ),
        (
            '<spring diameter="1" on="f" to="0 1 0"/><frame name="f" position="7 0 0"/>',
            [[7, 0, 0], [7, 1, 0]],
        ),
        (
            '<frame position="7 0 0"><arrow to="0 1 0" to-on="world"/></frame>',
            [[7, 0, 0], [0, 1, 0]],
        ),
    ],
)
def test_a_shape_is_where_its_config_says(bench, shapes, expected):
    scene, value_of = shown(bench, f"{SOURCES}<scene>{shapes}</scene>", ticks=10)
    assert ends(scene, scene.shapes[0], value_of) == pytest.approx(np.array(expected), abs=1e-12)


def test_modules_and_includes_are_placed_and_set_upright(bench, swing):
    inner = """<scene><box size="2" on="m.arm" position="0 0 1"/>
      <arrow position="m.arm.r_0" to="0 0 0"/><camera name="Top" on="m.arm.bar"/></scene>"""
    bench.config(f'<model name="m" source="{swing.path}"/>{inner}', name="part.xml")
    scene, value_of = shown(
        bench,
        f"""<model name="one" source="{swing.path}"/><model name="gone" source="{swing.path}"/>
        <include name="two" file="part.xml"><set name="w" value="0"/></include>
        <scene up="z"><place module="two" position="10 0 0" rotation="0 0 90deg"/>
          <place module="gone" hidden="true"/></scene>
        <dashboard><view camera="two.Top"/></dashboard>""",
        ticks=50,
    )
    # The model's y is upward, so its z comes to lie along -y.
    for shape, expected in [
        (named(scene, "one.arm.bar"), [[0, 0, 1.5], [math.cos(0.5), 0, 1.5 + math.sin(0.5)]]),
        (named(scene, "two.m.arm.bar"), [[10, 0, 1.5], [10, 1, 1.5]]),
        (scene.shapes[-2], [[11, -1, 1.5], [11, 1, 1.5]]),
        (scene.shapes[-1], [[10, 0, 1.5], [10, 0, 0]]),
    ]:
        assert ends(scene, shape, value_of) == pytest.approx(np.array(expected), abs=1e-12)
    assert {shape.name.partition(".")[0] for shape in scene.shapes} == {"one", "two", ""}


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ('<box size="1 2"/>', "size takes 3 values"),
        ('<box size="1 0 1"/>', "size must be more than zero"),
        ('<box size="1" position="a.yy 0 0"/>', "Did you mean y?"),
        ('<box size="1" position="0,5 0 1"/>', "In position"),
        ('<box size="1" position="sine(a.y), 0, 0"/>', "there is no function sine"),
        ('<box size="1" position="1/0, 0, 0"/>', "no finite value"),
        ('<box size="1" color="reed"/>', "Did you mean red"),
        ('<box size="1" color="255 0 0"/>', "from 0 to 1"),
        ('<box size="1" opacity="50"/>', "between 0 and 1"),
        ('<box size="1" rotation="0 0 0" quaternion="1 0 0 0"/>', "Keep one"),
        ('<frame name="boom"/><box size="1" on="bom"/>', "Did you mean boom?"),
        ('<frame name="p" on="q"/><frame name="q" on="p"/>', "which it carries itself"),
        ('<cylinder diameter="1"/>', "needs the attribute length"),
        ('<arrow vector="1 0 0" to="0 0 1"/>', "Keep one"),
        ('<prism width="1" points="0 0; 1 1"/>', "from 3 to"),
        ('<road points="0 0; a.y 1"/>', "cannot follow a signal"),
        ('<road points="0 0; 9 1" width="-1"/>', "width must be more than zero"),
        ('<mesh file="prat.obj"/>', "Did you mean part.obj?"),
        ('<mesh file="rig.xml"/>', "Save it as STL"),
        ('<place module="a"/>', "no module or include that has shapes"),
        ('<camera name="c"/><camera name="c"/>', "Another camera"),
        ('<camera name="c" position="1 1 1" look="1 1 1"/>', "its own position"),
        (
            '<box size="1"/></scene><dashboard><view camera="Cab"/></dashboard><scene>',
            "no camera Cab",
        ),
        ("</scene><dashboard><view/></dashboard><scene>", "no shapes to view"),
    ],
)
def test_a_fault_is_reported_with_its_line(bench, shapes, message):
    bench.write("part.obj", obj())
    ((line, problem),) = bench.problems(f"{SOURCES}\n<scene>{shapes}</scene>")
    assert line == 5 and message in problem


def test_the_schema_takes_the_example():
    validator = etree.XMLSchema(etree.fromstring(schema([], {})))
    for name in ("car.xml", "drive.xml"):
        validator.assertValid(etree.parse(EXAMPLES / "scene" / name))
