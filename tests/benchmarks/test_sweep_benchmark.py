"""The benchmark of sweeps runs on a tiny model, where om2rt and FMPy must agree."""

import json

import pytest
from test_benchmarks import run

DECAY = """
model Decay
  parameter Real k = 2;
  Real x(start = 1, fixed = true);
equation
  der(x) = -k * x;
end Decay;
"""


def test_sweep(source_file, tmp_path):
    words = ["--runs=40", "--sample=10", "--only=euler", f"--json={tmp_path}/rows.json"]
    done = run("sweep", f"{source_file(DECAY)}:Decay", *words)
    assert done.returncode == 0, done.stderr
    rows = json.loads((tmp_path / "rows.json").read_text())["rows"]
    assert [row["kind"][:4] for row in rows] == ["FMPy", "One "]
    assert rows[0]["ratio"] == pytest.approx(rows[0]["theirs_s"] / rows[0]["om2rt_s"])
