"""URDF files, against Pinocchio's reader and against statics."""

import runpy

import numpy as np
import pinocchio as pin
import pytest
from scenes import EXAMPLES, stl
from scipy.spatial.transform import Rotation

import om2rt
from om2rt import mbs
from om2rt._mbs import parts
from om2rt._mbs.assembly import Assembler
from om2rt._mbs.urdf_loads import felt_inertias

ARM = EXAMPLES / "urdf" / "arm.urdf"
SINGLE = ("revolute", "continuous", "prismatic")


def words(numbers):
    return " ".join(map(repr, map(float, numbers)))


def random_robot(seed, special):
    """Return a tree of nine joints in shuffled order, of which the third is a special one."""
    random = np.random.default_rng(seed)

    def origin():
        xyz, rpy = words(random.normal(size=3)), words(random.uniform(-3, 3, 3))
        return f'<origin xyz="{xyz}" rpy="{rpy}"/>'

    elements = []
    for i in range(10):
        points = random.normal(size=(6, 3)) * 0.2
        tensor = np.sum(points**2) * np.eye(3) - points.T @ points
        moments = " ".join(
            f'i{"xyz"[a]}{"xyz"[b]}="{tensor[a, b]}"' for a in range(3) for b in range(a, 3)
        )
        inertial = f'{origin()}<mass value="{random.uniform(0.5, 3)}"/><inertia {moments}/>'
        elements.append(f'<link name="l{i}"><inertial>{inertial}</inertial></link>')
        kind = {1: "revolute", 3: special}.get(i) or random.choice([*SINGLE, "fixed"])
        # Pinocchio's planar joint is always about z.
        axis = [0, 0, 1] if kind == "planar" else random.normal(size=3)
        inside = f"""<parent link="l{random.integers(i or 1)}"/><child link="l{i}"/>{origin()}
            <axis xyz="{words(axis)}"/><limit lower="-4" upper="5" effort="50" velocity="9"/>
            <dynamics damping="{random.uniform()}"/>"""
        if kind == "mimic":
            kind, inside = (
                "prismatic",
                inside + '<mimic joint="j1" multiplier="-0.7" offset="0.2"/>',
            )
        elements += [f'<joint name="j{i}" type="{kind}">{inside}</joint>'] * bool(i)
    return f'<robot name="tree">{"".join(random.permutation(elements))}</robot>'


@pytest.mark.parametrize("special", [*SINGLE, "mimic", "planar", "floating", "root"])
def test_poses_and_accelerations_are_pinocchios(tmp_path, special):
    seed = sum(special.encode())
    path, random = tmp_path / "tree.urdf", np.random.default_rng(seed)
    path.write_text(random_robot(seed, "fixed" if special == "root" else special))
    mechanism = mbs.load_urdf(path, floating=special == "root")
    mechanism.write(tmp_path / "tree.py")
    own = runpy.run_path(str(tmp_path / "tree.py"))
    model = pin.buildModelFromUrdf(str(path), *[pin.JointModelFreeFlyer()] * (special == "root"))
    data = model.createData()

    q, v, effort = pin.neutral(model), np.zeros(model.nv), np.zeros(model.nv)
    known, single, follows = {}, {}, np.eye(model.nv)
    for name, joint in sorted(zip(model.names[1:], model.joints[1:], strict=True)):
        at, x = joint.idx_q, random.uniform(-1, 1, joint.nv)
        if joint.nv == 6:
            name = name.removesuffix("_joint")
            turn = Rotation.from_rotvec(x[3:]).as_quat()
            q[at : at + 7] = [*x[:3], *turn]
            state = [*x[:3], *np.roll(turn, 1)]
        elif joint.nv == 3:
            q[at : at + 4], state = [*x[:2], np.cos(x[2]), np.sin(x[2])], x
        else:
            speed, push = random.normal(size=2)
            if (special, name) == ("mimic", "j3"):
                x, speed, push = [0.2 - 0.7 * known["j1.q"]], -0.7 * known["j1.v"], 0
                follows[joint.idx_v, single["j1"]] = -0.7
                follows = np.delete(follows, joint.idx_v, axis=1)
            else:
                single[name] = joint.idx_v
                known |= {f"{name}.q": x[0], f"{name}.v": speed, f"{name}_effort": push}
            q[at : at + joint.nq] = x if joint.nq == 1 else [np.cos(x[0]), np.sin(x[0])]
            v[joint.idx_v], effort[joint.idx_v] = speed, push - model.damping[joint.idx_v] * speed
            continue
        known |= {f"{name}.q[{i}]": value for i, value in enumerate(state, 1)}
        known |= {f"turn.{name}.q[{i}]": value for i, value in enumerate(x, 1)}

    assembler = Assembler(mechanism._data)
    names = [c.name for c in assembler.coordinates if c.independent]
    pose = assembler.pose({n: known.get(f"turn.{n}", known[n]) for n in names})
    pin.framesForwardKinematics(model, data, q)
    for name, (position, axes) in pose.bodies.items():
        placed = data.oMf[model.getFrameId(name)]
        assert np.append(position, axes) == pytest.approx(
            np.append(placed.translation, placed.rotation), abs=1e-9
        )

    mass = np.triu(pin.crba(model, data, q))
    mass += np.triu(mass, 1).T
    force = effort - pin.nonLinearEffects(model, data, q, v)
    expected = follows @ np.linalg.solve(follows.T @ mass @ follows, follows.T @ force)
    x, u = (np.array([known.get(name, 0.0) for name in own[key]]) for key in ("STATES", "INPUTS"))
    found = dict(zip(own["STATES"], own["derivatives"](0, x, u), strict=True))
    assert [found[f"{name}.v"] for name in single] == pytest.approx(
        expected[[*single.values()]], rel=1e-9, abs=1e-9
    )

    yielding = np.diag(pin.computeMinverse(model, data, pin.neutral(model)))
    felt = felt_inertias(mechanism._data)
    assert [felt[name] for name in single] == pytest.approx(
        1 / yielding[[*single.values()]], rel=1e-6
    )


def test_the_example_is_a_model_that_comes_to_rest_on_its_stops():
    model = om2rt.build(ARM)
    sim = model.instantiate(
        solver="rk4", step="1ms", inputs={"grip_effort": 500, "waist_effort": 0.7}
    )
    sim.advance(6)
    assert sim["waist.v"] == pytest.approx((0.7 - 0.2) / 0.5, abs=0.01)
    # The drive gives no more than its limit of 20 N.
    assert (sim["grip.q"] - 0.045) * sim["grip_stop"] == pytest.approx(20, rel=1e-3)
    assert sim["counter_grip.q"] == pytest.approx(-sim["grip.q"])
    sim["waist_effort"] = 0
    sim.advance(3)
    weight = 9.81 * (1.5 * 0.15 + 0.1 * 0.36) * np.cos(sim["shoulder.q"] + sim["elbow.q"])
    assert (-1 - sim["elbow.q"]) * sim["elbow_stop"] == pytest.approx(weight, rel=1e-3)
    assert -0.32 < sim["shoulder.q"] < -0.3 and abs(sim["waist.v"]) < 1e-6
    config = (model.path / "Arm.xml").read_text()
    assert '"Arm.elbow_effort" min="-20" max="20"' in config and "<view/>" in config


def test_flanges_take_the_place_of_inputs():
    data = mbs.load_urdf(ARM, drives="flange", stops=False)._data
    assert [f.name for f in data.all(parts.Flange)] == [
        f"{n}_flange" for n in ("waist", "shoulder", "elbow", "grip")
    ]
    assert not data.all(parts.Input) and "elbow_stop" not in data.named
    assert data.named["elbow"].starts[0].limits == (-1, 2)


def test_visuals_have_their_materials_and_meshes(tmp_path, monkeypatch):
    for name in ("download-main/meshes/own.STL", "ros/share/tools/a b.stl", "given/c.stl"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(stl())
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "ros"))
    visuals = [
        ('<box size="1 2 3"/>', '<material name="late"/><origin xyz="0,5 0 1"/>'),
        ('<sphere radius="2"/>', '<material name="late"><color rgba="0 1 0 0.5"/></material>'),
        ('<mesh filename="package://mine/meshes/own.STL" scale="1e-3 1e-3 -1e-3"/>', ""),
        ('<mesh filename="package://tools/a%20b.stl"/>', '<material name="Gazebo/Red"/>'),
        ('<mesh filename="package://other/c.stl" scale="2"/>', ""),
        ('<mesh filename="..\\meshes\\own.STL"/>', ""),
        ('<mesh filename="lost.glb"/>', ""),
    ]
    text = "".join(f"<visual><geometry>{form}</geometry>{more}</visual>" for form, more in visuals)
    path = tmp_path / "download-main" / "urdf" / "robot.urdf"
    path.parent.mkdir()
    path.write_text(f'<robot><link name="world">{text}</link></robot>', encoding="utf-16")
    with pytest.warns(UserWarning, match="lost.glb cannot be shown"):
        shapes = mbs.load_urdf(path, packages={"other": tmp_path / "given"})._data.all(parts.Shape)
    assert shapes[0] == parts.Shape(
        "box", parts.Frame("world", (0.5, 0, 1)), (1, 2, 3), (0, 1, 0, 0.5)
    )
    assert [(s.file.removeprefix(f"{tmp_path}/"), s.size[2], s.colour) for s in shapes[2:]] == [
        ("download-main/meshes/own.STL", -1e-3, None),
        ("ros/share/tools/a b.stl", 1, None),
        ("given/c.stl", 2, None),
        ("download-main/meshes/own.STL", 1, None),
    ]


def test_names_become_identifiers_that_differ(tmp_path):
    links = ["a-b", "a_b", "time", "7", "Kurbelgehäuse"]
    text = "".join(f'<link name="{name}"/>' for name in links) + "".join(
        f'<joint name="{name}" type="fixed"><parent link="a-b"/><child link="{name}"/></joint>'
        for name in links[1:]
    )
    (tmp_path / "r.urdf").write_text(f'<robot name="my robot">{text}</robot>')
    data = mbs.load(tmp_path / "r.urdf")._data
    assert data.name == "my_robot"
    assert {joint.name: joint.child.body for joint in data.all(parts.Joint)} == {
        "root": "a_b_link2",
        "a_b": "a_b_link",
        "joint_time": "link_time",
        "joint_7": "link_7",
        "Kurbelgehause": "Kurbelgehause_link",
    }


@pytest.mark.parametrize("vast", ["inf", "1e16"])
def test_what_ros_lets_pass_is_read(tmp_path, vast):
    text = f"""<!------ Before the
        declaration ------>
        <?xml version="1.0"?>
        <robot name="r"><link name="a"/><link name="b"><drake:rigid drake:x="1"/></link>
          <gazebo><sensor:camera>R & D <![CDATA[ <!-- ]]></sensor:camera></gazebo>
          <joint name="j" type="revolute"><parent link="a"/><child link="b"/>
            <limit lower="-{vast}" upper="{vast}" effort="{vast}"/></joint><!-- -- -->
        </robot>"""
    (tmp_path / "r.urdf").write_text(text)
    (coordinate,) = Assembler(mbs.load(tmp_path / "r.urdf")._data).coordinates
    assert (coordinate.name, coordinate.limits) == ("j.q", None)
    (tmp_path / "r.urdf").write_text(text.replace("revolute", "hinge"))
    with pytest.raises(om2rt.Error, match=r"r\.urdf:6: "):
        mbs.load(tmp_path / "r.urdf")


def test_an_impossible_inertia_can_be_mended(tmp_path):
    (tmp_path / "r.urdf").write_text(ARM.read_text().replace('izz="0.015"', 'izz="0.2"'))
    with pytest.raises(
        om2rt.Error, match=r"r\.urdf:15: The inertia of the body column.*mend_inertias"
    ):
        mbs.load(tmp_path / "r.urdf")
    with pytest.warns(UserWarning, match="mended for column"):
        column = mbs.load_urdf(tmp_path / "r.urdf", mend_inertias=True)["column"]
    assert np.array(column.inertia) == pytest.approx(np.diag([0.1, 0.1, 0.2]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('type="continuous"', 'type="continous"', "Did you mean continuous"),
        ('<parent link="column"/>', '<parent link="colum"/>', "no link colum. Did you mean column"),
        ('<parent link="column"/>', "", "needs a <parent>"),
        ('<parent link="base"/>', '<parent link="forearm"/>', "ring of links"),
        ('<child link="right_finger"/>', '<child link="left_finger"/>', "child of both grip and"),
        ('<link name="base">', '<link name="loose"/><link name="base">', "No joints join"),
        ('name="elbow"', 'name="shoulder"', "has a joint named shoulder too"),
        ('xyz="0 0 0.4"', 'xyz="0 0.4"', "takes 3 numbers"),
        ('xyz="0 0 0.4"', 'xyz="0 0 nan"', "takes 3 numbers"),
        ('xyz="0 0 0.4"', 'xyz="0 0 ${height}"', "xacro"),
        ("</robot>", '<xacro:include filename="a"/></robot>', "xacro"),
        ("</robot>", "", "not well-formed"),
        ('value="6"', 'value="-6"', "mass of the body column is negative"),
        ('value="6"', 'value="1,250"', "takes a number"),
        ('ixx="0.09" ', "", "needs the attribute ixx"),
        ('<axis xyz="0 0 1"/>', '<axis xyz="0 0 0"/>', "axis of waist has no direction"),
        ('lower="-1"', 'lower="3"', "above the upper one"),
        ('lower="-1"', 'lower="-inf"', "One limit is infinite"),
        ('damping="2"', 'damping="-2"', "cannot be negative"),
        ('mimic joint="grip"', 'mimic joint="gripp"', "no joint gripp to mimic"),
        ('mimic joint="grip"', 'mimic joint="counter_grip"', "mimics itself"),
        ('<box size="0.4 0.08 0.09"/>', "<teapot/>", "no geometry <teapot>"),
    ],
)
def test_a_fault_is_reported_with_its_line(tmp_path, old, new, message):
    (tmp_path / "r.urdf").write_text(ARM.read_text().replace(old, new))
    with pytest.raises(om2rt.Error, match=rf"^{tmp_path}/r\.urdf:\d+: .*{message}"):
        mbs.load(tmp_path / "r.urdf")
