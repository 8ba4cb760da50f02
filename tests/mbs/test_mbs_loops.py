"""Loops in their three forms, and rolling, against each other and against analysis."""

import numpy as np
import pytest
import sympy
from mechanisms import Functions
from scipy.spatial.transform import Rotation

import om2rt
from om2rt import mbs
from om2rt._mbs.assembly import Assembler

G = 9.81


def bar(m, name, hinge, length, mass=1, **start):
    body = m.body(name, mass, (length / 2, 0, 0), (0, *[mass * length**2 / 12] * 2))
    return m.revolute(f"{name}_pin", hinge, body, "y", **start), body.frame((length, 0, 0))


def four_bar(solved, up=1, mass=1):
    m = mbs.Mechanism("FourBar")
    crank, tip = bar(m, "crank", m.world, m.parameter("r", 1), q=-1, v=3)
    coupler, end = bar(m, "coupler", tip, 3, mass, guess=1 - 0.6 * up)
    rocker, top = bar(m, "rocker", m.world.frame((3, 0, 0)), 2, mass, guess=-1.5 * up)
    loop = m.loop("pin", end, top, "revolute", "y", solve=[coupler, rocker] if solved == 1 else ())
    if solved == 2:
        m.tabulate("table", [loop], {crank: (-1.5, 1.5)}, tolerance=1e-11)
    return m, top


def slider_crank(solved):
    m = mbs.Mechanism("SliderCrank")
    _, tip = bar(m, "crank", m.world, 1, q=-1, v=3)
    rod, end = bar(m, "rod", tip, 3, guess=1.2)
    slider = m.body("slider", 2)
    slide = m.prismatic("slide", m.world.frame((0, 0, 0.2)), slider, (1, 0, 0.1), guess=3)
    m.loop("pin", slider, end, solve=[rod, slide] if solved else ())
    return m, slider


def boom(solved, by_length=False):
    m = mbs.Mechanism("Boom")
    lift, tip = bar(m, "boom", m.world, 3, 50, q=-0.3, v=0.5)
    barrel, rod = m.body("barrel", 5, (0.3, 0, 0), 0.1), m.body("rod", 3, (-0.3, 0, 0), 0.1)
    swing = m.revolute("swing", m.world.frame((0.2, 0, -0.6)), barrel, "y", guess=-1)
    stroke = m.prismatic("stroke", barrel, rod, guess=1)
    solve = [swing, lift if by_length else stroke] if solved else ()
    m.loop("pin", rod, m["boom"].frame((1.2, 0, 0)), solve=solve)
    m.spring("oil", stroke, stiffness=5000, length=1.6)
    return m, tip


def steering(solved):
    m = mbs.Mechanism("Steering")
    rack = m.body("rack", 2)
    m.prismatic("travel", m.world.frame((-0.15, 0, 0.03)), rack, "y", q=0.02, v=0.1)
    for name, side in (("left", 1), ("right", -1)):
        knuckle = m.body(name, 20, (0, 0.1 * side, 0), (1, 1.5, 1))
        pivot = m.world.frame((0, 0.7 * side, 0))
        kingpin = m.revolute(f"{name}_kingpin", pivot, knuckle, (-0.1, -0.2 * side, 1))
        ends = rack.frame((0, 0.3 * side, 0)), knuckle.frame((-0.13, -0.04 * side, 0))
        m.rod("pin" if side > 0 else "other", *ends, 0.36, solve=kingpin if solved else ())
    return m, m["left"].frame((0.3, 0, 0))


def spatial_slider_crank(solved):
    """The IFToMM benchmark."""
    m = mbs.Mechanism("Spatial")
    crank = m.body("crank", 0.12, (0, 0, 0.04), (1e-4, 1e-4, 1e-5))
    rod, slider = m.body("rod", 0.5, (0, 0, 0.15), (4e-3, 4e-3, 4e-4)), m.body("slider", 2)
    m.revolute("drive", m.world.frame((0, 0.1, 0.12)), crank, "x", q=0, v=6)
    slide = m.prismatic("slide", m.world, slider, guess=0.2)
    cross = m.universal("cross", slider, rod, "xy", guess=(-0.4, -0.7))
    ends = crank.frame((0, 0, 0.08)), rod.frame((0, 0, 0.3))
    m.loop("pin", *ends, solve=[slide, cross] if solved else ())
    return m, slider


def sensed(made, formalism="recursive"):
    m, point = made
    for kind in ("position", "velocity", "acceleration"):
        m.sensor(kind, kind, point)
    m.sensor("energy", "energy")
    m.sensor("load", "force", m["pin"])
    return Functions(m, formalism)


@pytest.mark.parametrize(
    "make",
    [
        four_bar,
        lambda solved: four_bar(solved, up=-1),
        lambda solved: four_bar(solved, mass=0),
        lambda solved: four_bar(solved, mass=1e-7),
        lambda solved: four_bar(2 * solved),
        slider_crank,
        boom,
        lambda solved: boom(solved, by_length=True),
        steering,
        spatial_slider_crank,
    ],
)
def test_a_solved_loop_moves_as_its_constraint_does(make):
    constrained = sensed(make(False))
    start, end = constrained.read(), constrained.run(0.2)
    assert end["energy"] == pytest.approx(start["energy"], abs=1e-6)
    assert np.linalg.norm(end["position"] - start["position"]) > 1e-3
    for formalism in ("recursive", "explicit"):
        solved = sensed(make(True), formalism)
        assert len(solved.STATES) == 2 < len(constrained.STATES)
        found = solved.run(0.2)
        for name in ("position", "velocity", "acceleration", "load"):
            assert found[name] == pytest.approx(end[name], rel=1e-5, abs=1e-5), name


def test_the_guess_chooses_the_branch():
    assert sensed(four_bar(True)).read()["position"][2] > 1
    assert sensed(four_bar(True, up=-1)).read()["position"][2] < -1


def test_the_spatial_slider_crank_follows_its_benchmark():
    functions = sensed(spatial_slider_crank(True))
    assert functions.read()["velocity"][0] == pytest.approx(0.24)
    assert functions.run(0.5)["position"][0] == pytest.approx(0.184953, abs=1e-6)


@pytest.mark.parametrize("solved", [False, True])
def test_a_changed_length_closes_the_loop_around_the_given_start(solved):
    found = sensed(four_bar(solved)).read(p={"r": 1.4})
    tip = 1.4 * np.array([np.cos(1), 0, np.sin(1)])
    assert (found["crank_pin.q"], found["crank_pin.v"]) == (-1, 3)
    assert np.linalg.norm(found["position"] - tip) == pytest.approx(3, abs=1e-12)
    with pytest.raises(ValueError, match="cannot close"):
        sensed(four_bar(solved)).read(p={"r": 9})


def test_a_cylinder_holds_a_boom_as_statics_say():
    m = mbs.Mechanism("Boom")
    lift, _ = bar(m, "boom", m.world, 3, 50, q=0)
    m.cylinder("lift", m.world.frame((0, 0, -0.9)), m["boom"].frame((1.2, 0, 0)), "y")
    m.sensor("pivot", "force", lift)
    force = 50 * G * 1.5 / (1.2 * 0.6)
    found = Functions(m).read(u=[force])
    assert (found["lift.s"], found["der boom_pin.v"]) == pytest.approx((1.5, 0))
    assert found["pivot"] == pytest.approx([-0.8 * force, 0, 50 * G - 0.6 * force])


@pytest.mark.parametrize("moves", ["Tx Ty Tz Rx Ry Rz", "Tx Ty Tz ball"])
def test_a_hexapod_has_the_legs_of_its_geometry(moves):
    m = mbs.Mechanism("Hexapod")
    platform = m.body("platform", 100, inertia=(10, 10, 20))
    m.joint(
        "pose", m.world, platform, moves, q=(0, 0, 1, np.radians(10), 0, 0), v=(1, 0, 0, 0, 1, 2)
    )
    base, top = np.radians([[12, 108, 132, -132, -108, -12], [45, 75, 165, 195, -75, -45]])
    feet, heads = (r * np.c_[np.cos(a), np.sin(a), 0 * a] for r, a in ((1, base), (0.5, top)))
    for i in range(6):
        barrel = {"mass": 3, "centre": (0.3, 0, 0), "inertia": (0, 0.1, 0.1)}
        m.cylinder(f"leg{i}", m.world.frame(feet[i]), platform.frame(heads[i]), barrel=barrel)
    m.sensor("energy", "energy")
    m.sensor("spin", "angular_velocity", platform)
    functions = Functions(m)
    found = functions.read()
    lengths = [1.239496, 1.262148, 1.207971, 1.170174, 1.121407, 1.136123]
    assert [found[f"leg{i}.s"] for i in range(6)] == pytest.approx(lengths, abs=1e-6)
    arms = Rotation.from_euler("x", 10, degrees=True).apply(heads)
    legs = (arms + np.eye(3)[2] - feet) / np.array(lengths)[:, None]
    speeds = (legs * (np.cross(found["spin"], arms) + np.eye(3)[0])).sum(axis=1)
    assert [found[f"leg{i}.v"] for i in range(6)] == pytest.approx(speeds, abs=1e-5)
    assert functions.run(0.02)["energy"] == pytest.approx(found["energy"], abs=1e-6)


@pytest.mark.parametrize("formalism", ["recursive", "explicit"])
def test_transmissions_reflect_inertia_and_prescribe_motion(formalism):
    m = mbs.Mechanism("Winch")
    motor = m.revolute("motor", m.world, m.body("rotor", inertia=(0, 0, 0.01)))
    drum = m.revolute("drum", m.world, m.body("barrel", inertia=(0, 0, 2)))
    rope = m.prismatic("rope", m.world, m.body("weight", 30), "z")
    shake = m.prismatic("shake", m.world, m.body("table", 4))
    m.transmission("winding", rope, 0.2 * drum.q)
    m.transmission("gear", drum, motor.q / m.parameter("ratio", 10))
    m.transmission("cam", shake, 0.1 * sympy.sin(3 * mbs.time))
    m.joint_load(motor, 8)
    m.sensor("pull", "force", rope)
    m.sensor("push", "force", shake)
    m.rod("idle", m.world.frame((0, 0, 1)), m["rotor"].frame((1, 0, 0)), 2**0.5)
    found = Functions(m, formalism).read(t=0.4)
    acceleration = (8 - 30 * G * 0.02) / (0.01 + 2 / 100 + 30 * 0.02**2)
    assert found["der motor.v"] == pytest.approx(acceleration)
    assert found["pull"][2] == pytest.approx(30 * (G + 0.02 * acceleration))
    assert found["push"] == pytest.approx([-4 * 0.9 * np.sin(1.2), 0, 4 * G])


AXIS = np.array([1, 2, 2]) / 3
ACROSS = np.array([2, 1, -2]) / 3


@pytest.mark.parametrize(
    ("kind", "axis", "moves"),
    [
        ("spherical", None, ["ball"]),
        ("revolute", AXIS, [("R", AXIS)]),
        ("prismatic", AXIS, [("T", AXIS)]),
        ("cylindrical", AXIS, [("T", AXIS), ("R", AXIS)]),
        ("universal", (AXIS, ACROSS), [("R", AXIS), ("R", ACROSS)]),
        ("planar", AXIS, [("T", ACROSS), ("T", np.cross(AXIS, ACROSS)), ("R", AXIS)]),
        ("fixed", None, []),
    ],
)
def test_a_loop_binds_a_free_body_as_the_same_joint_does(kind, axis, moves):
    results = []
    for as_loop in (False, True):
        m = mbs.Mechanism("Bound")
        _, tip = bar(m, "arm", m.world, 1, q=0, v=0)
        body = m.body("body", 2, (0.1, 0.2, 0.3), (0.2, 0.3, 0.4, 0.01, 0.02, 0.03))
        if as_loop:
            m.free("flight", m.world, body, guess=(1, 0, 0, 0, 0, 0))
            joint = m.loop("joint", tip, body, kind, axis)
        else:
            joint = m.joint("joint", tip, body, moves)
        m.force(body.frame((0, 1, 0)), (3, 1, 2))
        for sensor in ("position", "quaternion"):
            m.sensor(sensor, sensor, body)
        for sensor in ("force", "torque"):
            m.sensor(sensor, sensor, joint)
        results.append(Functions(m).run(0.1))
    for name in ("position", "quaternion", "force", "torque"):
        assert results[1][name] == pytest.approx(results[0][name], abs=1e-7), name


def test_a_table_over_two_coordinates_reports_its_error():
    def five_bar(tabulated):
        m = mbs.Mechanism("FiveBar")
        left, a = bar(m, "a", m.world, 1, q=-2, v=0.3)
        right, b = bar(m, "b", m.world.frame((m.parameter("base", 1), 0, 0)), 1, q=-1, v=-0.2)
        ends = bar(m, "c", a, 1.5, guess=1)[1], bar(m, "d", b, 1.5, guess=-1)[1]
        loop = m.loop("pin", *ends)
        m.output("elbow", m["c_pin"].q)
        if tabulated:
            m.tabulate("table", loop, {left: (-2.4, -1.6), right: (-1.4, -0.6)}, tolerance=1e-5)
        return Functions(m)

    exact, tabulated = five_bar(False), five_bar(True)
    assert tabulated.errors.keys() == {"c_pin.q", "d_pin.q"}
    assert "base" in exact.PARAMETERS and "base" not in tabulated.PARAMETERS
    misses = []
    for a, b in np.random.default_rng(0).uniform((-2.4, -1.4), (-1.6, -0.6), (50, 2)):
        values = {"a_pin.q": a, "b_pin.q": b}
        x = exact.project(0, exact.state(values), stage=2)
        misses.append(exact.read(x)["elbow"] - tabulated.read(tabulated.state(values))["elbow"])
    assert (
        0.2 * tabulated.errors["c_pin.q"] < np.abs(misses).max() < 1.2 * tabulated.errors["c_pin.q"]
    )
    assert tabulated.run(0.1)["elbow"] == pytest.approx(exact.run(0.1)["elbow"], abs=1e-4)


def test_a_disc_rolls_down_a_slope():
    m = mbs.Mechanism("Slope")
    slope = m.world.frame(rotation=mbs.rotation("y", 0.3))
    disc = m.body("disc", 2, inertia=(0.125, 0.25, 0.125))
    m.joint("plane", slope, disc, "Tx Tz Ry", guess=(0, 0.4, 0))
    m.sensor("grip", "force", m.rolling("contact", disc, 0.5, "y", ground=slope), axes=slope)
    found = Functions(m).run(1)
    assert found["plane.q"] == pytest.approx(
        np.array([1, 0, 2]) * G * np.sin(0.3) / 3 + (0, 0.5, 0)
    )
    assert found["grip"] == pytest.approx([-2 * G * np.sin(0.3) / 3, 0, 2 * G * np.cos(0.3)])


def test_a_ball_on_a_turntable_circles_at_two_sevenths_of_its_rate():
    m = mbs.Mechanism("Turntable")
    table, ball = m.body("table"), m.body("ball", 1, inertia=0.4 * 0.1**2)
    m.transmission("motor", m.revolute("spin", m.world, table), 7 * mbs.time)
    m.free("flight", m.world, ball, q=(0.2, 0, None, 0, 0, 0), v=(0.1, 0, None, None, None, 0))
    m.rolling("contact", ball, 0.1, ground=table)
    found = Functions(m).run(0.5)
    assert found["flight.v"][:3] == pytest.approx([0.1 * np.cos(1), 0.1 * np.sin(1), 0], abs=1e-8)


def test_sliders_keep_a_loop_closed_and_on_its_branch():
    for solved in (False, True):
        assembler = Assembler(four_bar(solved)[0]._data)
        assert [c.name for c in assembler.coordinates if c.independent] == ["crank_pin.q"]
        pose = None
        for angle in (2.0, 9.0, -4.0):
            pose = assembler.pose({"crank_pin.q": angle}, pose)
            (a, turn_a), (b, turn_b) = pose.bodies["coupler"], pose.bodies["rocker"]
            assert a == pytest.approx([np.cos(angle), 0, -np.sin(angle)])
            assert a + 3 * turn_a[:, 0] == pytest.approx(b + 2 * turn_b[:, 0])
            assert turn_b[2, 0] > 0
        with pytest.raises(om2rt.Error, match="Cannot close the loop pin at this value of rocker"):
            assembler.pose({"rocker_pin.q": 0})


def test_a_given_part_of_a_rotation_vector_is_kept_exactly():
    m = mbs.Mechanism("Ball")
    body = m.body("body", 1, inertia=1)
    m.spherical("ball", m.world, body, q=(0.3, None, 0.6))
    m.rod("stay", m.world.frame((1, 0, 1)), body.frame((1, 0, 0)), 1)
    turn = Rotation.from_quat(np.roll(Functions(m).start()[:4], -1))
    assert turn.as_rotvec()[::2] == pytest.approx([0.3, 0.6], abs=1e-12)
    assert np.linalg.norm(turn.apply([1, 0, 0]) - [1, 0, 1]) == pytest.approx(1)


def test_a_change_point_four_bar_goes_straight_through_with_its_energy():
    m = mbs.Mechanism("ChangePoint")
    _, tip = bar(m, "crank", m.world, 1, q=-0.4, v=8)
    ends = (
        bar(m, "coupler", tip, 2.5, guess=-0.4),
        bar(m, "rocker", m.world.frame((2, 0, 0)), 1.5, guess=-0.9),
    )
    m.loop("pin", ends[0][1], ends[1][1])
    m.sensor("energy", "energy")
    functions = Functions(m)
    start, end = functions.read(), functions.run(0.12)
    assert start["rocker_pin.q"] < -0.3 and end["rocker_pin.q"] > 0.3 and end["crank_pin.q"] > 0.2
    assert end["energy"] == pytest.approx(start["energy"], abs=1e-4)


@pytest.mark.parametrize("axis", ["x", "-z", (1, 2, 2)])
def test_two_cylinders_steer_about_any_axis(axis):
    m = mbs.Mechanism("Articulated", gravity=(0, 0, 0))
    n = np.array(om2rt._mbs.given.axis(axis, ""))
    ahead = np.cross(n, (0.3, 0.5, 0.7)) / np.linalg.norm(np.cross(n, (0.3, 0.5, 0.7)))
    side = np.cross(n, ahead)
    front = m.body("front", inertia=100)
    m.revolute("waist", m.world, front, axis, q=0, v=1)
    for name, y in (("left", 0.4), ("right", -0.4)):
        m.cylinder(name, m.world.frame(y * side - ahead), front.frame(y * side), axis)
    found = Functions(m).read(u=[-1000, 500])
    assert [found[name] for name in ("left.s", "left.v", "right.v")] == pytest.approx(
        [1, -0.4, 0.4]
    )
    assert found["der waist.v"] == pytest.approx(0.4 * 1500 / 100)


@pytest.mark.parametrize("kind", ["fixed", "prismatic"])
def test_a_loop_that_allows_no_turn_never_closes_half_a_turn_away(kind):
    m = mbs.Mechanism("Welded")
    bar(m, "first", m.world, 1, q=m.parameter("angle", 2))
    bar(m, "second", m.world, 1)
    m.loop("weld", m["first"], m["second"], kind, "x" if kind == "prismatic" else None)
    functions = Functions(m)
    assert functions.start() == pytest.approx([2, 2, 0, 0])
    assert functions.start({"angle": -0.5}) == pytest.approx([-0.5, -0.5, 0, 0])


@pytest.mark.parametrize("foot", [(-1, 0, 0), (3, 0.1, 0), (1, 2, 0), (1, 0, -2)])
def test_a_cylinder_without_an_axis_may_point_anywhere(foot):
    m = mbs.Mechanism("Pointing")
    _, tip = bar(m, "boom", m.world, 1)
    m.cylinder("ram", m.world.frame(foot), tip)
    found, way = Functions(m).read(u=[3]), np.subtract((1, 0, 0), foot)
    assert (found["boom_pin.q"], found["ram.s"]) == pytest.approx((0, np.linalg.norm(way)))
    assert found["der boom_pin.v"] == pytest.approx(3 * (G / 2 - 3 * way[2] / found["ram.s"]))


def test_a_loop_without_a_guess_leaves_the_others_at_theirs():
    m = mbs.Mechanism("Two")
    m.joint("table", m.world, m.body("plate", 1), "Tx Ty", guess=(0.6, 0.8))
    m.rod("tether", m.world, m["plate"], 1)
    _, elbow = bar(m, "upper", m.world, 1)
    m.loop("folded", bar(m, "lower", elbow, 1)[1], m.world.frame((1, 0, 0)))
    start = Assembler(m._data).pose({}).coordinates
    assert (start["table.q[1]"], start["table.q[2]"]) == pytest.approx((0.6, 0.8))
    assert abs(start["lower_pin.q"]) == pytest.approx(2 * np.pi / 3)
