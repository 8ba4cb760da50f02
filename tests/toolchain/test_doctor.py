"""`om2rt doctor` and `om2rt install omc`."""

import json
import subprocess
import sys


def om2rt(*words):
    command = [sys.executable, "-m", "om2rt", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr
    return done


def checks(*words):
    done = om2rt("doctor", "--json", *words)
    document = json.loads(done.stdout)
    assert done.returncode == (not document["ok"])
    return document["ok"], {check["name"]: check for check in document["checks"]}


def test_a_sound_machine(tmp_path, monkeypatch, each_omc):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "Pumps.mo").write_text('package Pumps annotation(version = "2.1"); end Pumps;')
    ok, found = checks("-L", tmp_path)
    assert ok
    assert found["omc"]["found"].startswith(each_omc)
    assert f"Pumps 2.1 at {tmp_path}/Pumps.mo" in found["libraries"]["found"]
    assert "om2rt install Modelica" in found["libraries"]["advice"]


def test_each_fault_gets_its_own_advice(tmp_path, monkeypatch):
    monkeypatch.setenv("OM2RT_OMC", "pinned")
    monkeypatch.setenv("OM2RT_CFLAGS", "--no-such-flag")
    (tmp_path / "file").touch()
    monkeypatch.setenv("OM2RT_CACHE", str(tmp_path / "file" / "cache"))
    ok, found = checks()
    assert not ok
    assert {name for name in found if found[name]["status"] == "failed"} == {
        "omc",
        "CMake",
        "cache",
    }
    assert "om2rt install omc" in found["omc"]["advice"]
    assert "--no-such-flag" in found["CMake"]["advice"]
    assert "OM2RT_CACHE" in found["cache"]["advice"]


def test_a_bad_setting_is_reported_once(monkeypatch):
    monkeypatch.setenv("OM2RT_DRIVER", "carrier pigeon")
    done = om2rt("doctor")
    assert done.returncode == 1
    assert done.stdout.count("carrier pigeon") == 1
    assert "See to: settings." in done.stdout


def test_install_omc_uses_what_is_there(each_sundials):
    done = om2rt("install", "omc")
    assert done.returncode == 0
    assert f"SUNDIALS {each_sundials.version} is in {each_sundials.prefix}" in done.stdout
