"""The poses that `om2rt run` and `om2rt view` serve, and their meshes."""

import contextlib
import json
import math
import urllib.error
import urllib.request

import numpy as np
import pytest
from rigs import free_ports
from scenes import stl
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import om2rt
from om2rt._scene import playing


@contextlib.contextmanager
def feed(server):
    with connect(f"ws://127.0.0.1:{server.port}/scene", proxy=None) as socket:

        def ask(**request):
            socket.send(json.dumps(request))
            return json.loads(socket.recv(60))

        yield ask


def get(server, path, **headers):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(f"http://127.0.0.1:{server.port}{path}", headers=headers)
    try:
        with opener.open(request) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, b""


def angle(scene, pose, name="arm.bar"):
    """Return the angle of the arm, from the matrix of its bar."""
    by = next(frame["by"] for frame in scene["frames"] if frame["name"].endswith(name))
    return math.atan2(*(pose["values"][int(by[place])] for place in (3, 0)))


def played(stage, time):
    return angle(stage.current()[1].describe(), stage.pose({"time": time}))


def test_poses_follow_the_rig_and_leave_its_bits_alone(bench, cli, serve, swing):
    config = bench.config(f'<model name="m" source="{swing.path}"/>', 'step="1ms" stop="1"')
    cli("run", config, "--headless", "--fast", "-o", "alone.csv", "--record", "*")
    server = serve(config, "--paused", "-o", "seen.csv", "--record", "*")
    with feed(server) as ask, om2rt.connect(server.url) as rig:
        scene, times = ask()["scene"], [0.0]
        rig.start()
        while times[-1] < 1:
            answer = ask()
            times.append(answer["pose"]["time"])
            assert "scene" not in answer
            assert angle(scene, answer["pose"]) == pytest.approx(times[-1], abs=1e-9)
    server.end()
    assert len(set(times)) > 3
    assert (bench.folder / "seen.csv").read_bytes() == (bench.folder / "alone.csv").read_bytes()


@pytest.mark.parametrize("command", ["run", "view"])
def test_only_the_scenes_meshes_are_served_and_only_behind_the_guard(bench, serve, command):
    bench.write("part.stl", stl())
    bench.write("other.stl", b"private")
    body = (
        '<source name="s" shape="sine"/><scene><mesh file="part.stl" position="s.y 0 0"/></scene>'
    )
    token = "a-token-for-the-test"
    server = serve(bench.config(body, 'stop="1"'), command=command, OM2RT_TOKEN=token)
    own = {"Authorization": f"Bearer {token}"}
    assert get(server, "/meshes/0/part.stl", **own) == (200, stl())
    assert get(server, "/meshes/0/other.stl", **own) == (200, stl())
    for path in ("/meshes/1/other.stl", "/meshes/0/..%2Fother.stl", "/other.stl"):
        assert get(server, path, **own)[0] == 404
    assert get(server, "/meshes/0/part.stl")[0] == 401
    assert get(server, "/meshes/0/part.stl", **own, Origin="http://example.test")[0] == 403
    with pytest.raises(InvalidStatus), feed(server):
        pass


@pytest.mark.parametrize("suffix", [".csv", ".mat"])
def test_a_default_result_is_enough_to_play(swing, tmp_path, suffix):
    path = tmp_path / f"result{suffix}"
    swing.simulate(parameters={"arm.l": 2}, inputs={"w": -0.5}).save(path)
    # Only the arrow's own, protected variables tell where it is.
    with pytest.warns(UserWarning, match=r"lacks arm\.pull\.r\[1\] and 1 more.* are hidden"):
        stage = playing.from_file(swing, path, {})
    assert np.isnan(stage.pose({})["values"]).sum() == 2
    assert [played(stage, t) for t in (-1, 1.001, 9)] == pytest.approx([0, -0.5005, -1.5], abs=1e-5)
    ball = next(s for s in stage.current()[1].describe()["shapes"] if s["name"] == "arm.ball")
    offset = stage.current()[1].describe()["frames"][ball["frame"]]["position"][0]
    assert stage.pose({})["values"][int(offset)] == pytest.approx(1.85)

    swing.simulate(record="phi").save(path)
    with pytest.raises(om2rt.Error, match=r"lacks arm\..* --record '\*'"):
        playing.from_file(swing, path, {})
    path.write_bytes(path.read_bytes()[:8])
    with pytest.raises(om2rt.Error, match=r"result\."):
        playing.from_file(swing, path, {})


def test_a_recording_plays_on_through_a_reset(bench, swing):
    body = f'<model name="m" source="{swing.path}"/>'
    with bench.open(f'{body}<recorder file="r.om2rec"><signal name="m.w"/></recorder>') as rig:
        rig.advance(100)
        rig.reset()
        rig.write({"m.w": -2})
        rig.advance(50)
    stage = playing.from_recording(bench.folder / "r.om2rec", print, print)
    stop = stage.current()[2]["stop"]
    assert stop == pytest.approx(1.5, abs=0.011)
    assert np.array([played(stage, t) for t in (0.9, stop - 0.25)]) == pytest.approx([0.9, -0.5])
    assert stage.pose({"time": stop - 0.25})["time"] == pytest.approx(0.25)


def test_view_runs_a_config_without_touching_its_recordings(bench, serve, swing):
    kept = bench.write("kept.csv", "earlier")
    config = bench.config(f'<model name="m" source="{swing.path}"/><recorder file="kept.csv"/>')
    with feed(serve(config, "--stop", 2, "--set", "m.w=0.25", command="view")) as ask:
        answer = ask(time=1.2)
        assert angle(answer["scene"], answer["pose"]) == pytest.approx(0.3)
        assert "does not understand" in ask(time="soon")["error"]
    assert kept.read_text() == "earlier"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["r.csv"], 2, "view MODEL --result r.csv"),
        (["rig.xml"], 1, "Give it --stop"),
        (["rig.xml", "--result", "r.csv"], 2, "--result has no effect on a config"),
        (["udp.xml", "--stop", "1"], 1, "out talks to the outside"),
        (["none.om2rec"], 1, "There is no file"),
    ],
)
def test_view_says_what_it_needs(bench, cli, words, status, message):
    scene = '<scene><box size="1"/></scene>'
    bench.write("r.csv", "time,x\n0,1\n")
    bench.config(f'<source name="s" shape="sine"/>{scene}')
    sender = f'<udp-out name="out" port="{free_ports()[0]}"><field name="x"/></udp-out>'
    bench.config(sender + scene, name="udp.xml")
    assert message in cli("view", *words, "--headless", "--port", 0, status=status).err
