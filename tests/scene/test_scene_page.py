"""The 3D view, in Chromium. The tests look at where the colours are."""

import base64
import io
import time

import matplotlib.image
import numpy as np
import pytest
from pages import enter, labelled, press
from playwright.sync_api import expect
from scenes import CORNERS, EXAMPLES, FACES, FOUR_BAR, obj, stl

import om2rt

RED, GREEN, BLUE = range(3)


@pytest.fixture
def page(page):
    page.set_viewport_size({"width": 640, "height": 440})  # Without a GPU each pixel costs time.
    return page


def picture(page):
    view = labelled(page, "3D view")
    expect(view).to_have_attribute("aria-busy", "false")
    shot = page.screenshot(clip=view.bounding_box(), style=".cameras { opacity: 0 }")
    return matplotlib.image.imread(io.BytesIO(shot))[..., :3]


def spot(image, channel):
    """Return the middle of one strong colour, rightward and upward from 0 to 1, and its share."""
    is_own = image[..., channel] > 0.15 + 1.4 * np.delete(image, channel, axis=2).max(axis=2)
    rows, columns = is_own.nonzero()
    if not len(rows):
        return np.array([np.nan, np.nan, 0])
    return np.array(
        [columns.mean() / image.shape[1], 1 - rows.mean() / image.shape[0], is_own.mean()]
    )


def seen(page, channel, condition=lambda x, y, share: share > 0):
    """Wait until a colour's spot meets a condition, and return it."""
    deadline = time.monotonic() + 60
    while not condition(*(found := spot(picture(page), channel))):
        assert time.monotonic() < deadline, found
    return found


def test_a_coordinate_moves_and_the_scene_changes(page, bench, serve):
    page.goto(serve(bench.write("bars.py", FOUR_BAR), command="view").url)
    crank, rocker = seen(page, RED), seen(page, GREEN)
    page.mouse.click(200, 400)  # which holds the camera still
    labelled(page, "drive.q").fill("180")
    seen(page, RED, lambda x, y, share: x < crank[0] - 0.1)
    seen(page, GREEN, lambda x, y, share: x < rocker[0] - 0.1)
    # By the law of cosines, in the triangle of the rod, the rocker and the way to the crank's pin.
    expected = 180 - np.degrees(np.arccos((4**2 + 2**2 - 3**2) / (2 * 4 * 2)))
    expect(labelled(page, "Value of rock.q")).to_have_value(f"{expected:.5g}")

    enter(page, "Value of rock.q", "0")
    expect(page.get_by_role("alert")).to_contain_text("rock.q goes no further")
    press(page, "Reset")
    seen(page, RED, lambda x, y, share: abs(x - crank[0]) < 0.01)
    area = labelled(page, "3D view").bounding_box()
    page.mouse.dblclick(rocker[0] * area["width"], area["y"] + (1 - rocker[1]) * area["height"])
    expect(page.get_by_role("button", name="Follow")).to_have_attribute("aria-pressed", "true")


def test_a_live_rig_shows_in_two_windows_with_their_own_cameras(page, bench, serve):
    config = bench.config("""
        <source name="x" shape="constant"/>
        <scene ground="0">
          <frame position="x.y 0 0.5">
            <box size="1" color="1 0 0"/>
            <camera name="Cab" kind="eye" position="0 0 1" look="9 0 0"/>
          </frame>
          <sphere position="6 0 1" diameter="2" color="0 1 0"/>
          <camera name="Side" kind="orbit" position="2 -12 3" look="2 0 0"/>
        </scene>
        <dashboard><view camera="Side" height="250"/>
          <key press="d" signal="x.value" value="3"/></dashboard>""")
    page.goto(serve(config).url)
    before = seen(page, RED)
    assert before[0] < 0.45
    press(page, "Cab")
    with page.expect_popup() as opening:
        press(page, "Open in a window")
    cab = opening.value
    cab.set_viewport_size({"width": 400, "height": 300})
    press(page, "Side")
    ahead = seen(cab, GREEN)
    assert ahead[0] == pytest.approx(0.5, abs=0.02)

    cab.keyboard.press("d")
    seen(cab, GREEN, lambda x, y, share: share > 3 * ahead[2])
    seen(page, RED, lambda x, y, share: x > 0.52)
    press(page, "Follow")
    seen(page, RED, lambda x, y, share: abs(x - 0.5) < 0.03 and share > 2 * before[2])


def test_a_rig_without_shapes_loads_no_3d_code(page, serve):
    sizes = []
    page.on("response", lambda response: sizes.append(int(response.headers["content-length"])))
    page.goto(serve("Lag.mo", "--paused").url)
    expect(page.get_by_role("slider")).to_be_visible()
    assert not page.get_by_role("button", name="3D").count()
    assert not page.evaluate("'__THREE__' in window") and sum(sizes) < 450_000


def test_meshes_of_each_kind_are_drawn_and_a_broken_one_is_named(page, bench, serve):
    faces = [[CORNERS[i] for i in face] for face in FACES]
    bench.write("a.stl", stl())
    bench.write("b.obj", obj("mtllib b.mtl\nusemtl paint\n"))
    bench.write("b.mtl", "newmtl paint\nKd 0 1 0\n")
    codes = (
        "".join(
            f"{10 * k + n}\n{x}\n" for n, corner in enumerate(face) for k, x in enumerate(corner, 1)
        )
        for face in faces
    )
    bench.write("c #1.dxf", "".join(f"0\n3DFACE\n62\n5\n{each}" for each in codes) + "0\nEOF\n")
    bench.write("cut.stl", b"\0" * 80 + stl()[80:-30])
    config = bench.config("""<source name="s" shape="constant"/>
        <scene><mesh file="a.stl" color="1 0 0" scale="-1 1 1"/>
          <mesh file="b.obj" position="1 0 0"/>
          <mesh file="c #1.dxf" position="3 0 0"/><mesh file="cut.stl"/></scene>""")
    page.goto(serve(config, "--stop", 1, command="view").url)
    expect(page.get_by_role("alert")).to_contain_text("cut.stl cannot be shown: it is cut short")
    red, green, blue = (seen(page, channel)[0] for channel in (RED, GREEN, BLUE))
    assert red < green < blue


def test_a_result_plays_and_is_saved_as_a_video(page, serve, swing, browser):
    page.set_viewport_size({"width": 540, "height": 350})
    page.goto(serve(swing.path, "--stop", 3.14, command="view").url)
    start = seen(page, RED)
    enter(page, "Value of the time", "1.57")
    top = seen(page, RED, lambda x, y, share: y > start[1] + 0.1)
    assert top[0] < start[0] - 0.05
    labelled(page, "Speed").select_option("10")
    press(page, "Play")
    expect(labelled(page, "Value of the time")).to_have_value("3.140")
    end = seen(page, RED, lambda x, y, share: x < top[0] - 0.05)
    labelled(page, "Time").fill("0")
    seen(page, RED, lambda x, y, share: abs(x - start[0]) < 0.01)

    with page.expect_download() as saving:
        press(page, "Save video")
    assert saving.value.suggested_filename in ("Swing.mp4", "Swing.webm")
    data = base64.b64encode(saving.value.path().read_bytes()).decode()
    with browser.new_page() as player:
        duration, *frames = player.evaluate(
            """async (data) => {
              const video = document.createElement("video");
              video.src = URL.createObjectURL(await (await fetch(`data:;base64,${data}`)).blob());
              await new Promise((...ends) => { [video.onloadeddata, video.onerror] = ends; });
              const canvas = document.createElement("canvas");
              [canvas.width, canvas.height] = [video.videoWidth, video.videoHeight];
              const found = [video.duration];
              for (const time of [0.01, video.duration - 0.01]) {
                await new Promise((done) => { video.onseeked = done; video.currentTime = time; });
                canvas.getContext("2d").drawImage(video, 0, 0);
                found.push(canvas.toDataURL().split(",")[1]);
              }
              return found;
            }""",
            data,
        )
    assert duration == pytest.approx(11 / 30, abs=0.04)
    for frame, expected in zip(frames, (start, end), strict=True):
        image = matplotlib.image.imread(io.BytesIO(base64.b64decode(frame)))[..., :3]
        assert spot(image, RED)[:2] == pytest.approx(expected[:2], abs=0.02)


def test_the_example_is_driven_with_the_keyboard(page, serve):
    page.set_viewport_size({"width": 330, "height": 200})
    server = serve(EXAMPLES / "scene" / "drive.xml", "--paused")
    page.goto(f"{server.url}?camera=Follow")
    car, other = seen(page, BLUE), seen(page, RED)
    with om2rt.connect(server.url) as rig:
        page.keyboard.down("ArrowUp")
        deadline = time.monotonic() + 60
        while rig["own.car.demand"] < 15:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        rig.advance(1)
    # The camera keeps with the car, which has gained on the other.
    seen(page, RED, lambda x, y, share: x < other[0] - 0.02)
    assert seen(page, BLUE) == pytest.approx(car, abs=0.02)
