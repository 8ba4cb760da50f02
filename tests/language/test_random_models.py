"""Random models, against omc's own simulation and between the translator's paths.

OM2RT_TEST_SEEDS=100:400 tries those seeds instead. A failure names a variable m<seed>.v<n>, and
OM2RT_TEST_SEEDS=<seed>:<seed + 1> then builds that model alone.
"""

import os

import numpy as np
import pytest
from omc_simulation import TOLERANCE, differences, signals_of, simulate_with_omc
from random_models import other_parameters, random_model

SEEDS = range(*map(int, os.environ.get("OM2RT_TEST_SEEDS", "0:40").split(":")))
PACKS = [SEEDS[at : at + 10] for at in range(0, len(SEEDS), 10)]
each_pack = pytest.mark.parametrize("seeds", PACKS, ids=lambda seeds: f"{seeds.start}:{seeds.stop}")


@each_pack
def test_result_is_that_of_omc(seeds, source_file, build_text):
    text = random_model(seeds)
    model = build_text(text, "Random")
    for solver, parameters in (("dassl", {}), ("cvode", other_parameters(seeds))):
        reference = simulate_with_omc(source_file(text), "Random", parameters=parameters)
        result = model.simulate(solver=solver, tolerance=TOLERANCE, parameters=parameters)
        found = differences(signals_of(result), reference)
        assert not found, "\n".join([f"{source_file(text)} under {solver}:", *found])


@each_pack
def test_optimising_and_freezing_change_nothing(seeds, source_file, build_text):
    text = random_model(seeds)
    plain, *others = (
        signals_of(build_text(text, "Random", **options).simulate(solver="rk4", step=1e-3))
        for options in ({"optimise": False}, {}, {"freeze": True})
    )
    for other in others:
        found = differences(other, plain, accuracy=1e-7)
        assert not found, "\n".join([str(source_file(text)), *found])


@each_pack
def test_tuning_in_mid_run_reaches_all_that_the_plain_path_does(seeds, build_text):
    models = [build_text(random_model(seeds), "Random", optimise=o) for o in (False, True)]
    changes = {
        name: value
        for name, value in other_parameters(seeds).items()
        if models[1].variables[name].settable == "always"  # others only shape start values
    }
    assert changes
    readings = []
    for model in models:
        sim = model.instantiate(solver="rk4", step=1e-3)
        sim.advance(0.4)
        for name, value in changes.items():
            sim[name] = value
        sim.advance(0.3)
        readings.append({name: float(sim[name]) for name in model.variables})
    plain, optimised = readings
    assert [n for n in plain if not np.isclose(optimised[n], plain[n], rtol=1e-7, atol=1e-7)] == []
