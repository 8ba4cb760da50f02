"""The probe under each version and interface. It fails at any call that the standard forbids."""

import gc
import logging
import math
import os
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from probe_fmus import TROUBLES, WHOLE_TYPES, probe

import om2rt

G = 9.81
FALL = math.sqrt(2 / G)
WAYS = [(version, interface) for version in (2, 3) for interface in ("me", "cs")]


@pytest.fixture(params=WAYS, ids=lambda way: f"fmi{way[0]}-{way[1]}")
def way(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["here", "isolated"])
def model(request, way):
    return om2rt.load(probe(way[0]), interface=way[1], isolate=request.param)


def height(t, e=0.5):
    """Up to the third bounce."""
    begin, speed = FALL, e * G * FALL
    if t > begin + 2 * speed / G:
        begin, speed = begin + 2 * speed / G, e * speed
    return 1 - G * t * t / 2 if t < FALL else speed * (t - begin) - G * (t - begin) ** 2 / 2


def trouble(kind, at=0.3):
    return {"trouble": TROUBLES[kind], "troubleAt": at}


def test_a_run_follows_the_exact_solution(model):
    result = model.simulate(inputs={"u": 2}, parameters={"z": 1, "gain": 3}, tolerance=1e-9)
    assert result["h"] == pytest.approx([height(t) for t in result.time], abs=1e-6)
    assert result["z"] == pytest.approx(2 - np.exp(-result.time), abs=1e-6)
    assert (result["height"] == result["h"]).all()
    last = [result[name][-1] for name in ("y", "twice", "ticks", "bounces", "resource")]
    assert last == [6, 6, 4, 2, 42]


@pytest.mark.parametrize("solver", ["rk4", "am3", "rosenbrock", "implicit-euler", "cvode", "ida"])
def test_model_exchange_runs_under_the_solvers(solver):
    result = om2rt.load(probe(3)).simulate(solver=solver, step=1e-4, interval=0.05)
    assert result["h"] == pytest.approx([height(t) for t in result.time], abs=2e-3)
    assert result["q"][-1] == pytest.approx([math.exp(-1), math.exp(-2)], rel=1e-3)


@pytest.mark.parametrize(("version", "interface"), [(2, "me"), (3, "me"), (3, "cs")])
def test_an_event_has_a_row_on_each_side(version, interface):
    result = om2rt.load(probe(version), interface=interface).simulate(stop=0.6, interval=0.2)
    (before,) = np.flatnonzero(np.diff(result["bounces"]))
    assert result.time[before] == result.time[before + 1] == pytest.approx(FALL, abs=1e-6)
    assert result["v"][before : before + 2] == pytest.approx([-G * FALL, G * FALL / 2], rel=1e-5)
    assert result.time[np.flatnonzero(np.diff(result["ticks"]))].tolist() == [0.25, 0.5]


def test_writes_take_effect_before_the_next_read(model):
    sim = model.instantiate(step=0.01)
    sim.advance(0.1)
    sim.update({"u": 2, "held": 0.5, "count": -7, "gear": 2, "mode": 5, "on": True})
    assert (sim["y"], sim["echo"], sim["lit"]) == (2.5, 5193, True)
    sim["gain"], sim["e"], sim["label"] = 4, 0.6, "größer"
    assert (sim["y"], sim["twice"], sim["said"]) == (8.5, 8, "größer")
    sim.advance(0.5)
    assert sim["z"] == pytest.approx(2 - 2 * math.exp(-0.5), abs=1e-5)
    assert sim["h"] == pytest.approx(height(0.6, 0.6), abs=1e-4)
    with pytest.raises(om2rt.Error, match="g cannot be set once the run has begun"):
        sim["g"] = 1
    with pytest.raises(om2rt.Error, match="y cannot be set: the FMU computes it"):
        sim["y"] = 1


def test_a_state_of_model_exchange_can_be_written():
    sim = om2rt.load(probe(2)).instantiate(solver="rk4", step=0.01)
    sim.advance(0.1)
    sim["z"] = 3
    sim.advance(0.1)
    assert sim["z"] == pytest.approx(3 * math.exp(-0.1))


def test_tables_drive_inputs_of_each_kind(model, way):
    inputs = {"u": ([0, 1], [0, 1]), "count": ([0, 0.33], [1, 2]), "held": ([0, 1], [0, 10])}
    result = model.simulate(inputs=inputs)
    # Co-simulation holds an input over a step, which is half a step's delay.
    delay = 0.005 * (way[1] == "cs")
    assert result["z"][-1] == pytest.approx(math.exp(delay - 1) - delay, abs=3e-5)
    assert result.time[np.flatnonzero(np.diff(result["echo"]))].tolist() == [0.33]
    assert result["y"][-1] == 11


def test_the_fmu_can_end_the_run(model):
    result = model.simulate(parameters={"finish": 0.333})
    assert (result.time[-1], result.terminated) == (0.333, "The FMU Probe asks to stop.")


def test_a_run_can_begin_at_another_time(model):
    result = model.simulate(start=2, stop=2.3)
    assert (result["ticks"][[0, -1]].tolist(), result.time[0]) == ([8, 9], 2)
    assert result["h"][-1] == pytest.approx(height(0.3), abs=1e-4)


def test_a_snapshot_gives_the_same_bits_in_another_instance(model):
    sim = model.instantiate(solver="rk4", step=0.01, parameters={"g": 5})
    sim.advance(0.2)
    sim.update({"u": 1, "gain": 2})
    saved = pickle.loads(pickle.dumps(sim.snapshot()))
    other = pickle.loads(pickle.dumps(model)).instantiate(solver="rk4", step=0.01)

    def future(instance):
        instance.advance(0.7)
        return [instance[name] for name in ("h", "z", "y", "ticks", "bounces", "g")]

    expected = future(sim)
    sim.update({"u": 0, "gain": 1})
    for instance in (sim, other):
        instance.restore(saved)
        assert future(instance) == expected
    sim.reset()
    assert (sim.time, sim["h"], sim["gain"], sim["g"]) == (0, 1, 1, 5)


def test_a_state_that_cannot_be_serialised_stays_with_its_instance():
    model = om2rt.load(probe(2, canSerializeFMUstate=False), interface="cs")
    sim = model.instantiate()
    saved = sim.snapshot()
    sim.advance(0.3)
    sim.restore(saved)
    sim.advance(0.1)
    assert sim["h"] == pytest.approx(height(0.1))
    with pytest.raises(om2rt.Error, match="only for the instance that took it"):
        model.instantiate().restore(saved)


def test_an_fmu_without_state_refuses_snapshots_but_resets():
    sim = om2rt.load(probe(2, canGetAndSetFMUstate=False)).instantiate()
    with pytest.raises(om2rt.Error, match="cannot get and set its state"):
        sim.snapshot()
    sim["g"] = 2
    with pytest.raises(om2rt.Error, match="The pump ran"):
        sim.update(trouble("error", 0))
    sim.advance(0.5)
    assert sim["h"] == pytest.approx(0.75, abs=1e-4)
    sim.reset()
    assert sim["h"] == 1


@pytest.mark.parametrize("version", [2, 3])
def test_an_fmu_that_needs_a_constant_step_gets_one(version):
    def run(is_free):
        path = probe(version, canHandleVariableCommunicationStepSize=is_free)
        inputs = {"u": ([0, 0.013, 0.7], [0, 1, 2])}
        return om2rt.load(path, interface="cs").simulate(step=0.05, interval=0.03, inputs=inputs)

    result = run(False)
    assert result["spread"].max() == 0 < run(True)["spread"].max()
    assert result["h"][-1] == pytest.approx(height(1)) and result["ticks"][-1] == 4


def test_an_fmu_for_one_instance_a_process_gets_more_processes():
    model = om2rt.load(probe(2, canBeInstantiatedOnlyOncePerProcess=True), interface="cs")
    sims = [model.instantiate(parameters={"g": g}) for g in (1, 2, 4)]
    for _ in range(50):
        for sim in sims:
            sim.step()
    assert [sim["h"] for sim in sims] == pytest.approx([0.875, 0.75, 0.5])
    processes = [int(sim["process"]) for sim in sims]
    assert processes[0] == os.getpid() and len(set(processes)) == 3
    del sims, sim
    gc.collect()
    assert not any(os.path.exists(f"/proc/{number}") for number in processes[1:])
    assert model.instantiate()["process"] == os.getpid()


def test_an_error_has_the_fmus_message_and_a_restore_mends_it(model):
    with pytest.raises(
        om2rt.SimulationError, match=r"at time 0\.[23].*pump ran 100% dry"
    ) as caught:
        model.simulate(parameters=trouble("error"), solver="rk4")
    assert 0.28 < caught.value.result.time[-1] <= 0.3

    sim = model.instantiate(parameters=trouble("error"), solver="rk4")
    saved = sim.snapshot()
    with pytest.raises(om2rt.Error, match="dry"):
        sim.advance(1)
    sim.restore(saved)
    sim.advance(0.2)
    assert sim["h"] == pytest.approx(height(0.2))


def test_a_discarded_call_fails_the_run_with_its_reason(model):
    with pytest.raises(om2rt.SimulationError, match="No solution here"):
        model.simulate(parameters=trouble("discard"))


def test_messages_become_warnings_and_log_lines(model, caplog):
    with caplog.at_level(logging.INFO), pytest.warns(om2rt.ModelWarning, match="The oil is hot"):
        model.simulate(parameters=trouble("warn"))
    assert caplog.messages == ["Just so you know"]


@pytest.mark.parametrize(("kind", "expected"), [("crash", "Segmentation"), ("exit", "status 7")])
def test_the_crash_of_an_isolated_fmu_is_an_error(way, kind, expected):
    model = om2rt.load(probe(way[0]), interface=way[1], isolate=True)
    with pytest.raises(om2rt.Error, match=f"{expected}.* at time 0\\."):
        model.instantiate(parameters=trouble(kind, 0))
    sim = model.instantiate(parameters=trouble(kind), solver="rk4")
    with pytest.raises(om2rt.Error, match=f"{expected}.* at time 0\\.[23]"):
        sim.advance(1)
    sim.reset({"trouble": 0})
    sim.advance(0.4)
    assert sim["h"] == pytest.approx(height(0.4))


def limits(kind):
    bits = int(kind.lstrip("UInt"))
    low, high = (0, 2**bits - 1) if kind[0] == "U" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    return max(low, 1 - 2**63), min(high, 2**63 - 1)


@pytest.fixture(scope="module")
def echoing():
    sim = om2rt.load(probe(3), interface="cs").instantiate()
    sim.step()
    return sim


@settings(max_examples=40)
@given(
    st.fixed_dictionaries({kind: st.integers(*limits(kind)) for kind in WHOLE_TYPES}),
    st.floats(width=32, allow_nan=False, allow_infinity=False),
    st.binary(max_size=50),
)
def test_each_type_of_fmi_3_goes_there_and_back(echoing, integers, single, blob):
    values = integers | {"Float32": single, "Binary": blob.hex()}
    echoing.update({f"in{kind}": value for kind, value in values.items()})
    assert {kind: echoing[f"out{kind}"] for kind in values} == values


@pytest.mark.parametrize("kind", WHOLE_TYPES[:6])
def test_an_integer_that_does_not_fit_is_refused(echoing, kind):
    low, high = limits(kind)
    echoing[f"in{kind}"] = 5
    for value in (low - 1, high + 1):
        with pytest.raises(om2rt.Error, match=f"in{kind} holds the numbers from {low} to {high}"):
            echoing[f"in{kind}"] = value
    with pytest.raises(om2rt.Error, match="pairs of hexadecimal digits"):
        echoing["inBinary"] = "abc"
    assert echoing[f"out{kind}"] == 5


@pytest.mark.parametrize("interface", ["me", "cs"])
def test_structural_parameters_size_arrays(interface):
    model = om2rt.build(probe(3), interface=interface, parameters={"n": 4, "g": 2})
    result = model.simulate(parameters={"w[3]": 0.5}, tolerance=1e-9)
    assert result["q"][-1] == pytest.approx(np.exp([-1, -2, -0.5, -4]), rel=1e-5)
    assert result["der(q)"].shape == (len(result.time), 4) and result["g"][0] == 2
    assert "q[1]" not in om2rt.build(probe(3), interface=interface, parameters={"n": 0}).variables
    with pytest.raises(om2rt.Error, match=r"structural parameter.*--set n=VALUE"):
        model.instantiate(parameters={"n": 3})
    with pytest.raises(om2rt.Error, match="w has 2 elements in this FMU"):
        om2rt.build(probe(3), parameters={"w": [1, 2, 3]})


def test_variables_have_their_attributes(way):
    variables = om2rt.load(probe(way[0]), interface=way[1]).variables
    h, u, gear, mode = (variables[name] for name in ("h", "u", "gear", "mode"))
    assert (h.kind, h.output, h.unit, h.start, h.description) == ("state", True, "m", 1, "Height")
    assert (u.kind, u.unit, u.min, u.max, u.discrete) == ("input", "V", -5, 5, False)
    assert (gear.type, gear.literals) == ("Enumeration", ("low", "high"))
    assert (mode.type, mode.description) == ("Integer", "(0: off, 5: boost)")
    assert variables["height"].alias_of == "h" and "time" not in variables
    settable = [variables[name].settable for name in ("g", "e", "twice")]
    assert settable == ["start", "always", "never"]


def test_model_exchange_can_be_linearised_in_states_and_inputs():
    sim = om2rt.load(probe(2)).instantiate(parameters={"gain": 3})
    linear = sim.linearize("u", "y")
    assert np.allclose(linear.A, [[0, 1, 0], [0, 0, 0], [0, 0, -1]])
    assert np.allclose(linear.B.T, [0, 0, 1]) and np.allclose(linear.D, 3)
    for name in ("gain", "held"):
        with pytest.raises(om2rt.Error, match=f"{name} only at an event"):
            sim.linearize(name, "y")
    with pytest.raises(om2rt.Error, match="hides its states"):
        om2rt.load(probe(2), interface="cs").instantiate().linearize()
