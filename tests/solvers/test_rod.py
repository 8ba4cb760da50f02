"""The built-in solvers from C, under the sanitizers, on a rod of any size."""

import subprocess
from pathlib import Path

import pytest

from om2rt._solver_list import SOLVERS

BUILT_IN = [solver for solver in SOLVERS.values() if not solver.plugin]


@pytest.fixture(scope="module")
def rod(compile_with_solvers):
    program = compile_with_solvers(
        Path(__file__).with_name("rod.c"),
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover=all",
        "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc",
    )

    def run(*arguments):
        output = subprocess.check_output([program, *map(str, arguments)], text=True)
        names = ("error", "memory", "allocations", "evaluations")
        return dict(zip(names, map(float, output.split()), strict=True))

    return run


@pytest.mark.parametrize("states", [1, 7, 31])
@pytest.mark.parametrize("solver", BUILT_IN, ids=lambda solver: solver.name)
def test_steps_stay_inside_their_block_and_allocate_nothing(rod, solver, states):
    for jacobian_every in (0, 5):
        result = rod(solver.name, states, 2000, jacobian_every)
        assert result["allocations"] == 0
        assert result["error"] < (2e-4 if solver.order == 1 else 2e-5)


@pytest.mark.parametrize("name", [solver.name for solver in BUILT_IN if solver.stiff])
def test_ten_times_the_states_take_ten_times_the_memory_and_no_more_evaluations(rod, name):
    small, large = rod(name, 1000, 20, 0), rod(name, 10_000, 20, 0)
    assert large["memory"] < 10.1 * small["memory"]
    assert large["evaluations"] < 1.3 * small["evaluations"]
    assert large["error"] < (1e-2 if SOLVERS[name].order == 1 else 2e-5)
