"""Each construct of the language, in a small model, against omc's own simulation of it."""

import functools
import warnings
from pathlib import Path

import pytest
from omc_simulation import TOLERANCE, differences, signals_of, simulate_with_omc

import om2rt
from om2rt._simulation.model import open_model
from om2rt._toolchain.omc import find_omc

MODELS = Path(__file__).parent / "models"
NAMES = sorted(path.stem for path in MODELS.glob("*.mo"))

# Where omc is no exact reference. test_against_analysis.py holds om2rt to the true values there.
ALLOWANCES = {
    # omc gives interval() = 1 at the first tick of a sub-clock.
    "Clocks": {
        "wrong": dict.fromkeys(["slowSpan", "spans[1]"], (0, 0.375))
        | dict.fromkeys(["fastSpan", "spans[2]"], (0, 0.0625))
    },
    # omc interpolates linearly, and its row before a delayed jump has the value after it.
    "Delays": {"accuracy": 2e-4, "wrong": dict.fromkeys(["echo", "der(area)"], (0.613, 0.613))},
    # The block's speed starts as 3.5 t^2. That takes 5 us to leave om2rt's band around zero,
    # which unlike omc's does not shrink with the tolerance.
    "Mixed": {"wrong": dict.fromkeys(["body.mode", "body.forward"], (0.130899, 0.130906))},
    # omc 1.26 leaves sample() true until the next step, so `when not sample(...)` never fires.
    "Jumps 1.26": {"wrong": dict.fromkeys(["edges.tick", "edges.counts[2]"], (0, 1.1))},
    # omc's outputs lag by one row.
    "Transport": {"accuracy": 1e-3},
}


@functools.cache
def reference(name, omc):
    """`omc` only keys the cache: the environment has chosen the compiler."""
    return simulate_with_omc(MODELS / f"{name}.mo", name)


def check(name, solvers, **options):
    model = open_model(MODELS / f"{name}.mo", **options)
    omc = find_omc()
    expected = reference(name, omc.executable)
    allowances = ALLOWANCES.get(name) or ALLOWANCES.get(f"{name} 1.{omc.version()[1]}", {})
    for solver in solvers:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore" if name == "Ending" else "error", om2rt.ModelWarning)
            warnings.filterwarnings("ignore", "Strings has run in this process before")
            step = 1e-4 if solver == "rk4" else None
            result = model.simulate(solver=solver, tolerance=TOLERANCE, step=step)
        found = differences(signals_of(result), expected, **allowances)
        assert not found, "\n".join([f"under {solver}:", *found])


@pytest.mark.parametrize("name", NAMES)
def test_result_is_that_of_omc(name, each_omc):
    check(name, ["dassl", "cvode", "rk4"])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "options", [{"optimise": False}, {"freeze": True}], ids=["plain", "frozen"]
)
def test_other_translations_give_the_same(name, options):
    check(name, ["dassl"], **options)
