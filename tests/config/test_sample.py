"""The sample config and the schema that come with a build."""

import dataclasses

import pytest
from lxml import etree
from rigs import EXAMPLES

import om2rt
from om2rt._config import sample
from om2rt._rig import loading
from om2rt._rig.plan import Request
from om2rt._rig.wiring import conversion

XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'


def widgets(folder, name):
    groups = loading.load(Request(folder / f"{name}.xml")).panel["groups"]
    return {w["signals"][0]["label"]: w for group in groups for w in group["widgets"]}


def test_it_has_a_control_for_each_input_and_a_plot_for_each_output(bench):
    folder = om2rt.build(bench.folder / "Kinds.mo").path
    found = widgets(folder, "Kinds")
    assert {name: widget["kind"] for name, widget in found.items()} == {
        **dict.fromkeys(["p", "T", "a[1]", "a[2]", "count"], "slider"),
        **dict.fromkeys(["b[1]", "b[2]", "total", "high", "edges", "code"], "plot"),
        "on": "switch",
        "gear": "list",
    }
    assert [(found[n]["min"], found[n]["max"]) for n in ("p", "count")] == [(0, 2e5), (0, 5)]
    assert found["T"]["min"] < 300 < found["T"]["max"]
    assert found["gear"]["signals"][0]["literals"] == ("reverse", "neutral", "drive")
    assert loading.load(Request(folder / "Kinds.xml")).step == 1e-3


def test_bounds_that_depend_on_parameters(build_text, each_omc):
    model = build_text(
        """model Bounds parameter Real a[2] = {1e-1, 3}, b = 2 * a[2]; parameter Integer n = 4;
          input Real u(min = -b ^ 2, max = n / a[1]), v(min = -sin(b), max = 2);
          input Integer i(min = -1, max = n + 1); output Real y = u * v * i;
        end Bounds;"""
    )
    found = widgets(model.path, "Bounds")
    assert [(found[name]["min"], found[name]["max"]) for name in "ui"] == [(-36, 40), (-1, 5)]
    assert (model.variables["v"].min, found["v"]["max"]) == (None, 2)


def test_hundreds_of_states_and_odd_names_are_grouped(build_text):
    model = build_text(
        """model 'Odd -- one' "A --> description"
          input Real 'a "b" <c>'; output Real 'x*y' = 2 * 'a "b" <c>';
          Real rod[200](each fixed = true), few[2](each fixed = true);
        equation der(rod) = -rod; der(few) = -few; end 'Odd -- one';"""
    )
    (config,) = model.path.glob("*.xml")
    groups = loading.load(Request(config)).panel["groups"]
    assert len(widgets(model.path, config.stem)) == 204
    assert [group["title"] for group in groups[2:4]] == ["States", "States of rod, 1 to 24"]
    assert sum(len(group["widgets"]) for group in groups if group["open"]) == 4
    etree.XMLSchema(etree.parse(config.with_suffix(".xsd"))).assertValid(etree.parse(config))


def test_a_rebuild_keeps_a_config_that_was_edited(bench, cli):
    config = bench.folder / "out/Lag.xml"
    cli("build", "Lag.mo", "-o", "out", "--step", "2ms")
    assert loading.load(Request(config)).step == 2e-3
    cli("build", "Lag.mo", "-o", "out", "--step", "5ms")
    assert loading.load(Request(config)).step == 5e-3

    mine = config.read_text().replace('max="5"', 'max="4"')
    config.write_text(mine)
    for _ in range(2):
        assert "Lag.xml has been edited" in cli("build", "Lag.mo", "-o", "out").err
        assert config.read_text() == mine
    assert sorted(path.name for path in config.parent.glob("*.xml")) == [
        "Lag.sample.xml",
        "Lag.xml",
    ]
    assert "200 steps of 5 ms" in cli("run", "out", "--headless", "--fast").out
    cli("build", "Gain.mo", "-o", "out")
    assert sorted(path.name for path in config.parent.glob("*.xml")) == ["Gain.xml", "Lag.xml"]
    assert config.read_text() == mine


def test_the_schema_knows_a_models_parameters(bench):
    document = etree.parse(om2rt.build(bench.folder / "Lag.mo").path / "Lag.xsd")
    schema = etree.XMLSchema(document)

    def is_valid(attributes, content=""):
        model = f'<model name="a" source="." {attributes}>{content}</model>'
        return schema.validate(etree.fromstring(f"<rig {XSI}>{model}</rig>"))

    assert is_valid('xsi:type="Lag" step="1ms"', '<set name="T" value="2" unit="ms"/>')
    assert not is_valid('xsi:type="Lag"', '<set name="Tt" value="2"/>')
    assert not is_valid('solver="rk5"') and not is_valid('step="soon"')
    (about,) = document.xpath("//*[@value='T']//*[local-name()='documentation']/text()")
    assert about == "Time constant (Real parameter; in s; default 0.1)"


def test_check_writes_a_schema_for_all_modules_of_a_config(cli):
    config = EXAMPLES / "rig/drive.xml"
    assert "4 modules and 4 wires" in cli("check", config, "--schema", "drive.xsd").out
    document = etree.parse(cli.folder / "drive.xsd")
    for path in (config, config.with_name("flywheel.xml")):
        etree.XMLSchema(document).assertValid(etree.parse(path))
    assert {"Motor", "PI", "Winding", "square"} < set(document.xpath("/*/*/@name"))
    assert {"Ti", "lag", "duty", "motor.w"} < set(document.xpath("//@value"))


def test_the_usual_display_units_can_be_converted():
    for unit, others in sample.DISPLAY_UNITS.items():
        assert all(conversion(unit, other) for other in others), unit
    assert conversion("degF", "K") == pytest.approx((5 / 9, 459.67 * 5 / 9), rel=1e-14)


@pytest.mark.parametrize("low", [None, -1e60, -3, 0, 7])
@pytest.mark.parametrize("high", [None, 1e60, 7, 20])
@pytest.mark.parametrize("start", [None, 0.0, 7.0])
def test_a_sliders_range_is_finite_and_not_empty(bench, low, high, start):
    variable = om2rt.build(bench.folder / "Gain.mo").variables["u"]
    bottom, top = sample.range_of(dataclasses.replace(variable, min=low, max=high, start=start))
    assert -100 < bottom < top < 100
    assert low in (None, -1e60, bottom) and high in (None, 1e60, low, top)
