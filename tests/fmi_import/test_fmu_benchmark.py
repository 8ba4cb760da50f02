"""The benchmark runs, and its two sides agree. No test looks at how large a time is."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from probe_fmus import probe

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "fmu_import.py"


def test_the_benchmark_measures_both_interfaces(tmp_path):
    words = [probe(2), "--repeats=1", "--steps=200", "--step=1e-3", f"--json={tmp_path}/rows.json"]
    done = subprocess.run([sys.executable, BENCHMARK, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    rows = json.loads((tmp_path / "rows.json").read_text())["rows"]
    assert [row["kind"] for row in rows] == ["cs", "me"]
    assert all(row["ratio"] == pytest.approx(row["fmpy_ns"] / row["om2rt_ns"]) for row in rows)
