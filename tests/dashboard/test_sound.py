"""The sound of a dashboard: its elements, and what Chromium plays."""

import numpy as np
import pytest
from pages import labelled, press
from playwright.sync_api import expect

import om2rt
from om2rt._dashboard import edits

UNITS = {"crank": "rpm", "car": "km/h", "pedal": "1", "slipLeft": "rad", "slipRight": "rad"}
SOURCES = "".join(
    f'<source name="{name}" shape="step" unit="{unit}"><set name="amplitude" value="0"/></source>'
    for name, unit in UNITS.items()
)
SOUNDS = """<dashboard>
  <engine-sound speed="crank.y" load="pedal.y" cylinders="6"/>
  <wind-sound speed="car.y"/>
  <tyre-sound speed="car.y" slip="slip*.y" onset="4" full="8" unit="deg"/>
</dashboard>"""

# Listens to whatever the page sends to the loudspeakers.
LISTENER = """
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (target, ...rest) {
  if (target instanceof AudioDestinationNode)
    connect.call(this, (window.ear = new AnalyserNode(this.context, { fftSize: 16384 })));
  return connect.call(this, target, ...rest);
};
window.listen = async () => {
  const until = ear.context.currentTime + 0.4;
  while (ear.context.currentTime < until) await new Promise((go) => setTimeout(go, 50));
  const samples = new Float32Array(ear.fftSize);
  ear.getFloatTimeDomainData(samples);
  return [ear.context.sampleRate, [...samples].join()];
};"""


def hear(page, suits):
    """Listen until `suits(pitch, level)`, which are the strongest frequency and the RMS."""
    for _ in range(40):
        rate, text = page.evaluate("listen()")
        samples = np.array(text.split(","), float)
        spectrum = np.abs(np.fft.rfft(samples * np.hanning(len(samples))))
        heard = spectrum.argmax() * rate / len(samples), np.sqrt(np.mean(samples**2))
        if suits(*heard):
            assert np.abs(samples).max() <= 1
            return heard[1]
    raise AssertionError(f"The page plays {heard[0]} Hz at a level of {heard[1]}.")


def test_the_page_plays_what_the_signals_say(page, bench, serve):
    bench.config(SOURCES + SOUNDS)
    server = serve("rig.xml")
    page.set_viewport_size({"width": 900, "height": 300})
    page.add_init_script(LISTENER)
    page.goto(server.url)
    expect(labelled(page, "Sound")).to_have_attribute("aria-pressed", "false")
    assert page.evaluate("window.ear") is None
    press(page, "Sound")
    page.wait_for_function("() => window.ear")

    def is_silent(_, level):
        return level < 1e-4

    with om2rt.connect(server.url) as rig:
        for rpm in (1800, 5000):  # Six cylinders fire three times in a revolution.
            rig["crank.offset"] = rpm
            coasting = hear(page, lambda pitch, _, rpm=rpm: abs(pitch - rpm / 20) < 4)
        rig["pedal.offset"] = 1
        pulling = hear(page, lambda _, level: level > 2 * coasting)
        labelled(page, "Volume").fill("0.35")
        hear(page, lambda _, level: 0.15 < level / pulling < 0.4)
        labelled(page, "Volume").fill("0.7")
        press(page, "Pause")
        hear(page, is_silent)
        press(page, "Start")

        rig["crank.offset"], rig["slipRight.offset"] = 0, -np.radians(8)
        hear(page, lambda pitch, level: 740 < pitch < 860 and level > 0.03)
        rig["slipRight.offset"] = np.radians(3)
        hear(page, is_silent)
        rig["car.offset"] = 50
        slow = hear(page, lambda _, level: level > 0.005)
        rig["car.offset"] = -150
        hear(page, lambda _, level: level > 3 * slow)

    page.reload()  # It stays on, but waits for the user.
    expect(labelled(page, "Sound")).to_have_attribute("aria-pressed", "false")
    page.keyboard.press("x")
    page.wait_for_function("() => window.ear")
    hear(page, lambda _, level: level > slow)
    server.process.terminate()
    server.process.communicate(timeout=60)
    hear(page, is_silent)
    press(page, "Sound")
    page.wait_for_function("() => ear.context.state === 'closed'")


@pytest.mark.parametrize(
    ("element", "words"),
    [
        ('<engine-sound speed="car.y"/>', "km/h, which cannot be converted to rad/s"),
        ('<wind-sound speed="crank.y"/>', "rpm, which cannot be converted to m/s"),
        ('<wind-sound speed="car.z"/>', "car has no variable z"),
        ('<wind-sound speed="car.y" volume="50"/>', "volume must be from 0 to 4"),
        ('<engine-sound speed="crank.y" roughness="-1"/>', "roughness must be from 0 to 1"),
        ('<engine-sound speed="crank.y" cylinders="0"/>', "cylinders"),
        ('<tyre-sound speed="car.y" slip="slip*.y" onset="4"/>', "onset must be less than full"),
        ('<tyre-sound speed="car.y" slip="slip*.y" unit="bar"/>', "cannot be converted to bar"),
        ('<tyre-sound speed="car.y" slip="skid*"/>', "No signal matches"),
        ('<tyre-sound speed="car.y" slip="*.y"/>', "cannot be converted to rpm"),
    ],
)
def test_a_wrong_sound_is_reported(bench, element, words):
    ((_, problem),) = bench.problems(f"{SOURCES}<dashboard>{element}</dashboard>")
    assert words in problem


def test_the_sounds_of_an_included_config_follow_its_modules(bench):
    bench.config(SOURCES + SOUNDS, name="inner.xml")
    engine, wind, tyres = bench.plan('<include name="a" file="inner.xml"/>').panel["sounds"]
    assert engine["signals"][0]["scale"] == pytest.approx(np.pi / 30)
    assert wind["signals"][0]["scale"] == pytest.approx(1 / 3.6)
    assert [s["name"] for s in tyres["signals"]] == ["a.car.y", "a.slipLeft.y", "a.slipRight.y"]


def test_the_editor_removes_a_sound_with_its_module():
    text = edits.edited(f"<rig>{SOURCES}{SOUNDS}</rig>", lambda r: edits.remove_module(r, "car"))
    assert [element.tag for element in edits.parse(text).find("dashboard")] == ["engine-sound"]
