"""Configs as SSP packages, run again by om2rt and by OMSimulator."""

import csv
import subprocess
import zipfile
from pathlib import Path

import fmpy
import numpy as np
import pytest
from command_line import Command
from lxml import etree
from probe_fmus import description, files, pack, probe

import om2rt

PLANT = """
model Plant
  type Gear = enumeration(low, high);
  parameter Real k = 1;
  parameter Real w[2] = {1, 1};
  parameter Gear gear = Gear.low;
  parameter Boolean doubled = false;
  input Real u(unit = "mV");
  input Real a[2];
  input Boolean on;
  output Real y(unit = "V", start = 0, fixed = true);
  output Real b[2] = w .* a .+ y;
  output Boolean high = y > 0.5;
  output Real code = Integer(gear) + (if on then 10 else 0) + (if doubled then 100 else 0);
equation
  der(y) = k * u / 1000 - y;
end Plant;
"""
RIG = """<rig step="1ms" stop="1">
  <model name="first" source="Plant.mo">
    <set name="k" value="4"/><set name="w[2]" value="3"/><set name="a" value="{1,2}"/>
    <set name="u" value="0.25 V"/><set name="y" value="0.1"/><set name="doubled" value="true"/>
  </model>
  <include name="back" file="back.xml"/>
  <model name="probe" source="probe.fmu" interface="cs"><set name="gain" value="2"/></model>
  <connect from="first.y" to="back.plant.u"/>
  <connect from="first.b" to="back.plant.a"/>
  <connect from="first.high" to="back.plant.on"/>
  <connect from="back.plant.y" to="probe.u" %s/>
  <port name="drive" signal="first.u"/><port name="result" signal="probe.y"/>
  <dashboard><plot signal="first.y"/></dashboard>
</rig>"""
BACK = '<rig><model name="plant" source="Plant.mo">%s</model></rig>'


@pytest.fixture
def cli(tmp_path, source_file):
    (tmp_path / "Plant.mo").symlink_to(source_file(PLANT))
    (tmp_path / "probe.fmu").symlink_to(probe(2))
    (tmp_path / "rig.xml").write_text(RIG % "")
    (tmp_path / "back.xml").write_text(BACK % "")
    return Command(tmp_path)


def columns(path):
    rows = list(csv.DictReader(path.open(), skipinitialspace=True))
    return {name: np.array([float(row[name]) for row in rows]) for name in rows[0]}


def run(cli, target):
    cli("run", target, "--headless", "--fast", "-o", "r.csv")
    found = columns(cli.folder / "r.csv")
    return {name.replace("back.plant", "back_plant"): signal for name, signal in found.items()}


@pytest.mark.parametrize("version", [2, 3])
def test_om2rt_runs_the_package_as_it_runs_the_config(cli, version):
    (cli.folder / "rig.xml").write_text(RIG % 'delay="true"')
    slow = BACK.replace("<rig>", '<rig step="5ms">') % '<set name="gear" value="high"/>'
    (cli.folder / "back.xml").write_text(slow)
    said = cli("export", "rig.xml", "-o", "s.ssp", "--fmi", version).err
    for part in ("step of back.plant", "delay of the wire to probe.u", "back_plant", "<dashboard>"):
        assert part in said
    expected, found = run(cli, "rig.xml"), run(cli, "s.ssp")
    assert expected["back_plant.code"][-1] == 12 and expected["first.b[2]"][0] == 6.1
    for name, signal in expected.items():
        assert found[name] == pytest.approx(signal, rel=1e-9, abs=1e-12), name
    assert (found["root.result"] == found["probe.y"]).all() and found["root.drive"][0] == 250

    plant = zipfile.ZipFile(cli.folder / "s.ssp").extract("resources/Plant.fmu", cli.folder)
    result = om2rt.load(plant, interface="me").simulate(inputs={"u": 1000}, tolerance=1e-9)
    assert result["y"][-1] == pytest.approx(1 - np.exp(-1))
    assert result.time[result["high"].argmax()] == pytest.approx(np.log(2))


def test_the_package_is_valid_and_omsimulator_runs_it(cli, tool_prefixes):
    cli("export", "rig.xml", "-o", "s.ssp")
    package = zipfile.ZipFile(cli.folder / "s.ssp")
    assert len(package.namelist()) == 3  # The two plants share an FMU.
    root = etree.fromstring(package.read("SystemStructure.ssd"))
    schemas = Path(fmpy.__file__).parent / "ssp" / "schema"
    etree.XMLSchema(file=schemas / "SystemStructureDescription.xsd").assertValid(root)
    for values in root.iter("{*}ParameterSet"):
        etree.XMLSchema(file=schemas / "SystemStructureParameterValues.xsd").assertValid(values)

    program = tool_prefixes("OMC_1_27") / "bin" / "OMSimulator"
    words = [program, "--resultFile=oms.csv", "--stripRoot=true", "s.ssp"]
    ran = subprocess.run(words, cwd=cli.folder, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0 and not ran.stderr and "warning" not in ran.stdout, (
        ran.stdout + ran.stderr
    )
    expected, found = run(cli, "rig.xml"), columns(cli.folder / "oms.csv")
    assert found["time"][-1] == pytest.approx(1)
    for name in ("first.y", "first.code", "back_plant.b[2]", "back_plant.code", "probe.z"):
        assert found[name][-1] == pytest.approx(expected[name][-1], rel=1e-6), name
    assert found["result"][-1] == pytest.approx(expected["probe.y"][-1], rel=1e-6)


def test_a_conversion_with_an_offset_travels_and_is_pointed_out(cli):
    for name, unit in (("c", "degC"), ("k", "K")):
        base = f'<Unit name="{unit}"><BaseUnit K="1" offset="{273.15 * (name == "c")}"/></Unit>'
        text = description(2).replace('unit="V"', f'unit="{unit}"')
        text = text.replace("</UnitDefinitions>", f"{base}</UnitDefinitions>")
        pack(cli.folder / f"{name}.fmu", files(2) | {"modelDescription.xml": text})
    models = '<model name="c" source="c.fmu"/><model name="k" source="k.fmu"/>'
    (cli.folder / "rig.xml").write_text(
        f'<rig stop="0">{models}<connect from="c.y" to="k.u"/></rig>'
    )
    assert "k.u needs an offset" in cli("export", "rig.xml", "-o", "s.ssp").err
    assert run(cli, "s.ssp")["k.y"][0] == 273.15


def test_an_fmu_keeps_its_interface_and_its_structural_parameters(cli):
    (cli.folder / "three.fmu").symlink_to(probe(3))
    values = (
        '<set name="n" value="3"/><set name="w" value="{3,2,1}"/><set name="label" value="a&lt;"/>'
    )
    model = f'<model name="a" source="three.fmu" solver="euler">{values}</model>'
    (cli.folder / "rig.xml").write_text(f'<rig stop="0.1">{model}</rig>')
    assert "the solver of a" in cli("export", "rig.xml", "-o", "s.ssp").err
    assert run(cli, "s.ssp")["a.q[1]"][-1] == pytest.approx(0.997**100, rel=1e-12)


def test_sources_and_tables_become_fmus_with_the_same_values(cli):
    (cli.folder / "t.csv").write_text(
        "time,oil level [mV],in,n\n0.1,0,0,-2\n0.3,500,1,\n0.3,-100,1,3\n0.45,200,0,3\n"
    )
    timing = {"begin": 0.1, "duration": 0.6, "amplitude": -2, "offset": 1}
    wave = timing | {"frequency": 5, "phase": 0.3}
    shapes = {"constant": {"value": 3}, "step": timing, "ramp": timing, "sine": wave}
    shapes |= {"square": {"frequency": 10, "duty": 0.3}, "triangle": wave, "chirp": wave}
    text = '<table name="t" source="t.csv" repeat="true"/><model name="p" source="probe.fmu"/>'
    for shape, values in shapes.items():
        inside = "".join(f'<set name="{name}" value="{value}"/>' for name, value in values.items())
        text += f'<source name="{shape}" shape="{shape}">{inside}</source>'
    for start, end in (("t.oil level", "u"), ("t.in", "on"), ("t.n", "count"), ("sine.y", "held")):
        text += f'<connect from="{start}" to="p.{end}"/>'
    (cli.folder / "rig.xml").write_text(f'<rig step="10ms" stop="1">{text}</rig>')
    assert "t.oil level as oil_level, t.in as in_" in cli("export", "rig.xml", "-o", "s.ssp").err
    assert len(zipfile.ZipFile(cli.folder / "s.ssp").namelist()) == 4
    expected, found = run(cli, "rig.xml"), run(cli, "s.ssp")
    assert set(expected["p.count"]) == {-2, 3} and expected["p.u"][20] == pytest.approx(0.25)
    for name in (name for name in expected if not name.startswith("t.")):
        assert found[name] == pytest.approx(expected[name], abs=1e-12), name


def test_the_example_is_a_valid_description():
    schema = Path(fmpy.__file__).parent / "ssp" / "schema" / "SystemStructureDescription.xsd"
    example = Path(__file__).parents[2] / "examples" / "ssp" / "twins.ssd"
    etree.XMLSchema(file=schema).assertValid(etree.parse(example))


def test_what_ssp_cannot_hold_is_refused_and_an_earlier_file_stays(cli):
    (cli.folder / "s.ssp").write_text("earlier")
    (cli.folder / "rig.xml").write_text(
        '<rig><model name="a" source="probe.fmu"/><source name="wave" shape="noise"/>\n'
        '<connect from="a.v" to="a.u"/>\n<connect from="a.ticks" to="a.held"/></rig>'
    )
    said = cli("export", "rig.xml", "-o", "s.ssp", status=1).err
    for part in (":1: wave is noise", ":2: a.v is no output", ":3: a.ticks has the type"):
        assert part in said
    assert (cli.folder / "s.ssp").read_text() == "earlier"
    assert "made of a config" in cli("export", "Plant.mo", "-o", "s.ssp", status=2).err
    assert "--protect is for" in cli("export", "rig.xml", "-o", "s.ssp", "--protect", status=2).err
