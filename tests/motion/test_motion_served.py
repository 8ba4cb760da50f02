"""A platform as its users meet it: the command, the client, the page and the example receiver."""

import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import matplotlib.image
import numpy as np
import pytest
from motions import OFF, QUICK, REST, SHAKER, STOPPED, platform, shaken
from pages import labelled, press
from playwright.sync_api import expect
from rigs import EXAMPLES
from waiting import until

import om2rt
from om2rt._toolchain.tools import find_compiler

CLOCK = '<clock priority="0" lock-memory="false"/>'
# It leans back and stays so, for as long as it is on.
LEANING = QUICK | {"specificForce": [4, 0, 9.81], "returnFrequency": 5}
LEANING |= {"tiltRate": 1, "tiltAcceleration": 10}


def test_the_client_is_refused_and_an_interrupt_ends_at_rest(bench, serve, listen):
    listener = listen()
    body = f'{CLOCK}<model name="lag" source="Lag.mo"/>{platform(port=listener.port, **LEANING)}'
    config = bench.config(body)
    server = serve(config)
    with om2rt.connect(server.url) as rig:
        saved = rig.snapshot()
        rig.set_motion("p", "on")
        rig._ask("edit", action="set", arguments={"module": "lag", "name": "k", "value": "2"})
        for refused in (
            rig.reset,
            lambda: rig.restore(saved),
            lambda: rig.set_solver("lag", "euler"),
            lambda: rig.set_speed(None),
            lambda: rig.update({"lag.y": 1}),
            lambda: rig._ask("edit", action="save", arguments={}),
        ):
            with pytest.raises(om2rt.Error, match="is refused: the motion platform p is on"):
                refused()
        assert 'name="k"' not in config.read_text()
        for name in ("port", " address"):
            with pytest.raises(om2rt.Error, match="The page cannot change where"):
                rig._ask("edit", action="set", arguments={"module": "p", "name": name, "value": ""})

        def reload():
            try:
                return rig._ask("reload") or "done"
            except om2rt.Error as error:
                return str(error)

        bench.config(body + '<set name="lag.k" value="3"/>')
        until(lambda: "Running a new version is refused" in reload())
        rig.set_motion("p", "stop")
        until(lambda: listener.has(STOPPED) and rig["p.state"] == STOPPED)
        listener.check()
        assert reload() == "done" and rig["lag.k"] == 3  # The offer has been kept,
        until(lambda: rig["p.state"] == STOPPED)  # and so has the stop.
        rig.set_motion("p", "clear")
        rig.set_motion("p", "on")
        until(listener.is_away)
    server.process.send_signal(signal.SIGINT)
    until(lambda: not listener.is_away())
    server.end()  # A second signal does not cut the return short.
    listener.forget(np.flatnonzero(listener.packets["counter"] == 0)[-1])
    assert listener.states()[-3:] == [2, 3, OFF]
    listener.check()


def test_the_receiver_goes_to_rest_when_the_host_is_killed(serve):
    script = [sys.executable, "-I", EXAMPLES / "motion/receiver.py", "--port=0", "--trace"]
    words = ["--timeout=2", "--return-time=0.5"]
    with subprocess.Popen([*script, *words], stdout=subprocess.PIPE, text=True) as receiver:
        try:
            port = receiver.stdout.readline().split()[-1]
            values = {"port": port, "rampTime": 0.1, "timeout": 60, "period": 0.01}
            sets = [f"--set=platform.{name}={value}" for name, value in values.items()]
            server = serve(EXAMPLES / "motion/platform.xml", *sets)
            assert receiver.stdout.readline() == "following: the host is at rest\n"
            with om2rt.connect(server.url) as rig:
                rig.set_motion("platform", "on")

            def moves(ends):
                found = []
                while (line := receiver.stdout.readline())[0].isdigit():
                    found.append(np.array(line.split()[1:], dtype=float) - REST)
                    if ends(found[-1]):
                        break
                return np.array(found), line

            before, _ = moves(lambda legs: abs(legs).max() > 0.03)
            server.process.kill()
            server.process.communicate()
            assert server.process.returncode == -signal.SIGKILL
            more, said = moves(lambda legs: False)
            assert said == "returning: no packet for 2 s\n"
            back, said = moves(lambda legs: False)
            assert said == "waiting: at rest\n"
        finally:
            receiver.kill()
    last = [*before, *more][-1]
    x = np.arange(1, 51)[:, None] / 50
    assert abs(last).max() > 0.001
    assert back == pytest.approx(last * (1 - 10 * x**3 + 15 * x**4 - 6 * x**5), abs=3e-7)


def test_the_page_enables_shows_and_stops_a_platform_beside_a_machine(page, bench, serve):
    machine = """<scene ground="none">
        <frame position="20*time, 0, 0"><box size="4 2 1" color="#00d000"/>
        <camera name="Chase" kind="follow"/></frame></scene><dashboard/>"""
    page.set_viewport_size({"width": 560, "height": 540})
    # A paused rig has few frames to draw.
    server = serve(bench.config(platform(**LEANING) + machine), "--fast", "--paused")
    page.goto(server.url)
    state, view = labelled(page, "Motion"), labelled(page, "3D view")
    expect(state).to_have_text("off")
    press(page, "3D")

    def seat():
        """Return how far to the right its red is, in pixels."""
        expect(view).to_have_attribute("aria-busy", "false")
        image = matplotlib.image.imread(io.BytesIO(page.screenshot(clip=view.bounding_box())))
        red, green, blue = np.moveaxis(image[..., :3], 2, 0)
        assert (green > 0.15 + 1.4 * np.maximum(red, blue)).mean() > 0.02  # the machine
        columns = ((red > 0.15 + 1.4 * green) & (abs(green - blue) < 0.05)).nonzero()[1]
        assert len(columns) > 20
        return columns.mean()

    def advance(button, first, then):
        press(page, button)
        expect(state).to_have_text(first)
        with om2rt.connect(server.url) as rig:
            rig.advance(3)
        expect(state).to_have_text(then)

    upright = seat()
    advance("Enable motion", "ramping in", "on")  # The machine is now 60 m further.
    until(lambda: seat() < upright - 2)
    press(page, "Panel")
    press(page, "Reset")
    expect(page.get_by_role("alert")).to_contain_text("A reset is refused: the motion platform p")
    press(page, "Dismiss")
    advance("Stop motion", "returning", "stopped")
    expect(labelled(page, "Motion of p")).to_contain_text("A stop was given.")
    expect(page.get_by_role("button", name="Enable motion")).to_be_disabled()
    advance("Clear the stop", "off", "off")
    advance("Enable motion", "ramping in", "on")
    advance("Switch off", "returning", "off")


RUNNER = """
import ctypes, sys
from pathlib import Path
from motions import Listener, OFF, ON, STOPPED
from om2rt._rig import loading, plan
from rigs import Driver
from waiting import until
count = ctypes.c_long.in_dll(ctypes.CDLL(sys.argv[1]), "allocations")
listener = Listener()
request = plan.Request(Path(sys.argv[2]), settings={"p.port": str(listener.port)})
with Driver(loading.load(request), 1) as rig:
    rig.run()
    rig.write({"p.enable": True})
    until(listener.is_away)
    rig.write({"p_car.fault": 1})
    until(lambda: listener.has(STOPPED))
    print(count.value)
ctypes.CDLL(None).prctl(15, b"om2rt test")
bytearray(10**6)
print(count.value)
"""


def test_neither_of_its_threads_allocates(bench):
    counter, here = bench.folder / "count.so", Path(__file__).parent
    source = SHAKER.with_name("count_in_threads.c")
    subprocess.run([*find_compiler(), "-shared", "-fPIC", source, "-o", counter], check=True)
    bench.plan(CLOCK + shaken(**QUICK))
    environment = {"LD_PRELOAD": str(counter), "PYTHONPATH": f"{here}:{here.parent}"}
    command = [sys.executable, "-c", RUNNER, counter, bench.folder / "rig.xml"]
    out = subprocess.check_output(command, env=os.environ | environment, text=True)
    in_steps, when_it_should_count = map(int, out.split())
    assert in_steps == 0 < when_it_should_count
