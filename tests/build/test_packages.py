"""`om2rt install`, through omc's real package manager and a local index."""

import functools
import http.server
import json
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest

import om2rt

USER = """\
model User
  parameter Real k = Pumps.k;
  annotation(uses(Pumps(version = "1.0.0")));
end User;
"""


def release(folder, name, version, body, **more):
    uses = ", ".join(f'{n}(version = "{v}")' for n, v in more.get("uses", {}).items())
    annotation = f'version = "{version}"' + (uses and f", uses({uses})")
    with zipfile.ZipFile(folder / f"{name}-{version}.zip", "w") as archive:
        for path in ("top/", f"top/{name}/"):
            archive.mkdir(path)
        text = f"package {name} {body} annotation({annotation}); end {name};"
        archive.writestr(f"top/{name}/package.mo", text)
        archive.writestr("top/README", "")
    return {version: {"zipfile": f"{name}-{version}.zip", "path": name, "version": version, **more}}


@pytest.fixture
def index(write):
    file = write("the index/index.json", "")
    uses = {"Units": "1.0.0"}
    versions = {
        "Units": release(file.parent, "Units", "1.0.0", "constant Real bar = 1e5;"),
        "Pumps": release(file.parent, "Pumps", "1.0.0", "constant Real k = Units.bar;", uses=uses)
        | release(file.parent, "Pumps", "2.0.0", "constant Real k = 2;", provides=["1.5.0"]),
    }
    file.write_text(json.dumps({"libs": {n: {"versions": v} for n, v in versions.items()}}))
    return file


def install(*words):
    command = [sys.executable, "-m", "om2rt", "install", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr and "bug in om2rt" not in done.stderr
    return done.returncode, done.stdout + done.stderr


def installed():
    return sorted(path.name for path in Path.home().glob(".openmodelica/libraries/*"))


def test_the_command_that_a_failed_build_gives_mends_it(
    write, generate, index, monkeypatch, each_omc
):
    write("User.mo", USER)
    with pytest.raises(om2rt.Error, match=r"`om2rt install Pumps 1\.0\.0`"):
        generate("User.mo")
    monkeypatch.setenv("OM2RT_INDEX", str(index))
    status, output = install("Pumps", "1.0.0")
    assert status == 0, output
    assert installed() == ["Pumps 1.0.0", "Units 1.0.0"]
    assert float(generate("User.mo").start["k"]) == 1e5
    assert "already" in install("Pumps", "1.0.0")[1]


@pytest.mark.parametrize("version", [(), ("1.5.0",)])
def test_the_latest_or_one_that_stands_in(index, version):
    assert install("Pumps", *version, "--index", index)[0] == 0
    assert installed() == ["Pumps 2.0.0"]


def test_an_index_on_a_server_is_used_unless_offline(index, monkeypatch):
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    handler = functools.partial(Handler, directory=index.parent)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}"
            assert "keeps it offline" in install("Units", "--index", f"{url}/index.json")[1]
            remote = index.with_name("remote.json")
            remote.write_text(index.read_text().replace('"Units-', f'"{url}/Units-'))
            assert "kept offline" in install("Units", "--index", remote)[1]
            assert asked == installed() == []
            monkeypatch.setenv("OM2RT_OFFLINE", "0")
            assert install("Units", "--index", f"{url}/index.json")[0] == 0
        finally:
            server.shutdown()
    assert asked == ["/index.json", "/Units-1.0.0.zip"]
    assert installed() == ["Units 1.0.0"]


def test_a_damaged_archive_installs_nothing(index):
    index.with_name("Pumps-1.0.0.zip").write_text("<html>Not found</html>")
    status, output = install("Pumps", "1.0.0", "--index", index)
    assert (status, installed()) == (1, [])
    assert "Nothing was installed" in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["Pump"], "Did you mean Pumps?"),
        (["Pumps", "3.0.0"], "Its versions of Pumps: 1.0.0, 2.0.0."),
        (["./Pumps"], "give it with -L"),
        (["Pumps", '1")'], "is not a version"),
        (["Pumps", "--index", "absent.json"], "absent.json: No such file"),
        (["Pumps", "--index", "the index/Units-1.0.0.zip"], "is not a package index"),
    ],
)
def test_refusals(index, monkeypatch, words, message):
    monkeypatch.setenv("OM2RT_INDEX", str(index))
    status, output = install(*words)
    assert status == 1
    assert message in output
