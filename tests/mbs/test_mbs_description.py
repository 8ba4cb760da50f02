"""Describing, saving and loading, the laws and sensors, and all that is refused."""

import itertools
import json

import numpy as np
import pytest
import symengine
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from mechanisms import EXAMPLES, Functions
from scipy.integrate import quad
from scipy.spatial.transform import Rotation

import om2rt
from om2rt import mbs
from om2rt._mbs.expressions import lower, symbol
from om2rt._mbs.graph import Graph, Substitution, Tangent, gradient
from om2rt._mbs.printing import compiled
from om2rt._mbs.script import read


def pendulum():
    m = mbs.Mechanism("Pendulum")
    m.revolute("hinge", m.world, m.body("bob", 1, (1, 0, 0)), "y")
    return m


def hanging(m, name="more", moves="Ry", **body):
    return m.joint(f"{name}_joint", m["bob"].frame((1, 0, 0)), m.body(name, **body), moves)


def table_of_ball(m):
    hanging(m, moves="ball", mass=1, inertia=1)
    loop = m.loop("tip", m["more"].frame((1, 0, 0)), m.world.frame((2, 0, 0)))
    m.tabulate("table", loop, {m["hinge"]: (-1, 1)})


def skew_loop(m):
    joint = hanging(m, moves="Rx Ry Rz", mass=1, inertia=1)
    m.loop("tip", m["more"].frame((0, 1, 1)), m.world.frame((1, 1, 1)), solve=joint.q[:2])


def too_many_speeds(m):
    joints = [m.prismatic(f"slide{i}", m.world, m.body(f"b{i}", 1), v=i) for i in (1, 2)]
    m.transmission("gear", joints[0], joints[1].q)


REFUSED = {
    "The body loose is not connected": lambda m: m.body("loose", 1),
    "The body a is not connected": lambda m: (
        m.fixed("ab", m.body("a"), m.body("b")),
        m.fixed("ba", m["b"], m["a"]),
    ),
    "from the body more is massless for more_joint.q": hanging,
    r"massless for more_joint.q\[3\] .* inertia": lambda m: hanging(m, moves="ball", mass=1),
    r"massless for more_joint.q\[1\]": lambda m: hanging(m, moves="Rx Rx", inertia=1),
    "inertia of the body b is impossible: its principal": lambda m: m.body("b", inertia=(1, 1, 3)),
    "body b is impossible.* -1,": lambda m: m.body("b", inertia=(1, 1, 1, 2, 0, 0)),
    "not symmetric": lambda m: m.body("b", inertia=[[2, 1, 0], [0, 2, 0], [0, 0, 2]]),
    "mass of the body b is negative": lambda m: m.body("b", m.parameter("mass", -1)),
    "Cannot close the loop far at the start: a gap of about 3 ": lambda m: m.loop(
        "far", m["bob"].frame((1, 0, 0)), m.world.frame((4, 0, 0))
    ),
    "wheel of tread lies flat": lambda m: m.rolling("tread", m["bob"], 0.3, "z"),
    "Inputs count as zero": lambda m: hanging(m, mass=m.input("load"), centre=(1, 0, 0)),
    "loop tip has no closed form": skew_loop,
    "cannot give the spherical joint more_joint": table_of_ball,
    "do not fit the transmission gear": too_many_speeds,
    "gear cannot be solved in turn": lambda m: m.transmission(
        "gear", m["hinge"], m["hinge"].q ** 2
    ),
    "child of hinge already.*Use loop": lambda m: m.fixed("again", m.world, m["bob"]),
    "bob already names the body bob": lambda m: m.parameter("bob", 1),
    "'a b' cannot name a body": lambda m: m.body("a b"),
    "time cannot name": lambda m: m.input("time"),
    "uses lenght, which Pendulum does not have. Did you mean length": lambda m: (
        m.parameter("length", 1),
        m.body("b", sympy.Symbol("lenght")),
    ),
    "The body b uses time": lambda m: m.body("b", mbs.time),
    "parent of the joint j uses u, which changes": lambda m: m.fixed(
        "j", m.world.frame((m.input("u"), 0, 0)), m.body("b")
    ),
    "Gravity uses g": lambda m: setattr(m, "gravity", (0, 0, sympy.Symbol("g"))),
    "must be a number or a SymPy expression": lambda m: m.body("b", "1 + 1"),
    "must be a finite number": lambda m: m.body("b", float("nan")),
    "has no finite value": lambda m: m.body("b", 1 / m.parameter("zero", 0)),
    "uses gamma": lambda m: m.joint_load(m["hinge"], sympy.gamma(mbs.time)),
    "no value for the rest": lambda m: m.output("y", sympy.Piecewise((1, mbs.time > 0))),
    "Piecewise in the place of if": lambda m: m.spring(
        "s", m["hinge"], damping=lambda v: v > 0 and 1
    ),
    "in rising order": lambda m: m.spring("s", m["hinge"], stiffness=([0, 0], [1, 2])),
    "three components": lambda m: m.world.frame((1, 2)),
    "no rotation": lambda m: m.sensor("s", "angles", m["bob"].frame(rotation=np.diag([1, 1, -1]))),
    "no direction": lambda m: m.revolute("j", m.world, m.body("b"), (0, 0, 0)),
    "Did you mean velocity": lambda m: m.sensor("s", "velocty", m["bob"]),
    "needs a joint, a loop": lambda m: m.sensor("s", "force", m["bob"]),
    "needs 2 values": lambda m: m.universal("j", m.world, m.body("b"), q=1),
    "one coordinate": lambda m: m.flange("f", hanging(m, moves="ball")),
    "no multiple of an SI unit": lambda m: m.parameter("T", 20, "degC"),
    "Pendulum has no body other": lambda m: m.force(mbs.Mechanism("M").body("other"), (0, 0, 1)),
    "takes a to=": lambda m: m.shape("spring", m.world, 0.1),
    "no colour": lambda m: m.shape("box", m.world, 1, colour="shiny"),
    "A load depends on hinge.a": lambda m: m.joint_load(m["hinge"], m["hinge"].a),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_fault_is_reported_by_name(message, tmp_path):
    m = pendulum()
    with pytest.raises(om2rt.Error, match=message):
        REFUSED[message](m)
        m.write(tmp_path / "good.json", tmp_path / "functions.py")
    assert not list(tmp_path.iterdir())


def test_a_file_of_the_users_is_never_overwritten(tmp_path):
    (tmp_path / "Mine.mo").write_text("model Mine end Mine;")
    with pytest.raises(om2rt.Error, match=r"was not written by om2rt\.mbs"):
        pendulum().write(tmp_path / "Mine.mo")
    assert (tmp_path / "Mine.mo").read_text() == "model Mine end Mine;"


@pytest.mark.parametrize("name", ["crane_crab", "andrews", "bicycle", "five_link_tabulated"])
def test_a_saved_description_gives_the_same_equations(name, tmp_path):
    original = read(EXAMPLES / f"{name}.py")
    original.save(tmp_path / "saved.json")
    windows = (tmp_path / "saved.json").read_text().replace("\n", "\r\n")
    (tmp_path / "saved.json").write_bytes(windows.encode("utf-8-sig"))
    loaded = mbs.load(tmp_path / "saved.json")
    loaded.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(windows)
    before, after = Functions(original).read(t=0.1), Functions(loaded).read(t=0.1)
    assert all(after[name] == pytest.approx(value, abs=1e-12) for name, value in before.items())


FORMAT_1 = """{"format": "om2rt-mechanism", "version": 1, "name": "Old",
"gravity": [0, 0, -10], "parts": [
{"part": "parameter", "name": "k", "value": 4, "unit": "N/mm"},
{"part": "body", "name": "b", "mass": 2},
{"part": "joint", "name": "j", "parent": {"body": "world"}, "child": {"body": "b"},
 "moves": [{"kind": "T", "axis": [0, 0, 1]}], "starts": [{"q": 0.01}]},
{"part": "spring", "name": "s", "along": {"joint": "j"},
 "elastic": ["cases", ["case", ["*", "k", "s.x"], [">", "s.x", 0]], ["case", 0, true]]},
{"part": "shape", "kind": "mesh", "frame": {"body": "b"}, "size": [1, 1, 1], "file": "a.stl"}
]}"""


def test_the_first_format_loads(tmp_path):
    (tmp_path / "old.json").write_text(FORMAT_1)
    m = mbs.load(tmp_path / "old.json")
    assert Functions(m).read()["der j.v"] == pytest.approx(-10 - 4000 * 0.01 / 2)
    assert m._data.parts[-1].file == str(tmp_path / "a.stl")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "version 2 of the format"),
        ('"mass"', '"mas"', "part 2: .*unknown key 'mas'. Did you mean mass"),
        ('"mass": 2', '"mass": "__import__(1)"', r"uses __import__\(1\), which Old does not have"),
        ('"mass": 2', '"mass": ["pow", 99999, ["pow", 99999, 99999]]', "finite"),
        ('"mass": 2', f'"mass": {"[" * 100_000}', "nested too deeply"),
        ('"mass": 2', '"mass": ' + '["sin", ' * 200 + "1" + "]" * 200, "nested over 100"),
        ("]}", "", "not valid JSON"),
    ],
    ids=range(7),
)
def test_a_damaged_file_is_refused(old, new, message, tmp_path):
    (tmp_path / "bad.json").write_text(FORMAT_1.replace(old, new))
    with pytest.raises(om2rt.Error, match=message):
        mbs.load(tmp_path / "bad.json")


def test_no_value_in_any_place_of_a_file_gives_a_traceback(tmp_path):
    data = json.loads(FORMAT_1)

    def places(item):
        for key in item if isinstance(item, dict) else range(len(item)):
            yield item, key
            if isinstance(item[key], dict | list):
                yield from places(item[key])

    refused = 0
    for item, key in list(places(data)):
        kept = item[key]
        for item[key] in (None, True, -1, 1e400, "", "b", [], {}, ["+"], [[1]], 10**400):
            (tmp_path / "bad.json").write_text(json.dumps(data))
            try:
                mbs.load(tmp_path / "bad.json")
            except om2rt.Error:
                refused += 1
        item[key] = kept
    assert refused > 500


X, Y = symbol("x"), symbol("y")
EXPRESSIONS = st.recursive(
    st.sampled_from([X, Y, X, Y, sympy.Float(0.7), sympy.Integer(-2)]),
    lambda inner: st.builds(
        lambda form, a, b: form(a, b),
        st.sampled_from(
            [
                lambda a, b: a - b,
                lambda a, b: -a * b + 1,
                lambda a, b: a / (2 + b**2),
                lambda a, b: sympy.sin(a) * sympy.cos(-b) + sympy.tanh(b),
                lambda a, b: sympy.atan2(a, 1 + b**2) + sympy.log(1 + a**2),
                lambda a, b: (1.5 + a**2) ** sympy.sin(b) - (1 + b**2) ** -1.5,
                lambda a, b: sympy.Max(a, b + 0.123) * sympy.Min(b, 0.456),
                lambda a, b: sympy.Piecewise((a * sympy.sqrt(X), X > 0), (b * sympy.log(-X), True)),
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=5,
)


@settings(max_examples=60)
@given(EXPRESSIONS, st.sampled_from([-1.3, 0.9]), st.sampled_from([-0.4, 1.7]))
def test_the_graph_has_sympys_values_and_their_slopes(expression, x, y):
    graph = Graph()
    value = lower(expression, graph.leaf)
    slopes = Tangent({graph.leaf("x"): 1.0})(value), gradient(value, [graph.leaf("x")])
    found = compiled([value, slopes[0], slopes[1].get(graph.leaf("x"), 0.0)], "xy")([x, y])
    left, middle, right = (float(expression.subs({X: x + h, Y: y})) for h in (-1e-6, 0, 1e-6))
    assert found == pytest.approx([middle, *[(right - left) / 2e-6] * 2], rel=1e-6, abs=1e-6)
    numbers = Substitution({graph.leaf("x"): x, graph.leaf("y"): y})
    assert numbers(value) == pytest.approx(middle, abs=1e-12)


@pytest.mark.parametrize(
    ("law", "force"),
    [
        (30, lambda x: 30 * x),
        (lambda x: 5 * x + 2 * x**3, lambda x: 5 * x + 2 * x**3),
        (lambda x: sympy.sinh(x), np.sinh),
        (
            lambda x: 9 * sympy.Min(x + 1, 0) ** 3 + sympy.Max(-1, sympy.Min(2 * x, 1)) * abs(x),
            lambda x: 9 * min(x + 1, 0) ** 3 + np.clip(2 * x, -1, 1) * abs(x),
        ),
        (
            lambda x: sympy.Piecewise((sympy.asinh(x), x < 0.5), (sympy.cot(x), True)),
            lambda x: np.arcsinh(x) if x < 0.5 else 1 / np.tan(x),
        ),
        (
            ([-1, 0, 0.5, 1], [-3, 1, 2, 8]),
            lambda x: np.interp(x, [-9, 0, 0.5, 9], [-35, 1, 2, 104]),
        ),
    ],
)
def test_a_spring_has_the_force_and_the_energy_of_its_law(law, force):
    m = mbs.Mechanism("Spring", gravity=(0, 0, 0))
    body = m.body("body", 2)
    m.prismatic("slide", m.world, body, (3, 4, 0))
    m.spring("coil", m.world, body, stiffness=law, damping=law, length=3)
    m.sensor("stored", "potential_energy")
    functions = Functions(m)
    for x in (-2, -0.3, 0.2, 0.7, 2.5):
        found = functions.read([3 + x, 0.6])
        assert found["der slide.v"] == pytest.approx(-(force(x) + force(0.6)) / 2)
        kinks = [kink for kink in (-1, -0.5, 0.5) if 0 < kink / x < 1]
        assert found["stored"] == pytest.approx(quad(force, 0, x, points=kinks)[0])
    with pytest.raises(ValueError, match="a value for each of the INPUTS"):
        functions.derivatives(0, [3, 0], {"not": "a place for parameters"})


def test_a_load_uses_the_extension_and_the_rate_of_a_spring():
    m = mbs.Mechanism("Spring", gravity=(0, 0, 0))
    body = m.body("body", 2)
    m.prismatic("slide", m.world, body)
    coil = m.spring("coil", m.world, body, length=3)
    m.line_force(m.world, body, -10 * coil.x * coil.v)
    assert Functions(m).read([3.5, 0.6])["der slide.v"] == pytest.approx(-1.5)


def test_symengines_expressions_serve_as_well():
    m = pendulum()
    m.parameter("k", 3)
    k, t = symengine.Symbol("k"), symengine.Symbol("time")
    m.joint_load(m["hinge"], k * symengine.sin(t) + symengine.Rational(1, 2))
    assert Functions(m).read(t=1)["der hinge.v"] == pytest.approx(9.81 + 3 * np.sin(1) + 0.5)


def test_a_payload_can_follow_an_input():
    m = pendulum()
    m.fixed("holder", m["bob"].frame((2, 0, 0)), m.body("sand", m.input("payload", "t")))
    found = Functions(m).read(u=[0.003])["der hinge.v"]
    assert found == pytest.approx(9.81 * (1 + 3 * 2) / (1 + 3 * 2**2))


def test_symbols_are_in_si_units_whatever_is_declared():
    m = mbs.Mechanism("Units")
    length = m.parameter("length", 500, "mm")
    half = m.parameter("half", length / 2, "cm")
    hinge = m.revolute(
        "hinge", m.world, m.body("bob", 1, (half, 0, 0)), "y", q=m.parameter("a", 60, "deg")
    )
    m.joint_load(hinge, m.input("torque", "kN.m"))
    m.output("angle", hinge.q, "deg")
    found = Functions(m).read(u=[0.002], p={"length": 1000})
    assert found["angle"] == pytest.approx(60)
    assert found["der hinge.v"] == pytest.approx((9.81 * 0.25 + 2) / 0.25)


def test_sensors_between_moving_frames_are_each_others_rates_and_inner_loads_cancel():
    m = mbs.Mechanism("Pair", gravity=(0, 0, 0))
    a, b = (m.body(name, mass, (0.1, 0, 0.2), (1, 2, 2.5)) for name, mass in (("a", 2), ("b", 3)))
    m.free("one", m.world, a, q=(0, 0, 0, 0, np.pi / 2, 0), v=(1, 2, 3, 1, -2, 0.5))
    m.joint(
        "two", m.world, b, "Tx Ty Tz Rz Ry Rx", q=(1, 2, 0, 2.8, 0.2, -2.5), v=(0, 1, 0, 3, 1, 2)
    )
    here, there = a.frame((1, 0, 2), mbs.rotation("z", 1)), b.frame((0, 1, 0), mbs.rotation("x", 2))
    m.force(there, (1, 2, 3), axes=here, reaction=a)
    m.torque(there, (3, 1, 2), axes=b, reaction=a)
    m.line_force(here, there, 7)
    chains = [
        ("position", "velocity", "acceleration"),
        ("angular_velocity", "angular_acceleration"),
        ("distance", "distance_rate"),
    ]
    for kind in (*sum(chains, ()), "rotation", "angles", "quaternion"):
        m.sensor(kind, kind, there, here)
    m.sensor("centre", "centre_of_mass")
    functions = Functions(m)
    x, h = functions.start(), 1e-6
    dx = functions.derivatives(0, x)
    before, now, after = (functions.read(x + step * dx) for step in (-h, 0, h))
    for value, rate in (pair for chain in chains for pair in itertools.pairwise(chain)):
        assert (after[value] - before[value]) / (2 * h) == pytest.approx(now[rate], abs=1e-6)
    turns = [Rotation.from_matrix(each["rotation"].reshape(3, 3)) for each in (before, now, after)]
    assert (turns[2] * turns[0].inv()).as_rotvec() / (2 * h) == pytest.approx(
        now["angular_velocity"]
    )
    assert now["angles"] == pytest.approx(turns[1].as_euler("xyz"))
    assert now["quaternion"] == pytest.approx(np.roll(turns[1].as_quat(canonical=True), 1))
    middle, end = (functions.run(t)["centre"] for t in (0.1, 0.2))
    assert end - middle == pytest.approx(middle - now["centre"], abs=1e-8)
