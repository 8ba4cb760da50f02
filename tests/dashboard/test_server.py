"""The client, the server's guard, and its stream."""

import http.client
import json
import math
import socket
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import om2rt
from om2rt._dashboard.guard import Guard
from om2rt._dashboard.history import CAPACITY, Cursor, History

PAIR = '<model name="a" source="Lag.mo"/><model name="k" source="Kinds.mo"/>'


def get(server, path="/", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    return response, response.read()


def test_a_client_drives_a_paused_rig_step_for_step(bench, serve, cli):
    bench.config(PAIR, 'step="1ms"')
    server = serve("rig.xml", "--paused", "--fast", "--report", "r.json")
    with om2rt.connect(server.url) as rig:
        rig.update({"a.u": "2 V", "k.a": np.array([1, 2]), "k.gear": "drive", "k.on": np.True_})
        assert (list(rig["k.b"]), rig["k.code"], rig["k.on"], rig.time) == ([2, 4], 30, True, 0)
        half = rig.wait_until("a.y", above=1, timeout="1s")
        assert half == rig.time == pytest.approx(math.ceil(100 * math.log(2)) / 1000)
        saved = rig.snapshot()
        rig.advance("30ms")
        assert rig["a.y"] == pytest.approx(2 * (1 - math.exp(-1)))
        with pytest.raises(om2rt.Error, match=r"a\.y was not at least 3 within 0\.5 s\. At 0\.6 s"):
            rig.wait_until("a.y", above=3, timeout=0.5)
        rig.restore(saved)
        rig.set_solver("a", "dassl")
        assert rig.wait_until("k.on", equals=True, timeout=0) == rig.time == half
        rig.reset({"a.y0": 4})
        assert rig.wait_until("a.square", above=8.9, below=9.1, timeout=1) == pytest.approx(0.068)
        rig.stop()
    cli.finish(server.process, 0)
    assert json.loads((bench.folder / "r.json").read_text())["state"] == "ended"


def test_a_client_is_told_what_is_wrong(bench, serve):
    bench.config(PAIR)
    server = serve("rig.xml")
    with om2rt.connect(f"localhost:{server.port}") as rig:
        for call, words in [
            (lambda: rig["a.yy"], "Did you mean y"),
            (lambda: rig.update({"k.gear": 4}), "from 1 to 3"),
            (lambda: rig.update({"a.u": math.inf}), "finite numbers"),
            (lambda: rig.update([1]), "must map names"),
            (lambda: rig.advance(0.015), "whole number of the rig's steps"),
            (lambda: rig.set_solver("a", "rk5"), "Did you mean"),
            (lambda: rig.set_speed(-1), "positive"),
            (lambda: rig.restore(3), "no snapshot 3"),
            (lambda: rig.wait_until("a.y", timeout=1), "`equals`, or else"),
        ]:
            with pytest.raises(om2rt.Error, match=words):
                call()
        rig["a.limit"] = 0.5
        rig["a.u"] = 1
        with pytest.raises(om2rt.Error, match=r"The run was over.*module a has failed"):
            rig.wait_until("a.y", above=0.9, timeout=60)
        assert "over the limit" in server.end(1).err
        with pytest.raises(om2rt.Error, match="connection to the rig has ended"):
            rig.start()
    with pytest.raises(om2rt.Error, match="No rig answers"):
        om2rt.connect(server.url, timeout=0)


def test_other_sites_and_other_names_are_kept_out(serve):
    server = serve("Lag.mo")
    response, page = get(server)
    assert response.status == 200 and b"<title>om2rt" in page
    assert "default-src 'self'" in response.getheader("Content-Security-Policy")
    assert get(server, Host=f"rig.example:{server.port}")[0].status == 403
    assert get(server, "/recording.csv", Origin="http://rig.example")[0].status == 403
    assert get(server, "/../_core.pyi")[0].status == 404
    for origin in ("http://rig.example", "http://127.0.0.1:1", "null"):
        with (
            pytest.raises(InvalidStatus),
            connect(f"ws://127.0.0.1:{server.port}/socket", origin=origin, proxy=None),
        ):
            pass


def test_beyond_loopback_everything_needs_the_token(serve):
    server = serve("Lag.mo", "--listen", "0.0.0.0")
    token, local = server.url.partition("?token=")[2], f"127.0.0.1:{server.port}"
    assert len(token) >= 20
    for path in ("/", "/recording.csv", "/?token=wrong"):
        assert get(server, path)[0].status == 401
    response, _ = get(server, f"/?token={token}")
    cookie = response.getheader("Set-Cookie")
    assert response.status == 303 and "HttpOnly" in cookie
    assert get(server, Cookie=cookie.partition(";")[0])[0].status == 200
    with pytest.raises(om2rt.Error, match="refuses the connection"):
        om2rt.connect(local)
    with om2rt.connect(f"http://{local}/?token={token}") as rig:
        assert rig["k"] == 1


def test_which_hosts_the_guard_knows():
    local, wide = (Guard(None, address, 1, None) for address in ("127.0.0.1", "0.0.0.0"))
    names = [
        "localhost:1",
        "[::1]:1",
        "192.0.2.7:1",
        socket.gethostname(),
        "localhost.example",
        "[",
    ]
    assert [wide._knows(name) for name in names] == [True, True, True, True, False, False]
    assert [local._knows(name) for name in names[:3]] == [True, True, False]


def test_a_port_that_is_taken_is_refused_before_any_file_is_touched(bench, serve, cli):
    earlier = bench.write("r.csv", "earlier")
    ran = cli("run", "Lag.mo", "--port", serve("Lag.mo").port, "-o", "r.csv", status=1)
    assert "Choose another with --port" in ran.err and earlier.read_text() == "earlier"


def test_a_frozen_viewer_and_nonsense_hold_nobody_up(serve):
    server = serve("Lag.mo", "--fast")
    address = f"ws://127.0.0.1:{server.port}/socket"
    small = socket.socket()
    small.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    small.connect(("127.0.0.1", server.port))
    with (
        connect(address, sock=small, max_queue=1, max_size=None, close_timeout=0) as frozen,
        connect(address, proxy=None) as odd,
    ):
        names = [f"Lag.{name}" for name in ("y", "u", "k", "gap", "square", "T")]
        for shown in [names, []] * 10 + [names]:  # Each change brings the whole history.
            frozen.send(json.dumps({"id": 1, "op": "watch", "arguments": {"names": shown}}))
        for text in (
            "",
            "[]",
            '{"id": 1}',
            '{"id":1,"op":"_rig","arguments":{}}',
            b"\0",
            '{"id":1,"op":"speed","arguments":{"value":"x"}}',
        ):
            odd.send(text)
            assert "error" in json.loads(odd.recv(60))
        with om2rt.connect(server.url) as rig:
            for value in range(1, 30):
                rig["u"] = value
                rig.wait_until("y", above=value - 1e-6, timeout=1e6)


def test_the_recording_can_be_downloaded_and_replayed(bench, serve, cli):
    server = serve("Lag.mo", "--paused")
    with om2rt.connect(server.url) as rig:
        rig["u"] = 1
        rig.advance(0.1)
    header, *rows = get(server, "/recording.csv")[1].decode().splitlines()
    last = dict(zip(header.split(","), map(float, rows[-1].split(",")), strict=True))
    assert last["Lag.y"] == pytest.approx(1 - math.exp(-0.99))
    bench.write("r.om2rec", get(server, "/recording.om2rec")[1])
    assert "same bits in all 100 rows" in cli("replay", "r.om2rec").out


@given(
    st.lists(st.tuples(st.integers(-20_000, 0), st.integers(1, 9000), st.booleans()), max_size=8)
)
def test_a_viewer_ends_with_the_servers_rows_however_seldom_it_is_served(steps):
    history, now = History(), 0
    history._columns["y"] = np.zeros((3, CAPACITY))
    cursor, truth, copy = Cursor(history), [], {}
    for number, (back, count, is_served) in enumerate([*steps, (0, 1, True)]):
        now = max(0, now + back)
        times = now + np.arange(count)
        history.append(np.column_stack([times, times, times, np.full(count, number)]))
        if truth and now < truth[-1][0]:
            truth = [row for row in truth if row[0] < now]
        truth += [(t, number) for t in times.tolist()]
        now += count
        for frame in cursor.frames(["y"]) if is_served else ():
            (size,) = struct.unpack_from("<I", frame)
            header = json.loads(frame[4 : 4 + size])
            numbers = np.frombuffer(frame, offset=4 + size).reshape(
                1 + 3 * len(header["names"]), -1
            )
            copy |= dict(enumerate(zip(numbers[0], numbers[-1], strict=True), header["first"]))
    rows = [copy[row] for row in range(header["tail"], header["head"])]
    assert rows == truth[-len(rows) :]
