"""A value that is set takes effect, or is refused with the way to set it."""

import math

import pytest
from pytest import approx

import om2rt
from om2rt._cli import main

MODEL = """
model Tuned
  record Pair
    Real p, q;
  end Pair;
  function pairOf
    input Real a;
    output Pair r;
  algorithm
    r.p := a;
    r.q := 5 * a;
    annotation(Inline = false);
  end pairOf;
  parameter Real a = 1, b = 1, c = 1, x0 = 2;
  parameter Pair r = pairOf(a);
  parameter Real measured(fixed = false), scaled = measured * b;
  parameter Real root(fixed = false, start = 1), begun(fixed = false);
  Real x(start = x0, fixed = true), opposite = -x, steady;
  Integer count(start = 1, fixed = true);
  Real y[4] = {r.q, scaled, root, begun} * time;
initial equation
  measured = 3 * x;
  root ^ 3 + root = 2 * c;
  begun = time + c;
  der(steady) = 0;
equation
  der(x) = -x;
  der(steady) = 1 - steady;
  when time > 0.5 then
    count = pre(count) + 1;
  end when;
end Tuned;
"""


def test_initial_equations_among_parameters_follow_a_change(build_text, each_omc):
    sim = build_text(MODEL).instantiate(step=1)
    sim.step()
    sim["a"], sim["b"], sim["c"] = 2, 3, 5
    assert sim["y"] == approx([10, 18, 2, 1])  # `measured` and `begun` belong to the start


@pytest.mark.parametrize(("name", "later"), [("x", 4 * 0.36787944), ("count", 5)])
def test_a_source_is_built_again_for_a_start_value(source_file, build_text, tmp_path, name, later):
    path = tmp_path / "result.csv"
    arguments = [str(source_file(MODEL)), "--set", f"{name}=4", "--record", name, "-o", str(path)]
    assert main(["simulate", *arguments]) == 0
    assert float(path.read_text().split()[-1].split(",")[1]) == approx(later, rel=1e-4)


def test_a_module_says_how_to_set_a_bound_start_value(build_text):
    with pytest.raises(om2rt.Error, match=r"bound to parameters.*--set x=VALUE"):
        om2rt.load(build_text(MODEL).path).simulate(parameters={"x": 4})


@pytest.mark.parametrize(
    ("name", "reason"), [("opposite", "computed from x"), ("steady", "initial equations")]
)
def test_a_build_refuses_a_start_value_without_effect(build_text, name, reason):
    with pytest.raises(om2rt.Error, match=f"{name} cannot be set.*{reason}"):
        build_text(MODEL, parameters={name: 4})


def test_a_field_that_omc_has_evaluated_in_a_copy_of_its_record_needs_a_build(build_text):
    model = build_text("""model Copied
      record Data parameter Real a = 2, b = 3; end Data;
      model Part
        parameter Data data;
        parameter Real angles[2] = {data.a, -data.a};
        parameter Real w[2] = {sin(x) for x in angles};
        Real y = w[1] * time + data.b;
      end Part;
      model Holder parameter Data data; Part part(data = data); end Holder;
      parameter Data data, other, unlike(a = 5);
      Holder holder(data = data);
      Part own(data(b = unlike.b));
      Real z = (data.a + other.a + unlike.a) * time;
    end Copied;""")
    with pytest.raises(om2rt.Error, match=r"built its value in, as holder\.part\.data\.a"):
        model.instantiate(parameters={"data.a": 1})
    result = model.simulate(parameters={"data.b": 0, "other.a": 3, "unlike.a": 4})
    assert (result["holder.part.y"][-1], result["z"][-1]) == approx((math.sin(2), 9))
