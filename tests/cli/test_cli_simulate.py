"""`build`, `info` and `simulate` on a lag, whose response is k u (1 - exp(-t/T))."""

import io
import math
import os
import re
import signal
import subprocess
import sys
from xml.etree import ElementTree

import DyMat
import numpy as np
import pytest

from om2rt._toolchain.omc import find_omc
from om2rt._toolchain.session import Session, quote


def columns(text):
    names = text.partition("\n")[0].split(",")
    table = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1, ndmin=2)
    return dict(zip(names, table.T, strict=True))


def lag(time, k=2, T=0.5):
    return pytest.approx(k * (1 - np.exp(-time / T)), abs=1e-5)


def test_info(cli, rig):
    text = cli("info", rig).out
    assert text.startswith("Rig: A lag, with a value of each kind\n")
    assert re.search(r"^  k +2 +1 +>= 0 +Gain$", text, re.MULTILINE)
    document = cli("info", rig, "--json").json
    assert (document["inputs"], document["states"]) == (["u"], ["y"])
    assert set(document["outputs"]) == {"y", "total", "angle", "level"}
    assert document["experiment"] == {"start": 0, "stop": 2, "interval": 0.01, "tolerance": 1e-8}
    (supply,) = (v for v in document["variables"] if v["name"] == "u")
    assert (supply["unit"], supply["start"], supply["description"]) == ("V", 1, "Supply")


def test_without_a_file_the_final_values_are_shown(cli, rig):
    text = cli("simulate", rig).out
    assert float(re.search(r"^  y +(\S+) +V +Response$", text, re.MULTILINE)[1]) == lag(2)
    assert os.listdir(cli.folder) == []


def test_csv_has_the_rows_of_the_experiment_and_both_sides_of_an_event(cli, rig):
    cli("simulate", rig, "-o", "r.csv")
    result = columns((cli.folder / "r.csv").read_text())
    time = result["time"]
    assert next(iter(result)) == "time" and len(time) == 201 + 2
    assert result["y"] == lag(time)
    assert np.array_equal(result["minus"], -result["y"])
    assert np.array_equal(result["low"], 1 - result["high"])
    assert set(result["k"]) == {2}
    (row,) = np.flatnonzero(np.diff(result["high"]))
    assert time[row] == time[row + 1] == pytest.approx(0.5 * math.log(2), abs=1e-6)


def test_dymat_and_the_reader_of_omedit_read_a_mat_file(cli, rig):
    cli("simulate", rig, "-o", "r.mat")
    path = cli.folder / "r.mat"
    mat = DyMat.DyMatFile(str(path))
    assert -mat["minus"] == lag(mat.abscissa("y", True))
    assert mat.description("y") == "Response [V]"
    session = Session(find_omc())
    try:
        names = ("y", "minus", "low", "high", "T", "weights[2]")
        values = [float(session.call(f"val({name}, 1.0, {quote(path)})").value) for name in names]
    finally:
        session.close()
    y = 2 * (1 - math.exp(-2))
    assert values == pytest.approx([y, -y, 0, 1, 0.5, 1], abs=1e-5)


def test_settings_times_and_patterns(cli, rig):
    sets = ("k=3", "T=250ms", "speed=60rpm", "flip=true", "weights={2,5}", "u=2", "mode=3")
    ran = cli(
        *("simulate", rig, "--solver", "rk4", "--step", "1ms", "--start", "-500ms", "--stop", "1"),
        *(
            "--interval",
            "0.25",
            "--record",
            "y",
            "--record",
            "?o*al",
            "--record",
            "*le*",
            "-o",
            "-",
        ),
        *(word for setting in sets for word in ("--set", setting)),
    )
    result = columns(ran.out)
    time = result["time"]
    assert set(result) == {"time", "y", "total", "angle", "level"}
    assert {-0.5, -0.25, 0, 0.25, 0.5, 0.75, 1} <= set(time) and len(time) == 7 + 2
    assert result["y"] == lag(time + 0.5, k=6, T=0.25)
    assert result["total"] == pytest.approx(-7 * time)
    assert result["angle"] == pytest.approx(2 * math.pi * time)
    assert result["level"] == pytest.approx(3 * time)


def test_a_source_is_built_anew_for_what_a_module_cannot_take(cli, rig):
    sets = ("--set", "n=3", "--set", "weights=1,2,4", "--set", "mode=Mode.high")
    result = columns(cli("simulate", rig, *sets, "-o", "-").out)
    assert (result["total"][-1], result["level"][-1]) == (14, 6)


def test_a_module_without_the_optimiser_gives_the_same(cli, rig):
    for name, words in (("plain", ("--without", "all")), ("tuned", ())):
        cli("build", rig, "-o", name, *words)
    plain, tuned = ((cli.folder / name / "src/step.c").read_text() for name in ("plain", "tuned"))
    assert plain != tuned
    result = columns(cli("simulate", "plain", "-o", "-").out)
    assert result["y"] == lag(result["time"], k=2, T=0.5)


def test_a_frozen_module_takes_only_what_was_kept(cli, rig):
    built = cli("build", rig, "-o", "my module", "--freeze", "--keep", "k", "--set", "T=0.25")
    assert "1 tunable parameter" in built.out
    result = columns(cli("simulate", "my module", "--set", "k=5", "-o", "-").out)
    assert result["y"] == lag(result["time"], k=5, T=0.25)
    for setting in ("T=1", "weights={1,2,3}"):
        assert "build it with --set" in cli("simulate", "my module", "--set", setting, status=1).err
    assert "built module already" in cli("build", "my module", status=1).err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--set", "sped=1"), "Did you mean speed?"),
        (("--set", "k=fast"), "k is a Real"),
        (("--set", "T=2kg"), "T is in s"),
        (("--set", "total=1"), "total cannot be set"),
        (("--record", "angel"), "Did you mean angle"),
    ],
)
def test_wrong_names_and_values(cli, rig, words, message):
    assert message in cli("simulate", rig, *words, status=1).err


def test_input_from_a_spreadsheet(cli, rig):
    sheet = "Test 7\r\n\r\nTime [ms];u [mV]\r\n0;0\r\n2000;2000,5\r\n;\r\n"
    (cli.folder / "u.csv").write_text(sheet, encoding="utf-16")
    result = columns(cli("simulate", rig, "--input", "u.csv", "-o", "-").out)
    time = result["time"]
    assert result["y"] == pytest.approx(2.0005 * (time - 0.5 * (1 - np.exp(-2 * time))), abs=1e-5)


def test_a_plot_has_names_and_units(cli, rig):
    cli("simulate", rig, "--record", "y", "--record", "angle", "--plot", "p.svg")
    texts = set(ElementTree.parse(cli.folder / "p.svg").getroot().itertext())
    assert {"Rig", "y [V]", "angle [rad]", "time [s]"} <= texts


def test_terminate_is_a_normal_end(cli, rig):
    ran = cli("simulate", rig, "--set", "finish=0.755", "-o", "-")
    assert "Enough" in ran.err
    assert columns(ran.out)["time"][-1] == pytest.approx(0.755)


def test_a_failed_run_keeps_its_rows_beside_the_earlier_file(cli, rig):
    (cli.folder / "r.csv").write_text("earlier")
    ran = cli("simulate", rig, "--set", "limit=1.5", "-o", "r.csv", status=1)
    assert "y is over the limit" in ran.err and "r.partial.csv" in ran.err
    assert (cli.folder / "r.csv").read_text() == "earlier"
    result = columns((cli.folder / "r.partial.csv").read_text())
    assert result["time"][-1] == pytest.approx(0.5 * math.log(4), abs=0.011)


def test_a_long_run_shows_progress_and_ctrl_c_keeps_its_rows(cli, rig):
    process = cli.start(
        *("simulate", rig, "--solver", "euler", "--step", "1us", "--stop", "10000"),
        *("--interval", "0.1", "-o", "r.csv"),
    )
    assert any(re.match(r"Simulating: \S+ of 10000 s", line) for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert "Interrupted at" in cli.finish(process, 1).err
    result = columns((cli.folder / "r.csv").read_text())
    assert 0 < result["time"][-1] < 10000
    assert result["y"] == lag(result["time"])


def test_a_reader_may_leave_early(cli, rig):
    process = cli.start("simulate", rig, "--interval", "0.1ms", "-o", "-")
    assert process.stdout.readline().startswith("time,")
    process.stdout.close()
    assert "Error" not in process.stderr.read()
    assert process.wait() == 0


def test_a_cached_run_imports_nothing_heavy(cli, rig):
    cli("info", rig)
    line = [sys.executable, "-X", "importtime", "-m", "om2rt", "simulate", rig, "-o", "r.csv"]
    log = subprocess.run(line, cwd=cli.folder, capture_output=True, text=True, check=True).stderr
    imported = set(re.findall(r"\| +(\w+)", log))
    assert "numpy" in imported
    assert not imported & {"matplotlib", "scipy", "pint", "jinja2", "pycparser", "OMPython", "zmq"}
