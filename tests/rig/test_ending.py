"""However a run ends, the outside gets its safe values and the files are whole."""

import signal
import socket
import struct

import pytest

import om2rt

HANGS = """
#include <unistd.h>
#include "om2rt/module.h"
static om2rt_status step(om2rt_module_data *d) {
  while (d->time > 0.01) pause();
  return OM2RT_OK;
}
static const om2rt_module_type type = {OM2RT_MODULE_VERSION, sizeof type, .step = step};
const om2rt_module_type *om2rt_module_entry(void) { return &type; }
"""
WAITS = """
import pathlib, time
class Valve:
    def step(self, now, step): pass
    def stop(self):
        here = pathlib.Path(__file__).parent
        (here / "stopping").touch()
        while not (here / "go").exists(): time.sleep(0.01)
        if (here / "fail").exists(): raise OSError("It did not close")
"""


@pytest.fixture
def valve(bench, cli):
    """Start a rig that sends 5, whose safe value is 0. Return it and a wait for a value."""
    with socket.socket(type=socket.SOCK_DGRAM) as peer:
        peer.bind(("127.0.0.1", 0))
        peer.settimeout(60)

        def start(more):
            bench.config(
                f'<udp-out name="o" port="{peer.getsockname()[1]}"><field name="v" start="5"/>'
                f'</udp-out><safe signal="o.v" value="0"/>{more}'
            )
            return cli.start("run", "rig.xml", "--headless", "-o", "r.om2rec")

        def until(value, count=1):
            while count:
                count -= struct.unpack("d", peer.recv(8)) == (value,)

        yield start, until


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_it_in_order_and_more_do_no_harm(bench, cli, valve, number):
    bench.write("valve.py", WAITS)
    previous = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # in case the tests run under nohup
    process = valve[0]('<python-module name="p" source="valve.py"/>')
    signal.signal(signal.SIGHUP, previous)
    valve[1](5, 5)
    process.send_signal(number)
    valve[1](0)  # before the Python module has stopped
    process.send_signal(signal.SIGINT)
    process.terminate()
    bench.write("go", "")
    cli.finish(process, 0)
    recording = om2rt.read_recording(bench.folder / "r.om2rec")
    assert recording.complete and len(recording.time) > 5


def test_a_stop_that_fails_is_reported(bench, cli):
    for name, text in (("valve.py", WAITS), ("go", ""), ("fail", "")):
        bench.write(name, text)
    bench.config('<python-module name="p" source="valve.py"/>')
    said = cli("run", "rig.xml", "--headless", "--fast", "--stop=1", status=1).err
    assert "p has not stopped well" in said and "It did not close" in said


@pytest.mark.parametrize("policy", ["stop", "catch-up"])
def test_a_module_that_hangs_on_its_thread_does_not_hold_back_the_safe_values(
    bench, cli, valve, policy
):
    bench.write("hangs.c", HANGS)
    module = '<c-module name="h" source="hangs.c" step="50ms" thread="t"/>'
    process = valve[0](f'<clock on-overrun="{policy}" overruns="100"/>{module}')
    valve[1](5, 10)
    if policy != "stop":
        process.terminate()
    valve[1](0)
    said = cli.finish(process, 1).err
    assert ("h is late with its step" if policy == "stop" else "h does not return") in said


def test_a_second_run_leaves_a_recording_that_is_being_written(bench, cli, valve):
    process = valve[0]("")
    valve[1](5, 3)
    ran = cli("run", "rig.xml", "--headless", "--fast", "--stop=0", "-o", "r.om2rec", status=1)
    assert "another run is recording to it" in ran.err
    process.terminate()
    cli.finish(process, 0)
    assert len(om2rt.read_recording(bench.folder / "r.om2rec").time) > 3
