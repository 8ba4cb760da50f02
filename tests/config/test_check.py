"""Reading configs, and what `om2rt check` says of wrong ones."""

import random

import pytest
from rigs import EXAMPLES

from om2rt._rig import loading
from om2rt._rig.plan import Request

LAG = '<model name="a" source="Lag.mo"/>'
KINDS = '<model name="k" source="Kinds.mo"/>'


def test_all_problems_are_listed_at_once_by_line(bench, cli):
    bench.config(
        """
<model name="plant" source="Lag.mo" solvr="euler"><set name="Tt" value="2"/></model>
<model name="kinds" source="Kinds.mo"><set name="p" value="3 kg"/></model>
<connect from="plant.yy" to="kinds.a[1]"/>
<connect from="plant.y" to="kinds.T"/>
<connect from="plant.y" to="kinds.on"/>
<connect from="kinds.b[1]" to="plant.u"/>
<connect from="kinds.b[2]" to="plant.u"/>
<conect/>
<dashboard><slider signal="plnt.k"/></dashboard>"""
    )
    expected = [
        (2, "no attribute solvr. Did you mean solver"),
        (2, "Tt. Did you mean T"),
        (3, "3 kg cannot be converted"),
        (4, "plant has no variable yy. Did you mean y"),
        (5, "plant.y is in V, which cannot be converted to the K of kinds.T"),
        (6, "plant.y has the type Real, and kinds.on has Boolean"),
        (8, "plant.u is driven twice: from kinds.b[2] here, and from kinds.b[1] in rig.xml:7"),
        (9, "no element <conect>. Did you mean connect"),
        (10, "no signal plnt.k. Did you mean plant."),
    ]
    *lines, count = cli("check", "rig.xml", status=1).out.splitlines()
    assert count == "9 problems."
    for line, (number, words) in zip(lines, expected, strict=True):
        assert line.startswith(f"rig.xml:{number}: ") and words in line
    listed = cli("check", "rig.xml", "--json", status=1).json["problems"]
    assert [problem["line"] for problem in listed] == [number for number, _ in expected]
    assert "The config has 9 problems" in cli("run", "rig.xml", "--headless", status=1).err


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("", "has no module"),
        (LAG + LAG, "has the name a too"),
        ('<model name="a"/>', "needs the attribute source"),
        ('<model name="a b" source="Lag.mo"/>', "letters, digits and underscores"),
        ('<model name="a" source="Log.mo"/><connect from="a.y" to="a.u"/>', "Did you mean Lag.mo"),
        ('<model name="a" source="Lag.mo" step="3ms"/>', "neither a whole multiple"),
        ('<model name="a" source="Lag.mo" step="0"/>', "more than zero"),
        ('<model name="a" source="Lag.mo" solver="rk5"/>', "Did you mean rk"),
        ('<model name="a" source="Lag.mo" jacobian-every="2"/>', "no use for jacobian_every"),
        ('<model name="a" source="Lag.mo">k=2</model>', "Values go in attributes"),
        (LAG + '<set name="a.gap" value="1"/>', "gap cannot be set"),
        (LAG + '<set name="a.k" value="1,000"/>', "Use a decimal point"),
        (LAG + KINDS + '<set name="b.k" value="1"/>', "begins with no module's name"),
        (KINDS + '<set name="k.gear" value="fly"/>', "It takes reverse, neutral, drive"),
        (LAG + '<connect from="a.u" to="a.y"/>', "Are from and to swapped?"),
        (LAG + KINDS + '<connect from="k.b" to="a.u"/>', "has the size [2], and a.u is a scalar"),
        (KINDS + '<connect from="k.high" to="k.on" between="extrapolate"/>', "is no Real"),
        (LAG + '<safe signal="a.y" value="0"/>', "would have no effect"),
        (LAG + '<safe signal="a.u" value="0"/>', "would have no effect"),
        (LAG + '<clock trigger="a"/>', "cannot be a clock"),
        (LAG + '<clock speed="0"/>', "more than zero"),
        (LAG + '<thread name="t" cpu="0"/>', "No module names the thread t"),
        (LAG + '<recorder file="r.txt"/>', "must end in .om2rec or .csv"),
        (LAG + '<recorder file="none/r.csv"/>', "there is no folder"),
        (LAG + '<recorder file="r.csv" interval="15ms"/>', "whole number of the rig's steps"),
        (LAG + '<recorder file="r.csv"/><recorder file="./r.csv"/>', "Two recorders write"),
        (LAG + '<recorder file="r.csv"><signal name="b*"/></recorder>', "No signal matches"),
        (LAG + '<include name="me" file="rig.xml"/>', "include each other: rig.xml > rig.xml"),
        (LAG + '<dashboard><switch signal="a.u"/></dashboard>', "Use a <slider>"),
        (LAG + '<dashboard><slider signal="a.u" min="7"/></dashboard>', "less than max"),
        (LAG + '<dashboard><gauge signal="a.y" unit="kg"/></dashboard>', "cannot be shown in kg"),
        (LAG + '<dashboard><slider signal="a.gap"/></dashboard>', "a.gap cannot be set"),
        ('<source name="s" shape="step"><set name="duty" value="1"/></source>', "It has y, amp"),
        ('<source name="s" shape="square"><set name="duty" value="2"/></source>', "at most 1"),
        ('<udp-in name="u" port="9"/>', "and this has 0"),
        ('<udp-in name="u" port="9"><field name="lost"/></udp-in>', "two signals named lost"),
        ('<c-module name="c" source="Lag.mo"/>', "Cannot use"),
    ],
)
def test_each_problem_is_reported_once(bench, body, words):
    ((_, problem),) = bench.problems(body)
    assert words in problem


def test_an_unknown_signal_is_offered_only_the_modules_that_there_are(bench):
    slider = '<dashboard><slider signal="plant.throttle"/></dashboard>'
    assert bench.problems(slider)[-1][1] == "There is no signal plant.throttle."
    sources = '<source name="a" shape="step"/><source name="b" shape="step"/>'
    ((_, problem),) = bench.problems(sources + slider)
    assert problem.endswith("begins with its module's: a, b.")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 0, "is empty"),
        ("<rig>\n<model>\n</rig>", 3, "not well-formed"),
        ("<model/>", 1, "must be <rig>"),
        ('<rig format="2"><new/></rig>', 1, "Upgrade om2rt"),
        ('<!DOCTYPE rig [<!ENTITY a SYSTEM "secret.txt">]><rig>&a;</rig>', 0, "no DOCTYPE"),
        ("<rig>" + "<group>" * 5000, 1, "not well-formed"),
        ("<rig>" + " " * (17 << 20), 0, "larger than 16 MiB"),
    ],
    ids=range(7),
)
def test_what_is_no_config_is_refused(bench, text, line, words):
    bench.write("secret.txt", "not to be read")
    ((place, problem),) = loading.check(Request(bench.write("rig.xml", text)))[1]
    assert (place.line, words in problem, "not to be read" in problem) == (line, True, False)


def test_includes_that_multiply_are_refused(bench):
    for level in range(12):
        inner = "".join(f'<include name="i{n}" file="{level + 1}.xml"/>' for n in range(6))
        bench.config(inner, name=f"{level}.xml")
    bench.config("", name="12.xml")
    assert "5000 in all" in bench.problems('<include name="i" file="0.xml"/>')[0][1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_as_windows_saves_it(bench, encoding):
    text = """
<?xml version="1.0" encoding="UTF-8"?>
<rig title="Prüfstand" step="0,5 ms">
  <model name=" a " source=".\\Lag.mo" solver="Euler"><set name="T" value="2,5 ms"/></model>
</rig>"""
    plan = loading.load(
        Request(bench.write("rig.xml", text.replace("\n", "\r\n").encode(encoding)))
    )
    module = plan.modules["a"]
    assert (plan.title, plan.step, module.values) == ("Prüfstand", 5e-4, {"T": 0.0025})
    assert (module.settings.solver.name, module.node.place.line) == ("euler", 4)


@pytest.mark.parametrize(
    "text",
    [
        '<dataset><set name="p" value="1.5" unit="bar"/><set name="a" value="{1,2.5}"/>'
        '<set name="on" value="true"/><set name="gear" value="Gear.drive"/></dataset>',
        'name,value,unit\np,1.5,bar\na,"{1,2.5}",\non,true,\ngear,drive,\n',
        "\ufeffTrial 7;;;\r\n;;;\r\nParameter;Unit;Value;Note\r\np;bar;1,5;x\r\n;;;\r\na[1];-;1\r\n"
        "a[2];;2,5\r\non;;TRUE\r\ngear;;3\r\n",
        "name\tvalue\n\t[SI]\nSupply\np [kPa]\t150\na[1]\t1\na[2]\t2.5\non\t1\ngear\tdrive",
    ],
    ids=["xml", "csv", "spreadsheet", "tabs"],
)
def test_data_sets(bench, text):
    bench.write("data/set.txt", text)
    plan = bench.plan('<model name="k" source="Kinds.mo"><data file="data/set.txt"/></model>')
    assert plan.modules["k"].values == {"p": 1.5e5, "a[1]": 1, "a[2]": 2.5, "on": True, "gear": 3}


def test_a_problem_in_a_data_set_has_that_files_line(bench):
    data = bench.write("set.csv", "name,value\nT,2\n\nkk,3\n")
    config = bench.config('<model name="a" source="Lag.mo"><data file="set.csv"/></model>')
    ((place, problem),) = loading.check(Request(config))[1]
    assert (place.file, place.line, "Did you mean k" in problem) == (data, 4, True)


def test_a_variable_with_no_value_is_not_taken_for_a_heading(bench):
    bench.write("set.csv", "name,value\nTiming\nT,\n,3\n")
    problems = bench.problems('<model name="a" source="Lag.mo"><data file="set.csv"/></model>')
    assert [(line, text[:18]) for line, text in problems] == [
        (3, "a.T has no value. "),
        (4, "This row has a val"),
    ]


def test_sub_systems_have_ports_and_their_own_values(bench):
    bench.config(
        """<model name="first" source="../Gain.mo"><set name="k" value="2"/></model>
        <model name="second" source="../Gain.mo"><set name="k" value="3"/></model>
        <connect from="first.y" to="second.u"/>
        <port name="u" signal="first.u"/><port name="y" signal="second.y"/>
        <dashboard><readout signal="y"/></dashboard>""",
        name="parts/pair.xml",
    )
    rig = bench.open(
        """<include name="a" file="parts/pair.xml"><set name="u" value="1"/></include>
        <include name="b" file="parts/pair.xml"><set name="second.k" value="5"/></include>
        <set name="b.first.k" value="7"/><connect from="a.y" to="b.u"/>"""
    )
    assert (rig["a.y"], rig["b.y"], rig["b.first.y"]) == (6, 6 * 7 * 5, 6 * 7)
    shown = [group["widgets"][0]["signals"][0]["name"] for group in rig.plan.panel["groups"]]
    assert shown == ["a.second.y", "b.second.y"]


def test_a_value_that_only_a_build_can_take_rebuilds_the_model(bench):
    rig = bench.open('<model name="k" source="Kinds.mo"><set name="n" value="5"/></model>')
    assert rig["k.total"] == 5


def test_a_damaged_config_gives_problems_and_no_exception():
    path = EXAMPLES / "rig/drive.xml"
    text, chance = path.read_text(), random.Random(5)
    quotes = [at for at, letter in enumerate(text) if letter == '"']
    odd = ["", " ", "0", "-1", "1e999", "nan", "*", ".", "motor", "motor.", "a[", "9" * 400, "é"]
    refused = 0
    for _ in range(150):
        pair = chance.randrange(len(quotes) // 2)
        damaged = text[: quotes[2 * pair] + 1] + chance.choice(odd) + text[quotes[2 * pair + 1] :]
        refused += bool(loading.check(Request(path, {path: damaged}))[1])
    assert 60 < refused < 150


def test_an_include_without_a_name_keeps_the_names_of_its_modules(bench):
    bench.config(LAG + '<dashboard><slider signal="a.u"/></dashboard>', name="one.xml")
    rig = bench.open(
        '<include file="one.xml"><set name="a.k" value="2"/></include>'
        '<source name="s" shape="constant"><set name="value" value="3"/></source>'
        '<connect from="s.y" to="a.u"/>'
    )
    assert rig["a.gap"] == 6
    assert rig.plan.panel["groups"][0]["widgets"][0]["kind"] == "readout"
    ((_, problem),) = bench.problems('<include file="one.xml"/>' + LAG)
    assert "Line 1 of one.xml has the name a too" in problem


def test_an_include_without_a_name_hides_no_other_module_of_a_sub_system(bench):
    bench.config(LAG, name="one.xml")
    source = '<source name="s" shape="constant"><set name="value" value="3"/></source>'
    bench.config(f'<include file="one.xml"/>{source}<connect from="s.y" to="a.u"/>', name="two.xml")
    assert bench.open('<include name="p" file="two.xml"/>')["p.a.u"] == 3


def test_a_config_of_one_module_keeps_its_short_names_when_it_is_included(bench):
    body = '<set name="k" value="2"/><dashboard><slider signal="u"/><plot signal="g*"/></dashboard>'
    assert not bench.problems(LAG + body, name="one.xml")
    rig = bench.open(
        '<include name="p" file="one.xml"/><include name="q" file="one.xml"/>'
        '<set name="p.u" value="3"/><connect from="p.gap" to="q.a.u"/>'
    )
    assert rig["q.gap"] == 12
    assert [g["widgets"][0]["kind"] for g in rig.plan.panel["groups"]] == ["slider", "readout"]
