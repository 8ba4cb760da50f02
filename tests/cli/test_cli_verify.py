"""`verify` on a small library, whose references are the exact solutions."""

import os
import re
import shutil
import signal
from xml.etree import ElementTree

import numpy as np
import psutil
import pytest

PACKAGE = """
package Lib
  partial model Base
    parameter Real k = 1;
    Real x(unit = "m", start = 1, fixed = true);
  equation
    der(x) = -k * x;
  end Base;
  package Good
    model Decay
      extends Base;
      annotation(experiment(StopTime = 1));
    end Decay;
  end Good;
  package Bad
    model Drifts
      extends Base(k = 1.1);
    end Drifts;
    model Unbalanced
      extends Base;
      Real y;
    end Unbalanced;
    model Asserts
      extends Base;
    equation
      assert(x > 0.5, "x < 0.5 & falling");
    end Asserts;
  end Bad;
end Lib;
"""
DECAY = "Lib.Good.Decay"


def store(folder, name, stop=2, signal="x", tolerance=1e-6):
    place = folder.joinpath("refs", *name.split("."))
    place.mkdir(parents=True, exist_ok=True)
    time = np.linspace(0, stop, 501)
    table = np.transpose([time, np.exp(-time)])
    header = f'"time","{signal}"'
    np.savetxt(place / f"{place.name}.csv", table, delimiter=",", header=header, comments="")
    (place / "creation.txt").write_text(f"StopTime={stop} // from model\nTolerance={tolerance}\n")


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    (folder / "Lib").mkdir()
    (folder / "Lib" / "package.mo").write_text(PACKAGE)
    (folder / "Other.mo").write_text("package Other end Other;")
    return folder


@pytest.fixture
def verify(cli, checkout):
    store(cli.folder, DECAY)
    return lambda *words, **more: cli("verify", checkout, "--references", "refs", *words, **more)


@pytest.fixture(scope="module")
def mixed(module_cli, checkout):
    for name in (DECAY, "Lib.Bad.Drifts", "Lib.Bad.Unbalanced", "Lib.Bad.Asserts", "Lib.Bad.Gone"):
        store(module_cli.folder, name)
    words = ("--junit", "r.xml", "--html", "r.html", "--json", "-j", "2")
    return module_cli("verify", checkout, "--references", "refs", *words, status=1)


def test_each_example_gets_a_verdict_and_a_stage(mixed):
    examples = {example["name"].split(".")[-1]: example for example in mixed.json["examples"]}
    assert {name: (e["verdict"], e["stage"]) for name, e in examples.items()} == {
        "Decay": ("match", "compare"),
        "Drifts": ("differs", "compare"),
        "Unbalanced": ("failed", "translate"),
        "Asserts": ("failed", "simulate"),
        "Gone": ("failed", "load"),
    }
    assert "x < 0.5 & falling" in examples["Asserts"]["message"]
    # exp(-t) - exp(-1.1 t) is largest at t = 10 ln 1.1.
    assert examples["Drifts"]["differences"][0]["worst_time"] == pytest.approx(0.95, abs=0.1)
    assert mixed.json["packages"]["Lib.Bad"]["failed"] == 3
    assert re.findall(r"^\[(\d)/5\]", mixed.err, re.MULTILINE) == list("12345")


def test_junit(mixed, module_cli):
    suite = ElementTree.parse(module_cli.folder / "r.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["5", "1", "3"]
    assert len(suite.find(f"testcase[@name='{DECAY}']")) == 0
    assert "x leaves the tube" in suite.find("testcase[@name='Lib.Bad.Drifts']/failure").text


def test_html_plots_the_signal_in_its_tube(mixed, module_cli):
    page = (module_cli.folder / "r.html").read_text()
    assert page.count('<polygon class="tube"') == 2 and "x [m] over time [s]" in page
    assert "x &lt; 0.5 &amp; falling" in page


def test_resume_keeps_verdicts_and_retry_only_matches(mixed, module_cli, checkout):
    line = ("verify", checkout, "--references", "refs")
    resumed = module_cli(*line, "--resume", "--json", status=1)
    assert resumed.json == mixed.json and "/5]" not in resumed.err
    retried = module_cli(*line, "--retry", "--filter", "Good", "--filter", "Drifts", status=1)
    assert re.findall(r"Lib\S+", retried.err) == ["Lib.Bad.Drifts"]
    assert retried.out.endswith("2 examples: 1 match, 1 differs.\n")


def test_a_changed_reference_is_not_resumed(verify, cli):
    verify()
    store(cli.folder, DECAY, signal="xx")
    assert "The model lacks xx. Did you mean x?" in verify("--resume", status=1).out


def test_the_stop_time_and_the_tolerance_are_the_references(verify, cli):
    steps = []
    for stop, tolerance in ((2, 1e-5), (2, 1e-11), (8, 1e-11)):
        store(cli.folder, DECAY, stop, tolerance=tolerance)
        steps.append(verify("--json").json["examples"][0]["statistics"]["steps"])
    assert steps[0] < steps[1] < steps[2]


def test_choosing_examples(verify, cli):
    store(cli.folder, "Lib.Bad.Drifts")
    (cli.folder / "list.tsv").write_text(f"# chosen\nmodel\tnote\n{DECAY}\tfine\n")
    for words in (("--examples", "list.tsv"), ("--skip", "Lib.B?d")):
        assert verify(*words).out == "1 example: 1 match.\n"
    assert "Did you mean Decay?" in verify("--filter", "Decai", status=1).err


def test_references_that_it_writes_are_right_and_then_match(cli, checkout):
    line = ("verify", "Lib", "-L", checkout, "--references", "new")
    assert "--write" in cli(*line, status=1).err
    assert cli(*line, "--write").out == "1 example: 1 written.\n"
    time, x = np.loadtxt(cli.folder / "new/Lib/Good/Decay/Decay.csv", delimiter=",", skiprows=1).T
    assert time[-1] == 1 and x == pytest.approx(np.exp(-time), abs=1e-4)
    assert cli(*line, "--write").out == "1 example: 1 match.\n"
    shutil.rmtree(cli.folder / "new/Lib")
    assert "holds no reference of Lib" in cli(*line, status=1).err


def test_ctrl_c_reports_what_is_done_and_leaves_no_process(verify, cli, checkout):
    store(cli.folder, "Lib.Bad.Drifts", stop=1e-7)
    endless = ("--solver", "euler", "--step", "1e-11", "-j", "1", "--junit", "r.xml")
    process = cli.start("verify", checkout, "--references", "refs", *endless)
    assert any(line.startswith("[1/2] match") for line in process.stderr)
    children = psutil.Process(process.pid).children(recursive=True)
    os.kill(process.pid, signal.SIGINT)
    ran = cli.finish(process, 1)
    assert "1 match, 1 not run" in ran.out and "--resume" in ran.err
    assert ElementTree.parse(cli.folder / "r.xml").find("testsuite").get("skipped") == "1"
    assert children
    left = psutil.wait_procs(children, timeout=5)[1]
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in left)
