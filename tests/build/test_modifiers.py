"""Values that are built into a model as modifiers."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import om2rt
from om2rt._build import values

RIG = """\
package Plant
  type Mode = enumeration(off, slow, fast);
  model Pump
    parameter Real k[3] = {1, 2, 3};
    parameter Mode mode = Mode.off;
  end Pump;
  model Rig "A rig"
    parameter Integer n = 1;
    parameter Boolean spare = false;
    parameter String label = "a";
    parameter Real 'odd name' = 1, table[:, 2] = [0, 1];
    final parameter Real locked = 1;
    parameter Real found(fixed = false);
    Pump pump, more[2];
    Pump extra if spare;
    Real x[n](each start = 1, each fixed = true), y(start = 0, fixed = true);
  initial equation
    found = 2;
  equation
    der(x) = -x;
    der(y) = found;
    annotation(experiment(StopTime = 7));
  end Rig;
end Plant;
"""


def test_every_kind_of_value(write, generate, each_omc):
    label = '"); system("touch hacked"); // \\ é'
    given = {
        "n": "2",
        "spare": True,
        "label": label,
        "'odd name'": np.float32(0.5),
        "table": "[1, 2; 3, 4]",
        "pump.k[2]": 20,
        "pump.mode": "fast",
        "more[2].k": np.array([7, 8, 9]),
        "extra.k[3]": -1,
        "x[2]": 5,
        "y.start": 6,
    }
    start = generate(write("Plant.mo", RIG), "Rig", **given).start
    assert start["label"] == label
    expected = {
        "'odd name'": 0.5,
        "table[2,1]": 3,
        "pump.k[1]": 1,
        "pump.k[2]": 20,
        "pump.mode": 3,
        "more[1].k[3]": 3,
        "more[2].k[3]": 9,
        "extra.k[3]": -1,
        "x[1]": 1,
        "x[2]": 5,
        "y": 6,
    }
    assert {name: float(start[name]) for name in expected} == expected


def test_a_model_that_is_incomplete_without_its_values(write, generate):
    write("M.mo", "model M parameter Integer n; Real x[n] = fill(time, n); end M;")
    assert {"x[1]", "x[2]", "x[3]"} < generate("M.mo", n=3).start.keys()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("pump.kk", 1, "Did you mean pump.k"),
        ("pump.k[4]", 1, "no parameter or variable pump.k[4]"),
        ("pump.k", 1, "is an array"),
        ("pump.k", [1, 2], "with the given values"),
        ("pump.mode", "fats", "Did you mean fast?"),
        ("n", 1.5, "not a whole number"),
        ("n", "1), spare = (true", "needs a finite number"),
        ("locked", 2, "final"),
        ("found", 2, "fixed = false"),
        ("n = 2, label", 1, "is not the name of a variable"),
    ],
)
def test_refusals(write, generate, name, value, message):
    with pytest.raises(om2rt.Error, match=re.escape(message)) as caught:
        generate(write("Plant.mo", RIG), "Rig", **{name: value})
    assert "om2rt_modified" not in str(caught.value)


def test_the_module_keeps_the_models_name_and_experiment(build_text):
    model = build_text(RIG, "Rig", parameters={"n": 2, "x[2]": 5})
    assert (model.name, model.experiment.stop) == ("Plant.Rig", 7)
    assert model.simulate(stop=1, tolerance=1e-9)["x[2]"][-1] == pytest.approx(5 / np.e)


def test_a_value_that_could_have_no_effect_is_refused(build_text):
    with pytest.raises(om2rt.Error, match="y cannot be set"):
        build_text("model M Real y = sin(time); end M;", parameters={"y": 1})


FINITE = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(st.lists(FINITE, min_size=2, max_size=2), min_size=2, max_size=3))
def test_both_ways_to_write_a_matrix_keep_every_bit(rows):
    lines = [", ".join(map(repr, row)) for row in rows]
    for text in ("{{" + "}, {".join(lines) + "}}", f"[{'; '.join(lines)}]"):
        read = values.parse_array("A", text)
        assert [[float(values.literal("A", v, "Real")) for v in row] for row in read] == rows


@pytest.mark.parametrize("parameters", [{}, {"n": 3}], ids=["as written", "modified"])
def test_an_enumeration_is_bounded_by_its_literals(each_omc, write, parameters):
    text = """model M
      type Mode = enumeration(off, low, high);
      parameter Integer n = 2;
      parameter Mode 'a "b' = Mode.low;
      input Mode u[n];
      Real y = Integer(u[n]) + Integer('a "b') * time;
    end M;"""
    model = om2rt.build(write("M.mo", text), parameters=parameters)
    for name in ("'a \"b'", f"u[{parameters.get('n', 2)}]"):
        assert (model.variables[name].min, model.variables[name].max) == (1, 3)
