"""The solvers, by name for models and as tables of operations for problems written in Python."""

import ctypes
import functools
import os
import subprocess
from pathlib import Path

import pytest
from solver_table import built_in_table, plugin_table

import om2rt
from om2rt import _solver_list, _system
from om2rt._simulation import solvers
from om2rt._simulation.plugins import solver_library as plugin_library

MODELS = Path(__file__).parent / "models"


def variants(wanted):
    """Each solver that is wanted, and the plug-ins once for each version of SUNDIALS."""
    return [
        pytest.param((solver.name, version), id=solver.name + version)
        for solver in filter(wanted, _solver_list.SOLVERS.values())
        for version in (("6", "7") if solver.plugin else ("",))
    ]


@pytest.fixture
def choose(monkeypatch, tool_prefixes):
    """Return a function that puts a variant's SUNDIALS in place, and gives the solver's name."""

    def name_of(variant):
        name, version = variant
        if version:
            monkeypatch.setenv("OM2RT_SUNDIALS", str(tool_prefixes(f"SUNDIALS_{version}")))
        return name

    solvers.code_of.cache_clear()
    yield name_of
    solvers.code_of.cache_clear()


def solver_fixture(wanted):
    @pytest.fixture(params=variants(wanted))
    def fixture(request, choose):
        return choose(request.param)

    return fixture


solver = solver_fixture(lambda solver: True)
fixed_solver = solver_fixture(lambda solver: solver.fixed_step)
variable_solver = solver_fixture(lambda solver: not solver.fixed_step)
stiff_solver = solver_fixture(lambda solver: solver.stiff)
implicit_solver = solver_fixture(lambda solver: solver.stiff and solver.fixed_step)


@pytest.fixture(scope="session")
def model():
    """Return a function that builds one of the models in the folder, once."""
    return functools.cache(lambda name: om2rt.build(MODELS / f"{name}.mo"))


@pytest.fixture(scope="session")
def compile_with_solvers(tmp_path_factory):
    """Return a function that compiles the built-in solvers, with more arguments."""
    wrappers = _system.c_sources() / "wrappers"

    def compile_(*arguments):
        output = tmp_path_factory.mktemp("solvers") / "built"
        command = [os.environ.get("CC", "cc"), "-std=c99", "-O1", "-Wall", "-Wextra", "-Werror"]
        command += ["-I", wrappers / "include", *sorted(wrappers.glob("solvers/*.c"))]
        subprocess.run([*command, *arguments, "-lm", "-o", output], check=True)
        return output

    return compile_


@pytest.fixture(scope="session")
def solver_library(compile_with_solvers):
    """The built-in solvers as a library in which every function can be called."""
    return ctypes.CDLL(str(compile_with_solvers("-shared", "-fPIC")))


@pytest.fixture
def table_of(solver_library):
    def find(name):
        if _solver_list.SOLVERS[name].plugin:
            return plugin_table(plugin_library(name), name)
        return built_in_table(solver_library, name)

    return find


@pytest.fixture
def table(variable_solver, table_of):
    return table_of(variable_solver)


@pytest.fixture
def fixed_table(fixed_solver, table_of):
    return table_of(fixed_solver)


@pytest.fixture
def implicit_table(implicit_solver, table_of):
    return table_of(implicit_solver)


@pytest.fixture
def dassl(table_of):
    return table_of("dassl")


@pytest.fixture
def ida(table_of):
    return table_of("ida")
