"""A library with external C: its headers, libraries and objects, and ModelicaUtilities."""

import logging

import numpy as np
import pytest
from omc_simulation import TOLERANCE, differences, signals_of, simulate_with_omc

import om2rt
from om2rt._simulation.model import open_model

pytestmark = pytest.mark.filterwarnings("ignore:.*has run in this process before")


@pytest.fixture
def package(external_package):
    return external_package


def test_result_is_that_of_omc(package, each_omc):
    model = om2rt.build(package, "External.Calls")
    for parameters in ({}, {"slope": 3}):
        result = model.simulate(tolerance=TOLERANCE, parameters=parameters)
        reference = simulate_with_omc(package, "External.Calls", parameters=parameters)
        # omc 1.26 passes a Boolean array as bytes, where the specification says int.
        wrong = dict.fromkeys(["sums[2]", "signs[2]"], (0, 1)) if each_omc == "1.26" else {}
        assert differences(signals_of(result), reference, wrong=wrong) == []
        row = [np.searchsorted(result.time, t) for t in (0.3, 0.5)]
        assert result["sums[2]"][row] == pytest.approx([0, -4 * 3 - 5 + 2 * 0.44])
        assert list(result["signs[2]"][row]) == [0, -1]


def test_messages_and_warnings_reach_the_user(package, caplog):
    caplog.set_level(logging.INFO, "om2rt")
    model = om2rt.build(package, "External.Calls")
    with pytest.warns(om2rt.ModelWarning, match="line has a leading zero"):
        model.instantiate(parameters={"slope": 0})
    assert caplog.text.count("made bowl of degree 2") == 1


def test_an_error_in_a_shared_library_reaches_the_module_that_called_it(package):
    models = [open_model(package, "External.Calls", optimise=o) for o in (True, False)]
    for model in models * 2:
        with pytest.raises(om2rt.Error, match=r"there is no root of -1\.5"):
            model.instantiate(parameters={"threshold": 2})
        assert model.instantiate()["x"] == 0.5


RETURNED = """model Returned
  record Sample Real value; Integer count; end Sample;
  function made
    input Real x;
    output Sample sample;
  external "C" annotation(Include = "
    struct pair { double a; int b; };
    static struct pair made(double x) { return (struct pair){2 * x, -3}; }");
  end made;
  Sample sample = made(time);
end Returned;
"""


def test_a_record_can_be_the_result_of_a_c_function(build_text):
    result = build_text(RETURNED).simulate()
    assert result["sample.value"] == pytest.approx(2 * result.time)
    assert set(result["sample.count"]) == {-3}
