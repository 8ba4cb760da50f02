"""A model with a value of each kind, for the tests of the commands."""

import pytest
from command_line import Command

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


@pytest.fixture(scope="module")
def module_cli(tmp_path_factory):
    return Command(tmp_path_factory.mktemp("cli"))


@pytest.fixture(scope="session")
def rig(source_file):
    return source_file(RIG)
