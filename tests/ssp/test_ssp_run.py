"""SSP systems of probes, whose y is gain * u + held, and whose z follows u with a lag of 1 s."""

import csv
import math
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from probe_fmus import files, pack
from systems import (
    NAMESPACES,
    binding,
    component,
    connection,
    connector,
    description,
    line,
    package,
    parameter_set,
    system,
)

from om2rt._dashboard import diagram
from om2rt._ssp.units import Unit, conversion

RAW = 'suppressUnitConversion="true"'
THREE = "resources/three.fmu"


@pytest.fixture
def run(bench):
    def start(text, more=None, config=""):
        package(bench.folder / "s.ssp", description(text), more)
        return bench.open(f'<system file="s.ssp"/>{config}')

    return start


@pytest.fixture
def problems(bench):
    def check(text, more=None):
        package(bench.folder / "s.ssp", description(text), more)
        return "\n".join(text for _, text in bench.problems('<system file="s.ssp"/>'))

    return check


CHAIN = system(
    "top",
    [component("a", [binding({"gain": 2})]), component("b", source=THREE)],
    [connection("in", "a.u"), connection("b.u", "a.y"), connection("b.z", "out", line(10))],
    [connector("in", "input"), connector("out", "output")],
    [binding({"in": 1.5})],
    '<Annotations><c:Annotation type="some.tool"><Master stepSize="0.05"/></c:Annotation>'
    "</Annotations>",
)
EXPERIMENT = '<DefaultExperiment startTime="1" stopTime="3"/>'


@pytest.mark.parametrize("name", ["s.ssp", "loose/SystemStructure.ssd"])
def test_a_system_runs_its_default_experiment_and_replays(cli, name):
    package(cli.folder / "s.ssp", description(CHAIN, EXPERIMENT))
    zipfile.ZipFile(cli.folder / "s.ssp").extractall(cli.folder / "loose")
    assert "3 modules and 3 wires, at a step of 50 ms" in cli("check", name).out
    cli("run", name, "--headless", "--fast", "-o", "r.csv")
    rows = list(csv.DictReader((cli.folder / "r.csv").open()))
    assert [float(row["time"]) for row in rows] == pytest.approx([1 + i / 20 for i in range(41)])
    for row in rows:
        assert float(row["top.out"]) == pytest.approx(30 * (1 - math.exp(1 - float(row["time"]))))
    cli("run", name, "--headless", "--fast", "--isolate", "--set", "in=1", "-o", "r.om2rec")
    cli("replay", "r.om2rec")
    assert not list(cli.folder.glob("**/*.xml"))


def test_a_config_reaches_into_a_system(run):
    rig = run(
        CHAIN,
        config='<source name="s" shape="constant"><set name="value" value="4"/></source>'
        '<connect from="s.y" to="in"/><set name="a.gain" value="0.5"/>',
    )
    rig.advance(100)
    assert rig["out"] == pytest.approx(20 * (1 - math.exp(-1)))


def test_an_outer_input_is_free_and_has_the_bounds_of_its_variable(run):
    rig = run(CHAIN)
    (slider,) = (w for g in rig.plan.panel["groups"] for w in g["widgets"] if "top.in" in str(w))
    assert (slider["kind"], slider["min"], slider["max"]) == ("slider", -5, 5)
    rig.write({"in": -2})
    rig.advance(1)
    assert rig["a.y"] == rig["b.u"] == -4


def test_the_editor_shows_a_systems_parts_but_leaves_them_alone(run):
    drawn = diagram.describe(run(CHAIN).plan)
    assert {m["name"]: m["isOwn"] for m in drawn["modules"]} == dict.fromkeys(
        ("top", "a", "b"), False
    )
    assert [wire["index"] for wire in drawn["wires"]] == [None] * 3


def test_values_take_units_and_transformations_through_nested_systems(run):
    inner = system(
        "inner",
        [component("p", connectors=[connector("y", "output", "raised")])],
        [connection("x", "p.u", line(2, 1)), connection("p.y", "y")],
        [connector("x", "input", "tiny"), connector("y", "output")],
    )
    negation = "".join(
        f'<c:MapEntry source="{a}" target="{b}"/>' for a, b in (("true", "false"), ("0", "1"))
    )
    rig = run(
        system(
            "top",
            [component("a", [binding({"u": 3})]), inner, component("b"), component("c")],
            [
                connection("a.y", "inner.x", line(1, 500)),
                connection("inner.y", "b.u"),
                connection("a.h", "c.u", line(4), RAW),
                connection("a.h", "spans"),
                connection(
                    "a.lit",
                    "c.on",
                    f"<c:BooleanMappingTransformation>{negation}</c:BooleanMappingTransformation>",
                ),
            ],
            [connector("spans", "output", "span")],
        )
    )
    assert rig["inner.p.u"] == pytest.approx(2 * 3.5 + 1)
    assert rig["b.u"] == pytest.approx(18)
    assert (rig["c.u"], rig["spans"], rig["c.lit"]) == (4, 4, True)


def test_outer_and_later_bindings_win(run):
    own = [binding({"g": 1, "e": 0.1, "gain": 1, "held": 1}), binding({"e": 0.2, "gain": 2})]
    inner = system("inner", [component("p", own)], bindings=[binding({"p.gain": 3, "p.held": 3})])
    rig = run(system("top", [inner], bindings=[binding({"held": 4}, 'prefix="inner.p."')]))
    assert [rig[f"inner.p.{name}"] for name in ("g", "e", "gain", "held")] == [1, 0.2, 3, 4]


def test_sets_and_mappings_come_from_files_and_from_inside_an_fmu(run, tmp_path):
    values = {
        "level": 'Real value="8" unit="span"',
        "drive": 'Real value="500" unit="tiny"',
        "a.finish": 'Real value="2" unit="min"',
        "a.on": 'Boolean value="true"',
        "a.label": 'String value="a, &quot;b&quot; \\n"',
        "choice": 'Enumeration value="fast"',
        "number": 'Integer value="1"',
    }

    def entry(source, target, inside="", attributes=""):
        attributes += f' source="{source}" target="{target}"'
        return f"<m:MappingEntry {attributes}>{inside}</m:MappingEntry>"

    def table(kind, source, target):
        tag = f"c:{kind}MappingTransformation"
        return f'<{tag}><c:MapEntry source="{source}" target="{target}"/></{tag}>'

    entries = (
        entry("level", "a.h", line(1, 1))
        + entry("drive", "a.u")
        + entry("drive", "a.gain", line(0.01), RAW)
        + entry("choice", "a.gear", table("Enumeration", "fast", "high"))
        + entry("number", "a.count", table("Integer", 1, 7))
    )
    with_set = pack(tmp_path / "own.fmu", files(2) | {"extra/own.ssv": parameter_set({"e": 0.9})})
    inside = binding(None, 'source="extra/own.ssv" sourceBase="component"')
    mapped = binding(None, 'source="my%20values.ssv"', '<ParameterMapping source="m.ssm"/>')
    rig = run(
        system("top", [component("a", [inside], "own.fmu")], bindings=[mapped]),
        {
            "my values.ssv": parameter_set(values).encode("utf-16"),
            "m.ssm": f"<m:ParameterMapping {NAMESPACES}>{entries}</m:ParameterMapping>",
            "own.fmu": with_set.read_bytes(),
        },
    )
    names = ("h", "u", "gain", "finish", "lit", "echo", "e")
    assert [rig[f"a.{name}"] for name in names] == [3, 0.5, 5, 120, True, 207, 0.9]
    assert rig.plan.modules["a"].values["label"] == 'a, "b" \\n'


def test_a_systems_parameter_reaches_its_components(run):
    inner = system(
        "inner",
        [component("p", [binding({"gain": 9})]), component("q")],
        [connection("k", "p.gain"), connection("k", "q.gain", line(2)), connection("u", "q.u")],
        [connector("k", "parameter"), connector("u", "input")],
        [binding({"k": 1, "u": 0.25})],
    )
    top = system(
        "top",
        [inner, component("r")],
        [connection("k", "inner.k", line(1, 1)), connection("weight", "r.g")],
        [connector("k", "parameter"), connector("weight", "parameter")],
        [binding({"k": 2})],
    )
    rig = run(top, config='<set name="weight" value="5"/>')
    assert [rig[name] for name in ("inner.p.gain", "inner.q.y", "r.g")] == [3, 1.5, 5]


def test_structural_parameters_size_the_arrays_that_are_bound(run):
    values = {"w": 'Float64 value="4 5 6"', "n": 'UInt64 value="3"'}
    parts = [component("a", [binding(values)], THREE, 'implementation="ModelExchange"')]
    rig = run(system("top", parts, [connection("a.q", "q")], [connector("q", "output")]))
    rig.advance(10)
    assert rig["q"] == pytest.approx([math.exp(-w / 10) for w in (4, 5, 6)], rel=1e-4)


def test_a_component_can_be_another_description_a_package_or_a_system_by_its_id(run, tmp_path):
    def doubler(name, attributes=""):
        wires = [connection("u", "p.u"), connection("p.y", "y")]
        ends = [connector("u", "input"), connector("y", "output")]
        parts = [component("p", [binding({"gain": 2})])]
        return system(name, parts, wires, ends, attributes=attributes)

    packed = package(tmp_path / "inner.ssp", "", {"Other.ssd": description(doubler("x"))})
    kind = 'type="application/x-ssp-{}"'.format
    parts = [
        doubler("a", 'id="first"'),
        component("b", [binding({"p.gain": 3})], "#first", kind("definition")),
        component("c", [], "more.ssd", kind("definition")),
        component("d", [], "inner.ssp#Other.ssd", kind("package")),
    ]
    wires = [connection(f"{a}.y", f"{b}.u") for a, b in ("ab", "bc", "cd")]
    more = {"more.ssd": description(doubler("x")), "inner.ssp": packed.read_bytes()}
    assert run(system("top", parts, wires, bindings=[binding({"a.u": 1})]), more)["d.p.y"] == 24


def test_a_signal_dictionary_joins_its_references(run):
    def bus(name):
        ends = f"<Connectors>{connector('level', 'inout')}</Connectors>"
        tag = "SignalDictionaryReference"
        return f'<{tag} name="{name}" dictionary="bus">{ends}</{tag}>'

    inner = system("inner", [bus("tap"), component("p")], [connection("p.u", "tap.level")])
    declared = '<SignalDictionaries><SignalDictionary name="bus"/></SignalDictionaries>'
    parts = [component("a", [binding({"u": 2})]), bus("feed"), inner]
    rig = run(system("top", parts, [connection("a.y", "feed.level")], more=declared))
    assert rig["inner.p.y"] == 2


def test_a_loop_of_feed_through_is_delayed_with_a_warning(cli):
    parts = [
        component("a", [binding({"gain": 0.5, "held": 1, "nosuch": 1, "y": 1})]),
        component("b"),
    ]
    wires = [connection("a.y", "b.u"), connection("b.y", "a.u")]
    package(cli.folder / "s.ssp", description(system("top", parts, wires)))
    ran = cli("run", "s.ssp", "--headless", "--fast", "--stop", 0.1, "-o", "r.csv")
    assert "a.u gets its value one step late" in ran.err
    assert "a.nosuch names nothing" in ran.err and "a.y cannot be set" in ran.err
    values = [float(row["b.y"]) for row in csv.DictReader((cli.folder / "r.csv").open())]
    assert values == pytest.approx([2 - 0.5**i for i in range(101)])


def test_a_system_with_a_solver_of_omsimulator_runs_in_model_exchange(run):
    solver = "<SimulationInformation><VariableStepSolver/></SimulationInformation>"
    note = (
        f'<Annotations><c:Annotation type="org.openmodelica">{solver}</c:Annotation></Annotations>'
    )
    rig = run(system("root", [system("in", [component("a")], more=note), component("b")]))
    modules = rig.plan.modules
    assert [modules[n].model._description.fmu.interface for n in ("in.a", "b")] == ["me", "cs"]


def test_a_command_for_one_model_points_to_run(cli):
    package(cli.folder / "s.ssp", description(system("root")))
    assert "is an SSP system" in cli("simulate", "s.ssp", status=1).err


def test_a_variant_is_chosen_by_its_name(cli):
    other = description(system("top", [component("other")]), '<DefaultExperiment stopTime="0.01"/>')
    package(cli.folder / "s.ssp", description(CHAIN), {"B.ssd": other})
    cli("run", "s.ssp", "B.ssd", "--headless", "--fast", "-o", "r.csv")
    assert "other.y" in (cli.folder / "r.csv").read_text()
    assert "It has B.ssd, SystemStructure.ssd" in cli("run", "s.ssp", "C.ssd", status=1).err


A, B = component("a"), component("b")
EXCHANGES = [component(name, attributes='implementation="ModelExchange"') for name in "ab"]
SELF = component("again", source="#top", attributes='type="application/x-ssp-definition"')
INTEGERS = '<{0}><c:MapEntry source="1" target="2"/></{0}>'.format("c:IntegerMappingTransformation")


@pytest.mark.parametrize(
    ("elements", "connections", "expected"),
    [
        ([component("a", source="../../x.fmu")], [], "leads outside the archive"),
        ([component("a", source="/x.fmu")], [], "leads outside the archive"),
        ([component("a", source="urn:x.fmu")], [], "is not a path"),
        ([component("a", source="x.fmu"), B], [connection("a.y", "b.u")], "no file"),
        ([component("a", source="bad.fmu")], [], "s.ssp/bad.fmu is not a ZIP archive"),
        ([component("a", attributes='type="text/x-modelica"')], [], "type text/x-modelica"),
        ([component("a", attributes='implementation="ScheduledExecution"')], [], "not Scheduled"),
        (['<Component name="a"/>'], [], "needs the attribute source"),
        ([A, A], [], "Another element has the name 'a'"),
        ([SELF], [], "Does this one contain itself?"),
        ([A, B], [connection("a.y", "c.u")], "There is no element c"),
        ([A, B], [connection("a.y", "b.uu")], "no variable uu. Did you mean u?"),
        ([A, B], [connection("a.y", "b.y")], "both give a value"),
        ([A, B], [connection("a.y", "b.u"), connection("a.z", "b.u")], "b.u is driven twice"),
        ([A, B], [connection("a.h", "b.u")], "in m cannot be converted to V"),
        ([A, B], [connection("a.lit", "b.u")], "has the type Boolean"),
        ([A, B], [connection("a.said", "b.label")], "is a String"),
        ([A, B], [connection("a.y", "b.u", line("x"))], "factor takes a number, not 'x'"),
        ([A, B], [connection("a.ticks", "b.count", INTEGERS)], "maps no Integers"),
        ([A, B], [connection("a.twice", "b.gain")], "does not hand a.twice on"),
        (EXCHANGES, [connection("a.y", "b.u"), connection("b.y", "a.u")], "algebraic loop"),
        ([component("a", [binding({"g": 'Real value="much"'})])], [], "g is a Real"),
        ([component("a", [binding({"h": 'Real value="1" unit="s"'})])], [], "in s cannot be"),
        ([component("a", [binding()])], [], "neither a source nor a <ParameterSet>"),
        ([component("a", [binding(None, 'source="bad.fmu"')])], [], "not well-formed XML"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_fault_is_one_problem_that_names_its_cause(problems, elements, connections, expected):
    found = problems(system("top", elements, connections, attributes='id="top"'), {"bad.fmu": "x"})
    assert expected in found and "\n" not in found


def test_problems_have_their_lines_in_the_package(cli):
    text = description(system("top", [A, B], [connection("a.y", "b.uu")]))
    package(cli.folder / "s.ssp", text)
    number = text[: text.index("<Connection ")].count("\n") + 1
    assert f"s.ssp/SystemStructure.ssd:{number}: " in cli("check", "s.ssp", status=1).out


def test_a_package_has_the_guards_of_an_fmu(cli):
    whole = package(cli.folder / "whole.ssp", description(CHAIN)).read_bytes()
    (cli.folder / "cut.ssp").write_bytes(whole[: len(whole) // 2])
    package(cli.folder / "escape.ssp", description(CHAIN), {"../escaped": "x"})
    pack(cli.folder / "empty.ssp", {"readme.txt": "x"})
    doctype = description(CHAIN).replace("?>", '?><!DOCTYPE x [<!ENTITY e "x">]>')
    package(cli.folder / "doctype.ssp", doctype)
    for name, expected in (
        ("cut", "truncated"),
        ("escape", "leads outside the archive"),
        ("empty", "no SystemStructure.ssd"),
        ("doctype", "has no DOCTYPE"),
        ("wohle", "Did you mean whole.ssp"),
    ):
        assert expected in cli("run", f"{name}.ssp", "--headless", status=1).err


SCALES = st.tuples(st.floats(1e-3, 1e3), st.floats(-300, 300))


@settings(max_examples=50)
@given(SCALES, SCALES, st.floats(-1e3, 1e3))
def test_a_conversion_keeps_the_value_in_base_units(source, target, value):
    powers = (0, 0, 0, 0, 1, 0, 0, 0)
    converted = conversion(Unit("a", powers + source), Unit("b", powers + target))(value)
    assert converted * target[0] + target[1] == pytest.approx(
        value * source[0] + source[1], abs=1e-9
    )
