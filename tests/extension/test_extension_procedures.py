"""Events, phases and requirements, in Python, on the command line and in a rig."""

import json
import math
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from rigs import EXAMPLES

import om2rt

# A controller with a state of its own, and a manoeuvre of two phases.
MANOEUVRE = """
<parameter name="kp" value="30"/>
<parameter name="ki" formula="2*kp"/>
<input name="ref" unit="m"/>
<state name="integral" der="ref - x"/>
<import name="F" formula="max(-20, min(20, kp*(ref - x) + ki*integral - 8*v))"/>
<phase name="lift" until="x >= 15'cm'">
  <import name="ref" formula="0.1 + 0.2*time"/>
</phase>
<phase name="wobble" until="procedure.time >= 1.5">
  <set name="d" value="6"/>
  <import name="ref" formula="0.15 + 0.05*sin(2*pi*procedure.time)"/>
  <require name="bounded" condition="abs(x) &lt; 0.3"/>
</phase>"""
THE_SAME = """
model Same
  parameter Real m = 2, k = 50, kp = 30, ki = 2 * kp;
  Real x(start = 0.1, fixed = true), v(start = 0, fixed = true), integral(start = 0, fixed = true);
  Real ref, F, d;
  Boolean wobbles(start = false, fixed = true);
  discrete Real began(start = 0, fixed = true);
equation
  der(x) = v;
  m * der(v) = F - k * x - d * v;
  der(integral) = ref - x;
  F = max(-20, min(20, kp * (ref - x) + ki * integral - 8 * v));
  ref = if wobbles then 0.15 + 0.05 * sin(2 * 3.141592653589793 * (time - began))
        else 0.1 + 0.2 * time;
  d = if wobbles then 6 else 3;
  when x >= 0.15 and not pre(wobbles) then
    wobbles = true;
    began = time;
  end when;
  when wobbles and time >= began + 1.5 then
    terminate("Done");
  end when;
end Same;"""


def config(bench, plant, elements, attributes='step="1ms"'):
    return bench.config(f'<model name="plant" source="{plant.path}">{elements}</model>', attributes)


def test_a_config_matches_modelica_with_no_compiler(bench, cli, plant, build_text, monkeypatch):
    wanted = build_text(THE_SAME).simulate(stop=10, solver="rk4", step=1e-3, interval=1e-3)
    built = shutil.copytree(plant.path, bench.folder / "built")
    path = bench.config(f'<model name="plant" source="built">{MANOEUVRE}</model>', 'step="1ms"')
    (bench.folder / "empty").mkdir()
    monkeypatch.setenv("PATH", str(bench.folder / "empty"))
    monkeypatch.setenv("OM2RT_OMC", str(built / "no-omc"))
    for name in ("CC", "OM2RT_CC", "OPENMODELICAHOME"):
        monkeypatch.delenv(name, raising=False)
    assert not shutil.which("cc")

    ran = cli("run", path, "--headless", "--fast", "-o", "run.om2rec", "--record", "plant.*")
    assert "Requirements: 1 of 1 passed." in ran.out
    recorded = om2rt.read_recording(bench.folder / "run.om2rec")
    alone = om2rt.load(path).simulate(stop=10, solver="rk4", step=1e-3, interval=1e-3)
    assert alone.time[-1] == pytest.approx(wanted.time[-1], abs=1e-8)
    assert 2 < wanted.time[-1] < 3
    times = recorded.time[:-1]
    for name in ("x", "v", "integral", "F", "d"):
        exact = np.interp(times, wanted.time, wanted[name])
        assert recorded[f"plant.{name}"][:-1] == pytest.approx(exact, abs=1e-8), name
        assert np.interp(times, alone.time, alone[name]) == pytest.approx(exact, abs=1e-8), name
    assert "the same" in cli("replay", "run.om2rec").out


def test_actions_see_the_values_from_before(plant):
    model = plant.extend("""
        <state name="p" start="1"/><state name="q" start="2"/><state name="hits"/>
        <when condition="time >= 0.1"><set name="p" formula="q"/><set name="q" formula="p"/></when>
        <when condition="0 > x">
          <set name="back" formula="0.5*v"/><set name="x" value="0"/>
          <set name="hits" formula="hits + 1"/>
        </when>
        <when condition="hits > 1"><stop message="Twice"/></when>""")
    result = model.simulate(stop=5, parameters={"d": 0}, tolerance=1e-10)
    assert (result["p"][-1], result["q"][-1], result.terminated) == (2, 1, "Twice")
    assert (result.time[-1], result["v"][-1]) == pytest.approx((0.3 * math.pi, 0.125), rel=1e-6)


def test_what_events_set_is_recorded_over_time(plant):
    model = plant.extend(
        '<when condition="time >= 0.5"><set name="k" value="2 N/cm"/>'
        '<set name="gear" value="high"/><set name="F" value="3"/></when>'
    )
    result = model.simulate()
    for name, ends in {"k": [50, 200], "w0": [5, 10], "gear": [1, 2], "F": [0, 3]}.items():
        assert result[name][[0, -1]].tolist() == ends
    sim = model.instantiate()
    sim.step()
    sim["k"] = 8
    assert sim["w0"] == 2


def test_a_sampled_controller(plant):
    model = plant.extend("""
        <state name="n"/><state name="latest"/>
        <when condition="sample(0.05, 0.1)">
          <set name="n" formula="n + 1"/><set name="latest" formula="time"/>
        </when>""")
    for start, count in ((0, 10), (0.3, 7)):
        result = model.simulate(start=start, stop=1)
        assert (result["n"][-1], result["latest"][-1]) == pytest.approx((count, 0.95))


def test_phases_repeat_jump_and_leave_their_imports_held(plant):
    model = plant.extend("""
        <state name="laps"/>
        <phase name="up" until="procedure.time >= 0.2">
          <set name="laps" formula="laps + 1"/><import name="F" formula="10*procedure.time"/>
        </phase>
        <phase name="hold" until="procedure.time >= 0.1" next="up">
          <when condition="laps >= 3"><next phase="rest"/></when>
        </phase>
        <phase name="rest">
          <when condition="procedure.time > 0.1"><set name="F" value="7"/></when>
        </phase>""")
    sim = model.instantiate(solver="rk4", step=0.05)
    seen = []
    for _ in range(20):
        sim.step()
        seen.append((sim["procedure.phase"], round(sim["F"], 9)))
    lap = [(1, 0.5), (1, 1), (1, 1.5), (2, 2), (2, 2), (1, 0)]
    assert seen == [*lap, *lap, *lap[:3], (3, 2), (3, 2), (3, 7), (3, 7), (3, 7)]


REQUIREMENTS = """
<require name="above" condition="x > 0" description="It stays above &lt;zero&gt;"/>
<require name="small" condition="energy &lt; 1"/>
<require name="settles" condition="abs(v) > 100" at="end"/>
<when condition="time > 0.1"><require name="falls" condition="back > 0"/></when>
<when condition="x > 5"><require name="never" condition="true"/>
  <require name="perhaps" condition="true" optional="true"/></when>
<phase name="first" until="time >= 0.2">
  <require name="early" condition="x > 0"/><require name="moved" condition="0.09 > x" at="end"/>
</phase>
<phase name="second"/>"""
STATES = {"above": "failed", "small": "passed", "settles": "failed", "falls": "passed"}
STATES |= {"never": "unchecked", "perhaps": "skipped", "early": "passed", "moved": "passed"}


def test_requirements_in_python(plant):
    model = plant.extend(REQUIREMENTS)
    result = model.simulate(parameters={"d": 0}, record="x", tolerance=1e-10)
    found = {verdict.name: verdict for verdict in result.requirements}
    assert {name: verdict.state for name, verdict in found.items()} == STATES
    assert (found["above"].time, found["settles"].time) == pytest.approx((math.pi / 10, 1))
    assert [n for n, verdict in found.items() if not verdict.passed] == [
        "above",
        "settles",
        "never",
    ]
    assert model.instantiate().requirements[0].state == "passed"


@pytest.mark.parametrize("way_out", ["", '<when condition="time > 0.9"><stop/></when>'])
def test_a_phase_that_the_run_ends_in_checks_its_end(plant, way_out):
    model = plant.extend(f"""
        <phase name="first" until="time >= 0.5"/>
        <phase name="last">{way_out}<require name="late" at="end" condition="time > 0.8"/>
          <require name="soon" at="end" condition="0.7 > time"/></phase>""")
    for stop, states in ((1, ["passed", "failed"]), (0.4, ["unchecked"] * 2)):
        assert [verdict.state for verdict in model.simulate(stop=stop).requirements] == states


@pytest.mark.parametrize("command", [("run", "--headless", "--fast"), ("simulate",)], ids=" ".join)
def test_failed_requirements_set_the_status_and_go_into_junit(bench, cli, plant, command):
    path = config(bench, plant, REQUIREMENTS, 'stop="1"')
    ran = cli(command[0], path, *command[1:], "--junit", "j.xml", status=1)
    assert "Requirements: 4 of 8 passed." in ran.out
    suite = ElementTree.parse(bench.folder / "j.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == [*"9301"]
    message = next(suite.iter("failure")).get("message")
    assert "above failed at 0.34" in message
    assert message.endswith("It stays above <zero>")


def test_a_failed_run_is_an_error_in_junit_and_the_report_has_the_requirements(bench, cli, plant):
    elements = '<import name="F" formula="log(0.5 - time)"/><require name="r" condition="x > -9"/>'
    path = config(bench, plant, elements, 'stop="1"')
    cli("run", path, "--headless", "--fast", "--junit", "j.xml", "--report", "r.json", status=1)
    assert "formula for F" in ElementTree.parse(bench.folder / "j.xml").find(".//error").text
    (verdict,) = json.loads((bench.folder / "r.json").read_text())["requirements"]
    assert (verdict["name"], verdict["state"]) == ("plant.r", "passed")


def test_a_script_is_a_data_set(bench, cli, plant):
    bench.write("script.xml", f"<dataset>{MANOEUVRE}</dataset>")
    path = config(bench, plant, '<data file="script.xml"/><set name="kp" value="40"/>')
    assert om2rt.load(path).instantiate()["ki"] == 80
    words = ("--extend", "script.xml", "--extend", '<output name="e" formula="ki"/>')
    ran = cli("simulate", plant.path, *words, "--set", "kp=45", "--stop", "9", "--record", "e")
    assert "reached its end" in ran.out
    assert " 90" in ran.out


def test_a_rig_rewinds_a_procedure(bench, plant):
    rig = bench.open(f'<model name="plant" source="{plant.path}">{MANOEUVRE}</model>')
    rig.advance(10)
    saved, runs = rig.snapshot(), []
    for _ in range(2):
        rig.advance(150)
        runs.append([rig[f"plant.{name}"] for name in ("x", "d", "procedure.time", "F")])
        rig.rewind(saved)
        assert (rig["plant.d"], rig["plant.procedure.phase"]) == (3, 1)
    assert runs[0] == runs[1]
    assert runs[0][1] == 6
    with pytest.raises(om2rt.Error, match="gives it a formula"):
        rig.write({"plant.F": 1})


def test_equations_reach_into_other_modules(bench):
    rig = bench.open("""
        <equations name="test">
          <output name="sum" formula="a.y + b.y"/>
          <phase name="charge" until="a.y >= 1"><import name="a.u" formula="2"/></phase>
          <phase name="wait"><set name="a.u" value="0"/></phase>
        </equations>
        <model name="a" source="Sum.mo"/>
        <source name="b" shape="constant" unit="mV"><set name="value" value="250"/></source>""")
    rig.advance(100)
    assert rig["a.y"] == pytest.approx(1, abs=0.021)
    assert (rig["test.procedure.phase"], rig["test.sum"]) == (2, pytest.approx(rig["a.y"] + 0.25))


COUNT = """
import ctypes, sys, om2rt
count = ctypes.c_long.in_dll(ctypes.CDLL(sys.argv[1]), "allocations")
sim = om2rt.load(sys.argv[2]).instantiate(solver="rk4", step=1e-3)
for duration in (0.002, 0.002, 30.0):
    before = count.value
    sim.advance(duration)
    print(count.value - before)
print(sim["procedure.phase"])
"""


def test_the_example_passes_and_its_steps_allocate_nothing(cli):
    path = EXAMPLES / "procedure" / "cruise.xml"
    result = om2rt.load(path).simulate()
    assert [verdict.state for verdict in result.requirements] == ["passed"] * 4
    # The controller holds what the sensor says. The brakes and the drag then stop the van.
    speed = result["v"][result["procedure.phase"] == 3][-1]
    distance = 1800 / 1.2 * math.log(1 + 0.6 * speed**2 / (0.5 * 1800 * 9.81))
    assert speed == pytest.approx(80 / 3.6 / 0.95, rel=1e-3)
    assert result["s"][-1] - result["brakedAt"][-1] == pytest.approx(distance, rel=1e-3)

    counter, source = (
        cli.folder / "counter.so",
        EXAMPLES.parent / "tests/tables/count_allocations.c",
    )
    subprocess.run(["cc", "-shared", "-fPIC", "-o", counter, source], check=True)
    environment = {**os.environ, "LD_PRELOAD": str(counter)}
    output = subprocess.check_output([sys.executable, "-c", COUNT, counter, path], env=environment)
    _, two_steps, whole_run, phase = map(int, output.split())
    assert (whole_run <= two_steps, phase) == (True, 4)


def test_events_without_end_fail_the_run(plant):
    model = plant.extend('<phase name="a" until="true"/><phase name="b" until="true" next="a"/>')
    with pytest.raises(om2rt.Error, match="have not settled"):
        model.instantiate()


@pytest.mark.parametrize(
    ("elements", "words"),
    [
        ('<when condition="x"/>', "a condition is needed"),
        ('<when condition="noEvent(x > 1)"/>', "Remove noEvent"),
        ('<when condition="true"><set name="x0" value="1"/></when>', "only shapes the initial"),
        ('<when condition="true"><set name="energy" value="1"/></when>', "<import> can replace"),
        ('<when condition="true"><set name="gear" value="top"/></when>', "no literal top"),
        ('<when condition="true"><set name="kk" value="1"/></when>', "no variable kk"),
        ('<when condition="true"><next/></when>', "No phase follows"),
        ('<phase name="a" until="true" next="c"/>', "no phase c"),
        ('<phase name="a"/><phase name="a"/>', "phase a already"),
        ('<output name="y" formula="sample(0, 1)"/>', "condition of a <when>"),
        (
            '<import name="F" formula="1"/><phase name="a"><set name="F" value="2"/></phase>',
            "formula",
        ),
    ],
)
def test_refusals(bench, plant, elements, words):
    ((line, problem),) = bench.problems(
        f'<model name="p" source="{plant.path}">\n{elements}</model>'
    )
    assert line == 2
    assert words in problem
