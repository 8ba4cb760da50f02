"""`build --open`, and the imports of the variables that it opens."""

import math

import numpy as np
import pytest

SOURCE = """
package Opened
  connector Pin
    Real v;
    flow Real i;
  end Pin;
  model Supply
    Pin p;
  equation
    p.v = 10 + time;
  end Supply;
  model Load
    Pin p;
    Real power = p.v * hidden;
  protected
    final Real hidden = p.i;
  equation
    p.i = p.v / 5;
  end Load;
  function horner
    input Real u;
    output Real y = u;
  algorithm
    for i in 1:3 loop
      y := y * u + 1;
    end for;
  end horner;
  function two
    input Real u;
    output Real a = 2 * u, b = 3;
  end two;
  model All
    parameter Real k = 2;
    Real s(start = 1, fixed = true), sensor(unit = "m") = s, seen = sensor;
    Real up = sin(time), mid = up, down = -mid, twin = sin(time);
    Real five = 5, ten = 2 * five, bound = k, copy = bound;
    Real g = horner(time), gg = 2 * horner(time), a, b, ab = a + b;
    Real root(start = 1), next = root + 1;
    Real row[2] = {time, 2 * time}, total = sum(row);
    Boolean late = time > 0.55;
    Real gate = if late then 1 else 0;
    Integer count(start = 0, fixed = true), twice = 2 * count;
    Real error, effort, position = time ^ 2, speed = der(position);
    Supply supply[2];
    Load load[2];
  equation
    der(s) = -seen;
    root + root ^ 3 = 2;
    (a, b) = two(time);
    when sample(0.05, 0.1) then
      count = pre(count) + 1;
    end when;
    error = 3 - effort;
    effort = 2 * error;
    connect(supply.p, load.p);
  end All;
  model Plain
    Real x(start = 1, fixed = true), force = -3 * x, other = 2 * force, same = -3 * x;
  equation
    der(x) = force;
  end Plain;
  model Outputs
    Real x(start = 1, fixed = true), seen = y;
    output Real y = x;
  equation
    der(x) = -seen;
  end Outputs;
  model Speed
    Real phi(start = 0, fixed = true), w(start = 1, fixed = true), other, sensor = der(other);
  equation
    der(phi) = w;
    der(w) = -sensor;
    other = 2 * phi;
  end Speed;
end Opened;"""
OPENED = "sensor mid five bound g b root row late count error effort load[2].p.v load[1].hidden"
# At 0.5 s, by opened variable: its own value, and how another follows from it.
H = 0.5**4 + 0.5**2 + 0.5 + 1
CASES = {
    "mid": (math.sin(0.5), "down", lambda y: -y),
    "five": (5, "ten", lambda y: 2 * y),
    "bound": (2, "copy", lambda y: y),
    "g": (H, "gg", lambda y: 2 * H),
    "b": (3, "ab", lambda y: 1 + y),
    "root": (1, "next", lambda y: y + 1),
    "row[2]": (1, "total", lambda y: 0.5 + y),
    "count": (5, "twice", lambda y: 2 * y),
    "load[2].p.v": (10.5, "supply[2].p.i", lambda y: -y / 5),
    "load[1].hidden": (2.1, "load[1].power", lambda y: 10.5 * y),
}
MODES = {"ignore": lambda y: y, "replace": lambda y: 7, "add": lambda y: y + 7}
MODES |= {"multiply": lambda y: 7 * y}


@pytest.fixture(scope="module")
def opened(build_text):
    return build_text(SOURCE, "Opened.All", open=OPENED.split())


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", CASES)
def test_each_mode_acts_downstream_only(opened, name, mode):
    own, follower, follows = CASES[name]
    sim = opened.instantiate(solver="rk4", step=0.01, inputs={f"{name}.import": 7})
    sim.advance(0.2)
    sim[f"{name}.mode"] = mode
    sim.advance(0.3)
    value = MODES[mode](own)
    got = [sim[name], sim[f"{name}.own"], sim[follower]]
    assert got == pytest.approx([value, own, follows(value)], rel=1e-10)
    upstream = [sim["up"], sim["twin"], sim["k"], sim["row[1]"], sim["supply[2].p.v"]]
    assert upstream == pytest.approx([math.sin(0.5), math.sin(0.5), 2, 0.5, 10.5])


@pytest.mark.parametrize(
    ("mode", "exact"),
    [
        ("ignore", math.exp(-1)),
        ("replace", -1),
        ("add", 3 / math.e - 2),
        ("multiply", math.exp(-2)),
    ],
)
def test_a_sensor_fault_reaches_the_state(opened, mode, exact):
    inputs = {"sensor.import": 2, "sensor.mode": mode}
    assert opened.simulate(inputs=inputs, tolerance=1e-10)["s"][-1] == pytest.approx(
        exact, rel=1e-7
    )
    assert opened.variables["sensor.import"].unit == "m"


@pytest.mark.parametrize(
    ("model", "name", "state", "exact"),
    [("Outputs", "y", "x", math.exp(-3)), ("Speed", "sensor", "w", math.exp(-6))],
)
def test_omc_does_not_go_round_it(build_text, model, name, state, exact):
    built = build_text(SOURCE, model, open=[name], freeze=True)
    result = built.simulate(
        inputs={f"{name}.import": 3, f"{name}.mode": "multiply"}, tolerance=1e-10
    )
    assert result[state][-1] == pytest.approx(exact, rel=1e-6)


def test_a_truth_is_replaced(opened):
    result = opened.simulate(inputs={"late.import": True, "late.mode": ([0, 0.1, 0.2], [1, 2, 1])})
    assert np.interp([0.05, 0.15, 0.3, 0.6], result.time, result["gate"]).tolist() == [0, 1, 0, 1]
    assert opened.variables["late.mode"].literals == ("ignore", "replace")


@pytest.mark.parametrize("name", ["error", "effort"])
def test_in_an_algebraic_loop_one_equation_gives_way(opened, name):
    sim = opened.instantiate(inputs={f"{name}.import": 0.25, f"{name}.mode": "replace"})
    error, effort = sim["error"], sim["effort"]
    assert sim[name] == 0.25
    assert sorted([error == pytest.approx(3 - effort), effort == pytest.approx(2 * error)]) == [
        0,
        1,
    ]
    sim[f"{name}.mode"] = "ignore"
    assert (sim["error"], sim["effort"]) == pytest.approx((1, 2))
    assert f"{name} is in an algebraic loop" in (opened.path / "build.log").read_text()


def test_formulas_and_events_inject_faults(opened):
    model = opened.extend("""
        <import name="mid" formula="min(mid.own, 0.3)"/>
        <import name="five" formula="time" mode="ignore"/>
        <when condition="time >= 0.5"><set name="five.mode" value="add"/></when>
        <phase name="sound" until="time >= 0.2"/>
        <phase name="dead" until="time >= 0.4"><import name="sensor" formula="0"/></phase>
        <phase name="mended"/>""")
    result = model.simulate(tolerance=1e-10)
    assert result["down"] == pytest.approx(-np.minimum(np.sin(result.time), 0.3))
    assert np.interp([0.25, 0.75], result.time, result["ten"]) == pytest.approx([10, 11.5])
    assert result["s"][-1] == pytest.approx(math.exp(-0.8), rel=1e-7)


@pytest.mark.parametrize(
    ("name", "words"),
    [("s", "it is a state"), ("position", "omc must differentiate it"), ("k", "it is a parameter")],
)
def test_refusals_name_the_variable(cli, source_file, name, words):
    ran = cli("build", source_file(SOURCE), "Opened.All", "--open", name, status=1)
    assert f"{name} cannot be opened: {words}" in ran.err


def test_the_command_line_opens_what_it_imports(cli, source_file):
    words = ("--extend", '<import name="force" formula="-0.25"/>', "--record", "x", "-o", "-")
    last = cli("simulate", source_file(SOURCE), "Plain", *words).out.split()[-1]
    assert float(last.partition(",")[2]) == pytest.approx(0.75)


def test_a_config_opens_what_it_imports(bench, each_omc, build_text, source_file):
    elements = '<import name="force" mode="multiply"/><set name="force.import" value="2"/>'
    rig = bench.open(
        f'<model name="m" source="{source_file(SOURCE)}" class="Plain">{elements}</model>'
    )
    rig.advance(50)
    x = rig["m.x"]
    assert [x, rig["m.other"], rig["m.same"]] == pytest.approx(
        [math.exp(-3), -12 * x, -3 * x], 1e-5
    )
    rig.write({"m.force.mode": "ignore"})
    rig.advance(50)
    assert rig["m.x"] == pytest.approx(math.exp(-4.5), 1e-5)

    # Nothing is added for the variables that stay closed.
    added = {*rig.plan.modules["m"].names} - {*build_text(SOURCE, "Plain").variables}
    assert added == {"force.own", "force.import", "force.mode"}
