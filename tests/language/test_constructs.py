"""Each construct of the language, in a small model, against omc's own simulation of it."""

import functools
import warnings
from pathlib import Path

import pytest
from omc_simulation import TOLERANCE, differences, signals_of, simulate_with_omc

import om2rt
from om2rt._simulation.model import open_model

MODELS = Path(__file__).parent / "models"
NAMES = sorted(path.stem for path in MODELS.glob("*.mo"))

# Both sides interpolate linearly in a history, but not between the same points.
ACCURACY = {"Delays": 2e-4, "Transport": 2e-3}


@functools.cache
def reference(name, version):
    """`version` only keys the cache: the fixture `each_omc` has chosen the compiler."""
    return simulate_with_omc(MODELS / f"{name}.mo", name)


def check(name, version, solvers, **options):
    model = open_model(MODELS / f"{name}.mo", **options)
    for solver in solvers:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore" if name == "Ending" else "error", om2rt.ModelWarning)
            step = 1e-4 if solver == "rk4" else None
            result = model.simulate(solver=solver, tolerance=TOLERANCE, step=step)
        found = differences(
            signals_of(result), reference(name, version), accuracy=ACCURACY.get(name, 1e-5)
        )
        assert not found, "\n".join([f"under {solver}:", *found])


@pytest.mark.parametrize("name", NAMES)
def test_result_is_that_of_omc(name, each_omc):
    check(name, each_omc, ["dassl", "cvode", "rk4"])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "options", [{"optimise": False}, {"freeze": True}], ids=["plain", "frozen"]
)
def test_other_translations_give_the_same(name, options):
    check(name, "default", ["dassl"], **options)
