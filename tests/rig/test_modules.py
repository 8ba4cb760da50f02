"""Sources, tables, and users' own modules in C and in Python."""

import math

import numpy as np
import pytest
from rigs import EXAMPLES
from scipy import signal, stats

import om2rt
from om2rt import Error

WAVE = {"amplitude": 2, "offset": 1, "begin": 0.3, "frequency": 2.5}
PYTHON = """
import pathlib, threading
class Counter:
    inputs = {"u": {"unit": "V"}, "on": True}
    outputs = {"total": 0.0, "calls": 0}
    parameters = {"k": 1.0, "name": "nobody"}
    gate = threading.Event()
    gate.set()
    def step(self, time, step):
        self.gate.wait()
        self.total += self.k * self.u * step * self.on
        self.calls += 1
        if self.k < 0:
            return 1 / 0
        if self.k > 100:
            return f"Done for {self.name}"
    def stop(self):
        pathlib.Path(__file__).with_name("last.txt").write_text(str(self.u))
"""
C = """
#include "om2rt/module.h"
static const om2rt_signal in[] = {{.name = "u"}}, out[] = {{.name = "y", .through = "%s"}};
static const om2rt_module_type type = {%s, sizeof type, .inputs = in, .input_count = 1,
                                       .outputs = out, .output_count = 1};
const om2rt_module_type *om2rt_module_entry(void) { return &type; }
"""


def source(bench, shape, stop=2, **values):
    sets = "".join(f'<set name="{name}" value="{value}"/>' for name, value in values.items())
    result = bench.record(f'<source name="s" shape="{shape}">{sets}</source>', stop)
    return result.time, result["s.y"]


def test_sources_against_scipy(bench):
    def started(values):
        return 1 + 2 * np.where(np.arange(201) >= 30, values, 0)

    t, y = source(bench, "sine", **WAVE, phase="90 deg")
    angle = 2 * np.pi * 2.5 * (t - 0.3)
    assert y == pytest.approx(started(np.cos(angle)), abs=1e-12)
    triangle = signal.sawtooth(angle + np.pi / 2, 0.5)
    assert source(bench, "triangle", **WAVE)[1] == pytest.approx(started(triangle), abs=1e-12)
    square = signal.square(angle + 1e-9, 0.25) > 0
    assert list(source(bench, "square", **WAVE, duty=0.25)[1]) == list(started(square))
    chirp = signal.chirp(t - 0.3, 2.5, 5, 9, phi=-90)
    swept = source(bench, "chirp", **WAVE, duration=5, last_frequency=9)[1]
    assert swept == pytest.approx(started(chirp), abs=1e-11)
    assert source(bench, "ramp", begin=0.5)[1] == pytest.approx(np.clip(t - 0.5, 0, 1))
    assert list(source(bench, "step", begin=0.07, duration=0.03)[1].nonzero()[0]) == [7, 8, 9]


def test_noise_is_white_and_normal_and_follows_its_seed(bench):
    first, again, other = (source(bench, "noise", 100, seed=seed)[1] for seed in (1, 1, 2))
    assert list(first) == list(again)
    assert stats.kstest(first, "norm").pvalue > 0.01
    assert np.abs(np.corrcoef([first[1:], first[:-1], other[1:]]) - np.eye(3)).max() < 0.04


@pytest.mark.parametrize("shape", ["sine", "chirp"])
def test_tuning_a_frequency_makes_no_jump(bench, shape):
    rig = bench.open(f'<source name="s" shape="{shape}"/>')
    rig.advance(110)
    before = rig["s.y"]
    rig.write({"s.frequency": 3})
    assert rig["s.y"] == pytest.approx(before)
    rig.advance(5)
    # The chirp sweeps by 0.9 Hz in a second at first, and then by 0.7 Hz.
    swept = (0.9 * 1.1**2 + 0.7 * (1.15**2 - 1.1**2)) / 2 * (shape == "chirp")
    assert rig["s.y"] == pytest.approx(math.sin(2 * math.pi * (1.1 + 3 * 0.05 + swept)))


def test_an_amplitude_is_a_difference_of_temperature(bench):
    body = '<source name="s" shape="step" unit="degC"/><set name="offset" value="293.15 K"/>'
    assert bench.open(body + '<set name="amplitude" value="5 K"/>')["s.y"] == pytest.approx(25)


def test_a_table_as_a_spreadsheet_saves_it(bench):
    rows = (
        "Test 4;;\r\nTime [ms];p "
        "[bar];on\r\n0;1,0;0\r\n20;;1\r\n40;2,0;\r\n40;0,5;0\r\n60;0,5;0\r\n"
    )
    bench.write("t.csv", "\ufeff" + rows)
    body = '<table name="t" source="t.csv" repeat="true"/><model name="k" source="Kinds.mo"/>'
    result = bench.record(
        body + '<connect from="t.p" to="k.p"/><connect from="t.on" to="k.on"/>', 0.12
    )
    assert result["k.p"] / 1e5 == pytest.approx([1, 1.25, 1.5, 1.75, 0.5, 0.5] * 2 + [1])
    assert list(result["k.on"]) == [0, 0, 1, 1, 0, 0] * 2 + [0]
    ((_, problem),) = bench.problems(body + '<connect from="t.p" to="k.count"/>')
    assert "t.p has the value 0.5, which is no Integer" in problem


def test_the_example_holds_its_speed_against_a_load(cli):
    words = ("--headless", "--fast", "--stop", "1.9", "--set", "motor.load=0.3", "-o", "r.om2rec")
    cli("run", EXAMPLES / "rig/drive.xml", *words)
    result = om2rt.read_recording(cli.folder / "r.om2rec")
    speed = 3000 * math.pi / 30
    assert result["motor.w"][-1] == pytest.approx(speed, rel=1e-4)
    assert result["motor.i"][-1] == pytest.approx((0.3 + 2e-4 * speed) / 0.05, rel=1e-3)
    assert result["control.voltage"].max() == 24 and result["winding.temperature"][-1] > 25


def test_a_c_module_can_refuse_a_value(bench):
    body = f'<c-module name="c" source="{EXAMPLES}/rig/pi.c"></c-module>'
    body += '<set name="c.demand" value="10"/>'
    rig = bench.open(body)
    with pytest.raises(Error, match=r"c\.Ti cannot be set\. Ti must be more than zero"):
        rig.write({"c.Ti": 0})
    with pytest.raises(Error, match="at most 48"):
        rig.write({"c.limit": 50})
    saved = rig.snapshot()
    rig.advance(3)
    assert rig["c.voltage"] == pytest.approx(2 + 3 * 2 * 0.01 / 0.03)
    rig.rewind(saved)
    assert rig["c.voltage"] == 2
    with pytest.raises(Error, match=r"module c has failed.*Ti must be more"):
        bench.open(body + '<set name="c.Ti" value="0"/>')


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (C % ("v", "1"), "follows v, which is no input"),
        (C % ("u", "1"), "algebraic loop: c.y -> c.u -> c.y"),
        (C % ("", "2"), "OM2RT_MODULE_VERSION"),
        (C % ("", "nothing"), "own.c:4"),
        ("int unused;", "no function om2rt_module_entry"),
    ],
    ids=range(5),
)
def test_what_is_wrong_with_a_c_module_is_said(bench, text, words):
    bench.write("own.c", text)
    ((_, problem),) = bench.problems(
        '<c-module name="c" source="own.c"/><connect from="c.y" to="c.u"/>'
    )
    assert words in problem


@pytest.fixture
def counter(bench):
    bench.write("counter.py", PYTHON)
    return (
        '<python-module name="c" source="counter.py" step="20ms"><set name="u" value="500 mV"/>'
        '<set name="name" value="Ann"/></python-module><safe signal="c.u" value="-1"/>'
    )


def test_a_python_module_is_waited_for_off_the_clock(bench, counter):
    rig = bench.open(counter)
    rig.advance(100)
    assert (rig["c.total"], rig["c.calls"]) == (pytest.approx(0.5), 50)
    rig.reset()
    rig.write({"c.k": 200})
    assert rig.advance(9).message == "The module c has ended the run: Done for Ann"
    assert (rig["c.calls"], (bench.folder / "last.txt").read_text()) == (1, "-1.0")
    rig.reset()
    rig.write({"c.k": -1})
    assert "ZeroDivisionError in counter.py, line 14" in rig.advance(9).message


def test_on_the_clock_a_stuck_python_module_holds_up_no_step(bench, counter):
    rig = bench.open(counter, speed=1)
    gate = rig.plan.modules["c"].python_class.gate
    gate.clear()
    assert rig.advance(20).phase == "paused" and rig["c.calls"] == 0
    assert "c is late" in rig.lines()[0] and rig.report()["late_steps"] == {"c": 10}
    gate.set()
    rig.set_speed(0)
    rig.advance(20)
    assert rig["c.total"] == pytest.approx(0.5 * 0.4)  # One long step has made up for the others.


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def f(:", "SyntaxError in own.py, line 1"),
        ("\nimport nothing_of_the_kind", "ModuleNotFoundError in own.py, line 2"),
        ("class A: pass", "with a method step"),
        (
            "class A:\n inputs = {'u': {'units': 'm'}}\n def step(s, t, h): pass",
            "Did you mean unit",
        ),
        ("class A:\n inputs = {'u': 'm'}\n def step(s, t, h): pass", "cannot have the start 'm'"),
    ],
    ids=range(5),
)
def test_what_is_wrong_with_a_python_module_is_said(bench, text, words):
    bench.write("own.py", text)
    ((_, problem),) = bench.problems('<python-module name="p" source="own.py"/>')
    assert words in problem


def test_a_c_module_follows_all_that_it_includes(bench):
    text = '#include "my parts/start.h"\n' + C.replace('.through = "%s"', ".start = START") % "1"
    bench.write("own.c", text)
    for value in (1, 22):
        bench.write("my parts/start.h", f"#define START {value}")
        assert bench.open('<c-module name="c" source="own.c"/>')["c.y"] == value


def test_each_python_module_has_its_own_helpers_as_they_are_now(bench):
    text = "import consts\nclass M:\n outputs = {'y': consts.G}\n def step(s, t, h): pass"
    body = '<python-module name="a" source="a/m.py"/><python-module name="b" source="b/m.py"/>'
    for values in ((1, 2), (3, 4)):
        for name, value in zip("ab", values, strict=True):
            bench.write(f"{name}/m.py", text)
            bench.write(f"{name}/consts.py", f"G = {value}")
        rig = bench.open(body)
        assert (rig["a.y"], rig["b.y"]) == values
    assert bench.folder / "b/consts.py" in rig.plan.modules["b"].sources
