"""OM2RT.Roads.Road: what the tyres feel of it, and what the page shows."""

import io
import json
import time
from pathlib import Path

import numpy as np
import pytest
from crg_files import bend, on_bend
from pages import labelled
from PIL import Image
from playwright.sync_api import expect
from pytest import approx
from websockets.sync.client import connect

import om2rt

HILL = "Survey of the hill\n\nx [m] \\ y [m];-10;0;10\n0;0;0;0,5\n20;1;2;3\n"


@pytest.fixture(scope="module")
def benches():
    return om2rt.build(Path(__file__).parent / "models" / "TyreBenches.mo")


def probe(sim, x, y):
    """Return the height, its two slopes and the friction."""
    sim["x"], sim["y"] = x, y
    normal = sim["probe.normal"]
    assert normal @ normal == approx(1)
    return [sim["probe.height"], *-normal[:2] / normal[2], sim["probe.friction"]]


def test_a_grade_and_patches(benches):
    sim = benches.instantiate(parameters={"road.grade": [0.1, -0.2], "road.grip": 0.9})
    assert probe(sim, 10, 1) == approx([0.8, 0.1, -0.2, 0.9])
    places = [(1010, 2), (1010, -2), (1010, 0), (1010, 0.025), (1055, 0.5), (1101, 2)]
    assert [probe(sim, *place)[3] for place in places] == approx([0.3, 0.9, 0.6, 0.45, 0.6, 0.9])


def test_maps_from_a_sheet_an_image_and_a_formula(benches, tmp_path):
    (tmp_path / "hill.csv").write_text(HILL)
    Image.fromarray(np.array([[255, 255], [0, 255]], np.uint8)).save(tmp_path / "grip.png")
    wet = {"source": tmp_path / "grip.png", "stretch": 10, "stretch2": 4, "shift": 5}
    tables = {
        "road.height": tmp_path / "hill.csv",
        "road.friction": wet | {"scale": 0.6, "offset": 0.4},
        "bowl": {"formula": "u1^2 + u1*u2", "range": "0:20:9", "range2": "-9:9:9"},
    }
    sim = benches.extend(tables=tables).instantiate()
    assert probe(sim, 10, 2) == approx([1.15, 0.105, 0.075, 0.4 + 0.6 * 0.75])
    assert probe(sim, 99, -99) == approx([1, 0, 0, 1])
    sim["road.height.data"], sim["road.height.method"] = "bowl", "spline"
    sim["road.height.scale"], sim["road.height.stretch"] = 0.01, 2
    assert probe(sim, 6, 2)[:3] == approx([0.15, 0.04, 0.03])


def test_the_normal_of_a_curved_road_and_a_snapshot(benches, tmp_path):
    (tmp_path / "bend.crg").write_bytes(bend())
    model = benches.extend(tables={"road.height": tmp_path / "bend.crg"})
    sim = model.instantiate(solver="rk2", step=1e-3, parameters={"cart.speed": 3})
    for angle, v in np.random.default_rng(2).uniform([0.1, -2.9], [2.4, 2.9], (40, 2)):
        x, y, h = (40 - v) * np.sin(angle), 40 - (40 - v) * np.cos(angle), 1e-6
        slopes = [(on_bend(x + a, y + b) - on_bend(x, y)) / h for a, b in ((h, 0), (0, h))]
        found = probe(sim, x, y)
        assert found[:3] == approx([on_bend(x, y), *slopes], abs=1e-3)
        own = [(probe(sim, x + a, y + b)[0] - found[0]) / h for a, b in ((h, 0), (0, h))]
        assert found[1:3] == approx(own, abs=1e-5)
    saved, ends = sim.snapshot(), []
    for _ in range(2):
        sim.restore(saved)
        sim.advance(1)
        ends.append(sim["cart.r"].tolist())
        probe(sim, 40, 40)
    x, y, z = ends[0]
    assert ends[0] == ends[1]
    assert z - on_bend(x, y) == approx(0.329, abs=0.003)


def test_a_wheel_rolls_down_a_grade(benches):
    sim = benches.instantiate(solver="rk4", step=1e-3, parameters={"road.grade": [-0.2, 0]})
    sim.advance(2)
    before = np.linalg.norm(sim["cart.v"])
    sim.advance(1)
    sine, cosine = np.array([0.2, 1]) / np.hypot(0.2, 1)
    radius = 0.344 - 275 * 9.81 * cosine / 158294.14
    expected = 9.81 * (sine - 0.012 * cosine) / (1 + 1.7 / 275 / radius**2)
    assert np.linalg.norm(sim["cart.v"]) - before == approx(expected, rel=1e-3)


def rig(benches, inside="", scene='<road of="m.road"/>'):
    return f'<model name="m" source="{benches.path}">{inside}</model><scene>{scene}</scene>'


def corners(scene):
    (shape,) = (each for each in scene["shapes"] if each["kind"] == "terrain")
    return np.reshape(shape["points"], (-1, 7))


def drawn(bench, config):
    with bench.open(config, 'step="1ms"') as running:
        binding = running.plan.scene
        values = np.array([running[name] for name in binding.signals], float)
    return corners(binding.describe(values))


def test_a_level_road_shows_only_its_patches(bench, benches):
    x, y, *_, opacity = drawn(bench, rig(benches)).T
    inside = (x > 1000) & (x < 1100) & (y > 0) & (y < 4)
    assert {*opacity[inside]} == {0.7, 0.4}
    assert not opacity[(x < 1000) | (y > 4)].any()


def test_the_scene_has_the_heights_of_a_curved_road(bench, benches):
    bench.write("bend.crg", bend())
    x, y, z, *_ = drawn(bench, rig(benches, '<lookup name="road.height" source="bend.crg"/>')).T
    off_the_start = x > 0.1
    assert z[off_the_start] == approx(on_bend(x, y)[off_the_start], abs=2e-3)
    assert np.hypot(x, y - 40).min() == approx(37, abs=0.01)


def test_a_large_map_is_thinned_and_keeps_its_ends(bench, benches):
    pixels = np.add.outer(np.arange(900), 50 * np.arange(1200)).astype(np.uint16)
    Image.fromarray(pixels).save(bench.folder / "land.png")
    table = '<lookup name="road.height" source="land.png" scale="65.535"/>'
    x, y, z, *_ = drawn(bench, rig(benches, table)).T
    assert 100_000 < len(x) < 135_000
    assert z == approx((899 - y.clip(0, 899) + 50 * x.clip(0, 1199)) / 1000, abs=1e-3)


@pytest.mark.parametrize(
    ("scene", "problem"),
    [
        ('<road of="m.raod"/>', "There is no OM2RT.Roads.Road named m.raod. Did you mean m.road?"),
        ("<road/>", "takes either points, or the road of a model"),
    ],
)
def test_a_wrong_road_is_refused(bench, benches, scene, problem):
    assert problem in bench.problems(rig(benches, scene=scene))[0][1]


def test_the_page_follows_a_change_of_the_road(bench, benches, serve, page):
    bench.write("hill.csv", HILL)
    shapes = '<road of="m.road"/><sphere position="0 0 4" diameter="1" color="red"/>'
    shapes += '<camera name="Above" kind="orbit" position="-9 0 14" look="6 0 0"/>'
    config = rig(benches, '<lookup name="hill" source="hill.csv"/>', shapes)
    server = serve(bench.config(config, 'step="1ms"'), "--paused")
    page.set_viewport_size({"width": 320, "height": 260})
    page.goto(f"{server.url}?camera=Above")

    def await_colour(channel):
        view, deadline = labelled(page, "3D view"), time.monotonic() + 60
        expect(view).to_have_attribute("aria-busy", "false")
        while True:
            shot = Image.open(io.BytesIO(page.screenshot(clip=view.bounding_box())))
            colour = np.median(np.asarray(shot.convert("RGB")), axis=(0, 1))
            if colour.argmax() == channel and np.ptp(colour) > 30:
                return
            assert time.monotonic() < deadline, colour

    with om2rt.connect(server.url) as live:
        live["m.road.height.data"] = "hill"
        await_colour(1)  # grass
        live["m.road.grip"] = 0.1
        await_colour(2)  # ice
    with connect(f"ws://127.0.0.1:{server.port}/scene", proxy=None) as socket:
        answers = [json.loads(socket.send("{}") or socket.recv(60)) for _ in range(2)]
    assert corners(answers[0]["scene"])[:, 2].max() == 3
    assert answers[1].keys() == {"pose"}


def test_the_example_follows_its_hills_and_its_ring():
    model = om2rt.build(Path(__file__).parents[2] / "examples" / "road" / "rough.xml")
    for data, top in (("road.height", 1.4), ("ring", 0.25)):
        run = model.simulate(stop=24, parameters={"road.height.data": data})
        assert run["load"].mean() == approx(275 * 9.81, rel=0.02)
        assert run["z"].max() > 0.327 + top
