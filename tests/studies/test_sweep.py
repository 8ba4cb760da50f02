"""Sweeps: their rows, their files, and what happens when they are cut short."""

import csv
import json
import math
import signal
import sys
import time
import tracemalloc
import warnings

import numpy as np
import pandas
import pytest
from oscillator import motion

import om2rt


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_command_writes_a_row_for_each_run(cli, spring):
    cli("sweep", spring.path, "--vary", "k=0.1:3:1000", "--record", "x", "-o", "runs.csv")
    rows = read(cli.folder / "runs.csv")
    assert list(rows[0]) == ["k", "x", "status", "reason"]
    k, x = (np.array([float(row[name]) for row in rows]) for name in "kx")
    assert k == pytest.approx(np.linspace(0.1, 3, 1000), rel=1e-12)
    assert x == pytest.approx(motion(2, k)[0], abs=1e-6)
    assert {(row["status"], row["reason"]) for row in rows} == {("ok", "")}
    assert [path.name for path in cli.folder.iterdir()] == ["runs.csv"]


@pytest.mark.parametrize(
    "settings",
    [
        {"solver": "dassl"},
        {"solver": "cvode", "step": 0.1, "interval": 0.03},
        {"solver": "rk4", "step": 0.003, "start": 1, "stop": 2.5},
        {
            "solver": "rosenbrock",
            "inputs": {"u": ([0, 1, 1], [0, 2, -1])},
            "parameters": {"k": 9, "m": 2},
        },
    ],
)
def test_rows_have_the_bits_of_single_runs(spring, settings):
    names = ["x", "back", "status", "der(v)", "m"]
    runs = om2rt.sweep(spring, {"k": (1, 5, 6), "x": [-1, 2]}, record=names, jobs=3, **settings)
    assert runs.names == ["k", "x.start", *names, "_status", "reason"]
    for row in runs.to_pandas().to_dict("records"):
        parameters = settings.get("parameters", {}) | {"k": row["k"], "x": row["x.start"]}
        result = spring.simulate(**settings | {"parameters": parameters})
        assert [row[name] for name in names] == [result[name][-1] for name in names]


def test_metrics(spring):
    w = np.array([1.0, 2.0, 3.0])
    span = 2 * math.pi
    expected = {
        "max(abs(v))": w,
        "min(x) + max(1, 2)": 1 + 0 * w,
        "rms(x)": math.sqrt(0.5) + 0 * w,
        "std(5 + v)": w / math.sqrt(2),
        "mean(time)": math.pi + 0 * w,
        "integral(x ^ 2) * k": math.pi * w**2,
        "max(abs(other - mean(other)))": math.pi + 0 * w,
        "initial(der(v)) + final(time)": span - w**2,
        "at(x, 0.7 / k)": np.cos(0.7 / w),
        "at(x, 100)": math.nan * w,
        "firstTime(not status)": math.pi / 2 / w,
        "lastTime(x < 0)": span - math.pi / 2 / w,
        "firstTime(x > 2)": math.nan * w,
        "2 * x": 2 + 0 * w,
    }
    settings = {"stop": span, "interval": 1e-3, "parameters": {"c": 0}}
    runs = om2rt.sweep(spring, {"k": w**2}, metrics={text: text for text in expected}, **settings)
    for text, values in expected.items():
        assert runs[text] == pytest.approx(values, abs=2e-3, nan_ok=True), text


def test_a_failed_run_is_a_row_with_its_reason(cli, spring):
    (cli.folder / "cases.csv").write_text("limit,finish,m\n1,,\n,1,\n,,0\n9,,\n")
    words = ["--cases", "cases.csv", "--record", "other", "--metric", "top=max(time)"]
    ran = cli(
        "sweep",
        spring.path,
        *words,
        "-o",
        "r.csv",
        "--trajectories",
        "t.parquet",
        "--plot",
        "p.svg",
    )
    late, ended, massless, fine = read(cli.folder / "r.csv")
    assert (late["status"], late["other"], late["top"]) == ("failed", "", "")
    assert 'too late, "really"' in late["reason"] and "2 failed" in ran.out
    assert (ended["status"], float(ended["top"])) == ("ok", pytest.approx(1))
    assert "enough" in ended["reason"]
    assert massless["status"] == "failed" and (fine["other"], fine["reason"]) == ("2", "")
    ends = pandas.read_parquet(cli.folder / "t.parquet").groupby("run")["time"].max()
    assert ends[[0, 1, 3]].tolist() == pytest.approx([1, 1, 2], abs=0.011)
    assert "2 failed" in (cli.folder / "p.svg").read_text()


def test_the_status_is_1_only_if_every_run_fails(cli, spring):
    found = cli("sweep", spring.path, "--vary", "limit=0.5,1", "--json", status=1).json
    assert [(row["limit"], row["x"], row["status"]) for row in found["rows"]] == [
        (0.5, None, "failed"),
        (1, None, "failed"),
    ]


def test_a_timeout_ends_one_run(spring):
    runs = om2rt.sweep(spring, {"finish": [1, 1e9, 1]}, solver="euler", stop=1e8, timeout=0.5)
    assert runs["status"].tolist() == ["ok", "failed", "ok"] and "timeout" in runs["reason"][1]


def test_trajectories(spring, tmp_path):
    path = tmp_path / "all.parquet"
    runs = om2rt.sweep(spring, {"k": (1, 2, 900)}, record=["x", "status"], trajectories=path)
    frame = pandas.read_parquet(path)
    assert frame.dtypes.astype(str).to_dict() == {
        **{"run": "int64", "k": "float64", "time": "float64", "x": "float64", "status": "bool"}
    }
    assert frame["x"].to_numpy() == pytest.approx(motion(frame["time"], frame["k"])[0], abs=1e-6)
    assert frame.groupby("run")["x"].last().tolist() == runs["x"].tolist()
    assert [entry.name for entry in tmp_path.iterdir()] == ["all.parquet"]


def test_rows_go_to_standard_output(cli, spring):
    words = ["--vary", "n=1,2", "--vary", "k=2kN/m", "--record", "choice", "--units", "N/mm"]
    lines = cli("sweep", spring.path, *words, "-o", "-").out
    assert lines == 'n,"k [N/mm]",choice,status,reason\n1,2,111,ok,\n2,2,112,ok,\n'


@pytest.mark.parametrize(
    "words",
    [[], ["--vary", "k"], ["--vary", "k=1:2"], ["--vary", "k=a:b:3"], ["--vary=k=1", "--vary=k=2"]],
)
def test_wrong_usage(cli, words):
    assert "--vary" in cli("sweep", "Missing.mo", *words, status=2).err


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_goes_on(cli, spring, how):
    words = ["sweep", spring.path, "--vary", "k=1:2", "--runs", 150, "--solver", "euler"]
    words += ["--step", "5us", "--interval", 1, "--jobs", 1, "--json"]
    files = ["-o", "runs.csv", "--trajectories", "runs.parquet"]
    (cli.folder / "runs.csv").write_text("earlier")
    process = cli.start(*words, *files)
    while process.poll() is None and not any(
        json.loads(path.read_text())["runs"] for path in cli.folder.glob("*/progress.json")
    ):
        time.sleep(0.005)
    process.send_signal(how)
    stopped = cli.finish(process, 1 if how == signal.SIGINT else -how)
    assert how == signal.SIGKILL or "The same command goes on" in stopped.err
    assert (cli.folder / "runs.csv").read_text() == "earlier"
    for path in (*cli.folder.glob("*/rows.csv"), *cli.folder.glob("*/*.bin")):
        path.write_bytes(path.read_bytes() + b"1.5,half a ro")

    assert 0 < cli(*words, *files).json["resumed"] < 150
    cli(*words, "-o", "whole.csv", "--trajectories", "whole.parquet")
    for suffix in ("csv", "parquet"):
        assert len({path.read_bytes() for path in cli.folder.glob(f"*.{suffix}")}) == 1
    assert len(list(cli.folder.iterdir())) == 4


def test_only_the_same_sweep_goes_on(spring, tmp_path):
    def give_up(done, total):
        with pytest.raises(om2rt.Error, match="is writing"):
            sweep()
        raise KeyboardInterrupt

    def sweep(vary=(1, 2, 50), **keywords):
        return om2rt.sweep(spring, {"k": vary}, output=tmp_path / "runs.csv", **keywords)

    with pytest.raises(KeyboardInterrupt):
        sweep(progress=give_up)
    others = [{"vary": (1, 3, 50)}, {"stop": 1}, {"parameters": {"c": 1}}, {"inputs": {"u": 1}}]
    assert [sweep(**keywords).resumed for keywords in others] == [0, 0, 0, 0]
    earlier = sweep()
    assert earlier.resumed == 1
    with pytest.raises(KeyboardInterrupt):
        sweep(progress=give_up)
    assert sweep(restart=True).resumed == 0
    with pytest.raises(om2rt.Error, match="no longer has the rows"):
        earlier["k"]


def test_memory_does_not_grow_with_the_runs(spring, tmp_path):
    def peak(runs):
        settings = {"solver": "euler", "stop": 1e-3, "jobs": 1, "design": "lhs", "runs": runs}
        tracemalloc.start()
        om2rt.sweep(spring, {"k": (1, 2), "c": (1, 2)}, output=tmp_path / "runs.csv", **settings)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(200_000) < peak(60_000) + 2e6  # which the numbers alone would exceed twofold


def test_external_state_and_crashes_stay_within_one_run(latch):
    with warnings.catch_warnings(action="ignore"):
        latch.simulate(parameters={"gain": 77})
    runs = om2rt.sweep(latch, {"gain": [2, 3, -1, 4, -2, *range(5, 40)]}, timeout=0.5)
    good = runs["gain"] > 0
    assert runs["x"][good] == pytest.approx(runs["gain"][good])
    assert "exit status 3" in runs["reason"][2] and "timeout" in runs["reason"][4]
    assert runs.failed == 2


def test_a_missing_library_is_named_before_the_runs(spring, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(om2rt.Error, match=r"pip install 'om2rt\[parquet\]'"):
        om2rt.sweep(spring, {"k": [1]}, trajectories=tmp_path / "all.parquet", progress=pytest.fail)
