"""Each pass can be left out. That changes the C, and not the result."""

import pytest
from pytest import approx

from om2rt._translate.request import PASSES

MODEL = """
model Mill
  function drag
    input Real v, c;
    output Real f;
  algorithm
    f := 0;
    for i in 1:3 loop
      f := f + c * v ^ i / i;
    end for;
  end drag;
  parameter Real c = 0.3, m = 2, r = 1.7;
  Real x(start = 1, fixed = true), v(start = 0, fixed = true);
  Real a, b, z(start = 1);
  Real u[20](each start = 0, each fixed = true), q[21] "A rod with uneven cells";
equation
  q[1] = c * (x - u[1]);
  q[21] = 0;
  for i in 1:20 loop
    der(u[i]) = (q[i] - q[i + 1]) * (9 + sqrt(i));
  end for;
  q[2:20] = {c * (u[i - 1] - u[i]) * (if v > 0 then 1 else 2) for i in 2:20};
  (2 + x ^ 2) * a + sin(x) * b = -z;
  cos(x) * a - (3 + v ^ 2) * b = drag(v, c);
  z ^ 3 + r * z = x;
  der(x) = v;
  m * der(v) = r * a / (c + 1) + (if v > 0 then b * exp(x) + exp(x) * c else b);
  annotation(experiment(StopTime = 8));
end Mill;
"""


def run(model):
    result = model.simulate(solver="rk4", step=0.01, parameters={"m": 1.5})
    sources = sorted((model.path / "src").glob("*.c"))
    names = [*"xvabz", "u[7]", "u[20]", "q[12]"]
    return [result[name][-1] for name in names], [path.read_text() for path in sources]


@pytest.mark.parametrize("name", PASSES)
def test_one_pass_left_out(build_text, name):
    expected, usual = run(build_text(MODEL))
    found, text = run(build_text(MODEL, without=[name]))
    assert text != usual
    assert found == approx(expected, rel=1e-9)
