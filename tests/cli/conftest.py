"""The command line, run as users run it: in a process of its own, in an empty folder."""

import json
import subprocess
import sys
from dataclasses import dataclass

import pytest

RIG = """
model Rig "A lag, with a value of each kind"
  type Mode = enumeration(off, low, high);
  parameter Real k(unit = "1", min = 0) = 2 "Gain";
  parameter Real T(unit = "s") = 0.5 "Time constant";
  parameter Real speed(unit = "rad/s") = 1;
  parameter Real limit = 1e9;
  parameter Real finish = 1e9;
  parameter Integer n = 2;
  parameter Real weights[n] = fill(1, n);
  parameter Boolean flip = false;
  parameter Mode mode = Mode.low;
  input Real u(unit = "V", start = 1) "Supply";
  output Real y(unit = "V", start = 0, fixed = true) "Response";
  output Real total = (if flip then -1 else 1) * sum(weights) * time;
  output Real angle(unit = "rad") = speed * time;
  output Real level = Integer(mode) * time;
  Real minus = -y;
  Boolean high = y > 1;
  Boolean low = not high;
equation
  T * der(y) = k * u - y;
  assert(y < limit, "y is over the limit");
  when time > finish then
    terminate("Enough");
  end when;
  annotation(experiment(StopTime = 2, Interval = 0.01, Tolerance = 1e-8));
end Rig;
"""


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Command:
    def __init__(self, folder):
        self.folder = folder

    def start(self, *words):
        return subprocess.Popen(
            [sys.executable, "-m", "om2rt", *map(str, words)],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def finish(self, process, status):
        try:
            out, err = process.communicate(timeout=600)
        finally:
            process.kill()
        assert "Traceback" not in err and "bug in om2rt" not in out + err, out + err
        assert process.returncode == status, out + err
        return Ran(process.returncode, out, err)

    def __call__(self, *words, status=0):
        return self.finish(self.start(*words), status)


@pytest.fixture
def cli(tmp_path):
    return Command(tmp_path)


@pytest.fixture(scope="module")
def module_cli(tmp_path_factory):
    return Command(tmp_path_factory.mktemp("cli"))


@pytest.fixture(scope="session")
def rig(source_file):
    return source_file(RIG)
