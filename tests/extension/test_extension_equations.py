"""Parameters, outputs, states and inputs that are formulas."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import expm

import om2rt
from om2rt._formulas.arrays import evaluate
from om2rt._formulas.parser import parse

PI_CONTROL = {
    "parameters": {"kp": 80, "Ti": 0.5, "ki": "kp/Ti"},
    "inputs": {"ref": "20 cm"},
    "states": {"i": "ref - x"},
    "imports": {"F": "kp*(ref - x) + ki*i"},
    "outputs": {"power": "F*v"},
}
# The closed loop in x, v, i and ref.
LOOP = np.array([[0, 1, 0, 0], [-65, -1.5, 80, 40], [-1, 0, 0, 1], [0, 0, 0, 0]], dtype=float)


@pytest.fixture(scope="module")
def controlled(plant):
    return plant.extend(**PI_CONTROL)


@pytest.mark.parametrize(("solver", "order"), [("euler", 1), ("rk4", 4), ("rosenbrock", 2)])
def test_added_states_have_the_order_of_the_solver(controlled, solver, order):
    exact = (expm(0.2 * LOOP) @ [0.1, 0, 0, 0.2])[:3]
    errors = []
    for step in (2e-3, 1e-3):
        sim = controlled.instantiate(solver=solver, step=step)
        sim.advance(0.2)
        errors.append(np.abs([sim["x"], sim["v"], sim["i"]] - exact).max())
    assert math.log2(errors[0] / errors[1]) > order - 0.15


@pytest.mark.parametrize("solver", ["dassl", "cvode", "ida"])
def test_variable_steps(controlled, solver):
    result = controlled.simulate(stop=2, solver=solver, tolerance=1e-10)
    x, v, i, _ = expm(2 * LOOP) @ [0.1, 0, 0, 0.2]
    force = 80 * (0.2 - x) + 160 * i
    got = [result[name][-1] for name in ("x", "i", "F", "power", "der(i)")]
    assert got == pytest.approx([x, i, force, force * v, 0.2 - x], rel=1e-5)


def test_it_is_linearised_with_its_parameters(controlled):
    linear = controlled.instantiate().linearize(inputs=["ref", "Ti"], outputs=["F"])
    order = [linear.states.index(name) for name in ("x", "v", "i")]
    assert linear.A[np.ix_(order, order)] == pytest.approx(LOOP[:3, :3], abs=1e-7)
    sim = controlled.instantiate(parameters={"i": 1})
    assert sim.linearize(inputs=["Ti"], outputs=["F"]).D[0, 0] == pytest.approx(-80 / 0.5**2)


def test_the_sparsity_covers_the_jacobian(controlled):
    assert controlled._module.state_names[-1] == "i"
    named = controlled._module.state_names
    found = {
        named[j]: {named[i] for i in rows}
        for j, rows in enumerate(controlled._module.compiled.columns)
    }
    assert found == {"x": {"v", "i"}, "v": {"x", "v"}, "i": {"v"}}


def test_the_model_starts_from_the_formula_of_its_input(controlled):
    assert controlled.instantiate()["first"] == pytest.approx(8)
    assert controlled.instantiate(parameters={"x0": 0.3})["first"] == pytest.approx(-8)


def test_bound_parameters_follow_when_others_are_tuned(plant):
    model = plant.extend(parameters={"zeta": 0.7, "d": "2*zeta*m*w0", "x0": "m/10"})
    sim = model.instantiate(solver="rk4", step=1e-3, parameters={"k": 200})
    assert (sim["d"], sim["x"]) == pytest.approx((28, 0.2))
    sim.advance(0.1)
    sim["k"] = 8
    assert sim["d"] == pytest.approx(5.6)
    assert sim["a"] == pytest.approx((-8 * sim["x"] - 5.6 * sim["v"]) / 2)
    with pytest.raises(om2rt.Error, match="bound to a formula"):
        sim["d"] = 1


def test_start_values_as_formulas(plant):
    model = plant.extend(
        '<set name="v" formula="w0/10"/><state name="lag" start="energy" der="energy - lag"/>'
    )
    sim = model.instantiate()
    assert (sim["v"], sim["lag"]) == pytest.approx((0.5, 0.5))


STEADY = """
model Steady
  input Real u(start = 3);
  output Real y;
  output Real late = delay(u, 0.25);
  OM2RT.Tables.Table1D table(u = 1);
initial equation
  der(y) = 0;
equation
  der(y) = u - y;
end Steady;"""


def test_initial_equations_that_depend_on_a_formula_which_depends_on_them(build_text):
    model = build_text(STEADY).extend(parameters={"gain": 0.25}, imports={"u": "gain*(10 - y)"})
    assert model.instantiate()["y"] == pytest.approx(2, rel=1e-12)
    with pytest.warns(om2rt.ModelWarning, match="have not come to agree"):
        sim = model.instantiate(parameters={"gain": 4})
    assert (sim["y"], sim["u"]) == (3, 28)


def test_a_delay_remembers_a_driven_input(build_text):
    result = build_text(STEADY).extend(imports={"u": "time^2"}).simulate(solver="rk4", step=1e-3)
    assert result["late"] == pytest.approx(np.maximum(result.time - 0.25, 0) ** 2, abs=1e-6)


def test_a_restore_remakes_an_external_object_that_an_event_has_changed(build_text):
    event = '<when condition="time > 0.5"><set name="table.table[2,2]" value="4"/></when>'
    sim = build_text(STEADY).extend(event, states={"area": "table.y"}).instantiate(step=0.1)
    saved = sim.snapshot()
    for _ in range(2):
        sim.advance(1)
        assert sim["area"] == pytest.approx(2.5)
        sim.restore(saved)


def test_a_rig_knows_which_added_outputs_follow_which_inputs(bench, plant):
    def loop(output):
        return f"""<model name="p" source="{plant.path}"><input name="push"/>
            <import name="F" formula="2*push"/><output name="y" formula="{output}"/></model>
            <model name="g" source="Gain.mo"/>
            <connect from="p.y" to="g.u"/><connect from="g.y" to="p.push"/>"""

    assert "algebraic loop" in bench.problems(loop("a"))[0][1]
    rig = bench.open(loop("energy"))
    rig.advance(3)
    assert rig["p.F"] == 2 * rig["p.energy"]


def test_a_written_input_causes_its_event_at_once(plant):
    event = '<when condition="F > 1"><set name="k" value="8"/></when>'
    sim = plant.extend(event, parameters={"d": "2*m", "x0": "1/k"}).instantiate(solver="rk4")
    sim.step()
    sim["F"] = 2.0
    assert (sim["w0"], sim["d"], sim["x0"]) == (2, 4, 1 / 8)


def test_aliases_truths_and_literals(plant):
    model = plant.extend(
        outputs={"twice": "2*back", "rising": "v > 0", "fast": "gear == Gear.high"},
        inputs={"armed": True},
        imports={"brake": "armed and time >= 0.25", "gear": "if turns > 0 then high else low"},
    )
    result = model.simulate(stop=1, solver="rk4", step=1e-3, parameters={"d": 0.1})
    assert (result["twice"] == -2 * result["v"]).all()
    assert result["rising"].dtype == bool
    assert result.time[result["brake"]][0] == 0.25
    turn = result.time[result["fast"]][0]
    assert turn == result.time[result["turns"] == 1][0] == pytest.approx(math.pi / 5, abs=0.01)


def test_relations_and_rounding_cause_events_where_they_belong(plant):
    states = {
        "area": "if sin(time) > 0.5 then 1 else 0",
        "stairs": "floor(3*time)",
        "saw": "mod(time, 0.7)",
        "toward": "div(1.5 - time, 1) + ceil(time)",
    }
    sim = plant.extend(states=states).instantiate(solver="rk4", step=0.03)
    sim.advance(3)
    wanted = [2 * math.pi / 3, 12, 4 * 0.7**2 / 2 + 0.2**2 / 2, 6]
    assert [sim[name] for name in states] == pytest.approx(wanted, rel=1e-11)


def test_formulas_wait_for_the_inputs_that_their_variables_follow(plant):
    model = plant.extend(outputs={"again": "m*a + k*x + d*v"}, imports={"F": "energy + time"})
    result = model.simulate(stop=0.5)
    assert result["again"] == pytest.approx(result["energy"] + result.time, abs=1e-12)


def test_snapshots_reading_and_pickles_change_no_bit(plant):
    model = plant.extend(
        '<when condition="time > 0.3"><set name="k" value="70"/></when>', **PI_CONTROL
    )
    sim, quiet = (pickle.loads(pickle.dumps(model)).instantiate(solver="rk4") for _ in "ab")
    sim.advance(0.1)
    saved = sim.snapshot()
    sim.advance(0.5)
    sim.restore(saved)
    assert sim["k"] == 50
    for _ in range(round(0.5 / sim._settings.step)):
        sim.step()
        sim["power"], sim["energy"]
    quiet.advance(0.6)
    assert [sim[n] for n in ("x", "i", "F", "w0")] == [quiet[n] for n in ("x", "i", "F", "w0")]


def test_extending_twice_keeps_both(controlled):
    model = controlled.extend(parameters={"kp": 40}, outputs={"error": "ref - x"})
    sim = model.instantiate()
    assert (sim["ki"], sim["error"], sim["F"]) == pytest.approx((80, 0.1, 4))
    assert "error" not in controlled.variables


def test_a_sweep_varies_what_was_added(controlled):
    runs = om2rt.sweep(controlled, {"kp": [20, 80]}, record=["ki", "x"], stop=2, tolerance=1e-9)
    assert runs["ki"].tolist() == [40, 160]
    assert runs["x"][1] == pytest.approx((expm(2 * LOOP) @ [0.1, 0, 0, 0.2])[0], rel=1e-5)


def test_a_value_that_is_not_finite_names_its_formula(plant):
    with pytest.raises(om2rt.SimulationError, match=r"t = 0\.5.*formula for F .*not a number"):
        plant.extend(imports={"F": "sqrt(0.5 - time)"}).simulate(solver="rk4", step=0.01)


@pytest.mark.parametrize(
    ("elements", "words"),
    [
        ('<output name="y" formula="2*energi"/>', "Column 3: There is no variable energi. Did"),
        ('<output name="x" formula="1"/>', "There is a variable x already"),
        ('<output name="y" formula="x + (v > 0)"/>', "a number is needed"),
        ('<output name="y" formula="if x then 1 else 2"/>', "Column 4: a condition is needed"),
        ('<output name="y" formula="x == 1"/>', "would miss the instant"),
        ('<output name="y" formula="der(energy)"/>', "energy is no state"),
        ('<import name="F" formula="-a"/>', "algebraic loop: F -> a -> F"),
        ('<variable name="p" formula="q"/><variable name="q" formula="p"/>', "p -> q -> p"),
        ('<import name="brake" formula="noEvent(x > 0)"/>', "changes only at events"),
        ('<import name="energy" formula="1"/>', "--open energy"),
        ('<import name="v" formula="1"/>', "v is a state"),
        ('<import name="F" formula="1" mode="add"/>', "has no mode"),
        ('<import name="F" formula="1"/><import name="F" formula="2"/>', "Remove one"),
        ('<set name="d" formula="x"/>', "only parameters"),
        ('<set name="w0" formula="1"/>', "w0 cannot be set"),
        ('<set name="F" formula="1"/>', "with <import>"),
        ('<parameter name="k" value="1"/>', "with <set>"),
        ('<parameter name="p"/>', "needs the attribute value, or formula"),
        ('<parameter name="p" value="1" unit="parsnip"/>', "no unit parsnip"),
    ],
)
def test_refusals(plant, elements, words):
    with pytest.raises(om2rt.Error) as caught:
        plant.extend(elements)
    assert words in str(caught.value)
    assert str(caught.value).count("extend():1:") == 1


def _grow(parts):
    binary = st.sampled_from(
        ["({} + {})", "({} - {})", "({} * {})", "atan2({}, {})", "min({}, {})"]
    )
    binary |= st.sampled_from(["max({}, {})", "mod({}, 1 + abs({}))", "rem({}, 2 + sin({}))"])
    unary = st.sampled_from(["(-{})", "cos({})", "tanh({})", "sign({})", "ceil({})", "({})^2"])
    unary |= st.sampled_from(["sqrt(abs({}))", "log(1 + abs({}))^1.5", "atan({})", "div({}, 0.3)"])
    choice = st.sampled_from(["<", "<=", ">", ">="]).map(
        "(if {{}} {} {{}} then {{}} else 2)".format
    )
    return st.builds(str.format, binary | unary | choice, parts, parts, parts)


@settings(max_examples=40)
@given(
    st.lists(st.recursive(st.sampled_from(["x", "back", "k", "0.7", "energy"]), _grow), max_size=8)
)
def test_the_bytecode_agrees_with_numpy(plant, formulas):
    model = plant.extend(outputs={f"y{i}": text for i, text in enumerate(formulas)})
    sim = model.instantiate(parameters={"x0": 0.123, "v": -0.456})
    for i, text in enumerate(formulas):
        assert sim[f"y{i}"] == pytest.approx(evaluate(parse(text), sim.__getitem__), 1e-9, 1e-9)
