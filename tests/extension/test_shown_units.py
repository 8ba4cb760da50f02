"""Giving and showing values in other units."""

import csv
import math

import numpy as np
import pint
import pytest

import om2rt
from om2rt._files import units

FOOT, POUND_FORCE = 0.3048, 0.45359237 * 9.80665  # exact, by their definitions


@pytest.mark.parametrize(
    ("unit", "si", "size"),
    [
        ("km/h", "m/s", 1 / 3.6),
        ("rev/min", "rad/s", math.pi / 30),
        ("kN.m", "N.m", 1e3),
        ("kNm", "N.m", 1e3),
        ("kN m", "N.m", 1e3),
        ("Nms/deg", "N.m.s/rad", 180 / math.pi),
        ("deg/Nm", "rad.s2.kg-1.m-2", math.pi / 180),
        ("Ns/mm", "N.s/m", 1e3),
        ("mPas", "Pa.s", 1e-3),
        ("U/min", "rad/s", math.pi / 30),
        ("PS", "W", 75 * 9.80665),
        ("pF", "F", 1e-12),
        ("kW.h", "J", 3.6e6),
        ("l/min", "m3/s", 1e-3 / 60),
        ("kOhm", "Ohm", 1e3),
        ("kHz", "Hz", 1e3),
        ("mm.s-2", "m/s2", 1e-3),
        ("lbf/in", "N/m", POUND_FORCE / 0.0254),
        ("%", "1", 0.01),
        ("kJ/(kg.K)", "m2.s-2.K-1", 1e3),
        ("W/(m2.K)", "W/(m2.K)", 1),
    ],
)
def test_modelica_spelling(unit, si, size):
    assert sorted(units.si_unit(unit).split(".")) == sorted(si.split("."))
    assert units.conversion(unit, units.si_unit(unit)) == pytest.approx((size, 0), rel=1e-13)


@pytest.mark.parametrize("unit", ["K N", "k N", "m m", "km h", "ft lb", "k", "pu", "dB", "G"])
def test_what_only_pint_takes_for_a_unit_is_refused(plant, unit):
    for element in (
        f'<parameter name="p" value="2 {unit}"/>',
        f"""<output name="p" formula="2'{unit}'"/>""",
    ):
        with pytest.raises(om2rt.Error, match=f"no unit {unit}"):
            plant.extend(element)


def test_tables_over_time_take_literals_and_units(plant, bench):
    given = {"gear": ([0, 0.5], ["low", "high"]), "F": ([0, 1], ["0 N", "2 kN"])}
    for inputs in (given, bench.write("in.csv", "time,gear,F [kN]\n0,low,0\n0.5,high,\n1,,2")):
        result = plant.simulate(inputs=inputs)
        assert (result["gear"][[0, -1]].tolist(), result["F"][-1]) == ([1, 2], 2000)
    with pytest.raises(om2rt.Error, match=r"line 3.*hihg"):
        plant.simulate(inputs=bench.write("in.csv", "time,gear\n0,low\n1,hihg"))


def test_values_in_python(plant):
    quantity = pint.UnitRegistry().Quantity
    sim = plant.instantiate(
        parameters={"m": "500 g", "k": quantity(2, "N/mm")}, inputs={"F": "1 lbf"}
    )
    assert (sim["m"], sim["k"], sim["F"]) == pytest.approx((0.5, 2000, POUND_FORCE))
    sim["F"] = quantity(3, "kN")
    sim["v"] = "36 km/h"
    assert (sim["F"], sim["v"]) == (3000, 10)
    for wrong in ("3 bar", quantity(3, "bar"), quantity(3, "")):
        with pytest.raises(om2rt.Error, match="cannot be converted"):
            sim["F"] = wrong


def test_results_in_a_system_and_by_signal(plant, tmp_path):
    plain = plant.simulate()
    shown = plain.in_units("US", "mm", {"back": "km/h"})
    sizes = {"x": 1e-3, "v": 1609.344 / 3600, "back": 1 / 3.6, "a": FOOT, "k": POUND_FORCE / 0.0254}
    for name, size in sizes.items():
        assert shown[name] * size == pytest.approx(plain[name], rel=1e-13)
    assert shown["T"] == pytest.approx(plain["T"] * 1.8 - 459.67)
    assert shown.in_units("SI")["T"] == pytest.approx(plain["T"])
    assert plain.in_units("model").variables["T"].unit == "degC"
    assert (plain.variables["x"].unit, shown.variables["energy"].unit) == ("m", "Btu")
    shown.save(tmp_path / "r.csv")
    headings, first = csv.reader((tmp_path / "r.csv").read_text().split("\n")[:2])
    assert float(first[headings.index("x [mm]")]) == 100
    for choice, words in (("imperal", "neither a unit"), ("x=bar", "cannot be shown in bar")):
        with pytest.raises(om2rt.Error, match=words):
            plain.in_units(choice)


def test_units_of_ones_own(plant, cli):
    for size in (3, 4):
        om2rt.define_unit("stride", f"{size} ft")
        assert plant.instantiate(parameters={"x0": "2 stride"})["x"] == pytest.approx(
            2 * size * FOOT
        )
    for name, value in (("bar", "1 Pa"), ("a b", "1 m"), ("warm", "2 degC"), ("nix", "0 m")):
        with pytest.raises(om2rt.Error):
            om2rt.define_unit(name, value)
    words = ("--units", "sack:=25 kg", "--set", "m=2 sack", "--units", "m=t", "--record", "m")
    assert cli("simulate", plant.path, *words, "-o", "-").out.split("\n")[:2] == [
        'time,"m [t]"',
        "0,0.05",
    ]


def test_a_config_shows_and_records_in_its_units(bench, plant):
    body = f"""
        <model name="p" source="{plant.path}">
          <set name="x0" value="2" unit="palm"/><output name="work" unit="mJ" formula="energy"/>
        </model>
        <units system="metric"><unit name="palm" value="7,5 cm"/><show signal="x" unit="palm"/>
          <show unit="kN"/></units>
        <recorder file="r.csv"><signal name="x"/><signal name="T"/><signal name="m"/></recorder>
        <dashboard><slider signal="F" min="-500" max="2000"/><readout signal="v"/>
          <readout signal="v" unit="mph"/><plot signal="work"/><xy x="x" y="v" y-unit="m/s"/>
        </dashboard>"""
    with bench.open(body) as rig:
        slider, *others = rig.plan.panel["groups"][0]["widgets"]
        rig.advance(1)
    assert (slider["min"], slider["max"], slider["signals"][0]["unit"]) == (-0.5, 2, "kN")
    shown = [signal["unit"] for widget in others for signal in widget["signals"]]
    assert shown == ["km/h", "mph", "mJ", "palm", "m/s"]
    heading, first, *_ = (bench.folder / "r.csv").read_text().splitlines()
    assert heading == 'time,"p.x [palm]","p.T [degC]",p.m'
    assert np.array(first.split(","), float) == pytest.approx([0, 2, 20.5625, 2])
