"""Analyses and studies of configs, FMUs and mechanisms."""

import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from oscillator import motion

import om2rt

BICYCLE = Path(__file__).parents[2] / "examples" / "multibody" / "bicycle.py"
CONTROLLED = """<rig step="1ms" stop="2">
  <model name="plant" source="{}">
    <parameter name="gain" value="1"/>
    <state name="sum" start="0" der="1 - x"/>
    <import name="u" formula="gain * sum"/>
    <require name="calm" condition="x > 0.2"/>
  </model>
</rig>"""


@pytest.fixture
def config(cli, spring):
    (cli.folder / "loop.xml").write_text(CONTROLLED.format(spring.path))
    return "loop.xml"


def test_the_loop_of_a_config_loses_its_stability_where_routh_says(cli, config):
    found = cli("linearize", config, "--trim", "--vary", "gain=0.1:1:4", "--json").json
    (crossing,) = found["crossings"]
    assert (crossing["value"], crossing["frequency"]) == pytest.approx(
        (0.4, 1 / math.tau), rel=1e-5
    )
    assert found["locus"][0]["operating_point"]["sum"] == pytest.approx(10)


def test_a_sweep_reports_requirements_and_shows_other_units(cli, config):
    words = ["--vary", "k=0.01N/mm,0.0001N/mm", "--record", "x", "--units", "mm", "--units", "N/mm"]
    found = cli("sweep", config, *words, "--junit", "j.xml", "--json", status=1).json
    stiff, soft = found["rows"]
    assert (stiff["status"], soft["status"], found["unmet"]) == ("unmet", "ok", 1)
    assert (stiff["k"], stiff["reason"]) == (0.01, "Requirements not met: calm.")
    single = om2rt.load(cli.folder / config).simulate(solver="dassl", parameters={"k": 10})
    assert stiff["x"] == pytest.approx(1000 * single["x"][-1])
    assert "1 of 2 runs" in ElementTree.parse(cli.folder / "j.xml").find(".//failure").text
    cli("sweep", config, *words, "-o", "runs.csv", status=1)
    assert ",unmet," in (cli.folder / "runs.csv").read_text().splitlines()[1]


def test_requirements_constrain_a_design(spring):
    model = spring.extend(requirements={"gentle": "x > -0.3"})
    found = om2rt.fit(model, {"c": (0, 2)}, minimize="c", stop=6)
    ratio = -math.log(0.3) / math.hypot(math.pi, math.log(0.3))  # for an overshoot of 0.3
    assert found.parameters["c"] == pytest.approx(2 * ratio, rel=1e-3)


def test_an_fmu(cli, spring):
    cli("export", spring.path, "--fmi", 2, "-o", "spring.fmu")
    exchange, stepped = (om2rt.load(cli.folder / "spring.fmu", interface=i) for i in ("me", "cs"))
    sim = exchange.instantiate(inputs={"u": 2}, parameters={"k": 4})
    assert sim.trim()["x"] == pytest.approx(0.5)
    assert sim.linearize().modes[0].frequency == pytest.approx(2 / math.tau)
    with pytest.raises(om2rt.Error, match="--interface me"):
        stepped.instantiate().linearize()
    for model in (exchange, stepped):
        runs = om2rt.sweep(model, {"k": (1, 4, 12)}, record="x")
        assert runs["x"] == pytest.approx(motion(2, runs["k"])[0], abs=1e-4)


def test_the_speeds_between_which_a_bicycle_balances():
    """The benchmark of Meijaard, Papadopoulos, Ruina and Schwab. 14 eigenvalues stay at zero."""
    locus = om2rt.root_locus(om2rt.build(BICYCLE), "speed", np.linspace(3, 7, 9))
    speeds = [crossing.value for crossing in locus.crossings]
    assert speeds == pytest.approx([4.292382536, 6.024262015], abs=1e-6)
    assert (locus.eigenvalues == 0).sum(axis=1).tolist() == [14] * 9
