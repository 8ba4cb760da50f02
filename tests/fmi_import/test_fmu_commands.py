"""An FMU in the place of a model: on the command line, and in configs."""

import csv
import math
import shutil
import signal
import time

import psutil
import pytest
from probe_fmus import TROUBLES, probe

from om2rt import Error


@pytest.fixture(autouse=True)
def fmus(tmp_path):
    for version in (2, 3):
        (tmp_path / f"p{version}.fmu").symlink_to(probe(version))


def last_row(path):
    return {name: float(text) for name, text in list(csv.DictReader(path.open()))[-1].items()}


def test_info_and_simulate_need_neither_omc_nor_a_compiler(cli, monkeypatch):
    shutil.copy(probe(3), cli.folder / "new.fmu")
    for name in ("OM2RT_OMC", "OM2RT_CC", "CC", "PATH"):
        monkeypatch.setenv(name, str(cli.folder / "nothing"))
    info = cli("info", "new.fmu", "--json").json
    assert (info["fmu"]["version"], info["fmu"]["interface"]) == (3, "me")
    assert info["states"] == ["h", "v", "z", "q[1]", "q[2]"]
    assert "FMI 3, co-simulation" in cli("info", "new.fmu", "--interface", "cs").out
    values = ("n=3", "w={1,1,3}", "u=500 mV", "gear=high", "h=90cm")
    cli(
        "simulate", "new.fmu", *(f"--set={value}" for value in values), "--stop", 0.2, "-o", "r.csv"
    )
    row = last_row(cli.folder / "r.csv")
    expected = [math.exp(-0.6), 0.5, 200, 0.9 - 9.81 * 0.02]
    assert [row[name] for name in ("q[3]", "y", "echo", "h")] == pytest.approx(expected, rel=1e-4)


def test_compare_and_advise(cli):
    common = ("--solvers", "euler,rk4", "--set", "u=1", "--stop", 0.4, "--json")
    euler, rk4 = cli("compare", "p2.fmu", *common).json["solvers"]
    assert 1e-4 < euler["error"] < 1e-2 and rk4["error"] < 1e-7
    advice = cli("advise", "p2.fmu", "--step", "10ms", *common).json
    assert advice["external_functions"] == ["the FMU probe"]
    assert "rk4" in str(advice["recommended"])
    assert "is sound" in cli("check", "p2.fmu").out


def test_in_cosimulation_compare_and_advise_judge_the_step(cli):
    """A ramp that is held over steps of h lags by h/2, and the reference by a hundredth of that."""
    (cli.folder / "ramp.csv").write_text("time,u\n0,0\n1,1\n")
    common = ("p2.fmu", "--interface", "cs", "--input", "ramp.csv", "--record", "z", "--stop", 1)
    found = cli("compare", *common, "--step", "10ms", "--json").json
    (run,) = found["solvers"]
    assert (run["solver"], found["reference"]["step"]) == ("fmu", 1e-4)
    assert run["error"] == pytest.approx(0.99 * 0.005 * (math.e - 1), rel=0.01)
    advice = cli("advise", *common, "--step", "0.5", "--json").json
    assert advice["solvers"][0]["verdict"] == "inaccurate"
    assert (advice["recommended"]["solver"], advice["recommended"]["step"]) == ("fmu", 0.1)


def test_run_takes_an_fmu_and_a_build_gives_its_sample_config(cli):
    cli("build", "p2.fmu", "--interface", "cs", "--set", "gain=2", "-o", "built")
    assert (
        '<slider signal="Probe.u" min="-5" max="5"' in (cli.folder / "built/Probe.xml").read_text()
    )
    for target in (["built/Probe.xml"], ["p3.fmu", "--isolate", "--set", "gain=2"]):
        cli("run", *target, "--headless", "--fast", "--set", "u=1", "-o", "r.csv")
        row = last_row(cli.folder / "r.csv")
        assert (row["time"], row["Probe.y"], row["Probe.bounces"]) == (1, 2, 2)


def test_an_fmu_for_one_size_of_step_runs_at_its_own(cli):
    fmu = probe(2, interfaces=["cs"], canHandleVariableCommunicationStepSize=False)
    assert "in 100 steps of 10 ms" in cli("run", fmu, "--headless", "--fast").out


def test_the_options_of_fmus_are_refused_elsewhere(cli, bench):
    assert "is no FMU" in cli("info", "Lag.mo", "--isolate", status=1).err
    assert "cannot be frozen" in cli("build", "p2.fmu", "--freeze", status=1).err
    assert "one argument too many" in cli("info", "p2.fmu", "Probe", status=1).err
    assert "Did you mean p" in cli("info", "p4.fmu", status=1).err
    assert "attributes of each" in cli("run", bench.config(""), "--isolate", status=1).err


def test_a_crash_is_a_message_and_the_earlier_result_stays(cli):
    (cli.folder / "r.csv").write_text("earlier")
    crash = ("--isolate", "--set", f"trouble={TROUBLES['crash']}", "--set", "troubleAt=0.5")
    assert "crashed" in cli("simulate", "p2.fmu", *crash, "-o", "r.csv", status=1).err
    assert (cli.folder / "r.csv").read_text() == "earlier"
    assert "crashed" in cli("run", "p2.fmu", *crash, "--headless", "--fast", status=1).err


def start_hanging(cli):
    hang = ("--isolate", "--set", f"trouble={TROUBLES['hang']}", "--set", "troubleAt=0")
    process, deadline = cli.start("simulate", "p2.fmu", *hang), time.monotonic() + 60
    while time.monotonic() < deadline:
        time.sleep(0.05)
        for child in psutil.Process(process.pid).children():
            if any(mapped.path.endswith("probe.so") for mapped in child.memory_maps()):
                return process, child
    process.kill()
    raise AssertionError(process.communicate())


def test_an_isolated_fmu_that_hangs_yields_to_ctrl_c_and_never_outlives_om2rt(cli):
    (interrupted, first), (killed, _) = start_hanging(cli), start_hanging(cli)
    for process in (interrupted, first):  # as a terminal does
        process.send_signal(signal.SIGINT)
    killed.kill()
    for process in (interrupted, killed):
        assert "Traceback" not in process.communicate(timeout=30)[1]  # The child has the pipe too.
    assert interrupted.returncode > 0 and not first.is_running()


CHAIN = """
<model name="a" source="p2.fmu" solver="rosenbrock"><set name="u" value="1"/></model>
<model name="b" source="p3.fmu" interface="cs" isolate="true"><set name="gain" value="3"/></model>
<model name="lag" source="Lag.mo"/>
<connect from="b.y" to="lag.u"/><connect from="a.y" to="b.u"/><connect from="a.ticks" to="b.count"/>
"""


def test_fmus_and_models_share_a_rig_that_rewinds(bench):
    rig = bench.open(CHAIN)
    rig.advance(30)
    assert rig["lag.y"] == pytest.approx(3 * (1 - math.exp(-3)), rel=1e-5)
    assert rig["b.echo"] == 101
    saved = rig.snapshot()

    def future():
        rig.advance(40)
        return [rig[name] for name in ("a.h", "a.z", "b.h", "b.z", "b.echo", "lag.y")]

    expected = future()
    rig.write({"a.u": 0, "b.gain": 1})
    rig.rewind(saved)
    for name in "ab":
        rig.set_solver(name, "rk4")
    assert future() == pytest.approx(expected, rel=1e-5)
    rig.rewind(saved)
    assert future() == expected
    rig.reset()
    assert (rig["a.h"], rig["b.z"]) == (1, 0)


def test_a_rig_names_the_fmu_that_has_no_snapshots(bench):
    rig = bench.open(f'<model name="a" source="{probe(2, canGetAndSetFMUstate=False)}"/>')
    rig.advance(10)
    with pytest.raises(Error, match="Probe cannot get and set its state"):
        rig.snapshot()
    rig.set_solver("a", "rk2")
    rig.advance(10)
    assert rig["a.h"] == pytest.approx(1 - 9.81 * 0.02)


@pytest.mark.parametrize("version", [2, 3])
def test_feed_through_comes_from_the_model_structure(bench, version):
    def problems(output):
        model = f'<model name="a" source="p{version}.fmu"/>'
        return bench.problems(f'{model}<connect from="a.{output}" to="a.u"/>')

    assert not problems("z") and not problems("v")
    assert "algebraic loop" in problems("y")[0][1]
    assert "algebraic loop" in problems("spread")[0][1]  # of which the FMU says nothing
