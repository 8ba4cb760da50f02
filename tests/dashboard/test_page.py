"""The page, in Chromium."""

import io
import math
import re

import matplotlib.image
import numpy as np
import pytest
from pages import enter, labelled, press
from playwright.sync_api import expect
from rigs import MODELS

import om2rt

BLUE = np.array([0x16, 0x68, 0xDC]) / 255  # the first curve, in the light theme


def shows(page, name, text):
    expect(labelled(page, name).first).to_have_text(re.compile(f"^{re.escape(text)}"))


def curve(page, name):
    """Return the height of a plot's curve in each column of pixels that has it."""
    plot = page.locator("figure", has=labelled(page, name)).locator(".u-over")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    picture = matplotlib.image.imread(io.BytesIO(plot.screenshot()))[::-1, :, :3]
    is_curve = np.abs(picture - BLUE).max(axis=2) < 0.3
    return np.array([column.nonzero()[0].mean() for column in is_curve.T if column.any()]) / len(
        picture
    )


def test_a_slider_moves_and_the_plot_responds(page, serve):
    server = serve("Lag.mo", "--paused", "--fast", "--set", "T=1")
    page.goto(server.url)
    with om2rt.connect(server.url) as rig:
        rig.advance(5)
        shows(page, "Time", "5.000")
        shows(page, "Lag.y", "0")
        assert np.ptp(curve(page, "Lag.y")) < 0.02

        box = labelled(page, "u").bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, middle := box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] + 20, middle, steps=8)
        page.mouse.up()
        shows(page, "Lag.gap", "5.0000")
        rig.advance(5)
    shows(page, "Lag.y", f"{5 * (1 - math.exp(-5)):.4f}")
    heights = curve(page, "Lag.y")
    expected = -np.expm1(-np.maximum(np.linspace(-5, 5, len(heights)), 0))
    assert np.ptp(heights) > 0.8 and np.corrcoef(heights, expected)[0, 1] > 0.999

    plot = page.locator("figure", has=labelled(page, "Lag.y"))
    box = plot.locator(".u-over").bounding_box()
    page.mouse.move(box["x"] + 0.1 * box["width"], middle := box["y"] + 50)
    shows(page, "Lag.y", "0")  # under the cursor
    page.mouse.down()
    page.mouse.move(box["x"] + 0.4 * box["width"], middle, steps=4)
    page.mouse.up()
    page.mouse.move(0, 0)
    assert np.ptp(curve(page, "Lag.y")) < 0.02
    press(page, "Follow")
    assert np.ptp(curve(page, "Lag.y")) > 0.8


def test_tuning_and_plotting_any_variable_while_it_runs(page, serve):
    page.goto(serve("Lag.mo", "--set", "u=2").url)
    shows(page, "Lag.y", "2.0000")
    press(page, "Variables")
    labelled(page, "Find a variable").fill("gain")
    enter(page, "Set Lag.k", "1,5")
    shows(page, "Lag.y", "3.0000")
    labelled(page, "Find a variable").fill("square resp")
    press(page, "Plot Lag.square")
    shows(page, "Lag.square", "9.0000")
    labelled(page, "Find a variable").fill("limit")
    enter(page, "Set Lag.limit", "1")
    expect(page.get_by_role("alert")).to_contain_text("y is over the limit")
    shows(page, "State", "running")
    for figure in ("Step time", "Lateness", "Overruns"):
        expect(labelled(page, figure)).to_have_text(re.compile("^[0-9]"))
        expect(labelled(page, figure)).to_be_in_viewport()


def test_swapping_the_solver_stepping_and_rewinding(page, serve):
    page.goto(serve("Lag.mo", "--paused", "--set", "u=1", "--step", "50ms").url)
    press(page, "Take a snapshot")
    press(page, "Step")
    shows(page, "Lag.y", f"{0.5 - 0.5**2 / 2 + 0.5**3 / 6 - 0.5**4 / 24:.5f}")
    labelled(page, "Rewind").select_option("1")
    shows(page, "Time", "0.00")
    press(page, "Variables")
    labelled(page, "Solver of Lag").select_option("euler")
    expect(labelled(page, "Solver of Lag")).to_have_value("euler")
    press(page, "Step")
    shows(page, "Lag.y", "0.50000")

    labelled(page, "Speed").select_option("10")
    press(page, "Start")
    shows(page, "Lag.y", "1.0000")
    press(page, "Pause")
    shows(page, "State", "paused")
    press(page, "Download")
    with page.expect_download() as download:
        page.get_by_text("As CSV").click()
    assert "\n0.05,1,0.5,0.5\n" in download.value.path().read_text()
    page.keyboard.press("Escape")
    press(page, "Reset")
    shows(page, "Time", "0.00")


def test_wiring_and_saving_a_config_of_two_modules(page, serve, bench, cli):
    config = bench.config(
        '\n  <!-- Keep this remark. -->\n  <model name="plant" source="Lag.mo"/>\n', 'step="10ms"'
    )
    page.goto(serve("rig.xml").url)
    press(page, "Diagram")
    labelled(page, "Add a module").select_option("Gain.mo")
    page.locator(".module", has_text="Gain").click()
    enter(page, "Value of gain.k in the config", "0.5")
    enter(page, "Value of gain.u in the config", "6")

    def wire(source, target):
        ends = [page.locator(f'[data-handleid="{name}"]') for name in (source, target)]
        page.wait_for_timeout(600)  # for the view to fit
        ends[0].drag_to(ends[1])

    wire("gain.y", "plant.u")
    expect(page.locator(".react-flow__edge")).to_have_count(1)
    wire("plant.gap", "gain.u")
    expect(page.get_by_role("alert")).to_contain_text("algebraic loop")
    expect(page.get_by_role("button", name="Save and run")).to_be_disabled()
    press(page, "Undo")
    expect(page.locator(".react-flow__edge")).to_have_count(1)
    press(page, "A slider for gain.k")
    expect(labelled(page, "A slider for gain.k")).to_have_attribute("aria-pressed", "true")
    assert "gain" not in config.read_text()
    press(page, "Save and run")
    shows(page, "Draft", "rig.xml is saved")
    shows(page, "plant.y", "3.0000")  # live, in the diagram

    text = config.read_text()
    assert (
        "\n  <!-- Keep this remark. -->\n" in text
        and '<connect from="gain.y" to="plant.u"/>' in text
    )
    assert "2 modules and 1 wire" in cli("check", config).out
    press(page, "Panel")
    enter(page, "Value of gain.k", "0.25")
    shows(page, "plant.y", "1.5000")


def test_the_page_survives_a_restart_of_the_server(page, serve):
    server = serve("Lag.mo", "--set", "u=1")
    page.goto(server.url)
    press(page, "Variables")
    press(page, "Plot Lag.square")
    shows(page, "Lag.square", "1.0000")
    server.process.kill()
    server.process.communicate()
    shows(page, "State", "offline")
    serve("Lag.mo", "--set", "u=2", port=server.port)
    shows(page, "Lag.square", "4.0000")
    enter(page, "Value of u", "-3")
    shows(page, "Lag.square", "9.0000")


def test_a_saved_model_is_offered_and_keeps_the_settings(page, serve, bench):
    source = bench.write("Own.mo", MODELS["Lag"])
    page.goto(serve("Own.mo").url)
    enter(page, "Value of u", "2")
    shows(page, "Lag.y", "2.0000")
    source.write_text(MODELS["Lag"].replace("= gap;", "= gapp;"))
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"Own\.mo:13.*gapp", re.DOTALL))
    source.write_text(MODELS["Lag"].replace("k * u - y", "4 * k * u - y"))
    press(page, "Run the new version")
    shows(page, "Lag.y", "8.0000")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_each_kind_of_widget_and_keys_and_a_gamepad(page, serve, bench):
    bench.config(
        """<model name="k" source="Kinds.mo"/><dashboard>
        <switch signal="k.on" label="&lt;b>Main&lt;/b>"/>
        <list signal="k.gear"/><list signal="k.count"/>
        <readout signal="k.code"/><readout signal="k.edges"/><gauge signal="k.p" unit="bar"/>
        <readout signal="k.T" unit="degC" decimals="1"/><xy x="k.a[1]" y="k.b[1]"/>
        <key press="w" signal="k.T" unit="degC" value="80" rest="20"/>
        <axis number="1" signal="k.p" unit="bar" min="0" max="2" deadband="0"/></dashboard>"""
    )
    page.add_init_script(
        "window.axes = [0, 0]; navigator.getGamepads = () => [{connected: true, axes, buttons: []}]"
    )
    page.goto(serve("rig.xml").url)
    labelled(page, "<b>Main</b>").click()
    shows(page, "edges", "1")
    page.keyboard.down("w")
    shows(page, "T", "80.0")
    page.keyboard.up("w")
    shows(page, "T", "20.0")
    page.evaluate("axes[1] = 0.5")
    expect(labelled(page, "p").locator(".reading")).to_have_text("1.5000")
    labelled(page, "gear").select_option(label="reverse")
    labelled(page, "count").select_option("4")
    shows(page, "code", "14")


@pytest.mark.parametrize("size", [(1366, 768), (768, 1024)], ids=["laptop", "tablet"])
def test_hundreds_of_plots_fit_and_can_be_searched(page, serve, bench, size):
    bench.write(
        "Rod.mo",
        "model Rod input Real u; Real x[300](start = 1:300, each fixed = true); "
        "equation der(x) = fill(u, 300); end Rod;",
    )
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto(serve("Rod.mo").url)
    labelled(page, "Filter the panel").fill("x[277]")
    shows(page, "Rod.x[277]", "277.00")
    assert page.evaluate(
        "[...document.querySelectorAll('html, main')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_the_fix_to_a_model_that_is_new_in_the_config_is_noticed(page, serve, bench):
    lag = '<model name="a" source="Lag.mo"/>'
    bench.config(lag)
    page.goto(serve("rig.xml").url)
    bench.write("New.mo", "model New output Real y = 2 + wrong; end New;")
    bench.config(lag + '<model name="n" source="New.mo"/>')
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    bench.write("New.mo", "model New output Real y = 2 + 0 * time; end New;")
    press(page, "Run the new version")
    shows(page, "n.y", "2.0000")
