"""The omc driver, in both of its modes, run by an ordinary user."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from waiting import until

import om2rt
from om2rt._toolchain.omc import find_omc
from om2rt._toolchain.session import Session, quote

PLANT = """\
model Plant
  parameter Integer n = 1;
  Real x[n](each start = 1, each fixed = true);
  parameter Real unset(start = 2);
equation
  der(x) = -unset * x;
end Plant;
model Broken
  Real y = missing;
end Broken;
"""
DRIVERS = pytest.mark.parametrize("driver", ["ompython", "script"])


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


@pytest.fixture(scope="module")
def public():
    """Return a folder that every user can enter, unlike pytest's own."""
    with tempfile.TemporaryDirectory(prefix="om2rt-public-") as name:
        os.chmod(name, 0o755)
        yield Path(name)


def reachable_omc(public):
    """Return the omc in use, or a copy if it lies in root's private folders."""
    home = find_omc().home
    if os.geteuid() or all(path.stat().st_mode & 1 for path in (home, *home.parents)):
        return home
    copy = public / home.name
    if not copy.exists():
        skip = shutil.ignore_patterns("*.a", "python*", "qt*")
        shutil.copytree(home / "lib", copy / "lib", True, skip, link_or_copy)
        (copy / "bin").mkdir()
        link_or_copy(home / "bin/omc", copy / "bin/omc")
    return copy


class Stage:
    """A folder in which ordinary_user.py runs, and the processes that come of it."""

    def __init__(self, public):
        self.public = public
        self.folder = Path(tempfile.mkdtemp(dir=public))
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        for folder in (self.folder, self.temporary):
            folder.chmod(0o777)
        (self.folder / "Plant.mo").write_text(PLANT)

    def start(self, scene, driver, **variables):
        variables |= {
            "OM2RT_OMC": str(reachable_omc(self.public)),
            "OM2RT_DRIVER": driver,
            "HOME": str(self.folder),
            "TMPDIR": str(self.temporary),
            "STAGE": str(self.folder),
        }
        return subprocess.Popen(
            [sys.executable, Path(__file__).with_name("ordinary_user.py"), scene],
            cwd=self.folder,
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def hanging(self, driver):
        python = self.start("hang", driver)
        until(lambda: (self.folder / "hanging").exists() or python.poll() is not None)
        assert python.poll() is None, python.stdout.read()
        return python

    def processes(self):
        everyone = psutil.process_iter(["environ"], ad_value={})
        return [p for p in everyone if (p.info["environ"] or {}).get("STAGE") == str(self.folder)]

    def assert_clean(self):
        until(lambda: not self.processes())
        assert list(self.temporary.iterdir()) == []


@pytest.fixture
def stage(public):
    stage = Stage(public)
    yield stage
    for process in stage.processes():
        with contextlib.suppress(psutil.Error):
            process.kill()


@DRIVERS
def test_a_model_is_translated_with_its_warnings_and_errors(stage, driver, each_omc):
    output = stage.start("translate", driver).communicate(timeout=120)[0]
    assert f"through OMPython: {driver == 'ompython'}" in output
    assert 'name = "x[3]"' in (stage.folder / "out/M_init.xml").read_text()
    assert f"{stage.folder}/Plant.mo:4:3: warning: Parameter unset has no value" in output
    assert f"{stage.folder}/Plant.mo:9:3: error: Variable missing not found" in output
    assert repr(['é "\\\n']) in output
    stage.assert_clean()


@DRIVERS
def test_the_watchdog_stops_an_omc_that_hangs(stage, driver):
    output = stage.start("hang", driver, OM2RT_TIMEOUT="1").communicate(timeout=120)[0]
    assert "did not answer within 1 s" in output
    assert "alive: False" in output
    stage.assert_clean()


@DRIVERS
def test_the_death_of_omc_is_noticed(stage, driver):
    python = stage.hanging(driver)
    (omc,) = [p for p in psutil.Process(python.pid).children() if p.name() == "omc"]
    omc.kill()
    assert (
        "omc stopped (Killed). It may have run out of memory" in python.communicate(timeout=60)[0]
    )
    stage.assert_clean()


@DRIVERS
def test_ctrl_c_ends_omc(stage, driver):
    python = stage.hanging(driver)
    python.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt() alive: False" in python.communicate(timeout=60)[0]
    stage.assert_clean()


@DRIVERS
def test_omc_and_its_children_end_when_python_is_killed(stage, driver):
    python = stage.hanging(driver)
    assert "omc" in [process.name() for process in stage.processes()]
    python.kill()
    python.communicate()
    until(lambda: not stage.processes())


@pytest.fixture(scope="module")
def session():
    session = Session(find_omc())
    yield session
    session.close()


@settings(max_examples=40)
@given(st.text(st.sampled_from("\"\\\n\t\r$`;)(%'ab é€😀"), max_size=12))
def test_text_stays_text(session, text):
    assert session.call(f'writeFile("text", {quote(text)})').ok
    assert (session.folder / "text").read_bytes() == text.encode()
    assert session.call(quote(text)).strings() == [text]


def test_a_closed_session_refuses_commands():
    session = Session(find_omc())
    session.close()
    with pytest.raises(om2rt.Error, match="has ended"):
        session.call("getVersion()")
