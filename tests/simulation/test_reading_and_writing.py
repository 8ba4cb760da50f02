"""Variables of every type and shape, by name: inputs, states, parameters and aliases."""

import copy
import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import om2rt


def start(model, **settings):
    return model.instantiate(**{"solver": "rk4", "step": 0.01} | settings)


def everything_in(model, sim):
    return {name: sim[name] for name in model.variables}


@pytest.fixture(params=["at the start", "later", "again"])
def sim(request, rig):
    """A write takes another way before the first step, and once its name is known."""
    sim = start(rig)
    if request.param != "at the start":
        sim.step()
    if request.param == "again":
        for name in ("u", "v", "M", "gear", "gears", "on", "flags", "mode", "note", "M[1,2]"):
            sim[name] = sim[name]
    return sim


def test_scalars_are_python_values(rig):
    sim = start(rig)
    expected = {"x": 1.0, "A[2,3]": 6.0, "A[2, 1]": 4.0, "gear": 1, "on": False, "off": True}
    expected |= {"preset": 2, "caption": "rig: none", "der(ramps[2])": 2.0, "time": 0.0}
    for name, value in [*expected.items()] * 2:
        assert (sim[name], type(sim[name])) == (value, type(value)), name
    assert sim[np.str_("minus")] == -1
    assert "A" in sim and "A[3,1]" not in sim


def test_arrays_are_copies(rig):
    sim = start(rig)
    sim["A"][:] = 0
    assert sim["A"].tolist() == [[1, 2, 3], [4, 5, 6]]
    assert sim["der(ramps)"].tolist() == [1, 2]
    assert [sim[name].dtype for name in ("v", "gears", "flags")] == [float, np.int64, bool]


WRITES = [
    ({"u": 0.5}, "y", 2),
    ({"u": 3}, "y", 12),
    ({"u": np.float32(0.25)}, "y", 1),
    ({"u": np.int64(2)}, "y", 8),
    ({"u": np.array(2.0)}, "y", 8),
    ({"u": 0.5}, "pulled", -0.5),
    ({"v": [1, 0.5, 2]}, "w", [8, 18.5]),
    ({"v": np.array([1, 0, 2])}, "w", [7, 16]),
    ({"v": np.arange(6.0)[::2]}, "w", [16, 34]),
    ({"v": np.array([1, 0, 2], dtype=">f8")}, "w", [7, 16]),
    ({"v": np.array([1, 0, 2], dtype=np.int32)}, "w", [7, 16]),
    ({"M": [[0, 5], [1, 0]]}, "cross", 3),
    ({"M": np.array([[0.0, 5], [1, 0]])}, "cross", 3),
    ({"M": np.array([[0.0, 5], [1, 0]]).T}, "cross", -9),
    ({"M[1,2]": 4.0}, "cross", 4),
    ({"gears": np.array([2**40, 7]), "flags": np.array([False, True])}, "picked", 2**40),
    ({"gears": (3, 7), "flags": [True, False]}, "picked", 7),
    ({"mode": 3, "gear": 4.0}, "rate", 40),
    ({"on": np.True_}, "presses", 1),
    ({"on": 1}, "off", False),
    ({"note": 'größe "%s" \\ 温度'}, "caption", 'rig: größe "%s" \\ 温度'),
    ({"x": 4.0}, "hidden", pytest.approx(12, abs=0.011)),
    ({"minus": 4.0}, "same", -4),
]


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(("writes", "name", "expected"), WRITES)
def test_a_write_takes_effect_before_the_next_read(sim, writes, name, expected, together):
    sim[name]
    if together:
        sim.update(writes)
    else:
        for key, value in writes.items():
            sim[key] = value
    assert np.asarray(sim[name]).tolist() == expected
    for key, value in writes.items():
        assert np.array_equal(sim[key], value)


REFUSALS = [
    ("u", math.nan, "finite number"),
    ("u", np.float32("inf"), "finite number"),
    ("u", 10**400, "finite number"),
    ("u", "1", "finite number"),
    ("u", True, "finite number"),
    ("u", None, "finite number"),
    ("u", 1j, "finite number"),
    ("u", [1.0], "finite number"),
    ("u", b"12345678", "finite number"),
    ("gear", 1.5, "whole number"),
    ("gear", 2**63, "64 bits"),
    ("gear", 13, "no such gear"),
    ("gears", np.array([1.5, 2]), "whole number"),
    ("on", 2, "true or false"),
    ("on", "false", "true or false"),
    ("mode", 0, "from 1 to 3"),
    ("mode", 4, "from 1 to 3"),
    ("note", 5, "takes text"),
    ("note", "a\0b", "takes text"),
    ("note", "x" * 10**5, "at most"),
    ("v", [1, 2], r"shape \(3,\), not one of shape \(2,\)"),
    ("v", 1.0, r"shape \(3,\)"),
    ("v", np.array([1, 2, math.inf]), r"v\[3\]"),
    ("v", np.ones((3, 1)), "shape"),
    ("M", np.ones(4), "shape"),
    ("M", [[1, 2], [3]], "shape"),
    ("y", 1.0, "y cannot be set"),
    ("pulled", 1.0, "computed from u"),
    ("der(x)", 1.0, "cannot be set"),
    ("presses", 1, "cannot be set"),
    ("locked", 1.0, "locked cannot be set"),
    ("folded", 1.0, "--set folded=VALUE"),
    ("gaer", 1, "Did you mean gear"),
    ("v[4]", 1.0, r"from v\[1\] to v\[3\]"),
    ("time", 1.0, "time"),
    (0, 1.0, "name is a string"),
]


@pytest.mark.parametrize(("name", "value", "message"), REFUSALS, ids=lambda v: str(v)[:12])
def test_a_write_that_cannot_take_effect_is_refused_and_changes_nothing(
    rig, sim, name, value, message
):
    before = everything_in(rig, sim)
    with pytest.raises(om2rt.Error, match=message):
        sim[name] = value
    with pytest.raises(om2rt.Error, match=message):
        sim.update({"on": True, "M[1,2]": 1.0, name: value})
    assert everything_in(rig, sim) == before
    sim.step()


def test_each_write_has_its_events(sim):
    for level in (True, False, True, True, False, True):
        sim["on"] = level
    for level in (2.0, 0.0, 3.0, 4.0):
        sim["u"] = level
    assert (sim["presses"], sim["peaks"]) == (3, 2)


def test_one_instant_has_no_state_in_between(sim):
    sim["flags"] = [True, True]
    sim["flags"] = [False, False]
    sim.update({"flags[1]": True, "flags[2]": True})
    assert sim["alone"] == 0
    sim["flags[2]"] = False
    assert sim["alone"] == 1


def test_aliases_cannot_disagree(sim):
    sim.update({"x": 3, "minus": -3})
    with pytest.raises(om2rt.Error, match="x and minus are tied"):
        sim.update({"x": 5, "minus": 5})
    assert sim["same"] == 3


def test_a_read_without_a_value_does_not_end_the_run(lag):
    sim = start(lag)
    sim["u"] = 7
    with pytest.raises(om2rt.Error, match="inverse"):
        sim["inverse"]
    sim.step()
    assert sim["y"] == 2 * sim["x"] + 7
    sim["u"] = 11
    assert sim["inverse"] == 0.25


@pytest.mark.parametrize("solver", ["euler", "dassl"])
def test_an_input_outside_the_domain_can_be_mended(lag, solver):
    sim, undisturbed = start(lag, solver=solver), start(lag, solver=solver)
    with pytest.raises(om2rt.Error, match="sqrt"):
        sim["supply"] = -1
        sim.step()
    for each in (sim, undisturbed):
        each["supply"] = 4
        each.step()
    assert (sim.time, sim["z"]) == (0.01, undisturbed["z"])


# Parameters


def test_all_that_is_bound_to_a_parameter_follows_it(rig):
    values = {"k": 5, "x0": 3, "count": 4, "flag": True, "preset": 3, "label": "ü", "A[1,1]": 9}
    written = start(rig)
    written["u"], written["v"] = 1.0, [1, 0, 0]
    for name, value in values.items():
        written[name] = value
    given = start(rig, parameters=values, inputs={"u": 1, "v": [1, 0, 0]})
    again = start(rig, inputs={"u": 1, "v": [1, 0, 0]})
    again.advance(1)
    again.reset(values)
    for sim in (written, given, again):
        sim.advance(1)
        read = [sim[name] for name in ("twice", "offset", "y", "settings", "caption", "w[1]")]
        assert read == [10, 13, 23, -102, "ü: none", 9]
        assert sim["x"] == pytest.approx(8)


def test_a_parameter_is_tuned_during_a_run(rig):
    sim = start(rig, inputs={"u": 1})
    sim.advance(1)
    sim["k"] = 5
    assert (sim["twice"], sim["offset"], sim["y"], sim["x"]) == (10, 0, 10, pytest.approx(3))
    sim.advance(1)
    assert sim["x"] == pytest.approx(8)


def test_a_parameter_of_the_initial_values_is_refused_later(rig):
    sim = start(rig)
    sim.step()
    with pytest.raises(om2rt.Error, match=re.escape("reset(parameters={'x0': VALUE})")):
        sim["x0"] = 2


def test_reset_keeps_what_instantiate_was_given(rig):
    sim = start(rig, parameters={"k": 3}, inputs={"u": 0.5})
    fresh = everything_in(rig, sim)
    sim.update({"k": 4, "u": 2, "on": True})
    sim.advance(1)
    sim.reset({"x0": 6})
    assert (sim.time, sim["k"], sim["u"], sim["x"], sim["presses"]) == (0, 3, 0.5, 6, 0)
    sim.reset()
    assert everything_in(rig, sim) == fresh


def test_a_failed_reset_leaves_the_instance_as_it_was(rig):
    sim = start(rig, inputs={"u": 1})
    sim.advance(1)
    before = everything_in(rig, sim)
    with pytest.raises(om2rt.Error, match="no such gear"):
        sim.reset({"gear": 13})
    assert (sim.time, everything_in(rig, sim)) == (1, before)
    sim.advance(1)
    assert sim["x"] == pytest.approx(5)


def test_misuse_gets_an_error(rig):
    sim = start(rig)
    for misuse, message in [
        (lambda: sim.__delitem__("u"), "cannot be deleted"),
        (lambda: sim.update([("u", 1)]), "must map names to values"),
        (lambda: sim[["u"]], "name is a string"),
        (lambda: copy.deepcopy(sim), "cannot be copied"),
        (lambda: start(rig, parameters={"u": 1}, inputs={"u": 2}), "Give it once"),
        (lambda: start(rig, inputs={"k": 2}), "It is a parameter"),
    ]:
        with pytest.raises(om2rt.Error, match=message):
            misuse()


def test_any_writes_and_steps_match_a_model_of_the_rig(rig):
    reals = st.floats(-3, 3).filter(lambda u: abs(u - 1) > 1e-3)
    actions = st.one_of(
        st.tuples(st.sampled_from(["u", "k", "x"]), reals),
        st.tuples(st.just("on"), st.booleans()),
        st.tuples(st.sampled_from(["step", "save", "restore"]), st.none()),
    )

    @settings(max_examples=60, derandomize=True, deadline=None, database=None)
    @given(st.sampled_from(["euler", "rk4", "dassl"]), st.lists(actions, max_size=30))
    def check(solver, script):
        sim = start(rig, solver=solver)
        sim.step()
        state = {"u": 0, "k": 2, "x": 1, "on": False, "presses": 0, "peaks": 0, "time": 0.01}
        saved = sim.snapshot(), dict(state)
        for name, value in script:
            if name == "step":
                sim.step()
                state["x"] += 0.01 * state["k"] * state["u"]
                state["time"] += 0.01
            elif name == "save":
                saved = sim.snapshot(), dict(state)
            elif name == "restore":
                sim.restore(saved[0])
                state = dict(saved[1])
            else:
                state["presses"] += name == "on" and value and not state["on"]
                state["peaks"] += name == "u" and value > 1 > state["u"]
                sim[name] = state[name] = value
            assert {key: sim[key] for key in state} == pytest.approx(state, abs=1e-9)
            assert sim["y"] == pytest.approx(2 * state["k"] * state["u"])

    check()
