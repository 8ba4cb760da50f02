"""The promises of an instance, seen from C programs: plain, and under the sanitizers."""

import json
import sys
from pathlib import Path

import pytest
from c_programs import Build, run

from om2rt._solver_list import SOLVERS
from om2rt._toolchain.tools import find_compiler

OWN = [name for name, solver in SOLVERS.items() if not solver.plugin]
QUIET = "instance 0 0 0\none 1 1 1\n"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return Build(tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    return Build(tmp_path_factory.mktemp("address"), "address,undefined,float-cast-overflow")


@pytest.fixture(scope="module")
def thread(tmp_path_factory):
    return Build(tmp_path_factory.mktemp("thread"), "thread")


def check_crowd(build, model, solver, step, steps, parameter, driven=None):
    counts = json.loads(build.run("crowd", model, solver, step, steps, parameter, driven))
    assert counts["distinct"] == 64
    assert counts["changed_in_company"] == 0
    if not SOLVERS[solver].plugin:
        assert counts["changed_in_rollback"] == 0


@pytest.mark.parametrize("solver", SOLVERS)
def test_64_instances_on_8_threads_give_the_same_bits_as_alone(plain, everything, solver):
    check_crowd(plain, everything, solver, 0.005, 200, "k", "u")


@pytest.mark.parametrize("solver", ["euler", "rk4", "dassl"])
@pytest.mark.parametrize("name", ["ManyTanks", "Conveyor", "TwoRates"])
def test_a_million_steps_neither_allocate_nor_lock_nor_call_the_system(plain, built, name, solver):
    assert plain.run("quiet", built(name), solver, 1e-4, 10**6) == QUIET


@pytest.mark.parametrize("solver", OWN)
def test_no_part_of_the_support_library_or_of_a_solver_does(plain, everything, solver):
    steps = 10**6 if solver == "euler" else 10**5
    assert plain.run("quiet", everything, solver, 10 / steps, steps, "k", "u") == QUIET


def test_an_allocation_in_external_code_would_be_seen(plain, built):
    assert plain.run("quiet", built("Foreign"), "rk4", 0.01, 100).startswith("instance 10 0 0\n")


def test_nothing_can_exit_print_or_change_the_process(plain, everything):
    libraries = [path for path in plain.runtime if path.name != "instance-system.o"]
    symbols = run("nm", "-u", *libraries) + run("nm", "-uD", plain.module(everything))
    used = {word.partition("@")[0].strip("_").removesuffix("_chk") for word in symbols.split()}
    assert "vsnprintf" in used
    assert not used & {
        *("exit", "Exit", "abort", "assert_fail", "raise", "stdout", "stderr", "printf", "puts"),
        *("perror", "signal", "sigaction", "setlocale", "chdir", "setenv", "srand", "rand"),
        *("fesetround", "fesetenv", "feenableexcept", "strtok"),
    }


@pytest.mark.parametrize("solver", SOLVERS)
def test_address_and_undefined_behaviour_sanitizers(address, everything, solver):
    check_crowd(address, everything, solver, 0.01, 50, "k", "u")


@pytest.mark.parametrize("solver", ["rk4", "rosenbrock", "dassl", "cvode"])
def test_thread_sanitizer(thread, everything, solver):
    check_crowd(thread, everything, solver, 0.01, 50, "k", "u")


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_external_objects_under_the_sanitizers(request, built, sanitizer):
    check_crowd(request.getfixturevalue(sanitizer), built("ExternalGain"), "rk4", 0.01, 20, "gain")


def test_the_extension_and_the_paths_of_failure_under_the_sanitizers(address, built):
    """Runs the tests of the Python API again, on sanitized builds of all the C."""
    names = ("Rig", "Lag", "Crowd", "Everything")
    libraries = {name: [str(built(name).path), str(address.module(built(name)))] for name in names}
    files = ("test_reading_and_writing.py", "test_stepping.py", "test_whole_runs.py")
    printed = run(
        sys.executable,
        Path(__file__).with_name("sanitized_pytest.py"),
        address.extension(),
        json.dumps(libraries),
        *(Path(__file__).with_name(name) for name in files),
        LD_PRELOAD=run(*find_compiler(), "-print-file-name=libasan.so").strip(),
        ASAN_OPTIONS="detect_leaks=0:allocator_may_return_null=1",
        PYTHONMALLOC="malloc",
    )
    assert " passed" in printed
