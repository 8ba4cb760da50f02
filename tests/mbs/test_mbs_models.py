"""A mechanism as a MODEL, as the base of a Modelica model, and in other programs."""

import json
import subprocess

import numpy as np
import pytest
from mechanisms import EXAMPLES, Functions
from omc_simulation import simulate_with_omc

import om2rt
from om2rt._mbs.script import read

FALLING = """
from pathlib import Path
from om2rt import mbs
from masses import MASS

print("not JSON")
mechanism = m = mbs.Mechanism("Falling", gravity=(0, 0, -float(Path("g.txt").read_text())))
slide = m.prismatic("slide", m.world, m.body("block", MASS), "z")
m.joint_load(slide, m.input("lift", "N", 'Its "text" \\\\ stays\\ntext'))
m.output("height", slide.q, "m")
with open("runs.txt", "a") as runs:
    runs.write("x")
"""
RIG = """
import sympy
from om2rt import mbs

mechanism = m = mbs.Mechanism("Rig")
formalism = "explicit"

# A boom on a cylinder, a wheel on a port, a slide with friction, and a rotor.
boom = m.body("boom", 50, (1.5, 0, 0), (0, 37.5, 37.5))
m.revolute("pivot", m.world, boom, "y")
reach = m.parameter("reach", 1.2, "m")
m.cylinder("ram", m.world.frame((0, 0, -0.9)), boom.frame((reach, 0, 0)), "y")

wheel = m.body("wheel", 40, inertia=(1, 2, 1))
m.free("flight", m.world, wheel, q=(0, 0, 0.3, 0, 0, 0), v=(0, 0, 0, 0, 30, 0))
m.port("tyre", wheel)

sledge = m.body("sledge", 3)
slide = m.prismatic("slide", m.world, sledge, (1, 0, -1))
normal = m.sensor("normal", "force", slide)
m.joint_load(slide, -0.2 * (normal[0] + normal[2]) / 2**0.5)

m.flange("shaft", m.revolute("spin", m.world, m.body("rotor", inertia=(0, 0, 2))))
m.flange("rope", m.world.frame((0, 0, 1)), m.body("weight", 5))
m.prismatic("drop", m.world, m["weight"], "z")
"""
USER = """
model User
  extends rig;
  connector Shaft
    Real phi(unit="rad");
    flow Real tau(unit="N.m");
  end Shaft;
  connector Rod
    Real s(unit="m");
    flow Real f(unit="N");
  end Rod;
  model Flywheel
    Shaft a;
    Real w = der(a.phi);
  equation
    3*der(w) = a.tau + 10;
  end Flywheel;
  model Damper
    parameter Real c, d, s0;
    Rod a, b;
    Real s = b.s - a.s;
  equation
    b.f = c*(s - s0) + d*der(s);
    a.f + b.f = 0;
  end Damper;
  Flywheel flywheel;
  Damper oil(c=1e4, d=2e3, s0=1.5 + 50*9.81*1.5/0.72/1e4);
  Damper cord(c=500, d=80, s0=1);
equation
  connect(flywheel.a, shaft.flange);
  connect(oil.a, ram.support);
  connect(oil.b, ram.flange);
  connect(cord.a, rope.support);
  connect(cord.b, rope.flange);
  tyre_f = {500*(0.3*tyre_w[2] - tyre_v[1]), 0, 1e4*(0.3 - tyre_r[3]) - 800*tyre_v[3]};
  tyre_t = cross({0, 0, -0.3}, tyre_f);
  annotation(experiment(StopTime=5, Tolerance=1e-8));
end User;
"""
LINKAGE = """
import sympy
from om2rt import mbs

mechanism = m = mbs.Mechanism("Linkage")
m.experiment(stop=1, interval=0.05, tolerance=1e-8)
bob = m.body("bob", m.parameter("mass", 2), inertia=0.1)
slide = m.joint("slide", m.world, bob, "Tx Tz", q=(m.parameter("x0", 0.6), None), guess=(0, -1))
m.rod("string", m.world, bob, m.parameter("length", 1))
law = lambda v: sympy.Piecewise((0.3 * v**1.5, (v > 0) & (v < 99)), (sympy.Max(v, -1) / 4, True))
m.spring("drag", slide.q[0], stiffness=([-1, 0, 1], [-3, 0, 1]), damping=law)
m.joint_load(slide.q[0], m.input("wind"))
m.sensor("tension", "force", m["string"])
"""
BOOM = """
from om2rt import mbs

mechanism = m = mbs.Mechanism("Boom")
boom, lever = (m.body(name, 1, (1, 0, 0), 0.1) for name in ("boom", "lever"))
m.revolute("pivot", m.world, boom, "y", v=-9)
hinge = m.revolute("hinge", m.world.frame((1, 0, 0)), lever, "y", guess=-1)
m.rod("link", boom.frame((2, 0, 0)), lever.frame((1, 0, 0)), 1.2, solve=hinge)
"""


def test_a_script_is_a_model_that_is_built_again_only_when_its_sources_change(cli, bench):
    files = {"falling.py": FALLING, "masses.py": "MASS = 2", "g.txt": "10"}
    for name, text in files.items():
        bench.write(name, text)

    def acceleration():
        model = om2rt.build(cli.folder / "falling.py")
        return model.instantiate(inputs={"lift": 6})["slide.a"], (
            cli.folder / "runs.txt"
        ).read_text()

    assert acceleration() == (-7, "x")
    assert cli("info", "falling.py", "--json").json["name"] == "Falling"
    body = '<model name="m" source="falling.py" solver="rk4"><set name="lift" value="6"/></model>'
    rig = bench.open(body)
    rig.advance(100)
    assert rig["m.height"] == pytest.approx(-3.5)
    assert acceleration() == (-7, "x")
    bench.write("masses.py", "MASS = 3")
    assert acceleration() == (-8, "xx")
    bench.write("g.txt", "12")
    assert acceleration() == (-10, "xxx")

    sources = []
    model = om2rt._simulation.model.open_model(cli.folder / "falling.py", sources=sources)
    assert {path.name for path in sources} == files.keys()
    assert model.variables["lift"].description == 'Its "text" \\ stays text'
    assert model.instantiate()["'block'.r"] == pytest.approx([0, 0, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1", "bad.py has no `mechanism`"),
        ("x = (", "bad.py:1: '(' was never closed"),
        ("\nimport nowhere", "bad.py:2: ModuleNotFoundError: No module named 'nowhere'"),
        (LINKAGE + "max(slide.q[0], 0)", "Min or Max in the place of if, min or max"),
        (LINKAGE + "m.body('b', -1)", "bad.py:14: The mass of the body b is negative"),
        (LINKAGE.replace("0.6", "1.6"), "Cannot close the loop string with the q of slide.q[1]"),
    ],
    ids=range(6),
)
def test_a_fault_in_a_script_is_told_with_its_place(cli, text, message):
    (cli.folder / "bad.py").write_text(text)
    assert message in cli("simulate", "bad.py", status=1).err


def test_a_modelica_model_drives_flanges_and_ports(each_omc, tmp_path):
    (tmp_path / "rig.py").write_text(RIG)
    (tmp_path / "User.mo").write_text(USER)
    model = om2rt.build(tmp_path / "User.mo")
    result = model.simulate()
    end = {name: result[name][-1] for name in result.names}
    assert end["spin.v"] == pytest.approx(10 / (2 + 3) * 5)
    assert (end["pivot.q"], end["ram.s"]) == pytest.approx((0, 1.5), abs=1e-3)
    assert end["rope.s"] == pytest.approx(1 + 5 * 9.81 / 500)
    assert end["slide.a"] == pytest.approx(9.81 * 0.8 / 2**0.5)
    assert end["flight.v[1]"] == pytest.approx(0.3 * 2 * 30 / (2 + 40 * 0.3**2))
    assert end["tyre_r[3]"] == pytest.approx(0.3 - 40 * 9.81 / 1e4)


@pytest.fixture(scope="module")
def linkage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("linkage")
    (folder / "linkage.py").write_text(LINKAGE)
    return folder


def test_omc_itself_runs_the_written_model(linkage, cli):
    cli("generate", linkage / "linkage.py", "-o", "Base.mo")
    whole = "model Whole\n  extends Base(length=1.2, wind=1, mbs_drift_limit=1e-6);\n"
    whole += "  annotation(experiment(StopTime=1, Interval=0.05, Tolerance=1e-9));\nend Whole;\n"
    (cli.folder / "Whole.mo").write_text((cli.folder / "Base.mo").read_text() + whole)
    ours = om2rt.build(cli.folder / "Whole.mo", "Whole").simulate()
    theirs = simulate_with_omc(cli.folder / "Whole.mo", "Whole")
    assert ours["slide.q[2]"][0] == pytest.approx(-((1.2**2 - 0.6**2) ** 0.5))
    expected = Functions(read(linkage / "linkage.py"))
    for name in ("slide.q[1]", "slide.v[2]", "tension[3]"):
        assert theirs.values[name][-1] == pytest.approx(ours[name][-1], abs=1e-5)
    assert expected.read(u=[1], p={"length": 1.2})["tension[3]"] == pytest.approx(
        ours["tension[3]"][0]
    )


def test_a_loop_that_parameters_keep_from_closing_is_named(linkage):
    model = om2rt.build(linkage / "linkage.py")
    with pytest.raises(om2rt.Error, match="The loop string cannot close"):
        model.simulate(parameters={"x0": 1.5})
    sim = model.instantiate(solver="rk4", step=1e-3)
    sim["length"] = 2
    assert np.linalg.norm(sim["bob.r"]) == pytest.approx(2, abs=1e-8)


def test_octave_runs_the_matlab_functions(linkage, cli):
    cli("generate", linkage / "linkage.py", "-o", "swing.m", "--formalism", "explicit")
    cli("generate", EXAMPLES / "andrews.py", "-o", "andrews.m")
    script = """
        m = swing(); p.length = 1.2; x = m.project(0, m.start(p) + [0.1; 0; 1; 0], p);
        r.x = x; r.dx = m.derivatives(0, x, 1, p); r.y = m.outputs(0, x, 1, p);
        r.M = m.mass_matrix(0, x, [], []); r.names = m.state_names;
        a = andrews(); o = odeset("RelTol", 1e-8, "AbsTol", 1e-8);
        [t, z] = ode45(a.derivatives, [0 0.03], a.start(), o); r.beta = z(end, 1);
        disp(jsonencode(r))
    """
    command = ["octave-cli", "--norc", "--no-history", "--quiet", "--eval", script]
    done = subprocess.run(command, cwd=cli.folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    found, functions, p = (
        json.loads(done.stdout),
        Functions(read(linkage / "linkage.py")),
        {"length": 1.2},
    )
    assert found["names"] == functions.STATES
    assert found["x"] == pytest.approx(
        functions.project(0, np.add(functions.start(p), (0.1, 0, 1, 0)), p)
    )
    assert found["dx"] == pytest.approx(functions.derivatives(0, found["x"], [1], p))
    assert found["y"] == pytest.approx(functions.outputs(0, found["x"], [1], p))
    assert found["M"] == [[2, 0], [0, 2]]
    assert found["beta"] == pytest.approx(15.81077119629904, abs=1e-5)


def test_a_closed_form_tells_when_it_reaches_its_limit(tmp_path):
    (tmp_path / "boom.py").write_text(BOOM)
    (tmp_path / "User.mo").write_text("model User\n  extends .boom;\nend User;")
    model = om2rt.build(tmp_path / "User.mo")
    with pytest.warns(om2rt.ModelWarning, match="The loop link is within 2 degrees"):
        assert model.simulate(solver="rk4", step=1e-3, stop=0.5).statistics["events"] < 10
        with pytest.raises(om2rt.Error, match="The loop link cannot close"):
            model.simulate(parameters={"pivot.q": 2})
