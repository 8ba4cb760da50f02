"""What an exported FMU declares, and that each of its calls does what the standard says."""

import math

import numpy as np
import pytest
from exporting import CS, ME, MODELS, ROOT, Fmu, exported
from fmpy import read_model_description
from fmpy.fmi1 import FMICallException
from pytest import approx

KINDS = MODELS / "Kinds.mo"
WARNING, DISCARD, ERROR = 1, 2, 3
HALF_TIME = math.log(2) / 2


@pytest.fixture(params=[2, 3])
def version(request):
    return request.param


def refused(fmu, call, *arguments):
    """Return the message of a call that must be an error."""
    with pytest.raises(FMICallException) as raised:
        call(*arguments)
    assert raised.value.status == fmu.log[-1][0] == ERROR
    return fmu.log[-1][1]


def test_the_description_has_each_kind_of_variable(version):
    description = read_model_description(exported(KINDS, version))
    found = {v.name: v for v in description.modelVariables}
    roles = {
        "k": ("parameter", "tunable", "exact"),
        "x0": ("parameter", "fixed", "exact"),
        "twice": ("calculatedParameter", "tunable", "calculated"),
        "half": ("calculatedParameter", "fixed", "calculated"),
        "u": ("input", "continuous", "exact"),
        "n": ("input", "discrete", "exact"),
        "held": ("output", "discrete", "calculated"),
        "x": ("local", "continuous", "calculated"),
    }
    assert {n: (found[n].causality, found[n].variability, found[n].initial) for n in roles} == roles
    assert "inside" not in found and description.description.endswith("<&>")
    assert (float(found["u"].start), found["label"].start) == (2, "a < b")
    assert [item.name for item in found["chosen"].declaredType.items] == ["low", "high", "reverse"]
    assert found["same"].valueReference == found["x"].valueReference
    if version == 3:
        assert (found["A"].shape, found["A"].start) == ((2, 2), "-1.0 2.0 -3.0 -4.0")
        assert found["der(z)"].derivative is found["z"] and found["z"].shape == (2,)
    assert description.numberOfContinuousStates == 3

    units = {unit.name: unit for unit in description.unitDefinitions}
    base = units["Pa"].baseUnit
    assert (base.kg, base.m, base.s, base.factor) == (1, -1, -2, 1)
    shown = [(d.name, d.factor, d.offset) for name in ("Pa", "K") for d in units[name].displayUnits]
    assert shown == [("bar", 1e-5, 0), ("degC", 1, -273.15)]


def test_dependencies_are_the_true_ones(version):
    description = read_model_description(exported(KINDS, version))

    def knowns(unknowns):
        return {u.variable.name: {v.name for v in u.dependencies} for u in unknowns}

    running = knowns([*description.outputs, *description.derivatives])
    expected = {"direct": {"u"}, "ofState": {"x"}, "ofTime": {"time"}, "held": {"u"}}
    expected |= {"product": {"n"}, "der(x)": {"x"}}
    if version == 3:
        expected |= {"direct": {"u", "k"}, "product": {"n", "count"}, "der(x)": {"x", "k"}}
        expected["der(z)"] = {"A", "z", "f"}
    else:
        expected["der(z[2])"] = {"z[1]", "z[2]", "f[2]"}
    assert {name: running[name] for name in expected} == expected
    initial = knowns(description.initialUnknowns)
    assert (initial["ofState"], initial["twice"], initial["direct"]) == ({"x0"}, {"k"}, {"k", "u"})


def test_each_type_is_set_and_read(version):
    fmu = Fmu(exported(KINDS, version), CS)
    assert (fmu["k"], fmu["label"]) == (2, "a < b")
    fmu["label"], fmu["count"], fmu["startGear"], fmu["x0"] = "größe", 5, 3, 4
    fmu.enter()
    assert (fmu["x"], fmu["half"], fmu["chosen"]) == (4, 2, 3)
    fmu["x0"] = 3  # after a read, which has initialised once already
    fmu.exitInitializationMode()
    assert (fmu["same"], fmu["opposite"], fmu["text"]) == (3, -3, "größe!")
    fmu["n"], fmu["enable"], fmu["gear"], fmu["u"], fmu["k"] = -4, True, 1, 1.5, 3
    assert [fmu[n] for n in ("product", "both", "chosen", "direct", "twice")] == [-20, 1, 1, 4.5, 6]
    fmu.step(0.1, 5)
    assert (fmu["x"], fmu["der(x)"]) == approx((3 * math.exp(-1.5), -9 * math.exp(-1.5)), 1e-4)


def test_an_array_is_one_variable():
    fmu = Fmu(exported(KINDS, 3), CS)
    fmu["A"], fmu["z"] = [0, 1, -1, 0], [0, 1]
    fmu.start(tolerance=1e-10).step(1)
    assert fmu["z"] == approx([math.sin(1), math.cos(1)], abs=1e-7)
    assert "have 2 values, not 1" in refused(fmu, fmu.getFloat64, fmu.references("z"), 1)


def test_a_wrong_call_is_refused_and_changes_nothing(version):
    fmu = Fmu(exported(KINDS, version), CS)
    assert "before initialisation mode" in refused(fmu, fmu.step, 0.1)
    assert "before initialisation mode" in refused(fmu, fmu.__getitem__, "x")
    fmu.start(stopTime=1)
    for name, value, cause in (
        ("x0", 2, "fixed once initialisation is over"),
        ("direct", 2, "the model computes it"),
        ("gear", 4, "no such value"),
        ("u", math.nan, "not finite"),
        ("label", "x" * 5000, "too long"),
    ):
        assert cause in refused(fmu, fmu.__setitem__, name, value)
    assert "no variable of this type" in refused(fmu, fmu.getBoolean, fmu.references("x"))
    assert "no variable of this type" in refused(fmu, fmu.getBoolean, [10**6])
    assert "in step mode" in refused(fmu, fmu.exitInitializationMode)
    assert "the FMU is at 0" in refused(fmu, fmu.doStep, 0.5, 0.1)
    assert "after the stop time" in refused(fmu, fmu.step, 2)
    assert "cannot take a step of -1" in refused(fmu, fmu.step, -1)
    fmu.step(1)
    assert fmu["x"] == approx(math.exp(-2), 1e-4)
    fmu.terminate()
    assert "terminated" in refused(fmu, fmu.step, 0.1)

    other = Fmu(exported(KINDS, version), ME).start()
    assert "only in event mode" in refused(other, other.__setitem__, "n", 7)
    assert "takes 3 values, not 0" in refused(other, other.setContinuousStates, None, 0)


def test_a_failed_assertion_is_an_error_that_a_reset_mends(version):
    fmu = Fmu(exported(KINDS, version), CS).start()
    fmu["u"] = 2e6
    assert "the pressure is 100% too high, ##1" in refused(fmu, fmu.step, 0.1).replace("%%", "%")
    assert "after an error" in refused(fmu, fmu.step, 0.1)
    fmu.reset()
    fmu.start().step(0.3)
    assert fmu["held"] == 2


def test_terminate_is_a_normal_end_and_a_warning_is_logged(version):
    fmu = Fmu(exported(ROOT / "tests/cases/StopAndAssert.mo", version), CS).start()
    fmu.step(1)
    assert [(status, "level is high" in text) for status, text in fmu.log] == [(WARNING, True)]
    if version == 3:
        _, ended, _, time = fmu.step(1)
    else:
        with pytest.raises(FMICallException) as raised:
            fmu.step(1)
        assert raised.value.status == DISCARD
        ended, time = fmu.getBooleanStatus(3), fmu.getRealStatus(2)
    assert (bool(ended), time, fmu["level"]) == (True, approx(1.5), approx(3))
    fmu.terminate()


def test_a_state_goes_back_and_travels_to_another_instance(version):
    path = exported(ROOT / "tests/cases/Rollback.mo", version)
    names = ("x", "lagged", "total", "rate")
    fmu = Fmu(path, CS)
    fmu["span"] = 2
    fmu.start().step(0.1, 10)
    state, time = fmu.save(), fmu.time
    fmu.step(0.1, 10)
    first = [fmu[name] for name in names]
    assert first == approx([8, 6, 32, 4])
    fmu.restore(state, time)
    fmu.step(0.1, 10)
    assert [fmu[name] for name in names] == first

    data, fresh = fmu.as_bytes(state), Fmu(path, CS)
    fresh.restore(fresh.from_bytes(data), time)
    fresh.step(0.1, 10)
    assert [fresh[name] for name in names] == first
    for damaged in (data[:-1], data[:100] + bytes([data[100] ^ 1]) + data[101:]):
        assert "damaged" in refused(fresh, fresh.from_bytes, damaged)


def test_a_model_whose_c_keeps_state_does_not_offer_to_save_it():
    description = read_model_description(exported(ROOT / "tests/cases/ExternalGain.mo", 2))
    assert not description.coSimulation.canGetAndSetFMUstate


@pytest.mark.parametrize("interface", [ME, CS])
def test_directional_derivatives_are_those_of_analysis(interface):
    fmu = Fmu(exported(KINDS, 2), interface).start()
    of = fmu.references("der(x)", "der(z[1])", "der(z[2])", "ofState", "direct")
    by = fmu.references("x", "z[1]", "z[2]", "f[2]", "u", "k")
    jacobian = np.zeros((5, 6))
    jacobian[1:3, 1:4] = [[-1, 2, 0], [-3, -4, 1]]
    jacobian[[0, 0, 3, 4, 4], [0, 5, 0, 4, 5]] = [-2, -1, 2, 2, 2]
    seeds = [*np.eye(6), np.zeros(6), *np.random.default_rng(1).normal(size=(5, 6)) * 1e3]
    for seed in seeds:
        found = fmu.getDirectionalDerivative(of, by, seed)
        assert found == approx(jacobian @ seed, rel=1e-8, abs=1e-9 * max(abs(seed)))
    assert (fmu["x"], fmu["k"], fmu["twice"], fmu["u"]) == (1, 2, 4, 2)
    assert "no state" in refused(fmu, fmu.getDirectionalDerivative, of, of[3:4], [1])


def test_directional_derivatives_of_the_initial_equations():
    fmu = Fmu(exported(KINDS, 2), ME).enter()
    of, by = fmu.references("ofState", "half"), fmu.references("x0")
    assert fmu.getDirectionalDerivative(of, by, [1]) == approx([2, 0.5], 1e-8)
    assert fmu["x"] == 1


def _holding(**options):
    fmu = Fmu(exported(KINDS, 3), CS, event_mode_used=True, **options).start(tolerance=1e-10)
    fmu.update()
    fmu.enterStepMode()
    return fmu


def _handle(fmu, **values):
    fmu.enterEventMode()
    for name, value in values.items():
        fmu[name] = value
    fmu.update()
    fmu.enterStepMode()


def test_a_step_returns_early_in_front_of_each_event():
    fmu = _holding(early_return_allowed=True)
    assert fmu.step(1) == (True, False, True, 0.25)
    assert fmu["ticks"] == 0
    _handle(fmu, u=7)
    assert (fmu["ticks"], fmu["held"]) == (1, 7)
    assert fmu.step(0.75) == (True, False, True, approx(HALF_TIME, 1e-7))
    assert fmu["crossings"] == 0
    _handle(fmu)
    assert fmu["crossings"] == 1
    assert fmu.step(0.05) == (False, False, False, approx(HALF_TIME + 0.05, 1e-7))


def test_without_early_return_only_an_event_at_the_end_is_left_to_the_importer():
    fmu = _holding()
    assert fmu.step(0.5) == (True, False, False, 0.5)
    assert (fmu["ticks"], fmu["crossings"]) == (1, 1)
    _handle(fmu)
    assert fmu["ticks"] == 2


def test_an_event_sees_the_inputs_that_are_set_after_its_outputs_were_read(version):
    fmu = Fmu(exported(KINDS, version), ME).start()
    fmu.setTime(0.25 - 1e-16)
    fmu.completedIntegratorStep()
    fmu.enterEventMode()
    for value in (5, 6):
        fmu["u"] = value
        assert (fmu["held"], fmu["ticks"]) == (value, 1)
    assert fmu.update()[-2:] == (True, 0.5)
    assert (fmu["held"], fmu["ticks"]) == (6, 1)
