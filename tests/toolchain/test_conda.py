"""Installing a toolchain with py-rattler, from a channel that the test makes."""

import hashlib
import io
import json
import subprocess
import sys
import tarfile

import pytest

import om2rt
from om2rt._toolchain import conda
from om2rt._toolchain.omc import find_omc

TOOL = conda.Bundle("tool-1", "the tool", ("tool ==1.0",))
CONTENT = b"the tool's file\n"


@pytest.fixture
def package(tmp_path, monkeypatch):
    """Make a channel with one package, and return that package's file."""
    folder = tmp_path / "channel" / "noarch"
    folder.mkdir(parents=True)
    record = {"name": "tool", "version": "1.0", "build": "0", "build_number": 0, "depends": []}
    record |= {"subdir": "noarch", "noarch": "generic"}
    paths = {"paths_version": 1, "paths": [{"_path": "share/tool", "path_type": "hardlink"}]}
    files = {
        "info/index.json": json.dumps(record).encode(),
        "info/paths.json": json.dumps(paths).encode(),
        "share/tool": CONTENT,
    }
    file = folder / "tool-1.0-0.tar.bz2"
    with tarfile.open(file, "w:bz2") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    record["sha256"] = hashlib.sha256(file.read_bytes()).hexdigest()
    (folder / "repodata.json").write_text(json.dumps({"packages": {file.name: record}}))
    monkeypatch.setenv("OM2RT_CHANNEL", folder.parent.as_uri())
    monkeypatch.setenv("OM2RT_CACHE", str(tmp_path / "a cache"))
    monkeypatch.setenv("OM2RT_OFFLINE", "0")
    return file


def test_it_is_installed_once_and_says_so(package):
    said = []
    prefix = conda.install(TOOL, said.append)
    assert (prefix / "share/tool").read_bytes() == CONTENT
    assert said[0].startswith("Installing the tool from file:")
    assert "Installed 1 of 1 packages" in said
    package.unlink()
    assert conda.install(TOOL, pytest.fail) == prefix


def test_of_two_at_once_only_one_installs(package):
    code = f"from om2rt._toolchain.conda import *; print(install({TOOL!r}, print))"
    both = [
        subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    outputs = [process.communicate(timeout=120)[0] for process in both]
    assert all(output.endswith(f"{TOOL.prefix}\n") for output in outputs)
    assert "".join(outputs).count("Installing the tool") == 1


def test_an_interrupted_installation_counts_for_nothing(package):
    def interrupt(line):
        if line.startswith("Installed 1 of"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        conda.install(TOOL, interrupt)
    assert not TOOL.prefix.exists()
    # This is what a power cut would leave.
    (TOOL.prefix / "share").mkdir(parents=True)
    (TOOL.prefix / "share/tool").write_bytes(CONTENT[:3])
    assert (conda.install(TOOL, print) / "share/tool").read_bytes() == CONTENT


def test_a_failure_gives_its_cause_and_the_other_way(package):
    package.unlink()
    with pytest.raises(om2rt.Error, match=r"(?s)Cannot install the tool.*tool-1.0-0.*Or buy one"):
        conda.install(TOOL, print, "Or buy one.")
    assert not TOOL.prefix.exists()


def test_offline_nothing_is_fetched(package, monkeypatch):
    monkeypatch.setenv("OM2RT_OFFLINE", "1")
    monkeypatch.setenv("OM2RT_OMC", "pinned")
    with pytest.raises(om2rt.Error, match=r"OpenModelica 1\.26\.3.*OM2RT_OFFLINE keeps it offline"):
        find_omc(pytest.fail)
    assert not conda.OMC.prefix.parent.exists()
