"""One model for most studies, and one whose external C keeps state."""

import pytest

SPRING = """
model Spring
  type Gear = enumeration(low, high);
  parameter Real k(unit = "N/m") = 1;
  parameter Real c = 0.4;
  parameter Real m = 1;
  parameter Real spare = 1 "It has no effect on x";
  parameter Real limit = 1e9 "The run fails when the time passes it";
  parameter Real finish = 1e9 "The run ends when the time passes it";
  parameter Integer n = 1;
  parameter Boolean on = true;
  parameter Gear gear = Gear.low;
  parameter Real q[3] = {0, 0, 0};
  input Real u(start = 0, min = -2, max = 2);
  output Real x(unit = "m", start = 1, fixed = true);
  output Real v(start = 0, fixed = true);
  Real back = -x;
  Real other = spare * time;
  Real choice = n + (if on then 10 else 0) + 100 * Integer(gear);
  Boolean status = x > 0;
  Real ishigami = sin(q[1]) + 7 * sin(q[2]) ^ 2 + 0.1 * q[3] ^ 4 * sin(q[1]);
equation
  der(x) = v;
  m * der(v) = u - k * x - c * v;
  assert(time < limit, "too late, \\"really\\"");
  when time > finish then
    terminate("enough");
  end when;
  annotation(experiment(StopTime = 2, Interval = 0.01, Tolerance = 1e-9));
end Spring;
"""
LATCH = """
model Latch "Its C remembers the first gain of the process, and crashes or hangs on others"
  function first
    input Real gain;
    output Real kept;
  external "C" kept = firstGain(gain) annotation(Include = "
#include <stdlib.h>
#include <unistd.h>
static double firstGain(double gain) {
  static double kept;
  if (gain == -1) _exit(3);
  if (gain == -2) for (;;) pause();
  return kept ? kept : (kept = gain);
}");
  end first;
  parameter Real gain = 1;
  output Real x(start = 0, fixed = true);
equation
  der(x) = first(gain + 0 * x);
end Latch;
"""


@pytest.fixture(scope="session")
def spring(build_text):
    return build_text(SPRING)


@pytest.fixture(scope="session")
def latch(build_text):
    return build_text(LATCH)
