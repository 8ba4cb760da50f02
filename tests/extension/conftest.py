"""A small plant, built once, for the tests of what configs add to a model."""

import pytest

PLANT = """
model Plant "A mass on a spring, with a stop below it"
  type Gear = enumeration(low, high);
  parameter Real m(unit = "kg") = 2;
  parameter Real k(unit = "N/m") = 50;
  parameter Real d(unit = "N.s/m") = 3;
  parameter Real w0(unit = "rad/s") = sqrt(k / m);
  parameter Real x0(unit = "m") = 0.1;
  input Real F(unit = "N", start = 0);
  input Boolean brake(start = false);
  input Gear gear(start = Gear.low);
  output Real x(unit = "m", start = x0, fixed = true);
  Real v(unit = "m/s", start = 0, fixed = true);
  Real back(unit = "m/s") = -v;
  output Real a(unit = "m/s2") = der(v);
  Real energy(unit = "J") = (k * x ^ 2 + m * v ^ 2) / 2;
  Real T(unit = "K", displayUnit = "degC") = 293.15 + energy;
  discrete Real first(unit = "N") "The force at the start";
  Integer turns(start = 0, fixed = true);
equation
  der(x) = v;
  m * der(v) = Integer(gear) * F - k * x - (if brake then 10 * d else d) * v;
  when initial() then
    first = F;
  end when;
  when v > 0 then
    turns = pre(turns) + 1;
  end when;
end Plant;"""


@pytest.fixture(scope="session")
def plant(build_text):
    return build_text(PLANT)
